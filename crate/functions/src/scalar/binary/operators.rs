//! The standard dialect's bit operators. They compute in 64 bits, since a literal such as 1 has only 8.

use headrace_columns::DataType;

use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::name_in;

pub(super) fn register(registry: &mut Registry) {
    registry.family("Bits");
    for (example, function, summary) in [
        ("bitwise_and(12, 10)", "bitAnd", "The operator `&`."),
        ("bitwise_or(12, 10)", "bitOr", "The operator `|`."),
        ("bitwise_xor(12, 10)", "bitXor", "The operator `#`."),
        ("bitwise_not(5)", "bitNot", "The operator `~`."),
        ("bitwise_left_shift(1, 10)", "bitShiftLeft", "The operator `<<`."),
        ("bitwise_right_shift(-16, 2)", "bitShiftRight", "The operator `>>`."),
    ] {
        let bind = move |call: &mut Call<'_>| {
            for position in 0..call.args.len() {
                let arg_type = call.require(position, DataType::is_integer, "an integer")?;
                if arg_type.number_kind().is_some_and(|kind| kind.width() < 8) {
                    call.cast(position, &DataType::Int64)?;
                } else if arg_type == DataType::UInt64 && function == "bitNot" {
                    // Counts and lengths are unsigned, and their complement is negative.
                    call.cast(position, &DataType::Int128)?;
                }
            }
            call.context.call(function, call.args.clone())
        };
        let arity = 1 + usize::from(example.contains(','));
        registry.function(name_in(example), arity..=arity, bind).doc(summary, example);
    }
}
