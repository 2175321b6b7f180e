//! The settings that Headrace honours. A setting is listed here only once something obeys it.

mod dialect;
mod tuning;
mod values;

pub use dialect::Dialect;
use dialect::STANDARD_DEFAULTS;
use tuning::is_only_tuning;
pub use values::Choice;
use values::Setting;

use crate::time::TimeZone;
use crate::{Error, Result, Value, error};

/// A row of `system.settings`.
#[derive(Clone, Debug)]
pub struct SettingInfo {
    pub name: &'static str,
    pub value: String,
    pub type_name: &'static str,
    pub description: &'static str,
}

macro_rules! settings {
    ($(#[doc = $description:literal] $name:ident: $type:ty = $default:expr,)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(#[doc = $description] pub $name: $type,)*
            /// A bit for each of `STANDARD_DEFAULTS` that was set by name, which a change of dialect then leaves alone.
            pub chosen: u64,
        }

        impl Settings {
            /// The defaults of the ClickHouse dialect.
            pub fn clickhouse() -> Settings {
                Settings { $($name: $default,)* chosen: 0 }
            }

            fn entry(&mut self, name: &str) -> Option<&mut dyn Setting> {
                match if name == "final" { "r#final" } else { name } {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }

            pub fn list(&self) -> Vec<SettingInfo> {
                let entries: &[(&str, &dyn Setting, &str)] = &[$((stringify!($name), &self.$name, $description)),*];
                entries
                    .iter()
                    .map(|&(name, setting, description)| SettingInfo {
                        name: name.trim_start_matches("r#"),
                        value: setting.text(),
                        type_name: setting.type_name(),
                        description: description.trim(),
                    })
                    .collect()
            }
        }
    };
}

settings! {
    /// Whose answers a query gets, `standard` or `clickhouse`. It gives other settings their defaults.
    dialect: Dialect = Dialect::ClickHouse,
    /// The most rows that a source puts in one block.
    max_block_size: u64 = 16_384,
    /// The most threads that a query uses. 0 means all that the database has.
    max_threads: u64 = 0,
    /// The most seconds that a statement may run. 0 means no limit.
    max_execution_time: f64 = 0.0,
    /// GROUP BY, DISTINCT, LIMIT BY and set operations spill past about this many bytes. With 0, when memory is short.
    max_bytes_before_external_group_by: u64 = 0,
    /// Sorts and windows spill past about this many bytes. With 0, when memory is short.
    max_bytes_before_external_sort: u64 = 0,
    /// Joins spill past about this many bytes. With 0, when memory is short.
    max_bytes_before_external_join: u64 = 0,
    /// A query fails if it would grow the temporary file past this many bytes. 0 means no limit.
    max_temporary_data_on_disk_size: u64 = 16 << 30,
    /// For tests of what follows when memory runs out: the number of the statement's allocation to refuse. 0 means none.
    memory_tracker_fault_at_allocation: u64 = 0,
    /// Whether CAST of a nullable value gives a nullable type.
    cast_keep_nullable: bool = false,
    /// Whether a conversion fails on a value that does not fit, and CAST rounds and writes text as standard SQL does.
    checked_conversions: bool = false,
    /// Whether integer arithmetic fails on overflow, rather than wrapping.
    integer_check_overflow: bool = false,
    /// Whether a literal such as 0.1 is exact, decimal arithmetic widens, and a quotient of decimals is a float.
    exact_decimal_arithmetic: bool = false,
    /// Whether `round` takes the halves of floats away from zero, rather than to the even side.
    round_halves_away_from_zero: bool = false,
    /// Whether numbers of any types have a common type, and a string constant takes the type of the values beside it.
    lenient_common_type: bool = false,
    /// Whether `if`, arrays, maps and UNION make a Variant of values that have no common type.
use_variant_as_common_type: bool = true,
/// Whether CAST of a string to a Variant looks for the member that the text spells.
cast_string_to_variant_use_inference: bool = true,
/// Whether CAST of a string to Dynamic looks for the type that the text spells.
cast_string_to_dynamic_use_inference: bool = false,
/// Whether the first of two values at one path of a JSON object stays, where that would be an error.
type_json_skip_duplicated_paths: bool = false,
/// Whether Dynamic values of different types compare and sort by what they say, and a path of JSON gives its object.
lenient_dynamic_values: bool = false,
/// Whether comparisons and other tests give Bool, rather than UInt8.
    predicates_return_bool: bool = false,
    /// Whether NaN equals itself and is greater than every other number.
    nan_is_greatest: bool = false,
    /// Whether a NULL in the list of IN, or after the WHEN of a simple CASE, compares as it does with `=`.
    three_valued_membership: bool = false,
    /// Whether `toDate` and date arithmetic reach the years 0 to 9999 and fail beyond them, rather than wrapping.
    extended_date_range: bool = false,
    /// Whether the difference of two times is an interval, and intervals compare and add up across their units.
    time_difference_as_interval: bool = false,
    /// Whether IN takes NULL for an ordinary value.
    transform_null_in: bool = false,
    /// Whether decimal arithmetic fails on overflow, rather than wrapping.
    decimal_check_overflow: bool = true,
    /// Whether `toStartOfMonth` and its kin keep the range of Date32 and DateTime64.
    enable_extended_results_for_datetime_functions: bool = false,
    /// Which texts a cast reads as a date and time.
    cast_string_to_date_time_mode: Choice = Choice::of(&["best_effort", "best_effort_us", "basic"]),
    /// What a cast does with a date or time outside the range of its type.
    date_time_overflow_behavior: Choice = Choice::of(&["ignore", "throw", "saturate"]),
    /// Whether `%c`, `%k` and `%l` in a pattern of a time have no leading zero.
    formatdatetime_format_without_leading_zeros: bool = false,
    /// Whether `%M` in a pattern of a time is the month's name, rather than the minute.
    formatdatetime_parsedatetime_m_is_month_name: bool = true,
    /// Whether `%e` in a pattern of a time is padded with a space.
    formatdatetime_e_with_space_padding: bool = false,
    /// Whether `%f` in a pattern of a time has the digits of the type, rather than six.
    formatdatetime_f_prints_scale_number_of_digits: bool = false,
    /// Whether `toTypeName` gives each element of a named tuple a line.
    print_pretty_type_names: bool = true,
    /// The zone of dates and times that name none.
    session_timezone: TimeZone = TimeZone::utc(),
    /// Whether a name that is both an alias and a column means the column.
    prefer_column_name_to_alias: bool = false,
    /// Whether a column wins over an alias wherever standard SQL has it so, and a table with an alias has no other name.
    standard_name_resolution: bool = false,
    /// Whether a name that both tables of a join have means the left one's, rather than being an error.
    single_join_prefer_left_table: bool = true,
    /// Whether HAVING alone makes one group, LIMIT may be NULL and not negative, and each `random()` has its own values.
    standard_select_clauses: bool = false,
    /// Whether `lag`, `lead`, `first_value` and their kin keep a NULL that they find, and give NULL where they find no row.
    window_functions_use_nulls: bool = false,
    /// Whether a number in GROUP BY, ORDER BY or LIMIT BY stands for a selected column.
    enable_positional_arguments: bool = true,
    /// Whether ORDER BY ALL means every selected column.
    enable_order_by_all: bool = true,
    /// Whether aggregates give NULL for no rows, as if they ended in `OrNull`.
    aggregate_functions_null_for_empty: bool = false,
    /// Whether `aggregate_functions_null_for_empty` leaves a result's type alone where every group has a row.
    optimize_null_for_empty: bool = false,
    /// Whether `sum` of integers fails beyond 64 bits, and `avg` stays exact, rather than wrapping around.
    check_sum_overflow: bool = false,
    /// Whether the character of `LIKE … ESCAPE` escapes any other, rather than only `%`, `_` and itself.
    like_escapes_any_character: bool = false,
    /// Whether an aggregation without keys gives no row for no rows.
    empty_result_for_aggregation_by_empty_set: bool = false,
    /// Whether the keys that ROLLUP, CUBE and GROUPING SETS leave out are NULL, rather than defaults.
    group_by_use_nulls: bool = false,
    /// Whether an outer join fills in NULL, rather than defaults.
    join_use_nulls: bool = false,
    /// What a join is that says neither ALL nor ANY.
    join_default_strictness: Choice = Choice::of(&["ALL", "ANY"]),
    /// Whether a subquery or a table function in a join must have an alias.
    joined_subquery_requires_alias: bool = true,
    /// What a bare UNION is. Empty makes it an error.
    union_default_mode: Choice = Choice::of(&["", "ALL", "DISTINCT"]),
    /// What a bare INTERSECT is.
    intersect_default_mode: Choice = Choice::of(&["ALL", "DISTINCT", ""]),
    /// What a bare EXCEPT is.
    except_default_mode: Choice = Choice::of(&["ALL", "DISTINCT", ""]),
    /// Whether WITH FILL fills each value of the keys before it on its own.
    use_with_fill_by_sorting_prefix: bool = true,
    /// The most rounds that WITH RECURSIVE takes.
    max_recursive_cte_evaluation_depth: u64 = 1_000,
    /// The most rows that a query gives. 0 means no limit.
    limit: u64 = 0,
    /// The rows that a query skips.
    offset: u64 = 0,
    /// Whether a name that matches no table or column exactly may match one in another letter case.
    case_insensitive_names: bool = false,
    /// Whether `CREATE TABLE … AS SELECT` without ENGINE or keys makes nullable columns, as standard SQL does.
    create_as_select_nullable: bool = false,
    /// Under `readonly`, whether a query sees the changes of the open transaction. A watch does not.
    read_uncommitted: bool = true,
    /// Whether COMMIT of a transaction that has failed is an error, rather than rolling it back.
    throw_on_commit_of_failed_transaction: bool = false,
    /// Whether a NULL that is inserted into a column without NULL becomes its default, rather than an error.
    insert_null_as_default: bool = true,
/// The same for a NULL in a file or in VALUES, also where a table function reads it.
input_format_null_as_default: bool = true,
    /// Whether an INSERT folds its own rows as the table's engine would in a merge.
    optimize_on_insert: bool = true,
/// Whether a scan skips the pages that a table's indexes rule out.
use_skip_indexes: bool = true,
    /// The rows that an INSERT gathers before it passes them to materialized views.
    min_insert_block_size_rows: u64 = 1_048_449,
    /// Whether every table that folds rows is read as with FINAL.
    r#final: bool = false,
    /// Whether FINAL folds each partition on its own.
    do_not_merge_across_partitions_select_final: bool = false,
    /// 1 refuses every statement that changes something, and 2 all of those but SET and USE.
    readonly: u64 = 0,
    /// Whether a Nested column becomes an array column for each of its parts.
    flatten_nested: bool = true,
    /// Which texts VALUES reads as a date and time.
    date_time_input_format: Choice = Choice::of(&["best_effort", "best_effort_us", "basic"]),
    /// Whether a SELECT gives a row for each of its processors, in place of its own rows.
    output_processors_profile: bool = false,
    /// The most events to keep in the trace of a call's last SELECT. With 0 there is no trace.
    output_trace_events: u64 = 0,
    /// The separator of CSV. If it is empty, one is detected for reading, and a comma is written.
    format_csv_delimiter: String = String::new(),
    /// Whether the first row of CSV, TSV or JSON arrays names the columns.
    input_format_header: Choice = Choice::of(&["auto", "true", "false"]),
    /// The lines to skip at the start of CSV and TSV.
    input_format_csv_skip_first_lines: u64 = 0,
    /// The encoding of text without a byte order mark, such as `windows-1252`. `binary` takes the bytes as they are.
    input_format_encoding: String = "utf-8".into(),
    /// Whether 01/02/2024 in a file has the day or the month first.
    input_format_date_order: Choice = Choice::of(&["auto", "dmy", "mdy"]),
    /// What stands before the fraction of a number in a file.
    input_format_decimal_separator: Choice = Choice::of(&["auto", ".", ","]),
    /// The sheet of a workbook to read: its name, or its number from 1. If it is empty, the first that is not hidden.
    input_format_sheet: String = String::new(),
    /// A JSON array of the texts that stand for NULL. If empty, `NA`, `N/A`, `null` and `#N/A` do where a column is not text.
    input_format_null_values: String = String::new(),
    /// Whether a file whose format is named takes `NA` among numbers for NULL, keeps blanks NULL under a type hint, and gives times of day as Time64.
    input_format_lenient_inference: bool = false,
    /// Whether text without quotes loses the spaces around it, in a file that is named as CSV. In one that is detected, it does.
    input_format_csv_trim_whitespaces: bool = true,
    /// Whether a line of units under the header and a last line of totals are left out, where no format is named.
    input_format_skip_units_and_totals: bool = true,
    /// Whether CSV and TSV lose the apostrophe that output_format_escape_formulas puts before text.
    input_format_unescape_formulas: bool = false,
    /// The member of a JSON object that holds the rows. The other members are then left out.
    input_format_json_rows_key: String = String::new(),
    /// The most bad rows of a text file that are skipped.
    input_format_allow_errors_num: u64 = 0,
    /// The most bytes that one row of a text file may have.
    input_format_max_row_bytes: u64 = 256 << 20,
    /// The most bytes that a gzip or zstd file may expand to.
    input_format_max_decompressed_bytes: u64 = 64 << 30,
    /// A ZIP archive or workbook that expands to more than 64 MiB, and to more than this many times its size, is refused.
    input_format_max_zip_ratio: u64 = 200,
    /// How much of a text file its columns are inferred from. 0 means 256 KB of CSV or TSV, and 32 MB of JSON.
    input_format_max_bytes_to_read_for_schema_inference: u64 = 0,
    /// Types for some of a file's columns, as in `zip String, price Decimal(9, 2)`.
    schema_inference_hints: String = String::new(),
    /// Whether CSV and TSV put an apostrophe before text that a spreadsheet would take for a formula.
    output_format_escape_formulas: bool = false,
    /// What CSV has for NULL.
    format_csv_null_representation: String = "\\N".into(),
    /// Whether CSV ends in the row of WITH TOTALS, after an empty line.
    output_format_csv_totals: bool = true,
    /// How a formatted result is compressed.
    output_format_compression: Choice = Choice::of(&["none", "gzip", "zstd"]),
    /// Whether JSONEachRow writes its rows as one array.
    output_format_json_array_of_rows: bool = false,
    /// Whether JSON has integers of 64 bits and more as strings.
    output_format_json_quote_64bit_integers: bool = false,
    /// Whether JSON has Float64 values as strings.
    output_format_json_quote_64bit_floats: bool = false,
    /// Whether JSON has decimals as strings.
    output_format_json_quote_decimals: bool = false,
    /// Whether JSON has a named tuple as an object, rather than an array.
    output_format_json_named_tuples_as_objects: bool = true,
    /// How text formats write a time: in its zone, as ISO 8601 in UTC, or as seconds since 1970.
    date_time_output_format: Choice = Choice::of(&["simple", "iso", "unix_timestamp"]),
    /// Whether Parquet marks strings as UTF-8, rather than as bytes.
    output_format_parquet_string_as_string: bool = true,
    /// Whether Arrow marks strings as UTF-8, rather than as bytes.
    output_format_arrow_string_as_string: bool = true,
    /// Whether the plan is optimized. Answers are the same either way.
    query_plan_enable_optimizations: bool = true,
    /// The optimizer's passes to leave out, separated by commas.
    query_plan_disabled_passes: String = String::new(),
}

impl Settings {
    /// `max_block_size` as a number of rows that fits any machine.
    pub fn block_rows(&self) -> usize {
        self.max_block_size.clamp(1, 1 << 24) as usize
    }

    /// The defaults of a dialect.
    pub fn of(dialect: Dialect) -> Settings {
        let mut settings = Settings { dialect, ..Settings::clickhouse() };
        if dialect.is_standard() {
            for &(name, default) in STANDARD_DEFAULTS {
                settings.assign(name, &default.into()).expect("a dialect's default is a valid value");
            }
        }
        settings
    }

    /// These settings as something that was written in `dialect` sees them: whatever a dialect decides is that
    /// dialect's default, even if it was set by name.
    pub fn in_dialect(&self, dialect: Dialect) -> Settings {
        let mut settings = Settings { chosen: 0, dialect, ..self.clone() };
        settings.follow_dialect();
        settings
    }

    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        self.assign(name, value)?;
        self.chosen |= bit_of(name);
        if name == "dialect" {
            self.follow_dialect();
        }
        Ok(())
    }

    /// `SET name = DEFAULT`.
    pub fn reset(&mut self, name: &str) -> Result<()> {
        let mut defaults = Settings::of(if name == "dialect" { Dialect::Standard } else { self.dialect });
        let default = defaults.entry(name).map(|setting| setting.text());
        self.set(name, &default.unwrap_or_default().as_str().into())?;
        self.chosen &= !bit_of(name);
        Ok(())
    }

    /// What to `set`, in this order, to make these settings of any dialect's defaults.
    pub fn assignments(&self) -> Vec<(String, String)> {
        let pairs = self.list().into_iter().zip(Settings::of(self.dialect).list());
        let set = pairs
            .filter(|(setting, default)| setting.value != default.value || self.chosen & bit_of(setting.name) != 0);
        let dialect = ("dialect".into(), self.dialect.name().into());
        [dialect].into_iter().chain(set.map(|(setting, _)| (setting.name.into(), setting.value))).collect()
    }

    fn assign(&mut self, name: &str, value: &Value) -> Result<()> {
        match self.entry(name) {
            Some(setting) => setting.assign(value).map_err(|expected| {
                error!(INVALID_SETTING_VALUE, "The value of the setting {name} must be {expected}")
            }),
            None if is_only_tuning(name) => Ok(()),
            None => Err(self.unknown(name)),
        }
    }

    fn follow_dialect(&mut self) {
        let mut defaults = Settings::of(self.dialect);
        for &(name, _) in STANDARD_DEFAULTS {
            if self.chosen & bit_of(name) == 0
                && let Some(default) = defaults.entry(name)
            {
                self.assign(name, &default.text().as_str().into()).expect("a default is a valid value");
            }
        }
    }

    fn unknown(&self, name: &str) -> Error {
        error!(UNKNOWN_SETTING, "The setting {name} is unknown or not implemented")
            .suggest(name, self.list().iter().map(|setting| setting.name))
    }
}

fn bit_of(name: &str) -> u64 {
    const { assert!(STANDARD_DEFAULTS.len() <= 64) };
    STANDARD_DEFAULTS.iter().position(|&(setting, _)| setting == name).map_or(0, |position| 1 << position)
}
