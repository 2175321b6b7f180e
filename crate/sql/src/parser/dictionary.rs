//! CREATE DICTIONARY.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;
use crate::lexer::lex_statement;

/// The layouts that are accepted. They only change how a server stores the rows, so all mean the same here.
const LAYOUTS: &str = "FLAT HASHED SPARSE_HASHED HASHED_ARRAY CACHE SSD_CACHE DIRECT RANGE_HASHED";

struct Attribute {
    column: ColumnDef,
    /// Its EXPRESSION.
    value: Option<Expr>,
    /// Whether it is HIERARCHICAL.
    is_parent: bool,
}

impl Parser<'_> {
    pub(super) fn create_dictionary(&mut self, mode: CreateMode) -> Result<StatementKind> {
        let name = self.changed_table()?;
        let attributes = self.parenthesized_list(Self::attribute)?;
        self.expect_keywords("PRIMARY KEY")?;
        let keys = if self.at(&Token::LParen) { self.parenthesized_list(Self::name)? } else { self.list(Self::name)? };
        let mut source = None;
        let mut range = None;
        let mut layout = "HASHED".to_owned();
        let mut comment = None;
        loop {
            if self.keywords("SOURCE") {
                source = Some(self.parenthesized(Self::dictionary_source)?);
            } else if self.keywords("LAYOUT") {
                layout = self.parenthesized(Self::layout)?;
            } else if self.keywords("LIFETIME") {
                // A dictionary is never stale.
                self.parenthesized(|parser| {
                    if parser.is_word(0) { parser.bounds(Self::literal).map(drop) } else { parser.literal().map(drop) }
                })?;
            } else if self.keywords("RANGE") {
                range = Some(self.parenthesized(|parser| parser.bounds(Self::name))?);
            } else if self.keywords("COMMENT") {
                comment = Some(self.string()?);
            } else {
                break;
            }
        }
        let (source, condition) = source.ok_or_else(|| self.expected("SOURCE"))?;
        let parent =
            attributes.iter().find(|attribute| attribute.is_parent).map(|attribute| attribute.column.name.clone());
        let expressions = attributes
            .iter()
            .filter_map(|Attribute { column, value, .. }| Some((column.name.clone(), value.clone()?)))
            .collect();
        let columns: Vec<ColumnDef> = attributes.into_iter().map(|attribute| attribute.column).collect();
        if let Some(unknown) =
            keys.iter().chain(range.iter().flatten()).find(|key| columns.iter().all(|column| column.name != **key))
        {
            return Err(error!(BAD_ARGUMENTS, "The dictionary has no attribute {unknown}").at(name.span));
        }
        if layout.ends_with("RANGE_HASHED") != range.is_some() {
            return Err(error!(BAD_ARGUMENTS, "RANGE and LAYOUT(RANGE_HASHED()) go together").at(name.span));
        }
        let dictionary = Dictionary { keys, source, condition, expressions, parent, range, layout };
        let query = dictionary.query(&columns);
        let dictionary = Some(dictionary);
        Ok(StatementKind::CreateView(Box::new(CreateView {
            name,
            mode,
            temporary: false,
            columns,
            query,
            comment,
            dictionary,
        })))
    }

    /// With its EXPRESSION, and whether it is HIERARCHICAL.
    fn attribute(&mut self) -> Result<Attribute> {
        let name = self.name()?;
        let mut column = ColumnDef { data_type: Some(self.type_name()?), ..ColumnDef::named(name) };
        let mut value = None;
        let mut is_parent = false;
        loop {
            if let Some(expr) = self.after("DEFAULT", Self::expr)? {
                column.default = Some(ColumnDefault { kind: DefaultKind::Default, expr, dialect: None });
            } else if self.keywords("EXPRESSION") {
                value = Some(self.expr()?);
            } else if self.keywords("HIERARCHICAL") {
                is_parent = true;
            } else if !self.keywords("INJECTIVE") && !self.keywords("BIDIRECTIONAL") {
                return Ok(Attribute { column, value, is_parent });
            }
        }
    }

    fn bounds<T>(&mut self, bound: fn(&mut Self) -> Result<T>) -> Result<[T; 2]> {
        self.expect_keywords("MIN")?;
        let least = bound(self)?;
        self.expect_keywords("MAX")?;
        Ok([least, bound(self)?])
    }

    fn layout(&mut self) -> Result<String> {
        let name = self.name()?.to_ascii_uppercase();
        if !is_one_of(name.trim_start_matches("COMPLEX_KEY_"), LAYOUTS) {
            return Err(self.unsupported(&format!("The layout {name}")));
        }
        if self.eat(&Token::LParen) {
            while !self.eat(&Token::RParen) {
                self.refuse(&["RANGE_LOOKUP_STRATEGY"])?;
                self.name().and_then(|_| self.literal())?;
            }
        }
        Ok(name)
    }

    /// With its WHERE.
    fn dictionary_source(&mut self) -> Result<(DictionarySource, Option<Expr>)> {
        let span = self.span();
        let mut database = None;
        let mut table = None;
        let mut query = None;
        let mut condition = None;
        if !self.keywords("CLICKHOUSE (") {
            return Err(self.unsupported("A dictionary whose source is not CLICKHOUSE(…), a table of this database,"));
        }
        while !self.eat(&Token::RParen) {
            let text = |parser: &mut Self| if parser.is_string(0) { parser.string() } else { parser.name() };
            match &*self.advance().to_ascii_uppercase() {
                "DB" if self.keywords("currentDatabase ( )") => {}
                "DB" => database = Some(text(self)?),
                "TABLE" => table = Some(text(self)?),
                "QUERY" => query = Some(self.quoted(|parser| parser.query())?),
                "WHERE" => condition = Some(self.quoted(|parser| parser.expr())?),
                "HOST" if is_one_of(self.text(0), "'localhost' '127.0.0.1'") => self.skip(1),
                "PORT" | "USER" | "PASSWORD" | "INVALIDATE_QUERY" | "UPDATE_FIELD" | "UPDATE_LAG" => _ = self.expr()?,
                _ => {
                    return Err(error!(
                        NOT_IMPLEMENTED,
                        "The source of a dictionary is a TABLE or a QUERY of this database"
                    )
                    .at(self.since(span)));
                }
            }
        }
        let table = table.map(|name| DictionarySource::Table(TableName { database, name, span }));
        let source = query.map(DictionarySource::Query).or(table);
        Ok((source.ok_or_else(|| error!(BAD_ARGUMENTS, "The source needs a TABLE or a QUERY").at(span))?, condition))
    }

    /// SQL inside a string.
    fn quoted<T>(&mut self, rule: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let span = self.span();
        let text = self.string()?;
        let parsed = lex_statement(&text, 0, self.dialect).and_then(|lexed| {
            let mut inner = Parser::new(&text, lexed.tokens, self.dialect, self.parameters);
            inner.keeps_digits = self.keeps_digits;
            inner.parse_all(rule)
        });
        parsed.map_err(|error| error.without_span().at(span))
    }
}
