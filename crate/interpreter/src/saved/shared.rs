//! The lock that lets one commit at a time use the store.

use std::rc::Rc;

use futures_util::lock::{Mutex, MutexGuard};

use super::store::{Store, unlimited};

/// Empty unless the database is persistent.
#[derive(Clone, Default)]
pub(crate) struct SharedStore(Rc<Mutex<Option<Store>>>);

impl SharedStore {
    pub async fn lock(&self) -> MutexGuard<'_, Option<Store>> {
        // Joining the waiters allocates, and an allocation failure there would poison the lock for good.
        unlimited(self.0.lock()).await
    }
}
