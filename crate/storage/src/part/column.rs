//! A column of a part: pages of encoded values, with one dictionary and one index for all of them.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use headrace_columns::slices::Effort;
use headrace_columns::{Buffer, Column, DataType, Dictionary, DictionaryColumn, gather_vec, has_ones};
use headrace_filters::Selection;

use super::GRANULE_ROWS;
use super::blocks::Blocks;
use super::granules::GranuleIndex;
use super::lookups::{KeyIndex, PageFilters};
use super::subcolumns::{PathReader, Subcolumns};
use crate::codec::{Compressor, Node, NodeWriter, Picked, Scale, aligned_copy};

/// The rows of a page: as many as a block has by default.
pub(crate) const PAGE_ROWS: usize = 2 * GRANULE_ROWS;

pub struct PartColumn {
    id: u64,
    pub(super) values: Values,
    pub(crate) summary: Summary,
    /// The indexes of the keys that start with this column, each made when it is first needed.
    pub(crate) key_indexes: Mutex<Vec<Arc<KeyIndex>>>,
    /// The Bloom filters of the skip indexes on this column.
    pub(crate) page_filters: Mutex<Vec<PageFilters>>,
    /// The subcolumns of a JSON column, once they have been asked for.
    pub(super) subcolumns: OnceLock<Subcolumns>,
}

pub(super) enum Values {
    Encoded(Blocks),
    /// Rows that live no longer than their statement.
    Plain(Column),
    /// Each row's number plus this.
    Counting(u64),
    /// A path of a JSON column that no one subcolumn holds.
    Path(PathReader),
}

/// What is known of a column without reading it.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// The size of its pages and its dictionary.
    pub encoded_bytes: u64,
    /// The size of its dictionary and its decoded values, which is the memory that rebuilding it would take.
    pub plain_bytes: u64,
    pub has_dictionary: bool,
    pub has_index: bool,
    /// True if it is known to have no NULL. False means unknown.
    pub is_without_nulls: bool,
    /// The min/max of the whole part.
    pub range: Option<[f64; 2]>,
    pub distinct_bound: Option<u64>,
    /// How many subcolumns a JSON column has.
    pub subcolumns: Option<u32>,
}

impl PartColumn {
    pub(super) fn new(values: Values, summary: Summary) -> PartColumn {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        PartColumn {
            id: NEXT_ID.fetch_add(1, Relaxed),
            values,
            summary,
            key_indexes: Mutex::default(),
            page_filters: Mutex::default(),
            subcolumns: OnceLock::new(),
        }
    }

    pub(crate) fn unindexed(column: Column) -> PartColumn {
        PartColumn::new(Values::Plain(column), Summary::default())
    }

    pub(crate) fn counting_from(first: u64) -> PartColumn {
        PartColumn::new(Values::Counting(first), Summary::default())
    }

    /// The column is no constant, and its dictionary, if it has one, is sorted. Nothing else of it is kept.
    pub(crate) async fn encode(column: &Column, data_type: &DataType, effort: &mut Effort) -> PartColumn {
        let (dictionary, compressor) = match column.split_nulls().0 {
            Column::Dictionary(coded) => (Some(coded.dictionary.clone()), None),
            Column::String(strings) => (None, Compressor::trained_on(strings)),
            _ => (None, None),
        };
        let mut pages = Vec::new();
        let mut indexes = Vec::new();
        let mut out = NodeWriter::default();
        for start in (0..column.len()).step_by(PAGE_ROWS) {
            let page = column.slice(start, PAGE_ROWS.min(column.len() - start));
            out.bytes.clear();
            out.column(&page, compressor.as_ref());
            pages.push(aligned_copy(&out.bytes));
            if !matches!(data_type.base(), DataType::AggregateFunction(_) | DataType::Json(_)) {
                indexes.extend(GranuleIndex::of(&page));
            }
            effort.spend(page.len() / 2 + page.byte_size() / 16).await;
        }
        let index = GranuleIndex::concat(indexes);
        let entries = dictionary.as_ref().map(|dictionary| Column::from(dictionary.values().clone()));
        let dictionary_bytes = entries.as_ref().map_or(0, Column::byte_size) as u64;
        let distinct_bound = entries.map(|entries| entries.len() as u64).or_else(|| index.as_ref()?.integer_span());
        let summary = Summary {
            encoded_bytes: dictionary_bytes + pages.iter().map(|page| page.len() as u64).sum::<u64>(),
            plain_bytes: dictionary_bytes + column.byte_size() as u64,
            has_dictionary: dictionary.is_some(),
            has_index: index.is_some(),
            is_without_nulls: column.split_nulls().1.is_none_or(|nulls| !has_ones(nulls)),
            range: index.as_ref().and_then(GranuleIndex::range),
            distinct_bound: distinct_bound.map(|bound| bound.min(column.len() as u64)),
            subcolumns: None,
        };
        PartColumn::new(Values::Encoded(Blocks::in_memory(pages, dictionary, index)), summary)
    }

    /// An id that no other column has, or ever will.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub(super) fn blocks(&self) -> Option<&Blocks> {
        if let Values::Encoded(blocks) = &self.values { Some(blocks) } else { None }
    }

    /// Like every read, it fails the task if the disk fails or is damaged.
    pub(crate) fn index(&self) -> Option<Arc<GranuleIndex>> {
        if self.summary.has_index { self.blocks().map(Blocks::index) } else { None }
    }

    pub(crate) fn dictionary(&self) -> Option<Arc<Dictionary>> {
        if self.summary.has_dictionary { self.blocks().map(Blocks::dictionary) } else { None }
    }

    /// The page that has all these rows, if one has, and their places in it.
    pub(crate) fn page_with(&self, rows: &Range<usize>) -> Option<(Arc<Buffer<u8>>, Range<usize>)> {
        let number = rows.start / PAGE_ROWS;
        let first = rows.start % PAGE_ROWS;
        if rows.is_empty() || first + rows.len() > PAGE_ROWS {
            return None;
        }
        let blocks = self.blocks()?;
        Some((blocks.page(number), first..first + rows.len()))
    }

    pub fn read(&self, rows: Range<usize>) -> Column {
        self.select(rows.clone(), &Selection::All(rows.len()))
    }

    /// The selection counts from the start of the range.
    pub(crate) fn select(&self, rows: Range<usize>, selection: &Selection) -> Column {
        match self.subcolumns() {
            Some(subcolumns) => subcolumns.objects(rows, selection),
            None => self.select_own(rows, selection),
        }
    }

    fn select_own(&self, rows: Range<usize>, selection: &Selection) -> Column {
        let blocks = match &self.values {
            Values::Encoded(blocks) => blocks,
            Values::Plain(column) => return selection.pick(&column.slice(rows.start, rows.len())),
            Values::Path(reader) => return reader.select(rows, selection),
            Values::Counting(first) => return selection.pick(&rows.map(|row| first + row as u64).collect()),
        };
        let values = decode(blocks, rows, selection, &|node, rows, picked| node.read(rows, picked));
        let Some(dictionary) = self.dictionary() else { return values };
        let (codes, nulls) = values.split_nulls();
        let coded = Column::Dictionary(DictionaryColumn { codes: codes.as_numbers().buffer(), dictionary });
        if let Some(nulls) = nulls { Column::nullable(nulls.clone(), coded) } else { coded }
    }

    /// Applies a test, which gives a byte for each value, to the selected integers. It may get them in a narrower,
    /// unsigned kind and without their NULLs, and only one of each run.
    pub(crate) fn test_integers(
        &self,
        rows: Range<usize>,
        selection: &Selection,
        test: &dyn Fn(&Column) -> Vec<u8>,
    ) -> Buffer<u8> {
        let fits = |width: &usize| {
            self.summary.range.is_some_and(|[least, most]| least >= 0.0 && most < (1u64 << (8 * width)) as f64)
        };
        let (Some(blocks), Some(width)) = (self.blocks(), [1, 2, 4].into_iter().find(fits)) else {
            return test(&self.select(rows, selection)).into();
        };
        let narrow: &Decoder<'_> = &|node, rows, picked| match node.scale() {
            Some(Scale::Integers(kind)) if (width..=8).contains(&kind.width()) => {
                Column::Number(node.integers(width, rows, picked))
            }
            _ => node.read(rows, picked),
        };
        if 4 * selection.len() >= rows.len()
            && let Some((page, in_page)) = self.page_with(&rows)
            && let Some(mask) = Node::first(&page).test_runs(in_page, &|node, runs| test(&narrow(node, runs, None)))
        {
            return if let Selection::Rows(picked) = selection { gather_vec(&mask, picked).into() } else { mask };
        }
        test(&decode(blocks, rows, selection, narrow)).into()
    }
}

type Decoder<'a> = dyn Fn(Node<'_>, Range<usize>, Picked<'_>) -> Column + 'a;

/// Reads no page that has none of the rows, unless there are none at all: then the first one tells their kind.
fn decode(blocks: &Blocks, rows: Range<usize>, selection: &Selection, decoder: &Decoder<'_>) -> Column {
    let of_page = |rows: Range<usize>, picked: Picked<'_>| {
        let first = rows.start % PAGE_ROWS;
        decoder(Node::first(&blocks.page(rows.start / PAGE_ROWS)), first..first + rows.len(), picked)
    };
    let mut picked = if let Selection::Rows(picked) = selection { Some(&picked[..]) } else { None };
    if selection.is_empty() {
        return of_page(0..0, None);
    }
    if rows.start % PAGE_ROWS + rows.len() <= PAGE_ROWS {
        return of_page(rows, picked);
    }
    let mut pieces = Vec::new();
    for number in rows.start / PAGE_ROWS..rows.end.div_ceil(PAGE_ROWS) {
        let here = rows.start.max(number * PAGE_ROWS)..rows.end.min((number + 1) * PAGE_ROWS);
        let Some(rest) = &mut picked else {
            pieces.push(of_page(here, None));
            continue;
        };
        let inside;
        (inside, *rest) = rest.split_at(rest.partition_point(|&row| rows.start + (row as usize) < here.end));
        if !inside.is_empty() {
            let shifted: Vec<u32> = inside.iter().map(|row| row - (here.start - rows.start) as u32).collect();
            pieces.push(of_page(here, Some(&shifted)));
        }
    }
    Column::concat(&pieces)
}
