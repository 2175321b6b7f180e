//! INSERT from `file()` or `url()`, or from the text after `FORMAT`.

use std::sync::Arc;

use headrace_columns::{Header, Result, quote_identifier};
use headrace_formats::{BadRows, Columns, MemoryFile, ReadOptions, Source};
use headrace_planner::Context;
use headrace_sql::ast::{Expr, ExprKind, Literal, MatcherKind, Query, TableSource};
use headrace_storage::{Catalog, TableId};

use crate::completion::Given;
use crate::writing::{Rows, write};

/// `SELECT * FROM file(…)` with the table's columns as its structure, if it has none.
pub(super) fn with_structure(query: &Query, header: &Header) -> Option<Query> {
    let Query::Select(select) = query else { return None };
    let [Expr { kind: ExprKind::Matcher(all), .. }] = &select.projection[..] else { return None };
    let mut select = (all.kind == MatcherKind::Asterisk && all.transformers.is_empty()).then(|| select.clone())?;
    let from = select.from.as_mut().filter(|from| from.joins.is_empty() && from.first.column_aliases.is_empty())?;
    let TableSource::Function(Expr { kind: ExprKind::Function(call), span, .. }) = &mut from.first.source else {
        return None;
    };
    if !["file", "url"].iter().any(|name| call.name.eq_ignore_ascii_case(name)) || !matches!(call.args.len(), 1 | 2) {
        return None;
    }
    let text = |text: &str| Expr::literal(Literal::String(text.into()), *span);
    let columns: Vec<_> =
        header.iter().map(|field| format!("{} {}", quote_identifier(&field.name), field.data_type)).collect();
    call.args.resize(2, text("auto"));
    call.args.push(text(&columns.join(", ")));
    Some(Query::Select(select))
}

pub(super) async fn write_inline_data(
    context: &Context,
    catalog: &mut Catalog,
    id: &TableId,
    targets: &[usize],
    header: Header,
    format: &str,
    data: &str,
) -> Result<()> {
    let source = Source {
        file: Arc::new(MemoryFile::new(data.into())),
        name: String::new(),
        format: Some(format.into()),
        infers_nanoseconds: false,
        columns: Columns::Structure(header),
        table: Default::default(),
        settings: context.settings.clone(),
    };
    let input = source.open().await?;
    let given = Given::marked(targets, input.header());
    let bad_rows = Arc::new(BadRows::allowing(context.settings.input_format_allow_errors_num));
    let pipe = input.read(read_options(context, targets.len(), bad_rows));
    write(context, catalog, id, Rows::Pipeline(pipe.into()), &given, &context.execution).await
}

/// For all columns, with the marks of their missing values.
pub(super) fn read_options(context: &Context, columns: usize, bad_rows: Arc<BadRows>) -> ReadOptions {
    ReadOptions {
        columns: (0..columns).collect(),
        marks_missing: true,
        row_groups: None,
        bad_rows,
        streams: context.execution.max_threads,
        block_rows: context.settings.block_rows(),
    }
}
