//! The one error type. A caller can act on the kind, and a person on the message.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// A short snake_case word, such as `file` or `collinear`.
    pub kind: &'static str,
    /// The cause, the count and the next step.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The job was cancelled before it finished.
    pub fn interrupted() -> Self {
        Self::new("interrupt", "Interrupted.")
    }

    /// A broken promise between two parts of epiprism, never the user's fault.
    pub fn internal(what: impl fmt::Display) -> Self {
        Self::new("internal", format!("A fault in epiprism: {what}. Please report it."))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
