//! A line of the info log, in the form that libraries such as three.js take apart.

use std::fmt;

use crate::token::Token;

/// What is wrong, and at which token.
#[derive(Debug)]
pub(crate) struct Error(Box<(Token, String)>);

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The result of a rule that does not know where in the source it was applied.
pub(crate) type Checked<T> = std::result::Result<T, String>;

impl Token {
    pub(crate) fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error(Box::new((self.clone(), message.into()))))
    }

    /// Lays a broken rule at this token's door.
    pub(crate) fn blame<T>(&self, checked: Checked<T>) -> Result<T> {
        checked.or_else(|message| self.error(message))
    }

    pub(crate) fn forbid(&self, broken: bool, message: &str) -> Result<()> {
        if broken { self.error(message) } else { Ok(()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Token { line, text, .. }, message) = &*self.0;
        writeln!(f, "ERROR: 0:{line}: '{text}' : {message}")
    }
}
