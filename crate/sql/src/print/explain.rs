//! EXPLAIN AST: the tree with ClickHouse's names for its nodes, one per line.

use std::fmt::Write;

use super::List;
use crate::ast::*;

/// One line per node, each ending in a newline, with children indented by one space.
pub fn explain_ast(statement: &Statement) -> String {
    let mut text = String::new();
    statement_node(statement).write(0, &mut text);
    text
}

struct Node {
    label: String,
    children: Vec<Node>,
}

impl Node {
    fn write(&self, depth: usize, text: &mut String) {
        let _ = match self.children.len() {
            0 => writeln!(text, "{:depth$}{}", "", self.label),
            count => writeln!(text, "{:depth$}{} (children {count})", "", self.label),
        };
        self.children.iter().for_each(|child| child.write(depth + 1, text));
    }

    fn aliased(mut self, alias: &Option<String>) -> Node {
        if let Some(alias) = alias {
            self.label = format!("{} (alias {alias})", self.label);
        }
        self
    }
}

fn node(label: impl Into<String>, children: Vec<Node>) -> Node {
    Node { label: label.into(), children }
}

fn leaf(label: impl Into<String>) -> Node {
    node(label, Vec::new())
}

fn list(children: Vec<Node>) -> Node {
    node("ExpressionList", children)
}

fn expr_list(exprs: &[Expr]) -> Node {
    list(exprs.iter().map(expr_node).collect())
}

fn identifier(name: &str) -> Node {
    leaf(format!("Identifier {name}"))
}

fn statement_node(statement: &Statement) -> Node {
    let mut root = match &statement.kind {
        StatementKind::Query(query) => query_node(query),
        StatementKind::Insert(insert) => {
            let mut children = vec![identifier(&insert.table.name)];
            children.extend((!insert.columns.is_empty()).then(|| expr_list(&insert.columns)));
            if let InsertSource::Query(query) = &insert.source {
                children.push(query_node(query));
            }
            node("InsertQuery", children)
        }
        StatementKind::CreateTable(table) => {
            let column = |column: &ColumnDef| {
                let data_type = column.data_type.iter().map(|data_type| leaf(format!("DataType {data_type}")));
                let default = column.default.iter().map(|default| expr_node(&default.expr));
                node(format!("ColumnDeclaration {}", column.name), data_type.chain(default).collect())
            };
            let columns = node("Columns definition", vec![list(table.columns.iter().map(column).collect())]);
            let mut children = vec![identifier(&table.name.name), columns];
            if let Some(CreateSource::Query { query, .. }) = &table.source {
                children.push(query_node(query));
            }
            node(format!("CreateQuery {}", table.name), children)
        }
        StatementKind::CreateView(view) => {
            node(format!("CreateQuery {}", view.name), vec![identifier(&view.name.name), query_node(&view.query)])
        }
        StatementKind::Explain(explain) => node("Explain", vec![statement_node(&explain.statement)]),
        other => leaf(other.to_string()),
    };
    root.children.extend(statement.format.as_deref().map(identifier));
    root.children.extend((!statement.settings.is_empty()).then(|| leaf("Set")));
    root
}

fn query_node(query: &Query) -> Node {
    let selects = match query {
        Query::SetOperation(SetOperation { operator: SetOperator::Union, operands, .. }) => operands,
        single => std::slice::from_ref(single),
    };
    node("SelectWithUnionQuery", vec![list(selects.iter().map(operand_node).collect())])
}

fn operand_node(query: &Query) -> Node {
    match query {
        Query::Select(select) => select_node(select),
        Query::SetOperation(SetOperation { operator: SetOperator::Union, .. }) => query_node(query),
        Query::SetOperation(other) => {
            node("SelectIntersectExceptQuery", other.operands.iter().map(operand_node).collect())
        }
    }
}

fn subquery_node(query: &Query) -> Node {
    node("Subquery", vec![query_node(query)])
}

fn select_node(select: &Select) -> Node {
    let with_item = |item: &WithItem| match item {
        WithItem::Expr(expr) => expr_node(expr),
        WithItem::Table { query, .. } => node("WithElement", vec![subquery_node(query)]),
    };
    let optional = |expr: &Option<Expr>| expr.as_ref().map(expr_node);
    let window = |(_, window): &(String, Window)| node("WindowListElement", vec![window_node(window)]);
    let interpolation = |item: &Interpolation| node("InterpolateElement", vec![expr_node(&item.expr)]);
    let group_by = select.group_by.as_ref().and_then(|group_by| match group_by {
        GroupBy::Keys(keys) | GroupBy::Rollup(keys) | GroupBy::Cube(keys) => Some(expr_list(keys)),
        GroupBy::GroupingSets(sets) => Some(list(sets.iter().map(|keys| expr_list(keys)).collect())),
        GroupBy::All | GroupBy::RollupOfAll | GroupBy::CubeOfAll => None,
    });
    let children = vec![
        (!select.with.is_empty()).then(|| list(select.with.iter().map(with_item).collect())),
        Some(expr_list(&select.projection)),
        select.from.as_ref().map(tables_node),
        optional(&select.prewhere),
        optional(&select.where_clause),
        group_by,
        optional(&select.having),
        (!select.windows.is_empty()).then(|| list(select.windows.iter().map(window).collect())),
        optional(&select.qualify),
        order_by_node(&select.order_by),
        select.limit_by.as_ref().and_then(|by| optional(&by.offset)),
        select.limit_by.as_ref().map(|by| expr_node(&by.limit)),
        select.limit_by.as_ref().map(|by| expr_list(&by.keys)),
        optional(&select.offset),
        optional(&select.limit),
        (!select.settings.is_empty()).then(|| leaf("Set")),
        select.interpolate.as_ref().map(|items| list(items.iter().map(interpolation).collect())),
    ];
    node("SelectQuery", children.into_iter().flatten().collect())
}

fn order_by_node(elements: &[OrderByElement]) -> Option<Node> {
    let element = |element: &OrderByElement| {
        let bounds = element.fill.iter().flat_map(|fill| [&fill.from, &fill.to, &fill.step, &fill.staleness]).flatten();
        node("OrderByElement", std::iter::once(&element.expr).chain(bounds).map(expr_node).collect())
    };
    (!elements.is_empty()).then(|| list(elements.iter().map(element).collect()))
}

fn tables_node(from: &FromClause) -> Node {
    let mut elements = vec![vec![table_node(&from.first)]];
    elements.extend(from.joins.iter().map(|item| match item {
        JoinItem::Array { arrays, .. } => vec![node("ArrayJoin", vec![expr_list(arrays)])],
        JoinItem::Table(join) => {
            let constraint = match &join.constraint {
                JoinConstraint::On(condition) => vec![expr_node(condition)],
                JoinConstraint::Using(columns) => vec![expr_list(columns)],
                JoinConstraint::None | JoinConstraint::Natural => Vec::new(),
            };
            vec![table_node(&join.table), node("TableJoin", constraint)]
        }
    }));
    node(
        "TablesInSelectQuery",
        elements.into_iter().map(|children| node("TablesInSelectQueryElement", children)).collect(),
    )
}

fn table_node(table: &TableExpr) -> Node {
    let source = match &table.source {
        TableSource::Table(name) => leaf(format!("TableIdentifier {name}")),
        TableSource::Function(call) => expr_node(call),
        TableSource::Subquery(query) => subquery_node(query),
        TableSource::Explain(explain) => node("Explain", vec![statement_node(&explain.statement)]),
        TableSource::Values(rows) => node("Values", rows.iter().map(|cells| expr_list(cells)).collect()),
        TableSource::Joined(tables) => tables_node(tables),
        TableSource::Pivot(pivot) => node("Pivot", vec![table_node(&pivot.table), expr_list(&pivot.using)]),
        TableSource::Unpivot(unpivot) => node("Unpivot", vec![table_node(&unpivot.table), expr_list(&unpivot.on)]),
        TableSource::Summarize(query) => node("Summarize", vec![subquery_node(query)]),
    };
    node("TableExpression", vec![source.aliased(&table.alias)])
}

fn window_node(window: &Window) -> Node {
    let partition_by = (!window.partition_by.is_empty()).then(|| expr_list(&window.partition_by));
    let mut children: Vec<Node> = partition_by.into_iter().chain(order_by_node(&window.order_by)).collect();
    for bound in window.frame.iter().flat_map(|frame| [&frame.start, &frame.end]) {
        if let FrameBound::Preceding(offset) | FrameBound::Following(offset) = bound {
            children.push(expr_node(offset));
        }
    }
    node("WindowDefinition", children)
}

fn expr_node(expr: &Expr) -> Node {
    let unaliased = match &expr.kind {
        ExprKind::Literal(literal) => leaf(format!("Literal {}", Typed(literal))),
        ExprKind::Identifier(parts) => identifier(&parts.join(".")),
        ExprKind::Function(call) => {
            let mut children = vec![expr_list(&call.args)];
            children.extend((!call.parameters.is_empty()).then(|| expr_list(&call.parameters)));
            children.extend(call.over.as_deref().map(window_node));
            node(format!("Function {}", call.name), children)
        }
        ExprKind::Lambda(lambda) => {
            let names = list(lambda.parameters.iter().map(|name| identifier(name)).collect());
            node("Function lambda", vec![list(vec![node("Function tuple", vec![names]), expr_node(&lambda.body)])])
        }
        ExprKind::Subquery(query) => subquery_node(query),
        ExprKind::Matcher(matcher) => match &matcher.kind {
            MatcherKind::Asterisk if matcher.qualifier.is_empty() => leaf("Asterisk"),
            MatcherKind::Asterisk => node("QualifiedAsterisk", vec![identifier(&matcher.qualifier.join("."))]),
            MatcherKind::Regexp(_) => leaf("ColumnsRegexpMatcher"),
            MatcherKind::List(columns) => node("ColumnsListMatcher", vec![expr_list(columns)]),
        },
        ExprKind::Parameter(parameter) => leaf(format!("QueryParameter {}:{}", parameter.name, parameter.data_type)),
    };
    unaliased.aliased(&expr.alias)
}

/// A literal with its kind in front: `UInt64_1`.
struct Typed<'a>(&'a Literal);

impl std::fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let typed = |items| -> Vec<Typed<'_>> { <[Literal]>::iter(items).map(Typed).collect() };
        match self.0 {
            Literal::Null | Literal::String(_) => self.0.fmt(f),
            Literal::Bool(value) => write!(f, "Bool_{}", u8::from(*value)),
            Literal::UInt(value) => write!(f, "UInt64_{value}"),
            Literal::Int(value) => write!(f, "Int64_{value}"),
            Literal::Float(_) | Literal::Decimal(..) => {
                write!(f, "Float64_{}", self.0.to_string().trim_end_matches('.'))
            }
            Literal::Array(items) => write!(f, "Array_[{}]", List(&typed(items))),
            Literal::Tuple(items) => write!(f, "Tuple_({})", List(&typed(items))),
        }
    }
}
