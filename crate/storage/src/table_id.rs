//! A table's full name.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableId {
    pub database: String,
    pub name: String,
}

impl TableId {
    pub fn new(database: &str, name: &str) -> TableId {
        TableId { database: database.into(), name: name.into() }
    }
}
