//! Runs the ladders for as long as they need to agree.

use itertools::Itertools;
use rayon::prelude::*;

use super::draws::{Draw, MarkCounts};
use super::ladder::Ladder;
use super::prior::Prior;
use crate::discover::result::{Sampling, rounded};
use crate::progress::{Stage, Steps, Watch};

/// The sweeps of the first round, over all ladders. Each later round is twice as long as the last.
const FIRST_SWEEPS: usize = 128;
/// A small table gets more sweeps: at least this many over its number of variables.
const LEAST_WORK: usize = 20_000;
const STEPS_PER_VARIABLE: usize = 4;
const MOST_ROUNDS: usize = 5;
const MOST_DRAWS: usize = 512;
/// Chains that differ on a larger share of the marks have not converged.
const TOLERANCE: f64 = 0.08;
/// Until this many sweeps times variables are spent, the tolerance is tighter in proportion: precision is cheap.
const CHEAP_WORK: f64 = 6400.0;
/// Twice the sweeps halve a disagreement that is noise. If this share of it is left, the ladders sit in modes
/// that do not mix, and more sweeps would not help.
const STUCK: f64 = 0.8;

/// Runs ever longer rounds until two groups of ladders agree. Within a round the ladders are independent and
/// their target is fixed; only the last round's draws are kept. `None` if there is no ladder.
pub fn sample(mut ladders: Vec<Ladder>, observed: usize, watch: &Watch) -> Option<(Vec<Draw>, Sampling)> {
    let chains = ladders.len();
    let mut sweeps = FIRST_SWEEPS.max(LEAST_WORK / observed).checked_div(chains)?.max(FIRST_SWEEPS / 4);
    let mut best: Option<(Vec<Draw>, Sampling)> = None;
    for round in 1..=MOST_ROUNDS {
        let warm_up = if round == 1 { sweeps / 5 } else { sweeps / 15 };
        let steps = watch.begin(Stage::Sampling(round), chains * (sweeps + 3 * warm_up));
        for _ in (0..2).take_while(|_| !watch.was_stopped()) {
            ladders.par_iter_mut().for_each(|ladder| {
                ladder.redraw_triangles();
                advance(ladder, warm_up, &steps);
            });
        }
        fit_prior(&mut ladders);
        let run = |ladder: &mut Ladder| {
            advance(ladder, warm_up, &steps);
            draw(ladder, observed, sweeps, sweeps.min(MOST_DRAWS / chains), &steps)
        };
        let drawn: Vec<Vec<Draw>> = ladders.par_iter_mut().map(run).collect();
        let half = |parity: usize| MarkCounts::of(drawn.iter().skip(parity).step_by(2).flatten());
        let (first, second) = rayon::join(|| half(0), || half(1));
        let disagreement = rounded(first.distance(&second));
        let draws = drawn.into_iter().flatten().collect_vec();
        let converged = disagreement <= TOLERANCE && !watch.was_stopped();
        let sampling = Sampling { chains, graphs: draws.len(), disagreement, converged };
        let is_stuck = best.as_ref().is_some_and(|earlier| disagreement > STUCK * earlier.1.disagreement);
        if best.as_ref().is_none_or(|earlier| earlier.0.len() <= draws.len()) {
            best = Some((draws, sampling));
        }
        let spent = (sweeps * chains * observed) as f64 / CHEAP_WORK;
        if watch.was_stopped() || disagreement <= TOLERANCE * spent.min(1.0) || is_stuck && spent > 1.0 {
            break;
        }
        sweeps *= 2;
    }
    best
}

fn advance(ladder: &mut Ladder, sweeps: usize, steps: &Steps) {
    (0..sweeps).take_while(|_| steps.proceed()).for_each(|_| ladder.sweep(STEPS_PER_VARIABLE));
}

/// Evenly spaced draws from so many sweeps. Cut short, it has at least one.
fn draw(ladder: &mut Ladder, observed: usize, sweeps: usize, count: usize, steps: &Steps) -> Vec<Draw> {
    let mut graphs = Vec::new();
    for index in (0..count).take_while(|&index| index == 0 || !steps.should_stop()) {
        advance(ladder, (index + 1) * sweeps / count - index * sweeps / count, steps);
        graphs.push(ladder.coldest().graph().to_causal());
    }
    graphs.into_par_iter().map(|graph| Draw::new(graph, observed)).collect()
}

/// Fits the prior to the graphs so far. Its two numbers are all that the ladders ever share.
fn fit_prior(ladders: &mut [Ladder]) {
    let prior = Prior::from_graphs(&ladders.iter().map(|ladder| ladder.coldest().graph()).collect_vec());
    ladders.par_iter_mut().for_each(|ladder| ladder.set_prior(prior));
}
