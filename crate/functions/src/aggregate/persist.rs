//! States as bytes. The layout is Headrace's own.

use headrace_columns::binary::{read_bytes, read_length, write_length};
use headrace_columns::{I256, Result};

pub(super) trait Persist: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(input: &mut &[u8]) -> Result<Self>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Persist for $type {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn read(input: &mut &[u8]) -> Result<Self> {
                let bytes = read_bytes(input, size_of::<Self>() as u64)?;
                Ok(Self::from_le_bytes(bytes.try_into().unwrap_or_default()))
            }
        }
    )*};
}

numbers!(u8, u64, i128, I256, f64);

impl Persist for Vec<u8> {
    fn write(&self, out: &mut Vec<u8>) {
        write_piece(self, out);
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        Ok(read_piece(input)?.to_vec())
    }
}

impl<T: Persist> Persist for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(self.is_some().into());
        self.iter().for_each(|value| value.write(out));
    }

    fn read(input: &mut &[u8]) -> Result<Self> {
        (u8::read(input)? != 0).then(|| T::read(input)).transpose()
    }
}

/// Bytes after their length.
pub(super) fn write_piece(bytes: &[u8], out: &mut Vec<u8>) {
    write_length(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

pub(super) fn read_piece<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = read_length(input)?;
    read_bytes(input, length)
}
