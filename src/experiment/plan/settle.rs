//! The randomised experiments that settle an open graph: arrows first, then confounders.

use itertools::Itertools;

use super::design::{Aim, Need};
use crate::data::Variable;
use crate::experiment::graph::candidate::Envelope;
use crate::experiment::graph::limits::Feasible;
use crate::experiment::{Candidate, EdgeKind, Obstacle, Origin, Status};

/// The untested edges whose turn it is. A confounder waits until the parents of its ends are known.
pub(crate) fn due(nodes: usize, candidates: &[Candidate<usize>]) -> impl Iterator<Item = &Candidate<usize>> {
    let mut waiting = vec![false; nodes];
    for arrow in candidates.iter().filter(|f| f.kind == EdgeKind::Arrow && f.origin != Origin::Reversal) {
        waiting[arrow.b] |= arrow.obstacle == Some(Obstacle::NoExperiment);
    }
    let is_due = move |f: &&Candidate<usize>| f.kind == EdgeKind::Arrow || !(waiting[f.a] || waiting[f.b]);
    candidates.iter().filter(|candidate| candidate.status == Status::Untested).filter(is_due)
}

/// What the next round should do. If it is nothing, no feasible experiment would settle any more.
pub(crate) fn needs(
    variables: &[Variable],
    candidates: &[Candidate<usize>],
    repeat: &[usize],
    feasible: &Feasible,
) -> Vec<Need> {
    let nodes = variables.len();
    let envelope = Envelope::new(nodes, candidates, Candidate::is_kept);
    let asked = Envelope::new(nodes, candidates, |candidate| candidate.status != Status::NotFound);
    let everything = Envelope::new(nodes, candidates, |_| true);
    let mut needs = Vec::new();
    let mut need = |mut set: Vec<usize>, free: &[usize], aim: Aim, about: &[usize]| {
        set.sort_unstable();
        let subject = about.iter().map(|&v| &variables[v].name).join(" with ");
        needs.push(Need { set, free: free.to_vec(), only: None, aim, subject });
    };
    for &v in repeat {
        let parents = envelope.parents[v].iter().chain(&everything.parents[v]).copied().unique();
        need(feasible.fill(&[], &parents.collect_vec()), &[v], Aim::Causes, &[v]);
    }
    for candidate in due(nodes, candidates) {
        let (a, b) = (candidate.a, candidate.b);
        // When the proper experiment is infeasible, the nearest one is run once.
        let is_untried = candidate.obstacle != Some(Obstacle::Indirect);
        if candidate.kind == EdgeKind::Arrow {
            let proper = [asked.parents[b].clone(), envelope.for_arrow(a, b)]
                .into_iter()
                .find(|set| feasible.allows(set));
            match proper {
                Some(set) => need(set, &[b], Aim::Causes, &[b]),
                None if is_untried && feasible.allows(&[a]) => {
                    let is_mediator = |w: usize| envelope.ancestors([w], |u| u == b)[a];
                    let mediators =
                        envelope.parents[b].iter().copied().filter(|&w| is_mediator(w)).collect_vec();
                    need(feasible.fill(&[a], &mediators), &[b], Aim::Causes, &[b]);
                }
                None if is_untried => need(feasible.fill(&[], &envelope.parents[b]), &[b], Aim::Causes, &[b]),
                None => {}
            }
            continue;
        }
        let parents = envelope.for_confounder(a, b);
        let arrows = envelope.arrows_between(a, b).collect_vec();
        if is_untried
            || (feasible.allows(&parents)
                && arrows.iter().all(|&(_, v)| feasible.allows(&envelope.parents[v])))
        {
            need(feasible.fill(&[], &parents), &[a, b], Aim::Confounder, &[a, b]);
            for (u, v) in arrows.into_iter().filter(|&(u, _)| feasible.allows(&[u])) {
                need(feasible.fill(&[u], &envelope.parents[v]), &[v], Aim::Baseline, &[v]);
            }
        }
    }
    needs.into_iter().unique_by(|need| (need.set.clone(), need.free.clone())).collect()
}
