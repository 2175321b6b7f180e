//! PIVOT, UNPIVOT and SUMMARIZE. Each is a SELECT that is written from the names and the types of its table's columns.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{DataType, Result, Span, bail};
use headrace_functions::Expr;
use headrace_functions::aggregate::is_aggregate;
use headrace_sql::ast::{self, ExprKind, GroupBy, JoinItem, Literal, Select, TableSource};

use super::common::common_table;
use super::without_tables_of;
use crate::analyzer::names::{CommonTable, Named, is_alike};
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::Typer;

const MAX_PIVOT_COLUMNS: usize = 5_000;
/// The name of the WITH table that holds the source, so that it runs once. No query can spell this name.
const SOURCE: &str = "";

fn call(name: &str, args: impl Into<Vec<ast::Expr>>) -> ast::Expr {
    ast::Expr::call(name, args.into(), Span::default())
}

fn text(text: &str) -> ast::Expr {
    ast::Expr::literal(Literal::String(text.into()), Span::default())
}

fn number(value: u64) -> ast::Expr {
    ast::Expr::literal(Literal::UInt(value), Span::default())
}

fn column(name: &str) -> ast::Expr {
    ast::Expr::identifier(name, Span::default())
}

fn subquery(select: Select) -> TableSource {
    TableSource::Subquery(Box::new(select.into()))
}

/// The table's columns, and how the SELECT names the table.
struct Source {
    columns: Vec<Named>,
    table: ast::TableExpr,
}

impl Source {
    fn select(&self, projection: Vec<ast::Expr>) -> Select {
        Select::of(projection, self.table.clone())
    }

    /// The columns that none of the expressions names.
    fn others(&self, exprs: &[&ast::Expr]) -> Vec<ast::Expr> {
        fn names(expr: &ast::Expr, name: &str) -> bool {
            matches!(&expr.kind, ExprKind::Identifier(parts) if parts.last().is_some_and(|last| is_alike(last, name)))
                || expr.children().into_iter().any(|child| names(child, name))
        }
        let unnamed = self.columns.iter().filter(|known| !exprs.iter().any(|expr| names(expr, &known.name)));
        unnamed.map(|other| column(&other.name)).collect()
    }
}

/// Plans the SELECT that `write` gives, and names its last columns.
fn reshaped(
    typer: &mut Typer<'_>,
    table: &ast::TableExpr,
    write: impl FnOnce(&mut Typer<'_>, &Source) -> Result<(Select, Vec<String>)>,
) -> Result<Relation> {
    let mut scope = typer.new_scope(Some(typer.scopes.current()));
    let all = Select::of(vec![ast::Expr::asterisk(Span::default())], table.clone());
    scope.common_tables.push(CommonTable::new(SOURCE, &[], all.into(), false));
    let table_name = if let TableSource::Table(name) = &table.source { Some(name.name.clone()) } else { None };
    let name = TableSource::Table(ast::TableName { database: None, name: SOURCE.into(), span: Span::default() });
    let table = ast::TableExpr { alias: table.alias.clone().or(table_name), ..name.into() };
    without_tables_of(typer, typer.scopes.current(), |typer| {
        typer.in_scope(scope, |typer| {
            let columns = common_table(typer, SOURCE, false)?.map_or(Vec::new(), |relation| relation.columns);
            let (select, names) = write(typer, &Source { columns, table })?;
            let mut relation = typer.subquery(&select.into())?;
            relation
                .columns
                .iter_mut()
                .rev()
                .zip(names.into_iter().rev())
                .for_each(|(column, name)| column.name = name);
            Ok(relation)
        })
    })
}

#[inline(never)]
pub(super) fn pivot(typer: &mut Typer<'_>, pivot: &ast::Pivot) -> Result<Relation> {
    reshaped(typer, &pivot.table, |typer, source| {
        // For each combination of the keys' values: the parts of its name, and its conditions.
        let mut cells: Vec<(Vec<String>, Vec<ast::Expr>)> = vec![Default::default()];
        for on in &pivot.on {
            let values = pivot_values(typer, source, on)?;
            if cells.len() * values.len() * pivot.using.len().max(1) > MAX_PIVOT_COLUMNS {
                bail!(TOO_MANY_COLUMNS, "PIVOT would make more than {MAX_PIVOT_COLUMNS} columns");
            }
            let extended = |(names, conditions): &(Vec<String>, Vec<ast::Expr>),
                            (name, value): &(String, ast::Expr)| {
                let is_value = call("isNotDistinctFrom", [on.key.clone(), value.clone()]);
                ([&names[..], std::slice::from_ref(name)].concat(), [&conditions[..], &[is_value]].concat())
            };
            cells = cells.iter().flat_map(|cell| values.iter().map(move |value| extended(cell, value))).collect();
        }
        let using = if pivot.using.is_empty() { vec![call("count", [])] } else { pivot.using.clone() };
        let named: Vec<&ast::Expr> = pivot.on.iter().map(|on| &on.key).chain(&using).collect();
        let keys = pivot.group_by.clone().unwrap_or_else(|| source.others(&named));
        let mut projection = keys.clone();
        let mut names = Vec::new();
        for (parts, conditions) in &cells {
            for aggregate in &using {
                let mut filtered = ast::Expr { alias: None, ..aggregate.clone() };
                if add_conditions(&mut filtered, conditions) == 0 {
                    bail!(ILLEGAL_AGGREGATION, "PIVOT needs an aggregate, and {aggregate} has none");
                }
                let is_told_apart = using.len() > 1 || parts.is_empty();
                let suffix = aggregate.alias.clone().or_else(|| is_told_apart.then(|| aggregate.column_name()));
                names.push(parts.iter().cloned().chain(suffix).collect::<Vec<_>>().join("_"));
                projection.push(filtered);
            }
        }
        let group_by = (!keys.is_empty()).then_some(GroupBy::Keys(keys));
        Ok((Select { group_by, ..source.select(projection) }, names))
    })
}

/// The values to pivot on, each with the name of its column: those that are listed, or else all that the table has, in
/// order.
fn pivot_values(typer: &mut Typer<'_>, source: &Source, on: &ast::PivotKey) -> Result<Vec<(String, ast::Expr)>> {
    let label = |value: &Expr| {
        let mut bytes = Vec::new();
        match value.as_constant().filter(|values| !values.is_null_at(0)) {
            Some(values) => TextWriter::new(value.data_type(), values, Style::Raw).write(0, &mut bytes),
            None => bytes.extend(b"NULL"),
        }
        String::from_utf8_lossy(&bytes).into_owned()
    };
    if let Some(listed) = &on.values {
        let named = |written: &ast::Expr| {
            // A bare word is taken for a string.
            let value = written.as_name().map_or(ast::Expr { alias: None, ..written.clone() }, text);
            let constant = typer.constant(&value, "A value of PIVOT")?;
            Ok((written.alias.clone().unwrap_or_else(|| label(&constant)), value))
        };
        return listed.iter().map(named).collect();
    }
    let limit = Some(number(MAX_PIVOT_COLUMNS as u64 + 1));
    let present = Select {
        distinct: true,
        where_clause: Some(call("isNotNull", [on.key.clone()])),
        limit,
        ..source.select(vec![on.key.clone()])
    };
    let sorted = call("arraySort", [call("groupArray", [ast::Expr::asterisk(Span::default())])]);
    let all = ast::Expr::new(
        ExprKind::Subquery(Box::new(Select::of(vec![sorted], subquery(present)).into())),
        Span::default(),
    );
    let values = typer.evaluate(&all)?;
    let count = values.constant_value().and_then(|list| list.as_list().map(<[_]>::len)).unwrap_or(0);
    let named = |position: u64| {
        let value = typer.call("arrayElement", [values.clone(), Expr::number(position)])?;
        let name = label(&value);
        let type_name = value.data_type().to_string();
        Ok((name.clone(), call("_CAST", [text(&name), text(&type_name)])))
    };
    (1..=count as u64).map(named).collect()
}

/// Makes each aggregate in the expression see only the rows that meet the conditions. Gives how many there are.
fn add_conditions(expr: &mut ast::Expr, conditions: &[ast::Expr]) -> usize {
    match &mut expr.kind {
        ExprKind::Function(function) if is_aggregate(&function.name) => {
            let mut all = conditions.to_vec();
            if function.name.ends_with("If") {
                all.extend(function.args.pop());
            } else {
                function.name.push_str("If");
            }
            all.extend([number(1), number(1)]);
            function.args.push(call("and", all));
            1
        }
        _ => expr.children_mut().into_iter().map(|child| add_conditions(child, conditions)).sum(),
    }
}

#[inline(never)]
pub(super) fn unpivot(typer: &mut Typer<'_>, unpivot: &ast::Unpivot) -> Result<Relation> {
    reshaped(typer, &unpivot.table, |typer, source| {
        let mut listed = Vec::new();
        for expr in &unpivot.on {
            match expr.kind {
                ExprKind::Matcher(_) => {
                    let matched = typer.subquery(&source.select(vec![expr.clone()]).into())?.columns;
                    listed.extend(matched.iter().map(|matched| column(&matched.name)));
                }
                _ => listed.push(expr.clone()),
            }
        }
        let mut labels = Vec::new();
        let mut values = vec![Vec::new(); unpivot.values.len()];
        for expr in &listed {
            let plain = ast::Expr { alias: None, ..expr.clone() };
            let parts = plain
                .as_function()
                .filter(|tuple| tuple.name == "tuple")
                .map_or(vec![plain.clone()], |tuple| tuple.args.clone());
            if parts.len() != values.len() {
                bail!(BAD_ARGUMENTS, "UNPIVOT has {} value columns, and {expr} gives {}", values.len(), parts.len());
            }
            let names = typer.subquery(&source.select(parts.clone()).into())?.columns.into_iter().map(|part| part.name);
            labels.push(text(&expr.alias.clone().unwrap_or_else(|| names.collect::<Vec<_>>().join("_"))));
            values.iter_mut().zip(parts).for_each(|(list, part)| list.push(part));
        }
        let mut projection = source.others(&listed.iter().collect::<Vec<_>>());
        let aliases: Vec<String> = (0..=values.len()).map(|number| format!(" {number}")).collect();
        projection.extend(aliases.iter().map(|alias| column(alias)));
        let arrays = [labels].into_iter().chain(values).zip(&aliases);
        let arrays =
            arrays.map(|(items, alias)| ast::Expr { alias: Some(alias.clone()), ..call("array", items) }).collect();
        let mut select = source.select(projection);
        select
            .from
            .iter_mut()
            .zip([arrays])
            .for_each(|(from, arrays)| from.joins.push(JoinItem::Array { left: false, arrays }));
        let present = aliases[1..].iter().map(|alias| call("isNotNull", [column(alias)])).chain([number(1)]);
        select.where_clause = (!unpivot.includes_nulls).then(|| call("and", present.collect::<Vec<_>>()));
        Ok((select, [std::slice::from_ref(&unpivot.name), &unpivot.values].concat()))
    })
}

const STATISTICS: [&str; 12] = [
    "column_name",
    "column_type",
    "min",
    "max",
    "approx_unique",
    "avg",
    "std",
    "q25",
    "q50",
    "q75",
    "count",
    "null_percentage",
];

/// One aggregation makes a tuple for each column, and those become the rows.
#[inline(never)]
pub(super) fn summarize(typer: &mut Typer<'_>, query: &ast::Query) -> Result<Relation> {
    reshaped(typer, &TableSource::Subquery(Box::new(query.clone())).into(), |_, source| {
        let rows: Vec<ast::Expr> = source.columns.iter().map(statistics_of).collect();
        let row = ast::Expr { alias: Some(" row".into()), ..call("arrayJoin", [call("array", rows)]) };
        let elements =
            (1..=STATISTICS.len() as u64).map(|position| call("tupleElement", [column(" row"), number(position)]));
        Ok((Select::of(elements.collect(), subquery(source.select(vec![row]))), STATISTICS.map(String::from).into()))
    })
}

fn statistics_of(described: &Named) -> ast::Expr {
    let value = column(&described.name);
    let data_type = described.expr.data_type();
    let as_text = |applies: bool, statistic: ast::Expr| {
        let shown =
            if applies { call("toString", [statistic]) } else { ast::Expr::literal(Literal::Null, Span::default()) };
        call("_CAST", [shown, text("Nullable(String)")])
    };
    let is_number = data_type.base().is_number() && *data_type.base() != DataType::Bool;
    let is_ordered = !data_type.contains(&|part| matches!(part, DataType::AggregateFunction(_)));
    let quartile = |level: f64| {
        let level = ast::Expr::literal(Literal::Float(level), Span::default());
        as_text(is_number || data_type.base().is_temporal(), call("percentile_disc", [value.clone(), level]))
    };
    let of_value = |aggregate: &str| call(aggregate, [value.clone()]);
    let nulls = call("countIf", [of_value("isNull")]);
    let share =
        call("divide", [call("multiply", [nulls, number(100)]), call("nullIf", [call("count", []), number(0)])]);
    let statistics = [
        text(&described.name),
        text(&data_type.to_string()),
        as_text(is_ordered, of_value("minOrNull")),
        as_text(is_ordered, of_value("maxOrNull")),
        call("ifNull", [of_value("uniqExact"), number(0)]),
        as_text(is_number, of_value("avgOrNull")),
        as_text(is_number, of_value("stddev_samp")),
        quartile(0.25),
        quartile(0.5),
        quartile(0.75),
        call("count", []),
        call("round", [share, number(2)]),
    ];
    call("tuple", statistics)
}
