//! From an expression's AST to a typed expression, and to the name of its column.

use headrace_columns::{Result, bail};
use headrace_functions::{Expr, literal_expr};
use headrace_sql::ast::{self, ExprKind};

use super::Typer;
use crate::analyzer::names::Named;

impl Typer<'_> {
    pub fn resolve(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let frames = &self.scope().frames;
        let declared = expr.alias.as_ref().and_then(|alias| {
            let frame = frames.iter().rposition(|frame| frame.aliases.contains_key(alias))?;
            (!frames[frame].open.contains(alias)).then(|| (frame, alias, frames[frame].aliases[alias].clone()))
        });
        let Some((frame, alias, definition)) = declared else { return self.resolve_unaliased(expr) };
        // Standard SQL lets two result columns have one name.
        if self.scope().weak_aliases.contains(alias) && *definition != *expr {
            return self.resolve_unaliased(expr);
        }
        let resolved = self.resolve_alias(self.scopes.current(), frame, alias, &definition)?;
        if *definition != *expr {
            self.scope_mut().frames[frame].open.push(alias.clone());
            let again = self.resolve_unaliased(expr);
            self.scope_mut().frames[frame].open.pop();
            if again? != resolved {
                let error =
                    headrace_columns::error!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "The alias {alias} has two meanings");
                return Err(error.at(expr.span));
            }
        }
        Ok(resolved)
    }

    pub fn resolve_unaliased(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let resolved = self.deeper(1, |typer| match &expr.kind {
            ExprKind::Function(function) => {
                typer.nullable_key_of(expr).map_or_else(|| typer.function(function, expr), Ok)
            }
            ExprKind::Identifier(parts) => Ok(typer.identifier(parts)?.expr),
            _ => typer.leaf(expr),
        });
        let resolved = resolved.map_err(|error| error.at(expr.span))?;
        Ok(self.as_nullable_key(resolved))
    }

    #[inline(never)]
    fn leaf(&mut self, expr: &ast::Expr) -> Result<Expr> {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Parameter(parameter) => self.parameter(parameter),
            ExprKind::Subquery(query) => self.scalar_subquery(query),
            ExprKind::Matcher(matcher) => match <[Named; 1]>::try_from(self.expand(matcher)?) {
                Ok([only]) => Ok(only.expr),
                Err(_) => bail!(UNSUPPORTED_METHOD, "{expr} stands where exactly one column is needed"),
            },
            _ => bail!(UNEXPECTED_EXPRESSION, "A lambda stands where a value is needed"),
        }
    }

    /// The elements of an array may have no common type but a Variant.
    fn literal(&self, literal: &ast::Literal) -> Result<Expr> {
        self.check_hides_no_column(literal)?;
        literal_expr(literal, self.settings()).or_else(|error| {
            let (ast::Literal::Array(items) | ast::Literal::Tuple(items)) = literal else { return Err(error) };
            let items = items.iter().map(|item| self.literal(item)).collect::<Result<Vec<_>>>()?;
            self.call(if matches!(literal, ast::Literal::Array(_)) { "array" } else { "tuple" }, items)
        })
    }

    /// A list in which an asterisk or `untuple` stands for many expressions.
    pub fn resolve_list(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        let mut resolved = Vec::with_capacity(exprs.len());
        for expr in exprs {
            match self.expand_many(expr)? {
                Some(columns) => resolved.extend(columns.into_iter().map(|column| column.expr)),
                None => resolved.push(self.resolve(expr)?),
            }
        }
        Ok(resolved)
    }

    /// Like [`Self::resolve_list`], with the name of each result column.
    pub fn resolve_projection(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Named>> {
        let mut columns = Vec::with_capacity(exprs.len());
        for expr in exprs {
            if let Some(many) = self.expand_many(expr)? {
                columns.extend(many);
                continue;
            }
            let mut subqueries = self.size.subqueries;
            let resolved = self.resolve(expr)?;
            let name = expr.alias.clone().unwrap_or_else(|| self.name_of(expr, &mut subqueries));
            columns.push(Named { name, expr: resolved });
        }
        Ok(columns)
    }

    pub(super) fn name_of(&mut self, expr: &ast::Expr, subqueries: &mut usize) -> String {
        let mut shown = expr.clone();
        self.rename_leaves(&mut shown, subqueries);
        shown.column_name()
    }

    /// Spells columns as their tables do, without qualifiers that are not needed, and numbers subqueries.
    fn rename_leaves(&mut self, expr: &mut ast::Expr, subqueries: &mut usize) {
        match &mut expr.kind {
            ExprKind::Identifier(parts) if parts.len() > 1 || self.settings().case_insensitive_names => {
                if let Ok(Some(column)) = self.find_column(parts) {
                    *parts = vec![column.name];
                }
            }
            ExprKind::Subquery(_) => {
                *subqueries += 1;
                expr.kind = ExprKind::Identifier(vec![format!("_subquery_{subqueries}")]);
            }
            ExprKind::Function(function)
                if function.name.eq_ignore_ascii_case("count") && is_asterisk(&function.args) =>
            {
                function.args.clear();
            }
            _ => expr.children_mut().into_iter().for_each(|child| self.rename_leaves(child, subqueries)),
        }
    }
}

pub(super) fn is_asterisk(args: &[ast::Expr]) -> bool {
    let is_plain =
        |matcher: &ast::Matcher| matcher.kind == ast::MatcherKind::Asterisk && matcher.transformers.is_empty();
    matches!(args, [ast::Expr { kind: ExprKind::Matcher(matcher), .. }] if is_plain(matcher))
}
