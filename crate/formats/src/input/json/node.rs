//! Converting JSON values of one type, however deeply nested.

use headrace_columns::{ColumnBuilder, DataType, Error, JsonType, Result, Settings, Value, bail, error, modules};

use super::shape::COORDINATES;
use crate::input::spelling::{Spelling, ValueReader, wrongly_inferred};
use headrace_columns::json::{Cursor, Json, JsonReader, Syntax};

/// Reads the values of one type.
pub(super) struct Node {
    pub base: DataType,
    pub default: Value,
    pub is_nullable: bool,
    /// For a scalar, and for any value that comes as a string.
    text: ValueReader,
    /// An array's element, a map's key and value, or a tuple's elements.
    children: Vec<Node>,
    is_inferred: bool,
    /// Whether an object may have keys that its tuple has not.
    skips_keys: bool,
    /// For the coordinates of GeoJSON, how many arrays deep the numbers lie. Otherwise 0.
    coordinate_depth: usize,
    /// For Dynamic, Variant and JSON.
    reader: Option<JsonReader>,
}

impl Node {
    pub fn new(
        data_type: &DataType,
        spelling: Spelling,
        is_inferred: bool,
        skips_keys: bool,
        settings: &Settings,
    ) -> Node {
        let base = data_type.base();
        let child = |data_type: &DataType| Node::new(data_type, Spelling::Plain, is_inferred, skips_keys, settings);
        let children = match base {
            DataType::Array(element) => vec![child(element)],
            DataType::Map(map) => vec![child(&map.key), child(&map.value)],
            DataType::Tuple(tuple) => {
                let name = |at: usize| tuple.names.as_ref().map_or("", |names| &names[at][..]);
                tuple.elements.iter().enumerate().map(|(at, element)| child(element).named(name(at))).collect()
            }
            _ => Vec::new(),
        };
        let default = data_type.default_value();
        let text = ValueReader::new(base, spelling, is_inferred);
        Node {
            base: base.clone(),
            default,
            is_nullable: data_type.is_nullable(),
            text,
            children,
            is_inferred,
            skips_keys,
            coordinate_depth: 0,
            reader: base.is_self_describing().then(|| {
                let json_reader =
                    base.as_json().and_then(|json| modules::Functions::run(|| JsonReader::new(json).ok()));
                let mut reader = json_reader.unwrap_or_else(|| {
                    JsonReader::of_values(JsonType::new(
                        settings.lenient_dynamic_values,
                        settings.session_timezone.clone(),
                    ))
                });
                reader.infers_tuples = base.is_dynamic() && !settings.lenient_dynamic_values;
                reader.skips_duplicates = settings.type_json_skip_duplicated_paths;
                reader
            }),
        }
    }

    pub fn named(mut self, name: &str) -> Node {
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
    pub fn push(&self, cursor: &mut Cursor<'_>, builder: &mut ColumnBuilder, scratch: &mut Vec<u8>) -> Result<bool> {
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
        if let Some(reader) = &self.reader {
            let holds_text = self.base.as_json().is_some_and(|json| !json.is_exact) && cursor.peek() == Some(b'"');
            if !holds_text {
                return modules::Functions::run(|| {
                    reader.push(Json::read(cursor, &mut Vec::new(), Syntax::Lenient)?, &self.base, builder)
                });
            }
        }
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
        let is_object = cursor.eat(b'{') || !cursor.eat(b'[');
        let mut count = 0;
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

pub(super) fn unknown(key: &[u8], is_inferred: bool) -> Error {
    let error = error!(INCORRECT_DATA, "There is no column for the key {}", String::from_utf8_lossy(key));
    if is_inferred { wrongly_inferred(&error) } else { error }
}
