//! What the values at one place of some JSON rows have in common.

use headrace_columns::time::TimeZone;
use headrace_columns::{CompactSort, DataType, Result, bail, modules};

use crate::input::guess::{Conventions, Guess};
use crate::input::kinds::Reading;
use crate::input::null_words::NullWords;
use crate::input::spelling::Spelling;
use headrace_columns::json::Cursor;

/// An object with more keys than this is a dictionary, and deeper values are no table's columns.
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
    /// With a bit for each of strings, truth values and numbers that were met.
    Scalar(Guess, u8),
    Array(Box<Shape>),
    Object(Members),
    /// The coordinates of GeoJSON, with their greatest depth. A point among polygons is wrapped in arrays to match.
    Coordinates(usize),
    /// Values of several shapes.
    Mixed,
    /// Objects with too many keys for a tuple.
    Dictionary,
}

#[derive(Default)]
pub(super) struct Members(pub Vec<(String, Shape)>, Variation);

/// Whether objects differ in their keys.
#[derive(Default)]
struct Variation {
    objects: usize,
    keys: usize,
}

impl Members {
    /// Takes in an object, or an array whose positions count as its keys.
    pub fn add(&mut self, cursor: &mut Cursor<'_>, place: Place<'_>) -> Result<()> {
        let is_object = cursor.eat(b'{');
        let mut scratch = Vec::new();
        let mut count = 0;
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
        self.1.objects += 1;
        self.1.keys += count;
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
    let mut depth = 0;
    let mut found = None;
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
                _ => Shape::Scalar(Guess::default(), 0),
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
                    *self = Shape::Dictionary;
                }
            }
            (Shape::Dictionary, Some(b'{')) => _ = cursor.value()?,
            (Shape::Coordinates(most), _) if let Some(depth) = depth_of_numbers(*cursor) => {
                *most = depth.max(*most);
                cursor.value()?;
            }
            (Shape::Scalar(guess, kinds), Some(first)) if !matches!(first, b'[' | b'{') => {
                let mut scratch = Vec::new();
                let (text, reading) = match first {
                    b'"' => (cursor.string(&mut scratch)?, Reading::Date),
                    _ => (cursor.literal()?, Reading::Literal),
                };
                if place.depth > 1 || !place.nulls.is_null_among_values(text) {
                    guess.add(text, reading, place.line, place.zone);
                    *kinds |= match first {
                        b'"' => 1,
                        b't' | b'f' => 2,
                        _ => 4,
                    };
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
        if let Shape::Scalar(guess, _) = self { Some(guess) } else { None }
    }

    /// Whether its values differ in their kinds, or its objects in their keys, at any depth.
    fn varies(&self) -> bool {
        match self {
            Shape::Unknown | Shape::Coordinates(_) => false,
            Shape::Scalar(_, kinds) => kinds.count_ones() > 1,
            Shape::Array(element) => element.varies(),
            Shape::Object(Members(members, Variation { objects, keys })) => {
                *keys != objects * members.len() || members.iter().any(|member| member.1.varies())
            }
            Shape::Mixed | Shape::Dictionary => true,
        }
    }

    /// For a value inside a column, where only the plain spelling is read. Given a type for them, objects that vary get it.
    pub fn data_type(&self, conventions: &Conventions, objects: Option<&DataType>) -> DataType {
        let as_json = |json: &DataType| {
            modules::Functions::require();
            json.clone()
        };
        match (self, objects) {
            (Shape::Scalar(guess, _), _) => match conventions.settle(guess, "", None) {
                Ok((data_type, Spelling::Plain)) => data_type,
                _ => DataType::String.make_nullable(),
            },
            (Shape::Coordinates(depth), _) => {
                (0..*depth).fold(DataType::Float64.make_nullable(), |inner, _| DataType::array(inner))
            }
            (Shape::Array(element), _) => match &**element {
                Shape::Mixed | Shape::Scalar(..) if element.varies() => DataType::array(DataType::dynamic()),
                element => DataType::array(element.data_type(conventions, objects)),
            },
            (Shape::Object(members), Some(json))
                if self.varies() || members.0.iter().all(|member| member.0.is_empty()) =>
            {
                as_json(json)
            }
            (Shape::Object(members), _)
                if !members.0.is_empty() && members.0.iter().all(|member| !member.0.is_empty()) =>
            {
                let mut sorted: Vec<_> = members.0.iter().collect();
                sorted.compact_sort_by(|a, b| a.0.cmp(&b.0));
                let (names, types) =
                    sorted.iter().map(|(name, shape)| (name.clone(), shape.data_type(conventions, objects))).unzip();
                DataType::named_tuple(names, types).make_nullable()
            }
            (Shape::Dictionary | Shape::Mixed, Some(json)) => as_json(json),
            (Shape::Unknown, _) => conventions.blank_type.clone(),
            _ => DataType::String.make_nullable(),
        }
    }
}
