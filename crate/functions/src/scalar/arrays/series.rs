//! Arrays of evenly spaced numbers or times.

use headrace_columns::{Column, DataType, IntervalKind, Result, Value, bail, watch};

use crate::framework::{Call, Kernel};
use crate::{ColumnId, Expr, ExpressionActions, Registry, cast};

const MAX_ELEMENTS: usize = 500_000_000;

pub(super) fn register(registry: &mut Registry) {
    registry.function("generate_series", 2..=3, bind).any_case().doc(
        "The numbers or times from a start up to a stop, in steps. In FROM it gives them as rows.",
        "generate_series(10, 0, -5)",
    );
}

fn bind(call: &mut Call<'_>) -> Result<Expr> {
    let is_of_times = call.types()[..2].iter().any(DataType::is_temporal);
    let element = if is_of_times { DataType::DateTime64(6, call.zone(0, 3)?) } else { DataType::Int64 };
    if call.args.len() == 2 && !is_of_times {
        call.args.push(Expr::constant(&Value::Int(1), DataType::Int64));
    }
    let is_interval = |part: &DataType| matches!(part, DataType::Interval(_));
    let is_valid = match is_of_times {
        true => call.args.len() == 3 && call.type_of(2).contains(&is_interval),
        false => call.types().iter().all(DataType::is_integer),
    };
    if !is_valid {
        return Err(call.illegal_types());
    }
    (0..if is_of_times { 2 } else { 3 }).try_for_each(|position| call.cast(position, &element))?;
    let step = call.type_of(2);
    let ids = [ColumnId(0), ColumnId(1)];
    let next = call.apply("plus", &[&Expr::input(ids[0], element.clone()), &Expr::input(ids[1], step.clone())])?;
    let advance = ExpressionActions::new(&ids, &[cast(&next, &element, call.context)?])?;
    // Months differ in length, and so do the days of a zone that changes its clocks.
    let is_uneven = step.contains(&|part| matches!(part, DataType::Interval(unit) if *unit >= IntervalKind::Month))
        || element.time_zone().is_some_and(|zone| zone.fixed_offset().is_none());
    let kernel = Kernel::new(move |args, rows| {
        let mut advance = advance.clone();
        let mut offsets = vec![0];
        let mut values = Vec::new();
        let seconds = advance.run(&[args[0].clone(), args[2].clone()], rows)?[0].flat();
        for row in 0..rows {
            let [start, stop, second] = [&args[0], &args[1], &seconds].map(|column| column.as_slice::<i64>()[row]);
            let Some(distance) = second.checked_sub(start).filter(|&distance| distance != 0) else {
                bail!(BAD_ARGUMENTS, "The step of generate_series must not be 0");
            };
            let span = i128::from(stop) - i128::from(start);
            if values.len() as i128 + span / i128::from(distance) > MAX_ELEMENTS as i128 {
                bail!(
                    TOO_LARGE_ARRAY_SIZE,
                    "The function generate_series would make more than {MAX_ELEMENTS} elements"
                );
            }
            let mut next = Some(start);
            while let Some(value) = next.filter(|&value| if distance > 0 { value <= stop } else { value >= stop }) {
                values.push(value);
                next = value.checked_add(distance);
                if is_uneven {
                    watch::check()?;
                    next = Some(
                        advance.run(&[vec![value].into(), args[2].slice(row, 1)], 1)?[0].flat().as_slice::<i64>()[0],
                    );
                }
            }
            offsets.push(values.len() as u32);
        }
        Ok(Column::array(offsets, values.into()))
    });
    call.finish(DataType::array(element), kernel)
}
