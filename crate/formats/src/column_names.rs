//! Making the names of the columns of a file distinct.

use std::collections::BTreeSet;

/// An empty name becomes `c3`, and a repeated one `name_3`, after its position.
pub(crate) fn distinct_names(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let distinct = |(base, number): (String, usize)| {
        let base = if base.is_empty() { format!("c{number}") } else { base };
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = if name == base { format!("{base}_{number}") } else { name + "_" };
        }
        name
    };
    names.zip(1..).map(distinct).collect()
}
