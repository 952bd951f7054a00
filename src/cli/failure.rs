//! Why a command stops, in the words of the command line.

use std::fmt::Display;

use super::dialect::Flags;
use crate::remedy::Problem;
use crate::report::Dialect;

/// The message, with any help on a line of its own.
pub struct Refusal(pub String);

pub type Result<T = ()> = std::result::Result<T, Refusal>;

impl<P: Problem> From<P> for Refusal {
    fn from(problem: P) -> Self {
        Self(match <dyn Dialect>::advice(&Flags, &problem.remedies()) {
            Some(advice) => format!("{problem}\nhelp: {advice}"),
            None => problem.to_string(),
        })
    }
}

impl Refusal {
    /// Puts the place of the fault before its message.
    pub fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Fails with this message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}

pub(super) use ensure;
