//! Keeps the keys of ROLLUP, CUBE, GROUPING SETS and WITH TOTALS apart as they are written.
//!
//! Such keys take defaults one by one, so `x` and `toUInt64(x)` are two keys even where they have the same values. Binding
//! turns the second into the first. In such a SELECT it is given a mark, which goes when the expression enters the plan.

use headrace_columns::Result;
use headrace_functions::framework::Kernel;
use headrace_functions::{Expr, Registry};

use super::Typer;

const MARK: &str = "asWritten";

impl Typer<'_> {
    /// A call, marked if binding has made something else of it.
    pub(super) fn call_as_written(&mut self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        if self.scope().marks.is_none() {
            return self.bind(name, args);
        }
        let bound = self.bind(name, args.clone())?;
        let name = Registry::get().require(name)?.name;
        let is_as_written =
            bound.args_of(name).is_some_and(|bound_args| bound_args.len() == args.len() && !args.contains(&bound));
        if is_as_written || (bound.is_constant() && is_constant_in_clickhouse(name, &args)) {
            return Ok(bound);
        }
        let marks = self.scope_mut().marks.get_or_insert_default();
        let next = marks.len() as u64;
        let number = Expr::number(*marks.entry((name, args)).or_insert(next));
        let data_type = bound.data_type().clone();
        let kernel = Kernel::new(|args, _| Ok(args[0].clone()));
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

pub fn without_marks(expr: &Expr) -> Expr {
    expr.replace(&mut |part| Some(without_marks(&part.args_of(MARK)?[0])))
}
