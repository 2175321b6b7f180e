//! Expressions and data types as SQL. An operator inside another is always in parentheses, as ClickHouse prints it.

use std::fmt::{self, Display, Formatter};

use headrace_columns::text::write_f64;

use super::*;
use crate::ast::*;

const INFIX: &[(&str, &str)] = &[
    ("plus", " + "),
    ("minus", " - "),
    ("multiply", " * "),
    ("divide", " / "),
    ("modulo", " % "),
    ("equals", " = "),
    ("notEquals", " != "),
    ("less", " < "),
    ("greater", " > "),
    ("lessOrEquals", " <= "),
    ("greaterOrEquals", " >= "),
    ("isNotDistinctFrom", " <=> "),
    ("like", " LIKE "),
    ("notLike", " NOT LIKE "),
    ("ilike", " ILIKE "),
    ("notILike", " NOT ILIKE "),
    ("in", " IN "),
    ("notIn", " NOT IN "),
    ("globalIn", " GLOBAL IN "),
    ("globalNotIn", " GLOBAL NOT IN "),
    ("and", " AND "),
    ("or", " OR "),
];

/// How a call is written.
enum Notation {
    Call,
    Infix(&'static str),
    /// The text before and after the only argument.
    Affix(&'static str, &'static str),
    /// The brackets around the arguments.
    Brackets(char, char),
    Subscript,
    TupleIndex(u64),
}

fn notation(call: &Function) -> Notation {
    if !call.parameters.is_empty() || call.over.is_some() || call.nulls.is_some() || !call.order_by.is_empty() {
        return Notation::Call;
    }
    // Literals in brackets would be read back as one literal.
    let all_literals = call.args.iter().all(|arg| arg.as_literal().is_some());
    match (call.name.as_str(), &call.args[..]) {
        ("not", [_]) => Notation::Affix("NOT ", ""),
        (_, args) if args.iter().any(|arg| matches!(arg.kind, ExprKind::Matcher(_))) => Notation::Call,
        ("negate", [_]) if !all_literals => Notation::Affix("-", ""),
        ("isNull", [_]) => Notation::Affix("", " IS NULL"),
        ("isNotNull", [_]) => Notation::Affix("", " IS NOT NULL"),
        ("array", _) if !all_literals => Notation::Brackets('[', ']'),
        ("tuple", [_, _, ..]) if !all_literals => Notation::Brackets('(', ')'),
        ("arrayElement", [_, _]) => Notation::Subscript,
        ("tupleElement", [_, Expr { kind: ExprKind::Literal(Literal::UInt(index)), alias: None, .. }])
            if !all_literals =>
        {
            Notation::TupleIndex(*index)
        }
        ("and" | "or", [_, _, ..]) | (_, [_, _]) => {
            INFIX.iter().find(|(name, _)| *name == call.name).map_or(Notation::Call, |(_, text)| Notation::Infix(text))
        }
        _ => Notation::Call,
    }
}

/// An expression where an operator or an alias needs parentheses.
pub(super) struct Operand<'a>(pub &'a Expr);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_compound = match &self.0.kind {
            ExprKind::Function(call) => matches!(notation(call), Notation::Infix(_) | Notation::Affix(..)),
            kind => matches!(kind, ExprKind::Lambda(_)),
        };
        if is_compound || self.0.alias.is_some() { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

/// An expression where an alias needs parentheses.
pub(super) struct Unaliased<'a>(pub &'a Expr);

impl Display for Unaliased<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.alias.is_some() { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)?;
        clause(f, " AS ", self.alias.as_deref().map(Name))
    }
}

impl Display for ExprKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Identifier(parts) => Names(parts, ".").fmt(f),
            ExprKind::Function(call) => call.fmt(f),
            ExprKind::Lambda(lambda) => lambda.fmt(f),
            ExprKind::Subquery(query) => write!(f, "({query})"),
            ExprKind::Matcher(matcher) => matcher.fmt(f),
            ExprKind::Parameter(parameter) => write!(f, "{{{}:{}}}", Name(&parameter.name), parameter.data_type),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Null => f.write_str("NULL"),
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::UInt(value) => write!(f, "{value}"),
            Literal::Int(value) => write!(f, "{value}"),
            Literal::Float(value) => {
                let mut text = Vec::new();
                write_f64(*value, &mut text);
                let looks_whole = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
                write!(f, "{}{}", String::from_utf8_lossy(&text), flag(looks_whole, "."))
            }
            Literal::Decimal(_, digits) => f.write_str(digits),
            Literal::String(bytes) => Quoted(bytes, b'\'').fmt(f),
            Literal::Array(items) => write!(f, "[{}]", List(items)),
            Literal::Tuple(items) => write!(f, "({})", List(items)),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let args = &self.args;
        match notation(self) {
            Notation::Infix(text) => return separated(f, args, text, |f, arg| Operand(arg).fmt(f)),
            Notation::Affix(before, after) => return write!(f, "{before}{}{after}", Operand(&args[0])),
            Notation::Brackets(open, close) => return write!(f, "{open}{}{close}", List(args)),
            Notation::Subscript => return write!(f, "{}[{}]", Operand(&args[0]), args[1]),
            Notation::TupleIndex(index) => return write!(f, "{}.{index}", Operand(&args[0])),
            Notation::Call if is_word(&self.name) => f.write_str(&self.name)?,
            Notation::Call => Name(&self.name).fmt(f)?,
        }
        if !self.parameters.is_empty() {
            write!(f, "({})", List(&self.parameters))?;
        }
        write!(f, "({}{})", List(args), order_inside(self))?;
        if let Some(action) = self.nulls {
            write!(f, " {} NULLS", keyword(&action))?;
        }
        write_over(f, self)
    }
}

pub(super) fn order_inside(call: &Function) -> String {
    if call.order_by.is_empty() {
        return String::new();
    }
    format!("{}ORDER BY {}", flag(!call.args.is_empty(), " "), List(&call.order_by))
}

pub(super) fn write_over(f: &mut Formatter<'_>, call: &Function) -> fmt::Result {
    match call.over.as_deref() {
        None => Ok(()),
        Some(Window { base: Some(name), partition_by, order_by, frame: None })
            if partition_by.is_empty() && order_by.is_empty() =>
        {
            write!(f, " OVER {}", Name(name))
        }
        Some(window) => write!(f, " OVER ({window})"),
    }
}

impl Display for Window {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = [
            self.base.as_deref().map(quote_identifier),
            (!self.partition_by.is_empty()).then(|| format!("PARTITION BY {}", List(&self.partition_by))),
            (!self.order_by.is_empty()).then(|| format!("ORDER BY {}", List(&self.order_by))),
            self.frame.as_ref().map(Frame::to_string),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} BETWEEN {} AND {}", keyword(&self.units), self.start, self.end)?;
        f.write_str(match self.exclusion {
            None => "",
            Some(FrameExclusion::CurrentRow) => " EXCLUDE CURRENT ROW",
            Some(FrameExclusion::Group) => " EXCLUDE GROUP",
            Some(FrameExclusion::Ties) => " EXCLUDE TIES",
        })
    }
}

impl Display for FrameBound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            FrameBound::UnboundedPreceding => f.write_str("UNBOUNDED PRECEDING"),
            FrameBound::Preceding(offset) => write!(f, "{} PRECEDING", Operand(offset)),
            FrameBound::CurrentRow => f.write_str("CURRENT ROW"),
            FrameBound::Following(offset) => write!(f, "{} FOLLOWING", Operand(offset)),
            FrameBound::UnboundedFollowing => f.write_str("UNBOUNDED FOLLOWING"),
        }
    }
}

impl Display for Lambda {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.parameters[..] {
            [only] => write!(f, "{} -> {}", Name(only), Operand(&self.body)),
            names => write!(f, "({}) -> {}", Names(names, ", "), Operand(&self.body)),
        }
    }
}

impl Display for Matcher {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Names(&self.qualifier, "."), flag(!self.qualifier.is_empty(), "."))?;
        match &self.kind {
            MatcherKind::Asterisk => f.write_str("*"),
            MatcherKind::Regexp(pattern) => write!(f, "COLUMNS({})", string(pattern)),
            MatcherKind::List(columns) => write!(f, "COLUMNS({})", List(columns)),
        }?;
        self.transformers.iter().try_for_each(|transformer| match transformer {
            Transformer::Except { names, strict } => {
                write!(f, " EXCEPT{} ({})", flag(*strict, " STRICT"), Names(names, ", "))
            }
            Transformer::ExceptRegexp(pattern) => write!(f, " EXCEPT {}", string(pattern)),
            Transformer::Replace { replacements, strict } => {
                write!(f, " REPLACE{} (", flag(*strict, " STRICT"))?;
                separated(f, replacements, ", ", |f, (name, expr)| write!(f, "{} AS {}", Unaliased(expr), Name(name)))?;
                f.write_str(")")
            }
            Transformer::ApplyFunction { name, parameters } if parameters.is_empty() => {
                write!(f, " APPLY {}", Name(name))
            }
            Transformer::ApplyFunction { name, parameters } => write!(f, " APPLY {}({})", Name(name), List(parameters)),
            Transformer::ApplyLambda(lambda) => write!(f, " APPLY ({lambda})"),
        })
    }
}

impl Display for TypeName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.args.is_empty() && self.name != "Tuple" { Ok(()) } else { write!(f, "({})", List(&self.args)) }
    }
}

impl Display for TypeArg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            TypeArg::Type(data_type) => data_type.fmt(f),
            TypeArg::Named(name, data_type) if name.eq_ignore_ascii_case("SKIP") => write!(f, "`{name}` {data_type}"),
            TypeArg::Named(name, data_type) => write!(f, "{} {data_type}", Name(name)),
            TypeArg::EnumPair(name, number) => write!(f, "{} = {number}", Quoted(name, b'\'')),
            TypeArg::Literal(literal) => literal.fmt(f),
            TypeArg::Setting(name, value) => write!(f, "{}={value}", Name(name)),
            TypeArg::Skip(path) => write!(f, "SKIP {}", Quoted(path.as_bytes(), b'`')),
            TypeArg::SkipPattern(pattern) => write!(f, "SKIP REGEXP {}", Quoted(pattern.as_bytes(), b'\'')),
        }
    }
}
