//! Aggregates that pick one row of each group: the least, the greatest, the first or the last.

use headrace_columns::{
    Column, ColumnBuilder, DataType, NumberColumn, NumberKind, Primitive, Result, binary, with_number,
};

use super::persist::Persist;
use super::states::{Accumulator, Function, combine};
use super::{AggregateCall, BoundAggregate, Groups};
use crate::Registry;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pick {
    Least,
    Greatest,
    First,
    Last,
}

pub(super) fn register(registry: &mut Registry) {
    use Pick::*;
    let mut add = |name, pick, summary, example| {
        registry.family("Aggregates: picking a row");
        let definition = registry.aggregate(name, 1..=1, move |call| {
            let arg_type = if name.ends_with("Nulls") { call.args[0].data_type().clone() } else { call.type_of(0) };
            if matches!(pick, Least | Greatest) && matches!(arg_type, DataType::AggregateFunction(_)) {
                return Err(call.illegal_type(0, "of a type that has an order"));
            }
            call.finish(arg_type.clone(), picking_in(call, pick, &arg_type))
        });
        match definition.doc(summary, example).name {
            "any" => definition.alias("any_value").any_case().alias("first_value").any_case(),
            "min" | "max" => definition.any_case().merged_by(name),
            "anyLast" => definition.alias("last_value").any_case(),
            "anyRespectNulls" => (definition.handles_nulls().alias("any_respect_nulls").alias("anyValueRespectNulls"))
                .alias("first")
                .any_case()
                .alias("firstValueRespectNulls")
                .alias("first_value_respect_nulls")
                .any_case()
                .alias("any_value_respect_nulls")
                .any_case(),
            "anyLastRespectNulls" => (definition.handles_nulls().alias("anyLast_respect_nulls"))
                .alias("last")
                .any_case()
                .alias("lastValueRespectNulls")
                .alias("last_value_respect_nulls")
                .any_case(),
            _ => definition.any_case(),
        };
    };
    add("min", Least, "The least value.", "SELECT min(number) FROM numbers(5)");
    add("max", Greatest, "The greatest value.", "SELECT max(number) FROM numbers(5)");
    add("any", First, "The first value met that is not NULL.", "SELECT any(number) FROM numbers(5)");
    add("anyLast", Last, "The last value met that is not NULL.", "SELECT anyLast(number) FROM numbers(5)");
    add("anyRespectNulls", First, "The first value met, even NULL.", "SELECT anyRespectNulls(arrayJoin([NULL, 1]))");
    add(
        "anyLastRespectNulls",
        Last,
        "The last value met, even NULL.",
        "SELECT anyLastRespectNulls(arrayJoin([1, NULL]))",
    );
    registry
        .aggregate("argMin", 2..=2, |call| call.finish(call.type_of(0), picking_by(call, Least, call.type_of(0))))
        .alias("arg_min")
        .any_case()
        .alias("min_by")
        .any_case()
        .doc("The first argument where the second is least.", "SELECT argMin(number, -number) FROM numbers(5)");
    registry
        .aggregate("argMax", 2..=2, |call| call.finish(call.type_of(0), picking_by(call, Greatest, call.type_of(0))))
        .alias("arg_max")
        .any_case()
        .alias("max_by")
        .any_case()
        .doc("The first argument where the second is greatest.", "SELECT argMax(number, -number) FROM numbers(5)");
    registry
        .aggregate("argAndMin", 2..=2, |call| with_key(call, Least))
        .doc("Both arguments where the second is least.", "SELECT argAndMin(number, -number) FROM numbers(5)");
    registry
        .aggregate("argAndMax", 2..=2, |call| with_key(call, Greatest))
        .doc("Both arguments where the second is greatest.", "SELECT argAndMax(number, -number) FROM numbers(5)");
}

fn with_key(call: &mut AggregateCall<'_>, pick: Pick) -> Result<BoundAggregate> {
    let parts = vec![(picking_by(call, pick, call.type_of(0)), 0..2), (picking_in(call, pick, &call.type_of(1)), 1..2)];
    call.finish(DataType::tuple(call.types()), combine(parts, |both| Ok(Column::tuple(both.to_vec(), both[0].len()))))
}

pub(super) fn picking(pick: Pick, data_type: &DataType) -> Function {
    picking_with(pick, data_type, false)
}

fn picking_with(pick: Pick, data_type: &DataType, nan_wins: bool) -> Function {
    match data_type.number_kind().filter(|kind| kind.width() <= 8) {
        Some(kind) => {
            PickNumber { pick, kind, nan_wins, default: Column::defaults(data_type, 1).flat() }.into_function()
        }
        None => PickRow { pick, result: data_type.clone(), gaps_are_least: false }.into_function(),
    }
}

fn picking_in(call: &AggregateCall<'_>, pick: Pick, data_type: &DataType) -> Function {
    let nan_wins = pick == Pick::Greatest && call.context.settings.nan_is_greatest;
    if data_type.number_kind().is_some() {
        picking_with(pick, data_type, nan_wins)
    } else {
        picking_by(call, pick, data_type.clone())
    }
}

fn picking_by(call: &AggregateCall<'_>, pick: Pick, result: DataType) -> Function {
    PickRow { gaps_are_least: matches!(pick, Pick::Greatest) && !call.context.settings.nan_is_greatest, pick, result }
        .into_function()
}

const SIGN: u64 = 1 << 63;

/// Numbers of up to 64 bits as integers of the same order, XORed with `flip`. NaN is the greatest either way, or
/// if it wins, the least. Both ranks are the bits of a NaN.
fn ranks(numbers: &NumberColumn, flip: u64, nan_wins: bool) -> Vec<u64> {
    let of_float = |number: f64| match number.to_bits() {
        _ if number.is_nan() => {
            if nan_wins {
                0
            } else {
                u64::MAX
            }
        }
        bits => bits ^ ((bits as i64 >> 63) as u64 | SIGN) ^ flip,
    };
    let flip_integer = if numbers.kind().is_unsigned() { flip } else { flip ^ SIGN };
    with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I8 = i8, I16 = i16, I32 = i32],
        T => numbers.values::<T>().iter().map(|&number| number as u64 ^ flip_integer).collect(),
        _ => match numbers.kind() {
            NumberKind::F32 => numbers.values::<f32>().iter().map(|&number| of_float(number.into())).collect(),
            NumberKind::F64 => numbers.values::<f64>().iter().map(|&number| of_float(number)).collect(),
            _ => numbers.bits::<u64>().iter().map(|number| number ^ flip_integer).collect(),
        }
    )
}

impl Pick {
    /// With it, the least rank is the best.
    fn flip(self) -> u64 {
        if self == Pick::Greatest { u64::MAX } else { 0 }
    }
}

struct PickNumber {
    pick: Pick,
    kind: NumberKind,
    nan_wins: bool,
    default: Column,
}

/// The least or greatest of a block of narrow integers, found in vector lanes of their own width.
fn narrowed(numbers: &NumberColumn, pick: Pick) -> Option<Column> {
    fn min_or_max<T: Primitive + Ord>(values: &[T], pick: Pick) -> Column {
        let (least, most) = values.iter().fold((values[0], values[0]), |(a, b), &value| (a.min(value), b.max(value)));
        vec![if pick == Pick::Least { least } else { most }].into()
    }
    with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I16 = i16, I32 = i32],
        T => Some(min_or_max(numbers.values::<T>(), pick)),
        _ => None
    )
}

impl Accumulator for PickNumber {
    type State = Option<u64>;

    fn add(&self, states: &mut [Option<u64>], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let column = args[0].flat();
        let flip = self.pick.flip();
        match groups {
            Groups::One { group, rows } => {
                let candidates = match self.pick {
                    Pick::First => column.slice(0, 1),
                    Pick::Last => column.slice(rows - 1, 1),
                    _ => narrowed(column.as_numbers(), self.pick).unwrap_or(column),
                };
                self.merge(
                    &mut states[group as usize],
                    ranks(candidates.as_numbers(), flip, self.nan_wins).into_iter().min(),
                );
            }
            Groups::Many(groups) => {
                for (&group, rank) in groups.iter().zip(ranks(column.as_numbers(), flip, self.nan_wins)) {
                    self.merge(&mut states[group as usize], Some(rank));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn merge(&self, state: &mut Option<u64>, later: Option<u64>) {
        *state = match (self.pick, *state, later) {
            (Pick::Least | Pick::Greatest, Some(earlier), Some(later)) => Some(earlier.min(later)),
            (Pick::Last, earlier, later) => later.or(earlier),
            (_, earlier, later) => earlier.or(later),
        };
    }

    fn results(&self, states: &[Option<u64>]) -> Result<Column> {
        let flip = self.pick.flip();
        let default = ranks(self.default.as_numbers(), flip, self.nan_wins)[0];
        let ranks = states.iter().map(|rank| rank.unwrap_or(default));
        let float = |rank: u64| match rank ^ flip {
            _ if rank == u64::MAX => f64::NAN,
            rank => f64::from_bits(if rank & SIGN != 0 { rank ^ SIGN } else { !rank }),
        };
        let flip = if self.kind.is_unsigned() { flip } else { flip ^ SIGN };
        let bits: Column = match (self.kind, self.kind.width()) {
            (NumberKind::F32, _) => ranks.map(|rank| float(rank) as f32).collect(),
            (NumberKind::F64, _) => ranks.map(float).collect(),
            (_, 1) => ranks.map(|rank| (rank ^ flip) as u8).collect(),
            (_, 2) => ranks.map(|rank| (rank ^ flip) as u16).collect(),
            (_, 4) => ranks.map(|rank| (rank ^ flip) as u32).collect(),
            _ => ranks.map(|rank| rank ^ flip).collect(),
        };
        Ok(Column::Number(bits.as_numbers().reinterpret(self.kind)))
    }
}

/// Gives the first argument of the row whose last argument is best.
struct PickRow {
    /// Inside an array or a tuple, ClickHouse lets NULL and NaN lose either way.
    gaps_are_least: bool,
    pick: Pick,
    result: DataType,
}

#[derive(Default)]
struct Picked {
    /// A key is a rank if it is a number, and else bytes that sort as it does.
    rank: u64,
    key: Vec<u8>,
    /// Empty until a row is picked.
    value: Vec<u8>,
    /// One more than the best row of the current block, whose value is copied only once.
    pending: u32,
}

impl Persist for Picked {
    fn write(&self, out: &mut Vec<u8>) {
        self.rank.write(out);
        self.key.write(out);
        self.value.write(out);
    }

    fn read(input: &mut &[u8]) -> Result<Picked> {
        Ok(Picked { rank: Persist::read(input)?, key: Persist::read(input)?, value: Persist::read(input)?, pending: 0 })
    }
}

impl PickRow {
    #[inline]
    fn beats(&self, rank: u64, key: &[u8], state: &Picked) -> bool {
        (state.value.is_empty() && state.pending == 0)
            || match self.pick {
                Pick::First => false,
                Pick::Last => true,
                _ if key.is_empty() && state.key.is_empty() => rank < state.rank,
                Pick::Least => key < &state.key[..],
                Pick::Greatest => key > &state.key[..],
            }
    }
}

impl PickRow {
    /// The rows that may be the best of their group. Sorted codes tell that without a look at the strings.
    fn candidates(&self, keys: &Column, groups: Groups<'_>, group_count: usize) -> Vec<usize> {
        let is_ordered = matches!(self.pick, Pick::Least | Pick::Greatest) && group_count <= groups.rows();
        let codes = match keys {
            Column::Dictionary(coded) if is_ordered && coded.dictionary.is_sorted() => &coded.codes,
            _ => return (0..groups.rows()).collect(),
        };
        let mut best = vec![u64::MAX; group_count];
        let flip = self.pick.flip() as u32;
        for (row, &code) in codes.iter().enumerate() {
            let best = &mut best[groups.at(row)];
            *best = (*best).min(u64::from(code ^ flip) << 32 | row as u64);
        }
        best.into_iter().filter(|&best| best != u64::MAX).map(|best| best as u32 as usize).collect()
    }
}

impl Accumulator for PickRow {
    type State = Picked;

    fn add(&self, states: &mut [Picked], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let keys = args[args.len() - 1].without_const();
        let is_ordered = matches!(self.pick, Pick::Least | Pick::Greatest);
        let ranks = match &keys {
            Column::Number(numbers) if is_ordered && numbers.kind().width() <= 8 => {
                ranks(numbers, self.pick.flip(), self.pick == Pick::Greatest && !self.gaps_are_least)
            }
            _ => Vec::new(),
        };
        let mut scratch = Vec::new();
        let mut improved = Vec::new();
        for row in self.candidates(&keys, groups, states.len()) {
            let key = match &keys {
                _ if !is_ordered || !ranks.is_empty() => &[],
                Column::String(_) | Column::Dictionary(_) => keys.string_at(row),
                _ => {
                    scratch.clear();
                    write_sort_key(&keys, row, self.gaps_are_least, &mut scratch);
                    &scratch[..]
                }
            };
            let rank = ranks.get(row).copied().unwrap_or(0);
            let state = &mut states[groups.at(row)];
            if self.beats(rank, key, state) {
                if std::mem::replace(&mut state.pending, row as u32 + 1) == 0 {
                    improved.push(groups.at(row));
                }
                state.rank = rank;
                key.clone_into(&mut state.key);
            }
        }
        for group in improved {
            let state = &mut states[group];
            state.value.clear();
            binary::write_row(&args[0], std::mem::take(&mut state.pending) as usize - 1, &mut state.value);
        }
        Ok(())
    }

    fn merge(&self, state: &mut Picked, later: Picked) {
        if !later.value.is_empty() && self.beats(later.rank, &later.key, state) {
            *state = later;
        }
    }

    fn results(&self, states: &[Picked]) -> Result<Column> {
        let mut results = ColumnBuilder::new(&self.result);
        let default = self.result.default_value();
        for state in states {
            match &state.value[..] {
                [] => results.push_value(&default),
                mut value => binary::read_row(&mut results, &mut value)?,
            }
        }
        Ok(results.finish())
    }
}

/// Appends bytes that compare as the row does, with NULL and NaN last unless `gaps_are_least`.
fn write_sort_key(column: &Column, row: usize, gaps_are_least: bool, out: &mut Vec<u8>) {
    match column {
        Column::Number(numbers) if numbers.kind().is_float() => {
            let rank = ranks(&numbers.slice(row, 1), 0, false)[0];
            out.extend(if rank == u64::MAX && gaps_are_least { 0 } else { rank }.to_be_bytes());
        }
        Column::Number(numbers) => {
            let first = out.len();
            out.extend(numbers.bytes_at(row).iter().rev());
            out[first] ^= if numbers.kind().is_unsigned() { 0 } else { 0x80 };
        }
        Column::String(_) | Column::Dictionary(_) => {
            column.string_at(row).iter().for_each(|&byte| out.extend([1, byte]));
            out.push(0);
        }
        Column::Array(array) => {
            for element in array.range(row) {
                out.push(1);
                write_sort_key(&array.values, element, gaps_are_least, out);
            }
            out.push(0);
        }
        Column::Tuple(tuple) => tuple.fields.iter().for_each(|field| write_sort_key(field, row, gaps_are_least, out)),
        Column::Nullable(nullable) => {
            out.push(nullable.nulls[row] ^ u8::from(gaps_are_least));
            if nullable.nulls[row] == 0 {
                write_sort_key(&nullable.values, row, gaps_are_least, out);
            }
        }
        Column::Const(constant) => write_sort_key(&constant.value, 0, gaps_are_least, out),
    }
}
