//! Ruling granules out by their min/max. The condition's own functions are run on those values, so that pruning and
//! filtering agree on every comparison.

mod conditions;
mod ranges;
mod sets;

pub(crate) use conditions::Shape;
use headrace_columns::{Buffer, Column, Value};
use headrace_functions::{ColumnId, Expr, ExpressionActions, FunctionContext, Relation};
use ranges::{Chain, Ranges, on_input};
use sets::MemberSearch;

use crate::{Part, TableDefinition};

/// A condition, as far as it can be tested on ranges.
enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    OnRanges { subject: Chain, check: Box<Check>, passes_nan: bool },
}

enum Check {
    /// A comparison that holds for one end of a range if it holds anywhere in it.
    EitherEnd(ExpressionActions),
    /// Equality with a constant: the least value is at most that, and the greatest at least that.
    Spans {
        at_most: ExpressionActions,
        at_least: ExpressionActions,
    },
    HasMember(MemberSearch),
}

impl Test {
    fn of(condition: &Expr, context: &FunctionContext) -> Option<Test> {
        let of_part = |part: &Expr| Test::of(part, context);
        let (call, subject, check) = match Shape::of(condition) {
            Shape::All(parts) => return Some(Test::All(parts.iter().filter_map(of_part).collect())),
            Shape::Any(parts) => return parts.iter().map(of_part).collect::<Option<_>>().map(Test::Any),
            Shape::Never => return Some(Test::Any(Vec::new())),
            Shape::Other => return None,
            Shape::Comparison { call, subject, relation: Relation::Equal, bound } => {
                let input = Expr::input(ColumnId(0), subject.data_type().clone());
                let compare = |name: &str| {
                    let compared = context.call(name, vec![input.clone(), bound.clone()]).ok()?;
                    ExpressionActions::new(&[ColumnId(0)], &[compared]).ok()
                };
                (
                    call,
                    subject,
                    Check::Spans { at_most: compare("lessOrEquals")?, at_least: compare("greaterOrEquals")? },
                )
            }
            Shape::Comparison { call, subject, .. } => (call, subject, Check::EitherEnd(on_input(call)?)),
            Shape::Membership { call, subject, members } => {
                (call, subject, Check::HasMember(MemberSearch::new(members.clone())))
            }
        };
        let chain = Chain::of(subject)?;
        let passes_nan = subject.data_type().base().is_float() && {
            let nan = Column::constant(&subject.data_type().plain(), &Value::Float(f64::NAN), 1).flat();
            on_input(call)?.run(&[nan], 1).ok()?[0].to_mask()[0] == 1
        };
        Some(Test::OnRanges { subject: chain, check: Box::new(check), passes_nan })
    }

    /// A byte for each granule: 0 where no row can pass. `None` if nothing is known.
    fn mask(&mut self, granules: usize, ranges_of: &dyn Fn(usize) -> Option<Ranges>) -> Option<Vec<u8>> {
        let combine = |operation: fn(u8, u8) -> u8| {
            move |all: Vec<u8>, mask: Vec<u8>| all.into_iter().zip(mask).map(|(a, b)| operation(a, b)).collect()
        };
        match self {
            Test::All(parts) => {
                parts.iter_mut().filter_map(|part| part.mask(granules, ranges_of)).reduce(combine(|a, b| a & b))
            }
            Test::Any(parts) => parts.iter_mut().try_fold(vec![0; granules], |any, part| {
                Some(combine(|a, b| a | b)(any, part.mask(granules, ranges_of)?))
            }),
            Test::OnRanges { subject, check, passes_nan } => {
                let ranges = subject.apply(ranges_of(subject.column)?)?;
                let mut mask = check.mask(&ranges)?;
                for (granule, passes) in mask.iter_mut().enumerate() {
                    *passes |= ranges.is_unknown[granule] | (ranges.has_nan[granule] & u8::from(*passes_nan));
                }
                Some(mask)
            }
        }
    }
}

impl Check {
    fn mask(&mut self, ranges: &Ranges) -> Option<Vec<u8>> {
        let granules = ranges.granules();
        let on_ends = |actions: &mut ExpressionActions| {
            Some(actions.run(std::slice::from_ref(&ranges.ends), 2 * granules).ok()?[0].to_mask())
        };
        Some(match self {
            Check::EitherEnd(comparison) => {
                let holds = on_ends(comparison)?;
                (0..granules).map(|granule| holds[granule] | holds[granules + granule]).collect()
            }
            Check::Spans { at_most, at_least } => {
                let at_most = on_ends(at_most)?;
                let at_least = on_ends(at_least)?;
                (0..granules).map(|granule| at_most[granule] & at_least[granules + granule]).collect()
            }
            Check::HasMember(set) => {
                let may_pass = |granule| !ranges.is_empty(granule) && set.has_member_in(ranges, granule);
                (0..granules).map(|granule| may_pass(granule).into()).collect()
            }
        })
    }
}

pub struct GranuleFilter(Test);

impl GranuleFilter {
    pub fn new(filters: &[Expr], context: &FunctionContext) -> GranuleFilter {
        GranuleFilter(Test::All(filters.iter().filter_map(|filter| Test::of(filter, context)).collect()))
    }

    /// A byte for each granule: 0 where no row can pass.
    fn mask(&mut self, part: &Part) -> Buffer<u8> {
        self.mask_by(part.granules(), &|column| {
            let index = part.columns[column].index()?;
            Some(Ranges::new(&index.min_max, index.has_nan.as_deref()))
        })
    }

    /// For any runs of rows of which a column's least and greatest values may be known. They may have NaN besides.
    pub fn mask_of(&mut self, granules: usize, min_max: &dyn Fn(usize) -> Option<[Column; 2]>) -> Buffer<u8> {
        self.mask_by(granules, &|column| Some(Ranges::new(&min_max(column)?, None)))
    }

    fn mask_by(&mut self, granules: usize, ranges_of: &dyn Fn(usize) -> Option<Ranges>) -> Buffer<u8> {
        self.0.mask(granules, ranges_of).unwrap_or_else(|| vec![1; granules]).into()
    }
}

/// Rules out the granules of a table's parts, by their min/max and by their partition's key.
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
        let partitions = if key.is_empty() { Vec::new() } else { filters.iter().filter_map(on_key).collect() };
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
