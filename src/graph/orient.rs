//! Zhang's (2008) complete orientation rules.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Mark::{Arrow, Circle, Tail};
use super::{Mag, Mark, MixedGraph, Neighbour, reach};

/// The MAG's skeleton, with a circle wherever an equivalent MAG has another mark.
pub(super) fn invariant_marks(mag: &Mag) -> MixedGraph {
    let mut graph = unshielded_colliders(mag);
    apply_rules(&mut graph, mag);
    graph
}

/// The same, with the MAG's own mark at each end that `is_given` in the light of the marks so far.
pub(super) fn marks_given(mag: &Mag, is_given: impl Fn(&MixedGraph, usize, usize) -> bool) -> MixedGraph {
    let mut graph = unshielded_colliders(mag);
    for round in 0.. {
        let mut open = circles(&graph);
        let before = open.len();
        apply_to_fixed_point(&mut graph, &mut open, |graph, at, other| {
            let found = mag.marks(at, other).filter(|_| is_given(graph, at, other));
            found.inspect(|marks| set_mark(graph, at, other, marks.0)).is_some()
        });
        if round > 0 && open.len() == before {
            break;
        }
        apply_rules(&mut graph, mag);
    }
    graph
}

fn circles(graph: &MixedGraph) -> Vec<(usize, usize)> {
    let at = |b: usize| {
        graph.neighbours(b).iter().filter(|edge| edge.near == Circle).map(move |edge| (b, edge.node))
    };
    (0..graph.node_count()).flat_map(at).collect()
}

fn set_mark(graph: &mut MixedGraph, at: usize, other: usize, mark: Mark) {
    let far = graph.marks(at, other).map_or(Circle, |marks| marks.1);
    graph.set_edge(at, other, mark, far);
}

fn apply_rules(graph: &mut MixedGraph, mag: &Mag) {
    let mut circles = circles(graph);
    // Rules 5 to 10 add only tails, which never let rules 1 to 4 fire again.
    apply_to_fixed_point(graph, &mut circles, |graph, b, c| rules_1_to_4(graph, mag, b, c));
    // The rules are sound, so they can only find a tail where the MAG has one.
    circles.retain(|&(a, c)| mag.marks(a, c).is_some_and(|marks| marks.0 == Tail));
    let is_undirected = |&(a, b): &(usize, usize)| a < b && mag.marks(a, b) == Some((Tail, Tail));
    let rings =
        circles.iter().copied().filter(is_undirected).filter(|&(a, b)| rule_5(graph, a, b)).collect_vec();
    rings.iter().for_each(|&(a, b)| graph.set_edge(a, b, Tail, Tail));
    let mut visited = FxHashSet::default();
    apply_to_fixed_point(graph, &mut circles, |graph, a, c| {
        let found = !rings.is_empty() && rules_6_and_7(graph, a, c)
            || graph.marks(a, c) == Some((Circle, Arrow)) && rules_8_to_10(graph, a, c, &mut visited);
        if found {
            set_mark(graph, a, c, Tail);
        }
        found
    });
}

fn apply_to_fixed_point(
    graph: &mut MixedGraph,
    circles: &mut Vec<(usize, usize)>,
    mut rule: impl FnMut(&mut MixedGraph, usize, usize) -> bool,
) {
    loop {
        let before = circles.len();
        circles.retain(|&(b, c)| matches!(graph.marks(b, c), Some((Circle, _))) && !rule(graph, b, c));
        if circles.len() == before {
            return;
        }
    }
}

/// Rule 0.
fn unshielded_colliders(mag: &Mag) -> MixedGraph {
    let mark = |at: usize, other: usize, in_mag| {
        let collides =
            in_mag == Arrow && arrows_into(mag, at).any(|e| e.node != other && !mag.adjacent(e.node, other));
        if collides { Arrow } else { Circle }
    };
    let mut graph = MixedGraph::clone(mag);
    for (a, b, mark_a, mark_b) in mag.edges() {
        graph.set_edge(a, b, mark(a, b, mark_a), mark(b, a, mark_b));
    }
    graph
}

fn arrows_into(graph: &MixedGraph, v: usize) -> impl Iterator<Item = &Neighbour> + Clone {
    graph.neighbours(v).iter().filter(|edge| edge.near == Arrow)
}

/// Decides the circle at `b` on the edge to `c`, if a rule applies.
fn rules_1_to_4(graph: &mut MixedGraph, mag: &Mag, b: usize, c: usize) -> bool {
    let (Some((_, at_c)), Some(in_mag)) = (graph.marks(b, c), mag.marks(b, c)) else { return false };
    let into_b = || arrows_into(graph, b);
    let rule_1 = || into_b().any(|a| !graph.adjacent(a.node, c));
    let rule_2 = || {
        into_b()
            .any(|a| matches!(graph.marks(c, a.node), Some((from, Arrow)) if from == Tail || a.far == Tail))
    };
    let rule_3 = || {
        let circled = into_b().filter(|a| matches!(graph.marks(c, a.node), Some((Circle, _))));
        circled.array_combinations().any(|[a, d]| !graph.adjacent(a.node, d.node))
    };
    let rule_4 = || {
        let colliders = graph.neighbours(b).iter().filter(|a| a.far == Arrow && graph.is_directed(a.node, c));
        collider_path_leaves(graph, colliders.map(|a| a.node), c)
    };
    let (mark_b, mark_c) = if rule_1() {
        (Tail, Arrow)
    } else if rule_2() || rule_3() {
        (Arrow, at_c)
    } else if rule_4() {
        in_mag
    } else {
        return false;
    };
    graph.set_edge(b, c, mark_b, mark_c);
    true
}

/// Whether a path of colliders that are parents of `child` runs from one of `start` (parents too) to a
/// node not adjacent to `child`: the core of discriminating paths and of visible edges.
pub(super) fn collider_path_leaves(
    graph: &MixedGraph,
    start: impl IntoIterator<Item = usize>,
    child: usize,
) -> bool {
    let mut colliders: SmallVec<[usize; 8]> = start.into_iter().collect();
    let mut next = 0;
    while let Some(&collider) = colliders.get(next) {
        next += 1;
        for edge in arrows_into(graph, collider).filter(|edge| edge.node != child) {
            match graph.marks(edge.node, child) {
                None => return true,
                Some((Tail, Arrow)) if edge.far == Arrow && !colliders.contains(&edge.node) => {
                    colliders.push(edge.node)
                }
                Some(_) => {}
            }
        }
    }
    false
}

/// Whether `a o-o b` lies on a ring of such edges in which no node's two neighbours are adjacent. An arrowhead
/// anywhere on it would run all the way round.
fn rule_5(graph: &MixedGraph, a: usize, b: usize) -> bool {
    let ends: Vec<_> =
        circles(graph).into_iter().filter(|&(u, v)| graph.marks(u, v) == Some((Circle, Circle))).collect();
    let Ok(first) = ends.binary_search(&(a, b)) else { return false };
    let onward = |step: usize| {
        let (u, v) = ends[step];
        let from_v = ends.partition_point(|end| end.0 < v)..ends.partition_point(|end| end.0 <= v);
        let ends = &ends;
        from_v.filter(move |&next| ends[next].1 != u && !graph.adjacent(u, ends[next].1))
    };
    reach(ends.len(), onward(first), onward)[first]
}

/// Whether the circle at `b` on the edge to `c` is a tail, since an edge without an arrowhead has a tail towards `b`.
fn rules_6_and_7(graph: &MixedGraph, b: usize, c: usize) -> bool {
    let mut tails = graph.neighbours(b).iter().filter(|a| a.far == Tail && a.near != Arrow);
    tails.any(|a| a.near == Tail || a.node != c && !graph.adjacent(a.node, c))
}

/// Whether `a o-> c` is `a --> c`.
///
/// Call a neighbour a *lead* if an uncovered potentially directed walk runs through it from `a` to `c`
/// or to a parent of `c`; `c` itself is one. Once `a --> lead`, the whole walk is directed and `a` causes
/// `c`. That holds for some lead if the graph shows it (rule 8), or if two leads are not adjacent, since
/// `a` is no collider between them (rules 9 and 10).
fn rules_8_to_10(graph: &MixedGraph, a: usize, c: usize, visited: &mut FxHashSet<(usize, usize)>) -> bool {
    let onward = |v: usize| graph.neighbours(v).iter().filter(|edge| edge.near != Arrow && edge.far != Tail);
    let mut leads: SmallVec<[usize; 8]> = SmallVec::from_elem(c, 1);
    visited.clear();
    for first in onward(a).filter(|edge| edge.node != c) {
        let mut stack: SmallVec<[(usize, usize); 16]> = SmallVec::from_elem((a, first.node), 1);
        while let Some((u, v)) = stack.pop() {
            if v == c || graph.is_directed(v, c) {
                if first.near == Tail || leads.iter().any(|&lead| !graph.adjacent(lead, first.node)) {
                    return true;
                }
                leads.push(first.node);
                // Only steps that led nowhere may be skipped for the next neighbour.
                visited.clear();
                break;
            }
            let uncovered =
                onward(v).map(|edge| edge.node).filter(|&w| w != u && w != a && !graph.adjacent(u, w));
            stack.extend(uncovered.map(|w| (v, w)).filter(|&step| visited.insert(step)));
        }
    }
    false
}
