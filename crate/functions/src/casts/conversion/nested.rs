//! Conversions of types that hold others: Nullable, Array, Tuple and Map.

use headrace_columns::{Column, DataType, Result, TupleType, codes};

use crate::casts::Mode;
use crate::casts::kernel::{CastKernel, Rules, either, failures};

/// At least one side is nullable.
pub(super) fn nullable(rules: Rules<'_>, from: &DataType, to: &DataType) -> Result<CastKernel> {
    let keeps_nulls = to.is_nullable();
    let target = to.base();
    let parses_or_null = keeps_nulls
        && rules.mode == Mode::Wrapping
        && from.base().is_string()
        && target.number_kind().is_some()
        && target.as_enum().is_none();
    let inner =
        if parses_or_null { Rules { mode: Mode::Accurate, ..rules } } else { rules }.step(from.base(), target)?;
    if inner.is_identity() && keeps_nulls && from.is_nullable() {
        return Ok(CastKernel::IDENTITY);
    }
    let inner_code = if parses_or_null { None } else { inner.code };
    let code = inner_code.or((!keeps_nulls).then_some(codes::CANNOT_CONVERT_TYPE));
    Ok(CastKernel::new(code, move |column| {
        let (values, nulls) = column.split_nulls();
        let (converted, failed) = inner.run(values);
        let nulls = nulls.map_or_else(|| vec![0; column.len()], |nulls| nulls.to_vec());
        if !keeps_nulls {
            return (converted, either(failures(nulls), failed));
        }
        if parses_or_null {
            return (Column::nullable(either(Some(nulls), failed).unwrap_or_default(), converted), None);
        }
        let failed = failed.and_then(|failed| failures(failed.iter().zip(&nulls).map(|(a, null)| a & !null).collect()));
        (Column::nullable(nulls, converted), failed)
    }))
}

/// A step for values, as one for a column that may be nullable. Its result is.
pub(super) fn keeping_nulls(inner: CastKernel) -> CastKernel {
    CastKernel::new(inner.code, move |column| {
        let (values, nulls) = column.split_nulls();
        let (converted, failed) = inner.run(values);
        let Some(nulls) = nulls else { return (converted.make_nullable(), failed) };
        let failed =
            failed.and_then(|failed| failures(failed.iter().zip(nulls.iter()).map(|(a, null)| a & !null).collect()));
        (Column::nullable(nulls.clone(), converted), failed)
    })
}

pub(super) fn containers(rules: Rules<'_>, from: &DataType, to: &DataType) -> Result<Option<CastKernel>> {
    let element_of = |container: &DataType| container.as_array().cloned().or(container.as_map().map(|map| map.entry()));
    match (from, to, element_of(from), element_of(to)) {
        (_, _, Some(from), Some(to)) => Ok(Some(arrays(rules.step(&from, &to)?))),
        (DataType::Tuple(from), DataType::Tuple(to), ..) => tuples(rules, from, to),
        (DataType::Tuple(pair), DataType::Map(map), ..) if pair.elements.len() == 2 => {
            let lists = DataType::tuple(vec![DataType::array(map.key.clone()), DataType::array(map.value.clone())]);
            Ok(Some(rules.step(from, &lists)?.then(keys_and_values_to_map())))
        }
        _ => Ok(None),
    }
}

fn arrays(element: CastKernel) -> CastKernel {
    if element.is_identity() {
        return element;
    }
    CastKernel::new(element.code, move |column| {
        let array = column.as_array();
        let (values, failed) = element.run(&array.values);
        let failed = failed.map(|failed| array.ranges().map(|range| u8::from(failed[range].contains(&1))).collect());
        (Column::array(array.offsets.clone(), values), failed)
    })
}

/// Tuples that share a name go by names, and others by position.
fn tuples(rules: Rules<'_>, from: &TupleType, to: &TupleType) -> Result<Option<CastKernel>> {
    let mut sources: Vec<Option<usize>> = to.names.iter().flatten().map(|name| from.position_of(name)).collect();
    let in_order: Vec<Option<usize>> = (0..from.elements.len()).map(Some).collect();
    if sources.iter().all(Option::is_none) {
        if from.elements.len() != to.elements.len() {
            return Ok(None);
        }
        sources = in_order.clone();
    }
    let step_of = |(source, target): (&Option<usize>, &DataType)| {
        rules.step(source.map_or(&DataType::Nothing, |source| &from.elements[source]), target)
    };
    let steps: Vec<CastKernel> = sources.iter().zip(&to.elements).map(step_of).collect::<Result<_>>()?;
    if sources == in_order && steps.iter().all(CastKernel::is_identity) {
        return Ok(Some(CastKernel::IDENTITY));
    }
    Ok(Some(CastKernel::new(steps.iter().find_map(|step| step.code), move |column| {
        let mut fields = Vec::new();
        let mut any_failed = None;
        for (step, source) in steps.iter().zip(&sources) {
            let (field, failed) = step.run(source.map_or(column, |source| &column.as_tuple()[source]));
            fields.push(field);
            any_failed = either(any_failed, failed);
        }
        (Column::tuple(fields, column.len()), any_failed)
    })))
}

fn keys_and_values_to_map() -> CastKernel {
    CastKernel::new(Some(codes::TYPE_MISMATCH), |column| {
        let (keys, values) = (column.as_tuple()[0].as_array(), column.as_tuple()[1].as_array());
        let mut offsets = vec![0];
        let mut key_rows = Vec::new();
        let mut value_rows = Vec::new();
        let mut failed = Vec::new();
        for (keys, values) in keys.ranges().zip(values.ranges()) {
            failed.push(u8::from(keys.len() != values.len()));
            for (key, value) in keys.zip(values) {
                key_rows.push(key as u32);
                value_rows.push(value as u32);
            }
            offsets.push(key_rows.len() as u32);
        }
        let entries = Column::tuple(vec![keys.values.take(&key_rows), values.values.take(&value_rows)], key_rows.len());
        (Column::array(offsets, entries), failures(failed))
    })
}
