//! JavaScript's values as JSON, for the columns that take any value.

use headrace_columns::text::write_json_quoted;
use headrace_columns::{Result, bail};

use super::items::{Item, Items, MAX_SAFE_INTEGER};

/// Writes one value in [`Syntax::WithInstants`](headrace_columns::json::Syntax), and takes its contents from `rest`.
pub fn write_json(item: Item<'_>, rest: &mut Items<'_>, out: &mut Vec<u8>) -> Result<()> {
    match item {
        Item::Missing | Item::Null => out.extend_from_slice(b"null"),
        Item::Float(number) if number.is_nan() => out.extend_from_slice(b"NaN"),
        Item::Float(number) if number.is_infinite() => {
            out.extend_from_slice(if number < 0.0 { b"-Infinity" } else { b"Infinity" })
        }
        // A large number must not come back as a bigint.
        Item::Float(number) if number.abs() > MAX_SAFE_INTEGER => out.extend(format!("{number:e}").bytes()),
        Item::Bool(_) | Item::Float(_) | Item::Integer(_) | Item::Digits(_) => out.extend(item.to_string().bytes()),
        Item::Text(text) => write_json_quoted(text, out),
        Item::Date(ms) if ms.is_finite() => out.extend(format!("{}ms", ms as i64).bytes()),
        Item::Date(_) | Item::Bytes(_) => bail!(TYPE_MISMATCH, "JSON cannot hold {item}"),
        Item::Array(length) | Item::Object(length) | Item::Map(length) => {
            let has_keys = !matches!(item, Item::Array(_));
            out.push(if has_keys { b'{' } else { b'[' });
            for position in 0..length {
                out.extend((position > 0).then_some(b','));
                if has_keys {
                    let Item::Text(key) = rest.next() else {
                        bail!(TYPE_MISMATCH, "JSON cannot hold a Map whose keys are not strings")
                    };
                    write_json_quoted(key, out);
                    out.push(b':');
                }
                write_json(rest.next(), rest, out)?;
            }
            out.push(if has_keys { b'}' } else { b']' });
        }
    }
    Ok(())
}
