//! The merge modes that compute one row from all the rows of a key.

use std::collections::BTreeMap;

use headrace_columns::{Chunk, Column, DataType, Header, Result, Settings};
use headrace_functions::aggregate::{AggregateFunction, Groups};
use headrace_functions::cast_column;

use crate::key_groups::KeyGroups;
use crate::{Combination, Sums};

impl Sums {
    pub(super) fn combine(
        &self,
        header: &Header,
        groups: &KeyGroups,
        fetch: &dyn Fn(usize) -> Column,
        wanted: &[usize],
    ) -> Result<Chunk> {
        let numbers = groups.numbers();
        let firsts = groups.first_rows();
        let is_needed = |column: &usize| self.drops_zeros || wanted.contains(column);
        let mut combined = BTreeMap::new();
        for (column, combination) in self.columns.iter().filter(|summed| is_needed(&summed.0)) {
            combined.insert(*column, combination.apply(&fetch(*column), &header[*column].data_type, groups, &numbers)?);
        }
        for map in self.maps.iter().filter(|map| map.iter().any(|summed| is_needed(&summed.0))) {
            combined.extend(map.iter().map(|summed| summed.0).zip(sum_map(
                map,
                header,
                fetch,
                &numbers,
                groups.len(),
            )?));
        }
        let result = |column: &usize| combined.get(column).cloned().unwrap_or_else(|| fetch(*column).take(&firsts));
        let chunk = Chunk::new(wanted.iter().map(result).collect(), groups.len());
        if !self.drops_zeros {
            return Ok(chunk);
        }
        Ok(chunk.filter(&not_all_zero(combined.values(), groups.len())))
    }
}

impl Combination {
    fn apply(&self, values: &Column, data_type: &DataType, groups: &KeyGroups, numbers: &[u32]) -> Result<Column> {
        match self {
            Combination::Values(function, result_type) => {
                let mut states = function.new_states();
                states.grow(groups.len());
                states.add(Groups::Many(numbers), std::slice::from_ref(values))?;
                cast_column(&states.results(0..groups.len())?, result_type, &data_type.plain(), &Settings::clickhouse())
            }
            Combination::States(function) => merge_states(&**function, values, groups),
        }
    }
}

/// A state that is alone in its group is not taken apart, which is most of them when a small part meets a large one.
fn merge_states(function: &dyn AggregateFunction, values: &Column, groups: &KeyGroups) -> Result<Column> {
    let mut rows = Vec::new();
    let mut numbers = Vec::new();
    let mut places = Vec::new();
    let mut merged = 0;
    for group in groups.iter() {
        if let [only] = group {
            places.push(*only);
        } else {
            rows.extend_from_slice(group);
            numbers.resize(rows.len(), merged);
            places.push(values.len() as u32 + merged);
            merged += 1;
        }
    }
    let mut states = function.new_states();
    states.grow(merged as usize);
    states.merge_serialized(Groups::Many(&numbers), &values.take(&rows))?;
    Ok(Column::concat(&[values.clone(), states.serialize(0..merged as usize)?]).take(&places))
}

fn sum_map(
    map: &[(usize, Option<Combination>)],
    header: &Header,
    fetch: &dyn Fn(usize) -> Column,
    numbers: &[u32],
    group_count: usize,
) -> Result<Vec<Column>> {
    let arrays: Vec<Column> = map.iter().map(|summed| fetch(summed.0).flat()).collect();
    let owners: Column = arrays[0].as_array().owner_rows().iter().map(|&row| numbers[row as usize]).collect();
    let elements = || map.iter().zip(&arrays).map(|(summed, array)| (summed, &array.as_array().values));
    let keys = elements().filter(|(summed, _)| summed.1.is_none()).map(|(_, values)| values.clone());
    let entries = KeyGroups::ascending(&[owners.clone()].into_iter().chain(keys).collect::<Vec<_>>(), owners.len());
    let entry_numbers = entries.numbers();
    let firsts = entries.first_rows();
    let mut columns = Vec::new();
    for ((column, combination), values) in elements() {
        columns.push(match combination.as_ref().zip(header[*column].data_type.as_array()) {
            Some((sum, element_type)) => sum.apply(values, element_type, &entries, &entry_numbers)?,
            None => values.take(&firsts),
        });
    }
    let sums = columns.iter().zip(map).filter(|(_, summed)| summed.1.is_some()).map(|(sums, _)| sums);
    let kept = not_all_zero(sums, entries.len());
    let owners = owners.take(&firsts).filter(&kept);
    let end_of = |group: usize| owners.as_slice::<u32>().partition_point(|&owner| (owner as usize) < group) as u32;
    let offsets: Vec<u32> = (0..=group_count).map(end_of).collect();
    Ok(columns.iter().map(|values| Column::array(offsets.clone(), values.filter(&kept).flat())).collect())
}

/// A byte for each row. NULL and an empty array count as zero, and so a nullable 0 does not.
fn not_all_zero<'a>(columns: impl Iterator<Item = &'a Column>, rows: usize) -> Vec<u8> {
    let mut mask = vec![0; rows];
    for column in columns.map(Column::flat) {
        let is_zero = |row: usize| match &column {
            Column::Number(numbers) => numbers.bytes_at(row).iter().all(|&byte| byte == 0),
            Column::Array(array) => array.range(row).is_empty(),
            Column::String(strings) => strings.get(row).is_empty(),
            other => other.is_null_at(row),
        };
        mask.iter_mut().enumerate().filter(|(row, bit)| **bit == 0 && !is_zero(*row)).for_each(|(_, bit)| *bit = 1);
    }
    mask
}
