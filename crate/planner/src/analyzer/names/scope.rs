//! The names that one SELECT can see.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::Settings;
use headrace_functions::{ColumnId, Expr, FunctionContext, SubqueryId};
use headrace_sql::ast;

use super::{Named, Tables};

/// The scopes that are open. The last is the one being analyzed.
pub struct Scopes(Vec<Scope>);

impl Scopes {
    pub fn new(root: Scope) -> Scopes {
        Scopes(vec![root])
    }

    pub fn current(&self) -> usize {
        self.0.len() - 1
    }

    /// The current scope, then each one that encloses it.
    pub fn enclosing(&self) -> Vec<usize> {
        std::iter::successors(Some(self.current()), |&index| self.0[index].parent).collect()
    }

    pub fn enter(&mut self, scopes: impl IntoIterator<Item = Scope>) {
        self.0.extend(scopes);
    }

    /// Makes this the current scope, and gives those that were opened after it.
    pub fn return_to(&mut self, scope: usize) -> Vec<Scope> {
        self.0.split_off(scope + 1)
    }
}

impl Index<usize> for Scopes {
    type Output = Scope;

    fn index(&self, scope: usize) -> &Scope {
        &self.0[scope]
    }
}

impl IndexMut<usize> for Scopes {
    fn index_mut(&mut self, scope: usize) -> &mut Scope {
        &mut self.0[scope]
    }
}

pub struct Scope {
    /// The scope that the text stands in. A view has none.
    pub parent: Option<usize>,
    pub functions: FunctionContext,
    /// The first holds the query's own aliases. Each lambda that is being analyzed adds one.
    pub frames: Vec<Frame>,
    /// Under `standard_name_resolution`, the aliases of the SELECT list, which lose to a column of their name.
    pub weak_aliases: HashSet<String>,
    /// Set while weak aliases win over columns after all, because grouping has removed those columns.
    pub prefers_aliases: bool,
    pub common_tables: Vec<Rc<CommonTable>>,
    /// The places of the common tables that are being analyzed, which do not see themselves.
    pub open_common_tables: Vec<usize>,
    pub working_table: Option<WorkingTable>,
    pub windows: Vec<(String, ast::Window)>,
    /// The arguments of the parameterized view that this scope is.
    pub view_arguments: HashMap<String, Expr>,
    pub tables: Tables,
    /// Columns numbered below this belong to enclosing queries.
    pub first_column: ColumnId,
    /// Under `group_by_use_nulls`: the nullable column that each key has become.
    pub nullable_keys: HashMap<Expr, Expr>,
    /// Whether no aggregate of this scope is ever given an empty group.
    pub every_group_has_rows: bool,
    /// The values of its subqueries that read no outer row, by their text.
    pub subqueries: HashMap<String, Expr>,
    /// A number for each distinct call, used only under ROLLUP and its kin. See `written_keys.rs`.
    pub marks: Option<HashMap<(&'static str, Vec<Expr>), u64>>,
}

impl Scope {
    pub fn new(parent: Option<usize>, functions: FunctionContext, first_column: ColumnId) -> Scope {
        Scope {
            parent,
            functions,
            frames: vec![Frame::default()],
            weak_aliases: HashSet::new(),
            prefers_aliases: false,
            common_tables: Vec::new(),
            open_common_tables: Vec::new(),
            working_table: None,
            windows: Vec::new(),
            view_arguments: HashMap::new(),
            tables: Tables::default(),
            first_column,
            nullable_keys: HashMap::new(),
            every_group_has_rows: false,
            subqueries: HashMap::new(),
            marks: None,
        }
    }

    /// An alias resolved against fewer tables, or against columns that a join has since replaced, is stale.
    pub fn forget_resolved_aliases(&mut self) {
        self.frames.iter_mut().for_each(|frame| frame.resolved.clear());
    }
}

pub struct CommonTable {
    pub name: String,
    pub columns: Vec<String>,
    pub query: ast::Query,
    pub may_recurse: bool,
    /// Set by its first use, unless it reads an outer row.
    pub shared: RefCell<Option<SharedTable>>,
}

impl CommonTable {
    pub fn new(name: &str, columns: &[String], query: ast::Query, may_recurse: bool) -> Rc<CommonTable> {
        Rc::new(CommonTable {
            name: name.into(),
            columns: columns.to_vec(),
            query,
            may_recurse,
            shared: RefCell::default(),
        })
    }
}

/// A subplan, and its columns as SQL sees them under these settings.
#[derive(Clone)]
pub struct SharedTable {
    pub id: SubqueryId,
    pub columns: Vec<Named>,
    pub settings: Arc<Settings>,
}

/// What the later operands of a recursive table read under its name.
pub struct WorkingTable {
    pub name: String,
    pub table: SharedTable,
    pub is_read: Rc<Cell<bool>>,
}

#[derive(Default)]
pub struct Frame {
    pub parameters: Vec<Named>,
    /// An alias may be given more than once, if it means the same each time.
    pub aliases: HashMap<String, Rc<ast::Expr>>,
    by_lowercase: HashMap<String, String>,
    pub resolved: HashMap<String, Expr>,
    /// The aliases being resolved. Inside its own expression, an alias's name means the column.
    pub open: Vec<String>,
}

impl Frame {
    pub fn with_parameters(parameters: Vec<Named>) -> Frame {
        Frame { parameters, ..Frame::default() }
    }

    /// An alias anywhere in a query is visible everywhere in it; one inside a lambda, only there.
    pub fn collect_aliases(&mut self, expr: &ast::Expr) {
        if let Some(alias) = &expr.alias {
            self.aliases.entry(alias.clone()).or_insert_with(|| Rc::new(expr.clone()));
            self.by_lowercase.entry(alias.to_lowercase()).or_insert_with(|| alias.clone());
        }
        if !matches!(expr.kind, ast::ExprKind::Lambda(_)) {
            expr.children().into_iter().for_each(|child| self.collect_aliases(child));
        }
    }

    /// The alias of a value that a name means, as it is spelled, and its definition.
    pub fn alias(&self, name: &str, in_any_case: bool) -> Option<(String, Rc<ast::Expr>)> {
        let respelled = || {
            if in_any_case { self.aliases.get_key_value(self.by_lowercase.get(&name.to_lowercase())?) } else { None }
        };
        let (alias, definition) = self.aliases.get_key_value(name).or_else(respelled)?;
        let is_value = !matches!(definition.kind, ast::ExprKind::Lambda(_));
        (is_value && !self.open.contains(alias)).then(|| (alias.clone(), definition.clone()))
    }
}
