//! Function calls: parameters, DISTINCT, ORDER BY, WITHIN GROUP, FILTER, RESPECT NULLS and OVER.

use headrace_columns::{Result, bail};
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn function_call(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut function = Box::new(Function { name: self.name()?, ..Function::default() });
        self.expect(&Token::LParen)?;
        if let Some(expr) = self.special_call(&function.name, start)? {
            return Ok(expr);
        }
        self.arguments(&mut function)?;
        if self.at(&Token::LParen) && !self.is_query(0) {
            self.advance();
            function.parameters = std::mem::take(&mut function.args);
            self.arguments(&mut function)?;
        }
        self.call_suffixes(&mut function)?;
        refuse_credentials(&function)?;
        Ok(Expr::new(ExprKind::Function(function), self.since(start)))
    }

    /// The arguments and the closing parenthesis.
    fn arguments(&mut self, function: &mut Function) -> Result<()> {
        let is_modifier = !matches!(self.peek(1), Token::Comma | Token::RParen);
        if is_modifier && self.keywords("DISTINCT") {
            function.name.push_str("Distinct");
        } else if is_modifier {
            self.keywords("ALL");
        }
        while !self.eat(&Token::RParen) {
            if self.at_keywords("ORDER BY") {
                self.aggregate_order(function)?;
                self.nulls_action(function);
                return self.expect(&Token::RParen);
            }
            let is_bare_lambda = self.is(1, &Token::Arrow);
            let lambda = if may_take_lambda(&function.name) { self.expected_lambda()? } else { None };
            let mut argument = lambda.map_or_else(|| self.argument(), Ok)?;
            // In `f(x, y -> x + y, …)` the names before the arrow are all the lambda's.
            if let (true, ExprKind::Lambda(lambda)) = (is_bare_lambda, &mut argument.kind)
                && let Some(mut names) =
                    function.args.iter().map(|arg| arg.as_name().map(String::from)).collect::<Option<Vec<_>>>()
            {
                names.append(&mut lambda.parameters);
                lambda.parameters = names;
                function.args.clear();
            }
            function.args.push(argument);
            self.nulls_action(function);
            self.refuse(&["SETTINGS"])?;
            if !self.at_keywords("ORDER BY") {
                self.separator(&Token::RParen)?;
            }
        }
        Ok(())
    }

    fn aggregate_order(&mut self, function: &mut Function) -> Result<()> {
        self.expect_keywords("ORDER BY")?;
        function.order_by = self.order_by_elements()?;
        if function.order_by.iter().any(|element| element.fill.is_some()) {
            return Err(self.unsupported("WITH FILL inside an aggregate"));
        }
        Ok(())
    }

    fn nulls_action(&mut self, function: &mut Function) {
        let action = self.choice(&[("RESPECT NULLS", NullsAction::Respect), ("IGNORE NULLS", NullsAction::Ignore)]);
        function.nulls = action.or(function.nulls);
    }

    fn call_suffixes(&mut self, function: &mut Function) -> Result<()> {
        self.nulls_action(function);
        if function.order_by.is_empty() && self.keywords("WITHIN GROUP (") {
            self.aggregate_order(function)?;
            self.expect(&Token::RParen)?;
        }
        if self.keywords("FILTER ( WHERE") {
            function.name.push_str("If");
            function.args.retain(|arg| *arg != Expr::asterisk(arg.span));
            function.args.push(self.aliased_expr()?);
            self.expect(&Token::RParen)?;
            self.nulls_action(function);
        }
        if self.keywords("OVER") {
            function.over = Some(Box::new(match self.at(&Token::LParen) {
                true => self.nested(1, Self::window)?,
                false => Window { base: Some(self.name()?), ..Window::default() },
            }));
        }
        Ok(())
    }
}

/// `arrayMap`, `mapFilter` and their kin. In their arguments an arrow is never the JSON operator.
fn may_take_lambda(function: &str) -> bool {
    let rest = function.strip_prefix("array").or(function.strip_prefix("map"));
    rest.is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// Rejects credentials in the parser, so that they cannot show in EXPLAIN or a stored view. The error has no position,
/// since that would quote the line.
fn refuse_credentials(function: &Function) -> Result<()> {
    if !["remote", "remoteSecure"].iter().any(|name| name.eq_ignore_ascii_case(&function.name)) {
        return Ok(());
    }
    let url = function.args.first().and_then(Expr::as_literal);
    if function.args.len() > 3
        || matches!(url, Some(Literal::String(url)) if url.contains(&b'@') || url.contains(&b'?'))
    {
        bail!(BAD_ARGUMENTS, "remote() takes a plain URL and a table. Give credentials in allowedOrigins of open()");
    }
    Ok(())
}
