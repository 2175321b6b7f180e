//! What a function means, for those who reason about expressions without running them.

use std::cmp::Ordering;

/// It is declared with [`Definition::role`](super::Definition::role), and holds for every call under that name, also
/// for one that still waits for a subquery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Conjunction,
    Disjunction,
    Negation,
    /// NULL if either side is.
    Comparison(Relation),
    /// Equality, where NULL equals NULL.
    NullSafeEquality,
    /// Whether the first argument is in the set that the second lists. NULL is in no set.
    Membership {
        is_negated: bool,
    },
    NullTest {
        is_negated: bool,
    },
    /// Whether a text fits a pattern, or has a prefix or a suffix.
    PatternTest {
        is_negated: bool,
    },
    /// Whether the array has an element that equals the second argument.
    HasElement,
    /// The first argument in the call's type. Integers wrap.
    Cast,
    /// A sum or a difference. Integers wrap or fail.
    Additive,
    /// The packed value at the path that its constant second argument names, in a JSON object.
    JsonPath {
        gives_objects: bool,
    },
    /// The name of a table, as its first argument, stands for the table's row.
    TakesRow,
    /// An aggregate: the exact number of distinct values.
    CountDistinct,
    /// An aggregate: the sum.
    Sum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
}

impl Relation {
    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        // A bit each for less, equal and greater.
        const ACCEPTED: [u8; 6] = [0b010, 0b101, 0b001, 0b100, 0b011, 0b110];
        ACCEPTED[self as usize] >> (order as i8 + 1) & 1 == 1
    }

    /// The relation that holds with the sides exchanged.
    pub fn mirrored(self) -> Relation {
        use Relation::*;
        [Equal, NotEqual, Greater, Less, GreaterOrEqual, LessOrEqual][self as usize]
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Relation::Equal | Relation::NotEqual)
    }
}
