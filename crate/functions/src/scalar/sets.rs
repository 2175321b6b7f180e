//! IN and its variants. The right side is a constant: one value, a tuple of values, or an array of them.

use std::cmp::Ordering;

use headrace_columns::keys::{GroupTable, KeyEncoder, NOT_FOUND, StringTable, hash_bytes};
use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DataType, Result, Settings, bail, error, modules};

use super::compare_columns::compare;
use crate::casts::{Conversion, Mode};
use crate::framework::{ByType, Call, Kernel, Relation, Role};
use crate::{Expr, Registry};

/// Up to this many numbers, comparing with each is faster than hashing.
const FEW_MEMBERS: usize = 4;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Sets");
    for (name, global_name, is_negated, matches_nulls, summary, example) in [
        ("in", "globalIn", false, false, "Whether the value is in the set.", "2 IN (1, 2, 3)"),
        ("notIn", "globalNotIn", true, false, "Whether the value is not in the set.", "4 NOT IN (1, 2, 3)"),
        ("nullIn", "globalNullIn", false, true, "IN, taking NULL for a value.", "nullIn(NULL, (1, NULL))"),
        ("notNullIn", "globalNotNullIn", true, true, "NOT IN, taking NULL for a value.", "notNullIn(NULL, (1, 2))"),
    ] {
        registry
            .function(name, 2..=2, move |call| {
                bind(call, is_negated, matches_nulls || call.settings().transform_null_in)
            })
            .alias(global_name)
            .role((!matches_nulls).then_some(Role::Membership { is_negated }))
            .handles_nulls()
            .doc(summary, example);
    }
}

fn bind(call: &mut Call<'_>, is_negated: bool, matches_nulls: bool) -> Result<Expr> {
    let left = call.type_of(0);
    if left.is_dynamic() && !matches_nulls {
        return modules::Functions::run(|| of_dynamic(call, is_negated));
    }
    let is_three_valued = call.settings().three_valued_membership && !matches_nulls;
    let is_empty = |set: &Column| matches!(set, Column::Array(array) if array.values.is_empty());
    if is_three_valued && left.as_array().is_none() && call.args[1].as_constant().is_some_and(is_empty) {
        return Ok(Expr::flag(is_negated));
    }
    if left.is_null() && !matches_nulls {
        return Ok(Expr::null());
    }
    let Some(right) = call.args[1].as_constant() else {
        let is_member = varying(call, matches_nulls)?;
        return if is_negated { call.apply("not", &[&is_member]) } else { Ok(is_member) };
    };
    let key = if matches_nulls { left } else { left.base().clone() };
    let members = members(right, &call.type_of(1), &key, matches_nulls, call.settings())?;
    let is_number = matches!(members, Column::Number(_));
    let kernel = membership(members.clone(), &key, is_negated.into()).sees_constants().with_members(members);
    let kernel = if matches_nulls { kernel.sees_nulls() } else { kernel };
    // The set must not be nullable itself, or the framework would take a NULL in it for a NULL result.
    let mut args = call.args.clone();
    if args[1].data_type().is_nullable() {
        args[1] = call.apply("tuple", &[&args[1]])?;
    }
    let name = [["in", "notIn"], ["nullIn", "notNullIn"]][usize::from(matches_nulls)][usize::from(is_negated)];
    let answer = Expr::call(name, args, DataType::UInt8, if is_number { kernel.cheap() } else { kernel })?;
    if !is_three_valued {
        return Ok(answer);
    }
    let Some(unknown) = unknown_rows(call, right, &key)? else { return Ok(answer) };
    match is_negated {
        true => call.apply("and", &[&answer, &call.apply("not", &[&unknown])?]),
        false => call.apply("or", &[&answer, &unknown]),
    }
}

/// A value is not in a set that cannot hold its type.
fn of_dynamic(call: &Call<'_>, is_negated: bool) -> Result<Expr> {
    let name = call.name();
    let context = call.context.clone();
    let mut args = call.args.clone();
    if args[1].data_type().is_nullable() {
        args[1] = call.apply("tuple", &[&args[1]])?;
    }
    let by_type = ByType::new(0, move |args| {
        context.call(name, args.clone()).or_else(|_| {
            let listed = args[1].data_type().as_tuple().map_or(0, |tuple| tuple.elements.len() as u64);
            let member = |number| context.call("tupleElement", vec![args[1].clone(), Expr::number(number)]);
            let equals =
                |number| context.compare_leniently("equals", Relation::Equal, vec![args[0].clone(), member(number)?]);
            let tests = (1..=listed).map(equals).chain([Ok(Expr::flag(false)), Ok(Expr::flag(false))]);
            let is_member = context.call("or", tests.collect::<Result<_>>()?)?;
            if is_negated { context.call("not", vec![is_member]) } else { Ok(is_member) }
        })
    });
    by_type.call(name, args, DataType::UInt8.make_nullable(), call.context)
}

/// NULL for the rows that might equal a member, were it not for a NULL, and false for others. None if there are none.
fn unknown_rows(call: &Call<'_>, right: &Column, key: &DataType) -> Result<Option<Expr>> {
    let set_type = call.type_of(1);
    let has_null = |(values, _): &(&Column, &DataType)| values.split_nulls().1.is_some_and(|nulls| nulls.contains(&1));
    if groups(right, &set_type, key).iter().any(has_null) {
        return Ok(Some(Expr::null()));
    }
    let may_be_null = key.contains(&DataType::is_nullable) || set_type.contains(&DataType::is_nullable);
    if !may_be_null {
        return Ok(None);
    }
    let Some(row_type) = key.as_tuple() else { return Ok(None) };
    let row_type = DataType::tuple(row_type.elements.iter().map(DataType::make_nullable).collect());
    let members = members(right, &set_type, &row_type, true, call.settings())?;
    let is_partial = |rows: &Column, row: usize| rows.as_tuple().iter().any(|field| field.is_null_at(row));
    let all: Vec<usize> = (0..members.len()).collect();
    let partial: Vec<usize> = all.iter().copied().filter(|&member| is_partial(&members, member)).collect();
    let kernel = Kernel::new(move |args, rows| {
        let values = args[0].flat();
        let might_equal = |row: usize, member: usize| {
            values.as_tuple().iter().zip(members.as_tuple()).all(|(field, other)| {
                field.is_null_at(row)
                    || other.is_null_at(member)
                    || compare_rows(field, row, other, member, Ordering::Greater).is_eq()
            })
        };
        let is_unknown = |row| {
            let candidates = if is_partial(&values, row) { &all } else { &partial };
            u8::from(candidates.iter().any(|&member| might_equal(row, member)))
        };
        Ok(Column::nullable((0..rows).map(is_unknown).collect::<Vec<u8>>(), vec![0u8; rows].into()))
    });
    let rows = crate::cast(&call.args[0], &call.nullable_like(0, &row_type), call.context)?;
    Expr::call("mightBeIn", vec![rows, call.args[1].clone()], DataType::UInt8.make_nullable(), kernel.sees_constants())
        .map(Some)
}

fn depth(data_type: &DataType) -> usize {
    match data_type.base() {
        DataType::Array(element) => 1 + depth(element),
        DataType::Tuple(tuple) => 1 + tuple.elements.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Whether the right side lists values, rather than being one.
fn is_list(right: &DataType, key: &DataType) -> bool {
    match (right.base(), key.base()) {
        (DataType::Array(_), DataType::Array(_)) => depth(right) > depth(key),
        (DataType::Tuple(list), DataType::Tuple(key_tuple)) => {
            depth(right) > depth(key)
                || ((key.is_nullable() || key_tuple.elements.len() != list.elements.len())
                    && list.elements.iter().all(DataType::is_null))
        }
        (DataType::Array(_) | DataType::Tuple(_), _) => true,
        _ => false,
    }
}

fn varying(call: &Call<'_>, matches_nulls: bool) -> Result<Expr> {
    let value = &call.args[0];
    let right = call.type_of(1);
    let matches = |candidate: &Expr| match matches_nulls {
        true => call.apply("isNotDistinctFrom", &[value, candidate]),
        false if call.settings().three_valued_membership => call.apply("equals", &[value, candidate]),
        false => call.apply("ifNull", &[&call.apply("equals", &[value, candidate])?, &Expr::flag(false)]),
    };
    let mut tests = match right.base() {
        _ if !is_list(&right, &call.type_of(0)) => vec![matches(&call.args[1])?],
        DataType::Array(_) => vec![call.apply("has", &[&call.args[1], value])?],
        _ => super::tuples::elements(call, 1)?.iter().map(matches).collect::<Result<_>>()?,
    };
    tests.extend([Expr::flag(false), Expr::flag(false)]);
    let any = call.context.call("or", tests)?;
    if matches_nulls || !value.data_type().is_nullable() {
        return Ok(any);
    }
    call.apply("if", &[&call.apply("isNull", &[value])?, &Expr::null(), &any])
}

/// The values that the right side lists, as columns of one type each.
fn groups<'a>(right: &'a Column, data_type: &'a DataType, key: &DataType) -> Vec<(&'a Column, &'a DataType)> {
    match (right.split_nulls().0, data_type.base()) {
        _ if !is_list(data_type, key) || right.is_null_at(0) => vec![(right, data_type)],
        (Column::Array(array), DataType::Array(element)) => vec![(&array.values, element)],
        (Column::Tuple(tuple), DataType::Tuple(types)) => tuple.fields.iter().zip(&types.elements).collect(),
        _ => Vec::new(),
    }
}

/// The values of the right side that the type of the left can hold.
fn members(
    right: &Column,
    data_type: &DataType,
    key: &DataType,
    keeps_nulls: bool,
    settings: &Settings,
) -> Result<Column> {
    let mut columns = vec![Column::empty(key)];
    for (values, data_type) in groups(right, data_type, key) {
        let (converted, mut keep) = convert_members(values, data_type, key, settings)?;
        if !keeps_nulls && let Column::Tuple(tuple) = &converted {
            for nulls in tuple.fields.iter().filter_map(|field| field.split_nulls().1) {
                keep.iter_mut().zip(nulls.iter()).for_each(|(keep, null)| *keep &= !null);
            }
        }
        columns.push(converted.filter(&keep));
    }
    Ok(Column::concat(&columns).flat())
}

/// The converted values, and 1 for each that kept its meaning.
pub(super) fn convert_members(
    values: &Column,
    from: &DataType,
    to: &DataType,
    settings: &Settings,
) -> Result<(Column, Vec<u8>)> {
    let mismatch = || error!(TYPE_MISMATCH, "A set of {from} cannot hold values of the type {to}");
    if let (Some(given), Some(wanted)) = (from.base().as_tuple(), to.base().as_tuple())
        && given.elements.len() != wanted.elements.len()
    {
        let field_count = given.elements.len();
        let wanted = wanted.elements.len();
        bail!(INCORRECT_ELEMENT_OF_SET, "The set has tuples of {field_count} elements, where {wanted} are needed");
    }
    let by_position = from.base().as_tuple().map(|tuple| DataType::tuple(tuple.elements.clone()));
    let from = if from.is_nullable() { from } else { by_position.as_ref().unwrap_or(from) };
    let drops_digits = to.base().is_temporal() && !(settings.checked_conversions && from.base().is_temporal());
    let mode = if drops_digits { Mode::Inserted } else { Mode::Lossless };
    let (converted, failed) = Conversion::new(from, to, mode, settings).map_err(|_| mismatch())?.attempt(values);
    let Some(failed) = failed else { return Ok((converted, vec![1; values.len()])) };
    if from.base().is_string() && !to.is_null() && !to.base().is_string() && to.base().as_enum().is_none() {
        let lenient = Conversion::new(from, to.base(), Mode::Wrapping, settings)?.attempt(values).1.unwrap_or_default();
        if lenient.iter().enumerate().any(|(row, &failed)| failed != 0 && !values.is_null_at(row)) {
            return Err(mismatch());
        }
    }
    Ok((converted, failed.iter().map(|failed| failed ^ 1).collect()))
}

fn membership(members: Column, key: &DataType, flip: u8) -> Kernel {
    match &members {
        Column::Number(numbers) if numbers.len() <= FEW_MEMBERS && !numbers.kind().is_float() => {
            Kernel::new(move |args, rows| {
                let mut flags = vec![flip; rows];
                for member in 0..members.len() {
                    let is_equal = compare(Relation::Equal, &args[0], &members.slice(member, 1).repeat(rows)).to_mask();
                    let mark = |(flag, equal): (&mut u8, &u8)| *flag = ((*flag ^ flip) | equal) ^ flip;
                    flags.iter_mut().zip(is_equal.iter()).for_each(mark);
                }
                Ok(flags.into())
            })
        }
        Column::String(strings) => {
            let mut table = StringTable::default();
            for string in strings.iter() {
                table.insert(string, hash_bytes(string));
            }
            Kernel::new(move |args, _| {
                let test = |string| u8::from(table.find(string, hash_bytes(string)).is_some()) ^ flip;
                Ok(args[0].flat().as_strings().iter().map(test).collect())
            })
        }
        _ => {
            let parts = |column: &Column| match column.flat() {
                Column::Tuple(tuple) => tuple.fields.clone(),
                other => vec![other],
            };
            let encoder = KeyEncoder::new(key.as_tuple().map_or(std::slice::from_ref(key), |tuple| &tuple.elements));
            let mut table = GroupTable::new(encoder.width());
            let mut keys = Vec::new();
            encoder.encode(&parts(&members), members.len(), &mut keys);
            table.insert(&keys, &mut Vec::new());
            Kernel::new(move |args, rows| {
                let mut keys = Vec::new();
                let mut groups = Vec::new();
                encoder.encode_for_lookup(&parts(&args[0]), rows, &mut keys);
                table.find(&keys, &mut groups);
                Ok(groups.iter().map(|&group| u8::from(group != NOT_FOUND) ^ flip).collect())
            })
        }
    }
}
