//! All that a graph of a time series leaves possible, repeated far enough back to follow an effect.

use fixedbitset::FixedBitSet;

use crate::data::Constraints;
use crate::graph::Mark::{Arrow, Tail};
use crate::graph::{CausalGraph, MixedGraph, Window, reach};

/// Its arrows may form cycles, since an open edge gives one each way.
pub struct Envelope<'a> {
    window: &'a Window,
    parents: Vec<Vec<usize>>,
    children: Vec<Vec<usize>>,
    spouses: Vec<Vec<usize>>,
}

type Pairs = Vec<(usize, usize)>;

impl<'a> Envelope<'a> {
    fn new(window: &'a Window, arrows: Pairs, confounded: Pairs) -> Self {
        let lists = || vec![Vec::new(); window.names().len()];
        let (mut parents, mut children, mut spouses) = (lists(), lists(), lists());
        let copies = |pairs: Pairs| pairs.into_iter().flat_map(|(a, b)| window.copies(a, b));
        for (a, b) in copies(arrows) {
            children[a].push(b);
            parents[b].push(a);
        }
        for (a, b) in copies(confounded) {
            spouses[a].push(b);
            spouses[b].push(a);
        }
        Self { window, parents, children, spouses }
    }

    /// `nodes` places the graph's variables in the window.
    pub fn of_graph(window: &'a Window, graph: &CausalGraph, nodes: &[usize]) -> Self {
        let placed = |(a, b): (usize, usize)| (nodes[a], nodes[b]);
        Self::new(window, graph.directed().map(placed).collect(), graph.bidirected().map(placed).collect())
    }

    /// Each end without an arrowhead may be a cause, and each edge that is not visible may hide a common one.
    pub fn of_marks(window: &'a Window, marks: &MixedGraph, nodes: &[usize]) -> Self {
        let mut whole = MixedGraph::new(window.names().len());
        for (a, b, at_a, at_b) in marks.edges() {
            window.copies(nodes[a], nodes[b]).for_each(|(a, b)| whole.set_edge(a, b, at_a, at_b));
        }
        let (mut arrows, mut confounded) = (Vec::new(), Vec::new());
        for (a, b, at_a, at_b) in whole.edges().filter(|edge| window.is_current(edge.0, edge.1)) {
            for (from, to, near, far) in [(a, b, at_a, at_b), (b, a, at_b, at_a)] {
                arrows.extend(
                    (near != Arrow && far != Tail && window.lag(from) >= window.lag(to))
                        .then_some((from, to)),
                );
            }
            confounded.extend((!whole.is_visible(a, b) && !whole.is_visible(b, a)).then_some((a, b)));
        }
        Self::new(window, arrows, confounded)
    }

    /// Without the edges that the knowledge forbids.
    pub fn obeying(mut self, known: &Constraints) -> Self {
        for v in 0..self.parents.len() {
            self.parents[v].retain(|&parent| !known.non_parents[v][parent]);
            self.children[v].retain(|&child| !known.non_parents[child][v]);
            self.spouses[v].retain(|&spouse| known.may_confound(v, spouse));
        }
        self
    }

    pub fn ancestors(&self, of: impl IntoIterator<Item = usize>) -> FixedBitSet {
        reach(self.parents.len(), of, |v| self.parents[v].iter().copied())
    }

    pub fn descendants(&self, of: usize) -> FixedBitSet {
        reach(self.parents.len(), [of], |v| self.children[v].iter().copied())
    }

    /// An edge by which the cause may share a cause with the outcome, although its past and the nodes that are `held`
    /// at its own step are held fixed. Every such path starts through the cause's district.
    pub fn leak(&self, cause: usize, outcome: usize, held: &[usize]) -> Option<(usize, usize)> {
        let below = self.descendants(cause);
        if let Some(&effect) = held.iter().find(|&&v| below[v]) {
            return Some((cause, effect));
        }
        let is_held = |v: usize| self.window.lag(v) > self.window.lag(cause) || held.contains(&v);
        let free = |v: usize| {
            self.parents[v].iter().copied().filter(move |&parent| parent != cause && !is_held(parent))
        };
        let mattering = reach(self.parents.len(), held.iter().copied().chain([outcome]), free);
        let district =
            reach(self.parents.len(), [cause], |v| self.spouses[v].iter().copied().filter(|&w| is_held(w)));
        let mut edges = district
            .ones()
            .flat_map(|v| self.spouses[v].iter().chain(&self.parents[v]).map(move |&w| (v, w)));
        edges.find(|&(_, w)| w != cause && !is_held(w) && mattering[w])
    }
}
