//! Counting the memory in use, and failing allocations that exceed the limit.
//!
//! A program installs [`CountingAllocator`] as its global allocator, and [`out_of_memory`] as its allocation error
//! hook. Without them the counts stay at 0.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use headrace_columns::allocation_failure::allocation_may_fail;
pub use headrace_columns::allocation_failure::without_limit;

use crate::lock;

/// A thread's counter accumulates this many bytes of changes before they are added to the total.
const BATCH: i64 = 64 << 10;
/// Small allocations may exceed the limit by this much, so that the query that fails is the one that uses the memory.
const SMALL_ALLOWANCE: i64 = 2 << 20;
/// The size of the emergency reserve. It is too large for an allocator to keep in a cache of blocks, so freeing it
/// makes room for any size.
const RESERVE_BYTES: usize = 1 << 20;

#[repr(align(128))]
struct Shard(AtomicI64);

static SHARDS: [Shard; 16] = [const { Shard(AtomicI64::new(0)) }; 16];
static USED: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);
static LIMIT: AtomicI64 = AtomicI64::new(i64::MAX);
static EVICTABLE: AtomicI64 = AtomicI64::new(0);
static EVICTION_HOOK: OnceLock<fn() -> bool> = OnceLock::new();
static WATCHES: AtomicUsize = AtomicUsize::new(0);
static UNTIL_FAULT: AtomicUsize = AtomicUsize::new(0);
/// Freed when memory runs out, since unwinding itself allocates.
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

thread_local! {
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

pub struct CountingAllocator<A>(pub A);

/// This thread's counter. It is picked by the address of the stack, because a wasm thread allocates before it has
/// thread-local storage.
#[inline]
fn thread_shard() -> &'static AtomicI64 {
    let on_stack = 0u8;
    &SHARDS[((&raw const on_stack).addr() >> 20) % SHARDS.len()].0
}

/// Records a change in the bytes used, unless the allocation must fail.
#[inline]
fn count(bytes: i64) -> bool {
    let shard = thread_shard();
    (shard.fetch_add(bytes, Relaxed) + bytes).abs() < BATCH || flush(shard, bytes)
}

#[inline(never)]
fn flush(shard: &AtomicI64, bytes: i64) -> bool {
    let batch = shard.swap(0, Relaxed);
    let mut used = USED.fetch_add(batch, Relaxed) + batch;
    let limit = LIMIT.load(Relaxed);
    if bytes > 0 && used > limit && allocation_may_fail() {
        let allowance = if bytes < BATCH { SMALL_ALLOWANCE } else { 0 };
        // An allocation that cannot fit anyway leaves the cache alone.
        while used > limit && used - allowance - EVICTABLE.load(Relaxed) <= limit && evict_one() {
            used = USED.load(Relaxed);
        }
        if used - allowance > limit {
            USED.fetch_sub(bytes, Relaxed);
            return false;
        }
    }
    if used > PEAK.load(Relaxed) {
        PEAK.fetch_max(used, Relaxed);
    }
    true
}

fn evict_one() -> bool {
    EVICTION_HOOK.get().is_some_and(without_limit)
}

#[inline]
fn counted(bytes: i64, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    if (UNTIL_FAULT.load(Relaxed) > 0 && is_fault_due()) || !count(bytes) {
        HAS_FAILED.set(true);
        return std::ptr::null_mut();
    }
    let pointer = allocate();
    if pointer.is_null() { last_resort(bytes, &allocate) } else { pointer }
}

#[cold]
fn is_fault_due() -> bool {
    allocation_may_fail() && UNTIL_FAULT.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1)
}

/// Called when the host has no more memory. It evicts the cache, and frees the reserve for code that must not fail.
#[cold]
fn last_resort(bytes: i64, allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
    if allocation_may_fail() {
        while evict_one() {}
    } else {
        release_reserve();
    }
    let pointer = allocate();
    if pointer.is_null() {
        USED.fetch_sub(bytes, Relaxed);
        HAS_FAILED.set(true);
    }
    pointer
}

fn release_reserve() {
    if let Ok(mut reserve) = RESERVE.try_lock() {
        *reserve = Vec::new();
    }
}

// SAFETY: each call goes to the inner allocator unchanged, or else reports failure with a null pointer.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the inner allocator asks for.
        counted(layout.size() as i64, || unsafe { self.0.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        counted(layout.size() as i64, || unsafe { self.0.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        counted(size as i64 - layout.size() as i64, || unsafe { self.0.realloc(pointer, layout, size) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as i64));
        // SAFETY: as in `alloc`.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

pub(crate) struct OutOfMemory;

/// Unwinds to the nearest [`catch_panic`](crate::catch_panic), without running the panic hook.
pub fn out_of_memory() -> ! {
    release_reserve();
    std::panic::resume_unwind(Box::new(OutOfMemory))
}

/// The limit covers everything in the process, tables included.
pub fn set_limit(bytes: Option<u64>) {
    LIMIT.store(bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(i64::MAX), Relaxed);
}

pub fn limit() -> Option<u64> {
    Some(LIMIT.load(Relaxed)).filter(|&limit| limit != i64::MAX).map(|limit| limit as u64)
}

/// The bytes that are allocated now.
pub fn used() -> u64 {
    SHARDS.iter().fold(USED.load(Relaxed), |sum, shard| sum + shard.0.load(Relaxed)).max(0) as u64
}

/// The size of wasm's memory, which has gaps and never shrinks. It is 0 elsewhere.
pub fn heap_size() -> u64 {
    #[cfg(target_arch = "wasm32")]
    return std::arch::wasm32::memory_size::<0>() as u64 * (64 << 10);
    #[cfg(not(target_arch = "wasm32"))]
    0
}

/// How many of the bytes in use are a cache, which is dropped before an allocation fails.
pub fn evictable() -> u64 {
    EVICTABLE.load(Relaxed).max(0) as u64
}

/// A cache reports what it gains and loses.
pub fn count_evictable(bytes: i64) {
    EVICTABLE.fetch_add(bytes, Relaxed);
}

/// The hook drops one entry of the cache, or gives false. It runs inside any allocation that may fail, so
/// whoever holds a lock that it waits for must do so [`without_limit`].
pub fn set_eviction_hook(hook: fn() -> bool) {
    EVICTION_HOOK.get_or_init(|| hook);
}

/// For tests: fails the allocation of this number from now, whichever call makes it. 0 fails none.
pub fn fail_allocation(number: u64) {
    UNTIL_FAULT.store(number.try_into().unwrap_or(usize::MAX), Relaxed);
}

/// Whether an allocation on this thread has failed since the last call. C code gets a null pointer and does not
/// unwind, and then reports what looks like another kind of error.
pub(crate) fn take_failure() -> bool {
    HAS_FAILED.take()
}

/// Measures how far memory rises during a call. Calls that overlap see each other's memory too.
pub struct PeakWatch {
    baseline: i64,
}

impl PeakWatch {
    /// Also renews the emergency reserve, if an earlier call used it up.
    pub fn start() -> PeakWatch {
        _ = lock(&RESERVE).try_reserve_exact(RESERVE_BYTES);
        let baseline = used() as i64;
        if WATCHES.fetch_add(1, Relaxed) == 0 {
            PEAK.store(baseline, Relaxed);
        }
        PeakWatch { baseline }
    }

    pub fn peak(&self) -> u64 {
        (PEAK.load(Relaxed).max(used() as i64) - self.baseline).max(0) as u64
    }
}

impl Drop for PeakWatch {
    fn drop(&mut self) {
        WATCHES.fetch_sub(1, Relaxed);
        fail_allocation(0);
    }
}
