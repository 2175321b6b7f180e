//! The rows of VALUES.

use headrace_columns::text::{Strictness, TextParser, write_quoted};
use headrace_columns::{Chunk, Column, ColumnBuilder, DataType, Field, Header, Result, Settings, Value, bail};
use headrace_functions::{cast, cast_column, literal_expr, literal_value};
use headrace_planner::{Context, constants};
use headrace_sql::ast::{self, Literal};

use crate::completion::null_refused;

/// The header's columns, then for each one that marks where its default is wanted.
pub(super) async fn values_chunk(
    context: &Context,
    sql: &str,
    rows: &[Vec<Option<ast::Expr>>],
    header: &Header,
) -> Result<Chunk> {
    if let Some(row) = rows.iter().position(|row| row.len() != header.len()) {
        bail!(SYNTAX_ERROR, "Row {} has {} values for {} columns", row + 1, rows[row].len(), header.len());
    }
    let mut columns = Vec::new();
    let mut marks = Vec::new();
    for (position, field) in header.iter().enumerate() {
        let cells: Vec<Option<&ast::Expr>> = rows.iter().map(|row| row[position].as_ref()).collect();
        let (values, is_missing) = values_column(context, sql, &cells, field).await?;
        columns.push(values);
        marks.push(Column::from(is_missing));
        context.execution.yield_if_due().await;
    }
    Ok(Chunk::new([columns, marks].concat(), rows.len()))
}

async fn values_column(
    context: &Context,
    sql: &str,
    cells: &[Option<&ast::Expr>],
    field: &Field,
) -> Result<(Column, Vec<u8>)> {
    let is_plain = |cell: &ast::Expr| {
        cell.as_literal().is_some_and(|literal| {
            !matches!(literal, Literal::Array(_) | Literal::Tuple(_)) || literal_value(literal).is_ok()
        })
    };
    let computed: Vec<&ast::Expr> = cells.iter().flatten().copied().filter(|cell| !is_plain(cell)).collect();
    let mut computed = constants(context, &computed).await?.into_iter();
    let data_type = field.data_type.plain();
    // What the exact parser refuses goes through a cast, which rounds it or fails.
    let strictness = if context.settings.checked_conversions { Strictness::Exact } else { Strictness::Cast };
    let parser = TextParser::new(&data_type, strictness);
    let mut builder = ColumnBuilder::new(&data_type);
    let cast_string_to_date_time_mode = context.settings.date_time_input_format;
    let settings = Settings { cast_string_to_date_time_mode, ..(*context.settings).clone() };
    let mut is_missing = vec![0; cells.len()];
    let takes_nulls = settings.insert_null_as_default && settings.input_format_null_as_default;
    // ClickHouse reads the type of a literal from its text: `42` is an Int64, and `'2020-01-01'` a Date.
    let infers = data_type.contains(&DataType::is_dynamic)
        && (data_type.as_variant().is_some() || !settings.lenient_dynamic_values);
    let literals = infers.then(|| TextParser::of_literals(&data_type));
    for (row, cell) in cells.iter().enumerate() {
        let evaluated = cell.filter(|cell| !is_plain(cell)).and_then(|_| computed.next());
        let typed = cell.map_or(&[][..], |cell| &sql.as_bytes()[cell.span.start as usize..cell.span.end as usize]);
        let is_read = match cell.and_then(ast::Expr::as_literal) {
            Some(Literal::String(text)) if let Some(literals) = &literals => {
                let mut quoted = Vec::new();
                write_quoted(text, &mut quoted);
                literals.try_parse(&quoted, &mut builder)
            }
            _ if let Some(literals) = &literals => literals.try_parse(typed, &mut builder),
            literal => literal.is_some_and(|literal| parse_literal(typed, literal, &data_type, &parser, &mut builder)),
        };
        let value = match (evaluated, cell.and_then(ast::Expr::as_literal)) {
            _ if is_read => continue,
            (None, Some(literal)) => Some(literal_expr(literal, &settings)?),
            (evaluated, _) => evaluated,
        };
        // Only a cast of the expression sees the exact digits behind a literal such as 2.5.
        let value = match value {
            Some(number) if settings.checked_conversions && number.data_type().is_float() => {
                Some(cast(&number, data_type.base(), &context.functions()).unwrap_or(number))
            }
            other => other,
        };
        match value.as_ref().and_then(|value| Some((value.as_constant()?, value.data_type().base()))) {
            Some((value, _)) if value.is_null_at(0) && data_type.is_nullable() => {
                builder.push_value(&data_type.default_value())
            }
            // A cast to a nullable type would make NULL of text that does not parse.
            Some((value, from)) if !value.is_null_at(0) => {
                let value = value.split_nulls().0;
                let from = from.plain();
                let to = data_type.base();
                let converted = cast_column(value, &from, to, &settings).or_else(|error| {
                    let value = (takes_nulls && from.contains(&DataType::is_nullable))
                        .then(|| with_defaults(value.value(0), &from, to, &settings));
                    value.flatten().map(|value| Column::from_values(to, &[value])).ok_or(error)
                });
                let span = cell.map(|cell| cell.span).unwrap_or_default();
                let converted =
                    converted.map_err(|error| error.context(format_args!("column {}", field.name)).at(span))?;
                builder.append(&if data_type.is_nullable() { converted.make_nullable() } else { converted });
            }
            Some(_) if !takes_nulls => {
                return Err(null_refused(&field.name).at(cell.map(|cell| cell.span).unwrap_or_default()));
            }
            _ => {
                builder.push_value(&data_type.default_value());
                is_missing[row] = 1;
            }
        }
    }
    Ok((builder.finish(), is_missing))
}

/// Reads the literal as it was typed, so that a long number loses no digits on the way through a float.
fn parse_literal(
    typed: &[u8],
    literal: &Literal,
    data_type: &DataType,
    parser: &TextParser,
    builder: &mut ColumnBuilder,
) -> bool {
    let text = match (literal, data_type.base()) {
        (Literal::String(text), base) if base.is_string() || base.is_temporal() => text,
        (Literal::UInt(_) | Literal::Int(_) | Literal::Float(_) | Literal::Decimal(..), base) if base.is_number() => {
            typed
        }
        (Literal::Array(_), DataType::Array(_)) | (Literal::Tuple(_), DataType::Tuple(_)) => typed,
        _ => return false,
    };
    parser.try_parse(text, builder)
}

/// The value in another type, with a default for each NULL inside it that the type cannot hold.
fn with_defaults(value: Value, from: &DataType, to: &DataType, settings: &Settings) -> Option<Value> {
    let element = |data_type: &DataType| {
        data_type.base().as_array().cloned().or(data_type.base().as_map().map(|map| map.entry()))
    };
    Some(match (value, from.base().as_tuple().zip(to.base().as_tuple())) {
        (Value::Null, _) => to.default_value(),
        (Value::Array(items), _) => {
            let (from, to) = (element(from)?, element(to)?);
            Value::Array(
                items.into_iter().map(|item| with_defaults(item, &from, &to, settings)).collect::<Option<_>>()?,
            )
        }
        (Value::Tuple(items), Some((from, to)))
            if items.len() == to.elements.len() && (from.names.is_none() || from.names == to.names) =>
        {
            let fields = items.into_iter().zip(from.elements.iter().zip(&to.elements));
            Value::Tuple(
                fields.map(|(item, (from, to))| with_defaults(item, from, to, settings)).collect::<Option<_>>()?,
            )
        }

        (plain, _) => {
            cast_column(&Column::from_values(from.base(), &[plain]), from.base(), to.base(), settings).ok()?.value(0)
        }
    })
}
