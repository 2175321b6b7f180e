//! Conversions to and from Dynamic, Variant and JSON.

use std::sync::Arc;

use headrace_columns::dynamic::{check_packable, is_member, pack, split, unite};
use headrace_columns::json::{Json, JsonReader, Syntax};
use headrace_columns::text::{Strictness, Style, TextParser, TextWriter};
use headrace_columns::{Column, DataType, JsonType, Result, Settings, StringBuilder, bail, codes};

use super::nested;
use crate::Expr;
use crate::casts::kernel::{CastKernel, Failures, Rules, failures, parse_rows};
use crate::casts::{Mode, cast_in_mode};
use crate::framework::{ByType, Kernel};

/// At least one side is a Dynamic or a Variant.
pub(super) fn step(rules: Rules<'_>, from: &DataType, to: &DataType) -> Result<CastKernel> {
    let holds_all = match (from.as_variant(), to.as_variant()) {
        (_, None) => from.is_dynamic() && to.is_dynamic(),
        (from_variant, Some(members)) => {
            from_variant.is_some_and(|from_members| from_members.iter().all(|member| members.contains(member)))
        }
    };
    let nullable = match (from.is_dynamic(), to.as_variant()) {
        _ if holds_all && from.is_nullable() == to.is_nullable() => return Ok(CastKernel::IDENTITY),
        _ if holds_all => CastKernel::total(Column::make_nullable),
        (true, _) => return Ok(each_type(rules, to)),
        (false, Some(members)) if *from.base() != DataType::Nothing => to_variant(rules, from, to, members)?,
        (false, _) => {
            check_packable(from)?;
            packing(from.clone())
        }
    };
    Ok(if to.is_nullable() {
        nullable
    } else {
        nullable.then(CastKernel::total(|column| column.split_nulls().0.clone()))
    })
}

fn packing(from: DataType) -> CastKernel {
    CastKernel::total(move |column| pack(column, &from))
}

fn to_variant(rules: Rules<'_>, from: &DataType, to: &DataType, members: &[DataType]) -> Result<CastKernel> {
    if members.iter().any(|member| is_member(from.base(), member)) {
        return Ok(packing(from.clone()));
    }
    if from.base().is_string() {
        let parser = TextParser::new(to.base(), Strictness::Exact);
        let bare = to.base().clone();
        let parse = move |column: &Column| parse_rows(column, &bare, &|text, builder| parser.try_parse(text, builder));
        return Ok(nested::keeping_nulls(CastKernel::new(Some(codes::CANNOT_PARSE_TEXT), parse)));
    }
    // Each row becomes the first member that holds it unchanged.
    let exactly = Rules { mode: Mode::Lossless, ..rules };
    let from = from.base();
    let is_alike = |member: &&DataType| !member.is_string() && member.is_temporal() == from.is_temporal();
    let plain: Vec<DataType> = members.iter().map(DataType::plain).collect();
    let steps: Vec<(CastKernel, DataType)> = plain
        .iter()
        .filter(is_alike)
        .filter_map(|member| Some((exactly.step(from, member).ok()?, member.clone())))
        .collect();
    if steps.is_empty() {
        bail!(CANNOT_CONVERT_TYPE, "There is no conversion from {from} to {to}");
    }
    Ok(nested::keeping_nulls(CastKernel::new(Some(codes::CANNOT_CONVERT_TYPE), move |column| {
        let mut pieces = Vec::new();
        let mut open = vec![1; column.len()];
        for (step, member) in &steps {
            let (converted, failed) = step.run(column);
            let fits =
                |&row: &u32| open[row as usize] == 1 && failed.as_ref().is_none_or(|failed| failed[row as usize] == 0);
            let rows: Vec<u32> = (0..column.len() as u32).filter(fits).collect();
            rows.iter().for_each(|&row| open[row as usize] = 0);
            let packed = pack(&converted.take(&rows), member);
            pieces.push((rows, packed));
        }
        (unite(&pieces, column.len(), &DataType::dynamic()), failures(open))
    })))
}

/// In ClickHouse's CAST, NULL becomes the default of a type that has no NULL.
fn each_type(rules: Rules<'_>, to: &DataType) -> CastKernel {
    let mode = rules.mode;
    let settings = rules.settings.clone();
    let to = to.clone();
    CastKernel::new(Some(codes::CANNOT_CONVERT_TYPE), move |column| {
        let mut pieces = Vec::new();
        let mut failed = vec![u8::from(!to.is_nullable() && mode != Mode::Wrapping); column.len()];
        for group in split(column) {
            let (values, misfits): (Column, Failures) =
                match (Rules { mode, settings: &settings }).step(&group.data_type, &to) {
                    Ok(step) => step.run(&group.values),
                    Err(_) => (Column::defaults(&to, group.rows.len()), Some(vec![1; group.rows.len()])),
                };
            for (position, &row) in group.rows.iter().enumerate() {
                failed[row as usize] = misfits.as_ref().map_or(0, |misfits| misfits[position]);
            }
            pieces.push((group.rows, values));
        }
        (unite(&pieces, column.len(), &to).flat(), failures(failed))
    })
}

/// What [`each_type`] does with a column of one type.
pub(in crate::casts) fn by_type(to: &DataType, mode: Mode, settings: &Settings) -> ByType {
    // A wrapping cast to a nullable type makes NULL of a text that does not parse.
    let may_be_nullable = mode != Mode::Wrapping || to.is_nullable();
    let to = to.make_nullable();
    let settings = settings.clone();
    ByType::new(0, move |args| {
        if may_be_nullable || !args[0].data_type().base().is_string() || to.base().is_string() {
            return cast_in_mode(&args[0], &to, mode, &settings);
        }
        let conversion = super::Conversion::new(args[0].data_type().base(), to.base(), mode, &settings)?;
        let kernel = Kernel::new(move |args, _| conversion.apply(&args[0]).map_err(|(_, error)| error));
        Expr::call("strictCast", args, to.base().clone(), kernel)
    })
}

fn json_texts(from: DataType) -> CastKernel {
    CastKernel::total(move |column| {
        let writer = TextWriter::new(&from, column, Style::Json);
        let mut texts = StringBuilder::default();
        for row in 0..column.len() {
            writer.write(row, &mut texts.bytes);
            texts.end_row();
        }
        texts.into()
    })
}

fn reading(reader: JsonReader, to: DataType) -> CastKernel {
    CastKernel::new(Some(codes::INCORRECT_DATA), move |column| {
        parse_rows(column, &to, &|text, builder| {
            let rows = builder.len();
            let is_read = Json::whole(text, &mut Vec::new(), Syntax::Lenient).and_then(|json| match &to {
                DataType::Json(_) => {
                    reader.write_object(json, &mut builder.strings().bytes).map(|()| builder.strings().end_row())
                }
                _ => reader.push(json, &to, builder),
            });
            is_read.inspect_err(|_| builder.truncate(rows)).is_ok()
        })
    })
}

pub(super) fn to_json(rules: Rules<'_>, from: &DataType, to: &Arc<JsonType>) -> Result<Option<CastKernel>> {
    let mut reader = JsonReader::new(to)?;
    reader.skips_duplicates = rules.settings.type_json_skip_duplicated_paths;
    let parse = reading(reader, DataType::Json(to.clone()));
    let is_object = from.as_map().is_some() || from.as_tuple().is_some_and(|tuple| tuple.names.is_some());
    Ok(Some(match from {
        DataType::Json(from_json)
            if from_json.typed_paths == to.typed_paths
                && (&from_json.skipped_paths, &from_json.skipped_patterns)
                    == (&to.skipped_paths, &to.skipped_patterns) =>
        {
            CastKernel::IDENTITY
        }
        _ if from.is_string() => rules.step(from, &DataType::String)?.then(parse),
        _ if is_object || from.as_json().is_some() || to.is_exact => json_texts(from.clone()).then(parse),
        _ => return Ok(None),
    }))
}

/// The value that the JSON spells, if it fits the type.
pub(super) fn from_json(from: &DataType, to: &DataType) -> Option<CastKernel> {
    let reader = JsonReader::of_values(from.as_json()?.nested());
    Some(json_texts(from.clone()).then(reading(reader, to.clone())))
}
