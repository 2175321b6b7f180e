//! Calls with OVER.

use headrace_columns::{DataType, NumberKind, Result, Value, bail, error};
use headrace_functions::aggregate::is_aggregate;
use headrace_functions::{Expr, Registry, common_type_in};
use headrace_sql::ast::{self, NullsAction};
use headrace_transforms::window::{Bound, Frame, FrameUnits, LinearAggregate, WindowKind};

use super::{AggregateUse, Deferred, Typer, WindowUse};
use crate::analyzer::names::is_alike;
use crate::plan::Signature;

const WHOLE_PARTITION: Frame =
    Frame { units: FrameUnits::Rows, start: Bound::Unbounded, end: Bound::Unbounded, exclusion: None };

/// What is computed for each row, from what, and of which type.
struct Computation {
    kind: WindowKind,
    args: Vec<Expr>,
    result_type: DataType,
    /// A number of rows that makes the result NULL where it is NULL.
    nullable_offset: Option<Expr>,
}

impl Computation {
    fn new(kind: WindowKind, args: Vec<Expr>, result_type: DataType) -> Computation {
        Computation { kind, args, result_type, nullable_offset: None }
    }
}

impl Typer<'_> {
    #[inline(never)]
    pub(super) fn window_call(
        &mut self,
        function: &ast::Function,
        window: &ast::Window,
        whole: &ast::Expr,
    ) -> Result<Expr> {
        let window = self.with_base(window, self.scope().windows.len())?;
        let mut order_by = Vec::new();
        for element in &window.order_by {
            for key in self.resolve_list(std::slice::from_ref(&element.expr))? {
                order_by.push(self.sort_key(key, element)?);
            }
        }
        let partition_by = self.resolve_list(&window.partition_by)?;
        let (mut frame, mut bounds) = self.frame(window.frame.as_ref(), &order_by)?;
        let name = function.name.to_ascii_lowercase().replace('_', "");
        let mut signature = None;
        let Computation { kind, args, result_type, nullable_offset } = match self.positional(&name, function)? {
            Some(positional) => positional,
            None if is_aggregate(&function.name) => {
                let may_be_empty = frame.exclusion.is_some()
                    || !bounds.is_empty()
                    || matches!(frame.start, Bound::Offset(by) if by > 0.0)
                    || matches!(frame.end, Bound::Offset(by) if by < 0.0);
                let aggregate = self.aggregate_use(function, whole, may_be_empty)?;
                signature = Some((aggregate.call.name.clone(), Signature::of(&aggregate.call)));
                self.over_frames(aggregate)?
            }
            None => {
                Registry::get().require(&function.name)?;
                bail!(BAD_ARGUMENTS, "{} is neither a window function nor an aggregate", function.name)
            }
        };
        // Standard SQL ignores the frame of the functions that have none, and ClickHouse refuses it.
        let refuses_frame = window.frame.is_some() && !self.settings().window_functions_use_nulls;
        if matches!(&*name, "lag" | "lead") {
            if refuses_frame {
                bail!(BAD_ARGUMENTS, "The function {name} takes no frame: {name}InFrame does");
            }
            (frame, bounds) = (WHOLE_PARTITION, Vec::new());
        }
        let is_part = refuses_frame && (frame.start, frame.end) != (Bound::Unbounded, Bound::Unbounded);
        if is_part && matches!(kind, WindowKind::Ntile(_) | WindowKind::PercentRank | WindowKind::CumeDist) {
            bail!(BAD_ARGUMENTS, "The frame of {} must be the whole partition", function.name);
        }
        let text = format!(
            "{}{}",
            self.name_of(whole, &mut 0),
            function.nulls.map_or(String::new(), |action| format!(" {action:?} nulls"))
        );
        let call =
            WindowUse { text, result_type, partition_by, order_by, frame, bounds, kind, aggregate: signature, args };
        let result = self.defer(Deferred::Window(Box::new(call)));
        let Some(offset) = nullable_offset else { return Ok(result) };
        self.call("if", [self.call("isNull", [offset])?, Expr::null(), result])
    }

    /// A window may build on one of the first `visible` named ones.
    pub(super) fn with_base(&self, window: &ast::Window, visible: usize) -> Result<ast::Window> {
        let Some(name) = &window.base else { return Ok(window.clone()) };
        let named = &self.scope().windows[..visible];
        let position = named
            .iter()
            .position(|(known, _)| known == name || (self.settings().case_insensitive_names && is_alike(known, name)))
            .ok_or_else(|| error!(BAD_ARGUMENTS, "There is no window {name}"))?;
        let base = self.with_base(&named[position].1, position)?;
        let adds = window.frame.is_some() || !window.order_by.is_empty();
        if !window.partition_by.is_empty()
            || (adds && base.frame.is_some())
            || (!window.order_by.is_empty() && !base.order_by.is_empty())
        {
            bail!(BAD_ARGUMENTS, "A window that builds on {name} can only add an order or a frame");
        }
        let order_by = [base.order_by, window.order_by.clone()].concat();
        Ok(ast::Window {
            base: None,
            partition_by: base.partition_by,
            order_by,
            frame: window.frame.clone().or(base.frame),
        })
    }

    /// The functions that exist only over windows. `name` is in lower case, without underscores.
    fn positional(&mut self, name: &str, function: &ast::Function) -> Result<Option<Computation>> {
        let plain = |kind, result| Computation::new(kind, Vec::new(), result);
        let uses_nulls = self.settings().window_functions_use_nulls;
        let skips_nulls = function.nulls == Some(NullsAction::Ignore);
        let one = Expr::constant(&Value::Int(1), DataType::Int64);
        let value_of = |typer: &mut Self, value: &ast::Expr| {
            let value = typer.resolve(value)?;
            let plain = value.data_type().plain();
            typer.cast(&value, &if uses_nulls { plain.make_nullable() } else { plain })
        };
        Ok(Some(match (name, &function.args[..]) {
            ("rownumber", _) => plain(WindowKind::RowNumber, DataType::UInt64),
            ("rank", _) => plain(WindowKind::Rank, DataType::UInt64),
            ("denserank", _) => plain(WindowKind::DenseRank, DataType::UInt64),
            ("percentrank", _) => plain(WindowKind::PercentRank, DataType::Float64),
            ("cumedist", _) => plain(WindowKind::CumeDist, DataType::Float64),
            ("ntile", [tiles]) => match self.constant_count(tiles, "The argument of ntile")? {
                0 => bail!(BAD_ARGUMENTS, "The argument of ntile must be above 0"),
                tiles => plain(WindowKind::Ntile(tiles), DataType::UInt64),
            },
            ("firstvalue" | "lastvalue", [value]) if uses_nulls && function.order_by.is_empty() => {
                let kind = WindowKind::NthValue { from_last: name == "lastvalue", skips_nulls };
                let value = value_of(self, value)?;
                Computation::new(kind, vec![value.clone(), one], value.data_type().clone())
            }
            ("nthvalue", [value, position]) => {
                let value = value_of(self, value)?;
                let (position, nullable_offset) = self.row_offset(position)?;
                let kind = WindowKind::NthValue { from_last: false, skips_nulls };
                let result_type = value.data_type().clone();
                Computation { kind, args: vec![value, position], result_type, nullable_offset }
            }
            ("lag" | "lead" | "laginframe" | "leadinframe", [value, rest @ ..]) if rest.len() <= 2 => {
                // ClickHouse's own names keep their meaning.
                let value = if rest.len() == 2 || name.ends_with("frame") {
                    self.resolve(value)?
                } else {
                    value_of(self, value)?
                };
                let (offset, nullable_offset) =
                    rest.first().map_or(Ok((one, None)), |offset| self.row_offset(offset))?;
                if !uses_nulls && offset.constant_value().and_then(|rows| rows.as_i64()).is_some_and(|rows| rows < 0) {
                    bail!(BAD_ARGUMENTS, "The offset of lag and lead must not be negative");
                }
                let zero = Expr::constant(&value.data_type().default_value(), value.data_type().clone());
                let default = rest.get(1).map_or(Ok(zero), |default| self.resolve(default))?;
                let result_type = common_type_in(&[value.clone(), default.clone()], self.settings())?.plain();
                let args = vec![self.cast(&value, &result_type)?, offset, self.cast(&default, &result_type)?];
                let kind = WindowKind::Shifted { forward: name.starts_with("lead"), skips_nulls };
                Computation { kind, args, result_type, nullable_offset }
            }
            ("ntile" | "nthvalue" | "lag" | "lead" | "laginframe" | "leadinframe", args) => {
                bail!(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The function {} does not take {} arguments",
                    function.name,
                    args.len()
                )
            }
            _ => return Ok(None),
        }))
    }

    /// A number of rows as an Int64. If it is nullable, the original expression is given too.
    fn row_offset(&mut self, offset: &ast::Expr) -> Result<(Expr, Option<Expr>)> {
        let rows = self.resolve(offset)?;
        let data_type = rows.data_type().without_low_cardinality();
        if data_type.is_integer() {
            return Ok((self.cast(&rows, &DataType::Int64)?, None));
        }
        if !self.settings().window_functions_use_nulls || !(data_type.base().is_integer() || data_type.is_null()) {
            bail!(BAD_ARGUMENTS, "A number of rows must be an integer, not {data_type}");
        }
        Ok((self.cast(&self.call("ifNull", [rows.clone(), Expr::flag(true)])?, &DataType::Int64)?, Some(rows)))
    }

    /// The common aggregates take linear time, however the frame slides.
    fn over_frames(&self, AggregateUse { call, bound, .. }: AggregateUse) -> Result<Computation> {
        let result_type = bound.result_type.clone();
        if !call.order_by.is_empty() {
            return Ok(Computation::new(WindowKind::Aggregate(bound.function), bound.args, result_type));
        }
        let name = call.name.strip_suffix("OrNull").filter(|&name| name != "count").unwrap_or(&call.name);
        let args = call.args;
        let like_result = |base: &DataType| if result_type.is_nullable() { base.make_nullable() } else { base.clone() };
        let sums_natively = matches!(
            result_type.base().number_kind(),
            Some(NumberKind::U64 | NumberKind::I64 | NumberKind::F64 | NumberKind::I128)
        );
        let (aggregate, arg_type) = match (name, args.first().map(|arg| arg.data_type().plain())) {
            ("count", None) => {
                return Ok(Computation::new(WindowKind::Linear(LinearAggregate::Count), args, result_type));
            }
            (_, Some(arg)) if arg.is_null() => {
                return Ok(Computation::new(WindowKind::Aggregate(bound.function), bound.args, result_type));
            }
            ("count", Some(arg)) => (LinearAggregate::Count, arg),
            ("sum", Some(arg)) if sums_natively && arg.base().is_number() => {
                let checked = self.settings().check_sum_overflow || arg.base().as_decimal().is_some();
                (LinearAggregate::Sum { checked }, like_result(result_type.base()))
            }
            ("avg", Some(arg)) if arg.base().is_native_number() => {
                (LinearAggregate::Average, like_result(&DataType::Float64))
            }
            ("min", Some(arg)) if arg.base() == result_type.base() => (LinearAggregate::Min, result_type.clone()),
            ("max", Some(arg)) if arg.base() == result_type.base() => (
                LinearAggregate::Max { nan_wins: self.settings().nan_is_greatest && arg.base().is_float() },
                result_type.clone(),
            ),
            ("any" | "first_value", Some(arg)) if arg.base() == result_type.base() => {
                (LinearAggregate::First, result_type.clone())
            }
            ("anyLast" | "last_value", Some(arg)) if arg.base() == result_type.base() => {
                (LinearAggregate::Last, result_type.clone())
            }
            _ => return Ok(Computation::new(WindowKind::Aggregate(bound.function), bound.args, result_type)),
        };
        Ok(Computation::new(WindowKind::Linear(aggregate), vec![self.cast(&args[0], &arg_type)?], result_type))
    }
}
