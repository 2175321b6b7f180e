//! Choosing the conversion for a pair of types, and running it.
//!
//! The choice is recursive: the submodules are for types that hold values of others, and ask it about those.

mod dynamic;
mod nested;

pub(super) use dynamic::by_type;
use headrace_columns::codes;
use headrace_columns::json::JsonReader;
use headrace_columns::text::sql_literal;
use headrace_columns::{Column, DataType, Error, IntervalKind, Result, Settings, error, modules};

use super::kernel::{CastKernel, Failures, Mode, Rules, failures};
use super::{clock, numbers, printing, temporal, text};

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
            _ if from.is_dynamic() || to.is_dynamic() => {
                Some(modules::Functions::run(|| dynamic::step(self, from, to))?)
            }
            (Nullable(_), _) | (_, Nullable(_)) => Some(nested::nullable(self, from, to)?),
            (_, Json(json)) => modules::Functions::run(|| dynamic::to_json(self, from, json))?,
            (Json(_), String) => Some(printing::to_text(from)),
            (Json(_), _) => modules::Functions::run(|| dynamic::from_json(from, to)),
            (_, BFloat16) => Some(self.step(from, &Float32)?.then(numbers::to_bfloat16(self.mode))),
            (BFloat16, _) => Some(self.step(&Float32, to)?),
            (String | FixedString(_), _) => text::from_text(self, from, to),
            (AggregateFunction(_), _) => None,
            (_, String) if from.contains(&|part| matches!(part, AggregateFunction(_))) => None,
            (_, String) if self.mode == Mode::Rounded => Some(printing::to_standard_text(from)),
            (_, String) => Some(printing::to_text(from)),
            (Enum8(_) | Enum16(_) | Bool, FixedString(_)) => {
                Some(printing::to_text(from).then(self.step(&String, to)?))
            }
            (Array(_) | Tuple(_) | Map(_), _) => nested::containers(self, from, to)?,
            (DateTime(_) | DateTime64(..), TimeOfDay) => Some(temporal::to_time_of_day(from)),
            (TimeOfDay, Interval(IntervalKind::Microsecond)) => Some(CastKernel::IDENTITY),
            (_, Time | Time64(_)) | (Time | Time64(_), TimeOfDay) => {
                modules::Functions::run(|| clock::to_time(self.mode, from, to))
            }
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
            && let Err(error) = modules::Functions::run(|| {
                JsonReader::new(json)
                    .and_then(|reader| reader.write_text(column.flat().split_nulls().0.string_at(row), &mut Vec::new()))
            })
        {
            return error;
        }
        let code = match self.step.code {
            _ if column.is_null_at(row) && !self.from.is_null() => codes::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
            code => code.unwrap_or(codes::CANNOT_CONVERT_TYPE),
        };
        let shown: String = sql_literal(&self.from, &column.value(row)).chars().take(100).collect();
        let is_unread_date = self.from.base().is_string() && self.to.base().is_temporal() && !column.is_null_at(row);
        let advice = if is_unread_date { ". For a form other than 2024-03-01, give strptime its pattern" } else { "" };
        Error::new(code, format_args!("Cannot convert {shown} from {} to {}{advice}", self.from, self.to))
    }
}
