//! Subqueries in expressions. One that does not depend on the outer row runs first and becomes a constant.

use headrace_columns::{Block, Column, DataType, Result, bail};
use headrace_functions::Expr;
use headrace_sql::ast::{self, ExprKind};

use super::{Analyzer, Answer, Prerequisite, Relation};
use crate::plan::{Limit, Node, Step};

enum Outcome {
    Rows(Block),
    Correlated(Relation),
}

impl Analyzer<'_> {
    /// `reduce` cuts the rows down to those that matter.
    fn run_subquery(
        &mut self,
        analyze: impl FnOnce(&mut Self) -> Result<Relation>,
        reduce: impl FnOnce(&mut Relation),
    ) -> Result<Outcome> {
        let mut correlated = None;
        let answer = self.ask(|analyzer| {
            let mut relation = analyze(analyzer)?;
            if relation.is_correlated() {
                correlated = Some(relation);
                return Ok(None);
            }
            reduce(&mut relation);
            Ok(Some(Prerequisite::Rows(Box::new(analyzer.finish(relation, analyzer.functions().settings.clone())))))
        })?;
        match (answer, correlated) {
            (Some(Answer::Rows(block)), _) => Ok(Outcome::Rows(block)),
            (_, Some(relation)) => Ok(Outcome::Correlated(relation)),
            _ => bail!(LOGICAL_ERROR, "A subquery got the answer to another question"),
        }
    }

    pub(super) fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let block = match self.run_subquery(|analyzer| analyzer.subquery(query), |relation| keep_first(relation, 2))? {
            Outcome::Rows(block) => block,
            Outcome::Correlated(relation) => return self.correlated_scalar(relation),
        };
        let (values, data_type) = as_one_column(&block);
        let data_type = data_type.without_low_cardinality();
        match block.chunk.rows() {
            0 if data_type.make_nullable().is_nullable() || data_type.as_array().is_some() => {
                Ok(Expr::from_column(&Column::defaults(&data_type.make_nullable(), 1), data_type.make_nullable()))
            }
            0 => {
                bail!(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery has no rows, and {data_type} has no NULL")
            }
            1 if data_type.can_be_nullable() && data_type.as_tuple().is_none() => {
                Ok(Expr::from_column(&values.make_nullable(), data_type.make_nullable()))
            }
            1 => Ok(Expr::from_column(&values, data_type.clone())),
            _ => bail!(INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery has more than one row"),
        }
    }

    pub(super) fn exists(&mut self, query: &ast::Query) -> Result<Expr> {
        let reduce = |relation: &mut Relation| {
            relation.columns.clear();
            keep_first(relation, 1);
        };
        match self.run_subquery(|analyzer| analyzer.subquery(query), reduce)? {
            Outcome::Rows(block) => Ok(Expr::flag(!block.chunk.is_empty())),
            Outcome::Correlated(relation) => self.correlated_exists(relation, None),
        }
    }

    /// `left IN right`. The rows of a subquery or a table reach the function as a constant array.
    pub(super) fn membership(&mut self, name: &str, left: &ast::Expr, right: &ast::Expr) -> Result<Expr> {
        let left = self.resolve(left)?;
        let Some(source) = self.as_table_source(right)? else {
            let right = self.resolve(right)?;
            return self.call(name, [left, right]);
        };
        let keep_distinct = |relation: &mut Relation| {
            let keys = relation.columns.iter().flat_map(|column| column.expr.inputs()).collect();
            relation.node = Node::passing(Step::Distinct { keys, limit: None }, std::mem::take(&mut relation.node));
        };
        match self.run_subquery(|analyzer| analyzer.relation_of(&source), keep_distinct)? {
            Outcome::Rows(block) => {
                let width = left.data_type().base().as_tuple().map_or(1, |tuple| tuple.elements.len());
                if block.header.len() > 1 && block.header.len() != width {
                    bail!(NUMBER_OF_COLUMNS_DOESNT_MATCH, "IN compares {width} columns with {}", block.header.len());
                }
                let (values, element) = as_one_column(&block);
                let set = Column::array(vec![0, values.len() as u32], values);
                self.call(name, [left, Expr::from_column(&set, DataType::array(element))])
            }
            Outcome::Correlated(relation) => {
                let found = self.correlated_exists(relation, Some(left))?;
                if name.to_ascii_lowercase().contains("not") { self.call("not", [found]) } else { Ok(found) }
            }
        }
    }

    fn as_table_source(&mut self, expr: &ast::Expr) -> Result<Option<ast::TableSource>> {
        Ok(match &expr.kind {
            ExprKind::Subquery(query) => Some(ast::TableSource::Subquery(query.clone())),
            ExprKind::Function(function) if crate::table_functions::exists(&function.name) => {
                Some(ast::TableSource::Function(expr.clone()))
            }
            ExprKind::Identifier(parts) if parts.len() <= 2 => match self.aliased_subquery(parts) {
                Some(query) => Some(ast::TableSource::Subquery(query)),
                None if self.find_identifier(parts)?.is_some() => None,
                None => {
                    let (name, database) = (parts[parts.len() - 1].clone(), parts.get(1).map(|_| parts[0].clone()));
                    Some(ast::TableSource::Table(ast::TableName { database, name, span: expr.span }))
                }
            },
            _ => None,
        })
    }

    /// The subquery of `(SELECT …) AS name`, which on the right of IN is a set rather than a scalar.
    fn aliased_subquery(&self, parts: &[String]) -> Option<Box<ast::Query>> {
        let [name] = parts else { return None };
        let mut frames = self.enclosing(self.current()).into_iter().map(|scope| &self.scopes[scope].frames[0]);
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

fn keep_first(relation: &mut Relation, rows: u64) {
    relation.node = Node::passing(Step::Limit(Limit::of(rows)), std::mem::take(&mut relation.node));
}

/// Several columns become one of tuples.
fn as_one_column(block: &Block) -> (Column, DataType) {
    if let [only] = &block.header[..] {
        return (block.chunk.columns()[0].clone(), only.data_type.clone());
    }
    let names: Vec<String> = block.header.iter().map(|field| field.name.clone()).collect();
    let are_distinct = names.iter().enumerate().all(|(position, name)| !names[..position].contains(name));
    let data_type = match block.header.types() {
        types if are_distinct && !block.chunk.is_empty() => DataType::named_tuple(names, types),
        types => DataType::tuple(types),
    };
    (Column::tuple(block.chunk.columns().to_vec(), block.chunk.rows()), data_type)
}
