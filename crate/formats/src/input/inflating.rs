//! Decompressing a file piece by piece, if its first bytes say that it is compressed.

use std::io::{ErrorKind, Write};

use flate2::write::MultiGzDecoder;
use headrace_columns::{Result, error, modules};
use zstd::stream::raw::{InBuffer, Operation, OutBuffer};

pub(super) trait Inflater: Send {
    /// Stops at about `wanted` bytes, so that a small file cannot fill the memory. Gives how much input it took.
    fn run(&mut self, input: &[u8], wanted: usize, is_last: bool) -> std::io::Result<(usize, Vec<u8>)>;
}

pub(super) fn inflater_for(head: &[u8]) -> Result<Option<Box<dyn Inflater>>> {
    match head {
        [0x1F, 0x8B, 8, ..] => Ok(Some(modules::Files::run(|| Box::new(MultiGzDecoder::new(Vec::new())) as _))),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => modules::Files::run(|| {
            let decoder = zstd::stream::raw::Decoder::new().map_err(|problem| error!(LOGICAL_ERROR, "{problem}"))?;
            Ok(Some(Box::new(Zstd { decoder, is_between_frames: false }) as _))
        }),
        _ => Ok(None),
    }
}

impl Inflater for MultiGzDecoder<Vec<u8>> {
    fn run(&mut self, input: &[u8], wanted: usize, is_last: bool) -> std::io::Result<(usize, Vec<u8>)> {
        let mut taken = 0;
        while taken < input.len() && self.get_ref().len() < wanted {
            taken += Some(self.write(&input[taken..])?).filter(|&step| step > 0).ok_or(ErrorKind::InvalidData)?;
        }
        if is_last && taken == input.len() {
            self.try_finish()?;
        }
        Ok((taken, std::mem::take(self.get_mut())))
    }
}

struct Zstd {
    decoder: zstd::stream::raw::Decoder<'static>,
    is_between_frames: bool,
}

impl Inflater for Zstd {
    fn run(&mut self, input: &[u8], wanted: usize, is_last: bool) -> std::io::Result<(usize, Vec<u8>)> {
        // The end of a stream may show only after its last bytes.
        if self.is_between_frames && input.is_empty() {
            return Ok((0, Vec::new()));
        }
        let mut input = InBuffer::around(input);
        let mut out = Vec::with_capacity(wanted);
        // The decoder keeps the last byte of a frame untaken until it has given all that the frame holds.
        self.is_between_frames = self.decoder.run(&mut input, &mut OutBuffer::around(&mut out))? == 0;
        if is_last && input.pos() == input.src.len() && !self.is_between_frames {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok((input.pos(), out))
    }
}
