//! INSERT. Its pipeline builds the table's next parts aside, and only a pipeline that has run to its end is committed.

mod completion;
mod files;
mod values;

use std::rc::Rc;

use completion::{CheckConstraints, Given};
pub use files::Load;
use headrace_columns::{Chunk, Field, Header, Result, bail, error};
use headrace_functions::{ColumnId, ExpressionActions};
use headrace_pipeline::{
    CompletedExecutor, Pipe, PushingExecutor, PushingInput, QueryPipelineBuilder, SimpleTransform, Transform,
};
use headrace_planner::{QueryPlan, plan_query, select_columns};
use headrace_sql::ast::{self, DefaultKind, Insert, InsertSource, TableName};
use headrace_storage::{ColumnSchema, Entry, StoredTable, TableDefinition, TableSink, Written};
use headrace_transforms::{ExpressionTransform, SquashingTransform};

use crate::execute::Interpreter;

/// Smaller chunks are put together before they reach the table.
const MIN_BLOCK_ROWS: usize = 1024;

/// Rows that come from the program rather than from SQL.
pub trait InsertRows {
    fn column_names(&self) -> Vec<String>;

    /// The columns for a table that does not exist yet.
    fn infer_header(&self) -> Result<Header>;

    /// The header's columns, then for each a UInt8 column that is 1 where the row has no value for it.
    fn next_chunk(&mut self, header: &Header) -> Result<Option<Chunk>>;
}

fn position_of(definition: &TableDefinition, name: &str) -> Result<usize> {
    let columns = &definition.columns;
    let Some(position) = columns.iter().position(|column| column.name == name) else {
        let error =
            error!(NO_SUCH_COLUMN_IN_TABLE, "The table {} has no column {name}", definition.statement.name.name);
        return Err(error.suggest(name, columns.iter().map(|column| column.name.as_str())));
    };
    match columns[position].kind() {
        DefaultKind::Materialized => bail!(ILLEGAL_COLUMN, "The column {name} is MATERIALIZED, and takes no values"),
        DefaultKind::Alias => bail!(NO_SUCH_COLUMN_IN_TABLE, "The column {name} is an ALIAS, and takes no values"),
        _ => Ok(position),
    }
}

fn positions_of(definition: &TableDefinition, names: &[String]) -> Result<Vec<usize>> {
    if let Some((_, name)) = names.iter().enumerate().find(|(position, name)| names[..*position].contains(name)) {
        bail!(DUPLICATE_COLUMN, "The column {name} is given twice");
    }
    names.iter().map(|name| position_of(definition, name)).collect()
}

fn ordinary_fields(definition: &TableDefinition) -> Vec<Field> {
    definition.columns.iter().filter(|column| column.is_ordinary()).map(ColumnSchema::field).collect()
}

impl Interpreter<'_> {
    pub fn stored_table(&self, name: &TableName) -> Result<&StoredTable> {
        match self.entry(name)? {
            Entry::Table(table) => Ok(table),
            Entry::View(_) => bail!(NOT_IMPLEMENTED, "{} is a view, and has no rows of its own", name.name),
        }
    }

    pub async fn insert(&self, insert: &Insert) -> Result<()> {
        let table = self.stored_table(&insert.table)?;
        let targets = self.listed_columns(&table.definition, &insert.columns).await?;
        let header = self.header_for(&table.definition, &targets);
        let changed = match &insert.source {
            InsertSource::Query(query) => {
                let typed = files::with_structure(query, &header);
                self.with_selected_rows(
                    table,
                    plan_query(&self.context, typed.as_ref().unwrap_or(query)).await?,
                    Some(targets),
                )
                .await?
            }
            InsertSource::Values(rows) => {
                let mut chunk = Some(self.values_chunk(rows, &header).await?);
                self.with_pushed_rows(table, &targets, &mut || Ok(chunk.take())).await?
            }
            InsertSource::Data { format, data } => self.with_inline_data(table, &targets, format, data).await?,
        };
        self.commit_table(&insert.table, changed)
    }

    pub async fn insert_rows(&self, name: &TableName, mut rows: Box<dyn InsertRows>) -> Result<()> {
        let created;
        let table = match self.find(name) {
            Some(_) => self.stored_table(name)?,
            None => {
                created = self.table_like(name, &rows.infer_header()?).await?;
                &created
            }
        };
        let targets = positions_of(&table.definition, &rows.column_names())?;
        let header = self.header_for(&table.definition, &targets);
        let changed = self.with_pushed_rows(table, &targets, &mut || rows.next_chunk(&header)).await?;
        self.commit_table(name, changed)
    }

    async fn table_like(&self, name: &TableName, header: &Header) -> Result<StoredTable> {
        let name = TableName { database: Some(self.context.database.clone()), ..name.clone() };
        self.empty_table(memory_table(name), header.iter().map(ColumnSchema::plain).collect()).await
    }

    /// Merges the parts.
    pub async fn optimize(&self, optimize: &ast::Optimize) -> Result<()> {
        if optimize.deduplicate.is_some() {
            bail!(NOT_IMPLEMENTED, "OPTIMIZE with DEDUPLICATE is not implemented");
        }
        let table = self.stored_table(&optimize.table)?;
        let merged = self.with_rows_of(table, Pipe::empty(Header::default()).into(), &[], true).await?;
        self.commit_table(&optimize.table, merged)
    }

    fn commit_table(&self, name: &TableName, table: StoredTable) -> Result<()> {
        self.commit_entry(self.database_of(name), &name.name, Entry::Table(Rc::new(table)))
    }

    /// Text without a zone is read in the session's.
    fn header_for(&self, definition: &TableDefinition, targets: &[usize]) -> Header {
        let zone = &self.context.settings.session_timezone;
        let columns = targets.iter().map(|&target| &definition.columns[target]);
        columns.map(|column| Field::new(&column.name, column.data_type.in_session_zone(zone))).collect()
    }

    async fn listed_columns(&self, definition: &TableDefinition, listed: &[ast::Expr]) -> Result<Vec<usize>> {
        let ordinary = ordinary_fields(definition);
        let mut names: Vec<String> =
            ordinary.iter().filter(|_| listed.is_empty()).map(|field| field.name.clone()).collect();
        for column in listed {
            match &column.kind {
                ast::ExprKind::Identifier(parts) => names.push(parts.join(".")),
                _ => names.extend(select_columns(&self.context, column, &ordinary).await?),
            }
        }
        positions_of(definition, &names)
    }

    /// Without `targets`, the selected columns go to the ordinary ones.
    pub async fn with_selected_rows(
        &self,
        table: &StoredTable,
        mut plan: QueryPlan,
        targets: Option<Vec<usize>>,
    ) -> Result<StoredTable> {
        let targets = match targets {
            Some(targets) => targets,
            None => self.listed_columns(&table.definition, &[]).await?,
        };
        let header = plan.header();
        if header.len() != targets.len() {
            bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "The SELECT gives {} columns for {}", header.len(), targets.len());
        }
        plan.discard_totals();
        plan.optimize()?;
        let pipeline = plan.build_query_pipeline(&plan.execution(&self.context.execution))?;
        self.with_rows_of(table, pipeline, &Given::plain(&targets, &header), false).await
    }

    async fn with_rows_of(
        &self,
        table: &StoredTable,
        mut pipeline: QueryPipelineBuilder,
        given: &[Given],
        merges_all: bool,
    ) -> Result<StoredTable> {
        let written = self.add_sink(&mut pipeline, table, given, merges_all).await?;
        CompletedExecutor::new(pipeline, &self.context.execution).run().await?;
        with_written(table, &written)
    }

    /// The chunks are as [`InsertRows::next_chunk`] gives them.
    async fn with_pushed_rows(
        &self,
        table: &StoredTable,
        targets: &[usize],
        next: &mut dyn FnMut() -> Result<Option<Chunk>>,
    ) -> Result<StoredTable> {
        let header = self.header_for(&table.definition, targets);
        let marks = header.iter().map(|_| Field::new("missing", headrace_columns::DataType::UInt8));
        let (input, pipe) = PushingInput::new(header.iter().cloned().chain(marks).collect());
        let mut pipeline = QueryPipelineBuilder::from(pipe);
        let written = self.add_sink(&mut pipeline, table, &Given::marked(targets, &header), false).await?;
        let mut executor = PushingExecutor::new(input, pipeline, &self.context.execution);
        while let Some(chunk) = next()? {
            executor.push(chunk).await?;
        }
        executor.finish().await?;
        with_written(table, &written)
    }

    async fn add_sink(
        &self,
        pipeline: &mut QueryPipelineBuilder,
        table: &StoredTable,
        given: &[Given],
        merges_all: bool,
    ) -> Result<Written> {
        let (definition, written) = (&table.definition, Written::default());
        let exprs = self.completion(definition, given).await?;
        let actions =
            ExpressionActions::new(&(0..pipeline.header().len() as u32).map(ColumnId).collect::<Vec<_>>(), &exprs)?;
        let header = exprs.iter().map(|expr| Field::new("", expr.data_type().clone())).collect();
        pipeline.add_per_stream(header, || ExpressionTransform(actions.clone()).into_processor());
        pipeline.add_per_stream(definition.header.clone(), || CheckConstraints::new(definition).into_processor());
        pipeline.resize(1);
        pipeline.add_per_stream(definition.header.clone(), || SquashingTransform::new(MIN_BLOCK_ROWS).into_processor());
        pipeline
            .add_per_stream(Header::default(), || TableSink::new(table, merges_all, written.clone()).into_processor());
        Ok(written)
    }
}

fn with_written(table: &StoredTable, written: &Written) -> Result<StoredTable> {
    written
        .take()
        .map(|parts| table.with_parts(parts))
        .ok_or_else(|| error!(LOGICAL_ERROR, "An INSERT ended before its sink did"))
}

fn memory_table(name: TableName) -> ast::CreateTable {
    let storage =
        ast::Storage { engine: Some(ast::Engine { name: "Memory".into(), args: Vec::new() }), ..Default::default() };
    let (columns, indexes, projections, constraints) = Default::default();
    let mode = ast::CreateMode::Create;
    ast::CreateTable {
        name,
        mode,
        temporary: false,
        columns,
        indexes,
        projections,
        constraints,
        storage,
        source: None,
        comment: None,
    }
}
