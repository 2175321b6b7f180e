//! What a column keeps to speed up lookups, each made when it is first needed.

use std::sync::Arc;

use headrace_functions::Expr;

use crate::paging::Slot;

/// The rows of a part by the hash of a key. `keys.rs` makes and searches it.
pub(crate) struct KeyIndex {
    /// The ids of the columns that it was made of.
    pub column_ids: Vec<u64>,
    /// A hash in the upper half and a row in the lower, in order. Rows with a NULL in the key are left out.
    pub entries: Vec<u64>,
}

/// The Bloom filters of one skip index, page by page. `skipping/` makes and asks them.
pub(crate) struct PageFilters {
    pub subject: Expr,
    pub holds_words: bool,
    pub pages: Vec<Arc<Slot>>,
}
