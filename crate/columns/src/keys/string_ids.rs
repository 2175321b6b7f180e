//! Query-wide ids for the strings of one key column, shared by all threads.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, Weak};

use super::string_table::StringIndex;
use super::{NOT_FOUND, StringTable, hash_bytes};
use crate::{Buffer, Column, Dictionary, DictionaryColumn, StringColumn, selected_rows};

/// Enough shards that threads seldom contend for one, and that rehashing one is quick.
const SHARDS: usize = 16;

/// What to do with a string that has no id yet.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unknown {
    Add,
    Report,
}

/// If the first column to arrive has a sorted dictionary, its codes are the first ids, so a table of one part is
/// grouped without touching a string. Every other string gets an id above those, from one of the shards.
#[derive(Default)]
pub(super) struct StringIds {
    base: OnceLock<Option<Arc<Dictionary>>>,
    base_index: OnceLock<StringIndex>,
    base_searches: AtomicUsize,
    shards: [RwLock<StringTable>; SHARDS],
    translations: Mutex<Vec<Translation>>,
}

/// The id of each code of another dictionary, filled in as rows use them.
struct Translation {
    dictionary: Weak<Dictionary>,
    ids: Arc<[AtomicU32]>,
}

const UNTRANSLATED: u32 = NOT_FOUND - 1;

impl StringIds {
    /// The id of each row of a flat or dictionary-coded column. All calls that add unknown strings must come before any
    /// that only looks them up.
    pub fn ids(&self, column: &Column, unknown: Unknown) -> Buffer<u32> {
        let coded = if let Column::Dictionary(coded) = column { Some(coded) } else { None };
        let base = self
            .base
            .get_or_init(|| coded.map(|coded| coded.dictionary.clone()).filter(|dictionary| dictionary.is_sorted()));
        match coded {
            Some(coded) if base.as_ref().is_some_and(|base| base.id() == coded.dictionary.id()) => coded.codes.clone(),
            Some(coded) => self.translate(coded, unknown).into(),
            None => self.look_up(&column.as_strings().iter().collect::<Vec<_>>(), unknown).into(),
        }
    }

    pub fn strings(&self, ids: Vec<u32>) -> Column {
        let base_len = self.base_len();
        if let Some(dictionary) = self.base()
            && ids.iter().fold(0, |most, &id| id.max(most)) < base_len
        {
            return Column::Dictionary(DictionaryColumn { codes: ids.into(), dictionary: dictionary.clone() });
        }
        let shards = self.shards.each_ref().map(|shard| shard.read().unwrap_or_else(PoisonError::into_inner));
        let string_of = |&id: &u32| match (id.checked_sub(base_len), self.base()) {
            (None, Some(base)) => base.values().get(id as usize),
            (above, _) => {
                let above = above.unwrap_or_default() as usize;
                let strings = shards[above % SHARDS].strings();
                // The id under a NULL is 0, which need not have been given out.
                if above / SHARDS < strings.len() { strings.get(above / SHARDS) } else { &[] }
            }
        };
        ids.iter().map(string_of).collect::<StringColumn>().into()
    }

    fn base(&self) -> Option<&Arc<Dictionary>> {
        self.base.get()?.as_ref()
    }

    fn base_len(&self) -> u32 {
        self.base().map_or(0, |base| base.values().len() as u32)
    }

    fn translate(&self, coded: &DictionaryColumn, unknown: Unknown) -> Vec<u32> {
        let known = self.translation_of(&coded.dictionary);
        let mut ids: Vec<u32> = coded.codes.iter().map(|&code| known[code as usize].load(Relaxed)).collect();
        let pending = selected_rows(&ids.iter().map(|&id| u8::from(id == UNTRANSLATED)).collect::<Vec<_>>());
        if pending.is_empty() {
            return ids;
        }
        let mut seen = vec![0u64; known.len().div_ceil(64)];
        let mut codes: Vec<usize> = pending.iter().map(|&row| coded.codes[row as usize] as usize).collect();
        codes.retain(|code| {
            let word = &mut seen[code / 64];
            let bit = 1 << (code % 64);
            std::mem::replace(word, *word | bit) & bit == 0
        });
        let strings: Vec<&[u8]> = codes.iter().map(|&code| coded.dictionary.values().get(code)).collect();
        codes.iter().zip(self.look_up(&strings, unknown)).for_each(|(&code, id)| known[code].store(id, Relaxed));
        for row in pending {
            ids[row as usize] = known[coded.codes[row as usize] as usize].load(Relaxed);
        }
        ids
    }

    fn translation_of(&self, dictionary: &Arc<Dictionary>) -> Arc<[AtomicU32]> {
        let mut translations = self.translations.lock().unwrap_or_else(PoisonError::into_inner);
        translations.retain(|translation| translation.dictionary.strong_count() > 0);
        if let Some(found) =
            translations.iter().rfind(|translation| translation.dictionary.as_ptr() == Arc::as_ptr(dictionary))
        {
            return found.ids.clone();
        }
        let ids: Arc<[AtomicU32]> = (0..dictionary.values().len()).map(|_| AtomicU32::new(UNTRANSLATED)).collect();
        translations.push(Translation { dictionary: Arc::downgrade(dictionary), ids: ids.clone() });
        ids
    }

    fn look_up(&self, strings: &[&[u8]], unknown: Unknown) -> Vec<u32> {
        let hashes: Vec<u64> = strings.iter().map(|string| hash_bytes(string)).collect();
        let mut ids = self.look_up_in_base(strings, &hashes);
        let mut by_shard: [Vec<u32>; SHARDS] = Default::default();
        for row in (0..ids.len()).filter(|&row| ids[row] == NOT_FOUND) {
            by_shard[(hashes[row] >> 60) as usize].push(row as u32);
        }
        for (number, (shard, rows)) in self.shards.iter().zip(&by_shard).enumerate() {
            let first_id = self.base_len() + number as u32;
            let id_of = |local: u32| first_id + local * SHARDS as u32;
            let rows = rows.iter().map(|&row| row as usize);
            match unknown {
                _ if rows.len() == 0 => {}
                Unknown::Add => {
                    let mut table = shard.write().unwrap_or_else(PoisonError::into_inner);
                    rows.for_each(|row| ids[row] = id_of(table.insert(strings[row], hashes[row])));
                }
                Unknown::Report => {
                    let table = shard.read().unwrap_or_else(PoisonError::into_inner);
                    rows.for_each(|row| ids[row] = table.find(strings[row], hashes[row]).map_or(NOT_FOUND, id_of));
                }
            }
        }
        ids
    }

    /// Uses binary search until that has cost about as much as building a hash index of the base dictionary would.
    fn look_up_in_base(&self, strings: &[&[u8]], hashes: &[u64]) -> Vec<u32> {
        let Some(base) = self.base() else { return vec![NOT_FOUND; strings.len()] };
        let entries = base.values();
        if self.base_index.get().is_none()
            && self.base_searches.fetch_add(strings.len(), Relaxed) + strings.len() < entries.len() / 8
        {
            return strings.iter().map(|string| base.search(string).unwrap_or(NOT_FOUND)).collect();
        }
        let index = self.base_index.get_or_init(|| {
            let mut index = StringIndex::default();
            entries.iter().for_each(|entry| _ = index.push(hash_bytes(entry)));
            index
        });
        let find =
            |(string, &hash)| index.find(hash, |code| &entries.get(code as usize) == string).unwrap_or(NOT_FOUND);
        strings.iter().zip(hashes).map(find).collect()
    }
}
