//! COLLATE: each string's place in the order of a language.

use std::collections::VecDeque;
use std::sync::Arc;

use headrace_columns::host::Host;
use headrace_columns::keys::StringTable;
use headrace_columns::{Chunk, Column, Result, StringColumn};
use headrace_pipeline::Transform;

/// Appends a column like the key, with a UInt32 for each string. A browser can compare texts and has no sort keys for
/// them, so all rows wait until the distinct strings are known.
pub struct CollatingTransform {
    key: usize,
    locale: String,
    host: Arc<dyn Host>,
    strings: StringTable,
    chunks: VecDeque<Chunk>,
    /// By the number of the string, once the input has ended.
    ranks: Option<Vec<u32>>,
}

impl CollatingTransform {
    pub fn new(key: usize, locale: String, host: Arc<dyn Host>) -> CollatingTransform {
        CollatingTransform { key, locale, host, strings: StringTable::default(), chunks: VecDeque::new(), ranks: None }
    }

    fn numbered(&mut self, chunk: &Chunk) -> Column {
        map_strings(&chunk.columns()[self.key], &mut |strings| {
            let mut numbers = Vec::new();
            self.strings.insert_all(strings, &mut numbers);
            if let Some(ranks) = &self.ranks {
                numbers.iter_mut().for_each(|number| *number = ranks[*number as usize]);
            }
            numbers.into()
        })
    }
}

fn map_strings(column: &Column, map: &mut dyn FnMut(&StringColumn) -> Column) -> Column {
    let flat = column.flat();
    let (values, nulls) = flat.split_nulls();
    let mapped = match values {
        Column::String(strings) => map(strings),
        Column::Array(array) => Column::array(array.offsets.clone(), map_strings(&array.values, map)),
        Column::Tuple(tuple) => {
            Column::tuple(tuple.fields.iter().map(|field| map_strings(field, map)).collect(), values.len())
        }
        other => other.clone(),
    };
    if let Some(nulls) = nulls { Column::nullable(nulls.clone(), mapped) } else { mapped }
}

impl Transform for CollatingTransform {
    fn name(&self) -> &'static str {
        "CollatingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.numbered(&chunk);
        self.chunks.push_back(chunk);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let strings = self.strings.strings();
        let texts: Vec<_> = (0..strings.len()).map(|number| String::from_utf8_lossy(strings.get(number))).collect();
        self.ranks =
            Some(self.host.collation_ranks(&texts.iter().map(|text| &**text).collect::<Vec<_>>(), &self.locale)?);
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some(chunk) = self.chunks.pop_front_if(|_| self.ranks.is_some()) else { return Ok(None) };
        let ranks = self.numbered(&chunk);
        let rows = chunk.rows();
        Ok(Some(Chunk::new(chunk.into_columns().into_iter().chain([ranks]).collect(), rows)))
    }
}
