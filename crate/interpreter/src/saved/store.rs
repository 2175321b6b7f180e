//! A database on a disk. Its columns are in the data file, and its catalog is in a log. Commits are appended to that
//! log, and when it is mostly dead the other takes over.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;

use headrace_columns::host::DiskFile;
use headrace_columns::{Result, codes};
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{ExecutionContext, catch_panics_in};
use headrace_planner::Context;
use headrace_storage::{Catalog, DataFile};

use super::PersistentFiles;
use super::changes::{ChangeWriter, lasting_changes};
use super::compaction::Compaction;
use super::records::{FileHeader, HEADER_BYTES, MARK_OFFSET, RecordWriter, Target, VERSION, damaged, mark};
use super::replay::Replay;
use super::restore::restore;

/// A log is written anew when it is this much longer than twice what it began with.
const SLACK_BYTES: u64 = 256 << 10;

pub(crate) struct Store {
    /// The one in use, and the spare.
    logs: [Arc<dyn DiskFile>; 2],
    data_file: Arc<DataFile>,
    generation: u64,
    /// False until the first commit, and for a log of an older version.
    may_append: bool,
    length: u64,
    /// The length beyond which the log is written anew.
    max_length: u64,
    /// The catalog that the log holds. Keeping it stops its columns' bytes in the data file from being reused.
    catalog: Catalog,
    /// The catalog of a commit that failed but may still be in a log. It is kept for the same reason.
    doubtful: Option<Catalog>,
    compaction: Compaction,
}

/// Truncates a file durably.
fn cut_to(file: &dyn DiskFile, length: u64) -> Result<()> {
    if file.size()? > length {
        file.truncate(length)?;
        file.flush()?;
    }
    Ok(())
}

/// Lifts the memory limit. A catalog must open under any limit, or its tables could not even be dropped.
pub(super) async fn unlimited<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|task| without_limit(|| work.as_mut().poll(task))).await
}

/// The position and the contents of the log in use. `None` for a new database.
async fn newest_log(logs: &[Arc<dyn DiskFile>; 2], execution: &ExecutionContext) -> Result<Option<(usize, Replay)>> {
    let mut newest = None::<(usize, Replay)>;
    let mut damage = None;
    for (position, file) in logs.iter().enumerate() {
        let size = file.size()?;
        if size == 0 || (size < HEADER_BYTES && FileHeader::may_be_torn(&**file)?) {
            continue;
        }
        match Replay::of(&**file, execution).await {
            Ok(replay)
                if replay.length == 0
                    || newest.as_ref().is_some_and(|candidate| candidate.1.generation > replay.generation) => {}
            Ok(replay) => newest = Some((position, replay)),
            // While the other file is whole, nothing that only this one holds has been acknowledged.
            Err(error) if error.code() == codes::CORRUPTED_DATA => damage = Some(error),
            Err(error) => return Err(error),
        }
    }
    match damage {
        Some(error) if newest.is_none() => Err(error),
        _ => Ok(newest),
    }
}

fn unless_disk_is_full(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.code() == codes::NOT_ENOUGH_SPACE { Ok(()) } else { Err(error) })
}

impl Store {
    pub(super) async fn open(PersistentFiles { logs, data }: PersistentFiles, context: &Context) -> Result<Store> {
        let data_file = DataFile::new(data)?;
        let execution = &context.execution;
        let newest = unlimited(newest_log(&logs, execution)).await?;
        let mut catalog = Catalog::default();
        catalog.data_file = Some(data_file.clone());
        let mut store = Store {
            logs,
            data_file,
            generation: 0,
            may_append: false,
            length: 0,
            max_length: 0,
            catalog: catalog.clone(),
            doubtful: None,
            compaction: Compaction::default(),
        };
        match newest {
            Some((position, replay)) => {
                store.logs.swap(0, position);
                store.resume(&replay, &Context { catalog, ..context.clone() }).await?;
            }
            None if store.data_file.is_empty() => {
                cut_to(&*store.logs[0], 0)?;
                store.start_spare(&catalog, execution).await?;
                store.data_file.write_header()?;
            }
            None => return Err(damaged("its log is missing or cut short")),
        }
        store.data_file.allow_truncation(true);
        Ok(store)
    }

    /// A log that holds values is copied: the data file gets those, and the spare the rest. Until that is flushed the
    /// old log is untouched, and the data file counts as free space.
    async fn resume(&mut self, replay: &Replay, context: &Context) -> Result<()> {
        (self.generation, self.length) = (replay.generation, replay.length);
        self.max_length = 2 * replay.first_length + SLACK_BYTES;
        self.may_append = replay.version == VERSION && !replay.has_values;
        unless_disk_is_full(self.data_file.write_header())?;
        if !self.may_append {
            self.catalog = restore(context, &*self.logs[0], replay, false).await?;
            return unless_disk_is_full(self.start_spare(&self.catalog.clone(), &context.execution).await);
        }
        self.catalog = unlimited(restore(context, &*self.logs[0], replay, true)).await?;
        // What the last commit has freed is about to be reused.
        if replay.is_flushed { Ok(()) } else { self.logs[0].flush() }
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Makes this catalog durable, or fails and leaves the last one. It does not await after the commit point, so it
    /// cannot be cancelled there.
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
        self.take_back_failures()?;
        if !self.may_append {
            return self.start_spare(&next, execution).await;
        }
        // Neither compaction is a reason to refuse a write: the change alone may still fit the disk and the memory.
        _ = catch_panics_in(self.compaction.step(&self.data_file, &next, execution)).await;
        if self.length > self.max_length || !self.compaction.vacated.is_empty() {
            self.max_length = self.length + SLACK_BYTES;
            if catch_panics_in(self.start_spare(&next, execution)).await.is_ok() {
                return Ok(());
            }
            self.take_back_failures()?;
        }
        let records = RecordWriter::at(Target::File(&*self.logs[0]), self.length);
        let written = ChangeWriter::new(records, Some(&self.data_file), execution).write(&self.catalog, &next).await;
        self.length = self.settle(0, self.length, written, &next)?;
        Ok(())
    }

    fn take_back_failures(&mut self) -> Result<()> {
        cut_to(&*self.logs[1], 0)?;
        if self.may_append {
            cut_to(&*self.logs[0], self.length)?;
        }
        if self.doubtful.is_some() {
            self.logs.iter().try_for_each(|log| log.flush())?;
            self.doubtful = None;
        }
        Ok(())
    }

    async fn start_spare(&mut self, next: &Catalog, execution: &ExecutionContext) -> Result<()> {
        cut_to(&*self.logs[1], 0)?;
        let records = RecordWriter::with_header(Target::File(&*self.logs[1]), self.generation + 1);
        let written =
            ChangeWriter::new(records, Some(&self.data_file), execution).write(&Catalog::default(), next).await;
        self.length = self.settle(1, 0, written, next)?;
        (self.generation, self.may_append, self.max_length) =
            (self.generation + 1, true, 2 * self.length + SLACK_BYTES);
        self.logs.swap(0, 1);
        // The commit stands either way, and the next one tries again.
        _ = without_limit(|| cut_to(&*self.logs[1], 0));
        self.compaction.vacated.clear();
        Ok(())
    }

    /// Flushes a commit and gives the log's new length, or takes back what there is of it.
    fn settle(&mut self, log: usize, old_length: u64, written: Result<u64>, next: &Catalog) -> Result<u64> {
        let file = &*self.logs[log];
        without_limit(|| {
            let flushed = written.and_then(|length| file.flush().map(|()| length));
            match flushed {
                Ok(length) => {
                    // Its failure loses nothing: the mark only helps to tell damage from a torn write.
                    _ = file.write(MARK_OFFSET, &mark(length));
                    self.catalog = next.clone();
                }
                Err(_) if cut_to(file, old_length).is_err() => self.doubtful = Some(next.clone()),
                Err(_) => {}
            }
            flushed
        })
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.data_file.allow_truncation(false);
    }
}
