//! The MAGs of a PAG that obey background knowledge, and the further marks that they share.
//!
//! Zhang's rules are not complete once knowledge is added, so this searches: assume a mark, propagate what
//! follows, and check each full orientation against the definition. A MAG *obeys* the knowledge if its
//! ancestry and its edges do, and its permitted arrows alone give that ancestry: `a --> b` need not be a direct cause.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::constraints::Constraints;
use crate::graph::Mark::{Arrow, Circle, Tail};
use crate::graph::{Mag, Mark, MixedGraph, Pag, reach};

/// A search gives up after this many dead ends, divided by the number of variables.
const PATIENCE: usize = 200_000;

/// The mark at the first variable, on its edge to the second.
type End = (usize, usize);

/// The outcome of [`find_mag`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MagSearch {
    /// One such MAG.
    Found(Mag),
    /// There is none.
    Impossible,
    /// There were too many to try.
    GaveUp,
}

/// Looks for a MAG of `pag` that obeys the knowledge.
pub(crate) fn find_mag(pag: &Pag, known: &Constraints) -> MagSearch {
    match Orientation::new(pag, known) {
        Some(mut orientation) => orientation.complete(&circles(pag), |_| Tail, &mut patience(pag)),
        None => MagSearch::Impossible,
    }
}

/// The PAG with every further mark that all its obeying MAGs share. Where the search gives up, the circle stays.
pub fn shared_marks(pag: &Pag, known: &Constraints) -> MixedGraph {
    let Some(mut orientation) = Orientation::new(pag, known) else { return MixedGraph::clone(pag) };
    let ends = circles(pag);
    let mut seen: FxHashSet<(End, Mark)> = FxHashSet::default();
    let mut patience = patience(pag);
    // The first pass only propagates, which settles most. In the second, each MAG found shows that many
    // marks are possible, all the more as it prefers those not yet seen.
    for (searching, (end, mark)) in
        [false, true].into_iter().cartesian_product(ends.iter().copied().cartesian_product([Tail, Arrow]))
    {
        if orientation.mark(end) != Circle || seen.contains(&(end, mark)) {
            continue;
        }
        let before = orientation.trail.len();
        let outcome = match orientation.assume(end, mark) {
            false => MagSearch::Impossible,
            true if searching => {
                let unseen = |end: End| {
                    if seen.contains(&(end, Tail)) && !seen.contains(&(end, Arrow)) { Arrow } else { Tail }
                };
                match orientation.complete(&ends, unseen, &mut 1) {
                    MagSearch::GaveUp => {
                        orientation.complete(&nearest_first(pag, end), |_| Tail, &mut patience)
                    }
                    settled => settled,
                }
            }
            true => MagSearch::GaveUp,
        };
        orientation.undo(before);
        match outcome {
            MagSearch::Found(mag) => {
                seen.extend(ends.iter().filter_map(|&(a, b)| Some(((a, b), mag.marks(a, b)?.0))))
            }
            MagSearch::Impossible if !orientation.assume(end, opposite(mark)) => {
                return MixedGraph::clone(pag);
            }
            _ => {}
        }
    }
    orientation.graph
}

fn patience(pag: &Pag) -> usize {
    PATIENCE / pag.node_count().max(1)
}

fn opposite(mark: Mark) -> Mark {
    if mark == Tail { Arrow } else { Tail }
}

fn ends_at(graph: &MixedGraph, a: usize) -> impl Iterator<Item = (End, Mark)> + '_ {
    graph.neighbours(a).iter().map(move |edge| ((a, edge.node), edge.near))
}

fn ends(graph: &MixedGraph) -> impl Iterator<Item = (End, Mark)> + '_ {
    (0..graph.node_count()).flat_map(|a| ends_at(graph, a))
}

fn circles(pag: &Pag) -> Vec<End> {
    ends(pag).filter(|end| end.1 == Circle).map(|end| end.0).collect()
}

/// A dead end is found sooner, and undone with less, if the circles near its cause are decided first.
fn nearest_first(pag: &Pag, (start, _): End) -> Vec<End> {
    let nearness = pag.nearness(start, |_| true);
    circles(pag).into_iter().sorted_by_key(|end| nearness[end.0]).collect()
}

/// A PAG with some circles decided, and the way back.
struct Orientation<'a> {
    pag: &'a Pag,
    known: &'a Constraints,
    graph: MixedGraph,
    trail: Vec<End>,
    /// The edges whose arrow is forbidden, but which may have a tail by way of a longer path.
    indirect: Vec<End>,
}

impl<'a> Orientation<'a> {
    /// `None` if the knowledge plainly contradicts the PAG.
    fn new(pag: &'a Pag, known: &'a Constraints) -> Option<Self> {
        let mut this =
            Self { pag, known, graph: MixedGraph::clone(pag), trail: Vec::new(), indirect: Vec::new() };
        let mut facts = Vec::new();
        for ((a, b), mark) in ends(pag).filter(|end| end.1 != Arrow) {
            if known.non_ancestors[b][a] || known.non_parents[b][a] && !this.may_cause(a, b) {
                facts.push(((a, b), Arrow));
            } else if known.non_parents[b][a] {
                this.indirect.push((a, b));
            }
            if mark == Tail && !this.follow_arrow(a, b, &mut facts) {
                return None;
            }
        }
        for ((a, b), mark) in ends(pag) {
            if !known.may_join(a, b) {
                return None;
            }
            facts.extend((mark == Arrow && !known.may_confound(a, b)).then_some(((b, a), Tail)));
        }
        let adjacent = |&(a, b): &End| pag.adjacent(a, b);
        facts.extend(known.required_ancestry.iter().copied().filter(adjacent).map(|end| (end, Tail)));
        (known.required_arrows.iter().all(adjacent) && this.propagate(facts)).then_some(this)
    }

    fn mark(&self, (a, b): End) -> Mark {
        self.graph.marks(a, b).map_or(Circle, |marks| marks.0)
    }

    fn set(&mut self, (a, b): End, mark: Mark) {
        self.graph.set_edge(a, b, mark, self.mark((b, a)));
    }

    fn undo(&mut self, length: usize) {
        for end in self.trail.split_off(length) {
            self.set(end, Circle);
        }
    }

    /// Decides a circle and all that follows. False at a contradiction.
    fn assume(&mut self, end: End, mark: Mark) -> bool {
        self.propagate(vec![(end, mark)])
    }

    fn propagate(&mut self, mut facts: Vec<(End, Mark)>) -> bool {
        while let Some(((a, b), mark)) = facts.pop() {
            match self.mark((a, b)) {
                Circle => self.set((a, b), mark),
                same if same == mark => continue,
                _ => return false,
            }
            self.trail.push((a, b));
            if mark == Tail {
                facts.push(((b, a), Arrow));
                if !self.follow_arrow(a, b, &mut facts) {
                    return false;
                }
            } else {
                facts.extend((!self.known.may_confound(a, b)).then_some(((b, a), Tail)));
                // No new unshielded collider: the PAG has them all.
                let unshielded =
                    ends_at(self.pag, a).filter(|&((_, c), _)| c != b && !self.pag.adjacent(b, c));
                facts.extend(unshielded.map(|(end, _)| (end, Tail)));
            }
        }
        let tails = self.indirect.iter().filter(|&&end| self.mark(end) == Tail);
        tails.chain(&self.known.required_ancestry).all(|&(a, b)| self.may_cause(a, b))
    }

    /// With `a --> b`, all above `a` cause all below `b`: that must be allowed, and their edges need tails.
    fn follow_arrow(&self, a: usize, b: usize, facts: &mut Vec<(End, Mark)>) -> bool {
        let nodes = self.graph.node_count();
        let above =
            reach(nodes, [a], |v| self.graph.neighbours(v).iter().filter(|e| e.far == Tail).map(|e| e.node));
        let below =
            reach(nodes, [b], |v| self.graph.neighbours(v).iter().filter(|e| e.near == Tail).map(|e| e.node));
        below.ones().all(|y| {
            let shortcuts =
                self.graph.neighbours(y).iter().filter(|edge| above[edge.node] && edge.far != Tail);
            facts.extend(shortcuts.map(|edge| ((edge.node, y), Tail)));
            !above[y] && self.known.non_ancestors[y].is_disjoint(&above)
        })
    }

    /// Whether permitted arrows can still lead from `a` to `b`.
    fn may_cause(&self, a: usize, b: usize) -> bool {
        let onward = |v: usize| {
            let is_permitted =
                move |&w: &usize| !self.known.non_parents[w][v] && !self.known.non_ancestors[b][w];
            self.graph.possible_children(v).filter(is_permitted)
        };
        onward(a).contains(&b) || reach(self.graph.node_count(), [a], onward)[b]
    }

    /// Decides the circles in `order` by backtracking, and then takes the decisions back.
    fn complete(&mut self, order: &[End], prefer: impl Fn(End) -> Mark, patience: &mut usize) -> MagSearch {
        let start = self.trail.len();
        // The decisions whose other mark is untried, as (place in the order, length of the trail).
        let mut untried: Vec<(usize, usize)> = Vec::new();
        let (mut next, mut consistent) = (0, true);
        let outcome = loop {
            if !consistent {
                let Some((place, length)) = untried.pop() else { break MagSearch::Impossible };
                // Only a second failure counts: the first is how most circles are decided.
                self.undo(length);
                (next, consistent) = (place, self.assume(order[place], opposite(prefer(order[place]))));
                *patience = patience.saturating_sub(usize::from(!consistent));
            } else if *patience == 0 {
                break MagSearch::GaveUp;
            } else if let Some(skipped) = order[next..].iter().position(|&end| self.mark(end) == Circle) {
                next += skipped;
                untried.push((next, self.trail.len()));
                consistent = self.assume(order[next], prefer(order[next]));
            } else if let Some(mag) = Mag::new(&self.graph).filter(|mag| mag.to_pag() == *self.pag) {
                break MagSearch::Found(mag);
            } else {
                (consistent, *patience) = (false, *patience - 1);
            }
        };
        self.undo(start);
        outcome
    }
}
