//! Markov equivalence classes of DAGs.

use super::dag::SmallDag;
use super::separation::{CiQuery, QuerySet};

/// The DAGs that have the same d-separations as a given one.
#[derive(Clone, Debug)]
pub(crate) struct DagClass {
    /// The member that the class was built from.
    pub dag: SmallDag,
    /// All members, `dag` first.
    pub members: Vec<SmallDag>,
    pub separations: QuerySet,
    /// The arrows that all members share.
    compelled: SmallDag,
}

impl SmallDag {
    /// The DAGs with the same d-separations, this one first.
    pub fn equivalents(self) -> Vec<SmallDag> {
        DagClass::of(self).members
    }
}

impl DagClass {
    /// Reversing covered edges, whose ends have the same other parents, reaches every member and no other DAG.
    pub fn of(dag: SmallDag) -> Self {
        let mut members = vec![dag];
        let mut compelled = dag;
        let mut visited = 0;
        while let Some(&member) = members.get(visited) {
            let is_covered = |&(a, b): &(u8, u8)| member.parents_of(a).with(a) == member.parents_of(b);
            for (a, b) in member.edges().filter(is_covered) {
                compelled = compelled.without_edge(a, b);
                let reversed = member.without_edge(a, b).with_edge(b, a);
                members.extend(reversed.filter(|reversed| !members.contains(reversed)));
            }
            visited += 1;
        }
        Self { dag, members, separations: dag.separations(), compelled }
    }

    /// Whether every member has this arrow. These are also the arrowheads of the class's PAG.
    pub fn is_compelled(&self, from: u8, to: u8) -> bool {
        self.compelled.has_arrow(from, to)
    }

    pub fn separates(&self, query: CiQuery) -> bool {
        self.separations.contains(query)
    }
}
