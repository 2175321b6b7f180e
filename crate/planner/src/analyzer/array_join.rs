//! ARRAY JOIN and `arrayJoin`.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast;

use super::stage::{Deferred, Stage};
use super::{Analyzer, Named};
use crate::plan::{Node, Step};

/// A map is an array of its entries.
fn as_array(expr: Expr) -> Result<Expr> {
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

impl Analyzer<'_> {
    pub(super) fn array_join_call(&mut self, array: &ast::Expr) -> Result<Expr> {
        let array = as_array(self.resolve(array)?)?;
        if array.inputs().iter().any(|&id| !self.columns.contains(id)) {
            bail!(BAD_ARGUMENTS, "arrayJoin cannot use the parameter of a lambda");
        }
        Ok(self.defer(Deferred::ArrayJoin(array)))
    }

    pub(super) fn element_column(&mut self, array: &Expr) -> ColumnId {
        let element = array.data_type().as_array().expect("it was checked to be an array");
        self.columns.add(format!("arrayJoin({})", self.columns.describe(array)), element)
    }

    pub(super) fn add_array_join(
        &mut self,
        stage: &mut Stage,
        arrays: Vec<(ColumnId, Expr)>,
        is_left: bool,
    ) -> Result<()> {
        let (elements, arrays): (Vec<ColumnId>, Vec<Expr>) = arrays.into_iter().unzip();
        let arrays = elements.into_iter().zip(self.materialize(stage, &arrays)?).collect();
        stage.wrap(|node| Node::passing(Step::ArrayJoin { arrays, is_left }, node));
        Ok(())
    }

    /// An `arrayJoin` multiplies rows even where the expression around it has been folded to a constant.
    pub(super) fn add_unused_array_joins(&mut self, stage: &mut Stage) -> Result<()> {
        let calls = self
            .scope()
            .deferred
            .iter()
            .filter(|id| matches!(self.deferred[id], Deferred::ArrayJoin(_)) && !stage.is_aggregated);
        let elements: Vec<Expr> = calls.map(|&id| self.columns.input(id)).collect();
        self.provide_all(stage, &elements).map(drop)
    }

    pub(super) fn array_join_clause(&mut self, stage: &mut Stage, written: &[ast::Expr], is_left: bool) -> Result<()> {
        let (mut arrays, mut elements) = (Vec::new(), Vec::new());
        for expr in written {
            if let Some(name) =
                expr.as_name().filter(|name| expr.alias.is_none() && self.scope().frames[0].aliases.contains_key(*name))
                && self.find_column(self.current(), &[name.into()])?.is_none()
            {
                bail!(
                    NOT_IMPLEMENTED,
                    "ARRAY JOIN of the alias {name} is not implemented: give the array its alias in ARRAY JOIN"
                );
            }
            let unaliased = ast::Expr { alias: None, ..expr.clone() };
            let column = match &expr.kind {
                ast::ExprKind::Identifier(parts) => self.find_column(self.current(), parts)?,
                _ => None,
            };
            let columns = column.map_or_else(|| self.resolve_projection(&[unaliased]), |column| Ok(vec![column]))?;
            for Named { name, expr: array } in columns {
                let joined = as_array(array.clone()).map_err(|error| error.at(expr.span))?;
                let id = self.element_column(&joined);
                arrays.push((id, joined));
                let element = Named { name: expr.alias.clone().unwrap_or(name), expr: self.columns.input(id) };
                elements.push((element, expr.alias.is_none().then_some(array)));
            }
        }
        if arrays.is_empty() {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "ARRAY JOIN has no array to join");
        }
        self.add_array_join(stage, arrays, is_left)?;
        for (element, replaced) in elements {
            if let Some(array) = replaced {
                self.replace_with_elements(&array, &element)?;
            }
            self.scope_mut().preferred.push(element);
        }
        Ok(())
    }

    /// An array that is joined under its own name is its elements from then on, and so are the parts of a Nested.
    fn replace_with_elements(&mut self, array: &Expr, element: &Named) -> Result<()> {
        let mut replacements = vec![(element.name.clone(), Some(array), element.expr.clone())];
        for field in element.expr.data_type().as_tuple().and_then(|tuple| tuple.names.as_ref()).into_iter().flatten() {
            let part = self.call("tupleElement", [element.expr.clone(), Expr::string(field)])?;
            replacements.push((format!("{}.{field}", element.name), None, part));
        }
        for column in self.scope_mut().tables.iter_mut().flat_map(|table| &mut table.columns) {
            let is_replaced = |(name, array, _): &&(String, Option<&Expr>, Expr)| {
                *name == column.name && array.is_none_or(|array| *array == column.expr)
            };
            if let Some((.., replacement)) = replacements.iter().find(is_replaced) {
                column.expr = replacement.clone();
            }
        }
        Ok(())
    }
}
