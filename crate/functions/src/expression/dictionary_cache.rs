//! Running a function once per dictionary entry. Only entries that rows use are ever computed, since another could
//! make the function fail.

use std::sync::Arc;

use headrace_columns::keys::{StringTable, hash_bytes};
use headrace_columns::{Column, ColumnBuilder, Dictionary, DictionaryColumn, Result, StringColumn, selected_rows};

/// String results stay dictionary-coded while copying all of them after a change costs about as much as one block.
const MAX_CODED_BYTES: usize = 256 << 10;

const MISSING: u32 = u32::MAX;
const REQUESTED: u32 = u32::MAX - 1;

/// The results so far for the dictionary seen last.
#[derive(Clone, Default)]
pub(super) struct DictionaryCache {
    dictionary_id: u64,
    /// By code: where its result is.
    positions: Vec<u32>,
    results: Results,
}

#[derive(Clone, Default)]
enum Results {
    #[default]
    None,
    Strings {
        distinct: StringTable,
        dictionary: Option<Arc<Dictionary>>,
    },
    Other(ColumnBuilder),
}

impl DictionaryCache {
    pub fn map(&mut self, coded: &DictionaryColumn, function: &dyn Fn(Column) -> Result<Column>) -> Result<Column> {
        let entries = coded.dictionary.values();
        if self.dictionary_id != coded.dictionary.id() {
            // A few rows do not pay for a table the size of a large dictionary.
            if coded.codes.len() < entries.len() / 1024 {
                return function(entries.take(&coded.codes).into());
            }
            let positions = vec![MISSING; entries.len()];
            *self = DictionaryCache { dictionary_id: coded.dictionary.id(), positions, results: Results::None };
        }
        let mut positions: Vec<u32> = coded.codes.iter().map(|&code| self.positions[code as usize]).collect();
        if positions.iter().fold(0, |most, &position| position.max(most)) == MISSING {
            let missing = selected_rows(&positions.iter().map(|&at| u8::from(at == MISSING)).collect::<Vec<u8>>());
            let codes = self.request(missing.iter().map(|&row| coded.codes[row as usize]));
            let computed = function(entries.take(&codes).into()).inspect_err(|_| self.dictionary_id = 0)?;
            self.store(&codes, &computed.flat());
            missing
                .iter()
                .for_each(|&row| positions[row as usize] = self.positions[coded.codes[row as usize] as usize]);
        }
        Ok(self.fetch(positions))
    }

    /// The distinct codes among these.
    fn request(&mut self, codes: impl ExactSizeIterator<Item = u32>) -> Vec<u32> {
        let mut distinct = vec![0; codes.len()];
        let mut count = 0;
        for code in codes {
            distinct[count] = code;
            count += usize::from(std::mem::replace(&mut self.positions[code as usize], REQUESTED) == MISSING);
        }
        distinct.truncate(count);
        distinct
    }

    fn store(&mut self, codes: &[u32], computed: &Column) {
        match &mut self.results {
            Results::None => {
                self.results = match computed {
                    Column::String(_) => Results::Strings { distinct: StringTable::default(), dictionary: None },
                    other => Results::Other(ColumnBuilder::like(other)),
                };
                self.store(codes, computed);
            }
            Results::Strings { distinct, .. } => {
                for (&code, string) in codes.iter().zip(computed.as_strings().iter()) {
                    self.positions[code as usize] = distinct.insert(string, hash_bytes(string));
                }
            }
            Results::Other(values) => {
                codes.iter().zip(values.len() as u32..).for_each(|(&code, at)| self.positions[code as usize] = at);
                values.append(computed);
            }
        }
    }

    fn fetch(&mut self, positions: Vec<u32>) -> Column {
        match &mut self.results {
            Results::None => unreachable!("a block has at least one row"),
            Results::Other(values) => values.take(&positions),
            Results::Strings { distinct, dictionary } => {
                let strings = distinct.strings();
                dictionary.take_if(|made| made.values().len() < strings.len());
                if dictionary.is_none() && strings.bytes.len() + 4 * strings.len() > MAX_CODED_BYTES {
                    return positions.iter().map(|&at| strings.get(at as usize)).collect::<StringColumn>().into();
                }
                let dictionary = dictionary.get_or_insert_with(|| Dictionary::new(strings.clone().finish())).clone();
                Column::Dictionary(DictionaryColumn { codes: positions.into(), dictionary })
            }
        }
    }
}
