//! The cache of what has been read from disks. Entries are evicted by the clock algorithm, when an allocation would
//! pass the memory limit or the cache has a third of it.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, TryLockError, Weak};

use headrace_columns::Result;
use headrace_pipeline::memory::{self, without_limit};
use headrace_pipeline::{fail_task, lock};

type Value = dyn Any + Send + Sync;

/// A value, and the memory that it takes.
pub(crate) type Loaded = (Arc<Value>, usize);

/// What an entry costs besides its value.
const ENTRY_BYTES: usize = 128;

/// The ring of cached entries. It is only locked `without_limit`, because the allocator itself takes this lock to
/// evict.
static CLOCK: Mutex<VecDeque<Weak<Slot>>> = Mutex::new(VecDeque::new());
/// How many slots of the clock have not been dropped.
static ENTRIES: AtomicUsize = AtomicUsize::new(0);

/// The most bytes of the cache. It is only a part of the memory limit, because the gaps that evictions leave are too
/// small for a query's large buffers, and the heap never shrinks.
pub(crate) fn cache_capacity() -> u64 {
    memory::limit().map_or(u64::MAX, |limit| limit / 3)
}

/// The place in memory of a value that may also be on a disk.
#[derive(Default)]
pub(crate) struct Slot(Mutex<State>);

#[derive(Default)]
struct State {
    held: Option<Arc<Value>>,
    /// An evicted value that a query still has is taken back, so a dictionary stays one object.
    evicted: Option<Weak<Value>>,
    bytes: usize,
    is_evictable: bool,
    is_recent: bool,
}

impl Slot {
    /// The value stays until [`Self::allow_eviction`].
    pub fn pinned((value, bytes): Loaded) -> Arc<Slot> {
        Arc::new(Slot(Mutex::new(State { held: Some(value), bytes, ..State::default() })))
    }

    pub fn held(&self) -> Option<Arc<Value>> {
        let mut state = lock(&self.0);
        state.is_recent = true;
        state.held.clone()
    }

    /// A failure to load fails the task. Other threads wait for the one that loads.
    pub fn get(self: &Arc<Slot>, load: &dyn Fn() -> Result<Loaded>) -> Arc<Value> {
        let mut state = lock(&self.0);
        state.is_recent = true;
        if let Some(value) = &state.held {
            return value.clone();
        }
        let value = state.evicted.take().and_then(|value| value.upgrade()).unwrap_or_else(|| {
            let (value, bytes) = load().unwrap_or_else(|error| fail_task(error));
            state.bytes = bytes;
            value
        });
        state.held = Some(value.clone());
        self.admit(&mut state);
        value
    }

    pub fn allow_eviction(self: &Arc<Slot>) {
        let mut state = lock(&self.0);
        if state.held.is_some() && !state.is_evictable {
            self.admit(&mut state);
        }
    }

    fn admit(self: &Arc<Slot>, state: &mut State) {
        without_limit(|| {
            memory::set_eviction_hook(evict_one);
            state.is_evictable = true;
            memory::count_evictable((state.bytes + ENTRY_BYTES) as i64);
            let mut clock = lock(&CLOCK);
            if clock.len() > 2 * ENTRIES.fetch_add(1, Relaxed) + 64 {
                clock.retain(|slot| slot.strong_count() > 0);
            }
            clock.push_back(Arc::downgrade(self));
            drop(clock);
            while memory::evictable() > cache_capacity() && evict_one() {}
        });
    }
}

impl State {
    fn leave_cache(&mut self) {
        if std::mem::take(&mut self.is_evictable) {
            memory::count_evictable(-((self.bytes + ENTRY_BYTES) as i64));
            ENTRIES.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).leave_cache();
    }
}

/// False if there is nothing to evict.
fn evict_one() -> bool {
    let mut clock = lock(&CLOCK);
    for _ in 0..2 * clock.len() {
        let Some(slot) = clock.pop_front().and_then(|slot| slot.upgrade()) else { continue };
        let state = match slot.0.try_lock() {
            Ok(state) => Some(state),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        };
        if let Some(mut state) = state
            && !std::mem::take(&mut state.is_recent)
        {
            state.leave_cache();
            state.evicted = state.held.take().map(|value| Arc::downgrade(&value));
            return true;
        }
        clock.push_back(Arc::downgrade(&slot));
    }
    false
}
