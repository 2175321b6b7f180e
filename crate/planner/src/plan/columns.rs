//! The ids of a plan, and the name and the type of each column.

use headrace_columns::{DataType, Field, Header};
use headrace_functions::{ColumnId, Expr, SubqueryId};

/// The largest expression that a column is named after. A longer name would not help the reader of a plan.
const MAX_DESCRIBED_SIZE: u32 = 40;

#[derive(Clone, Default)]
pub(crate) struct ColumnTable {
    fields: Vec<Field>,
    subqueries: u32,
}

impl ColumnTable {
    pub fn next_id(&self) -> ColumnId {
        ColumnId(self.fields.len() as u32)
    }

    pub fn next_subquery(&mut self) -> SubqueryId {
        self.subqueries += 1;
        SubqueryId(self.subqueries)
    }

    pub fn add(&mut self, name: String, data_type: &DataType) -> ColumnId {
        self.fields.push(Field::new(name, data_type.clone()));
        ColumnId(self.fields.len() as u32 - 1)
    }

    /// A new column for the values of an expression, named after it.
    pub fn add_for(&mut self, expr: &Expr) -> ColumnId {
        self.add(self.describe(expr), expr.data_type())
    }

    /// A new column for the elements of an array.
    pub fn add_element_of(&mut self, array: &Expr) -> ColumnId {
        let element = array.data_type().as_array().expect("it was checked to be an array");
        self.add(format!("arrayJoin({})", self.describe(array)), element)
    }

    /// A new column of the same name and type.
    pub fn add_like(&mut self, id: ColumnId) -> ColumnId {
        self.fields.push(self.fields[id.0 as usize].clone());
        ColumnId(self.fields.len() as u32 - 1)
    }

    pub fn inputs(&self, ids: &[ColumnId]) -> Vec<Expr> {
        ids.iter().map(|&id| self.input(id)).collect()
    }

    /// Whether the id is a column of the plan. A lambda's parameter is not.
    pub fn contains(&self, id: ColumnId) -> bool {
        id < self.next_id()
    }

    pub fn name(&self, id: ColumnId) -> String {
        self.fields.get(id.0 as usize).map_or_else(|| format!("x{}", u32::MAX - id.0), |field| field.name.clone())
    }

    pub fn data_type(&self, id: ColumnId) -> &DataType {
        &self.fields[id.0 as usize].data_type
    }

    pub fn input(&self, id: ColumnId) -> Expr {
        Expr::input(id, self.data_type(id).clone())
    }

    pub fn header(&self, ids: &[ColumnId]) -> Header {
        ids.iter().map(|id| self.fields[id.0 as usize].clone()).collect()
    }

    pub fn describe(&self, expr: &Expr) -> String {
        match expr.as_call() {
            Some(call) if expr.size() > MAX_DESCRIBED_SIZE => format!("{}(…)", call.name),
            _ => expr.describe(&|id| self.name(id).chars().take(200).collect()),
        }
    }
}
