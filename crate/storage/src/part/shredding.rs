//! Taking a JSON column apart into a subcolumn for each type at each common path. The other paths stay together, as
//! objects in the column's *shared data*.

use headrace_columns::dynamic::{read_tag, split_tag, tag_of, unpack_row};
use headrace_columns::json::{ObjectWriter, declared_type, entries};
use headrace_columns::keys::{StringTable, hash_bytes};
use headrace_columns::slices::{Effort, SLICE_ROWS};
use headrace_columns::{Column, ColumnBuilder, CompactSort, DataType, JsonType, StringBuilder};

use super::blocks::Blocks;
use super::column::Values;
use super::gathering::Gathering;
use super::subcolumns::{SharedPaths, Subcolumn, list_bytes};
use super::{PartColumn, Summary};

/// A subcolumn costs time for every row, so a path that fewer than one row in this many has gets none.
const RAREST: usize = 200;

/// The values of one type at one path, as far as they have been met.
struct Leaf {
    /// The tag of the values' type. Values of several types may share a leaf.
    tag: Vec<u8>,
    data_type: DataType,
    rows: Vec<u32>,
    values: ColumnBuilder,
}

impl Leaf {
    /// Nulls are Nothing. What has no plain column of its own stays packed, in one Dynamic.
    fn new(tag: &[u8]) -> Leaf {
        let data_type = match (!tag.is_empty()).then(|| read_tag(tag)) {
            None => DataType::Nothing.make_nullable(),
            Some(plain) if plain.number_kind().is_some() || plain == DataType::String => plain.make_nullable(),
            Some(_) => DataType::dynamic(),
        };
        Leaf { tag: tag.into(), rows: Vec::new(), values: ColumnBuilder::new(data_type.base()), data_type }
    }

    fn push(&mut self, row: usize, packed: &[u8]) {
        self.rows.push(row as u32);
        match self.data_type.base() {
            DataType::Nothing => self.values.numbers::<u8>().push(0),
            DataType::Dynamic(_) => self.values.strings().push(packed),
            _ => unpack_row(&packed[self.tag.len()..], &mut self.values),
        }
    }

    async fn encode(self, rows: usize, effort: &mut Effort) -> PartColumn {
        let values = self.values.finish();
        let mut gathering = Gathering::new(&self.data_type);
        let mut done = 0;
        for start in (0..rows).step_by(SLICE_ROWS) {
            let length = SLICE_ROWS.min(rows - start);
            let mut positions = vec![Column::NO_ROW; length];
            let mut nulls = vec![1; length];
            while let Some(&row) = self.rows.get(done).filter(|&&row| (row as usize) < start + length) {
                (positions[row as usize - start], nulls[row as usize - start]) = (done as u32, 0);
                done += 1;
            }
            gathering.append(&Column::nullable(nulls, values.take_or_default(&positions, self.data_type.base())));
            effort.spend(length).await;
        }
        PartColumn::encode(&gathering.finish(effort).await, &self.data_type, effort).await
    }
}

/// The leaves of one path.
#[derive(Default)]
struct Leaves {
    list: Vec<Leaf>,
    /// The tags that were found to belong in the Dynamic one.
    packed_tags: StringTable,
}

impl Leaves {
    fn push(&mut self, row: usize, packed: &[u8]) {
        let tag = split_tag(packed).0;
        if let Some(leaf) = self.list.iter_mut().find(|leaf| leaf.tag == tag) {
            return leaf.push(row, packed);
        }
        if self.packed_tags.find(tag, hash_bytes(tag)).is_none() {
            let leaf = Leaf::new(tag);
            if !leaf.data_type.is_dynamic() || self.list.iter().all(|other| !other.data_type.is_dynamic()) {
                return self.list.push_mut(leaf).push(row, packed);
            }
            self.packed_tags.insert(tag, hash_bytes(tag));
        }
        self.list.iter_mut().filter(|leaf| leaf.data_type.is_dynamic()).for_each(|leaf| leaf.push(row, packed));
    }
}

/// The column is flat.
pub(super) async fn encode(column: &Column, json: &JsonType, effort: &mut Effort) -> PartColumn {
    let (objects, nulls) = column.split_nulls();
    let rows = column.len();
    let object_at = |row: usize| if column.is_null_at(row) { &[][..] } else { objects.string_at(row) };

    let mut paths = StringTable::default();
    let mut counts = Vec::<usize>::new();
    let mut path_of_entry = Vec::new();
    for row in 0..rows {
        let before = path_of_entry.len();
        for entry in entries(object_at(row)) {
            let path = paths.insert(entry.path, hash_bytes(entry.path));
            counts.resize(counts.len().max(path as usize + 1), 0);
            counts[path as usize] += 1;
            path_of_entry.push(path);
        }
        effort.spend(1 + path_of_entry.len() - before).await;
    }

    let paths = paths.strings();
    let (typed, mut common): (Vec<usize>, Vec<usize>) = (0..paths.len())
        .filter(|&path| counts[path] * RAREST >= rows)
        .partition(|&path| declared_type(json, paths.get(path)).is_some());
    common.compact_sort_by_key(|&path| (std::cmp::Reverse(counts[path]), paths.get(path)));
    common.truncate(json.max_paths as usize);
    common.extend(typed);
    common.compact_sort_by_key(|&path| paths.get(path));
    let mut places = vec![None; paths.len()];
    common.iter().zip(0u32..).for_each(|(&path, place)| places[path] = Some(place));

    let mut leaves: Vec<Leaves> = common.iter().map(|_| Leaves::default()).collect();
    let mut shared = StringBuilder::with_capacity(rows, 0);
    let mut writer = ObjectWriter::default();
    let mut path_of_entry = path_of_entry.into_iter();
    for row in 0..rows {
        let before = path_of_entry.len();
        for (entry, path) in entries(object_at(row)).zip(&mut path_of_entry) {
            match places[path as usize] {
                Some(place) => leaves[place as usize].push(row, entry.value),
                None => writer.push(entry, &mut shared.bytes),
            }
        }
        writer.end_object(&mut shared.bytes);
        shared.end_row();
        effort.spend(1 + before - path_of_entry.len()).await;
    }

    let shared = Column::from(shared);
    let shared = nulls.map_or_else(|| shared.clone(), |nulls| Column::nullable(nulls.clone(), shared.clone()));
    let shared = PartColumn::encode(&shared, &json.clone().into(), effort).await;
    let mut subcolumns = Vec::new();
    for (&path, leaves) in common.iter().zip(leaves) {
        for leaf in leaves.list {
            let path = paths.get(path).into();
            let data_type = leaf.data_type.clone();
            subcolumns.push(Subcolumn {
                path,
                tag: tag_of(data_type.base()),
                data_type,
                column: leaf.encode(rows, effort).await.into(),
            });
        }
    }
    let shared_paths =
        SharedPaths::of((0..paths.len()).filter(|&path| places[path].is_none()).map(|path| paths.get(path)));
    let all = [&shared].into_iter().chain(subcolumns.iter().map(|subcolumn| &*subcolumn.column));
    let blocks: Vec<&Blocks> = all.clone().filter_map(PartColumn::blocks).collect();
    let summary = Summary {
        encoded_bytes: all.map(|column| column.summary.encoded_bytes).sum(),
        plain_bytes: column.byte_size() as u64,
        subcolumns: Some(subcolumns.len() as u32),
        ..shared.summary
    };
    PartColumn::new(Values::Encoded(Blocks::joined(&blocks, list_bytes(&subcolumns, &shared_paths))), summary)
}
