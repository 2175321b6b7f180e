//! Runs the cases in `tests/sql`, whose README gives their format.

mod support;

use std::path::{Path, PathBuf};

use headrace_sql::parse_statement;
use support::Database;

const SPILLED: &str = "spilled";
const MODES: [(&str, usize, &str); 4] = [
    ("as it is", 1, ""),
    ("not optimized", 1, "SET query_plan_enable_optimizations = 0"),
    ("in tiny blocks", 3, "SET max_block_size = 3"),
    (
        SPILLED,
        1,
        "SET max_bytes_before_external_group_by = 1, max_bytes_before_external_sort = 1, max_bytes_before_external_join = 1",
    ),
];

struct Case {
    line: usize,
    sql: String,
    expected: Vec<String>,
}

fn cases(text: &str) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    let mut statement = Vec::new();
    for (line, number) in text.split('\n').zip(1..) {
        if ["--:", "-->", "--!"].iter().any(|mark| line.starts_with(mark)) {
            cases.last_mut().expect("an answer follows a statement").expected.push(line.into());
        } else if !line.starts_with("--") && !line.is_empty() {
            statement.push(line);
            if line.ends_with(';') {
                cases.push(Case { line: number, sql: std::mem::take(&mut statement).join("\n"), expected: Vec::new() });
            }
        }
    }
    cases
}

/// The lines to compare, and the message of an error.
fn answer(database: &Database, sql: &str) -> (Vec<String>, String) {
    let output = match database.run(sql) {
        Ok(output) => output,
        Err(error) => return (vec![format!("--! {}", error.code().name)], error.message().into()),
    };
    let escaped = |text: String| {
        let mut bytes = Vec::new();
        headrace_columns::text::write_escaped(text.as_bytes(), &mut bytes);
        String::from_utf8(bytes).unwrap()
    };
    let header = if !output.has_format {
        output.header.map(|header| {
            let columns = header.iter().map(|field| escaped(format!("{} {}", field.name, field.data_type)));
            format!("--: {}", columns.collect::<Vec<_>>().join("\t"))
        })
    } else {
        None
    };
    let text = String::from_utf8_lossy(&output.bytes);
    (header.into_iter().chain(text.split_terminator('\n').map(|line| format!("--> {line}"))).collect(), String::new())
}

fn failures_in(path: &Path) -> Vec<String> {
    let cases = cases(&std::fs::read_to_string(path).unwrap());
    let failures_when = |(mode, threads, setup): (&str, usize, &str)| {
        let is_standard = path.parent().is_some_and(|folder| folder.ends_with("standard"));
        let database = if is_standard { Database::standard(threads) } else { Database::new(threads) };
        database.text(setup);
        let failure = |case: &Case| {
            let (actual, message) = answer(&database, &case.sql);
            // Partitions come out in an order of their own.
            let has_any_order = mode == SPILLED && !case.sql.contains("ORDER BY");
            let [expected, found] = [case.expected.clone(), actual].map(|mut lines| {
                if has_any_order {
                    lines.sort();
                }
                lines.join("\n")
            });
            (expected != found).then(|| {
                format!(
                    "{}:{} ({mode})\n{}\nexpected:\n{expected}\nfound:\n{found} {message}\n",
                    path.display(),
                    case.line,
                    case.sql
                )
            })
        };
        cases.iter().filter_map(failure).collect::<Vec<_>>()
    };
    MODES.into_iter().map(failures_when).find(|failures| !failures.is_empty()).unwrap_or_default()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn sql_files() -> Vec<PathBuf> {
    let wanted = std::env::var("SQL_TEST").unwrap_or_default();
    let mut files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/sql").canonicalize().unwrap());
    files.retain(|path| path.extension().is_some_and(|end| end == "sql") && path.to_string_lossy().contains(&wanted));
    assert!(!files.is_empty(), "no SQL test is named {wanted}");
    files
}

#[test]
fn sql_files_give_their_answers() {
    let run = || sql_files().iter().flat_map(|path| failures_in(path)).collect::<Vec<_>>();
    let failures = std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap();
    assert!(failures.is_empty(), "{}\n{} statements failed", failures.join("\n"), failures.len());
}

#[test]
fn every_statement_prints_as_sql_that_parses_back() {
    let check = || {
        let texts = sql_files().into_iter().map(|path| std::fs::read_to_string(path).unwrap());
        let parsed = texts.flat_map(|text| cases(&text)).filter_map(|case| parse_statement(&case.sql).ok());
        for statement in parsed {
            let printed = statement.to_string();
            assert!(parse_statement(&printed).is_ok_and(|again| again == statement), "{printed}");
        }
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}
