//! From the columns that an INSERT gives to those that the table stores: conversions, defaults, keys and constraints.

mod checks;

use checks::Check;
pub(crate) use checks::{CheckConstraints, cast_for_column, null_refused};
use headrace_columns::{DataType, Dialect, Field, Header, Result, bail};
use headrace_functions::{ColumnId, Expr, FunctionContext, cast};
use headrace_planner::{Context, expression_over};
use headrace_sql::ast::{self, DefaultKind};
use headrace_storage::{ColumnSchema, TableDefinition};

/// A column of the table that has values, as expressions over the pipeline's columns.
pub(crate) struct Given {
    target: usize,
    value: Expr,
    is_missing: Option<Expr>,
}

impl Given {
    pub fn new(target: usize, value: Expr) -> Given {
        Given { target, value, is_missing: None }
    }

    /// Each stored column, from the table's own header.
    pub fn stored(definition: &TableDefinition) -> Vec<Given> {
        let targets: Vec<usize> =
            (0..definition.columns.len()).filter(|&it| definition.columns[it].is_stored()).collect();
        Given::plain(&targets, &definition.header)
    }

    /// Those of the header's columns that the table takes values for.
    pub fn by_name(definition: &TableDefinition, header: &Header) -> Vec<Given> {
        let given = |(target, column): (usize, &ColumnSchema)| {
            let position = header.iter().position(|field| field.name == column.name)?;
            let value = Expr::input(ColumnId(position as u32), header[position].data_type.clone());
            (column.kind() != DefaultKind::Alias).then(|| Given::new(target, value))
        };
        definition.columns.iter().enumerate().filter_map(given).collect()
    }

    pub fn plain(targets: &[usize], header: &Header) -> Vec<Given> {
        let values = header.iter().zip(0..).map(|(field, id)| Expr::input(ColumnId(id), field.data_type.clone()));
        targets.iter().zip(values).map(|(&target, value)| Given { target, value, is_missing: None }).collect()
    }

    /// The header's columns are followed by one each that marks the missing values.
    pub fn marked(targets: &[usize], header: &Header) -> Vec<Given> {
        let marks = (header.len() as u32..).map(|id| Some(Expr::input(ColumnId(id), DataType::UInt8)));
        Given::plain(targets, header)
            .into_iter()
            .zip(marks)
            .map(|(given, is_missing)| Given { is_missing, ..given })
            .collect()
    }
}

pub(crate) struct Completion<'a> {
    columns: &'a [ColumnSchema],
    given: &'a [Given],
    /// Each column's default, as an expression over the table's columns.
    defaults: Vec<Option<Expr>>,
    values: Vec<Option<Expr>>,
    /// The columns whose defaults are being worked out.
    open: Vec<usize>,
    functions: FunctionContext,
}

impl Completion<'_> {
    /// An expression over the table's columns, as one over the pipeline's.
    pub fn substitute(&mut self, expr: &Expr) -> Result<Expr> {
        let ids = expr.inputs();
        let values: Vec<Expr> = ids.iter().map(|id| self.value(id.0 as usize)).collect::<Result<_>>()?;
        Ok(expr.replace(&mut |part| Some(values[ids.iter().position(|&id| Some(id) == part.as_input())?].clone())))
    }

    /// An expression for each column of the table's header.
    pub fn header(&mut self, definition: &TableDefinition) -> Result<Vec<Expr>> {
        let mut exprs = Vec::new();
        for (position, column) in self.columns.iter().enumerate() {
            let value = self.value(position)?;
            exprs.extend(column.is_stored().then_some(value));
        }
        let stored = |part: &Expr| Some(exprs.get(part.as_input()?.0 as usize)?.clone());
        let keys: Vec<Expr> = definition.key_expressions.iter().map(|key| key.replace(&mut { stored })).collect();
        Ok([exprs, keys].concat())
    }

    fn default(&mut self, column: usize) -> Result<Expr> {
        let data_type = &self.columns[column].data_type;
        let Some(default) = self.defaults[column].clone() else { return self.type_default(column) };
        if self.open.contains(&column) {
            bail!(CYCLIC_ALIASES, "The default of {} depends on itself", self.columns[column].name);
        }
        self.open.push(column);
        // The cast comes first, or it would be tried on the defaults of other columns, which no row may have.
        let value = self.substitute(&cast(&default, data_type, &self.functions)?)?;
        self.open.pop();
        Ok(value)
    }

    /// A part of a Nested column is as long as the parts that are given.
    fn type_default(&mut self, column: usize) -> Result<Expr> {
        let ColumnSchema { name, data_type, .. } = &self.columns[column];
        let is_sibling =
            |given: &&Given| given.target != column && are_nested_together(&self.columns[given.target], name);
        let (Some(element), Some(sibling)) = (data_type.as_array(), self.given.iter().find(is_sibling)) else {
            return Ok(Expr::constant(&data_type.default_value(), data_type.clone()));
        };
        let length = self
            .functions
            .call("length", vec![cast(&sibling.value, &self.columns[sibling.target].data_type, &self.functions)?])?;
        let filled = self
            .functions
            .call("arrayWithConstant", vec![length, Expr::constant(&element.default_value(), element.clone())])?;
        cast(&filled, data_type, &self.functions)
    }

    pub fn value(&mut self, column: usize) -> Result<Expr> {
        if let Some(value) = &self.values[column] {
            return Ok(value.clone());
        }
        let data_type = &self.columns[column].data_type;
        let functions = self.functions.clone();
        let value = match self.given.iter().find(|given| given.target == column) {
            None => self.default(column)?,
            Some(Given { value, is_missing, .. }) => {
                let mut is_missing = if self.defaults[column].is_some() { is_missing.clone() } else { None };
                let mut value = value.clone();
                if value.data_type().is_nullable()
                    && !data_type.is_nullable()
                    && functions.settings.insert_null_as_default
                {
                    is_missing = Some(functions.call("isNull", vec![value.clone()])?);
                    value = if value.data_type().is_null() {
                        self.default(column)?
                    } else {
                        functions.call("assumeNotNull", vec![value])?
                    };
                }
                value = cast_for_column(&value, &self.columns[column].name, data_type, &functions)?;
                if let Some(is_missing) = is_missing {
                    value = cast(
                        &functions.call("if", vec![is_missing, self.default(column)?, value])?,
                        data_type,
                        &functions,
                    )?;
                }
                value
            }
        };
        Ok(self.values[column].insert(value).clone())
    }
}

pub(crate) fn are_nested_together(column: &ColumnSchema, other: &str) -> bool {
    let prefix = column.name.split_once('.').zip(other.split_once('.')).filter(|(parts, other)| parts.0 == other.0);
    prefix.is_some() && column.data_type.as_array().is_some()
}

/// An expression of the definition, over the table's columns.
async fn compile(
    context: &Context,
    expr: &ast::Expr,
    dialect: Option<Dialect>,
    definition: &TableDefinition,
) -> Result<Expr> {
    let fields: Vec<Field> = definition.columns.iter().map(ColumnSchema::field).collect();
    let context = context.in_dialect(dialect.unwrap_or(context.settings.dialect));
    // An error's span would point into the CREATE statement, not into the user's.
    expression_over(&context, expr, &fields).await.map_err(|error| error.without_span())
}

pub(crate) async fn start_completion<'a>(
    context: &Context,
    definition: &'a TableDefinition,
    given: &'a [Given],
) -> Result<Completion<'a>> {
    let columns = &definition.columns[..];
    let mut defaults = Vec::new();
    for column in columns {
        defaults.push(match &column.default {
            Some(default) => Some(compile(context, &default.expr, default.dialect, definition).await?),
            None => None,
        });
    }
    let values = vec![None; columns.len()];
    Ok(Completion { columns, given, defaults, values, open: Vec::new(), functions: context.functions() })
}

/// The table's constraints that `is_wanted` picks, as conditions over what the completion is given.
pub(crate) async fn constraint_checks(
    context: &Context,
    definition: &TableDefinition,
    completion: &mut Completion<'_>,
    is_wanted: fn(&ast::ConstraintDef) -> bool,
) -> Result<Vec<(Expr, Check)>> {
    let mut checks = Vec::new();
    for constraint in definition.statement.constraints.iter().filter(|it| !it.assume && is_wanted(it)) {
        let compiled = compile(context, &constraint.expr, constraint.dialect, definition).await?;
        if !compiled.data_type().base().is_native_number() {
            bail!(UNSUPPORTED_METHOD, "A constraint must be a condition");
        }
        let passes_null = constraint.dialect == Some(Dialect::Standard);
        checks.push((
            completion.substitute(&compiled)?,
            Check::Holds { constraint: constraint.name.clone(), passes_null },
        ));
    }
    Ok(checks)
}

/// An expression for each column of the table's header, then one for each of the checks.
pub(crate) async fn completed_row(
    context: &Context,
    definition: &TableDefinition,
    given: &[Given],
) -> Result<(Vec<Expr>, Vec<Check>)> {
    let mut completion = start_completion(context, definition, given).await?;
    let exprs = completion.header(definition)?;
    let mut checks = constraint_checks(context, definition, &mut completion, |_| true).await?;
    let mut marks = vec![Some(Expr::flag(true)); definition.columns.len()];
    given.iter().for_each(|given| marks[given.target].clone_from(&given.is_missing));
    for (column, marks) in definition.columns.iter().zip(marks) {
        let needs_value = column.is_required && column.default.is_none();
        let takes_null = context.settings.insert_null_as_default && context.settings.input_format_null_as_default;
        let refuses_null = !column.data_type.is_nullable() && !takes_null;
        if let Some(marks) = marks.filter(|marks| needs_value || refuses_null && !marks.is_constant()) {
            checks.push((marks, Check::NotNull { column: column.name.clone(), needs_value }));
        }
    }
    let (conditions, checks): (Vec<Expr>, Vec<Check>) = checks.into_iter().unzip();
    Ok(([exprs, conditions].concat(), checks))
}
