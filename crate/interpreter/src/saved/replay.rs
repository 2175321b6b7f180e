//! Reading a file's commits in order, to learn what it holds in the end.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use headrace_columns::binary::read_length;
use headrace_columns::{Dialect, Result};
use headrace_pipeline::ExecutionContext;
use headrace_storage::{Catalog, Lineage, Sequence, TableId};

use super::StoreFile;
use super::changes::{run, tag};
use super::records::{FileHeader, HEADER_BYTES, Kind, Record, damaged};

pub(super) struct SavedPart {
    pub rows: u64,
    pub lineage: Lineage,
    pub is_folded: bool,
    /// Where the first record of each stored column is.
    pub offsets: Vec<u64>,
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

    fn text(&mut self) -> Result<String> {
        let length = usize::try_from(self.number()?).map_err(|_| malformed())?;
        String::from_utf8(self.0.split_off(..length).ok_or_else(malformed)?.into()).map_err(|_| malformed())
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
        let (mut parts, mut kept) = (Vec::new(), 0);
        loop {
            match self.tag() {
                Some(run::END) => return Ok(parts),
                Some(run::KEPT) => {
                    let (first, count) = (self.number()?, self.number()?);
                    kept = count.saturating_add(kept);
                    if first.saturating_add(count).max(kept) > before.len() as u64 {
                        return Err(malformed());
                    }
                    parts.extend_from_slice(&before[first as usize..][..count as usize]);
                }
                Some(run::NEW) => parts.push(Rc::new(SavedPart {
                    rows: self.number()?,
                    lineage: Lineage { first: self.number()?, last: self.number()?, level: self.number()? },
                    is_folded: self.number()? == 1,
                    offsets: self.list(Items::number)?,
                })),
                _ => return Err(malformed()),
            }
        }
    }
}

impl Replay {
    /// What follows the last whole commit is a write that was cut short, and is left out.
    pub async fn of(file: &dyn StoreFile, execution: &ExecutionContext) -> Result<Replay> {
        let (header, size) = (FileHeader::read(file)?, file.size()?);
        let databases = Catalog::default().database_names().map(String::from).collect();
        let mut replay = Replay {
            version: header.version,
            generation: header.generation,
            sequences: Vec::new(),
            receipts: Vec::new(),
            dialects: BTreeMap::new(),
            length: 0,
            databases,
            functions: BTreeMap::new(),
            entries: BTreeMap::new(),
        };
        let mut offset = HEADER_BYTES;
        while let Some(record) = Record::read(file, offset, size)? {
            offset = record.end;
            if record.kind == Kind::Commit {
                replay.apply(Items(&record.into_content()?))?;
                replay.length = offset;
            }
            execution.yield_if_due().await;
        }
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
    pub async fn of_whole(file: &dyn StoreFile, execution: &ExecutionContext) -> Result<Replay> {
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
                    let (id, statement, home) = (items.id()?, items.text()?, items.text()?);
                    let fields = items.list(|items| Ok((items.text()?, items.text()?)))?;
                    self.entries.insert(id, SavedEntry::View { statement, home, fields });
                }
                tag::DEFINITION => {
                    let (id, statement, home, zone) = (items.id()?, items.text()?, items.text()?, items.text()?);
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
