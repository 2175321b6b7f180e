//! SAMPLE: the rows whose sampling key lies in a share of its type's range, so the same rows each time.

use headrace_columns::{DataType, Result, Value, bail, error};
use headrace_functions::Expr;
use headrace_sql::ast;
use headrace_storage::Table;

use super::stored::over_columns;
use crate::analyzer::names::{Named, ScopeTable};
use crate::analyzer::typing::Typer;
use crate::plan::Node;

/// The denominator of all shares. Integer shares make the sample at an offset start exactly where the one before it
/// ends. This number represents twelve decimal digits exactly, and also thirds, sevenths and ninths.
const WHOLE: u128 = 63 * 1_000_000_000_000;

/// A table with a sampling key also gets `_sample_factor`.
pub(super) fn sample(
    typer: &mut Typer<'_>,
    sample: Option<&ast::Sample>,
    node: &mut Node,
    table: &mut ScopeTable,
) -> Result<()> {
    let catalog = &typer.context.catalog;
    let stored = table
        .database
        .as_ref()
        .zip(table.name.as_ref())
        .and_then(|(database, name)| catalog.find(database, name)?.as_table());
    let Some((stored, key)) =
        stored.and_then(|stored| Some((stored, stored.definition.statement.storage.sample_by.as_ref()?)))
    else {
        return sample.map_or(Ok(()), |_| bail!(SAMPLING_NOT_SUPPORTED, "SAMPLE needs a table that has SAMPLE BY"));
    };
    let mut share = 1.0;
    if let Some(ast::Sample { ratio, offset }) = sample {
        let mut share_of = |written: &ast::Expr| {
            let constant = typer.constant(written, "The size of a sample")?;
            let number = typer.cast(&constant, &DataType::Float64)?.constant_value().and_then(|value| value.as_f64());
            let number = number
                .filter(|number| *number >= 0.0)
                .ok_or_else(|| error!(ARGUMENT_OUT_OF_BOUND, "The size of a sample must not be negative"))?;
            // More than 1 is a number of rows.
            Ok::<_, headrace_columns::Error>(if number > 1.0 {
                (number / stored.estimated_rows() as f64).min(1.0)
            } else {
                number
            })
        };
        share = Some(share_of(ratio)?).filter(|share| *share > 0.0).unwrap_or(1.0);
        let start = offset.as_ref().map_or(Ok(0.0), share_of)?;
        let key = over_columns(typer, &table.columns, &stored.definition, |typer| typer.resolve(key))?;
        let Some(kind) =
            key.data_type().number_kind().filter(|kind| key.data_type().is_unsigned() && kind.width() <= 8)
        else {
            bail!(
                ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                "The key of SAMPLE BY must be an unsigned integer, not {}",
                key.data_type()
            );
        };
        let [start, length] = [start, share].map(|share| (share * WHOLE as f64).round() as u128);
        let mut conditions = Vec::new();
        for (comparison, end) in [("greaterOrEquals", start), ("less", start + length)] {
            let bound = Expr::number(u64::try_from((end.min(WHOLE) << (8 * kind.width())) / WHOLE).unwrap_or(u64::MAX));
            let is_open = if comparison == "less" { end >= WHOLE } else { end == 0 };
            if comparison != "less" && end >= WHOLE {
                conditions.push(Expr::flag(false));
            }
            conditions.extend((!is_open).then(|| typer.call(comparison, [key.clone(), bound])).transpose()?);
        }
        node.wrap(|node| Node::filter(node, conditions));
    }
    table.push(Named {
        name: "_sample_factor".into(),
        expr: Expr::constant(&Value::Float(1.0 / share), DataType::Float64),
    });
    Ok(())
}
