//! From the sums of products of one complete table to its score, through fitted mechanisms if it needs them.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::posterior::{Dag, OrderSearch};
use crate::data::Constraints;
use crate::progress::Steps;
use crate::score::{ARROW_LOG_ODDS, Design, Fitted, Gaussian, Mechanisms, Scatter};

/// The searches for the order in which mechanisms fit best.
pub(super) const RESTARTS: usize = 4;

/// The score, and what was fitted for each variable. Nothing is, if straight lines do.
pub(super) fn score(
    design: &Design,
    scatter: &Scatter,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> (Gaussian, Vec<Fitted>) {
    if design.is_linear(scatter.rows()) {
        return (design.linear_score(scatter), Vec::new());
    }
    let mechanisms = Mechanisms::new(design, scatter);
    let dag = best_dag(design, &mechanisms, RESTARTS, constraints, random, steps);
    mechanisms.linearise(&dag.parents, &dag.order)
}

/// A run that is stopped gets the DAG without arrows, which leaves the correlations as they are.
pub(super) fn best_dag(
    design: &Design,
    mechanisms: &Mechanisms,
    restarts: usize,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> Dag {
    let mut search = OrderSearch::new(mechanisms, &design.candidates, ARROW_LOG_ODDS, constraints);
    let found = (0..restarts).map_while(|_| steps.proceed().then(|| search.climb(random, steps))?);
    let empty =
        || Dag { parents: vec![Default::default(); design.scales.len()], order: Vec::new(), score: 0.0 };
    found.max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or_else(empty)
}
