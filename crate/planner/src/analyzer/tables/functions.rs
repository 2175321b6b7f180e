//! Tables that are made by a call in FROM.

use std::sync::Arc;

use headrace_columns::{Block, Result, Span, bail, error};
use headrace_formats::parse_structure;
use headrace_functions::Expr;
use headrace_sql::ast::{self, ExprKind, Literal};
use headrace_storage::{BlockTable, Entry, Numbers, Table};

use super::{all_shown, computed, external, read, stored, table_subquery, values, with_ordinality};
use crate::analyzer::names::{Named, ScopeTable};
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::Typer;
use crate::plan::Node;

const NAMES: &str = "dictionary file format generate_series generateSeries null numbers numbers_mt remote unnest url values view zeros zeros_mt";

/// Whether its rows are single values, to which SQL gives no name.
pub(super) fn gives_plain_values(function: &str) -> bool {
    ["unnest", "generate_series"].iter().any(|known| known.eq_ignore_ascii_case(function))
}

#[inline(never)]
pub(super) fn called_table(
    typer: &mut Typer<'_>,
    call: &ast::Expr,
    has_ordinality: bool,
) -> Result<(Node, ScopeTable)> {
    let Some(function) = call.as_function() else { bail!(BAD_ARGUMENTS, "{call} is not a table function") };
    let (database, name) = function.name.split_once('.').unwrap_or((&typer.functions().database, &function.name));
    let view = typer.context.catalog.find(database, name).cloned();
    let relation = match (&*function.name.to_ascii_lowercase(), &function.args[..], view) {
        ("view", [ast::Expr { kind: ExprKind::Subquery(query), .. }], _) => table_subquery(typer, query)?,
        (_, args, Some(Entry::View(view))) => {
            let arguments = args.iter().map(|argument| view_argument(typer, argument)).collect::<Result<_>>()?;
            stored::view(typer, &view, arguments)?
        }
        ("dictionary", [name], _) => {
            let (name, _) = typer.dictionary_named(name)?;
            return stored::named_table(typer, &name, false);
        }
        ("unnest", arrays @ [_, ..], _) => return elements(typer, arrays, "unnest", has_ordinality).map(all_shown),
        ("generate_series" | "generateseries", args @ ([_, _] | [_, _, _]), _) => match series(typer, args)? {
            Some(relation) => relation,
            None => {
                return elements(
                    typer,
                    &[ast::Expr::call("generate_series", args.to_vec(), call.span)],
                    "generate_series",
                    has_ordinality,
                )
                .map(all_shown);
            }
        },
        _ => match external::external_table(typer, function)? {
            Some(external) => {
                let (mut relation, shown) = external::read(typer, external, &function.name)?;
                if !has_ordinality {
                    let (node, mut table) = all_shown(relation);
                    table.shown = shown;
                    return Ok((node, table));
                }
                relation.columns.truncate(shown);
                relation
            }
            None => {
                let table = generated_table(typer, function)?;
                read(typer, table, &function.name)
            }
        },
    };
    Ok(all_shown(if has_ordinality { with_ordinality(typer, relation)? } else { relation }))
}

fn view_argument(typer: &mut Typer<'_>, argument: &ast::Expr) -> Result<(String, Expr)> {
    let sides = argument.as_function().filter(|call| call.name == "equals").map(|call| &call.args[..]);
    let Some((name, value)) = sides.and_then(|sides| Some((sides[0].as_name()?, sides.get(1)?))) else {
        bail!(BAD_ARGUMENTS, "The arguments of a view are written name = value");
    };
    Ok((name.into(), typer.evaluate(value)?))
}

fn generated_table(typer: &mut Typer<'_>, function: &ast::Function) -> Result<Arc<dyn Table>> {
    let name = function.name.to_ascii_lowercase();
    let args = &function.args[..];
    let is_parallel = name.ends_with("_mt");
    Ok(match (name.trim_end_matches("_mt"), args.len()) {
        ("numbers", 0..=3) => Arc::new(numbers(typer, args, is_parallel)?),
        ("zeros", 0..=1) => Arc::new(Numbers::zeros(counts(typer, args)?.pop().unwrap_or(u64::MAX), is_parallel)),
        ("values", 1..) => Arc::new(BlockTable(values::of_function(typer, args)?)),
        ("null", 1) => {
            let header = parse_structure(&typer.constant_text(&args[0], "A structure")?, typer.settings())?;
            Arc::new(BlockTable(Block { chunk: header.empty_chunk(), header }))
        }
        (_, count) if NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(&name)) => {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The table function {name} does not take {count} arguments")
        }
        _ => {
            let error = error!(UNKNOWN_FUNCTION, "The table function {} is unknown or not implemented", function.name);
            return Err(error.suggest(&function.name, NAMES.split(' ')));
        }
    })
}

fn counts(typer: &mut Typer<'_>, args: &[ast::Expr]) -> Result<Vec<u64>> {
    let mut counts = Vec::new();
    for arg in args {
        for value in typer.resolve_list(std::slice::from_ref(arg))? {
            counts.push(typer.count_in(&value, arg, "An argument of a sequence")?);
        }
    }
    Ok(counts)
}

fn numbers(typer: &mut Typer<'_>, args: &[ast::Expr], is_parallel: bool) -> Result<Numbers> {
    let (start, length, step) = match counts(typer, args)?[..] {
        [length] => (0, length, 1),
        [start, length] => (start, length, 1),
        [_, _, 0] => bail!(BAD_ARGUMENTS, "The step of numbers must not be 0"),
        [start, length, step] => (start, length, step),
        _ => (0, u64::MAX, 1),
    };
    Ok(Numbers::new("number", start, step, length.div_ceil(step), is_parallel))
}

/// A series of constant integers, which is made as it is read. `None` for any other.
fn series(typer: &mut Typer<'_>, args: &[ast::Expr]) -> Result<Option<Relation>> {
    if !typer.settings().standard_select_clauses {
        let counts = counts(typer, args)?;
        let step = counts.get(2).copied().unwrap_or(1);
        if step == 0 {
            bail!(INVALID_SETTING_VALUE, "The step of generate_series must not be 0");
        }
        let count = counts[1].checked_sub(counts[0]).map_or(0, |span| (span / step).saturating_add(1));
        return Ok(Some(read(
            typer,
            Arc::new(Numbers::new("generate_series", counts[0], step, count, false)),
            "generate_series",
        )));
    }
    let scope = typer.new_scope(Some(typer.scopes.current()));
    let resolved = typer.in_scope(scope, |typer| typer.resolve_list(args))?;
    let integer = |arg: &Expr| {
        if arg.data_type().base().is_integer() { arg.constant_value()?.as_i64() } else { None }
    };
    let Some(bounds) = resolved.iter().map(integer).collect::<Option<Vec<i64>>>() else { return Ok(None) };
    let start = bounds[0];
    let stop = bounds[1];
    let step = bounds.get(2).copied().unwrap_or(1);
    if step == 0 {
        bail!(BAD_ARGUMENTS, "The step of generate_series must not be 0");
    }
    let is_empty = if step > 0 { stop < start } else { stop > start };
    let count = if is_empty { 0 } else { (stop.abs_diff(start) / step.unsigned_abs()).saturating_add(1) };
    // Unsigned arithmetic that wraps has the same bits.
    let numbers = Numbers::new("generate_series", start as u64, step as u64, count, false);
    let Relation { node, mut columns } = read(typer, Arc::new(numbers), "generate_series");
    columns[0].expr = typer.call("reinterpretAsInt64", [columns[0].expr.clone()])?;
    Ok(Some(computed(typer, node, columns)))
}

/// A row for each element of the arrays, which may come from the tables before it.
fn elements(typer: &mut Typer<'_>, arrays: &[ast::Expr], name: &str, has_ordinality: bool) -> Result<Relation> {
    let call = |name: &str, args: Vec<ast::Expr>| ast::Expr::call(name, args, Span::default());
    let mut arrays = arrays.to_vec();
    if has_ordinality {
        let number = |value| ast::Expr::literal(Literal::UInt(value), Span::default());
        let lengths = arrays.iter().map(|array| call("length", vec![array.clone()])).chain([number(0)]).collect();
        arrays.push(call("generate_series", vec![number(1), call("greatest", lengths)]));
    }
    let projection = arrays.into_iter().map(|array| call("unnest", vec![array])).collect();
    let Relation { node, columns } = typer.subquery(&ast::Select { projection, ..Default::default() }.into())?;
    let mut columns: Vec<Named> = columns.into_iter().map(|column| Named { name: name.into(), ..column }).collect();
    if has_ordinality && let Some(last) = columns.last_mut() {
        last.name = "ordinality".into();
    }
    Ok(Relation { node, columns })
}
