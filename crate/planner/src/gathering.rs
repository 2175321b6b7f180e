//! Fetching what analysis needs from outside, before it starts: the columns of files and of servers' tables.

use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::{CompactSort, Result, Settings, bail, modules};
use headrace_formats::{Columns, FileSet, MemoryFile, NamedFile, OpenOptions};
use headrace_sql::ast::{self, Part, TableSource};
use headrace_storage::{BlockTable, Table};

use crate::Context;
use crate::analyzer::{Analyzer, External, FileLocation, Inputs};
use crate::file_table::FileTable;
use crate::glob;
use crate::remote::RemoteTable;

/// Opens every such table that the text names with arguments that stand on their own. Any other, such as one in a view,
/// analysis asks for when it gets there.
pub(crate) async fn gather(context: &Context, parts: &[Part<'_>]) -> Inputs {
    let mut inputs = Inputs::default();
    let mut found = Vec::new();
    parts.iter().for_each(|&part| find_external(context, part, &mut Vec::new(), &mut found));
    for external in found {
        add_table(context, &mut inputs, external).await;
    }
    inputs
}

/// `settings` has the SETTINGS of the queries around the part.
fn find_external<'a>(
    context: &Context,
    part: Part<'a>,
    settings: &mut Vec<&'a ast::Setting>,
    found: &mut Vec<External>,
) {
    let outer = settings.len();
    match part {
        Part::Table(TableSource::Explain(explain)) => return found.push(External::Explain(explain.clone())),
        Part::Table(TableSource::Function(call)) => {
            let function = call.as_function().filter(|function| {
                function.args.first().is_some_and(|arg| arg.as_name().is_none()) || function.name == "format"
            });
            found.extend(
                function.and_then(|function| Analyzer::new(context, &Inputs::default()).external(function, settings)),
            );
        }
        Part::Query(query) => settings.extend(&query.last_select().settings),
        Part::Table(_) | Part::Expr(_) => {}
    }
    part.children().into_iter().for_each(|child| find_external(context, child, settings, found));
    settings.truncate(outer);
}

pub(crate) async fn add_table(context: &Context, inputs: &mut Inputs, external: External) {
    if inputs.table(&external).is_none() {
        let table = context.execution.in_time(open(context, &external)).await;
        inputs.tables.push((external, table));
    }
}

async fn open(context: &Context, external: &External) -> Result<Arc<dyn Table>> {
    let host = &*context.execution.host;
    Ok(match external {
        External::File { location, format, structure, settings } => {
            let columns = structure.clone().map_or(Columns::Inferred, Columns::Structure);
            Arc::new(open_file(context, location, format.clone(), columns, settings.clone()).await?)
        }
        External::Remote { url, name, settings } => {
            let opening =
                || async { RemoteTable::open(host, url, name, settings).await.map(|table| Arc::new(table) as _) };
            modules::Formats::run_async(opening).await?
        }
        External::Explain(explain) => {
            Arc::new(BlockTable(modules::Statements::run_async(|| crate::explain(context, explain)).await?))
        }
    })
}

async fn open_file(
    context: &Context,
    location: &FileLocation,
    format: Option<String>,
    columns: Columns,
    settings: Arc<Settings>,
) -> Result<FileTable> {
    // Such a file is not looked at until its scan, which may find it compressed after rows have been sent.
    if format.is_some() && matches!(columns, Columns::Structure(_)) {
        modules::Files::require();
    }
    let host = &*context.execution.host;
    let lone = |name: &str, file| (vec![NamedFile { name: name.into(), file }], false);
    let (files, is_list) = match location {
        FileLocation::Registered(name) => match host.file(name) {
            Err(_) if glob::is_pattern(name) => (modules::Files::run(|| matching_files(host, name))?, true),
            file => lone(name, file?),
        },
        FileLocation::Url(url) => lone(url.split(['?', '#']).next().unwrap_or_default(), host.url(url)?.await?),
        FileLocation::Inline(text) => lone("", Arc::new(MemoryFile::new(text.clone().into_bytes()))),
    };
    let has_folder_columns = matches!(location, FileLocation::Registered(_));
    let files = FileSet::of(files, is_list, has_folder_columns, &settings).await?;
    let options =
        OpenOptions { infers_nanoseconds: format.is_some(), format, columns, table: Default::default(), settings };
    let mut files = files.open(&options).await?;
    let hidden_columns = if matches!(location, FileLocation::Inline(_)) { 0 } else { files.add_path_columns() };
    Ok(FileTable { files, hidden_columns })
}

/// In the order of their names.
fn matching_files(host: &dyn Host, pattern: &str) -> Result<Vec<NamedFile>> {
    let mut names = host.file_names();
    names.retain(|name| glob::matches(pattern, name));
    if names.is_empty() {
        bail!(FILE_DOESNT_EXIST, "No file that was given to registerFile() matches {pattern}");
    }
    names.compact_sort();
    names.into_iter().map(|name| Ok(NamedFile { file: host.file(&name)?, name })).collect()
}
