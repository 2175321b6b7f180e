//! Several sessions on one database. Each has its own queue of calls, settings and temporary tables.
//!
//! One session writes at a time, in the order in which the calls were made, and an open transaction keeps the turn.
//! Reads never wait for another session. A commit is copied into the catalogs of all the others.

mod claim;
mod receipts;
mod state;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};
use std::task::Waker;

pub(crate) use claim::Claim;
use headrace_columns::modules;
use headrace_storage::Catalog;
use receipts::Receipts;
pub use receipts::{Ledger, Receipt};
use state::Losses;
pub use state::SessionState;

use crate::queue::Queue;
use crate::session::Session;

/// What all sessions of a database have in common.
#[derive(Default)]
struct Peers {
    members: Vec<Weak<Member>>,
    last_claim: u64,
    /// Those who wait for their turn to write, by the numbers of their claims.
    waiting: BTreeMap<u64, Waker>,
    receipts: Receipts,
}

/// One session, among the others.
pub(crate) struct Member {
    pub queue: Rc<RefCell<Queue>>,
    peers: Rc<RefCell<Peers>>,
    /// Only a session that may go on in another engine has one.
    key: Option<u64>,
    /// The numbers of its calls that may yet write.
    claims: RefCell<BTreeSet<u64>>,
    losses: RefCell<Losses>,
    /// The calls that have changed its state, until the state is taken.
    changed_by: RefCell<BTreeSet<u32>>,
}

impl Member {
    pub fn first(session: Session) -> Rc<Member> {
        Member::among(Rc::default(), session, None, Losses::default())
    }

    /// Another session, which starts with what this one sees committed.
    pub fn sibling(&self, key: Option<u64>, state: SessionState) -> headrace_columns::Result<Rc<Member>> {
        let catalog = self.queue.borrow().session().committed_catalog().without_temporary_tables();
        let session = Session { catalog, ..Session::new(&state.settings, &state.database)? };
        Ok(Member::among(self.peers.clone(), session, key, state.into()))
    }

    fn among(peers: Rc<RefCell<Peers>>, session: Session, key: Option<u64>, losses: Losses) -> Rc<Member> {
        let member = Rc::new(Member {
            queue: Queue::new(session),
            peers,
            key,
            claims: RefCell::default(),
            losses: RefCell::new(losses),
            changed_by: RefCell::default(),
        });
        member.peers.borrow_mut().members.push(Rc::downgrade(&member));
        member
    }

    fn others(&self) -> Vec<Rc<Member>> {
        let peers = self.peers.borrow();
        peers.members.iter().filter_map(Weak::upgrade).filter(|other| !std::ptr::eq(&**other, self)).collect()
    }

    fn has_transaction(&self) -> bool {
        self.queue.borrow().session().transaction.is_some()
    }

    fn wake_writers(&self) {
        let waiting = std::mem::take(&mut self.peers.borrow_mut().waiting);
        waiting.into_values().for_each(Waker::wake);
    }

    /// Makes the same change in the other sessions, but for that of temporary tables.
    fn publish(&self, before: &Catalog, after: &Catalog) {
        let others = self.others();
        if !others.is_empty() && !after.is_same_as(before) {
            modules::Storage::run(|| self.publish_to(others, before, after));
        }
    }

    fn publish_to(&self, others: Vec<Rc<Member>>, before: &Catalog, after: &Catalog) {
        let changes = after.changes_since(before);
        let carry_over = |catalog: &mut Catalog| {
            let added = after.database_names().filter(|name| !before.has_database(name));
            added.for_each(|name| catalog.create_database(name));
            for (database, name, entry) in changes.iter().filter(|change| change.0 != Catalog::TEMPORARY) {
                // The copy of an old call may lack the database.
                _ = catalog.set(database, name, entry.cloned());
            }
            let dropped = before.database_names().filter(|name| !after.has_database(name));
            dropped.for_each(|name| catalog.drop_database(name));
            if !after.has_functions_of(before) {
                catalog.functions_mut().clone_from(after.functions());
            }
            for name in before.sequences().keys().filter(|name| !after.sequences().contains_key(*name)) {
                catalog.sequences_mut().remove(name);
            }
            for (name, sequence) in after.sequences().iter().filter(|it| before.sequences().get(it.0) != Some(it.1)) {
                catalog.sequences_mut().insert(name.clone(), sequence.clone());
            }
        };
        others.iter().for_each(|other| Queue::adopt(&other.queue, &carry_over));
    }

    pub fn restore_receipts(&self, stored: &[u64]) {
        self.peers.borrow_mut().receipts = Receipts::decode(stored);
    }

    pub fn ledgers(&self) -> Vec<(u64, Ledger)> {
        self.peers.borrow().receipts.0.clone().into_iter().collect()
    }

    pub fn forget_session(&self, key: u64) {
        self.peers.borrow_mut().receipts.0.remove(&key);
    }

    pub fn forget_call(&self, call: u32) {
        let receipts = &mut self.peers.borrow_mut().receipts;
        if let Some(ledger) = self.key.and_then(|key| receipts.0.get_mut(&key)) {
            ledger.receipts.retain(|receipt| receipt.call != call);
        }
    }

    pub fn state_changed_by(&self, call: u32) -> Option<SessionState> {
        let has_changed = self.changed_by.borrow_mut().remove(&call);
        has_changed.then(|| SessionState::of(self.queue.borrow().session(), &self.losses.borrow()))
    }

    fn note_change_by(&self, call: u32) {
        if self.key.is_some() {
            self.changed_by.borrow_mut().insert(call);
        }
    }
}

impl Drop for Member {
    /// Its open transaction, which nobody else has seen, goes with it.
    fn drop(&mut self) {
        self.peers.borrow_mut().members.retain(|member| member.strong_count() > 0);
        self.wake_writers();
    }
}
