//! Saving a database to a file, and keeping one on a disk. docs/contributing/file-format.md has the format.

mod changes;
mod compaction;
mod rebuilding;
mod records;
mod replay;
mod restore;
mod shared;
mod store;

use std::sync::Arc;

use changes::ChangeWriter;
use headrace_columns::host::DiskFile;
use headrace_columns::slices::Sliced;
use headrace_columns::{Result, bail};
use headrace_pipeline::ExecutionContext;
use headrace_planner::Context;
use headrace_storage::Catalog;
use records::{RecordWriter, Target};
use replay::Replay;
use restore::restore;
pub(crate) use shared::SharedStore;
use store::Store;

use crate::call::Outbox;

/// All are empty the first time.
#[derive(Clone)]
pub struct PersistentFiles {
    pub logs: [Arc<dyn DiskFile>; 2],
    pub data: Arc<dyn DiskFile>,
}

#[derive(Clone, Default)]
pub struct Opening {
    /// What [`Engine::save`](crate::Engine::save) gave. It is only read, and only until the database is open.
    pub from: Option<Arc<dyn DiskFile>>,
    pub persist: Option<PersistentFiles>,
}

async fn in_slices<T>(mut work: Sliced<T>, execution: &ExecutionContext) -> T {
    loop {
        match work.step() {
            Some(outcome) => return outcome,
            None => execution.yield_if_due().await,
        }
    }
}

pub(crate) async fn save(context: &Context, outbox: &Outbox) -> Result<()> {
    let records = RecordWriter::with_header(Target::Caller(outbox), 0);
    ChangeWriter::new(records, None, &context.execution).write(&Catalog::default(), &context.catalog).await.map(drop)
}

/// Gives the catalog that the session starts with.
pub(crate) async fn open(
    context: &Context,
    shared: &SharedStore,
    Opening { from, persist }: Opening,
) -> Result<Catalog> {
    let saved = match &from {
        Some(file) => Some((&**file, Replay::of_whole(&**file, &context.execution).await?)),
        None => None,
    };
    let mut store = match persist {
        Some(files) => Some(Store::open(files, context).await?),
        None => None,
    };
    let mut catalog = store.as_ref().map_or(&context.catalog, Store::catalog).clone();
    if let Some((file, replay)) = saved {
        if catalog.entries().next().is_some() {
            bail!(
                BAD_ARGUMENTS,
                "The persistent database has tables, which a saved file would replace: open it without `from`"
            );
        }
        catalog = restore(&Context { catalog, ..context.clone() }, file, &replay, false).await?;
        if let Some(store) = &mut store {
            store.write(&catalog, &context.execution).await?;
        }
    }
    if store.is_some() {
        *shared.lock().await = store;
    }
    Ok(catalog)
}
