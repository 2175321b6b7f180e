//! Expressions that must be constant, and query parameters.

use headrace_columns::{Result, Value, bail, error};
use headrace_functions::{Expr, resolve_type};
use headrace_sql::ast;

use super::Typer;

impl Typer<'_> {
    /// `what` names the place, for the error.
    pub fn constant(&mut self, expr: &ast::Expr, what: &str) -> Result<Expr> {
        let resolved = self.resolve(expr)?;
        if !resolved.is_constant() {
            self.need_values_of(std::slice::from_ref(&resolved));
            return Err(error!(BAD_ARGUMENTS, "{what} must be constant, and {expr} is not").at(expr.span));
        }
        Ok(resolved)
    }

    /// An expression that reads no column. Unlike a constant, it may be random, or wait for a subquery.
    pub fn closed_expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        // VALUES may have any number of cells.
        if self.size.depth == 0 {
            self.size.expressions = 0;
        }
        let resolved = self.resolve(expr)?;
        if resolved.is_constant() {
            return Ok(resolved);
        }
        let inlined = self.inline_deferred(&resolved)?;
        if !inlined.inputs().is_empty() {
            return Err(error!(BAD_ARGUMENTS, "{expr} must be constant").at(expr.span));
        }
        Ok(inlined)
    }

    /// The value of an expression that reads no column.
    pub fn evaluate(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let closed = self.closed_expression(expr)?;
        if self.need_values_of(std::slice::from_ref(&closed)) {
            return Err(error!(BAD_ARGUMENTS, "{expr} must be constant").at(expr.span));
        }
        closed.evaluated()
    }

    pub fn constant_count(&mut self, expr: &ast::Expr, what: &str) -> Result<u64> {
        let constant = self.constant(expr, what)?;
        self.count_in(&constant, expr, what)
    }

    /// `constant` is what `expr` has come to.
    pub fn count_in(&mut self, constant: &Expr, expr: &ast::Expr, what: &str) -> Result<u64> {
        if !constant.is_constant() {
            self.constant(expr, what)?;
        }
        let count = match constant.constant_value() {
            _ if !constant.data_type().base().is_native_number() => None,
            Some(Value::Float(number)) => (number >= 0.0 && number.fract() == 0.0).then_some(number as u64),
            value => value.and_then(|value| value.as_u64()),
        };
        count.ok_or_else(|| error!(BAD_ARGUMENTS, "{what} must be a whole number, not negative").at(expr.span))
    }

    /// A string, or a bare word as in `file('a.txt', CSV)`.
    pub fn constant_text(&mut self, expr: &ast::Expr, what: &str) -> Result<String> {
        if let Some(word) = expr.as_name()
            && self.find_identifier(&[word.into()])?.is_none()
        {
            return Ok(word.into());
        }
        let text = self.constant(expr, what)?.constant_value().and_then(|value| value.as_str().map(String::from));
        text.ok_or_else(|| error!(BAD_ARGUMENTS, "{what} must be a string").at(expr.span))
    }

    pub(super) fn parameter(&mut self, parameter: &ast::Parameter) -> Result<Expr> {
        let name = &parameter.name;
        let data_type = resolve_type(&parameter.data_type, self.settings())?;
        let scopes = self.scopes.enclosing();
        if let Some(argument) = scopes.iter().find_map(|&scope| self.scopes[scope].view_arguments.get(name)) {
            return self.cast(argument, &data_type);
        }
        match self.context.parameters.as_ref().map_or(Ok(None), |parameters| parameters.value(name, &data_type))? {
            Some(column) => Ok(Expr::from_column(&column, data_type)),
            None => bail!(UNKNOWN_QUERY_PARAMETER, "The parameter {name} has no value"),
        }
    }
}
