//! The engine's Rust API: calls, their order, and an interpreter for each kind of statement.
//!
//! An [`Engine`] lives on one thread. The other threads only ever see the processors of a running pipeline.

mod access;
mod alter;
mod call;
mod create;
mod drop;
mod engine;
mod execute;
mod insert;
mod optimize;
mod queue;
mod rename;
mod saved;
mod select;
mod show;
mod system;

pub use call::{Call, Event};
pub use engine::{Engine, Request};
pub use headrace_planner::{Parameters, QueryTrace};
pub use insert::{InsertRows, Load};
pub use saved::{Opening, StoreFile};
