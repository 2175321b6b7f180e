//! Tables whose columns must be fetched before analysis: files, a server's tables, and the lines of EXPLAIN.

use headrace_columns::{Error, Result, bail};
use headrace_formats::parse_structure;
use headrace_sql::ast::{self, ExprKind};

use crate::analyzer::inputs::{External, FileLocation, Need};
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::Typer;

/// `None` for a call of any other table function.
pub fn external_table(typer: &mut Typer<'_>, function: &ast::Function) -> Result<Option<External>> {
    let args = &function.args[..];
    let settings = typer.functions().settings.clone();
    let (location, options) = match (&*function.name.to_ascii_lowercase(), args.len()) {
        ("file", 1..=3) => (FileLocation::Registered(typer.constant_text(&args[0], "The name of a file")?), &args[1..]),
        ("url", 1..=3) => (FileLocation::Url(typer.constant_text(&args[0], "A URL")?), &args[1..]),
        ("format", 1..=3) => {
            (FileLocation::Inline(typer.constant_text(&args[args.len() - 1], "The data")?), &args[..args.len() - 1])
        }
        ("read_csv" | "read_csv_auto" | "read_json" | "read_json_auto" | "read_parquet", 1..) => {
            if let Some(option) = args[1..].iter().find(|option| !only_asks_to_detect(option)) {
                bail!(NOT_IMPLEMENTED, "{} does not take {option}. Use file() with settings, or load()", function.name);
            }
            let name = typer.constant_text(&args[0], "The name of a file")?;
            let is_url = name.starts_with("http://") || name.starts_with("https://");
            (if is_url { FileLocation::Url(name) } else { FileLocation::Registered(name) }, &[][..])
        }
        ("remote", 2..=3) => {
            let url = typer.constant_text(&args[0], "The URL of a server")?;
            return Ok(Some(External::Remote { url, name: remote_name(typer, &args[1..])?, settings }));
        }
        _ => return Ok(None),
    };
    let mut unless_auto = |position: usize, what: &str| {
        let text = options.get(position).map(|text| typer.constant_text(text, what)).transpose()?;
        Ok::<_, Error>(text.filter(|text| text != "auto"))
    };
    let format = unless_auto(0, "A format")?;
    let structure = unless_auto(1, "A structure")?;
    let structure = structure.map(|text| parse_structure(&text, &settings)).transpose()?;
    Ok(Some(External::File { location, format, structure, settings }))
}

/// Whether an option of DuckDB's readers asks for what happens anyway.
fn only_asks_to_detect(option: &ast::Expr) -> bool {
    let Some([name, value]) = option.as_function().filter(|call| call.name == "equals").map(|call| &call.args[..])
    else {
        return false;
    };
    matches!(
        (name.as_name(), &*value.to_string()),
        (Some("auto_detect"), "true") | (Some("format"), "'auto'") | (Some("sample_size"), _)
    )
}

/// `database.table`, or `database, table`.
fn remote_name(typer: &mut Typer<'_>, args: &[ast::Expr]) -> Result<Vec<String>> {
    match args {
        [ast::Expr { kind: ExprKind::Identifier(parts), .. }] if parts.len() == 2 => Ok(parts.clone()),
        [name] => Ok(typer.constant_text(name, "The name of a table")?.splitn(2, '.').map(String::from).collect()),
        names => names.iter().map(|name| typer.constant_text(name, "A name")).collect(),
    }
}

/// Reads an external table. Also gives the number of columns that `*` shows.
pub(super) fn read(typer: &mut Typer<'_>, external: External, name: &str) -> Result<(Relation, usize)> {
    let Some(table) = typer.inputs.table(&external) else {
        typer.needs.push(Need::Table(external));
        bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The columns of {name} have not been fetched");
    };
    let table = table?;
    let shown = table.header().len() - table.hidden_columns();
    Ok((super::read(typer, table, name), shown))
}
