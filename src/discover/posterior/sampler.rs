//! Runs the ladders for as long as they need to agree.

use itertools::Itertools;
use rayon::prelude::*;

use super::draws::{Draw, MarkCounts};
use super::ladder::Ladder;
use crate::discover::result::{Sampling, rounded};
use crate::progress::{Stage, Steps, Watch};
use crate::tuning;

/// The sweeps of the first round, over all ladders. Each later round is twice as long as the last.
const FIRST_SWEEPS: usize = 128;
/// Those of each ladder, however large the table.
const LEAST_SWEEPS: usize = 20;
const MOST_ROUNDS: usize = 5;
const MOST_DRAWS: usize = 512;

/// Runs ever longer rounds until two groups of ladders agree. The ladders share nothing, and within a
/// round the target of each is fixed; only the last round's draws are kept. `None` if there is no ladder.
/// Each may `adapt` while it warms up.
pub fn sample(
    ladders: &mut [Ladder],
    observed: usize,
    adapt: fn(&mut Ladder),
    watch: &Watch,
) -> Option<(Vec<Draw>, Sampling)> {
    let chains = ladders.len();
    let mut sweeps = FIRST_SWEEPS.max(tuning::LEAST_WORK / observed).checked_div(chains)?.max(LEAST_SWEEPS);
    let mut best: Option<(Vec<Draw>, Sampling)> = None;
    for round in 1..=MOST_ROUNDS {
        let warm_up = if round == 1 { sweeps / 5 } else { sweeps / 15 };
        let steps = watch.begin(Stage::Sampling(round), chains * (sweeps + 3 * warm_up));
        let run = |ladder: &mut Ladder| {
            advance(ladder, 2 * warm_up, &steps);
            adapt(ladder);
            advance(ladder, warm_up, &steps);
            draw(ladder, observed, sweeps, sweeps.min(MOST_DRAWS / chains), &steps)
        };
        let drawn: Vec<Vec<Draw>> = ladders.par_iter_mut().map(run).collect();
        let half = |parity: usize| MarkCounts::of(drawn.iter().skip(parity).step_by(2).flatten());
        let (first, second) = rayon::join(|| half(0), || half(1));
        let disagreement = rounded(first.distance(&second));
        let draws = drawn.into_iter().flatten().collect_vec();
        let converged = disagreement <= tuning::TOLERANCE && !watch.was_stopped();
        let sampling = Sampling { chains, graphs: draws.len(), disagreement, converged };
        let is_stuck =
            best.as_ref().is_some_and(|earlier| disagreement > tuning::STUCK * earlier.1.disagreement);
        if best.as_ref().is_none_or(|earlier| earlier.0.len() <= draws.len()) {
            best = Some((draws, sampling));
        }
        if watch.was_stopped() || converged || is_stuck {
            break;
        }
        sweeps *= 2;
    }
    best
}

/// Lets each ladder take over what another has found better. Planned experiments leave one graph far above the rest,
/// and a ladder that is stuck short of it would pass for doubt.
pub fn share_best(ladders: &mut [Ladder], variables: usize, watch: &Watch) {
    let sweeps = (tuning::LEAST_WORK / tuning::LADDERS).div_ceil(variables).min(FIRST_SWEEPS);
    let steps = watch.begin(Stage::Search, ladders.len() * sweeps);
    ladders.par_iter_mut().for_each(|ladder| advance(ladder, sweeps, &steps));
    let found = ladders.iter().map(|ladder| ladder.coldest().graph().clone()).collect_vec();
    ladders.par_iter_mut().for_each(|ladder| found.iter().for_each(|other| ladder.adopt(other)));
}

fn advance(ladder: &mut Ladder, sweeps: usize, steps: &Steps) {
    (0..sweeps).take_while(|_| steps.proceed()).for_each(|_| ladder.sweep(tuning::STEPS));
}

/// Evenly spaced draws from so many sweeps. Cut short, it has at least one.
fn draw(ladder: &mut Ladder, observed: usize, sweeps: usize, count: usize, steps: &Steps) -> Vec<Draw> {
    let mut graphs = Vec::new();
    for index in (0..count).take_while(|&index| index == 0 || !steps.should_stop()) {
        advance(ladder, (index + 1) * sweeps / count - index * sweeps / count, steps);
        graphs.push(ladder.coldest().graph().to_causal());
    }
    let known = ladder.coldest().graph().constraints();
    graphs.into_par_iter().map(|graph| Draw::new(graph, observed, known)).collect()
}
