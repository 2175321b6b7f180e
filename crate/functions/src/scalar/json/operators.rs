//! `->`, `->>` and their kin, which give NULL for what is missing and fail on text that is not JSON.

use headrace_columns::{DataType, Error, Result, Value, bail, error};

use super::path;
use crate::casts::cast_wrapping;
use crate::framework::rowwise::{Row, each_row};
use crate::framework::{ByType, Call, Kernel};
use crate::scalar::subcolumns::json_value;
use crate::{Expr, Registry};
use headrace_columns::json::{Json, Kind, LITERAL_DOT, NESTING_DOT, without_escaped_slashes};
use headrace_columns::text::{Style, TextWriter};

/// From the document to the value that the other arguments name.
type Follow = for<'a> fn(Json<'a>, &Row<'_>) -> Option<Json<'a>>;
/// A value as the function's result, or NULL.
type Show = fn(Json<'_>) -> Option<Vec<u8>>;

const AS_JSON: Show = |value| Some(value.source().into());
const AS_TEXT: Show = |value| (value.kind() != Kind::Null).then(|| value.string().into());
const SCALAR_AS_TEXT: Show = |value| AS_TEXT(value).filter(|_| !matches!(value.kind(), Kind::Array | Kind::Object));

pub(super) fn register(registry: &mut Registry) {
    registry.function("json_extract", 2..=2, |call| one_step(call, AS_JSON)).takes_dynamic().any_case().doc(
        "The operator `->`: the JSON at a key, an index from 0, or a JSONPath.",
        r#"json_extract('{"a":"b"}', 'a')"#,
    );
    registry
        .function("json_extract_string", 2..=2, |call| path_as_text(call).unwrap_or_else(|| one_step(call, AS_TEXT)))
        .takes_dynamic()
        .any_case()
        .doc("The operator `->>`: `json_extract` as text.", r#"json_extract_string('{"a":"b"}', '$.a')"#);
    registry
        .function("json_extract_scalar", 2..=2, |call| one_step(call, SCALAR_AS_TEXT))
        .takes_dynamic()
        .any_case()
        .standard("json_value")
        .doc(
            "`json_extract_string`, but NULL for an object or an array.",
            r#"json_extract_scalar('{"a":"b"}', '$.a')"#,
        );
    registry
        .function("json_extract_path", 2.., |call| steps(call, AS_JSON))
        .any_case()
        .alias("jsonb_extract_path")
        .any_case()
        .doc("The JSON at the end of some keys and indexes.", r#"json_extract_path('{"a":[5]}', 'a', '0')"#);
    registry
        .function("json_extract_path_text", 2.., |call| steps(call, AS_TEXT))
        .any_case()
        .alias("jsonb_extract_path_text")
        .any_case()
        .doc("`json_extract_path` as text.", r#"json_extract_path_text('{"a":["b"]}', 'a', '0')"#);
    registry
        .function("json_extract_at", 2..=2, |call| listed_steps(call, AS_JSON))
        .doc("The operator `#>`: `json_extract_path` of a list.", r#"json_extract_at('{"a":[5]}', '{a,0}')"#);
    registry
        .function("json_extract_text_at", 2..=2, |call| listed_steps(call, AS_TEXT))
        .doc("The operator `#>>`: `json_extract_at` as text.", r#"json_extract_text_at('{"a":["b"]}', ['a', '0'])"#);
    registry
        .function("json_typeof", 1..=1, |call| bind(call, |root, _| Some(root), |value| Some(kind_name(value).into())))
        .any_case()
        .alias("jsonb_typeof")
        .any_case()
        .doc("object, array, string, number, boolean or null.", "json_typeof('[1]')");
}

fn kind_name(value: Json<'_>) -> &'static str {
    match value.source()[0] {
        b'{' => "object",
        b'[' => "array",
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    }
}

fn element(array: Json<'_>, index: i64) -> Option<Json<'_>> {
    let elements = Some(array).filter(|array| array.kind() == Kind::Array)?.children();
    let position = if index < 0 { index + elements.clone().count() as i64 } else { index };
    { elements }.nth(usize::try_from(position).ok()?)
}

/// An object's key, or an array's index as text.
fn member<'a>(container: Json<'a>, step: &[u8]) -> Option<Json<'a>> {
    container.get(step).or_else(|| element(container, str::from_utf8(step).ok()?.parse().ok()?))
}

/// The value of a key; or else of the JSONPath or the JSON pointer that the text is.
fn key_or_path<'a>(root: Json<'a>, text: &[u8]) -> Option<Json<'a>> {
    root.get(text).or_else(|| match text {
        [b'$', ..] => path::select(root, &path::parse(str::from_utf8(text).ok()?)?).first().copied(),
        [b'/', pointer @ ..] => pointer.split(|&byte| byte == b'/').try_fold(root, member),
        _ => None,
    })
}

/// `->>` of plain keys into a JSON value reads that one path.
fn path_as_text(call: &Call<'_>) -> Option<Result<Expr>> {
    let mut args = &call.args[..];
    let mut keys = Vec::new();
    let whole = loop {
        let key = args[1].constant_value()?.as_bytes().filter(|key| !matches!(key, [b'$' | b'/', ..] | []))?.to_vec();
        keys.insert(0, key.iter().map(|&byte| if byte == b'.' { LITERAL_DOT } else { byte }).collect::<Vec<u8>>());
        match (args[0].args_of("json_extract"), args[0].args_of(JSON_TEXT)) {
            (Some(inner), _) => args = inner,
            (_, inner) => break inner.map_or(&args[0], |inner| &inner[0]),
        }
    };
    whole.data_type().as_json()?;
    let context = call.context.clone();
    let as_text = ByType::new(0, move |args| {
        let arg_type = args[0].data_type().base();
        match arg_type.is_string() || arg_type.number_kind().is_some() {
            true => cast_wrapping(&args[0], &DataType::String.make_nullable(), &context),
            false if arg_type.is_dynamic() => {
                context.call("json_extract_string", vec![json_text(&args[0])?, Expr::string("$")])
            }
            false => json_text(&args[0]),
        }
    });
    let value = json_value(whole.clone(), &keys.join(&NESTING_DOT), true, call.context);
    Some(
        value
            .and_then(|value| as_text.call("dynamicText", vec![value], DataType::String.make_nullable(), call.context)),
    )
}

const JSON_TEXT: &str = "JSONText";

fn json_text(value: &Expr) -> Result<Expr> {
    let value_type = value.data_type().base().clone();
    let kernel = Kernel::new(move |args, rows| {
        let writer = TextWriter::new(&value_type, &args[0], Style::Json);
        each_row(&DataType::String, args, rows, &mut |row, out| {
            out.with(|out| without_escaped_slashes(out, |out| writer.write(row.number, out)))
        })
    });
    Expr::call(JSON_TEXT, vec![value.clone()], DataType::String, kernel)
}

fn one_step(call: &mut Call<'_>, show: Show) -> Result<Expr> {
    if call.type_of(0).is_self_describing() {
        call.args[0] = json_text(&call.args[0])?;
    }
    if call.type_of(1).is_integer() {
        call.coerce("si")?;
        return bind(call, |root, row| element(root, row.int(1)), show);
    }
    call.coerce("s")?;
    if let Ok(text) = call.constant_string(1)
        && (text.starts_with("$.") || text.starts_with("$["))
        && (text.contains('*') || path::parse(&text).is_none())
    {
        bail!(NOT_IMPLEMENTED, "{} takes a JSONPath of keys and indexes, not '{text}'. See JSON_QUERY", call.name());
    }
    bind(call, |root, row| key_or_path(root, row.text(1)), show)
}

fn steps(call: &mut Call<'_>, show: Show) -> Result<Expr> {
    (1..call.args.len()).try_for_each(|position| call.cast(position, &DataType::String))?;
    let follow: Follow = |root, row| {
        let step =
            |value, position| member(value, row.text(position)).or_else(|| key_or_path(value, row.text(position)));
        (1..row.args.len()).try_fold(root, step)
    };
    bind(call, follow, show)
}

/// The steps are an array, or PostgreSQL's text of one: `{a,0}`.
fn listed_steps(call: &mut Call<'_>, show: Show) -> Result<Expr> {
    if call.type_of(1).is_string() {
        let text = call.constant_string(1)?;
        let inside = text.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let inside = inside.ok_or_else(|| error!(BAD_ARGUMENTS, "A path is written as '{{a,b}}', not '{text}'"))?;
        let steps = inside.split_terminator(',').map(|step| Value::String(step.trim().trim_matches('"').into()));
        call.args[1] = Expr::constant(&Value::Array(steps.collect()), DataType::array(DataType::String));
    }
    call.coerce("sS")?;
    bind(call, |root, row| row.texts(1).try_fold(root, member), show)
}

fn bind(call: &mut Call<'_>, follow: Follow, show: Show) -> Result<Expr> {
    call.require(0, DataType::is_string, "JSON text")?;
    let result = DataType::String.make_nullable();
    let output = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        let mut nodes = Vec::new();
        each_row(&output, args, rows, &mut |row, out| {
            let root = Json::parse(row.text(0), &mut nodes).ok_or_else(|| malformed(row.text(0)))?;
            out.0.push_value(&follow(root, row).and_then(show).map_or(Value::Null, Value::String));
            Ok(())
        })
    });
    call.finish(result, kernel.sees_constants())
}

fn malformed(text: &[u8]) -> Error {
    let start: String = String::from_utf8_lossy(text).chars().take(40).collect();
    error!(INCORRECT_DATA, "The text '{start}' is not JSON. isValidJSON tells which rows are")
}
