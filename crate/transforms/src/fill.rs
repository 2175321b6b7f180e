//! WITH FILL: rows for the gaps in a sorted stream.

use std::cmp::Ordering;

use headrace_columns::sort::{SortKey, SortOrder, compare_by_keys};
use headrace_columns::{Chunk, Column, ColumnBuilder, Header, Result, Value, bail};
use headrace_functions::ExpressionActions;
use headrace_pipeline::Transform;

const MAX_SKIPPED_STEPS: usize = 1 << 20;

/// Values are flat columns of one row, of the key's type.
pub struct FillKey {
    pub column: usize,
    pub order: SortOrder,
    pub from: Option<Column>,
    pub to: Option<Column>,
    /// From a value to the next.
    pub step: ExpressionActions,
    pub hits_every_value: bool,
    /// From the value of a real row to where filling after it stops.
    pub staleness: Option<ExpressionActions>,
}

impl FillKey {
    fn compare(&self, a: &Column, b: &Column) -> Ordering {
        self.order.compare(a, 0, b, 0)
    }

    /// `None` where the type has no further value.
    fn after(&mut self, value: &Column) -> Result<Option<Column>> {
        let next = self.step.run(std::slice::from_ref(value), 1)?.remove(0).flat();
        Ok(self.compare(&next, value).is_gt().then_some(next))
    }

    /// The last place on the grid that is not after a real value, across a gap that has gone stale.
    fn catch_up(&mut self, place: Option<Column>, value: &Column) -> Result<Column> {
        if self.hits_every_value {
            return Ok(value.clone());
        }
        let Some(mut place) = place else { return Ok(value.clone()) };
        for _ in 0..MAX_SKIPPED_STEPS {
            match self.after(&place)?.filter(|next| self.compare(next, value).is_le()) {
                Some(next) => place = next,
                None => return Ok(place),
            }
        }
        bail!(
            NOT_IMPLEMENTED,
            "WITH FILL STALENESS over a gap of more than {MAX_SKIPPED_STEPS} steps is not implemented"
        )
    }

    fn is_before_to(&self, value: &Column) -> bool {
        self.to.as_ref().is_none_or(|to| self.compare(value, to).is_lt())
    }
}

pub struct FillDescription {
    /// The keys before the first that is filled. Each of their values is filled on its own.
    pub prefix: Vec<SortKey>,
    pub keys: Vec<FillKey>,
    /// The columns that INTERPOLATE sets, and their values given the row before.
    pub interpolated: Vec<usize>,
    pub interpolation: ExpressionActions,
    pub block_rows: usize,
}

/// A place on the grid of the keys. A key that has no value yet is written as its default.
type Point = Vec<Option<Column>>;

fn is_on_grid(value: &Column) -> bool {
    match value.value(0) {
        Value::Float(number) => number.is_finite(),
        other => !other.is_null(),
    }
}

pub struct FillingTransform {
    header: Header,
    description: FillDescription,
    input: Chunk,
    next_row: usize,
    has_input_ended: bool,
    /// The real row that opened the present value of the prefix.
    series: Option<Chunk>,
    /// The last place on the grid that was passed, and whether it is still to be written.
    point: Point,
    is_point_due: bool,
    stale_from: Point,
    has_started: bool,
    /// The last row written.
    previous: Option<Vec<Column>>,
}

impl FillingTransform {
    pub fn new(header: Header, description: FillDescription) -> FillingTransform {
        FillingTransform {
            header,
            input: Chunk::default(),
            next_row: 0,
            has_input_ended: false,
            series: None,
            point: Vec::new(),
            is_point_due: false,
            stale_from: vec![None; description.keys.len()],
            has_started: false,
            previous: None,
            description,
        }
    }

    fn restart_from(&mut self, first: usize, target: Option<&Point>) {
        self.point.truncate(first);
        let mut target = target;
        for (position, key) in self.description.keys.iter().enumerate().skip(first) {
            let in_real_row = target.and_then(|target| target[position].as_ref());
            // Only a place that has so far agreed with the real row starts from that row's values.
            if target.is_some()
                && key
                    .from
                    .as_ref()
                    .zip(in_real_row)
                    .is_some_and(|(from, real_value)| key.compare(from, real_value).is_ne())
            {
                target = None;
            }
            self.point.push(key.from.as_ref().or(in_real_row).cloned());
        }
    }

    fn compare_point(&self, target: &Point) -> (usize, Ordering) {
        let by_key = |(key, pair): (&FillKey, (&Option<Column>, &Option<Column>))| match pair {
            (Some(value), Some(other)) => key.compare(value, other),
            _ => Ordering::Equal,
        };
        let orders = self.description.keys.iter().zip(self.point.iter().zip(target)).map(by_key);
        orders.enumerate().find(|(_, order)| order.is_ne()).unwrap_or((target.len(), Ordering::Equal))
    }

    /// The next value of a key, if filling may go there.
    fn next_value(&mut self, position: usize, needs_end: bool) -> Result<Option<Column>> {
        let key = &mut self.description.keys[position];
        let stale_from = &self.stale_from[position];
        let value = match self.point[position].as_ref() {
            Some(value) if !needs_end || key.to.is_some() || stale_from.is_some() => value,
            _ => return Ok(None),
        };
        let next = key.after(value)?;
        let is_fresh = |next: &Column| stale_from.as_ref().is_none_or(|stale| key.compare(next, stale).is_lt());
        Ok(next.filter(|next| key.is_before_to(next) && is_fresh(next)))
    }

    /// Moves to the next place to fill before a real row, or before the end of the series if there is no target.
    fn advance(&mut self, target: Option<&Point>) -> Result<bool> {
        if self.is_point_due {
            // A place beyond the real row stays due, and one that the row itself takes does not.
            let order = target.map_or(Ordering::Less, |target| self.compare_point(target).1);
            self.is_point_due = order.is_gt();
            let is_in_range = self
                .description
                .keys
                .iter()
                .zip(&self.point)
                .all(|(key, value)| value.as_ref().is_none_or(|value| key.is_before_to(value)));
            if order.is_ge() || is_in_range {
                return Ok(order.is_lt());
            }
        }
        let (level, order) = target.map_or((0, Ordering::Less), |target| self.compare_point(target));
        if order.is_ge() {
            return Ok(false);
        }
        for position in (level..self.point.len()).rev() {
            let limit = if position == level { target.and_then(|target| target[position].as_ref()) } else { None };
            let Some(next) = self.next_value(position, limit.is_none())? else { continue };
            let order = limit.map_or(Ordering::Less, |limit| self.description.keys[position].compare(&next, limit));
            if order.is_gt() {
                return Ok(false);
            }
            self.point[position] = Some(next);
            self.restart_from(position + 1, if order.is_eq() { target } else { None });
            let order = target.map_or(Ordering::Less, |target| self.compare_point(target).1);
            self.is_point_due = order.is_gt();
            return Ok(order.is_lt());
        }
        Ok(false)
    }

    fn start_series(&mut self, target: Option<&Point>) {
        self.has_started = true;
        self.stale_from.fill(None);
        self.restart_from(0, target);
        let first = &self.description.keys[0];
        let is_in_range = self.point[0].as_ref().is_some_and(|value| first.is_before_to(value));
        self.is_point_due = is_in_range && (target.is_some() || first.to.is_some());
    }

    fn filled_row(&mut self) -> Result<Vec<Column>> {
        let mut row: Vec<Column> = self.header.iter().map(|field| Column::defaults(&field.data_type, 1)).collect();
        // Before the first real row, a row of defaults stands for the one before.
        let previous = self.previous.get_or_insert_with(|| row.clone());
        let values = self.description.interpolation.run(previous, 1)?;
        self.description.interpolated.iter().zip(values).for_each(|(&column, value)| row[column] = value);
        for (key, series) in self.description.prefix.iter().filter_map(|key| Some((key, self.series.as_ref()?))) {
            row[key.column] = series.columns()[key.column].clone();
        }
        for (key, value) in self.description.keys.iter().zip(&self.point) {
            value.iter().for_each(|value| row[key.column] = value.clone());
        }
        self.previous.iter_mut().for_each(|previous| previous.clone_from(&row));
        Ok(row)
    }

    fn pass_real_row(&mut self, row: Chunk, target: Point) -> Result<Vec<Column>> {
        for (position, (key, value)) in self.description.keys.iter_mut().zip(target).enumerate() {
            if let (Some(staleness), Some(value)) = (&mut key.staleness, &value) {
                self.stale_from[position] = Some(staleness.run(std::slice::from_ref(value), 1)?.remove(0).flat());
                self.point[position] = Some(key.catch_up(self.point[position].take(), value)?);
            }
            self.point[position] = self.point[position].take().or(value);
        }
        self.next_row += 1;
        Ok(self.previous.insert(row.into_columns()).clone())
    }

    fn next(&mut self) -> Result<Option<Vec<Column>>> {
        if self.next_row == self.input.rows() {
            if self.has_input_ended && !self.has_started && self.description.prefix.is_empty() {
                self.start_series(None);
            }
            let is_filling = self.has_input_ended && self.has_started && self.advance(None)?;
            return is_filling.then(|| self.filled_row()).transpose();
        }
        let row = self.input.slice(self.next_row, 1);
        let value_of = |key: &FillKey| Some(row.columns()[key.column].flat()).filter(is_on_grid);
        let target: Point = self.description.keys.iter().map(value_of).collect();
        let prefix = &self.description.prefix;
        if self
            .series
            .as_ref()
            .is_none_or(|first| compare_by_keys(prefix, first.columns(), 0, row.columns(), 0).is_ne())
        {
            if self.has_started && self.advance(None)? {
                return self.filled_row().map(Some);
            }
            (self.series, self.previous, self.has_started) = (Some(row.clone()), None, false);
        }
        let is_null = target[0].is_none();
        if is_null && self.description.keys[0].order.nulls_first {
            self.next_row += 1;
            return Ok(Some(row.into_columns()));
        }
        if !self.has_started {
            self.start_series((!is_null).then_some(&target));
        }

        if self.advance((!is_null).then_some(&target))? {
            return self.filled_row().map(Some);
        }
        self.pass_real_row(row, target).map(Some)
    }
}

impl Transform for FillingTransform {
    fn name(&self) -> &'static str {
        "FillingTransform"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        (self.input, self.next_row) = (chunk, 0);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.has_input_ended = true;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let mut builders: Vec<_> = self.header.iter().map(|field| ColumnBuilder::new(&field.data_type)).collect();
        let mut rows = 0;
        while rows < self.description.block_rows.min(4096)
            && let Some(row) = self.next()?
        {
            builders.iter_mut().zip(&row).for_each(|(builder, value)| builder.append(value));
            rows += 1;
        }
        Ok((rows > 0).then(|| Chunk::new(builders.into_iter().map(ColumnBuilder::finish).collect(), rows)))
    }
}
