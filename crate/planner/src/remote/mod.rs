//! The table function `remote`: a table of a ClickHouse server, read over its HTTP interface.

mod blocks;
mod pushdown;

use std::future::poll_fn;
use std::sync::Arc;

use blocks::{Blocks, RemoteSource};
use headrace_columns::host::Host;
use headrace_columns::{Block, DataType, Field, Header, Result, Settings, bail};
use headrace_functions::parse_type;
use headrace_pipeline::{AsyncSource, Pipe};
use headrace_storage::{ReadRequest, Table};
use pushdown::{condition, quoted_name};

/// A remote table's size is unknown. Assuming that it is large keeps it off the side of a join that is held in memory.
const ESTIMATED_ROWS: u64 = 100_000_000;
/// Well under a server's `max_query_size`.
const MAX_CONDITION_BYTES: usize = 100_000;

pub(crate) struct RemoteTable {
    url: String,
    /// The table's name, as SQL.
    name: String,
    header: Header,
    /// The positions of columns that cannot be read, each with its type on the server.
    unreadable: Vec<(usize, String)>,
}

impl RemoteTable {
    /// Asks the server for the table's columns.
    pub async fn open(host: &dyn Host, url: &str, name: &[String], settings: &Arc<Settings>) -> Result<RemoteTable> {
        let name = name.iter().map(|part| quoted_name(part)).collect::<Vec<_>>().join(".");
        let mut blocks = Blocks::new(host.remote(url, &format!("DESCRIBE TABLE {name}"))?, settings.clone());
        let mut description = Vec::new();
        while let Some(block) = poll_fn(|context| blocks.poll_next(context)).await? {
            description.push(block);
        }
        RemoteTable::described(url.into(), name, &description, settings)
    }

    fn described(url: String, name: String, description: &[Block], settings: &Settings) -> Result<RemoteTable> {
        let mut fields = Vec::new();
        let mut unreadable = Vec::new();
        for Block { header, chunk } in description {
            if header.len() < 3 || header[..3].iter().any(|field| field.data_type != DataType::String) {
                bail!(INCORRECT_DATA, "The server's description of {name} is not that of a table");
            }
            for row in 0..chunk.rows() {
                let [column, type_name, kind] =
                    [0, 1, 2].map(|at| String::from_utf8_lossy(chunk.columns()[at].string_at(row)));
                if kind == "EPHEMERAL" {
                    continue;
                }
                let is_state = |part: &DataType| matches!(part, DataType::AggregateFunction(_));
                let data_type = parse_type(&type_name, settings).ok().filter(|parsed| !parsed.contains(&is_state));
                if data_type.is_none() {
                    unreadable.push((fields.len(), type_name.into()));
                }
                fields.push(Field::new(column, data_type.unwrap_or(DataType::String.make_nullable())));
            }
        }
        if fields.is_empty() {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The server gave no columns for {name}");
        }
        Ok(RemoteTable { url, name, header: Header::new(fields), unreadable })
    }

    fn select(&self, columns: &[usize], request: &ReadRequest<'_>) -> Result<String> {
        if let Some((column, type_name)) = self.unreadable.iter().find(|(column, _)| columns.contains(column)) {
            let column = &self.header[*column].name;
            bail!(NOT_IMPLEMENTED, "The remote column {column} has the type {type_name}, which is not implemented");
        }
        let names: Vec<String> = columns.iter().map(|&column| quoted_name(&self.header[column].name)).collect();
        // Rows need a column to be counted by.
        let list = if names.is_empty() { "1".into() } else { names.join(", ") };
        let mut sql = format!("SELECT {list} FROM {}", self.name);
        let mut sent = 0;
        for text in
            request.filters.iter().filter_map(|filter| condition(filter, &self.header, &request.context.settings))
        {
            if sql.len() + text.len() < MAX_CONDITION_BYTES {
                sql = format!("{sql} {} {text}", if sent == 0 { "WHERE" } else { "AND" });
                sent += 1;
            }
        }
        // A filter that stays here could drop the rows that a limit there let through.
        if sent == request.filters.len()
            && let Some(limit) = request.limit
        {
            sql = format!("{sql} LIMIT {limit}");
        }
        if columns.iter().any(|&column| self.header[column].data_type.contains(&DataType::is_self_describing)) {
            sql += " SETTINGS output_format_native_use_flattened_dynamic_and_json_serialization = 1";
        }
        Ok(sql)
    }
}

impl Table for RemoteTable {
    fn step_name(&self) -> &'static str {
        "ReadFromRemote"
    }

    fn header(&self) -> &Header {
        &self.header
    }

    fn is_external(&self) -> bool {
        true
    }

    fn estimated_rows(&self) -> u64 {
        ESTIMATED_ROWS
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        request.filtering(&self.header, |columns| {
            let response = request.context.host.remote(&self.url, &self.select(&columns, request)?)?;
            let header: Header = columns.iter().map(|&column| self.header[column].clone()).collect();
            let blocks = Blocks::new(response, request.context.settings.clone());
            let source = RemoteSource::new(blocks, header.clone(), request.block_rows());
            Ok(Pipe::new(header, vec![source.into_processor()]))
        })
    }
}
