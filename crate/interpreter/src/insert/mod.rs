//! INSERT: which table and columns its rows are for, and where they come from.

mod checks;
mod completion;
mod files;
mod values;
mod views;
mod writing;

use std::collections::{HashMap, HashSet};

pub(crate) use checks::{cast_for_column, null_refused};
pub(crate) use completion::{Given, are_nested_together};
pub use files::Load;
use headrace_columns::{Block, Chunk, DataType, Field, Header, Result, bail, error};
use headrace_planner::{Context, QueryPlan, plan_query, select_columns};
use headrace_sql::ast::{self, DefaultKind, Insert, InsertSource, TableName};
use headrace_storage::{Catalog, ColumnSchema, StoredTable, TableDefinition, TableId};
pub(crate) use views::check_acyclic;
use writing::Rows;

use crate::execute::Interpreter;

/// Rows that come from the program rather than from SQL.
pub trait InsertRows {
    fn column_names(&self) -> Vec<String>;

    /// The columns for a table that does not exist yet.
    fn infer_header(&self) -> Result<Header>;

    /// The header's columns, then for each a UInt8 column that is 1 where the row has no value for it.
    fn next_chunk(&mut self, header: &Header) -> Result<Option<Chunk>>;
}

fn ordinary_fields(definition: &TableDefinition) -> Vec<Field> {
    definition.columns.iter().filter(|column| column.is_assignable()).map(ColumnSchema::field).collect()
}

impl Interpreter<'_> {
    /// Gives the rows of RETURNING.
    pub async fn insert(&self, insert: &Insert) -> Result<Option<Block>> {
        if insert.on_conflict.is_some() || !insert.returning.is_empty() {
            return self.insert_staged(insert).await;
        }
        let mut catalog = self.context.catalog.clone();
        self.write_source(&mut catalog, &self.id_of(&insert.table), insert).await?;
        self.commit_tables(&catalog).await.map(|()| None)
    }

    pub fn positions_of(&self, definition: &TableDefinition, names: &[String]) -> Result<Vec<usize>> {
        let mut seen = HashSet::new();
        let own_names = || definition.columns.iter().map(|column| column.name.as_str());
        let positions: HashMap<&str, usize> = own_names().zip(0..).collect();
        let position_of = |name: &String| {
            let in_any_case = || positions.get(self.spelling(name, own_names())?);
            let Some(&position) = positions.get(name.as_str()).or_else(in_any_case) else {
                let table = &definition.statement.name.name;
                let error = error!(NO_SUCH_COLUMN_IN_TABLE, "The table {table} has no column {name}");
                return Err(error.suggest(name, own_names()));
            };
            match definition.columns[position].kind() {
                _ if !seen.insert(position) => bail!(DUPLICATE_COLUMN, "The column {name} is given twice"),
                DefaultKind::Generated => bail!(ILLEGAL_COLUMN, "The column {name} is generated, and takes no values"),
                DefaultKind::Materialized => {
                    bail!(ILLEGAL_COLUMN, "The column {name} is MATERIALIZED, and takes no values")
                }
                DefaultKind::Alias => {
                    bail!(NO_SUCH_COLUMN_IN_TABLE, "The column {name} is an ALIAS, and takes no values")
                }
                _ => Ok(position),
            }
        };
        names.iter().map(position_of).collect()
    }

    /// Adds the statement's rows to a table of this catalog, and gives the columns that it listed.
    pub async fn write_source(&self, catalog: &mut Catalog, id: &TableId, insert: &Insert) -> Result<Vec<usize>> {
        let definition = &self.holder(&insert.table)?.1.definition;
        let targets = self.listed_columns(definition, &insert.columns, self.stored_table(&insert.table)?).await?;
        let header = self.header_for(definition, &targets);
        match &insert.source {
            InsertSource::Query(query) => {
                let typed = files::with_structure(query, &header);
                let plan = plan_query(&self.context, typed.as_ref().unwrap_or(query)).await?;
                let given = selected_for(&targets, &plan)?;
                // The SETTINGS that end the SELECT are those of the INSERT too.
                let own = Interpreter {
                    context: Context { settings: plan.settings(), ..self.context.clone() },
                    format: None,
                    ..*self
                };
                own.write(catalog, id, Rows::planned(plan, &self.context.execution)?, &given, &self.context.execution)
                    .await?;
            }
            InsertSource::Values(rows) => {
                let mut chunk = Some(self.values_chunk(rows, &header).await?);
                self.write_marked(catalog, id, &targets, &header, &mut || Ok(chunk.take())).await?;
            }
            InsertSource::Data { format, data } => {
                self.write_inline_data(catalog, id, &targets, header, format, data).await?;
            }
            InsertSource::Defaults => {
                let header = Header::new(vec![Field::new("dummy", DataType::UInt8)]);
                let one_row = Block { header, chunk: Chunk::new(vec![vec![0u8].into()], 1) };
                self.write_block(catalog, id, one_row, &[]).await?;
            }
        }
        Ok(targets)
    }

    pub async fn insert_rows(&self, name: &TableName, mut rows: Box<dyn InsertRows>) -> Result<()> {
        let mut catalog = match self.find(name) {
            Some(_) => self.context.catalog.clone(),
            None => self.with_table_like(name, &rows.infer_header()?).await?,
        };
        let id = self.id_of(name);
        let definition = catalog.holder_of(catalog.table(&id)?)?.definition.clone();
        let targets = self.positions_of(&definition, &rows.column_names())?;
        let typed = self.header_for(&definition, &targets);
        // The rows know their columns by their own spelling.
        let header: Header =
            rows.column_names().iter().zip(typed.types()).map(|(name, it)| Field::new(name, it)).collect();
        self.write_marked(&mut catalog, &id, &targets, &header, &mut || rows.next_chunk(&header)).await?;
        self.commit_tables(&catalog).await
    }

    async fn with_table_like(&self, name: &TableName, header: &Header) -> Result<Catalog> {
        let mut statement =
            ast::CreateTable::named(TableName { database: Some(self.context.database.clone()), ..name.clone() });
        statement.storage.engine = Some(ast::Engine { name: "Memory".into(), args: Vec::new() });
        let table =
            self.empty_table(statement, header.iter().map(ColumnSchema::plain).collect(), self.origin()).await?;
        self.catalog_with(&self.id_of(name), table)
    }

    /// Text without a zone is read in the session's.
    fn header_for(&self, definition: &TableDefinition, targets: &[usize]) -> Header {
        let zone = &self.context.settings.session_timezone;
        let columns = targets.iter().map(|&target| &definition.columns[target]);
        columns.map(|column| Field::new(&column.name, column.data_type.in_session_zone(zone))).collect()
    }

    /// Positions in `definition`. A list's names stand for columns of `named`, which may be a view of that table.
    pub async fn listed_columns(
        &self,
        definition: &TableDefinition,
        listed: &[ast::Expr],
        named: &StoredTable,
    ) -> Result<Vec<usize>> {
        self.positions_of(definition, &self.column_names(&named.definition, listed).await?)
    }

    /// What names and matchers stand for. None stand for the ordinary columns.
    pub async fn column_names(&self, definition: &TableDefinition, listed: &[ast::Expr]) -> Result<Vec<String>> {
        let ordinary = ordinary_fields(definition);
        let mut names: Vec<String> =
            ordinary.iter().filter(|_| listed.is_empty()).map(|field| field.name.clone()).collect();
        for column in listed {
            match &column.kind {
                ast::ExprKind::Identifier(parts) => names.push(parts.join(".")),
                _ => names.extend(select_columns(&self.context, column, &ordinary).await?),
            }
        }
        Ok(names)
    }

    /// The selected columns go to the ordinary ones.
    pub async fn fill_new_table(&self, catalog: &mut Catalog, id: &TableId, plan: QueryPlan) -> Result<()> {
        let table = catalog.table(id)?.clone();
        let given = selected_for(&self.listed_columns(&table.definition, &[], &table).await?, &plan)?;
        self.write(catalog, id, Rows::planned(plan, &self.context.execution)?, &given, &self.context.execution).await
    }

    /// The chunks are as [`InsertRows::next_chunk`] gives them.
    async fn write_marked(
        &self,
        catalog: &mut Catalog,
        id: &TableId,
        targets: &[usize],
        header: &Header,
        next: &mut dyn FnMut() -> Result<Option<Chunk>>,
    ) -> Result<()> {
        let marks = header.iter().map(|_| Field::new("missing", DataType::UInt8));
        let rows = Rows::Chunks(header.iter().cloned().chain(marks).collect(), next);
        self.write(catalog, id, rows, &Given::marked(targets, header), &self.context.execution).await
    }
}

fn selected_for(targets: &[usize], plan: &QueryPlan) -> Result<Vec<Given>> {
    let header = plan.header();
    if header.len() != targets.len() {
        bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "The SELECT gives {} columns for {}", header.len(), targets.len());
    }
    Ok(Given::plain(targets, &header))
}
