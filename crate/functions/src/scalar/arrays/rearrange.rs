//! Arrays made of another's elements, chosen by position.

use std::ops::Range;

use headrace_columns::{Column, DataType, Result, Value, bail};

use super::elements::{Picks, Rearrange, arrays_of, check_size, element_type, pick_rows, rearranged, shifted};
use crate::framework::rowwise::{Row, arity, name_in};
use crate::framework::{Call, Kernel};
use crate::random::Random;
use crate::scalar::strings::slice_range;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    // In a signature, `_` is the filler, and a final `2` asks for arrays of arrays.
    let mut add = |example, signature: &'static str, summary, pick: Rearrange| {
        let nested = signature.ends_with('2');
        let signature = signature.trim_end_matches('2');
        let filler_at = signature.replace('|', "").find('_');
        let definition = registry.function(name_in(example), arity(signature), move |call| {
            if call.type_of(0).is_null() {
                return Ok(Expr::null());
            }
            call.coerce(signature)?;
            rearranged(call, filler_at.unwrap_or(usize::MAX), nested, pick)
        });
        definition.doc(summary, example).handles_nulls = filler_at.is_some();
    };
    add("arrayReverse([1, 2])", "a", "The elements in reverse order.", |_, range, _, picks| picks.add(range.rev()));
    add("arrayPopBack([1, 2])", "a", "Without the last element.", |_, range, _, picks| {
        picks.add(range.rev().skip(1).rev())
    });
    add("arrayPopFront([1, 2])", "a", "Without the first element.", |_, range, _, picks| picks.add(range.skip(1)));
    add("arrayPushBack([1], 2)", "a_", "With one more element at the end.", |_, range, filler, picks| {
        picks.add(range)?;
        picks.repeat(filler, 1)
    });
    add("arrayPushFront([1], 2)", "a_", "With one more element at the start.", |_, range, filler, picks| {
        picks.repeat(filler, 1)?;
        picks.add(range)
    });
    add(
        "emptyArrayToSingle(emptyArrayUInt8())",
        "a",
        "One default value, if it is empty.",
        |_, range, filler, picks| {
            if range.is_empty() { picks.repeat(filler, 1) } else { picks.add(range) }
        },
    );
    add("arrayResize([1], 3, 9)", "ai|_", "Cut or padded to a size; at the start if that is negative.", resize);
    add("arrayRotateLeft([1, 2, 3], 1)", "ai", "Rotated to the left.", |row, range, _, picks| {
        rotate(range, row.int(1), picks)
    });
    add("arrayRotateRight([1, 2, 3], 1)", "ai", "Rotated to the right.", |row, range, _, picks| {
        rotate(range, row.int(1).wrapping_neg(), picks)
    });
    add("arrayShiftLeft([1, 2, 3], 1)", "ai|_", "Shifted to the left, and padded.", |row, range, filler, picks| {
        shift(range, row.int(1), filler, picks)
    });
    add("arrayShiftRight([1, 2, 3], 1)", "ai|_", "Shifted to the right, and padded.", |row, range, filler, picks| {
        shift(range, row.int(1).saturating_neg(), filler, picks)
    });
    add("arrayRemoveAt([1, 2, 3], 2)", "ai", "Without the element at a position.", |row, range, _, picks| {
        let removed = shifted(slice_range(range.len(), row.int(1), Some(1)), range.start);
        picks.add(range.filter(|element| !removed.contains(element)))
    });
    add("arrayShingles([1, 2, 3], 2)", "ai2", "Every run of N elements.", |row, range, _, picks| {
        let size = chosen_size(row, &range, 1)?;
        (range.start..=range.end - size).try_for_each(|start| picks.add_inner(start..start + size))
    });
    add("arrayCombinations([1, 2, 3], 2)", "ai2", "Every choice of N elements.", |row, range, _, picks| {
        arrangements(&range, chosen_size(row, &range, 0)?, false, picks)
    });
    add("arrayPermutations([1, 2, 3])", "a2", "Every order of the elements.", |_, range, _, picks| {
        arrangements(&range, range.len(), true, picks)
    });
    add("arrayPartialPermutations([1, 2, 3], 2)", "ai2", "Every order of every N elements.", |row, range, _, picks| {
        arrangements(&range, chosen_size(row, &range, 0)?, true, picks)
    });
    registry
        .function("arraySlice", 2..=3, slice)
        .handles_nulls()
        .doc("Elements from a position, counted from 1, or from the end if negative.", "arraySlice([1, 2, 3], 2, 1)");
    for (example, most, summary) in [
        ("arrayShuffle([1, 2, 3])", 2, "The elements in a random order."),
        ("arrayPartialShuffle([1, 2, 3], 1)", 3, "With the first N elements chosen at random."),
        ("arrayRandomSample([1, 2, 3], 2)", 2, "N elements, chosen at random."),
    ] {
        registry.function(name_in(example), 1..=most, shuffle).any_case().doc(summary, example);
    }
}

fn resize(row: &Row<'_>, range: Range<usize>, filler: u32, picks: &mut Picks) -> Result<()> {
    let size = row.int(1).unsigned_abs();
    let kept = size.min(range.len() as u64) as usize;
    if row.int(1) >= 0 {
        picks.add(range.start..range.start + kept)?;
        return picks.repeat(filler, size - kept as u64);
    }
    picks.repeat(filler, size - kept as u64)?;
    picks.add(range.end - kept..range.end)
}

fn rotate(range: Range<usize>, left: i64, picks: &mut Picks) -> Result<()> {
    let first = range.start + left.rem_euclid(range.len().max(1) as i64) as usize;
    picks.add((first..range.end).chain(range.start..first))
}

fn shift(range: Range<usize>, left: i64, filler: u32, picks: &mut Picks) -> Result<()> {
    let source = |at: usize| usize::try_from((at as i64).saturating_add(left)).ok().filter(|at| range.contains(at));
    picks.add(range.clone().map(|at| source(at).unwrap_or(filler as usize)))
}

fn chosen_size(row: &Row<'_>, range: &Range<usize>, least: i64) -> Result<usize> {
    if !(least..=range.len() as i64).contains(&row.int(1)) {
        bail!(BAD_ARGUMENTS, "The number of elements to choose must be from {least} to the size of the array");
    }
    Ok(row.int(1) as usize)
}

fn arrangements(range: &Range<usize>, size: usize, any_order: bool, picks: &mut Picks) -> Result<()> {
    let ways = (0..size).map(|step| (range.len() - step) as f64 / if any_order { 1.0 } else { (step + 1) as f64 });
    check_size((ways.product::<f64>() * size as f64) as u64)?;
    let mut chosen = Vec::new();
    let mut next = range.start;
    loop {
        let end = if any_order { range.end } else { range.end - (size - chosen.len()).saturating_sub(1) };
        if chosen.len() == size {
            picks.add_inner(chosen.iter().copied())?;
        } else if let Some(element) = (next..end).find(|element| !any_order || !chosen.contains(element)) {
            chosen.push(element);
            next = if any_order { range.start } else { element + 1 };
            continue;
        }
        let Some(last) = chosen.pop() else { return Ok(()) };
        next = last + 1;
    }
}

fn slice(call: &mut Call<'_>) -> Result<Expr> {
    if call.type_of(0).is_null() {
        return Ok(Expr::null());
    }
    for (position, absent) in (1..call.args.len()).zip([1, i64::MAX]) {
        if call.type_of(position).is_nullable() {
            call.require(position, |data_type| data_type.is_null() || data_type.base().is_integer(), "an integer")?;
            call.cast(position, &DataType::Int64)?;
            let absent = Expr::constant(&Value::Int(absent), DataType::Int64);
            call.args[position] = call.apply("ifNull", &[&call.args[position], &absent])?;
        }
    }
    call.coerce("ai")?;
    rearranged(call, usize::MAX, false, |row, range, _, picks| {
        picks.add(shifted(slice_range(range.len(), row.int(1), row.optional_int(2)), range.start))
    })
}

fn shuffle(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("ai")?;
    let element = element_type(call, 0)?;
    let host = call.context.host.clone();
    let name = call.name();
    let has_limit = name != "arrayShuffle";
    if call.args.len() > 1 + usize::from(has_limit) {
        bail!(NOT_IMPLEMENTED, "A seed for {name} is not implemented");
    }
    let kernel = Kernel::new(move |args, rows| {
        let mut random = Random::new(host.random_seed());
        pick_rows((&arrays_of(&args[0]).values, &element), false, (args, rows), &mut |row, picks| {
            let mut order: Vec<usize> = row.elements(0).1.collect();
            let limit =
                row.optional_int(1).map_or(order.len(), |limit| (limit as u64).min(order.len() as u64) as usize);
            let is_sample = name == "arrayRandomSample";
            for at in 0..if limit == 0 && !is_sample { order.len() } else { limit } {
                let other = at + random.below(order.len() - at);
                order.swap(at, other);
            }
            picks.add(order.into_iter().take(if is_sample { limit } else { Column::NO_ROW as usize }))
        })
    });
    call.finish(call.type_of(0), kernel.sees_constants().nondeterministic())
}
