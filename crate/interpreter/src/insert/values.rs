//! The rows of VALUES.

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{Chunk, Column, ColumnBuilder, DataType, Field, Header, Result, Settings, bail};
use headrace_functions::{cast, cast_column, literal_expr};
use headrace_planner::constants;
use headrace_sql::ast::{self, Literal};

use super::null_refused;
use crate::execute::Interpreter;

impl Interpreter<'_> {
    /// The header's columns, then for each one that marks where its default is wanted.
    pub(super) async fn values_chunk(&self, rows: &[Vec<Option<ast::Expr>>], header: &Header) -> Result<Chunk> {
        if let Some(row) = rows.iter().position(|row| row.len() != header.len()) {
            bail!(SYNTAX_ERROR, "Row {} has {} values for {} columns", row + 1, rows[row].len(), header.len());
        }
        let (mut columns, mut marks) = (Vec::new(), Vec::new());
        for (position, field) in header.iter().enumerate() {
            let cells: Vec<Option<&ast::Expr>> = rows.iter().map(|row| row[position].as_ref()).collect();
            let (values, is_missing) = self.values_column(&cells, field).await?;
            columns.push(values);
            marks.push(Column::from(is_missing));
            self.context.execution.yield_if_due().await;
        }
        Ok(Chunk::new([columns, marks].concat(), rows.len()))
    }

    async fn values_column(&self, cells: &[Option<&ast::Expr>], field: &Field) -> Result<(Column, Vec<u8>)> {
        let computed: Vec<&ast::Expr> =
            cells.iter().flatten().copied().filter(|cell| cell.as_literal().is_none()).collect();
        let mut computed = constants(&self.context, &computed).await?.into_iter();
        let data_type = field.data_type.plain();
        // What the exact parser refuses goes through a cast, which rounds it or fails.
        let strictness = if self.context.settings.checked_conversions { Strictness::Exact } else { Strictness::Cast };
        let (parser, mut builder) = (TextParser::new(&data_type, strictness), ColumnBuilder::new(&data_type));
        let cast_string_to_date_time_mode = self.context.settings.date_time_input_format;
        let settings = Settings { cast_string_to_date_time_mode, ..(*self.context.settings).clone() };
        let mut is_missing = vec![0; cells.len()];
        for (row, cell) in cells.iter().enumerate() {
            let value = match cell.map(|cell| (cell, cell.as_literal())) {
                Some((cell, Some(literal))) if self.parse_literal(cell, literal, &data_type, &parser, &mut builder) => {
                    continue;
                }
                Some((_, Some(literal))) => Some(literal_expr(literal, &settings)?),
                Some((_, None)) => computed.next(),
                None => None,
            };
            // Only a cast of the expression sees the exact digits behind a literal such as 2.5.
            let value = match value {
                Some(number) if settings.checked_conversions && number.data_type().is_float() => {
                    Some(cast(&number, data_type.base(), &self.context.functions()).unwrap_or(number))
                }
                other => other,
            };
            match value.as_ref().and_then(|value| Some((value.as_constant()?, value.data_type().base()))) {
                Some((value, _)) if value.is_null_at(0) && data_type.is_nullable() => {
                    builder.push_value(&data_type.default_value())
                }
                // A cast to a nullable type would make NULL of text that does not parse.
                Some((value, from)) if !value.is_null_at(0) => {
                    let converted = cast_column(value.split_nulls().0, &from.plain(), data_type.base(), &settings);
                    let span = cell.map(|cell| cell.span).unwrap_or_default();
                    let converted =
                        converted.map_err(|error| error.context(format_args!("column {}", field.name)).at(span))?;
                    builder.append(&if data_type.is_nullable() { converted.make_nullable() } else { converted });
                }
                Some(_) if !settings.insert_null_as_default => {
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
        &self,
        cell: &ast::Expr,
        literal: &Literal,
        data_type: &DataType,
        parser: &TextParser,
        builder: &mut ColumnBuilder,
    ) -> bool {
        let typed = &self.sql.as_bytes()[cell.span.start as usize..cell.span.end as usize];
        let text = match (literal, data_type.base()) {
            (Literal::String(text), base) if base.is_string() || base.is_temporal() => text,
            (Literal::UInt(_) | Literal::Int(_) | Literal::Float(_) | Literal::Decimal(..), base)
                if base.is_number() =>
            {
                typed
            }
            (Literal::Array(_), DataType::Array(_)) | (Literal::Tuple(_), DataType::Tuple(_)) => typed,
            _ => return false,
        };
        parser.try_parse(text, builder)
    }
}
