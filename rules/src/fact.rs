//! What lemmas conclude, and what they conclude it from.

use derive_more::{BitAnd, BitOr, BitXor};

use crate::graph::{CiQuery, Path, QuerySet, SmallDag};
use crate::statement::{Statement, StatementSet};

/// Something established about the true MAG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// The set does not m-separate the pair.
    Dependent(CiQuery),
    /// The statement is true.
    Holds(Statement),
}

/// One ground for a conclusion: an earlier fact, or something that can be seen in the DAG.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premise {
    /// A fact derived earlier.
    Known(Fact),
    /// The set d-separates the pair in the DAG.
    Separated(CiQuery),
    /// In this member of the class, the path is the only one that the query leaves open.
    OnlyOpenPath(SmallDag, Path, CiQuery),
    /// The pair is adjacent, and every triangle on that edge passes the test of Lemma 6a.
    SafeEdge(CiQuery),
    /// Every path from the first node to the second runs against a compelled arrow.
    NoPotentiallyDirectedPath(u8, u8),
}

impl Premise {
    pub(crate) fn dependent(query: CiQuery) -> Self {
        Self::Known(Fact::Dependent(query))
    }

    pub(crate) fn holds(statement: Statement) -> Self {
        Self::Known(Fact::Holds(statement))
    }
}

/// One application of a lemma.
#[derive(Clone, Debug)]
pub(crate) struct Inference {
    pub conclusion: Fact,
    pub premises: Vec<Premise>,
}

impl Inference {
    pub fn dependent(query: CiQuery, premises: impl IntoIterator<Item = Premise>) -> Self {
        Self { conclusion: Fact::Dependent(query), premises: premises.into_iter().collect() }
    }

    pub fn holds(statement: Statement, premises: impl IntoIterator<Item = Premise>) -> Self {
        Self { conclusion: Fact::Holds(statement), premises: premises.into_iter().collect() }
    }
}

/// A set of facts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BitAnd, BitOr, BitXor)]
pub(crate) struct Facts {
    pub dependences: QuerySet,
    pub statements: StatementSet,
}

impl Facts {
    pub fn dependences(queries: impl IntoIterator<Item = CiQuery>) -> Self {
        Self { dependences: queries.into_iter().collect(), ..Self::default() }
    }

    pub fn contains(&self, fact: Fact) -> bool {
        (*self | fact.into()) == *self
    }

    pub fn dependent(&self, query: CiQuery) -> bool {
        self.dependences.contains(query)
    }

    pub fn holds(&self, statement: Statement) -> bool {
        self.statements.contains(statement)
    }

    pub fn iter(&self) -> impl Iterator<Item = Fact> + use<> {
        self.dependences.iter().map(Fact::Dependent).chain(self.statements.iter().map(Fact::Holds))
    }
}

impl From<Fact> for Facts {
    fn from(fact: Fact) -> Self {
        match fact {
            Fact::Dependent(query) => Self::dependences([query]),
            Fact::Holds(holds) => Self { statements: [holds].into_iter().collect(), ..Self::default() },
        }
    }
}

impl FromIterator<Fact> for Facts {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        facts.into_iter().fold(Self::default(), |set, fact| set | fact.into())
    }
}

/// The conclusions, without their reasons.
impl From<Vec<Inference>> for Facts {
    fn from(inferences: Vec<Inference>) -> Self {
        inferences.into_iter().map(|inference| inference.conclusion).collect()
    }
}
