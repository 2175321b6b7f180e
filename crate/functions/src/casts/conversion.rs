//! Choosing the conversion for a pair of types, and running it.

use headrace_columns::codes::{self, ErrorCode};
use headrace_columns::json::JsonReader;
use headrace_columns::text::sql_literal;
use headrace_columns::{Column, DataType, Error, IntervalKind, Result, Settings, error};

use super::{clock, dynamic, nested, numbers, standard_text, temporal, text};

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

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub mode: Mode,
    pub settings: &'a Settings,
}

impl Rules<'_> {
    pub fn step(self, from: &DataType, to: &DataType) -> Result<CastKernel> {
        use DataType::*;
        let step = match (from, to) {
            _ if from == to => Some(CastKernel::IDENTITY),
            (Nothing, _) => {
                let to = to.clone();
                Some(CastKernel::total(move |column| Column::defaults(&to, column.len()).flat()))
            }
            (_, Nothing) => Some(CastKernel::new(Some(codes::CANNOT_CONVERT_TYPE), |column| {
                (vec![0u8; column.len()].into(), failures(vec![1; column.len()]))
            })),
            _ if from.is_dynamic() || to.is_dynamic() => Some(dynamic::step(self, from, to)?),
            (Nullable(_), _) | (_, Nullable(_)) => Some(nested::nullable(self, from, to)?),
            (_, Json(json)) => dynamic::to_json(self, from, json)?,
            (Json(_), String) => Some(text::to_text(from)),
            (Json(_), _) => dynamic::from_json(from, to),
            (_, BFloat16) => Some(self.step(from, &Float32)?.then(numbers::to_bfloat16(self.mode))),
            (BFloat16, _) => Some(self.step(&Float32, to)?),
            (String | FixedString(_), _) => text::from_text(self, from, to),
            (AggregateFunction(_), _) => None,
            (_, String) if from.contains(&|part| matches!(part, AggregateFunction(_))) => None,
            (_, String) if self.mode == Mode::Rounded => Some(standard_text::to_text(from)),
            (_, String) => Some(text::to_text(from)),
            (Enum8(_) | Enum16(_) | Bool, FixedString(_)) => Some(text::to_text(from).then(self.step(&String, to)?)),
            (Array(_) | Tuple(_) | Map(_), _) => nested::containers(self, from, to)?,
            (DateTime(_) | DateTime64(..), TimeOfDay) => Some(temporal::to_time_of_day(from)),
            (TimeOfDay, Interval(IntervalKind::Microsecond)) => Some(CastKernel::IDENTITY),
            (_, Time | Time64(_)) | (Time | Time64(_), TimeOfDay) => clock::to_time(self.mode, from, to),
            (Time | Time64(_), _) => Some(self.step(&clock::as_number(from), to)?),
            (TimeOfDay, _) | (_, TimeOfDay) => None,
            _ if to.is_temporal() => temporal::to_temporal(self, from, to),
            _ => numbers::between_numbers(self.mode, from, to),
        };
        step.ok_or_else(|| error!(CANNOT_CONVERT_TYPE, "There is no conversion from {from} to {to}"))
    }
}

pub(crate) struct Conversion {
    step: CastKernel,
    from: DataType,
    to: DataType,
}

impl Conversion {
    pub fn new(from: &DataType, to: &DataType, mode: Mode, settings: &Settings) -> Result<Conversion> {
        let (from, to) = (from.plain(), to.plain());
        Ok(Conversion { step: Rules { mode, settings }.step(&from, &to)?, from, to })
    }

    pub fn is_identity(&self) -> bool {
        self.step.is_identity()
    }

    pub fn can_fail(&self) -> bool {
        self.step.code.is_some()
    }

    /// Takes a flat column.
    pub fn attempt(&self, column: &Column) -> (Column, Failures) {
        self.step.run(column)
    }

    /// Takes any encoding. The error comes with the first row that failed.
    pub fn apply(&self, column: &Column) -> Result<Column, (usize, Error)> {
        if self.is_identity() {
            return Ok(column.clone());
        }
        let (converted, failed) = self.attempt(&column.flat());
        match failed.and_then(|flags| flags.iter().position(|&flag| flag != 0)) {
            Some(row) => Err((row, self.error(column, row))),
            None => Ok(converted),
        }
    }

    #[cold]
    fn error(&self, column: &Column, row: usize) -> Error {
        if let (true, Some(json), false) = (self.from.base().is_string(), self.to.as_json(), column.is_null_at(row))
            && let Err(error) = JsonReader::new(json)
                .and_then(|reader| reader.write_text(column.flat().split_nulls().0.string_at(row), &mut Vec::new()))
        {
            return error;
        }
        let code = match self.step.code {
            _ if column.is_null_at(row) && !self.from.is_null() => codes::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
            code => code.unwrap_or(codes::CANNOT_CONVERT_TYPE),
        };
        let shown: String = sql_literal(&self.from, &column.value(row)).chars().take(100).collect();
        Error::new(code, format_args!("Cannot convert {shown} from {} to {}", self.from, self.to))
    }
}
