//! The clause ARRAY JOIN.

use headrace_columns::{Result, bail};
use headrace_functions::Expr;
use headrace_sql::ast;

use super::stage::Stage;
use crate::analyzer::names::Named;
use crate::analyzer::typing::{Typer, as_array};

pub(super) fn array_join_clause(
    typer: &mut Typer<'_>,
    stage: &mut Stage,
    written: &[ast::Expr],
    is_left: bool,
) -> Result<()> {
    let mut arrays = Vec::new();
    let mut elements = Vec::new();
    for expr in written {
        if let Some(name) =
            expr.as_name().filter(|name| expr.alias.is_none() && typer.scope().frames[0].aliases.contains_key(*name))
            && typer.find_column(&[name.into()])?.is_none()
        {
            bail!(
                NOT_IMPLEMENTED,
                "ARRAY JOIN of the alias {name} is not implemented: give the array its alias in ARRAY JOIN"
            );
        }
        let unaliased = ast::Expr { alias: None, ..expr.clone() };
        let column = match &expr.kind {
            ast::ExprKind::Identifier(parts) => typer.find_column(parts)?,
            _ => None,
        };
        let columns = column.map_or_else(|| typer.resolve_projection(&[unaliased]), |column| Ok(vec![column]))?;
        for Named { name, expr: array } in columns {
            let joined = as_array(array.clone()).map_err(|error| error.at(expr.span))?;
            let id = typer.columns.add_element_of(&joined);
            arrays.push((id, joined));
            let element = Named { name: expr.alias.clone().unwrap_or(name), expr: typer.columns.input(id) };
            elements.push((element, expr.alias.is_none().then_some(array)));
        }
    }
    if arrays.is_empty() {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "ARRAY JOIN has no array to join");
    }
    stage.add_array_join(typer, arrays, is_left)?;
    for (element, replaced) in elements {
        if let Some(array) = replaced {
            replace_with_elements(typer, &array, &element)?;
        }
        typer.scope_mut().tables.preferred.push(element);
    }
    Ok(())
}

/// An array that is joined under its own name is its elements from then on, and so are the parts of a Nested.
fn replace_with_elements(typer: &mut Typer<'_>, array: &Expr, element: &Named) -> Result<()> {
    let mut replacements = vec![(element.name.clone(), Some(array), element.expr.clone())];
    for field in element.expr.data_type().as_tuple().and_then(|tuple| tuple.names.as_ref()).into_iter().flatten() {
        let part = typer.call("tupleElement", [element.expr.clone(), Expr::string(field)])?;
        replacements.push((format!("{}.{field}", element.name), None, part));
    }
    for column in typer.scope_mut().tables.columns_mut() {
        let is_replaced = |(name, array, _): &&(String, Option<&Expr>, Expr)| {
            *name == column.name && array.is_none_or(|array| *array == column.expr)
        };
        if let Some((.., replacement)) = replacements.iter().find(is_replaced) {
            column.expr = replacement.clone();
        }
    }
    Ok(())
}
