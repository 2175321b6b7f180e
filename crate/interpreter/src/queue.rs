//! The order of calls.
//!
//! Each call has a copy of the session as it was when the call was made. A commit changes the session, and the copies
//! of that call and of later ones, so a call sees all that came before it and nothing that came after.

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Poll, Waker};

use headrace_columns::{Result, Settings};
use headrace_pipeline::memory::without_limit;
use headrace_storage::Catalog;

use crate::access::{Use, Write};

#[derive(Clone)]
pub(crate) struct Session {
    pub catalog: Catalog,
    pub settings: Arc<Settings>,
    pub database: String,
}

struct Place {
    number: u64,
    session: Session,
    /// Those of the statements that have not ended.
    writes: Vec<Write>,
    waker: Option<Waker>,
}

pub(crate) struct Queue {
    session: Session,
    places: Vec<Place>,
    next_number: u64,
}

impl Queue {
    pub fn new(session: Session) -> Rc<RefCell<Queue>> {
        Rc::new(RefCell::new(Queue { session, places: Vec::new(), next_number: 0 }))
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
    pub fn new(queue: &Rc<RefCell<Queue>>, writes: Vec<Write>) -> Ticket {
        let mut own = queue.borrow_mut();
        let (number, session) = (own.next_number, own.session.clone());
        own.next_number += 1;
        own.places.push(Place { number, session, writes, waker: None });
        Ticket { queue: queue.clone(), number }
    }

    /// Waits for the earlier writes that a statement depends on, and gives what it then sees.
    pub async fn turn(&self, used: &Use<'_>) -> Session {
        poll_fn(|task| {
            let mut queue = self.queue.borrow_mut();
            let position = queue.position(self.number);
            let (earlier, rest) = queue.places.split_at_mut(position);
            if earlier
                .iter()
                .flat_map(|place| &place.writes)
                .any(|write| used.depends_on(write, &rest[0].session.catalog))
            {
                rest[0].waker = Some(task.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(rest[0].session.clone())
        })
        .await
    }

    /// Wholly or not at all. The change is made more than once, and must do the same each time.
    pub fn commit(&self, change: &dyn Fn(&mut Session) -> Result<()>) -> Result<()> {
        without_limit(|| {
            let queue = &mut *self.queue.borrow_mut();
            let position = queue.position(self.number);
            let sessions =
                queue.places[position..].iter_mut().map(|place| &mut place.session).chain([&mut queue.session]);
            let changed = |session: &mut Session| {
                let mut copy = session.clone();
                change(&mut copy).map(|()| copy)
            };
            let changes: Vec<_> = sessions.map(|session| Ok((changed(session)?, session))).collect::<Result<_>>()?;
            changes.into_iter().for_each(|(changed, session)| *session = changed);
            Ok(())
        })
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
        self.release(usize::MAX);
        let mut queue = self.queue.borrow_mut();
        let position = queue.position(self.number);
        queue.places.remove(position);
    }
}
