//! The engine's Rust API: calls, their order, and a function for each kind of statement.
//!
//! An [`Engine`] lives on one thread. The other threads only ever see the processors of a running pipeline.

mod access;
mod alter;
mod call;
mod change;
mod commits;
mod completion;
mod create;
mod definition;
mod drop;
mod engine;
mod execute;
mod expiry;
mod information_schema;
mod insert;
mod integrity;
mod mutating;
mod names;
mod optimize;
mod output;
mod queue;
mod queued_insert;
mod rename;
mod request;
mod restart;
mod running;
mod saved;
mod sequences;
mod session;
mod sharing;
mod show;
mod system;
mod system_rows;
mod transaction;
mod writing;

pub use call::{Call, Event};
pub use engine::Engine;
pub use headrace_formats::{FileSlice, NamedFile};
pub use headrace_planner::{Parameters, QueryTrace};
pub use insert::Load;
pub use request::{InsertRows, Request};
pub use saved::{Opening, PersistentFiles};
pub use sharing::{Ledger, Receipt, SessionState};
