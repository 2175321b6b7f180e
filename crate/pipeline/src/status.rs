//! What a processor answers when it is prepared. The contract is in `processor.rs`.

/// What a processor wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Sleep until a port changes: it waits for an input.
    NeedData,
    /// Sleep until a port changes: it waits for an output.
    PortFull,
    /// Never call it again. It has closed its inputs and finished its outputs.
    Finished,
    /// Call [`Processor::work`].
    Ready,
    /// Call [`Processor::schedule`] until that is ready.
    Async,
    /// Call [`Processor::expand_pipeline`].
    ExpandPipeline,
}
