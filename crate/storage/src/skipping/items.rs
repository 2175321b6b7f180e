//! What goes into a filter, and what is looked for in it.

use headrace_columns::Column;
use headrace_columns::keys::{StringTable, hash_bytes};

/// The runs of so many bytes within words let `LIKE '%part%'` use the filter. Shorter ones occur in nearly every page.
const GRAM_BYTES: usize = 4;

/// The hash of one item. It is mixed again, because the hash tables' hash is weak in its low bits and a filter uses
/// them all.
fn item(bytes: &[u8], is_word: bool) -> u64 {
    let mixed = (hash_bytes(bytes) ^ u64::from(is_word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) ^ mixed >> 29
}

/// The items of each value, or of each element of an array.
pub(super) fn of_values(column: &Column) -> Vec<u64> {
    match column.flat().split_nulls().0 {
        Column::Array(array) => of_values(&array.values),
        Column::Number(numbers) => {
            numbers.bytes().chunks(numbers.kind().width()).map(|bytes| item(bytes, true)).collect()
        }
        strings => strings.as_strings().iter().map(|bytes| item(bytes, true)).collect(),
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
}

fn grams(word: &[u8]) -> impl Iterator<Item = u64> {
    word.windows(GRAM_BYTES).map(|gram| item(gram, false))
}

/// The items of texts: each word in lower case, and its n-grams.
pub(super) fn of_texts(column: &Column) -> Vec<u64> {
    let mut distinct = StringTable::default();
    let mut lowered = Vec::new();
    for text in column.flat().split_nulls().0.as_strings().iter() {
        lowered.clear();
        lowered.extend(text.iter().map(u8::to_ascii_lowercase));
        words(&lowered).for_each(|word| _ = distinct.insert(word, hash_bytes(word)));
    }
    let distinct = distinct.into_strings().finish();
    distinct.iter().flat_map(|word| grams(word).chain([item(word, true)])).collect()
}

/// What every text with this piece in it has. The first and the last word of the piece may be parts of longer ones.
pub(super) fn of_piece(piece: &[u8]) -> Vec<u64> {
    let lowered = piece.to_ascii_lowercase();
    let last = words(&lowered).count() - 1;
    let mut items = Vec::new();
    for (position, word) in words(&lowered).enumerate().filter(|(_, word)| !word.is_empty()) {
        items.extend(grams(word).chain((position != 0 && position != last).then(|| item(word, true))));
    }
    items
}
