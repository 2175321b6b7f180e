//! Saving a database to a file, and keeping one on a disk. docs/persistence.md describes the format.

mod changes;
mod records;
mod replay;
mod restore;
mod store;

use changes::{ChangeWriter, Extents};
use headrace_columns::{Result, bail};
use headrace_planner::Context;
use headrace_storage::Catalog;
use records::{RecordWriter, Target};
use replay::Replay;
use restore::restore;
pub(crate) use store::SharedStore;
use store::Store;

use crate::call::Outbox;

/// A file that is read and written at once, on the engine's thread.
pub trait StoreFile {
    fn size(&self) -> Result<u64>;

    /// Fills the buffer. The range is within the file.
    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()>;

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()>;

    fn truncate(&self, size: u64) -> Result<()>;

    /// Returns when all that was written would survive a loss of power.
    fn flush(&self) -> Result<()>;
}

#[derive(Default)]
pub struct Opening {
    /// What [`Engine::save`](crate::Engine::save) gave. It is only read.
    pub from: Option<Box<dyn StoreFile>>,
    /// Both are empty the first time.
    pub persist: Option<[Box<dyn StoreFile>; 2]>,
}

pub(crate) async fn save(context: &Context, outbox: &Outbox) -> Result<()> {
    let records = RecordWriter::with_header(Target::Caller(outbox), 0);
    let (known, empty) = (Extents::new(), Catalog::default());
    ChangeWriter::new(records, &known, &context.execution).write(&empty, &context.catalog).await.map(drop)
}

/// Gives the catalog that the session starts with.
pub(crate) async fn open(
    context: &Context,
    shared: &SharedStore,
    Opening { from, persist }: Opening,
) -> Result<Catalog> {
    let mut catalog = Catalog::default();
    if let Some(file) = &from {
        catalog = restore(context, &**file, &Replay::of_whole(&**file, &context.execution).await?).await?.0;
    }
    if let Some(files) = persist {
        let mut store = Store::open(files, context).await?;
        if from.is_none() {
            catalog = store.catalog().clone();
        } else if store.catalog().entries().next().is_some() {
            bail!(
                BAD_ARGUMENTS,
                "The persistent database has tables, which a saved file would replace: open it without `from`"
            );
        }
        store.write(&catalog, &context.execution).await?;
        *shared.lock().await = Some(store);
    }
    Ok(catalog)
}
