//! The randomised experiments that settle an open graph: arrows first, then confounders (after Kocaoglu, Shanmugam and
//! Bareinboim 2017).

use itertools::Itertools;

use super::design::{Aim, Need};
use crate::data::Variable;
use crate::experiment::graph::candidate::Envelope;
use crate::experiment::graph::limits::Feasible;
use crate::experiment::{Candidate, EdgeKind, Obstacle, Status};

/// The experiments for one edge.
pub(crate) struct Prospect {
    pub needs: Vec<Need>,
    /// Whether they leave the edge as the only explanation. If not, they are the nearest feasible ones.
    pub is_decisive: bool,
}

impl Prospect {
    /// With its possible parents set, a variable depends on its true ones alone. With the parents of a pair set, a hidden
    /// cause makes it dependent or, under an arrow, makes seeing the cause differ from setting it.
    pub fn of_each(
        variables: &[Variable],
        candidates: &[Candidate<usize>],
        feasible: &Feasible,
    ) -> Vec<Self> {
        let envelope = Envelope::new(variables.len(), candidates, Candidate::is_kept);
        let prospect = |&Candidate { kind, a, b, .. }: &Candidate<usize>| {
            if kind == EdgeKind::Arrow {
                let parents = envelope.for_arrow(a, b);
                let is_decisive = feasible.allows(&parents);
                let set = if is_decisive {
                    parents
                } else if feasible.allows(&[a]) {
                    let is_mediator = |&w: &usize| envelope.ancestors([w], |u| u == b)[a];
                    feasible.fill(&[a], &parents.into_iter().filter(is_mediator).collect_vec())
                } else {
                    feasible.fill(&[], &parents)
                };
                return Self { needs: vec![need(variables, set, &[b], Aim::Causes)], is_decisive };
            }
            let parents = envelope.for_confounder(a, b);
            let mut needs = vec![need(variables, feasible.fill(&[], &parents), &[a, b], Aim::Confounder)];
            for (u, v) in envelope.arrows_between(a, b).filter(|&(u, _)| feasible.allows(&[u])) {
                needs.push(need(variables, feasible.fill(&[u], &envelope.parents[v]), &[v], Aim::Baseline));
            }
            let has_baselines =
                envelope.arrows_between(a, b).all(|(_, v)| feasible.allows(&envelope.parents[v]));
            Self { needs, is_decisive: has_baselines && feasible.allows(&parents) }
        };
        candidates.iter().map(prospect).collect()
    }
}

fn need(variables: &[Variable], mut set: Vec<usize>, free: &[usize], aim: Aim) -> Need {
    set.sort_unstable();
    let subject = free.iter().map(|&v| &variables[v].name).join(" with ");
    Need { set, free: free.to_vec(), only: None, aim, subject }
}

/// What the next round should do. If it is nothing, no feasible experiment would settle any more.
pub(crate) fn needs(
    variables: &[Variable],
    candidates: &[Candidate<usize>],
    repeat: &[usize],
    feasible: &Feasible,
) -> Vec<Need> {
    let everything = Envelope::new(variables.len(), candidates, |_| true);
    let kept = Envelope::new(variables.len(), candidates, Candidate::is_kept);
    let again = |&v: &usize| {
        let parents = kept.parents[v].iter().chain(&everything.parents[v]).copied().unique();
        need(variables, feasible.fill(&[], &parents.collect_vec()), &[v], Aim::Causes)
    };
    // A confounder waits until experiments have said something of the parents of its ends.
    let mut waiting = vec![false; variables.len()];
    for arrow in candidates.iter().filter(|candidate| candidate.kind == EdgeKind::Arrow) {
        waiting[arrow.b] |=
            arrow.obstacle == Some(Obstacle::NoExperiment) && arrow.probability.is_none_or(|p| p > 0.3);
    }
    // When the decisive experiment is infeasible, the nearest one is run once.
    let is_due = |(edge, prospect): &(&Candidate<usize>, Prospect)| {
        edge.status == Status::Untested
            && (edge.kind == EdgeKind::Arrow || !(waiting[edge.a] || waiting[edge.b]))
            && (prospect.is_decisive || edge.obstacle != Some(Obstacle::Indirect))
    };
    let due = candidates.iter().zip(Prospect::of_each(variables, candidates, feasible)).filter(is_due);
    let needs = repeat.iter().map(again).chain(due.flat_map(|(_, prospect)| prospect.needs));
    needs.unique_by(|need| (need.set.clone(), need.free.clone())).collect()
}
