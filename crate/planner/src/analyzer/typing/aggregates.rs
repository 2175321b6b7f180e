//! Calls of aggregate functions, and the keys that ROLLUP and its kin make nullable.

use headrace_columns::{Result, bail};
use headrace_functions::aggregate::WrittenAggregate;
use headrace_functions::{Expr, Registry};
use headrace_sql::ast;

use super::expressions::is_asterisk;
use super::{AggregateUse, Deferred, Typer};

impl Typer<'_> {
    pub(super) fn aggregate_call(&mut self, function: &ast::Function, whole: &ast::Expr) -> Result<Expr> {
        let may_be_empty = !self.scope().every_group_has_rows;
        let on_rows =
            |typer: &mut Self| typer.before_grouping(|typer| typer.aggregate_use(function, whole, may_be_empty));
        let aggregate = self.preferring_aliases(false, on_rows)?;
        let read: Vec<_> = aggregate.call.args.iter().flat_map(Expr::inputs).collect();
        // Standard SQL makes it an aggregate of the query that the columns belong to.
        if self.settings().standard_name_resolution
            && let Some(&innermost) = read.iter().max()
            && let Some(owner) =
                self.scopes.enclosing().into_iter().find(|&scope| innermost >= self.scopes[scope].first_column)
            && owner != self.scopes.current()
        {
            return self.in_outer_scope(owner, |typer| typer.aggregate_call(function, whole));
        }
        WrittenAggregate::result(&aggregate.call.name.clone(), self.defer(Deferred::Aggregate(aggregate)))
    }

    /// Analyzes something as it is before grouping, where no key is nullable yet.
    fn before_grouping<T>(&mut self, analyze: impl FnOnce(&mut Self) -> T) -> T {
        if self.scope().nullable_keys.is_empty() {
            return analyze(self);
        }
        let nullable_keys = std::mem::take(&mut self.scope_mut().nullable_keys);
        self.scope_mut().forget_resolved_aliases();
        let result = analyze(self);
        self.scope_mut().forget_resolved_aliases();
        self.scope_mut().nullable_keys = nullable_keys;
        result
    }

    /// The nullable column, if the call as a whole is a key under `group_by_use_nulls`.
    #[inline(never)]
    pub(super) fn nullable_key_of(&mut self, call: &ast::Expr) -> Option<Expr> {
        if self.scope().nullable_keys.is_empty() {
            return None;
        }
        let deferred = self.deferred.of_select().len();
        let plain = self.before_grouping(|typer| typer.resolve_unaliased(call));
        self.deferred.withdraw_after(deferred);
        self.scope().nullable_keys.get(&plain.ok()?).cloned()
    }

    /// `may_be_empty` is false where every group, or every frame, has a row.
    pub(super) fn aggregate_use(
        &mut self,
        function: &ast::Function,
        whole: &ast::Expr,
        may_be_empty: bool,
    ) -> Result<AggregateUse> {
        let mut name = function.name.clone();
        let counts_rows = name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("count"))
            && !name.contains("Distinct")
            && !name.contains("Merge");
        let skipped = usize::from(counts_rows && function.args.get(..1).is_some_and(is_asterisk));
        let args = self.resolve_args(&name, &function.args[skipped..])?;
        let parameters =
            function.parameters.iter().map(|parameter| self.constant(parameter, "A parameter of an aggregate"));
        let parameters: Vec<Expr> = parameters.collect::<Result<_>>()?;
        if let Some(action) = function.nulls {
            name = Registry::get().find(&name).map_or(&*name, |definition| definition.name).to_owned();
            let (base, combinators) = name.strip_suffix("If").map_or((&*name, ""), |base| (base, "If"));
            let marker = if action == ast::NullsAction::Respect { "_respect_nulls" } else { "" };
            name = format!(
                "{}{marker}{combinators}",
                base.trim_end_matches("_respect_nulls").trim_end_matches("RespectNulls")
            );
        }
        let order_by = function
            .order_by
            .iter()
            .map(|key| self.resolve(&key.expr).and_then(|value| self.aggregate_sort_key(value, key)));
        let mut call = WrittenAggregate { name, parameters, args, order_by: order_by.collect::<Result<_>>()? };
        let bound = call.bind(may_be_empty, self.functions()).inspect_err(|_| _ = self.need_values_of(&call.args))?;
        let text = self.name_of(whole, &mut 0);
        Ok(AggregateUse { text, call, bound })
    }

    pub(super) fn grouping_call(&mut self, args: &[ast::Expr]) -> Result<Expr> {
        if !(1..=64).contains(&args.len()) {
            bail!(TOO_FEW_ARGUMENTS_FOR_FUNCTION, "The function grouping takes from 1 to 64 keys");
        }
        let keys = self.resolve_list(args)?;
        Ok(self.defer(Deferred::Grouping(keys)))
    }

    pub fn as_nullable_key(&self, expr: Expr) -> Expr {
        self.scope().nullable_keys.get(&expr).cloned().unwrap_or(expr)
    }
}
