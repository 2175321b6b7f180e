//! Keeps the keys of ROLLUP, CUBE, GROUPING SETS and WITH TOTALS apart as they are written.
//!
//! Such keys take defaults one by one, so `x` and `toUInt64(x)` are two keys even where they have the same values. Binding
//! turns the second into the first. In such a SELECT it is given a mark, which goes when the expression enters the plan.

use std::collections::{HashMap, HashSet};

use headrace_columns::Result;
use headrace_functions::framework::Kernel;
use headrace_functions::{Expr, Registry};
use headrace_sql::ast::{self, GroupBy};

use super::Analyzer;
use super::stage::Stage;

const MARK: &str = "asWritten";

/// A number for each different call.
pub(super) type Marks = HashMap<(&'static str, Vec<Expr>), u64>;

impl Analyzer<'_> {
    /// Where keys take defaults, a subquery's constants and repeated columns are columns like any other.
    pub(super) fn keep_keys_apart(&mut self, select: &ast::Select, stage: &mut Stage) {
        if !select.with_totals && matches!(select.group_by, None | Some(GroupBy::Keys(_) | GroupBy::All)) {
            return;
        }
        let (mut tables, mut seen) = (std::mem::take(&mut self.scope_mut().tables), HashSet::new());
        let columns = tables.iter_mut().flat_map(|table| &mut table.columns);
        let shared = columns.filter(|column| column.expr.is_constant() || !seen.insert(column.expr.clone()));
        stage.wrap(|node| self.with_own_columns(node, shared));
        let scope = self.scope_mut();
        (scope.tables, scope.marks) = (tables, Some(Marks::new()));
        scope.forget_resolved_aliases();
    }

    /// A call, marked if binding has made something else of it.
    pub(super) fn call_as_written(&mut self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        if self.scope().marks.is_none() {
            return self.call(name, args);
        }
        let (bound, name) = (self.call(name, args.clone())?, Registry::get().require(name)?.name);
        let is_as_written = bound.args_of(name).is_some_and(|own| own.len() == args.len() && !args.contains(&bound));
        if is_as_written || (bound.is_constant() && is_constant_in_clickhouse(name, &args)) {
            return Ok(bound);
        }
        let marks = self.scope_mut().marks.get_or_insert_default();
        let next = marks.len() as u64;
        let number = Expr::number(*marks.entry((name, args)).or_insert(next));
        let (data_type, kernel) = (bound.data_type().clone(), Kernel::new(|args, _| Ok(args[0].clone())));
        Expr::call(MARK, vec![bound, number], data_type, kernel.sees_nulls().unfolded())
    }
}

/// For a call that binding has made a constant of. A constant key never takes a default.
fn is_constant_in_clickhouse(function: &str, args: &[Expr]) -> bool {
    match function {
        "transform" | "caseWithExpression" => false,
        "multiIf" if args.len() == 3 => true,
        "multiIf" | "ifNull" | "coalesce" | "tupleElement" => args.iter().all(Expr::is_constant),
        _ => true,
    }
}

pub(super) fn without_marks(expr: &Expr) -> Expr {
    expr.replace(&mut |part| Some(without_marks(&part.args_of(MARK)?[0])))
}
