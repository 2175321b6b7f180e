//! WITH TOTALS: merging the states of the groups that HAVING lets through.

use headrace_columns::{Chunk, Column, Result, selected_rows};
use headrace_functions::aggregate::{AggregateStates, Groups};
use headrace_pipeline::{Ports, Processor, Status};

/// What the row of totals has in one column.
pub enum TotalsColumn {
    Constant(Column),
    /// The result of merging the serialized states at this position.
    Merged(usize, Box<dyn AggregateStates>),
}

/// The first output passes the rows on, and the second gives their totals.
pub struct TotalsTransform {
    columns: Vec<TotalsColumn>,
    /// The position of the grouping set's number. Only the first set counts.
    set_number: Option<usize>,
    input: Option<Chunk>,
    output: Option<Chunk>,
    totals: Option<Chunk>,
}

impl TotalsTransform {
    pub fn new(mut columns: Vec<TotalsColumn>, set_number: Option<usize>) -> TotalsTransform {
        for column in &mut columns {
            if let TotalsColumn::Merged(_, states) = column {
                states.grow(1);
            }
        }
        TotalsTransform { columns, set_number, input: None, output: None, totals: None }
    }

    fn add(&mut self, chunk: &Chunk) -> Result<()> {
        let is_first_set = match self.set_number {
            Some(position) => chunk.columns()[position].to_mask().iter().map(|other| 1 - other).collect(),
            None => vec![1; chunk.rows()],
        };
        let rows = selected_rows(&is_first_set);
        if !rows.is_empty() {
            for column in self.columns.iter_mut() {
                if let TotalsColumn::Merged(position, states) = column {
                    let serialized = chunk.columns()[*position].take(&rows).flat();
                    states.merge_serialized(Groups::One { group: 0, rows: rows.len() }, &serialized)?;
                }
            }
        }
        Ok(())
    }
}

impl Processor for TotalsTransform {
    fn name(&self) -> &'static str {
        "TotalsHavingTransform"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        if let Some(chunk) = self.output.take() {
            ports.output(0).push(chunk);
        }
        if self.totals.is_some() || ports.all_outputs_finished() {
            ports.output(1).push(self.totals.take().unwrap_or_default());
            return Ok(ports.finish());
        }
        if ports.input(0).is_finished() {
            return Ok(Status::Ready);
        }
        if !ports.output(0).can_push() && !ports.output(0).is_finished() {
            return Ok(Status::PortFull);
        }
        self.input = ports.input(0).pull();
        Ok(if self.input.is_some() { Status::Ready } else { Status::NeedData })
    }

    fn work(&mut self) -> Result<()> {
        if let Some(chunk) = self.input.take() {
            self.add(&chunk)?;
            self.output = Some(chunk);
            return Ok(());
        }
        let columns = self.columns.iter_mut().map(|column| match column {
            TotalsColumn::Constant(value) => Ok(value.clone()),
            TotalsColumn::Merged(_, states) => states.results(0..1),
        });
        self.totals = Some(Chunk::new(columns.collect::<Result<_>>()?, 1));
        Ok(())
    }
}
