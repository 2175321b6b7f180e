//! A plan knows columns by their ids, and processors by their positions.

use std::collections::HashMap;

use headrace_columns::sort::SortKey;
use headrace_columns::{Field, Header, Result};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_pipeline::{QueryPipelineBuilder as Pipeline, SimpleTransform};
use headrace_transforms::ExpressionTransform;

use crate::plan::OrderKey;

pub(super) fn position(ids: &[ColumnId], id: ColumnId) -> usize {
    ids.iter().position(|&candidate| candidate == id).expect("a step reads only what its input gives")
}

pub(super) fn positions(ids: &[ColumnId], wanted: &[ColumnId]) -> Vec<usize> {
    // Reversed, so that the first of a repeated column counts.
    let places: HashMap<ColumnId, usize> = ids.iter().enumerate().rev().map(|(place, &id)| (id, place)).collect();
    wanted.iter().map(|id| places[id]).collect()
}

pub(super) fn sort_keys(ids: &[ColumnId], keys: &[OrderKey]) -> Vec<SortKey> {
    keys.iter().map(|&(id, order)| SortKey { column: position(ids, id), order }).collect()
}

pub(super) fn position_or_push(exprs: &mut Vec<Expr>, expr: &Expr, first: usize) -> usize {
    exprs[first..].iter().position(|known| known == expr).map_or_else(
        || {
            exprs.push(expr.clone());
            exprs.len() - 1
        },
        |found| first + found,
    )
}

pub(super) fn header_of(exprs: &[Expr]) -> Header {
    exprs.iter().map(|expr| Field::new("", expr.data_type().clone())).collect()
}

pub(super) fn add_expression(pipeline: &mut Pipeline, ids: &[ColumnId], exprs: &[Expr], header: Header) -> Result<()> {
    if exprs.iter().map(Expr::as_input).eq(ids.iter().copied().map(Some)) {
        pipeline.set_header(header);
        return Ok(());
    }
    let actions = ExpressionActions::new(ids, exprs)?;
    pipeline.add_simple_transform(header, &mut |_| Ok(Some(ExpressionTransform(actions.clone()).into_processor())))
}
