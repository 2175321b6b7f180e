//! The members that an object has beside its array of rows. Each becomes a column that has its value in every row.

use headrace_columns::{Error, Field, Result, error};

use super::shape::{Members, Place};
use crate::column_names::distinct_names;
use crate::input::guess::Conventions;
use crate::input::matching::positions;
use crate::input::null_words::NullWords;
use crate::input::spelling::Spelling;
use crate::input::{Note, NoteKind, Source};
use headrace_columns::json::Cursor;

/// The most bytes of members that are repeated in every row. More is a document of its own, and not worth the copies.
const MOST_REPEATED_BYTES: usize = 4 << 10;

#[derive(Clone)]
pub(super) struct Member {
    pub key: String,
    pub value: Vec<u8>,
}

impl Member {
    pub fn is_table(&self) -> bool {
        let mut value = Cursor(&self.value);
        value.eat(b'[') && value.eat(b'{')
    }

    /// It says only that the rows are GeoJSON, which each of them says too.
    pub fn is_geojson_marker(&self) -> bool {
        self.key == "type" && self.value == b"\"FeatureCollection\""
    }
}

/// A column whose value, as JSON, is the same in every row.
pub(super) struct Constant {
    pub column: usize,
    pub value: Vec<u8>,
}

/// The members in the text from after the array's `]` to the end of the object. `None` if it is malformed.
pub(super) fn members_after(text: &[u8]) -> Option<Vec<Member>> {
    let mut cursor = Cursor(text);
    let mut members = Vec::new();
    while cursor.has_item(false, b'}').ok()? {
        let key = String::from_utf8_lossy(cursor.key(&mut Vec::new()).ok()?).into_owned();
        members.push(Member { key, value: cursor.value().ok()?.to_vec() });
    }
    members.retain(|member| !member.is_geojson_marker());
    cursor.peek().is_none().then_some(members)
}

pub(super) fn which_array(what: &str) -> Error {
    error!(
        CANNOT_EXTRACT_TABLE_STRUCTURE,
        "The JSON has {what}. Name the array to read with the setting input_format_json_rows_key, or set the option \
         `format` to 'JSONEachRow' to read all as one row"
    )
}

/// The columns of a table, as far as they are settled.
pub(super) struct Settled<'a> {
    pub fields: &'a mut Vec<Field>,
    /// For each, its spelling and whether its type is inferred.
    pub readings: &'a mut Vec<(Spelling, bool)>,
    /// The positions of the columns that the rows themselves have.
    pub taken: &'a [Option<usize>],
}

/// Adds a column for each member, or finds it among given ones. A note lists the members that have none.
pub(super) fn add_columns(
    members: &[Member],
    settled: Settled<'_>,
    source: &Source,
) -> Result<(Vec<Constant>, Option<Note>)> {
    let Settled { fields, readings, taken } = settled;
    let mut constants = Vec::new();
    let mut left_out = Vec::new();
    let is_wanted = source.settings.input_format_json_rows_key.is_empty();
    let is_inferred = is_wanted && source.columns.given().is_none();
    if is_inferred && members.iter().map(|member| member.value.len()).sum::<usize>() > MOST_REPEATED_BYTES {
        return Err(which_array("much else beside its array of rows"));
    }
    for Member { key, value } in members {
        let column = if is_inferred {
            let names = distinct_names(fields.iter().map(|field| field.name.clone()).chain([key.clone()]));
            let name = &names[fields.len()];
            let mut shapes = Members::default();
            let place = Place {
                line: 1,
                depth: 0,
                zone: &source.settings.session_timezone,
                nulls: &NullWords::default(),
                is_lenient: true,
            };
            shapes.add(&mut Cursor(&[b"[", &value[..], b"]"].concat()), place)?;
            let hints = source.hints()?;
            let hint = hints.position(name).map(|at| hints[at].data_type.clone());
            readings.push((Spelling::Plain, hint.is_none()));
            fields.push(Field::new(
                name,
                hint.unwrap_or_else(|| shapes.0[0].1.data_type(&Conventions::new(&[], source), None)),
            ));
            Some(fields.len() - 1)
        } else {
            let is_free =
                |&at: &usize| !taken.contains(&Some(at)) && constants.iter().all(|other: &Constant| other.column != at);
            if is_wanted { positions(std::slice::from_ref(key), fields)[0].filter(is_free) } else { None }
        };
        match column {
            Some(column) => constants.push(Constant { column, value: value.clone() }),
            None => left_out.push(&key[..]),
        }
    }
    let message = format!("These members beside the rows were left out: {}", left_out.join(", "));
    Ok((constants, (!left_out.is_empty()).then_some(Note { kind: NoteKind::Members, line: 1, column: None, message })))
}
