//! Bit-packing, laid out for vectors as in FastLanes.
//!
//! Values of `bits` bits lie in lanes of 8, 16, 32 or 64 bits, the narrowest that holds one. A stripe is 128 bytes of
//! lanes, and consecutive values go to consecutive lanes, so the same shift and mask unpack a whole stripe. Masks keep
//! the lanes of a word apart, which lets one loop serve every width.

use std::mem::MaybeUninit;
use std::ops::Range;

use headrace_columns::{Buffer, Primitive};

const STRIPE_BYTES: usize = 128;
const STRIPE_WORDS: usize = STRIPE_BYTES / 8;

type Stripe = [u64; STRIPE_WORDS];

/// An unsigned integer of up to 64 bits. Arithmetic wraps.
pub(crate) trait Lane: Primitive + Ord {
    fn of(value: u64) -> Self;
    fn wide(self) -> u64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! lanes {
    ($($type:ty),*) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Lane for $type {
            #[inline(always)]
            fn of(value: u64) -> Self {
                value as $type
            }

            #[inline(always)]
            fn wide(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )*};
}

lanes!(u8, u16, u32, u64);

/// Runs the body with `T` standing for the [`Lane`] of this many bytes.
macro_rules! with_lane {
    ($bytes:expr, $T:ident => $body:expr) => {
        headrace_columns::with_number!(
            headrace_columns::NumberKind::integer(false, $bytes),
            [U8 = u8, U16 = u16, U32 = u32, U64 = u64],
            $T => $body,
            _ => unreachable!("a lane has at most 64 bits")
        )
    };
}
pub(crate) use with_lane;

/// From 1 to 64 bits for each value.
#[derive(Clone, Copy)]
pub(super) struct Width(pub usize);

pub(super) fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// Where the values of one stripe lie: from `shift` on in a packed stripe, and the rest of them in the next.
struct Place {
    stripe: usize,
    shift: usize,
    first_mask: u64,
    rest_shift: usize,
    rest_mask: u64,
}

impl Width {
    pub fn lane_bytes(self) -> usize {
        self.0.div_ceil(8).next_power_of_two()
    }

    fn lanes(self) -> usize {
        STRIPE_BYTES / self.lane_bytes()
    }

    /// The word that has a 1 in each lane.
    fn ones(self) -> u64 {
        u64::MAX / low_bits(8 * self.lane_bytes())
    }

    fn places(self, stripes: Range<usize>) -> impl Iterator<Item = Place> {
        let lane_bits = 8 * self.lane_bytes();
        let ones = self.ones();
        let mask = low_bits(self.0) * ones;
        stripes.map(move |stripe| {
            let shift = (stripe * self.0) & (lane_bits - 1);
            let first_mask = low_bits(self.0.min(lane_bits - shift)) * ones;
            Place {
                stripe: (stripe * self.0) >> lane_bits.trailing_zeros(),
                shift,
                first_mask,
                rest_shift: (lane_bits - shift) % 64,
                rest_mask: mask & !first_mask,
            }
        })
    }

    /// Appends the differences from `base`.
    #[inline(never)]
    pub fn pack<T: Lane>(self, values: &[T], base: T, out: &mut Vec<u8>) {
        let lanes = with_lane!(self.lane_bytes(), L => {
            let mut lanes: Vec<L> = Vec::with_capacity(values.len() + STRIPE_BYTES);
            lanes.extend(values.iter().map(|value| L::of(value.minus(base).wide())));
            lanes.resize(values.len().next_multiple_of(self.lanes()), 0);
            Buffer::from(lanes).cast::<u8>()
        });
        self.pack_lanes(&lanes, out);
    }

    fn pack_lanes(self, lanes: &[u8], out: &mut Vec<u8>) {
        let stripes = lanes.as_chunks::<STRIPE_BYTES>().0;
        let count = (stripes.len() * self.0).div_ceil(8 * self.lane_bytes());
        let mut packed: Vec<Stripe> = vec![[0; STRIPE_WORDS]; count + 1];
        for (stripe, place) in stripes.iter().zip(self.places(0..stripes.len())) {
            let words: Stripe = std::array::from_fn(|word| u64::from_le_bytes(stripe.as_chunks::<8>().0[word]));
            for (target, word) in packed[place.stripe].iter_mut().zip(words) {
                *target |= (word & place.first_mask) << place.shift;
            }
            packed[place.stripe + 1] = words.map(|word| (word & place.rest_mask) >> place.rest_shift);
        }
        out.extend_from_slice(&Buffer::from(packed.into_flattened()).cast::<u8>()[..count * STRIPE_BYTES]);
    }

    /// The bytes of these rows' lanes, each plus `addend`, which must not make one overflow.
    pub fn unpack(self, packed: &Buffer<u64>, rows: Range<usize>, addend: u64) -> Buffer<u8> {
        let start = rows.start * self.lane_bytes();
        let length = rows.len() * self.lane_bytes();
        if self.0 == 8 * self.lane_bytes() && addend == 0 {
            return packed.clone().cast::<u8>().slice(start, length);
        }
        let packed = packed.as_chunks::<STRIPE_WORDS>().0;
        let addend = addend * self.ones();
        let stripes = start / STRIPE_BYTES..(start + length).div_ceil(STRIPE_BYTES);
        let mut lanes: Vec<Stripe> = Vec::with_capacity(stripes.len());
        let count = stripes.len();
        for (out, place) in lanes.spare_capacity_mut().iter_mut().zip(self.places(stripes)) {
            let rest = (place.rest_mask != 0).then(|| &packed[place.stripe + 1]);
            unpack_stripe(&packed[place.stripe], rest, &place, addend, out);
        }
        // SAFETY: there was room for this many stripes, and each has been written whole.
        unsafe { lanes.set_len(count) };
        Buffer::from(lanes.into_flattened()).cast::<u8>().slice(start % STRIPE_BYTES, length)
    }

    /// The values of single rows, which count from `first`, each plus `base`.
    #[inline(never)]
    pub fn pick<L: Lane, T: Lane>(self, packed: &[L], first: usize, picked: &[u32], base: T) -> Buffer<T> {
        let lanes = STRIPE_BYTES / size_of::<L>();
        let lane_bits = 8 * size_of::<L>();
        let mask = low_bits(self.0);
        let bits = self.0;
        let value_of = move |&row: &u32| {
            let row = first + row as usize;
            let bit = row / lanes * bits;
            let lane = row % lanes;
            let [low, high] = [bit, bit + bits - 1].map(|bit| packed[bit / lane_bits * lanes + lane].wide());
            let value = match lane_bits {
                64 => low >> (bit % 64) | high << 1 << (63 - bit % 64),
                _ => (low | high << (lane_bits % 64)) >> (bit % lane_bits),
            };
            T::of(value & mask).plus(base)
        };
        picked.iter().map(value_of).collect()
    }
}

/// Unpacks one stripe with explicit SIMD, because the compiler's vectorization takes twice as long.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn unpack_stripe(first: &Stripe, rest: Option<&Stripe>, place: &Place, addend: u64, out: &mut MaybeUninit<Stripe>) {
    use std::arch::wasm32::*;
    let [first_mask, rest_mask, addend] = [place.first_mask, place.rest_mask, addend].map(|word| u64x2_splat(word));
    // SAFETY: a stripe is eight vectors long, and wasm's loads and stores need no alignment.
    unsafe {
        let load = |stripe: &Stripe, at: usize| v128_load(stripe.as_ptr().cast::<v128>().add(at));
        let low = |at: usize| v128_and(u64x2_shr(load(first, at), place.shift as u32), first_mask);
        let mut store =
            |at: usize, value| v128_store(out.as_mut_ptr().cast::<v128>().add(at), u64x2_add(value, addend));
        match rest {
            None => (0..STRIPE_WORDS / 2).for_each(|at| store(at, low(at))),
            Some(rest) => (0..STRIPE_WORDS / 2).for_each(|at| {
                store(at, v128_or(low(at), v128_and(u64x2_shl(load(rest, at), place.rest_shift as u32), rest_mask)))
            }),
        }
    }
}

#[cfg(not(target_feature = "simd128"))]
fn unpack_stripe(first: &Stripe, rest: Option<&Stripe>, place: &Place, addend: u64, out: &mut MaybeUninit<Stripe>) {
    let words = out.write(*first);
    for word in 0..STRIPE_WORDS {
        let high = rest.map_or(0, |rest| rest[word] << place.rest_shift & place.rest_mask);
        words[word] = (first[word] >> place.shift & place.first_mask | high) + addend;
    }
}
