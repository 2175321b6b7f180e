//! Queries as SQL, on one line.

use std::fmt::{self, Display, Formatter};

use super::expr::{Operand, Unaliased};
use super::*;
use crate::ast::*;

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operation = match self {
            Query::Select(select) => return select.fmt(f),
            Query::SetOperation(operation) => operation,
        };
        let quantifier = operation.quantifier.map(|quantifier| keyword(&quantifier) + " ").unwrap_or_default();
        let separator = format!(" {} {quantifier}", keyword(&operation.operator));
        separated(f, &operation.operands, &separator, |f, operand| match operand {
            Query::Select(select) => select.fmt(f),
            nested => write!(f, "({nested})"),
        })
    }
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.with.is_empty() {
            write!(f, "WITH {}{} ", flag(self.recursive, "RECURSIVE "), List(&self.with))?;
        }
        write!(f, "SELECT {}{}", flag(self.distinct, "DISTINCT "), List(&self.projection))?;
        clause(f, " FROM ", self.from.as_ref())?;
        clause(f, " PREWHERE ", self.prewhere.as_ref())?;
        clause(f, " WHERE ", self.where_clause.as_ref())?;
        clause(f, " GROUP BY ", self.group_by.as_ref())?;
        f.write_str(flag(self.with_totals, " WITH TOTALS"))?;
        clause(f, " HAVING ", self.having.as_ref())?;
        f.write_str(flag(!self.windows.is_empty(), " WINDOW "))?;
        separated(f, &self.windows, ", ", |f, (name, window)| write!(f, "{} AS ({window})", Name(name)))?;
        clause(f, " QUALIFY ", self.qualify.as_ref())?;
        if let (true, [only]) = (self.order_by_all, &self.order_by[..]) {
            write!(f, " ORDER BY {}", only.expr.as_name().unwrap_or("ALL"))?;
            write_order(f, only)?;
        } else {
            list_clause(f, " ORDER BY ", &self.order_by)?;
        }
        if let Some(columns) = &self.interpolate {
            f.write_str(if columns.is_empty() { " INTERPOLATE" } else { " INTERPOLATE (" })?;
            separated(f, columns, ", ", |f, item| write!(f, "{} AS {}", Name(&item.column), Unaliased(&item.expr)))?;
            f.write_str(flag(!columns.is_empty(), ")"))?;
        }
        if let Some(LimitBy { limit, offset, keys }) = &self.limit_by {
            write_limit(f, limit, offset)?;
            write!(f, " BY {}{}", List(keys), flag(keys.is_empty(), "ALL"))?;
        }
        match &self.limit {
            Some(limit) => write_limit(f, limit, &self.offset)?,
            None => clause(f, " OFFSET ", self.offset.as_ref())?,
        }
        f.write_str(flag(self.with_ties, " WITH TIES"))?;
        list_clause(f, " SETTINGS ", &self.settings)
    }
}

fn write_limit(f: &mut Formatter<'_>, limit: &Expr, offset: &Option<Expr>) -> fmt::Result {
    match offset {
        Some(offset) => write!(f, " LIMIT {offset}, {limit}"),
        None => write!(f, " LIMIT {limit}"),
    }
}

fn write_column_aliases(f: &mut Formatter<'_>, names: &[String]) -> fmt::Result {
    if names.is_empty() { Ok(()) } else { write!(f, " ({})", Names(names, ", ")) }
}

impl Display for WithItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            WithItem::Expr(expr) => expr.fmt(f),
            WithItem::Table { name, columns, query } => {
                Name(name).fmt(f)?;
                write_column_aliases(f, columns)?;
                write!(f, " AS ({query})")
            }
        }
    }
}

impl Display for TableName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(database) = &self.database {
            // Before a dot, `default` cannot be taken for the keyword.
            if database == "default" { f.write_str("default.") } else { write!(f, "{}.", Name(database)) }?;
        }
        Name(&self.name).fmt(f)
    }
}

impl Display for TableSource {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            TableSource::Table(name) => name.fmt(f),
            TableSource::Function(call) => call.fmt(f),
            TableSource::Subquery(query) => write!(f, "({query})"),
            TableSource::Explain(explain) => write!(f, "({explain})"),
            TableSource::Values(rows) => {
                f.write_str("(VALUES ")?;
                separated(f, rows, ", ", |f, cells| write!(f, "({})", List(cells)))?;
                f.write_str(")")
            }
            TableSource::Joined(tables) => write!(f, "({tables})"),
            TableSource::Pivot(pivot) => pivot.fmt(f),
            TableSource::Unpivot(unpivot) => {
                let Unpivot { table, on, name, values, includes_nulls } = &**unpivot;
                let nulls = flag(*includes_nulls, " INCLUDE NULLS");
                write!(f, "{table} UNPIVOT{nulls} (({}) FOR {} IN ({}))", Names(values, ", "), Name(name), List(on))
            }
            TableSource::Summarize(query) => write!(f, "(SUMMARIZE {query})"),
        }
    }
}

impl Display for Pivot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} PIVOT ({} FOR", self.table, List(&self.using))?;
        separated(f, &self.on, ",", |f, PivotKey { key, values }| {
            write!(f, " {}", Operand(key))?;
            values.as_ref().map_or(Ok(()), |values| write!(f, " IN ({})", List(values)))
        })?;
        clause(f, " GROUP BY ", self.group_by.as_deref().map(List))?;
        f.write_str(")")
    }
}

impl Display for FromClause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.first.fmt(f)?;
        self.joins.iter().try_for_each(|join| join.fmt(f))
    }
}

impl Display for TableExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            flag(self.is_lateral, "LATERAL "),
            self.source,
            flag(self.has_ordinality, " WITH ORDINALITY")
        )?;
        clause(f, " AS ", self.alias.as_deref().map(Name))?;
        write_column_aliases(f, &self.column_aliases)?;
        f.write_str(flag(self.is_final, " FINAL"))?;
        let Some(sample) = &self.sample else { return Ok(()) };
        write!(f, " SAMPLE {}", sample.ratio)?;
        clause(f, " OFFSET ", sample.offset.as_ref())
    }
}

impl Display for JoinItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let join = match self {
            JoinItem::Array { left, arrays } => {
                return write!(f, "{} ARRAY JOIN {}", flag(*left, " LEFT"), List(arrays));
            }
            JoinItem::Table(join) if join.kind == JoinKind::Comma => return write!(f, ", {}", join.table),
            JoinItem::Table(join) => join,
        };
        f.write_str(flag(matches!(join.constraint, JoinConstraint::Natural), " NATURAL"))?;
        clause(f, " ", join.strictness.map(|strictness| keyword(&strictness)))?;
        write!(f, " {}{} JOIN {}", keyword(&join.kind), flag(join.kind == JoinKind::Full, " OUTER"), join.table)?;
        match &join.constraint {
            JoinConstraint::On(condition) => write!(f, " ON {condition}"),
            JoinConstraint::Using(columns) => write!(f, " USING ({})", List(columns)),
            JoinConstraint::None | JoinConstraint::Natural => Ok(()),
        }
    }
}

impl Display for GroupBy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            GroupBy::Keys(keys) => List(keys).fmt(f),
            GroupBy::Rollup(keys) => write!(f, "ROLLUP({})", List(keys)),
            GroupBy::Cube(keys) => write!(f, "CUBE({})", List(keys)),
            GroupBy::GroupingSets(sets) => {
                f.write_str("GROUPING SETS (")?;
                separated(f, sets, ", ", |f, keys| write!(f, "({})", List(keys)))?;
                f.write_str(")")
            }
            GroupBy::All => f.write_str("ALL"),
            GroupBy::RollupOfAll => f.write_str("ALL WITH ROLLUP"),
            GroupBy::CubeOfAll => f.write_str("ALL WITH CUBE"),
        }
    }
}

impl Display for OrderByElement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.expr.fmt(f)?;
        write_order(f, self)
    }
}

fn write_order(f: &mut Formatter<'_>, element: &OrderByElement) -> fmt::Result {
    f.write_str(if element.descending { " DESC" } else { " ASC" })?;
    f.write_str(flag(element.nulls_first, " NULLS FIRST"))?;
    clause(f, " COLLATE ", element.collation.as_deref().map(string))?;
    let Some(fill) = &element.fill else { return Ok(()) };
    f.write_str(" WITH FILL")?;
    clause(f, " FROM ", fill.from.as_ref())?;
    clause(f, " TO ", fill.to.as_ref())?;
    clause(f, " STEP ", fill.step.as_ref())?;
    clause(f, " STALENESS ", fill.staleness.as_ref())
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} = {value}", Name(&self.name)),
            None => write!(f, "{} = DEFAULT", Name(&self.name)),
        }
    }
}
