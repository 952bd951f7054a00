//! From the sums of products of complete tables to their scores, through fitted mechanisms if they need them.

use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::posterior::{Dag, OrderSearch, Work};
use crate::data::Constraints;
use crate::progress::{Stage, Steps, Watch};
use crate::score::{
    Design, Fitted, FreeMechanisms, Gaussian, Mechanisms, ParentScore, RegimeMoments, Scatter, Settings,
};
use crate::tuning;

/// At least one score for each table, and the mechanisms of the best DAG. There are none if straight lines do, or
/// the run is stopped.
pub(super) fn scores(
    design: &Design,
    scatters: &[Scatter],
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> (Vec<Gaussian>, Vec<Fitted>) {
    let linear = || {
        let score = |scatter| design.with_unmet_pairs(design.linear_score(scatter));
        (scatters.par_iter().map(score).collect(), Vec::new())
    };
    if design.is_linear(scatters[0].rows()) {
        return linear();
    }
    let each = tuning::STRAIGHTENINGS.div_ceil(scatters.len());
    let steps = watch.begin(Stage::Mechanisms, each * scatters.len());
    let of_table = |(table, scatter): (usize, &Scatter)| {
        let shared = (!steps.should_stop())
            .then(|| Mechanisms::new(design, scatter, &mut Work::Checked.stream(seed, table)));
        let straighten = |index: usize| {
            let random = &mut Work::Mechanisms.stream(seed, table * each + index);
            let mut mechanisms = shared.as_ref().filter(|_| !steps.should_stop())?.with_own_rows(random);
            let mut dag = best_dag(design, &mechanisms, constraints, random, &steps);
            if !steps.should_stop() && mechanisms.allow_for_spread(&dag.parents) {
                dag = best_dag(
                    design,
                    &mechanisms,
                    constraints,
                    random,
                    &steps.silent().begin(Stage::Mechanisms, 1),
                );
            }
            let doubt = tuning::MISFIT_DOUBT * (table * each + index) as f64
                / (each * scatters.len() - 1).max(1) as f64;
            let (score, fitted) =
                (!steps.should_stop()).then(|| mechanisms.linearise(&dag.parents, &dag.order, doubt))?;
            Some((design.with_unmet_pairs(score), (dag.score, fitted)))
        };
        (0..each).into_par_iter().filter_map(straighten).collect::<Vec<_>>()
    };
    let (scores, fitted): (Vec<_>, Vec<_>) = scatters.par_iter().enumerate().flat_map(of_table).unzip();
    if watch.was_stopped() {
        return linear();
    }
    (scores, fitted.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1)
}

/// The same where variables were set, from each table's sums of products in each regime.
pub(super) fn regime_scores(
    design: &Design,
    tables: &[Vec<Scatter>],
    settings: &Settings,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> (Vec<RegimeMoments>, Vec<Fitted>) {
    let widths = &tables[0][0].widths()[..design.scales.len()];
    if design.terms.is_empty() {
        let plain = |regimes: &Vec<Scatter>| {
            RegimeMoments::new(&Vec::from_iter(regimes.iter().map(Scatter::sums)), widths)
        };
        return (tables.iter().map(plain).collect(), Vec::new());
    }
    let each = tuning::STRAIGHTENINGS.div_ceil(tables.len());
    let steps = watch.begin(Stage::Mechanisms, each * tables.len());
    let of_table = |(table, regimes): (usize, &Vec<Scatter>)| {
        let mechanisms = FreeMechanisms::new(design, regimes, settings);
        let straighten = |index: usize| {
            let random = &mut Work::Mechanisms.stream(seed, table * each + index);
            let dag = best_dag(design, &mechanisms, constraints, random, &steps);
            let (sums, fitted) = mechanisms.linearise(&dag.parents, &dag.order);
            (RegimeMoments::new(&sums, widths), (dag.score, fitted))
        };
        (0..each).into_par_iter().map(straighten).collect::<Vec<_>>()
    };
    let (scores, fitted): (Vec<_>, Vec<_>) = tables.iter().enumerate().flat_map(of_table).unzip();
    (scores, fitted.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1)
}

/// A run that is stopped gets the DAG without arrows, which leaves the correlations as they are.
pub(super) fn best_dag(
    design: &Design,
    mechanisms: &dyn ParentScore,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> Dag {
    let mut search = OrderSearch::new(mechanisms, &design.candidates, tuning::ARROW_LOG_ODDS, constraints);
    let empty =
        || Dag { parents: vec![Default::default(); design.scales.len()], order: Vec::new(), score: 0.0 };
    let climbs = (0..(tuning::CLIMBS.1 / design.scales.len()).clamp(1, tuning::CLIMBS.0))
        .map_while(|_| search.climb(random, steps));
    let best = steps.proceed().then(|| climbs.max_by(|a, b| a.score.total_cmp(&b.score)));
    best.flatten().unwrap_or_else(empty)
}
