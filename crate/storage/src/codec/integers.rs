//! Integers of up to 64 bits: packed above their least value, as runs, or without their zeros.

use std::ops::Range;

use headrace_columns::{Buffer, NumberColumn, NumberKind, count_ones, selected_rows, with_bits};

use super::bits::{Lane, Width, low_bits, with_lane};
use super::runs::{self, Marks};
use super::{Node, NodeWriter, Picked, is_dense, tag};

/// The fewest rows that are encoded. Fewer would not fill a stripe.
pub(super) const MIN_ENCODED_ROWS: usize = 64;

/// The least and the greatest, of values that have a sign unless their kind is unsigned.
#[inline(never)]
pub(crate) fn min_max<T: Lane>(values: &[T], kind: NumberKind) -> [T; 2] {
    // Adding the sign bit turns the order of signed numbers into that of unsigned ones.
    let sign = T::of(u64::from(!kind.is_unsigned()) << (8 * size_of::<T>() - 1));
    let widen = |[least, most]: [T; 2], value: &T| [least.min(value.plus(sign)), most.max(value.plus(sign))];
    values.iter().fold([T::of(u64::MAX), T::of(0)], widen).map(|bound| bound.plus(sign))
}

/// Puts a neighbouring value under each NULL, so that NULLs neither widen the range nor break a run.
pub(crate) fn without_gaps(numbers: &NumberColumn, nulls: &[u8]) -> NumberColumn {
    fn fill<T: Copy>(values: &[T], nulls: &[u8]) -> Vec<T> {
        let mut last = values[nulls.iter().position(|&null| null == 0).unwrap_or(0)];
        let next = |(&value, &null): (&T, &u8)| {
            last = std::hint::select_unpredictable(null == 0, value, last);
            last
        };
        values.iter().zip(nulls).map(next).collect()
    }
    if count_ones(nulls) == 0 {
        return numbers.clone();
    }
    let filled: NumberColumn = with_bits!(numbers.kind(), T => Buffer::from(fill(numbers.bits::<T>(), nulls)).into());
    filled.reinterpret(numbers.kind())
}

/// Writes numbers as a node. Floats are treated as the integers that have their bits.
pub(super) fn write(out: &mut NodeWriter, numbers: &NumberColumn) {
    with_lane!(numbers.kind().width(), T => write_lanes::<T>(out, numbers, true))
}

/// 128-bit decimals mostly fit 64 bits.
pub(super) fn write_wide(out: &mut NodeWriter, numbers: &NumberColumn) {
    let wide = numbers.values::<i128>();
    if !wide.iter().all(|&value| i64::try_from(value).is_ok()) {
        return out.plain(numbers);
    }
    let narrow: NumberColumn = wide.iter().map(|&value| value as i64).collect::<Buffer<i64>>().into();
    out.node(tag::WIDENED, NumberKind::I128, 0, wide.len(), &mut |out| write(out, &narrow));
}

fn write_lanes<T: Lane>(out: &mut NodeWriter, numbers: &NumberColumn, may_skip_rows: bool) {
    let values = numbers.bits::<T>();
    let kind = numbers.kind();
    let rows = numbers.len();
    let [least, most] = min_max(values, kind);
    let needed = 64 - most.minus(least).wide().leading_zeros() as usize;
    // Numbers that stay as they are can be read without a copy, which is worth a few bits.
    let is_packed = needed <= (7 * size_of::<T>()).min(48) && (needed == 0 || rows >= MIN_ENCODED_ROWS);
    let bits = if is_packed { needed } else { 8 * size_of::<T>() };
    if may_skip_rows && bits > 2 {
        let mut ends_run: Vec<u8> = Vec::with_capacity(rows);
        ends_run.extend(values.iter().zip(&values[1..]).map(|(value, next)| u8::from(value != next)));
        ends_run.push(1);
        let runs = count_ones(&ends_run);
        let mut best = (tag::RUNS, ends_run);
        let mut kept = runs;
        if T::of(0).minus(least) <= most.minus(least) {
            let is_set: Vec<u8> = values.iter().map(|&value| u8::from(value != T::of(0))).collect();
            if count_ones(&is_set) < runs {
                (kept, best) = (count_ones(&is_set), (tag::SPARSE, is_set));
            }
        }
        // A mark costs a bit for each row. It must save as much again, and an eighth of the whole.
        if (rows - kept) as u64 * bits as u64 >= rows as u64 * (1 + (bits as u64 / 8).max(1)) {
            return out.node(best.0, kind, 0, rows, &mut |out| {
                out.plain_bytes(NumberKind::U8, &runs::bitmap(&best.1));
                write_lanes::<T>(out, &numbers.take(&selected_rows(&best.1)), false);
            });
        }
    }
    if !is_packed {
        return out.plain(numbers);
    }
    out.node(tag::PACKED, kind, bits as u8, rows, &mut |out| {
        out.bytes.extend(least.wide().to_le_bytes());
        out.bytes.extend(most.minus(least).wide().to_le_bytes());
        if bits > 0 {
            Width(bits).pack(values, least, &mut out.bytes);
        }
    });
}

/// A plain or a packed node: each value is `base` plus a difference of at most `span`.
pub(super) struct Frame {
    pub base: u64,
    pub span: u64,
    pub width: Width,
    pub packed: Buffer<u64>,
}

impl Frame {
    pub fn of(node: Node<'_>) -> Frame {
        let body = node.body::<u64>();
        if node.tag() == tag::PLAIN {
            let bits = 8 * node.kind().width();
            return Frame { base: 0, span: low_bits(bits), width: Width(bits), packed: body };
        }
        let width = Width(node.parameter().into());
        Frame { base: body[0], span: body[1], width, packed: body.slice(2, body.len() - 2) }
    }
}

/// A `T` that is narrower than the node's kind gets the low bits.
pub(super) fn read<T: Lane>(node: Node<'_>, rows: Range<usize>, picked: Picked<'_>) -> Buffer<T> {
    if picked.map_or(rows.len(), <[u32]>::len) == 0 {
        return Vec::new().into();
    }
    if matches!(node.tag(), tag::RUNS | tag::SPARSE) {
        return read_marked(node, rows, picked);
    }
    let Frame { base, span, width, packed } = Frame::of(node);
    let base = T::of(base);
    if span == 0 {
        return vec![base; picked.map_or(rows.len(), <[u32]>::len)].into();
    }
    let is_whole_lane = width.0 == 8 * width.lane_bytes();
    let may_carry = base.wide().checked_add(span).is_none_or(|most| most > T::of(u64::MAX).wide());
    if picked.is_none() && width.lane_bytes() == size_of::<T>() && !may_carry {
        return width.unpack(&packed, rows, base.wide()).cast();
    }
    with_lane!(width.lane_bytes(), L => match picked {
        Some(picked) if !is_whole_lane && !is_dense(&rows, picked, size_of::<L>()) => {
            width.pick::<L, T>(&packed.cast(), rows.start, picked, base)
        }
        _ => widened::<L, T>(&width.unpack(&packed, rows, 0).cast(), picked, base),
    })
}

/// Picks and widens in one pass.
#[inline(never)]
fn widened<L: Lane, T: Lane>(lanes: &[L], picked: Picked<'_>, base: T) -> Buffer<T> {
    match picked {
        None => lanes.iter().map(|lane| T::of(lane.wide()).plus(base)).collect(),
        Some(picked) => picked.iter().map(|&row| T::of(lanes[row as usize].wide()).plus(base)).collect(),
    }
}

fn read_marked<T: Lane>(node: Node<'_>, rows: Range<usize>, picked: Picked<'_>) -> Buffer<T> {
    let marks = Marks::of(node);
    let values = node.child().next();
    if let Some(picked) = picked.filter(|picked| !is_dense(&rows, picked, size_of::<T>().min(4))) {
        let places = marks.places(rows.start, picked);
        let found = read::<T>(values, 0..values.rows(), Some(&places));
        if node.tag() == tag::RUNS {
            return found;
        }
        let or_zero = |(&value, &row): (&T, &u32)| if marks.has(rows.start + row as usize) { value } else { T::of(0) };
        return found.iter().zip(picked).map(or_zero).collect();
    }
    let stored = read::<T>(values, marks.values_for(&rows), None).cast::<u8>();
    let all: Buffer<T> = marks.expand(&stored, size_of::<T>(), rows).cast();
    if picked.is_some() { widened::<T, T>(&all, picked, T::of(0)) } else { all }
}
