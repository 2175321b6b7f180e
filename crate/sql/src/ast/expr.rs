//! Expressions. As in ClickHouse, operators and special forms are function calls: `a + b` is `plus(a, b)`.

use headrace_columns::{Dialect, Span};

use super::{OrderByElement, Query, TypeArg, TypeName};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub alias: Option<String>,
    pub span: Span,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.kind == other.kind && self.alias == other.alias
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// `a`, `t.a`, `db.t.a.b`.
    Identifier(Vec<String>),
    Function(Box<Function>),
    Lambda(Box<Lambda>),
    /// A scalar subquery, the right side of `in`, or the argument of `exists` or `view`.
    Subquery(Box<Query>),
    Matcher(Box<Matcher>),
    /// `{name:Type}`.
    Parameter(Box<Parameter>),
}

/// A number is `Int` only when negative, and `Float` when it has a point or an exponent or is too large for 64 bits.
/// A number or an array of literals before `::` becomes a string, so `1.1::Decimal(9, 2)` loses no digits.
#[derive(Clone, Debug)]
pub enum Literal {
    Null,
    Bool(bool),
    UInt(u64),
    Int(i64),
    Float(f64),
    /// The nearest float, and the digits as they were written, which the standard dialect computes with.
    Decimal(f64, String),
    String(Vec<u8>),
    /// Holds scalars and arrays. Anything else in brackets is a call of `array`.
    Array(Vec<Literal>),
    /// Holds two or more scalars and tuples. Anything else in parentheses is a call of `tuple`.
    Tuple(Vec<Literal>),
}

impl PartialEq for Literal {
    fn eq(&self, other: &Literal) -> bool {
        use Literal::*;
        match (self, other) {
            (Null, Null) => true,
            (Bool(a), Bool(b)) => a == b,
            (UInt(a), UInt(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            // By bits: `nan` is the same expression as `nan`, and `-0.` is not `0.`.
            (Decimal(_, a), Decimal(_, b)) => a == b,
            (Float(a) | Decimal(a, _), Float(b) | Decimal(b, _)) => a.to_bits() == b.to_bits(),
            (String(a), String(b)) => a == b,
            (Array(a), Array(b)) | (Tuple(a), Tuple(b)) => a == b,
            _ => false,
        }
    }
}

/// `name(parameters)(args ORDER BY keys) RESPECT NULLS OVER window`.
///
/// `f(DISTINCT x)` is `fDistinct(x)`, `f(x) FILTER (WHERE c)` is `fIf(x, c)`, and `count(*)` keeps its asterisk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Expr>,
    pub args: Vec<Expr>,
    /// An aggregate's `ORDER BY`, in the parentheses or in `WITHIN GROUP`.
    pub order_by: Vec<OrderByElement>,
    pub nulls: Option<NullsAction>,
    pub over: Option<Box<Window>>,
}

impl Function {
    /// The right side of IN or one of its variants.
    pub fn set(&self) -> Option<&Expr> {
        let name = self.name.to_ascii_lowercase();
        let local = name.strip_prefix("global").unwrap_or(&name);
        if matches!(local, "in" | "notin" | "nullin" | "notnullin") { self.args.get(1) } else { None }
    }

    /// For `sumSimpleState(x)`, the `sum` of the type `SimpleAggregateFunction(sum, T)`.
    pub fn simple_aggregate(&self) -> Option<TypeName> {
        let parameters =
            self.parameters.iter().filter_map(|parameter| parameter.as_literal().cloned().map(TypeArg::Literal));
        Some(TypeName { name: self.name.strip_suffix("SimpleState")?.into(), args: parameters.collect() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullsAction {
    Respect,
    Ignore,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lambda {
    pub parameters: Vec<String>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub data_type: TypeName,
}

/// `*`, `t.*` or `COLUMNS(…)`, with its transformers.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher {
    pub qualifier: Vec<String>,
    pub kind: MatcherKind,
    pub transformers: Vec<Transformer>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MatcherKind {
    Asterisk,
    Regexp(String),
    /// Identifiers.
    List(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Transformer {
    Except { names: Vec<String>, strict: bool },
    ExceptRegexp(String),
    Replace { replacements: Vec<(String, Expr)>, strict: bool },
    ApplyFunction { name: String, parameters: Vec<Expr> },
    ApplyLambda(Lambda),
}

/// `OVER w` is a window with only a `base`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub base: Option<String>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderByElement>,
    pub frame: Option<Frame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: FrameBound,
    pub end: FrameBound,
    pub exclusion: Option<FrameExclusion>,
}

/// `EXCLUDE CURRENT ROW`, `EXCLUDE GROUP` or `EXCLUDE TIES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameExclusion {
    CurrentRow,
    Group,
    Ties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnits {
    Rows,
    Range,
    Groups,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(Expr),
    CurrentRow,
    Following(Expr),
    UnboundedFollowing,
}

/// Lists the direct children, by shared or by mutable reference.
macro_rules! children {
    ($expr:ident $(, $mutable:tt)?) => {{
        let mut children = Vec::new();
        match &$($mutable)? $expr.kind {
            ExprKind::Function(function) => {
                children.extend(&$($mutable)? function.parameters);
                children.extend(&$($mutable)? function.args);
                for element in &$($mutable)? function.order_by {
                    children.push(&$($mutable)? element.expr);
                }
                if let Some(window) = &$($mutable)? function.over {
                    children.extend(&$($mutable)? window.partition_by);
                    for element in &$($mutable)? window.order_by {
                        children.push(&$($mutable)? element.expr);
                    }
                    if let Some(Frame { start, end, .. }) = &$($mutable)? window.frame {
                        for bound in [start, end] {
                            if let FrameBound::Preceding(offset) | FrameBound::Following(offset) = bound {
                                children.push(offset);
                            }
                        }
                    }
                }
            }
            ExprKind::Lambda(lambda) => children.push(&$($mutable)? lambda.body),
            _ => {}
        }
        children
    }};
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind, alias: None, span }
    }

    pub fn literal(literal: Literal, span: Span) -> Expr {
        Expr::new(ExprKind::Literal(literal), span)
    }

    pub fn identifier(name: impl Into<String>, span: Span) -> Expr {
        Expr::new(ExprKind::Identifier(vec![name.into()]), span)
    }

    pub fn call(name: &str, args: Vec<Expr>, span: Span) -> Expr {
        Expr::new(ExprKind::Function(Box::new(Function { name: name.to_owned(), args, ..Function::default() })), span)
    }

    /// The expression, marked to be analyzed in the dialect that it was made in.
    pub fn in_dialect(self, dialect: Dialect) -> Expr {
        let span = self.span;
        Expr::call("_inDialect", vec![Expr::literal(Literal::String(dialect.name().into()), span), self], span)
    }

    /// A plain `*`.
    pub fn asterisk(span: Span) -> Expr {
        let matcher = Matcher { qualifier: Vec::new(), kind: MatcherKind::Asterisk, transformers: Vec::new() };
        Expr::new(ExprKind::Matcher(Box::new(matcher)), span)
    }

    pub fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            ExprKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match &self.kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The name, if this is an identifier of one part.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Identifier(parts) if parts.len() == 1 => Some(&parts[0]),
            _ => None,
        }
    }

    /// A function's parameters, arguments and window, or a lambda's body. Subqueries and matchers are leaves.
    pub fn children(&self) -> Vec<&Expr> {
        children!(self)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(self, mut)
    }
}
