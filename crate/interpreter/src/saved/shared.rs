//! The lock that lets one commit at a time use the store.

use std::cell::RefCell;
use std::future::poll_fn;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::task::{Poll, Waker};

use super::store::Store;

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
