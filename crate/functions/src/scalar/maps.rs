//! Functions of maps. A map is kept as an array of (key, value) tuples, so most are array functions in disguise.

use headrace_columns::{Column, ColumnBuilder, DataType, MapType, Result, Value, bail, common_type, error};

use super::arrays::{element_parameters, element_type};
use crate::framework::rowwise::name_in;
use crate::framework::{Call, Kernel};
use crate::{ColumnId, Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Maps");
    registry
        .function("map", 0.., construct)
        .handles_nulls()
        .sees_low_cardinality()
        .doc("A map of keys and values in turn.", "map('a', 1, 'b', 2)");
    registry
        .function("mapFromArrays", 2..=2, |call| {
            let list = |arg: &Expr| {
                arg.data_type().as_map().map_or(arg.clone(), |map| arg.retyped(DataType::array(map.entry())))
            };
            call.args = call.args.iter().map(list).collect();
            call.cast(0, &DataType::array(element_type(call, 0)?.base().clone()))?;
            as_map(&call.context.call("arrayZip", call.args.clone())?)
        })
        .alias("MAP_FROM_ARRAYS")
        .doc("A map of an array of keys and an array of values.", "mapFromArrays(['a'], [1])");
    registry.function("mapKeys", 1..=1, |call| side(call, 0)).doc("The keys.", "mapKeys(map('a', 1))");
    registry.function("mapValues", 1..=1, |call| side(call, 1)).doc("The values.", "mapValues(map('a', 1))");
    registry
        .function("mapEntries", 1..=1, |call| {
            let MapType { key, value } = map_type(call, 0)?;
            let entry = DataType::named_tuple(vec!["key".into(), "value".into()], vec![key, value]);
            Ok(call.args[0].retyped(DataType::array(entry)))
        })
        .doc("The (key, value) tuples.", "mapEntries(map('a', 1))");
    let has = |call: &mut Call<'_>, field| call.apply("has", &[&side(call, field)?, &call.args[1]]);
    registry
        .function("mapContainsKey", 2..=2, move |call| has(call, 0))
        .alias("mapContains")
        .handles_nulls()
        .doc("Whether the map has the key.", "mapContainsKey(map('a', 1), 'a')");
    registry
        .function("mapContainsValue", 2..=2, move |call| has(call, 1))
        .handles_nulls()
        .doc("Whether the map has the value.", "mapContainsValue(map('a', 1), 1)");
    registry
        .function("mapContainsKeyValue", 3..=3, |call| {
            call.apply("has", &[&entries(call, 0)?, &call.context.call("tuple", call.args[1..].to_vec())?])
        })
        .handles_nulls()
        .doc("Whether the map has the key with that value.", "mapContainsKeyValue(map('a', 1), 'a', 1)");
    for (example, summary) in [
        ("mapContainsKeyLike(map('ab', 1), 'a%')", "Whether a key fits the LIKE pattern."),
        ("mapContainsValueLike(map(1, 'ab'), 'a%')", "Whether a value fits the LIKE pattern."),
        ("mapExtractKeyLike(map('ab', 1), 'a%')", "The entries whose key fits the LIKE pattern."),
        ("mapExtractValueLike(map(1, 'ab'), 'a%')", "The entries whose value fits the LIKE pattern."),
    ] {
        let bind = |call: &mut Call<'_>| {
            let field = usize::from(call.name().contains("Value"));
            let test = lambda(call, &|entry| call.apply("like", &[&entry[field], &call.args[1]]))?;
            call.apply(
                if call.name().contains("Contains") { "mapExists" } else { "mapFilter" },
                &[&test, &call.args[0]],
            )
        };
        registry.function(name_in(example), 2..=2, bind).doc(summary, example);
    }
    registry
        .function("mapRemove", 2..=2, |call| {
            let test = lambda(call, &|entry| call.apply("notEquals", &[&entry[0], &call.args[1]]))?;
            call.apply("mapFilter", &[&test, &call.args[0]])
        })
        .doc("Without the key.", "mapRemove(map('a', 1), 'a')");
    registry
        .function("mapConcat", 1.., |call| {
            let lists = (0..call.args.len()).map(|position| entries(call, position)).collect::<Result<_>>()?;
            as_map(&call.context.call("arrayConcat", lists)?)
        })
        .doc("The entries of all maps, repeated keys included.", "mapConcat(map('a', 1), map('b', 2))");
    registry
        .function("mapUpdate", 2..=2, |call| {
            let is_kept = lambda(call, &|entry| call.apply("notHas", &[&call.args[1], &entry[0]]))?;
            call.apply("mapConcat", &[&call.apply("mapFilter", &[&is_kept, &call.args[0]])?, &call.args[1]])
        })
        .doc(
            "The first map, with the entries of the second in place of its own.",
            "mapUpdate(map('a', 1), map('a', 2))",
        );
    for (example, on_arrays, summary) in [
        ("mapApply((k, v) -> (k, v + 1), map('a', 1))", "arrayMap", "A map of the lambda's (key, value) tuples."),
        ("mapFilter((k, v) -> v > 1, map('a', 1))", "arrayFilter", "The entries that pass the test."),
        ("mapExists((k, v) -> v > 1, map('a', 1))", "arrayExists", "Whether any entry passes the test."),
        ("mapAll((k, v) -> v > 1, map('a', 1))", "arrayAll", "Whether every entry passes the test."),
        ("mapSort(map('b', 1, 'a', 2))", "arraySort", "Sorted by key, or by the lambda's values."),
        ("mapReverseSort(map('a', 1, 'b', 2))", "arrayReverseSort", "`mapSort`, descending."),
        ("mapPartialSort((k, v) -> v, 1, map('a', 2, 'b', 1))", "arrayPartialSort", "With the first N entries sorted."),
        (
            "mapPartialReverseSort((k, v) -> v, 1, map('a', 1))",
            "arrayPartialReverseSort",
            "`mapPartialSort`, descending.",
        ),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let last = call.args.len() - 1;
            call.args[last] = entries(call, last)?;
            let result = call.context.call(on_arrays, call.args.clone())?;
            if result.data_type().as_array().is_some() { as_map(&result) } else { Ok(result) }
        };
        registry.function(name_in(example), 1..=3, bind).doc(summary, example).takes_lambda(|types, count| {
            let map = types.last().and_then(DataType::as_map);
            let map = map.ok_or_else(|| error!(ILLEGAL_TYPE_OF_ARGUMENT, "The last argument must be a map"))?;
            element_parameters(&[DataType::array(map.entry())], count)
        });
    }
    registry.function("mapAdd", 2.., add).doc("The sum of the values of each key.", "mapAdd(map('a', 1), map('a', 2))");
    registry
        .function("mapSubtract", 2.., add)
        .doc("The first map's values minus the others', by key.", "mapSubtract(map('a', -1), map('a', -2))");
    registry
        .function("mapPopulateSeries", 1..=3, populate_series)
        .doc("Adds the missing integer keys, up to an optional last one.", "mapPopulateSeries(map(1, 10, 3, 30))");
}

fn map_type(call: &Call<'_>, position: usize) -> Result<MapType> {
    let map_type = call.type_of(position);
    let map = map_type.as_map().ok_or_else(|| call.illegal_type(position, "a map"))?;
    Ok(MapType { key: map.key.clone(), value: map.value.clone() })
}

fn entries(call: &Call<'_>, position: usize) -> Result<Expr> {
    Ok(call.args[position].retyped(DataType::array(map_type(call, position)?.entry())))
}

fn as_map(entries: &Expr) -> Result<Expr> {
    match entries.data_type().as_array().and_then(DataType::as_tuple).map(|entry| &entry.elements[..]) {
        Some([key, _]) if key.is_nullable() => bail!(BAD_ARGUMENTS, "The key of a map cannot be {key}"),
        Some([key, value]) => Ok(entries.retyped(DataType::map(key.clone(), value.clone()))),
        _ => bail!(BAD_ARGUMENTS, "A map is made of (key, value) tuples, not of {}", entries.data_type()),
    }
}

/// A lambda over the entries of the first argument. Its parameters are ones that no lambda in SQL text gets.
fn lambda(call: &Call<'_>, body: &dyn Fn(&[Expr; 2]) -> Result<Expr>) -> Result<Expr> {
    let map = map_type(call, 0)?;
    let ids = [0, 1].map(|offset| ColumnId::parameter((1 << 20) + offset));
    Ok(Expr::lambda(ids.to_vec(), body(&[Expr::input(ids[0], map.key), Expr::input(ids[1], map.value)])?))
}

fn construct(call: &mut Call<'_>) -> Result<Expr> {
    if call.args.len() % 2 == 1 {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function map takes an even number of arguments");
    }
    let list = |first| call.context.call("array", call.args.iter().skip(first).step_by(2).cloned().collect());
    let (keys, values) = (list(0)?, list(1)?);
    let map = as_map(&call.apply("arrayZip", &[&keys, &values])?)?;
    // Zipping drops LowCardinality.
    let typed = keys.data_type().as_array().zip(values.data_type().as_array());
    Ok(typed.map_or(map.clone(), |(key, value)| map.retyped(DataType::map(key.clone(), value.clone()))))
}

fn side(call: &Call<'_>, field: usize) -> Result<Expr> {
    let MapType { key, value } = map_type(call, 0)?;
    let kernel = Kernel::new(move |args, _| {
        let entries = args[0].as_array();
        Ok(Column::array(entries.offsets.clone(), entries.values.as_tuple()[field].clone()))
    });
    let (name, element) = if field == 0 { ("mapKeys", key) } else { ("mapValues", value) };
    Expr::call(name, call.args[..1].to_vec(), DataType::array(element), kernel)
}

fn as_two_arrays(call: &Call<'_>, map: &Expr) -> Result<Expr> {
    call.apply("tuple", &[&call.apply("mapKeys", &[map])?, &call.apply("mapValues", &[map])?])
}

/// The arguments are maps, or tuples of an array of keys and an array of values.
fn add(call: &mut Call<'_>) -> Result<Expr> {
    let are_tuples = call.type_of(0).as_tuple().is_some();
    let mut values = Vec::new();
    for position in 0..call.args.len() {
        if are_tuples {
            let field = |number| {
                call.apply(
                    "tupleElement",
                    &[&call.args[position], &Expr::constant(&Value::UInt(number), DataType::UInt8)],
                )
            };
            call.args[position] = call.apply("mapFromArrays", &[&field(1)?, &field(2)?])?;
        }
        values.extend(crate::aggregate::sum_type(&map_type(call, position)?.value));
    }
    if values.len() < call.args.len() || values.iter().any(|data_type| data_type.is_float() != values[0].is_float()) {
        return Err(call.illegal_types());
    }
    let value = match common_type(&values) {
        Ok(common) if !values[0].is_native_number() => common,
        _ => values[0].clone(),
    };
    let maps = call.args.clone();
    let mut terms = Vec::new();
    for (position, map) in maps.iter().enumerate() {
        call.args = vec![map.clone()];
        let is_negated = position > 0 && call.name() == "mapSubtract";
        let term = lambda(call, &|[key, given]| {
            let addend = crate::casts::cast_wrapping(given, &value, call.context)?;
            let addend = if is_negated {
                crate::casts::cast_wrapping(&call.apply("negate", &[&addend])?, &value, call.context)?
            } else {
                addend
            };
            call.apply("tuple", &[key, &addend])
        })?;
        terms.push(call.apply("mapApply", &[&term, map])?);
    }
    let sums = call.apply("arrayReduce", &[&Expr::string("sumMap"), &call.context.call("array", terms)?])?;
    if are_tuples { as_two_arrays(call, &sums) } else { Ok(sums) }
}

fn populate_series(call: &mut Call<'_>) -> Result<Expr> {
    const MAX_SIZE: i128 = 1 << 28;
    let are_arrays = call.type_of(0).as_array().is_some() && call.args.len() > 1;
    if are_arrays {
        let map = call.context.call("mapFromArrays", call.args[..2].to_vec())?;
        call.args.splice(..2, [map]);
    }
    let map = map_type(call, 0)?;
    if !map.key.is_integer() || call.args.len() > 2 || !call.types()[1..].iter().all(DataType::is_integer) {
        return Err(call.illegal_types());
    }
    let filled = call.by_row(call.type_of(0), move |row, out| {
        let (entries, range) = row.elements(0);
        let [keys, values] = entries.as_tuple() else { unreachable!("an entry is a key and a value") };
        let known: Vec<i128> = range.clone().map(|at| keys.value(at).as_i128().unwrap_or(i128::MAX)).collect();
        let (Some(&first), Some(&last)) = (known.iter().min(), known.iter().max()) else { return Ok(()) };
        let last = row.args.get(1).and_then(|given| given.value(row.number).as_i128()).unwrap_or(last);
        if last.saturating_sub(first) >= MAX_SIZE {
            bail!(TOO_LARGE_ARRAY_SIZE, "mapPopulateSeries may make at most {MAX_SIZE} entries");
        }
        let mut sources = vec![Column::NO_ROW; (last - first + 1).max(0) as usize];
        for (key, at) in known.into_iter().zip(range).rev().filter(|&(key, _)| key <= last) {
            sources[(key - first) as usize] = at as u32;
        }
        let mut series = ColumnBuilder::new(&map.key);
        (first..=last).for_each(|key| series.push_value(&Value::WideInt(key.into())));
        out.inner()
            .append(&Column::tuple(vec![series.finish(), values.take_or_default(&sources, &map.value)], sources.len()));
        Ok(())
    })?;
    if are_arrays { as_two_arrays(call, &filled) } else { Ok(filled) }
}
