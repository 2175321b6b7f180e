//! Numbering the distinct strings of a column.

use headrace_columns::keys::{StringTable, hash_bytes};
use headrace_columns::{Column, DictionaryColumn, StringBuilder, StringColumn, gather_vec};

/// Fewer rows do not pay for a table of short strings, and more entries would not stay in the cache.
const MIN_ROWS_FOR_SHORT: usize = if cfg!(debug_assertions) { 8 } else { 1024 };
const MAX_SHORT_ENTRIES: usize = 1 << 15;
const UNKNOWN: u32 = u32::MAX;

/// Strings of up to 15 bytes as two words, so that finding one reads no other memory and compares no bytes.
#[derive(Default)]
struct ShortStrings {
    slots: Vec<([u64; 2], u32)>,
    len: usize,
}

/// The bytes of the string that the window starts with, then zeros, then its length.
#[inline(always)]
fn short_key(window: &[u8; 16], length: usize) -> [u64; 2] {
    const MASKS: [[u64; 2]; 16] = {
        let mut masks = [[0; 2]; 16];
        let mut length = 0;
        while length < 16 {
            let mask = (1u128 << (8 * length)) - 1;
            masks[length] = [mask as u64, (mask >> 64) as u64];
            length += 1;
        }
        masks
    };
    let bytes = u128::from_le_bytes(*window);
    let [low, high] = MASKS[length % 16];
    [bytes as u64 & low, (bytes >> 64) as u64 & high | (length as u64) << 56]
}

impl ShortStrings {
    /// The key's slot, or the free one that it would take.
    #[inline(always)]
    fn place_of(&self, key: [u64; 2]) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = key[0].wrapping_mul(ODD) ^ key[1];
        let mask = self.slots.len() - 1;
        let mut place = ((mixed ^ mixed >> 32).wrapping_mul(ODD) >> 44) as usize & mask;
        loop {
            let (held, code) = self.slots[place];
            if (held[0] ^ key[0]) | (held[1] ^ key[1]) == 0 || code == UNKNOWN {
                return place;
            }
            place = (place + 1) & mask;
        }
    }

    #[cold]
    fn insert(&mut self, key: [u64; 2], code: u32) {
        let place = self.place_of(key);
        self.slots[place] = (key, code);
        self.len += 1;
        self.make_room();
    }

    /// Each collision is a mispredicted branch, so a small table is kept nearly empty.
    fn make_room(&mut self) {
        let slots_per_entry = if self.len < 1024 { 16 } else { 3 };
        if self.len * slots_per_entry >= self.slots.len() {
            let larger = vec![([0; 2], UNKNOWN); (2 * self.slots.len()).max(256)];
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.1 != UNKNOWN) {
                let place = self.place_of(slot.0);
                self.slots[place] = slot;
            }
        }
    }
}

/// Our codes for the entries of a dictionary that rows come in.
#[derive(Default)]
struct Translation {
    dictionary: u64,
    rows: usize,
    /// Empty until enough rows have come to pay for it.
    codes: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Coder {
    entries: StringTable,
    short: ShortStrings,
    translation: Translation,
}

impl Coder {
    pub fn len(&self) -> usize {
        self.entries.strings().len()
    }

    pub fn byte_size(&self) -> usize {
        /// An offset, and a share of the hash table.
        const ENTRY_BYTES: usize = 20;
        let tables = size_of_val(&self.short.slots[..]) + size_of_val(&self.translation.codes[..]);
        self.entries.strings().bytes.len() + ENTRY_BYTES * self.len() + tables
    }

    pub fn into_entries(self) -> StringBuilder {
        self.entries.into_strings()
    }

    /// The column is plain or dictionary-coded.
    pub fn codes_of(&mut self, column: &Column) -> Vec<u32> {
        match column {
            Column::Dictionary(coded) => self.translate(coded),
            _ => self.look_up(column.as_strings()),
        }
    }

    fn translate(&mut self, coded: &DictionaryColumn) -> Vec<u32> {
        let values = coded.dictionary.values();
        let known = &mut self.translation;
        if known.dictionary != coded.dictionary.id() {
            *known = Translation { dictionary: coded.dictionary.id(), ..Translation::default() };
        }
        known.rows += coded.codes.len();
        if known.rows < values.len() / 16 {
            return self.look_up(&values.take(&coded.codes));
        }
        let mut table = std::mem::take(&mut known.codes);
        table.resize(values.len(), UNKNOWN);
        let is_new = |code: &u32| {
            let mapped = &mut table[*code as usize];
            *mapped == UNKNOWN && std::mem::replace(mapped, 0) == UNKNOWN
        };
        let new: Vec<u32> = coded.codes.iter().copied().filter(is_new).collect();
        new.iter().zip(self.look_up(&values.take(&new))).for_each(|(&code, mapped)| table[code as usize] = mapped);
        let codes = gather_vec(&table, &coded.codes);
        self.translation.codes = table;
        codes
    }

    #[inline(never)]
    fn look_up(&mut self, strings: &StringColumn) -> Vec<u32> {
        let is_short = strings.len() >= MIN_ROWS_FOR_SHORT && strings.text().len() <= 12 * strings.len();
        if !is_short || self.len() > MAX_SHORT_ENTRIES {
            let mut codes = Vec::with_capacity(strings.len());
            self.entries.insert_all(strings, &mut codes);
            return codes;
        }
        self.short.make_room();
        let bytes = strings.bytes();
        let code_of = |ends: &[u32]| {
            let (start, end) = (ends[0] as usize, ends[1] as usize);
            let window = match bytes[start..].first_chunk() {
                Some(window) if end - start < 16 => window,
                _ => return self.insert(&bytes[start..end]),
            };
            let key = short_key(window, end - start);
            let mut code = self.short.slots[self.short.place_of(key)].1;
            if code == UNKNOWN {
                code = self.insert(&bytes[start..end]);
                self.short.insert(key, code);
            }
            code
        };
        strings.offsets().windows(2).map(code_of).collect()
    }

    #[inline(never)]
    fn insert(&mut self, string: &[u8]) -> u32 {
        self.entries.insert(string, hash_bytes(string))
    }
}
