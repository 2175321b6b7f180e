//! A dialect is a set of defaults for settings, and a choice among the meanings of names.

use super::values::Setting;
use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Where PostgreSQL and DuckDB agree, their answer. Everywhere else, ClickHouse's.
    Standard,
    ClickHouse,
}

/// The settings whose default in the standard dialect is not the declared one, which is ClickHouse's.
pub(super) const STANDARD_DEFAULTS: &[(&str, &str)] = &[
    // Queries.
    ("aggregate_functions_null_for_empty", "1"),
    ("optimize_null_for_empty", "1"),
    ("check_sum_overflow", "1"),
    ("except_default_mode", "DISTINCT"),
    ("group_by_use_nulls", "1"),
    ("intersect_default_mode", "DISTINCT"),
    ("join_use_nulls", "1"),
    ("joined_subquery_requires_alias", "0"),
    ("max_recursive_cte_evaluation_depth", "1000000"),
    ("single_join_prefer_left_table", "0"),
    ("standard_name_resolution", "1"),
    ("standard_select_clauses", "1"),
    ("union_default_mode", "DISTINCT"),
    ("window_functions_use_nulls", "1"),
    // Numbers and casts.
    ("cast_keep_nullable", "1"),
    ("checked_conversions", "1"),
    ("exact_decimal_arithmetic", "1"),
    ("integer_check_overflow", "1"),
    ("lenient_common_type", "1"),
    ("nan_is_greatest", "1"),
    ("predicates_return_bool", "1"),
    ("round_halves_away_from_zero", "1"),
    ("three_valued_membership", "1"),
    ("use_variant_as_common_type", "0"),
    ("lenient_dynamic_values", "1"),
    // Text.
    ("like_escapes_any_character", "1"),
    // Dates and times.
    ("date_time_overflow_behavior", "throw"),
    ("enable_extended_results_for_datetime_functions", "1"),
    ("extended_date_range", "1"),
    ("time_difference_as_interval", "1"),
    // Files.
    ("format_csv_null_representation", ""),
    ("input_format_csv_trim_whitespaces", "0"),
    ("input_format_lenient_inference", "1"),
    ("input_format_unescape_formulas", "1"),
    ("output_format_csv_totals", "0"),
    ("output_format_escape_formulas", "1"),
    // Tables and inserts.
    ("case_insensitive_names", "1"),
    ("create_as_select_nullable", "1"),
    ("insert_null_as_default", "0"),
];

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Dialect::Standard => "standard",
            Dialect::ClickHouse => "clickhouse",
        }
    }

    pub fn named(name: &str) -> Option<Dialect> {
        [Dialect::Standard, Dialect::ClickHouse].into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    }

    pub fn is_standard(self) -> bool {
        self == Dialect::Standard
    }
}

impl Setting for Dialect {
    fn type_name(&self) -> &'static str {
        "Dialect"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        *self = value.as_str().and_then(Dialect::named).ok_or("'standard' or 'clickhouse'")?;
        Ok(())
    }

    fn text(&self) -> String {
        self.name().into()
    }
}
