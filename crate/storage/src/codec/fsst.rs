//! FSST (Boncz, Neumann and Leis, 2020): a code of one byte stands for a symbol of up to eight. Any string can be
//! decompressed by itself, and many at once in one loop.

use headrace_columns::StringColumn;

/// The code that is followed by a byte which no symbol covers.
const ESCAPE: u8 = 255;
const SAMPLE_BYTES: usize = 24 << 10;
/// A sample takes at most this much of one string.
const SAMPLE_PIECE: usize = 256;
const TRAINING_ROUNDS: usize = 5;
/// Shorter text is not worth the time that queries would spend on decompressing it.
const MIN_TEXT_BYTES: usize = if cfg!(debug_assertions) { 1 << 14 } else { 2 << 20 };
const HASH_SLOTS: usize = 1 << 11;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Symbol {
    /// Little-endian, and zero above its length.
    bytes: u64,
    length: u8,
}

impl Symbol {
    /// The two symbols joined, and cut to eight bytes.
    fn followed_by(self, next: Symbol) -> Symbol {
        let bytes = self.bytes | next.bytes.checked_shl(8 * u32::from(self.length)).unwrap_or(0);
        Symbol { bytes, length: (self.length + next.length).min(8) }
    }
}

/// The symbols, indexed by their codes.
#[derive(Default)]
pub(super) struct Symbols(Vec<Symbol>);

impl Symbols {
    /// Eight bytes for each of 256 codes, then the length of each.
    pub fn to_bytes(&self) -> Vec<u8> {
        let all = || (0..256).map(|code| self.0.get(code).copied().unwrap_or_default());
        all().flat_map(|symbol| symbol.bytes.to_le_bytes()).chain(all().map(|symbol| symbol.length)).collect()
    }

    /// `table` is what [`Self::to_bytes`] gave, and `length` that of the outcome.
    pub fn decompress(table: &[u8], mut codes: &[u8], length: usize) -> Vec<u8> {
        /// Eight symbols, and room for an offset that the compiler knows only by its mask.
        const WINDOW: usize = 72;
        let symbols: &[[u8; 8]; 256] = table.as_chunks().0.first_chunk().expect("a whole table");
        let lengths: &[u8; 256] = table[8 * 256..].first_chunk().expect("a whole table");
        let mut text = vec![0; length + WINDOW];
        let mut end = 0;
        while let [first, rest @ ..] = codes {
            let window: &mut [u8; WINDOW] = text[end..].first_chunk_mut().expect("the length is right");
            match codes.split_first_chunk::<8>() {
                Some((eight, rest)) if !has_escape(u64::from_le_bytes(*eight)) => {
                    let mut used = 0;
                    for &code in eight {
                        window[used % 64..][..8].copy_from_slice(&symbols[usize::from(code)]);
                        used += usize::from(lengths[usize::from(code)]);
                    }
                    (end, codes) = (end + used, rest);
                }
                _ if *first == ESCAPE => {
                    window[0] = rest[0];
                    (end, codes) = (end + 1, &rest[1..]);
                }
                _ => {
                    window[..8].copy_from_slice(&symbols[usize::from(*first)]);
                    (end, codes) = (end + usize::from(lengths[usize::from(*first)]), rest);
                }
            }
        }
        text.truncate(length);
        text
    }
}

fn has_escape(codes: u64) -> bool {
    (!codes).wrapping_sub(0x0101_0101_0101_0101) & codes & 0x8080_8080_8080_8080 != 0
}

/// A code in the low byte, and the length of its symbol in the high one.
type Match = u16;

#[derive(Clone, Copy)]
struct Slot {
    bytes: u64,
    mask: u64,
    found: Match,
}

pub(crate) struct Compressor {
    pub(super) symbols: Symbols,
    /// Symbols of three bytes or more, by the hash of the first three. Of two that collide, the better is kept.
    long: Box<[Slot; HASH_SLOTS]>,
    /// The longest symbol of up to two bytes that these two start with.
    by_pair: Box<[Match; 1 << 16]>,
    by_byte: [Match; 256],
}

fn slot_of(word: u64) -> usize {
    ((word as u32) << 8).wrapping_mul(0x9e37_79b1) as usize >> (32 - HASH_SLOTS.ilog2())
}

fn word_at(bytes: &[u8], start: usize) -> u64 {
    match bytes[start..].first_chunk() {
        Some(eight) => u64::from_le_bytes(*eight),
        None => bytes[start..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

fn filled<T: Clone, const N: usize>(value: T) -> Box<[T; N]> {
    vec![value; N].try_into().ok().expect("it has that length")
}

impl Compressor {
    /// `None` if the strings are too few, or do not shrink enough.
    pub fn trained_on(strings: &StringColumn) -> Option<Compressor> {
        let text = strings.text().len();
        if text < MIN_TEXT_BYTES {
            return None;
        }
        let count = (SAMPLE_BYTES / (text / strings.len()).clamp(1, SAMPLE_PIECE)).min(strings.len());
        let piece = |number: usize| {
            let string = strings.get((number as u64 * 2_654_435_761 % strings.len() as u64) as usize);
            let start = number * SAMPLE_PIECE % (string.len().saturating_sub(SAMPLE_PIECE) + 1);
            &string[start..string.len().min(start + SAMPLE_PIECE)]
        };
        let sample: StringColumn = (0..count).map(piece).collect();
        let mut compressor = Compressor::new(Vec::new());
        for round in 1..=TRAINING_ROUNDS {
            compressor = Compressor::new(compressor.candidates(&sample, round < TRAINING_ROUNDS));
        }
        compressor.compress(&sample).map(|_| compressor)
    }

    /// Takes the first candidates that fit.
    fn new(candidates: Vec<Symbol>) -> Compressor {
        let mut symbols = Vec::new();
        let mut by_byte = [1 << 8 | Match::from(ESCAPE); 256];
        let mut long = filled::<_, HASH_SLOTS>(Slot { bytes: 1, mask: 0, found: 0 });
        let mut pairs = Vec::new();
        for symbol in candidates {
            let found = Match::from(symbol.length) << 8 | symbols.len() as Match;
            match symbol.length {
                _ if symbols.len() == usize::from(ESCAPE) => break,
                1 => by_byte[symbol.bytes as usize] = found,
                2 => pairs.push((symbol.bytes as usize, found)),
                _ if long[slot_of(symbol.bytes)].mask != 0 => continue,
                length => {
                    let mask = u64::MAX >> (64 - 8 * length);
                    long[slot_of(symbol.bytes)] = Slot { bytes: symbol.bytes, mask, found }
                }
            }
            symbols.push(symbol);
        }
        let mut by_pair = filled::<_, { 1 << 16 }>(0);
        by_pair.as_chunks_mut::<256>().0.fill(by_byte);
        pairs.into_iter().for_each(|(pair, found)| by_pair[pair] = found);
        Compressor { symbols: Symbols(symbols), long, by_pair, by_byte }
    }

    /// The longest symbol that starts `word` and has at most `left` bytes.
    #[inline(always)]
    fn longest(&self, word: u64, left: usize) -> Match {
        use std::hint::select_unpredictable as select;
        let slot = &self.long[slot_of(word)];
        let short = select(left > 1, self.by_pair[usize::from(word as u16)], self.by_byte[usize::from(word as u8)]);
        select((word & slot.mask == slot.bytes) & (usize::from(slot.found >> 8) <= left), slot.found, short)
    }

    /// The symbols that the sample uses, and with `may_join` their neighbouring pairs, by the bytes that they cover.
    fn candidates(&self, sample: &StringColumn, may_join: bool) -> Vec<Symbol> {
        let mut seen: Vec<Symbol> = Vec::new();
        for string in sample.iter() {
            let mut start = 0;
            let mut previous = None::<Symbol>;
            while start < string.len() {
                let word = word_at(string, start);
                let length = (self.longest(word, string.len() - start) >> 8) as u8;
                let symbol = Symbol { bytes: word & (u64::MAX >> (64 - 8 * length)), length };
                seen.push(symbol);
                if may_join {
                    seen.extend((length > 1).then_some(Symbol { bytes: word & 0xff, length: 1 }));
                    seen.extend(previous.filter(|first| first.length < 8).map(|first| first.followed_by(symbol)));
                }
                (start, previous) = (start + usize::from(length), Some(symbol));
            }
        }
        seen.sort_unstable();
        // A single byte saves an escape, and keeps the loop that decompresses on its fast path.
        let gain = |same: &[Symbol]| same.len() * if same[0].length == 1 { 8 } else { same[0].length.into() };
        let mut ranked: Vec<(usize, Symbol)> = seen.chunk_by(|a, b| a == b).map(|same| (gain(same), same[0])).collect();
        ranked.sort_unstable();
        ranked.into_iter().rev().map(|(_, symbol)| symbol).collect()
    }

    /// The codes of each string, unless they take more than two thirds of the text.
    pub(super) fn compress(&self, strings: &StringColumn) -> Option<StringColumn> {
        let bytes = strings.bytes();
        let room = strings.text().len() / 3 * 2;
        let mut codes = vec![0; room + 1];
        let mut used = 0;
        let mut ends = Vec::with_capacity(strings.len() + 1);
        ends.push(0);
        for bounds in strings.offsets().windows(2) {
            let (mut start, end) = (bounds[0] as usize, bounds[1] as usize);
            while start < end {
                let word = word_at(bytes, start);
                let found = self.longest(word, end - start);
                *codes.get_mut(used..)?.first_chunk_mut()? = [found as u8, word as u8];
                used += 1 + usize::from(found as u8 == ESCAPE);
                start += usize::from(found >> 8);
            }
            ends.push(used as u32);
        }
        Some(StringColumn::new(ends, codes))
    }
}
