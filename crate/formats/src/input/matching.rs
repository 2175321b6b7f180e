//! The names of a file's columns, and which wanted column each stands for.

use headrace_columns::{Error, Field, Result, error};

use super::Columns;

/// For each name, its position among the fields. Letter case counts only where it tells two columns apart.
pub(super) fn positions(names: &[String], fields: &[Field]) -> Vec<Option<usize>> {
    let mut found: Vec<_> = names.iter().map(|name| fields.iter().position(|field| field.name == *name)).collect();
    for (index, name) in names.iter().enumerate() {
        let is_alike = |at: &usize| fields[*at].name.to_lowercase() == name.trim().to_lowercase();
        if found[index].is_none() {
            found[index] = (0..fields.len()).filter(is_alike).find(|&at| !found.contains(&Some(at)));
        }
    }
    found
}

/// [`positions`], unless a column would be lost on each side: that is a mistake, not a choice of columns.
pub(super) fn match_names(names: &[String], fields: &[Field], columns: &Columns) -> Result<Vec<Option<usize>>> {
    let found = positions(names, fields);
    let has_every_column = (0..fields.len()).all(|at| found.contains(&Some(at)));
    if found.contains(&None) && !(has_every_column && matches!(columns, Columns::Structure(_))) {
        return Err(mismatch(names, fields));
    }
    Ok(found)
}

pub(super) fn mismatch(names: &[String], fields: &[Field]) -> Error {
    let columns: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
    let names = names.join(", ");
    let columns = columns.join(", ");
    error!(INCORRECT_DATA, "The names in the file ({names}) do not match the columns ({columns})")
}
