//! Columns of byte strings, plain and dictionary-coded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::allocation_failure::{fail_task, without_limit};
use crate::{Buffer, error};

/// Row `i` is `bytes[offsets[i]..offsets[i + 1]]`. A slice keeps all the bytes, so the first offset need not be 0.
#[derive(Clone, Debug)]
pub struct StringColumn {
    offsets: Buffer<u32>,
    bytes: Buffer<u8>,
}

impl StringColumn {
    pub fn new(offsets: impl Into<Buffer<u32>>, bytes: impl Into<Buffer<u8>>) -> StringColumn {
        StringColumn { offsets: offsets.into(), bytes: bytes.into() }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator + Clone {
        let bytes = &*self.bytes;
        self.offsets.windows(2).map(move |ends| &bytes[ends[0] as usize..ends[1] as usize])
    }

    /// One more than there are rows.
    pub fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// What the offsets index.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The rows end to end, from the first offset on.
    pub fn text(&self) -> &[u8] {
        &self.bytes[self.offsets[0] as usize..self.offsets[self.len()] as usize]
    }

    /// [`Self::text`], shared.
    pub fn shared_text(&self) -> Buffer<u8> {
        self.bytes.slice(self.offsets[0] as usize, self.text().len())
    }

    pub fn slice(&self, offset: usize, len: usize) -> StringColumn {
        StringColumn { offsets: self.offsets.slice(offset, len + 1), bytes: self.bytes.clone() }
    }

    pub fn take(&self, rows: &[u32]) -> StringColumn {
        const WINDOW: usize = 32;
        let offsets = &*self.offsets;
        let source = &*self.bytes;
        let total: u64 = rows.iter().map(|&row| u64::from(offsets[row as usize + 1] - offsets[row as usize])).sum();
        let total = checked_offset(total) as usize;
        let mut bytes = vec![0; total.saturating_add(WINDOW)];
        let mut ends = Vec::with_capacity(rows.len() + 1);
        let mut end = 0;
        ends.push(0);
        for &row in rows {
            let start = offsets[row as usize] as usize;
            let len = offsets[row as usize + 1] as usize - start;
            // A fixed-size copy is two SIMD moves, while a variable-size one calls out of wasm to the runtime's
            // memmove.
            match source[start..].first_chunk::<WINDOW>() {
                Some(window) if len <= WINDOW => bytes[end..end + WINDOW].copy_from_slice(window),
                _ => bytes[end..end + len].copy_from_slice(&source[start..start + len]),
            }
            end += len;
            ends.push(end as u32);
        }
        bytes.truncate(total);
        StringColumn::new(ends, bytes)
    }
}

impl<S: AsRef<[u8]>> FromIterator<S> for StringColumn {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> StringColumn {
        let mut builder = StringBuilder::default();
        strings.into_iter().for_each(|string| builder.push(string.as_ref()));
        builder.finish()
    }
}

#[inline]
pub(crate) fn checked_offset(offset: u64) -> u32 {
    u32::try_from(offset).unwrap_or_else(|_| too_large())
}

#[cold]
fn too_large() -> ! {
    fail_task(without_limit(|| error!(MEMORY_LIMIT_EXCEEDED, "A column of one block holds at most 4 GiB")))
}

#[derive(Clone, Debug)]
pub struct StringBuilder {
    offsets: Vec<u32>,
    /// Append the next row here, then call [`Self::end_row`].
    pub bytes: Vec<u8>,
}

impl Default for StringBuilder {
    fn default() -> StringBuilder {
        StringBuilder::with_capacity(0, 0)
    }
}

impl StringBuilder {
    pub fn with_capacity(rows: usize, bytes: usize) -> StringBuilder {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        StringBuilder { offsets, bytes: Vec::with_capacity(bytes) }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        self.bytes.extend_from_slice(string);
        self.end_row();
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.offsets.push(checked_offset(self.bytes.len() as u64));
    }

    pub fn append(&mut self, strings: &StringColumn) {
        let shift = (self.bytes.len() as u32).wrapping_sub(strings.offsets[0]);
        checked_offset(self.bytes.len() as u64 + strings.text().len() as u64);
        self.bytes.extend_from_slice(strings.text());
        self.offsets.extend(strings.offsets[1..].iter().map(|end| end.wrapping_add(shift)));
    }

    /// Keeps the first rows, and drops a row that is half written.
    pub fn truncate(&mut self, rows: usize) {
        self.offsets.truncate(rows + 1);
        self.bytes.truncate(self.offsets[self.len()] as usize);
    }

    pub fn reserve(&mut self, rows: usize) {
        self.offsets.reserve(rows);
    }

    pub fn shrink_to_fit(&mut self) {
        self.offsets.shrink_to_fit();
        self.bytes.shrink_to_fit();
    }

    pub fn finish(self) -> StringColumn {
        StringColumn::new(self.offsets, self.bytes)
    }
}

/// The strings that codes stand for. Codes compare only within one dictionary, which its `id` tells apart.
///
/// It may hold entries that no row uses, so a function that can fail must run only on the used ones.
#[derive(Debug)]
pub struct Dictionary {
    id: u64,
    values: StringColumn,
    sorted: bool,
}

impl Dictionary {
    /// Entries in any order, which may repeat.
    pub fn new(values: StringColumn) -> Arc<Dictionary> {
        Dictionary::with_order(values, false)
    }

    /// Entries in strictly rising order, so that codes are equal and ordered as their strings are.
    pub fn sorted(values: StringColumn) -> Arc<Dictionary> {
        debug_assert!(values.iter().is_sorted_by(|a, b| a < b));
        Dictionary::with_order(values, true)
    }

    fn with_order(values: StringColumn, sorted: bool) -> Arc<Dictionary> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Arc::new(Dictionary { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), values, sorted })
    }

    /// Never 0, and never used again.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn values(&self) -> &StringColumn {
        &self.values
    }

    pub fn is_sorted(&self) -> bool {
        self.sorted
    }

    /// In a sorted dictionary: the code of a string, or else the code of the first entry above it.
    pub fn search(&self, string: &[u8]) -> Result<u32, u32> {
        debug_assert!(self.sorted);
        let (mut low, mut high) = (0, self.values.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.values.get(middle).cmp(string) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(middle as u32),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Err(low as u32)
    }
}

/// Every code is a valid index into the dictionary, even in a row that is NULL.
#[derive(Clone, Debug)]
pub struct DictionaryColumn {
    pub codes: Buffer<u32>,
    pub dictionary: Arc<Dictionary>,
}

impl DictionaryColumn {
    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        self.dictionary.values.get(self.codes[row] as usize)
    }

    /// Other codes of the same dictionary.
    pub fn with_codes(&self, codes: Buffer<u32>) -> DictionaryColumn {
        DictionaryColumn { codes, dictionary: self.dictionary.clone() }
    }
}
