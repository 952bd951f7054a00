//! Stages 1 and 2 with an oracle in place of the data.

use bccd_rules::{SmallDag, optimal_udags};
use itertools::Itertools;
use proptest::prelude::*;

use super::posterior::{LocalModel, Posterior};
use super::*;
use crate::discover::testing::{random_graph, seeded};
use crate::graph::CausalGraph;
use crate::progress::Watch;

/// Gives each set one of its true optimal uDAGs.
struct Oracle {
    truth: CausalGraph,
    choice: usize,
}

impl LocalModel for Oracle {
    fn variables(&self) -> usize {
        self.truth.node_count()
    }

    fn edge_odds(&self, x: usize, y: usize, given: &[usize]) -> f64 {
        if self.truth.separated(x, y, given) { -50.0 } else { 50.0 }
    }

    fn posterior(&self, set: &[usize]) -> Posterior {
        let separated = |x: usize, y: usize, given: u8| {
            let given = (0..set.len()).filter(|at| given >> at & 1 == 1).map(|at| set[at]).collect_vec();
            self.truth.separated(set[x], set[y], &given)
        };
        let optimal = optimal_udags(set.len(), separated, SmallDag::edge_count);
        Posterior([(optimal[self.choice % optimal.len()], 1.0)].into_iter().collect())
    }
}

#[test]
fn with_true_optimal_udags_every_statement_is_true() {
    let counts = std::cell::Cell::new((0, 0));
    proptest!(seeded(100), |(seed: u64, choice: usize)| {
        let oracle = Oracle { truth: random_graph(9, 0.22, 0.08, seed), choice };
        let watch = Watch::new(None);
        let skeleton = Skeleton::search(&oracle, None, &watch);
        prop_assert!(oracle.truth.to_mag().edges().all(|(a, b, ..)| skeleton.adjacent(a, b)));
        let mut logic = Logic::rank(supported(&oracle, &skeleton, &watch), &skeleton, None);
        for (a, b) in (0..9).cartesian_product(0..9).filter(|(a, b)| a != b) {
            logic.decide(a, b);
        }
        let ancestors = oracle.truth.ancestor_sets();
        for step in &logic.steps {
            let holds = step.proposition.holds(&ancestors);
            prop_assert!(holds && step.lost_to.is_empty(), "{:?}", step.proposition);
        }
        let deduced = logic.steps.iter().filter(|step| matches!(step.warrant, Warrant::Deduced(..))).count();
        counts.set((counts.get().0 + logic.steps.len() - deduced, counts.get().1 + deduced));
    });
    let (scored, deduced) = counts.get();
    assert!(
        scored > 500 && deduced > 200,
        "only {scored} scored and {deduced} deduced statements were checked"
    );
}
