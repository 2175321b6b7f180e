//! TTL: when rows and values expire.

use super::*;

#[derive(Clone, Debug, PartialEq)]
pub struct TtlRule {
    pub time: Expr,
    pub condition: Option<Expr>,
}

/// The condition that a TTL has not run out. A time of 0 or NULL never does.
pub fn is_alive(time: &Expr) -> Expr {
    let call = |name, args| Expr::call(name, args, time.span);
    let is_ahead = call("greater", vec![time.clone(), call("now", Vec::new())]);
    let is_zero = call("equals", vec![time.clone(), Expr::literal(Literal::UInt(0), time.span)]);
    call("or", vec![is_ahead, is_zero, call("isNull", vec![time.clone()])])
}

impl Storage {
    /// The condition that no rule of the table's TTL has removed a row.
    pub fn row_is_alive(&self) -> Option<Expr> {
        let of_rule = |TtlRule { time, condition }: &TtlRule| {
            let call = |name, args| Expr::call(name, args, time.span);
            let Some(condition) = condition else { return is_alive(time) };
            let is_spared = [call("not", vec![condition.clone()]), call("isNull", vec![condition.clone()])];
            call("or", [is_alive(time)].into_iter().chain(is_spared).collect())
        };
        self.ttl.iter().map(of_rule).reduce(|a, b| Expr::call("and", vec![a, b], Default::default()))
    }
}

impl ColumnDef {
    /// For a column with a TTL: its value, or its default once that has run out.
    pub fn unexpired_value(&self) -> Option<Expr> {
        let time = self.ttl.as_ref()?;
        let data_type = self.data_type.as_ref()?;
        let call = |name, args| Expr::call(name, args, time.span);
        let type_name = Expr::literal(Literal::String(data_type.to_string().into_bytes()), time.span);
        let default = match &self.default {
            Some(default) => call("_CAST", vec![default.expr.clone(), type_name]),
            None => call("defaultValueOfTypeName", vec![type_name]),
        };
        Some(call("if", vec![is_alive(time), Expr::identifier(&self.name, time.span), default]))
    }
}
