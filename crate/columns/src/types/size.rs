//! How large a type may be. Everything that handles a value recurses over its type, and a stack overflow is fatal.

use super::DataType;
use crate::{Result, bail};

const MAX_DEPTH: usize = 64;
/// `tuple(x, x)` doubles a type with each use.
const MAX_PARTS: usize = 500_000;

impl DataType {
    pub fn check_size(&self) -> Result<()> {
        self.count_parts(0, &mut 0)
    }

    fn count_parts(&self, depth: usize, parts: &mut usize) -> Result<()> {
        *parts += 1;
        if depth > MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "A type is nested more than {MAX_DEPTH} levels deep");
        }
        if *parts > MAX_PARTS {
            bail!(TOO_BIG_AST, "A type has more than {MAX_PARTS} parts");
        }
        let mut count = |inner: &DataType| inner.count_parts(depth + 1, parts);
        match self.base() {
            DataType::Array(element) => count(element),
            DataType::Map(map) => count(&map.key).and_then(|()| count(&map.value)),
            DataType::Tuple(tuple) => tuple.elements.iter().try_for_each(count),
            DataType::AggregateFunction(aggregate) => aggregate.arguments.iter().try_for_each(count),
            DataType::Variant(members) => members.iter().try_for_each(count),
            DataType::Json(json) => json.typed_paths.iter().try_for_each(|typed| count(&typed.1)),
            _ => Ok(()),
        }
    }
}
