//! Converting the rows of a piece to columns.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use headrace_columns::{Chunk, Column, DataType, Error, Result, error};

use super::Delimited;
use super::index::FieldIndex;
use super::leaf::Leaf;
use super::splitter::Splitter;
use crate::input::bytes::Rows;
use crate::input::{BadRow, ReadOptions};
use crate::names::{Dialect, leaves};

/// Rows are indexed and converted in tiles of about this many fields, so that their text stays in the cache.
const TILE_FIELDS: usize = 4096;
const MIN_TILE_ROWS: usize = 64;

pub(super) struct PieceParser {
    input: Arc<Delimited>,
    options: ReadOptions,
    rows: Rows,
    leaves: Vec<Leaf>,
    /// The leaves of each column of the header.
    leaves_of_column: Vec<Range<usize>>,
}

impl PieceParser {
    pub fn new(input: Arc<Delimited>, options: ReadOptions, rows: Rows) -> PieceParser {
        let mut all = Vec::new();
        let mut leaves_of_column = Vec::new();
        for (position, column) in input.header.iter().enumerate() {
            let start = all.len();
            for field in leaves(column, input.layout.dialect) {
                let target = input.targets.iter().flatten().find(|target| target.leaf == all.len());
                let target = if options.columns.contains(&position) { target } else { None };
                all.push(Leaf::new(field, target, &input));
            }
            leaves_of_column.push(start..all.len());
        }
        PieceParser { input, options, rows, leaves: all, leaves_of_column }
    }

    /// Takes up to a block of rows off the piece. `None` when it has no more.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        match self.parse_regular_rows() {
            0 => self.parse_row_by_row(),
            rows => Ok(Some(self.finish(rows))),
        }
    }

    /// Stops before a tile with anything unusual, be it a blank row or a bad value, which is then dealt with in its turn.
    fn parse_regular_rows(&mut self) -> usize {
        let width = self.input.targets.len();
        let most_rows = self.options.block_rows;
        let start = self.rows.start;
        if width == 0 {
            return 0;
        }
        let tile_rows = (TILE_FIELDS / width).max(MIN_TILE_ROWS);
        let mut index = FieldIndex::new(width);
        let mut words = vec![0; tile_rows];
        let mut rows = 0;
        while rows < most_rows
            && let Some(more) = self.parse_tile(&mut index, &mut words[..tile_rows.min(most_rows - rows)])
        {
            if rows == 0 {
                let left = (self.rows.text.len() - start) / ((self.rows.start - start) / more);
                let read = self.leaves.iter_mut().filter(|leaf| leaf.reader.is_some());
                read.for_each(|leaf| leaf.expect(most_rows.min(left + left / 8)));
            }
            rows += more;
        }
        self.leaves.iter_mut().for_each(|leaf| leaf.truncate(rows));
        rows
    }

    /// Parses up to `words.len()` rows, and gives their number. `words` is scratch space.
    fn parse_tile(&mut self, index: &mut FieldIndex, words: &mut [u64]) -> Option<usize> {
        let input = &*self.input;
        let text = &self.rows.text[self.rows.start..];
        let width = self.input.targets.len();
        let splitter = input.layout.splitter(text);
        let rows = index.fill(&splitter, words.len())?;
        for start in (0..rows).map(|row| index.row_start(row)) {
            let mut splitter = input.layout.splitter(&text[start..]);
            input.layout.skip_blanks(&mut splitter, width);
            if splitter.rest.len() + start < text.len() {
                return None;
            }
        }
        if index.has_quoted_lines && input.layout.may_have_stray_quotes() {
            let row = |row: usize| &text[index.row_start(row)..index.row_start(row + 1)];
            if (0..rows).any(|at| input.layout.swallows_rows(row(at), &input.source.settings.session_timezone)) {
                return None;
            }
        }
        for (position, target) in input.targets.iter().enumerate() {
            if let Some(leaf) = target.map(|target| &mut self.leaves[target.leaf]).filter(|leaf| leaf.reader.is_some())
            {
                leaf.push_all(index.fields(&splitter, position), input, words).ok()?;
            }
        }
        self.rows.start += index.row_start(rows);
        Some(rows)
    }

    #[inline(never)]
    fn parse_row_by_row(&mut self) -> Result<Option<Chunk>> {
        let input = &*self.input;
        let mut scratch = Vec::new();
        let mut rows = 0;
        let length = self.rows.text.len();
        let mut splitter = input.layout.splitter(&self.rows.text[self.rows.start..]);
        // Most rows are about as long as the first.
        let first_row = memchr::memchr(b'\n', splitter.rest).unwrap_or(length).max(input.targets.len()) + 1;
        let expected = self.options.block_rows.min(splitter.rest.len() / first_row * 9 / 8);
        self.leaves.iter_mut().filter(|leaf| leaf.reader.is_some()).for_each(|leaf| leaf.expect(expected));
        let layout = &input.layout;
        let width = input.targets.len();
        let checks_quotes = layout.may_have_stray_quotes() && memchr::memchr(b'"', splitter.rest).is_some();
        while rows < self.options.block_rows {
            let gap = length - splitter.rest.len();
            layout.skip_blanks(&mut splitter, width);
            let start = length - splitter.rest.len();
            if start > gap
                && let Some(at) = memchr::memchr(layout.separator, &self.rows.text[gap..start])
            {
                input.first_empty_row.fetch_min(layout.shown_line(self.rows.line_at(gap + at)), Relaxed);
            }
            if splitter.rest.is_empty() {
                break;
            }
            let outcome = parse_row(input, &mut self.leaves, &mut splitter, &mut scratch);
            let row = &self.rows.text[start..length - splitter.rest.len()];
            let (error, leaf) = match outcome {
                Ok(()) if checks_quotes && layout.swallows_rows(row, &input.source.settings.session_timezone) => {
                    splitter.rest = &self.rows.text[start..];
                    splitter.skip_line();
                    (stray_quote(layout.separator), None)
                }
                Ok(()) => {
                    rows += 1;
                    continue;
                }
                Err(failure) => {
                    splitter.rest = &self.rows.text[start..];
                    // The value may have failed only because the row has too few or too many fields, which is the
                    // better error.
                    match splitter.row() {
                        Ok(row) if row.len() < width => (too_short(row.len(), width), None),
                        Ok(row) if row[width..].iter().any(|cell| !cell.text.is_empty()) => (too_long(input), None),
                        Ok(_) => failure,
                        Err(_) => {
                            splitter.rest = &self.rows.text[start..];
                            splitter.skip_line();
                            failure
                        }
                    }
                }
            };
            let end = length - splitter.rest.len();
            let line = layout.shown_line(self.rows.line_at(start));
            let column = leaf.map(|leaf| self.leaves[leaf].field.name.as_str());
            self.options.bad_rows.skip(BadRow::new(error, line, column, &self.rows.text[start..end]))?;
            self.leaves.iter_mut().for_each(|leaf| leaf.truncate(rows));
        }
        self.rows.start = length - splitter.rest.len();
        Ok((rows > 0).then(|| self.finish(rows)))
    }

    #[inline(never)]
    fn finish(&mut self, rows: usize) -> Chunk {
        let mut columns = Vec::new();
        let mut marks = Vec::new();
        let marks_missing = self.options.marks_missing;
        for &position in &self.options.columns {
            let leaves = self.leaves[self.leaves_of_column[position].clone()].iter_mut();
            let (values, missing): (Vec<_>, Vec<_>) = leaves.map(|leaf| leaf.finish(rows, marks_missing)).unzip();
            let data_type = &self.input.header[position].data_type;
            columns.push(assemble(data_type, self.input.layout.dialect, &mut values.iter(), rows));
            // A tuple is missing only where all its elements are.
            let both = |all: Vec<u8>, one: Vec<u8>| all.iter().zip(one).map(|(all, one)| one.min(*all)).collect();
            if marks_missing {
                marks.extend(missing.into_iter().reduce(both).map(Column::from));
            }
        }
        Chunk::new([columns, marks].concat(), rows)
    }
}

fn too_short(fields: usize, expected: usize) -> Error {
    error!(INCORRECT_DATA, "The row has {fields} of {expected} fields. The option `skipBadRows` leaves such rows out")
}

#[cold]
fn too_long(input: &Delimited) -> Error {
    let advice = match input.targets.len() {
        1 => {
            "If its commas are decimal ones, set the option `decimalSeparator` to ','. If the lines above it are titles, \
            set `skipLines`. For plain lines of text, set `format` to 'LineAsString'"
        }
        _ => {
            "A value that holds the separator must be in quotes. The option `skipBadRows` leaves such rows out, and \
            `skipLines` any titles above the table"
        }
    };
    let fields = if input.targets.len() == 1 { "field" } else { "fields" };
    error!(INCORRECT_DATA, "The row has more than {} {fields}. {advice}", input.targets.len())
}

fn stray_quote(separator: u8) -> Error {
    let mend = match separator {
        b'\t' => "set the option `format` to 'TSVRawWithNames'",
        _ => "put the field in quotes and double its own",
    };
    error!(
        INCORRECT_DATA,
        "A quote encloses the next lines, which look like rows of their own. If it is a plain character, {mend}. If \
         the lines are one value, set the option `format` to 'CSVWithNames'"
    )
}

/// An error comes with the leaf that it is about.
#[inline]
fn parse_row(
    input: &Delimited,
    leaves: &mut [Leaf],
    splitter: &mut Splitter<'_>,
    scratch: &mut Vec<u8>,
) -> Result<(), (Error, Option<usize>)> {
    let expected = input.targets.len();
    let mut has_ended = false;
    for (index, target) in input.targets.iter().enumerate() {
        if has_ended {
            return Err((too_short(index, expected), None));
        }
        let leaf = target.map(|target| target.leaf);
        let cell = splitter.cell().map_err(|error| (error, leaf))?;
        has_ended = cell.ends_row;
        if let Some(position) = leaf {
            leaves[position].push(&cell, input, scratch).map_err(|error| (error, leaf))?;
        }
    }
    // A row of CSV may end in further separators.
    let takes_empty = input.layout.dialect == Dialect::Csv || input.layout.is_detected;
    while !has_ended {
        let cell = splitter.cell().ok().filter(|cell| takes_empty && cell.text.is_empty());
        has_ended = cell.ok_or_else(|| (too_long(input), None))?.ends_row;
    }
    Ok(())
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
