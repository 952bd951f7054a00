//! What a result's graph says about a total effect, before any data.

use std::cmp::Reverse;

use itertools::Itertools;

use super::answer::{AdjustmentObstacle, Effect, Identifiability};
use super::criterion::{BackDoor, Query};
use super::error::EffectError;
use super::notes::{self, EffectNote, Flaw};
use super::obeying::ObeyingMags;
use crate::data::Knowledge;
use crate::discover::Discovery;
use crate::explain::{pair, path_in_symbols, share, stored_knowledge};
use crate::graph::Mark::{Circle, Tail};
use crate::graph::{MixedGraph, Pag};

/// An answer that holds in fewer of the sampled graphs gets a warning.
const TRUSTED_SHARE: f64 = 0.8;
/// A variable that the graph does not need stays in the set if it makes the set valid in this many more
/// of the sampled graphs.
const WORTH_KEEPING: f64 = 0.02;

/// Whether `result` identifies the total effect of `of` on `on`, and how. An adjustment gets no estimate.
pub fn identify(result: &Discovery, of: &str, on: &str) -> Result<Effect, EffectError> {
    let (cause, outcome) = pair(result, of, on)?;
    let (query, names) = (Query { cause, outcome }, result.names());
    let (shown, pag, samples) = (result.graph()?, result.pag()?, result.sampled_graphs()?);
    let knowledge = stored_knowledge(result, Knowledge::resolve)?;
    let mut obeying = knowledge.as_ref().map(|knowledge| ObeyingMags::new(query, &pag, &shown, knowledge));
    let doors = samples.iter().map(|sample| BackDoor::new(sample, query)).collect_vec();
    let p_cause = share(&samples, |sample| sample.ancestors([outcome])[cause]);
    let mut effect = Effect { of: of.into(), on: on.into(), p_cause, ..Effect::default() };

    if query.first_steps(&shown).is_empty() || obeying.as_mut().is_some_and(ObeyingMags::rule_out_an_effect) {
        effect.verdict = Identifiability::Zero;
        (effect.estimate, effect.interval) = (Some(0.0), Some([0.0; 2]));
        effect.valid_share = share(&samples, |sample| !sample.ancestors([outcome])[cause]);
    } else if let Some(set) = adjustment(query, &pag, &shown, obeying.as_mut(), &doors) {
        effect.verdict = Identifiability::Adjustment;
        effect.valid_share = share(&doors, |door| door.admits(&set));
        effect.adjustment = Some(set.iter().map(|&v| names[v].clone()).collect());
    } else {
        add_obstacles(&mut effect, query, &shown, &names);
        effect.notes.extend(obeying.as_ref().is_some_and(ObeyingMags::gave_up).then_some(EffectNote::GaveUp));
    }
    // A search that was stopped has given up early, and its answer may be needlessly weak.
    obeying.map(|obeying| obeying.steps.take(0)).transpose()?;
    effect.identified = effect.verdict != Identifiability::NotIdentified;
    effect
        .notes
        .extend(effect.valid_share.filter(|&share| share < TRUSTED_SHARE).map(|_| EffectNote::Disputed));
    effect.notes.extend((!result.complete).then_some(EffectNote::Incomplete));
    Ok(effect)
}

/// A set that is valid in the PAG, or else in all its MAGs that obey the knowledge. `shown` is the PAG with the
/// marks that the knowledge adds.
fn adjustment(
    query: Query,
    pag: &Pag,
    shown: &MixedGraph,
    obeying: Option<&mut ObeyingMags>,
    samples: &[BackDoor],
) -> Option<Vec<usize>> {
    if let Some(door) = BackDoor::of_pag(pag, query).filter(|door| door.admits(&door.canonical())) {
        return Some(prune(door.canonical(), query, shown, samples, |set| door.admits(set)));
    }
    let obeying = obeying?;
    Some(prune(obeying.valid_set()?, query, shown, samples, |set| obeying.admit(set)))
}

/// Drops variables from a valid set, those far from the outcome first: the near ones sharpen the estimate.
fn prune(
    mut set: Vec<usize>,
    query: Query,
    graph: &MixedGraph,
    samples: &[BackDoor],
    mut is_valid: impl FnMut(&[usize]) -> bool,
) -> Vec<usize> {
    let nearness = graph.nearness(query.outcome, |v| v != query.cause);
    set.sort_by_key(|&v| Reverse(nearness[v]));
    let support = |set: &[usize]| samples.iter().filter(|sample| sample.admits(set)).count() as f64;
    let mut best = support(&set);
    loop {
        let before = set.clone();
        for &v in &before {
            let smaller = set.iter().copied().filter(|&w| w != v).collect_vec();
            let support = support(&smaller);
            if best - support <= WORTH_KEEPING * samples.len() as f64 && is_valid(&smaller) {
                (set, best) = (smaller, best.max(support));
            }
        }
        if set == before {
            return set.into_iter().sorted().collect();
        }
    }
}

/// Adds the marks that keep every set from being valid, and the experiment that would settle them.
fn add_obstacles(effect: &mut Effect, query: Query, graph: &MixedGraph, names: &[String]) {
    let obstacle = |path: Vec<usize>, flaw: Flaw| AdjustmentObstacle {
        marks: path_in_symbols(graph, names, &path),
        problem: flaw.to_string(),
    };
    let (first_steps, mut open) = (query.first_steps(graph), Vec::new());
    for &v in first_steps.iter().filter(|&&v| !graph.is_visible(query.cause, v)) {
        let flaw = match graph.marks(query.cause, v) {
            Some((Tail, _)) => Flaw::Invisible(&effect.of, &names[v]),
            Some((Circle, Circle)) => Flaw::TwoCircles(&effect.of, &names[v]),
            _ => Flaw::Circle(&effect.of, &names[v]),
        };
        open.extend((!matches!(flaw, Flaw::Invisible(..))).then_some(names[v].as_str()));
        effect
            .obstacles
            .push(obstacle(query.path_through(graph, v, &[query.outcome]).unwrap_or_default(), flaw));
    }
    if effect.obstacles.is_empty() {
        let forbidden = graph.possible_descendants(first_steps);
        let walk =
            query.open_walk(graph, &query.possible_ancestors(graph).difference(&forbidden).collect_vec());
        effect.obstacles.push(obstacle(walk.unwrap_or_else(|| vec![query.cause]), Flaw::Unblockable));
    }
    effect.experiment = Some(notes::experiment(&effect.of, &effect.on, &open));
}
