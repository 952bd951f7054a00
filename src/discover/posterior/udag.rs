//! What the lemmas read from an optimal uDAG over all variables.
//!
//! The audited table stops at five variables. These two readings need no table, and the test checks that they never
//! say more than it does. That they are sound for more variables is not established.

use fixedbitset::FixedBitSet;

use crate::graph::{CausalGraph, Mark, Pag, reach};

/// A DAG's class. Its PAG has an arrowhead wherever the class has a compelled arrow.
pub struct OptimalDag(Pag);

impl OptimalDag {
    pub fn new(dag: &CausalGraph) -> Self {
        Self(dag.to_mag().to_pag())
    }

    /// Lemma 5: a variable causes none to which every path runs against a compelled arrow. These are the rest.
    pub fn possible_effects(&self, cause: usize) -> FixedBitSet {
        self.0.possible_descendants([cause])
    }

    /// The variables that it is shown to cause, and itself.
    pub fn effects(&self, cause: usize) -> FixedBitSet {
        let onward = |a: usize| self.around(a).filter(move |&b| self.is_cause(a, b));
        reach(self.0.node_count(), [cause], onward)
    }

    /// Lemma 4b: in c -> a -> b with c and b apart, a causes one of them, and by Lemma 5 not c. A detour from a to b
    /// would leave their dependence uncertified (Lemma 6a), since the edge may only stand in for a hidden cause.
    fn is_cause(&self, a: usize, b: usize) -> bool {
        self.is_compelled(a, b)
            && self.around(a).any(|c| self.is_compelled(c, a) && !self.0.adjacent(c, b))
            && !self.around(a).any(|t| self.is_compelled(a, t) && self.is_compelled(t, b))
    }

    fn is_compelled(&self, from: usize, to: usize) -> bool {
        self.0.marks(from, to).is_some_and(|marks| marks.1 == Mark::Arrow)
    }

    fn around(&self, v: usize) -> impl Iterator<Item = usize> {
        self.0.neighbours(v).iter().map(|edge| edge.node)
    }
}

#[cfg(test)]
mod tests {
    use bccd_rules::{Statement, classes};
    use itertools::iproduct;

    use super::*;

    #[test]
    fn it_reads_nothing_that_the_audited_table_lacks() {
        let (mut read, mut valid) = (0, 0);
        for class in classes(5) {
            let arrows = iproduct!(0..5, 0..5).filter(|&(a, b)| class.dag.parents(b) >> a & 1 == 1);
            let dag = OptimalDag::new(&CausalGraph::dag(5, arrows).unwrap());
            for (a, b) in iproduct!(0..5u8, 0..5u8).filter(|(a, b)| a != b) {
                let is_possible = dag.possible_effects(a.into())[b.into()];
                assert_eq!(is_possible, !class.statements.contains(Statement::NotCause(a, b)));
                let (is_read, is_valid) =
                    (dag.effects(a.into())[b.into()], class.statements.contains(Statement::Cause(a, b)));
                assert!(is_valid || !is_read, "{a} and {b} in {:?}", class.dag);
                (read, valid) = (read + u32::from(is_read), valid + u32::from(is_valid));
            }
        }
        // The causes that it leaves unread have a detour, or need a longer proof.
        assert_eq!((read, valid), (7040, 16_960));
    }
}
