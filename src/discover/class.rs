//! Which marks a result may show: a PAG's, with those that knowledge and time add.

use itertools::Itertools;

use super::posterior::{Draw, MarkCounts, consensus};
use crate::data::{Constraints, MagSearch, find_mag, shared_marks};
use crate::graph::Mark::{Arrow, Circle, Tail};
use crate::graph::{CausalGraph, Mag, MixedGraph, Pag, Window};
use crate::progress::Watch;

/// The graph of a result.
pub(super) struct Class {
    pub pag: Pag,
    /// With the marks that knowledge and time add.
    pub shown: MixedGraph,
    /// Of a series, with those that time alone adds.
    pub by_time: Option<MixedGraph>,
}

/// The draws of a run, and what they obey.
pub(super) struct Candidates<'a> {
    pub draws: &'a [Draw],
    pub counts: &'a MarkCounts,
    /// What stands in for them if there are none.
    pub by_logic: &'a CausalGraph,
    pub constraints: Option<&'a Constraints>,
    pub watch: &'a Watch,
}

impl Candidates<'_> {
    pub fn best(&self, is_selected: bool) -> Class {
        if let Some((known, window)) =
            self.constraints.and_then(|known| Some((known, known.window.as_ref()?)))
        {
            return self.best_in_time(known, window);
        }
        let obeys = |pag: &Pag| {
            self.constraints.is_none_or(|known| matches!(find_mag(pag, known), MagSearch::Found(_)))
        };
        let admissible = |marks: &MixedGraph| {
            Pag::new(marks).is_some_and(|pag| is_selected || !pag.shows_selection() && obeys(&pag))
        };
        let best = consensus(self.draws, self.counts, &admissible, self.watch);
        let pag = best.and_then(|marks| Pag::new(&marks)).unwrap_or_else(|| self.by_logic.to_mag().to_pag());
        let shown = match self.constraints {
            Some(known) if is_selected => under_selection(&pag, known),
            Some(known) => shared_marks(&pag, known),
            None => MixedGraph::clone(&pag),
        };
        Class { pag, shown, by_time: None }
    }

    /// The step beyond the longest lag only helps to decide marks, and is left without edges.
    fn best_in_time(&self, known: &Constraints, window: &Window) -> Class {
        let member = |marks: &MixedGraph| {
            let mag = window.member(&window.unrolled(marks))?;
            let ancestors = mag.to_causal().ancestor_sets();
            let obeys =
                ancestors.iter().zip(&known.non_ancestors).all(|(own, denied)| own.is_disjoint(denied))
                    && known.required_ancestry.iter().all(|&(a, b)| ancestors[b][a]);
            (obeys && in_time(&mag, window, known) == *marks).then_some(mag)
        };
        let best = consensus(self.draws, self.counts, &|marks| member(marks).is_some(), self.watch);
        let drawn = self.draws.iter().find(|draw| Some(&draw.marks) == best.as_ref());
        let mag = best.as_ref().and_then(member);
        let mag = mag.unwrap_or_else(|| window.mag(drawn.map_or(self.by_logic, |draw| &draw.causes.graph)));
        let is_kept = |v: usize| window.lag(v) <= window.lags;
        let cropped = |marks: MixedGraph| only(&window.unrolled(&marks), |a, b| is_kept(a) && is_kept(b));
        Class {
            shown: cropped(in_time(&mag, window, known)),
            by_time: Some(cropped(window.marks(&mag, |_, _, _| false))),
            pag: mag.keeping(is_kept).to_pag(),
        }
    }
}

/// The current edges of a MAG that holds at every step, with the marks that time and the knowledge leave no doubt of.
pub(super) fn in_time(mag: &Mag, window: &Window, known: &Constraints) -> MixedGraph {
    let is_known = |marks: &MixedGraph, at: usize, other: usize| {
        known.non_ancestors[other][at]
            || known.required_ancestry.contains(&(at, other))
            || marks.marks(at, other) == Some((Circle, Arrow)) && !known.may_confound(at, other)
    };
    only(&window.marks(mag, is_known), |a, b| window.is_current(a, b))
}

fn only(graph: &MixedGraph, is_kept: impl Fn(usize, usize) -> bool) -> MixedGraph {
    let mut kept = MixedGraph::new(graph.node_count());
    graph.edges().filter(|edge| is_kept(edge.0, edge.1)).for_each(|(a, b, x, y)| kept.set_edge(a, b, x, y));
    kept
}

/// Knowledge says nothing of the selection. So that one variable does not cause another gives an arrowhead only
/// where some other arrowhead shows that it does not cause the selection either.
fn under_selection(pag: &Pag, known: &Constraints) -> MixedGraph {
    let mut graph = MixedGraph::clone(pag);
    let ends = pag.edges().flat_map(|(a, b, ..)| [(a, b), (b, a)]).collect_vec();
    let decide = |graph: &MixedGraph, (at, other): (usize, usize)| {
        let (Circle, far) = graph.marks(at, other)? else { return None };
        let is_non_collider =
            graph.neighbours(at).iter().any(|edge| edge.near == Arrow && !graph.adjacent(edge.node, other));
        let is_tail = known.required_ancestry.contains(&(at, other))
            || is_non_collider
            || far == Arrow && !known.may_confound(at, other);
        let is_arrow = known.non_ancestors[other][at] && !graph.may_cause_selection(at)
            || far == Tail && !(graph.may_cause_selection(at) && graph.may_cause_selection(other));
        (is_tail != is_arrow).then_some((at, other, if is_tail { Tail } else { Arrow }, far))
    };
    while let Some((at, other, mark, far)) = ends.iter().find_map(|&end| decide(&graph, end)) {
        graph.set_edge(at, other, mark, far);
    }
    graph
}
