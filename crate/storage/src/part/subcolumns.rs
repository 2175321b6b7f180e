//! Reading a JSON column of a part: one path of it, or its objects whole.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::dynamic::{pack_row, read_tag, with_nulls};
use headrace_columns::json::{Entry, ObjectWriter, entries, is_below, is_same_path, shown_path, write_value_at};
use headrace_columns::{Buffer, Column, DataType, StringBuilder, modules, selected_rows};
use headrace_filters::Selection;

use super::column::Values;
use super::{PartColumn, Summary};
use crate::codec::{Node, NodeWriter, aligned_copy};

/// The values of one type at one path, with NULL in the other rows.
#[derive(Clone)]
pub(super) struct Subcolumn {
    pub path: Vec<u8>,
    /// Nullable. Nothing marks the rows where the path has a null, and a Dynamic holds all but numbers and strings.
    pub data_type: DataType,
    pub tag: Vec<u8>,
    pub column: Arc<PartColumn>,
}

/// The checksums of the paths in the shared data and of those that lead to them, in order. Past so many, none are kept.
pub(super) struct SharedPaths(Option<Buffer<u32>>);

const MOST_SHARED_PATHS: usize = 1 << 14;

fn checksum(path: &[u8]) -> u32 {
    crc32fast::hash(&shown_path(path).collect::<Vec<u8>>())
}

impl SharedPaths {
    pub fn of<'a>(paths: impl Iterator<Item = &'a [u8]>) -> SharedPaths {
        let leading = |path: &'a [u8]| {
            (0..=path.len())
                .filter(move |&end| path.get(end).is_none_or(|&byte| byte == b'.'))
                .map(move |end| checksum(&path[..end]))
        };
        let mut checksums: Vec<u32> = paths.flat_map(leading).take(MOST_SHARED_PATHS).collect();
        let is_whole = checksums.len() < MOST_SHARED_PATHS;
        checksums.sort_unstable();
        checksums.dedup();
        SharedPaths(is_whole.then(|| checksums.into()))
    }

    fn may_have(&self, path: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|checksums| checksums.binary_search(&checksum(path)).is_ok())
    }
}

/// docs/contributing/file-format.md has the layout.
pub(super) fn list_bytes(subcolumns: &[Subcolumn], shared: &SharedPaths) -> Buffer<u8> {
    let summaries = || subcolumns.iter().map(|subcolumn| subcolumn.column.summary);
    let flags = |summary: Summary| {
        u8::from(summary.has_dictionary) | u8::from(summary.has_index) << 1 | u8::from(summary.is_without_nulls) << 2
    };
    let end = |side: usize| summaries().map(|summary| summary.range.map_or(f64::NAN, |range| range[side])).collect();
    let fields = vec![
        Column::String(subcolumns.iter().map(|subcolumn| &subcolumn.path).collect()),
        Column::String(subcolumns.iter().map(|subcolumn| &subcolumn.tag).collect()),
        summaries().map(flags).collect(),
        end(0),
        end(1),
        summaries().map(|summary| summary.distinct_bound.unwrap_or(u64::MAX)).collect(),
    ];
    let mut out = NodeWriter::default();
    out.column(&Column::tuple(fields, subcolumns.len()), None);
    out.column(
        &Column::tuple(
            shared.0.iter().cloned().map(Column::from).collect(),
            shared.0.as_ref().map_or(0, |all| all.len()),
        ),
        None,
    );
    aligned_copy(&out.bytes)
}

pub(super) struct Subcolumns {
    /// In the order of their paths.
    list: Vec<Subcolumn>,
    shared: Arc<PartColumn>,
    shared_paths: SharedPaths,
}

impl PartColumn {
    pub(super) fn subcolumns(&self) -> Option<&Subcolumns> {
        let blocks = if self.summary.subcolumns.is_some() { self.blocks()? } else { return None };
        if let Some(known) = self.subcolumns.get() {
            return Some(known);
        }
        let bytes = blocks.list_of_subcolumns();
        let listed = Node::first(&bytes).read_all();
        let checksums = Node::first(&bytes).next().read_all();
        let fields = listed.as_tuple();
        let subcolumn = |number: usize| {
            let flag = |bit: u8| fields[2].as_slice::<u8>()[number] >> bit & 1 == 1;
            let summary = Summary {
                has_dictionary: flag(0),
                has_index: flag(1),
                is_without_nulls: flag(2),
                range: Some([3, 4].map(|field| fields[field].as_slice::<f64>()[number]))
                    .filter(|range| !range[0].is_nan()),
                distinct_bound: Some(fields[5].as_slice()[number]).filter(|&bound| bound != u64::MAX),
                ..Summary::default()
            };
            let path = fields[0].string_at(number).into();
            let tag = fields[1].string_at(number);
            let column = Arc::new(PartColumn::new(Values::Encoded(blocks.subcolumn(number)), summary));
            Subcolumn { path, data_type: read_tag(tag).make_nullable(), tag: tag.into(), column }
        };
        let read = Subcolumns {
            list: (0..listed.len()).map(subcolumn).collect(),
            shared: Arc::new(PartColumn::new(Values::Encoded(blocks.clone()), Summary::default())),
            shared_paths: SharedPaths(checksums.as_tuple().first().map(|all| all.as_numbers().buffer())),
        };
        Some(self.subcolumns.get_or_init(|| read))
    }

    /// For a JSON column: nullable columns with their types, of which the first that is not NULL has a path's value.
    /// Given the tag of their type, objects count as values.
    pub(crate) fn path_columns(
        &self,
        path: &[u8],
        object_tag: Option<&[u8]>,
    ) -> Option<Vec<(DataType, Arc<PartColumn>)>> {
        let all = self.subcolumns()?;
        let is_needed = |subcolumn: &&Subcolumn| match is_same_path(&subcolumn.path, path) {
            true => !subcolumn.data_type.is_null(),
            false => object_tag.is_some() && is_below(&subcolumn.path, path),
        };
        let list: Vec<Subcolumn> = all.list.iter().filter(is_needed).cloned().collect();
        let shared = all.shared_paths.may_have(path).then(|| all.shared.clone());
        if shared.is_none()
            && list.iter().all(|subcolumn| subcolumn.path == list[0].path && subcolumn.path.len() == path.len())
        {
            return Some(list.into_iter().map(|subcolumn| (subcolumn.data_type, subcolumn.column)).collect());
        }
        let reader = PathReader { list, shared, path: path.into(), object_tag: object_tag.map(Vec::from) };
        Some(vec![(DataType::dynamic(), Arc::new(PartColumn::new(Values::Path(reader), Summary::default())))])
    }
}

impl Subcolumns {
    pub fn objects(&self, rows: Range<usize>, selection: &Selection) -> Column {
        modules::Functions::run(|| assemble(&self.list, Some(&self.shared), rows, selection))
    }
}

/// Finds a path in objects that are made of only the subcolumns which bear on it.
pub(super) struct PathReader {
    list: Vec<Subcolumn>,
    shared: Option<Arc<PartColumn>>,
    path: Vec<u8>,
    object_tag: Option<Vec<u8>>,
}

impl PathReader {
    pub fn select(&self, rows: Range<usize>, selection: &Selection) -> Column {
        modules::Functions::run(|| {
            let objects = assemble(&self.list, self.shared.as_deref(), rows, selection);
            let mut packed = StringBuilder::with_capacity(objects.len(), 0);
            for object in objects.split_nulls().0.as_strings().iter() {
                write_value_at(object, &self.path, self.object_tag.as_deref(), &mut packed.bytes);
                packed.end_row();
            }
            with_nulls(packed)
        })
    }
}

/// It is nullable if the shared data is.
fn assemble(list: &[Subcolumn], shared: Option<&PartColumn>, rows: Range<usize>, selection: &Selection) -> Column {
    // Each value with its row and its subcolumn. Sorted by row, those of a row stay in the order of their paths.
    let mut packed = StringBuilder::default();
    let mut cells = Vec::<[u32; 3]>::new();
    for (subcolumn, number) in list.iter().zip(0..) {
        let column = subcolumn.column.select(rows.clone(), selection);
        let (values, nulls) = column.split_nulls();
        let is_present: Vec<u8> = nulls.iter().flat_map(|nulls| nulls.iter()).map(|null| null ^ 1).collect();
        let tag = if subcolumn.data_type.is_dynamic() { &[][..] } else { &subcolumn.tag };
        for row in selected_rows(&is_present) {
            if !subcolumn.data_type.is_null() {
                pack_row(tag, values, row as usize, &mut packed.bytes);
            }
            cells.push([row, number, packed.len() as u32]);
            packed.end_row();
        }
    }
    let mut starts = vec![0; selection.len() + 1];
    cells.iter().for_each(|cell| starts[cell[0] as usize + 1] += 1);
    (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
    let mut by_row = vec![[0; 3]; cells.len()];
    let mut next = starts.clone();
    for cell in cells {
        by_row[next[cell[0] as usize]] = cell;
        next[cell[0] as usize] += 1;
    }

    let shared = shared.map(|shared| shared.select(rows, selection));
    let mut objects = StringBuilder::with_capacity(selection.len(), 0);
    let mut writer = ObjectWriter::default();
    let mut found = Vec::new();
    for (row, ends) in starts.windows(2).enumerate() {
        let entry = |&[_, number, value]: &[u32; 3]| Entry {
            path: &list[number as usize].path,
            value: packed.get(value as usize),
        };
        found.extend(by_row[ends[0]..ends[1]].iter().map(entry));
        if let Some(rest) =
            shared.as_ref().map(|shared| shared.split_nulls().0.string_at(row)).filter(|rest| !rest.is_empty())
        {
            found.extend(entries(rest));
            found.sort_by_key(|entry| entry.path);
        }
        found.drain(..).for_each(|entry| writer.push(entry, &mut objects.bytes));
        writer.end_object(&mut objects.bytes);
        objects.end_row();
    }
    match shared.as_ref().and_then(|shared| shared.split_nulls().1) {
        Some(nulls) => Column::nullable(nulls.clone(), objects.into()),
        None => objects.into(),
    }
}
