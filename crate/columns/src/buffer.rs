//! Shared, immutable, sliceable memory.

use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Primitive;

/// A view of a vector that many columns may share. Cloning and slicing copy nothing.
#[derive(Clone)]
pub struct Buffer<T> {
    owner: Arc<dyn Send + Sync>,
    view: NonNull<[T]>,
}

// SAFETY: the memory is never written, and `owner` keeps it alive on whichever thread holds the buffer.
unsafe impl<T: Primitive> Send for Buffer<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Primitive> Sync for Buffer<T> {}

impl<T: Primitive> Buffer<T> {
    pub fn slice(&self, offset: usize, len: usize) -> Buffer<T> {
        Buffer { owner: self.owner.clone(), view: NonNull::from(&self[offset..offset + len]) }
    }

    /// The same memory as numbers of another type. Panics unless size and alignment fit.
    pub fn cast<U: Primitive>(self) -> Buffer<U> {
        Buffer { view: NonNull::from(cast_slice::<T, U>(&self)), owner: self.owner }
    }
}

#[inline]
pub(crate) fn cast_slice<T: Primitive, U: Primitive>(values: &[T]) -> &[U] {
    let start = values.as_ptr().cast::<U>();
    assert!(start.is_aligned() && size_of_val(values).is_multiple_of(size_of::<U>()));
    // SAFETY: alignment and size are checked above, and any bits are a valid `Primitive`.
    unsafe { std::slice::from_raw_parts(start, size_of_val(values) / size_of::<U>()) }
}

impl<T: Primitive> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `view` lies inside the vector that `owner` keeps alive and unchanged.
        unsafe { self.view.as_ref() }
    }
}

impl<T: Primitive> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        let owner = Arc::new(values);
        Buffer { view: NonNull::from(owner.as_slice()), owner }
    }
}

impl<T: Primitive> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T: Primitive> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
