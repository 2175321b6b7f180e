//! The code that computes a function over whole columns, and what it wants to be spared.

use std::sync::Arc;

use headrace_columns::{Column, Result};

use super::Monotonic;
use crate::Expr;

/// Runs a lambda on columns of its parameters. The second argument gives, for each of their rows, the row of the
/// block that it belongs to, from which the lambda takes the columns that it captures. The result is flat.
pub type Lambda<'a> = dyn FnMut(&[Column], &[u32]) -> Result<Column> + 'a;

/// Binds a call again, to other arguments.
type Bind = dyn Fn(Vec<Expr>) -> Result<Expr> + Send + Sync;
type PlainBody = dyn Fn(&[Column], usize) -> Result<Column> + Send + Sync;
type HigherOrderBody = dyn Fn(&mut Lambda<'_>, &[Column], usize) -> Result<Column> + Send + Sync;

#[derive(Clone)]
pub(crate) enum KernelBody {
    Plain(Arc<PlainBody>),
    HigherOrder(Arc<HigherOrderBody>),
}

/// Which rows need the later arguments of a function. The others get arbitrary values there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortCircuit {
    /// The arguments are: condition, value, condition, value, …, else.
    If,
    And,
    Or,
}

/// By default a kernel gets at least one row, in flat columns with no NULLs, and may return any encoding. It runs
/// once for constants, and once per used entry for a dictionary.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) body: KernelBody,
    pub(crate) sees_constants: bool,
    pub(crate) sees_dictionaries: bool,
    pub(crate) sees_nulls: bool,
    pub(crate) cheap: bool,
    pub(crate) speculative: bool,
    pub(crate) reads_ahead: bool,
    pub(crate) deterministic: bool,
    pub(crate) folds: bool,
    pub(crate) short_circuit: Option<ShortCircuit>,
    pub(crate) monotonic: Option<Arc<Monotonic>>,
    pub(crate) members: Option<Arc<Column>>,
    pub(crate) pieces: Option<Arc<[Vec<u8>]>>,
    /// Set for a call on a Dynamic argument, which is another call for each type of its values.
    pub(crate) by_type: Option<ByType>,
    /// Set for a call that waits for a subquery, and has no body yet.
    pub(crate) rebind: Option<Arc<Bind>>,
}

impl Kernel {
    /// The body gets the arguments and the number of rows.
    pub fn new(body: impl Fn(&[Column], usize) -> Result<Column> + Send + Sync + 'static) -> Kernel {
        Kernel::with_body(KernelBody::Plain(Arc::new(body)))
    }

    /// The call's first argument is a lambda. The body gets it, and the other arguments: flat, with their NULLs.
    pub fn higher_order(
        body: impl Fn(&mut Lambda<'_>, &[Column], usize) -> Result<Column> + Send + Sync + 'static,
    ) -> Kernel {
        Kernel::with_body(KernelBody::HigherOrder(Arc::new(body))).sees_nulls()
    }

    fn with_body(body: KernelBody) -> Kernel {
        Kernel {
            body,
            sees_constants: false,
            sees_dictionaries: false,
            sees_nulls: false,
            cheap: false,
            speculative: false,
            reads_ahead: false,
            deterministic: true,
            folds: true,
            short_circuit: None,
            monotonic: None,
            members: None,
            pieces: None,
            by_type: None,
            rebind: None,
        }
    }

    /// Constant arguments arrive as `Column::Const`, not spread over all rows. Any argument may be one, or all.
    pub fn sees_constants(self) -> Kernel {
        Kernel { sees_constants: true, ..self }
    }

    /// Dictionary columns arrive as they are: for kernels that are faster on codes than a cache of their results.
    pub fn sees_dictionaries(self) -> Kernel {
        Kernel { sees_dictionaries: true, ..self }
    }

    /// Nullable columns arrive as they are, and the kernel's result type is the call's.
    pub fn sees_nulls(self) -> Kernel {
        Kernel { sees_nulls: true, ..self }
    }

    /// It cannot fail or panic on any bits, and takes a few cycles a row. It then also runs on rows that do not
    /// need it, such as NULLs and the other branch of an `if`, which is faster than picking rows.
    pub fn cheap(self) -> Kernel {
        Kernel { cheap: true, ..self }
    }

    /// Like a cheap one, but it fails on rare values, such as those that overflow. It is first tried on all rows, and
    /// only after a failure on just those that need it.
    pub fn speculative(self) -> Kernel {
        Kernel { speculative: true, ..self }
    }

    /// It cannot fail, and is much faster on strings that lie end to end. It is then given a whole dictionary, rather than
    /// the entries that rows use.
    pub fn reads_ahead(self) -> Kernel {
        Kernel { reads_ahead: true, ..self }
    }

    /// Equal arguments may give different results, so it is never folded, cached or moved.
    pub fn nondeterministic(self) -> Kernel {
        Kernel { deterministic: false, ..self }
    }

    /// A call on constants stays a call.
    pub fn unfolded(self) -> Kernel {
        Kernel { folds: false, ..self }
    }

    /// It keeps or reverses the order of one argument, so a condition on its result can rule out granules.
    pub fn monotonic(self, monotonic: impl Into<Option<Monotonic>>) -> Kernel {
        Kernel { monotonic: monotonic.into().map(Arc::new), ..self }
    }

    /// For a test of membership: the values that it looks for, in the type of its first argument.
    pub fn with_members(self, members: Column) -> Kernel {
        Kernel { members: Some(Arc::new(members)), ..self }
    }

    /// For a test of a text: what every text that passes has in it, but for the case of ASCII letters. Spaces and
    /// punctuation in a piece stand for any of their kind, or for an end of the text.
    pub fn with_pieces(self, pieces: Option<Vec<Vec<u8>>>) -> Kernel {
        Kernel { pieces: pieces.map(Arc::from), ..self }
    }

    /// For a kernel that takes a Dynamic apart by itself: what it amounts to for each type.
    pub(crate) fn by_type(self, by_type: ByType) -> Kernel {
        Kernel { by_type: Some(by_type), ..self }
    }

    pub fn short_circuit(self, rule: ShortCircuit) -> Kernel {
        Kernel { short_circuit: Some(rule), ..self }
    }
}

/// How to bind a call on a Dynamic argument for one type of its values.
#[derive(Clone)]
pub(crate) struct ByType {
    /// The position of the Dynamic argument.
    pub position: usize,
    /// Makes the call for arguments in which that one has an ordinary type.
    pub bind: Arc<Bind>,
}

impl ByType {
    pub fn new(position: usize, bind: impl Fn(Vec<Expr>) -> Result<Expr> + Send + Sync + 'static) -> ByType {
        ByType { position, bind: Arc::new(bind) }
    }

    pub fn bind_for(&self, args: &[Expr], typed: Expr) -> Result<Expr> {
        let mut args = args.to_vec();
        args[self.position] = typed;
        (self.bind)(args)
    }
}
