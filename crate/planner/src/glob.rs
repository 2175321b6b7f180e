//! Patterns of file names: `*` and `?` within a folder, `**` across folders, `{a,b}`, and ranges such as `{01..12}`.

use headrace_columns::CompactSort;

pub(crate) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?', '{'])
}

pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    ends_of(pattern, name, vec![0]).contains(&name.len())
}

/// Where in the name the pattern can end, if it starts at any of `starts`. Both lists ascend. Following all places at
/// once keeps a pattern with many stars from taking exponential time.
fn ends_of(mut pattern: &str, name: &str, mut starts: Vec<usize>) -> Vec<usize> {
    while let (Some(first), Some(&least)) = (pattern.chars().next(), starts.first()) {
        let later = (least..=name.len()).filter(|&end| name.is_char_boundary(end));
        let group = pattern.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(group, _)| group);
        let (length, mut ends): (usize, Vec<usize>) = match (first, group) {
            _ if pattern.starts_with("**/") => {
                (3, later.filter(|end| name[..*end].ends_with('/') || starts.contains(end)).collect())
            }
            _ if pattern.starts_with("**") => (2, later.collect()),
            ('*', _) => {
                let is_in_one_folder =
                    |&end: &usize| !name[starts[starts.partition_point(|&start| start <= end) - 1]..end].contains('/');
                (1, later.filter(is_in_one_folder).collect())
            }
            (_, Some(group)) => (group.len() + 2, ends_of_group(group, name, &starts)),
            _ => {
                let is_wanted = |next: &char| if first == '?' { *next != '/' } else { *next == first };
                let end = |&start: &usize| Some(start + name[start..].chars().next().filter(is_wanted)?.len_utf8());
                (first.len_utf8(), starts.iter().filter_map(end).collect())
            }
        };
        ends.compact_sort();
        ends.dedup();
        (pattern, starts) = (&pattern[length..], ends);
    }
    starts
}

fn ends_of_group(group: &str, name: &str, starts: &[usize]) -> Vec<usize> {
    let range =
        group.split_once("..").and_then(|(from, to)| Some((from, from.parse::<u64>().ok()?, to.parse::<u64>().ok()?)));
    let Some((from_text, from, to)) = range else {
        return group.split(',').flat_map(|choice| ends_of(choice, name, starts.to_vec())).collect();
    };
    let width = if from_text.starts_with('0') { from_text.len() } else { 0 };
    let is_in_range = |text: &str| {
        text.parse::<u64>()
            .is_ok_and(|number| (from.min(to)..=from.max(to)).contains(&number) && format!("{number:0width$}") == text)
    };
    let ends =
        |&start: &usize| (start + 1..=start + 20).filter(move |&end| name.get(start..end).is_some_and(is_in_range));
    starts.iter().flat_map(ends).collect()
}
