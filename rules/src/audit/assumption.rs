//! What a lemma may assume of the scored DAG G and the true MAG M.

use super::universe::{Candidate, MagClass};
use crate::graph::SmallDag;

/// The relations between G and M, weakest first. Each implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    /// U: every separation in G holds in M.
    Udag,
    /// Min: U, and deleting any edge of G breaks U.
    Minimal,
    /// CMin: every DAG equivalent to G is Min.
    ClassMinimal,
    /// Opt: no uDAG of M has fewer parameters, for some choice of 2 to 5 levels for each variable.
    Optimal,
}

impl Assumption {
    /// The short name: "U", "Min", "CMin" or "Opt".
    pub fn name(self) -> &'static str {
        match self {
            Assumption::Udag => "U",
            Assumption::Minimal => "Min",
            Assumption::ClassMinimal => "CMin",
            Assumption::Optimal => "Opt",
        }
    }

    /// The assumption in plain words.
    pub fn description(self) -> &'static str {
        match self {
            Assumption::Udag => "every independence that the DAG claims is true",
            Assumption::Minimal => "U, and deleting any edge breaks U",
            Assumption::ClassMinimal => "every equivalent DAG is Min",
            Assumption::Optimal => {
                "U with the fewest parameters, for some choice of 2 to 5 levels a variable"
            }
        }
    }

    /// Whether the assumption holds between one member of a DAG class and a MAG class.
    pub(super) fn admits(self, candidate: &Candidate, member: usize, mag: &MagClass) -> bool {
        match self {
            Assumption::Udag => candidate.is_udag(mag),
            Assumption::Minimal => candidate.is_minimal(member, mag),
            Assumption::ClassMinimal => candidate.is_class_minimal(mag),
            Assumption::Optimal => {
                candidate.is_class_minimal(mag) && is_cheapest_somewhere(candidate.class.dag, mag)
            }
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
pub(super) fn level_choices(nodes: usize) -> impl Iterator<Item = Vec<u64>> {
    (0..1 << (2 * nodes)).map(move |code: u64| (0..nodes).map(|v| 2 + (code >> (2 * v) & 3)).collect())
}
