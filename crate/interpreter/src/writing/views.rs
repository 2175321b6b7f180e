//! Passing an INSERT's blocks on to materialized views.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, CompactSort, Result, bail, modules};
use headrace_pipeline::{SimpleTransform, lock};
use headrace_storage::{Catalog, StoredTable, TableId};

/// A block goes to the views at this size, however few its rows.
const MAX_BLOCK_BYTES: usize = 32 << 20;
/// The longest chain of materialized views. Each link takes stack.
const MAX_CHAINED_VIEWS: usize = 32;

/// Gathers the rows that pass through it into blocks for the views.
#[derive(Clone)]
pub(super) struct ViewBuffer {
    min_rows: u64,
    gathered: Arc<Mutex<Gathered>>,
}

#[derive(Default)]
struct Gathered {
    full: VecDeque<Vec<Chunk>>,
    open: Vec<Chunk>,
    rows: u64,
    bytes: usize,
}

impl ViewBuffer {
    pub fn new(min_rows: u64) -> ViewBuffer {
        ViewBuffer { min_rows, gathered: Arc::default() }
    }

    /// The rows so far make a block, however few they are.
    pub fn close_block(&self) {
        let gathered = &mut *lock(&self.gathered);
        gathered.full.extend(Some(std::mem::take(&mut gathered.open)).filter(|chunks| !chunks.is_empty()));
        (gathered.rows, gathered.bytes) = (0, 0);
    }

    pub fn take_block(&self) -> Option<Chunk> {
        let chunks = lock(&self.gathered).full.pop_front()?;
        Some(Chunk::concat(&chunks))
    }
}

impl SimpleTransform for ViewBuffer {
    fn name(&self) -> &'static str {
        "CopyingDataToViewsTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let mut gathered = lock(&self.gathered);
        gathered.rows += chunk.rows() as u64;
        gathered.bytes += chunk.byte_size();
        gathered.open.extend((!chunk.is_empty()).then(|| chunk.clone()));
        if gathered.rows >= self.min_rows || gathered.bytes >= MAX_BLOCK_BYTES {
            drop(gathered);
            self.close_block();
        }
        Ok(chunk)
    }
}

/// Where the rows for a table go.
pub(super) struct Views {
    /// The table that keeps them, which is another if they are for a view with TO.
    pub holder: TableId,
    pub table: Rc<StoredTable>,
    /// Each view, after the name by which it reads them.
    pub readers: Vec<(TableId, TableId)>,
}

impl Views {
    pub fn of(catalog: &Catalog, id: &TableId) -> Result<Views> {
        let views = Views::unchecked(catalog, id)?;
        // A RENAME can close a loop that no CREATE did.
        if !views.is_empty() {
            modules::Statements::run(|| check_acyclic(catalog, id))?;
        }
        Ok(views)
    }

    fn unchecked(catalog: &Catalog, id: &TableId) -> Result<Views> {
        let targets = catalog.targets_of(catalog.table(id)?)?;
        let readers = catalog.materialized_views().filter_map(|view| {
            let source = catalog.source_of(view.table).filter(|source| source == id || targets.contains(&source))?;
            Some((source, TableId::new(view.database, view.name)))
        });
        let holder = targets.last().copied().unwrap_or(id).clone();
        Ok(Views { table: catalog.table(&holder)?.clone(), readers: readers.collect(), holder })
    }

    pub fn is_empty(&self) -> bool {
        self.readers.is_empty()
    }
}

/// Fails if rows for this table would be passed on without end.
pub(crate) fn check_acyclic(catalog: &Catalog, id: &TableId) -> Result<()> {
    let mut level = vec![id.clone()];
    for _ in 0..=MAX_CHAINED_VIEWS {
        let mut next = Vec::new();
        for table in &level {
            next.extend(Views::unchecked(catalog, table)?.readers.into_iter().map(|(_, view)| view));
        }
        if next.is_empty() {
            return Ok(());
        }
        next.compact_sort();
        next.dedup();
        level = next;
    }
    bail!(INFINITE_LOOP, "The materialized views after {} form a loop, or a chain of over {MAX_CHAINED_VIEWS}", id.name)
}
