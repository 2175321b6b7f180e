//! What the values at one place of some JSON rows have in common.

use headrace_columns::time::TimeZone;
use headrace_columns::{DataType, Result, bail};

use super::cursor::Cursor;
use crate::input::guess::{Guess, Habits, Reading};
use crate::input::null_words::NullWords;
use crate::input::spelling::Spelling;

/// An object with more keys than this is a dictionary, and deeper values are no table's columns. Both stay JSON text.
const MOST_KEYS: usize = 256;
const MOST_DEPTH: usize = 16;
/// Finding a key takes time in the number of keys.
const MOST_COLUMNS: usize = 10_000;

pub(super) const COORDINATES: &str = "coordinates";

#[derive(Default)]
pub(super) enum Shape {
    /// Only nulls so far.
    #[default]
    Unknown,
    Scalar(Guess),
    Array(Box<Shape>),
    Object(Members),
    /// The coordinates of GeoJSON, with their greatest depth. A point among polygons is wrapped in arrays to match.
    Coordinates(usize),
    /// Values of several shapes, which are kept as JSON text.
    Mixed,
}

#[derive(Default)]
pub(super) struct Members(pub Vec<(String, Shape)>);

impl Members {
    /// Takes in an object, or an array whose positions count as its keys.
    pub fn add(&mut self, cursor: &mut Cursor<'_>, place: Place<'_>) -> Result<()> {
        let (is_object, mut scratch, mut count) = (cursor.eat(b'{'), Vec::new(), 0);
        if !is_object && !cursor.eat(b'[') {
            return Err(cursor.unexpected("an object or an array"));
        }
        while cursor.has_item(count == 0, if is_object { b'}' } else { b']' })? {
            let key = if is_object { cursor.key(&mut scratch)? } else { &[] };
            if place.depth > 0 && self.0.len() > MOST_KEYS {
                cursor.value()?;
                count += 1;
                continue;
            }
            if self.0.len() > MOST_COLUMNS {
                bail!(TOO_MANY_COLUMNS, "The rows of the JSON have more than {MOST_COLUMNS} different keys");
            }
            let is_at = |at: &usize| self.0.get(*at).is_some_and(|member| member.0.as_bytes() == key);
            let known = Some(count).filter(is_at).or_else(|| (0..self.0.len()).find(|at| is_object && is_at(at)));
            let at = known.unwrap_or_else(|| {
                self.0.push((String::from_utf8_lossy(key).into_owned(), Shape::Unknown));
                self.0.len() - 1
            });
            if place.is_lenient
                && key == COORDINATES.as_bytes()
                && matches!(self.0[at].1, Shape::Unknown)
                && depth_of_numbers(*cursor).is_some()
            {
                self.0[at].1 = Shape::Coordinates(1);
            }
            self.0[at].1.add(cursor, Place { depth: place.depth + 1, ..place })?;
            count += 1;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub line: u64,
    pub depth: usize,
    pub zone: &'a TimeZone,
    pub nulls: &'a NullWords,
    pub is_lenient: bool,
}

/// How deep the numbers lie in an array that has nothing else, and all at one depth.
fn depth_of_numbers(mut cursor: Cursor<'_>) -> Option<usize> {
    let (mut depth, mut found) = (0, None);
    for byte in cursor.value().ok().filter(|text| text.starts_with(b"["))? {
        match byte {
            b'[' if depth < MOST_DEPTH => depth += 1,
            b']' => depth -= 1,
            b'0'..=b'9' if *found.get_or_insert(depth) == depth => {}
            b'-' | b'+' | b'.' | b'e' | b'E' | b',' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => return None,
        }
    }
    Some(found.unwrap_or(1))
}

impl Shape {
    fn add(&mut self, cursor: &mut Cursor<'_>, place: Place<'_>) -> Result<()> {
        let next = cursor.peek();
        if next == Some(b'n') {
            return cursor.literal().map(drop);
        }
        if matches!(self, Shape::Unknown) && place.depth < MOST_DEPTH {
            *self = match next {
                Some(b'[') => Shape::Array(Box::default()),
                Some(b'{') => Shape::Object(Members::default()),
                _ => Shape::Scalar(Guess::default()),
            };
        }
        match (&mut *self, next) {
            (Shape::Array(element), Some(b'[')) => {
                let mut is_first = cursor.eat(b'[');
                while cursor.has_item(std::mem::take(&mut is_first), b']')? {
                    element.add(cursor, Place { depth: place.depth + 1, ..place })?;
                }
            }
            (Shape::Object(members), Some(b'{')) => {
                members.add(cursor, place)?;
                if members.0.len() > MOST_KEYS {
                    *self = Shape::Mixed;
                }
            }
            (Shape::Coordinates(most), _) if let Some(depth) = depth_of_numbers(*cursor) => {
                *most = depth.max(*most);
                cursor.value()?;
            }
            (Shape::Scalar(guess), Some(first)) if !matches!(first, b'[' | b'{') => {
                let mut scratch = Vec::new();
                let (text, reading) = match first {
                    b'"' => (cursor.string(&mut scratch)?, Reading::Date),
                    _ => (cursor.literal()?, Reading::Literal),
                };
                if place.depth > 1 || !place.nulls.is_null_among_values(text) {
                    guess.add(text, reading, place.line, place.zone);
                }
            }
            _ => {
                *self = Shape::Mixed;
                cursor.value()?;
            }
        }
        Ok(())
    }

    pub fn guess(&self) -> Option<&Guess> {
        if let Shape::Scalar(guess) = self { Some(guess) } else { None }
    }

    /// For a value inside a column, where only the plain spelling is read.
    pub fn data_type(&self, habits: &Habits) -> DataType {
        match self {
            Shape::Scalar(guess) => match habits.settle(guess, "", None) {
                Ok((data_type, Spelling::Plain)) => data_type,
                _ => DataType::String.make_nullable(),
            },
            Shape::Coordinates(depth) => {
                (0..*depth).fold(DataType::Float64.make_nullable(), |inner, _| DataType::array(inner))
            }
            Shape::Array(element) => DataType::array(element.data_type(habits)),
            Shape::Object(members) if !members.0.is_empty() && members.0.iter().all(|member| !member.0.is_empty()) => {
                let mut sorted: Vec<_> = members.0.iter().collect();
                sorted.sort_unstable_by_key(|member| &member.0);
                let (names, types) = sorted.iter().map(|(name, shape)| (name.clone(), shape.data_type(habits))).unzip();
                DataType::named_tuple(names, types).make_nullable()
            }
            Shape::Unknown => habits.blank_type.clone(),
            _ => DataType::String.make_nullable(),
        }
    }
}
