//! What the engine needs from the program that embeds it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use crate::{Result, bail};

/// The clock, randomness and files. Any thread may call it.
pub trait Host: Send + Sync {
    /// Milliseconds since 1970, with a fraction. Deadlines and `now()` both use it.
    fn now_ms(&self) -> f64;

    /// A fresh seed for random functions.
    fn random_seed(&self) -> u64;

    /// A file that the app registered under this name. SQL reaches no other.
    fn file(&self, name: &str) -> Result<Arc<dyn File>>;

    /// The names of all registered files, in any order.
    fn file_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// A file on a server that the app allows SQL to reach.
    fn url(&self, _url: &str) -> Result<PendingFile> {
        bail!(ACCESS_DENIED, "This host does not let SQL reach a URL")
    }

    /// A query for a ClickHouse server that the app allows SQL to reach. Only the engine's own thread calls it.
    fn remote(&self, _url: &str, _sql: &str) -> Result<Box<dyn Response>> {
        bail!(ACCESS_DENIED, "This host does not let SQL reach a server")
    }

    /// Fetches one of the engine's [modules](crate::modules). The read gives no bytes. Only the engine's own thread calls it.
    fn load_module(&self, name: &str) -> Result<Box<dyn PendingRead>> {
        bail!(NOT_IMPLEMENTED, "This host cannot fetch the module {name}")
    }

    /// The text in a normal form of Unicode, such as `NFC`.
    fn normalized(&self, _text: &str, _form: &str) -> Result<String> {
        bail!(NOT_IMPLEMENTED, "This host cannot normalize text")
    }

    /// For each text, its place among all of them in a language's order. Texts that count as equal have one place.
    fn collation_ranks(&self, _texts: &[&str], _locale: &str) -> Result<Vec<u32>> {
        bail!(NOT_IMPLEMENTED, "This host has no collations")
    }

    /// The one file that holds what queries spill, if the host has a disk. It starts empty, the engine empties it
    /// when no query needs it, and the host removes it when the engine ends.
    fn temporary_file(&self) -> Option<Arc<dyn DiskFile>> {
        None
    }
}

/// A file on the device. Any thread may call it, and waits for the answer.
pub trait DiskFile: Send + Sync {
    fn size(&self) -> Result<u64>;

    /// Fills `into`, or fails.
    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()>;

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()>;

    fn truncate(&self, size: u64) -> Result<()>;

    /// Returns when what was written will outlast a crash.
    fn flush(&self) -> Result<()>;
}

/// A server's answer in the Native format. The query is sent when the first piece is asked for, and is cancelled
/// when this is dropped.
pub trait Response: Send {
    /// Starts to fetch some more bytes. There are none at the end.
    fn next_piece(&self) -> Box<dyn PendingRead>;
}

pub type PendingFile = Pin<Box<dyn Future<Output = Result<Arc<dyn File>>>>>;

/// The size of a file that is still arriving.
pub const UNKNOWN_SIZE: u64 = u64::MAX;

/// Bytes that live outside the engine and are fetched in pieces. Any range can be read again, even of a stream.
pub trait File: Send + Sync {
    /// For a stream it is [`UNKNOWN_SIZE`], and stays so.
    fn size(&self) -> u64;

    /// Starts to fetch a range, which is cut short at the end of the file. A stream gives as much of it as has
    /// arrived, and nothing only at its end. Dropping the read stops it.
    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead>;
}

/// A fetch under way. It wakes the waker of its last poll when the bytes are there.
pub trait PendingRead: Send {
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<u8>>>;
}
