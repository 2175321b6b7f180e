//! Every part of a query, for passes that look for one kind of node.

use super::*;

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Query(&'a Query),
    Table(&'a TableSource),
    Expr(&'a Expr),
}

impl<'a> Part<'a> {
    /// The parts directly inside it.
    pub fn children(self) -> Vec<Part<'a>> {
        match self {
            Part::Query(Query::SetOperation(operation)) => operation.operands.iter().map(Part::Query).collect(),
            Part::Query(Query::Select(select)) => in_select(select),
            Part::Table(source) => in_table(source),
            Part::Expr(expr) => match &expr.kind {
                ExprKind::Subquery(query) => vec![Part::Query(query)],
                ExprKind::Matcher(matcher) => matcher.transformers.iter().flat_map(in_transformer).collect(),
                _ => expr.children().into_iter().map(Part::Expr).collect(),
            },
        }
    }
}

impl FromClause {
    /// Its tables, arrays and conditions.
    pub fn parts(&self) -> Vec<Part<'_>> {
        in_tables(self)
    }
}

fn in_select(select: &Select) -> Vec<Part<'_>> {
    let declared = select.with.iter().map(|item| match item {
        WithItem::Expr(expr) => Part::Expr(expr),
        WithItem::Table { query, .. } => Part::Query(query),
    });
    let mut parts: Vec<Part<'_>> = declared.chain(select.from.iter().flat_map(in_tables)).collect();
    let mut exprs: Vec<&Expr> = select.projection.iter().collect();
    let optional =
        [&select.prewhere, &select.where_clause, &select.having, &select.qualify, &select.limit, &select.offset];
    exprs.extend(optional.into_iter().flatten());
    exprs.extend(select.group_by.iter().flat_map(GroupBy::keys));
    let windows = select.windows.iter().map(|(_, window)| window);
    exprs.extend(windows.clone().flat_map(|window| &window.partition_by));
    for element in select.order_by.iter().chain(windows.flat_map(|window| &window.order_by)) {
        let fill = element.fill.iter().flat_map(|fill| [&fill.from, &fill.to, &fill.step, &fill.staleness]).flatten();
        exprs.extend(fill.chain([&element.expr]));
    }
    exprs.extend(select.interpolate.iter().flatten().map(|interpolation| &interpolation.expr));
    exprs.extend(select.limit_by.iter().flat_map(|by| by.keys.iter().chain([&by.limit]).chain(&by.offset)));
    parts.extend(exprs.into_iter().map(Part::Expr));
    parts
}

fn in_tables(from: &FromClause) -> Vec<Part<'_>> {
    let mut parts = vec![Part::Table(&from.first.source)];
    for item in &from.joins {
        match item {
            JoinItem::Array { arrays, .. } => parts.extend(arrays.iter().map(Part::Expr)),
            JoinItem::Table(join) => {
                parts.push(Part::Table(&join.table.source));
                if let JoinConstraint::On(condition) = &join.constraint {
                    parts.push(Part::Expr(condition));
                }
            }
        }
    }
    parts
}

fn in_table(source: &TableSource) -> Vec<Part<'_>> {
    match source {
        TableSource::Table(_) => Vec::new(),
        TableSource::Function(call) => vec![Part::Expr(call)],
        TableSource::Subquery(query) | TableSource::Summarize(query) => vec![Part::Query(query)],
        TableSource::Explain(explain) => match &explain.statement.kind {
            StatementKind::Query(query) => vec![Part::Query(query)],
            _ => Vec::new(),
        },
        TableSource::Values(rows) => rows.iter().flatten().map(Part::Expr).collect(),
        TableSource::Joined(tables) => in_tables(tables),
        TableSource::Pivot(pivot) => {
            let keys = pivot.on.iter().flat_map(|on| on.values.iter().flatten().chain([&on.key]));
            let exprs = keys.chain(&pivot.using).chain(pivot.group_by.iter().flatten());
            exprs.map(Part::Expr).chain([Part::Table(&pivot.table.source)]).collect()
        }
        TableSource::Unpivot(unpivot) => {
            unpivot.on.iter().map(Part::Expr).chain([Part::Table(&unpivot.table.source)]).collect()
        }
    }
}

fn in_transformer(transformer: &Transformer) -> Vec<Part<'_>> {
    match transformer {
        Transformer::Replace { replacements, .. } => replacements.iter().map(|(_, expr)| Part::Expr(expr)).collect(),
        Transformer::ApplyLambda(lambda) => vec![Part::Expr(&lambda.body)],
        Transformer::ApplyFunction { parameters, .. } => parameters.iter().map(Part::Expr).collect(),
        Transformer::Except { .. } | Transformer::ExceptRegexp(_) => Vec::new(),
    }
}
