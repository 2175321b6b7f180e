//! The functions that follow a path of keys and positions into a document.

use std::sync::Arc;

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{DataType, EnumType, Result, Value, bail};

use super::convert::Converter;
use crate::framework::rowwise::{Out, Row, each_row, name_in, strings_type};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry, parse_type};
use headrace_columns::json::{Json, Kind, write_list};

/// The value at the end of the path, and its key.
#[derive(Clone, Copy, Default)]
struct Found<'a> {
    value: Option<Json<'a>>,
    key: Option<Json<'a>>,
}

type Body = dyn Fn(Found<'_>, &mut Out) -> Result<()> + Send + Sync;

/// A function and its variant that ignores the case of keys.
macro_rules! both_cases {
    ($name:literal, $arguments:literal) => {
        &[concat!($name, $arguments), concat!($name, "CaseInsensitive", $arguments)]
    };
}

pub(super) fn register(registry: &mut Registry) {
    use DataType::{Float64, Int64, String as Text, UInt8, UInt64};
    let mut add =
        |examples: &[&'static str], result: DataType, summary, body: fn(Found<'_>, &mut Out) -> Result<()>| {
            for &example in examples {
                let result = result.clone();
                registry
                    .function(name_in(example), 1.., move |call| along_path(call, result.clone(), Box::new(body)))
                    .doc(summary, example);
            }
        };
    add(&["isValidJSON('{}')"], UInt8, "Whether the text is JSON.", |found, out| out.flag(found.value.is_some()));
    add(&[r#"JSONHas('{"a":1}', 'a')"#], UInt8, "Whether the path leads to a value.", |found, out| {
        out.flag(found.value.is_some())
    });
    add(&["JSONLength('[1,2]')"], UInt64, "The size of an array or object.", |found, out| {
        out.count(found.value.map_or(0, |value| value.children().count()))
    });
    add(&[r#"JSONKey('{"a":1}', 1)"#], Text, "The key that the path ends in.", |found, out| {
        out.write(&found.key.map(Json::string).unwrap_or_default())
    });
    add(&["JSONType('[1]', 1)"], kind_type(), "The kind of a value.", |found, out| {
        out.number(match found.value.map_or(Kind::Null, Json::kind) {
            Kind::Null => 0,
            Kind::String => b'"',
            Kind::Array => b'[',
            Kind::Bool(_) => b'b',
            Kind::Float(_) => b'd',
            Kind::Int(_) => b'i',
            Kind::UInt(_) => b'u',
            Kind::Object => b'{',
        } as i8)
    });
    add(both_cases!("JSONExtractBool", "('[true]', 1)"), UInt8, "A value as 0 or 1.", |found, out| {
        out.flag(matches!(found.value.map(Json::kind), Some(Kind::Bool(true) | Kind::Int(..=-1 | 1..) | Kind::UInt(_))))
    });
    add(both_cases!("JSONExtractRaw", "('[[1, 2]]', 1)"), Text, "A value as JSON.", |found, out| {
        found.value.into_iter().for_each(|value| value.write(out.bytes()));
        Ok(())
    });
    add(
        both_cases!("JSONExtractArrayRaw", "('[[1], 2]')"),
        strings_type(),
        "An array's elements as JSON.",
        |found, out| {
            for element in found.value.filter(|value| value.kind() == Kind::Array).into_iter().flat_map(Json::children)
            {
                element.write(out.bytes());
                out.strings().end_row();
            }
            Ok(())
        },
    );
    add(both_cases!("JSONExtractKeys", r#"('{"a":1}')"#), strings_type(), "An object's keys.", |found, out| {
        found.value.into_iter().flat_map(Json::entries).for_each(|(key, _)| out.piece(&key.string()));
        Ok(())
    });
    let pairs = DataType::array(DataType::tuple(vec![Text, Text]));
    add(
        both_cases!("JSONExtractKeysAndValuesRaw", r#"('{"a":[1]}')"#),
        pairs,
        "An object's keys, and its values as JSON.",
        |found, out| {
            for (key, value) in found.value.into_iter().flat_map(Json::entries) {
                let mut text = Vec::new();
                value.write(&mut text);
                out.inner().push_value(&Value::Tuple(vec![Value::String(key.string().into()), Value::String(text)]));
            }
            Ok(())
        },
    );
    for (examples, result) in [
        (both_cases!("JSONExtractInt", r#"('{"a":-1}', 'a')"#), Int64),
        (both_cases!("JSONExtractUInt", r#"('{"a":1}', 'a')"#), UInt64),
        (both_cases!("JSONExtractFloat", r#"('{"a":1.5}', 'a')"#), Float64),
        (both_cases!("JSONExtractString", r#"('{"a":"b"}', 'a')"#), Text),
    ] {
        for example in examples {
            let result = result.clone();
            let summary = "The value at a path of keys and positions, or the default.";
            registry.function(name_in(example), 1.., move |call| typed(call, &result)).doc(summary, example);
        }
    }
    for example in both_cases!("JSONExtract", r#"('{"a":[1]}', 'a', 'Array(UInt8)')"#) {
        let bind = |call: &mut Call<'_>| {
            let result = named_type(call)?;
            typed(call, &result)
        };
        registry.function(name_in(example), 2.., bind).doc("The value at a path, as the type named last.", example);
    }
    for example in both_cases!("JSONExtractKeysAndValues", r#"('{"a":1}', 'UInt8')"#) {
        registry
            .function(name_in(example), 2.., keys_and_values)
            .doc("An object's entries whose values suit a type.", example);
    }
    registry
        .rowwise("JSONArrayLength", "s", UInt64.make_nullable(), |row, out| {
            let mut nodes = Vec::new();
            let array = Json::parse(row.text(0), &mut nodes).filter(|json| json.kind() == Kind::Array);
            out.0.push_value(&array.map_or(Value::Null, |array| Value::UInt(array.children().count() as u64)));
            Ok(())
        })
        .alias("jsonb_array_length")
        .any_case()
        .alias("JSON_ARRAY_LENGTH")
        .any_case()
        .doc("The size of the array that the text is; or NULL.", "JSONArrayLength('[1,2]')");
    registry
        .rowwise("prettyPrintJSON", "s|i", Text, |row, out| {
            let mut nodes = Vec::new();
            let (Some(json), Ok(indent @ 0..=32)) =
                (Json::parse(row.text(0), &mut nodes), usize::try_from(row.optional_int(1).unwrap_or(4)))
            else {
                bail!(BAD_ARGUMENTS, "prettyPrintJSON takes JSON, and an indent of up to 32 spaces");
            };
            out.with(|out| write_indented(json, indent, 0, out))
        })
        .doc("JSON with a line for each value.", "length(prettyPrintJSON('[1,2]'))");
    registry
        .function("JSONMergePatch", 1.., |call| {
            call.coerce("s")?;
            call.by_row(Text, merge_patches)
        })
        .alias("jsonMergePatch")
        .doc("Objects merged in turn, key by key.", r#"JSONMergePatch('{"a":1}', '{"b":2}')"#);
    registry
        .function("toJSONString", 1..=1, |call| {
            let arg_type = call.type_of(0);
            let kernel = Kernel::new(move |args, rows| {
                let writer = TextWriter::new(&arg_type, &args[0], Style::Json);
                each_row(&Text, args, rows, &mut |row, out| {
                    writer.write(row.number, out.bytes());
                    Ok(())
                })
            });
            call.finish(Text, kernel)
        })
        .takes_dynamic()
        .doc("Any value as JSON.", "toJSONString(map('a', [1]))");
}

fn kind_type() -> DataType {
    let names = ["Null", "String", "Array", "Bool", "Double", "Int64", "UInt64", "Object"];
    let entries = names.iter().zip(b"\0\"[bdiu{").map(|(name, &number)| (name.to_string(), number.into()));
    DataType::Enum8(Arc::new(EnumType::new(entries.collect()).expect("the names and numbers are distinct")))
}

/// Takes the last argument off, and gives the type that it names.
fn named_type(call: &mut Call<'_>) -> Result<DataType> {
    let name = call.constant_string(call.args.len() - 1)?;
    call.args.pop();
    parse_type(&name, call.settings())
}

fn typed(call: &mut Call<'_>, result: &DataType) -> Result<Expr> {
    let converter = Converter::new(&result.plain(), call.settings())?;
    let append = move |found: Found<'_>, out: &mut Out| {
        converter.append(found.value, &mut out.0);
        Ok(())
    };
    let value = along_path(call, result.plain(), Box::new(append))?;
    Ok(value.retyped(if value.data_type().is_nullable() { result.make_nullable() } else { result.clone() }))
}

fn keys_and_values(call: &mut Call<'_>) -> Result<Expr> {
    let value = named_type(call)?.plain();
    let converter = Converter::new(&value, call.settings())?;
    let append = move |found: Found<'_>, out: &mut Out| {
        for entry in found.value.into_iter().flat_map(Json::entries) {
            let rows = out.inner().len();
            if !converter.append_entry(entry, out.inner()) && entry.1.kind() != Kind::Null {
                out.inner().truncate(rows);
            }
        }
        Ok(())
    };
    along_path(call, DataType::array(DataType::tuple(vec![DataType::String, value])), Box::new(append))
}

fn along_path(call: &mut Call<'_>, result: DataType, body: Box<Body>) -> Result<Expr> {
    let is_padded = call.require(0, DataType::is_string, "a string")? != DataType::String;
    let is_key: Vec<bool> = call.types().iter().map(DataType::is_string).collect();
    (1..is_key.len()).filter(|&position| !is_key[position]).try_for_each(|position| call.cast_to_index(position))?;
    let result_type = result.clone();
    let ignores_case = call.name().ends_with("CaseInsensitive");
    let kernel = Kernel::new(move |args, rows| {
        let mut nodes = Vec::new();
        each_row(&result_type, args, rows, &mut |row, out| {
            let text = row.text(0);
            let padding = if is_padded { text.iter().rev().take_while(|&&byte| byte == 0).count() } else { 0 };
            let root = Found { value: Json::parse(&text[..text.len() - padding], &mut nodes), key: None };
            let found = (1..is_key.len()).try_fold(root, |found, position| match is_key[position] {
                true => by_key(found.value?, row.text(position), ignores_case),
                false => by_position(found.value?, row.int(position)),
            });
            body(found.unwrap_or_default(), out)
        })
    });
    call.finish(result, kernel.sees_constants())
}

fn by_key<'a>(object: Json<'a>, wanted: &[u8], ignores_case: bool) -> Option<Found<'a>> {
    let is_wanted = |key: &[u8]| if ignores_case { key.eq_ignore_ascii_case(wanted) } else { key == wanted };
    object
        .entries()
        .find(|(key, _)| is_wanted(&key.string()))
        .map(|(key, value)| Found { value: Some(value), key: Some(key) })
}

fn by_position(container: Json<'_>, position: i64) -> Option<Found<'_>> {
    let at = usize::try_from(if position < 0 { position + container.children().count() as i64 } else { position - 1 })
        .ok()?;
    Some(Found { value: Some(container.children().nth(at)?), key: container.entries().nth(at).map(|entry| entry.0) })
}

fn write_indented(json: Json<'_>, indent: usize, depth: usize, out: &mut Vec<u8>) {
    if json.children().next().is_none() {
        return json.write(out);
    }
    let new_line = |depth: usize, out: &mut Vec<u8>| {
        out.extend([b'\n'].into_iter().chain(std::iter::repeat_n(b' ', indent * depth)))
    };
    let mut keys = json.entries();
    let source = json.source();
    for (position, child) in json.children().enumerate() {
        out.push(if position == 0 { source[0] } else { b',' });
        new_line(depth + 1, out);
        if let Some((key, _)) = keys.next() {
            key.write(out);
            out.extend_from_slice(b": ");
        }
        write_indented(child, indent, depth + 1, out);
    }
    new_line(depth, out);
    out.extend(source.last());
}

fn merge_patches(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let mut nodes = vec![Vec::new(); row.args.len()];
    let parse = |(position, nodes)| Json::parse(row.text(position), nodes).filter(|json| json.kind() == Kind::Object);
    let Some(objects) = nodes.iter_mut().enumerate().map(parse).collect::<Option<Vec<_>>>() else {
        bail!(BAD_ARGUMENTS, "Every argument of JSONMergePatch must be a JSON object");
    };
    write_merged(&objects, out.bytes());
    Ok(())
}

/// Objects merge with the objects before them, and anything else replaces what was there.
fn write_merged(values: &[Json<'_>], out: &mut Vec<u8>) {
    let objects = &values[values.iter().rposition(|value| value.kind() != Kind::Object).map_or(0, |last| last + 1)..];
    if objects.is_empty() {
        return values[values.len() - 1].write(out);
    }
    let mut entries: Vec<(Json<'_>, Vec<Json<'_>>)> = Vec::new();
    for (key, value) in objects.iter().flat_map(|object| object.entries()) {
        match entries.iter_mut().find(|entry| entry.0.string() == key.string()) {
            Some(entry) => entry.1.push(value),
            None => entries.push((key, vec![value])),
        }
    }
    write_list(b"{}", entries.into_iter(), out, |(key, values), out| {
        key.write(out);
        out.push(b':');
        write_merged(&values, out);
    });
}
