//! How a function is declared, found and bound to its arguments.
//!
//! A function is a *binder*: given typed argument expressions, it returns an expression. Most return one call of a
//! [`Kernel`]; some cast their arguments first, or are built wholly from other functions.

mod call;
mod context;
mod dispatch;
mod kernel;
mod monotonic;
mod null_arrays;
mod registry;
mod roles;
pub(crate) mod rowwise;
mod typed;
mod varying;

pub use call::Call;
pub use context::FunctionContext;
pub(crate) use context::is_about_types;
pub(crate) use kernel::{ByType, KernelBody};
pub use kernel::{Kernel, Lambda, ShortCircuit};
pub use monotonic::Monotonic;
pub(crate) use monotonic::integer_range;
pub(crate) use null_arrays::empty_is_null;
pub use registry::{Binder, Definition, Registry};
pub use roles::{Relation, Role};
pub use typed::{Argument, Output, TypedFunction};
