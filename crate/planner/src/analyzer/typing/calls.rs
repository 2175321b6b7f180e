//! Function calls: the forms that analysis itself handles, lambdas, and ordinary functions.

use std::borrow::Cow;
use std::rc::Rc;

use headrace_columns::{DataType, Dialect, Result, bail, error, modules};
use headrace_functions::aggregate::is_aggregate;
use headrace_functions::{ColumnId, Expr, Registry};
use headrace_sql::ast::{self, ExprKind};

use super::{Deferred, Typer};
use crate::analyzer::names::{Frame, Named};
use crate::context::settings_in;

const IN_FUNCTIONS: [&str; 8] =
    ["in", "notIn", "globalIn", "globalNotIn", "nullIn", "notNullIn", "globalNullIn", "globalNotNullIn"];

impl Typer<'_> {
    pub(super) fn function(&mut self, function: &ast::Function, whole: &ast::Expr) -> Result<Expr> {
        let function = &*self.as_meant(function);
        if let Some(special) = self.special_form(function, whole)? {
            return Ok(special);
        }
        let args = match function.args.split_first().and_then(|(first, rest)| Some((self.as_lambda(first)?, rest))) {
            Some((lambda, rest)) => self.higher_order_args(&function.name, &lambda, rest)?,
            None => self.resolve_args(&function.name, &function.args)?,
        };
        let args = self.with_text_index(&function.name, args)?;
        self.simple_aggregate_type(&function.name, &args)
            .map_or_else(|| self.scalar_call(&function.name, args, whole), Ok)
    }

    /// The call, under the name of the function that the dialect means by it.
    #[inline(never)]
    fn as_meant<'f>(&self, function: &'f ast::Function) -> Cow<'f, ast::Function> {
        match Registry::get().meaning(&function.name, self.settings().dialect) {
            name if name == function.name => Cow::Borrowed(function),
            name => Cow::Owned(ast::Function { name: name.into(), ..function.clone() }),
        }
    }

    #[inline(never)]
    fn simple_aggregate_type(&self, function: &str, args: &[Expr]) -> Option<Expr> {
        let ("toTypeName", [value]) = (function, args) else { return None };
        let aggregate = self.simple_aggregates.get(&value.as_input()?)?;
        Some(Expr::string(&format!("SimpleAggregateFunction({aggregate}, {})", value.data_type())))
    }

    #[inline(never)]
    fn special_form(&mut self, function: &ast::Function, whole: &ast::Expr) -> Result<Option<Expr>> {
        let name = function.name.as_str();
        if !function.order_by.is_empty() && !is_aggregate(name) {
            bail!(BAD_ARGUMENTS, "Only an aggregate function takes ORDER BY or WITHIN GROUP, and {name} is none");
        }
        if let Some(window) = &function.over {
            if name == "nonNegativeDerivative" {
                return modules::Functions::run(|| self.derivative(&function.args, window, whole)).map(Some);
            }
            return self.window_call(function, window, whole).map(Some);
        }
        if let Some(lambda) = self.named_lambda(name) {
            let args = self.resolve_list(&function.args)?;
            return self.apply_lambda(&lambda, args).map(Some);
        }
        if is_aggregate(name) {
            let result = self.aggregate_call(function, whole)?;
            self.simple_aggregates
                .extend(result.as_input().zip(function.simple_aggregate().map(|simple| simple.to_string())));
            return Ok(Some(result));
        }
        if !function.parameters.is_empty() {
            Registry::get().require(name)?;
            bail!(FUNCTION_CANNOT_HAVE_PARAMETERS, "The function {name} takes no parameters");
        }
        Ok(Some(match (name, &function.args[..]) {
            ("exists", [ast::Expr { kind: ExprKind::Subquery(query), .. }]) => self.exists(query)?,
            ("_inDialect", [dialect, stored]) => self.resolve_in_dialect(dialect, stored)?,
            (_, [sequence]) if ["nextval", "currval"].iter().any(|known| name.eq_ignore_ascii_case(known)) => {
                self.sequence_call(name, sequence, whole)?
            }
            _ if let Some(dictionary) = function.dictionary() => {
                modules::Functions::run(|| self.dictionary_call(function, dictionary))?
            }
            ("rowNumberInAllBlocks", []) => self.row_number_from_zero(whole)?,
            ("formatRow" | "formatRowNoNewline", [format, values @ ..]) if !values.is_empty() => {
                modules::Functions::run(|| self.formatted_row(format, values, name == "formatRow"))?
            }
            ("arrayJoin", [array]) => self.array_join_call(array, false)?,
            (_, [array]) if name.eq_ignore_ascii_case("unnest") => self.array_join_call(array, true)?,
            ("compareAny" | "compareAll", [left, comparison, candidates]) => {
                modules::Statements::run(|| self.quantified(left, comparison, candidates, name == "compareAll"))?
            }
            (_, [left, right]) if IN_FUNCTIONS.contains(&name) => self.membership(name, left, right)?,
            (_, args) if name.eq_ignore_ascii_case("grouping") => self.grouping_call(args)?,
            (_, args) if name.eq_ignore_ascii_case("if") || name == "multiIf" => self.conditional(name, args, whole)?,
            _ => return Ok(None),
        }))
    }

    fn scalar_call(&mut self, name: &str, args: Vec<Expr>, whole: &ast::Expr) -> Result<Expr> {
        let call = self.call_as_written(name, args)?;
        Ok(if call.is_deterministic() { call } else { self.once(call, whole) })
    }

    /// What is not deterministic becomes a column, computed once, so that every clause sees the same values.
    fn once(&mut self, call: Expr, whole: &ast::Expr) -> Expr {
        let place = if self.settings().standard_select_clauses { whole.span.start } else { 0 };
        if self.scope().frames.len() > 1 {
            call.written_at(place as usize)
        } else {
            self.defer(Deferred::Once { call, place })
        }
    }

    fn array_join_call(&mut self, array: &ast::Expr, is_unnest: bool) -> Result<Expr> {
        let mut array = self.resolve(array)?;
        if array.inputs().iter().any(|&id| !self.columns.contains(id)) {
            bail!(BAD_ARGUMENTS, "arrayJoin and unnest cannot use the parameter of a lambda");
        }
        if !is_unnest {
            return Ok(self.defer(Deferred::ArrayJoin(as_array(array)?)));
        }
        if array.data_type().is_null() {
            array = self.call("array", [])?;
        }
        // Beside a longer array, this one is padded with NULLs.
        let array = as_array(array)?;
        let padded = self.cast(&array, &array.data_type().map_children(&DataType::make_nullable))?;
        Ok(self.defer(Deferred::Unnest(padded)))
    }

    /// Resolves an expression that [`ast::Expr::in_dialect`] has marked, under that dialect's settings.
    fn resolve_in_dialect(&mut self, dialect: &ast::Expr, stored: &ast::Expr) -> Result<Expr> {
        let name = self.constant_text(dialect, "A dialect")?;
        let dialect = Dialect::named(&name).ok_or_else(|| error!(BAD_ARGUMENTS, "There is no dialect {name}"))?;
        let settings = settings_in(dialect, &self.functions().settings);
        let outer = std::mem::replace(&mut self.scope_mut().functions.settings, settings);
        let resolved = self.resolve(stored);
        self.scope_mut().functions.settings = outer;
        resolved
    }

    /// `nextval` or `currval`.
    fn sequence_call(&mut self, function: &str, sequence: &ast::Expr, whole: &ast::Expr) -> Result<Expr> {
        let name = self.constant_text(sequence, "The name of a sequence")?;
        let (name, sequence) = self.context.catalog.sequence(&name)?;
        if function.eq_ignore_ascii_case("currval") {
            return sequence.current_value(name);
        }
        let next = sequence.next_value(name, self.settings().readonly > 0)?;
        Ok(self.once(next, whole))
    }

    /// A branch that a constant condition rules out may be one that cannot be analyzed, such as `intDiv(1, 0)`.
    /// One that a varying condition guards may fail as a constant, and must fail only if a row takes it.
    fn conditional(&mut self, name: &str, args: &[ast::Expr], whole: &ast::Expr) -> Result<Expr> {
        if args.len().is_multiple_of(2) || args.iter().any(|arg| matches!(arg.kind, ExprKind::Matcher(_))) {
            let args = self.resolve_list(args)?;
            return self.scalar_call(name, args, whole);
        }
        let mut resolved: Vec<Result<Expr>> = args.iter().map(|arg| self.resolve(arg)).collect();
        if resolved.iter().any(Result::is_err) {
            let mut taken = 0;
            while taken + 1 < resolved.len() {
                let condition = resolved[taken].as_ref().ok().filter(|condition| is_condition(condition.data_type()));
                match condition.and_then(Expr::as_constant).map(|constant| constant.to_mask()[0]) {
                    Some(0) => taken += 2,
                    Some(_) => return resolved.swap_remove(taken + 1),
                    None => break,
                }
            }
            resolved.drain(..taken);
            if resolved.len() == 1 {
                return resolved.remove(0);
            }
        }
        self.scalar_call(name, resolved.into_iter().collect::<Result<_>>()?, whole)
    }

    fn as_lambda(&self, expr: &ast::Expr) -> Option<Rc<ast::Lambda>> {
        match &expr.kind {
            ExprKind::Lambda(lambda) => Some(Rc::new((**lambda).clone())),
            ExprKind::Identifier(parts) if parts.len() == 1 && !matches!(self.find_column(parts), Ok(Some(_))) => {
                self.named_lambda(&parts[0])
            }
            _ => None,
        }
    }

    /// A lambda with an alias, or an SQL function.
    fn named_lambda(&self, name: &str) -> Option<Rc<ast::Lambda>> {
        let frames = || self.scopes.enclosing().into_iter().flat_map(|scope| self.scopes[scope].frames.iter().rev());
        let definitions = |name: &str| frames().filter_map(|frame| frame.aliases.get(name)).collect::<Vec<_>>();
        // An alias may stand for another.
        let names = std::iter::successors(Some(name), |&name| {
            definitions(name).first()?.as_name().filter(|next| *next != name)
        });
        let aliased =
            names.take(super::MAX_DEPTH).flat_map(definitions).find_map(|definition| match &definition.kind {
                ExprKind::Lambda(lambda) => Some(&**lambda),
                _ => None,
            });
        aliased.cloned().or_else(|| self.context.sql_function(name)).map(Rc::new)
    }

    pub(super) fn apply_lambda(&mut self, lambda: &ast::Lambda, args: Vec<Expr>) -> Result<Expr> {
        if lambda.parameters.len() != args.len() {
            bail!(BAD_ARGUMENTS, "A lambda of {} parameters got {} arguments", lambda.parameters.len(), args.len());
        }
        let parameters = lambda.parameters.iter().zip(args).map(|(name, expr)| Named { name: name.clone(), expr });
        let mut frame = Frame::with_parameters(parameters.collect());
        frame.collect_aliases(&lambda.body);
        self.scope_mut().frames.push(frame);
        let body = self.resolve(&lambda.body);
        self.scope_mut().frames.pop();
        body
    }

    #[inline(never)]
    fn higher_order_args(&mut self, name: &str, lambda: &ast::Lambda, rest: &[ast::Expr]) -> Result<Vec<Expr>> {
        let parameter_types = Registry::get().require(name)?.lambda_parameters;
        let parameter_types =
            parameter_types.ok_or_else(|| error!(ILLEGAL_TYPE_OF_ARGUMENT, "The function {name} takes no lambda"))?;
        let mut args = self.resolve_list(rest)?;
        let types: Vec<DataType> = args.iter().map(|arg| arg.data_type().plain()).collect();
        let types = parameter_types(&types, lambda.parameters.len())?;
        let outer: usize = self.scope().frames.iter().map(|frame| frame.parameters.len()).sum();
        let ids: Vec<ColumnId> = (outer..outer + types.len()).map(ColumnId::parameter).collect();
        let body = self
            .apply_lambda(lambda, ids.iter().zip(types).map(|(&id, data_type)| Expr::input(id, data_type)).collect())?;
        args.insert(0, Expr::lambda(ids, body.retyped(body.data_type().plain())));
        Ok(args)
    }
}

pub fn is_condition(data_type: &DataType) -> bool {
    data_type.is_null() || data_type.base().is_native_number()
}

/// A map is an array of its entries.
pub fn as_array(expr: Expr) -> Result<Expr> {
    match expr.data_type() {
        DataType::Array(_) => Ok(expr),
        DataType::Map(map) => {
            let entry =
                DataType::named_tuple(vec!["keys".into(), "values".into()], vec![map.key.clone(), map.value.clone()]);
            Ok(expr.retyped(DataType::array(entry)))
        }
        other => bail!(TYPE_MISMATCH, "ARRAY JOIN takes an array or a map, not {other}"),
    }
}
