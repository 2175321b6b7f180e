//! The parts of a value that a dotted name reaches: `tuple.a`, `array.size0`, `json.a.b.:Int64`.

use headrace_columns::dynamic::{tag_of, with_nulls};
use headrace_columns::json::{declared_type, shown_path, write_object_at, write_value_at};
use headrace_columns::{DataType, JsonType, Result, StringBuilder, Value, error, modules};

use super::dynamic::element;
use crate::casts::{Mode, cast_in_mode};
use crate::framework::{ByType, Call, Kernel, Role};
use crate::{ColumnId, Expr, FunctionContext, Registry, parse_type};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("getSubcolumn", 2..=2, |call| {
            let path = call.constant_string(1)?;
            let steps: Vec<String> = path
                .replace("[]", ".[]")
                .split('.')
                .filter(|step| !step.is_empty())
                .map(|step| step.replace('`', ""))
                .collect();
            let found = subcolumn(call.args[0].clone(), &steps, call.context)?;
            found.ok_or_else(|| error!(ILLEGAL_COLUMN, "The type {} has no subcolumn {path}", call.type_of(0)))
        })
        .handles_nulls()
        .doc("The part of a value that a dotted name would reach.", "getSubcolumn([1, 2], 'size0')");
    registry
        .function("JSONValueAt", 2..=2, |call| value_at(call, false))
        .role(Role::JsonPath { gives_objects: false })
        .doc(
            "The value at a path of a JSON value, as a Dynamic. An object gives NULL.",
            r#"JSONValueAt('{"a":{"b":1}}'::JSON, 'a.b')"#,
        );
    registry
        .function("JSONValueOrObjectAt", 2..=2, |call| value_at(call, true))
        .role(Role::JsonPath { gives_objects: true })
        .doc("`JSONValueAt`, or the object that is there.", r#"JSONValueOrObjectAt('{"a":{"b":1}}'::JSON, 'a')"#);
}

fn value_at(call: &mut Call<'_>, gives_objects: bool) -> Result<Expr> {
    let arg_type = call.type_of(0);
    let json = arg_type.as_json().ok_or_else(|| call.illegal_type(0, "JSON"))?;
    call.require(1, DataType::is_string, "a string")?;
    let path = call.constant(1)?.as_bytes().unwrap_or_default().to_vec();
    let tag = gives_objects
        .then(|| tag_of(&json.below(&String::from_utf8_lossy(&shown_path(&path).collect::<Vec<u8>>())).into()));
    let kernel = Kernel::new(move |args, rows| {
        let mut packed = StringBuilder::with_capacity(rows, 0);
        for row in 0..rows {
            write_value_at(args[0].string_at(row), &path, tag.as_deref(), &mut packed.bytes);
            packed.end_row();
        }
        Ok(with_nulls(packed))
    });
    call.finish(json.dynamic(), kernel.sees_constants())
}

pub(super) fn json_value(whole: Expr, path: &[u8], gives_objects: bool, context: &FunctionContext) -> Result<Expr> {
    let path = Expr::constant(&Value::String(path.into()), DataType::String);
    context.call(if gives_objects { "JSONValueOrObjectAt" } else { "JSONValueAt" }, vec![whole, path])
}

fn object_at(whole: Expr, json: &JsonType, path: String) -> Result<Expr> {
    let args = vec![whole, Expr::string(&path)];
    let result = json.below(&path).into();
    let kernel = Kernel::new(move |args, rows| {
        let mut objects = StringBuilder::with_capacity(rows, 0);
        for row in 0..rows {
            write_object_at(args[0].string_at(row), path.as_bytes(), &mut objects.bytes);
            objects.end_row();
        }
        Ok(objects.into())
    });
    Expr::call("JSONObjectAt", args, result, kernel.sees_constants())
}

/// `None` if the type has no such part.
pub fn subcolumn(whole: Expr, path: &[String], context: &FunctionContext) -> Result<Option<Expr>> {
    Path { steps: path, arrays: 0, context }.follow(whole)
}

#[derive(Clone, Copy)]
struct Path<'a> {
    steps: &'a [String],
    /// How many arrays have been entered, which `size1` counts.
    arrays: usize,
    context: &'a FunctionContext,
}

impl Path<'_> {
    fn after(self, steps: usize) -> Self {
        Path { steps: &self.steps[steps..], ..self }
    }

    fn follow(self, whole: Expr) -> Result<Option<Expr>> {
        let Some(step) = self.steps.first() else { return Ok(Some(whole)) };
        let whole_type = whole.data_type().plain();
        let call = |name, args| self.context.call(name, args);
        let mut inner = whole_type.base();
        while let Some(element) = inner.as_array() {
            inner = element.base();
        }
        let is_size = step.strip_prefix("size") == Some(&self.arrays.to_string());
        let part = match (step.as_str(), whole_type.base()) {
            (_, DataType::Json(json)) => return modules::Functions::run(|| self.in_json(whole, json)),
            (_, DataType::Dynamic(_) | DataType::Variant(_)) => {
                return modules::Functions::run(|| self.in_dynamic(whole));
            }
            (_, DataType::Tuple(tuple)) if tuple.position_of(step).is_some() => {
                call("tupleElement", vec![whole, Expr::string(step)])?
            }
            _ if self.steps.len() == 1 && inner.as_tuple().is_some_and(|tuple| tuple.position_of(step).is_some()) => {
                call("tupleElement", vec![whole, Expr::string(step)])?
            }
            ("null", _) if whole_type.is_nullable() => call("isNull", vec![whole])?,
            (_, DataType::Array(_) | DataType::Map(_)) if is_size => call("length", vec![whole])?,
            ("size", DataType::String) => call("length", vec![whole])?,
            ("keys" | "values", DataType::Map(_)) => {
                call(if step == "keys" { "mapKeys" } else { "mapValues" }, vec![whole])?
            }
            (_, DataType::Array(element)) => {
                let parameter = ColumnId::parameter(0);
                let body = Path { arrays: self.arrays + 1, ..self }
                    .follow(Expr::input(parameter, DataType::clone(element)))?;
                return body.map(|body| call("arrayMap", vec![Expr::lambda(vec![parameter], body), whole])).transpose();
            }
            _ => return Ok(None),
        };
        self.after(1).follow(part)
    }

    fn in_json(self, whole: Expr, json: &JsonType) -> Result<Option<Expr>> {
        let keys = self.steps.iter().take_while(|step| !step.starts_with(':') && *step != "[]").count();
        let path = |keys: usize| self.steps[..keys].join(".");
        if let Some(object) = path(keys).strip_prefix('^') {
            return self.after(keys).follow(object_at(whole, json, object.into())?);
        }
        for length in (1..=keys).rev() {
            if let Some(declared) = declared_type(json, path(length).as_bytes()) {
                let value = json_value(whole.clone(), path(length).as_bytes(), false, self.context)?;
                let path_type =
                    if whole.data_type().is_nullable() { declared.make_nullable() } else { declared.clone() };
                let typed = cast_in_mode(&value, &path_type, Mode::Wrapping, &self.context.settings)?;
                if let Some(found) = self.after(length).follow(typed)? {
                    return Ok(Some(found));
                }
            }
        }
        let path = path(keys);
        let gives_objects = path.starts_with('@') || self.context.settings.lenient_dynamic_values;
        let is_marked = path.starts_with('@') && !self.context.settings.lenient_dynamic_values;
        let value = json_value(whole, &path.as_bytes()[usize::from(is_marked)..], gives_objects, self.context)?;
        // The type of the objects in arrays follows from that of the column.
        let levels = self.steps[keys..].iter().take_while(|step| *step == "[]").count();
        let arrays = (0..levels).fold(json.nested().into(), |inner, _| DataType::array(inner));
        let value = if levels > 0 { element(value, &arrays)? } else { value };
        if keys == 0 { Ok(None) } else { self.after(keys + levels).follow(value) }
    }

    fn in_dynamic(self, whole: Expr) -> Result<Option<Expr>> {
        let step = &self.steps[0];
        let settings = &self.context.settings;
        let named = match step.strip_prefix(':') {
            Some(name) => Some(parse_type(name, settings)?),
            None => parse_type(step, settings).ok().filter(|parsed| step.contains('(') || parsed.to_string() == *step),
        };
        if let Some(named) = named {
            let is_known = |members: &[DataType]| members.iter().any(|member| member.to_string() == named.to_string());
            return if whole.data_type().as_variant().is_none_or(is_known) {
                self.after(1).follow(element(whole, &named)?)
            } else {
                Ok(None)
            };
        }
        if !settings.lenient_dynamic_values {
            return Ok(None);
        }
        let key = step.clone();
        let context = self.context.clone();
        let member = ByType::new(0, move |args| {
            let has_members =
                args[0].data_type().is_self_describing() || args[0].data_type().base().as_tuple().is_some();
            let found =
                if has_members { subcolumn(args[0].clone(), std::slice::from_ref(&key), &context)? } else { None };
            Ok(found.unwrap_or_else(Expr::null))
        });
        self.after(1).follow(member.call(
            "tupleElement",
            vec![whole, Expr::string(step)],
            DataType::dynamic(),
            self.context,
        )?)
    }
}
