//! Adding and dropping indexes, projections, constraints and keys. None has data of its own.

use headrace_columns::{Result, bail};
use headrace_sql::ast::{ElementChange, ElementKind, TableElement};

use super::draft::Draft;

impl Draft {
    fn element_position(&self, kind: ElementKind, name: &str) -> Option<usize> {
        match kind {
            ElementKind::Column => self.position(name),
            ElementKind::Index => self.statement.indexes.iter().position(|index| index.name == name),
            ElementKind::Projection => self.statement.projections.iter().position(|projection| projection.name == name),
            ElementKind::Constraint => {
                let checks = self.statement.constraints.iter().map(|check| &check.name);
                checks.chain(self.statement.keys.iter().map(|key| &key.name)).position(|candidate| candidate == name)
            }
        }
    }

    pub(super) fn add_element(&mut self, element: &TableElement, if_not_exists: bool) -> Result<()> {
        let (kind, name) = match element {
            TableElement::Column(column, _) => (ElementKind::Column, &column.name),
            TableElement::Index(index) => (ElementKind::Index, &index.name),
            TableElement::Projection(projection) => (ElementKind::Projection, &projection.name),
            TableElement::Constraint(constraint) => (ElementKind::Constraint, &constraint.name),
            TableElement::Key(key) => (ElementKind::Constraint, &key.name),
        };
        match (self.element_position(kind, name), element) {
            (Some(_), _) if if_not_exists => {}
            (Some(_), _) => bail!(ILLEGAL_COLUMN, "The table has the {} {name} already", spoken(kind)),
            (None, TableElement::Index(index)) => self.statement.indexes.push(index.clone()),
            (None, TableElement::Projection(projection)) => self.statement.projections.push(projection.clone()),
            (None, TableElement::Constraint(constraint)) => self.statement.constraints.push(constraint.clone()),
            (None, TableElement::Key(key)) => self.statement.keys.push(key.clone()),
            (None, TableElement::Column(..)) => bail!(LOGICAL_ERROR, "A column was taken for another kind of element"),
        }
        Ok(())
    }

    pub(super) fn change_element(
        &mut self,
        kind: ElementKind,
        name: &str,
        if_exists: bool,
        change: &ElementChange,
    ) -> Result<()> {
        match (self.element_position(kind, name), change, kind) {
            (None, ..) if !if_exists => bail!(BAD_ARGUMENTS, "The table has no {} {name}", spoken(kind)),
            (Some(position), ElementChange::Drop, ElementKind::Index) => _ = self.statement.indexes.remove(position),
            (Some(position), ElementChange::Drop, ElementKind::Projection) => {
                _ = self.statement.projections.remove(position)
            }
            (Some(_), ElementChange::Drop, _) => {
                self.statement.constraints.retain(|check| check.name != name);
                self.statement.keys.retain(|key| key.name != name);
            }
            _ => {}
        }
        Ok(())
    }
}

fn spoken(kind: ElementKind) -> String {
    format!("{kind:?}").to_lowercase()
}
