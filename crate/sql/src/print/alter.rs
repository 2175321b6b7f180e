//! ALTER TABLE as SQL.

use std::fmt::{self, Display, Formatter};

use super::expr::Unaliased;
use super::statement::{constraint, sorting_key};
use super::*;
use crate::ast::*;

impl Display for Alter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "ALTER TABLE {}{} ", flag(self.if_exists, "IF EXISTS "), self.table)?;
        separated(f, &self.commands, ", ", |f, command| write!(f, "({command})"))
    }
}

impl Display for AlterCommand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add { element, if_not_exists } => {
                let guard = flag(*if_not_exists, "IF NOT EXISTS ");
                match &**element {
                    TableElement::Column(column, place) => {
                        write!(f, "ADD COLUMN {guard}{column}")?;
                        clause(f, " ", place.as_ref())
                    }
                    TableElement::Index(index) => write!(f, "ADD INDEX {guard}{index}"),
                    TableElement::Projection(projection) => write!(f, "ADD PROJECTION {guard}{projection}"),
                    TableElement::Constraint(check) => write!(f, "ADD {}", constraint(&check.name, guard, check)),
                    TableElement::Key(key) => write!(f, "ADD {}", constraint(&key.name, guard, key)),
                }
            }
            Self::Change { kind, name, if_exists, change } => {
                let kind = format!("{}{}", keyword(kind), flag(*if_exists, " IF EXISTS"));
                let name = Name(name);
                match change {
                    ElementChange::Drop => write!(f, "DROP {kind} {name}"),
                    ElementChange::Clear(partition) => write!(f, "CLEAR {kind} {name} IN {partition}"),
                    ElementChange::Materialize(partition) => write!(f, "MATERIALIZE {kind} {name} IN {partition}"),
                    ElementChange::Rename(to) => write!(f, "RENAME {kind} {name} TO {}", Name(to)),
                    ElementChange::Remove(property) => write!(f, "MODIFY {kind} {name} REMOVE {}", keyword(property)),
                    ElementChange::Nullable(true) => write!(f, "ALTER {kind} {name} DROP NOT NULL"),
                    ElementChange::Nullable(false) => write!(f, "ALTER {kind} {name} SET NOT NULL"),
                    ElementChange::Convert(to, value) => write!(f, "ALTER {kind} {name} TYPE {to} USING {value}"),
                    ElementChange::Modify(column, place) => {
                        write!(f, "MODIFY {kind} {column}")?;
                        clause(f, " ", place.as_ref())
                    }
                }
            }
            Self::Update { assignments, partition, condition } => {
                f.write_str("UPDATE ")?;
                separated(f, assignments, ", ", |f, (name, value)| write!(f, "{} = {}", Name(name), Unaliased(value)))?;
                write!(f, " IN {partition} WHERE {condition}")
            }
            Self::Delete { partition, condition } => write!(f, "DELETE IN {partition} WHERE {condition}"),
            Self::ModifyOrderBy(keys) => write!(f, "MODIFY ORDER BY {}", sorting_key(keys)),
            Self::ModifySettings(settings) => write!(f, "MODIFY SETTING {}", List(settings)),
            Self::ModifyTtl(rules) if rules.is_empty() => f.write_str("REMOVE TTL"),
            Self::ModifyTtl(rules) => write!(f, "MODIFY TTL {}", List(rules)),
            Self::MaterializeTtl => f.write_str("MATERIALIZE TTL"),
            Self::ModifyQuery(query) => write!(f, "MODIFY QUERY {query}"),
            Self::ModifyComment(comment) => write!(f, "MODIFY COMMENT {}", string(comment)),
            Self::DropPartition(partition) => write!(f, "DROP {partition}"),
            Self::TransferPartition { transfer, partition, other } => {
                let link = if *transfer == Transfer::Move { "TO TABLE" } else { "FROM" };
                write!(f, "{} {partition} {link} {other}", keyword(transfer))
            }
        }
    }
}

impl Display for ColumnPlace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::First => f.write_str("FIRST"),
            Self::After(name) => write!(f, "AFTER {}", Name(name)),
        }
    }
}

impl Display for Partition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("PARTITION ALL"),
            Self::Value(value) => write!(f, "PARTITION {}", Unaliased(value)),
            Self::Id(id) => write!(f, "PARTITION ID {}", string(id)),
            Self::Part(name) => write!(f, "PART {}", string(name)),
        }
    }
}
