//! The functions that ask a Dynamic, a Variant or a JSON value what it holds.

use std::sync::Arc;

use headrace_columns::dynamic::{Scalar, is_member, read_tag, split, split_tag, unite};
use headrace_columns::json::{Entry, ROOT, declared_type, entries, shown_path};
use headrace_columns::text::{Strictness, Style, TextParser, TextWriter};
use headrace_columns::{Column, ColumnBuilder, DataType, EnumType, JsonType, Result, Value, bail};

use crate::framework::rowwise::strings_type;
use crate::framework::{ByType, Call, Kernel};
use crate::{Expr, Registry, parse_type};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Dynamic, Variant and JSON values");
    registry
        .function("dynamicType", 1..=1, dynamic_type)
        .handles_nulls()
        .doc("The type of the value, or `None`.", "dynamicType('a'::Dynamic)");
    registry
        .function("variantType", 1..=1, variant_type)
        .handles_nulls()
        .doc("The member that the value is, as an enum.", "variantType('a'::Variant(String, UInt8))");
    registry
        .function("dynamicElement", 2..=2, named_element)
        .handles_nulls()
        .doc("The value if it has this type, or else NULL.", "dynamicElement('a'::Dynamic, 'String')");
    registry
        .function("variantElement", 2..=3, named_element)
        .handles_nulls()
        .doc("The value if it is this member, or else NULL.", "variantElement('a'::Variant(String, UInt8), 'UInt8')");
    registry.function("dynamicSortKey", 1..=1, sort_key).takes_dynamic().doc(
        "A string that orders Dynamic values, with numbers of all types together.",
        "dynamicSortKey(toInt8(1)::Dynamic) < dynamicSortKey(toFloat64(1.5)::Dynamic)",
    );
    registry
        .function("JSONAllPaths", 1..=1, |call| {
            list(call, strings_type(), |entry, _| Value::String(shown_path(entry.path).collect()))
        })
        .doc("The paths of a JSON value.", r#"JSONAllPaths('{"a":{"b":1}}'::JSON)"#);
    registry
        .function("JSONAllPathsWithTypes", 1..=1, |call| {
            list(call, DataType::map(DataType::String, DataType::String), |entry, json| {
                let value_type =
                    declared_type(json, entry.path).cloned().unwrap_or_else(|| read_tag(split_tag(entry.value).0));
                Value::Tuple(vec![
                    Value::String(shown_path(entry.path).collect()),
                    value_type.to_string().as_str().into(),
                ])
            })
        })
        .doc("A map from each path of a JSON value to its type.", r#"JSONAllPathsWithTypes('{"a":{"b":1}}'::JSON)"#);
    registry
        .function("JSONAllValues", 1..=1, |call| {
            list(call, strings_type(), |entry, _| {
                let packed = Column::String([entry.value].into_iter().collect());
                let mut text = Vec::new();
                TextWriter::new(DataType::dynamic().base(), &packed, Style::Raw).write(0, &mut text);
                Value::String(text)
            })
        })
        .doc(
            "The values of a JSON value as text, in the order of their paths.",
            r#"JSONAllValues('{"a":1,"b":"x"}'::JSON)"#,
        );
}

fn list(call: &mut Call<'_>, result: DataType, item: fn(Entry<'_>, &JsonType) -> Value) -> Result<Expr> {
    let json = call.type_of(0).as_json().cloned().ok_or_else(|| call.illegal_type(0, "JSON"))?;
    call.by_row(result, move |row, out| {
        let is_listed = |entry: &Entry<'_>| {
            entry.path != ROOT && (!entry.value.is_empty() || declared_type(&json, entry.path).is_some())
        };
        entries(row.text(0)).filter(is_listed).for_each(|entry| out.inner().push_value(&item(entry, &json)));
        Ok(())
    })
}

/// A kernel that gives each row a value that follows from its type alone.
fn by_tag(result: DataType, of_null: Value, of_type: impl Fn(&DataType) -> Value + Send + Sync + 'static) -> Kernel {
    Kernel::new(move |args, rows| {
        let mut values = vec![of_null.clone()];
        let mut positions = vec![0; rows];
        for group in split(&args[0]) {
            group.rows.iter().for_each(|&row| positions[row as usize] = values.len() as u32);
            values.push(of_type(&group.data_type));
        }
        Ok(Column::from_values(&result, &values).take(&positions))
    })
}

fn dynamic_type(call: &mut Call<'_>) -> Result<Expr> {
    call.require(0, DataType::is_dynamic, "a Dynamic")?;
    let kernel = by_tag(DataType::String, "None".into(), |data_type| data_type.to_string().as_str().into());
    call.finish(DataType::LowCardinality(Arc::new(DataType::String)), kernel)
}

fn variant_type(call: &mut Call<'_>) -> Result<Expr> {
    let members = call.type_of(0).as_variant().map(<[_]>::to_vec).ok_or_else(|| call.illegal_type(0, "a Variant"))?;
    let numbered = members.iter().zip(0..).map(|(member, number)| (member.to_string(), i16::from(number as u8 as i8)));
    let result = DataType::Enum8(Arc::new(EnumType::new(numbered.chain([("None".into(), -1)]).collect())?));
    let number = move |data_type: &DataType| {
        Value::Int(members.iter().position(|member| is_member(data_type, member)).map_or(-1, |at| at as i64))
    };
    call.finish(result.clone(), by_tag(result, Value::Int(-1), number))
}

fn named_element(call: &mut Call<'_>) -> Result<Expr> {
    let mut inner = call.args[0].data_type();
    while let Some(element) = inner.as_array() {
        inner = element;
    }
    if !inner.is_dynamic() {
        return Err(call.illegal_type(0, "a Dynamic or a Variant, or an array of them"));
    }
    let name = call.constant_string(1)?;
    match (super::subcolumn(call.args[0].clone(), &[format!(":{name}")], call.context)?, call.args.get(2)) {
        (Some(found), _) => Ok(found),
        (None, Some(default)) => Ok(default.clone()),
        (None, None) => {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "{inner} has no member {}", parse_type(&name, call.settings())?)
        }
    }
}

/// The values of one type. The other rows are NULL, or empty where the type has no NULL.
pub(super) fn element(whole: Expr, wanted: &DataType) -> Result<Expr> {
    let member = wanted.plain().base().clone();
    let result = if wanted.as_json().is_some() { wanted.clone() } else { wanted.make_nullable() };
    let output = result.plain();
    let sought = member.clone();
    let args = vec![whole, Expr::string(&wanted.to_string())];
    let kernel = Kernel::new(move |args, rows| {
        let found = split(&args[0])
            .into_iter()
            .filter(|group| is_member(&without_bounds(&group.data_type), &without_bounds(&sought)));
        let nullable = |values: Column| if output.is_nullable() { values.make_nullable() } else { values };
        Ok(unite(&found.map(|group| (group.rows, nullable(group.values))).collect::<Vec<_>>(), rows, &output))
    });
    let by_type = ByType::new(0, move |args| match args[0].data_type() {
        arg_type if arg_type.is_dynamic() => element(args[0].clone(), &member),
        arg_type if is_member(arg_type.base(), &member) => Ok(args[0].clone()),
        _ => Ok(Expr::null()),
    });
    Expr::call("dynamicElement", args, result, kernel.sees_constants().by_type(by_type))
}

/// The objects in an array keep the bounds of the column that they were first read for.
fn without_bounds(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Json(json) => JsonType { max_paths: 0, max_types: 0, ..JsonType::clone(json) }.into(),
        _ => data_type.map_children(&without_bounds),
    }
}

fn sort_key(call: &mut Call<'_>) -> Result<Expr> {
    call.require(0, DataType::is_dynamic, "a Dynamic")?;
    call.by_row(DataType::String, |row, out| {
        let packed = row.text(0);
        let number = match Scalar::of(packed) {
            Some(Scalar::Int(number)) => Some(number as f64),
            Some(Scalar::Float(number)) => Some(number),
            Some(_) => None,
            None => split(&Column::String([packed].into_iter().collect()))
                .pop()
                .filter(|group| group.data_type.is_number())
                .and_then(|group| {
                    let scale = group.data_type.as_decimal().map_or(0, |decimal| decimal.scale);
                    Some(group.values.value(0).as_f64()? / 10f64.powi(scale.into()))
                }),
        };
        number.into_iter().for_each(|number| Scalar::Float(number).pack(out.bytes()));
        out.write(packed)
    })
}

/// CAST of a string to a Variant or a Dynamic, where the settings have it read the text.
pub(super) fn parsed_by_inference(call: &Call<'_>, target: &DataType) -> Result<Option<Expr>> {
    let infers = match target.base() {
        DataType::Variant(_) => call.settings().cast_string_to_variant_use_inference,
        DataType::Dynamic(_) => call.settings().cast_string_to_dynamic_use_inference,
        _ => false,
    };
    if !infers || !call.type_of(0).base().is_string() {
        return Ok(None);
    }
    let parser = TextParser::new(target, Strictness::Exact);
    let target = target.clone();
    let output = target.clone();
    let kernel = Kernel::new(move |args, _| {
        let mut values = ColumnBuilder::new(&output);
        for text in args[0].as_strings().iter().map(crate::casts::without_padding) {
            match text.eq_ignore_ascii_case(b"NULL") {
                true => values.push_value(&Value::Null),
                false => parser.parse(text, &mut values)?,
            }
        }
        Ok(values.finish())
    });
    Expr::call("parseDynamic", vec![call.args[0].clone()], target, kernel).map(Some)
}
