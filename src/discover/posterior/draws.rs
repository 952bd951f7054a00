//! Sampled graphs, and how often their PAGs have each edge and mark.

use rustc_hash::FxHashMap;

use crate::data::Constraints;
use crate::discover::class;
use crate::graph::{CausalGraph, Mark, MixedGraph, SelectedGraph, Window};

/// A sampled graph.
#[derive(Clone)]
pub struct Draw {
    pub causes: SelectedGraph,
    /// Those that the data could tell: its PAG or, of a series, what [`class::in_time`] gives.
    pub marks: MixedGraph,
}

impl Draw {
    pub fn new(graph: CausalGraph, observed: usize, known: Option<&Constraints>) -> Self {
        let graph = without_factors(graph, observed);
        let Some((known, window)) = known.and_then(|known| Some((known, known.window.as_ref()?))) else {
            return Self::of(graph.into());
        };
        let graph = window.repeated(&graph);
        Self { marks: class::in_time(&window.mag(&graph), window, known), causes: graph.into() }
    }

    pub fn of(causes: SelectedGraph) -> Self {
        Self { marks: causes.to_mag().to_pag().into_marks(), causes }
    }
}

/// Projects out any nodes past the `observed` ones.
pub fn without_factors(graph: CausalGraph, observed: usize) -> CausalGraph {
    if observed == graph.node_count() {
        return graph;
    }
    graph.project(&Vec::from_iter(0..observed)).expect("the graph has these nodes")
}

/// For each pair (a, b) with a < b, the counts of each mark at a and at b.
#[derive(Clone, Default)]
pub struct MarkCounts {
    counts: FxHashMap<(usize, usize), [[f64; 3]; 2]>,
    draws: usize,
}

impl MarkCounts {
    pub fn of<'a>(draws: impl IntoIterator<Item = &'a Draw>) -> Self {
        let mut all = Self::default();
        for draw in draws {
            all.draws += 1;
            for (a, b, mark_a, mark_b) in draw.marks.edges() {
                let counts = all.counts.entry((a, b)).or_default();
                counts[0][mark_a as usize] += 1.0;
                counts[1][mark_b as usize] += 1.0;
            }
        }
        all
    }

    /// Gives each copy of a pair the same counts.
    pub fn repeat(&mut self, window: &Window) {
        for ((a, b), [at_a, at_b]) in self.counts.clone() {
            let entry =
                |(a, b): (usize, usize)| if a < b { ((a, b), [at_a, at_b]) } else { ((b, a), [at_b, at_a]) };
            self.counts.extend(window.copies(a, b).map(entry));
        }
    }

    /// The pairs that are adjacent in some draw, in no fixed order.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.counts.keys().copied()
    }

    /// The shares of draws with a tail, an arrowhead and a circle at `at`, on an edge to `other`.
    pub fn marks(&self, at: usize, other: usize) -> [f64; 3] {
        let counts = self
            .counts
            .get(&(at.min(other), at.max(other)))
            .map_or([0.0; 3], |ends| ends[usize::from(at > other)]);
        counts.map(|count| count / self.draws.max(1) as f64)
    }

    /// Gives these shares of the pair's count to the marks at `at`. The rest is divided as before.
    pub fn blend(&mut self, at: usize, other: usize, shares: [f64; 3]) {
        let counts =
            &mut self.counts.entry((at.min(other), at.max(other))).or_default()[usize::from(at > other)];
        let (adjacent, given): (f64, f64) = (counts.iter().sum(), shares.iter().sum());
        counts.iter_mut().zip(shares).for_each(|(count, share)| *count += adjacent * share - given * *count);
    }

    pub fn p_adjacent(&self, a: usize, b: usize) -> f64 {
        self.marks(a, b).iter().sum()
    }

    /// The expected number of right marks that the pair gains by having this edge instead of none.
    pub fn gain(&self, a: usize, b: usize, marks: Option<(Mark, Mark)>) -> f64 {
        marks.map_or(0.0, |(mark_a, mark_b)| {
            let (at_a, at_b) = (self.marks(a, b), self.marks(b, a));
            at_a[mark_a as usize] + at_b[mark_b as usize] - 2.0 * (1.0 - at_a.iter().sum::<f64>())
        })
    }

    /// Half the squared distance between the two sets of marks, per end of an edge. An end counts 1 if they
    /// are sure of different marks, while the noise in a wide posterior's many small shares counts little.
    pub fn distance(&self, other: &Self) -> f64 {
        let mut pairs: Vec<_> = self.pairs().chain(other.pairs()).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let (mut apart, mut ends) = (0.0, 0.0);
        for (at, far) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let (p, q) = (self.marks(at, far), other.marks(at, far));
            let (p_edge, q_edge) = (p.iter().sum::<f64>(), q.iter().sum::<f64>());
            let marks: f64 = p.iter().zip(q).map(|(p, q)| (p - q).powi(2)).sum();
            apart += (marks + (p_edge - q_edge).powi(2)) / 2.0;
            ends += (p_edge + q_edge) / 2.0;
        }
        (apart / f64::max(ends, 10.0)).min(1.0)
    }
}
