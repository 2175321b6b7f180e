//! A front for the toolchain's allocator, which has one lock for all threads and clears and copies under it.
//!
//! Freed blocks wait in lists by size, a set for each thread, so most allocations take no shared lock and get memory
//! that is still in the cache.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;
use std::ptr::null_mut;
use std::sync::Mutex;

const ALIGN: usize = 16;
const GROWTH_STEP: usize = 8 << 20;
const MAX_CACHED_SIZE: usize = 512 << 10;
/// Four sizes to each doubling, so that at most a fifth of a block is waste.
const CLASSES: usize = 4 * (MAX_CACHED_SIZE.ilog2() as usize - 5);
const MAX_BYTES_PER_CLASS: usize = 1 << 20;
const MAX_BLOCKS_PER_CLASS: usize = 128;

/// Each free block holds the address of the next.
#[derive(Clone, Copy)]
struct FreeList {
    first: *mut u8,
    len: usize,
}

// SAFETY: a list owns its blocks, and any thread may use them.
unsafe impl Send for FreeList {}

#[repr(align(128))]
struct Shard(Mutex<[FreeList; CLASSES]>);

static SHARDS: [Shard; 16] = [const { Shard(Mutex::new([FreeList { first: null_mut(), len: 0 }; CLASSES])) }; 16];

/// Picked by the address of the stack, because a wasm thread allocates before it has thread-local storage.
fn thread_shard() -> &'static Mutex<[FreeList; CLASSES]> {
    let on_stack = 0u8;
    &SHARDS[((&raw const on_stack).addr() >> 20) % SHARDS.len()].0
}

/// The class, and the layout that its blocks have.
fn class_of(layout: Layout) -> Option<(usize, Layout)> {
    if layout.size() > MAX_CACHED_SIZE || layout.align() > ALIGN {
        return None;
    }
    let last_byte = layout.size().max(1) - 1;
    let shift = (last_byte | 64).ilog2() as usize - 2;
    let steps = last_byte >> shift;
    Some((4 * (shift - 4) + steps, Layout::from_size_align((steps + 1) << shift, ALIGN).ok()?))
}

/// The system allocator grows the memory by just what it needs, and each growth is slow, above all of shared memory.
#[cold]
fn grow_ahead() {
    let step = Layout::new::<[u8; GROWTH_STEP]>();
    // SAFETY: the layout is not empty, and the block is freed as it was taken.
    unsafe {
        let block = std::hint::black_box(System.alloc(step));
        if !block.is_null() {
            System.dealloc(block, step);
        }
    }
}

pub struct CachingAllocator;

// SAFETY: a block goes back to the system with the layout that it was taken with, which `class_of` gives for every
// layout of its class, and a block is in a list only between its `dealloc` and its next `alloc`.
unsafe impl GlobalAlloc for CachingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let class = class_of(layout);
        if let Some((class, _)) = class
            && let Ok(mut lists) = thread_shard().try_lock()
            && let FreeList { first, len: len @ 1.. } = lists[class]
        {
            // SAFETY: `dealloc` wrote the address of the next block there.
            lists[class] = FreeList { first: unsafe { first.cast::<*mut u8>().read() }, len: len - 1 };
            return first;
        }
        let pages = memory_size::<0>();
        // SAFETY: neither layout is empty.
        let block = unsafe { System.alloc(class.map_or(layout, |class| class.1)) };
        if memory_size::<0>() > pages {
            grow_ahead();
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let class = class_of(layout);
        if let Some((class, rounded)) = class
            && let Ok(mut lists) = thread_shard().try_lock()
            && let FreeList { first, len: len @ ..MAX_BLOCKS_PER_CLASS } = lists[class]
            && len * rounded.size() < MAX_BYTES_PER_CLASS
        {
            // SAFETY: the block is free, and large and aligned enough for an address.
            unsafe { block.cast::<*mut u8>().write(first) };
            lists[class] = FreeList { first: block, len: len + 1 };
            return;
        }
        // SAFETY: `alloc` took it with this layout.
        unsafe { System.dealloc(block, class.map_or(layout, |class| class.1)) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new size makes a valid layout, and that the block has the old one.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(size, layout.align());
            match (class_of(layout), class_of(new_layout)) {
                // A large block can often grow where it is.
                (None, None) => System.realloc(block, layout, size),
                (old, new) if old == new => block,
                _ => {
                    let moved = self.alloc(new_layout);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
