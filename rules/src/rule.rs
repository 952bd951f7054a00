//! The names of the rules that build the table.

/// The reason for one step of a derivation.
///
/// `SinglePath`, `SafeEdge` and `Chain` conclude dependences. The others conclude statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    /// Lemma 4, in any DAG of the class (Lemma 5a).
    SinglePath,
    /// Lemma 6a, repaired.
    SafeEdge,
    /// Corollary 4e, repaired.
    Chain,
    /// The first half of Lemma 3, which Corollary 3a restates.
    Separation,
    /// Lemma 5.
    NoDirectedPath,
    /// Lemma 4b.
    MinimalSeparator,
    /// Lemma 4b for one member of a separator. It is not in the paper.
    NeededMember,
    /// Closure: drop an alternative that is ruled out.
    Elimination,
    /// Closure: transitivity and acyclicity, also inside alternatives.
    Substitution,
    /// Closure: add an alternative.
    Weakening,
    /// No rule reaches the statement, but it holds in every admissible MAG.
    Enumeration,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Rule; 11] = [
        Rule::SinglePath,
        Rule::SafeEdge,
        Rule::Chain,
        Rule::Separation,
        Rule::NoDirectedPath,
        Rule::MinimalSeparator,
        Rule::NeededMember,
        Rule::Elimination,
        Rule::Substitution,
        Rule::Weakening,
        Rule::Enumeration,
    ];

    /// A short, stable name, such as "lemma 5".
    pub fn name(self) -> &'static str {
        match self {
            Rule::SinglePath => "lemma 4",
            Rule::SafeEdge => "lemma 6a",
            Rule::Chain => "corollary 4e",
            Rule::Separation => "lemma 3",
            Rule::NoDirectedPath => "lemma 5",
            Rule::MinimalSeparator => "lemma 4b",
            Rule::NeededMember => "needed member",
            Rule::Elimination => "elimination",
            Rule::Substitution => "substitution",
            Rule::Weakening => "weakening",
            Rule::Enumeration => "enumeration",
        }
    }

    /// The rule in plain words.
    pub fn description(self) -> &'static str {
        match self {
            Rule::SinglePath => {
                "a single open path cannot be cancelled by another, so its ends are dependent"
            }
            Rule::SafeEdge => {
                "an edge is a real dependence unless a triangle on it may stand in for a hidden cause"
            }
            Rule::Chain => "two dependences join up at a variable that separates their other ends",
            Rule::Separation => "variables that some set separates have no edge between them",
            Rule::NoDirectedPath => {
                "no cause runs against a compelled arrow, which is one that all equivalent DAGs share"
            }
            Rule::MinimalSeparator => {
                "each member of a minimal separating set causes one of the separated pair"
            }
            Rule::NeededMember => {
                "a member that a separating set needs causes one of the pair, unless it only causes another member"
            }
            Rule::Elimination => "when one of two alternatives is ruled out, the other holds",
            Rule::Substitution => "a cause of a cause is a cause, and nothing causes itself",
            Rule::Weakening => "a cause of one variable is a cause of that one or any other",
            Rule::Enumeration => "no lemma gives it, but it holds in every MAG for which the DAG is optimal",
        }
    }
}
