//! Processors, the graph that connects them, and the executors that run it. Knows no SQL.
