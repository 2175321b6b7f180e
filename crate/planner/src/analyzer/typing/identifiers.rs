//! What a name means: a lambda's parameter, an alias, a column, or a part of one.

use std::rc::Rc;

use headrace_columns::{Error, Result, bail, error};
use headrace_functions::{Expr, subcolumn};
use headrace_sql::ast;

use super::Typer;
use crate::analyzer::names::{Named, find_in_list};

/// An alias that a name starts with.
struct AliasUse {
    scope: usize,
    frame: usize,
    name: String,
    definition: Rc<ast::Expr>,
    /// How many parts of the name it takes.
    length: usize,
}

impl Typer<'_> {
    /// The expression, and the name that a result column of it gets.
    pub fn identifier(&mut self, parts: &[String]) -> Result<Named> {
        self.find_identifier(parts)?.ok_or_else(|| self.unknown_identifier(parts))
    }

    /// Looks a name up among the tables of the current scope only.
    pub fn find_column(&self, parts: &[String]) -> Result<Option<Named>> {
        self.scope().tables.find(parts, self.functions())
    }

    /// `inf` and `nan` are numbers to the parser, and names in standard SQL.
    pub(super) fn check_hides_no_column(&self, literal: &ast::Literal) -> Result<()> {
        let words: &[&str] = match literal {
            _ if !self.settings().standard_name_resolution => &[],
            ast::Literal::Float(number) if number.is_nan() => &["nan"],
            ast::Literal::Float(number) if number.is_infinite() => &["inf", "infinity"],
            ast::Literal::Array(items) | ast::Literal::Tuple(items) => {
                return items.iter().try_for_each(|item| self.check_hides_no_column(item));
            }
            _ => &[],
        };
        for word in words {
            if self.find_column(&[word.to_string()])?.is_some() {
                bail!(
                    AMBIGUOUS_IDENTIFIER,
                    "{word} is a number and a column. Write \"{word}\" for the column, or '{word}'::DOUBLE"
                );
            }
        }
        Ok(())
    }

    pub(super) fn find_identifier(&mut self, parts: &[String]) -> Result<Option<Named>> {
        let current = self.scopes.current();
        for frame in (1..self.scope().frames.len()).rev() {
            if let Some(found) = find_in_list(&self.scope().frames[frame].parameters, parts, false, self.functions())? {
                return Ok(Some(found));
            }
            if let Some(found) = self.alias_value(self.aliases_in(current, frame, parts)?, parts)? {
                return Ok(Some(found));
            }
        }
        // The aliases that count only if no scope has a column of the name.
        let mut weak = Vec::new();
        for scope in self.scopes.enclosing() {
            let mut aliases = if weak.is_empty() { self.aliases_in(scope, 0, parts)? } else { Vec::new() };
            let names = &self.scopes[scope];
            if !names.prefers_aliases || scope != current {
                // A table in FROM is analyzed while its query's other tables, and so that query's aliases, are hidden.
                let weak_here: Vec<_> =
                    aliases.extract_if(.., |alias| names.weak_aliases.contains(&alias.name)).collect();
                if !names.tables.list.is_empty() {
                    weak.extend(weak_here);
                }
            }
            let mut found = None;
            if !self.settings().prefer_column_name_to_alias {
                found = self.alias_value(std::mem::take(&mut aliases), parts)?;
            }
            if found.is_none() {
                found = self.column_of(scope, parts)?;
            }
            if found.is_none() {
                found = self.alias_value(aliases, parts)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        match weak.first().map(|alias| alias.scope) {
            Some(scope) => self.in_outer_scope(scope, |typer| typer.alias_value(weak, parts)),
            None => Ok(None),
        }
    }

    fn column_of(&self, scope: usize, parts: &[String]) -> Result<Option<Named>> {
        let current = &self.scopes[scope];
        let is_outer = scope != self.scopes.current();
        let mut found = current.tables.find(parts, self.functions())?;
        if is_outer
            && let Some(column) = found.as_mut()
            && let Some(key) = current.nullable_keys.get(&column.expr)
        {
            column.expr = key.clone();
        }
        Ok(found)
    }

    /// The aliases that a dotted name could start with, longest first.
    fn aliases_in(&self, scope: usize, frame: usize, parts: &[String]) -> Result<Vec<AliasUse>> {
        let current = &self.scopes[scope];
        let mut found = Vec::new();
        for length in (1..=parts.len()).rev() {
            let typed = parts[..length].join(".");
            let Some((name, definition)) = current.frames[frame].alias(&typed, self.settings().case_insensitive_names)
            else {
                continue;
            };
            // In `t.x AS t`, and wherever else a table has that column, the first part is the table.
            let yields = length < parts.len() || (name != typed && !current.weak_aliases.contains(&name));
            if yields && current.tables.find(parts, self.functions())?.is_some() {
                break;
            }
            found.push(AliasUse { scope, frame, name, definition, length });
        }
        Ok(found)
    }

    fn alias_value(&mut self, aliases: Vec<AliasUse>, parts: &[String]) -> Result<Option<Named>> {
        for AliasUse { scope, frame, name, definition, length } in aliases {
            let aliased = self.resolve_alias(scope, frame, &name, &definition)?;
            if let Some(expr) = subcolumn(aliased, &parts[length..], self.functions())? {
                return Ok(Some(Named { name: parts.join("."), expr }));
            }
        }
        Ok(None)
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
            && (scope == self.scopes.current() || !self.scope().frames[frame].aliases.contains_key(name))
        {
            return Ok(resolved.clone());
        }
        let inner_frames = self.scope_mut().frames.split_off(frame + 1);
        self.scopes[scope].frames[frame].open.push(name.into());
        let resolved = self.resolve_unaliased(definition);
        self.scopes[scope].frames[frame].open.pop();
        self.scope_mut().frames.extend(inner_frames);
        let resolved = resolved?;
        if scope == self.scopes.current() || !self.scope().frames[frame].aliases.contains_key(name) {
            self.scope_mut().frames[frame].resolved.insert(name.into(), resolved.clone());
        }
        Ok(resolved)
    }

    /// Analyzes something with the aliases of the SELECT list winning over columns, or losing.
    pub fn preferring_aliases<T>(&mut self, prefers: bool, analyze: impl FnOnce(&mut Self) -> T) -> T {
        if self.scope().prefers_aliases == prefers {
            return analyze(self);
        }
        let set = |typer: &mut Self, prefers: bool| {
            typer.scope_mut().prefers_aliases = prefers;
            typer.scope_mut().forget_resolved_aliases();
        };
        set(self, prefers);
        let result = analyze(self);
        set(self, !prefers);
        result
    }

    fn unknown_identifier(&self, parts: &[String]) -> Error {
        let name = parts.join(".");
        let scope = self.scope();
        if scope.frames[0].open.len() > 1 && scope.frames[0].open.contains(&name) {
            return error!(CYCLIC_ALIASES, "The alias {name} is defined by means of itself");
        }
        let columns = scope.tables.list.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
        let known = columns.chain(scope.frames.iter().flat_map(|frame| frame.aliases.keys().map(String::as_str)));
        error!(UNKNOWN_IDENTIFIER, "There is no column or alias {name}").suggest(&parts[parts.len() - 1], known)
    }
}
