//! Expressions that stand for many columns: `*`, `COLUMNS` and `untuple`.

use headrace_columns::{Result, Span, bail, error};
use headrace_functions::Expr;
use headrace_sql::ast::{self, ExprKind, MatcherKind, Transformer};

use super::Typer;
use crate::analyzer::names::{ColumnRef, Named, is_alike};

/// A matched column: `own_name` is what EXCEPT and REPLACE know it by.
#[derive(Clone)]
struct Match {
    own_name: String,
    column: Named,
}

impl Typer<'_> {
    pub(super) fn expand_many(&mut self, expr: &ast::Expr) -> Result<Option<Vec<Named>>> {
        let columns = match &expr.kind {
            ExprKind::Matcher(matcher) => self.expand(matcher),
            ExprKind::Function(function) if function.name == "untuple" && function.args.len() == 1 => {
                self.untuple(&function.args[0], expr.alias.as_deref())
            }
            _ => return Ok(None),
        };
        columns.map(Some).map_err(|error| error.at(expr.span))
    }

    fn untuple(&mut self, tuple: &ast::Expr, alias: Option<&str>) -> Result<Vec<Named>> {
        let resolved = self.resolve(tuple)?;
        let text = self.name_of(tuple, &mut 0);
        let text = tuple.alias.clone().unwrap_or(text);
        let name = |element: String| match alias {
            Some(alias) => format!("{alias}.{element}"),
            None => format!("tupleElement({text}, '{element}')"),
        };
        Ok(self.elements(&resolved)?.into_iter().map(|element| Named { name: name(element.name), ..element }).collect())
    }

    pub(super) fn elements(&self, tuple: &Expr) -> Result<Vec<Named>> {
        if tuple.data_type().as_map().is_some() {
            return self.elements(&super::as_array(tuple.clone())?);
        }
        // The fields of an array of tuples are arrays.
        let innermost = std::iter::successors(Some(tuple.data_type()), |data_type| data_type.base().as_array()).last();
        let Some(tuple_type) = innermost.and_then(|element| element.base().as_tuple()) else {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "Only a tuple has elements to expand, not {}", tuple.data_type());
        };
        let element = |position: usize| {
            let name =
                tuple_type.names.as_ref().map_or_else(|| (position + 1).to_string(), |names| names[position].clone());
            Ok(Named { name, expr: self.call("tupleElement", [tuple.clone(), Expr::number(position as u64 + 1)])? })
        };
        (0..tuple_type.elements.len()).map(element).collect()
    }

    pub(super) fn expand(&mut self, matcher: &ast::Matcher) -> Result<Vec<Named>> {
        let mut matches = match &matcher.kind {
            MatcherKind::List(names) if !matcher.qualifier.is_empty() => {
                let all = self.all_columns(&matcher.qualifier)?;
                let find = |name: &ast::Expr| {
                    all.iter().find(|column| Some(&*column.own_name) == name.as_name()).cloned().ok_or_else(|| {
                        error!(UNKNOWN_IDENTIFIER, "{} has no column {name}", matcher.qualifier.join("."))
                    })
                };
                names.iter().map(find).collect::<Result<_>>()?
            }
            MatcherKind::List(names) => {
                let columns = self.resolve_projection(names)?;
                columns.into_iter().map(|column| Match { own_name: column.name.clone(), column }).collect()
            }
            _ => self.all_columns(&matcher.qualifier)?,
        };
        if let MatcherKind::Regexp(pattern) = &matcher.kind {
            matches = self.matching(matches, pattern, true)?;
        }
        for found in &mut matches {
            found.column.expr = self.as_nullable_key(found.column.expr.clone());
        }
        for transformer in &matcher.transformers {
            matches = self.transform(matches, transformer)?;
        }
        Ok(matches.into_iter().map(|found| found.column).collect())
    }

    fn all_columns(&mut self, qualifier: &[String]) -> Result<Vec<Match>> {
        let tables = &self.scope().tables.list;
        let settings = self.settings();
        let find = |in_any_case| {
            tables
                .iter()
                .position(|table| table.qualifier_length(qualifier, in_any_case, settings) == Some(qualifier.len()))
        };
        let table = find(false).or_else(|| find(settings.case_insensitive_names));
        let columns: Vec<ColumnRef> = match table {
            _ if qualifier.is_empty() => self.scope().tables.asterisk.clone(),
            Some(table) => (0..tables[table].shown).map(|column| ColumnRef { table, column }).collect(),
            None => {
                let tuple = self.identifier(qualifier)?;
                let named = |element: Named| Match {
                    column: Named { name: format!("{}.{}", tuple.name, element.name), expr: element.expr },
                    own_name: element.name,
                };
                return Ok(self.elements(&tuple.expr)?.into_iter().map(named).collect());
            }
        };
        let tables = &self.scope().tables;
        let matched = |at: ColumnRef| {
            let Named { name, expr } = tables.at(at).clone();
            let column = match qualifier.is_empty() && tables.using.contains(&at) {
                true => tables.shown_at(at).clone(),
                false => Named { name: tables.shortest_name(at.table, &name), expr },
            };
            Match { own_name: name, column }
        };
        Ok(columns.into_iter().map(matched).collect())
    }

    fn matching(&self, matches: Vec<Match>, pattern: &str, wanted: bool) -> Result<Vec<Match>> {
        let mut kept = Vec::new();
        for found in matches {
            if self.call("match", [Expr::string(&found.own_name), Expr::string(pattern)])?.constant_value()
                == Expr::flag(wanted).constant_value()
            {
                kept.push(found);
            }
        }
        Ok(kept)
    }

    fn transform(&mut self, mut matches: Vec<Match>, transformer: &Transformer) -> Result<Vec<Match>> {
        let exact: Vec<String> = matches.iter().map(|found| found.own_name.clone()).collect();
        let in_any_case = self.settings().case_insensitive_names;
        let is_named = |found: &Match, name: &String| {
            found.own_name == *name || (in_any_case && is_alike(&found.own_name, name) && !exact.contains(name))
        };
        let require = |matches: &[Match], name: &String| {
            let found = matches.iter().any(|found| is_named(found, name));
            found.then_some(()).ok_or_else(|| error!(BAD_ARGUMENTS, "The column {name} is not among those matched"))
        };
        match transformer {
            Transformer::Except { names, strict } => {
                if *strict {
                    names.iter().try_for_each(|name| require(&matches, name))?;
                }
                matches.retain(|found| !names.iter().any(|name| is_named(found, name)));
            }
            Transformer::ExceptRegexp(pattern) => return self.matching(matches, pattern, false),
            Transformer::Replace { replacements, strict } => {
                if *strict {
                    replacements.iter().try_for_each(|(name, _)| require(&matches, name))?;
                }
                for (name, replacement) in replacements {
                    for found in matches.iter_mut().filter(|found| is_named(found, name)) {
                        found.column = Named { name: name.clone(), expr: self.resolve_unaliased(replacement)? };
                    }
                }
            }
            Transformer::ApplyFunction { name, parameters } => {
                let args = vec![ast::Expr::identifier(" ", Span::default())];
                let parameters = parameters.clone();
                let call = ast::Function { name: name.clone(), parameters, args, ..ast::Function::default() };
                let body = ast::Expr::new(ExprKind::Function(Box::new(call)), Span::default());
                self.apply_to_all(&mut matches, &ast::Lambda { parameters: vec![" ".into()], body })?;
            }
            Transformer::ApplyLambda(lambda) => self.apply_to_all(&mut matches, lambda)?,
        }
        Ok(matches)
    }

    fn apply_to_all(&mut self, matches: &mut [Match], lambda: &ast::Lambda) -> Result<()> {
        fn substitute(expr: &mut ast::Expr, parameters: &[String], name: &str) {
            match &mut expr.kind {
                ExprKind::Identifier(parts) if parts == parameters => *parts = vec![name.into()],
                _ => expr.children_mut().into_iter().for_each(|child| substitute(child, parameters, name)),
            }
        }
        for Match { column, own_name } in matches {
            let mut shown = lambda.body.clone();
            substitute(&mut shown, &lambda.parameters, &column.name);
            let expr =
                self.apply_lambda(lambda, vec![column.expr.clone()]).map_err(headrace_columns::Error::without_span)?;
            *column = Named { name: shown.column_name(), expr };
            own_name.clone_from(&column.name);
        }
        Ok(())
    }
}
