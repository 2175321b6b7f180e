//! Dynamic, Variant and JSON in the Native format. A column has a *prefix* before its values, which tells their types.

use headrace_columns::binary::{read_bytes, read_length, write_length};
use headrace_columns::dynamic::{check_packable, is_member, pack, split, unite};
use headrace_columns::json::{Entry, JsonReader, ObjectWriter};
use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Column, CompactSort, DataType, Error, JsonType, Result, Settings, StringBuilder, bail, error};
use headrace_functions::parse_type;

use super::{check_type, dictionaries_in, element_of, indices, read_offsets, read_string, read_u64, write_string};

const JSON_AS_TEXT: u64 = 1;
/// The version of Dynamic and of JSON that has no shared data.
const FLATTENED: u64 = 3;
const MAX_DEPTH: usize = 64;

fn index_width(count: usize) -> usize {
    [1, 2, 4].into_iter().find(|width| (count as u64) < 1 << (8 * width)).unwrap_or(8)
}

pub(super) fn write_column(data_type: &DataType, column: &Column, prefix: &mut Vec<u8>, out: &mut Vec<u8>) {
    match data_type {
        _ if !data_type.contains(&DataType::is_self_describing) => super::write_column(data_type, column, out),
        _ if data_type.is_dynamic() => {
            let groups = split(column);
            let (members, null, width) = match data_type.as_variant() {
                Some(members) => (members.to_vec(), u8::MAX.into(), 1),
                None => (
                    groups.iter().map(|group| group.data_type.clone()).collect(),
                    groups.len(),
                    index_width(groups.len()),
                ),
            };
            if data_type.as_variant().is_some() {
                prefix.extend(0u64.to_le_bytes());
            } else {
                prefix.extend(FLATTENED.to_le_bytes());
                write_length(members.len() as u64, prefix);
                members.iter().for_each(|member| write_string(member.to_string().as_bytes(), prefix));
            }
            let mut numbers = vec![null; column.len()];
            for group in &groups {
                let number = members.iter().position(|member| is_member(&group.data_type, member)).unwrap_or(null);
                group.rows.iter().for_each(|&row| numbers[row as usize] = number);
            }
            out.extend(numbers.iter().flat_map(|&number| (number as u64).to_le_bytes().into_iter().take(width)));
            for (number, member) in members.iter().enumerate() {
                let rows: Vec<u32> = (0..column.len() as u32).filter(|&row| numbers[row as usize] == number).collect();
                let pieces: Vec<_> =
                    split(&column.take(&rows)).into_iter().map(|group| (group.rows, group.values)).collect();
                write_column(&member.plain(), &unite(&pieces, rows.len(), &member.plain()).flat(), prefix, out);
            }
        }
        DataType::Nullable(inner) => {
            out.extend((0..column.len()).map(|row| u8::from(column.is_null_at(row))));
            write_column(inner, column.split_nulls().0, prefix, out);
        }
        DataType::Tuple(tuple) => tuple
            .elements
            .iter()
            .zip(column.as_tuple())
            .for_each(|(element_type, field)| write_column(element_type, field, prefix, out)),
        DataType::Json(_) => {
            prefix.extend(JSON_AS_TEXT.to_le_bytes());
            let writer = TextWriter::new(data_type, column, Style::Raw);
            let mut text = Vec::new();
            for row in 0..column.len() {
                text.clear();
                writer.write(row, &mut text);
                write_string(&text, out);
            }
        }
        _ => {
            out.extend(column.as_array().offsets[1..].iter().flat_map(|&end| u64::from(end).to_le_bytes()));
            write_column(&element_of(data_type), &column.as_array().values, prefix, out);
        }
    }
}

/// How the values of a column follow its prefix.
pub(super) enum Layout {
    Plain(DataType),
    Nullable(Box<Layout>),
    Array(Box<Layout>),
    Tuple(Vec<Layout>),
    /// A number of this width for each row, and then the values of each member. `None` is ClickHouse's shared one.
    Members(Vec<Option<(DataType, Layout)>>, usize),
    Text(JsonType),
    /// A column for each path, and then perhaps shared data.
    Paths {
        paths: Vec<(Vec<u8>, DataType, Layout)>,
        has_shared: bool,
    },
}

fn shared_data() -> Error {
    let setting = "output_format_native_use_flattened_dynamic_and_json_serialization";
    error!(
        NOT_IMPLEMENTED,
        "Reading the shared data of a Dynamic or JSON column is not implemented. Write it with {setting} = 1"
    )
}

fn read_names(input: &mut &[u8]) -> Result<Vec<Vec<u8>>> {
    (0..read_length(input)?).map(|_| read_string(input).map(Vec::from)).collect()
}

impl Layout {
    pub fn read(data_type: &DataType, input: &mut &[u8], settings: &Settings, depth: usize) -> Result<Layout> {
        if depth > MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "A type is nested more than {MAX_DEPTH} levels deep");
        }
        let inner = |data_type: &DataType, input: &mut &[u8]| Layout::read(data_type, input, settings, depth + 1);
        Ok(match data_type {
            _ if !data_type.contains(&DataType::is_self_describing) => {
                read_bytes(input, 8 * dictionaries_in(data_type))?;
                Layout::Plain(data_type.clone())
            }
            _ if data_type.is_dynamic() => {
                let version = if data_type.as_variant().is_some() { None } else { Some(read_u64(input)?) };
                if version == Some(1) {
                    read_length(input)?;
                }
                let mut members: Vec<Option<DataType>> =
                    data_type.as_variant().into_iter().flatten().cloned().map(Some).collect();
                if version.is_some() {
                    let mut names = read_names(input)?;
                    if version != Some(FLATTENED) {
                        names.push(b"SharedVariant".into());
                        names.compact_sort();
                    }
                    let named = |name: &Vec<u8>| {
                        (name != b"SharedVariant")
                            .then(|| parse_type(&String::from_utf8_lossy(name), settings))
                            .transpose()
                    };
                    members = names.iter().map(named).collect::<Result<_>>()?;
                }
                if version.is_some_and(|version| !(1..=FLATTENED).contains(&version))
                    || version != Some(FLATTENED) && read_u64(input)? != 0
                {
                    bail!(NOT_IMPLEMENTED, "This version of the Native format of {data_type} is not implemented");
                }
                members.iter().flatten().try_for_each(|member| check_type(member).and(check_packable(member)))?;
                let width = if version == Some(FLATTENED) { index_width(members.len()) } else { 1 };
                let with_layout = |member: Option<DataType>| {
                    member.map(|member_type| Ok((member_type.plain(), inner(&member_type, input)?))).transpose()
                };
                Layout::Members(members.into_iter().map(with_layout).collect::<Result<_>>()?, width)
            }
            DataType::Nullable(values_type) => Layout::Nullable(Box::new(inner(values_type, input)?)),
            DataType::Tuple(tuple) => Layout::Tuple(
                tuple.elements.iter().map(|element_type| inner(element_type, input)).collect::<Result<_>>()?,
            ),
            DataType::Json(json) => match read_u64(input)? {
                JSON_AS_TEXT => Layout::Text(JsonType::clone(json)),
                version @ (0 | 2 | FLATTENED) => {
                    if version == 0 {
                        read_length(input)?;
                    }
                    let typed =
                        json.typed_paths.iter().map(|(path, path_type)| (path.clone().into_bytes(), path_type.clone()));
                    let all = typed.chain(read_names(input)?.into_iter().map(|path| (path, json.dynamic())));
                    let paths = all
                        .map(|(path, path_type)| Ok((path, path_type.plain(), inner(&path_type, input)?)))
                        .collect::<Result<_>>()?;
                    Layout::Paths { paths, has_shared: version != FLATTENED }
                }
                _ => return Err(shared_data()),
            },
            _ => Layout::Array(Box::new(inner(&element_of(data_type), input)?)),
        })
    }

    pub fn read_column(&self, rows: u64, input: &mut &[u8]) -> Result<Column> {
        Ok(match self {
            Layout::Plain(data_type) => super::read_column(data_type, rows, input)?,
            Layout::Nullable(inner) => {
                let nulls: Vec<u8> = read_bytes(input, rows)?.iter().map(|&null| u8::from(null != 0)).collect();
                Column::nullable(nulls, inner.read_column(rows, input)?)
            }
            Layout::Array(element) => {
                let offsets = read_offsets(rows, input)?;
                let values = element.read_column(offsets[rows as usize].into(), input)?;
                Column::array(offsets, values)
            }
            Layout::Tuple(fields) => Column::tuple(
                fields.iter().map(|field| field.read_column(rows, input)).collect::<Result<_>>()?,
                rows as usize,
            ),
            Layout::Members(members, width) => {
                let mut rows_of = vec![Vec::new(); members.len()];
                for (number, row) in indices(read_bytes(input, rows.saturating_mul(*width as u64))?, *width).zip(0..) {
                    rows_of.get_mut(number as usize).into_iter().for_each(|rows| rows.push(row));
                }
                let mut pieces = Vec::new();
                for (member, rows) in
                    members.iter().zip(rows_of).filter(|(member, rows)| member.is_some() || !rows.is_empty())
                {
                    let (member_type, layout) = member.as_ref().ok_or_else(shared_data)?;
                    let values = layout.read_column(rows.len() as u64, input)?;
                    pieces.push((rows, pack(&values, member_type)));
                }
                unite(&pieces, rows as usize, &DataType::dynamic()).flat()
            }
            Layout::Text(json) => {
                let reader = JsonReader::new(json)?;
                let mut objects = StringBuilder::default();
                for _ in 0..rows {
                    // What lies under a NULL may be empty.
                    reader.write_text(
                        Some(read_string(input)?).filter(|text| !text.is_empty()).unwrap_or(b"{}"),
                        &mut objects.bytes,
                    )?;
                    objects.end_row();
                }
                objects.into()
            }
            Layout::Paths { paths, has_shared } => {
                let read = |(path, path_type, layout): &(Vec<u8>, DataType, Layout)| {
                    Ok((path.clone(), pack(&layout.read_column(rows, input)?, path_type)))
                };
                let mut columns: Vec<(Vec<u8>, Column)> = paths.iter().map(read).collect::<Result<_>>()?;
                if *has_shared && read_offsets(rows, input)?.last() != Some(&0) {
                    return Err(shared_data());
                }
                columns.compact_sort_by(|a, b| a.0.cmp(&b.0));
                let mut writer = ObjectWriter::default();
                let mut objects = StringBuilder::default();
                for row in 0..rows as usize {
                    for (path, packed) in columns.iter().filter(|(_, packed)| !packed.is_null_at(row)) {
                        writer.push(Entry { path, value: packed.split_nulls().0.string_at(row) }, &mut objects.bytes);
                    }
                    writer.end_object(&mut objects.bytes);
                    objects.end_row();
                }
                objects.into()
            }
        })
    }
}
