//! Ruling granules out by their extremes. A condition on rows is turned into one on least and greatest values, which
//! the ordinary functions then compute, so that both agree on every comparison.

use headrace_columns::{Buffer, Column, DataType};
use headrace_functions::{ColumnId, Expr, ExpressionActions, FunctionContext};

use crate::{Part, TableDefinition};

/// Functions that never fall as a Date or a DateTime rises.
const MONOTONIC: [&str; 6] = ["toDate", "toYear", "toYYYYMM", "toYYYYMMDD", "toStartOfMonth", "toStartOfYear"];
const MAX_SET_ELEMENTS: usize = 32;

/// `side <name> constant`, whichever way round it was written.
pub(crate) fn comparison(condition: &Expr) -> Option<(&'static str, &Expr, &Expr)> {
    let call = condition.as_call()?;
    let [left, right] = &call.args[..] else { return None };
    let mirrored = match call.name {
        "less" => "greater",
        "greater" => "less",
        "lessOrEquals" => "greaterOrEquals",
        "greaterOrEquals" => "lessOrEquals",
        "equals" | "notEquals" => call.name,
        "in" if right.is_constant() => call.name,
        _ => return None,
    };
    match right.is_constant() {
        true => Some((call.name, left, right)),
        false => left.is_constant().then_some((mirrored, right, left)),
    }
}

/// In a condition on extremes, column `c` has its least value in `2c` and its greatest in `2c + 1`.
fn extremes_of(side: &Expr) -> Option<[Expr; 2]> {
    let column = match side.as_call() {
        Some(call) if MONOTONIC.contains(&call.name) && call.args.len() == 1 => {
            let is_steady = match call.args[0].data_type().base() {
                DataType::DateTime(zone) => zone.fixed_offset() == Some(0),
                DataType::DateTime64(_, zone) => zone.fixed_offset() == Some(0),
                other => other.is_date(),
            };
            call.args[0].as_input().filter(|_| is_steady)?
        }
        _ => side.as_input()?,
    };
    let extreme = |part: &Expr, end: u32| Expr::input(ColumnId(2 * column.0 + end), part.data_type().clone());
    Some([0, 1].map(|end| side.replace(&mut |part| part.as_input().map(|_| extreme(part, end)))))
}

/// A condition that holds for the extremes of every granule in which some row meets this one.
fn relaxed(condition: &Expr, context: &FunctionContext) -> Option<Expr> {
    let call = |name: &str, args: Vec<Expr>| context.call(name, args).ok();
    let joined = |name: &str, mut parts: Vec<Expr>| if parts.len() > 1 { call(name, parts) } else { parts.pop() };
    if let Some(parts) = condition.args_of("and") {
        return joined("and", parts.iter().filter_map(|part| relaxed(part, context)).collect());
    }
    if let Some(parts) = condition.args_of("or") {
        return joined("or", parts.iter().map(|part| relaxed(part, context)).collect::<Option<_>>()?);
    }
    let (name, side, bound) = comparison(condition)?;
    let ([least, greatest], side_type) = (extremes_of(side)?, side.data_type().base());
    // An enum compared with a string need not follow the order of its numbers.
    if side_type.as_enum().is_some() && bound.data_type().base() != side_type {
        return None;
    }
    // The extremes leave NaN out, which may be greater than all.
    let bound_is_nan = || bound.constant_value().and_then(|value| value.as_f64()).is_some_and(f64::is_nan);
    if side_type.is_float() && (name.starts_with("greater") || bound_is_nan()) && context.settings.nan_is_greatest {
        return None;
    }
    let compare = |name: &str, extreme: &Expr, bound: &Expr| call(name, vec![extreme.clone(), bound.clone()]);
    let spans = |bound: &Expr| {
        call("and", vec![compare("lessOrEquals", &least, bound)?, compare("greaterOrEquals", &greatest, bound)?])
    };
    match name {
        "less" | "lessOrEquals" => compare(name, &least, bound),
        "greater" | "greaterOrEquals" => compare(name, &greatest, bound),
        "equals" => spans(bound),
        "notEquals" if !side_type.is_float() => {
            call("or", vec![compare(name, &least, bound)?, compare(name, &greatest, bound)?])
        }
        "in" if !context.settings.transform_null_in => {
            let is_alike = |element: &Expr| match element.data_type().base() {
                DataType::String => *side_type == DataType::String,
                other => other.is_integer() && side_type.is_integer(),
            };
            let elements = elements_of(bound).filter(|elements| elements.iter().all(is_alike))?;
            joined("or", elements.iter().map(spans).collect::<Option<_>>()?)
        }
        _ => None,
    }
}

fn elements_of(set: &Expr) -> Option<Vec<Expr>> {
    let elements: Vec<(Column, &DataType)> = match (set.as_constant()?, set.data_type()) {
        (Column::Tuple(tuple), DataType::Tuple(types)) => tuple.fields.iter().cloned().zip(&types.elements).collect(),
        (Column::Array(array), DataType::Array(element)) => (0..array.values.len().min(MAX_SET_ELEMENTS + 1))
            .map(|row| (array.values.slice(row, 1), &**element))
            .collect(),
        _ => return Some(vec![set.clone()]),
    };
    let constant = |(value, data_type): &(Column, &DataType)| Expr::from_column(value, (*data_type).clone());
    (elements.len() <= MAX_SET_ELEMENTS).then(|| elements.iter().map(constant).collect())
}

pub struct GranuleFilter(Vec<(Vec<ColumnId>, ExpressionActions)>);

impl GranuleFilter {
    pub fn new(filters: &[Expr], context: &FunctionContext) -> GranuleFilter {
        let compile = |filter: &Expr| {
            let condition = relaxed(filter, context)?;
            let inputs = condition.inputs();
            let actions = ExpressionActions::new(&inputs, &[condition]).ok()?;
            Some((inputs, actions))
        };
        GranuleFilter(filters.iter().filter_map(compile).collect())
    }

    /// A byte for each granule: 0 where no row can pass.
    fn mask(&mut self, part: &Part) -> Buffer<u8> {
        self.mask_of(part.granules(), &|column| part.columns[column].extremes.clone())
    }

    /// For any runs of rows of which a column's least and greatest values may be known.
    pub fn mask_of(&mut self, granules: usize, extremes: &dyn Fn(usize) -> Option<[Column; 2]>) -> Buffer<u8> {
        let extreme = |id: &ColumnId| Some(extremes(id.0 as usize / 2)?[id.0 as usize % 2].clone());
        let masks = self.0.iter_mut().filter_map(|(inputs, actions)| {
            let extremes: Vec<Column> = inputs.iter().map(extreme).collect::<Option<_>>()?;
            // If it fails here it may yet not fail on the rows that other conditions leave.
            Some(actions.run(&extremes, granules).ok()?[0].to_mask())
        });
        masks.fold(vec![1; granules].into(), |all, mask| all.iter().zip(&*mask).map(|(a, b)| a & b).collect())
    }
}

/// Rules out the granules of a table's parts, by their extremes and by their partition's key.
pub(crate) struct PartFilter {
    granules: GranuleFilter,
    /// Conditions on nothing but the partition key.
    partitions: Vec<ExpressionActions>,
}

impl PartFilter {
    pub fn new(definition: &TableDefinition, filters: &[Expr], context: &FunctionContext) -> PartFilter {
        let key = &definition.partition_key;
        let ids: Vec<ColumnId> = (definition.header.len() as u32..).take(key.len()).map(ColumnId).collect();
        let on_key = |filter: &Expr| {
            let position = |part: &Expr| key.iter().position(|element| element == part);
            let condition =
                filter.replace(&mut |part| Some(Expr::input(ids[position(part)?], part.data_type().clone())));
            let is_on_key = condition.is_deterministic() && condition.inputs().iter().all(|id| ids.contains(id));
            is_on_key.then(|| ExpressionActions::new(&ids, &[condition]).ok())?
        };
        let partitions = filters.iter().filter(|_| !key.is_empty()).filter_map(on_key).collect();
        PartFilter { granules: GranuleFilter::new(filters, context), partitions }
    }

    /// A byte for each granule: 0 where no row can pass.
    pub fn mask(&mut self, part: &Part) -> Buffer<u8> {
        let fails = |condition: &mut ExpressionActions| {
            condition.run(&part.partition.key, 1).is_ok_and(|passes| passes[0].to_mask()[0] == 0)
        };
        if self.partitions.iter_mut().any(fails) { vec![0; part.granules()].into() } else { self.granules.mask(part) }
    }
}
