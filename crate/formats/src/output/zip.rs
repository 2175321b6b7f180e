//! Writing a ZIP archive from start to end. The sizes of a part follow it, so nothing has to be kept.

use std::io::Write;

use flate2::Crc;
use flate2::write::DeflateEncoder;
use headrace_columns::{Error, Result, error};

/// The version that is needed, the flag for sizes after the data, deflate, and the time 1980-01-01 00:00.
const PART_FIELDS: [u8; 10] = [20, 0, 8, 0, 8, 0, 0, 0, 0x21, 0];

struct OpenPart {
    name: &'static str,
    offset: u64,
    encoder: DeflateEncoder<Vec<u8>>,
    checksum: Crc,
}

#[derive(Default)]
pub(super) struct ZipWriter {
    part: Option<OpenPart>,
    directory: Vec<u8>,
    parts: u16,
    written: u64,
}

fn failed(problem: std::io::Error) -> Error {
    error!(MEMORY_LIMIT_EXCEEDED, "Cannot compress the result: {problem}")
}

fn size_field(size: u64) -> Result<[u8; 4]> {
    let too_large = |_| error!(TOO_MANY_BYTES, "The result is too large for a workbook: write CSV or Parquet");
    u32::try_from(size).map(u32::to_le_bytes).map_err(too_large)
}

impl ZipWriter {
    fn put(&mut self, pieces: &[&[u8]], out: &mut Vec<u8>) {
        for piece in pieces {
            out.extend_from_slice(piece);
            self.written += piece.len() as u64;
        }
    }

    pub fn start_part(&mut self, name: &'static str, out: &mut Vec<u8>) -> Result<()> {
        self.end_part(out)?;
        let encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::new(2));
        self.part = Some(OpenPart { name, offset: self.written, encoder, checksum: Crc::new() });
        let name_length = (name.len() as u16).to_le_bytes();
        self.put(&[b"PK\x03\x04", &PART_FIELDS, &[0; 12], &name_length, &[0; 2], name.as_bytes()], out);
        Ok(())
    }

    pub fn write(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let part = self.part.as_mut().expect("a part has been started");
        part.checksum.update(bytes);
        part.encoder.write_all(bytes).map_err(failed)?;
        let compressed = std::mem::take(part.encoder.get_mut());
        self.put(&[&compressed], out);
        Ok(())
    }

    fn end_part(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let Some(OpenPart { name, offset, mut encoder, checksum }) = self.part.take() else { return Ok(()) };
        encoder.try_finish().map_err(failed)?;
        let sizes =
            [checksum.sum().to_le_bytes(), size_field(encoder.total_out())?, size_field(encoder.total_in())?].concat();
        self.put(&[encoder.get_ref(), b"PK\x07\x08", &sizes], out);
        let name_length = (name.len() as u16).to_le_bytes();
        let offset = size_field(offset)?;
        let entry: [&[u8]; 7] =
            [b"PK\x01\x02\x14\0", &PART_FIELDS, &sizes, &name_length, &[0; 12], &offset, name.as_bytes()];
        self.directory.extend(entry.concat());
        self.parts += 1;
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.end_part(out)?;
        let directory = std::mem::take(&mut self.directory);
        let parts = self.parts.to_le_bytes();
        let length = size_field(directory.len() as u64)?;
        let offset = size_field(self.written)?;
        self.put(&[&directory, b"PK\x05\x06", &[0; 4], &parts, &parts, &length, &offset, &[0; 2]], out);
        Ok(())
    }
}
