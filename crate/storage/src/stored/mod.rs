//! Memory and MergeTree tables: a definition and a list of parts.

mod scan;

use std::sync::Arc;

use headrace_columns::dynamic::tag_of;
use headrace_columns::json::shown_path;
use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Column, CompactSort, DataType, Field, Header, Result, modules};
use headrace_functions::{Expr, FunctionContext};
use headrace_pipeline::Pipe;

use crate::paging::cache_capacity;
use crate::pruning::PartFilter;
use crate::{EngineKind, Lineage, Part, PartColumn, ReadRequest, Table, TableDefinition};

#[derive(Clone)]
pub struct StoredTable {
    pub definition: Arc<TableDefinition>,
    /// By the id of their partition, and within it oldest first. None is empty.
    pub parts: Vec<Arc<Part>>,
}

impl StoredTable {
    pub fn with_parts(&self, parts: Vec<Arc<Part>>) -> StoredTable {
        StoredTable { definition: self.definition.clone(), parts }
    }

    /// The table as its materialized views see it: nothing but a block that is being inserted.
    pub fn holding_only(&self, block: &Chunk) -> StoredTable {
        let mut definition = TableDefinition::clone(&self.definition);
        (definition.sorting_key, definition.partition_key, definition.feed) = Default::default();
        (definition.engine, definition.merge_mode) = (EngineKind::Memory, None);
        (definition.statement.storage.ttl, definition.skip_indexes) = Default::default();
        definition.statement.columns.iter_mut().for_each(|column| column.ttl = None);
        let parts = (!block.is_empty()).then(|| Arc::new(Part::unindexed(block))).into_iter();
        StoredTable { definition: Arc::new(definition), parts: parts.collect() }
    }

    /// With these parts of a table of the same shape as its newest.
    pub fn with_attached(&self, attached: &[Arc<Part>]) -> StoredTable {
        let renumbered = attached.iter().zip(self.next_insert()..).map(|(part, insert)| {
            Arc::new(Part { lineage: Lineage::of_insert(insert), is_merged: false, ..Part::clone(part) })
        });
        let mut parts: Vec<Arc<Part>> = self.parts.iter().cloned().chain(renumbered).collect();
        parts.compact_sort_by(|a, b| a.partition.id.cmp(&b.partition.id));
        self.with_parts(parts)
    }

    /// For each part, false if its indexes show that no row meets the condition.
    pub fn parts_that_may_meet(&self, condition: &Expr, context: &FunctionContext) -> Vec<bool> {
        let mut filter = PartFilter::new(&self.definition, std::slice::from_ref(condition), context);
        self.parts.iter().map(|part| filter.mask(part).contains(&1)).collect()
    }

    pub fn byte_size(&self) -> u64 {
        self.parts.iter().map(|part| part.byte_size()).sum()
    }

    pub(crate) fn is_larger_than_cache(&self) -> bool {
        self.definition.data_file.is_some() && self.byte_size() > cache_capacity()
    }

    pub(crate) fn next_insert(&self) -> u64 {
        self.parts.iter().map(|part| part.lineage.last).max().unwrap_or(0) + 1
    }
}

impl Table for StoredTable {
    fn step_name(&self) -> &'static str {
        match self.definition.engine {
            EngineKind::Memory => "ReadFromMemoryStorage",
            EngineKind::MergeTree => "ReadFromMergeTree",
            EngineKind::Null => "ReadNothing",
        }
    }

    fn header(&self) -> &Header {
        &self.definition.header
    }

    fn estimated_rows(&self) -> u64 {
        self.parts.iter().map(|part| part.rows as u64).sum()
    }

    fn distinct_bound(&self, column: usize) -> Option<u64> {
        let in_parts: u64 =
            self.parts.iter().map(|part| part.columns[column].summary.distinct_bound).sum::<Option<_>>()?;
        // Parts share their values, so the span of integers is often the closer bound.
        let is_whole = self.header()[column].data_type.base().number_kind().is_some_and(|kind| !kind.is_float());
        let span = if is_whole {
            self.value_range(column).map(|[least, greatest]| (greatest - least + 1.0) as u64)
        } else {
            None
        };
        Some(span.map_or(in_parts, |span| span.min(in_parts)))
    }

    fn value_range(&self, column: usize) -> Option<[f64; 2]> {
        let widen = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let summaries = self.parts.iter().map(|part| &part.columns[column].summary);
        summaries
            .clone()
            .all(|summary| summary.has_index)
            .then(|| summaries.filter_map(|summary| summary.range).reduce(widen))?
    }

    fn is_without_nulls(&self, column: usize) -> bool {
        self.parts.iter().all(|part| part.columns[column].summary.is_without_nulls)
    }

    fn sorting_key(&self) -> &[SortKey] {
        &self.definition.sorting_key
    }

    fn with_path(&self, column: usize, path: &[u8], gives_objects: bool) -> Option<Arc<dyn Table>> {
        modules::Functions::run(|| -> Option<Arc<dyn Table>> {
            let Field { name, data_type } = &self.header()[column];
            let shown = String::from_utf8_lossy(&shown_path(path).collect::<Vec<u8>>()).into_owned();
            let tag = tag_of(&data_type.as_json()?.below(&shown).into());
            let of_part = |part: &Arc<Part>| part.columns[column].path_columns(path, gives_objects.then_some(&tag));
            let found: Vec<Vec<(DataType, Arc<PartColumn>)>> = self.parts.iter().map(of_part).collect::<Option<_>>()?;
            let mut types: Vec<&DataType> = Vec::new();
            for (path_type, _) in found.iter().flatten() {
                types.extend((!types.contains(&path_type)).then_some(path_type));
            }
            let widened = |(part, found): (&Arc<Part>, &Vec<(DataType, Arc<PartColumn>)>)| {
                let of_type = |wanted: &&DataType| match found.iter().find(|(path_type, _)| path_type == *wanted) {
                    Some((_, column)) => column.clone(),
                    None => Arc::new(PartColumn::unindexed(Column::defaults(wanted, part.rows))),
                };
                Arc::new(Part {
                    columns: part.columns.iter().cloned().chain(types.iter().map(of_type)).collect(),
                    ..Part::clone(part)
                })
            };
            let fields = types
                .iter()
                .map(|&path_type| Field::new(format!("{name}.{shown}.:{}", path_type.base()), path_type.clone()));
            let definition = TableDefinition {
                header: self.header().iter().cloned().chain(fields).collect(),
                ..TableDefinition::clone(&self.definition)
            };
            Some(Arc::new(StoredTable {
                definition: Arc::new(definition),
                parts: self.parts.iter().zip(&found).map(widened).collect(),
            }))
        })
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        scan::read(self, request)
    }
}
