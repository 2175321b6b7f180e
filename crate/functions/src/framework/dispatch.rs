//! Calls on Dynamic and Variant values. The function is bound anew for each type that a block turns out to hold, and
//! runs on the rows of that type.

use headrace_columns::dynamic::{split, unite};
use headrace_columns::{Column, DataType, DecimalType, Result};

use super::kernel::ByType;
use super::{Call, FunctionContext, Kernel, Relation, Role, is_about_types};
use crate::casts::{Mode, cast_in_mode};
use crate::{ColumnId, Expr, ExpressionActions};

impl ByType {
    /// The call, whose results are cast to `result`. NULL gives NULL, or else the default.
    pub fn call(
        self,
        name: &'static str,
        args: Vec<Expr>,
        result: DataType,
        context: &FunctionContext,
    ) -> Result<Expr> {
        let ids: Vec<ColumnId> = (0..args.len() as u32).map(ColumnId).collect();
        let input = |(arg, &id): (&Expr, &ColumnId)| match arg.as_constant() {
            Some(_) => arg.clone(),
            None => Expr::input(id, arg.data_type().base().clone()),
        };
        let inputs: Vec<Expr> = args.iter().zip(&ids).map(input).collect();
        let by_type = self.clone();
        let output = result.plain();
        let settings = context.settings.clone();
        let kernel = Kernel::new(move |args, rows| {
            let mut pieces = Vec::new();
            for group in split(&args[by_type.position]) {
                let bound = by_type.bind_for(&inputs, Expr::input(ids[by_type.position], group.data_type))?;
                let bound = cast_in_mode(&bound, &output, Mode::Inserted, &settings)?;
                let mut columns: Vec<Column> = args.iter().map(|arg| arg.take(&group.rows)).collect();
                columns[by_type.position] = group.values;
                let values = ExpressionActions::new(&ids, &[bound])?.run(&columns, group.rows.len())?.remove(0);
                pieces.push((group.rows, values));
            }
            Ok(unite(&pieces, rows, &output))
        });
        Expr::call(name, args, result, Kernel { by_type: Some(self), ..kernel.sees_constants() })
    }
}

/// A function whose results for all of these have one type is taken to have it for any.
fn samples(context: &FunctionContext) -> Vec<DataType> {
    use DataType::*;
    let decimal = Decimal(DecimalType { precision: 9, scale: 2 });
    let time = DateTime64(3, context.settings.session_timezone.clone());
    vec![UInt8, Int64, Float64, decimal, String, Date, time, DataType::array(Int64), DataType::array(String)]
}

impl Call<'_> {
    /// Binds a call that has a Dynamic or a Variant among its arguments.
    pub(crate) fn for_each_type(&self) -> Result<Expr> {
        let name = self.name();
        let context = self.context.clone();
        let role = super::Registry::get().role_of(self.name());
        let position = self
            .args
            .iter()
            .position(|arg| arg.as_lambda().is_none() && arg.data_type().is_dynamic())
            .unwrap_or_default();
        self.dispatch(move |args| match role {
            Some(Role::Comparison(relation)) if context.settings.lenient_dynamic_values => {
                context.compare_leniently(name, relation, args)
            }
            _ if context.settings.lenient_dynamic_values => context.call_leniently(name, args, position),
            _ => context.call(name, args),
        })
    }

    pub(crate) fn dispatch(&self, bind: impl Fn(Vec<Expr>) -> Result<Expr> + Send + Sync + 'static) -> Result<Expr> {
        let is_dynamic = |arg: &Expr| arg.as_lambda().is_none() && arg.data_type().is_dynamic();
        let by_type = ByType::new(self.args.iter().position(is_dynamic).unwrap_or_default(), bind);
        let members = self.args[by_type.position].data_type().as_variant();
        let probe = |data_type: &DataType| {
            let stand_in = |(arg, id): (&Expr, u32)| match arg.data_type() {
                DataType::Nullable(inner) if members.is_none() && inner.is_dynamic() => {
                    Expr::input(ColumnId(id), data_type.clone())
                }
                _ if arg.data_type().is_null() => Expr::input(ColumnId(id), data_type.clone()),
                _ => arg.clone(),
            };
            let args: Vec<Expr> = self.args.iter().zip(0..).map(stand_in).collect();
            by_type
                .bind_for(&args, Expr::input(ColumnId(0), data_type.plain()))
                .map(|bound| bound.data_type().base().clone())
        };
        let outcomes: Vec<Result<DataType>> =
            members.map_or_else(|| samples(self.context), <[_]>::to_vec).iter().map(probe).collect();
        let mut types: Vec<DataType> = outcomes.iter().flatten().cloned().collect();
        types.dedup();
        let result = match &types[..] {
            [] if let Some(Err(error)) = outcomes.first()
                && (members.is_some()
                    || !outcomes.iter().any(|outcome| outcome.as_ref().is_err_and(is_about_types))) =>
            {
                return Err(error.clone());
            }
            [only] if only.can_be_nullable() => only.make_nullable(),
            _ if members.is_some() && !types.iter().any(|data_type| matches!(data_type, DataType::Dynamic(_))) => {
                DataType::variant(&types)
            }
            _ => DataType::dynamic(),
        };
        by_type.call(self.name(), self.args.clone(), result, self.context)
    }
}

impl FunctionContext {
    /// Where the function does not take the value at this position, a text is read as a number or a time, and a number
    /// as its text.
    fn call_leniently(&self, name: &str, args: Vec<Expr>, position: usize) -> Result<Expr> {
        self.call(name, args.clone()).or_else(|error| {
            let arg_type = args[position].data_type();
            let time = DataType::DateTime64(6, self.settings.session_timezone.clone());
            let is_about_times =
                super::Registry::get().find(name).is_some_and(|function| function.family == "Dates and times");
            let targets = match arg_type.base() {
                _ if !is_about_types(&error) => Vec::new(),
                DataType::String if is_about_times => vec![time],
                DataType::String => vec![DataType::Float64, time],
                base if base.is_number() => vec![DataType::String],
                _ => Vec::new(),
            };
            let read_as = |target: &DataType| {
                let mut args = args.clone();
                let target = if arg_type.is_nullable() { target.make_nullable() } else { target.clone() };
                args[position] = cast_in_mode(&args[position], &target, Mode::Inserted, &self.settings).ok()?;
                self.call(name, args).ok()
            };
            targets.iter().find_map(read_as).ok_or(error)
        })
    }

    /// A text is read as what it is compared with. Values that still cannot be compared are unequal, and have no order.
    pub(crate) fn compare_leniently(&self, name: &str, relation: Relation, args: Vec<Expr>) -> Result<Expr> {
        if args.iter().any(|arg| arg.data_type().is_dynamic()) {
            return self.call(name, args);
        }
        if let Ok(plain) = self.call(name, args.clone()) {
            return Ok(plain);
        }
        let read_as = |text: &Expr, other: &Expr| {
            let target = match other.data_type().base() {
                base if base.is_temporal() => {
                    DataType::DateTime64(6, base.time_zone().unwrap_or(&self.settings.session_timezone).clone())
                }
                base if base.is_number() && !base.is_float() && *base != DataType::Bool => {
                    DataType::Decimal(DecimalType { precision: 76, scale: 30 })
                }
                base => base.clone(),
            };
            match text.data_type().base().is_string() {
                true => self.call("try_cast", vec![text.clone(), Expr::string(&target.to_string())]),
                false => Ok(text.clone()),
            }
        };
        let compared = (|| self.call(name, vec![read_as(&args[0], &args[1])?, read_as(&args[1], &args[0])?]))();
        let flag = if self.settings.predicates_return_bool { DataType::Bool } else { DataType::UInt8 };
        let compared =
            compared.unwrap_or_else(|_| Expr::constant(&headrace_columns::Value::Null, flag.make_nullable()));
        if !relation.is_equality() {
            return Ok(compared);
        }
        let known = self.call("ifNull", vec![compared, Expr::flag(relation == Relation::NotEqual).retyped(flag)])?;
        let is_null = args.into_iter().map(|arg| self.call("isNull", vec![arg])).collect::<Result<_>>()?;
        self.call("if", vec![self.call("or", is_null)?, Expr::null(), known])
    }
}
