//! The rows of a JSON file in pieces, with a check of how they end.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use headrace_columns::{Result, bail};

use super::envelope::{Member, members_after, which_array};
use super::layout::Layout;
use crate::input::Source;
use crate::input::bytes::{ByteStream, PIECE_BYTES, Rows};

pub(in crate::input) struct Pieces<'a> {
    pub stream: ByteStream,
    layout: &'a Layout,
    pub(super) has_ended: bool,
    /// Once the rows have ended, what their object has after them.
    pub(super) later_members: Vec<Member>,
}

impl<'a> Pieces<'a> {
    pub async fn new(source: &Source, layout: &'a Layout) -> Result<Pieces<'a>> {
        let mut stream = ByteStream::text(source)?;
        stream.skip(layout.start, PIECE_BYTES).await?;
        Ok(Pieces { stream, layout, has_ended: false, later_members: Vec::new() })
    }

    pub async fn next(&mut self) -> Result<Option<Rows>> {
        if self.has_ended {
            return Ok(None);
        }
        let layout = self.layout;
        let is_closed = AtomicBool::new(false);
        let cut = |text: &[u8]| match layout.whole_rows(text) {
            (end, true) => end + usize::from(!is_closed.swap(true, Relaxed)),
            (end, false) => end,
        };
        let mut rows = self.stream.next_rows(PIECE_BYTES, &cut).await?;
        self.has_ended = self.stream.is_at_end() || is_closed.load(Relaxed);
        if !self.has_ended || !layout.is_enclosed {
            return Ok(rows);
        }
        let closed = rows.as_mut().map(|rows| (layout.whole_rows(&rows.text), rows));
        let Some(((end, true), closed)) = closed else {
            bail!(
                INCORRECT_DATA,
                "The JSON array of rows is never closed: the file is cut short, or a bracket or quote is missing"
            )
        };
        let mut trailer = closed.text.split_off(end);
        while let Some(more) = self.stream.next_rows(PIECE_BYTES, &<[u8]>::len).await? {
            trailer.extend(more.text);
        }
        let later_members = match layout.is_wrapped {
            true => members_after(&trailer[1..]),
            false => trailer[1..].trim_ascii().is_empty().then(Vec::new),
        };
        let Some(later_members) = later_members else {
            bail!(INCORRECT_DATA, "The JSON goes on after its array of rows, or is cut short there");
        };
        if layout.is_sole_table && later_members.iter().any(Member::is_table) {
            return Err(which_array("several arrays of objects"));
        }
        if layout.keeps_members {
            self.later_members = later_members;
        }
        Ok(rows)
    }
}
