//! Functions written as a closure over one row. The closure's Rust types give the SQL signature.

use headrace_columns::{Column, DataType, Primitive, Result, StringColumn};

use super::{Call, Kernel};
use crate::Expr;

/// Checks the type of the argument at a position, and casts it to the one that the closure reads.
type Coercion = fn(&mut Call<'_>, usize) -> Result<()>;

/// A closure's parameter: a machine number, which takes any integer (a float takes any number), or `&[u8]`.
pub trait Argument {
    type Item<'a>;

    fn coerce(call: &mut Call<'_>, position: usize) -> Result<()>;
    fn items(column: &Column) -> impl Iterator<Item = Self::Item<'_>>;
}

/// A closure's result: a machine number, `bool` (UInt8), `Vec<u8>` or `String`, or a `Result` of one.
pub trait Output: Sized {
    const CAN_FAIL: bool = false;

    fn data_type() -> DataType;
    fn collect(items: impl Iterator<Item = Self>) -> Result<Column>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Argument for $type {
            type Item<'a> = $type;

            fn coerce(call: &mut Call<'_>, position: usize) -> Result<()> {
                coerce_number(call, position, DataType::number(<$type>::KIND))
            }

            fn items(column: &Column) -> impl Iterator<Item = $type> {
                column.as_slice().iter().copied()
            }
        }

        impl Output for $type {
            fn data_type() -> DataType {
                DataType::number(<$type>::KIND)
            }

            fn collect(items: impl Iterator<Item = $type>) -> Result<Column> {
                Ok(items.collect())
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

fn coerce_number(call: &mut Call<'_>, position: usize, target: DataType) -> Result<()> {
    if target.is_float() {
        call.require(position, DataType::is_number, "a number")?;
    } else {
        call.require(position, DataType::is_integer, "an integer")?;
    }
    call.cast(position, &target)
}

impl Argument for &[u8] {
    type Item<'a> = &'a [u8];

    fn coerce(call: &mut Call<'_>, position: usize) -> Result<()> {
        call.require(position, DataType::is_string, "a string").map(drop)
    }

    fn items(column: &Column) -> impl Iterator<Item = &[u8]> {
        column.as_strings().iter()
    }
}

impl Output for bool {
    fn data_type() -> DataType {
        DataType::UInt8
    }

    fn collect(items: impl Iterator<Item = bool>) -> Result<Column> {
        Ok(items.map(u8::from).collect())
    }
}

macro_rules! strings {
    ($($type:ty),*) => {$(
        impl Output for $type {
            fn data_type() -> DataType {
                DataType::String
            }

            fn collect(items: impl Iterator<Item = $type>) -> Result<Column> {
                Ok(items.collect::<StringColumn>().into())
            }
        }
    )*};
}

strings!(Vec<u8>, String);

impl<T: Output> Output for Result<T> {
    const CAN_FAIL: bool = true;

    fn data_type() -> DataType {
        T::data_type()
    }

    fn collect(items: impl Iterator<Item = Result<T>>) -> Result<Column> {
        let mut failure = None;
        let column = T::collect(items.map_while(|item| item.map_err(|error| failure = Some(error)).ok()));
        failure.map_or(column, Err)
    }
}

/// A closure with its types made data, so that one binder serves all of them.
pub struct Erased {
    coercions: Vec<Coercion>,
    result: fn() -> DataType,
    can_fail: bool,
    kernel: Kernel,
}

impl Erased {
    pub fn arity(&self) -> usize {
        self.coercions.len()
    }

    pub fn bind(&self, call: &mut Call<'_>) -> Result<Expr> {
        self.coercions.iter().enumerate().try_for_each(|(position, coerce)| coerce(call, position))?;
        let result = (self.result)();
        let is_cheap = !self.can_fail && result.is_integer() && call.types().iter().all(DataType::is_number);
        call.finish(result, if is_cheap { self.kernel.clone().cheap() } else { self.kernel.clone() })
    }
}

/// A closure of one to four [`Argument`]s that returns an [`Output`].
pub trait TypedFunction<Signature>: Sized {
    fn erase(self) -> Erased;

    /// Binds it as the whole call: for a binder that first picks among overloads or fills in optional arguments.
    fn bind(self, call: &mut Call<'_>) -> Result<Expr> {
        self.erase().bind(call)
    }
}

macro_rules! typed_function {
    ($first:ident $first_item:ident $(, $rest:ident $item:ident $position:literal)* => $pattern:pat) => {
        impl<F, R: Output, $first: Argument, $($rest: Argument),*> TypedFunction<fn($first, $($rest),*) -> R> for F
        where
            // The first bound lets the types be inferred; the second lets the closure borrow from a column.
            F: Fn($first, $($rest),*) -> R + Send + Sync + 'static,
            F: for<'a> Fn($first::Item<'a>, $($rest::Item<'a>),*) -> R,
        {
            fn erase(self) -> Erased {
                fn apply<R, $first, $($rest),*>(function: &impl Fn($first, $($rest),*) -> R, $first_item: $first, $($item: $rest),*) -> R {
                    function($first_item, $($item),*)
                }
                let kernel = Kernel::new(move |args, _| {
                    let rows = $first::items(&args[0])$(.zip($rest::items(&args[$position])))*;
                    R::collect(rows.map(|$pattern| apply::<R, $first::Item<'_>, $($rest::Item<'_>),*>(&self, $first_item, $($item),*)))
                });
                let coercions: Vec<Coercion> = vec![$first::coerce, $($rest::coerce),*];
                Erased { coercions, result: R::data_type, can_fail: R::CAN_FAIL, kernel }
            }
        }
    };
}

typed_function!(A a => a);
typed_function!(A a, B b 1 => (a, b));
typed_function!(A a, B b 1, C c 2 => ((a, b), c));
typed_function!(A a, B b 1, C c 2, D d 3 => (((a, b), c), d));
