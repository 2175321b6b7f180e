//! Where the rows of a JSON file are: one after another, in an array, or in an array inside an object.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::parse_type;

use super::envelope::Member;
use crate::input::Source;
use crate::input::bytes::{ByteStream, PIECE_BYTES};
use crate::input::json_items::{each_item, string, strings};
use headrace_columns::json::Cursor;

#[derive(Default)]
pub(in crate::input) struct Layout {
    /// Where the first row starts in the text.
    pub start: usize,
    /// The rows are arrays.
    pub is_compact: bool,
    /// The rows are in an array, and so end at its `]`.
    pub is_enclosed: bool,
    /// That array is a member of an object.
    pub is_wrapped: bool,
    /// That array was chosen because it is the only array of objects in the head of the file.
    pub is_sole_table: bool,
    /// The other members of that object are data, unlike those that ClickHouse describes a result with.
    pub keeps_members: bool,
    /// The members that come before the rows.
    pub(super) members: Vec<Member>,
    /// Each row has a line of its own.
    pub is_lines: bool,
    pub names: Option<Vec<String>>,
    pub types: Option<Vec<DataType>>,
}

/// As many members of an object as the text has the start of.
fn members_of(mut object: Cursor<'_>) -> Vec<(String, Cursor<'_>)> {
    let mut members = Vec::new();
    _ = each_item(&mut object, &mut |key, value| members.push((key, value)));
    members
}

/// The first byte of the array's first item.
fn first_item(mut cursor: Cursor<'_>) -> Option<u8> {
    cursor.eat(b'[').then(|| cursor.peek())?
}

/// The names and types under `meta`, as ClickHouse writes them.
fn described(mut meta: Cursor<'_>) -> Option<(Vec<String>, Vec<String>)> {
    let mut columns = Vec::new();
    each_item(&mut meta, &mut |_, mut column| {
        let mut name = None;
        let mut data_type = None;
        _ = each_item(&mut column, &mut |key, mut value| match &key[..] {
            "name" => name = string(&mut value),
            "type" => data_type = string(&mut value),
            _ => {}
        });
        columns.push(name.zip(data_type));
    })
    .ok()?;
    columns.into_iter().collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).map(|all| all.into_iter().unzip())
}

impl Layout {
    /// `is_compact` is what the format's name says, if it says anything.
    pub async fn find(
        source: &Source,
        is_document: bool,
        is_compact: Option<bool>,
        header_rows: usize,
    ) -> Result<Layout> {
        let rows_key = &source.settings.input_format_json_rows_key;
        let (mut text, mut is_all) = ByteStream::text(source)?.head(PIECE_BYTES / 2).await?;
        while !(rows_key.is_empty() || is_all || members_of(Cursor(&text)).iter().any(|member| member.0 == *rows_key)) {
            (text, is_all) = ByteStream::text(source)?.head(text.len() * 4).await?;
        }
        let mut cursor = Cursor(&text);
        let mut layout = Layout::default();
        let types_of = |names: &[String]| names.iter().map(|name| parse_type(name, &source.settings).ok()).collect();
        let mut after_first = cursor;
        let first = after_first.value().ok();
        let is_alone = first.map_or(!is_all, |_| after_first.peek().is_none());
        if cursor.peek() == Some(b'{') && is_document && is_alone {
            let members = members_of(cursor);
            let member = |name: &str| members.iter().find(|member| member.0 == name).map(|member| member.1);
            let meta = member("meta").and_then(described);
            let holds_rows = |value: &Cursor<'_>| matches!(first_item(*value), Some(b'{' | b'[' | b']'));
            let mut tables = members.iter().map(|member| member.1).filter(|value| first_item(*value) == Some(b'{'));
            let only_table = match (tables.next(), tables.next()) {
                (Some(table), None) if source.format.is_none() => Some(table),
                _ => None,
            };
            let is_one_row = source
                .columns
                .given()
                .is_some_and(|header| members.iter().all(|member| header.position(&member.0).is_some()));
            let rows = match member(rows_key).filter(holds_rows) {
                _ if rows_key.is_empty() && is_one_row => None,
                _ if rows_key.is_empty() => member("data").filter(holds_rows).or(only_table),
                None => bail!(BAD_ARGUMENTS, "The JSON has no array of rows under the key {rows_key}"),
                named => named,
            };
            if let Some(rows) = rows {
                (cursor, layout.is_wrapped) = (rows, true);
                layout.is_sole_table = rows_key.is_empty() && member("data").filter(holds_rows).is_none();
                layout.keeps_members = source.is_lenient() && meta.is_none();
                let before = members.iter().filter(|member| layout.keeps_members && member.1.0.len() > rows.0.len());
                let member_of = |(key, value): &(String, Cursor<'_>)| {
                    Some(Member { key: key.clone(), value: { *value }.value().ok()?.to_vec() })
                };
                layout.members = before.filter_map(member_of).filter(|member| !member.is_geojson_marker()).collect();
                (layout.names, layout.types) =
                    meta.map_or((None, None), |(names, types)| (Some(names), types_of(&types)));
            }
        }
        let is_array_of_rows = match (first_item(cursor), is_compact) {
            _ if layout.is_wrapped => true,
            (Some(_), Some(false)) => true,
            (Some(_), Some(true)) => is_document && is_alone,
            (first, _) => {
                matches!(first, Some(b'{' | b'[' | b']'))
                    && (is_alone || first == Some(b'{') && after_first.peek() != Some(b'['))
            }
        };
        if !is_array_of_rows && is_alone && source.format.is_none() && is_document && first_item(cursor).is_some() {
            bail!(INCORRECT_DATA, "The JSON is an array of plain values, and rows must be objects or arrays");
        }
        layout.is_enclosed = is_array_of_rows && cursor.eat(b'[');
        layout.is_compact = match cursor.peek() {
            Some(first @ (b'[' | b'{')) => first == b'[',
            Some(b']') | None => is_compact.unwrap_or(false),
            _ => return Err(cursor.unexpected("a row, as an object or an array,")),
        };
        let mut ahead = cursor;
        let is_on_a_line = ahead.value().is_ok_and(|row| !row.contains(&b'\n'));
        let gap = ahead.0.iter().take_while(|byte| byte.is_ascii_whitespace());
        layout.is_lines = !layout.is_enclosed && is_on_a_line && gap.into_iter().any(|&byte| byte == b'\n');
        if layout.is_compact && layout.names.is_none() {
            layout.take_heading(&mut cursor, source, header_rows, &types_of)?;
        }
        layout.start = text.len() - cursor.0.len();
        Ok(layout)
    }

    fn take_heading(
        &mut self,
        cursor: &mut Cursor<'_>,
        source: &Source,
        header_rows: usize,
        types_of: &dyn Fn(&[String]) -> Option<Vec<DataType>>,
    ) -> Result<()> {
        let mut ahead = *cursor;
        let names = strings(&mut ahead);
        ahead.has_row();
        let after_names = ahead;
        let second = strings(&mut ahead);
        let is_given = |name: &String| source.columns.given().is_some_and(|header| header.position(name).is_some());
        let has_names = match (source.settings.input_format_header.as_str(), &names) {
            ("auto", _) if header_rows > 0 => true,
            ("auto", Some(names)) if source.format.is_none() => {
                names.iter().any(is_given) || second.is_none() && after_names.0.starts_with(b"[")
            }
            (said, _) => said == "true",
        };
        if !has_names || cursor.0.is_empty() {
            return Ok(());
        }
        let Some(names) = names else { bail!(INCORRECT_DATA, "The first row is not an array of names") };
        *cursor = after_names;
        if header_rows == 2 {
            self.types = second.as_deref().and_then(types_of).filter(|types| types.len() == names.len());
            if self.types.is_none() {
                bail!(INCORRECT_DATA, "The second row does not have a type for each column");
            }
            *cursor = ahead;
        }
        self.names = Some(names);
        Ok(())
    }

    /// The length of the whole rows at the start of a text that goes on, and whether the array's `]` follows them.
    pub fn whole_rows(&self, text: &[u8]) -> (usize, bool) {
        if self.is_lines {
            let opener: &[u8] = if self.is_compact { b"\n[" } else { b"\n{" };
            if let Some(end) = memchr::memmem::rfind(text, opener) {
                return (end + 1, false);
            }
        }
        let mut cursor = Cursor(text);
        let mut end = 0;
        while cursor.has_row() {
            let mut ahead = cursor;
            match (ahead.value(), cursor.0[0]) {
                (Ok(_), b'{' | b'[') => (cursor, end) = (ahead, text.len() - ahead.0.len()),
                (Err(_), b'{' | b'[' | b'"') => return (end, false),
                // It is no row, which the parser will say.
                (Ok(_), _) => cursor = ahead,
                (Err(_), _) => cursor.0 = &cursor.0[1..],
            }
        }
        if cursor.0.is_empty() || !self.is_enclosed { (end, false) } else { (text.len() - cursor.0.len(), true) }
    }
}
