//! What the Dynamic and JSON values of a group hold: their types and their paths.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use headrace_columns::{Column, DataType, Result, Value};

use super::states::combine;
use super::{AggregateCall, BoundAggregate, bind_aggregate};
use crate::Registry;
use crate::framework::rowwise::{each_row, strings_type};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: JSON and Dynamic");
    registry
        .aggregate("distinctDynamicTypes", 1..=1, |call| {
            sorted_distinct(call, "dynamicType", "groupUniqArray", strings_type(), |names, range| {
                Value::Array(sorted(names, range).into_iter().filter(|name| *name != b"None").map(text).collect())
            })
        })
        .doc("The types of the values, in order.", "SELECT distinctDynamicTypes(number::Dynamic) FROM numbers(3)");
    registry
        .aggregate("distinctJSONPaths", 1..=1, |call| {
            sorted_distinct(call, "JSONAllPaths", "groupUniqArrayArray", strings_type(), |paths, range| {
                Value::Array(sorted(paths, range).into_iter().map(text).collect())
            })
        })
        .doc("The paths of the values, in order.", r#"SELECT distinctJSONPaths('{"a":1}'::JSON)"#);
    registry
        .aggregate("distinctJSONPathsAndTypes", 1..=1, |call| {
            sorted_distinct(
                call,
                "JSONAllPathsWithTypes",
                "groupUniqArrayArray",
                DataType::map(DataType::String, strings_type()),
                |pairs, range| {
                    let mut types: BTreeMap<&[u8], BTreeSet<&[u8]>> = BTreeMap::new();
                    for at in range {
                        types
                            .entry(pairs.as_tuple()[0].string_at(at))
                            .or_default()
                            .insert(pairs.as_tuple()[1].string_at(at));
                    }
                    let entry = |(path, types): (&[u8], BTreeSet<&[u8]>)| {
                        Value::Tuple(vec![text(path), Value::Array(types.into_iter().map(text).collect())])
                    };
                    Value::Array(types.into_iter().map(entry).collect())
                },
            )
        })
        .doc("A map from each path to the types that it has.", r#"SELECT distinctJSONPathsAndTypes('{"a":1}'::JSON)"#);
}

fn text(bytes: &[u8]) -> Value {
    Value::String(bytes.into())
}

fn sorted(strings: &Column, range: Range<usize>) -> BTreeSet<&[u8]> {
    range.map(|at| strings.string_at(at)).collect()
}

/// `finish` gets the distinct items that the function `items` finds in a group's values.
fn sorted_distinct(
    call: &AggregateCall<'_>,
    items: &str,
    gathering: &str,
    result: DataType,
    finish: fn(&Column, Range<usize>) -> Value,
) -> Result<BoundAggregate> {
    let items = call.context.call(items, call.args.clone())?;
    let items = items.data_type().as_map().map_or(items.clone(), |map| items.retyped(DataType::array(map.entry())));
    let gathered = bind_aggregate(gathering, &[], vec![items], call.context)?;
    let result_type = result.clone();
    let function = combine(vec![(gathered.function, 0..gathered.args.len())], move |groups| {
        each_row(&result_type, groups, groups[0].len(), &mut |row, out| {
            out.0.push_value(&finish(row.elements(0).0, row.elements(0).1));
            Ok(())
        })
    });
    Ok(BoundAggregate { function, args: gathered.args, result_type: result })
}
