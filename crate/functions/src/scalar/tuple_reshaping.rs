//! Joining tuples, flattening them and listing their elements.

use headrace_columns::{DataType, Result, Value, bail};

use crate::framework::Call;
use crate::framework::rowwise::strings_type;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Tuples");
    registry
        .function("tupleHammingDistance", 2..=2, |call| reduce_terms(call, "plus", pairwise(call, "notEquals")?))
        .doc("How many elements differ.", "tupleHammingDistance((1, 2), (1, 3))");
    registry
        .function("tupleConcat", 1.., |call| {
            let all = (0..call.args.len()).map(|position| fields(call, position)).collect::<Result<Vec<_>>>()?;
            call.context.call("tuple", all.concat())
        })
        .doc("The elements of all tuples.", "tupleConcat((1, 2), ('a', 'b'))");
    registry
        .function("tupleNames", 1..=1, |call| {
            let names = names(call, 0)?.iter().map(|name| name.as_str().into()).collect();
            Ok(Expr::constant(&Value::Array(names), strings_type()))
        })
        .doc("The names of the elements, or their numbers.", "tupleNames((1, 2))");
    registry
        .function("tupleToNameValuePairs", 1..=1, |call| {
            let fields = fields(call, 0)?;
            if fields.is_empty() || fields.iter().any(|field| field.data_type() != fields[0].data_type()) {
                return Err(call.illegal_type(0, "a tuple whose elements have one type"));
            }
            call.apply(
                "arrayZip",
                &[&call.apply("tupleNames", &[&call.args[0]])?, &call.context.call("array", fields)?],
            )
        })
        .doc("An array of (name, value).", "tupleToNameValuePairs((1, 2))");
    registry
        .function("flattenTuple", 1..=1, |call| {
            let (names, leaves): (Vec<String>, Vec<Expr>) = leaves(call, "")?.into_iter().unzip();
            let types = leaves.iter().map(|leaf| leaf.data_type().clone()).collect();
            Ok(call.context.call("tuple", leaves)?.retyped(DataType::named_tuple(names, types)))
        })
        .doc(
            "Lifts the elements of nested named tuples.",
            "flattenTuple(CAST((1, (2, 3)), 'Tuple(a Int8, b Tuple(c Int8, d Int8))'))",
        );
}

fn names(call: &Call<'_>, position: usize) -> Result<Vec<String>> {
    let arg_type = call.type_of(position);
    let tuple = arg_type.as_tuple().ok_or_else(|| call.illegal_type(position, "a tuple"))?;
    Ok(tuple.names.clone().unwrap_or_else(|| (1..=tuple.elements.len()).map(|number| number.to_string()).collect()))
}

pub(super) fn fields(call: &Call<'_>, position: usize) -> Result<Vec<Expr>> {
    if call.args[position].data_type().is_nullable() {
        bail!(NOT_IMPLEMENTED, "{} of a nullable tuple is not implemented", call.name());
    }
    let field = |number| {
        call.apply("tupleElement", &[&call.args[position], &Expr::constant(&Value::UInt(number), DataType::UInt32)])
    };
    (1..=names(call, position)?.len() as u64).map(field).collect()
}

/// Applies an operator across the arguments, element by element.
pub(super) fn pairwise(call: &Call<'_>, operator: &str) -> Result<Vec<Expr>> {
    (1..call.args.len()).try_fold(fields(call, 0)?, |left, position| {
        let right = fields(call, position)?;
        if left.len() != right.len() {
            return Err(call.illegal_types());
        }
        left.iter().zip(&right).map(|(a, b)| call.apply(operator, &[a, b])).collect()
    })
}

pub(super) fn reduce_terms(call: &Call<'_>, operator: &str, terms: Vec<Expr>) -> Result<Expr> {
    let Some((first, rest)) = terms.split_first() else { return Ok(Expr::flag(false)) };
    rest.iter().try_fold(first.clone(), |sum, term| call.apply(operator, &[&sum, term]))
}

fn leaves(call: &mut Call<'_>, prefix: &str) -> Result<Vec<(String, Expr)>> {
    if prefix.is_empty() && call.type_of(0).as_tuple().is_none_or(|tuple| tuple.names.is_none()) {
        return Err(call.illegal_type(0, "a named tuple"));
    }
    let mut all = Vec::new();
    for (name, field) in names(call, 0)?.into_iter().zip(fields(call, 0)?) {
        match field.data_type() {
            DataType::Tuple(inner) if !inner.elements.is_empty() => {
                call.args[0] = field;
                all.extend(leaves(call, &format!("{prefix}{name}."))?);
            }
            field_type
                if field_type
                    .contains(&|inner| inner.as_array().is_some_and(|element| element.as_tuple().is_some())) =>
            {
                bail!(NOT_IMPLEMENTED, "flattenTuple of arrays of tuples is not implemented")
            }
            field_type if field_type.base().as_tuple().is_some() && field_type.is_nullable() => {
                bail!(NOT_IMPLEMENTED, "flattenTuple of a nullable tuple inside another is not implemented")
            }
            _ => all.push((format!("{prefix}{name}"), field)),
        }
    }
    Ok(all)
}
