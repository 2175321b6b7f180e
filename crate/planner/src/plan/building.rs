//! From steps to processors.

use std::collections::HashMap;

use headrace_columns::sort::SortKey;
use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, bail};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_pipeline::{
    ExecutionContext, Pipe, QueryPipelineBuilder as Pipeline, SimpleTransform, StreamKind, Transform,
};
use headrace_storage::ReadRequest;
use headrace_transforms::aggregate::{
    AggregateDescription, AggregatorParams, GroupingSetsTransform, TotalsColumn, TotalsTransform, add_aggregation,
};
use headrace_transforms::fill::{FillDescription, FillKey, FillingTransform};
use headrace_transforms::sort::{SortDescription, add_sorting};
use headrace_transforms::window::{WindowFunction, WindowTransform};
use headrace_transforms::{
    ArrayJoinTransform, Conditions, DistinctTransform, ExpressionTransform, FilterTransform, LimitByTransform,
    LimitTransform, RowNumberTransform, TailLimitTransform, add_intersect_or_except,
};

use super::{Aggregating, FilledKey, Filling, Node, OrderKey, QueryPlan, Read, Step, Totals, Window, WindowCall};

pub(super) fn position(ids: &[ColumnId], id: ColumnId) -> usize {
    ids.iter().position(|&own| own == id).expect("a step reads only what its input gives")
}

pub(super) fn positions(ids: &[ColumnId], wanted: &[ColumnId]) -> Vec<usize> {
    // Reversed, so that the first of a repeated column counts.
    let places: HashMap<ColumnId, usize> = ids.iter().enumerate().rev().map(|(place, &id)| (id, place)).collect();
    wanted.iter().map(|id| places[id]).collect()
}

fn sort_keys(ids: &[ColumnId], keys: &[OrderKey]) -> Vec<SortKey> {
    keys.iter().map(|&(id, order)| SortKey { column: position(ids, id), order }).collect()
}

pub(super) fn position_or_push(exprs: &mut Vec<Expr>, expr: &Expr, first: usize) -> usize {
    exprs[first..].iter().position(|known| known == expr).map_or_else(
        || {
            exprs.push(expr.clone());
            exprs.len() - 1
        },
        |found| first + found,
    )
}

impl QueryPlan {
    /// Steps are numbered in the order in which they are built, children first.
    pub fn build_query_pipeline(&self, execution: &ExecutionContext) -> Result<Pipeline> {
        let (mut pending, mut built, mut number) = (vec![(&self.root, false)], Vec::new(), 0);
        while let Some((node, has_inputs)) = pending.pop() {
            if !has_inputs {
                pending.push((node, true));
                pending.extend(node.children.iter().rev().map(|child| (child, false)));
                continue;
            }
            let inputs = built.split_off(built.len() - node.children.len());
            let mut pipeline = self.update_pipeline(node, inputs, execution.max_threads)?;
            pipeline.mark_step(number);
            built.push(pipeline);
            number += 1;
        }
        Ok(built.remove(0))
    }

    fn update_pipeline(&self, node: &Node, mut inputs: Vec<Pipeline>, threads: usize) -> Result<Pipeline> {
        let header = self.columns.header(&node.outputs);
        match &node.step {
            Step::Nothing => Ok(Pipe::empty(header).into()),
            Step::Read(read) => self.read(read, &node.outputs, threads).map(Pipeline::from),
            Step::Aggregating(step) => self.aggregate(step, inputs.remove(0), &node.children[0].outputs, threads),
            Step::Join(join) => self.join(node, join, inputs.remove(0), inputs.remove(0)),
            Step::Union(exprs) => {
                for ((input, child), exprs) in inputs.iter_mut().zip(&node.children).zip(exprs) {
                    add_expression(input, &child.outputs, exprs, header.clone())?;
                }
                let is_serial = inputs.iter().all(|input| input.stream_count() == 1) || threads == 1;
                let mut united = Pipeline::unite(inputs);
                if is_serial {
                    united.concat();
                }
                Ok(united)
            }
            Step::IntersectOrExcept { intersects } => {
                let mut left = inputs.remove(0);
                add_intersect_or_except(&mut left, inputs.remove(0), *intersects);
                Ok(left)
            }
            _ => {
                self.transform(node, &mut inputs[0], header, threads)?;
                Ok(inputs.remove(0))
            }
        }
    }

    fn transform(&self, node: &Node, pipeline: &mut Pipeline, header: Header, threads: usize) -> Result<()> {
        let (ids, block_rows) = (&node.children[0].outputs[..], self.functions.settings.block_rows());
        match &node.step {
            Step::Expression(exprs) => add_expression(pipeline, ids, exprs, header)?,
            Step::Filter(conditions) => {
                let (conditions, kept) = (Conditions::new(ids, conditions)?, positions(ids, &node.outputs));
                pipeline.add_simple_transform(header, &mut |kind| {
                    let conditions = if kind == StreamKind::Main { conditions.clone() } else { Conditions::default() };
                    Ok(Some(FilterTransform { conditions, kept: kept.clone() }.into_processor()))
                })?;
            }
            Step::Totals(totals) => add_totals(totals, pipeline, ids),
            Step::Distinct { keys, limit } => {
                let distinct = DistinctTransform::new(&header, positions(ids, keys), *limit);
                if pipeline.stream_count() > 1 {
                    pipeline.add_per_stream(header.clone(), || distinct.clone().into_processor());
                    pipeline.resize(1);
                }
                pipeline.add_per_stream(header, || distinct.clone().into_processor());
            }
            Step::Sorting(sorting) => {
                let description = SortDescription {
                    keys: sort_keys(ids, &sorting.keys),
                    limit: sorting.limit.and_then(|limit| limit.try_into().ok()),
                    limit_by: sorting.limit_by,
                    sorted_prefix: sorting.sorted_prefix,
                    boundary: sorting.boundary.clone(),
                    block_rows,
                };
                add_sorting(pipeline, description, threads);
            }
            Step::Window(window) => self.add_window(window, pipeline, ids, header)?,
            Step::Filling(filling) => self.add_filling(filling, pipeline, ids)?,
            Step::Limit(limit) => {
                let transform = LimitTransform::new(limit.rows, limit.offset)
                    .always_read_till_end(pipeline.has_totals())
                    .with_ties(limit.ties.as_ref().map(|keys| sort_keys(ids, keys)));
                let streams = pipeline.stream_count();
                pipeline.add_transform(header, Box::new(transform), streams);
            }
            Step::TailLimit { limit, offset, ties } => {
                let ties = ties.as_ref().map(|keys| sort_keys(ids, keys));
                pipeline.resize(1);
                pipeline
                    .add_per_stream(header, || TailLimitTransform::new(*limit, *offset, ties.clone()).into_processor());
            }
            Step::LimitBy { keys, limit } => {
                let transform = LimitByTransform::new(&header, positions(ids, keys), limit.rows, limit.offset);
                pipeline.resize(1);
                pipeline.add_transform(header, transform.into_processor(), 1);
            }
            Step::ArrayJoin { arrays, is_left } => {
                let kept = positions(ids, &node.outputs[..node.outputs.len() - arrays.len()]);
                let typed = |&(element, array): &(ColumnId, ColumnId)| {
                    (position(ids, array), self.columns.data_type(element).clone())
                };
                let transform = ArrayJoinTransform::new(kept, arrays.iter().map(typed).collect(), *is_left, block_rows);
                refuse_totals(pipeline, "ARRAY JOIN")?;
                pipeline.add_per_stream(header, || transform.clone().into_processor());
            }
            Step::RowNumber(_) => {
                pipeline.resize(1);
                pipeline
                    .add_simple_transform(header, &mut |_| Ok(Some(RowNumberTransform::default().into_processor())))?;
            }
            _ => bail!(LOGICAL_ERROR, "{} is not a step of one input", node.step.name()),
        }
        Ok(())
    }

    fn read(&self, read: &Read, outputs: &[ColumnId], threads: usize) -> Result<Pipe> {
        let mut in_table = |part: &Expr| {
            Some(Expr::input(ColumnId(read.position(part.as_input()?)? as u32), part.data_type().clone()))
        };
        read.table.read(&ReadRequest {
            columns: positions(&read.ids, outputs),
            filters: read.filters.iter().map(|filter| filter.replace(&mut in_table)).collect(),
            in_order: read.in_order,
            top: read.top.clone(),
            key_filters: read.key_filters.clone(),
            limit: read.limit,
            max_streams: threads,
            context: &self.functions,
        })
    }

    pub(super) fn header_of(&self, exprs: &[Expr]) -> Header {
        exprs.iter().map(|expr| Field::new("", expr.data_type().clone())).collect()
    }

    fn aggregate(&self, step: &Aggregating, mut input: Pipeline, ids: &[ColumnId], threads: usize) -> Result<Pipeline> {
        let mut exprs: Vec<Expr> = step.keys.iter().map(|key| key.1.clone()).collect();
        let (key_count, shift) = (exprs.len(), usize::from(step.sets.is_some()));
        let describe = |aggregate: &super::Aggregate| AggregateDescription {
            function: aggregate.bound.function.clone(),
            args: aggregate.bound.args.iter().map(|arg| position_or_push(&mut exprs, arg, key_count) + shift).collect(),
            keeps_state: aggregate.state.is_some(),
        };
        let aggregates = step.aggregates.iter().map(describe).collect();
        input.drop_totals();
        add_expression(&mut input, ids, &exprs, self.header_of(&exprs))?;
        let has_one_group = key_count == 0 && !self.functions.settings.empty_result_for_aggregation_by_empty_set;
        let mut certain_keys = has_one_group.then(|| Chunk::new(Vec::new(), 1));
        if let Some(sets) = &step.sets {
            let mut fields = input.header().to_vec();
            let expand = GroupingSetsTransform::new(input.header().types()[..key_count].to_vec(), sets.sets.clone());
            fields.insert(key_count, Field::new("", DataType::UInt32));
            certain_keys = expand.keys_of_empty_sets().filter(|_| sets.totals_nothing);
            input.add_per_stream(Header::new(fields), || expand.clone().into_processor());
        }
        let block_rows = self.functions.settings.block_rows();
        let params = AggregatorParams { key_count: key_count + shift, aggregates, certain_keys, block_rows };
        Ok(add_aggregation(input, params, self.columns.header(&step.outputs()), threads))
    }

    fn add_window(&self, window: &Window, pipeline: &mut Pipeline, ids: &[ColumnId], header: Header) -> Result<()> {
        let function_of = |call: &WindowCall| WindowFunction {
            kind: call.kind.clone(),
            args: positions(ids, &call.args),
            frame: call.frame,
            result_type: self.columns.data_type(call.id).clone(),
        };
        let default_of = |field: &Field| Expr::constant(&field.data_type.default_value(), field.data_type.clone());
        let totals = ids.iter().map(|&id| self.columns.input(id)).chain(header[ids.len()..].iter().map(default_of));
        let totals: Vec<Expr> = totals.collect();
        pipeline.resize(1);
        pipeline.add_simple_transform(header.clone(), &mut |kind| {
            let (partition_by, order_by) = (positions(ids, &window.partition_by), sort_keys(ids, &window.order_by));
            Ok(Some(match kind {
                StreamKind::Totals => ExpressionTransform(ExpressionActions::new(ids, &totals)?).into_processor(),
                StreamKind::Main => {
                    WindowTransform::new(partition_by, order_by, window.calls.iter().map(function_of).collect())
                        .into_processor()
                }
            }))
        })
    }

    fn add_filling(&self, filling: &Filling, pipeline: &mut Pipeline, ids: &[ColumnId]) -> Result<()> {
        let key_of = |FilledKey { key: (id, order), from, to, step, staleness, hits_every_value }: &FilledKey| {
            let compile = |expr: &Expr| ExpressionActions::new(&[*id], std::slice::from_ref(expr));
            let (step, staleness) = (compile(step)?, staleness.as_ref().map(compile).transpose()?);
            Ok(FillKey {
                column: position(ids, *id),
                order: *order,
                from: from.clone(),
                to: to.clone(),
                step,
                staleness,
                hits_every_value: *hits_every_value,
            })
        };
        let (interpolated, values): (Vec<ColumnId>, Vec<Expr>) = filling.interpolation.iter().cloned().unzip();
        let description = FillDescription {
            prefix: sort_keys(ids, &filling.prefix),
            keys: filling.keys.iter().map(key_of).collect::<Result<_>>()?,
            interpolated: positions(ids, &interpolated),
            interpolation: ExpressionActions::new(ids, &values)?,
            block_rows: self.functions.settings.block_rows(),
        };
        let header = pipeline.header().clone();
        pipeline.add_transform(header.clone(), FillingTransform::new(header, description).into_processor(), 1);
        Ok(())
    }
}

pub(super) fn add_expression(pipeline: &mut Pipeline, ids: &[ColumnId], exprs: &[Expr], header: Header) -> Result<()> {
    if exprs.iter().map(Expr::as_input).eq(ids.iter().copied().map(Some)) {
        pipeline.set_header(header);
        return Ok(());
    }
    let actions = ExpressionActions::new(ids, exprs)?;
    pipeline.add_simple_transform(header, &mut |_| Ok(Some(ExpressionTransform(actions.clone()).into_processor())))
}

pub(super) fn refuse_totals(pipeline: &Pipeline, clause: &str) -> Result<()> {
    if pipeline.has_totals() {
        bail!(NOT_IMPLEMENTED, "Passing the row of WITH TOTALS through {clause} is not implemented");
    }
    Ok(())
}

fn add_totals(totals: &Totals, pipeline: &mut Pipeline, ids: &[ColumnId]) {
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
