//! SipHash-2-4. It is written here since ClickHouse's 128-bit variant reads the state in a way that no crate offers.

pub(super) type Key = [u64; 2];

struct State([u64; 4]);

impl State {
    #[inline]
    fn rounds(&mut self, count: usize) {
        let [mut a, mut b, mut c, mut d] = self.0;
        for _ in 0..count {
            (a, c) = (a.wrapping_add(b), c.wrapping_add(d));
            (b, d) = (b.rotate_left(13) ^ a, d.rotate_left(16) ^ c);
            (c, a) = (c.wrapping_add(b), a.rotate_left(32).wrapping_add(d));
            (b, d) = (b.rotate_left(17) ^ c, d.rotate_left(21) ^ a);
            c = c.rotate_left(32);
        }
        self.0 = [a, b, c, d];
    }

    fn after([low, high]: Key, bytes: &[u8], is_wide: bool) -> State {
        let (marker, finisher) = if is_wide { (0xee, 0xee) } else { (0, 0xff) };
        let word = |text: &[u8; 8]| u64::from_be_bytes(*text);
        let mut state = State([
            low ^ word(b"somepseu"),
            high ^ word(b"dorandom") ^ marker,
            low ^ word(b"lygenera"),
            high ^ word(b"tedbytes"),
        ]);
        let (words, rest) = bytes.as_chunks::<8>();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)) | (bytes.len() as u64) << 56;
        for word in words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]) {
            state.0[3] ^= word;
            state.rounds(2);
            state.0[0] ^= word;
        }
        state.0[2] ^= finisher;
        state.rounds(4);
        state
    }

    fn folded(&self) -> u64 {
        self.0.iter().fold(0, |all, word| all ^ word)
    }
}

pub(super) fn hash64(key: Key, bytes: &[u8]) -> u128 {
    State::after(key, bytes, false).folded().into()
}

/// ClickHouse's own: the state of the 64-bit hash, folded only once.
pub(super) fn hash128(key: Key, bytes: &[u8]) -> u128 {
    let [a, b, c, d] = State::after(key, bytes, false).0;
    u128::from(a ^ b) | u128::from(c ^ d) << 64
}

pub(super) fn reference_hash128(key: Key, bytes: &[u8]) -> u128 {
    let mut state = State::after(key, bytes, true);
    let low = state.folded();
    state.0[1] ^= 0xdd;
    state.rounds(4);
    u128::from(low) | u128::from(state.folded()) << 64
}
