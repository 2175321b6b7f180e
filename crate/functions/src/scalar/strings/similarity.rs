//! How alike two strings are.

use headrace_columns::keys::{StringTable, hash_bytes};
use headrace_columns::{DataType, Result, bail, watch};

use super::search::variants;
use super::utf8::Reading;
use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::{Out, name_in};

type Units<'a> = [&'a [u8]];
type Measure = fn(&Units<'_>, &Units<'_>, &mut Out) -> Result<()>;

/// The measures take time in the product of the lengths.
const MAX_LENGTH: usize = 1 << 16;

pub(super) fn register(registry: &mut Registry) {
    use DataType::{Float64, UInt64};
    let mut add = |example, alias: Option<&'static str>, result: DataType, measure: Measure, summary| {
        let bind = move |call: &mut Call<'_>| {
            call.coerce("s")?;
            let reading = Reading::of(call.name());
            let units = if call.name().starts_with("ngram") { ngrams } else { Reading::units };
            call.by_row(result.clone(), move |row, out| {
                if row.text(0).len().max(row.text(1).len()) > MAX_LENGTH {
                    bail!(TOO_LARGE_STRING_SIZE, "Strings may be compared for similarity up to {MAX_LENGTH} bytes");
                }
                measure(&units(reading, &reading.fold(row.text(0))), &units(reading, &reading.fold(row.text(1))), out)
            })
        };
        registry.function(name_in(example), 2..=2, bind).doc(summary, example).aliases.extend(alias);
    };
    let edits: Measure = |a, b, out| out.count(edit_distance(a.len(), b.len(), &|i, j| a[i] == b[j])?);
    let summary = "The fewest insertions, deletions and replacements between two strings.";
    add("editDistance('kitten', 'sitting')", Some("levenshteinDistance"), UInt64, edits, summary);
    add("editDistanceUTF8('né', 'ne')", Some("levenshteinDistanceUTF8"), UInt64, edits, summary);
    let summary = "`editDistance` where swapping neighbours is one edit.";
    add("damerauLevenshteinDistance('ab', 'ba')", None, UInt64, |a, b, out| out.count(with_swaps(a, b)?), summary);
    let hamming: Measure =
        |a, b, out| out.count(a.len().max(b.len()) - a.iter().zip(b).filter(|(a, b)| a == b).count());
    add("byteHammingDistance('abc', 'abd')", Some("mismatches"), UInt64, hamming, "At how many positions they differ.");
    let summary = "The share of all their characters that both have.";
    add("stringJaccardIndex('abc', 'abd')", None, Float64, jaccard, summary);
    add("stringJaccardIndexUTF8('né', 'ne')", None, Float64, jaccard, summary);
    add("jaroSimilarity('abc', 'abd')", None, Float64, |a, b, out| out.number(jaro(a, b)), "The Jaro similarity.");
    let winkler: Measure = |a, b, out| {
        let jaro = jaro(a, b);
        let prefix = a.iter().zip(b).take(4).take_while(|(a, b)| a == b).count();
        out.number(if jaro > 0.7 { jaro + prefix as f64 * 0.1 * (1.0 - jaro) } else { jaro })
    };
    add(
        "jaroWinklerSimilarity('abc', 'abd')",
        None,
        Float64,
        winkler,
        "The Jaro similarity, raised for a shared start.",
    );
    for example in variants!("ngramDistance", "('hello', 'hallo')") {
        add(
            example,
            None,
            DataType::Float32,
            |a, b, out| ngram_share(a, b, false, out),
            "The share of n-grams that differ.",
        );
    }
    for example in variants!("ngramSearch", "('hello', 'hell')") {
        let summary = "The share of the second string's n-grams that the first has.";
        add(example, None, DataType::Float32, |a, b, out| ngram_share(a, b, true, out), summary);
    }
}

fn ngram_share(text: &Units<'_>, needle: &Units<'_>, is_search: bool, out: &mut Out) -> Result<()> {
    let mut wanted = StringTable::default();
    let mut counts = Vec::new();
    for gram in needle {
        let number = wanted.insert(gram, hash_bytes(gram)) as usize;
        counts.resize(counts.len().max(number + 1), 0i32);
        counts[number] += 1;
    }
    let numbers = text.iter().filter_map(|gram| wanted.find(gram, hash_bytes(gram)));
    let take_one = |&number: &u32| {
        counts[number as usize] -= 1;
        counts[number as usize] >= 0
    };
    let shared = numbers.filter(take_one).count();
    let all = text.len() + needle.len();
    out.number(match is_search {
        true => 1.0 - (needle.len() - shared) as f32 / needle.len().max(1) as f32,
        false => (all - 2 * shared) as f32 / all.max(1) as f32,
    })
}

/// Every run of 4 bytes, or of 3 code points.
fn ngrams(reading: Reading, text: &[u8]) -> Vec<&[u8]> {
    let ends = reading.units(text).into_iter().scan(0, |end, unit| {
        *end += unit.len();
        Some(*end)
    });
    let bounds: Vec<usize> = [0].into_iter().chain(ends).collect();
    bounds.windows(if reading.is_utf8 { 4 } else { 5 }).map(|run| &text[run[0]..run[run.len() - 1]]).collect()
}

pub(in crate::scalar) fn edit_distance(a: usize, b: usize, same: &dyn Fn(usize, usize) -> bool) -> Result<usize> {
    let mut costs: Vec<usize> = (0..=b).collect();
    for i in 0..a {
        check_now_and_then(i)?;
        let mut diagonal = std::mem::replace(&mut costs[0], i + 1);
        for j in 0..b {
            let cost = (diagonal + usize::from(!same(i, j))).min(costs[j].min(costs[j + 1]) + 1);
            diagonal = std::mem::replace(&mut costs[j + 1], cost);
        }
    }
    Ok(costs[b])
}

fn check_now_and_then(round: usize) -> Result<()> {
    if round % 64 == 63 { watch::check() } else { Ok(()) }
}

fn with_swaps(a: &Units<'_>, b: &Units<'_>) -> Result<usize> {
    let mut older = Vec::new();
    let mut last = (0..=b.len()).collect::<Vec<usize>>();
    for i in 0..a.len() {
        check_now_and_then(i)?;
        let mut costs = vec![i + 1];
        for j in 0..b.len() {
            let cost = (last[j] + usize::from(a[i] != b[j])).min(costs[j].min(last[j + 1]) + 1);
            let is_swap = i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j];
            costs.push(if is_swap { cost.min(older[j - 1] + 1) } else { cost });
        }
        older = std::mem::replace(&mut last, costs);
    }
    Ok(last[b.len()])
}

fn jaccard(a: &Units<'_>, b: &Units<'_>, out: &mut Out) -> Result<()> {
    let mut all: Vec<&[u8]> = Vec::new();
    for unit in a.iter().chain(b) {
        if !all.contains(unit) {
            all.push(unit);
        }
    }
    out.number(all.iter().filter(|unit| a.contains(unit) && b.contains(unit)).count() as f64 / all.len().max(1) as f64)
}

fn jaro(a: &Units<'_>, b: &Units<'_>) -> f64 {
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let mut taken = vec![false; b.len()];
    let finds_partner = |&i: &usize| {
        let partner = (i.saturating_sub(reach)..b.len().min(i + reach + 1)).find(|&j| !taken[j] && a[i] == b[j]);
        partner.map(|j| taken[j] = true).is_some()
    };
    let matched: Vec<usize> = (0..a.len()).filter(finds_partner).collect();
    if matched.is_empty() {
        return 0.0;
    }
    let crossed = matched.iter().zip((0..b.len()).filter(|&j| taken[j])).filter(|&(&i, j)| a[i] != b[j]).count();
    let count = matched.len() as f64;
    1.0 / 3.0 * (count / a.len() as f64 + count / b.len() as f64 + (count - crossed as f64 / 2.0) / count)
}
