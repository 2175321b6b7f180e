//! The one error type. A user's mistake has its ClickHouse code; a bug in the engine is `LOGICAL_ERROR`.

use std::fmt;

use crate::codes::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A range of bytes in the SQL text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// Boxed, so that a `Result` stays a word wide on the hot path.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: &'static ErrorCode,
    message: String,
    span: Option<Span>,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(code: &'static ErrorCode, message: fmt::Arguments<'_>) -> Error {
        Error(Box::new(Details { code, message: message.to_string(), span: None }))
    }

    pub fn code(&self) -> &'static ErrorCode {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// Points at the SQL text, unless the error already points at something more exact.
    pub fn at(mut self, span: Span) -> Error {
        self.0.span.get_or_insert(span);
        self
    }

    /// Drops a position that lies in another text than the user's statement, such as a view's definition.
    pub fn without_span(mut self) -> Error {
        self.0.span = None;
        self
    }

    /// Adds where it happened, as in `Cannot parse 'x' (row 3, column a)`.
    pub fn context(mut self, context: impl fmt::Display) -> Error {
        self.0.message = format!("{} ({context})", self.0.message);
        self
    }

    /// Adds a "did you mean" with the candidate closest to the name, if any is close.
    pub fn suggest<'a>(mut self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Error {
        if let Some(best) = closest(name, &mut candidates.into_iter()) {
            self.0.message = format!("{}. Did you mean {best}?", self.0.message);
        }
        self
    }
}

fn closest<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = name.to_lowercase();
    let most_edits = name.len().div_ceil(3).min(4);
    candidates
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= most_edits)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= most_edits && edits < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.0.message, self.0.code.name)
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`]: `error!(UNKNOWN_TABLE, "There is no table {name}")`.
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::codes::$code, format_args!($($message)+))
    };
}

/// Returns an [`error!`].
#[macro_export]
macro_rules! bail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error!($code, $($message)+))
    };
}
