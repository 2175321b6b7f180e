//! The processors that go through sorted rows: windows and WITH FILL.

use headrace_columns::{Field, Header, Result, modules};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_pipeline::{QueryPipelineBuilder as Pipeline, SimpleTransform, StreamKind, Transform};
use headrace_transforms::ExpressionTransform;
use headrace_transforms::fill::{FillDescription, FillKey, FillingTransform};
use headrace_transforms::window::{WindowFunction, WindowTransform};

use super::positions::{position, positions, sort_keys};
use super::sorting_budget;
use crate::plan::{FilledKey, Filling, Plan, Window, WindowCall};

pub(super) fn add_window(
    plan: &Plan,
    window: &Window,
    pipeline: &mut Pipeline,
    ids: &[ColumnId],
    header: Header,
) -> Result<()> {
    let function_of = |call: &WindowCall| WindowFunction {
        kind: call.kind.clone(),
        args: positions(ids, &call.args),
        frame: call.frame,
        bounds: positions(ids, &call.bounds),
        result_type: plan.columns.data_type(call.id).clone(),
    };
    let default_of = |field: &Field| Expr::constant(&field.data_type.default_value(), field.data_type.clone());
    let totals = ids.iter().map(|&id| plan.columns.input(id)).chain(header[ids.len()..].iter().map(default_of));
    let totals: Vec<Expr> = totals.collect();
    pipeline.resize(1);
    pipeline.add_simple_transform(header.clone(), &mut |kind| {
        let partition_by = positions(ids, &window.partition_by);
        let order_by = sort_keys(ids, &window.order_by);
        Ok(Some(match kind {
            StreamKind::Totals => ExpressionTransform(ExpressionActions::new(ids, &totals)?).into_processor(),
            StreamKind::Main => {
                let functions = window.calls.iter().map(function_of).collect();
                WindowTransform::new(partition_by, order_by, functions, sorting_budget(plan)).into_processor()
            }
        }))
    })
}

pub(super) fn add_filling(plan: &Plan, filling: &Filling, pipeline: &mut Pipeline, ids: &[ColumnId]) -> Result<()> {
    let key_of = |FilledKey { key: (id, order), from, to, step, staleness, hits_every_value }: &FilledKey| {
        let compile = |expr: &Expr| ExpressionActions::new(&[*id], std::slice::from_ref(expr));
        let step = compile(step)?;
        let staleness = staleness.as_ref().map(compile).transpose()?;
        Ok(FillKey {
            column: position(ids, *id),
            order: *order,
            from: from.clone(),
            to: to.clone(),
            step,
            staleness,
            hits_every_value: *hits_every_value,
        })
    };
    let (interpolated, values): (Vec<ColumnId>, Vec<Expr>) = filling.interpolation.iter().cloned().unzip();
    let description = FillDescription {
        prefix: sort_keys(ids, &filling.prefix),
        keys: filling.keys.iter().map(key_of).collect::<Result<_>>()?,
        interpolated: positions(ids, &interpolated),
        interpolation: ExpressionActions::new(ids, &values)?,
        block_rows: plan.functions.settings.block_rows(),
    };
    let header = pipeline.header().clone();
    pipeline.add_transform(
        header.clone(),
        modules::Statements::run(|| FillingTransform::new(header, description).into_processor()),
        1,
    );
    Ok(())
}
