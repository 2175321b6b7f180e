//! Which field of a row belongs to which column, as the file's heading says.

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{ColumnBuilder, Field, Result, bail};

use super::splitter::{Cell, Splitter};
use super::{Heading, ReadOptions};
use crate::names::leaves;

pub(super) struct Layout {
    pub separator: u8,
    /// For each field of a row, its position among the schema's leaves, if it is there.
    pub leaf_of_field: Vec<Option<usize>>,
}

impl Layout {
    /// Moves the splitter past the heading.
    pub fn from_heading(splitter: &mut Splitter<'_>, options: &ReadOptions) -> Result<Layout> {
        let fields: Vec<Field> = options.schema.iter().flat_map(|field| leaves(field, splitter.dialect)).collect();
        // A first row that is malformed is reported by the parser, with its line.
        let first_row = splitter.clone().row().unwrap_or_default();
        let names: Vec<String> = first_row.iter().map(Cell::string).collect();
        let by_name: Vec<_> = names.iter().map(|name| fields.iter().position(|field| field.name == *name)).collect();
        let has_every_column = (0..fields.len()).all(|leaf| by_name.contains(&Some(leaf)));
        let has_only_columns = by_name.iter().all(Option::is_some);
        let (heading_rows, is_named) = match options.format.heading {
            Heading::Inferred(rows) => (rows, false),
            Heading::Named(rows) => (rows, true),
            _ if has_every_column || has_only_columns && !names.is_empty() => {
                let mut ahead = splitter.clone();
                let types = ahead.row().and_then(|_| ahead.row()).unwrap_or_default();
                let is_type = |(cell, leaf): (&Cell<'_>, &Option<usize>)| {
                    leaf.is_none_or(|leaf| cell.string() == fields[leaf].data_type.to_string())
                };
                (1 + usize::from(types.len() == names.len() && types.iter().zip(&by_name).all(is_type)), true)
            }
            Heading::Likely if by_name.iter().any(Option::is_some) || cannot_be_data(&names, &fields) => (1, true),
            _ => (0, false),
        };
        let is_repeated = |(index, leaf): (usize, &Option<usize>)| leaf.is_some() && by_name[..index].contains(leaf);
        if is_named && (!has_every_column && !has_only_columns || by_name.iter().enumerate().any(is_repeated)) {
            let columns: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
            let (names, columns) = (names.join(", "), columns.join(", "));
            bail!(INCORRECT_DATA, "The names in the header ({names}) do not match the columns ({columns})");
        }
        for _ in 0..heading_rows {
            splitter.row()?;
        }
        let leaf_of_field = if is_named { by_name } else { (0..fields.len()).map(Some).collect() };
        Ok(Layout { separator: splitter.separator, leaf_of_field })
    }
}

/// Whether the row is all words, and one of them stands where the column takes none.
fn cannot_be_data(row: &[String], fields: &[Field]) -> bool {
    let is_refused = |(text, field): (&String, &Field)| {
        let parser = TextParser::new(&field.data_type, Strictness::Cast);
        !parser.try_parse(text.as_bytes(), &mut ColumnBuilder::new(&field.data_type))
    };
    row.iter().all(|text| text.starts_with(char::is_alphabetic)) && row.iter().zip(fields).any(is_refused)
}
