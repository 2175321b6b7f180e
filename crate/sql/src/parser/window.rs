//! Window definitions and their frames.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

impl Parser<'_> {
    pub(super) fn named_window(&mut self) -> Result<(String, Window)> {
        let name = self.name()?;
        self.expect_keywords("AS")?;
        Ok((name, self.window()?))
    }

    pub(super) fn window(&mut self) -> Result<Window> {
        self.expect(&Token::LParen)?;
        let has_base = self.is_word(0) && !is_one_of(self.text(0), "PARTITION ORDER ROWS RANGE GROUPS");
        let base = if has_base { Some(self.name()?) } else { None };
        let partition_by = self.after("PARTITION BY", Self::aliased_exprs)?.unwrap_or_default();
        let order_by = self.after("ORDER BY", Self::order_by_elements)?.unwrap_or_default();
        let units = [("ROWS", FrameUnits::Rows), ("RANGE", FrameUnits::Range), ("GROUPS", FrameUnits::Groups)];
        let frame = self.choice(&units).map(|units| self.frame(units)).transpose()?;
        self.expect(&Token::RParen)?;
        Ok(Window { base, partition_by, order_by, frame })
    }

    fn frame(&mut self, units: FrameUnits) -> Result<Frame> {
        let span = self.span();
        let has_end = self.keywords("BETWEEN");
        let start = self.frame_bound()?;
        let mut end = FrameBound::CurrentRow;
        if has_end {
            self.expect_keywords("AND")?;
            end = self.frame_bound()?;
        }
        if matches!(start, FrameBound::UnboundedFollowing) || matches!(end, FrameBound::UnboundedPreceding) {
            let error =
                error!(BAD_ARGUMENTS, "A frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING");
            return Err(error.at(self.since(span)));
        }
        let exclusions = [
            ("EXCLUDE CURRENT ROW", Some(FrameExclusion::CurrentRow)),
            ("EXCLUDE GROUP", Some(FrameExclusion::Group)),
            ("EXCLUDE TIES", Some(FrameExclusion::Ties)),
            ("EXCLUDE NO OTHERS", None),
        ];
        Ok(Frame { units, start, end, exclusion: self.choice(&exclusions).flatten() })
    }

    fn frame_bound(&mut self) -> Result<FrameBound> {
        if self.keywords("CURRENT ROW") {
            return Ok(FrameBound::CurrentRow);
        }
        let offset = if self.keywords("UNBOUNDED") { None } else { Some(self.bound()?) };
        match self.choice(&[("PRECEDING", true), ("FOLLOWING", false)]) {
            Some(true) => Ok(offset.map_or(FrameBound::UnboundedPreceding, FrameBound::Preceding)),
            Some(false) => Ok(offset.map_or(FrameBound::UnboundedFollowing, FrameBound::Following)),
            None => Err(self.expected("PRECEDING or FOLLOWING")),
        }
    }
}
