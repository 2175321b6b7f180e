//! Finding the column, or the part of one, that a name means among some tables.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::{Expr, FunctionContext, subcolumn};

use super::{Named, ScopeTable, Tables, is_alike};

impl Tables {
    /// Finds the column that a name means, with the name that it gets as a result column.
    pub fn find(&self, parts: &[String], functions: &FunctionContext) -> Result<Option<Named>> {
        match self.find_spelled(parts, false, functions)? {
            None if functions.settings.case_insensitive_names => self.find_spelled(parts, true, functions),
            exact => Ok(exact),
        }
    }

    fn find_spelled(&self, parts: &[String], in_any_case: bool, functions: &FunctionContext) -> Result<Option<Named>> {
        let settings = &functions.settings;
        if let Some(found) = find_in_list(&self.preferred, parts, in_any_case, functions)? {
            return unique(vec![found.clone(); 1 + usize::from(self.ambiguous.contains(&found.name))], parts);
        }
        // A table's alias hides another table's name.
        let is_aliased = |table: &ScopeTable| table.alias.as_ref() == parts.first();
        let has_alias = self.list.iter().any(is_aliased);
        let mut matches = Vec::new();
        for (index, table) in self.list.iter().enumerate().filter(|(_, table)| !has_alias || is_aliased(table)) {
            if let Some(length) =
                table.qualifier_length(parts, in_any_case, settings).filter(|&length| length < parts.len())
                && let Some(found) = table.find(&parts[length..], in_any_case, functions)?
            {
                matches.push(Named { name: self.shortest_name(index, &found.name), expr: found.expr });
            }
        }
        if !matches.is_empty() {
            matches.truncate(if settings.standard_name_resolution { 2 } else { 1 });
            return unique(matches, parts);
        }
        for table in &self.list {
            matches.extend(table.find(parts, in_any_case, functions)?);
        }
        let is_settled = matches.iter().all(|other| other.expr == matches[0].expr) || self.list.len() <= 2;
        if is_settled && settings.single_join_prefer_left_table {
            matches.truncate(1);
        }
        unique(matches, parts)
    }
}

fn unique(mut matches: Vec<Named>, parts: &[String]) -> Result<Option<Named>> {
    if matches.len() > 1 {
        bail!(AMBIGUOUS_IDENTIFIER, "More than one of the joined tables has a column {}", parts.join("."));
    }
    Ok(matches.pop())
}

impl ScopeTable {
    fn find(&self, parts: &[String], in_any_case: bool, functions: &FunctionContext) -> Result<Option<Named>> {
        let position = |name: &str| if in_any_case { self.position_in_any_case(name) } else { self.position(name) };
        let found = find_path(parts, &|name| Some(&self.columns[position(name)?]), functions)?;
        if found.is_some() || in_any_case {
            return Ok(found);
        }
        // A Nested column is kept as the array columns `name.field`.
        let name = parts.join(".");
        let arrays = self.columns.iter().filter(|column| column.expr.data_type().as_array().is_some());
        let field_of = |column: &Named| {
            Some((column.name.strip_prefix(&name)?.strip_prefix('.')?.to_owned(), column.expr.clone()))
        };
        let (fields, arrays): (Vec<String>, Vec<Expr>) = arrays.filter_map(field_of).unzip();
        if arrays.is_empty() {
            return Ok(None);
        }
        let elements = arrays.iter().filter_map(|array| array.data_type().as_array().cloned()).collect();
        let zipped =
            functions.call("arrayZip", arrays)?.retyped(DataType::array(DataType::named_tuple(fields, elements)));
        Ok(Some(Named { name, expr: zipped }))
    }
}

/// Finds a name among columns. If two have the name, the later one wins.
pub fn find_in_list(
    columns: &[Named],
    parts: &[String],
    in_any_case: bool,
    functions: &FunctionContext,
) -> Result<Option<Named>> {
    let is_meant = |column: &Named, name: &str| column.name == name || (in_any_case && is_alike(&column.name, name));
    if columns.is_empty() {
        Ok(None)
    } else {
        find_path(parts, &|name| columns.iter().rfind(|column| is_meant(column, name)), functions)
    }
}

/// Takes as many parts as it can for the name of a column, and the rest for a path inside it.
fn find_path<'a>(
    parts: &[String],
    find: &dyn Fn(&str) -> Option<&'a Named>,
    functions: &FunctionContext,
) -> Result<Option<Named>> {
    let name = parts.join(".");
    let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]).rev();
    for (end, whole) in ends.filter_map(|end| Some((end, find(&name[..end])?))) {
        let path: Vec<String> = name[end..].split('.').skip(1).map(String::from).collect();
        if let Some(expr) = subcolumn(whole.expr.clone(), &path, functions)? {
            return Ok(Some(Named { name: format!("{}{}", whole.name, &name[end..]), expr }));
        }
    }
    Ok(None)
}
