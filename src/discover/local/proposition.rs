//! What the logic reasons about.

use fixedbitset::FixedBitSet;

use crate::graph::Mark;

/// A statement about the ancestry of numbered variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Proposition {
    NotCause(usize, usize),
    Cause(usize, usize),
    CauseEither(usize, usize, usize),
}

use Proposition::{Cause, CauseEither, NotCause};

impl Proposition {
    /// What the mark at `at` says.
    pub fn of_mark(at: usize, other: usize, mark: Mark) -> Option<Self> {
        match mark {
            Mark::Tail => Some(Cause(at, other)),
            Mark::Arrow => Some(NotCause(at, other)),
            Mark::Circle => None,
        }
    }

    pub fn opposite(self) -> Option<Self> {
        match self {
            Cause(a, b) => Some(NotCause(a, b)),
            NotCause(a, b) => Some(Cause(a, b)),
            CauseEither(..) => None,
        }
    }

    /// Whether it is true of a graph whose variables have these ancestors.
    pub fn holds(self, ancestors: &[FixedBitSet]) -> bool {
        match self {
            Cause(a, b) => ancestors[b][a],
            NotCause(a, b) => !ancestors[b][a],
            CauseEither(z, a, b) => ancestors[a][z] || ancestors[b][z],
        }
    }
}
