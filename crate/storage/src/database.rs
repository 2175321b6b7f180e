//! The tables and views of one database. Copies share what they have not changed, so neither a change nor a comparison
//! has to go through all of them.

use std::rc::Rc;

use headrace_columns::CompactSort;
use headrace_columns::keys::hash_bytes;

use crate::Entry;

/// The number of buckets. A change copies only the list of buckets and one of them.
const BUCKETS: usize = 128;

#[derive(Clone)]
struct Named {
    /// The hash of the name in lower case.
    hash: u64,
    name: Rc<str>,
    entry: Entry,
}

type Bucket = Option<Rc<Vec<Named>>>;

#[derive(Clone, Default)]
pub struct Database {
    /// Empty until there is an entry.
    buckets: Vec<Bucket>,
    /// The names of the materialized views and of the tables with foreign keys, in order.
    linked: Rc<Vec<Rc<str>>>,
}

fn hash_of(name: &str) -> u64 {
    hash_bytes(name.to_lowercase().as_bytes())
}

fn place_of(hash: u64) -> usize {
    (hash >> 32) as usize % BUCKETS
}

fn is_linked(entry: &Entry) -> bool {
    let definition = entry.as_table().map(|table| &table.definition);
    definition.is_some_and(|definition| {
        definition.feed.is_some() || !definition.statement.keys.iter().all(|key| key.is_unique())
    })
}

impl Database {
    fn bucket(&self, place: usize) -> &[Named] {
        self.buckets.get(place).and_then(Option::as_deref).map_or(&[], Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.buckets.iter().flatten().all(|bucket| bucket.is_empty())
    }

    /// All entries, in the order of their names.
    pub fn entries(&self) -> Vec<(&str, &Entry)> {
        let all = self.buckets.iter().flatten().flat_map(|bucket| bucket.iter());
        in_order(all.map(|named| (&*named.name, &named.entry)).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        if self.buckets.is_empty() {
            return None;
        }
        let hash = hash_of(name);
        let found = self.bucket(place_of(hash)).iter().find(|named| named.hash == hash && *named.name == *name);
        found.map(|named| &named.entry)
    }

    /// The entries whose names equal this one in any letter case.
    pub fn alike(&self, name: &str) -> Vec<(&str, &Entry)> {
        let hash = hash_of(name);
        let lowered = name.to_lowercase();
        let bucket = self.bucket(place_of(hash)).iter();
        let alike = bucket.filter(|named| named.hash == hash && named.name.to_lowercase() == lowered);
        alike.map(|named| (&*named.name, &named.entry)).collect()
    }

    /// The materialized views and the tables with foreign keys, in the order of their names.
    pub(crate) fn linked(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.linked.iter().filter_map(|name| Some((&**name, self.get(name)?)))
    }

    /// Adds, replaces or, with `None`, removes.
    pub(crate) fn set(&mut self, name: &str, entry: Option<Entry>) {
        match (self.linked.binary_search_by(|linked| (**linked).cmp(name)), entry.as_ref().is_some_and(is_linked)) {
            (Err(place), true) => Rc::make_mut(&mut self.linked).insert(place, name.into()),
            (Ok(place), false) => drop(Rc::make_mut(&mut self.linked).remove(place)),
            _ => {}
        }
        let hash = hash_of(name);
        self.buckets.resize(BUCKETS, None);
        let bucket = Rc::make_mut(self.buckets[place_of(hash)].get_or_insert_default());
        match (bucket.iter().position(|named| named.hash == hash && *named.name == *name), entry) {
            (Some(place), Some(entry)) => bucket[place].entry = entry,
            (Some(place), None) => drop(bucket.remove(place)),
            (None, entry) => bucket.extend(entry.map(|entry| Named { hash, name: name.into(), entry })),
        }
    }

    /// The entries that are new or changed or, with `None`, gone, in the order of their names.
    pub(crate) fn changes<'a>(
        old: Option<&'a Database>,
        new: Option<&'a Database>,
    ) -> Vec<(&'a str, Option<&'a Entry>)> {
        let mut changes = Vec::new();
        for place in 0..BUCKETS {
            let [old, new] = [old, new].map(|database| database.map_or(&[][..], |database| database.bucket(place)));
            if std::ptr::eq(old, new) {
                continue;
            }
            // Entries mostly keep their places.
            let same = |bucket: &'a [Named], at: usize, named: &Named| {
                bucket
                    .get(at)
                    .into_iter()
                    .chain(bucket)
                    .find(|other| other.hash == named.hash && other.name == named.name)
            };
            let gone = old.iter().enumerate().filter(|(at, named)| same(new, *at, named).is_none());
            changes.extend(gone.map(|(_, named)| (&*named.name, None)));
            let changed = new
                .iter()
                .enumerate()
                .filter(|(at, named)| !same(old, *at, named).is_some_and(|old| old.entry.is_same_as(&named.entry)));
            changes.extend(changed.map(|(_, named)| (&*named.name, Some(&named.entry))));
        }
        in_order(changes)
    }
}

fn in_order<T>(mut entries: Vec<(&str, T)>) -> Vec<(&str, T)> {
    entries.compact_sort_by_key(|(name, _)| *name);
    entries
}
