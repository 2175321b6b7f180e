//! The kernel of one cast, and how it reports the rows that fail.

use headrace_columns::codes::ErrorCode;
use headrace_columns::{Column, ColumnBuilder, DataType, Settings};

/// What counts as a value that cannot be converted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Mode {
    /// As ClickHouse's CAST: integers wrap, and dates are clamped.
    Wrapping,
    /// As `toInt32` and its kin with `checked_conversions`: a fraction is cut off, and the rest must fit.
    Bounded,
    /// As standard SQL's CAST: a fraction is rounded, and the result must fit.
    Rounded,
    /// As accurateCast: a number must be in range.
    Accurate,
    /// Nothing may change, but that a Float32 rounds and a time loses digits.
    Inserted,
    /// Nothing may change.
    Lossless,
}

impl Mode {
    /// The mode of a CAST that a user wrote.
    pub fn of_cast(settings: &Settings) -> Mode {
        if settings.checked_conversions { Mode::Rounded } else { Mode::Wrapping }
    }

    pub(super) fn is_checked(self) -> bool {
        matches!(self, Mode::Bounded | Mode::Rounded)
    }
}

/// 1 for each row that was not converted. Such a row holds an arbitrary value.
pub(crate) type Failures = Option<Vec<u8>>;

type Run = dyn Fn(&Column) -> (Column, Failures) + Send + Sync;

/// The work of a conversion, on flat columns.
pub(super) struct CastKernel {
    /// None where the bits stay as they are.
    run: Option<Box<Run>>,
    /// None where it cannot fail.
    pub code: Option<&'static ErrorCode>,
}

impl CastKernel {
    pub const IDENTITY: CastKernel = CastKernel { run: None, code: None };

    pub fn total(run: impl Fn(&Column) -> Column + Send + Sync + 'static) -> CastKernel {
        CastKernel::new(None, move |column| (run(column), None))
    }

    pub fn new(
        code: Option<&'static ErrorCode>,
        run: impl Fn(&Column) -> (Column, Failures) + Send + Sync + 'static,
    ) -> CastKernel {
        CastKernel { run: Some(Box::new(run)), code }
    }

    pub fn is_identity(&self) -> bool {
        self.run.is_none()
    }

    pub fn run(&self, column: &Column) -> (Column, Failures) {
        self.run.as_ref().map_or_else(|| (column.clone(), None), |run| run(column))
    }

    pub fn then(self, next: CastKernel) -> CastKernel {
        if self.is_identity() {
            return next;
        }
        CastKernel::new(self.code.or(next.code), move |column| {
            let (middle, early) = self.run(column);
            let (converted, late) = next.run(&middle);
            (converted, either(early, late))
        })
    }
}

/// The flags, unless none is set.
pub(super) fn failures(flags: Vec<u8>) -> Failures {
    flags.contains(&1).then_some(flags)
}

pub(super) fn either(a: Failures, b: Failures) -> Failures {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.iter().zip(b).map(|(a, b)| a | b).collect()),
        (a, b) => a.or(b),
    }
}

/// What the choice of a kernel depends on, besides the two types.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub mode: Mode,
    pub settings: &'a Settings,
}

pub(super) fn parse_rows(
    column: &Column,
    to: &DataType,
    parse: &dyn Fn(&[u8], &mut ColumnBuilder) -> bool,
) -> (Column, Failures) {
    let mut builder = ColumnBuilder::new(to);
    let default = to.default_value();
    let mut failed = None;
    builder.reserve(column.len());
    for (row, text) in column.as_strings().iter().enumerate() {
        if !parse(text, &mut builder) {
            builder.push_value(&default);
            failed.get_or_insert_with(|| vec![0; column.len()])[row] = 1;
        }
    }
    (builder.finish(), failed)
}
