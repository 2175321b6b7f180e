//! What a name or a call in FROM stands for: a table, a view, a table of WITH, or a subquery.

use std::rc::Rc;

use headrace_columns::{Block, Chunk, Column, DataType, Error, Field, Header, Result, bail};
use headrace_functions::Expr;
use headrace_sql::ast::{self, ExprKind, TableSource};
use headrace_storage::{BlockTable, Catalog, Entry, Numbers, Table, TableId, View};

use super::scope::{CommonTable, ScopeTable};
use super::stored::nothing_to_fold;
use super::{Analyzer, Answer, Named, Prerequisite, Relation};
use crate::context::settings_in;
use crate::plan::Node;

impl Analyzer<'_> {
    /// With the columns that `*` gives.
    pub fn relation_of(&mut self, source: &TableSource) -> Result<Relation> {
        let (node, mut table) = self.table_source(source, false)?;
        table.columns.truncate(table.shown);
        Ok(Relation { node, columns: table.columns })
    }

    pub(super) fn table_expr(&mut self, table: &ast::TableExpr) -> Result<(Node, ScopeTable)> {
        let aliased = match &table.source {
            TableSource::Table(ast::TableName { database: None, name, .. }) => self
                .scope()
                .tables
                .iter()
                .find(|earlier| earlier.alias.as_ref() == Some(name))
                .and_then(|earlier| earlier.source.clone()),
            _ => None,
        };
        let source = aliased.as_deref().unwrap_or(&table.source);
        let (node, mut found) = self.table_source(source, table.is_final)?;
        found.source = table.alias.as_ref().map(|_| Rc::new(source.clone()));
        if table.sample.is_some() {
            bail!(SAMPLING_NOT_SUPPORTED, "SAMPLE is not implemented");
        }
        if !table.column_aliases.is_empty() {
            found.columns.truncate(found.shown);
            found = ScopeTable::of(renamed(found.columns, &table.column_aliases)?);
        }
        found.alias = table.alias.clone();
        Ok((node, found))
    }

    fn table_source(&mut self, source: &TableSource, is_final: bool) -> Result<(Node, ScopeTable)> {
        let relation = match source {
            TableSource::Table(name) => return self.named_table(name, is_final).map_err(|error| error.at(name.span)),
            _ if is_final => return Err(nothing_to_fold()),
            TableSource::Subquery(query) => self.table_subquery(query)?,
            TableSource::Function(call) => self.called_table(call).map_err(|error| error.at(call.span))?,
            TableSource::Values(rows) => {
                let rows = rows.iter().map(|cells| ast::Expr::call("tuple", cells.clone(), Default::default()));
                self.called_table(&ast::Expr::call("values", rows.collect(), Default::default()))?
            }
            TableSource::Joined(_) | TableSource::Pivot(_) | TableSource::Unpivot(_) | TableSource::Summarize(_) => {
                bail!(NOT_IMPLEMENTED, "This kind of table is not implemented")
            }
            TableSource::Explain(explain) => {
                let (context, explain) = (self.context.clone(), explain.clone());
                let lines = async move { crate::explain(&context, &explain).await.map(Answer::Rows) };
                match self.ask(|_| Ok(Some(Prerequisite::Other(Box::pin(lines)))))? {
                    Some(Answer::Rows(block)) => self.read(Rc::new(BlockTable(block)), "EXPLAIN"),
                    _ => bail!(LOGICAL_ERROR, "EXPLAIN got the answer to another question"),
                }
            }
        };
        Ok((relation.node, ScopeTable::of(relation.columns)))
    }

    /// A subquery in FROM sees the WITH and the aliases around it, and not the tables beside it.
    fn table_subquery(&mut self, query: &ast::Query) -> Result<Relation> {
        let own = self.current();
        self.without_tables_of(own, |analyzer| analyzer.subquery(query))
    }

    fn without_tables_of<T>(&mut self, scope: usize, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (tables, preferred) =
            (std::mem::take(&mut self.scopes[scope].tables), std::mem::take(&mut self.scopes[scope].preferred));
        let result = analyze(self);
        (self.scopes[scope].tables, self.scopes[scope].preferred) = (tables, preferred);
        result
    }

    pub(super) fn read(&mut self, table: Rc<dyn Table>, name: &str) -> Relation {
        let zone = self.settings().session_timezone.clone();
        let node = Node::read(table, name.into(), &zone, &mut self.columns);
        let columns = node
            .outputs
            .iter()
            .map(|&id| Named { name: self.columns.name(id), expr: self.columns.input(id) })
            .collect();
        Relation { node, columns }
    }

    pub(super) fn one_row(&mut self) -> (Node, ScopeTable) {
        let header = Header::new(vec![Field::new("dummy", DataType::UInt8)]);
        let block = Block { header, chunk: Chunk::new(vec![Column::from(vec![0u8])], 1) };
        let relation = self.read(Rc::new(BlockTable(block)), "system.one");
        (relation.node, ScopeTable::of(relation.columns))
    }

    fn named_table(&mut self, name: &ast::TableName, is_final: bool) -> Result<(Node, ScopeTable)> {
        let common = if name.database.is_none() { self.common_table(&name.name)? } else { None };
        let TableId { database, name: spelled } =
            self.context.catalog.resolve(name, &self.functions().database, self.settings());
        let is_common = common.is_some();
        let is_stored = self.context.catalog.find(&database, &spelled).is_some_and(|entry| entry.as_table().is_some());
        if is_final && (is_common || !is_stored) {
            self.context.catalog.get(&database, &spelled)?;
            return Err(nothing_to_fold());
        }
        let plain = |relation: Relation| (relation.node, ScopeTable::of(relation.columns));
        let (node, mut table) = match common {
            Some(relation) => plain(relation),
            None if database == Catalog::SYSTEM && name.name == "one" => self.one_row(),
            None => match self.system_table(&database, &name.name) {
                Some(table) => plain(self.read(table, &format!("system.{}", name.name))),
                None => match self.context.catalog.get(&database, &spelled)?.clone() {
                    Entry::Table(stored) => self.stored_table(&stored, &format!("{database}.{spelled}"), is_final)?,
                    Entry::View(view) => plain(self.view(&view, Vec::new())?),
                },
            },
        };
        (table.database, table.name) = ((!is_common).then_some(database), Some(name.name.clone()));
        Ok((node, table))
    }

    fn system_table(&self, database: &str, name: &str) -> Option<Rc<dyn Table>> {
        Some(match name {
            _ if database.eq_ignore_ascii_case(Catalog::INFORMATION_SCHEMA) => {
                let name = format!("{database}.{name}").to_lowercase();
                Rc::new(BlockTable((self.context.system_table)(self.context, &name)?))
            }
            _ if database != Catalog::SYSTEM => return None,
            "numbers" | "numbers_mt" => Rc::new(Numbers::new("number", 0, 1, u64::MAX, name.ends_with("_mt"))),
            "zeros" | "zeros_mt" => Rc::new(Numbers::zeros(u64::MAX, name.ends_with("_mt"))),
            _ => Rc::new(BlockTable((self.context.system_table)(self.context, name)?)),
        })
    }

    fn common_table(&mut self, name: &str) -> Result<Option<Relation>> {
        for index in self.enclosing(self.current()) {
            let scope = &self.scopes[index];
            if let Some(working) = scope.working_table.as_ref().filter(|working| working.name == name) {
                let rows = working.read();
                return Ok(Some(self.read(Rc::new(BlockTable(rows)), name)));
            }
            let is_open = scope.open_common_tables.iter().any(|open| open == name);
            if let Some(table) = scope.common_tables.iter().find(|table| table.name == name && !is_open).cloned() {
                self.scopes[index].open_common_tables.push(name.into());
                let relation = self.without_tables_of(index, |analyzer| analyzer.declared_table(&table, index));
                self.scopes[index].open_common_tables.pop();
                return relation.map(Some);
            }
        }
        Ok(None)
    }

    fn declared_table(&mut self, table: &CommonTable, scope: usize) -> Result<Relation> {
        if let Some(relation) = self.recursive_table(table, scope)? {
            return Ok(relation);
        }
        let Relation { node, columns } = self.query(&table.query, Some(scope))?;
        Ok(Relation { node, columns: renamed(columns, &table.columns)? })
    }

    fn view(&mut self, view: &View, arguments: Vec<(String, Expr)>) -> Result<Relation> {
        let mut scope = self.new_scope(None);
        scope.functions.database = view.home.clone();
        scope.functions.settings = settings_in(view.dialect, &scope.functions.settings);
        scope.view_arguments = arguments.into_iter().collect();
        let relation = self.in_scope(scope, |analyzer| analyzer.subquery(&view.statement.query));
        let Relation { mut node, columns } = relation.map_err(Error::without_span)?;
        let Some(header) = &view.header else { return Ok(Relation { node, columns }) };
        let renames = view.statement.columns.iter().any(|column| column.data_type.is_none());
        let (mut computed, mut declared) = (Vec::new(), Vec::new());
        for (position, field) in header.iter().enumerate() {
            let source =
                if renames { columns.get(position) } else { columns.iter().find(|column| column.name == field.name) };
            let Some(source) = source else {
                bail!(NOT_FOUND_COLUMN_IN_BLOCK, "The query of the view no longer gives the column {}", field.name);
            };
            let column = self.new_column(&field.name, &field.data_type);
            computed.extend(column.expr.as_input().zip(Some(self.cast(&source.expr, &field.data_type)?)));
            declared.push(column);
        }
        node = Node::expression(node, computed);
        Ok(Relation { node, columns: declared })
    }

    fn called_table(&mut self, call: &ast::Expr) -> Result<Relation> {
        let Some(function) = call.as_function() else { bail!(BAD_ARGUMENTS, "{call} is not a table function") };
        if let ("view", [ast::Expr { kind: ExprKind::Subquery(query), .. }]) = (&*function.name, &function.args[..]) {
            return self.table_subquery(query);
        }
        let (database, name) = function.name.split_once('.').unwrap_or((&self.functions().database, &function.name));
        let Some(Entry::View(view)) = self.context.catalog.find(database, name).cloned() else {
            let table = self.table_function(function)?;
            return Ok(self.read(table, &function.name));
        };
        let mut arguments = Vec::new();
        for argument in &function.args {
            let sides = argument.as_function().filter(|call| call.name == "equals").map(|call| &call.args[..]);
            let Some((name, value)) = sides.and_then(|sides| Some((sides[0].as_name()?, sides.get(1)?))) else {
                bail!(BAD_ARGUMENTS, "The arguments of a view are written name = value");
            };
            arguments.push((name.into(), self.evaluate(value)?));
        }
        self.view(&view, arguments)
    }
}

pub(super) fn renamed(columns: Vec<Named>, names: &[String]) -> Result<Vec<Named>> {
    if names.is_empty() {
        return Ok(columns);
    }
    if names.len() != columns.len() {
        bail!(BAD_ARGUMENTS, "{} names are given for {} columns", names.len(), columns.len());
    }
    Ok(columns.into_iter().zip(names).map(|(column, name)| Named { name: name.clone(), ..column }).collect())
}
