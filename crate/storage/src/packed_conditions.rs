//! Conditions that compare one column with constants. They are tested on its encoded values, without decoding them.

use std::cmp::Ordering;
use std::ops::Range;

use headrace_columns::{Column, DataType, Result};
use headrace_functions::{ColumnId, Expr, ExpressionActions, Relation, Role};

use crate::codec::{Node, Outcome, Ranges, Scale};
use crate::pruning::Shape;
use crate::{Part, PartColumn};

/// A longer list is faster as a hash table.
const MAX_MEMBERS: usize = 16;

/// Constants have the column's type, and are not NULL.
#[derive(Clone)]
enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Compared(Relation, Column),
}

/// What the integers of a page stand for.
#[derive(Clone, Copy)]
enum Meaning<'a> {
    Numbers(Scale),
    Codes(&'a headrace_columns::Dictionary),
}

impl Test {
    /// The condition reads one column.
    fn of(condition: &Expr) -> Option<Test> {
        let is_plain = |subject: &Expr| {
            let base = subject.data_type().base();
            let is_ordered =
                base.is_number() || base.is_temporal() || matches!(base, DataType::String | DataType::Bool);
            subject.as_input().is_some() && (is_ordered || base.as_enum().is_some())
        };
        let compared = |relation: Relation, constant: &Column, row: usize| {
            let value = constant.slice(row, 1).flat();
            (!value.is_null_at(0)).then(|| Test::Compared(relation, value.split_nulls().0.clone()))
        };
        match Shape::of(condition) {
            Shape::All(parts) => parts.iter().map(Test::of).collect::<Option<_>>().map(Test::All),
            Shape::Any(parts) => parts.iter().map(Test::of).collect::<Option<_>>().map(Test::Any),
            Shape::Comparison { subject, relation, bound, .. }
                if is_plain(subject) && subject.data_type().base() == bound.data_type().base() =>
            {
                compared(relation, bound.as_constant()?, 0)
            }
            Shape::Membership { subject, members, .. }
                if is_plain(subject) && !subject.data_type().base().is_float() && members.len() <= MAX_MEMBERS =>
            {
                let equalities = (0..members.len()).map(|row| compared(Relation::Equal, members, row));
                equalities.collect::<Option<_>>().map(Test::Any)
            }
            _ => None,
        }
    }

    /// The integers that pass.
    fn ranges(&self, meaning: Meaning<'_>) -> Option<Ranges> {
        let all = |parts: &[Test]| parts.iter().map(|part| part.ranges(meaning)).collect::<Option<Vec<_>>>();
        Some(match self {
            Test::Any(parts) => Ranges::any_of(all(parts)?.into_iter()),
            Test::All(parts) => Ranges::any_of(all(parts)?.into_iter().map(Ranges::complement)).complement(),
            Test::Compared(relation, constant) => {
                let equal = equal_integers(constant, meaning)?;
                let sides = [i128::MIN..equal.start, equal.clone(), equal.end..i128::MAX];
                let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
                let passing = sides.into_iter().zip(orders).filter(|side| relation.holds(side.1));
                Ranges::union(passing.map(|side| side.0).collect())
            }
        })
    }
}

/// The integers that stand for the constant. Those before the range stand for less, even if it is empty.
fn equal_integers(constant: &Column, meaning: Meaning<'_>) -> Option<Range<i128>> {
    match meaning {
        Meaning::Codes(dictionary) => Some(match dictionary.search(constant.string_at(0)) {
            Ok(code) => code.into()..i128::from(code) + 1,
            Err(code) => code.into()..code.into(),
        }),
        Meaning::Numbers(Scale::Integers(_)) => {
            let value = constant.value(0).as_i128()?;
            Some(value..value.checked_add(1)?)
        }
        Meaning::Numbers(Scale::Floats(divisor)) => {
            let value = constant.value(0).as_f64().filter(|value| !value.is_nan())?;
            // Rounding leaves the product less than one from the digits that are looked for.
            let near = (value * divisor).clamp(-4e9, 4e9) as i64;
            let first = |is_past: &dyn Fn(f64) -> bool| {
                i128::from((near - 2..near + 2).find(|&digits| is_past(digits as f64 / divisor)).unwrap_or(near + 2))
            };
            Some(first(&|stored| stored >= value)..first(&|stored| stored > value))
        }
    }
}

/// All the conditions on one column.
#[derive(Clone)]
struct ColumnTest {
    column: usize,
    kind: TestKind,
    /// For pages whose encoding allows no test.
    conditions: ExpressionActions,
    /// The last ranges, with the id of the column and the scale that they are for.
    known: Option<((u64, Scale), Option<Ranges>)>,
}

#[derive(Clone)]
enum TestKind {
    Values(Test),
    Nulls { is_negated: bool },
}

impl ColumnTest {
    fn on_page(&mut self, column: &PartColumn, rows: &Range<usize>) -> Option<Outcome> {
        let (page, rows) = column.page_with(rows)?;
        let node = Node::first(&page);
        let test = match &self.kind {
            TestKind::Values(test) => test,
            TestKind::Nulls { is_negated } => return node.null_test(rows, *is_negated),
        };
        let key = (column.id(), node.scale()?);
        if self.known.as_ref().is_none_or(|known| known.0 != key) {
            let dictionary = column.dictionary();
            self.known =
                Some((key, test.ranges(dictionary.as_deref().map_or(Meaning::Numbers(key.1), Meaning::Codes))));
        }
        node.test(rows, self.known.as_ref()?.1.as_ref()?)
    }

    fn outcome(&mut self, column: &PartColumn, rows: &Range<usize>) -> Result<Outcome> {
        if let Some(outcome) = self.on_page(column, rows) {
            return Ok(outcome);
        }
        let results = self.conditions.run(&[column.read(rows.clone())], rows.len())?;
        Ok(results.iter().map(|passes| Outcome::Mask(passes.to_mask())).fold(Outcome::Uniform(true), Outcome::and))
    }
}

#[derive(Clone, Default)]
pub(crate) struct PackedConditions(Vec<ColumnTest>);

impl PackedConditions {
    /// Also gives the conditions that it leaves to others.
    pub fn split(filters: &[Expr], parts: &[std::sync::Arc<Part>]) -> Result<(PackedConditions, Vec<Expr>)> {
        let mut by_column = Vec::<(ColumnId, Vec<Test>, Vec<Expr>)>::new();
        let mut tests = vec![];
        let mut others = vec![];
        let mut add = |id: ColumnId, kind: TestKind, conditions: &[Expr]| {
            let conditions = ExpressionActions::new(&[id], conditions);
            conditions.map(|conditions| tests.push(ColumnTest { column: id.0 as usize, kind, conditions, known: None }))
        };
        // Strings without a dictionary are better decompressed only for the rows that other conditions leave.
        let has_integers = |id: ColumnId, test: &Test| {
            !test.is_on_strings() || parts.iter().all(|part| part.columns[id.0 as usize].summary.has_dictionary)
        };
        for filter in filters {
            match (&filter.inputs()[..], filter.role(), filter.children()) {
                (&[id], Some(Role::NullTest { is_negated }), [subject])
                    if subject.as_input().is_some() && subject.data_type().is_nullable() =>
                {
                    add(id, TestKind::Nulls { is_negated }, std::slice::from_ref(filter))?
                }
                (&[id], ..) if let Some(test) = Test::of(filter).filter(|test| has_integers(id, test)) => {
                    match by_column.iter_mut().find(|group| group.0 == id) {
                        Some((_, tests, conditions)) => {
                            tests.push(test);
                            conditions.push(filter.clone());
                        }
                        None => by_column.push((id, vec![test], vec![filter.clone()])),
                    }
                }
                _ => others.push(filter.clone()),
            }
        }
        for (id, parts, conditions) in by_column {
            add(id, TestKind::Values(Test::All(parts)), &conditions)?;
        }
        Ok((PackedConditions(tests), others))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn test(&mut self, part: &Part, rows: &Range<usize>) -> Result<Outcome> {
        let mut all = Outcome::Uniform(true);
        for test in &mut self.0 {
            all = all.and(test.outcome(&part.columns[test.column], rows)?);
            if all.is_empty() {
                return Ok(Outcome::Uniform(false));
            }
        }
        Ok(all)
    }
}

impl Test {
    fn is_on_strings(&self) -> bool {
        match self {
            Test::All(parts) | Test::Any(parts) => parts.iter().any(Test::is_on_strings),
            Test::Compared(_, constant) => matches!(constant, Column::String(_)),
        }
    }
}
