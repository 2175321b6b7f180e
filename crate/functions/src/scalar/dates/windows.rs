//! The window of time that a moment lies in, as a tuple of its start and its end.

use headrace_columns::{DataType, IntervalKind, Result, bail};

use crate::framework::Call;
use crate::framework::rowwise::name_in;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    for (example, summary) in [
        (
            "tumble(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR)",
            "The start and the end of the window of this length around a time.",
        ),
        ("tumbleStart(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR)", "The start of a `tumble` window."),
        ("tumbleEnd(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR)", "The end of a `tumble` window."),
        (
            "hop(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR, INTERVAL 3 HOUR)",
            "The window of the second length that ends with the time's `tumble` window of the first.",
        ),
        (
            "hopStart(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR, INTERVAL 3 HOUR)",
            "The start of a `hop` window.",
        ),
        ("hopEnd(toDateTime('2024-03-01 10:20:30'), INTERVAL 1 HOUR, INTERVAL 3 HOUR)", "The end of a `hop` window."),
    ] {
        registry.function(name_in(example), 1..=4, bind).doc(summary, example);
    }
}

fn bind(call: &mut Call<'_>) -> Result<Expr> {
    let end = ["Start", "End"].iter().position(|end| call.name().ends_with(end));
    let whole = match end {
        Some(_) if call.args.len() == 1 && call.type_of(0).as_tuple().is_some() => call.args[0].clone(),
        _ => window(call, 1 + usize::from(call.name().starts_with("hop")))?,
    };
    end.map_or(Ok(whole.clone()), |end| call.apply("tupleElement", &[&whole, &Expr::number(end as u64 + 1)]))
}

fn window(call: &mut Call<'_>, intervals: usize) -> Result<Expr> {
    if !(1..=2).contains(&call.args.len().saturating_sub(intervals)) {
        bail!(
            NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
            "The function {} takes a time, {intervals} of intervals, and perhaps a zone",
            call.name()
        );
    }
    call.require(0, |data_type| data_type.time_zone().is_some(), "a time")?;
    call.move_to_zone(0, intervals + 1)?;
    let DataType::Interval(unit) = call.type_of(1) else { return Err(call.illegal_type(1, "an interval")) };
    if call.type_of(intervals) != call.type_of(1) || call.constant(intervals)?.as_i64() < call.constant(1)?.as_i64() {
        bail!(BAD_ARGUMENTS, "The window must have the unit of the hop, and be no shorter");
    }
    let mut start = call.apply("toStartOfInterval", &[&call.args[0], &call.args[1]])?;
    match unit {
        IntervalKind::Day => start = crate::cast(&start, call.args[0].data_type(), call.context)?,
        IntervalKind::Week | IntervalKind::Month | IntervalKind::Quarter | IntervalKind::Year
            if !call.settings().extended_date_range =>
        {
            start = call.apply("toDate", &[&start])?
        }
        _ => {}
    }
    let end = call.apply("plus", &[&start, &call.args[1]])?;
    call.apply("tuple", &[&call.apply("minus", &[&end, &call.args[intervals]])?, &end])
}
