//! What a statement is planned against.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Block, Column, DataType, Dialect, Result, Settings};
use headrace_functions::{FunctionContext, literal_value};
use headrace_pipeline::ExecutionContext;
use headrace_sql::ast;
use headrace_storage::{Catalog, SqlFunction};

/// The values of `{name:Type}`.
pub trait Parameters {
    /// A column of one row.
    fn value(&self, name: &str, data_type: &DataType) -> Result<Option<Column>>;

    /// The value of `{name:Identifier}`.
    fn identifier(&self, name: &str) -> Result<Option<String>>;
}

#[derive(Clone)]
pub struct Context {
    pub settings: Arc<Settings>,
    pub catalog: Catalog,
    pub database: String,
    pub parameters: Option<Rc<dyn Parameters>>,
    /// The threads of the whole database. A query's own `max_threads` is applied later.
    pub execution: ExecutionContext,
    pub started_ms: f64,
    /// The rows of a table in `system`, or of `information_schema.name`, if there is one of that name.
    pub system_table: fn(&Context, &str) -> Option<Block>,
}

impl Context {
    pub fn functions(&self) -> FunctionContext {
        FunctionContext {
            settings: self.settings.clone(),
            host: self.execution.host.clone(),
            database: self.database.clone(),
            started_ms: self.started_ms,
        }
    }

    /// This context with the settings that apply to a view or default that was created in `dialect`.
    pub fn in_dialect(&self, dialect: Dialect) -> Context {
        Context { settings: settings_in(dialect, &self.settings), ..self.clone() }
    }

    pub(crate) fn sql_function(&self, name: &str) -> Option<ast::Lambda> {
        let SqlFunction { lambda, dialect } = self.catalog.functions().get(name)?.clone();
        Some(ast::Lambda { body: lambda.body.in_dialect(dialect), ..lambda })
    }
}

/// The settings for something created in `dialect`. In the session's own dialect they are the session's settings.
pub(crate) fn settings_in(dialect: Dialect, settings: &Arc<Settings>) -> Arc<Settings> {
    if settings.dialect == dialect { settings.clone() } else { Arc::new(settings.in_dialect(dialect)) }
}

pub fn apply_settings(settings: &mut Settings, changes: &[ast::Setting]) -> Result<()> {
    changes.iter().try_for_each(|change| match &change.value {
        Some(literal) => settings.set(&change.name, &literal_value(literal)?.0),
        None => settings.reset(&change.name),
    })
}
