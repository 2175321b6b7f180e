//! A pipeline's trace, with the steps of the plan that built it.

use headrace_columns::Header;
use headrace_pipeline::PipelineTrace;

use crate::QueryPlan;
use crate::plan::ListedStep;

pub struct TraceStep {
    pub name: &'static str,
    pub description: String,
    /// The step that reads its rows.
    pub parent: Option<usize>,
    pub header: Header,
}

pub struct QueryTrace {
    /// In the order of their numbers.
    pub steps: Vec<TraceStep>,
    pub pipeline: PipelineTrace,
}

impl QueryPlan {
    pub fn with_steps(&self, pipeline: PipelineTrace) -> QueryTrace {
        let mut steps = Vec::new();
        let mut ancestors = Vec::new();
        for ListedStep { name, details, outputs, depth, number } in self.0.steps() {
            ancestors.truncate(depth);
            let parent = ancestors.last().copied();
            let header = self.0.columns.header(outputs);
            let step = TraceStep { name, description: details, parent, header };
            steps.insert(steps.partition_point(|&(other, _)| other < number), (number, step));
            ancestors.push(number);
        }
        QueryTrace { steps: steps.into_iter().map(|(_, step)| step).collect(), pipeline }
    }
}
