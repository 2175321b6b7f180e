//! UUIDs and IP addresses.

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

pub fn write_uuid(value: u128, out: &mut Vec<u8>) {
    for (index, byte) in value.rotate_left(64).to_be_bytes().into_iter().enumerate() {
        out.extend(matches!(index, 4 | 6 | 8 | 10).then_some(b'-'));
        out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
}

/// Parses a UUID with its four hyphens or with none.
pub fn parse_uuid(text: &[u8]) -> Option<u128> {
    let mut value = 0u128;
    for (index, &byte) in text.iter().enumerate() {
        if !(text.len() == 36 && matches!(index, 8 | 13 | 18 | 23)) {
            value = value << 4 | u128::from(char::from(byte).to_digit(16)?);
        } else if byte != b'-' {
            return None;
        }
    }
    matches!(text.len(), 32 | 36).then_some(value.rotate_left(64))
}

pub fn write_ipv4(value: u32, out: &mut Vec<u8>) {
    for (index, byte) in value.to_be_bytes().into_iter().enumerate() {
        out.extend((index > 0).then_some(b'.'));
        super::write_u64(byte.into(), out);
    }
}

pub fn parse_ipv4(text: &[u8]) -> Option<u32> {
    str::from_utf8(text).ok()?.parse().ok().map(Ipv4Addr::to_bits)
}

pub fn write_ipv6(value: u128, out: &mut Vec<u8>) {
    if (0x1_0000..=u32::MAX.into()).contains(&value) {
        out.extend(b"::");
        return write_ipv4(value as u32, out);
    }
    // Writing to a vector cannot fail.
    let _ = write!(out, "{}", Ipv6Addr::from_bits(value));
}

/// An IPv4 address is mapped to `::ffff:a.b.c.d`.
pub fn parse_ipv6(text: &[u8]) -> Option<u128> {
    let mapped = || parse_ipv4(text).map(|address| 0xffff << 32 | u128::from(address));
    str::from_utf8(text).ok()?.parse().ok().map(Ipv6Addr::to_bits).or_else(mapped)
}
