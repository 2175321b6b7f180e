//! Converting JSON rows to columns.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, ColumnBuilder, Error, Result, error};

use super::Json;
use super::node::{Node, unknown};
use crate::input::NULL_MARK;
use crate::input::bytes::Rows;
use crate::input::{BadRow, Columns, ReadOptions};
use headrace_columns::json::Cursor;

/// How strings formats write NULL.
const NULL_WORD: &[u8] = "ᴺᵁᴸᴸ".as_bytes();

/// A column that was asked for.
struct Slot {
    node: Node,
    builder: ColumnBuilder,
    /// A byte for each row so far.
    missing: Vec<u8>,
}

impl Slot {
    #[inline]
    fn push(&mut self, input: &Json, cursor: &mut Cursor<'_>, scratch: &mut Vec<u8>) -> Result<()> {
        let has_value = match self.after_null_word(input, *cursor, scratch) {
            Some(after) => {
                *cursor = after;
                self.builder.push_value(&self.node.default);
                false
            }
            None => self.node.push(cursor, &mut self.builder, scratch)?,
        };
        self.missing.push(if has_value || self.node.is_nullable { 0 } else { NULL_MARK });
        Ok(())
    }

    /// The cursor past the next value, if that is a word for NULL.
    #[inline]
    fn after_null_word<'a>(&self, input: &Json, mut cursor: Cursor<'a>, scratch: &mut Vec<u8>) -> Option<Cursor<'a>> {
        let is_string = cursor.peek() == Some(b'"');
        let takes_usual_words = self.node.is_nullable
            && !self.node.base.is_self_describing()
            && !self.node.base.is_string()
            && self.node.base.as_enum().is_none();
        let may_be_usual = takes_usual_words && matches!(cursor.0, [b'"', b'N' | b'n' | b'#', ..]);
        if !(may_be_usual || input.is_strings || input.nulls.has_named()) {
            return None;
        }
        let text = if is_string { cursor.string(scratch) } else { cursor.literal() }.ok()?;
        let is_null = input.nulls.is_named(text)
            || may_be_usual && input.nulls.is_null_among_values(text)
            || input.is_strings && self.node.is_nullable && text == NULL_WORD;
        is_null.then_some(cursor)
    }
}

pub(super) struct PieceParser {
    input: Arc<Json>,
    options: ReadOptions,
    rows: Rows,
    /// For each column of the header.
    slots: Vec<Option<Slot>>,
}

impl PieceParser {
    pub fn new(input: Arc<Json>, options: ReadOptions, rows: Rows) -> PieceParser {
        let skips_keys = matches!(input.source.columns, Columns::Structure(_));
        let slot = |at: usize| {
            let data_type = &input.header[at].data_type;
            let (spelling, is_inferred) = input.readings[at];
            let node = Node::new(data_type, spelling, is_inferred, skips_keys, &input.source.settings)
                .named(&input.header[at].name);
            Slot { node, builder: ColumnBuilder::new(data_type), missing: Vec::new() }
        };
        let slots = (0..input.header.len()).map(|at| options.columns.contains(&at).then(|| slot(at))).collect();
        PieceParser { input, options, rows, slots }
    }

    /// Takes up to a block of rows off the piece. `None` when it has no more.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let text = &self.rows.text;
        let mut scratch = Vec::new();
        let mut rows = 0;
        let mut cursor = Cursor(&text[self.rows.start..]);
        while rows < self.options.block_rows && (cursor.has_row() || !cursor.0.is_empty()) {
            let start = cursor;
            let Err((error, column)) = parse_row(&self.input, &mut self.slots, rows, &mut cursor, &mut scratch) else {
                rows += 1;
                continue;
            };
            cursor = start;
            cursor.skip_row(self.input.layout.is_lines);
            let line = self.rows.line_at(text.len() - start.0.len());
            let row = &start.0[..start.0.len() - cursor.0.len()];
            let column = column.map(|at| self.input.header[at].name.as_str());
            self.options.bad_rows.skip(BadRow::new(error, line, column, row))?;
            for slot in self.slots.iter_mut().flatten() {
                slot.builder.truncate(rows);
                slot.missing.truncate(rows);
            }
        }
        self.rows.start = text.len() - cursor.0.len();
        let mut columns = Vec::new();
        let mut marks = Vec::new();
        for &at in &self.options.columns {
            let slot = self.slots[at].as_mut().expect("each wanted column has a slot");
            columns.push(
                std::mem::replace(&mut slot.builder, ColumnBuilder::new(&self.input.header[at].data_type)).finish(),
            );
            let missing = std::mem::take(&mut slot.missing);
            if self.options.marks_missing {
                marks.push(Column::from(missing));
            }
        }
        Ok((rows > 0).then(|| Chunk::new([columns, marks].concat(), rows)))
    }
}

/// An error comes with the column that it is about.
fn parse_row(
    input: &Json,
    slots: &mut [Option<Slot>],
    rows: usize,
    cursor: &mut Cursor<'_>,
    scratch: &mut Vec<u8>,
) -> Result<(), (Error, Option<usize>)> {
    let in_row = |error| (error, None);
    let is_compact = input.layout.is_compact;
    let mut count = 0;
    if !cursor.eat(if is_compact { b'[' } else { b'{' }) {
        return Err(in_row(cursor.unexpected(if is_compact { "an array" } else { "an object" })));
    }
    let wrong_width = || in_row(error!(INCORRECT_DATA, "The row does not have {} values", input.keys.len()));
    while cursor.has_item(count == 0, if is_compact { b']' } else { b'}' }).map_err(in_row)? {
        let column = match is_compact {
            true => input.keys.get(count).ok_or_else(wrong_width)?.1,
            false => column_of(input, cursor.key(scratch).map_err(in_row)?, count).map_err(in_row)?,
        };
        count += 1;
        let Some(slot) = column.and_then(|at| slots[at].as_mut()) else {
            cursor.value().map_err(in_row)?;
            continue;
        };
        if slot.missing.len() > rows {
            return Err((error!(INCORRECT_DATA, "A key comes twice in one row"), column));
        }
        slot.push(input, cursor, scratch).map_err(|error| (error, column))?;
    }
    if is_compact && count < input.keys.len() {
        return Err(wrong_width());
    }
    for constant in &input.constants {
        if let Some(slot) = slots[constant.column].as_mut().filter(|slot| slot.missing.len() == rows) {
            slot.push(input, &mut Cursor(&constant.value), scratch).map_err(|error| (error, Some(constant.column)))?;
        }
    }
    for slot in slots.iter_mut().flatten().filter(|slot| slot.missing.len() == rows) {
        slot.builder.push_value(&slot.node.default);
        slot.missing.push(1);
    }
    Ok(())
}

/// Most rows have their keys in one order, so the key's position is tried first.
#[inline]
fn column_of(input: &Json, key: &[u8], position: usize) -> Result<Option<usize>> {
    let is_key = |known: &&(String, Option<usize>)| known.0.as_bytes() == key;
    match (input.keys.get(position).filter(is_key).or_else(|| input.keys.iter().find(is_key)), &input.source.columns) {
        (Some(known), _) => Ok(known.1),
        (None, Columns::Structure(_)) => Ok(None),
        (None, columns) => Err(unknown(key, matches!(columns, Columns::Inferred))),
    }
}
