//! The rows that each frame of a window holds.

use std::ops::Range;

/// The frame of each row. An exclusion cuts it into pieces, which lie in order.
#[derive(Clone, Default)]
pub struct Frames {
    pub pieces: Vec<Vec<Range<u32>>>,
}

impl Frames {
    pub fn len(&self) -> usize {
        self.pieces[0].len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn of(&self, row: usize) -> impl DoubleEndedIterator<Item = Range<u32>> {
        self.pieces.iter().map(move |piece| piece[row].clone())
    }
}
