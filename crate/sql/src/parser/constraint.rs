//! Keys and checks, as elements of a table and on a column, and CREATE INDEX.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::alter::altering;
use super::{Parser, is_one_of};
use crate::ast::*;

/// The names of the columns, if these are nothing else.
pub(super) fn plain_names(exprs: &[Expr]) -> Option<Vec<String>> {
    exprs.iter().map(|expr| expr.as_name().map(String::from)).collect()
}

impl Parser<'_> {
    /// A column may be named `constraint`, `unique` or `check`.
    pub(super) fn at_table_constraint(&self) -> bool {
        self.at_keywords("CONSTRAINT") && is_one_of(self.text(2), "CHECK ASSUME PRIMARY UNIQUE FOREIGN")
            || ["UNIQUE (", "CHECK (", "FOREIGN KEY", "PRIMARY KEY"].iter().any(|start| self.at_keywords(start))
    }

    pub(super) fn table_constraint(&mut self) -> Result<TableElement> {
        let name = self.after("CONSTRAINT", Self::name)?.unwrap_or_default();
        self.constraint_named(name)
    }

    pub(super) fn constraint_named(&mut self, name: String) -> Result<TableElement> {
        if let Some(assume) = self.choice(&[("CHECK", false), ("ASSUME", true)]) {
            return Ok(TableElement::Constraint(ConstraintDef { name, assume, expr: self.expr()?, dialect: None }));
        }
        let start = self.choice(&[("PRIMARY KEY", 'P'), ("UNIQUE", 'U'), ("FOREIGN KEY", 'F')]);
        let start = start.ok_or_else(|| self.expected("CHECK, PRIMARY KEY, UNIQUE or FOREIGN KEY"))?;
        self.refuse(&["NULLS NOT DISTINCT"])?;
        let columns = self.parenthesized(|parser| parser.list(Self::dotted_name))?;
        let kind = match start {
            'P' => KeyKind::Primary,
            'U' => KeyKind::Unique,
            _ => self.references()?,
        };
        self.refuse(&["DEFERRABLE"])?;
        Ok(TableElement::Key(KeyDef { name, columns, kind }))
    }

    /// A constraint after a column's type, if one comes next.
    pub(super) fn column_constraint(&mut self, column: &str) -> Result<Option<TableElement>> {
        let name = self.after("CONSTRAINT", Self::name)?.unwrap_or_default();
        self.refuse(&["UNIQUE NULLS NOT DISTINCT", "DEFERRABLE"])?;
        let kind = if self.keywords("CHECK") {
            let expr = self.parenthesized(Self::expr)?;
            return Ok(Some(TableElement::Constraint(ConstraintDef { name, assume: false, expr, dialect: None })));
        } else if self.keywords("PRIMARY KEY") {
            KeyKind::Primary
        } else if self.keywords("UNIQUE") {
            KeyKind::Unique
        } else if self.at_keywords("REFERENCES") {
            self.references()?
        } else {
            return Ok(None);
        };
        Ok(Some(TableElement::Key(KeyDef { name, columns: vec![column.into()], kind })))
    }

    fn references(&mut self) -> Result<KeyKind> {
        self.expect_keywords("REFERENCES")?;
        let table = self.table_name()?;
        let columns = self.column_aliases()?;
        self.keywords("MATCH SIMPLE");
        self.refuse(&["MATCH FULL", "MATCH PARTIAL"])?;
        while let Some(event) = self.choice(&[("ON DELETE", "ON DELETE"), ("ON UPDATE", "ON UPDATE")]) {
            if !self.keywords("NO ACTION") && !self.keywords("RESTRICT") {
                let action = ["CASCADE", "SET NULL", "SET DEFAULT"].into_iter().find(|words| self.at_keywords(words));
                return Err(match action {
                    Some(action) => self.unsupported(&format!("{event} {action}")),
                    None => self.expected("NO ACTION or RESTRICT"),
                });
            }
        }
        Ok(KeyKind::Foreign { table, columns })
    }

    fn index_key(&mut self) -> Result<Expr> {
        Ok(self.expr().and_then(|expr| self.order_of(expr))?.expr)
    }

    /// After `CREATE [UNIQUE] INDEX`. A unique index is a key; any other is only noted, as ClickHouse's are.
    pub(super) fn create_index(&mut self, is_unique: bool) -> Result<StatementKind> {
        let (start, _, if_not_exists) = (self.span(), self.keywords("CONCURRENTLY"), self.keywords("IF NOT EXISTS"));
        let name = if self.at_keywords("ON") { None } else { Some(self.name()?) };
        self.expect_keywords("ON")?;
        let table = self.table_name()?;
        self.after("USING", Self::name)?;
        let mut keys = if self.at(&Token::LParen) {
            self.parenthesized(|parser| parser.list(Self::index_key))?
        } else {
            vec![self.expr()?]
        };
        self.after("INCLUDE", Self::column_aliases)?;
        let index_type = self.after("TYPE", Self::expr)?.unwrap_or_else(|| Expr::identifier("minmax", start));
        let granularity = self.granularity()?;
        let is_partial = self.after("WHERE", Self::expr)?.is_some();
        let element = if is_unique {
            let columns = match plain_names(&keys) {
                Some(columns) if !is_partial => columns,
                _ => {
                    let message = "A unique index on an expression or with WHERE is not implemented";
                    return Err(error!(NOT_IMPLEMENTED, "{message}").at(self.since(start)));
                }
            };
            TableElement::Key(KeyDef { name: name.unwrap_or_default(), columns, kind: KeyKind::Unique })
        } else {
            let name = name.unwrap_or_else(|| {
                let columns: Vec<String> = keys.iter().map(Expr::column_name).collect();
                format!("{}_{}_idx", table.name, columns.join("_"))
            });
            let expr = if keys.len() == 1 { keys.remove(0) } else { self.call("tuple", keys, start) };
            TableElement::Index(IndexDef { name, expr, index_type, granularity })
        };
        Ok(altering(table, vec![AlterCommand::Add { element: Box::new(element), if_not_exists }]))
    }
}
