//! What lemmas conclude, and what they conclude it from.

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts {
    pub dependences: QuerySet,
    pub statements: StatementSet,
}

impl Facts {
    pub fn contains(&self, fact: Fact) -> bool {
        match fact {
            Fact::Dependent(query) => self.dependent(query),
            Fact::Holds(statement) => self.holds(statement),
        }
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

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            dependences: self.dependences.union(other.dependences),
            statements: StatementSet(self.statements.0 | other.statements.0),
        }
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self {
            dependences: self.dependences.difference(other.dependences),
            statements: StatementSet(self.statements.0 & !other.statements.0),
        }
    }

    pub fn insert(&mut self, fact: Fact) {
        match fact {
            Fact::Dependent(query) => self.dependences.insert(query),
            Fact::Holds(statement) => self.statements.insert(statement),
        }
    }
}

impl FromIterator<Fact> for Facts {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut set = Self::default();
        facts.into_iter().for_each(|fact| set.insert(fact));
        set
    }
}

/// The conclusions, without their reasons.
impl From<Vec<Inference>> for Facts {
    fn from(inferences: Vec<Inference>) -> Self {
        inferences.into_iter().map(|inference| inference.conclusion).collect()
    }
}
