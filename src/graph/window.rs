//! Some steps of a time series as the nodes of one graph, whose edges hold at every step.

use std::iter::successors;

use itertools::Itertools;

use super::Mark::Circle;
use super::{CausalGraph, Mag, MixedGraph, orient, pag};

/// The name of a series so many steps ago.
pub fn lagged_name(series: &str, lag: usize) -> String {
    if lag == 0 { series.into() } else { format!("{series}[t-{lag}]") }
}

/// The series and the lag of a name such as `X[t-1]`.
pub fn series_and_lag(name: &str) -> (&str, usize) {
    let split = || {
        let (series, lag) = name.strip_suffix(']')?.rsplit_once("[t-")?;
        Some((series, lag.parse().ok()?))
    };
    split().unwrap_or((name, 0))
}

/// Each series in the present and in some steps of the past, sorted by name. A further node is a hidden one of the
/// present.
///
/// A pair is *current* if one of its ends is in the present. Every other pair is a copy of a current one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    names: Vec<String>,
    /// Each node's series and lag.
    places: Vec<(usize, usize)>,
    /// Each series' nodes, from the present back.
    nodes: Vec<Vec<usize>>,
    /// The longest lag of an edge.
    pub lags: usize,
}

impl Window {
    /// It reaches `depth` steps back. The series must not be named like a past.
    pub fn new(series: &[impl AsRef<str>], depth: usize, lags: usize) -> Self {
        let named = |(at, lag): (usize, usize)| (lagged_name(series[at].as_ref(), lag), (at, lag));
        let (names, places): (Vec<_>, Vec<_>) =
            (0..series.len()).cartesian_product(0..=depth).map(named).sorted().unzip();
        let mut nodes = vec![vec![0; depth + 1]; series.len()];
        places.iter().enumerate().for_each(|(v, &(at, lag))| nodes[at][lag] = v);
        Self { names, places, nodes, lags }
    }

    /// The nodes' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The steps of the past that it has.
    pub fn depth(&self) -> usize {
        self.nodes.first().map_or(0, |nodes| nodes.len() - 1)
    }

    /// A node's series, in the order in which they were given.
    pub fn series(&self, v: usize) -> usize {
        self.places[v].0
    }

    /// How many steps ago a node is.
    pub fn lag(&self, v: usize) -> usize {
        self.places.get(v).map_or(0, |place| place.1)
    }

    /// A series' nodes, from the present back.
    pub fn of_series(&self, series: usize) -> &[usize] {
        &self.nodes[series]
    }

    /// The nodes so many steps ago, by series.
    pub fn slice(&self, lag: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        self.nodes.iter().map(move |nodes| nodes[lag])
    }

    /// Whether one of the two is in the present.
    pub fn is_current(&self, a: usize, b: usize) -> bool {
        self.lag(a) == 0 || self.lag(b) == 0
    }

    /// Whether a causal graph may give the pair an edge of its own.
    pub fn may_link(&self, a: usize, b: usize) -> bool {
        let longest = if a.max(b) < self.names.len() { self.lags } else { 0 };
        self.is_current(a, b) && self.lag(a).max(self.lag(b)) <= longest
    }

    /// The current pair that this one repeats.
    pub fn current(&self, a: usize, b: usize) -> (usize, usize) {
        let shift = self.lag(a).min(self.lag(b));
        let later = |v: usize| if shift == 0 { v } else { self.nodes[self.series(v)][self.lag(v) - shift] };
        (later(a), later(b))
    }

    /// The pair at every step that the window holds, the current one first.
    pub fn copies(&self, a: usize, b: usize) -> impl Iterator<Item = (usize, usize)> + Clone + use<'_> {
        let earlier =
            |v: usize| self.places.get(v).and_then(|&(at, lag)| self.nodes[at].get(lag + 1).copied());
        successors(Some(self.current(a, b)), move |&(a, b)| earlier(a).zip(earlier(b)))
    }

    /// The graph's current edges, at every step.
    pub fn repeated(&self, graph: &CausalGraph) -> CausalGraph {
        let copies = |(a, b): (usize, usize)| self.copies(a, b).take_while(move |_| self.is_current(a, b));
        CausalGraph::new(
            graph.node_count(),
            graph.directed().flat_map(copies),
            graph.bidirected().flat_map(copies),
        )
        .expect("no arrow runs back in time, so a cycle would lie within one step")
    }

    /// The same for marked edges.
    pub fn unrolled(&self, graph: &MixedGraph) -> MixedGraph {
        let mut unrolled = MixedGraph::new(graph.node_count());
        for (a, b, at_a, at_b) in graph.edges().filter(|edge| self.is_current(edge.0, edge.1)) {
            self.copies(a, b).for_each(|(a, b)| unrolled.set_edge(a, b, at_a, at_b));
        }
        unrolled
    }

    /// The MAG of a graph that is [`repeated`](Self::repeated). Only the current pairs have all their past in view.
    pub fn mag(&self, graph: &CausalGraph) -> Mag {
        Mag::unchecked(self.unrolled(&graph.to_mag()))
    }

    /// The marks of such a MAG that follow from its independences, from the order of time, from their being the same
    /// at every step, and from those that are `known` given the marks so far.
    pub fn marks(&self, mag: &Mag, known: impl Fn(&MixedGraph, usize, usize) -> bool) -> MixedGraph {
        orient::marks_given(mag, |graph, at, other| {
            let is_decided = |(a, b)| graph.marks(a, b).is_some_and(|marks| marks.0 != Circle);
            self.lag(at) < self.lag(other)
                || self.copies(at, other).any(is_decided)
                || known(graph, at, other)
        })
    }

    /// A MAG with these marks at every step, if Zhang's construction finds one.
    pub fn member(&self, marks: &MixedGraph) -> Option<Mag> {
        Mag::new(&self.unrolled(&pag::without_circles(marks)))
    }
}
