//! Testing for NULL, and replacing it.

use headrace_columns::{Column, DataType, Result, bail};

use crate::framework::{Call, Kernel, Role};
use crate::selecting::{select, values_and_nulls};
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    registry.family("NULL");
    registry
        .function("isNull", 1..=1, |call| test_null(call, 0))
        .role(Role::NullTest { is_negated: false })
        .any_case()
        .handles_nulls()
        .sees_low_cardinality()
        .doc("Whether the value is NULL.", "NULL IS NULL");
    registry
        .function("isNotNull", 1..=1, |call| test_null(call, 1))
        .role(Role::NullTest { is_negated: true })
        .handles_nulls()
        .sees_low_cardinality()
        .doc("Whether the value is not NULL.", "1 IS NOT NULL");
    registry
        .function("isNullable", 1..=1, |call| Ok(Expr::flag(call.type_of(0).is_nullable())))
        .handles_nulls()
        .sees_low_cardinality()
        .doc("Whether the type can hold NULL.", "isNullable(toNullable(1))");
    registry
        .function("isZeroOrNull", 1..=1, |call| {
            call.require(0, |data_type| data_type.is_null() || data_type.base().is_number(), "a number")?;
            let kernel = Kernel::new(|args, _| Ok(args[0].to_mask().iter().map(|flag| flag ^ 1).collect()));
            call.finish(DataType::UInt8, kernel.cheap())
        })
        .handles_nulls()
        .doc("Whether a number is zero or NULL.", "isZeroOrNull(0)");
    registry
        .function("ifNull", 2..=2, coalesce)
        .any_case()
        .handles_nulls()
        .doc("The first argument, or the second where that is NULL.", "ifNull(NULL, 'b')");
    registry
        .function("coalesce", .., coalesce)
        .any_case()
        .handles_nulls()
        .doc("The first argument that is not NULL.", "coalesce(NULL, 2, 3)");
    registry
        .function("nullIf", 2..=2, |call| {
            let is_equal = call.apply("equals", &[&call.args[0], &call.args[1]])?;
            call.apply("if", &[&is_equal, &Expr::null(), &call.args[0]])
        })
        .any_case()
        .handles_nulls()
        .doc("The first argument, or NULL where it equals the second.", "nullIf(1, 1)");
    registry
        .function("assumeNotNull", 1..=1, assume_not_null)
        .handles_nulls()
        .doc("The value without Nullable. NULL gives the type's default.", "assumeNotNull(toNullable(1))");
    registry
        .function("toNullable", 1..=1, |call| {
            call.require(0, |data_type| data_type.base().can_be_nullable(), "of a type that can be NULL")?;
            cast(&call.args[0], &call.type_of(0).make_nullable(), call.context)
        })
        .handles_nulls()
        .sees_low_cardinality()
        .doc("The value in a nullable type.", "toTypeName(toNullable(1))");
}

fn test_null(call: &mut Call<'_>, flip: u8) -> Result<Expr> {
    if !call.type_of(0).is_nullable() {
        return Ok(Expr::flag(flip == 1));
    }
    let kernel =
        Kernel::new(move |args, _| Ok(values_and_nulls(&args[0]).1.to_mask().iter().map(|null| null ^ flip).collect()));
    call.finish(DataType::UInt8, kernel.sees_dictionaries().cheap())
}

fn assume_not_null(call: &mut Call<'_>) -> Result<Expr> {
    let data_type = call.type_of(0);
    if data_type.is_null() && call.args[0].is_constant() {
        bail!(ILLEGAL_COLUMN, "The function assumeNotNull cannot take NULL itself");
    }
    if !data_type.is_nullable() {
        return Ok(call.args[0].clone());
    }
    let result = data_type.base().clone();
    let default = Column::defaults(&result, 1);
    let kernel = Kernel::new(move |args, rows| {
        let (values, nulls) = values_and_nulls(&args[0]);
        Ok(select(&nulls.to_mask(), &default.repeat(rows), &values))
    });
    call.finish(result, kernel.sees_dictionaries().cheap())
}

fn coalesce(call: &mut Call<'_>) -> Result<Expr> {
    let mut candidates: Vec<&Expr> = call.args.iter().filter(|arg| !arg.data_type().is_null()).collect();
    if let Some(certain) = candidates.iter().position(|arg| !arg.data_type().is_nullable()) {
        candidates.truncate(certain + 1);
    }
    let Some(last) = candidates.pop() else { return Ok(Expr::null()) };
    let mut args = Vec::new();
    for candidate in candidates {
        let values =
            Kernel::new(|args, _| Ok(args[0].split_nulls().0.clone())).sees_nulls().sees_dictionaries().cheap();
        args.push(call.apply("isNotNull", &[candidate])?);
        args.push(Expr::call("withoutNulls", vec![candidate.clone()], candidate.data_type().base().clone(), values)?);
    }
    if args.is_empty() {
        return Ok(last.clone());
    }
    args.push(last.clone());
    call.context.call("multiIf", args)
}
