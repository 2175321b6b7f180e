//! From an AST to a plan, and from the plan to a pipeline.
