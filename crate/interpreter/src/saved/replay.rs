//! Reading a file's commits in order, to learn what it holds in the end.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use headrace_columns::binary::read_length;
use headrace_columns::host::DiskFile;
use headrace_columns::{Dialect, Result};
use headrace_pipeline::ExecutionContext;
use headrace_storage::{Catalog, Lineage, Location, Sequence, Summary, TableId};

use super::changes::{run, tag};
use super::records::{FileHeader, HEADER_BYTES, Kind, RecordReader, damaged};

pub(super) struct SavedPart {
    pub rows: u64,
    pub lineage: Lineage,
    pub is_merged: bool,
    pub columns: SavedColumns,
}

pub(super) enum SavedColumns {
    /// Where the first record of each stored column is.
    Inline(Vec<u64>),
    /// With the values of key expressions.
    Paged { partition: Vec<u8>, columns: Vec<(Location, Summary)> },
}

pub(super) enum SavedEntry {
    View { statement: String, home: String, fields: Vec<(String, String)> },
    Table { statement: String, home: String, zone: String, parts: Vec<Rc<SavedPart>> },
}

pub(super) struct Replay {
    pub version: u32,
    pub generation: u64,
    /// Where the last whole commit ends, or 0 if there is none.
    pub length: u64,
    /// Where the first ends, which holds all that there was when the file was begun.
    pub first_length: u64,
    /// Whether the mark shows that the last commit was flushed.
    pub is_flushed: bool,
    pub has_values: bool,
    pub databases: BTreeSet<String>,
    pub functions: BTreeMap<String, (String, Dialect)>,
    pub sequences: Vec<(String, Sequence)>,
    pub receipts: Vec<u64>,
    /// Of a view, or of a table and then of its parts. In version 1 there are none, and all is ClickHouse's.
    pub dialects: BTreeMap<TableId, Vec<Dialect>>,
    pub entries: BTreeMap<TableId, SavedEntry>,
}

pub(super) fn malformed() -> headrace_columns::Error {
    damaged("a commit makes no sense")
}

struct Items<'a>(&'a [u8]);

impl Items<'_> {
    fn tag(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Result<u64> {
        read_length(&mut self.0).map_err(|_| malformed())
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        let length = usize::try_from(self.number()?).map_err(|_| malformed())?;
        Ok(self.0.split_off(..length).ok_or_else(malformed)?.into())
    }

    fn text(&mut self) -> Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| malformed())
    }

    fn paged_column(&mut self) -> Result<(Location, Summary)> {
        let start = self.number()?;
        let end = start.checked_add(self.number()?).ok_or_else(malformed)?;
        let location = Location { bytes: start..end, checksum: self.number()? as u32 };
        let float = |bits: u64| f64::from_bits(bits.swap_bytes());
        let encoded_bytes = self.number()?;
        let plain_bytes = self.number()?;
        let flags = self.number()?;
        let summary = Summary {
            encoded_bytes,
            plain_bytes,
            has_dictionary: flags & 1 != 0,
            is_without_nulls: flags & 2 != 0,
            subcolumns: u32::try_from(flags >> 2)
                .ok()
                .filter(|count| *count < 1 << 22)
                .ok_or_else(malformed)?
                .checked_sub(1),
            has_index: self.number()? == 1,
            range: self.list(Items::number)?.first_chunk().map(|ends| ends.map(float)),
            distinct_bound: self.list(Items::number)?.pop(),
        };
        Ok((location, summary))
    }

    fn id(&mut self) -> Result<TableId> {
        Ok(TableId { database: self.text()?, name: self.text()? })
    }

    fn dialect(&mut self) -> Result<Dialect> {
        Dialect::named(&self.text()?).ok_or_else(malformed)
    }

    fn sequence(&mut self) -> Result<Sequence> {
        Ok(Sequence {
            start: self.number()? as i64,
            increment: self.number()? as i64,
            min: self.number()? as i64,
            max: self.number()? as i64,
            cycles: self.number()? == 1,
            is_owned: self.number()? == 1,
            last: Arc::new(Mutex::new(self.list(Items::number)?.first().map(|&last| last as i64))),
        })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn parts(&mut self, before: &[Rc<SavedPart>]) -> Result<Vec<Rc<SavedPart>>> {
        let mut parts = Vec::new();
        let mut kept = 0;
        loop {
            match self.tag() {
                Some(run::END) => return Ok(parts),
                Some(run::KEPT) => {
                    let first = self.number()?;
                    let count = self.number()?;
                    kept = count.saturating_add(kept);
                    if first.saturating_add(count).max(kept) > before.len() as u64 {
                        return Err(malformed());
                    }
                    parts.extend_from_slice(&before[first as usize..][..count as usize]);
                }
                Some(kind @ (run::INLINE | run::PAGED)) => parts.push(Rc::new(SavedPart {
                    rows: self.number()?,
                    lineage: Lineage { first: self.number()?, last: self.number()?, level: self.number()? },
                    is_merged: self.number()? == 1,
                    columns: match kind {
                        run::INLINE => SavedColumns::Inline(self.list(Items::number)?),
                        _ => SavedColumns::Paged { partition: self.bytes()?, columns: self.list(Items::paged_column)? },
                    },
                })),
                _ => return Err(malformed()),
            }
        }
    }
}

impl Replay {
    /// What follows the last whole commit is a write that was cut short, and is left out.
    pub async fn of(file: &dyn DiskFile, execution: &ExecutionContext) -> Result<Replay> {
        let header = FileHeader::read(file)?;
        let size = file.size()?;
        let databases = Catalog::default().database_names().map(String::from).collect();
        let mut replay = Replay {
            version: header.version,
            generation: header.generation,
            sequences: Vec::new(),
            receipts: Vec::new(),
            dialects: BTreeMap::new(),
            length: 0,
            first_length: 0,
            is_flushed: false,
            has_values: false,
            databases,
            functions: BTreeMap::new(),
            entries: BTreeMap::new(),
        };
        let mut records = RecordReader::new(file, size);
        let mut offset = HEADER_BYTES;
        while let Some(record) = records.record(offset)? {
            offset = record.end;
            if record.kind == Kind::Commit {
                replay.apply(Items(&record.into_content()?))?;
                replay.first_length = if replay.length == 0 { offset } else { replay.first_length };
                replay.length = offset;
            } else {
                replay.has_values = true;
            }
            execution.yield_if_due().await;
        }
        replay.is_flushed = header.marked_length == Some(replay.length);
        let expected = if header.generation == 0 {
            header.marked_length.map(|_| size)
        } else {
            Some(header.marked_length.unwrap_or(0))
        };
        match expected {
            Some(length) if replay.length >= length => Ok(replay),
            Some(_) => Err(damaged(&format!("it is cut short or altered after byte {offset}"))),
            None => Err(damaged("its header is not whole")),
        }
    }

    /// Of a file that is not being written.
    pub async fn of_whole(file: &dyn DiskFile, execution: &ExecutionContext) -> Result<Replay> {
        Some(Replay::of(file, execution).await?)
            .filter(|replay| replay.length > 0)
            .ok_or_else(|| damaged("it is cut short"))
    }

    fn apply(&mut self, mut items: Items<'_>) -> Result<()> {
        while let Some(tag) = items.tag() {
            match tag {
                tag::CREATE_DATABASE => _ = self.databases.insert(items.text()?),
                tag::DROP_DATABASE => _ = self.databases.remove(&items.text()?),
                tag::FUNCTION => _ = self.functions.insert(items.text()?, (items.text()?, Dialect::ClickHouse)),
                tag::FUNCTION_DIALECT => {
                    let function = self.functions.get_mut(&items.text()?).ok_or_else(malformed)?;
                    function.1 = items.dialect()?;
                }
                tag::DIALECTS => _ = self.dialects.insert(items.id()?, items.list(Items::dialect)?),
                tag::SEQUENCES => self.sequences = items.list(|items| Ok((items.text()?, items.sequence()?)))?,
                tag::RECEIPTS => self.receipts = items.list(Items::number)?,
                tag::DROP_FUNCTION => _ = self.functions.remove(&items.text()?),
                tag::DROP_TABLE => _ = self.entries.remove(&items.id()?),
                tag::VIEW => {
                    let id = items.id()?;
                    let statement = items.text()?;
                    let home = items.text()?;
                    let fields = items.list(|items| Ok((items.text()?, items.text()?)))?;
                    self.entries.insert(id, SavedEntry::View { statement, home, fields });
                }
                tag::DEFINITION => {
                    let id = items.id()?;
                    let statement = items.text()?;
                    let home = items.text()?;
                    let zone = items.text()?;
                    self.entries.insert(id, SavedEntry::Table { statement, home, zone, parts: Vec::new() });
                }
                tag::PARTS => match self.entries.get_mut(&items.id()?) {
                    Some(SavedEntry::Table { parts, .. }) => *parts = items.parts(parts)?,
                    _ => return Err(malformed()),
                },
                _ => return Err(malformed()),
            }
        }
        Ok(())
    }
}
