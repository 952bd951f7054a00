//! The names of the rules that build the table.

use strum::EnumMessage;

/// The reason for one step of a derivation. Each variant's doc is its [`description`](Self::description).
///
/// `SinglePath`, `SafeEdge` and `Chain` conclude dependences. The others conclude statements.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
pub enum Rule {
    /// a single open path cannot be cancelled by another, so its ends are dependent
    #[strum(serialize = "lemma 4")]
    SinglePath,
    /// an edge is a real dependence unless a triangle on it may stand in for a hidden cause
    #[strum(serialize = "lemma 6a")]
    SafeEdge,
    /// two dependences join up at a variable that separates their other ends
    #[strum(serialize = "corollary 4e")]
    Chain,
    /// variables that some set separates have no edge between them
    #[strum(serialize = "lemma 3")]
    Separation,
    /// no cause runs against a compelled arrow, which is one that all equivalent DAGs share
    #[strum(serialize = "lemma 5")]
    NoDirectedPath,
    /// each member of a minimal separating set causes one of the separated pair
    #[strum(serialize = "lemma 4b")]
    MinimalSeparator,
    /// a member that a separating set needs causes one of the pair, unless it only causes another member
    #[strum(serialize = "needed member")]
    NeededMember,
    /// when one of two alternatives is ruled out, the other holds
    #[strum(serialize = "elimination")]
    Elimination,
    /// a cause of a cause is a cause, and nothing causes itself
    #[strum(serialize = "substitution")]
    Substitution,
    /// a cause of one variable is a cause of that one or any other
    #[strum(serialize = "weakening")]
    Weakening,
    /// no lemma gives it, but it holds in every MAG for which the DAG is optimal
    #[strum(serialize = "enumeration")]
    Enumeration,
}

impl Rule {
    /// A short, stable name, such as "lemma 5".
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The rule in plain words.
    pub fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}
