//! UPDATE, DELETE and MERGE.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::Parser;
use super::alter::altering;
use crate::ast::*;

const MERGE_MATCHES: &[(&str, MergeMatch)] = &[
    ("MATCHED", MergeMatch::Matched),
    ("NOT MATCHED BY SOURCE", MergeMatch::NotMatchedBySource),
    ("NOT MATCHED BY TARGET", MergeMatch::NotMatched),
    ("NOT MATCHED", MergeMatch::NotMatched),
];

fn has_subquery(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Subquery(_)) || expr.children().into_iter().any(has_subquery)
}

impl Parser<'_> {
    /// `with` holds the WITH clause before the statement.
    pub(super) fn change(&mut self, with: Select) -> Result<StatementKind> {
        let verb = self.advance().to_ascii_uppercase();
        match verb.as_str() {
            "DELETE" => self.expect_keywords("FROM")?,
            "MERGE" => self.expect_keywords("INTO")?,
            _ => {}
        }
        let table = self.changed_table()?;
        let alias = if self.at_keywords("SET") || self.at_keywords("IN PARTITION") { None } else { self.alias()? };
        let mut kind = ChangeKind::Delete;
        if verb == "UPDATE" {
            self.expect_keywords("SET")?;
            kind = ChangeKind::Update(self.assignments()?);
        }
        let partition = self.in_partition()?;
        let source = self.after(if verb == "UPDATE" { "FROM" } else { "USING" }, Self::tables)?;
        let condition;
        if verb == "MERGE" {
            source.as_ref().ok_or_else(|| self.expected("USING"))?;
            self.expect_keywords("ON")?;
            condition = Some(self.expr()?);
            kind = ChangeKind::Merge(self.merge_clauses()?);
        } else {
            if !self.dialect.is_standard() && !self.at_keywords("WHERE") {
                return Err(self.expected("WHERE"));
            }
            condition = self.after("WHERE", Self::aliased_expr)?;
        }
        let Select { with, recursive, .. } = with;
        let change = Change { with, recursive, table, alias, source, condition, kind, returning: self.returning()? };
        match self.as_mutation(&change, &partition) {
            Some(command) => Ok(altering(change.table, vec![command])),
            None if partition != Partition::All => Err(self.unsupported("IN PARTITION in such a statement")),
            None => Ok(StatementKind::Change(Box::new(change))),
        }
    }

    /// The command that does the same, if the statement needs nothing but each row's own values.
    fn as_mutation(&self, change: &Change, partition: &Partition) -> Option<AlterCommand> {
        let Change { with, alias, source, returning, condition, kind, .. } = change;
        if !with.is_empty() || alias.is_some() || source.is_some() || !returning.is_empty() {
            return None;
        }
        // A standard subquery may refer to the row.
        let may_correlate = self.dialect.is_standard() && *partition == Partition::All;
        let plain = |expr: &Expr| (!may_correlate || !has_subquery(expr)).then(|| expr.clone());
        let condition = condition.as_ref().map_or(Some(Expr::literal(Literal::Bool(true), self.span())), plain)?;
        let partition = partition.clone();
        match kind {
            ChangeKind::Delete => Some(AlterCommand::Delete { partition, condition }),
            ChangeKind::Update(assignments) => {
                let assignments = assignments.iter().map(|(name, value)| Some((name.clone(), plain(value.as_ref()?)?)));
                Some(AlterCommand::Update { assignments: assignments.collect::<Option<_>>()?, partition, condition })
            }
            ChangeKind::Merge(_) => None,
        }
    }

    pub(super) fn returning(&mut self) -> Result<Vec<Expr>> {
        Ok(self.after("RETURNING", |parser| parser.list(Self::loosely_aliased_expr))?.unwrap_or_default())
    }

    /// `a = 1, (b, c) = (2, DEFAULT)`.
    pub(super) fn assignments(&mut self) -> Result<Vec<Assignment>> {
        let group = |parser: &mut Self| {
            if !parser.at(&Token::LParen) {
                let name = parser.dotted_name()?;
                parser.expect(&Token::Eq)?;
                return Ok(vec![(name, parser.expr_or_default()?)]);
            }
            let start = parser.span();
            let names = parser.parenthesized_list(Self::dotted_name)?;
            parser.expect(&Token::Eq)?;
            parser.keywords("ROW");
            if parser.is_query(0) {
                return Err(parser.unsupported("Setting a list of columns from one subquery"));
            }
            let values = parser.parenthesized_list(Self::expr_or_default)?;
            if values.len() != names.len() {
                let error = error!(SYNTAX_ERROR, "{} values are given for {} columns", values.len(), names.len());
                return Err(error.at(parser.since(start)));
            }
            Ok(names.into_iter().zip(values).collect())
        };
        Ok(self.list(group)?.concat())
    }

    fn expr_or_default(&mut self) -> Result<Option<Expr>> {
        if !self.is(1, &Token::Period) && self.keywords("DEFAULT") { Ok(None) } else { self.expr().map(Some) }
    }

    fn merge_clauses(&mut self) -> Result<Vec<MergeClause>> {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.at_keywords("WHEN") {
            self.expect_keywords("WHEN")?;
            let when = self.choice(MERGE_MATCHES).ok_or_else(|| self.expected("MATCHED or NOT MATCHED"))?;
            let condition = self.after("AND", Self::expr)?;
            self.expect_keywords("THEN")?;
            clauses.push(MergeClause { when, condition, action: self.merge_action(when)? });
        }
        Ok(clauses)
    }

    fn merge_action(&mut self, when: MergeMatch) -> Result<MergeAction> {
        if self.keywords("DO NOTHING") {
            return Ok(MergeAction::Nothing);
        }
        if when != MergeMatch::NotMatched {
            if self.keywords("DELETE") {
                return Ok(MergeAction::Delete);
            }
            self.expect_keywords("UPDATE SET")?;
            return self.assignments().map(MergeAction::Update);
        }
        self.expect_keywords("INSERT")?;
        if self.keywords("DEFAULT VALUES") {
            return Ok(MergeAction::Insert { columns: Vec::new(), values: Vec::new() });
        }
        let columns = self.column_aliases()?;
        self.expect_keywords("VALUES")?;
        Ok(MergeAction::Insert { columns, values: self.parenthesized(|parser| parser.list(Self::expr_or_default))? })
    }
}
