//! Background knowledge: what the user states by name, and the constraints that follow for the variables.

mod closure;
mod grounds;
mod orientation;
mod parse;
mod witness;
mod write;

use std::path::Path;

use fixedbitset::FixedBitSet;

use super::{SetAside, UnknownNames};
use crate::remedy::Problem;
pub use grounds::Grounds;
pub use orientation::{MagSearch, find_mag, shared_marks};

/// The largest knowledge file.
const MAX_MEGABYTES: u64 = 32;

/// What is known about the variables before the data are seen, by their names.
///
/// A `*` in a name matches any characters, unless a variable has exactly that name.
///
/// ```
/// use bccd::data::Knowledge;
///
/// let names = ["age", "dose", "lab"].map(String::from);
/// let knowledge = Knowledge::default().nothing_causes("age").causes("dose", "lab");
/// let constraints = knowledge.resolve(&names, &[])?;
/// assert!(constraints.non_ancestors[0].contains(2));
/// assert_eq!(constraints.required_ancestry, [(1, 2)]);
/// # Ok::<(), bccd::data::KnowledgeError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    tiers: Vec<Tier<Name>>,
    claims: Vec<Claim<Name>>,
    file: Option<String>,
}

/// A name as the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Name {
    /// In quotes, so that a `*` is only a character.
    Quoted(String),
    Bare(String),
}

/// Variables that nothing in a later tier causes.
#[derive(Clone, Debug)]
struct Tier<V> {
    number: u32,
    members: Vec<V>,
    /// No arrow joins two members.
    starred: bool,
    /// No arrow from a member skips the next tier.
    next_only: bool,
    line: Option<usize>,
}

/// A relation that holds from each of `causes` to each of `effects`. `None` stands for every variable.
#[derive(Clone, Debug)]
struct Claim<V> {
    relation: Relation,
    causes: Option<Vec<V>>,
    effects: Option<Vec<V>>,
    line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Relation {
    Path,
    NoPath,
    Arrow,
    NoArrow,
}

impl Relation {
    fn is_required(self) -> bool {
        matches!(self, Self::Path | Self::Arrow)
    }
}

impl Knowledge {
    /// Parses Tetrad's knowledge file, in which any line may also be a sentence such as `A causes B`.
    pub fn parse(text: &str) -> Result<Self, KnowledgeError> {
        parse::parse(text).map_err(|fault| KnowledgeError { file: None, fault })
    }

    /// Reads a knowledge file.
    pub fn read(path: &Path) -> Result<Self, KnowledgeError> {
        let file = Some(path.display().to_string());
        let text = crate::file::read_text(path, MAX_MEGABYTES).map_err(KnowledgeFault::Io);
        match text.and_then(|text| parse::parse(&text)) {
            Ok(knowledge) => Ok(Self { file, ..knowledge }),
            Err(fault) => Err(KnowledgeError { file, fault }),
        }
    }

    /// Whether nothing is stated.
    pub fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.tiers.iter().all(|tier| tier.members.is_empty())
    }

    /// Adds a tier after all the others: its members cause nothing in an earlier one.
    pub fn tier(self, members: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with_tier(members, false)
    }

    /// Adds a tier in which, besides, no member is a direct cause of another.
    pub fn starred_tier(self, members: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with_tier(members, true)
    }

    /// Requires a directed path from `cause` to `effect`.
    pub fn causes(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::Path, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids every directed path from `cause` to `effect`.
    pub fn does_not_cause(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids every directed path from another variable to `effect`.
    pub fn nothing_causes(self, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, None, Some(effect.into()))
    }

    /// Forbids every directed path from `cause` to another variable.
    pub fn causes_nothing(self, cause: impl Into<String>) -> Self {
        self.with_claim(Relation::NoPath, Some(cause.into()), None)
    }

    /// Requires the arrow from `cause` to `effect`.
    pub fn require_direct(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::Arrow, Some(cause.into()), Some(effect.into()))
    }

    /// Forbids the arrow from `cause` to `effect`, but no longer path.
    pub fn forbid_direct(self, cause: impl Into<String>, effect: impl Into<String>) -> Self {
        self.with_claim(Relation::NoArrow, Some(cause.into()), Some(effect.into()))
    }

    /// Checks the knowledge against the variables, and numbers them in the order of `names`.
    ///
    /// The knowledge may also speak of columns that were set aside; what follows through them is kept.
    pub fn resolve(&self, names: &[String], set_aside: &[SetAside]) -> Result<Constraints, KnowledgeError> {
        closure::constraints(&self.grounds(names, set_aside)?).map_err(|fault| self.error(fault))
    }

    /// Matches the names as [`resolve`](Self::resolve) does, to put the knowledge about any pair in words.
    pub fn grounds(&self, names: &[String], set_aside: &[SetAside]) -> Result<Grounds, KnowledgeError> {
        Grounds::new(self, names, set_aside).map_err(|fault| self.error(fault))
    }

    /// A knowledge file, sorted and free of wildcards, that resolves as this knowledge does for the same
    /// `names` and `set_aside`, whatever their order.
    pub fn to_text(&self, names: &[String], set_aside: &[SetAside]) -> Result<String, KnowledgeError> {
        Ok(write::canonical(&self.grounds(names, set_aside)?))
    }

    fn with_tier(mut self, members: impl IntoIterator<Item = impl Into<String>>, starred: bool) -> Self {
        let number = self.tiers.iter().map(|tier| tier.number).max().map_or(1, |last| last.saturating_add(1));
        let members = members.into_iter().map(|name| Name::Bare(name.into())).collect();
        self.tiers.push(Tier { number, members, starred, next_only: false, line: None });
        self
    }

    fn with_claim(mut self, relation: Relation, cause: Option<String>, effect: Option<String>) -> Self {
        let side = |name: Option<String>| name.map(|name| vec![Name::Bare(name)]);
        self.claims.push(Claim { relation, causes: side(cause), effects: side(effect), line: None });
        self
    }

    fn error(&self, fault: KnowledgeFault) -> KnowledgeError {
        KnowledgeError { file: self.file.clone(), fault }
    }
}

/// Why background knowledge cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", file.as_deref().unwrap_or("background knowledge"))]
pub struct KnowledgeError {
    /// The knowledge file, if there is one.
    pub file: Option<String>,
    /// What is wrong.
    pub fault: KnowledgeFault,
}

impl Problem for KnowledgeError {}

/// What can be wrong with background knowledge.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KnowledgeFault {
    /// The file cannot be read.
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    /// A line cannot be understood.
    #[error("line {line}: {problem}")]
    Syntax {
        /// The line, counted from 1.
        line: usize,
        /// What was expected there.
        problem: String,
    },
    /// Some names or wildcards match no column.
    #[error("{0}")]
    Unknown(UnknownNames),
    /// No graph obeys the knowledge; the text shows why.
    #[error("the knowledge contradicts itself: {0}")]
    Contradiction(String),
    /// The knowledge is past a limit.
    #[error("{0}; state it more briefly, with tiers")]
    TooLarge(String),
}

/// Consistent background knowledge about the variables `0..n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraints {
    /// For each variable, those that may not be its ancestors. Closed under the required relations:
    /// if a causes b and a may not cause c, then b may not either.
    pub non_ancestors: Vec<FixedBitSet>,
    /// For each variable, those that may not be its direct causes, the non-ancestors included.
    pub non_parents: Vec<FixedBitSet>,
    /// The pairs (cause, effect) that a directed path must join, the required arrows included.
    pub required_ancestry: Vec<(usize, usize)>,
    /// The pairs (cause, effect) that an arrow must join.
    pub required_arrows: Vec<(usize, usize)>,
    /// The arrows of one DAG that obeys all of the above.
    pub witness: Vec<(usize, usize)>,
}
