//! Operations on the bits of integers and of strings.

use headrace_columns::{Column, DataType, NumberKind, Primitive, Result, StringColumn, U256, bail, with_number};

use crate::framework::{Call, Kernel};
use crate::numeric::{Integer, bits, bytes_at, convert, from_bytes, to_vec, zip, zip_compact};
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shift {
    Left,
    Right,
    RotateLeft,
    RotateRight,
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Bits");
    for (name, operation, summary, example) in [
        ("bitAnd", Logic::And, "The bits that both have.", "bitAnd(12, 10)"),
        ("bitOr", Logic::Or, "The bits that either has.", "bitOr(12, 10)"),
        ("bitXor", Logic::Xor, "The bits that only one has.", "bitXor(12, 10)"),
    ] {
        registry.function(name, 2..=2, move |call| logic(call, operation)).doc(summary, example);
    }
    for (name, operation, summary, example) in [
        ("bitShiftLeft", Shift::Left, "Moves the bits up.", "bitShiftLeft(1, 4)"),
        ("bitShiftRight", Shift::Right, "Moves the bits down.", "bitShiftRight(16, 4)"),
        ("bitRotateLeft", Shift::RotateLeft, "Moves the bits up, in a circle.", "bitRotateLeft(129, 1)"),
        ("bitRotateRight", Shift::RotateRight, "Moves the bits down, in a circle.", "bitRotateRight(3, 1)"),
    ] {
        registry.function(name, 2..=2, move |call| shift(call, operation)).doc(summary, example);
    }
    registry
        .function("bitNot", 1..=1, |call| {
            let arg_type =
                call.require(0, |data_type| data_type.is_integer() || data_type.is_string(), "an integer or a string")?;
            let kernel =
                Kernel::new(|args, _| Ok(with_bytes(&args[0], |bytes| bytes.iter().map(|byte| !byte).collect())));
            call.finish(if arg_type == DataType::Bool { DataType::UInt8 } else { arg_type }, kernel.cheap())
        })
        .doc("Flips every bit.", "bitNot(1)");
    registry
        .function("byteSwap", 1..=1, |call| {
            let arg_type = call.require(0, DataType::is_integer, "an integer")?;
            let width = arg_type.number_kind().map_or(1, NumberKind::width);
            let swap = move |bytes: &[u8]| bytes.chunks(width).flat_map(|value| value.iter().rev().copied()).collect();
            call.finish(
                if width == 1 && arg_type.is_unsigned() { DataType::UInt8 } else { arg_type },
                Kernel::new(move |args, _| Ok(with_bytes(&args[0], swap))),
            )
        })
        .any_case()
        .doc("Reverses the order of the bytes.", "byteSwap(258)");
    registry.function("bitCount", 1..=1, bit_count).doc("How many bits are set.", "bitCount(7)");
    registry
        .function("bitHammingDistance", 2..=2, |call| {
            if call.types().iter().all(DataType::is_string) {
                let differing = |a: &[u8], b: &[u8]| {
                    let differing_at = |at: usize| (a.get(at).unwrap_or(&0) ^ b.get(at).unwrap_or(&0)).count_ones();
                    (0..a.len().max(b.len())).map(|at| u64::from(differing_at(at))).sum::<u64>()
                };
                return crate::framework::TypedFunction::bind(differing, call);
            }
            for position in 0..2 {
                if call.require(position, DataType::is_integer, "an integer")?.is_native_number() {
                    call.cast(position, &DataType::UInt64)?;
                }
            }
            call.apply("bitCount", &[&call.context.call("bitXor", call.args.clone())?])
        })
        .doc("In how many bits two values differ.", "bitHammingDistance(12, 10)");
    for (name, most, needs_all, summary, example) in [
        ("bitTest", 2, true, "The bit at a position, from 0.", "bitTest(5, 2)"),
        ("bitTestAll", usize::MAX, true, "Whether all these bits are set.", "bitTestAll(5, 0, 2)"),
        ("bitTestAny", usize::MAX, false, "Whether any of these bits is set.", "bitTestAny(5, 1, 2)"),
    ] {
        registry.function(name, 2..=most, move |call| test(call, needs_all)).doc(summary, example);
    }
    registry
        .function("bitPositionsToArray", 1..=1, |call| set_bits(call, false))
        .doc("The positions of the bits that are set.", "bitPositionsToArray(10)");
    registry
        .function("bitmaskToArray", 1..=1, |call| set_bits(call, true))
        .doc("The powers of two that add up to a number.", "bitmaskToArray(50)");
    registry
        .function("bitmaskToList", 1..=1, |call| {
            call.apply("arrayStringConcat", &[&set_bits(call, true)?, &Expr::string(",")])
        })
        .doc("The powers of two that add up to a number, as text.", "bitmaskToList(50)");
    registry
        .function("bitSlice", 2..=3, slice)
        .doc("Some bits of a string, from a position that counts from 1.", "hex(bitSlice('abc', 5, 8))");
}

/// The same shape, of numbers or strings, around changed bytes.
fn with_bytes(column: &Column, change: impl Fn(&[u8]) -> Vec<u8>) -> Column {
    match column {
        Column::Number(numbers) => from_bytes(&change(numbers.bytes()), numbers.kind()),
        _ => column.as_strings().iter().map(change).collect::<StringColumn>().into(),
    }
}

/// The wider of two integers, signed if either is.
fn common_kind(call: &Call<'_>) -> Result<NumberKind> {
    let kind = |position| {
        let data_type = call.type_of(position);
        if data_type.is_integer() || matches!(data_type, DataType::IPv4 | DataType::IPv6) {
            data_type.number_kind()
        } else {
            None
        }
    };
    let (a, b) = kind(0).zip(kind(1)).ok_or_else(|| call.illegal_types())?;
    Ok(NumberKind::integer(!a.is_unsigned() || !b.is_unsigned(), a.width().max(b.width())))
}

/// Narrow integers are computed in 64 bits, and wide ones in 256.
fn working_kind(kind: NumberKind) -> NumberKind {
    NumberKind::integer(!kind.is_unsigned(), if kind.width() <= 8 { 8 } else { 32 })
}

fn logic(call: &mut Call<'_>, operation: Logic) -> Result<Expr> {
    fn apply<T: Integer>(operation: Logic, a: T, b: T) -> T {
        match operation {
            Logic::And => a & b,
            Logic::Or => a | b,
            Logic::Xor => a ^ b,
        }
    }
    if matches!(call.type_of(0), DataType::FixedString(_)) && call.type_of(0) == call.type_of(1) {
        let kernel = Kernel::new(move |args, _| {
            let combine =
                |(a, b): (&[u8], &[u8])| a.iter().zip(b).map(|(&a, &b)| apply(operation, a, b)).collect::<Vec<u8>>();
            Ok(args[0]
                .as_strings()
                .iter()
                .zip(args[1].as_strings().iter())
                .map(combine)
                .collect::<StringColumn>()
                .into())
        });
        return call.finish(call.type_of(0), kernel);
    }
    let kind = common_kind(call)?;
    let kernel = Kernel::new(move |args, _| {
        let a = convert(&args[0], working_kind(kind));
        let b = convert(&args[1], working_kind(kind));
        let combined = match kind.width() {
            ..=8 => zip(&a, &b, |a: u64, b| apply(operation, a, b)),
            _ => zip_compact(&a, &b, |a: U256, b| apply(operation, a, b)),
        };
        Ok(convert(&combined, kind))
    });
    call.finish(DataType::number(kind), kernel.sees_constants().cheap())
}

fn shift_counts(column: &Column) -> Result<Vec<u32>> {
    let counts: Vec<f64> = to_vec(column.as_const().unwrap_or(column));
    if counts.iter().any(|&count| count < 0.0) {
        bail!(ARGUMENT_OUT_OF_BOUND, "Bits cannot be shifted by a negative count");
    }
    Ok(counts.iter().map(|&count| count as u32).collect())
}

fn shift(call: &mut Call<'_>, operation: Shift) -> Result<Expr> {
    fn integers<T: Integer>(values: &Column, counts: &[u32], operation: Shift, width: u32) -> Column {
        let shifted = |(&value, &count): (&T, &u32)| match operation {
            Shift::Left | Shift::Right if count >= width => T::zero(),
            Shift::Left => value << count,
            Shift::Right => value >> count,
            _ => {
                let up = if operation == Shift::RotateLeft { count % width } else { (width - count % width) % width };
                if up == 0 { value } else { value << up | value >> (width - up) }
            }
        };
        bits::<T>(values).iter().zip(counts.iter().cycle()).map(shifted).collect()
    }
    let arg_type = call.type_of(0);
    let rotates = matches!(operation, Shift::RotateLeft | Shift::RotateRight);
    if arg_type.is_string() && !rotates {
        call.require(1, DataType::is_integer, "an integer")?;
        let keeps_length = arg_type != DataType::String;
        let kernel = Kernel::new(move |args, _| {
            let rows = args[0].as_strings().iter().zip(shift_counts(&args[1])?);
            Ok(rows
                .map(|(text, count)| shift_string(text, count.into(), operation, keeps_length))
                .collect::<StringColumn>()
                .into())
        });
        return call.finish(arg_type, kernel);
    }
    let kind = common_kind(call)?;
    let kernel = Kernel::new(move |args, _| {
        let shifted_kind = if rotates { NumberKind::integer(false, kind.width()) } else { kind };
        let counts = if rotates { to_vec(&args[1].flat()) } else { shift_counts(&args[1])? };
        let values = convert(&convert(&args[0].flat(), shifted_kind), working_kind(shifted_kind));
        let width = 8 * kind.width() as u32;
        let shifted = with_number!(
            working_kind(shifted_kind),
            [U64 = u64, I64 = i64, U256 = U256],
            T => integers::<T>(&values, &counts, operation, width),
            _ => integers::<headrace_columns::I256>(&values, &counts, operation, width)
        );
        Ok(convert(&shifted, kind))
    });
    call.finish(DataType::number(kind), kernel.sees_constants())
}

/// `length` bytes from a bit position on, which may lie outside the text, where all bits are zero.
fn bytes_from(text: &[u8], first_bit: i64, length: i64) -> Vec<u8> {
    let byte =
        |position: i64| u16::from(usize::try_from(position).ok().and_then(|at| text.get(at)).copied().unwrap_or(0));
    let first = first_bit.div_euclid(8);
    let offset = first_bit.rem_euclid(8);
    (first..first + length).map(|at| ((byte(at) << 8 | byte(at + 1)) >> (8 - offset)) as u8).collect()
}

fn shift_string(text: &[u8], count: i64, operation: Shift, keeps_length: bool) -> Vec<u8> {
    let text_length = text.len() as i64;
    let up = if operation == Shift::Left { count } else { -count };
    let length = match keeps_length {
        true => text_length,
        false if count >= 8 * text_length => 0,
        false => text_length + (up + 7).div_euclid(8),
    };
    bytes_from(text, 8 * (text_length - length) + up, length)
}

fn slice(call: &mut Call<'_>) -> Result<Expr> {
    if call.args.len() == 2 {
        call.args.push(Expr::constant(&i64::from(i32::MAX).to_value(), DataType::Int64));
    }
    let slice = |text: &[u8], offset: i64, length: i64| {
        let total = 8 * text.len() as i64;
        let start = if offset > 0 { offset - 1 } else { total.saturating_add(offset) };
        let end = if length < 0 { total.saturating_add(length) } else { start.saturating_add(length).min(total) };
        let count = end.saturating_sub(start.max(0)).max(0);
        let mut bytes = bytes_from(text, start.clamp(0, total), (count + 7) / 8);
        if let Some(last) = bytes.last_mut() {
            *last &= 0xff << (-count).rem_euclid(8);
        }
        bytes
    };
    crate::framework::TypedFunction::bind(slice, call)
}

fn bit_count(call: &mut Call<'_>) -> Result<Expr> {
    let kind = match call.type_of(0) {
        DataType::String => NumberKind::U64,
        DataType::FixedString(length) => NumberKind::integer(false, if length < 8_192 { 2 } else { 8 }),
        arg_type if arg_type.is_integer() || arg_type.is_float() => {
            NumberKind::integer(false, 1 + arg_type.number_kind().map_or(0, |kind| kind.width() / 32))
        }
        _ => return Err(call.illegal_type(0, "a number or a string")),
    };
    let kernel = Kernel::new(move |args, rows| {
        let count = |row| bytes_at(&args[0], row).iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>();
        Ok(convert(&(0..rows).map(count).collect(), kind))
    });
    call.finish(DataType::number(kind), kernel)
}

fn test(call: &mut Call<'_>, needs_all: bool) -> Result<Expr> {
    (0..call.args.len())
        .try_for_each(|position| call.require(position, DataType::is_integer, "an integer").map(drop))?;
    let kernel = Kernel::new(move |args, rows| {
        let mut flags = vec![u8::from(needs_all); rows];
        for positions in &args[1..] {
            for (row, position) in to_vec::<u64>(positions).into_iter().enumerate() {
                let Some(byte) = usize::try_from(position / 8).ok().and_then(|at| bytes_at(&args[0], row).get(at))
                else {
                    bail!(PARAMETER_OUT_OF_BOUND, "The number has no bit at position {}", position as i64);
                };
                let bit = byte >> (position % 8) & 1;
                flags[row] = if needs_all { flags[row] & bit } else { flags[row] | bit };
            }
        }
        Ok(flags.into())
    });
    call.finish(DataType::UInt8, kernel)
}

fn set_bits(call: &Call<'_>, as_powers: bool) -> Result<Expr> {
    let arg_type = call.require(0, DataType::is_integer, "an integer")?;
    let kernel = Kernel::new(move |args, rows| {
        let mut offsets = vec![0];
        let mut positions = Vec::new();
        for bytes in (0..rows).map(|row| bytes_at(&args[0], row)) {
            positions.extend((0..8 * bytes.len() as u64).filter(|bit| bytes[*bit as usize / 8] >> (bit % 8) & 1 == 1));
            offsets.push(positions.len() as u32);
        }
        let powers = || convert(&positions.iter().map(|&bit| U256::ONE << bit).collect(), args[0].as_numbers().kind());
        Ok(Column::array(offsets, if as_powers { powers() } else { positions.into() }))
    });
    call.finish(DataType::array(if as_powers { arg_type } else { DataType::UInt64 }), kernel)
}
