//! The order of calls.
//!
//! Each call has a copy of the session as it was when the call was made. A commit changes the session, and the copies
//! of that call and of later ones, so a call sees all that came before it and nothing that came after.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Poll, Waker};

use headrace_columns::{Dialect, Result};
use headrace_pipeline::memory::without_limit;
use headrace_storage::Catalog;

use crate::access::{CallSettings, Use, UsedTables, Write, database_in};
use crate::session::{Session, Transaction};

struct Place {
    number: u64,
    session: Session,
    /// Those of the statements that have not ended.
    writes: Vec<Write>,
    /// The current database, where the call has one of its own.
    database: Option<String>,
    waker: Option<Waker>,
}

impl Place {
    /// Each with the database that its name is resolved in.
    fn writes(&self) -> impl Iterator<Item = (&Write, &str)> + Clone {
        let current = self.database.as_ref().unwrap_or(&self.session.database);
        self.writes.iter().map(move |write| (write, current.as_str()))
    }
}

pub(crate) struct Queue {
    session: Session,
    places: Vec<Place>,
    next_number: u64,
    /// Those who wait for the next commit, by the numbers of their watchers.
    watchers: BTreeMap<u64, Waker>,
}

impl Queue {
    pub fn new(session: Session) -> Rc<RefCell<Queue>> {
        Rc::new(RefCell::new(Queue { session, places: Vec::new(), next_number: 0, watchers: BTreeMap::new() }))
    }

    /// The dialect that the next call starts in, unless an earlier call may yet change it.
    pub fn dialect(&self) -> Option<Dialect> {
        let may_change =
            self.places.iter().flat_map(|place| &place.writes).any(|write| matches!(write, Write::Dialect));
        (!may_change).then_some(self.session.settings.dialect)
    }

    /// With every commit so far.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Takes in another session's commit, which all calls see from their next statement on.
    pub fn adopt(queue: &RefCell<Queue>, change: &dyn Fn(&mut Catalog)) {
        let watchers = {
            let queue = &mut *queue.borrow_mut();
            let mut last: Option<(Catalog, Catalog)> = None;
            for session in queue.places.iter_mut().map(|place| &mut place.session).chain([&mut queue.session]) {
                match last.as_ref().filter(|(before, _)| before.is_same_as(&session.catalog)) {
                    Some((_, after)) => session.catalog = after.clone(),
                    None => {
                        let before = session.catalog.clone();
                        change(&mut session.catalog);
                        last = Some((before, session.catalog.clone()));
                    }
                }
            }
            std::mem::take(&mut queue.watchers)
        };
        watchers.into_values().for_each(Waker::wake);
    }

    fn position(&self, number: u64) -> usize {
        self.places.partition_point(|place| place.number < number)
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
        let mut own = queue.borrow_mut();
        let (number, session) = (own.next_number, own.session.clone());
        own.next_number += 1;
        let database = database_in(settings).map(String::from);
        own.places.push(Place { number, session, writes, database, waker: None });
        Ticket { queue: queue.clone(), number }
    }

    /// Waits for the earlier writes that a statement depends on, and gives what it then sees.
    pub async fn turn(&self, used: &Use<'_>) -> Session {
        poll_fn(|task| {
            let mut queue = self.queue.borrow_mut();
            let position = queue.position(self.number);
            let (earlier, rest) = queue.places.split_at_mut(position);
            if used.depends_on(earlier.iter().flat_map(Place::writes), &rest[0].session) {
                rest[0].waker = Some(task.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(rest[0].session.clone())
        })
        .await
    }

    /// The session with every commit so far, those of later calls included.
    pub fn committed(&self) -> Session {
        self.queue.borrow().session.clone()
    }

    /// Wholly or not at all. The change may be made more than once, and must do the same each time.
    pub fn commit(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        let watchers = without_limit(|| {
            let queue = &mut *self.queue.borrow_mut();
            let position = queue.position(self.number);
            let sessions =
                queue.places[position..].iter_mut().map(|place| &mut place.session).chain([&mut queue.session]);
            let mut changes: Vec<(Session, &mut Session)> = Vec::new();
            for session in sessions {
                let mut changed = session.clone();
                match changes.last().filter(|(_, before)| before.is_same_as(session)) {
                    Some((after, _)) => changed = after.clone(),
                    None => change(&mut changed)?,
                }
                changes.push((changed, session));
            }
            changes.into_iter().for_each(|(changed, session)| *session = changed);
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
            let (now, before) = (&queue.session, &seen);
            let (catalog, catalog_before) = (now.committed_catalog(), before.committed_catalog());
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
        let mut queue = self.queue.borrow_mut();
        let position = queue.position(self.number);
        queue.places[position].writes.extend(writes);
        drop(queue);
        self.release(1);
    }

    /// The next `count` writes are over.
    pub fn release(&self, count: usize) {
        let wakers: Vec<Waker> = without_limit(|| {
            let mut queue = self.queue.borrow_mut();
            let position = queue.position(self.number);
            let writes = &mut queue.places[position].writes;
            let released = writes.drain(..count.min(writes.len())).count();
            let later = queue.places[position + 1..].iter_mut().filter(|_| released > 0);
            later.filter_map(|place| place.waker.take()).collect()
        });
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let is_cut_short = {
            let queue = self.queue.borrow();
            let place = &queue.places[queue.position(self.number)];
            !place.writes.is_empty() && place.session.transaction.is_some()
        };
        if is_cut_short {
            _ = self.commit(&Transaction::fail);
        }
        self.release(usize::MAX);
        let mut queue = self.queue.borrow_mut();
        let position = queue.position(self.number);
        queue.places.remove(position);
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
