//! A database on a disk. Commits are appended to one file, and when that is mostly dead the other takes over.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::task::{Poll, Waker};

use headrace_columns::{Result, codes};
use headrace_pipeline::ExecutionContext;
use headrace_pipeline::memory::without_limit;
use headrace_planner::Context;
use headrace_storage::Catalog;

use super::StoreFile;
use super::changes::{ChangeWriter, Extents, lasting_changes};
use super::records::{HEADER_BYTES, MARK_OFFSET, RecordWriter, Target, VERSION, mark};
use super::replay::Replay;
use super::restore::restore;

/// A file is written anew when it is this much longer than twice what is alive in it.
const SLACK_BYTES: u64 = 1 << 20;

pub(crate) struct Store {
    /// The one in use, and the spare.
    files: [Box<dyn StoreFile>; 2],
    generation: u64,
    /// Of the format of the file in use. One of an older version is never appended to.
    version: u32,
    /// 0 until the first commit.
    length: u64,
    /// What the file holds.
    catalog: Catalog,
    extents: Extents,
    /// The bytes of the file that were not values when it was begun.
    overhead: u64,
}

/// Leaves a file with no more than this, for good.
fn cut_to(file: &dyn StoreFile, length: u64) -> Result<()> {
    if file.size()? > length {
        file.truncate(length)?;
        file.flush()?;
    }
    Ok(())
}

fn column_ids(catalog: &Catalog) -> impl Iterator<Item = u64> {
    let tables = catalog.entries().filter_map(|(_, _, entry)| entry.as_table());
    tables.flat_map(|table| &table.parts).flat_map(|part| &part.columns).map(|column| column.id())
}

impl Store {
    pub(super) async fn open(mut files: [Box<dyn StoreFile>; 2], context: &Context) -> Result<Store> {
        let (mut newest, mut damage) = (None::<(usize, Replay)>, None);
        for (position, file) in files.iter().enumerate() {
            if file.size()? < HEADER_BYTES {
                continue;
            }
            match Replay::of(&**file, &context.execution).await {
                Ok(replay)
                    if replay.length == 0
                        || newest.as_ref().is_some_and(|own| own.1.generation > replay.generation) => {}
                Ok(replay) => newest = Some((position, replay)),
                // While the other file is whole, nothing that only this one holds has been acknowledged.
                Err(error) if error.code() == codes::CORRUPTED_DATA => damage = Some(error),
                Err(error) => return Err(error),
            }
        }
        let Some((position, replay)) = newest else {
            let empty = Store {
                files,
                generation: 0,
                version: VERSION,
                length: 0,
                catalog: Catalog::default(),
                extents: Extents::new(),
                overhead: 0,
            };
            return damage.map_or(Ok(empty), Err);
        };
        files.swap(0, position);
        let (catalog, extents) = restore(context, &*files[0], &replay).await?;
        Ok(Store {
            files,
            generation: replay.generation,
            version: replay.version,
            length: replay.length,
            catalog,
            extents,
            overhead: 0,
        })
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Makes this catalog durable, or fails and leaves the last. It does not wait after the moment that decides.
    pub async fn write(&mut self, next: &Catalog, execution: &ExecutionContext) -> Result<()> {
        let is_same = lasting_changes(&self.catalog, next).is_empty()
            && next.has_functions_of(&self.catalog)
            && next.sequences() == self.catalog.sequences()
            && next.database_names().eq(self.catalog.database_names());
        let next = next.without_temporary_tables();
        if is_same {
            self.catalog = next;
            return Ok(());
        }
        let alive: Extents = column_ids(&next).filter_map(|id| Some((id, self.extents.get(&id)?.clone()))).collect();
        let alive_bytes = self.overhead + alive.values().map(|extent| extent.end - extent.start).sum::<u64>();
        cut_to(&*self.files[1], 0)?;
        let may_append = self.length > 0 && self.version == VERSION;
        if !may_append || self.length > 2 * alive_bytes + SLACK_BYTES {
            // Where the disk has no room for both files, the change alone may still fit.
            match self.start_spare(&next, execution).await {
                Err(error) if error.code() == codes::NOT_ENOUGH_SPACE && may_append => {}
                outcome => return outcome,
            }
        }
        cut_to(&*self.files[0], self.length)?;
        let records = RecordWriter::at(Target::File(&*self.files[0]), self.length);
        let written = ChangeWriter::new(records, &alive, execution).write(&self.catalog, &next).await;
        let (length, mut extents) = settle(&*self.files[0], self.length, written)?;
        without_limit(|| extents.extend(alive));
        (self.length, self.extents, self.catalog) = (length, extents, next);
        Ok(())
    }

    async fn start_spare(&mut self, next: &Catalog, execution: &ExecutionContext) -> Result<()> {
        let records = RecordWriter::with_header(Target::File(&*self.files[1]), self.generation + 1);
        let written = ChangeWriter::new(records, &Extents::new(), execution).write(&Catalog::default(), next).await;
        (self.length, self.extents) = settle(&*self.files[1], 0, written)?;
        self.overhead = self.length - self.extents.values().map(|extent| extent.end - extent.start).sum::<u64>();
        (self.generation, self.version, self.catalog) = (self.generation + 1, VERSION, next.clone());
        self.files.swap(0, 1);
        // The commit stands either way, and the next one tries again.
        _ = without_limit(|| cut_to(&*self.files[1], 0));
        Ok(())
    }
}

/// Flushes a commit, or takes back what there is of it.
fn settle(file: &dyn StoreFile, old_length: u64, written: Result<(u64, Extents)>) -> Result<(u64, Extents)> {
    without_limit(|| {
        let flushed = written.and_then(|written| file.flush().map(|()| written));
        // Neither failure loses anything: the mark only helps to tell damage, and the next commit cuts again.
        _ = match &flushed {
            Ok((length, _)) => file.write(MARK_OFFSET, &mark(*length)),
            Err(_) => cut_to(file, old_length),
        };
        flushed
    })
}

/// Empty unless the database is persistent. One commit at a time has it.
#[derive(Clone, Default)]
pub(crate) struct SharedStore(Rc<RefCell<Slot>>);

#[derive(Default)]
struct Slot {
    store: Option<Store>,
    is_taken: bool,
    waiting: Vec<Waker>,
}

pub(crate) struct StoreGuard<'a> {
    shared: &'a SharedStore,
    store: Option<Store>,
}

impl SharedStore {
    pub async fn lock(&self) -> StoreGuard<'_> {
        poll_fn(|task| {
            let mut slot = self.0.borrow_mut();
            if std::mem::replace(&mut slot.is_taken, true) {
                slot.waiting.push(task.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(StoreGuard { shared: self, store: slot.store.take() })
        })
        .await
    }
}

impl Deref for StoreGuard<'_> {
    type Target = Option<Store>;

    fn deref(&self) -> &Option<Store> {
        &self.store
    }
}

impl DerefMut for StoreGuard<'_> {
    fn deref_mut(&mut self) -> &mut Option<Store> {
        &mut self.store
    }
}

impl Drop for StoreGuard<'_> {
    fn drop(&mut self) {
        let slot = self.shared.0.replace(Slot { store: self.store.take(), ..Slot::default() });
        slot.waiting.into_iter().for_each(Waker::wake);
    }
}
