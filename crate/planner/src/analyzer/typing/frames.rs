//! The frame of a window.

use headrace_columns::sort::SortOrder;
use headrace_columns::{DataType, Result, bail, error};
use headrace_functions::{Expr, common_type_in};
use headrace_sql::ast::{self, FrameBound, FrameExclusion};
use headrace_transforms::window::{Bound, Exclusion, Frame, FrameUnits};

use super::Typer;

/// Offsets are kept as floats, which hold whole numbers up to this exactly.
const MAX_OFFSET: f64 = 9e15;

impl Typer<'_> {
    /// Also the key, the start and the end, if the bounds are computed for each row.
    pub(super) fn frame(
        &mut self,
        written: Option<&ast::Frame>,
        order_by: &[(Expr, SortOrder)],
    ) -> Result<(Frame, Vec<Expr>)> {
        let Some(written) = written else {
            let frame =
                Frame { units: FrameUnits::Range, start: Bound::Unbounded, end: Bound::Current, exclusion: None };
            return Ok((frame, Vec::new()));
        };
        let units = match written.units {
            ast::FrameUnits::Rows => FrameUnits::Rows,
            ast::FrameUnits::Range => FrameUnits::Range,
            ast::FrameUnits::Groups => FrameUnits::Groups,
        };
        let exclusion = written.exclusion.map(|exclusion| match exclusion {
            FrameExclusion::CurrentRow => Exclusion::CurrentRow,
            FrameExclusion::Group => Exclusion::Group,
            FrameExclusion::Ties => Exclusion::Ties,
        });
        let mut bounds = [Bound::Unbounded; 2];
        let mut edges = [None, None];
        let mut distances = [0.0; 2];
        for (end, bound) in [&written.start, &written.end].into_iter().enumerate() {
            (bounds[end], distances[end]) = match bound {
                FrameBound::UnboundedPreceding => (Bound::Unbounded, f64::NEG_INFINITY),
                FrameBound::UnboundedFollowing => (Bound::Unbounded, f64::INFINITY),
                FrameBound::CurrentRow => (Bound::Current, 0.0),
                FrameBound::Preceding(offset) | FrameBound::Following(offset) => {
                    let sign = if matches!(bound, FrameBound::Preceding(_)) { -1.0 } else { 1.0 };
                    let offset = self.constant(offset, "The offset of a frame")?;
                    edges[end] = self.range_edge(units, order_by, &offset, sign > 0.0)?;
                    match edges[end] {
                        Some(_) => (Bound::Computed, sign),
                        None => {
                            plain_offset(&offset, units, order_by).map(|by| (Bound::Offset(sign * by), sign * by))?
                        }
                    }
                }
            };
        }
        // Standard SQL takes `1 PRECEDING AND 2 PRECEDING` for an empty frame.
        let may_be_empty = self.settings().window_functions_use_nulls && distances[0] * distances[1] > 0.0;
        if (distances[0] > distances[1] && !may_be_empty)
            || distances[0] == f64::INFINITY
            || distances[1] == f64::NEG_INFINITY
        {
            bail!(BAD_ARGUMENTS, "The frame of the window ends before it starts");
        }
        let frame = Frame { units, start: bounds[0], end: bounds[1], exclusion };
        if edges.iter().all(Option::is_none) {
            return Ok((frame, Vec::new()));
        }
        let key = &order_by[0].0;
        let computed =
            [key.clone()].into_iter().chain(edges.map(|edge| edge.unwrap_or_else(|| key.clone()))).collect::<Vec<_>>();
        let common = common_type_in(&computed, self.settings())?;
        Ok((frame, computed.iter().map(|value| self.cast(value, &common)).collect::<Result<_>>()?))
    }

    /// The key that lies at the offset from a row's, unless the offset can simply be added to the key's bits.
    fn range_edge(
        &self,
        units: FrameUnits,
        order_by: &[(Expr, SortOrder)],
        offset: &Expr,
        follows: bool,
    ) -> Result<Option<Expr>> {
        let (key, order) = match (units, order_by) {
            (FrameUnits::Range, [(key, order)]) => (key, order),
            (FrameUnits::Range, _) => {
                bail!(BAD_ARGUMENTS, "A RANGE frame with an offset needs exactly one key in ORDER BY")
            }
            _ => return Ok(None),
        };
        let key_type = key.data_type().base();
        let offset_type = offset.data_type().base();
        let is_interval = offset_type.contains(&|part| matches!(part, DataType::Interval(_)));
        let has_plain_bits =
            key_type.is_native_number() || key_type.is_date() || matches!(key_type, DataType::DateTime(_));
        if has_plain_bits && !is_interval {
            return Ok(None);
        }
        if !(key_type.is_number() && offset_type.is_number()
            || key_type.is_temporal()
            || matches!(key_type, DataType::Interval(_)))
        {
            bail!(NOT_IMPLEMENTED, "A RANGE frame with an offset of {offset_type} is not implemented for {key_type}");
        }
        let parts = offset.constant_value().map(|value| value.as_list().map_or(vec![value.clone()], <[_]>::to_vec));
        if !parts.into_iter().flatten().all(|part| part.as_f64().is_some_and(|count| count >= 0.0)) {
            bail!(BAD_ARGUMENTS, "The offset of a frame must not be negative");
        }
        self.call(if follows != order.descending { "plus" } else { "minus" }, [key.clone(), offset.clone()]).map(Some)
    }
}

fn plain_offset(offset: &Expr, units: FrameUnits, order_by: &[(Expr, SortOrder)]) -> Result<f64> {
    let takes_fraction = units == FrameUnits::Range && order_by[0].0.data_type().base().is_float();
    let number = offset.constant_value().and_then(|value| value.as_f64());
    let is_valid = |number: &f64| (0.0..MAX_OFFSET).contains(number) && (takes_fraction || number.fract() == 0.0);
    let valid = if offset.data_type().base().is_native_number() { number.filter(is_valid) } else { None };
    valid.ok_or_else(|| {
        error!(BAD_ARGUMENTS, "The offset of a frame must be a number that suits its key, and not negative")
    })
}
