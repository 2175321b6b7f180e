//! The files of a persistent database, on a disk in memory that can fill up and lose its power.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use headrace_columns::host::DiskFile;
use headrace_columns::{Result, bail};
use headrace_interpreter::{Opening, PersistentFiles};

use super::{Database, block_on, collect};

/// The two logs, and the data file.
pub type Files = [Vec<u8>; 3];
pub const DATA: usize = 2;

#[derive(Default)]
pub struct State {
    pub written: Files,
    pub flushed: Files,
    /// The power fails in the middle of the operation of this number.
    pub fails_at: Option<usize>,
    pub operations: usize,
    pub capacity: Option<usize>,
    pub bytes_written: usize,
    pub bytes_read: usize,
}

#[derive(Default, Clone)]
pub struct Disk(Arc<Mutex<State>>);

impl Disk {
    pub fn with(files: Files) -> Disk {
        Disk(Arc::new(Mutex::new(State { written: files.clone(), flushed: files, ..State::default() })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// A disk of its own with what has been written so far.
    pub fn copy(&self) -> Disk {
        Disk::with(self.state().written.clone())
    }

    /// Each file may have kept or lost what was not flushed.
    pub fn after_crash(&self) -> BTreeSet<Files> {
        let state = self.state();
        let kept = |choice: usize, file: usize| [&state.written, &state.flushed][choice >> file & 1][file].clone();
        (0..8).map(|choice| std::array::from_fn(|file| kept(choice, file))).collect()
    }

    fn file(&self, number: usize) -> Arc<dyn DiskFile> {
        Arc::new(File(self.clone(), number))
    }

    pub fn open(&self) -> Result<Database> {
        self.open_on(1)
    }

    pub fn open_on(&self, threads: usize) -> Result<Database> {
        let files = PersistentFiles { logs: [self.file(0), self.file(1)], data: self.file(DATA) };
        open(threads, Opening { from: None, persist: Some(files) })
    }
}

fn open(threads: usize, opening: Opening) -> Result<Database> {
    let database = Database::new(threads);
    block_on(collect(&mut database.engine.open(opening))).map(|_| database)
}

pub fn opened_from(bytes: &[u8]) -> Result<Database> {
    open(1, Opening { from: Some(Disk::with([bytes.into(), Vec::new(), Vec::new()]).file(0)), persist: None })
}

struct File(Disk, usize);

impl File {
    fn operate(&self, operation: impl FnOnce(&mut State, bool) -> Result<()>) -> Result<()> {
        let disk = &mut *self.0.state();
        disk.operations += 1;
        let last = disk.fails_at.unwrap_or(usize::MAX);
        if disk.operations <= last {
            operation(disk, disk.operations == last)?;
        }
        if disk.operations >= last {
            bail!(CANNOT_WRITE_TO_FILE_DESCRIPTOR, "The power is off");
        }
        Ok(())
    }
}

impl DiskFile for File {
    fn size(&self) -> Result<u64> {
        Ok(self.0.state().written[self.1].len() as u64)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        let mut disk = self.0.state();
        disk.bytes_read += into.len();
        let Some(bytes) = disk.written[self.1].get(offset as usize..offset as usize + into.len()) else {
            bail!(CANNOT_READ_ALL_DATA, "The file ends too soon");
        };
        into.copy_from_slice(bytes);
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.operate(|disk, is_torn| {
            let others = disk.written.iter().map(Vec::len).sum::<usize>() - disk.written[self.1].len();
            let room = disk.capacity.map_or(usize::MAX, |all| all.saturating_sub(others + offset as usize));
            let count = room.min(if is_torn { bytes.len() / 2 } else { bytes.len() });
            let file = &mut disk.written[self.1];
            let range = offset as usize..offset as usize + count;
            if count > 0 {
                file.resize(file.len().max(range.end), 0);
                file[range].copy_from_slice(&bytes[..count]);
            }
            disk.bytes_written += count;
            if room < bytes.len() {
                bail!(NOT_ENOUGH_SPACE, "The disk is full");
            }
            Ok(())
        })
    }

    fn truncate(&self, size: u64) -> Result<()> {
        self.operate(|disk, _| {
            disk.written[self.1].truncate(size as usize);
            Ok(())
        })
    }

    fn flush(&self) -> Result<()> {
        self.operate(|disk, is_torn| {
            if !is_torn {
                disk.flushed[self.1] = disk.written[self.1].clone();
            }
            Ok(())
        })
    }
}
