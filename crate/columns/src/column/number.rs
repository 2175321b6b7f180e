//! Fixed-width columns. The kind is a tag beside the bytes, so kernels that only move values exist once per width.

use crate::buffer::cast_slice;
use crate::{Buffer, NumberKind, Primitive, Value, with_bits, with_number};

#[derive(Clone, Debug)]
pub struct NumberColumn {
    kind: NumberKind,
    bytes: Buffer<u8>,
}

impl NumberColumn {
    pub(crate) fn from_aligned_bytes(kind: NumberKind, bytes: Buffer<u8>) -> NumberColumn {
        NumberColumn { kind, bytes }
    }

    pub fn kind(&self) -> NumberKind {
        self.kind
    }

    pub fn len(&self) -> usize {
        self.bytes.len() >> self.kind.width().trailing_zeros()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Panics unless `T` is the column's kind.
    #[inline]
    #[track_caller]
    pub fn values<T: Primitive>(&self) -> &[T] {
        if self.kind != T::KIND {
            self.is_not(T::KIND);
        }
        cast_slice(&self.bytes)
    }

    /// The values as another type of the same width.
    #[inline]
    #[track_caller]
    pub fn bits<T: Primitive>(&self) -> &[T] {
        if self.kind.width() != size_of::<T>() {
            self.is_not(T::KIND);
        }
        cast_slice(&self.bytes)
    }

    /// [`Self::bits`], shared.
    pub fn buffer<T: Primitive>(&self) -> Buffer<T> {
        assert_eq!(self.kind.width(), size_of::<T>());
        self.bytes.clone().cast()
    }

    /// All values, little-endian, end to end.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_at(&self, row: usize) -> &[u8] {
        let width = self.kind.width();
        &self.bytes[row * width..][..width]
    }

    /// The same bits under another kind of the same width.
    pub fn reinterpret(&self, kind: NumberKind) -> NumberColumn {
        assert_eq!(self.kind.width(), kind.width());
        NumberColumn { kind, bytes: self.bytes.clone() }
    }

    pub fn value(&self, row: usize) -> Value {
        with_number!(self.kind, T => self.values::<T>()[row].to_value())
    }

    pub fn slice(&self, offset: usize, len: usize) -> NumberColumn {
        let width = self.kind.width();
        NumberColumn { kind: self.kind, bytes: self.bytes.slice(offset * width, len * width) }
    }

    pub fn take(&self, rows: &[u32]) -> NumberColumn {
        NumberColumn { kind: self.kind, bytes: with_bits!(self.kind, T => gather(self.bits::<T>(), rows).cast()) }
    }

    pub(crate) fn to_mask(&self) -> Buffer<u8> {
        fn nonzero<T: Primitive>(values: &[T]) -> Buffer<u8> {
            values.iter().map(|value| u8::from(*value != T::default())).collect()
        }
        match self.kind {
            NumberKind::U8 if self.bytes.iter().fold(0, |seen, byte| seen | byte) <= 1 => self.bytes.clone(),
            NumberKind::F32 => nonzero(self.values::<f32>()),
            NumberKind::F64 => nonzero(self.values::<f64>()),
            kind => with_bits!(kind, T => nonzero(self.bits::<T>())),
        }
    }

    #[cold]
    #[track_caller]
    fn is_not(&self, expected: NumberKind) -> ! {
        panic!("expected a column of {expected:?}, found {:?}", self.kind)
    }
}

impl<T: Primitive> From<Buffer<T>> for NumberColumn {
    fn from(values: Buffer<T>) -> NumberColumn {
        NumberColumn { kind: T::KIND, bytes: values.cast() }
    }
}

pub(crate) fn gather<T: Primitive>(values: &[T], rows: &[u32]) -> Buffer<T> {
    gather_vec(values, rows).into()
}

#[inline(never)]
pub fn gather_vec<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    map_unrolled(rows, |row| values[row as usize])
}

/// Maps keys through a lookup, which SIMD cannot do. The loop is unrolled eight times, since wasm engines check for
/// interrupts in each iteration.
#[inline(always)]
pub fn map_unrolled<K: Copy, T>(keys: &[K], look_up: impl Fn(K) -> T) -> Vec<T> {
    let (whole, rest) = keys.as_chunks::<8>();
    let at = &look_up;
    let mut eights: Vec<[T; 8]> = Vec::with_capacity(keys.len().div_ceil(8));
    eights
        .extend(whole.iter().map(|&[a, b, c, d, e, f, g, h]| [at(a), at(b), at(c), at(d), at(e), at(f), at(g), at(h)]));
    let mut found = eights.into_flattened();
    found.extend(rest.iter().map(|&key| at(key)));
    found
}
