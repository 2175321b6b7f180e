//! Values that are constant throughout a query, but are known only once a subquery has run.
//!
//! In a plan, `x > (SELECT max(y) FROM t)` is a call of `greater` that has its type and no kernel yet. When the subquery
//! has run it is bound again, to a constant, and is then as fast and as good for pruning as `x > 5`.

use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::{Column, DataType, Result, bail};

use super::tree::SubqueryId;
use super::{ColumnId, Expr, ExprKind};
use crate::framework::Kernel;
use crate::{FunctionContext, cast};

impl Expr {
    /// Whether it will be a constant once its subqueries have run.
    pub fn is_pending(&self) -> bool {
        self.has_subqueries() && self.is_deterministic() && self.as_lambda().is_none() && self.inputs().is_empty()
    }

    pub fn subqueries(&self) -> Vec<SubqueryId> {
        let mut found = Vec::new();
        self.walk(&mut |part| {
            if let ExprKind::Subquery(id) = part.kind() {
                found.push(*id);
            }
            part.has_subqueries()
        });
        found
    }

    /// A call that `bind` makes once its arguments are known. `like` is what it makes of arguments of the same types.
    pub fn pending_call(
        name: &'static str,
        args: Vec<Expr>,
        like: &Expr,
        context: &FunctionContext,
        bind: impl Fn(&FunctionContext, Vec<Expr>) -> Result<Expr> + Send + Sync + 'static,
    ) -> Result<Expr> {
        let context = context.clone();
        let data_type = like.data_type().clone();
        let mut kernel =
            Kernel::new(|_, _| bail!(LOGICAL_ERROR, "A call ran before its subquery")).sees_nulls().unfolded();
        kernel.cheap = like.is_cheap();
        kernel.rebind = Some(Arc::new(move |args| cast(&bind(&context, args)?, &data_type, &context)));
        Expr::call(name, args, like.data_type().clone(), kernel)
    }
}

/// What the subqueries of one run of a plan have given.
#[derive(Clone, Default)]
pub struct SubqueryValues {
    values: HashMap<SubqueryId, Column>,
    /// Binding IN builds a hash table, so a condition that the optimizer has copied is bound only once.
    bound: HashMap<Expr, Expr>,
}

impl SubqueryValues {
    /// The value is a column of one row.
    pub fn insert(&mut self, id: SubqueryId, value: Column) {
        self.values.insert(id, value);
    }

    /// The expression with constants in place of its subqueries. One that has not run is its type's default, which
    /// serves to show a pipeline.
    pub fn fill_in(&mut self, expr: &Expr) -> Result<Expr> {
        if !expr.has_subqueries() {
            return Ok(expr.clone());
        }
        if let ExprKind::Subquery(id) = expr.kind() {
            let value = self.values.get(id).cloned().unwrap_or_else(|| Column::defaults(expr.data_type(), 1));
            return Ok(Expr::from_column(&value, expr.data_type().clone()));
        }
        let mut children: Vec<Expr> = expr.children().iter().map(|child| self.fill_in(child)).collect::<Result<_>>()?;
        let Some(rebind) = expr.as_call().and_then(|call| call.kernel.rebind.as_ref()) else {
            // A constant that fails may lie in a branch that no row takes.
            let unfolded = expr.with_children(children);
            return Ok(unfolded.clone().folded().unwrap_or(unfolded));
        };
        let is_subject_alone_varying = children.len() > 1
            && !children[0].is_constant()
            && children[0].as_lambda().is_none()
            && children[1..].iter().all(Expr::is_constant);
        if !is_subject_alone_varying {
            return Ok(rebind(children)?.retyped(expr.data_type().clone()));
        }
        let stand_in = stand_in(children[0].data_type());
        let subject = std::mem::replace(&mut children[0], stand_in.clone());
        let key = expr.with_children(children.clone());
        let bound = match self.bound.get(&key) {
            Some(known) => known.clone(),
            None => self.bound.entry(key).or_insert(rebind(children)?).clone(),
        };
        let filled = bound.replace(&mut |part| (part.as_input() == stand_in.as_input()).then(|| subject.clone()));
        Ok(filled.retyped(expr.data_type().clone()))
    }
}

/// A column that no plan has, and that is no lambda's parameter.
fn stand_in(data_type: &DataType) -> Expr {
    Expr::input(ColumnId(u32::MAX / 2), data_type.clone())
}
