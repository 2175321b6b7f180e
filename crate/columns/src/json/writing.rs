//! From the object of a JSON column to text.

use super::{ROOT, entries, shown_path};
use crate::ColumnBuilder;
use crate::dynamic::{Scalar, deeper, read_tag, split_tag, unpack_row};
use crate::text::{Style, TextWriter, write_f64, write_i64, write_json_quoted};

/// Takes the backslashes from before the slashes of the JSON that `write` appends.
pub fn without_escaped_slashes(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    write(out);
    if memchr::memchr(b'/', &out[start..]).is_some() {
        // Every slash was escaped, so a backslash before one is never the second of a pair.
        let written = out.split_off(start);
        let is_kept = |&(at, &byte): &(usize, &u8)| byte != b'\\' || written.get(at + 1) != Some(&b'/');
        out.extend(written.iter().enumerate().filter(is_kept).map(|(_, byte)| byte));
    }
}

/// The style is one of the two that are JSON.
pub(crate) fn write_object(object: &[u8], style: Style, out: &mut Vec<u8>) {
    if let Some(root) = entries(object).next().filter(|entry| entry.path == ROOT) {
        return write_value(root.value, style, out);
    }
    // The keys of the objects that are open, outermost first.
    let mut open = Vec::<&[u8]>::new();
    let mut key = Vec::new();
    out.push(b'{');
    for (position, entry) in entries(object).enumerate() {
        let keys = entry.path.split(|&byte| byte == b'.');
        let depth = keys.clone().count() - 1;
        let shared = open.iter().zip(keys.clone().take(depth)).take_while(|(a, b)| *a == b).count();
        out.extend(open.drain(shared..).map(|_| b'}'));
        out.extend((position > 0).then_some(b','));
        for (level, stored) in keys.enumerate().skip(shared) {
            key.clear();
            key.extend(shown_path(stored));
            write_json_quoted(&key, out);
            out.push(b':');
            if level < depth {
                out.push(b'{');
                open.push(stored);
            }
        }
        write_value(entry.value, style, out);
    }
    out.extend(std::iter::repeat_n(b'}', open.len() + 1));
}

fn write_value(packed: &[u8], style: Style, out: &mut Vec<u8>) {
    match Scalar::of(packed) {
        _ if packed.is_empty() => out.extend_from_slice(b"null"),
        Some(Scalar::Bool(flag)) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Some(Scalar::Int(number)) if number.unsigned_abs() < 1 << 53 => write_i64(number, out),
        Some(Scalar::Float(number)) if number.is_finite() => write_f64(number, out),
        Some(Scalar::String(text)) if !text.starts_with(&[0]) => write_json_quoted(text, out),
        _ => {
            let (tag, value) = split_tag(packed);
            let data_type = read_tag(tag);
            let mut builder = ColumnBuilder::new(&data_type);
            unpack_row(value, &mut builder);
            deeper(|| TextWriter::new(&data_type, &builder.finish(), style).write(0, out));
        }
    }
}
