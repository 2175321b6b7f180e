//! A file in the system's temporary folder. It has no name, so it goes with the process.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use headrace_columns::host::DiskFile;
use headrace_columns::{Result, error};

pub struct TemporaryFile(Mutex<File>);

impl TemporaryFile {
    pub fn create() -> io::Result<TemporaryFile> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name = format!("headrace-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let path = std::env::temp_dir().join(name);
        let file = File::create_new(&path)?;
        fs::remove_file(path)?;
        Ok(TemporaryFile(Mutex::new(file)))
    }

    fn at<T>(&self, offset: u64, operation: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut file = headrace_pipeline::lock(&self.0);
        file.seek(SeekFrom::Start(offset)).and_then(|_| operation(&mut file)).map_err(|problem| match problem.kind() {
            ErrorKind::StorageFull => error!(NOT_ENOUGH_SPACE, "There is no room left on the disk"),
            _ => error!(CANNOT_WRITE_TO_FILE_DESCRIPTOR, "The temporary file cannot be read or written: {problem}"),
        })
    }
}

impl DiskFile for TemporaryFile {
    fn size(&self) -> Result<u64> {
        self.at(0, |file| Ok(file.metadata()?.len()))
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        self.at(offset, |file| file.read_exact(into))
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.at(offset, |file| file.write_all(bytes))
    }

    fn truncate(&self, size: u64) -> Result<()> {
        self.at(0, |file| file.set_len(size))
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }
}
