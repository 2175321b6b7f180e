//! `dictGet` and its kin. A dictionary's rows are a subplan, so each query sees them as they are.

use std::rc::Rc;

use headrace_columns::{DataType, Result, bail, error};
use headrace_functions::{Expr, parse_type};
use headrace_sql::ast::{self, ExprKind};
use headrace_storage::{Entry, View};

use super::Typer;
use crate::plan::SubplanKind;

struct Rows<'v> {
    view: &'v View,
    dictionary: &'v ast::Dictionary,
    /// An array of tuples: the key as a tuple, and then each attribute.
    all: Expr,
}

impl Typer<'_> {
    #[inline(never)]
    pub(super) fn dictionary_call(&mut self, function: &ast::Function, name: &ast::Expr) -> Result<Expr> {
        let (table, view) = self.dictionary_named(name)?;
        let Some(dictionary) = &view.statement.dictionary else {
            bail!(BAD_ARGUMENTS, "{table} is a view, not a dictionary")
        };
        let rows = Rows { all: self.dictionary_rows(table, dictionary)?, view: &view, dictionary };
        let args = self.resolve_list(&function.args[1..])?;
        let width = 1 + usize::from(dictionary.range.is_some());
        let typed = function
            .name
            .strip_prefix("dictGet")
            .map(|rest| rest.trim_end_matches("OrDefault").trim_end_matches("OrNull"));
        match (&*function.name, &args[..]) {
            ("dictHas", key) if key.len() == width => {
                let position = self.dictionary_row(&rows, key)?;
                self.bind("notEquals", vec![position, Expr::flag(false)])
            }
            ("dictGetHierarchy", [key]) => self.hierarchy(&rows, key),
            ("dictIsIn", [key, ancestor]) => {
                let ancestors = self.hierarchy(&rows, key)?;
                self.bind("has", vec![ancestors, ancestor.clone()])
            }
            (name, [attributes, rest @ ..])
                if let Some(typed) = typed
                    && rest.len() == width + usize::from(name.ends_with("OrDefault")) =>
            {
                let declared = (!typed.is_empty()).then(|| parse_type(typed, self.settings())).transpose();
                let declared = declared
                    .map_err(|_| error!(UNKNOWN_FUNCTION, "The function {name} is unknown or not implemented"))?;
                let position = self.dictionary_row(&rows, &rest[..width])?;
                let default = name.ends_with("OrNull").then(Expr::null).or(rest.get(width).cloned());
                let value = self.attributes(&rows, attributes, &position, default)?;
                match declared {
                    Some(declared) if declared.number_kind() != value.data_type().base().number_kind() => {
                        bail!(TYPE_MISMATCH, "The attribute is {}, which {name} does not give", value.data_type())
                    }
                    _ => Ok(value),
                }
            }
            (name, _) => bail!(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "The function {name} does not take {} arguments for this dictionary",
                function.args.len()
            ),
        }
    }

    pub fn dictionary_named(&mut self, name: &ast::Expr) -> Result<(ast::TableName, Rc<View>)> {
        let text = match &name.kind {
            ExprKind::Identifier(parts) if parts.len() == 2 => parts.join("."),
            _ => self.constant_text(name, "The name of a dictionary")?,
        };
        let id = self.context.catalog.resolve(
            &ast::TableName::in_text(&text, name.span),
            &self.functions().database,
            self.settings(),
        );
        match self.context.catalog.find(&id.database, &id.name) {
            Some(Entry::View(view)) => {
                Ok((ast::TableName { database: Some(id.database), name: id.name, span: name.span }, view.clone()))
            }
            _ => Err(error!(BAD_ARGUMENTS, "There is no dictionary {text}").at(name.span)),
        }
    }

    fn dictionary_rows(&mut self, table: ast::TableName, dictionary: &ast::Dictionary) -> Result<Expr> {
        let text = format!("DICTIONARY {table}");
        self.once_for(&text, |typer| {
            let relation = (typer.plan_table)(typer, &ast::TableSource::Table(table))?;
            let column = |name: &String| relation.columns.iter().find(|column| column.name == *name);
            let keys =
                dictionary.keys.iter().filter_map(column).map(|key| typer.call("assumeNotNull", [key.expr.clone()]));
            let key = typer.call("tuple", keys.collect::<Result<Vec<_>>>()?)?;
            let row = typer.call("tuple", [vec![key], relation.exprs()].concat())?;
            typer.pending_value(&text, SubplanKind::Set, relation.node, row.retyped(row.data_type().plain()))
        })
    }

    /// The array of one attribute's values, or without a name that of the keys, and the type of its elements.
    fn dictionary_column(&mut self, rows: &Rows<'_>, attribute: Option<&str>) -> Result<(Expr, DataType)> {
        let names = || rows.view.statement.columns.iter().map(|column| column.name.as_str());
        let in_any_case = self.settings().case_insensitive_names;
        let number = attribute.map_or(Ok(1), |name| {
            let found = names()
                .position(|candidate| candidate == name)
                .or(names().position(|candidate| in_any_case && candidate.eq_ignore_ascii_case(name)));
            found
                .map(|position| position + 2)
                .ok_or_else(|| error!(BAD_ARGUMENTS, "The dictionary has no attribute {name}").suggest(name, names()))
        })?;
        let values = self.bind("tupleElement", vec![rows.all.clone(), Expr::number(number as u64)])?;
        let element = values.data_type().as_array().cloned().unwrap_or(DataType::Nothing);
        Ok((values, element))
    }

    /// Casts a value to the key's type. One that does not fit becomes NULL, and so matches no key.
    fn as_key(&self, value: &Expr, data_type: &DataType) -> Result<Expr> {
        let value_type = value.data_type().base();
        let data_type = data_type.base();
        let can_fail = value_type != data_type && value_type.is_number() && data_type.is_number();
        match can_fail {
            true => self.call("accurateCastOrNull", [value.clone(), Expr::string(&data_type.to_string())]),
            false if value.data_type().is_nullable() => self.cast(value, &data_type.make_nullable()),
            false => self.cast(value, data_type),
        }
    }

    /// The key's row in the dictionary, counted from 1. It is 0 for a missing key, and NULL for a NULL key.
    fn dictionary_row(&mut self, rows: &Rows<'_>, key_and_point: &[Expr]) -> Result<Expr> {
        let (keys, key_type) = self.dictionary_column(rows, None)?;
        let key = &key_and_point[0];
        let types = key_type.as_tuple().map_or(&[][..], |tuple| &tuple.elements);
        let mut given = match key.data_type().base().as_tuple() {
            Some(_) => self.elements(key)?.into_iter().map(|element| element.expr).collect(),
            None => vec![key.clone()],
        };
        if given.len() != types.len() {
            bail!(TYPE_MISMATCH, "The key of the dictionary is {key_type}, not {}", key.data_type());
        }
        let mut types = types.to_vec();
        let mut bounds = Vec::new();
        for bound in rows.dictionary.range.iter().flatten() {
            bounds.push(self.dictionary_column(rows, Some(bound))?);
        }
        given.extend(key_and_point.get(1).cloned());
        types.extend(bounds.first().map(|(_, bound)| bound.clone()));
        let converted: Vec<Expr> =
            given.iter().zip(&types).map(|(value, key_type)| self.as_key(value, key_type)).collect::<Result<_>>()?;
        let mut plain: Vec<Expr> =
            converted.iter().map(|value| self.call("assumeNotNull", [value.clone()])).collect::<Result<_>>()?;
        let point = plain.split_off(rows.dictionary.keys.len());
        let key = self.call("tuple", plain)?.retyped(key_type.clone());
        let args = [key, keys].into_iter().chain(point).chain(bounds.into_iter().map(|(values, _)| values));
        let mut position = self.bind("dictionaryRow", args.collect())?;
        for (values, outcome) in [(converted, Expr::flag(false)), (given, Expr::null())] {
            for value in values.into_iter().filter(|value| value.data_type().is_nullable()) {
                position = self.bind("if", vec![self.call("isNull", [value])?, outcome.clone(), position])?;
            }
        }
        Ok(position)
    }

    /// One attribute, or a tuple of several. Without `default`, a missing key gets that of the attribute.
    fn attributes(&mut self, rows: &Rows<'_>, names: &Expr, position: &Expr, default: Option<Expr>) -> Result<Expr> {
        if names.data_type().as_tuple().is_some() {
            let defaults = default
                .as_ref()
                .filter(|expr| !expr.data_type().is_null())
                .map(|expr| self.elements(expr))
                .transpose()?;
            let mut values = Vec::new();
            let mut labels = Vec::new();
            for (number, name) in self.elements(names)?.into_iter().enumerate() {
                let default = defaults
                    .as_ref()
                    .map_or(default.clone(), |all| all.get(number).map(|element| element.expr.clone()));
                values.push(self.attributes(rows, &name.expr, position, default)?);
                labels.extend(name.expr.constant_value().and_then(|value| value.as_str().map(String::from)));
            }
            let types = values.iter().map(|value| value.data_type().clone()).collect();
            return Ok(self.bind("tuple", values)?.retyped(DataType::named_tuple(labels, types)));
        }
        let name = names.constant_value().and_then(|value| value.as_str().map(String::from));
        let name =
            name.ok_or_else(|| error!(ILLEGAL_TYPE_OF_ARGUMENT, "The name of an attribute must be a constant string"))?;
        let (values, data_type) = self.dictionary_column(rows, Some(&name))?;
        let value = self.bind("arrayElement", vec![values, position.clone()])?;
        let column = rows.view.statement.columns.iter().find(|column| column.name.eq_ignore_ascii_case(&name));
        let default = match (default, column.and_then(|column| column.default.as_ref())) {
            (Some(given), _) => given,
            (None, Some(declared)) => self.constant(&declared.expr, "The default of an attribute")?,
            (None, None) => return Ok(value),
        };
        let default = self
            .cast(&default, &if default.data_type().is_nullable() { data_type.make_nullable() } else { data_type })?;
        let is_missing = self.bind("equals", vec![position.clone(), Expr::flag(false)])?;
        self.bind("if", vec![is_missing, default, value])
    }

    fn hierarchy(&mut self, rows: &Rows<'_>, key: &Expr) -> Result<Expr> {
        let (Some(parent), [name]) = (&rows.dictionary.parent, &rows.dictionary.keys[..]) else {
            bail!(UNSUPPORTED_METHOD, "A hierarchy needs a key of one attribute, and another that is HIERARCHICAL");
        };
        let (keys, data_type) = self.dictionary_column(rows, Some(name))?;
        let (parents, _) = self.dictionary_column(rows, Some(parent))?;
        let key = self.as_key(key, &data_type)?;
        let found =
            self.bind("dictionaryAncestors", vec![self.call("assumeNotNull", [key.clone()])?, keys, parents])?;
        self.bind("if", vec![self.call("isNull", [key])?, self.call("array", [])?, found])
    }
}
