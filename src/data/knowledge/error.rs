//! Why background knowledge cannot be used.

use super::notes::Pieces;
use crate::data::UnknownNames;
use crate::data::names::quote;
use crate::remedy::Problem;

const CONTRADICTION: &str = "the knowledge contradicts itself";
const REMOVE: &str = "remove one of these:";
const SHORTEN: &str = "state it more briefly, with tiers";

/// Why background knowledge cannot be used. Every remedy lies in the knowledge itself.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", file.as_deref().unwrap_or("background knowledge"))]
pub struct KnowledgeError {
    /// The knowledge file, if there is one.
    pub file: Option<String>,
    /// What is wrong.
    pub fault: KnowledgeFault,
}

impl Problem for KnowledgeError {}

/// What can be wrong with background knowledge. A contradiction comes with the pieces that make it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum KnowledgeFault {
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: KnowledgeSyntax },
    #[error("{0}")]
    Unknown(UnknownNames),
    #[error("{CONTRADICTION}: {0} is in two tiers; keep one{cited}", cited = .1.cited())]
    TwoTiers(String, Pieces),
    #[error("{CONTRADICTION}: it requires the cycle {}; {REMOVE}{}", .0.join(" -> "), .1.cited())]
    Cycle(Vec<String>, Pieces),
    #[error("{CONTRADICTION}: {} is both required and forbidden; {REMOVE}{}", .0.join(" -> "), .1.cited())]
    Clash(Vec<String>, Pieces),
    #[error(
        "{CONTRADICTION}: {cause} must cause {effect} through other columns, and the rest of it leaves none for \
         that; {REMOVE}{}", pieces.cited()
    )]
    NoMediator { cause: String, effect: String, pieces: Pieces },
    #[error("the knowledge holds too many wildcards; {SHORTEN}")]
    ManyWildcards,
    #[error("the knowledge requires over {0} pairs; {SHORTEN}")]
    ManyPairs(usize),
    #[error("too many paths are required whose direct arrows are forbidden; {SHORTEN}")]
    ManyMediators,
}

/// What can be wrong with a line of a knowledge file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum KnowledgeSyntax {
    #[error("{} is no section; did you mean {near}?", quote(word))]
    NoSection { word: String, near: String },
    #[error("expected a tier's number and then its names, as in `2 dose weight`")]
    NoTier,
    #[error("expected two names, a cause and its effect; put a name with spaces in quotes")]
    NoPair,
    #[error(
        "expected `A causes B`, `A does not cause B`, `nothing causes A`, `A is randomised`, `A and B share no hidden \
         cause`, `A and B are not adjacent` or the heading of a section, such as addtemporal"
    )]
    NoSentence,
    #[error("a group takes two lines, causes and then effects; this one has no second line")]
    HalfGroup,
    #[error("write one sentence a line, and put a name that holds the word \"cause\" in quotes")]
    SeveralVerbs,
    #[error("\"nothing\" goes only in `nothing causes A` and `A causes nothing`")]
    StrayNothing,
    #[error("a name is missing from the sentence")]
    NoName,
    #[error("expected two names, as in `A and B`; `A and *` speaks of A and every other column")]
    NoPartner,
    #[error("a quote is opened and never closed")]
    OpenQuote,
}
