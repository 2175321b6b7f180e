//! An object as a JSON column holds it: the paths to its leaves in order, each with a packed value.
//!
//! First come the entries, each a path, a zero, a value and a zero, so that objects are ordered as their strings are.
//! Then come a zero, the lengths of each path and value, and in four bytes the place where those start. The object
//! without entries is the empty string.

use crate::binary::{read_length, write_length};
use crate::{Column, DataType, JsonType, dynamic};

/// Stands for a dot inside a key, where a plain dot joins two keys. UTF-8 has no such byte.
pub const LITERAL_DOT: u8 = 0xFF;
/// In a path that is looked for: a dot that must join two keys. A plain one there stands for either kind.
pub const NESTING_DOT: u8 = 0xFE;
/// The only path of a value that is no object.
pub const ROOT: &[u8] = &[0xFD];

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub path: &'a [u8],
    /// Empty for a null.
    pub value: &'a [u8],
}

pub fn entries(object: &[u8]) -> impl Iterator<Item = Entry<'_>> + Clone {
    let (mut body, mut lengths) = match object.split_last_chunk() {
        Some((rest, &start)) => rest.split_at(u32::from_le_bytes(start) as usize),
        None => (object, object),
    };
    let mut next = move || {
        if lengths.is_empty() {
            return None;
        }
        let length = read_length(&mut lengths).ok()? as usize;
        Some(&body.split_off(..=length)?[..length])
    };
    std::iter::from_fn(move || Some(Entry { path: next()?, value: next()? }))
}

/// Appends objects to a buffer, one after another.
#[derive(Default)]
pub struct ObjectWriter {
    lengths: Vec<u8>,
    written: usize,
}

impl ObjectWriter {
    /// Entries must come in the order of their paths.
    pub fn push(&mut self, entry: Entry<'_>, out: &mut Vec<u8>) {
        for piece in [entry.path, entry.value] {
            out.extend_from_slice(piece);
            out.push(0);
            write_length(piece.len() as u64, &mut self.lengths);
            self.written += piece.len() + 1;
        }
    }

    pub fn end_object(&mut self, out: &mut Vec<u8>) {
        if !self.lengths.is_empty() {
            out.push(0);
            out.append(&mut self.lengths);
            out.extend((std::mem::take(&mut self.written) as u32 + 1).to_le_bytes());
        }
    }
}

#[inline]
pub fn is_same_path(stored: &[u8], wanted: &[u8]) -> bool {
    let fits = |(&stored, &wanted): (&u8, &u8)| {
        stored == wanted || matches!((stored, wanted), (LITERAL_DOT, b'.') | (b'.', NESTING_DOT))
    };
    stored.len() == wanted.len() && stored.iter().zip(wanted).all(fits)
}

/// Whether a path leads into the object at `wanted`.
pub fn is_below(stored: &[u8], wanted: &[u8]) -> bool {
    stored.get(wanted.len()) == Some(&b'.') && is_same_path(&stored[..wanted.len()], wanted)
}

/// The type that a JSON type declares for a stored path.
pub fn declared_type<'a>(json: &'a JsonType, path: &[u8]) -> Option<&'a DataType> {
    json.typed_paths
        .iter()
        .find(|(declared, _)| is_same_path(path, declared.as_bytes()))
        .map(|(_, path_type)| path_type)
}

/// With plain dots for all kinds.
pub fn shown_path(path: &[u8]) -> impl Iterator<Item = u8> {
    path.iter().map(|&byte| if byte >= NESTING_DOT { b'.' } else { byte })
}

/// Appends the object at a path, which is empty if there is none.
pub fn write_object_at(object: &[u8], path: &[u8], out: &mut Vec<u8>) {
    let below = entries(object).filter(|entry| is_below(entry.path, path));
    let mut inside: Vec<Entry<'_>> =
        below.map(|entry| Entry { path: &entry.path[path.len() + 1..], ..entry }).collect();
    inside.sort_by_key(|entry| entry.path);
    let mut writer = ObjectWriter::default();
    inside.into_iter().for_each(|entry| writer.push(entry, out));
    writer.end_object(out);
}

/// Appends the packed value at a path, if there is one. Given the tag of their type, objects count as values.
pub fn write_value_at(object: &[u8], path: &[u8], object_tag: Option<&[u8]>, out: &mut Vec<u8>) {
    if let Some(entry) = entries(object).find(|entry| is_same_path(entry.path, path) && !entry.value.is_empty()) {
        out.extend_from_slice(entry.value);
    } else if let Some(tag) = object_tag
        && entries(object).any(|entry| is_below(entry.path, path))
    {
        out.extend_from_slice(tag);
        write_object_at(object, path, out);
    }
}

/// The object with the defaults of the typed paths.
pub fn default_object(json: &JsonType) -> Vec<u8> {
    let mut writer = ObjectWriter::default();
    let mut out = Vec::new();
    for (path, path_type) in &json.typed_paths {
        let packed = dynamic::pack(&Column::defaults(path_type, 1), path_type).flat();
        writer.push(Entry { path: path.as_bytes(), value: packed.split_nulls().0.string_at(0) }, &mut out);
    }
    writer.end_object(&mut out);
    out
}
