//! Dynamic values whose types are known beforehand, as those of a stored JSON path are.
//!
//! Such a value is written as the first that is not NULL of some columns, one for each type. A call on it becomes the
//! same call on each of those: `dynamicOf(text) = 'pro'` is `text = 'pro'`.

use headrace_columns::{Column, DataType, Result, Value, dynamic};

use crate::casts::{Mode, cast_in_mode};
use crate::framework::{Kernel, Role};
use crate::selecting::select;
use crate::{Expr, FunctionContext};

const DYNAMIC_OF: &str = "dynamicOf";

impl Expr {
    /// `data_type` is a Dynamic or a Variant.
    pub fn dynamic_of(pieces: Vec<Expr>, data_type: &DataType) -> Result<Expr> {
        if pieces.is_empty() {
            return Ok(Expr::constant(&Value::Null, data_type.clone()));
        }
        let types: Vec<DataType> = pieces.iter().map(|piece| piece.data_type().plain()).collect();
        // One piece goes through the framework, which keeps its dictionary.
        let kernel = match &types[..] {
            [only] if only.is_nullable() => {
                let only = only.base().clone();
                Kernel::new(move |args, _| Ok(dynamic::pack(&args[0], &only).split_nulls().0.clone()))
            }
            _ => Kernel::new(move |args, _| {
                let packed = args.iter().zip(&types).map(|(arg, data_type)| dynamic::pack(arg, data_type));
                let or_else = |first: Column, later: Column| {
                    select(first.split_nulls().1.expect("it is nullable"), &later, &first)
                };
                Ok(packed.reduce(or_else).expect("there are pieces"))
            })
            .sees_nulls(),
        };
        Expr::call(DYNAMIC_OF, pieces, data_type.clone(), kernel)
    }

    /// What [`Self::dynamic_of`] made it of.
    pub fn dynamic_pieces(&self) -> Option<&[Expr]> {
        self.args_of(DYNAMIC_OF)
    }

    /// The same, with typed calls in place of those on the values of [`Self::dynamic_of`].
    pub fn specialized(&self, context: &FunctionContext) -> Expr {
        if self.children().is_empty() {
            return self.clone();
        }
        let rebuilt = self.with_children(self.children().iter().map(|child| child.specialized(context)).collect());
        // A type that the function does not take must fail only if a row has it.
        let typed = rebuilt.on_pieces(context).and_then(Result::ok);
        typed.map_or(rebuilt, |typed| typed.retyped(self.data_type().clone()))
    }

    fn on_pieces(&self, context: &FunctionContext) -> Option<Result<Expr>> {
        let call = self.as_call()?;
        let result = self.data_type();
        if let Some(Role::NullTest { is_negated }) = self.role() {
            let tests = call.args[0].dynamic_pieces()?.iter().map(|piece| context.call(call.name, vec![piece.clone()]));
            return tests.reduce(|a, b| context.call(if is_negated { "or" } else { "and" }, vec![a?, b?]));
        }
        if !result.base().can_be_nullable() {
            return None;
        }
        let by_type = call.kernel.by_type.as_ref()?;
        let pieces = call.args[by_type.position].dynamic_pieces()?;
        let on_piece = |piece: &Expr| {
            let typed = by_type.bind_for(&call.args, piece.clone())?.specialized(context);
            if typed.data_type().is_nullable() {
                return Ok(typed);
            }
            let typed = if typed.data_type().base().can_be_nullable() {
                typed
            } else {
                crate::cast(&typed, &DataType::dynamic(), context)?
            };
            context.call("if", vec![context.call("isNull", vec![piece.clone()])?, Expr::null(), typed])
        };
        Some(pieces.iter().map(on_piece).collect::<Result<Vec<Expr>>>().and_then(|mut typed| {
            typed.retain(|piece| !piece.as_constant().is_some_and(|value| value.is_null_at(0)));
            if result.is_dynamic() {
                return Expr::dynamic_of(typed, result);
            }
            let nullable = result.plain().make_nullable();
            let cast = |piece: &Expr| cast_in_mode(piece, &nullable, Mode::Inserted, &context.settings);
            let first = cast(&context.call("coalesce", typed.iter().map(cast).collect::<Result<_>>()?)?)?;
            if result.is_nullable() { Ok(first) } else { context.call("assumeNotNull", vec![first]) }
        }))
    }
}
