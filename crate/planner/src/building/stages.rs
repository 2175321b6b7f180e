//! Steps whose pipelines are built while the query runs: what waits for subplans, and the rounds of a recursion.

use std::sync::{Arc, Mutex};

use headrace_columns::{Chunk, Header, Result, bail};
use headrace_pipeline::{QueryPipelineBuilder as Pipeline, SimpleTransform, Sink, Stages, lock};
use headrace_transforms::SeenRows;

use super::results::{Collector, Results, SharedRows};
use super::{Builder, Run};
use crate::plan::{Node, Recursive};

/// Runs the subplans that a tree needs, one after another, and keeps what they give.
pub(super) struct Preparation {
    pub results: Results,
    /// The positions of the subplans that have not started, last first.
    waiting: Vec<usize>,
    running: Option<(usize, Collector)>,
}

impl Preparation {
    pub fn new(run: &Run, tree: &Node, results: Results) -> Preparation {
        let waiting = run.schedule.before(tree, &run.plan, &|id| results.rows.contains_key(&id));
        Preparation { results, waiting, running: None }
    }

    /// The pipeline of the next subplan, once that of the one before has ended.
    pub fn next(&mut self, run: &Run) -> Result<Option<Pipeline>> {
        if let Some((place, collector)) = self.running.take() {
            self.results.record(&run.plan, &run.plan.subplans[place], collector.take())?;
        }
        let Some(place) = self.waiting.pop() else { return Ok(None) };
        let tree = &run.plan.subplans[place].node;
        let first_step = run.schedule.subplans[place].first_step;
        let mut pipeline = Builder::new(run, &mut self.results).build(tree, first_step)?;
        let (_, collector) = self.running.insert((place, Collector::default()));
        pipeline.drop_totals();
        pipeline.add_per_stream(Header::default(), || Sink::into_processor(collector.clone()));
        pipeline.mark_step(first_step + tree.descendants().count());
        Ok(Some(pipeline))
    }
}

/// The subplans, and then the result's tree. Built after them, its conditions have constants, by which scans prune.
pub(super) struct CreatingSets {
    pub run: Run,
    /// `None` once the result's pipeline has been built.
    pub preparation: Option<Preparation>,
}

impl Stages for CreatingSets {
    fn name(&self) -> &'static str {
        "CreatingSets"
    }

    fn next_stage(&mut self) -> Result<Option<Pipeline>> {
        let Some(mut preparation) = self.preparation.take() else { return Ok(None) };
        if let Some(subplan) = preparation.next(&self.run)? {
            self.preparation = Some(preparation);
            return Ok(Some(subplan));
        }
        let first_step = self.run.schedule.first_step_of_root;
        Builder::new(&self.run, &mut preparation.results).build(&self.run.plan.root, first_step).map(Some)
    }
}

/// Passes a round's rows on, and keeps them for the next.
#[derive(Clone)]
struct RoundTransform {
    distinct: Option<Arc<Mutex<SeenRows>>>,
    collector: Collector,
}

impl SimpleTransform for RoundTransform {
    fn name(&self) -> &'static str {
        "RecursiveRound"
    }

    fn transform(&mut self, mut chunk: Chunk) -> Result<Chunk> {
        if let Some(distinct) = &self.distinct {
            chunk = lock(distinct).keep_new(&chunk)?;
        }
        if !chunk.is_empty() {
            self.collector.push(chunk.clone());
        }
        Ok(chunk)
    }
}

/// A round starts only when more rows are wanted, so a LIMIT above it ends the recursion.
pub(super) struct Rounds {
    run: Run,
    step: Recursive,
    node: Node,
    first_step: usize,
    /// What was known when the recursion began.
    results: Results,
    round: RoundTransform,
    started: u64,
    preparation: Option<Preparation>,
}

impl Rounds {
    pub fn new(run: &Run, step: &Recursive, node: &Node, first_step: usize, results: &Results) -> Rounds {
        let header = run.plan.columns.header(&node.outputs);
        let distinct = step.is_distinct.then(|| SeenRows::new(&header, super::grouping_budget(&run.plan)));
        let round =
            RoundTransform { distinct: distinct.map(Mutex::new).map(Arc::new), collector: Collector::default() };
        let run = run.clone();
        let step = step.clone();
        let node = node.clone();
        let results = results.clone();
        Rounds { run, step, node, first_step, results, round, started: 0, preparation: None }
    }

    fn start_round(&mut self, child: usize, mut results: Results) -> Result<Option<Pipeline>> {
        let sizes = [0, 1].map(|child| self.node.children[child].descendants().count());
        let first_step = self.first_step + if child == 0 { 0 } else { sizes[0] };
        let mut pipeline = Builder::new(&self.run, &mut results).build(&self.node.children[child], first_step)?;
        pipeline.drop_totals();
        pipeline.resize(1);
        pipeline
            .add_per_stream(self.run.plan.columns.header(&self.node.outputs), || self.round.clone().into_processor());
        self.started += 1;
        Ok(Some(pipeline))
    }
}

impl Stages for Rounds {
    fn name(&self) -> &'static str {
        "Recursive"
    }

    fn next_stage(&mut self) -> Result<Option<Pipeline>> {
        if self.started == 0 {
            return self.start_round(0, self.results.clone());
        }
        let mut preparation = match self.preparation.take() {
            Some(under_way) => under_way,
            None => {
                let chunks = self.round.collector.take();
                if chunks.is_empty() {
                    return Ok(None);
                }
                if self.started > self.step.max_rounds {
                    let name = &self.step.name;
                    bail!(TOO_DEEP_RECURSION, "The table {name} goes on past max_recursive_cte_evaluation_depth");
                }
                let rows = SharedRows { columns: self.step.columns.clone(), chunks, is_ordered: false };
                let mut results = self.results.clone();
                results.rows.insert(self.step.working_table, Arc::new(rows));
                Preparation::new(&self.run, &self.node.children[1], results)
            }
        };
        let Some(subplan) = preparation.next(&self.run)? else { return self.start_round(1, preparation.results) };
        self.preparation = Some(preparation);
        Ok(Some(subplan))
    }
}
