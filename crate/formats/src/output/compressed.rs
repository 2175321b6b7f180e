//! Any format, through gzip or zstd.

use std::io::Write;

use flate2::write::GzEncoder;
use headrace_columns::{Chunk, Error, Result, error};

use super::OutputFormat;

enum Encoder {
    Gzip(GzEncoder<Vec<u8>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

struct Compressed {
    inner: Box<dyn OutputFormat>,
    encoder: Encoder,
    plain: Vec<u8>,
}

fn failed(problem: std::io::Error) -> Error {
    error!(MEMORY_LIMIT_EXCEEDED, "Cannot compress the result: {problem}")
}

pub(super) fn wrap(inner: Box<dyn OutputFormat>, method: &str) -> Result<Box<dyn OutputFormat>> {
    let encoder = match method {
        "gzip" => Encoder::Gzip(GzEncoder::new(Vec::new(), flate2::Compression::new(3))),
        "zstd" => Encoder::Zstd(zstd::Encoder::new(Vec::new(), 3).map_err(failed)?),
        _ => return Ok(inner),
    };
    Ok(Box::new(Compressed { inner, encoder, plain: Vec::new() }))
}

impl Compressed {
    fn pass_on(&mut self, is_last: bool, out: &mut Vec<u8>) -> std::io::Result<()> {
        let plain = std::mem::take(&mut self.plain);
        out.append(match &mut self.encoder {
            Encoder::Gzip(encoder) => {
                encoder.write_all(&plain)?;
                is_last.then(|| encoder.try_finish()).transpose()?;
                encoder.get_mut()
            }
            Encoder::Zstd(encoder) => {
                encoder.write_all(&plain)?;
                is_last.then(|| encoder.do_finish()).transpose()?;
                encoder.get_mut()
            }
        });
        Ok(())
    }
}

impl OutputFormat for Compressed {
    fn prefix(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        self.inner.prefix(&mut self.plain)
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        self.inner.chunk(chunk, &mut self.plain)?;
        self.pass_on(false, out).map_err(failed)
    }

    fn totals(&mut self, totals: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        self.inner.totals(totals, &mut self.plain)
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.inner.suffix(&mut self.plain)?;
        self.pass_on(true, out).map_err(failed)
    }
}
