//! Arithmetic on tuples and arrays, element by element.

use headrace_columns::{Column, DataType, Result, bail};

use super::tuples::elements;
use crate::framework::{Call, Kernel};
use crate::{ColumnId, Expr, ExpressionActions, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Tuples");
    for (name, operator, arity, summary, example) in [
        ("tuplePlus", "plus", 2, "Adds tuples by element.", "tuplePlus((1, 2), (3, 4))"),
        ("tupleMinus", "minus", 2, "Subtracts tuples by element.", "tupleMinus((1, 2), (3, 4))"),
        ("tupleMultiply", "multiply", 2, "Multiplies tuples by element.", "tupleMultiply((1, 2), (3, 4))"),
        ("tupleDivide", "divide", 2, "Divides tuples by element.", "tupleDivide((1, 2), (4, 4))"),
        ("tupleModulo", "modulo", 2, "Remainders by element.", "tupleModulo((7, 8), (2, 3))"),
        ("tupleIntDiv", "intDiv", 2, "intDiv by element.", "tupleIntDiv((7, 8), (2, 3))"),
        ("tupleIntDivOrZero", "intDivOrZero", 2, "intDivOrZero by element.", "tupleIntDivOrZero((7, 8), (2, 0))"),
        ("tupleNegate", "negate", 1, "Negates each element.", "tupleNegate((1, -2))"),
        ("tupleMultiplyByNumber", "multiply", 2, "Multiplies each element.", "tupleMultiplyByNumber((1, 2), 3)"),
        ("tupleDivideByNumber", "divide", 2, "Divides each element.", "tupleDivideByNumber((1, 2), 4)"),
        ("tupleModuloByNumber", "modulo", 2, "The remainder of each element.", "tupleModuloByNumber((7, 8), 3)"),
        ("tupleIntDivByNumber", "intDiv", 2, "intDiv of each element.", "tupleIntDivByNumber((7, 8), 3)"),
        (
            "tupleIntDivOrZeroByNumber",
            "intDivOrZero",
            2,
            "intDivOrZero of each element.",
            "tupleIntDivOrZeroByNumber((7, 8), 0)",
        ),
    ] {
        let definition = registry.function(name, arity..=arity, move |call| {
            call.require(0, |data_type| data_type.as_tuple().is_some(), "a tuple")?;
            tuples(call, operator)
        });
        match name {
            "tuplePlus" => definition.alias("vectorSum"),
            "tupleMinus" => definition.alias("vectorDifference"),
            _ => definition,
        }
        .doc(summary, example);
    }
}

pub(super) fn is_container(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Tuple(_) | DataType::Array(_))
}

/// The call's own operator on each element. A number beside a container goes with each element of a product.
pub(super) fn operator(call: &mut Call<'_>) -> Result<Expr> {
    let types = call.types();
    let is_sum = matches!(call.name(), "plus" | "minus");
    let is_scaled = !is_sum && (is_container(&types[0]) || call.name() == "multiply");
    if !is_scaled && !types.iter().all(is_container) {
        return Err(call.illegal_types());
    }
    if types.iter().any(|data_type| data_type.as_array().is_some()) {
        return arrays(call);
    }
    match (call.name(), types.iter().position(|data_type| data_type.as_tuple().is_none())) {
        ("multiply", None) => call.context.call("dotProduct", call.args.clone()),
        ("divide", None) => Err(call.illegal_types()),
        (name, Some(number)) if call.args[number].data_type().is_nullable() => {
            call.apply("if", &[&call.apply("isNull", &[&call.args[number]])?, &Expr::null(), &tuples(call, name)?])
        }
        (name, _) => tuples(call, name),
    }
}

fn tuples(call: &Call<'_>, operator: &str) -> Result<Expr> {
    let is_tuple = |position: &usize| call.type_of(*position).as_tuple().is_some();
    let mut rows: Vec<Vec<Expr>> = Vec::new();
    for (seen, position) in (0..call.args.len()).filter(is_tuple).enumerate() {
        let elements = elements(call, position)?;
        if seen > 0 && elements.len() != rows.len() {
            bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The tuples of {} differ in length", call.name());
        }
        rows.resize(elements.len(), call.args.clone());
        rows.iter_mut().zip(elements).for_each(|(args, element)| args[position] = element);
    }
    let results = rows.into_iter().map(|args| call.context.call(operator, args)).collect::<Result<_>>()?;
    call.context.call("tuple", results)
}

fn arrays(call: &Call<'_>) -> Result<Expr> {
    let ids: Vec<ColumnId> = (0..call.args.len() as u32).map(ColumnId).collect();
    let input =
        |(data_type, &id): (&DataType, &ColumnId)| Expr::input(id, data_type.as_array().unwrap_or(data_type).clone());
    let body = call.context.call(call.name(), call.types().iter().zip(&ids).map(input).collect())?;
    let program = ExpressionActions::new(&ids, std::slice::from_ref(&body))?;
    let kernel = Kernel::new(move |args, _| {
        let shape = args[usize::from(!matches!(args[0], Column::Array(_)))].as_array();
        let values_of = |arg: &Column| match arg {
            Column::Array(array) if *array.offsets == *shape.offsets => Ok(array.values.clone()),
            Column::Array(_) => bail!(SIZES_OF_ARRAYS_DONT_MATCH, "Arithmetic needs arrays of equal length"),
            number => Ok(number.take(&shape.owner_rows())),
        };
        let inputs: Vec<Column> = args.iter().map(values_of).collect::<Result<_>>()?;
        Ok(Column::array(shape.offsets.clone(), program.clone().run(&inputs, shape.values.len())?.remove(0)))
    });
    call.finish(DataType::array(body.data_type().clone()), kernel)
}
