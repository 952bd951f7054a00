//! The legal PAG with the fewest expected wrong marks.
//!
//! Every sample of a large graph is wrong somewhere. So start from the best one, and graft on each
//! region in which another graph does better, as long as the result stays legal.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::draws::{Draw, MarkCounts};
use crate::graph::{Mark, MixedGraph};
use crate::progress::Watch;

const MARKS: [Mark; 3] = [Mark::Tail, Mark::Arrow, Mark::Circle];

/// New marks, or no edge, for some pairs.
type Graft = Vec<(usize, usize, Option<(Mark, Mark)>)>;

/// `admissible` must hold for every draw's marks, and then holds for the result.
pub fn consensus(
    draws: &[Draw],
    counts: &MarkCounts,
    admissible: &dyn Fn(&MixedGraph) -> bool,
    watch: &Watch,
) -> Option<MixedGraph> {
    let worth =
        |pag: &MixedGraph| pag.edges().map(|(a, b, x, y)| counts.gain(a, b, Some((x, y)))).sum::<f64>();
    let scored: Vec<(f64, &MixedGraph)> =
        draws.par_iter().map(|draw| (worth(&draw.marks), &draw.marks)).collect();
    let ranked =
        scored.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|entry| entry.1).dedup().collect_vec();
    let mut best = MixedGraph::clone(ranked.first()?);
    let likeliest = likeliest_marks(best.node_count(), counts);
    // Where each of a variable's edges is doubtful, it may still be sure to have one.
    let has_edge = |pag: &MixedGraph, v: usize| !pag.neighbours(v).is_empty();
    let is_tied = |&v: &usize| 2 * draws.iter().filter(|draw| has_edge(&draw.marks, v)).count() > draws.len();
    let tied = (0..best.node_count()).filter(|&v| has_edge(&best, v)).filter(is_tied).collect_vec();
    let admissible = &|pag: &MixedGraph| tied.iter().all(|&v| has_edge(pag, v)) && admissible(pag);
    let mut tried = FxHashSet::default();
    let donors = ranked.iter().copied();
    for donor in
        [&likeliest].into_iter().chain(donors).chain([&likeliest]).take_while(|_| !watch.was_stopped())
    {
        let gain = |graft: &Graft| {
            graft
                .iter()
                .map(|&(a, b, new)| counts.gain(a, b, new) - counts.gain(a, b, best.marks(a, b)))
                .sum::<f64>()
        };
        let grafts = regions(&best, donor)
            .into_iter()
            .filter(|graft| gain(graft) > 1e-9 && tried.insert(graft.clone()));
        let grafts = grafts.collect_vec();
        apply_legal(&mut best, &grafts, admissible);
    }
    Some(best)
}

/// Each pair's best edge on its own. Together they are seldom legal.
fn likeliest_marks(nodes: usize, counts: &MarkCounts) -> MixedGraph {
    let mut graph = MixedGraph::new(nodes);
    for (a, b) in counts.pairs() {
        let edges =
            MARKS.into_iter().cartesian_product(MARKS).map(|marks| (counts.gain(a, b, Some(marks)), marks));
        if let Some((_, (x, y))) = edges.filter(|edge| edge.0 > 0.0).max_by(|p, q| p.0.total_cmp(&q.0)) {
            graph.set_edge(a, b, x, y);
        }
    }
    graph
}

/// The connected regions in which `donor` differs from `current`.
fn regions(current: &MixedGraph, donor: &MixedGraph) -> Vec<Graft> {
    let lost =
        current.edges().filter(|edge| !donor.adjacent(edge.0, edge.1)).map(|edge| (edge.0, edge.1, None));
    let changed = donor
        .edges()
        .map(|(a, b, x, y)| (a, b, Some((x, y))))
        .filter(|&(a, b, new)| current.marks(a, b) != new);
    let mut pairs = lost.chain(changed).collect_vec();
    let mut joined = UnionFind::new(current.node_count());
    for &(a, b, _) in &pairs {
        joined.union(a, b);
    }
    pairs.sort_unstable_by_key(|pair| (joined.find(pair.0), pair.0, pair.1));
    pairs.chunk_by(|p, q| joined.equiv(p.0, q.0)).map(Vec::from).collect()
}

/// Checking legality takes time in proportion to the whole graph, so try all grafts at once, then halves.
fn apply_legal(best: &mut MixedGraph, grafts: &[Graft], admissible: &dyn Fn(&MixedGraph) -> bool) {
    if grafts.is_empty() {
        return;
    }
    let mut graph = MixedGraph::clone(best);
    for &(a, b, marks) in grafts.iter().flatten() {
        match marks {
            Some((x, y)) => graph.set_edge(a, b, x, y),
            None => graph.remove_edge(a, b),
        }
    }
    if admissible(&graph) {
        *best = graph;
    } else if grafts.len() > 1 {
        grafts.chunks(grafts.len().div_ceil(2)).for_each(|half| apply_legal(best, half, admissible));
    }
}
