//! What a lemma may assume of the scored DAG G and the true MAG M.

use serde::{Deserialize, Serialize};

use super::universe::{Candidate, MagClass};
use crate::graph::SmallDag;

/// The relations between G and M, weakest first. Each implies those before it, and its doc is its message.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
)]
pub enum Assumption {
    /// every independence that the DAG claims is true
    #[default]
    U,
    /// U, and deleting any edge breaks U
    Min,
    /// every equivalent DAG is Min
    CMin,
    /// U with the fewest parameters, for some choice of 2 to 5 levels a variable
    Opt,
}

impl Assumption {
    /// Whether the assumption holds between one member of a DAG class and a MAG class.
    pub(super) fn admits(self, candidate: &Candidate, member: usize, mag: &MagClass) -> bool {
        match self {
            Self::U => candidate.is_udag(mag),
            Self::Min => candidate.is_minimal(member, mag),
            Self::CMin => candidate.is_class_minimal(mag),
            Self::Opt => candidate.is_class_minimal(mag) && is_cheapest_somewhere(candidate.class.dag, mag),
        }
    }
}

fn is_cheapest_somewhere(dag: SmallDag, mag: &MagClass) -> bool {
    let rivals = mag.udags();
    level_choices(dag.len()).any(|levels| {
        let parameters = dag.parameters(&levels);
        rivals.iter().all(|rival| parameters <= rival.parameters(&levels))
    })
}

/// Every way to give each node 2 to 5 levels.
fn level_choices(nodes: usize) -> impl Iterator<Item = Vec<u64>> {
    (0..1 << (2 * nodes)).map(move |code: u64| (0..nodes).map(|v| 2 + (code >> (2 * v) & 3)).collect())
}
