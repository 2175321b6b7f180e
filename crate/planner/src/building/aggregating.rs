//! The processors of an aggregation, and of its totals.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result};
use headrace_filters::Boundary;
use headrace_functions::{ColumnId, Expr};
use headrace_pipeline::{QueryPipelineBuilder as Pipeline, Transform};
use headrace_transforms::aggregate::{
    AggregateDescription, AggregatorParams, GroupingSetsTransform, TopGroups, TotalsColumn, TotalsTransform,
    add_aggregation,
};

use super::grouping_budget;
use super::positions::{add_expression, header_of, position, position_or_push};
use crate::plan::{Aggregate, Aggregating, Phase, Plan, Totals};

pub(super) fn aggregate(
    plan: &Plan,
    step: &Aggregating,
    mut input: Pipeline,
    ids: &[ColumnId],
    threads: usize,
    boundary: Option<Arc<Boundary>>,
) -> Result<Pipeline> {
    let mut exprs: Vec<Expr> = step.keys.iter().map(|key| key.1.clone()).collect();
    let key_count = exprs.len();
    let shift = usize::from(step.sets.is_some());
    let describe = |aggregate: &Aggregate| AggregateDescription {
        function: aggregate.bound.function.clone(),
        args: aggregate.bound.args.iter().map(|arg| position_or_push(&mut exprs, arg, key_count) + shift).collect(),
        keeps_state: aggregate.state.is_some(),
    };
    let aggregates = step.aggregates.iter().map(describe).collect();
    input.drop_totals();
    add_expression(&mut input, ids, &exprs, header_of(&exprs))?;
    let has_one_group = key_count == 0
        && step.phase != Phase::Partial
        && !plan.functions.settings.empty_result_for_aggregation_by_empty_set;
    let mut certain_keys = has_one_group.then(|| Chunk::new(Vec::new(), 1));
    if let Some(sets) = &step.sets {
        let mut fields = input.header().to_vec();
        let expand = GroupingSetsTransform::new(input.header().types()[..key_count].to_vec(), sets.sets.clone());
        fields.insert(key_count, Field::new("", DataType::UInt32));
        certain_keys = if sets.totals_nothing { expand.keys_of_empty_sets() } else { None };
        input.add_per_stream(Header::new(fields), || expand.clone().into_processor());
    }
    let block_rows = plan.functions.settings.block_rows();
    let key_types = input.header().types()[..key_count + shift].to_vec();
    let top = step.top.zip(boundary).and_then(|(top, boundary)| {
        let aggregate = step.aggregates.iter().position(|aggregate| aggregate.id == top.id)?;
        Some(TopGroups { aggregate, order: top.order, keeps_ties: top.keeps_ties, boundary })
    });
    let params =
        AggregatorParams { key_types, aggregates, certain_keys, top, block_rows, budget: grouping_budget(plan) };
    Ok(add_aggregation(input, params, plan.columns.header(&step.outputs()), threads))
}

pub(super) fn add_totals(totals: &Totals, pipeline: &mut Pipeline, ids: &[ColumnId]) {
    let header = pipeline.header().clone();
    let column_of = |(&id, field): (&ColumnId, &Field)| {
        let aggregate = totals.aggregates.iter().find(|aggregate| aggregate.id == id);
        match aggregate.and_then(|aggregate| Some((aggregate.state?, &aggregate.bound.function))) {
            Some((state, function)) => TotalsColumn::Merged(position(ids, state), function.new_states()),
            None if totals.zero_keys.contains(&id) => {
                TotalsColumn::Constant(Column::constant(&field.data_type, &field.data_type.base().default_value(), 1))
            }
            None => TotalsColumn::Constant(Column::defaults(&field.data_type, 1)),
        }
    };
    let columns = ids.iter().zip(header.iter()).map(column_of).collect();
    pipeline.resize(1);
    let transform = TotalsTransform::new(columns, totals.set_number.map(|id| position(ids, id)));
    pipeline.add_transform(header, Box::new(transform), 2);
    pipeline.take_last_stream_as_totals();
}
