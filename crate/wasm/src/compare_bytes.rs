//! `memcmp`, which every comparison of strings comes down to. The toolchain's own goes a byte at a time.

/// # Safety
/// Both pointers are valid for `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: the caller's promise. A pointer to no bytes may be dangling, but Rust never passes a null one.
    let (a, b) = unsafe { (std::slice::from_raw_parts(a, len), std::slice::from_raw_parts(b, len)) };
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).chain(a.last_chunk().zip(b.last_chunk()));
    for (x, y) in words {
        let (x, y) = (u64::from_le_bytes(*x), u64::from_le_bytes(*y));
        if x != y {
            let shift = (x ^ y).trailing_zeros() & !7;
            return i32::from((x >> shift) as u8) - i32::from((y >> shift) as u8);
        }
    }
    let short = a.iter().zip(b).take(if len < 8 { len } else { 0 });
    short.map(|(&x, &y)| i32::from(x) - i32::from(y)).find(|&difference| difference != 0).unwrap_or(0)
}
