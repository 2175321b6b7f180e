//! From parsed JSON to the values of JSON, Dynamic and Variant columns.

use std::ops::Range;

use regex::bytes::RegexSet;

use super::inference::{Inference, whole_number};
use super::{
    Entry, Json, Kind, LITERAL_DOT, ObjectWriter, ROOT, Syntax, declared_type, entries, is_below, is_same_path,
    shown_path,
};
use crate::dynamic::{Scalar, deeper, pack_row, tag_of};
use crate::text::{Strictness, TextParser, by_parsing_priority};
use crate::{ColumnBuilder, DataType, Error, JsonType, Result, Value, bail, error, modules};

/// Reads the objects of one JSON type, and values of any type by its rules.
pub struct JsonReader {
    json: JsonType,
    /// The type of objects in arrays.
    nested: JsonType,
    patterns: Option<RegexSet>,
    defaults: Vec<u8>,
    /// Whether the first of two values at one path stays, where that would be an error.
    pub skips_duplicates: bool,
    /// Whether a Dynamic value gets the type that ClickHouse infers for a column of a file: an object is a tuple.
    pub infers_tuples: bool,
}

/// The entries of an object so far, as ranges of `bytes`.
#[derive(Default)]
struct Leaves {
    path: Vec<u8>,
    bytes: Vec<u8>,
    entries: Vec<[Range<usize>; 2]>,
}

impl Leaves {
    fn add(&mut self, write_value: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&self.path);
        write_value(&mut self.bytes)?;
        self.entries.push([start..start + self.path.len(), start + self.path.len()..self.bytes.len()]);
        Ok(())
    }
}

fn text_of(path: &[u8]) -> String {
    String::from_utf8_lossy(&shown_path(path).collect::<Vec<u8>>()).into_owned()
}

fn misfit(json: Json<'_>, data_type: &DataType) -> Error {
    let start: String = String::from_utf8_lossy(json.source()).chars().take(100).collect();
    error!(INCORRECT_DATA, "The JSON value {start} does not fit {data_type}")
}

impl JsonReader {
    pub fn new(json: &JsonType) -> Result<JsonReader> {
        let patterns = (!json.skipped_patterns.is_empty())
            .then(|| modules::Regex::run(|| RegexSet::new(&json.skipped_patterns)))
            .transpose();
        let patterns =
            patterns.map_err(|problem| error!(CANNOT_COMPILE_REGEXP, "Cannot compile SKIP REGEXP: {problem}"))?;
        let defaults = super::default_object(json);
        Ok(JsonReader {
            json: json.clone(),
            nested: json.nested(),
            patterns,
            defaults,
            skips_duplicates: false,
            infers_tuples: false,
        })
    }

    /// For values that lie in no JSON column. Their objects are of this type.
    pub fn of_values(objects: JsonType) -> JsonReader {
        JsonReader {
            nested: objects.clone(),
            json: objects,
            patterns: None,
            defaults: Vec::new(),
            skips_duplicates: false,
            infers_tuples: false,
        }
    }

    /// Appends the object that a text is.
    pub fn write_text(&self, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.write_object(Json::whole(text, &mut Vec::new(), Syntax::Lenient)?, out)
    }

    pub fn write_object(&self, root: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
        let mut leaves = Leaves { bytes: Vec::with_capacity(2 * root.source().len()), ..Leaves::default() };
        if root.kind() == Kind::Object {
            self.add_members(root, &mut leaves)?;
        } else if self.json.is_exact && self.json.typed_paths.is_empty() {
            leaves.path = ROOT.into();
            leaves.add(|out| self.pack(root, out))?;
        } else {
            return Err(misfit(root, &self.json.clone().into()));
        }
        let entry = |[path, value]: [Range<usize>; 2]| Entry { path: &leaves.bytes[path], value: &leaves.bytes[value] };
        let mut found: Vec<Entry<'_>> = leaves.entries.iter().cloned().map(entry).collect();
        let is_absent = |default: &Entry<'_>| !found.iter().any(|entry| is_same_path(entry.path, default.path));
        found.extend(entries(&self.defaults).filter(is_absent).collect::<Vec<_>>());
        found.sort_by_key(|entry| entry.path);
        if let Some(pair) = found.windows(2).find(|pair| pair[0].path == pair[1].path && !self.skips_duplicates) {
            bail!(INCORRECT_DATA, "The path {} comes twice in one JSON object", text_of(pair[0].path));
        }
        found.dedup_by_key(|entry| entry.path);
        let mut writer = ObjectWriter::default();
        found.into_iter().for_each(|entry| writer.push(entry, out));
        writer.end_object(out);
        Ok(())
    }

    fn is_skipped(&self, path: &[u8]) -> bool {
        let is_under = |skipped: &String| is_same_path(path, skipped.as_bytes()) || is_below(path, skipped.as_bytes());
        self.json.skipped_paths.iter().any(is_under)
            || self.patterns.as_ref().is_some_and(|patterns| patterns.is_match(text_of(path).as_bytes()))
    }

    /// The path so far is empty, or ends in a dot.
    fn add_members(&self, object: Json<'_>, leaves: &mut Leaves) -> Result<()> {
        let length = leaves.path.len();
        let dot = if self.json.is_exact { LITERAL_DOT } else { b'.' };
        for (key, value) in object.entries() {
            leaves.path.truncate(length);
            leaves.path.extend(key.string().iter().map(|&byte| if byte == b'.' { dot } else { byte }));
            let kind = value.kind();
            let takes_object = |data_type: &DataType| {
                data_type.as_map().is_some() || data_type.base().as_tuple().is_some() || data_type.is_self_describing()
            };
            match declared_type(&self.json, &leaves.path)
                .filter(|declared| kind != Kind::Object || takes_object(declared))
            {
                Some(declared) => {
                    let path = text_of(&leaves.path);
                    leaves.add(|out| {
                        self.pack_as(value, declared, out).map_err(|error| error.context(format_args!("path {path}")))
                    })?
                }
                None if self.is_skipped(&leaves.path) => {}
                None if kind == Kind::Object && value.children().next().is_some() => {
                    leaves.path.push(b'.');
                    self.add_members(value, leaves)?;
                }
                None if !self.json.is_exact && matches!(kind, Kind::Null | Kind::Object) => {}
                None => leaves.add(|out| self.pack(value, out))?,
            }
        }
        Ok(())
    }

    /// Appends the value in the type that it is found to have.
    fn pack(&self, json: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
        match json.kind() {
            Kind::Null => {}
            Kind::Bool(flag) => Scalar::Bool(flag).pack(out),
            Kind::Int(number) => Scalar::Int(number).pack(out),
            Kind::Float(number) if number.is_infinite() && json.source().last().is_some_and(u8::is_ascii_digit) => {
                return Err(misfit(json, &DataType::Float64));
            }
            Kind::Float(number) => match whole_number(number) {
                Some(whole) if self.json.is_exact => Scalar::Int(whole).pack(out),
                _ => Scalar::Float(number).pack(out),
            },
            _ => match (Inference { objects: &self.nested, infers_tuples: self.infers_tuples }).type_of(json) {
                DataType::String => Scalar::String(&json.string()).pack(out),
                inferred => {
                    inferred.check_size()?;
                    deeper(|| self.pack_as(json, &inferred, out))?
                }
            },
        }
        Ok(())
    }

    fn pack_as(&self, json: Json<'_>, data_type: &DataType, out: &mut Vec<u8>) -> Result<()> {
        let mut builder = ColumnBuilder::new(data_type);
        self.push(json, data_type, &mut builder)?;
        let column = builder.finish();
        if !column.is_null_at(0) {
            let tag = if data_type.is_dynamic() { Vec::new() } else { tag_of(data_type.base()) };
            pack_row(&tag, column.split_nulls().0, 0, out);
        }
        Ok(())
    }

    /// Appends to a builder of any type. A null gives its default. An error may leave part of a row.
    pub fn push(&self, json: Json<'_>, data_type: &DataType, builder: &mut ColumnBuilder) -> Result<()> {
        let kind = json.kind();
        match (data_type.base(), builder) {
            (_, builder) if kind == Kind::Null => builder.push_value(&data_type.default_value()),
            (base, ColumnBuilder::Nullable { nulls, values, .. }) => {
                self.push(json, base, values)?;
                nulls.push(0);
            }
            (DataType::Dynamic(_), ColumnBuilder::String(strings)) => {
                self.pack(json, &mut strings.bytes)?;
                strings.end_row();
            }
            (DataType::Variant(members), ColumnBuilder::String(strings)) => {
                // A JSON string tries the members that are written as strings first (text, dates and the like), and any
                // other value tries them last.
                let is_text = |member: &DataType| {
                    member.base().is_string() || member.base().number_kind().is_some() && !member.base().is_number()
                };
                let mut candidates = by_parsing_priority(members);
                candidates.sort_by_key(|member| is_text(member) != (kind == Kind::String));
                if !candidates.into_iter().any(|member| self.pack_as(json, member, &mut strings.bytes).is_ok()) {
                    return Err(misfit(json, data_type));
                }
                strings.end_row();
            }
            (DataType::Json(json_type), ColumnBuilder::String(strings)) => {
                match **json_type == self.json {
                    true => self.write_object(json, &mut strings.bytes)?,
                    false => JsonReader { skips_duplicates: self.skips_duplicates, ..JsonReader::new(json_type)? }
                        .write_object(json, &mut strings.bytes)?,
                }
                strings.end_row();
            }
            (DataType::Array(element), ColumnBuilder::Array { offsets, values }) if kind == Kind::Array => {
                json.children().try_for_each(|child| self.push(child, element, values))?;
                offsets.push(values.len() as u32);
            }
            (DataType::Map(map), ColumnBuilder::Array { offsets, values }) if kind == Kind::Object => {
                let ColumnBuilder::Tuple { fields, rows } = &mut **values else { unreachable!("a map holds tuples") };
                for (key, value) in json.entries() {
                    self.push(key, &map.key, &mut fields[0])?;
                    self.push(value, &map.value, &mut fields[1])?;
                    *rows += 1;
                }
                offsets.push(*rows as u32);
            }
            (DataType::Tuple(tuple), ColumnBuilder::Tuple { fields, rows })
                if matches!(kind, Kind::Array | Kind::Object) =>
            {
                let names = if kind == Kind::Object { tuple.names.as_ref() } else { None };
                let fits = match names {
                    Some(names) => {
                        json.entries().all(|(key, _)| names.iter().any(|name| *name.as_bytes() == *key.string()))
                    }
                    None => kind == Kind::Array && json.children().count() == fields.len(),
                };
                if !fits {
                    return Err(misfit(json, data_type));
                }
                for (position, (element_type, field)) in tuple.elements.iter().zip(fields).enumerate() {
                    match names
                        .map_or_else(|| json.children().nth(position), |names| json.get(names[position].as_bytes()))
                    {
                        Some(child) => self.push(child, element_type, field)?,
                        None => field.push_value(&element_type.default_value()),
                    }
                }
                *rows += 1;
            }
            (base, builder) => push_scalar(json, base, builder).ok_or_else(|| misfit(json, data_type))?,
        }
        Ok(())
    }
}

fn push_scalar(json: Json<'_>, data_type: &DataType, builder: &mut ColumnBuilder) -> Option<()> {
    let parse =
        |text: &[u8], builder| TextParser::new(data_type, Strictness::Exact).try_parse(text, builder).then_some(());
    match (json.kind(), data_type) {
        (_, DataType::DateTime64(3, _)) if let Some(ms) = json.instant() => builder.push_value(&Value::Int(ms)),
        (_, _) if let Some(ms) = json.instant() => {
            let mut text = Vec::new();
            crate::text::write_date_time64(ms, 3, &crate::time::TimeZone::utc(), &mut text);
            text.push(b'Z');
            parse(&text, builder)?
        }
        (Kind::Array | Kind::Object, DataType::String) => {
            json.write(&mut builder.strings().bytes);
            builder.strings().end_row();
        }
        (_, DataType::String) => builder.strings().push(&json.string()),
        (Kind::Int(number), DataType::Int64) => builder.numbers().push(number),
        (Kind::Bool(flag), data_type) if data_type.is_number() => parse(if flag { b"1" } else { b"0" }, builder)?,
        (Kind::Float(number), data_type) if data_type.is_integer() => {
            parse(whole_number(number)?.to_string().as_bytes(), builder)?
        }
        _ => parse(&json.string(), builder)?,
    }
    Some(())
}
