//! Converting JSON rows to columns.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, ColumnBuilder, DataType, Error, Result, Value, bail, error};

use super::Json;
use super::cursor::Cursor;
use super::shape::COORDINATES;
use crate::input::NULL_MARK;
use crate::input::bytes::Rows;
use crate::input::spelling::{Spelling, ValueReader, wrongly_inferred};
use crate::input::{BadRow, Columns, ReadOptions};

/// How strings formats write NULL.
const NULL_WORD: &[u8] = "ᴺᵁᴸᴸ".as_bytes();

/// Reads the values of one type.
struct Node {
    base: DataType,
    default: Value,
    is_nullable: bool,
    /// For a scalar, and for any value that comes as a string.
    text: ValueReader,
    /// An array's element, a map's key and value, or a tuple's elements.
    children: Vec<Node>,
    is_inferred: bool,
    /// Whether an object may have keys that its tuple has not.
    skips_keys: bool,
    /// For the coordinates of GeoJSON, how many arrays deep the numbers lie. Otherwise 0.
    coordinate_depth: usize,
}

impl Node {
    fn new(data_type: &DataType, spelling: Spelling, is_inferred: bool, skips_keys: bool) -> Node {
        let (base, child) =
            (data_type.base(), |own: &DataType| Node::new(own, Spelling::Plain, is_inferred, skips_keys));
        let children = match base {
            DataType::Array(element) => vec![child(element)],
            DataType::Map(map) => vec![child(&map.key), child(&map.value)],
            DataType::Tuple(tuple) => {
                let name = |at: usize| tuple.names.as_ref().map_or("", |names| &names[at][..]);
                tuple.elements.iter().enumerate().map(|(at, element)| child(element).named(name(at))).collect()
            }
            _ => Vec::new(),
        };
        let (default, text) = (data_type.default_value(), ValueReader::new(base, spelling, is_inferred));
        Node {
            base: base.clone(),
            default,
            is_nullable: data_type.is_nullable(),
            text,
            children,
            is_inferred,
            skips_keys,
            coordinate_depth: 0,
        }
    }

    fn named(mut self, name: &str) -> Node {
        if name == COORDINATES && self.base.as_array().is_some() {
            let element = self.children.remove(0).named(name);
            if element.coordinate_depth > 0 || element.base.is_float() {
                self.coordinate_depth = element.coordinate_depth + 1;
            }
            self.children.push(element);
        }
        self
    }

    /// Whether the value is coordinates that lie less deep than those of the column, as a point's among polygons.
    fn needs_wrapping(&self, mut cursor: Cursor<'_>) -> bool {
        let depth = (0..self.coordinate_depth).take_while(|_| cursor.eat(b'[')).count();
        depth < self.coordinate_depth && matches!(cursor.peek(), Some(b'-' | b'0'..=b'9'))
    }

    /// False for a null. An error may leave part of a row in the builder.
    #[inline]
    fn push(&self, cursor: &mut Cursor<'_>, builder: &mut ColumnBuilder, scratch: &mut Vec<u8>) -> Result<bool> {
        if cursor.peek() == Some(b'n') {
            cursor.literal()?;
            builder.push_value(&self.default);
            return Ok(false);
        }
        match builder {
            ColumnBuilder::Nullable { nulls, values, .. } => {
                self.push_value(cursor, values, scratch)?;
                nulls.push(0);
            }
            _ => self.push_value(cursor, builder, scratch)?,
        }
        Ok(true)
    }

    fn push_text(&self, text: &[u8], builder: &mut ColumnBuilder) -> Result<()> {
        if self.text.push(text, builder) { Ok(()) } else { Err(self.text.error(text)) }
    }

    fn push_value(&self, cursor: &mut Cursor<'_>, builder: &mut ColumnBuilder, scratch: &mut Vec<u8>) -> Result<()> {
        match (cursor.peek(), &self.base, builder) {
            (Some(b'"'), base, builder) if !self.is_inferred || base.is_string() || base.is_temporal() => {
                self.push_text(cursor.string(scratch)?, builder)
            }
            (Some(b'['), DataType::Array(_), ColumnBuilder::Array { offsets, values })
                if self.needs_wrapping(*cursor) =>
            {
                self.children[0].push(cursor, values, scratch)?;
                offsets.push(values.len() as u32);
                Ok(())
            }
            (Some(b'['), DataType::Array(_), ColumnBuilder::Array { offsets, values }) => {
                let mut is_first = cursor.eat(b'[');
                while cursor.has_item(std::mem::take(&mut is_first), b']')? {
                    self.children[0].push(cursor, values, scratch)?;
                }
                offsets.push(values.len() as u32);
                Ok(())
            }
            (Some(b'{'), DataType::Map(_), ColumnBuilder::Array { offsets, values }) => {
                let ColumnBuilder::Tuple { fields, rows } = &mut **values else { unreachable!("a map holds tuples") };
                let mut is_first = cursor.eat(b'{');
                while cursor.has_item(std::mem::take(&mut is_first), b'}')? {
                    self.children[0].push_text(cursor.key(scratch)?, &mut fields[0])?;
                    self.children[1].push(cursor, &mut fields[1], scratch)?;
                    *rows += 1;
                }
                offsets.push(*rows as u32);
                Ok(())
            }
            (Some(b'{' | b'['), DataType::Tuple(tuple), ColumnBuilder::Tuple { fields, rows }) => {
                self.push_elements(tuple.names.as_deref().unwrap_or_default(), cursor, fields, *rows, scratch)?;
                *rows += 1;
                Ok(())
            }
            (_, base, builder) => match cursor.value()? {
                // A fraction in JSON is a float by convention, however many digits it has.
                text if *base == DataType::Float64 && text.contains(&b'.') => {
                    let number = headrace_columns::text::parse_f64(text).filter(|number| number.is_finite());
                    builder.numbers().push(number.ok_or_else(|| self.text.error(text))?);
                    Ok(())
                }
                text => self.push_text(text, builder),
            },
        }
    }

    fn push_elements(
        &self,
        names: &[String],
        cursor: &mut Cursor<'_>,
        fields: &mut [ColumnBuilder],
        rows: usize,
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        let (is_object, mut count) = (cursor.eat(b'{') || !cursor.eat(b'['), 0);
        while cursor.has_item(count == 0, if is_object { b'}' } else { b']' })? {
            let key = if is_object { cursor.key(scratch)? } else { &[] };
            let by_position = Some(count).filter(|&at| !is_object && !self.is_inferred && at < fields.len());
            match by_position.or_else(|| names.iter().position(|name| is_object && name.as_bytes() == key)) {
                Some(at) if fields[at].len() > rows => return Err(repeated(key)),
                Some(at) => _ = self.children[at].push(cursor, &mut fields[at], scratch)?,
                None if is_object && self.skips_keys && !names.is_empty() => _ = cursor.value()?,
                None if is_object => return Err(unknown(key, self.is_inferred)),
                None => bail!(INCORRECT_DATA, "An array does not fit {}", self.base),
            }
            count += 1;
        }
        if !is_object && count < fields.len() {
            bail!(INCORRECT_DATA, "An array of {count} does not fit {}", self.base);
        }
        let absent = fields.iter_mut().zip(&self.children).filter(|(field, _)| field.len() == rows);
        absent.for_each(|(field, child)| field.push_value(&child.default));
        Ok(())
    }
}

fn repeated(key: &[u8]) -> Error {
    error!(INCORRECT_DATA, "The key {} comes twice in one object", String::from_utf8_lossy(key))
}

fn unknown(key: &[u8], is_inferred: bool) -> Error {
    let error = error!(INCORRECT_DATA, "There is no column for the key {}", String::from_utf8_lossy(key));
    if is_inferred { wrongly_inferred(&error) } else { error }
}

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
        let takes_usual_words =
            self.node.is_nullable && !self.node.base.is_string() && self.node.base.as_enum().is_none();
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
            let (data_type, (spelling, is_inferred)) = (&input.header[at].data_type, input.readings[at]);
            let node = Node::new(data_type, spelling, is_inferred, skips_keys).named(&input.header[at].name);
            Slot { node, builder: ColumnBuilder::new(data_type), missing: Vec::new() }
        };
        let slots = (0..input.header.len()).map(|at| options.columns.contains(&at).then(|| slot(at))).collect();
        PieceParser { input, options, rows, slots }
    }

    /// Takes up to a block of rows off the piece. `None` when it has no more.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let (text, mut scratch, mut rows) = (&self.rows.text, Vec::new(), 0);
        let mut cursor = Cursor(&text[self.rows.start..]);
        while rows < self.options.block_rows && (cursor.has_row() || !cursor.0.is_empty()) {
            let start = cursor;
            let Err((error, column)) = parse_row(&self.input, &mut self.slots, rows, &mut cursor, &mut scratch) else {
                rows += 1;
                continue;
            };
            cursor = start;
            cursor.skip_row(self.input.layout.is_lines);
            let (line, row) =
                (self.rows.line_at(text.len() - start.0.len()), &start.0[..start.0.len() - cursor.0.len()]);
            let column = column.map(|at| self.input.header[at].name.as_str());
            self.options.bad_rows.skip(BadRow::new(error, line, column, row))?;
            for slot in self.slots.iter_mut().flatten() {
                slot.builder.truncate(rows);
                slot.missing.truncate(rows);
            }
        }
        self.rows.start = text.len() - cursor.0.len();
        let (mut columns, mut marks) = (Vec::new(), Vec::new());
        for &at in &self.options.columns {
            let slot = self.slots[at].as_mut().expect("each wanted column has a slot");
            columns.push(
                std::mem::replace(&mut slot.builder, ColumnBuilder::new(&self.input.header[at].data_type)).finish(),
            );
            marks.extend(Some(Column::from(std::mem::take(&mut slot.missing))).filter(|_| self.options.marks_missing));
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
    let (in_row, is_compact, mut count) = (|error| (error, None), input.layout.is_compact, 0);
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
