//! UPDATE, DELETE, MERGE and ON CONFLICT as SQL.

use std::fmt::{self, Display, Formatter};

use super::*;
use crate::ast::*;

pub(super) fn write_value(f: &mut Formatter<'_>, value: &Option<Expr>) -> fmt::Result {
    match value {
        Some(expr) => expr.fmt(f),
        None => f.write_str("DEFAULT"),
    }
}

fn write_assignments(f: &mut Formatter<'_>, assignments: &[Assignment]) -> fmt::Result {
    f.write_str(" SET ")?;
    separated(f, assignments, ", ", |f, (name, value)| {
        write!(f, "{} = ", Name(name))?;
        write_value(f, value)
    })
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.with.is_empty() {
            write!(f, "WITH {}{} ", flag(self.recursive, "RECURSIVE "), List(&self.with))?;
        }
        let (verb, before_source) = match self.kind {
            ChangeKind::Update(_) => ("UPDATE", "FROM"),
            ChangeKind::Delete => ("DELETE FROM", "USING"),
            ChangeKind::Merge(_) => ("MERGE INTO", "USING"),
        };
        write!(f, "{verb} {}", self.table)?;
        clause(f, " AS ", self.alias.as_deref().map(Name))?;
        if let ChangeKind::Update(assignments) = &self.kind {
            write_assignments(f, assignments)?;
        }
        if let Some(source) = &self.source {
            write!(f, " {before_source} {}", source.first)?;
            source.joins.iter().try_for_each(|join| join.fmt(f))?;
        }
        if let ChangeKind::Merge(clauses) = &self.kind {
            clause(f, " ON ", self.condition.as_ref())?;
            clauses.iter().try_for_each(|clause| clause.fmt(f))?;
        } else {
            clause(f, " WHERE ", self.condition.as_ref())?;
        }
        list_clause(f, " RETURNING ", &self.returning)
    }
}

impl Display for MergeClause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self.when {
            MergeMatch::Matched => " WHEN MATCHED",
            MergeMatch::NotMatched => " WHEN NOT MATCHED",
            MergeMatch::NotMatchedBySource => " WHEN NOT MATCHED BY SOURCE",
        })?;
        clause(f, " AND ", self.condition.as_ref())?;
        match &self.action {
            MergeAction::Nothing => f.write_str(" THEN DO NOTHING"),
            MergeAction::Delete => f.write_str(" THEN DELETE"),
            MergeAction::Update(assignments) => {
                f.write_str(" THEN UPDATE")?;
                write_assignments(f, assignments)
            }
            MergeAction::Insert { values, .. } if values.is_empty() => f.write_str(" THEN INSERT DEFAULT VALUES"),
            MergeAction::Insert { columns, values } => {
                f.write_str(" THEN INSERT")?;
                if !columns.is_empty() {
                    write!(f, " ({})", Names(columns, ", "))?;
                }
                f.write_str(" VALUES (")?;
                separated(f, values, ", ", write_value)?;
                f.write_str(")")
            }
        }
    }
}

/// The clause after an INSERT's rows. `OR REPLACE` has none.
impl Display for OnConflict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.action == ConflictAction::Replace {
            return Ok(());
        }
        match &self.target {
            ConflictTarget::AnyKey => f.write_str(" ON CONFLICT"),
            ConflictTarget::Columns(columns) => write!(f, " ON CONFLICT ({})", Names(columns, ", ")),
            ConflictTarget::Constraint(name) => write!(f, " ON CONFLICT ON CONSTRAINT {}", Name(name)),
        }?;
        let ConflictAction::Update { assignments, condition } = &self.action else {
            return f.write_str(" DO NOTHING");
        };
        f.write_str(" DO UPDATE")?;
        write_assignments(f, assignments)?;
        clause(f, " WHERE ", condition.as_ref())
    }
}
