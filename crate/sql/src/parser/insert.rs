//! INSERT, and a WITH clause before a statement that writes.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

fn add_with(query: &mut Query, clause: &Select) {
    match query {
        Query::SetOperation(operation) => add_with(&mut operation.operands[0], clause),
        Query::Select(select) => {
            select.with.splice(..0, clause.with.iter().cloned());
            select.recursive |= clause.recursive;
        }
    }
}

impl Parser<'_> {
    /// Whether the WITH clause that comes next is followed by INSERT, UPDATE, DELETE or MERGE.
    pub(super) fn at_with_then_write(&self) -> bool {
        let mut depth = 0;
        for ahead in (1..).take_while(|&ahead| self.at_keywords("WITH") && !self.is(ahead, &Token::EOF)) {
            depth += i32::from(self.is(ahead, &Token::LParen)) - i32::from(self.is(ahead, &Token::RParen));
            let is_write = self.is_keyword(ahead, "INSERT") && is_one_of(self.text(ahead + 1), "INTO OR")
                || self.is(ahead - 1, &Token::RParen) && is_one_of(self.text(ahead), "UPDATE DELETE MERGE");
            if depth == 0 && (is_write || self.is_keyword(ahead, "SELECT")) {
                return is_write;
            }
        }
        false
    }

    /// An INSERT's WITH goes to its query, and to each subquery among its expressions.
    pub(super) fn with_then_write(&mut self, settings: &mut Vec<Setting>) -> Result<StatementKind> {
        let clause = *self.with_clause()?;
        if is_one_of(self.text(0), "UPDATE DELETE MERGE") {
            return self.change(clause);
        }
        if !self.at_keywords("INSERT") {
            return Err(self.expected("INSERT"));
        }
        let mut insert = self.insert(settings)?;
        let mut exprs: Vec<&mut Expr> = insert.returning.iter_mut().collect();
        match &mut insert.source {
            InsertSource::Query(query) => add_with(query, &clause),
            InsertSource::Values(rows) => exprs.extend(rows.iter_mut().flatten().flatten()),
            _ => return Err(self.expected("a SELECT or VALUES for the WITH")),
        }
        if let Some(OnConflict { action: ConflictAction::Update { assignments, condition }, .. }) =
            &mut insert.on_conflict
        {
            exprs.extend(assignments.iter_mut().filter_map(|(_, value)| value.as_mut()).chain(condition));
        }
        while let Some(expr) = exprs.pop() {
            if let ExprKind::Subquery(query) = &mut expr.kind {
                add_with(query, &clause);
            }
            exprs.extend(expr.children_mut());
        }
        Ok(StatementKind::Insert(Box::new(insert)))
    }

    pub(super) fn insert(&mut self, settings: &mut Vec<Setting>) -> Result<Insert> {
        self.advance();
        let mut on_conflict = self.choice(&[("OR REPLACE", true), ("OR IGNORE", false)]).map(|replaces| OnConflict {
            target: ConflictTarget::AnyKey,
            action: if replaces { ConflictAction::Replace } else { ConflictAction::Nothing },
        });
        self.expect_keywords("INTO")?;
        self.keywords("TABLE");
        if self.at_keywords("FUNCTION") && self.is(2, &Token::LParen) {
            return Err(self.unsupported("INSERT INTO FUNCTION"));
        }
        let table = self.table_name()?;
        let alias = self.after("AS", Self::name)?;
        let has_columns = self.at(&Token::LParen) && !self.is_query(0);
        let columns = if has_columns { self.parenthesized_list(Self::expr)? } else { Vec::new() };
        self.refuse(&["FROM INFILE"])?;
        *settings = self.after("SETTINGS", Self::settings)?.unwrap_or_default();
        let source = if self.keywords("VALUES") || self.keywords("FORMAT Values") {
            InsertSource::Values(self.rows()?)
        } else if self.keywords("DEFAULT VALUES") {
            InsertSource::Defaults
        } else if self.keywords("FORMAT") {
            let format = self.name()?;
            // The data starts on the next line, unless there is some on this one.
            let rest = self.sql[self.previous_end() as usize..].trim_start_matches([' ', '\t']);
            let data = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
            InsertSource::Data { format, data: if rest.trim_end() == ";" { String::new() } else { data.to_owned() } }
        } else if self.is_query(0) {
            InsertSource::Query(self.query()?)
        } else {
            return Err(self.expected("VALUES, SELECT or FORMAT"));
        };
        if on_conflict.is_none() {
            on_conflict = self.after("ON CONFLICT", Self::on_conflict)?;
        }
        Ok(Insert { table, columns, source, alias, on_conflict, returning: self.returning()? })
    }

    fn rows(&mut self) -> Result<Vec<Vec<Option<Expr>>>> {
        let mut rows = Vec::new();
        while !self.at_end() && !is_one_of(self.text(0), "ON RETURNING") {
            rows.push(self.parenthesized_list(|parser| match parser.keywords("DEFAULT") {
                true => Ok(None),
                false => parser.value().map(Some),
            })?);
            self.eat(&Token::Comma);
        }
        Ok(rows)
    }

    /// A value of a row. Where Float64 would lose digits that a Decimal or a wide integer keeps, it is left as text.
    fn value(&mut self) -> Result<Expr> {
        let mut value = self.aliased_expr()?;
        let text = self.source(value.span);
        if matches!(value.as_literal(), Some(Literal::Float(_) | Literal::Decimal(..)))
            && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
            && text.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count() > 15
        {
            value.kind = ExprKind::Literal(Literal::String(text.into()));
        }
        Ok(value)
    }

    fn on_conflict(&mut self) -> Result<OnConflict> {
        let target = match self.after("ON CONSTRAINT", Self::name)? {
            Some(name) => ConflictTarget::Constraint(name),
            None if self.at(&Token::LParen) => ConflictTarget::Columns(self.parenthesized_list(Self::dotted_name)?),
            None => ConflictTarget::AnyKey,
        };
        if self.keywords("DO NOTHING") {
            return Ok(OnConflict { target, action: ConflictAction::Nothing });
        }
        self.expect_keywords("DO UPDATE SET")?;
        let assignments = self.assignments()?;
        let condition = self.after("WHERE", Self::expr)?;
        Ok(OnConflict { target, action: ConflictAction::Update { assignments, condition } })
    }
}
