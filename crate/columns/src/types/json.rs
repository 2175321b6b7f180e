//! The parameters of a JSON type.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use crate::time::TimeZone;
use crate::{DataType, modules, quote_identifier, quote_string};

#[derive(Clone, Debug, PartialEq)]
pub struct JsonType {
    /// The most paths that have subcolumns in a part, beside the typed ones.
    pub max_paths: u32,
    pub max_types: u8,
    /// Sorted by path. Every value has them all.
    pub typed_paths: Vec<(String, DataType)>,
    /// Sorted. These paths, and those below them, are not kept.
    pub skipped_paths: Vec<String>,
    pub skipped_patterns: Vec<String>,
    /// Whether a value comes back as it went in. ClickHouse drops nulls and empty objects, nests keys at their dots,
    /// reads strings as dates, and takes only objects.
    pub is_exact: bool,
    /// The time zone of the times that are read from strings.
    pub zone: TimeZone,
}

impl JsonType {
    pub const DEFAULT_MAX_PATHS: u32 = 1024;

    pub fn new(is_exact: bool, zone: TimeZone) -> JsonType {
        let max_paths = JsonType::DEFAULT_MAX_PATHS;
        let max_types = DataType::DEFAULT_MAX_TYPES;
        JsonType {
            max_paths,
            max_types,
            typed_paths: Default::default(),
            skipped_paths: Default::default(),
            skipped_patterns: Default::default(),
            is_exact,
            zone,
        }
    }

    /// The type of the objects inside its arrays.
    pub fn nested(&self) -> JsonType {
        let plain = JsonType::new(self.is_exact, self.zone.clone());
        JsonType { max_paths: self.max_paths / 4, max_types: self.max_types / 2, ..plain }
    }

    /// The type of the object at a path.
    pub fn below(&self, path: &str) -> JsonType {
        let inside = |(typed, path_type): &(String, DataType)| {
            Some((typed.strip_prefix(path)?.strip_prefix('.')?.into(), path_type.clone()))
        };
        JsonType { typed_paths: self.typed_paths.iter().filter_map(inside).collect(), ..self.clone() }
    }

    /// The type of a path that has none of its own.
    pub fn dynamic(&self) -> DataType {
        DataType::Dynamic(self.max_types).make_nullable()
    }
}

impl From<JsonType> for DataType {
    fn from(json: JsonType) -> DataType {
        // Kernels and scans of this type need the module, and by then the statement can no longer restart to fetch it.
        modules::Functions::require();
        DataType::Json(Arc::new(json))
    }
}

impl Display for JsonType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut items = Vec::new();
        if self.max_types != DataType::DEFAULT_MAX_TYPES {
            items.push(format!("max_dynamic_types={}", self.max_types));
        }
        if self.max_paths != JsonType::DEFAULT_MAX_PATHS {
            items.push(format!("max_dynamic_paths={}", self.max_paths));
        }
        let quoted = |path: &str| match path.eq_ignore_ascii_case("skip") || path.eq_ignore_ascii_case("regexp") {
            true => format!("`{path}`"),
            false => quote_identifier(path).into_owned(),
        };
        items.extend(self.typed_paths.iter().map(|(path, path_type)| format!("{} {path_type}", quoted(path))));
        items.extend(self.skipped_paths.iter().map(|path| format!("SKIP {}", quoted(path))));
        items.extend(self.skipped_patterns.iter().map(|pattern| format!("SKIP REGEXP {}", quote_string(pattern))));
        if items.is_empty() { f.write_str("JSON") } else { write!(f, "JSON({})", items.join(", ")) }
    }
}
