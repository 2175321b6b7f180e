//! Turning a file's pieces into UTF-8.

use encoding_rs::{DecoderResult, Encoding};
use headrace_columns::{Result, error, modules};

/// The name of the encoding that the text is not in.
pub(super) type Malformed = &'static str;

pub(super) trait Decoder: Send {
    /// Appends the text, as far as it is valid.
    fn append(&mut self, piece: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<(), Malformed>;
}

/// A byte order mark overrules the label. The tables of other encodings than UTF-8 are in a module.
pub(super) fn decoder_for(label: &str, first_piece: &[u8]) -> Result<Box<dyn Decoder>> {
    if label.eq_ignore_ascii_case("utf-8") && !matches!(first_piece, [0xFE | 0xFF, ..]) {
        return Ok(Box::new(Utf8::default()));
    }
    modules::Files::run(|| match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) => Ok(Box::new(encoding.new_decoder()) as _),
        None => Err(error!(BAD_ARGUMENTS, "The encoding {label} is unknown")),
    })
}

#[derive(Default)]
struct Utf8 {
    /// The start of a character that goes on in the next piece.
    unfinished: Vec<u8>,
    has_begun: bool,
}

impl Decoder for Utf8 {
    fn append(&mut self, piece: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<(), Malformed> {
        const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
        let start = out.len();
        out.append(&mut self.unfinished);
        out.extend_from_slice(piece);
        self.unfinished = out.split_off(start + Encoding::utf8_valid_up_to(&out[start..]));
        if out.len() > start
            && !std::mem::replace(&mut self.has_begun, true)
            && out[start..].starts_with(BYTE_ORDER_MARK)
        {
            out.drain(start..start + BYTE_ORDER_MARK.len());
        }
        match str::from_utf8(&self.unfinished) {
            Err(problem) if is_last || problem.error_len().is_some() => Err("UTF-8"),
            _ => Ok(()),
        }
    }
}

impl Decoder for encoding_rs::Decoder {
    fn append(&mut self, mut piece: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<(), Malformed> {
        loop {
            let end = out.len();
            out.resize(end + piece.len() + 16, 0);
            let (outcome, taken, written) = self.decode_to_utf8_without_replacement(piece, &mut out[end..], is_last);
            out.truncate(end + written);
            match outcome {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => piece = &piece[taken..],
                DecoderResult::Malformed(..) => return Err(self.encoding().name()),
            }
        }
    }
}
