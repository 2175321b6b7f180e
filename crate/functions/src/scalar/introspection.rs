//! Functions about types, columns and the session, rather than about values.

use std::sync::Arc;

use headrace_columns::{Column, DataType, Result, Value, bail, quote_identifier};

use crate::framework::rowwise::name_in;
use crate::framework::{Call, Definition, Kernel};
use crate::{Expr, Registry, parse_type};

/// A function that sees its arguments' types as they are.
fn exact<'a>(
    registry: &'a mut Registry,
    name: &'static str,
    arity: std::ops::RangeInclusive<usize>,
    bind: fn(&mut Call<'_>) -> Result<Expr>,
) -> &'a mut Definition {
    registry.function(name, arity, bind).handles_nulls().sees_low_cardinality()
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Types and columns");
    exact(registry, "toTypeName", 1..=1, |call| {
        let arg_type = call.type_of(0);
        Ok(Expr::string(&if call.settings().print_pretty_type_names {
            pretty_name(&arg_type, 0)
        } else {
            arg_type.to_string()
        }))
    })
    .doc("The name of the argument's type.", "toTypeName(1 + 1)");
    exact(registry, "materialize", 1..=1, |call| {
        let kernel = Kernel::new(|args, _| Ok(args[0].clone())).sees_dictionaries().cheap();
        call.finish(call.type_of(0), kernel.unfolded())
    })
    .doc("The value as a column that is not constant.", "isConstant(materialize(1))");
    exact(registry, "identity", 1..=1, |call| Ok(call.args[0].clone())).doc("The argument itself.", "identity(1)");
    registry.rare(|registry| {
        exact(registry, "isConstant", 1..=1, |call| Ok(Expr::flag(call.args[0].is_constant())))
            .doc("Whether the argument is a constant.", "isConstant(1 + 1)");
        exact(registry, "ignore", 0..=usize::MAX, |call| {
            let kernel = Kernel::new(|_, rows| Ok(Column::from(vec![0u8]).repeat(rows)));
            call.finish(DataType::UInt8, kernel.sees_constants().sees_dictionaries())
        })
        .doc("Computes its arguments, and gives 0.", "ignore(1, 'a')");
        exact(registry, "indexHint", 0..=usize::MAX, |_| Ok(Expr::flag(true)))
            .doc("Gives 1. It is accepted so that queries written for a server run.", "indexHint(1 = 2)");
        exact(registry, "toLowCardinality", 1..=1, |call| match call.type_of(0) {
            DataType::LowCardinality(_) => Ok(call.args[0].clone()),
            plain if plain.can_be_low_cardinality() => {
                Ok(call.args[0].retyped(DataType::LowCardinality(Arc::new(plain))))
            }
            _ => Err(call.illegal_type(0, "a number, a string or a date")),
        })
        .doc("The value in a LowCardinality type.", "toTypeName(toLowCardinality('a'))");
        exact(registry, "defaultValueOfArgumentType", 1..=1, |call| Ok(default_of(call.type_of(0))))
            .doc("The default value of the argument's type.", "defaultValueOfArgumentType('a')");
        exact(registry, "defaultValueOfTypeName", 1..=1, |call| {
            Ok(default_of(parse_type(&call.constant_string(0)?, call.settings())?))
        })
        .doc("The default value of the named type.", "defaultValueOfTypeName('Date')");
        registry
            .function("getSizeOfEnumType", 1..=1, |call| {
                let data_type = call.require(0, |data_type| data_type.as_enum().is_some(), "an enum")?;
                let size = Value::UInt(data_type.as_enum().map_or(0, |names| names.entries().len() as u64));
                Ok(Expr::constant(
                    &size,
                    if matches!(data_type, DataType::Enum8(_)) { DataType::UInt8 } else { DataType::UInt16 },
                ))
            })
            .doc("How many names an enum has.", "getSizeOfEnumType(CAST('a' AS Enum('a', 'b')))");
    });
    registry
        .function("throwIf", 1..=2, |call| {
            call.require(0, DataType::is_native_number, "a number")?;
            let message = if call.args.len() > 1 {
                call.constant_string(1)?
            } else {
                "The argument of throwIf is not zero".into()
            };
            let kernel = Kernel::new(move |args, rows| {
                if args[0].to_mask().contains(&1) {
                    bail!(FUNCTION_THROW_IF_VALUE_IS_NON_ZERO, "{message}");
                }
                Ok(vec![0u8; rows].into())
            });
            call.finish(DataType::UInt8, kernel.sees_constants().unfolded())
        })
        .doc("Fails, with the given message, where the argument is true.", "throwIf(1 > 2, 'impossible')");
    registry.rare(|registry| {
        for (example, summary) in [
            ("getSetting('join_use_nulls')", "The value of a setting."),
            ("getSettingOrDefault('no_such_setting', 5)", "The value of a setting, or else the second argument."),
        ] {
            let arity = 1 + usize::from(example.contains(','));
            registry.function(name_in(example), arity..=arity, setting).handles_nulls().doc(summary, example);
        }
        registry
            .function("currentUser", 0..=0, |_| Ok(Expr::string("default")))
            .alias("user")
            .any_case()
            .alias("current_user")
            .any_case()
            .doc("Gives `default`, since there are no users.", "currentUser()");
        registry
            .function("currentDatabase", 0..=0, |call| Ok(Expr::string(&call.context.database)))
            .alias("DATABASE")
            .any_case()
            .alias("SCHEMA")
            .any_case()
            .alias("current_database")
            .any_case()
            .alias("current_schema")
            .any_case()
            .doc("The name of the current database.", "currentDatabase()");
    });
}

fn setting(call: &mut Call<'_>) -> Result<Expr> {
    let name = call.constant_string(0)?;
    match (call.settings().list().into_iter().find(|setting| setting.name == name), call.args.get(1)) {
        (Some(found), _) => match (found.type_name, found.value.parse::<u64>()) {
            ("Bool", Ok(flag)) => Ok(Expr::constant(&Value::UInt(flag), DataType::Bool)),
            ("UInt64", Ok(number)) => crate::literal_expr(&headrace_sql::ast::Literal::UInt(number), call.settings()),
            _ => Ok(Expr::string(&found.value)),
        },
        (None, Some(default)) => Ok(default.clone()),
        (None, None) => bail!(UNKNOWN_SETTING, "The setting {name} is unknown or not implemented"),
    }
}

/// The elements of a named tuple each get a line, indented by their depth.
fn pretty_name(data_type: &DataType, depth: usize) -> String {
    match data_type {
        _ if data_type.geometry_name().is_some() => data_type.to_string(),
        DataType::Array(element) => format!("Array({})", pretty_name(element, depth)),
        DataType::Map(map) => format!("Map({}, {})", pretty_name(&map.key, depth), pretty_name(&map.value, depth)),
        DataType::Tuple(tuple) => {
            let element = |(position, element_type): (usize, &DataType)| match &tuple.names {
                Some(names) => {
                    let indent = "    ".repeat(depth + 1);
                    let name = quote_identifier(&names[position]);
                    format!("\n{indent}{name} {}", pretty_name(element_type, depth + 1))
                }
                None => pretty_name(element_type, depth),
            };
            let elements: Vec<String> = tuple.elements.iter().enumerate().map(element).collect();
            format!("Tuple({})", elements.join(if tuple.names.is_some() { "," } else { ", " }))
        }
        other => other.to_string(),
    }
}

fn default_of(data_type: DataType) -> Expr {
    Expr::constant(&data_type.default_value(), data_type)
}
