//! From steps to processors. What changes while a query runs is made here, anew for each run.

mod aggregating;
mod joining;
mod positions;
mod results;
mod schedule;
mod sorted;
mod stages;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::{Chunk, Column, Result, bail, modules};
use headrace_filters::{Boundary, Conditions, FilterTransform, KeyFilter};
use headrace_functions::{ColumnId, Expr, SubqueryValues};
use headrace_pipeline::{
    CompletedExecutor, ExecutionContext, Pipe, QueryPipelineBuilder as Pipeline, SimpleTransform, StreamKind, Transform,
};
use headrace_storage::{ReadRequest, TopHint};
use headrace_transforms::sort::{SortDescription, add_sorting};
use headrace_transforms::spill::Budget;
use headrace_transforms::{
    ArrayJoinTransform, CollatingTransform, LimitTransform, RowNumberTransform, TailLimitTransform, add_distinct,
    add_intersect_or_except, add_limit_by,
};
use positions::{add_expression, position, positions, sort_keys};
use results::Results;
use schedule::Schedule;
use stages::{CreatingSets, Preparation, Rounds};

use crate::plan::{Link, Node, Plan, Read, Source, Step};

/// One run of a plan.
#[derive(Clone)]
pub(crate) struct Run {
    plan: Arc<Plan>,
    schedule: Arc<Schedule>,
    threads: usize,
}

impl Run {
    pub fn new(plan: &Arc<Plan>, threads: usize) -> Run {
        Run { plan: plan.clone(), schedule: Arc::new(Schedule::new(plan)), threads }
    }

    pub fn pipeline(self) -> Result<Pipeline> {
        let root = &self.plan.root;
        if self.plan.subplans.is_empty() {
            return Builder::new(&self, &mut Results::default()).build(root, 0);
        }
        let header = self.plan.header();
        let has_totals = root.has_totals();
        let number = self.schedule.first_step_of_root + root.descendants().count();
        let preparation = Some(Preparation::new(&self, root, Results::default()));
        let mut pipeline = Pipeline::of_stages(Box::new(CreatingSets { run: self, preparation }), header, has_totals);
        pipeline.mark_step(number);
        Ok(pipeline)
    }

    /// Builds all the stages at once, as if no subplan gave any rows. The result is for display, not for running.
    pub fn outline(self) -> Result<Pipeline> {
        let results = &mut Results::default();
        let mut pipeline = Builder::new(&self, results).build(&self.plan.root, self.schedule.first_step_of_root)?;
        let trees = self.plan.subplans.iter().zip(&self.schedule.subplans);
        let built =
            trees.map(|(subplan, scheduled)| Builder::new(&self, results).build(&subplan.node, scheduled.first_step));
        let before: Vec<Pipeline> = built.collect::<Result<_>>()?;
        if !before.is_empty() {
            pipeline.run_after(Pipeline::unite(before));
            pipeline.mark_step(self.schedule.first_step_of_root + self.plan.root.descendants().count());
        }
        Ok(pipeline)
    }

    /// Runs only the subplans, for expressions that are used outside the plan.
    pub async fn subquery_values(self, execution: &ExecutionContext) -> Result<SubqueryValues> {
        let mut preparation = Preparation::new(&self, &self.plan.root, Results::default());
        while let Some(pipeline) = preparation.next(&self)? {
            CompletedExecutor::new(pipeline, execution).run().await?;
        }
        if !self.plan.root.subqueries().iter().all(|id| preparation.results.rows.contains_key(id)) {
            bail!(
                NOT_IMPLEMENTED,
                "A subquery that a type or a LIMIT depends on cannot read a recursive table's last round"
            );
        }
        Ok(preparation.results.values)
    }
}

struct Builder<'a> {
    run: &'a Run,
    results: &'a mut Results,
    /// The shared state of each [`Link`]: the read creates it, and the step above takes it.
    boundaries: HashMap<Link, Arc<Boundary>>,
    key_filters: HashMap<Link, Arc<KeyFilter>>,
}

impl<'a> Builder<'a> {
    fn new(run: &'a Run, results: &'a mut Results) -> Builder<'a> {
        Builder { run, results, boundaries: HashMap::new(), key_filters: HashMap::new() }
    }

    /// Steps are numbered in the order in which they are built, children first.
    fn build(&mut self, tree: &Node, mut number: usize) -> Result<Pipeline> {
        let mut pending = vec![(tree, false)];
        let mut built = Vec::new();
        while let Some((node, has_inputs)) = pending.pop() {
            let mut pipeline = if let Step::Recursive(step) = &node.step {
                let rounds = Rounds::new(self.run, step, node, number, self.results);
                number += node.descendants().count() - 1;
                Pipeline::of_stages(Box::new(rounds), self.run.plan.columns.header(&node.outputs), false)
            } else if has_inputs {
                self.add_step(node, built.split_off(built.len() - node.children.len()))?
            } else {
                pending.push((node, true));
                pending.extend(node.children.iter().rev().map(|child| (child, false)));
                continue;
            };
            pipeline.mark_step(number);
            built.push(pipeline);
            number += 1;
        }
        Ok(built.remove(0))
    }

    fn with_values<'s>(&mut self, step: &'s Step) -> Result<Cow<'s, Step>> {
        let mut filled = Cow::Borrowed(step);
        if step.expressions().into_iter().any(Expr::has_subqueries) {
            for expr in filled.to_mut().expressions_mut() {
                *expr = self.results.values.fill_in(expr)?;
            }
        }
        Ok(filled)
    }

    fn add_step(&mut self, node: &Node, mut inputs: Vec<Pipeline>) -> Result<Pipeline> {
        let plan = &*self.run.plan;
        let threads = self.run.threads;
        let step = self.with_values(&node.step)?;
        let header = plan.columns.header(&node.outputs);
        let block_rows = plan.functions.settings.block_rows();
        let ids = node.children.first().map_or(&[][..], |child| &child.outputs);
        match &*step {
            Step::Nothing => return Ok(Pipe::empty(header).into()),
            Step::Read(read) => return self.read(read, &node.outputs).map(Pipeline::from),
            Step::Aggregating(step) => {
                let boundary = step.top.map(|top| self.boundaries.entry(top.link).or_default().clone());
                return aggregating::aggregate(plan, step, inputs.remove(0), ids, threads, boundary);
            }
            Step::Join(join) => {
                let key_filters =
                    join.key_filters.iter().map(|(_, link)| self.key_filters.remove(link).unwrap_or_default());
                return joining::join(plan, node, join, [inputs.remove(0), inputs.remove(0)], key_filters.collect());
            }
            Step::Union(exprs) => {
                for ((input, child), exprs) in inputs.iter_mut().zip(&node.children).zip(exprs) {
                    add_expression(input, &child.outputs, exprs, header.clone())?;
                }
                let is_serial = inputs.iter().all(|input| input.stream_count() == 1) || threads == 1;
                let mut united = Pipeline::unite(inputs);
                if is_serial {
                    united.concat();
                }
                return Ok(united);
            }
            Step::IntersectOrExcept { intersects } => {
                let right = inputs.remove(1);
                add_intersect_or_except(&mut inputs[0], right, *intersects, grouping_budget(plan));
            }
            Step::Expression(exprs) => add_expression(&mut inputs[0], ids, exprs, header)?,
            Step::Filter(conditions) => {
                let conditions = Conditions::new(ids, conditions)?;
                let kept = positions(ids, &node.outputs);
                inputs[0].add_simple_transform(header, &mut |kind| {
                    let conditions = if kind == StreamKind::Main { conditions.clone() } else { Conditions::default() };
                    Ok(Some(FilterTransform { conditions, kept: kept.clone() }.into_processor()))
                })?;
            }
            Step::Totals(totals) => aggregating::add_totals(totals, &mut inputs[0], ids),
            Step::Distinct { keys, limit } => {
                add_distinct(&mut inputs[0], positions(ids, keys), *limit, &grouping_budget(plan));
            }
            Step::Sorting(sorting) => {
                let description = SortDescription {
                    keys: sort_keys(ids, &sorting.keys),
                    limit: sorting.limit.and_then(|limit| limit.try_into().ok()),
                    limit_by: sorting.limit_by,
                    sorted_prefix: sorting.sorted_prefix,
                    boundary: sorting.boundary.and_then(|link| self.boundaries.remove(&link)).unwrap_or_default(),
                    block_rows,
                    budget: sorting_budget(plan),
                };
                add_sorting(&mut inputs[0], description, threads);
            }
            Step::Window(window) => sorted::add_window(plan, window, &mut inputs[0], ids, header)?,
            Step::Filling(filling) => sorted::add_filling(plan, filling, &mut inputs[0], ids)?,
            Step::Limit(limit) => {
                let transform = LimitTransform::new(limit.rows, limit.offset)
                    .always_read_till_end(inputs[0].has_totals())
                    .with_ties(limit.ties.as_ref().map(|keys| sort_keys(ids, keys)));
                let streams = inputs[0].stream_count();
                inputs[0].add_transform(header, Box::new(transform), streams);
            }
            Step::TailLimit { limit, offset, ties } => {
                let transform =
                    TailLimitTransform::new(*limit, *offset, ties.as_ref().map(|keys| sort_keys(ids, keys)));
                inputs[0].resize(1);
                inputs[0].add_transform(header, transform.into_processor(), 1);
            }
            Step::LimitBy { keys, limit } => {
                add_limit_by(&mut inputs[0], positions(ids, keys), limit.rows, limit.offset, grouping_budget(plan));
            }
            Step::ArrayJoin { arrays, is_left } => {
                let kept = positions(ids, &node.outputs[..node.outputs.len() - arrays.len()]);
                let typed = |&(element, array): &(ColumnId, ColumnId)| {
                    (position(ids, array), plan.columns.data_type(element).clone())
                };
                let transform = ArrayJoinTransform::new(kept, arrays.iter().map(typed).collect(), *is_left, block_rows);
                inputs[0].add_simple_transform(header, &mut |_| Ok(Some(transform.clone().into_processor())))?;
            }
            Step::RowNumber(_) => {
                inputs[0].resize(1);
                inputs[0]
                    .add_simple_transform(header, &mut |_| Ok(Some(RowNumberTransform::default().into_processor())))?;
            }
            Step::Collating { key, locale, .. } => {
                let key = position(ids, *key);
                let host = &plan.functions.host;
                inputs[0].resize(1);
                inputs[0].add_simple_transform(header, &mut |_| {
                    Ok(Some(modules::Statements::run(|| {
                        CollatingTransform::new(key, locale.clone(), host.clone()).into_processor()
                    })))
                })?;
            }
            Step::DependentJoin(_) | Step::Recursive(_) => bail!(LOGICAL_ERROR, "{} cannot be built here", step.name()),
        }
        Ok(inputs.remove(0))
    }

    fn read(&mut self, read: &Read, outputs: &[ColumnId]) -> Result<Pipe> {
        let mut in_table = |part: &Expr| {
            Some(Expr::input(ColumnId(read.position(part.as_input()?)? as u32), part.data_type().clone()))
        };
        let mut key_filter =
            |&(column, link): &(usize, Link)| (column, self.key_filters.entry(link).or_default().clone());
        let request = ReadRequest {
            columns: positions(&read.ids, outputs),
            filters: read.filters.iter().map(|filter| filter.replace(&mut in_table)).collect(),
            in_order: read.in_order,
            top: read
                .top
                .map(|(key, link)| TopHint { key, boundary: self.boundaries.entry(link).or_default().clone() }),
            key_filters: read.key_filters.iter().map(&mut key_filter).collect(),
            limit: read.limit,
            max_streams: self.run.threads,
            context: &self.run.plan.functions,
        };
        let header_at = |columns: &[usize]| {
            self.run.plan.columns.header(&columns.iter().map(|&column| read.ids[column]).collect::<Vec<_>>())
        };
        match &read.source {
            Source::Table(table) => table.read(&request),
            Source::OneRow => request.filtering(&self.run.plan.columns.header(&read.ids), |columns| {
                let row = Chunk::new(vec![Column::from(vec![0u8]); columns.len()], 1);
                Ok(Pipe::from_chunks(header_at(&columns), vec![row]))
            }),
            Source::Shared { id, columns: sources } => {
                request.filtering(&self.run.plan.columns.header(&read.ids), |columns| {
                    let Some(rows) = self.results.rows.get(id) else { return Ok(Pipe::empty(header_at(&columns))) };
                    let kept = columns.iter().map(|&column| position(&rows.columns, sources[column])).collect();
                    Ok(Pipe::new(header_at(&columns), rows.sources(kept, self.run.threads)))
                })
            }
        }
    }
}

fn budget(plan: &Plan, max_bytes: u64) -> Budget {
    Budget::new(plan.functions.host.clone(), &plan.functions.settings, max_bytes)
}

fn grouping_budget(plan: &Plan) -> Budget {
    budget(plan, plan.functions.settings.max_bytes_before_external_group_by)
}

fn sorting_budget(plan: &Plan) -> Budget {
    budget(plan, plan.functions.settings.max_bytes_before_external_sort)
}
