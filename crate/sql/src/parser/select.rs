//! SELECT, but for its FROM clause, and set operations.

use headrace_columns::{Result, error};
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

/// A subquery counts as this many levels of depth, since later passes need several times an expression's stack for it.
const QUERY_LEVELS: u32 = 3;

impl Parser<'_> {
    /// Whether a query starts there, perhaps in parentheses.
    pub(super) fn is_query(&self, mut ahead: usize) -> bool {
        while self.is(ahead, &Token::LParen) {
            ahead += 1;
        }
        let is_column = matches!(self.peek(ahead + 1), Token::Comma | Token::RParen | Token::Eq);
        (is_one_of(self.text(ahead), "SELECT WITH FROM") && !is_column)
            || self.is_values(ahead)
            || self.is_reshaping(ahead)
    }

    /// `VALUES (…)`. To ClickHouse, `DESCRIBE values(…)` and `AS values(…)` name the table function.
    pub(super) fn is_values(&self, ahead: usize) -> bool {
        let follows_word =
            ahead == 0 && self.cursor.index() > 0 && matches!(self.cursor.get_current_token().token, Token::Word(_));
        let is_function = !self.dialect.is_standard() && follows_word;
        self.is_keyword(ahead, "VALUES") && self.is(ahead + 1, &Token::LParen) && !is_function
    }

    pub fn query(&mut self) -> Result<Query> {
        self.nested(QUERY_LEVELS, |parser| {
            let is_enclosed = parser.at(&Token::LParen);
            let first = parser.query_operand(true)?;
            if is_enclosed || parser.at_set_operator() { parser.set_operations(first) } else { Ok(first) }
        })
    }

    fn at_set_operator(&self) -> bool {
        is_one_of(self.text(0), "UNION EXCEPT INTERSECT")
    }

    /// Whether what follows makes the query before it part of a larger one.
    pub(super) fn at_rest_of_query(&self) -> bool {
        self.at_set_operator() || self.at_order_or_limit()
    }

    fn at_order_or_limit(&self) -> bool {
        self.at_keywords("ORDER BY") || is_one_of(self.text(0), "LIMIT OFFSET FETCH")
    }

    /// The operands after the first, and an ORDER BY or a LIMIT that none of them has taken.
    pub(super) fn set_operations(&mut self, first: Query) -> Result<Query> {
        let first = self.intersections(first)?;
        let mut whole =
            self.chain(first, &[("UNION", SetOperator::Union), ("EXCEPT", SetOperator::Except)], |parser| {
                let first = parser.later_operand()?;
                parser.intersections(first)
            })?;
        if !self.at_order_or_limit() {
            return Ok(whole);
        }
        self.deepen(QUERY_LEVELS)?;
        let with = std::mem::take(&mut whole.first_select_mut().with);
        let recursive = std::mem::take(&mut whole.first_select_mut().recursive);
        let all = Select::of(vec![Expr::asterisk(self.span())], TableSource::Subquery(Box::new(whole)));
        let mut select = Box::new(Select { with, recursive, ..all });
        self.last_clauses(&mut select)?;
        Ok(Query::Select(select))
    }

    fn intersections(&mut self, first: Query) -> Result<Query> {
        self.chain(first, &[("INTERSECT", SetOperator::Intersect)], Self::later_operand)
    }

    fn chain(
        &mut self,
        mut left: Query,
        operators: &[(&str, SetOperator)],
        operand: fn(&mut Self) -> Result<Query>,
    ) -> Result<Query> {
        let mut previous = None;
        while let Some(operator) = self.choice(operators) {
            let quantifier = self.choice(&[("ALL", SetQuantifier::All), ("DISTINCT", SetQuantifier::Distinct)]);
            let right = self.nested(0, operand)?;
            match &mut left {
                Query::SetOperation(run) if previous == Some((operator, quantifier)) => run.operands.push(right),
                _ => {
                    self.deepen(QUERY_LEVELS)?;
                    left = Query::SetOperation(SetOperation { operator, quantifier, operands: vec![left, right] });
                }
            }
            previous = Some((operator, quantifier));
        }
        Ok(left)
    }

    /// In standard SQL, an ORDER BY or a LIMIT after the last operand applies to the whole set operation.
    fn later_operand(&mut self) -> Result<Query> {
        self.query_operand(!self.dialect.is_standard())
    }

    fn query_operand(&mut self, takes_order: bool) -> Result<Query> {
        if self.at(&Token::LParen) {
            return self.parenthesized(Self::query);
        }
        let mut select = self.with_clause()?;
        if let Some(source) = self.query_without_select()? {
            (select.projection, select.from) =
                (vec![Expr::asterisk(self.span())], Some(FromClause { first: source.into(), joins: Vec::new() }));
        } else {
            select.from = self.after("FROM", Self::tables)?;
            if select.from.is_some() && !self.at_keywords("SELECT") {
                select.projection.push(Expr::asterisk(self.span()));
            } else {
                self.select_list(&mut select)?;
            }
            if select.from.is_none() {
                select.from = self.after("FROM", Self::tables)?;
            }
            self.filters_and_grouping(&mut select)?;
        }
        if takes_order || !self.at_order_or_limit() || self.has_later_operand() {
            self.last_clauses(&mut select)?;
        }
        Ok(Query::Select(select))
    }

    fn query_without_select(&mut self) -> Result<Option<TableSource>> {
        Ok(Some(if self.at(&Token::LParen) {
            TableSource::Subquery(Box::new(self.parenthesized(Self::query)?))
        } else if self.keywords("VALUES") {
            TableSource::Values(self.list(Self::values_row)?)
        } else if self.is_reshaping(0) {
            self.reshaping()?
        } else {
            return Ok(None);
        }))
    }

    fn values_row(&mut self) -> Result<Vec<Expr>> {
        self.one_or_list(Self::expr)
    }

    /// ClickHouse lets any operand have an ORDER BY. Only that of the last operand applies to the whole set operation.
    fn has_later_operand(&self) -> bool {
        let mut depth = 0;
        for ahead in 0.. {
            match self.peek(ahead) {
                Token::LParen => depth += 1,
                Token::RParen if depth > 0 => depth -= 1,
                Token::RParen | Token::EOF => break,
                _ if depth == 0 && is_one_of(self.text(ahead), "UNION EXCEPT INTERSECT") => return true,
                _ => {}
            }
        }
        false
    }

    fn last_clauses(&mut self, select: &mut Select) -> Result<()> {
        self.ordering(select)?;
        self.limits(select)?;
        select.settings = self.after("SETTINGS", Self::settings)?.unwrap_or_default();
        Ok(())
    }

    /// A SELECT that has nothing but its WITH, if there is one.
    pub(super) fn with_clause(&mut self) -> Result<Box<Select>> {
        let mut select = Box::<Select>::default();
        if self.keywords("WITH") {
            select.recursive = !self.is_keyword(1, "AS") && self.keywords("RECURSIVE");
            select.with.push(self.with_item()?);
            while self.eat(&Token::Comma) && !self.at_keywords("SELECT") {
                select.with.push(self.with_item()?);
            }
        }
        Ok(select)
    }

    fn with_item(&mut self) -> Result<WithItem> {
        let mut ahead = 1;
        if self.is(ahead, &Token::LParen) {
            ahead += 1;
            while self.is_word(ahead) || self.is(ahead, &Token::Comma) {
                ahead += 1;
            }
            ahead += 1;
        }
        let hint = ["NOT", "MATERIALIZED"]
            .iter()
            .fold(0, |words, word| words + usize::from(self.is_keyword(ahead + 1 + words, word)));
        let body = ahead + 1 + hint;
        if !(self.is_word(0) && self.is_keyword(ahead, "AS") && self.is(body, &Token::LParen)) {
            return self.expected_lambda()?.map_or_else(|| self.aliased_expr(), Ok).map(WithItem::Expr);
        }
        let name = self.name()?;
        let columns = self.column_aliases()?;
        // The optimizer decides whether to keep a table's rows, and the answer is the same.
        self.skip(1 + hint);
        Ok(WithItem::Table { name, columns, query: self.parenthesized(Self::query)? })
    }

    fn select_list(&mut self, select: &mut Select) -> Result<()> {
        self.expect_keywords("SELECT")?;
        if self.keywords("DISTINCT ON") {
            let limit = Expr::literal(Literal::UInt(1), self.span());
            select.limit_by = Some(LimitBy { limit, offset: None, keys: self.parenthesized(Self::aliased_exprs)? });
        } else if !self.is(1, &Token::Comma) && !self.is_keyword(1, "FROM") && !self.keywords("ALL") {
            select.distinct = self.keywords("DISTINCT");
        }
        if (self.is_number(1) || self.is(1, &Token::LParen) && self.is_number(2)) && self.keywords("TOP") {
            let span = self.span();
            let count = if self.is_number(0) { self.signed_number() } else { self.parenthesized(Self::signed_number) };
            select.limit = Some(Expr::literal(count?, span));
            select.with_ties = self.keywords("WITH TIES");
        }
        loop {
            select.projection.push(self.loosely_aliased_expr()?);
            if !self.eat(&Token::Comma) || self.at_clause() || self.at_end() {
                return Ok(());
            }
        }
    }

    /// An expression whose alias needs no `AS`.
    pub(super) fn loosely_aliased_expr(&mut self) -> Result<Expr> {
        let mut expr = self.expr()?;
        expr.alias = self.alias()?.or(expr.alias);
        Ok(expr)
    }

    pub(super) fn aliased_exprs(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::aliased_expr)
    }

    fn filters_and_grouping(&mut self, select: &mut Select) -> Result<()> {
        select.prewhere = self.after("PREWHERE", Self::aliased_expr)?;
        select.where_clause = self.after("WHERE", Self::aliased_expr)?;
        select.group_by = self.after("GROUP BY", Self::group_by)?;
        while !self.at_keywords("WITH NO DATA") && !self.at_keywords("WITH DATA") && self.keywords("WITH") {
            if self.keywords("TOTALS") {
                select.with_totals = true;
                continue;
            }
            select.group_by = Some(match select.group_by.take() {
                Some(GroupBy::Keys(keys)) if self.keywords("ROLLUP") => GroupBy::Rollup(keys),
                Some(GroupBy::Keys(keys)) if self.keywords("CUBE") => GroupBy::Cube(keys),
                Some(GroupBy::All) if self.keywords("ROLLUP") => GroupBy::RollupOfAll,
                Some(GroupBy::All) if self.keywords("CUBE") => GroupBy::CubeOfAll,
                _ => return Err(self.expected("TOTALS, or ROLLUP or CUBE after a list of keys")),
            });
        }
        select.having = self.after("HAVING", Self::aliased_expr)?;
        select.windows = self.after("WINDOW", |parser| parser.list(Self::named_window))?.unwrap_or_default();
        select.qualify = self.after("QUALIFY", Self::aliased_expr)?;
        Ok(())
    }

    pub(super) fn all_keyword(&mut self) -> bool {
        !self.is(1, &Token::Comma) && self.keywords("ALL")
    }

    fn ordering(&mut self, select: &mut Select) -> Result<()> {
        if !self.keywords("ORDER BY") {
            return Ok(());
        }
        let starts_with_all = self.at_keywords("ALL");
        select.order_by = self.order_by_elements()?;
        select.order_by_all =
            starts_with_all && matches!(&select.order_by[..], [only] if only.expr.as_name().is_some());
        if self.keywords("INTERPOLATE") {
            let has_list = self.at(&Token::LParen);
            select.interpolate =
                Some(if has_list { self.parenthesized_list(Self::interpolation)? } else { Vec::new() });
        }
        Ok(())
    }

    fn interpolation(&mut self) -> Result<Interpolation> {
        let span = self.span();
        let column = self.dotted_name()?;
        let expr = self.after("AS", Self::expr)?.unwrap_or_else(|| Expr::identifier(&column, span));
        Ok(Interpolation { column, expr })
    }

    pub(super) fn order_by_elements(&mut self) -> Result<Vec<OrderByElement>> {
        self.list(|parser| {
            let expr = parser.aliased_expr()?;
            parser.order_of(expr)
        })
    }

    /// The modifiers after a sort key.
    pub(super) fn order_of(&mut self, expr: Expr) -> Result<OrderByElement> {
        let locale = |parser: &mut Self| if parser.is_string(0) { parser.string() } else { parser.name() };
        // Standard SQL has it before the direction, and ClickHouse after.
        let collation = self.after("COLLATE", locale)?;
        let descending = self.choice(&[("DESC", true), ("DESCENDING", true), ("ASC", false), ("ASCENDING", false)]);
        let nulls_first = self.choice(&[("NULLS FIRST", true), ("NULLS LAST", false)]);
        let collation = self.after("COLLATE", locale)?.or(collation);
        let fill = self.after("WITH FILL", |parser| {
            Ok(Box::new(Fill {
                from: parser.after("FROM", Self::aliased_expr)?,
                to: parser.after("TO", Self::aliased_expr)?,
                step: parser.after("STEP", Self::aliased_expr)?,
                staleness: parser.after("STALENESS", Self::aliased_expr)?,
            }))
        })?;
        Ok(OrderByElement {
            expr,
            descending: descending == Some(true),
            nulls_first: nulls_first == Some(true),
            collation,
            fill,
        })
    }

    fn limits(&mut self, select: &mut Select) -> Result<()> {
        let start = self.span();
        let rows = [("ROW", ()), ("ROWS", ())];
        let leading_offset = self.after("OFFSET", Self::aliased_expr)?.inspect(|_| _ = self.choice(&rows));
        while select.limit.is_none() && self.keywords("LIMIT") {
            let mut limit =
                if self.keywords("ALL") { Expr::literal(Literal::UInt(u64::MAX), start) } else { self.aliased_expr()? };
            let offset = match self.eat(&Token::Comma) {
                true => Some(std::mem::replace(&mut limit, self.aliased_expr()?)),
                false => self.after("OFFSET", Self::aliased_expr)?,
            };
            if select.limit_by.is_none() && self.keywords("BY") {
                let keys = if self.all_keyword() { Vec::new() } else { self.aliased_exprs()? };
                select.limit_by = Some(LimitBy { limit, offset, keys });
            } else {
                (select.limit, select.offset) = (Some(limit), offset);
                select.with_ties = self.keywords("WITH TIES");
            }
        }
        if select.offset.is_some() && leading_offset.is_some() {
            return Err(error!(SYNTAX_ERROR, "Syntax error: there are two offsets").at(self.since(start)));
        }
        select.offset = select.offset.take().or(leading_offset);
        if select.offset.is_none() && self.keywords("OFFSET") {
            select.offset = Some(self.aliased_expr()?);
            self.choice(&rows);
        }
        if select.limit.is_none() && (self.keywords("FETCH FIRST") || self.keywords("FETCH NEXT")) {
            let is_one = is_one_of(self.text(0), "ROW ROWS");
            select.limit = Some(if is_one { Expr::literal(Literal::UInt(1), start) } else { self.aliased_expr()? });
            self.choice(&rows).ok_or_else(|| self.expected("ROWS"))?;
            let ties = self.choice(&[("ONLY", false), ("WITH TIES", true)]);
            select.with_ties = ties.ok_or_else(|| self.expected("ONLY or WITH TIES"))?;
        }
        if select.with_ties && select.order_by.is_empty() {
            return Err(error!(WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs an ORDER BY").at(self.since(start)));
        }
        Ok(())
    }
}
