//! The counters behind a query's profile.

/// What one processor has done so far.
#[derive(Clone, Debug)]
pub struct ProcessorProfile {
    pub name: &'static str,
    pub step: Option<usize>,
    pub input_rows: u64,
    pub output_rows: u64,
    pub work_calls: u64,
    /// 0 unless the context times processors.
    pub busy_ms: f64,
    /// A bit for each thread that it has worked on. The lowest is the caller's.
    pub threads: u64,
}
