//! The blocks of an encoded column: its pages, its dictionary and its index. Each is read from the disk, checked and
//! evicted by itself.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use headrace_columns::slices::Effort;
use headrace_columns::{Buffer, Dictionary, Result, StringColumn, modules};
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{fail_task, lock};

use super::granules::GranuleIndex;
use crate::codec::aligned;
use crate::paging::{DataFile, Extent, Loaded, Slot, damaged};

/// A block's length and its checksum, in the directory that ends a column.
const ENTRY_BYTES: usize = 12;
const WRITE_BYTES: usize = 1 << 20;
/// Writing this many bytes takes about as long as working on a row.
const BYTES_PER_EFFORT: usize = 16;

/// A JSON column's subcolumns lie in its extent, each with blocks of its own.
#[derive(Clone)]
pub(super) struct Blocks {
    pages: usize,
    /// Where its pages, its dictionary and its index start among all blocks.
    first: usize,
    all: Arc<AllBlocks>,
}

struct AllBlocks {
    count: usize,
    /// A cache slot for each block. A stored column gets them when it is first read.
    slots: OnceLock<Box<[Arc<Slot>]>>,
    /// Which slots have a block, in a column that was made in memory.
    is_filled: Vec<bool>,
    /// Absent until the column is stored.
    place: Mutex<Option<Place>>,
    directory: OnceLock<Box<[Entry]>>,
}

/// Where a stored column is. Readers keep the extent, so that a move does not free it under them.
#[derive(Clone)]
pub(super) struct Place {
    pub extent: Arc<Extent>,
    /// The checksum of the directory.
    pub checksum: u32,
}

struct Entry {
    /// Its bytes, counted from the start of the extent.
    bytes: Range<u64>,
    checksum: u32,
}

fn page_block(page: Buffer<u8>) -> Loaded {
    let bytes = page.len();
    (Arc::new(page), bytes)
}

fn dictionary_block(dictionary: Arc<Dictionary>) -> Loaded {
    let bytes = dictionary.values().bytes().len() + size_of_val(dictionary.values().offsets());
    (dictionary, bytes)
}

fn index_block(index: GranuleIndex) -> Loaded {
    let bytes = index.byte_size();
    (Arc::new(index), bytes)
}

/// The first offset tells where the text starts, and so how many offsets there are.
fn dictionary_bytes(dictionary: &Dictionary) -> Vec<Buffer<u8>> {
    let offsets = dictionary.values().offsets();
    let text = dictionary.values().shared_text();
    let start = size_of_val(offsets) as u32;
    vec![offsets.iter().map(|offset| offset - offsets[0] + start).collect::<Buffer<u32>>().cast(), text]
}

fn dictionary_of(bytes: Buffer<u8>) -> Arc<Dictionary> {
    let start = bytes.slice(0, 4).cast::<u32>()[0];
    Dictionary::sorted(StringColumn::new(bytes.slice(0, start as usize).cast::<u32>(), bytes))
}

fn read_checked(extent: &Extent, bytes: Range<u64>, checksum: u32) -> Result<Buffer<u8>> {
    let offset = extent.range.start + bytes.start;
    let block = aligned((bytes.end - bytes.start) as usize, |into| extent.file.read(offset, into))?;
    match crc32fast::hash(&block) == checksum {
        true => Ok(block),
        false => Err(damaged(&format!("the block at byte {offset} fails its checksum"))),
    }
}

impl Blocks {
    pub fn in_memory(
        pages: Vec<Buffer<u8>>,
        dictionary: Option<Arc<Dictionary>>,
        index: Option<GranuleIndex>,
    ) -> Blocks {
        let count = pages.len();
        let pages = pages.into_iter().map(page_block).map(Some);
        let all = pages.chain([dictionary.map(dictionary_block), index.map(index_block)]);
        Blocks::of_slots(
            count,
            all.map(|block| (block.is_some(), block.map(Slot::pinned).unwrap_or_default())).collect(),
        )
    }

    fn of_slots(pages: usize, slots: Vec<(bool, Arc<Slot>)>) -> Blocks {
        let (is_filled, slots): (Vec<bool>, Vec<Arc<Slot>>) = slots.into_iter().unzip();
        let all = AllBlocks {
            count: slots.len(),
            slots: slots.into_boxed_slice().into(),
            is_filled,
            place: Default::default(),
            directory: Default::default(),
        };
        Blocks { pages, first: 0, all: Arc::new(all) }
    }

    /// The blocks of a JSON column's shared data and of its subcolumns, which are not stored yet, and then their list.
    pub fn joined(columns: &[&Blocks], list: Buffer<u8>) -> Blocks {
        let slots =
            columns.iter().flat_map(|column| column.all.is_filled.iter().copied().zip(column.slots().iter().cloned()));
        Blocks::of_slots(columns[0].pages, slots.chain([(true, Slot::pinned(page_block(list)))]).collect())
    }

    pub fn stored(pages: usize, subcolumns: Option<u32>, place: Place) -> Blocks {
        let count = pages + 2 + subcolumns.map_or(0, |count| count as usize * (pages + 2) + 1);
        Blocks {
            pages,
            first: 0,
            all: Arc::new(AllBlocks {
                count,
                slots: Default::default(),
                is_filled: Default::default(),
                place: Mutex::new(Some(place)),
                directory: Default::default(),
            }),
        }
    }

    pub fn subcolumn(&self, number: usize) -> Blocks {
        Blocks { first: (number + 1) * (self.pages + 2), ..self.clone() }
    }

    pub fn list_of_subcolumns(&self) -> Arc<Buffer<u8>> {
        self.get(self.all.count - 1, page_block)
    }

    pub fn place(&self) -> Option<Place> {
        lock(&self.all.place).clone()
    }

    pub fn page(&self, number: usize) -> Arc<Buffer<u8>> {
        self.get(self.first + number, page_block)
    }

    pub fn dictionary(&self) -> Arc<Dictionary> {
        self.get(self.first + self.pages, |bytes| dictionary_block(dictionary_of(bytes)))
    }

    pub fn index(&self) -> Arc<GranuleIndex> {
        self.get(self.first + self.pages + 1, |bytes| index_block(GranuleIndex::from_bytes(&bytes)))
    }

    fn slots(&self) -> &[Arc<Slot>] {
        self.all.slots.get_or_init(|| (0..self.all.count).map(|_| Arc::default()).collect())
    }

    fn get<T: Any + Send + Sync>(&self, block: usize, parse: fn(Buffer<u8>) -> Loaded) -> Arc<T> {
        let value = self.slots()[block].get(&|| modules::Storage::run(|| self.read(block)).map(parse));
        value.downcast().unwrap_or_else(|_| fail_task(damaged("a block is of another kind")))
    }

    fn read(&self, block: usize) -> Result<Buffer<u8>> {
        let place = self.place().expect("what is not in memory is stored");
        let directory = match self.all.directory.get() {
            Some(directory) => directory,
            None => {
                let read = self.read_directory(&place)?;
                self.all.directory.get_or_init(|| read)
            }
        };
        read_checked(&place.extent, directory[block].bytes.clone(), directory[block].checksum)
    }

    fn directory_bytes(&self) -> u64 {
        (self.all.count * ENTRY_BYTES) as u64
    }

    fn read_directory(&self, Place { extent, checksum }: &Place) -> Result<Box<[Entry]>> {
        let length = extent.range.end - extent.range.start;
        let mut end = 0;
        let bytes = read_checked(extent, length.saturating_sub(self.directory_bytes())..length, *checksum)?;
        let entry = |&[ref length @ .., a, b, c, d]: &[u8; ENTRY_BYTES]| {
            let start = end;
            end += u64::from_le_bytes(*length);
            Entry { bytes: start..end, checksum: u32::from_le_bytes([a, b, c, d]) }
        };
        Ok(bytes.as_chunks().0.iter().map(entry).collect())
    }

    /// The pieces of each block of a column that is not stored yet.
    pub fn contents(&self) -> Contents<'_> {
        let pieces = |(block, &is_filled): (usize, &bool)| {
            let number = block % (self.pages + 2);
            let column = Blocks { first: block - block % (self.pages + 2), ..self.clone() };
            match number.checked_sub(self.pages) {
                _ if !is_filled => Vec::new(),
                None => vec![Buffer::clone(&column.page(number))],
                Some(0) => dictionary_bytes(&column.dictionary()),
                Some(_) => vec![column.index().to_bytes().into()],
            }
        };
        Contents { column: self, blocks: self.all.is_filled.iter().enumerate().map(pieces).collect() }
    }

    /// Copies a stored column nearer to the start of its file. Gives the extent that it has left, if there was room.
    pub async fn move_down(&self, effort: &mut Effort) -> Result<Option<Arc<Extent>>> {
        let Some(Place { extent: old, checksum }) = self.place() else { return Ok(None) };
        let Some(new) = old.file.allocate_before(&old.range) else { return Ok(None) };
        let length = old.range.end - old.range.start;
        for done in (0..length).step_by(WRITE_BYTES) {
            let mut piece = vec![0; (length - done).min(WRITE_BYTES as u64) as usize];
            old.file.read(old.range.start + done, &mut piece)?;
            new.file.write(new.range.start + done, &piece)?;
            effort.spend(piece.len() / BYTES_PER_EFFORT).await;
        }
        let place = Place { extent: Arc::new(new), checksum };
        *lock(&self.all.place) = Some(place);
        Ok(Some(old))
    }
}

pub(super) struct Contents<'a> {
    column: &'a Blocks,
    blocks: Vec<Vec<Buffer<u8>>>,
}

impl Contents<'_> {
    fn length(&self) -> u64 {
        self.blocks.iter().flatten().map(|piece| piece.len() as u64).sum::<u64>() + self.column.directory_bytes()
    }
}

/// Writes columns end to end, so that small ones take one write, and lets their blocks be evicted.
pub(super) async fn store(columns: Vec<Contents<'_>>, file: &Arc<DataFile>, effort: &mut Effort) -> Result<()> {
    let extents = file.allocate(&columns.iter().map(Contents::length).collect::<Vec<_>>());
    let mut offset = extents[0].range.start;
    let mut pending = Vec::new();
    let mut checksums = Vec::new();
    for column in &columns {
        let mut directory = Vec::new();
        for block in &column.blocks {
            let mut checksum = crc32fast::Hasher::new();
            for piece in block.iter().flat_map(|piece| piece.chunks(WRITE_BYTES)) {
                if pending.len() + piece.len() > WRITE_BYTES {
                    file.write(offset, &pending)?;
                    offset += pending.len() as u64;
                    pending.clear();
                }
                checksum.update(piece);
                pending.extend_from_slice(piece);
                effort.spend(piece.len() / BYTES_PER_EFFORT).await;
            }
            directory.extend(block.iter().map(|piece| piece.len() as u64).sum::<u64>().to_le_bytes());
            directory.extend(checksum.finalize().to_le_bytes());
        }
        checksums.push(crc32fast::hash(&directory));
        pending.extend(directory);
    }
    file.write(offset, &pending)?;
    without_limit(|| {
        for ((Contents { column, .. }, extent), checksum) in columns.into_iter().zip(extents).zip(checksums) {
            *lock(&column.all.place) = Some(Place { extent: Arc::new(extent), checksum });
            column.slots().iter().for_each(Slot::allow_eviction);
        }
    });
    Ok(())
}
