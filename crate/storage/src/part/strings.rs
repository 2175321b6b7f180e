//! Gathering a column of strings, as a dictionary for as long as they repeat.

use headrace_columns::slices::{Effort, at_once};
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
use headrace_columns::{Buffer, Column, Dictionary, DictionaryColumn, NumberKind, StringBuilder};

use super::coder::Coder;
use super::numbers::Numbers;

/// Until there are this many rows it is too early to tell whether they repeat.
const TRIAL_ROWS: usize = 1 << 17;

/// Up to this many strings get a dictionary even if none repeats, because joins copy them many times.
const MAX_ALWAYS_CODED: usize = 4096;

pub(super) enum Strings {
    Coded {
        coder: Box<Coder>,
        codes: Numbers,
        rows: usize,
    },
    /// Joined only at the end: a buffer that grows would take up to three times their size.
    Plain {
        pieces: Vec<Column>,
        bytes: u64,
    },
}

impl Default for Strings {
    fn default() -> Strings {
        Strings::Coded { coder: Box::default(), codes: Numbers::new(NumberKind::U32), rows: 0 }
    }
}

impl Strings {
    pub fn append(&mut self, column: &Column) {
        match self {
            Strings::Plain { pieces, bytes } => {
                // The column may be a slice of a larger buffer, or have room to spare.
                let flat = column.flat();
                let mut copy = StringBuilder::with_capacity(flat.len(), flat.as_strings().text().len());
                copy.append(flat.as_strings());
                *bytes += flat.byte_size() as u64;
                pieces.push(copy.into());
            }
            Strings::Coded { coder, codes, rows } => {
                codes.append(&Buffer::from(coder.codes_of(column)).into());
                *rows += column.len();
                if *rows >= TRIAL_ROWS && coder.len() > *rows / 10 * 9 {
                    let codes = std::mem::replace(codes, Numbers::new(NumberKind::U32));
                    let codes = at_once(codes.finish(&mut Effort::default()));
                    let entries = std::mem::take(coder).into_entries().finish();
                    let plain = Column::from(entries.take(codes.values()));
                    *self = Strings::Plain { bytes: plain.byte_size() as u64, pieces: vec![plain] };
                }
            }
        }
    }

    pub fn byte_size(&self) -> u64 {
        match self {
            Strings::Coded { coder, rows, .. } => coder.byte_size() as u64 + 4 * *rows as u64,
            Strings::Plain { bytes, .. } => *bytes,
        }
    }

    pub async fn finish(self, effort: &mut Effort) -> Column {
        let (entries, codes) = match self {
            Strings::Coded { coder, codes, .. } => (Column::from(coder.into_entries()), codes.finish(effort).await),
            Strings::Plain { pieces, .. } => return Column::concat_in_slices(&pieces, effort).await,
        };
        let codes = codes.values::<u32>();
        if entries.len() > (codes.len() / 10 * 9).max(MAX_ALWAYS_CODED) {
            return entries.take_in_slices(codes, effort).await;
        }
        let key = SortKey { column: 0, order: SortOrder::ASCENDING };
        let order = sort_in_slices(std::slice::from_ref(&entries), &[key], entries.len(), None, effort).await;
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&code, rank)| ranks[code as usize] = rank);
        let sorted = entries.take_in_slices(&order, effort).await;
        let codes = codes.iter().map(|&code| ranks[code as usize]).collect();
        Column::Dictionary(DictionaryColumn { codes, dictionary: Dictionary::sorted(sorted.as_strings().clone()) })
    }
}
