//! From the sums of products of complete tables to their scores, through fitted mechanisms if they need them.

use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::posterior::{Dag, OrderSearch, Work};
use crate::data::Constraints;
use crate::progress::{Stage, Steps, Watch};
use crate::score::{ARROW_LOG_ODDS, Design, Fitted, Gaussian, Mechanisms, Scatter};

/// A straightened table favours the DAG that it came from. So several are found, independently, and each gets its
/// own chains. Against the best of four alone, that halves the backward claims on real tables.
const STRAIGHTENINGS: usize = 4;
/// A few variables have orders that no single move leaves, and climbs are cheap there. So a DAG is the best of up to
/// the first number of them: the second over the number of variables. In larger tables more climbs gained nothing.
const CLIMBS: (usize, usize) = (6, 28);

/// At least one score for each table, and the mechanisms of the best DAG. There are none if straight lines do.
pub(super) fn scores(
    design: &Design,
    scatters: &[Scatter],
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> (Vec<Gaussian>, Vec<Fitted>) {
    if design.is_linear(scatters[0].rows()) {
        return (
            scatters
                .par_iter()
                .map(|scatter| design.with_unmet_pairs(design.linear_score(scatter)))
                .collect(),
            Vec::new(),
        );
    }
    let each = STRAIGHTENINGS.div_ceil(scatters.len());
    let steps = watch.begin(Stage::Mechanisms, each * scatters.len());
    let of_table = |(table, scatter): (usize, &Scatter)| {
        let straighten = |index: usize| {
            let random = &mut Work::Mechanisms.stream(seed, table * each + index);
            let mut mechanisms = Mechanisms::new(design, scatter, random);
            let mut dag = best_dag(design, &mechanisms, constraints, random, &steps);
            if mechanisms.allow_for_spread(&dag.parents) {
                dag = best_dag(
                    design,
                    &mechanisms,
                    constraints,
                    random,
                    &steps.silent().begin(Stage::Mechanisms, 1),
                );
            }
            let (score, fitted) = mechanisms.linearise(&dag.parents, &dag.order);
            (design.with_unmet_pairs(score), (dag.score, fitted))
        };
        (0..each).into_par_iter().map(straighten).collect::<Vec<_>>()
    };
    let (scores, fitted): (Vec<_>, Vec<_>) = scatters.par_iter().enumerate().flat_map(of_table).unzip();
    (scores, fitted.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1)
}

/// A run that is stopped gets the DAG without arrows, which leaves the correlations as they are.
pub(super) fn best_dag(
    design: &Design,
    mechanisms: &Mechanisms,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> Dag {
    let mut search = OrderSearch::new(mechanisms, &design.candidates, ARROW_LOG_ODDS, constraints);
    let empty =
        || Dag { parents: vec![Default::default(); design.scales.len()], order: Vec::new(), score: 0.0 };
    let climbs =
        (0..(CLIMBS.1 / design.scales.len()).clamp(1, CLIMBS.0)).map_while(|_| search.climb(random, steps));
    let best = steps.proceed().then(|| climbs.max_by(|a, b| a.score.total_cmp(&b.score)));
    best.flatten().unwrap_or_else(empty)
}
