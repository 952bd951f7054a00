//! Pieces of knowledge in words.

use derive_more::Display;
use itertools::Itertools;

/// The pieces of knowledge that a conclusion rests on. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
#[display("{}", _0.iter().map(|(piece, _)| piece).format(", and "))]
pub struct Pieces(pub(super) Vec<Cited>);

impl Pieces {
    /// A line for each, with its place in the file.
    pub(super) fn cited(&self) -> String {
        let place = |line: &Option<usize>| line.map(|line| format!(" (line {line})")).unwrap_or_default();
        self.0.iter().map(|(piece, line)| format!("\n  {piece}{}", place(line))).collect()
    }
}

/// A piece with its line in the file.
pub(super) type Cited = (Piece, Option<usize>);

/// What is stated about a cause and an effect.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub(super) enum Piece {
    #[display("{_0} causes {_1}")]
    Path(String, String),
    #[display("{_0} directly causes {_1}")]
    Arrow(String, String),
    #[display("{_0} does not cause {_1}")]
    NoPath(String, String),
    #[display("{_0} does not directly cause {_1}")]
    NoArrow(String, String),
    #[display("nothing causes {_1}")]
    NoCauses(String, String),
    #[display("{_0} causes nothing")]
    NoEffects(String, String),
    #[display("{_1} is randomised")]
    Randomised(String, String),
    #[display("{_0} and {_1} share no hidden cause")]
    NoHiddenCause(String, String),
    #[display("{_0} and {_1} are not adjacent")]
    NotAdjacent(String, String),
    #[display("{_0} is in a later tier than {_1}")]
    LaterTier(String, String),
    #[display("{_0} and {_1} are in one starred tier")]
    StarredTier(String, String),
    #[display("{_0} may directly cause only the next tier, not {_1}")]
    NextTierOnly(String, String),
    #[display("{_0} is in tier {_1}")]
    InTier(String, u32),
}
