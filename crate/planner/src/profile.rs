//! Running a query for the sake of what each of its processors does.

use std::fmt::Write;

use headrace_columns::{Block, Chunk, Column, CompactSort, DataType, Field, Result, StringColumn};
use headrace_pipeline::{ExecutionContext, ProcessorProfile, PullingExecutor};

use crate::QueryPlan;
use crate::plan::ListedStep;

fn threads_of(processor: &ProcessorProfile) -> impl Iterator<Item = u8> {
    (0..64).filter(move |thread| processor.threads >> thread & 1 == 1)
}

impl QueryPlan {
    async fn run_for_profile(&self, database: &ExecutionContext) -> Result<Vec<ProcessorProfile>> {
        let mut execution = self.execution(database);
        execution.times_processors = true;
        let mut executor = PullingExecutor::running_ahead(self.build_query_pipeline(&execution)?, &execution);
        while executor.pull().await?.is_some() {}
        Ok(executor.executor().profile())
    }

    pub(crate) async fn explain_analyze(&self, database: &ExecutionContext) -> Result<String> {
        let profile = self.run_for_profile(database).await?;
        let mut text = String::new();
        for ListedStep { name, depth, number, .. } in self.0.steps() {
            let indent = "  ".repeat(depth);
            _ = writeln!(text, "{indent}({name})");
            for processor in profile.iter().rev().filter(|processor| processor.step == Some(number)) {
                let ProcessorProfile { name, input_rows, output_rows, busy_ms, .. } = processor;
                let threads: Vec<String> = threads_of(processor).map(|thread| thread.to_string()).collect();
                let work = if threads.is_empty() {
                    String::new()
                } else {
                    format!(", {busy_ms:.2} ms, thread {}", threads.join("+"))
                };
                _ = writeln!(text, "{indent}{name}: {input_rows} → {output_rows} rows{work}");
            }
        }
        Ok(text)
    }

    /// Runs the query, and gives a row for each processor, those that read first.
    pub async fn profile(&self, database: &ExecutionContext) -> Result<Block> {
        let mut profile = self.run_for_profile(database).await?;
        profile.retain(|processor| processor.step.is_some());
        profile.compact_sort_by_key(|processor| processor.step);
        let mut steps = self.0.steps();
        steps.compact_sort_by_key(|step| step.number);
        let counts = |count: fn(&ProcessorProfile) -> u64| profile.iter().map(count).collect::<Column>();
        let step_names: StringColumn =
            profile.iter().filter_map(|processor| Some(steps[processor.step?].name)).collect();
        let ends = profile.iter().scan(0, |end, processor| {
            *end += processor.threads.count_ones();
            Some(*end)
        });
        let threads = Column::array(
            [0].into_iter().chain(ends).collect::<Vec<u32>>(),
            profile.iter().flat_map(threads_of).collect(),
        );
        let columns = [
            ("stepId", DataType::UInt64, counts(|processor| processor.step.unwrap_or_default() as u64)),
            ("step", DataType::String, step_names.into()),
            (
                "processor",
                DataType::String,
                profile.iter().map(|processor| processor.name).collect::<StringColumn>().into(),
            ),
            ("inputRows", DataType::UInt64, counts(|processor| processor.input_rows)),
            ("outputRows", DataType::UInt64, counts(|processor| processor.output_rows)),
            ("workCalls", DataType::UInt64, counts(|processor| processor.work_calls)),
            ("busyMs", DataType::Float64, profile.iter().map(|processor| processor.busy_ms).collect()),
            ("threads", DataType::array(DataType::UInt8), threads),
        ];
        let header = columns.iter().map(|(name, data_type, _)| Field::new(*name, data_type.clone())).collect();
        Ok(Block { header, chunk: Chunk::new(columns.map(|column| column.2).into(), profile.len()) })
    }
}
