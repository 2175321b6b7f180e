//! Gathering a column of strings, as a dictionary for as long as they repeat.

use headrace_columns::keys::StringTable;
use headrace_columns::slices::Effort;
use headrace_columns::sort::{SortKey, SortOrder, sort_in_slices};
use headrace_columns::{Column, Dictionary, DictionaryColumn, StringBuilder};

/// Until there are this many rows it is too early to tell whether they repeat.
const TRIAL_ROWS: usize = 1 << 17;

/// So few strings are coded even if none repeats: joins copy them many times.
const MAX_ALWAYS_CODED: usize = 4096;

pub(super) enum Strings {
    Coded { entries: StringTable, codes: Vec<u32> },
    Plain(StringBuilder),
}

impl Default for Strings {
    fn default() -> Strings {
        Strings::Coded { entries: StringTable::default(), codes: Vec::new() }
    }
}

impl Strings {
    pub fn append(&mut self, column: &Column) {
        match self {
            Strings::Plain(strings) => strings.append(column.flat().as_strings()),
            Strings::Coded { entries, codes } => {
                entries.insert_all(column.flat().as_strings(), codes);
                if codes.len() >= TRIAL_ROWS && entries.strings().len() > codes.len() / 10 * 9 {
                    let mut strings = StringBuilder::default();
                    codes.iter().for_each(|&code| strings.push(entries.strings().get(code as usize)));
                    *self = Strings::Plain(strings);
                }
            }
        }
    }

    pub fn byte_size(&self) -> usize {
        /// An offset, and a share of the hash table.
        const ENTRY_BYTES: usize = 20;
        match self {
            Strings::Plain(strings) => strings.bytes.len() + 4 * strings.len(),
            Strings::Coded { entries, codes } => {
                entries.strings().bytes.len() + ENTRY_BYTES * entries.strings().len() + 4 * codes.len()
            }
        }
    }

    pub async fn finish(self, effort: &mut Effort) -> Column {
        let (entries, codes) = match self {
            Strings::Coded { entries, codes } => (Column::from(entries.into_strings()), codes),
            Strings::Plain(mut strings) => {
                strings.shrink_to_fit();
                return strings.into();
            }
        };
        if entries.len() > (codes.len() / 10 * 9).max(MAX_ALWAYS_CODED) {
            return entries.take_in_slices(&codes, effort).await;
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
