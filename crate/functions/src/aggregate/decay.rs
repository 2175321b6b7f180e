//! Aggregates of a series in which a value counts for less the longer before the latest it came.

use headrace_columns::{Column, DataType, Result, bail};

use super::persist::Persist;
use super::states::Accumulator;
use super::{AggregateCall, BoundAggregate, Groups};
use crate::framework::rowwise::name_in;
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Sum,
    Count,
    Avg,
    Max,
}

pub(super) fn register(registry: &mut Registry) {
    for (wanted, example, summary) in [
        (
            Wanted::Sum,
            "SELECT exponentialTimeDecayedSum(1)(1, number * 1000) FROM numbers(3)",
            "The sum of values at times. Each shrinks by e in the parameter's time.",
        ),
        (
            Wanted::Count,
            "SELECT exponentialTimeDecayedCount(1)(number * 1000) FROM numbers(3)",
            "The count of times, which decays so.",
        ),
        (
            Wanted::Avg,
            "SELECT exponentialTimeDecayedAvg(1)(5, number) FROM numbers(3)",
            "The mean, with weights that decay so.",
        ),
        (
            Wanted::Max,
            "SELECT exponentialTimeDecayedMax(1)(5, number) FROM numbers(3)",
            "The greatest of values that decay so.",
        ),
    ] {
        let arity = if wanted == Wanted::Count { 1 } else { 2 };
        registry
            .aggregate(name_in(&example["SELECT ".len()..]), arity..=arity, move |call| bind(call, wanted))
            .doc(summary, example);
    }
}

fn bind(call: &mut AggregateCall<'_>, wanted: Wanted) -> Result<BoundAggregate> {
    let Some(length) = call.parameter_values(1, 1)?[0].as_f64().filter(|length| *length > 0.0) else {
        bail!(BAD_ARGUMENTS, "The parameter of {} must be a positive number", call.name);
    };
    if wanted == Wanted::Count {
        call.args.insert(0, Expr::flag(true));
    }
    call.cast_to_floats(0..2)?;
    call.finish(DataType::Float64, Decay { length, wanted }.into_function())
}

struct Decay {
    length: f64,
    wanted: Wanted,
}

/// As of `time`. It is empty while its weight is 0.
#[derive(Clone, Copy, Default)]
struct State {
    time: f64,
    value: f64,
    weight: f64,
}

impl Persist for State {
    fn write(&self, out: &mut Vec<u8>) {
        [self.time, self.value, self.weight].iter().for_each(|number| number.write(out));
    }

    fn read(input: &mut &[u8]) -> Result<State> {
        Ok(State { time: f64::read(input)?, value: f64::read(input)?, weight: f64::read(input)? })
    }
}

impl Accumulator for Decay {
    type State = State;

    fn add(&self, states: &mut [State], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let (values, times) = (args[0].flat(), args[1].flat());
        for (row, (&value, &time)) in values.as_slice::<f64>().iter().zip(times.as_slice()).enumerate() {
            self.merge(&mut states[groups.at(row)], State { time, value, weight: 1.0 });
        }
        Ok(())
    }

    fn merge(&self, state: &mut State, other: State) {
        let (earlier, later) = if state.time <= other.time { (*state, other) } else { (other, *state) };
        if earlier.weight == 0.0 || later.weight == 0.0 {
            return *state = if later.weight == 0.0 { earlier } else { later };
        }
        let factor = libm::exp((earlier.time - later.time) / self.length);
        let value = if self.wanted == Wanted::Max {
            later.value.max(earlier.value * factor)
        } else {
            later.value + earlier.value * factor
        };
        *state = State { time: later.time, value, weight: later.weight + earlier.weight * factor };
    }

    fn results(&self, states: &[State]) -> Result<Column> {
        Ok(states
            .iter()
            .map(|state| if self.wanted == Wanted::Avg { state.value / state.weight } else { state.value })
            .collect())
    }
}
