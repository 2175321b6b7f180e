//! The substrings whose n-grams at both ends have greater hashes than all those between. They are few, yet a text that
//! holds a phrase has all of the phrase's.

use crc::{CRC_32_ISCSI, Crc};
use headrace_columns::{DataType, Result, bail};

use super::utf8;
use crate::Registry;
use crate::framework::rowwise::{Out, Row, name_in, strings_type};

pub(super) fn register(registry: &mut Registry) {
    let hashes = || DataType::array(DataType::UInt32);
    let mut add = |example: &'static str, summary, result, body| {
        _ = registry.rowwise(name_in(example), "s|iii", result, body).doc(summary, example)
    };
    add(
        "sparseGrams('alice')",
        "The sparse grams of a text. Their least and greatest length may follow.",
        strings_type(),
        |row, out| pieces(row, 1, out),
    );
    add("sparseGramsUTF8('alice')", "`sparseGrams` in code points.", strings_type(), |row, out| {
        each_gram(row, 1, true, &mut |gram| out.piece(gram))
    });
    add("sparseGramsHashes('alice')", "The hashes of `sparseGrams`.", hashes(), |row, out| {
        each_gram(row, 1, false, &mut |gram| _ = out.number(hash(gram)))
    });
    add("sparseGramsHashesUTF8('alice')", "The hashes of `sparseGramsUTF8`.", hashes(), |row, out| {
        each_gram(row, 1, true, &mut |gram| _ = out.number(hash(gram)))
    });
}

pub(super) fn pieces(row: &Row<'_>, first_option: usize, out: &mut Out) -> Result<()> {
    each_gram(row, first_option, false, &mut |gram| out.piece(gram))
}

/// CRC-32C of words of eight bytes, without its inversions. A last word that is not full also holds its length.
fn hash(bytes: &[u8]) -> u32 {
    static CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
    let (whole, rest) = bytes.split_at(bytes.len() / 8 * 8);
    let mut digest = CHECKSUM.digest_with_initial(0);
    let mut last = [0; 8];
    let (start, length_at) = if whole.is_empty() { (0, 7) } else { (8 - rest.len(), 0) };
    last[start..start + rest.len()].copy_from_slice(rest);
    last[length_at] = rest.len() as u8;
    digest.update(whole);
    digest.update(if rest.is_empty() { &[] } else { &last });
    !digest.finalize()
}

fn each_gram(row: &Row<'_>, first_option: usize, is_utf8: bool, give: &mut dyn FnMut(&[u8])) -> Result<()> {
    let [shortest, longest, cutoff] =
        [(0, 3), (1, 100), (2, 0)].map(|(at, default)| row.optional_int(first_option + at).unwrap_or(default));
    if shortest < 3 || longest < shortest || cutoff != 0 && !(shortest..=longest).contains(&cutoff) {
        bail!(
            BAD_ARGUMENTS,
            "Sparse grams have at least 3 characters, and a cutoff between their least and greatest length"
        );
    }
    let text = row.text(0);
    let starts: Vec<usize> = (0..=text.len())
        .filter(|&at| !is_utf8 || text.get(at).is_none_or(|&byte| utf8::starts_code_point(byte)))
        .collect();
    // The n-grams that no later one has yet exceeded, each with its first character.
    let mut open: Vec<(usize, u32)> = Vec::new();
    for (first, end) in (usize::try_from(shortest - 1).unwrap_or(usize::MAX)..starts.len()).enumerate() {
        let gram_hash = hash(&text[starts[first]..starts[end]]);
        while let Some(&(left, other)) = open.last() {
            let length = (end - left) as i64;
            if (cutoff..=longest).contains(&length) {
                give(&text[starts[left]..starts[end]]);
            }
            if other >= gram_hash {
                break;
            }
            open.truncate(if length > longest { 0 } else { open.len() - 1 });
        }
        while open.pop_if(|last| last.1 == gram_hash).is_some() {}
        open.push((first, gram_hash));
    }
    Ok(())
}
