//! The expression tree. Nodes are shared and immutable, and compare by structure.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use headrace_columns::text::sql_literal;
use headrace_columns::{Column, DataType, Result, Value, bail};

use super::ExpressionActions;
use super::invoke::invoke;
use crate::framework::{Kernel, KernelBody, Monotonic};

/// Names a column within one query plan, or within one table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(pub u32);

/// Names a subquery within one query plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubqueryId(pub u32);

impl ColumnId {
    /// The parameter of a lambda that has `outer` parameters in scope before it. Numbering by depth makes two
    /// lambdas of the same text equal.
    pub fn parameter(outer: usize) -> ColumnId {
        ColumnId(u32::MAX - outer as u32)
    }
}

#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: ExprKind,
    data_type: DataType,
    hash: u64,
    size: u32,
    depth: u32,
    deterministic: bool,
    has_subqueries: bool,
    /// For a float literal, the decimal constant that was written.
    exact: Option<Expr>,
}

#[derive(Clone)]
pub enum ExprKind {
    Input(ColumnId),
    /// A flat column of one row.
    Constant(Arc<Column>),
    /// The value of a subquery that has not run yet.
    Subquery(SubqueryId),
    Call(CallNode),
    /// Only as the first argument of a higher-order function. Its type is that of its body.
    Lambda(LambdaNode),
}

/// Two calls with the same name, arguments and type are taken to be the same, and computed once.
#[derive(Clone)]
pub struct CallNode {
    pub name: &'static str,
    pub args: Vec<Expr>,
    pub(crate) kernel: Kernel,
    /// The type as bound. It tells apart calls that [`Expr::retyped`] has since given the same type.
    bound_type: DataType,
    /// It tells apart calls that are not deterministic, by where they were written.
    place: usize,
}

impl CallNode {
    /// The type that its function gave it, before any [`Expr::retyped`].
    pub fn bound_type(&self) -> &DataType {
        &self.bound_type
    }
}

#[derive(Clone)]
pub struct LambdaNode {
    pub parameters: Vec<ColumnId>,
    pub body: Expr,
}

/// Counting a shared node each time it is used. Aliases can double the size at every step.
const MAX_SIZE: u32 = 500_000;
/// Walks over a tree recurse, and a stack overflow cannot be caught.
const MAX_DEPTH: u32 = 1_000;

impl Expr {
    fn new(kind: ExprKind, data_type: DataType) -> Expr {
        let mut hasher = DefaultHasher::new();
        match &kind {
            ExprKind::Input(id) => id.hash(&mut hasher),
            ExprKind::Constant(column) if column.byte_size() > 1024 => column.byte_size().hash(&mut hasher),
            ExprKind::Constant(column) => column.value(0).hash(&mut hasher),
            ExprKind::Subquery(id) => id.hash(&mut hasher),
            ExprKind::Call(call) => call.name.hash(&mut hasher),
            ExprKind::Lambda(lambda) => lambda.parameters.hash(&mut hasher),
        }
        let deterministic = !matches!(&kind, ExprKind::Call(call) if !call.kernel.deterministic);
        let has_subqueries = matches!(kind, ExprKind::Subquery(_));
        let mut node = Node { kind, data_type, hash: 0, size: 1, depth: 1, deterministic, has_subqueries, exact: None };
        for child in node.kind.children() {
            hasher.write_u64(child.0.hash);
            node.size = node.size.saturating_add(child.0.size);
            node.depth = node.depth.max(child.0.depth + 1);
            node.deterministic &= child.0.deterministic;
            node.has_subqueries |= child.0.has_subqueries;
        }
        node.hash = hasher.finish();
        Expr(Arc::new(node))
    }

    pub fn input(id: ColumnId, data_type: DataType) -> Expr {
        Expr::new(ExprKind::Input(id), data_type)
    }

    pub fn subquery(id: SubqueryId, data_type: DataType) -> Expr {
        Expr::new(ExprKind::Subquery(id), data_type)
    }

    pub fn constant(value: &Value, data_type: DataType) -> Expr {
        Expr::from_column(&Column::constant(&data_type, value, 1), data_type)
    }

    /// A constant of the column's first row.
    pub fn from_column(column: &Column, data_type: DataType) -> Expr {
        let Column::Const(constant) = column.repeat(1) else { unreachable!("repeat makes a constant") };
        Expr::new(ExprKind::Constant(constant.value), data_type)
    }

    /// A Float64 constant that stands for a decimal constant.
    pub(crate) fn exact_float(value: f64, decimal: Expr) -> Expr {
        let float = Expr::constant(&Value::Float(value), DataType::Float64);
        let kind = float.0.kind.clone();
        let exact = Some(decimal);
        Expr(Arc::new(Node { kind, data_type: DataType::Float64, exact, ..*float.0 }))
    }

    pub(crate) fn as_exact(&self) -> Option<&Expr> {
        self.0.exact.as_ref()
    }

    /// The decimal that a literal such as `0.1` stands for. Anything else stays as it is.
    pub fn exact(&self) -> Expr {
        self.as_exact().unwrap_or(self).clone()
    }

    pub fn string(text: &str) -> Expr {
        Expr::constant(&text.into(), DataType::String)
    }

    /// A UInt64 constant.
    pub fn number(value: u64) -> Expr {
        Expr::constant(&Value::UInt(value), DataType::UInt64)
    }

    /// A UInt8 constant: 0 or 1.
    pub fn flag(value: bool) -> Expr {
        Expr::constant(&Value::UInt(value.into()), DataType::UInt8)
    }

    pub fn null() -> Expr {
        Expr::constant(&Value::Null, DataType::null())
    }

    pub fn lambda(parameters: Vec<ColumnId>, body: Expr) -> Expr {
        let data_type = body.data_type().clone();
        Expr::new(ExprKind::Lambda(LambdaNode { parameters, body }), data_type)
    }

    /// A call, or its value if all it needs is constant. `result` is the type of what the kernel returns: where
    /// the framework handles NULLs for the kernel, and an argument is nullable, the call's type is nullable too.
    pub fn call(name: &'static str, args: Vec<Expr>, result: DataType, kernel: Kernel) -> Result<Expr> {
        result.check_size()?;
        let adds_nulls = !kernel.sees_nulls && args.iter().any(|arg| arg.data_type().is_nullable());
        let data_type = if adds_nulls { result.make_nullable() } else { result };
        let call = Expr::new(
            ExprKind::Call(CallNode { name, args, kernel, bound_type: data_type.clone(), place: 0 }),
            data_type,
        );
        if call.0.size > MAX_SIZE {
            bail!(TOO_BIG_AST, "An expression has more than {MAX_SIZE} parts once its aliases are expanded");
        }
        if call.0.depth > MAX_DEPTH {
            bail!(TOO_DEEP_AST, "An expression is nested more than {MAX_DEPTH} deep once its aliases are expanded");
        }
        call.folded()
    }

    pub(super) fn folded(self) -> Result<Expr> {
        let Some(call) = self.as_call().filter(|call| call.kernel.folds && self.is_deterministic()) else {
            return Ok(self);
        };
        let is_closed = |arg: &Expr| arg.is_constant() || (arg.as_lambda().is_some() && arg.inputs().is_empty());
        if self.has_subqueries() || !call.args.iter().all(is_closed) {
            return Ok(self);
        }
        let value = match call.kernel.body {
            KernelBody::Plain(_) => {
                let args = call.args.iter().filter_map(|arg| arg.constant_column(1)).collect();
                invoke(&call.kernel, self.data_type(), args, 1, &Default::default())?
            }
            KernelBody::HigherOrder(_) => {
                ExpressionActions::new(&[], std::slice::from_ref(&self))?.run(&[], 1)?.remove(0)
            }
        };
        Ok(Expr::from_column(&value, self.data_type().clone()))
    }

    /// The value of an expression that reads no column, though it may be random.
    pub fn evaluated(&self) -> Result<Expr> {
        if self.is_constant() {
            return Ok(self.clone());
        }
        let value = ExpressionActions::new(&[], std::slice::from_ref(self))?.run(&[], 1)?;
        Ok(Expr::from_column(&value[0], self.data_type().clone()))
    }

    /// The same, with values in place of the calls whose arguments have since become constant. One that fails stays.
    pub fn with_constants_folded(&self) -> Expr {
        let children: Vec<Expr> = self.children().iter().map(Expr::with_constants_folded).collect();
        let is_same = children.iter().zip(self.children()).all(|(new, old)| Arc::ptr_eq(&new.0, &old.0));
        let rebuilt = if is_same { self.clone() } else { self.with_children(children) };
        rebuilt.clone().folded().unwrap_or(rebuilt)
    }

    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    pub fn data_type(&self) -> &DataType {
        &self.0.data_type
    }

    /// The same physical values under another type, at no cost.
    pub fn retyped(&self, data_type: DataType) -> Expr {
        if data_type == self.0.data_type {
            return self.clone();
        }
        Expr(Arc::new(Node { kind: self.0.kind.clone(), data_type, exact: None, ..*self.0 }))
    }

    /// The number of nodes, counting a shared one each time it is used.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    /// This call, marked so that it draws its random values apart from equal calls at other places. Its arguments keep
    /// their places.
    pub fn written_at(&self, place: usize) -> Expr {
        self.replace(&mut |part| {
            let call = part.as_call().filter(|call| !call.kernel.deterministic && call.place == 0)?;
            Some(Expr::new(ExprKind::Call(CallNode { place, ..call.clone() }), part.data_type().clone()))
        })
    }

    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    /// False where something inside, such as `rand()`, may not be folded, repeated or moved.
    pub fn is_deterministic(&self) -> bool {
        self.0.deterministic
    }

    pub fn has_subqueries(&self) -> bool {
        self.0.has_subqueries
    }

    /// Whether computing it on rows that do not need it is harmless: it cannot fail, and costs little.
    pub fn is_cheap(&self) -> bool {
        self.as_call().is_none_or(|call| call.kernel.cheap) && self.children().iter().all(Expr::is_cheap)
    }

    /// Whether it costs little, and fails only where a number passes 64 bits, as a sum may too.
    pub fn is_cheap_but_for_overflow(&self) -> bool {
        let is_wide = self.data_type().base().number_kind().is_some_and(|kind| kind.width() >= 8);
        self.as_call().is_none_or(|call| call.kernel.cheap || (call.kernel.speculative && is_wide))
            && self.children().iter().all(Expr::is_cheap_but_for_overflow)
    }

    /// Whether it costs little, though it may fail: see [`Kernel::speculative`].
    pub(crate) fn is_speculative(&self) -> bool {
        self.as_call().is_none_or(|call| call.kernel.cheap || call.kernel.speculative)
            && self.children().iter().all(Expr::is_speculative)
    }

    /// Set for a call that is monotonic in one argument, and whose others are constant.
    pub fn monotonic(&self) -> Option<&Monotonic> {
        let call = self.as_call()?;
        let monotonic = call.kernel.monotonic.as_deref()?;
        let is_fixed = |(position, arg): (usize, &Expr)| position == monotonic.subject || arg.is_constant();
        call.args.iter().enumerate().all(is_fixed).then_some(monotonic)
    }

    /// See [`Kernel::with_pieces`].
    pub fn pieces(&self) -> Option<&[Vec<u8>]> {
        self.as_call()?.kernel.pieces.as_deref()
    }

    /// See [`Kernel::with_members`].
    pub fn members(&self) -> Option<&Column> {
        self.as_call()?.kernel.members.as_deref()
    }

    pub fn as_input(&self) -> Option<ColumnId> {
        if let ExprKind::Input(id) = self.0.kind { Some(id) } else { None }
    }

    pub fn as_call(&self) -> Option<&CallNode> {
        if let ExprKind::Call(call) = &self.0.kind { Some(call) } else { None }
    }

    /// The arguments, if this is a call of that function.
    pub fn args_of(&self, name: &str) -> Option<&[Expr]> {
        self.as_call().filter(|call| call.name == name).map(|call| &call.args[..])
    }

    pub fn as_lambda(&self) -> Option<&LambdaNode> {
        if let ExprKind::Lambda(lambda) = &self.0.kind { Some(lambda) } else { None }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.0.kind, ExprKind::Constant(_))
    }

    /// A constant's flat column of one row.
    pub fn as_constant(&self) -> Option<&Column> {
        if let ExprKind::Constant(column) = &self.0.kind { Some(column) } else { None }
    }

    pub fn constant_value(&self) -> Option<Value> {
        self.as_constant().map(|column| column.value(0))
    }

    fn constant_column(&self, rows: usize) -> Option<Column> {
        self.as_constant().map(|column| column.repeat(rows))
    }

    pub fn children(&self) -> &[Expr] {
        self.0.kind.children()
    }

    /// Visits parents before their children, and goes no deeper where the visitor returns false.
    pub fn walk(&self, visit: &mut dyn FnMut(&Expr) -> bool) {
        if visit(self) {
            self.children().iter().for_each(|child| child.walk(visit));
        }
    }

    /// The columns that it reads, in rising order, without the parameters of its own lambdas.
    pub fn inputs(&self) -> Vec<ColumnId> {
        let mut inputs = Vec::new();
        self.walk(&mut |expr| {
            inputs.extend(expr.as_input());
            let Some(lambda) = expr.as_lambda() else { return true };
            inputs.extend(lambda.body.inputs().into_iter().filter(|id| !lambda.parameters.contains(id)));
            false
        });
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// Replaces the outermost nodes for which `replace` gives something, which must have the same physical type.
    /// Kernels stay as they were bound, and nothing is folded.
    pub fn replace(&self, replace: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        if let Some(replacement) = replace(self) {
            return replacement.retyped(self.data_type().clone());
        }
        let children: Vec<Expr> = self.children().iter().map(|child| child.replace(replace)).collect();
        if children.iter().zip(self.children()).all(|(new, old)| Arc::ptr_eq(&new.0, &old.0)) {
            return self.clone();
        }
        self.with_children(children)
    }

    pub(super) fn with_children(&self, mut children: Vec<Expr>) -> Expr {
        let mut kind = self.0.kind.clone();
        match &mut kind {
            ExprKind::Call(call) => call.args = children,
            ExprKind::Lambda(lambda) => lambda.body = children.remove(0),
            ExprKind::Input(_) | ExprKind::Constant(_) | ExprKind::Subquery(_) => {}
        }
        Expr::new(kind, self.data_type().clone())
    }

    /// Text for plans and errors, given the names of the columns.
    pub fn describe(&self, name_of: &dyn Fn(ColumnId) -> String) -> String {
        let list = |items: Vec<String>| items.join(", ");
        match self.kind() {
            ExprKind::Input(id) => name_of(*id),
            ExprKind::Subquery(id) => format!("subquery{}", id.0),
            ExprKind::Constant(column) if column.byte_size() > 200 => format!("<{}>", self.data_type()),
            ExprKind::Constant(column) => sql_literal(self.data_type(), &column.value(0)),
            ExprKind::Call(call) => {
                format!("{}({})", call.name, list(call.args.iter().map(|arg| arg.describe(name_of)).collect()))
            }
            ExprKind::Lambda(lambda) => {
                let parameters = list(lambda.parameters.iter().map(|&id| name_of(id)).collect());
                format!("({parameters}) -> {}", lambda.body.describe(name_of))
            }
        }
    }
}

impl ExprKind {
    fn children(&self) -> &[Expr] {
        match self {
            ExprKind::Call(call) => &call.args,
            ExprKind::Lambda(lambda) => std::slice::from_ref(&lambda.body),
            ExprKind::Input(_) | ExprKind::Constant(_) | ExprKind::Subquery(_) => &[],
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        let same_node = || match (self.kind(), other.kind()) {
            (ExprKind::Input(a), ExprKind::Input(b)) => a == b,
            (ExprKind::Subquery(a), ExprKind::Subquery(b)) => a == b,
            (ExprKind::Constant(a), ExprKind::Constant(b)) => Arc::ptr_eq(a, b) || a.value(0).is_identical(&b.value(0)),
            (ExprKind::Call(a), ExprKind::Call(b)) => {
                a.name == b.name && a.bound_type == b.bound_type && a.place == b.place && a.args == b.args
            }
            (ExprKind::Lambda(a), ExprKind::Lambda(b)) => a.parameters == b.parameters && a.body == b.body,
            _ => false,
        };
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.data_type() == other.data_type() && same_node())
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(&|id| format!("#{}", id.0)))
    }
}
