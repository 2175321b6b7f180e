//! Bitwise and logical aggregates.

use headrace_columns::{Column, NumberKind, Result};

use super::min_max::{Pick, picking};
use super::states::Accumulator;
use super::{AggregateCall, Groups};
use crate::Registry;
use crate::framework::rowwise::name_in;
use crate::numeric::{convert, to_vec};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: bits");
    let table: [(_, _, Operation); _] = [
        ("groupBitAnd(arrayJoin([3, 6]))", ["BIT_AND", "bitwise_and_agg"], |a, b| a & b),
        ("groupBitOr(arrayJoin([3, 6]))", ["BIT_OR", "bitwise_or_agg"], |a, b| a | b),
        ("groupBitXor(arrayJoin([3, 6]))", ["BIT_XOR", "bitwise_xor_agg"], |a, b| a ^ b),
    ];
    for (example, [short, long], operation) in table {
        let bind = move |call: &mut AggregateCall<'_>| {
            let arg_type = call.require(
                0,
                |data_type| data_type.is_integer() && data_type.is_native_number(),
                "an integer of up to 64 bits",
            )?;
            let kind = arg_type.number_kind().unwrap_or(NumberKind::U64);
            let empty = if short == "BIT_AND" { u64::MAX } else { 0 };
            call.finish(arg_type, Bits { operation, kind, empty }.into_function())
        };
        let definition =
            registry.aggregate(name_in(example), 1..=1, bind).alias(short).any_case().alias(long).any_case();
        definition.doc("The bitwise operation, over all values.", example);
    }
    for (example, pick, summary) in [
        ("bool_and(true)", Pick::Least, "Whether all are true."),
        ("bool_or(true)", Pick::Greatest, "Whether any is true."),
    ] {
        let bind = move |call: &mut AggregateCall<'_>| call.finish(call.type_of(0), picking(pick, &call.type_of(0)));
        let definition = registry.aggregate(name_in(example), 1..=1, bind).any_case().doc(summary, example);
        if pick == Pick::Least {
            definition.alias("every").any_case();
        }
    }
}

type Operation = fn(u64, u64) -> u64;

struct Bits {
    operation: Operation,
    kind: NumberKind,
    empty: u64,
}

impl Accumulator for Bits {
    type State = Option<u64>;

    fn add(&self, states: &mut [Option<u64>], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let values = to_vec::<u64>(&args[0].flat()).into_iter().enumerate();
        values.for_each(|(row, value)| self.merge(&mut states[groups.at(row)], Some(value)));
        Ok(())
    }

    fn merge(&self, state: &mut Option<u64>, later: Option<u64>) {
        *state = later.map(|later| (self.operation)(state.unwrap_or(self.empty), later)).or(*state);
    }

    fn results(&self, states: &[Option<u64>]) -> Result<Column> {
        Ok(convert(&states.iter().map(|state| state.unwrap_or(self.empty)).collect(), self.kind))
    }
}
