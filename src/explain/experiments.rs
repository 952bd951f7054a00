//! Which variables are most worth randomising.

use itertools::Itertools;
use serde::Serialize;

use crate::discover::Discovery;
use crate::graph::Mark;

/// Randomising one variable, which settles every circle at it: a neighbour that responds is its effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Randomisation {
    /// The variable to randomise.
    pub target: String,
    /// The neighbours of which it is open whether the target causes them.
    pub watch: Vec<String>,
    /// The number of those edges that can be expected to be real.
    pub expected_circles: f64,
}

/// The experiments on one variable that settle any circle, those that settle the most first.
pub fn next_experiments(result: &Discovery) -> Vec<Randomisation> {
    let ends = result.edges.iter().filter(|edge| result.is_current(&edge.a, &edge.b)).flat_map(|edge| {
        [(&edge.a, edge.mark_a, &edge.b), (&edge.b, edge.mark_b, &edge.a)]
            .map(|(at, mark, other)| (mark == Mark::Circle).then_some((at, (other, edge.p_adjacent))))
    });
    let experiments = ends.flatten().into_group_map().into_iter().map(|(target, circles)| Randomisation {
        target: target.clone(),
        watch: circles.iter().map(|circle| circle.0.clone()).sorted().collect(),
        expected_circles: circles.iter().map(|circle| circle.1).sum(),
    });
    experiments
        .sorted_by(|x, y| y.expected_circles.total_cmp(&x.expected_circles).then(x.target.cmp(&y.target)))
        .collect()
}
