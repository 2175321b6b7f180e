//! Aggregates of how often each value occurs, and of totals by key.

use headrace_columns::sort::{SortKey, SortOrder, sort_permutation};
use headrace_columns::{Column, DataType, NumberKind, Result, Value, bail};

use super::adapter::{add_where, feeding};
use super::collected::{collect, from_rows};
use super::combinators::{bind_map, bind_to_types, over_elements, propagate_nulls};
use super::counts::count;
use super::distinct::distinct;
use super::keyed::{KeyOrder, keyed};
use super::lists::followed_by;
use super::sliding::{self, Tie, most_frequent, with_sliding};
use super::sorting::equal_runs;
use super::states::{Function, combine};
use super::sums::sum;
use super::{AggregateCall, BoundAggregate};
use crate::framework::rowwise::name_in;
use crate::{ColumnId, Expr, ExpressionActions, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: frequencies and totals by key");
    registry.aggregate("topK", 1..=1, top).doc("The N most frequent values.", "topK(2)(arrayJoin([1, 2, 2]))");
    registry
        .aggregate("topKWeighted", 2..=2, top)
        .doc("The N values of the greatest weight.", "topKWeighted(2)('a', 5)");
    registry
        .aggregate("approx_top_k", 1..=1, top)
        .alias("approx_top_count")
        .doc("`topK` with the counts.", "approx_top_k(2)(arrayJoin([1, 2, 2]))");
    registry
        .aggregate("approx_top_sum", 2..=2, top)
        .doc("`topKWeighted` with the weights.", "approx_top_sum(2)('a', 5)");
    registry
        .aggregate("anyHeavy", 1..=1, |call| {
            let values = ranked(call.types(), count(), 1, false);
            followed_by(call, (values, DataType::array(call.type_of(0))), &|values| {
                call.context.call("arrayElement", vec![values, Expr::flag(true)])
            })
        })
        .doc("The most frequent value.", "anyHeavy(arrayJoin([1, 2, 2]))");
    registry
        .aggregate("singleValueOrNull", 1..=1, |call| {
            let arg_type = call.type_of(0);
            let result = arg_type.make_nullable();
            let only = combine(vec![(distinct(call.types(), Some(collect(call.types(), 2))), 0..1)], move |values| {
                let values = values[0].as_array();
                let rows =
                    values.ranges().map(|range| if range.len() == 1 { range.start as u32 } else { Column::NO_ROW });
                let pool = if result.is_nullable() { values.values.make_nullable() } else { values.values.clone() };
                Ok(pool.take_or_default(&rows.collect::<Vec<_>>(), &result))
            });
            call.finish(arg_type.make_nullable(), only)
        })
        .doc("The only distinct value, or NULL.", "singleValueOrNull(7)");
    registry.aggregate("entropy", 1.., entropy).doc("The Shannon entropy, in bits.", "entropy(arrayJoin([1, 2]))");
    for (example, summary) in [
        ("cramersV(1, 2)", "Cramér's V: the association of two columns, from 0 to 1."),
        ("cramersVBiasCorrected(1, 2)", "Cramér's V with Bergsma's correction."),
        ("contingency(1, 2)", "The contingency coefficient of two columns."),
        ("theilsU(1, 2)", "Theil's uncertainty coefficient of two columns."),
    ] {
        registry.aggregate(name_in(example), 2..=2, association).doc(summary, example);
    }
    registry
        .aggregate("categoricalInformationValue", 2.., information_value)
        .doc("How much each category flag says about a last, 0 or 1, tag.", "categoricalInformationValue(1, 0)");
    for (example, alias, summary) in [
        ("sumMap([1, 2], [5, 6])", Some("sumMappedArrays"), "The sum for each key, of a map or of arrays."),
        ("minMap([1, 2], [5, 6])", Some("minMappedArrays"), "The least value for each key."),
        ("maxMap([1, 2], [5, 6])", Some("maxMappedArrays"), "The greatest value for each key."),
        ("sumMapWithOverflow([1], [5])", None, "`sumMap` that keeps the type of the values."),
        ("sumMapFiltered([1])([1, 2], [5, 6])", None, "`sumMap` for the given keys."),
        ("sumMapFilteredWithOverflow([1])([1, 2], [5, 6])", None, "`sumMapWithOverflow` for the given keys."),
    ] {
        registry.aggregate(name_in(example), 1.., by_key).doc(summary, example).aliases.extend(alias);
    }
}

/// The `limit` values whose `weight` is greatest.
fn ranked(types: Vec<DataType>, weight: Function, limit: usize, with_counts: bool) -> Function {
    let function =
        combine(vec![(keyed(types[0].clone(), KeyOrder::Arrival, weight), 0..types.len())], move |entries| {
            let entries = entries[0].as_array();
            let [values, weights] = entries.values.as_tuple() else { unreachable!("an entry is a key and a value") };
            let heaviest_first = SortKey { column: 1, order: SortOrder::ASCENDING.reversed() };
            let keys = [SortKey { column: 0, order: SortOrder::ASCENDING }, heaviest_first];
            let order = sort_permutation(&[entries.owner_rows().into(), weights.clone()], &keys, values.len(), None);
            let mut offsets = vec![0];
            let mut rows = Vec::new();
            for range in entries.ranges() {
                rows.extend(order[range].iter().take(limit));
                offsets.push(rows.len() as u32);
            }
            let counted = || {
                Column::tuple(vec![values.take(&rows), weights.take(&rows), vec![0u64; rows.len()].into()], rows.len())
            };
            Ok(Column::array(offsets, if with_counts { counted() } else { values.take(&rows) }))
        });
    with_sliding(function, types, move |args| most_frequent(args, limit, Tie::Earliest, with_counts))
}

fn top(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let parameters = call.parameter_values(0, 3)?;
    let Some(limit @ 1..=0xff_ffff) = parameters.first().map_or(Some(10), Value::as_u64) else {
        bail!(ARGUMENT_OUT_OF_BOUND, "The first parameter of {} must be from 1 to 2^24", call.name);
    };
    let with_counts = call.name.starts_with("approx") || parameters.get(2).and_then(Value::as_str) == Some("counts");
    let is_weighted = call.args.len() == 2;
    if is_weighted {
        call.require(1, DataType::is_integer, "an integer")?;
        call.cast(1, &DataType::UInt64)?;
    }
    let arg_type = call.type_of(0);
    let weight = if is_weighted { sum(NumberKind::U64) } else { count() };
    let function = ranked(call.types(), weight, limit as usize, with_counts);
    let names = ["item", "count", "error"].map(String::from).to_vec();
    let entry = if with_counts {
        DataType::named_tuple(names, vec![arg_type, DataType::UInt64, DataType::UInt64])
    } else {
        arg_type
    };
    call.finish(DataType::array(entry), function)
}

fn entropy(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let as_tuples =
        feeding(keyed(DataType::tuple(call.types()), KeyOrder::Arrival, count()), |states, groups, args| {
            states.add(groups, &[Column::tuple(args.to_vec(), groups.rows())])
        });
    let function = combine(vec![(as_tuples, 0..call.args.len())], |entries| {
        let entries = entries[0].as_array();
        let of_group = |counts: &[u64]| {
            let total = counts.iter().sum::<u64>() as f64;
            counts.iter().map(|&count| count as f64 / total).fold(0.0, |entropy, share| entropy - share * share.log2())
        };
        Ok(entries.ranges().map(|range| of_group(&entries.values.as_tuple()[1].as_slice()[range])).collect())
    });
    call.finish(DataType::Float64, with_sliding(function, call.types(), sliding::entropy))
}

fn information_value(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    (0..call.args.len()).try_for_each(|position| {
        call.require(position, |data_type| *data_type == DataType::UInt8, "UInt8").map(drop)
    })?;
    from_rows(call, DataType::array(DataType::Float64), |args, rows, out| {
        let tags = &args[args.len() - 1].as_slice::<u8>()[rows.clone()];
        args[..args.len() - 1].iter().try_for_each(|flags| {
            let [with, without] = [true, false].map(|tag| {
                let tagged = flags.as_slice::<u8>()[rows.clone()].iter().zip(tags).filter(|pair| (*pair.1 != 0) == tag);
                tagged.clone().filter(|pair| *pair.0 != 0).count() as f64 / tagged.count() as f64
            });
            out.number((with - without) * (with / without).ln())
        })
    })
}

fn association(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let name = call.name.to_owned();
    from_rows(call, DataType::Float64, move |args, rows, out| {
        let size = rows.len() as f64;
        let sides = [0, 1].map(|side| args[side].slice(rows.start, rows.len()));
        // For each side: how often each row's value occurs, and how many distinct values there are.
        let [(first, first_kinds), (second, second_kinds)] = sides.each_ref().map(|side| {
            let runs = equal_runs(side);
            let mut counts = vec![0.0; rows.len()];
            runs.iter().for_each(|run| run.iter().for_each(|&row| counts[row as usize] = run.len() as f64));
            (counts, runs.len() as f64)
        });
        let pairs = equal_runs(&Column::tuple(sides.to_vec(), rows.len()));
        let cells = pairs.iter().map(|run| (run.len() as f64, first[run[0] as usize], second[run[0] as usize]));
        let phi =
            (cells.clone().map(|(both, first, second)| both * both / (first * second)).sum::<f64>() - 1.0).max(0.0);
        let corrected = |kinds: f64| kinds - (kinds - 1.0).powi(2) / (size - 1.0);
        out.number(match name.as_str() {
            _ if size < 2.0 => f64::NAN,
            "contingency" => (phi / (phi + 1.0)).sqrt(),
            "theilsU" => {
                let entropy: f64 = first.iter().map(|count| (count / size).ln()).sum();
                let given_second: f64 = cells.map(|(both, _, second)| both * (both / second).ln()).sum();
                if entropy == 0.0 { 0.0 } else { 1.0 - given_second / entropy }
            }
            _ if first_kinds.min(second_kinds) == 1.0 => 0.0,
            "cramersV" => (phi / (first_kinds.min(second_kinds) - 1.0)).sqrt(),
            _ => {
                let unbiased = (phi - (first_kinds - 1.0) * (second_kinds - 1.0) / (size - 1.0)).max(0.0);
                (unbiased / (corrected(first_kinds).min(corrected(second_kinds)) - 1.0)).sqrt()
            }
        })
    })
}

/// The arguments are one map; or an array of keys and arrays of values, which may come as one tuple.
fn by_key(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let name = call.name;
    let is_sum = call.name.starts_with("sum");
    let is_filtered = name.contains("Filtered");
    call.parameter_values(is_filtered.into(), is_filtered.into())?;
    let keeps_type = |value_type: &DataType| name.ends_with("Overflow") || value_type.base().as_decimal().is_some();
    let inner = |value_type: &DataType| if is_sum && keeps_type(value_type) { "sumWithOverflow" } else { &name[..3] };
    match call.type_of(0) {
        DataType::Map(_) if !is_filtered => {
            return bind_map(if name.ends_with("Overflow") { "sumWithOverflow" } else { &name[..3] }, call);
        }
        DataType::Tuple(tuple) if call.args.len() == 1 => {
            let field = |number| {
                call.context.call(
                    "tupleElement",
                    vec![call.args[0].clone(), Expr::constant(&Value::UInt(number), DataType::UInt32)],
                )
            };
            call.args = (1..=tuple.elements.len() as u64).map(field).collect::<Result<_>>()?;
        }
        _ => {}
    }
    let element = |at| call.type_of(at).as_array().cloned().ok_or_else(|| call.illegal_type(at, "an array"));
    let types = (0..call.args.len()).map(element).collect::<Result<Vec<_>>>()?;
    if types.len() < 2 {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "{name} takes an array of keys and at least one of values");
    }
    let mut parts = Vec::new();
    let mut results = vec![DataType::array(types[0].base().clone())];
    for (position, value_type) in types[1..].iter().enumerate() {
        let (function, result_type) =
            bind_to_types(inner(value_type), &[], std::slice::from_ref(value_type.base()), call.context)?;
        results.push(DataType::array(result_type.clone()));
        let bound = BoundAggregate { function, args: vec![Expr::input(ColumnId(0), value_type.clone())], result_type };
        parts.push((propagate_nulls(bound).function, position..position + 1));
    }
    let mut entries = keyed(
        types[0].clone(),
        KeyOrder::Ascending,
        combine(parts, |all| Ok(Column::tuple(all.to_vec(), all[0].len()))),
    );
    if let Some(wanted) = call.parameters.first() {
        let test = call.context.call("has", vec![wanted.clone(), Expr::input(ColumnId(0), types[0].clone())])?;
        let program = ExpressionActions::new(&[ColumnId(0)], &[test])?;
        entries = feeding(entries, move |states, groups, args| {
            add_where(states, groups, args, &program.clone().run(&args[..1], groups.rows())?[0].to_mask())
        });
    }

    let function = combine(vec![(over_elements(entries, false), 0..types.len())], move |lists| {
        let entries = lists[0].as_array();
        let [keys, values] = entries.values.as_tuple() else { unreachable!("an entry is a key and a value") };
        // A sum leaves a key out if it has only NULLs, or only zeros that are not nullable.
        let mut kept = vec![0; keys.len()];
        for results in values.as_tuple() {
            let counts = match results.split_nulls() {
                _ if !is_sum => vec![1; keys.len()].into(),
                (_, Some(nulls)) => nulls.iter().map(|null| null ^ 1).collect(),
                _ => results.to_mask(),
            };
            kept.iter_mut().zip(counts.iter()).for_each(|(kept, counts)| *kept |= counts);
        }
        let mut offsets = vec![0];
        entries.ranges().for_each(|range| {
            offsets.push(offsets[offsets.len() - 1] + kept[range].iter().map(|&flag| u32::from(flag)).sum::<u32>())
        });
        let arrays = [keys]
            .into_iter()
            .chain(values.as_tuple())
            .map(|column| Column::array(offsets.clone(), column.split_nulls().0.filter(&kept)));
        Ok(Column::tuple(arrays.collect(), lists[0].len()))
    });
    call.finish(DataType::tuple(results), function)
}
