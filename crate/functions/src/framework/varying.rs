//! A text that a function wants constant, such as a zone or a pattern, and that varies. The function is bound anew for
//! each value that a block has.

use headrace_columns::dynamic::unite;
use headrace_columns::keys::StringTable;
use headrace_columns::{DataType, Result, bail};

use super::{Definition, FunctionContext, Kernel};
use crate::{ColumnId, Expr, ExpressionActions};

impl FunctionContext {
    /// `None` unless the last argument is such a text, and the result has one type for any.
    pub(super) fn for_each_last_text(&self, definition: &'static Definition, args: &[Expr]) -> Option<Result<Expr>> {
        let (last, others) = args
            .split_last()
            .filter(|(last, _)| *last.data_type().base() == DataType::String && !last.is_constant())?;
        let ids: Vec<ColumnId> = (0..others.len() as u32).map(ColumnId).collect();
        let input = |(arg, &id): (&Expr, &ColumnId)| {
            if arg.is_constant() { arg.clone() } else { Expr::input(id, arg.data_type().base().clone()) }
        };
        let inputs: Vec<Expr> = others.iter().zip(&ids).map(input).collect();
        let context = self.clone();
        let bind = move |text: &str| context.call(definition.name, [&inputs[..], &[Expr::string(text)]].concat());
        if definition.family != "Dates and times" && definition.name != "toString" {
            return None;
        }
        let result = bind("UTC").ok()?.data_type().clone();
        if *bind("Asia/Tokyo").ok()?.data_type() != result
            || last.is_pending()
            || others.iter().any(|arg| arg.as_lambda().is_some())
        {
            return None;
        }
        let output = result.clone();
        let kernel = Kernel::new(move |args, rows| {
            let mut texts = StringTable::default();
            let mut numbers = Vec::new();
            texts.insert_all(args[ids.len()].as_strings(), &mut numbers);
            let texts = texts.into_strings().finish();
            let mut groups = vec![Vec::new(); texts.len()];
            (0..).zip(numbers).for_each(|(row, number): (u32, u32)| groups[number as usize].push(row));
            let mut pieces = Vec::new();
            for (text, group) in texts.iter().zip(groups) {
                let bound = bind(&String::from_utf8_lossy(text))?;
                if *bound.data_type() != output {
                    bail!(
                        ILLEGAL_COLUMN,
                        "The last argument of {} must be constant, since it decides the type",
                        definition.name
                    );
                }
                let columns: Vec<_> = args[..ids.len()].iter().map(|arg| arg.take(&group)).collect();
                let values = ExpressionActions::new(&ids, &[bound])?.run(&columns, group.len())?.remove(0);
                pieces.push((group, values));
            }
            Ok(unite(&pieces, rows, &output))
        });
        Some(Expr::call(definition.name, args.to_vec(), result, kernel))
    }
}
