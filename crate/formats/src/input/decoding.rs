//! From a file's encoding to UTF-8.

use encoding_rs::{Decoder, DecoderResult, UTF_8};

/// Enough to get past a byte order mark, or the rest of a character.
const LEAD_BYTES: usize = 4;

/// Appends the text. `None` if it is malformed, after appending what comes before the fault.
pub(super) fn decode(decoder: &mut Decoder, bytes: &[u8], is_last: bool, out: &mut Vec<u8>) -> Option<()> {
    // Between two whole characters, UTF-8 needs only to be checked, which vector instructions do far faster.
    let starts_character = |at: &usize| bytes[*at] & 0xC0 != 0x80;
    let mut starts = (LEAD_BYTES..bytes.len()).filter(starts_character);
    let (Some(start), Some(end)) = (starts.next(), starts.next_back()) else {
        return convert(decoder, bytes, is_last, out);
    };
    convert(decoder, &bytes[..start], false, out)?;
    let is_between_characters = decoder.encoding() == UTF_8 && decoder.latin1_byte_compatible_up_to(&[]).is_some();
    if !is_between_characters || simdutf8::basic::from_utf8(&bytes[start..end]).is_err() {
        return convert(decoder, &bytes[start..], is_last, out);
    }
    out.reserve(bytes.len() + 16);
    out.extend_from_slice(&bytes[start..end]);
    convert(decoder, &bytes[end..], is_last, out)
}

fn convert(decoder: &mut Decoder, mut rest: &[u8], is_last: bool, out: &mut Vec<u8>) -> Option<()> {
    loop {
        let end = out.len();
        out.resize(end + rest.len() + 16, 0);
        let (outcome, taken, written) = decoder.decode_to_utf8_without_replacement(rest, &mut out[end..], is_last);
        out.truncate(end + written);
        match outcome {
            DecoderResult::InputEmpty => return Some(()),
            DecoderResult::OutputFull => rest = &rest[taken..],
            DecoderResult::Malformed(..) => return None,
        }
    }
}
