//! The keys of ORDER BY, wherever it stands.

use headrace_columns::sort::SortOrder;
use headrace_columns::{DataType, Result, error};
use headrace_functions::{Expr, order_key};
use headrace_sql::ast;

use super::{Deferred, Typer};

impl Typer<'_> {
    /// What orders the values of `key` as the element asks.
    pub fn sort_key(&mut self, key: Expr, element: &ast::OrderByElement) -> Result<(Expr, SortOrder)> {
        let (key, order) = self.aggregate_sort_key(key, element)?;
        Ok((order_key(&key, self.functions())?, order))
    }

    /// An aggregate applies [`order_key`] itself, since the key of WITHIN GROUP is also its argument.
    pub fn aggregate_sort_key(&mut self, key: Expr, element: &ast::OrderByElement) -> Result<(Expr, SortOrder)> {
        let key = match &element.collation {
            Some(locale) => self.collated(key, locale, element)?,
            None if key.data_type().is_dynamic() && self.settings().lenient_dynamic_values => {
                self.call("dynamicSortKey", [key])?
            }
            None => key,
        };
        Ok((key, SortOrder { descending: element.descending, nulls_first: element.nulls_first }))
    }

    fn collated(&mut self, key: Expr, name: &str, element: &ast::OrderByElement) -> Result<Expr> {
        let is_text =
            |data_type: &DataType| data_type.is_string() || data_type.as_enum().is_some() || data_type.is_dynamic();
        fn as_text(data_type: &DataType, is_text: &dyn Fn(&DataType) -> bool) -> DataType {
            if !data_type.is_nullable() && is_text(data_type) {
                DataType::String
            } else {
                data_type.map_children(&|child| as_text(child, is_text))
            }
        }
        let is_opaque =
            |data_type: &DataType| data_type.as_json().is_some() || matches!(data_type, DataType::AggregateFunction(_));
        if !key.data_type().contains(&is_text) || key.data_type().contains(&is_opaque) {
            return Err(error!(BAD_ARGUMENTS, "COLLATE is for strings, not {}", key.data_type()).at(element.expr.span));
        }
        let key = self.cast(&key, &as_text(&key.data_type().plain(), &is_text))?;
        // PostgreSQL's names, such as `de_DE.utf8` and `de-DE-x-icu`, become the tags of BCP 47.
        let locale = match name.split('.').next().unwrap_or(name).trim_end_matches("-x-icu") {
            language if language.eq_ignore_ascii_case("nocase") => return self.call("lowerUTF8", [key]),
            "C" | "POSIX" => return Ok(key),
            "und" | "unicode" => "en".into(),
            language => language.replace('_', "-"),
        };
        Ok(self.defer(Deferred::Collated { key, locale, place: element.expr.span.start }))
    }
}
