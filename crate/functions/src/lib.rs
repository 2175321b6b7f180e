//! Scalar and aggregate functions, casts, and the expressions that are built from them.
