//! What each inserted row must meet.

use headrace_columns::{Chunk, Column, DataType, Error, Result, bail, error};
use headrace_formats::NULL_MARK;
use headrace_functions::framework::Kernel;
use headrace_functions::{Expr, FunctionContext, cast};
use headrace_pipeline::SimpleTransform;
use headrace_storage::{ColumnSchema, TableDefinition};

use super::are_nested_together;

/// A test of one computed column.
#[derive(Clone)]
pub(crate) enum Check {
    /// Tests a constraint's condition.
    Holds { constraint: String, passes_null: bool },
    /// Tests the marks of a column's missing values.
    NotNull { column: String, needs_value: bool },
}

pub(crate) fn null_refused(column: &str) -> Error {
    error!(CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "The column {column} cannot be NULL, and a row has no value for it")
}

/// The value in a column's type. A NULL that the column cannot hold fails by its name, and only if a row has one.
pub(crate) fn cast_for_column(
    value: &Expr,
    name: &str,
    data_type: &DataType,
    functions: &FunctionContext,
) -> Result<Expr> {
    let nullable = data_type.plain().make_nullable();
    let loses_nulls = value.data_type().is_nullable() && !data_type.is_nullable() && nullable.is_nullable();
    if !loses_nulls || functions.settings.insert_null_as_default {
        return cast(value, data_type, functions);
    }
    let column = name.to_owned();
    let without_nulls = Kernel::new(move |args, _| match args[0].split_nulls() {
        (_, Some(nulls)) if nulls.contains(&1) => Err(null_refused(&column)),
        (values, _) => Ok(values.clone()),
    });
    let args = vec![cast(value, &nullable, functions)?, Expr::string(name)];
    Expr::call("requireNotNull", args, data_type.clone(), without_nulls.sees_nulls().unfolded())
}

impl Check {
    pub fn run(&self, computed: &Column) -> Result<()> {
        match self {
            Check::Holds { constraint, passes_null } => {
                let fails = |(row, &holds): (usize, &u8)| holds == 0 && !(*passes_null && computed.is_null_at(row));
                if computed.to_mask().iter().enumerate().any(fails) {
                    bail!(VIOLATED_CONSTRAINT, "A row does not meet the constraint {constraint}");
                }
            }
            Check::NotNull { column, needs_value } => {
                let marks = computed.flat();
                let marks = marks.as_slice::<u8>();
                if marks.contains(&NULL_MARK) || *needs_value && marks.contains(&1) {
                    return Err(null_refused(column));
                }
            }
        }
        Ok(())
    }
}

/// Takes the columns of the checks off the end of each chunk.
#[derive(Clone)]
pub(crate) struct CheckConstraints {
    checks: Vec<Check>,
    /// Pairs of columns that are parts of one Nested column.
    nested: Vec<(usize, usize)>,
}

impl CheckConstraints {
    pub fn new(definition: &TableDefinition, checks: Vec<Check>) -> CheckConstraints {
        let stored: Vec<&ColumnSchema> = definition.columns.iter().filter(|column| column.is_stored()).collect();
        let arrays = stored.iter().enumerate().filter(|(_, column)| column.data_type.as_array().is_some());
        let with_first = arrays.filter_map(|(position, column)| {
            Some((stored[..position].iter().position(|first| are_nested_together(first, &column.name))?, position))
        });
        CheckConstraints { checks, nested: with_first.collect() }
    }
}

impl SimpleTransform for CheckConstraints {
    fn name(&self) -> &'static str {
        "CheckConstraintsTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let (stored, computed) = chunk.columns().split_at(chunk.columns().len() - self.checks.len());
        self.checks.iter().zip(computed).try_for_each(|(check, column)| check.run(column))?;
        let offsets = |column: &Column| column.flat().as_array().offsets.clone();
        if self.nested.iter().any(|&(a, b)| *offsets(&stored[a]) != *offsets(&stored[b])) {
            bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The parts of a Nested column differ in size");
        }
        Ok(Chunk::new(stored.to_vec(), chunk.rows()))
    }
}
