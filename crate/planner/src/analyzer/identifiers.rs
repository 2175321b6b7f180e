//! What a name means: a lambda's parameter, an alias, a column, or a part of one.

use std::rc::Rc;

use headrace_columns::{DataType, Error, Result, bail, error};
use headrace_functions::Expr;
use headrace_sql::ast;

use super::scope::{ColumnRef, Frame, ScopeTable};
use super::{Analyzer, Named};

impl Analyzer<'_> {
    /// The expression, and the name that a result column of it gets.
    pub(super) fn identifier(&mut self, parts: &[String]) -> Result<Named> {
        self.find_identifier(parts)?.ok_or_else(|| self.unknown_identifier(parts))
    }

    pub(super) fn find_identifier(&mut self, parts: &[String]) -> Result<Option<Named>> {
        for frame in (1..self.scope().frames.len()).rev() {
            let parameters = &self.scope().frames[frame].parameters;
            let found = self.find_path(parts, &|name| find_named(parameters, name))?;
            if let Some(found) =
                found.map_or_else(|| self.find_alias(self.current(), frame, parts), |found| Ok(Some(found)))?
            {
                return Ok(Some(found));
            }
        }
        for scope in self.enclosing(self.current()) {
            let mut found = None;
            if self.settings().prefer_column_name_to_alias {
                found = self.find_column(scope, parts)?;
            }
            if found.is_none() {
                found = self.find_alias(scope, 0, parts)?;
            }
            if found.is_none() {
                found = self.find_column(scope, parts)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn find_alias(&mut self, scope: usize, frame: usize, parts: &[String]) -> Result<Option<Named>> {
        for length in (1..=parts.len()).rev() {
            let name = parts[..length].join(".");
            let Some(definition) = self.alias_definition(scope, frame, &name) else { continue };
            // In `t.x AS t`, and wherever else a table has that column, the first part is the table.
            if length < parts.len() && self.find_column(scope, parts)?.is_some() {
                return Ok(None);
            }
            let aliased = self.resolve_alias(scope, frame, &name, &definition)?;
            if let Some(expr) = self.subcolumn(aliased, &parts[length..])? {
                return Ok(Some(Named { name: parts.join("."), expr }));
            }
        }
        Ok(None)
    }

    fn alias_definition(&self, scope: usize, frame: usize, name: &str) -> Option<Rc<ast::Expr>> {
        let Frame { aliases, open, .. } = &self.scopes[scope].frames[frame];
        let is_value = |definition: &&Rc<ast::Expr>| !matches!(definition.kind, ast::ExprKind::Lambda(_));
        aliases.get(name).filter(is_value).filter(|_| !open.iter().any(|open| open == name)).cloned()
    }

    /// An alias of an enclosing query is resolved against the tables of the query that uses it.
    pub(super) fn resolve_alias(
        &mut self,
        scope: usize,
        frame: usize,
        name: &str,
        definition: &ast::Expr,
    ) -> Result<Expr> {
        if let Some(resolved) = self.scope().frames[frame].resolved.get(name)
            && (scope == self.current() || !self.scope().frames[frame].aliases.contains_key(name))
        {
            return Ok(resolved.clone());
        }
        let inner_frames = self.scope_mut().frames.split_off(frame + 1);
        self.scopes[scope].frames[frame].open.push(name.into());
        let resolved = self.resolve_unaliased(definition);
        self.scopes[scope].frames[frame].open.pop();
        self.scope_mut().frames.extend(inner_frames);
        let resolved = resolved?;
        if scope == self.current() || !self.scope().frames[frame].aliases.contains_key(name) {
            self.scope_mut().frames[frame].resolved.insert(name.into(), resolved.clone());
        }
        Ok(resolved)
    }

    pub(super) fn find_column(&self, scope: usize, parts: &[String]) -> Result<Option<Named>> {
        let own = &self.scopes[scope];
        if let Some(found) = self.find_path(parts, &|name| find_named(&own.preferred, name))? {
            return Ok(Some(found));
        }
        // A table's alias hides another table's name.
        let is_aliased = |table: &ScopeTable| table.alias.as_ref() == parts.first();
        let has_alias = own.tables.iter().any(is_aliased);
        for (index, table) in own.tables.iter().enumerate().filter(|(_, table)| !has_alias || is_aliased(table)) {
            if let Some(length) = table.qualifier_length(parts).filter(|&length| length < parts.len())
                && let Some(found) = self.find_in_table(table, &parts[length..])?
            {
                return Ok(Some(Named { name: self.shortest_name(scope, index, &found.name), expr: found.expr }));
            }
        }
        let mut matches = Vec::new();
        for table in &own.tables {
            matches.extend(self.find_in_table(table, parts)?);
        }
        // ClickHouse settles it in favour of the left side where there is only one join.
        if own.tables.len() > 2 && matches.iter().any(|other| other.expr != matches[0].expr) {
            bail!(AMBIGUOUS_IDENTIFIER, "More than one of the joined tables has a column {}", parts.join("."));
        }
        Ok(matches.into_iter().next())
    }

    fn find_in_table(&self, table: &ScopeTable, parts: &[String]) -> Result<Option<Named>> {
        let found = self.find_path(parts, &|name| Some(table.columns[table.position(name)?].expr.clone()))?;
        if found.is_some() {
            return Ok(found);
        }
        let name = parts.join(".");
        let (names, arrays): (Vec<String>, Vec<Expr>) =
            nested_columns(table, &name).map(|(field, column)| (field.to_owned(), column.expr.clone())).unzip();
        if arrays.is_empty() {
            return Ok(None);
        }
        let elements = arrays.iter().filter_map(|array| array.data_type().as_array().cloned()).collect();
        let zipped = self.call("arrayZip", arrays)?.retyped(DataType::array(DataType::named_tuple(names, elements)));
        Ok(Some(Named { name, expr: zipped }))
    }

    /// Takes as many parts as it can for the name of a column, and the rest for a path inside it.
    fn find_path(&self, parts: &[String], find: &dyn Fn(&str) -> Option<Expr>) -> Result<Option<Named>> {
        let name = parts.join(".");
        let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]).rev();
        for (end, whole) in ends.filter_map(|end| Some((end, find(&name[..end])?))) {
            let path: Vec<String> = name[end..].split('.').skip(1).map(String::from).collect();
            if let Some(expr) = self.subcolumn(whole, &path)? {
                return Ok(Some(Named { name, expr }));
            }
        }
        Ok(None)
    }

    pub(super) fn subcolumn(&self, whole: Expr, path: &[String]) -> Result<Option<Expr>> {
        let Some((step, rest)) = path.split_first() else { return Ok(Some(whole)) };
        let mut inner = whole.data_type().base();
        while let Some(element) = inner.as_array() {
            inner = element.base();
        }
        let part = match (step.as_str(), whole.data_type().without_low_cardinality()) {
            _ if inner.as_tuple().is_some_and(|tuple| tuple.position_of(step).is_some()) => {
                self.call("tupleElement", [whole, Expr::string(step)])?
            }
            ("null", DataType::Nullable(_)) => self.call("isNull", [whole])?,
            ("size0", DataType::Array(_) | DataType::Map(_)) | ("size", DataType::String) => {
                self.call("length", [whole])?
            }
            ("size", nullable) if *nullable.base() == DataType::String => self.call("length", [whole])?,
            ("keys", DataType::Map(_)) => self.call("mapKeys", [whole])?,
            ("values", DataType::Map(_)) => self.call("mapValues", [whole])?,
            _ => return Ok(None),
        };
        self.subcolumn(part, rest)
    }

    /// A column keeps its table's name only where, without it, the name would mean another column.
    pub(super) fn shortest_name(&self, scope: usize, table: usize, name: &str) -> String {
        let tables = &self.scopes[scope].tables;
        let rivals = if tables.len() > 2 { tables.len() } else { table };
        let is_taken = (0..rivals).any(|other| other != table && tables[other].position(name).is_some());
        match tables[table].qualifier() {
            Some(qualifier) if is_taken => format!("{qualifier}.{name}"),
            _ => name.into(),
        }
    }

    pub(super) fn column_at(&self, column: ColumnRef) -> &Named {
        &self.scope().tables[column.table].columns[column.column]
    }

    fn unknown_identifier(&self, parts: &[String]) -> Error {
        let (name, scope) = (parts.join("."), self.scope());
        if scope.frames[0].open.len() > 1 && scope.frames[0].open.contains(&name) {
            return error!(CYCLIC_ALIASES, "The alias {name} is defined by means of itself");
        }
        let columns = scope.tables.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
        let known = columns.chain(scope.frames.iter().flat_map(|frame| frame.aliases.keys().map(String::as_str)));
        error!(UNKNOWN_IDENTIFIER, "There is no column or alias {name}").suggest(&parts[parts.len() - 1], known)
    }
}

fn find_named(columns: &[Named], name: &str) -> Option<Expr> {
    columns.iter().rfind(|column| column.name == name).map(|column| column.expr.clone())
}

/// The array columns `prefix.field` that a Nested column is kept as.
pub(super) fn nested_columns<'a>(table: &'a ScopeTable, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Named)> {
    let arrays = table.columns.iter().filter(|column| column.expr.data_type().as_array().is_some());
    arrays.filter_map(move |column| Some((column.name.strip_prefix(prefix)?.strip_prefix('.')?, column)))
}
