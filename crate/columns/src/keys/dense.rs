//! A shortcut past packing and hashing, for keys that each take few values: months, flags, the codes of a small
//! dictionary. A row's keys are the digits of one mixed-radix number, which indexes an array that caches the group of
//! each combination.

use super::NOT_FOUND;
use crate::{Column, NumberKind, Primitive, gather_vec, has_ones, selected_rows, with_number};

/// Small enough for the index to stay in the L2 cache.
const MAX_ENTRIES: u64 = 1 << 17;
/// Keeps the cost of clearing the index small compared with that of the block's rows.
const MAX_ENTRIES_PER_ROW: u64 = 8;
const MIN_ROWS: usize = if cfg!(debug_assertions) { 2 } else { 512 };

/// The values of one key that the index covers.
#[derive(Clone, Copy, Default)]
struct Digit {
    /// The id of the dictionary if the key is dictionary-coded, and otherwise 0.
    dictionary_id: u64,
    least: i64,
    /// How many values from `least` on are covered. NULL takes the digit after the last.
    values: u32,
    is_nullable: bool,
}

impl Digit {
    fn base(self) -> u32 {
        self.values + u32::from(self.is_nullable)
    }
}

#[derive(Default)]
pub struct DenseIndex {
    digits: Vec<Digit>,
    groups: Vec<u32>,
    /// Exponential backoff: after a block that the index did not help with, this many blocks bypass it.
    blocks_to_skip: u32,
    failures: u32,
    /// How many blocks have brought keys that the index had not seen.
    blocks: u32,
    places: Vec<u32>,
}

/// Runs the body with the values of a column as a slice, if they are integers or codes.
macro_rules! with_integers {
    ($column:expr, $values:ident => $body:expr) => {
        match $column {
            Column::Dictionary(coded) => {
                let $values = &coded.codes[..];
                $body
            }
            Column::Number(numbers) if !numbers.kind().is_float() => {
                with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, I8 = i8, I16 = i16, I32 = i32], T => {
                    let $values = numbers.values::<T>();
                    $body
                }, _ => matches!(numbers.kind(), NumberKind::I64 | NumberKind::U64).then(|| {
                    let $values = numbers.bits::<i64>();
                    $body
                }).flatten())
            }
            _ => None,
        }
    };
}

/// Converts floats that are all whole, such as the bins of a histogram, to integers with the same differences.
fn as_integers(key: &Column) -> Option<Column> {
    /// Adding this leaves the nearest integer in a float's low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let (Column::Number(numbers), nulls) = key.split_nulls() else { return None };
    let floats = (numbers.kind() == NumberKind::F64).then(|| numbers.values::<f64>())?;
    let is_whole = floats.iter().fold(true, |all, &value| all & (value + ROUNDER - ROUNDER == value));
    let integers: Column = is_whole.then(|| floats.iter().map(|value| (value + ROUNDER).to_bits() as i64).collect())?;
    Some(if let Some(nulls) = nulls { Column::nullable(nulls.clone(), integers) } else { integers })
}

fn dictionary_id(values: &Column) -> u64 {
    if let Column::Dictionary(coded) = values { coded.dictionary.id() } else { 0 }
}

impl DenseIndex {
    /// Sets `groups` to the group of each row, or else gives false. `find` gives the groups of the rows that the
    /// index has not met, in their order, and must always give equal keys the same group.
    pub fn number(
        &mut self,
        keys: &[Column],
        groups: &mut Vec<u32>,
        find: &mut dyn FnMut(&[Column], &mut Vec<u32>),
    ) -> bool {
        let rows = keys.first().map_or(0, Column::len);
        if rows < MIN_ROWS {
            return false;
        } else if self.blocks_to_skip > 0 {
            self.blocks_to_skip -= 1;
            return false;
        }
        let digits: Vec<Column> = keys.iter().map(|key| as_integers(key).unwrap_or_else(|| key.clone())).collect();
        if !(self.place(&digits, rows) || (self.refit(&digits, rows) && self.place(&digits, rows))) {
            self.back_off();
            return false;
        }
        *groups = gather_vec(&self.groups, &self.places);
        if groups.iter().fold(0, |most, &group| group.max(most)) != NOT_FOUND {
            return true;
        }
        let missing = selected_rows(&groups.iter().map(|&group| u8::from(group == NOT_FOUND)).collect::<Vec<u8>>());
        let mut firsts = vec![0; missing.len()];
        let mut count = 0;
        let mut found = Vec::new();
        for &row in &missing {
            firsts[count] = row;
            count += usize::from(std::mem::take(&mut self.groups[self.places[row as usize] as usize]) == NOT_FOUND);
        }
        firsts.truncate(count);
        find(&keys.iter().map(|key| key.take(&firsts)).collect::<Vec<_>>(), &mut found);
        firsts.iter().zip(found).for_each(|(&row, group)| self.groups[self.places[row as usize] as usize] = group);
        missing.iter().for_each(|&row| groups[row as usize] = self.groups[self.places[row as usize] as usize]);
        self.blocks += 1;
        if 4 * firsts.len() > rows && self.blocks > 2 {
            self.back_off();
        }
        true
    }

    fn back_off(&mut self) {
        self.blocks_to_skip = 1 << self.failures.min(8);
        self.failures += 1;
    }

    /// Finds each row's place in the index. False if it does not cover them all.
    fn place(&mut self, keys: &[Column], rows: usize) -> bool {
        self.places.clear();
        self.places.resize(rows, 0);
        let mut add = |(key, digit): (&Column, &Digit)| {
            let key = key.without_const();
            let (values, nulls) = key.split_nulls();
            let nulls = nulls.map(|nulls| &nulls[..]).filter(|nulls| has_ones(nulls));
            dictionary_id(values) == digit.dictionary_id
                && (nulls.is_none() || digit.is_nullable)
                && with_integers!(values, values => add_digit(&mut self.places, values, nulls, *digit)).is_some()
        };
        !self.digits.is_empty() && keys.iter().zip(&self.digits).all(&mut add)
    }

    /// Empties the index and makes it cover these keys, if they are close enough together.
    fn refit(&mut self, keys: &[Column], rows: usize) -> bool {
        let Some(tight) = keys.iter().map(digit_for).collect::<Option<Vec<Digit>>>() else { return false };
        let entries = |digits: &[Digit]| digits.iter().fold(1u64, |all, digit| all.saturating_mul(digit.base().into()));
        let most = MAX_ENTRIES.min(MAX_ENTRIES_PER_ROW * rows as u64);
        let roomy: Vec<Digit> = tight.iter().zip(&self.digits).map(|(&new, &old)| widened(old, new)).collect();
        self.digits = if !roomy.is_empty() && entries(&roomy) <= most { roomy } else { tight };
        if entries(&self.digits) > most {
            self.digits.clear();
            return false;
        }
        self.groups.clear();
        self.groups.resize(entries(&self.digits) as usize, NOT_FOUND);
        true
    }
}

/// `None` if a value lies outside the digit.
#[inline(never)]
fn add_digit<T: Primitive + Into<i64>>(
    places: &mut [u32],
    values: &[T],
    nulls: Option<&[u8]>,
    digit: Digit,
) -> Option<()> {
    let base = digit.base();
    let mut greatest = 0;
    let mut high_bits = 0;
    let mut offset_of = |value: T, keep: u32| {
        if size_of::<T>() < 8 {
            // The values have at most 32 bits, so wrapping in 32 bits cannot give two of them the same offset.
            return (value.into() as u32).wrapping_sub(digit.least as u32) & keep;
        }
        let offset = value.into().wrapping_sub(digit.least) as u64;
        high_bits |= (offset >> 32) as u32 & keep;
        offset as u32 & keep
    };
    match nulls {
        None => places.iter_mut().zip(values).for_each(|(place, &value)| {
            let offset = offset_of(value, u32::MAX);
            greatest = offset.max(greatest);
            *place = place.wrapping_mul(base).wrapping_add(offset);
        }),
        Some(nulls) => places.iter_mut().zip(values).zip(nulls).for_each(|((place, &value), &null)| {
            let keep = u32::from(null).wrapping_sub(1);
            let offset = offset_of(value, keep);
            greatest = offset.max(greatest);
            *place = place.wrapping_mul(base).wrapping_add(offset | (digit.values & !keep));
        }),
    }
    (greatest < digit.values && high_bits == 0).then_some(())
}

fn digit_for(key: &Column) -> Option<Digit> {
    fn range_of<T: Primitive + Ord + Into<i64>>(values: &[T]) -> Option<(i64, i64)> {
        let first = *values.first()?;
        let (least, most) =
            values.iter().fold((first, first), |(least, most), &value| (value.min(least), value.max(most)));
        Some((least.into(), most.into()))
    }
    let key = key.without_const();
    let (values, nulls) = key.split_nulls();
    let is_nullable = nulls.is_some_and(|nulls| has_ones(nulls));
    let (least, most) = match values {
        Column::Dictionary(coded) if coded.dictionary.values().len() <= 1 << 10 => {
            (0, coded.dictionary.values().len() as i64 - 1)
        }
        _ if is_nullable => {
            let present = values.filter(&nulls?.iter().map(|null| null ^ 1).collect::<Vec<u8>>());
            if present.is_empty() { (0, 0) } else { with_integers!(&present, values => range_of(values))? }
        }
        _ => with_integers!(values, values => range_of(values))?,
    };
    let count = most.checked_sub(least).filter(|&span| (span as u64) < MAX_ENTRIES)? + 1;
    Some(Digit { dictionary_id: dictionary_id(values), least, values: count as u32, is_nullable })
}

/// A range that covers both. It is doubled on a side where it had to grow, so that drifting keys seldom force a refit.
fn widened(old: Digit, new: Digit) -> Digit {
    let end_of = |digit: Digit| i128::from(digit.least) + i128::from(digit.values);
    let mut least = i128::from(old.least.min(new.least));
    let mut end = end_of(old).max(end_of(new));
    let span = end - least;
    least -= if new.least < old.least { span } else { 0 };
    end += if end_of(new) > end_of(old) { span } else { 0 };
    match (i64::try_from(least), end - least) {
        (Ok(least), values) if old.dictionary_id == new.dictionary_id && values <= i128::from(MAX_ENTRIES) => {
            Digit { least, values: values as u32, is_nullable: old.is_nullable || new.is_nullable, ..new }
        }
        _ => new,
    }
}
