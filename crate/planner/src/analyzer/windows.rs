//! Calls with OVER.

use headrace_columns::sort::SortOrder;
use headrace_columns::{DataType, NumberKind, Result, Value, bail, common_type, error};
use headrace_functions::aggregate::is_aggregate;
use headrace_functions::{ColumnId, Expr, Registry};
use headrace_sql::ast::{self, FrameBound};
use headrace_transforms::window::{Bound, Folding, Frame, FrameUnits, WindowKind};

use super::Analyzer;
use super::aggregation::AggregateUse;
use super::stage::{Deferred, Stage};
use crate::plan::{Node, Sorting, Step, Window, WindowCall};

const WHOLE_PARTITION: Frame = Frame { units: FrameUnits::Rows, start: Bound::Unbounded, end: Bound::Unbounded };

#[derive(Clone, PartialEq)]
struct Ordering {
    partition_by: Vec<Expr>,
    order_by: Vec<(Expr, SortOrder)>,
}

#[derive(Clone)]
pub(super) struct WindowUse {
    pub text: String,
    pub result_type: DataType,
    ordering: Ordering,
    frame: Frame,
    kind: WindowKind,
    args: Vec<Expr>,
}

impl PartialEq for WindowUse {
    fn eq(&self, other: &WindowUse) -> bool {
        (&self.text, &self.ordering, &self.args, self.frame) == (&other.text, &other.ordering, &other.args, other.frame)
    }
}

impl Analyzer<'_> {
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
            let order = super::ordering::order_of(element)?;
            order_by
                .extend(self.resolve_list(std::slice::from_ref(&element.expr))?.into_iter().map(|key| (key, order)));
        }
        let ordering = Ordering { partition_by: self.resolve_list(&window.partition_by)?, order_by };
        let mut frame = self.frame(window.frame.as_ref(), &ordering)?;
        let name = function.name.to_ascii_lowercase().replace('_', "");
        let (kind, args, result_type) = match self.positional(&name, function)? {
            Some(positional) => positional,
            None if is_aggregate(&function.name) => {
                let may_be_empty = matches!(frame.start, Bound::Offset(by) if by > 0.0)
                    || matches!(frame.end, Bound::Offset(by) if by < 0.0);
                let aggregate = self.aggregate_use(function, whole, may_be_empty)?;
                self.over_frames(aggregate)?
            }
            None => {
                Registry::get().require(&function.name)?;
                bail!(BAD_ARGUMENTS, "{} is neither a window function nor an aggregate", function.name)
            }
        };
        if matches!(&*name, "lag" | "lead") {
            if window.frame.is_some() {
                bail!(BAD_ARGUMENTS, "The function {name} takes no frame: {name}InFrame does");
            }
            frame = WHOLE_PARTITION;
        }
        let is_whole = window.frame.is_none() || (frame.start, frame.end) == (Bound::Unbounded, Bound::Unbounded);
        if matches!(kind, WindowKind::Ntile(_) | WindowKind::PercentRank | WindowKind::CumeDist) && !is_whole {
            bail!(BAD_ARGUMENTS, "The frame of {} must be the whole partition", function.name);
        }
        let text = self.name_of(whole, &mut 0);
        Ok(self.defer(Deferred::Window(Box::new(WindowUse { text, result_type, ordering, frame, kind, args }))))
    }

    /// A window may build on one of the first `visible` named ones.
    fn with_base(&self, window: &ast::Window, visible: usize) -> Result<ast::Window> {
        let Some(name) = &window.base else { return Ok(window.clone()) };
        let named = &self.scope().windows[..visible];
        let position = named
            .iter()
            .position(|(own, _)| own == name)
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

    fn frame(&mut self, written: Option<&ast::Frame>, ordering: &Ordering) -> Result<Frame> {
        let Some(written) = written else {
            return Ok(Frame { units: FrameUnits::Range, start: Bound::Unbounded, end: Bound::Current });
        };
        let units = match written.units {
            ast::FrameUnits::Rows => FrameUnits::Rows,
            ast::FrameUnits::Range => FrameUnits::Range,
            ast::FrameUnits::Groups => FrameUnits::Groups,
        };
        let mut bound_of = |bound: &FrameBound| match bound {
            FrameBound::UnboundedPreceding => Ok((Bound::Unbounded, f64::NEG_INFINITY)),
            FrameBound::UnboundedFollowing => Ok((Bound::Unbounded, f64::INFINITY)),
            FrameBound::CurrentRow => Ok((Bound::Current, 0.0)),
            FrameBound::Preceding(offset) => {
                self.frame_offset(offset, units, ordering).map(|by| (Bound::Offset(-by), -by))
            }
            FrameBound::Following(offset) => {
                self.frame_offset(offset, units, ordering).map(|by| (Bound::Offset(by), by))
            }
        };
        let ((start, from), (end, to)) = (bound_of(&written.start)?, bound_of(&written.end)?);
        if from > to || from == f64::INFINITY || to == f64::NEG_INFINITY {
            bail!(BAD_ARGUMENTS, "The frame of the window ends before it starts");
        }
        Ok(Frame { units, start, end })
    }

    fn frame_offset(&mut self, offset: &ast::Expr, units: FrameUnits, ordering: &Ordering) -> Result<f64> {
        let key = match (units, &ordering.order_by[..]) {
            (FrameUnits::Range, [(key, _)]) => key.data_type().base().clone(),
            (FrameUnits::Range, _) => {
                bail!(BAD_ARGUMENTS, "A RANGE frame with an offset needs exactly one key in ORDER BY")
            }
            _ => DataType::UInt64,
        };
        if !(key.is_native_number() || key.is_date() || matches!(key, DataType::DateTime(_))) {
            bail!(NOT_IMPLEMENTED, "A RANGE frame with an offset is not implemented for {key}");
        }
        let constant = self.constant(offset, "The offset of a frame")?;
        let number = constant
            .constant_value()
            .and_then(|value| value.as_f64())
            .filter(|_| constant.data_type().base().is_native_number());
        let is_valid =
            |number: &f64| (0.0..f64::from(i32::MAX)).contains(number) && (key.is_float() || number.fract() == 0.0);
        number
            .filter(is_valid)
            .ok_or_else(|| error!(BAD_ARGUMENTS, "The offset of a frame must be a 32-bit number, not negative"))
    }

    /// The functions that exist only over windows. `name` is in lower case, without underscores.
    fn positional(
        &mut self,
        name: &str,
        function: &ast::Function,
    ) -> Result<Option<(WindowKind, Vec<Expr>, DataType)>> {
        let plain = |kind, result| Ok(Some((kind, Vec::new(), result)));
        match (name, &function.args[..]) {
            ("rownumber", _) => plain(WindowKind::RowNumber, DataType::UInt64),
            ("rank", _) => plain(WindowKind::Rank, DataType::UInt64),
            ("denserank", _) => plain(WindowKind::DenseRank, DataType::UInt64),
            ("percentrank", _) => plain(WindowKind::PercentRank, DataType::Float64),
            ("cumedist", _) => plain(WindowKind::CumeDist, DataType::Float64),
            ("ntile", [tiles]) => match self.constant_count(tiles, "The argument of ntile")? {
                0 => bail!(BAD_ARGUMENTS, "The argument of ntile must be above 0"),
                tiles => plain(WindowKind::Ntile(tiles), DataType::UInt64),
            },
            ("nthvalue", [value, position]) => {
                let (value, position) = (self.resolve(value)?, self.row_offset(position)?);
                Ok(Some((WindowKind::NthValue, vec![value.clone(), position], value.data_type().plain())))
            }
            ("lag" | "lead" | "laginframe" | "leadinframe", [value, rest @ ..]) if rest.len() <= 2 => {
                let value = self.resolve(value)?;
                let one = Expr::constant(&Value::Int(1), DataType::Int64);
                let offset = rest.first().map_or(Ok(one), |offset| self.row_offset(offset))?;
                let zero = Expr::constant(&value.data_type().default_value(), value.data_type().clone());
                let default = rest.get(1).map_or(Ok(zero), |default| self.resolve(default))?;
                let result = common_type(&[value.data_type().plain(), default.data_type().plain()])?;
                let args = vec![self.cast(&value, &result)?, offset, self.cast(&default, &result)?];
                Ok(Some((WindowKind::Shifted { forward: name.starts_with("lead") }, args, result)))
            }
            ("ntile" | "nthvalue" | "lag" | "lead" | "laginframe" | "leadinframe", args) => {
                bail!(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The function {} does not take {} arguments",
                    function.name,
                    args.len()
                )
            }
            _ => Ok(None),
        }
    }

    fn row_offset(&mut self, offset: &ast::Expr) -> Result<Expr> {
        let resolved = self.resolve(offset)?;
        if !resolved.data_type().without_low_cardinality().is_integer() {
            bail!(BAD_ARGUMENTS, "A number of rows must be an integer, not {}", resolved.data_type());
        }
        self.cast(&resolved, &DataType::Int64)
    }

    /// The common aggregates fold in linear time, however the frame slides.
    fn over_frames(
        &self,
        AggregateUse { call, bound, result_type, .. }: AggregateUse,
    ) -> Result<(WindowKind, Vec<Expr>, DataType)> {
        if !call.order_by.is_empty() {
            return Ok((WindowKind::Aggregate(bound.function), bound.args, result_type));
        }
        let (name, args) =
            (call.name.strip_suffix("OrNull").filter(|&name| name != "count").unwrap_or(&call.name), call.args);
        let like_result = |base: &DataType| if result_type.is_nullable() { base.make_nullable() } else { base.clone() };
        let sums_natively = matches!(
            result_type.base().number_kind(),
            Some(NumberKind::U64 | NumberKind::I64 | NumberKind::F64 | NumberKind::I128)
        );
        let (folding, arg_type) = match (name, args.first().map(|arg| arg.data_type().plain())) {
            ("count", None) => return Ok((WindowKind::Folded(Folding::Count), args, result_type)),
            (_, Some(arg)) if arg.is_null() => {
                return Ok((WindowKind::Aggregate(bound.function), bound.args, result_type));
            }
            ("count", Some(arg)) => (Folding::Count, arg),
            ("sum", Some(arg)) if sums_natively && arg.base().is_number() => {
                (Folding::Sum { checked: self.settings().check_sum_overflow }, like_result(result_type.base()))
            }
            ("avg", Some(arg)) if arg.base().is_native_number() => (Folding::Average, like_result(&DataType::Float64)),
            ("min", Some(arg)) if arg.base() == result_type.base() => (Folding::Min, result_type.clone()),
            ("max", Some(arg)) if arg.base() == result_type.base() => (Folding::Max, result_type.clone()),
            ("any" | "first_value", Some(arg)) if arg.base() == result_type.base() => {
                (Folding::First, result_type.clone())
            }
            ("anyLast" | "last_value", Some(arg)) if arg.base() == result_type.base() => {
                (Folding::Last, result_type.clone())
            }
            _ => return Ok((WindowKind::Aggregate(bound.function), bound.args, result_type)),
        };
        Ok((WindowKind::Folded(folding), vec![self.cast(&args[0], &arg_type)?], result_type))
    }

    /// Adds every waiting call that needs the same order as this one.
    pub(super) fn add_window(&mut self, stage: &mut Stage, window: &WindowUse) -> Result<()> {
        let alike = self.scope().deferred.iter().filter_map(|id| match &self.deferred[id] {
            Deferred::Window(other) if other.ordering == window.ordering && !stage.node.outputs.contains(id) => {
                Some((*id, other.clone()))
            }
            _ => None,
        });
        let alike: Vec<(ColumnId, Box<WindowUse>)> = alike.collect();
        let clause = std::mem::replace(&mut stage.clause, "another window function");
        stage.allows_windows = false;
        let mut calls = Vec::new();
        for (id, call) in alike {
            calls.push(WindowCall {
                id,
                args: self.materialize(stage, &call.args)?,
                kind: call.kind,
                frame: call.frame,
            });
        }
        let partition_by = self.materialize(stage, &window.ordering.partition_by)?;
        let (keys, orders): (Vec<Expr>, Vec<SortOrder>) = window.ordering.order_by.iter().cloned().unzip();
        let order_by: Vec<_> = self.materialize(stage, &keys)?.into_iter().zip(orders).collect();
        (stage.clause, stage.allows_windows) = (clause, true);
        let keys: Vec<_> =
            partition_by.iter().map(|&id| (id, SortOrder::ASCENDING)).chain(order_by.iter().copied()).collect();
        if !keys.is_empty() {
            stage.wrap(|node| Node::passing(Step::Sorting(Sorting { keys, ..Sorting::default() }), node));
        }
        stage.wrap(|node| Node::passing(Step::Window(Window { partition_by, order_by, calls }), node));
        Ok(())
    }
}
