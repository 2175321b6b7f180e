//! The names that ClickHouse gives to result columns.

use std::fmt::{self, Display, Formatter};

use super::expr::{order_inside, write_over};
use super::separated;
use crate::ast::*;

impl Expr {
    /// The name of this expression's column if it had no alias: `plus(a, 1)`. An argument with an alias goes by it.
    pub fn column_name(&self) -> String {
        ColumnName(&self.kind).to_string()
    }
}

struct ColumnName<'a>(&'a ExprKind);

fn write_argument(f: &mut Formatter<'_>, argument: &Expr) -> fmt::Result {
    match &argument.alias {
        Some(alias) => f.write_str(alias),
        None => ColumnName(&argument.kind).fmt(f),
    }
}

fn write_arguments(f: &mut Formatter<'_>, open: &str, args: &[Expr], close: &str) -> fmt::Result {
    f.write_str(open)?;
    separated(f, args, ", ", write_argument)?;
    f.write_str(close)
}

impl Display for ColumnName<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            ExprKind::Identifier(parts) => f.write_str(&parts.join(".")),
            ExprKind::Function(call) if call.name == "array" => write_arguments(f, "[", &call.args, "]"),
            ExprKind::Function(call) if call.name == "tuple" => write_arguments(f, "(", &call.args, ")"),
            ExprKind::Function(call) => {
                f.write_str(&call.name)?;
                if !call.parameters.is_empty() {
                    write_arguments(f, "(", &call.parameters, ")")?;
                }
                let counts_rows =
                    call.name.eq_ignore_ascii_case("count") && call.args == [Expr::asterisk(Default::default())];
                write_arguments(f, "(", if counts_rows { &[] } else { &call.args }, &(order_inside(call) + ")"))?;
                write_over(f, call)
            }
            ExprKind::Lambda(lambda) => {
                write!(f, "lambda(tuple({}), ", lambda.parameters.join(", "))?;
                write_argument(f, &lambda.body)?;
                f.write_str(")")
            }
            other => other.fmt(f),
        }
    }
}
