//! Tables, their engines and parts, and the catalog that names them.
