//! Converting the rows of a piece to columns.

use std::ops::Range;

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{Chunk, Column, ColumnBuilder, DataType, Error, Field, Result, Value, error};

use super::infer::is_number_kept;
use super::reader::{Piece, count_lines};
use super::splitter::{Cell, Splitter};
use super::{Heading, ReadOptions};
use crate::names::{Dialect, leaves};

/// A column of the schema, or an element of one that CSV spreads over several fields.
struct Leaf {
    field: Field,
    /// `None` if no one asked for the column.
    parser: Option<TextParser>,
    default: Value,
    is_string: bool,
    /// An inferred number column must not swallow a late `007`.
    is_inferred_number: bool,
    builder: ColumnBuilder,
    missing_rows: Vec<u32>,
}

impl Leaf {
    #[inline]
    fn push(&mut self, cell: &Cell<'_>, dialect: Dialect, scratch: &mut Vec<u8>) -> Result<()> {
        let Some(parser) = &self.parser else { return Ok(()) };
        let is_empty = cell.text.is_empty() && !(self.is_string && (cell.is_quoted || dialect != Dialect::Csv));
        if !is_empty && !cell.is_null() {
            let text = cell.value(scratch);
            let is_kept = !self.is_inferred_number || is_number_kept(text, self.field.data_type.base().is_float());
            if is_kept && parser.try_parse(text, &mut self.builder) {
                return Ok(());
            }
            if !self.field.data_type.is_nullable() || text != b"NULL" {
                return Err(parser.error(text));
            }
        }
        if is_empty || !self.field.data_type.is_nullable() {
            self.missing_rows.push(self.builder.len() as u32);
        }
        self.builder.push_value(&self.default);
        Ok(())
    }
}

pub struct PieceParser {
    options: ReadOptions,
    leaves: Vec<Leaf>,
    /// The leaves of each column of the schema.
    leaves_of_column: Vec<Range<usize>>,
    scratch: Vec<u8>,
}

impl PieceParser {
    pub fn new(options: &ReadOptions) -> PieceParser {
        let is_inferred = matches!(options.format.heading, Heading::Inferred(_));
        let (mut all, mut leaves_of_column) = (Vec::new(), Vec::new());
        for (position, column) in options.schema.iter().enumerate() {
            let is_needed = options.columns.contains(&position) || options.mark_missing.contains(&position);
            let start = all.len();
            all.extend(leaves(column, options.format.dialect).into_iter().map(|field| Leaf {
                parser: is_needed.then(|| TextParser::new(&field.data_type, Strictness::Exact)),
                default: field.data_type.default_value(),
                is_string: field.data_type.base().is_string(),
                is_inferred_number: is_inferred && field.data_type.base().is_number(),
                builder: ColumnBuilder::new(&field.data_type),
                missing_rows: Vec::new(),
                field,
            }));
            leaves_of_column.push(start..all.len());
        }
        PieceParser { options: options.clone(), leaves: all, leaves_of_column, scratch: Vec::new() }
    }

    /// Takes up to a block of rows off the piece. `None` when it has no more.
    pub fn next_chunk(&mut self, piece: &mut Piece) -> Result<Option<Chunk>> {
        let (layout, dialect) = (&piece.layout, self.options.format.dialect);
        let mut splitter = Splitter { rest: &piece.text[piece.start..], dialect, separator: layout.separator };
        let mut rows = 0;
        while rows < self.options.block_rows.max(1) {
            // With one column, a blank line is an empty value.
            if layout.leaf_of_field.len() != 1 {
                splitter.skip_blank_lines();
            }
            if splitter.rest.is_empty() {
                break;
            }
            let row_start = piece.text.len() - splitter.rest.len();
            if let Err((error, leaf)) = self.parse_row(&mut splitter, &layout.leaf_of_field) {
                return Err(self.located(error, piece.first_line + count_lines(&piece.text[..row_start]), leaf));
            }
            rows += 1;
        }
        piece.start = piece.text.len() - splitter.rest.len();
        Ok((rows > 0).then(|| self.finish(rows)))
    }

    fn parse_row(
        &mut self,
        splitter: &mut Splitter<'_>,
        leaf_of_field: &[Option<usize>],
    ) -> Result<(), (Error, Option<usize>)> {
        for (index, &leaf) in leaf_of_field.iter().enumerate() {
            let cell = splitter.cell().map_err(|error| (error, leaf))?;
            let (fields, expected) = (index + 1, leaf_of_field.len());
            if cell.ends_row && fields < expected {
                return Err((error!(INCORRECT_DATA, "The row has {fields} of {expected} fields"), None));
            }
            // ClickHouse lets a row of CSV end in one more separator.
            let is_last_empty =
                |splitter: &mut Splitter<'_>| splitter.cell().is_ok_and(|last| last.ends_row && last.text.is_empty());
            if !cell.ends_row && fields == expected && !(splitter.dialect == Dialect::Csv && is_last_empty(splitter)) {
                return Err((error!(INCORRECT_DATA, "The row has more than {expected} fields"), None));
            }
            if let Some(position) = leaf {
                self.leaves[position]
                    .push(&cell, splitter.dialect, &mut self.scratch)
                    .map_err(|error| (error, leaf))?;
            }
        }
        Ok(())
    }

    fn located(&self, error: Error, line: u64, leaf: Option<usize>) -> Error {
        let Some(leaf) = leaf else { return error.context(format_args!("line {line}")) };
        let fix = match self.options.format.heading {
            Heading::Inferred(_) => {
                "; its type was inferred from the first rows: give file() a structure, or create the table first"
            }
            _ => "",
        };
        error.context(format_args!("line {line}, column {}{fix}", self.leaves[leaf].field.name))
    }

    fn finish(&mut self, rows: usize) -> Chunk {
        let (mut values, mut missing) = (Vec::new(), Vec::new());
        for leaf in &mut self.leaves {
            let builder = std::mem::replace(&mut leaf.builder, ColumnBuilder::new(&leaf.field.data_type));
            let is_absent = builder.is_empty();
            values.push(if is_absent {
                Column::constant(&leaf.field.data_type, &leaf.default, rows)
            } else {
                builder.finish()
            });
            missing.push((is_absent, std::mem::take(&mut leaf.missing_rows)));
            if !is_absent {
                leaf.builder.reserve(rows + rows / 8);
            }
        }
        let column = |&position: &usize| {
            let mut leaves = values[self.leaves_of_column[position].clone()].iter();
            assemble(&self.options.schema[position].data_type, self.options.format.dialect, &mut leaves, rows)
        };
        let mark = |&position: &usize| {
            // A tuple is missing only where all its elements are.
            let leaves = &missing[self.leaves_of_column[position].clone()];
            let is_missing =
                |row| leaves.iter().all(|(is_absent, rows)| *is_absent || rows.binary_search(&row).is_ok());
            (0..rows as u32).map(|row| u8::from(is_missing(row))).collect::<Column>()
        };
        Chunk::new(
            self.options.columns.iter().map(column).chain(self.options.mark_missing.iter().map(mark)).collect(),
            rows,
        )
    }
}

/// Puts a column together from its leaves.
fn assemble(data_type: &DataType, dialect: Dialect, leaves: &mut std::slice::Iter<'_, Column>, rows: usize) -> Column {
    match data_type {
        DataType::Tuple(tuple) if dialect == Dialect::Csv && !tuple.elements.is_empty() => {
            Column::tuple(tuple.elements.iter().map(|element| assemble(element, dialect, leaves, rows)).collect(), rows)
        }
        _ => leaves.next().expect("a column for each leaf").clone(),
    }
}
