//! Subqueries in expressions.
//!
//! One that does not read the outer row becomes a subplan, and a value that is pending until that has run. One that does
//! becomes a column, which a dependent join makes.

use std::rc::Rc;

use headrace_columns::{Column, DataType, Result, bail};
use headrace_functions::{Expr, Registry};
use headrace_sql::ast::{self, ExprKind};

use super::{CorrelatedUse, Deferred, Typer};
use crate::analyzer::inputs::Need;
use crate::analyzer::names::Named;
use crate::analyzer::relation::Relation;
use crate::plan::{Limit, Node, Plan, Step, Subplan, SubplanKind};

impl Typer<'_> {
    pub(super) fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let text = format!("({query})");
        self.once_for(&text, |typer| {
            let mut relation = typer.subquery(query)?;
            let value = typer.as_one_value(&relation)?;
            let has_one_row = relation.has_one_row(typer.functions());
            let plain = value.data_type().without_low_cardinality();
            let is_correlated = relation.is_correlated();
            // ClickHouse's tuple is nullable only if there turns out to be no row.
            let keeps_type = plain.as_tuple().is_some()
                && !is_correlated
                && (has_one_row || !typer.settings().standard_select_clauses);
            let nullable = typer.cast(&value, &plain.make_nullable())?;
            if is_correlated {
                return typer.defer_correlated(text.clone(), relation.node, Some(nullable));
            }
            if has_one_row && value.is_constant() {
                return Ok(if keeps_type { value } else { nullable });
            }
            let value = if keeps_type && has_one_row { value } else { nullable };
            if !has_one_row {
                relation.node.wrap(|rows| Node::passing(Step::Limit(Limit::of(2)), rows));
            }
            let scalar = typer.pending_value(&text, SubplanKind::Scalar, relation.node, value)?;
            if keeps_type && !has_one_row {
                return typer.without_null_if_present(scalar);
            }
            Ok(scalar)
        })
    }

    fn without_null_if_present(&mut self, tuple: Expr) -> Result<Expr> {
        match tuple.as_constant() {
            Some(value) if value.is_null_at(0) => Ok(tuple),
            Some(_) => self.call("assumeNotNull", [tuple]),
            None => {
                self.need_values_of(&[tuple]);
                bail!(
                    INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "The type of a subquery of several columns depends on its rows"
                )
            }
        }
    }

    pub(super) fn exists(&mut self, query: &ast::Query) -> Result<Expr> {
        let text = format!("EXISTS ({query})");
        let found = self.once_for(&text, |typer| {
            let relation = typer.subquery(query)?;
            if relation.is_correlated() {
                return typer.defer_correlated(text.clone(), relation.node, None);
            }
            let first = Node::passing(Step::Limit(Limit::of(1)), relation.node);
            typer.pending_value(&text, SubplanKind::Scalar, first, Expr::flag(true))
        })?;
        Ok(self.as_predicate(found))
    }

    /// `left IN right`. The rows of a subquery or a table reach the function as a constant array.
    pub(super) fn membership(&mut self, name: &str, left: &ast::Expr, right: &ast::Expr) -> Result<Expr> {
        let left = self.resolve(left)?;
        let Some(source) = self.as_table_source(right)? else {
            let right = self.resolve(right)?;
            return self.bind(name, vec![left, right]);
        };
        let text = format!("IN {source}");
        let mut correlated = None;
        let width = left.data_type().base().as_tuple().map_or(1, |tuple| tuple.elements.len());
        let set = self.once_for(&text, |typer| {
            let relation = match &source {
                ast::TableSource::Subquery(query) => typer.subquery(query)?,
                table => (typer.plan_table)(typer, table)?,
            };
            if relation.columns.len() > 1 && relation.columns.len() != width {
                bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "IN compares {width} columns with {}", relation.columns.len());
            }
            let member = typer.as_one_value(&relation)?;
            if relation.is_correlated() {
                correlated = Some(relation.node);
                return Ok(member);
            }
            let keys = member.inputs();
            typer.pending_value(
                &text,
                SubplanKind::Set,
                Node::passing(Step::Distinct { keys, limit: None }, relation.node),
                member,
            )
        })?;
        let Some(node) = correlated else { return self.in_set(name, left, set) };
        self.scope_mut().subqueries.remove(&text);
        let found = self.any_row(&text, node, "equals", left, set, false)?;
        if name.to_ascii_lowercase().contains("not") { self.call("not", [found]) } else { Ok(found) }
    }

    fn in_set(&mut self, name: &str, left: Expr, set: Expr) -> Result<Expr> {
        let member = match set.data_type().as_array() {
            Some(member) if !set.is_constant() => member,
            _ => return self.call(name, [left, set]),
        };
        // A set with a NULL gives the widest type, and any other gives a value of that too.
        let members = match member.is_nullable() || !member.base().is_string() {
            true => Column::defaults(member, 1),
            false => Column::empty(member),
        };
        let sample = Expr::from_column(&Column::array(vec![0, members.len() as u32], members), set.data_type().clone());
        let varying = Expr::input(self.columns.next_id(), left.data_type().clone());
        let mut like = self.call(name, [varying, sample])?;
        if self.settings().three_valued_membership && left.data_type().contains(&DataType::is_nullable) {
            like = self.cast(&like, &like.data_type().make_nullable())?;
        }
        self.pending_call(name, vec![left, set], &like)
    }

    /// A call of a scalar function. With an argument that is pending, it is bound once more when that is known.
    pub(super) fn bind(&mut self, name: &str, args: Vec<Expr>) -> Result<Expr> {
        if !args.iter().any(Expr::is_pending) {
            return self.call(name, args);
        }
        let like = self.call(name, args.clone()).inspect_err(|_| _ = self.need_values_of(&args))?;
        if like.is_constant() || !like.is_deterministic() || !like.has_subqueries() {
            return Ok(like);
        }
        self.pending_call(name, args, &like)
    }

    fn pending_call(&self, name: &str, args: Vec<Expr>, like: &Expr) -> Result<Expr> {
        let name = Registry::get().require(name)?.name;
        Expr::pending_call(name, args, like, self.functions(), move |functions, args| {
            // A constant that fails may lie in a branch that no row takes.
            functions.call(name, args.clone()).or_else(|error| {
                let varying = args.iter().map(|arg| {
                    if arg.is_constant() { functions.call("materialize", vec![arg.clone()]) } else { Ok(arg.clone()) }
                });
                functions.call(name, varying.collect::<Result<_>>()?).map_err(|_| error)
            })
        })
    }

    /// Asks for the values that these expressions are waiting for. Says whether there are any.
    pub fn need_values_of(&mut self, exprs: &[Expr]) -> bool {
        let pending = exprs.iter().filter(|expr| expr.inputs().is_empty()).flat_map(Expr::subqueries);
        let subqueries: Vec<_> =
            pending.map(|id| ((id, self.pending[&id].0.clone()), self.pending[&id].1.clone())).collect();
        if subqueries.is_empty() {
            return false;
        }
        let plan =
            Box::new(self.plan_of_subqueries(&subqueries.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>()));
        self.needs.push(Need::Values { plan, subqueries });
        true
    }

    /// A plan of one row, which has the value of each subquery in these expressions.
    pub fn plan_of_subqueries(&mut self, exprs: &[Expr]) -> Plan {
        let value_of = |id| Named { name: String::new(), expr: self.pending[&id].1.clone() };
        let columns = exprs.iter().flat_map(Expr::subqueries).map(value_of).collect();
        let node = self.one_row().node;
        self.plan_of(Relation { node, columns })
    }

    /// A subquery that is written twice in one SELECT, and reads no outer row, runs once.
    pub(super) fn once_for(&mut self, text: &str, analyze: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.size.subqueries += 1;
        if let Some(known) = self.scope().subqueries.get(text) {
            return Ok(known.clone());
        }
        let value = analyze(self)?;
        if value.is_pending() {
            self.scope_mut().subqueries.insert(text.into(), value.clone());
        }
        Ok(value)
    }

    /// Makes a subplan of an expression over the node's rows.
    pub(super) fn pending_value(&mut self, text: &str, kind: SubplanKind, node: Node, value: Expr) -> Result<Expr> {
        let id = self.columns.next_subquery();
        let of_row = value.data_type().clone();
        if let Some(known) = self.inputs.values.get(&(id, text.into())) {
            return known.clone();
        }
        let column = self.columns.add_for(&value);
        self.subplans.push(Subplan { id, kind, node: Node::expression(node, vec![(column, value)]) });
        let placeholder = Expr::subquery(id, if kind == SubplanKind::Set { DataType::array(of_row) } else { of_row });
        self.pending.insert(id, (text.into(), placeholder.clone()));
        Ok(placeholder)
    }

    pub(super) fn defer_correlated(&mut self, text: String, mut node: Node, value: Option<Expr>) -> Result<Expr> {
        node.discard_totals();
        let outer = node.outer_columns();
        if outer.iter().any(|&id| !self.columns.contains(id)) {
            bail!(NOT_IMPLEMENTED, "A subquery that reads the parameter of a lambda is not implemented");
        }
        Ok(self.defer(Deferred::Correlated(CorrelatedUse { text, outer, node: Rc::new(node), value })))
    }

    pub(super) fn as_predicate(&self, flag: Expr) -> Expr {
        if self.settings().predicates_return_bool { flag.retyped(DataType::Bool) } else { flag }
    }

    /// Several columns become a tuple.
    pub(super) fn as_one_value(&self, relation: &Relation) -> Result<Expr> {
        let mut values = relation.exprs();
        if values.len() == 1 {
            return Ok(values.remove(0));
        }
        let names: Vec<String> = relation.columns.iter().map(|column| column.name.clone()).collect();
        let are_distinct = names.iter().enumerate().all(|(position, name)| !names[..position].contains(name));
        let types = values.iter().map(|value| value.data_type().clone()).collect();
        Ok(self.call("tuple", values)?.retyped(if are_distinct {
            DataType::named_tuple(names, types)
        } else {
            DataType::tuple(types)
        }))
    }

    fn as_table_source(&mut self, expr: &ast::Expr) -> Result<Option<ast::TableSource>> {
        Ok(match &expr.kind {
            ExprKind::Subquery(query) => Some(ast::TableSource::Subquery(query.clone())),
            ExprKind::Function(function) if is_table_function(&function.name) => {
                Some(ast::TableSource::Function(expr.clone()))
            }
            ExprKind::Identifier(parts) if parts.len() <= 2 => match self.aliased_subquery(parts) {
                Some(query) => Some(ast::TableSource::Subquery(query)),
                None if self.find_identifier(parts)?.is_some() => None,
                None => {
                    let name = parts[parts.len() - 1].clone();
                    let database = parts.get(1).map(|_| parts[0].clone());
                    Some(ast::TableSource::Table(ast::TableName { database, name, span: expr.span }))
                }
            },
            _ => None,
        })
    }

    /// The subquery of `(SELECT …) AS name`, which on the right of IN is a set rather than a scalar.
    fn aliased_subquery(&self, parts: &[String]) -> Option<Box<ast::Query>> {
        let [name] = parts else { return None };
        let mut frames = self.scopes.enclosing().into_iter().map(|scope| &self.scopes[scope].frames[0]);
        let frame = frames.find(|frame| frame.aliases.contains_key(name) && !frame.open.contains(name))?;
        match &frame.aliases[name].kind {
            ExprKind::Subquery(query) if !is_single_array(query) => Some(query.clone()),
            _ => None,
        }
    }
}

/// Whether the subquery plainly gathers its rows into one array, which is then the set.
fn is_single_array(query: &ast::Query) -> bool {
    let ast::Query::Select(select) = query else { return false };
    let gathers = |function: &ast::Function| function.name.starts_with("group") || function.name.starts_with("array");
    matches!(&select.projection[..], [only] if only.as_function().is_some_and(gathers))
}

/// Whether the name is that of a table function and of no scalar function.
fn is_table_function(name: &str) -> bool {
    let names = "file generate_series generateSeries numbers numbers_mt remote url values view zeros zeros_mt";
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}
