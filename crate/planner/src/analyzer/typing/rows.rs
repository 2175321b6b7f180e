//! A table's name as an argument that stands for its row, as in `to_json(trips)`.

use headrace_columns::{DataType, Result};
use headrace_functions::{Expr, Registry, Role};
use headrace_sql::ast;

use super::Typer;

impl Typer<'_> {
    /// The arguments of a call of the function.
    pub(super) fn resolve_args(&mut self, function: &str, args: &[ast::Expr]) -> Result<Vec<Expr>> {
        let registry = Registry::get();
        let role = registry.role_of(function).or_else(|| registry.role_of(function.strip_suffix("If")?));
        if role == Some(Role::TakesRow)
            && let Some((first, rest)) = args.split_first()
            && let Some(row) = first.as_name().map(|name| self.row_of(name)).transpose()?.flatten()
        {
            return Ok([vec![row], self.resolve_list(rest)?].concat());
        }
        self.resolve_list(args)
    }

    /// The table's columns as a named tuple, unless the name has another meaning.
    fn row_of(&mut self, name: &str) -> Result<Option<Expr>> {
        let parts = [name.to_owned()];
        if self.find_identifier(&parts)?.is_some() {
            return Ok(None);
        }
        let settings = self.settings();
        let mut tables = self.scope().tables.list.iter();
        let Some(table) =
            tables.find(|table| table.qualifier_length(&parts, settings.case_insensitive_names, settings).is_some())
        else {
            return Ok(None);
        };
        let columns = &table.columns[..table.shown];
        let names = columns.iter().map(|column| column.name.clone()).collect();
        let values: Vec<Expr> = columns.iter().map(|column| column.expr.clone()).collect();
        let row_type = DataType::named_tuple(names, values.iter().map(|value| value.data_type().clone()).collect());
        Ok(Some(self.call("tuple", values)?.retyped(row_type)))
    }
}
