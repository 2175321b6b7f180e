//! CREATE DICTIONARY. A dictionary is a view with a key.

use headrace_columns::Span;

use super::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Dictionary {
    pub keys: Vec<String>,
    pub source: DictionarySource,
    pub condition: Option<Expr>,
    /// The attributes that are computed from the source's columns.
    pub expressions: Vec<(String, Expr)>,
    /// The attribute that holds the key of a row's parent.
    pub parent: Option<String>,
    /// The attributes between which a row is valid.
    pub range: Option<[String; 2]>,
    pub layout: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DictionarySource {
    Table(TableName),
    Query(Query),
}

impl Dictionary {
    /// One row for each key, or for each key and range.
    pub(crate) fn query(&self, columns: &[ColumnDef]) -> Query {
        let name = |name: &String| Expr::identifier(name, Span::default());
        let value = |column: &ColumnDef| {
            let computed = self.expressions.iter().find(|(name, _)| *name == column.name);
            Expr { alias: Some(column.name.clone()), ..computed.map_or(name(&column.name), |(_, value)| value.clone()) }
        };
        let source = match self.source.clone() {
            DictionarySource::Table(table) => TableSource::Table(table),
            DictionarySource::Query(query) => TableSource::Subquery(Box::new(query)),
        };
        let has_key = self.keys.iter().map(|key| Expr::call("isNotNull", vec![name(key)], Span::default()));
        let keys = self.keys.iter().chain(self.range.iter().flatten()).map(name).collect();
        Query::from(Select {
            where_clause: has_key
                .chain(self.condition.clone())
                .reduce(|a, b| Expr::call("and", vec![a, b], Span::default())),
            limit_by: Some(LimitBy { limit: Expr::literal(Literal::UInt(1), Span::default()), offset: None, keys }),
            ..Select::of(columns.iter().map(value).collect(), source)
        })
    }
}

impl Function {
    /// The argument that names a dictionary, in `dictGet` and its kin.
    pub fn dictionary(&self) -> Option<&Expr> {
        if self.name.starts_with("dictGet") || matches!(&*self.name, "dictHas" | "dictIsIn" | "dictionary") {
            self.args.first()
        } else {
            None
        }
    }
}

impl TableName {
    /// Parses `name` or `database.name`.
    pub fn in_text(text: &str, span: Span) -> TableName {
        let (database, name) = text.split_once('.').map_or((None, text), |(database, name)| (Some(database), name));
        TableName { database: database.map(String::from), name: name.into(), span }
    }
}
