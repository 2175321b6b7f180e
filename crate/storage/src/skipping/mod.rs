//! Skip indexes: a Bloom filter for each page, of its values or of its words. A filter is made by the first scan that
//! asks for it, and is then a cache, so an index costs an INSERT nothing and gives way when memory is short.

mod bloom;
mod items;

use std::ops::Range;
use std::sync::Arc;

use bloom::Bloom;
use headrace_columns::Column;
use headrace_functions::{Expr, FunctionContext, Relation, Role, cast};
use headrace_pipeline::lock;

use crate::part::{PAGE_ROWS, PageFilters};
use crate::pruning::Shape;
use crate::{Part, SkipIndex};

/// The Bloom filter of one page, which is made if the part does not hold it.
fn page_filter(index: &SkipIndex, part: &Part, page: usize) -> Option<Arc<Bloom>> {
    let column = &part.columns[index.column];
    let slot = {
        let mut all = lock(&column.page_filters);
        let known =
            all.iter().position(|entry| entry.subject == index.subject && entry.holds_words == index.holds_words);
        let place = known.unwrap_or_else(|| {
            all.push(PageFilters {
                subject: index.subject.clone(),
                holds_words: index.holds_words,
                pages: (0..part.rows.div_ceil(PAGE_ROWS)).map(|_| Arc::default()).collect(),
            });
            all.len() - 1
        });
        all[place].pages[page].clone()
    };
    if let Some(filter) = slot.held() {
        return filter.downcast().ok();
    }
    // Reading and allocating may evict, which must not find the slot locked.
    let rows = page * PAGE_ROWS..part.rows.min((page + 1) * PAGE_ROWS);
    let values = index.values(&column.read(rows)).ok()?;
    let filter =
        Arc::new(Bloom::of(if index.holds_words { items::of_texts(&values) } else { items::of_values(&values) }));
    slot.get(&|| Ok((filter.clone(), filter.byte_size())));
    Some(filter)
}

/// What a page must have for a row of it to pass.
#[derive(Clone)]
pub(crate) enum Demand {
    All(Vec<Demand>),
    Any(Vec<Demand>),
    /// For one of the lists, all of its items.
    Items(SkipIndex, Arc<[Vec<u64>]>),
}

impl Demand {
    pub fn of_all(conditions: &[Expr], indexes: &[SkipIndex], context: &FunctionContext) -> Option<Demand> {
        let demands: Vec<Demand> =
            conditions.iter().filter_map(|condition| Demand::of(condition, indexes, context)).collect();
        (!demands.is_empty()).then_some(Demand::All(demands))
    }

    fn of(condition: &Expr, indexes: &[SkipIndex], context: &FunctionContext) -> Option<Demand> {
        let with_members = |subject: &Expr, members: &Column| {
            let index = indexes.iter().find(|index| index.is_on(subject))?;
            let each = |row: usize| match index.holds_words {
                true => items::of_piece(&[b" ", members.string_at(row), b" "].concat()),
                false => items::of_values(&members.slice(row, 1)),
            };
            let lists: Arc<[Vec<u64>]> = (0..members.len()).map(each).collect();
            lists.iter().all(|list| !list.is_empty()).then(|| Demand::Items(index.clone(), lists))
        };
        let with_value = |subject: &Expr, data_type: &headrace_columns::DataType, value: &Expr| {
            let is_comparable = value.data_type().base() == data_type
                || (data_type.is_integer() && value.data_type().base().is_integer());
            if !is_comparable {
                return None;
            }
            let value = cast(value, data_type, context).ok()?;
            with_members(subject, &value.as_constant()?.flat())
        };
        match (Shape::of(condition), condition.children()) {
            (Shape::All(parts), _) => Demand::of_all(parts, indexes, context),
            (Shape::Never, _) => Some(Demand::Any(Vec::new())),
            (Shape::Any(parts), _) => {
                parts.iter().map(|part| Demand::of(part, indexes, context)).collect::<Option<_>>().map(Demand::Any)
            }
            (Shape::Comparison { subject, relation: Relation::Equal, bound, .. }, _)
                if subject.data_type().base().as_array().is_none() =>
            {
                with_value(subject, subject.data_type().base(), bound)
            }
            (Shape::Membership { subject, members, .. }, _) if subject.data_type().base().as_array().is_none() => {
                with_members(subject, members)
            }
            (_, [array, element]) if condition.role() == Some(Role::HasElement) => {
                with_value(array, array.data_type().base().as_array()?.base(), element)
            }
            (_, [text, ..]) => {
                let pieces = condition.pieces()?;
                let index = indexes.iter().find(|index| index.holds_words && index.is_on(text))?;
                let items: Vec<u64> = pieces.iter().flat_map(|piece| items::of_piece(piece)).collect();
                (!items.is_empty()).then(|| Demand::Items(index.clone(), [items].into()))
            }
            _ => None,
        }
    }

    pub fn may_be_met(&self, part: &Part, rows: &Range<usize>) -> bool {
        match self {
            Demand::All(parts) => parts.iter().all(|demand| demand.may_be_met(part, rows)),
            Demand::Any(parts) => parts.iter().any(|demand| demand.may_be_met(part, rows)),
            Demand::Items(index, lists) => (rows.start / PAGE_ROWS..rows.end.div_ceil(PAGE_ROWS)).any(|page| {
                page_filter(index, part, page)
                    .is_none_or(|filter| lists.iter().any(|list| list.iter().all(|&item| filter.may_have(item))))
            }),
        }
    }
}
