//! The order of calls.
//!
//! Each call sees the session as it was when the call was made. A commit changes the session for that call and for later
//! ones, so a call sees all that came before it and nothing that came after.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::future::poll_fn;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Poll, Waker};

use headrace_columns::{Dialect, Result};
use headrace_pipeline::memory::without_limit;
use headrace_storage::Catalog;

use crate::access::{CallSettings, Use, UsedTables, Write, database_in};
use crate::queued_insert::QueuedInsert;
use crate::session::{Session, Transaction};

struct Place {
    /// The writes of its statements that have not ended.
    writes: Vec<Write>,
    /// The current database, where the call has one of its own.
    database: Option<String>,
    insert: Option<Rc<QueuedInsert>>,
    /// The calls that wait for one of its writes. Each waits for the nearest only, so the end of a write wakes few.
    waiting: Vec<Waker>,
}

/// The session that calls see from this call's number on, up to the next version.
struct Version {
    first_call: u64,
    session: Session,
}

pub(crate) struct Queue {
    /// Oldest first. The last has every commit so far.
    versions: Vec<Version>,
    places: BTreeMap<u64, Place>,
    /// The places that have writes.
    writers: BTreeSet<u64>,
    /// How many of those writes may change the dialect.
    dialect_writes: usize,
    next_number: u64,
    /// The watches that wait for the next commit, by their numbers.
    watchers: BTreeMap<u64, Waker>,
}

fn dialect_writes_in(writes: &[Write]) -> usize {
    writes.iter().filter(|write| matches!(write, Write::Dialect)).count()
}

impl Queue {
    pub fn new(session: Session) -> Rc<RefCell<Queue>> {
        let versions = vec![Version { first_call: 0, session }];
        Rc::new(RefCell::new(Queue {
            versions,
            places: Default::default(),
            writers: Default::default(),
            dialect_writes: 0,
            next_number: 0,
            watchers: Default::default(),
        }))
    }

    /// The dialect that the next call starts in, unless an earlier call may yet change it.
    pub fn dialect(&self) -> Option<Dialect> {
        (self.dialect_writes == 0).then_some(self.session().settings.dialect)
    }

    /// The session with every commit so far.
    pub fn session(&self) -> &Session {
        self.session_of(u64::MAX)
    }

    /// Takes in another session's commit, which all calls see from their next statement on.
    pub fn adopt(queue: &RefCell<Queue>, change: &dyn Fn(&mut Catalog)) {
        let watchers = {
            let queue = &mut *queue.borrow_mut();
            queue.versions.iter_mut().for_each(|version| change(&mut version.session.catalog));
            std::mem::take(&mut queue.watchers)
        };
        watchers.into_values().for_each(Waker::wake);
    }

    fn version_of(&self, number: u64) -> usize {
        self.versions.partition_point(|version| version.first_call <= number) - 1
    }

    fn session_of(&self, number: u64) -> &Session {
        &self.versions[self.version_of(number)].session
    }

    /// Drops a version that no call sees, since its catalog would keep old parts in memory.
    fn drop_if_unseen(&mut self, version: usize) {
        if let [current, next, ..] = &self.versions[version..]
            && self.places.range(current.first_call..next.first_call).next().is_none()
        {
            self.versions[version + 1].first_call = self.versions[version].first_call;
            self.versions.remove(version);
        }
    }

    fn place(&mut self, number: u64) -> &mut Place {
        self.places.get_mut(&number).expect("a ticket has its place")
    }

    fn add_writes(&mut self, number: u64, writes: Vec<Write>) {
        self.writers.extend((!writes.is_empty()).then_some(number));
        self.dialect_writes += dialect_writes_in(&writes);
        self.place(number).writes.extend(writes);
    }

    /// Marks writes as ended, and gives the wakers of the calls that waited for them.
    fn end_writes(&mut self, number: u64, count: usize) -> Vec<Waker> {
        let Some(place) = self.places.get_mut(&number).filter(|place| count > 0 && !place.writes.is_empty()) else {
            return Vec::new();
        };
        let count = count.min(place.writes.len());
        self.dialect_writes -= dialect_writes_in(&place.writes[..count]);
        place.writes.drain(..count);
        if place.writes.is_empty() {
            self.writers.remove(&number);
        }
        std::mem::take(&mut place.waiting)
    }

    /// The nearest earlier call that has a write which this use must wait for.
    fn blocker_of(&self, number: u64, used: &Use<'_>) -> Option<u64> {
        let writes = self.writers.range(..number).rev().flat_map(|&writer| {
            let place = &self.places[&writer];
            let current = place.database.as_ref().unwrap_or(&self.session_of(writer).database);
            place.writes.iter().map(move |write| (writer, write, current.as_str()))
        });
        used.first_dependency(writes, self.session_of(number))
    }
}

/// A call's place in the queue, which it leaves when this is dropped.
pub(crate) struct Ticket {
    queue: Rc<RefCell<Queue>>,
    number: u64,
}

impl Ticket {
    /// `writes` are in the order of their statements.
    pub fn new(queue: &Rc<RefCell<Queue>>, writes: Vec<Write>, settings: CallSettings<'_>) -> Ticket {
        let database = database_in(settings).map(String::from);
        without_limit(|| {
            let mut state = queue.borrow_mut();
            let number = state.next_number;
            state.next_number += 1;
            let place = Place { writes: Vec::new(), database, insert: None, waiting: Vec::new() };
            state.places.insert(number, place);
            state.add_writes(number, writes);
            Ticket { queue: queue.clone(), number }
        })
    }

    /// Offers this call's insert to an earlier call, which may run it as part of a batch.
    pub fn offer(&self, insert: Rc<QueuedInsert>) {
        self.queue.borrow_mut().place(self.number).insert = Some(insert);
    }

    /// Shows the inserts that the next calls offer, up to the first call that is none. Each comes with its call's number,
    /// and with this call's session and its own.
    pub fn visit_offers(&self, mut visit: impl FnMut(u64, &Rc<QueuedInsert>, [&Session; 2]) -> ControlFlow<()>) {
        let queue = self.queue.borrow();
        _ = queue.places.range(self.number + 1..).try_for_each(|(&number, place)| match &place.insert {
            Some(_) if place.writes.is_empty() => ControlFlow::Continue(()),
            Some(insert) => visit(number, insert, [self.number, number].map(|call| queue.session_of(call))),
            None => ControlFlow::Break(()),
        });
    }

    /// Whether the call of this number is still wanted.
    pub fn has_call(&self, number: u64) -> bool {
        self.queue.borrow().places.contains_key(&number)
    }

    /// Whether it could run now, and few other writes are queued.
    pub fn is_at_front(&self, used: &Use<'_>) -> bool {
        const FEW_WRITERS: usize = 16;
        let queue = self.queue.borrow();
        queue.writers.len() <= FEW_WRITERS && queue.blocker_of(self.number, used).is_none()
    }

    /// Waits for the earlier writes that a statement depends on, and gives what it then sees.
    pub async fn turn(&self, used: &Use<'_>) -> Session {
        poll_fn(|task| {
            let mut queue = self.queue.borrow_mut();
            let is_made = queue.place(self.number).insert.as_ref().is_some_and(|insert| insert.is_made());
            let Some(blocker) = (!is_made).then(|| queue.blocker_of(self.number, used)).flatten() else {
                return Poll::Ready(queue.session_of(self.number).clone());
            };
            queue.place(blocker).waiting.push(task.waker().clone());
            Poll::Pending
        })
        .await
    }

    /// The session with every commit so far, those of later calls included.
    pub fn committed(&self) -> Session {
        self.queue.borrow().session().clone()
    }

    /// Applies a change to the session, wholly or not at all. `change` may be called more than once, and must do the
    /// same each time.
    pub fn commit(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        let watchers = without_limit(|| {
            let queue = &mut *self.queue.borrow_mut();
            let own_version = queue.version_of(self.number);
            let mut changed = Vec::new();
            for version in &queue.versions[own_version..] {
                let mut session = version.session.clone();
                change(&mut session)?;
                changed.push(Version { first_call: version.first_call.max(self.number), session });
            }
            queue.versions.truncate(own_version + 1);
            queue.versions.extend(changed);
            queue.drop_if_unseen(own_version);
            Result::Ok(std::mem::take(&mut queue.watchers))
        })?;
        watchers.into_values().for_each(Waker::wake);
        Ok(())
    }

    /// Leaves the queue, and returns once a commit has changed what these statements would see.
    pub async fn into_next_change(self, uses: &[Use<'_>]) {
        let mut seen = None;
        for used in uses {
            seen = Some(self.turn(used).await);
        }
        let Some(mut seen) = seen else { return std::future::pending().await };
        let watcher = Watcher { queue: self.queue.clone(), number: self.number };
        drop(self);
        poll_fn(|task| {
            let queue = &mut *watcher.queue.borrow_mut();
            let now = queue.session();
            let before = &seen;
            let catalog = now.committed_catalog();
            let catalog_before = before.committed_catalog();
            let changes = catalog.changes_since(catalog_before);
            let committed = Session { catalog: catalog.clone(), ..now.clone() };
            let is_changed = |used: UsedTables| {
                changes.iter().any(|(database, name, _)| used.contains(database, name))
                    || used.is_everything && catalog.database_names().ne(catalog_before.database_names())
            };
            if now.database != before.database
                || !Arc::ptr_eq(&now.settings, &before.settings)
                || !catalog.has_functions_of(catalog_before)
                || uses.iter().map(|used| used.tables(&committed)).any(is_changed)
            {
                return Poll::Ready(());
            }
            // An old catalog would keep the parts of other tables in memory.
            seen = now.clone();
            queue.watchers.insert(watcher.number, task.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Puts the call's real writes in the place of the one that it was queued with.
    pub fn replace_write(&self, writes: Vec<Write>) {
        without_limit(|| self.queue.borrow_mut().add_writes(self.number, writes));
        self.release(1);
    }

    /// Marks the call's next `count` writes as ended.
    pub fn release(&self, count: usize) {
        let wakers = self.queue.borrow_mut().end_writes(self.number, count);
        wakers.into_iter().for_each(Waker::wake);
    }

    /// Releases the write of another call, whose insert this one has run in its batch.
    pub fn release_other(&self, number: u64) {
        let wakers = self.queue.borrow_mut().end_writes(number, usize::MAX);
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let is_cut_short = {
            let queue = self.queue.borrow();
            queue.writers.contains(&self.number) && queue.session_of(self.number).transaction.is_some()
        };
        if is_cut_short {
            _ = self.commit(&Transaction::fail);
        }
        self.release(usize::MAX);
        let mut queue = self.queue.borrow_mut();
        queue.places.remove(&self.number);
        let version = queue.version_of(self.number);
        queue.drop_if_unseen(version);
    }
}

struct Watcher {
    queue: Rc<RefCell<Queue>>,
    number: u64,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.queue.borrow_mut().watchers.remove(&self.number);
    }
}
