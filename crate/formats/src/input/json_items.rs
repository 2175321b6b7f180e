//! Reading the items of small JSON arrays and objects, such as a header or the value of a setting.

use headrace_columns::Result;
use headrace_columns::json::Cursor;

pub(super) fn string(cursor: &mut Cursor<'_>) -> Option<String> {
    cursor.string(&mut Vec::new()).ok().map(|text| String::from_utf8_lossy(text).into_owned())
}

/// Calls `visit` at each item of an array or object, with its key.
pub(super) fn each_item<'a>(cursor: &mut Cursor<'a>, visit: &mut dyn FnMut(String, Cursor<'a>)) -> Result<()> {
    let is_object = cursor.eat(b'{');
    let mut is_first = true;
    if !is_object && !cursor.eat(b'[') {
        return Err(cursor.unexpected("an object or an array"));
    }
    while cursor.has_item(std::mem::take(&mut is_first), if is_object { b'}' } else { b']' })? {
        let key = if is_object { String::from_utf8_lossy(cursor.key(&mut Vec::new())?).into() } else { String::new() };
        cursor.peek();
        visit(key, *cursor);
        cursor.value()?;
    }
    Ok(())
}

/// The items of an array that holds only strings.
pub(super) fn strings(cursor: &mut Cursor<'_>) -> Option<Vec<String>> {
    let mut items = Vec::new();
    each_item(cursor, &mut |_, mut item| items.push(string(&mut item))).ok()?;
    items.into_iter().collect()
}

/// The items of a JSON array of strings.
pub(super) fn parse_strings(text: &str) -> Option<Vec<String>> {
    let mut cursor = Cursor(text.as_bytes());
    let strings = strings(&mut cursor)?;
    let is_whole_array = text.trim_start().starts_with('[') && cursor.peek().is_none();
    is_whole_array.then_some(strings)
}
