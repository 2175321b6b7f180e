//! States that keep their rows, for functions that need all of a group at once.
//!
//! Rows are logged in the order of their arrival with their group beside them, and sorted by group when asked for.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::binary::{read_length, read_row, write_length, write_row};
use headrace_columns::{
    Buffer, Column, ColumnBuilder, DataType, NumberColumn, Primitive, Result, gather_vec, selected_rows, with_bits,
};

use super::states::{Function, States, combine, downcast, function, read_states, write_states};
use super::{AggregateCall, AggregateStates, BoundAggregate, Groups};
use crate::framework::rowwise::{Out, each_row};

/// Keeps the first `limit` rows of each group. The result is an array of them, as tuples if there are several types.
pub(super) fn collect(types: Vec<DataType>, limit: u64) -> Function {
    let types: Arc<[DataType]> = types.into();
    function(move || Collected::new(types.clone(), limit))
}

/// Keeps all rows, and has `body` append the result of each group, given the arguments and that group's rows.
pub(super) fn from_rows(
    call: &AggregateCall<'_>,
    result: DataType,
    body: impl Fn(&[Column], Range<usize>, &mut Out) -> Result<()> + Send + Sync + 'static,
) -> Result<BoundAggregate> {
    from_rows_boxed(call, result, Box::new(body))
}

type Body = dyn Fn(&[Column], Range<usize>, &mut Out) -> Result<()> + Send + Sync;

fn from_rows_boxed(call: &AggregateCall<'_>, result: DataType, body: Box<Body>) -> Result<BoundAggregate> {
    let result_type = result.clone();
    let count = call.args.len();
    let function = combine(vec![(collect(call.types(), u64::MAX), 0..count)], move |groups| {
        each_row(&result_type, groups, groups[0].len(), &mut |row, out| {
            let (rows, range) = row.elements(0);
            body(if count == 1 { std::slice::from_ref(rows) } else { rows.as_tuple() }, range, out)
        })
    });
    call.finish(result, function)
}

struct Collected {
    types: Arc<[DataType]>,
    limit: u64,
    sizes: Vec<u32>,
    owners: Vec<u32>,
    columns: Vec<ColumnBuilder>,
    /// Where each group starts, and the rows in that order, while nothing is added.
    order: Option<(Vec<u32>, ByGroup)>,
}

enum ByGroup {
    Rows(Vec<u32>),
    /// Scattering the values themselves misses the cache far less than fetching them by their rows.
    Numbers(Column),
}

fn scatter<T: Primitive>(values: &[T], owners: &[u32], starts: &[u32]) -> Buffer<T> {
    let mut scattered = vec![T::default(); values.len()];
    let mut next = starts.to_vec();
    for (&group, &value) in owners.iter().zip(values) {
        let place = &mut next[group as usize];
        scattered[*place as usize] = value;
        *place += 1;
    }
    scattered.into()
}

/// A stable counting sort: where each group starts, and the rows.
pub(super) fn order_by_group(owners: &[u32], groups: usize) -> (Vec<u32>, Vec<u32>) {
    let mut offsets = vec![0u32; groups + 2];
    owners.iter().for_each(|&group| offsets[group as usize + 2] += 1);
    (2..offsets.len()).for_each(|group| offsets[group] += offsets[group - 1]);
    let mut order = vec![0; owners.len()];
    for (&group, row) in owners.iter().zip(0..) {
        let next = &mut offsets[group as usize + 1];
        order[*next as usize] = row;
        *next += 1;
    }
    offsets.pop();
    (offsets, order)
}

pub(super) fn write_rows(offsets: &[u32], columns: &[Column], groups: Range<usize>) -> Column {
    write_states(groups, &mut |group, out| {
        write_length((offsets[group + 1] - offsets[group]).into(), out);
        for row in offsets[group]..offsets[group + 1] {
            columns.iter().for_each(|column| write_row(column, row as usize, out));
        }
    })
}

/// Undoes [`write_rows`]: the group of each row, and the rows.
pub(super) fn read_rows(types: &[DataType], groups: Groups<'_>, states: &Column) -> Result<(Vec<u32>, Vec<Column>)> {
    let mut columns: Vec<ColumnBuilder> = types.iter().map(ColumnBuilder::new).collect();
    let mut owners = Vec::new();
    read_states(groups, states, &mut |group, input| {
        (0..read_length(input)?).try_for_each(|_| {
            owners.push(group as u32);
            columns.iter_mut().try_for_each(|column| read_row(column, input))
        })
    })?;
    Ok((owners, columns.into_iter().map(ColumnBuilder::finish).collect()))
}

impl Collected {
    fn new(types: Arc<[DataType]>, limit: u64) -> Collected {
        let columns = types.iter().map(ColumnBuilder::new).collect();
        Collected { types, limit, sizes: Vec::new(), owners: Vec::new(), columns, order: None }
    }

    fn take(&self, rows: &[u32]) -> Vec<Column> {
        self.columns.iter().map(|column| column.take(rows)).collect()
    }

    /// The sizes count these rows already.
    fn append(&mut self, owners: &[u32], values: &[Column]) {
        self.order = None;
        self.owners.extend_from_slice(owners);
        self.columns.iter_mut().zip(values).for_each(|(column, added)| column.append(added));
    }

    fn by_group(&self) -> (Vec<u32>, ByGroup) {
        let [ColumnBuilder::Number(numbers)] = &self.columns[..] else {
            let (offsets, rows) = order_by_group(&self.owners, self.sizes.len());
            return (offsets, ByGroup::Rows(rows));
        };
        let mut offsets = vec![0; self.sizes.len() + 1];
        self.sizes.iter().enumerate().for_each(|(group, size)| offsets[group + 1] = offsets[group] + size);
        let scattered: NumberColumn =
            with_bits!(numbers.kind(), T => scatter(numbers.bits::<T>(), &self.owners, &offsets).into());
        (offsets, ByGroup::Numbers(Column::Number(scattered.reinterpret(numbers.kind()))))
    }

    /// The rows of these groups, and where each group starts in them.
    fn rows_of(&mut self, groups: Range<usize>) -> (Vec<u32>, Vec<Column>) {
        let (offsets, order) = self.order.take().unwrap_or_else(|| self.by_group());
        let (start, end) = (offsets[groups.start], offsets[groups.end]);
        let local_offsets = offsets[groups.start..=groups.end].iter().map(|offset| offset - start).collect();
        let columns = match &order {
            ByGroup::Rows(rows) => self.take(&rows[start as usize..end as usize]),
            ByGroup::Numbers(numbers) => vec![numbers.slice(start as usize, (end - start) as usize)],
        };
        self.order = Some((offsets, order));
        (local_offsets, columns)
    }
}

impl AggregateStates for Collected {
    fn grow(&mut self, groups: usize) {
        if groups > self.sizes.len() {
            self.sizes.resize(groups, 0);
            self.order = None;
        }
    }

    fn add(&mut self, groups: Groups<'_>, args: &[Column]) -> Result<()> {
        self.order = None;
        if self.limit == u64::MAX {
            match groups {
                Groups::One { group, rows } => {
                    self.sizes[group as usize] += rows as u32;
                    self.append(&vec![group; rows], args);
                }
                Groups::Many(groups) => {
                    groups.iter().for_each(|&group| self.sizes[group as usize] += 1);
                    self.append(groups, args);
                }
            }
            return Ok(());
        }
        let keep = |row| {
            let size = &mut self.sizes[groups.at(row)];
            let has_room = u64::from(*size) < self.limit;
            *size += u32::from(has_room);
            u8::from(has_room)
        };
        let kept = selected_rows(&(0..groups.rows()).map(keep).collect::<Vec<u8>>());
        self.owners.extend(kept.iter().map(|&row| groups.at(row as usize) as u32));
        for (column, arg) in self.columns.iter_mut().zip(args) {
            column.append(&if kept.len() == groups.rows() { arg.clone() } else { arg.take(&kept) });
        }
        Ok(())
    }

    fn merge(&mut self, other: States, targets: &[u32]) -> Result<()> {
        let other = downcast::<Self>(other);
        let owners = gather_vec(targets, &other.owners);
        let columns: Vec<Column> = other.columns.into_iter().map(ColumnBuilder::finish).collect();
        if self.limit != u64::MAX {
            return self.add(Groups::Many(&owners), &columns);
        }
        other.sizes.iter().zip(targets).for_each(|(size, &target)| self.sizes[target as usize] += size);
        self.append(&owners, &columns);
        Ok(())
    }

    fn split(self: Box<Self>, parts: &[Vec<u32>]) -> Vec<States> {
        let (offsets, order) = self.by_group();
        let rows_of = |group: u32| offsets[group as usize] as usize..offsets[group as usize + 1] as usize;
        let states = |part: &Vec<u32>| {
            let mut states = Collected::new(self.types.clone(), self.limit);
            states.sizes = part.iter().map(|&group| self.sizes[group as usize]).collect();
            states.owners.reserve(states.sizes.iter().sum::<u32>() as usize);
            for (&size, group) in states.sizes.iter().zip(0..) {
                states.owners.resize(states.owners.len() + size as usize, group);
            }
            match &order {
                ByGroup::Rows(rows) => {
                    let rows: Vec<u32> = part.iter().flat_map(|&group| &rows[rows_of(group)]).copied().collect();
                    states.columns.iter_mut().zip(self.take(&rows)).for_each(|(column, added)| column.append(&added));
                }
                ByGroup::Numbers(numbers) => {
                    states.columns[0].reserve(states.owners.len());
                    for rows in part.iter().map(|&group| rows_of(group)) {
                        states.columns[0].append(&numbers.slice(rows.start, rows.len()));
                    }
                }
            }
            Box::new(states) as States
        };
        parts.iter().map(states).collect()
    }

    fn results(&mut self, groups: Range<usize>) -> Result<Column> {
        let (offsets, mut columns) = self.rows_of(groups);
        let rows = columns[0].len();
        Ok(Column::array(offsets, if columns.len() == 1 { columns.remove(0) } else { Column::tuple(columns, rows) }))
    }

    fn serialize(&mut self, groups: Range<usize>) -> Result<Column> {
        let (offsets, columns) = self.rows_of(groups.clone());
        Ok(write_rows(&offsets, &columns, 0..groups.len()))
    }

    fn merge_serialized(&mut self, groups: Groups<'_>, states: &Column) -> Result<()> {
        let (owners, columns) = read_rows(&self.types, groups, states)?;
        self.add(Groups::Many(&owners), &columns)
    }
}
