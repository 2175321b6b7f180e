//! GROUP BY, with ROLLUP, CUBE and GROUPING SETS.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::*;

const MAX_SETS: usize = 4_096;

impl Parser<'_> {
    /// Where ROLLUP, CUBE and plain keys are mixed, their sets are multiplied out.
    pub(super) fn group_by(&mut self) -> Result<GroupBy> {
        if self.all_keyword() {
            return Ok(GroupBy::All);
        }
        let mut elements = self.list(Self::grouping_element)?;
        if elements.iter().all(|element| matches!(element, GroupBy::Keys(_))) {
            let keys = elements.into_iter().flat_map(|element| match element {
                GroupBy::Keys(keys) => keys,
                _ => Vec::new(),
            });
            return Ok(GroupBy::Keys(keys.collect()));
        }
        // A lone ROLLUP keeps ClickHouse's meaning: no grand total for empty input, and `(a, b)` is two keys.
        if elements.len() == 1 && !self.dialect.is_standard() {
            return Ok(elements.remove(0));
        }
        let mut product = vec![Vec::new()];
        for element in elements {
            let sets = self.sets_of(element)?;
            self.check_set_count(product.len() * sets.len())?;
            product =
                product.iter().flat_map(|left| sets.iter().map(move |right| [&left[..], right].concat())).collect();
        }
        Ok(GroupBy::GroupingSets(product))
    }

    fn grouping_element(&mut self) -> Result<GroupBy> {
        Ok(if self.keywords("ROLLUP (") {
            GroupBy::Rollup(self.list_until(&Token::RParen, Self::aliased_expr)?)
        } else if self.keywords("CUBE (") {
            GroupBy::Cube(self.list_until(&Token::RParen, Self::aliased_expr)?)
        } else if self.keywords("GROUPING SETS") {
            let mut sets = Vec::new();
            for element in self.nested(1, |parser| parser.parenthesized_list(Self::grouping_element))? {
                sets.extend(self.sets_of(element)?);
                self.check_set_count(sets.len())?;
            }
            GroupBy::GroupingSets(sets)
        } else {
            GroupBy::Keys(vec![self.aliased_expr()?])
        })
    }

    fn sets_of(&self, element: GroupBy) -> Result<Vec<Vec<Expr>>> {
        let set = |keys: &mut dyn Iterator<Item = &Expr>| keys.flat_map(tuple_elements).collect::<Vec<Expr>>();
        Ok(match element {
            GroupBy::Keys(keys) => vec![set(&mut keys.iter())],
            GroupBy::Rollup(keys) => {
                self.check_set_count(keys.len() * keys.len() / 64)?;
                (0..=keys.len()).rev().map(|count| set(&mut keys[..count].iter())).collect()
            }
            GroupBy::Cube(keys) => {
                let count = 1 << keys.len().min(30);
                self.check_set_count(count)?;
                let is_in = |bits: usize, key: usize| bits >> (keys.len() - 1 - key) & 1 == 1;
                let subset = |bits| set(&mut (0..keys.len()).filter(|&key| is_in(bits, key)).map(|key| &keys[key]));
                (0..count).rev().map(subset).collect()
            }
            GroupBy::GroupingSets(sets) => sets,
            GroupBy::All | GroupBy::RollupOfAll | GroupBy::CubeOfAll => Vec::new(),
        })
    }

    fn check_set_count(&self, count: usize) -> Result<()> {
        if count > MAX_SETS {
            return Err(error!(TOO_MANY_COLUMNS, "GROUP BY makes more than {MAX_SETS} sets of keys").at(self.span()));
        }
        Ok(())
    }
}

/// `(a, b)` is two keys, and `()` is none.
fn tuple_elements(key: &Expr) -> Vec<Expr> {
    match &key.kind {
        ExprKind::Function(call) if call.name == "tuple" && key.alias.is_none() => call.args.clone(),
        ExprKind::Literal(Literal::Tuple(items)) if key.alias.is_none() => {
            items.iter().map(|item| Expr::literal(item.clone(), key.span)).collect()
        }
        _ => vec![key.clone()],
    }
}
