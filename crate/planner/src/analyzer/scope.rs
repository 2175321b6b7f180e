//! The names that one SELECT can see.

use std::collections::HashMap;
use std::rc::Rc;

use headrace_functions::{ColumnId, Expr, FunctionContext};
use headrace_sql::ast;

use super::Named;
use super::recursive::WorkingTable;
use super::written_keys::Marks;

pub(super) struct Scope {
    /// The scope that the text stands in. A view has none.
    pub parent: Option<usize>,
    pub functions: FunctionContext,
    /// The first holds the query's own aliases. Each lambda that is being analyzed adds one.
    pub frames: Vec<Frame>,
    pub common_tables: Vec<Rc<CommonTable>>,
    /// The common tables of this scope that are being analyzed, which do not see themselves.
    pub open_common_tables: Vec<String>,
    pub working_table: Option<WorkingTable>,
    pub windows: Vec<(String, ast::Window)>,
    /// The arguments of the parameterized view that this scope is.
    pub view_arguments: HashMap<String, Expr>,
    pub tables: Vec<ScopeTable>,
    /// What an unqualified name means first: the columns of USING, and the elements of ARRAY JOIN.
    pub preferred: Vec<Named>,
    /// What `*` stands for.
    pub asterisk: Vec<ColumnRef>,
    /// The entries of `asterisk` that USING has merged with a column of another table.
    pub using: Vec<ColumnRef>,
    /// The columns that this scope's expressions are waiting for, in the order in which they came up.
    pub deferred: Vec<ColumnId>,
    /// It may still list some that have been withdrawn.
    pub deferred_by_fingerprint: HashMap<u64, Vec<ColumnId>>,
    /// Columns numbered below this belong to enclosing queries.
    pub first_column: ColumnId,
    /// The columns that went into the aggregation, and are gone after it.
    pub consumed: Vec<ColumnId>,
    pub every_group_has_rows: bool,
    /// Under `group_by_use_nulls`: the nullable column that each key has become.
    pub nullable_keys: HashMap<Expr, Expr>,
    /// Only where keys take defaults.
    pub marks: Option<Marks>,
}

impl Scope {
    pub fn new(parent: Option<usize>, functions: FunctionContext, first_column: ColumnId) -> Scope {
        Scope {
            parent,
            functions,
            frames: vec![Frame::default()],
            common_tables: Vec::new(),
            open_common_tables: Vec::new(),
            working_table: None,
            windows: Vec::new(),
            view_arguments: HashMap::new(),
            tables: Vec::new(),
            preferred: Vec::new(),
            asterisk: Vec::new(),
            using: Vec::new(),
            deferred: Vec::new(),
            deferred_by_fingerprint: HashMap::new(),
            first_column,
            consumed: Vec::new(),
            every_group_has_rows: false,
            nullable_keys: HashMap::new(),
            marks: None,
        }
    }

    /// An alias resolved against fewer tables, or against columns that a join has since replaced, is stale.
    pub fn forget_resolved_aliases(&mut self) {
        self.frames.iter_mut().for_each(|frame| frame.resolved.clear());
    }
}

pub(super) struct CommonTable {
    pub name: String,
    pub columns: Vec<String>,
    pub query: ast::Query,
    pub may_recurse: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ColumnRef {
    pub table: usize,
    pub column: usize,
}

#[derive(Default)]
pub(super) struct Frame {
    pub parameters: Vec<Named>,
    /// An alias may be given more than once, if it means the same each time.
    pub aliases: HashMap<String, Rc<ast::Expr>>,
    pub resolved: HashMap<String, Expr>,
    /// The aliases being resolved. Inside its own expression, an alias's name means the column.
    pub open: Vec<String>,
}

impl Frame {
    /// An alias anywhere in a query is visible everywhere in it; one inside a lambda, only there.
    pub fn collect_aliases(&mut self, expr: &ast::Expr) {
        if let Some(alias) = &expr.alias {
            self.aliases.entry(alias.clone()).or_insert_with(|| Rc::new(expr.clone()));
        }
        if !matches!(expr.kind, ast::ExprKind::Lambda(_)) {
            expr.children().into_iter().for_each(|child| self.collect_aliases(child));
        }
    }
}

/// One table, subquery or table function in FROM.
#[derive(Default)]
pub(super) struct ScopeTable {
    pub alias: Option<String>,
    pub database: Option<String>,
    pub name: Option<String>,
    /// What the alias stands for, where a later table names it.
    pub source: Option<Rc<ast::TableSource>>,
    pub columns: Vec<Named>,
    /// How many of the columns `*` shows. MATERIALIZED and ALIAS columns come after those.
    pub shown: usize,
    positions: HashMap<String, usize>,
}

impl ScopeTable {
    pub fn of(columns: Vec<Named>) -> ScopeTable {
        let mut table = ScopeTable { shown: columns.len(), ..ScopeTable::default() };
        columns.into_iter().for_each(|column| table.push(column));
        table
    }

    pub fn push(&mut self, column: Named) {
        self.positions.entry(column.name.clone()).or_insert(self.columns.len());
        self.columns.push(column);
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// How many of the leading parts of a name stand for this table.
    pub fn qualifier_length(&self, parts: &[String]) -> Option<usize> {
        let is = |own: &Option<String>, position: usize| own.is_some() && own.as_ref() == parts.get(position);
        if is(&self.database, 0) && is(&self.name, 1) {
            return Some(2);
        }
        (is(&self.alias, 0) || is(&self.name, 0)).then_some(1)
    }

    pub fn qualifier(&self) -> Option<&str> {
        self.alias.as_deref().or(self.name.as_deref())
    }
}
