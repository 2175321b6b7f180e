//! Functions that stand for window calls, or that need the names of their arguments.

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, StringBuilder, bail};
use headrace_formats::output_format;
use headrace_functions::Expr;
use headrace_functions::framework::Kernel;
use headrace_sql::ast::{self, ExprKind};

use super::Typer;

fn over(name: &str, args: Vec<ast::Expr>, window: ast::Window, whole: &ast::Expr) -> ast::Expr {
    let call = ast::Function { name: name.into(), args, over: Some(Box::new(window)), ..ast::Function::default() };
    ast::Expr::new(ExprKind::Function(Box::new(call)), whole.span)
}

impl Typer<'_> {
    /// The rise of a metric since the row before, per second or per interval. 0 where it has not risen.
    pub(super) fn derivative(&mut self, args: &[ast::Expr], window: &ast::Window, whole: &ast::Expr) -> Result<Expr> {
        let ([metric, time] | [metric, time, _]) = args else {
            bail!(
                NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                "The function nonNegativeDerivative takes a metric, a time and perhaps an interval"
            );
        };
        if !self.resolve(metric)?.data_type().base().is_number()
            || self.resolve(time)?.data_type().base().time_zone().is_none()
        {
            bail!(BAD_ARGUMENTS, "The function nonNegativeDerivative takes a number and a DateTime");
        }
        let window = ast::Window { frame: None, ..self.with_base(window, self.scope().windows.len())? };
        let scale =
            if let DataType::DateTime64(scale, _) = self.resolve(time)?.data_type().base() { *scale } else { 0 };
        let mut change = |conversion: &str, value: &ast::Expr| {
            let value = ast::Expr::call(conversion, vec![value.clone()], value.span);
            let one = ast::Expr::literal(ast::Literal::UInt(1), value.span);
            let before = over("lag", vec![value.clone(), one, value.clone()], window.clone(), whole);
            self.resolve(&ast::Expr::call("minus", vec![value, before], whole.span))
        };
        // As floats, times would lose their last digits before they are subtracted.
        let rise = change("toFloat64", metric)?;
        let ticks = change("reinterpretAsInt64", time)?;
        let unit = args.get(2).map_or(Ok(1.0), |interval| self.seconds_of(interval))?;
        let float = |number| Expr::constant(&headrace_columns::Value::Float(number), DataType::Float64);
        let seconds = self.call("divide", [ticks, float(10f64.powi(scale.into()))])?;
        let is_positive = |value: &Expr| self.call("greater", [value.clone(), float(0.0)]);
        let rate = self.call("multiply", [self.call("divide", [rise.clone(), seconds.clone()])?, float(unit)])?;
        self.call("if", [self.call("and", [is_positive(&rise)?, is_positive(&seconds)?])?, rate, float(0.0)])
    }

    fn seconds_of(&mut self, interval: &ast::Expr) -> Result<f64> {
        const SECONDS: [f64; 8] = [1e-9, 1e-6, 1e-3, 1.0, 60.0, 3600.0, 86_400.0, 604_800.0];
        let constant = self.constant(interval, "The interval")?;
        match (constant.data_type(), constant.constant_value().and_then(|value| value.as_f64())) {
            (DataType::Interval(unit), Some(count)) if let Some(seconds) = SECONDS.get(*unit as usize) => {
                Ok(count * seconds)
            }
            _ => bail!(BAD_ARGUMENTS, "{interval} is not an interval of a fixed length"),
        }
    }

    pub(super) fn row_number_from_zero(&mut self, whole: &ast::Expr) -> Result<Expr> {
        let number = self.resolve(&over("row_number", Vec::new(), ast::Window::default(), whole))?;
        self.cast(&self.call("minus", [number, Expr::flag(true)])?, &DataType::UInt64)
    }

    /// `formatRow`: each row by itself in an output format.
    pub(super) fn formatted_row(&mut self, format: &ast::Expr, values: &[ast::Expr], ends_line: bool) -> Result<Expr> {
        let format = self.constant_text(format, "A format")?;
        let columns = self.resolve_projection(values)?;
        let header: Header =
            columns.iter().map(|column| Field::new(&column.name, column.expr.data_type().clone())).collect();
        let settings = self.functions().settings.clone();
        output_format(&format, &header, &settings)?;
        // Calls with equal arguments are treated as one, so everything that the kernel depends on goes into an
        // argument.
        let description = Expr::string(&format!(
            "{format} {ends_line} {:?}",
            columns.iter().map(|column| &column.name).collect::<Vec<_>>()
        ));
        let kernel = Kernel::new(move |args, rows| {
            let chunk = Chunk::new(args[1..].to_vec(), rows);
            let mut texts = StringBuilder::default();
            for row in 0..rows {
                let mut writer = output_format(&format, &header, &settings)?;
                let mut text = Vec::new();
                writer.prefix(&mut text)?;
                writer.chunk(&chunk.slice(row, 1), &mut text)?;
                writer.suffix(&mut text)?;
                texts.push(if ends_line { &text } else { text.strip_suffix(b"\n").unwrap_or(&text) });
            }
            Ok(Column::from(texts.finish()))
        });
        let args = [description].into_iter().chain(columns.into_iter().map(|column| column.expr));
        Expr::call("formatRow", args.collect(), DataType::String, kernel.sees_nulls())
    }
}
