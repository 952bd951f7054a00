//! Gives each sampled graph a selection.
//!
//! Selection on several variables joins them all, as a clique of the sampled graph. It also ties together the causes
//! of each, though often too faintly for an edge, and their collider then passes for proof that it causes nothing
//! of the sort. So each clique is weighed as the selection's direct causes: by the edges that it would explain, and by
//! the faint dependences that it would predict.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::posterior::{Draw, Work};
use crate::graph::{Mark, MixedGraph, components};
use crate::score::{Set, SetScores};
use crate::tuning;

/// Of each size, no more cliques are weighed.
const MOST_CLIQUES: usize = 2_000;

pub(super) struct Selector<'a> {
    pub scores: &'a SetScores<'a>,
    /// Whether the user said that the rows may be selected. If not, only a ring suggests it.
    pub is_expected: bool,
    pub seed: u64,
}

impl Selector<'_> {
    /// Where selection is expected, draws with it take the place of those without. Where it is not, it only casts doubt
    /// on edges: the draws stay, and what would have taken the place of each is returned.
    pub fn redraw(&self, draws: &mut [Draw]) -> Vec<Option<Draw>> {
        let redraw = |(index, draw): (usize, &mut Draw)| match self.selected(draw, index)? {
            selected if self.is_expected => {
                *draw = selected;
                None
            }
            selected => Some(selected),
        };
        draws.par_iter_mut().enumerate().map(redraw).collect()
    }

    fn selected(&self, draw: &Draw, index: usize) -> Option<Draw> {
        let (graph, random) = (&draw.causes.graph, &mut Work::Selection.stream(self.seed, index));
        let causes = if self.is_expected { self.causes(draw, random) } else { Set::new() };
        let selected = (!causes.is_empty()).then(|| Draw::of(graph.selected_by(causes.iter().copied())));
        let marks = &selected.as_ref().unwrap_or(draw).marks;
        let chords = self.idle_chords(marks, random);
        if chords.is_empty() {
            return selected;
        }
        let mut rings = components(marks.node_count(), open_edges(marks).map(|edge| (edge.0, edge.1)));
        rings.retain(|members| chords.iter().any(|chord| members.contains(&chord.0)));
        let mut whole = graph.selected_by(rings.into_iter().flatten().chain(causes));
        whole.undirected.retain(|edge| !chords.contains(edge));
        Some(Draw::of(whole))
    }

    /// The log odds against a pair's having an edge.
    fn edge_toll(marks: &MixedGraph) -> f64 {
        let pairs = marks.node_count() * (marks.node_count() - 1) / 2;
        -(tuning::ARROW_CAUTION * (marks.edges().count() + 1) as f64 / (pairs + 1) as f64).ln()
    }

    /// Draws the direct causes of the selection, which may be none.
    fn causes(&self, Draw { causes, marks }: &Draw, random: &mut Xoshiro256PlusPlus) -> Set {
        let (graph, nodes) = (&causes.graph, marks.node_count());
        let (ancestors, toll) = (graph.ancestor_sets(), Self::edge_toll(marks));
        let at_collider = |v: usize| {
            let into =
                marks.neighbours(v).iter().filter(|edge| edge.near == Mark::Arrow).map(|edge| edge.node);
            let tested = |[a, b]: [usize; 2]| {
                ([a, b], self.scores.likelihood_ratio(a, b, &graph.separator(a, b).unwrap_or_default()))
            };
            into.array_combinations().filter(|&[a, b]| !marks.adjacent(a, b)).map(tested).collect_vec()
        };
        let opened = (0..nodes).map(at_collider).collect_vec();
        let weight = |clique: &Set| {
            let size = clique.len();
            let above = clique.iter().flat_map(|&v| ancestors[v].ones()).unique();
            let pairs = above.flat_map(|v| &opened[v]).unique_by(|own| own.0);
            // Each cause has one weight, so it can stand in for no more than one edge.
            let explained = size.min(size * size.saturating_sub(1) / 2) as f64;
            tuning::SELECTING_CAUSES[size].ln() - ln_binomial(nodes as u64, size as u64)
                + explained * toll
                + pairs.map(|&(pair, test)| self.faint(clique, pair, test)).sum::<f64>()
        };
        let weighed = cliques(marks).map(|clique| (weight(&clique), clique)).collect_vec();
        let best = weighed.iter().map(|own| own.0).fold(f64::MIN, f64::max);
        weighed.choose_weighted(random, |own| (own.0 - best).exp()).map_or(Set::new(), |own| own.1.clone())
    }

    /// The log Bayes factor for the dependence that selection by these `causes` would leave between a pair that the graph
    /// separates, given its likelihood-ratio test. The further the two are from the causes, the fainter it is.
    fn faint(&self, causes: &[usize], pair: [usize; 2], (statistic, freedom): (f64, f64)) -> f64 {
        let rows = self.scores.score.rows() as f64;
        let shared = |v: usize, cause: usize| match v == cause {
            true => 1.0,
            false => 1.0 - (-2.0 * self.scores.dependence(v, cause, &[]).max(0.0) / rows).exp(),
        };
        let nearness = pair.map(|v| causes.iter().map(|&cause| shared(v, cause)).fold(0.0, f64::max));
        let signal = rows * tuning::FAINT.powi(2) * nearness[0] * nearness[1] / freedom.max(1.0);
        (statistic * signal / (1.0 + signal) - freedom * signal.ln_1p()) / 2.0
    }

    /// Draws the edges that are there only because no graph without selection has a ring.
    fn idle_chords(&self, marks: &MixedGraph, random: &mut Xoshiro256PlusPlus) -> Vec<(usize, usize)> {
        let (mut rest, mut chords) = (MixedGraph::new(marks.node_count()), Vec::new());
        open_edges(marks).for_each(|(a, b, x, y)| rest.set_edge(a, b, x, y));
        for (a, b, ..) in rest.edges().collect_vec() {
            let around =
                |v: usize| rest.neighbours(v).iter().map(|edge| edge.node).filter(|&w| w != a && w != b);
            let shared = around(a).filter(|&v| rest.adjacent(v, b));
            if shared.array_combinations().all(|[u, v]| rest.adjacent(u, v)) {
                continue;
            }
            let given = std::cmp::min_by_key(around(a).collect_vec(), around(b).collect_vec(), Vec::len);
            let surprise =
                if self.is_expected || !chords.is_empty() { 0.0 } else { tuning::UNSAID_SELECTION };
            let odds = (Self::edge_toll(marks) + surprise - self.scores.dependence(a, b, &given)).exp();
            if random.random::<f64>() * (1.0 + odds) >= 1.0 {
                rest.remove_edge(a, b);
                chords.push((a, b));
            }
        }
        chords
    }
}

/// The edges between variables that may both cause the selection.
fn open_edges(marks: &MixedGraph) -> impl Iterator<Item = (usize, usize, Mark, Mark)> {
    marks.edges().filter(|edge| marks.may_cause_selection(edge.0) && marks.may_cause_selection(edge.1))
}

/// The sets of mutually adjacent variables, from the empty one up.
fn cliques(marks: &MixedGraph) -> impl Iterator<Item = Set> {
    let larger = |cliques: &Vec<Set>| {
        let grown = |clique: &Set| {
            let later = clique.last().map_or(0, |last| last + 1)..marks.node_count();
            let joining = later.filter(|&v| clique.iter().all(|&member| marks.adjacent(member, v)));
            joining.map(|v| clique.iter().copied().chain([v]).collect()).collect_vec()
        };
        Some(cliques.iter().flat_map(grown).take(MOST_CLIQUES).collect())
    };
    std::iter::successors(Some(vec![Set::new()]), larger).take(tuning::SELECTING_CAUSES.len()).flatten()
}
