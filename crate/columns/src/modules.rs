//! The parts of the engine that are fetched when a statement first needs them.
//!
//! `Regex::run(|| …)` is a *gate*. The build moves whatever can be reached only through a module's gates into that
//! module's file, so nothing else can call code that has not arrived. If the module is missing, the gate fails the
//! task. The interpreter then fetches the module and starts the statement again.
//!
//! A statement cannot start again once it has given rows or committed. So where a gate lies in a kernel, a scan or a
//! commit, analysis calls `require` beforehand. A module that has arrived stays.

use std::hint::black_box;
use std::pin::Pin;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::Error;
use crate::allocation_failure::{fail_task, without_limit};
use crate::codes::{ErrorCode, SYSTEM_ERROR};

/// A bit for each module. None is missing from a build that has not been split.
static MISSING: AtomicU32 = AtomicU32::new(0);

/// All are `SYSTEM_ERROR` to a user. Their addresses tell the modules apart.
static CODES: [ErrorCode; NAMES.len()] = [*SYSTEM_ERROR; NAMES.len()];

macro_rules! modules {
    ($($(#[$doc:meta])* $module:ident = $name:literal,)*) => {
        const NAMES: &[&str] = &[$($name),*];

        enum Position {
            $($module),*
        }

        $(
            $(#[$doc])*
            pub struct $module;

            impl $module {
                #[inline]
                pub fn is_loaded() -> bool {
                    MISSING.load(Acquire) & (1 << Position::$module as u32) == 0
                }

                /// Fails the task unless the module is there.
                #[inline]
                pub fn require() {
                    if !Self::is_loaded() {
                        fail(Position::$module as usize)
                    }
                }

                #[inline]
                pub fn run<T>(work: impl FnOnce() -> T) -> T {
                    Self::require();
                    Self::module_entry(work)
                }

                /// The future's code is behind the gate too.
                pub fn run_async<'a, F: Future + 'a>(
                    start: impl FnOnce() -> F,
                ) -> Pin<Box<dyn Future<Output = F::Output> + 'a>> {
                    Self::run(|| Box::pin(start()) as _)
                }

                pub fn run_sendable<'a, F: Future + Send + 'a>(
                    start: impl FnOnce() -> F,
                ) -> Pin<Box<dyn Future<Output = F::Output> + Send + 'a>> {
                    Self::run(|| Box::pin(start()) as _)
                }

                /// The build finds gates by this function's name. The hints keep the optimizer from merging it with
                /// another function, and from moving its result into the caller.
                #[inline(never)]
                fn module_entry<T>(work: impl FnOnce() -> T) -> T {
                    black_box(Position::$module as u32);
                    black_box(work())
                }
            }
        )*
    };
}

modules! {
    /// The functions that few queries call, and the types JSON, Dynamic and Variant.
    Functions = "functions",
    /// Statements that change or describe tables, special table engines, and rare clauses.
    Statements = "statements",
    /// Saved files and persistent databases.
    Storage = "storage",
    Regex = "regex",
    /// The rules of all time zones but UTC.
    Zones = "zones",
    /// Reading Parquet.
    Parquet = "parquet",
    /// Arrow, Native, writing Parquet, brotli, and the formats that are only written.
    Formats = "formats",
    /// Workbooks, archives, compression, and encodings other than UTF-8.
    Files = "files",
}

#[cold]
fn fail(position: usize) -> ! {
    let name = NAMES[position];
    let message =
        format_args!("The engine's module {name} was needed too late to wait for it: run the statement again");
    fail_task(without_limit(|| Error::new(&CODES[position], message)))
}

/// The name of the module, if the error is that of a gate.
pub fn missing_in(error: &Error) -> Option<&'static str> {
    CODES.iter().position(|code| std::ptr::eq(code, error.code())).map(|position| NAMES[position])
}

/// The host calls it before it makes an engine.
pub fn set_all_missing() {
    MISSING.store(u32::MAX, Release);
}

/// The host calls it once every thread can run the module's code.
pub fn set_loaded(name: &str) {
    if let Some(position) = NAMES.iter().position(|known| *known == name) {
        MISSING.fetch_and(!(1 << position), Release);
    }
}
