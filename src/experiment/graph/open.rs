//! An open graph: every edge that the causal graph may have. This is the hand-off from discovery.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::candidate::{Candidate, EdgeKind, Origin};
use super::prior;
use super::setup::{Firmness, Setup};
use crate::data::{Constraints, Knowledge, KnowledgeError, Variable};
use crate::discover::{
    Absence, Basis, DiscoverError, Discovery, Kind, MarkProbabilities, PairPriors, ResultError, Sampling,
    graphs_given,
};
use crate::experiment::Error;
use crate::experiment::tables::samples::Samples;
use crate::explain::stored_knowledge;
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::{CausalGraph, MixedGraph};
use crate::progress::Cancelled;

/// A mark less probable than this becomes a circle.
const SURE_MARK: f64 = 0.9;
/// A pair without an edge stays open if it is adjacent with this probability.
const DOUBTFUL_ADJACENCY: f64 = 0.05;

/// A graph that stands for many causal graphs, among which experiments can choose.
#[derive(Clone, Debug)]
pub struct OpenGraph {
    /// Its variables.
    pub setup: Setup,
    pub(crate) candidates: Vec<Candidate<usize>>,
    /// What the first graph says. Experiments never change it, since each round is given all of them.
    pub(crate) priors: PairPriors,
    /// The text of the user's knowledge.
    pub(crate) knowledge: Option<String>,
    /// Once experiments have judged it: the variables whose experiments are to be repeated.
    pub(crate) repeat: Option<Vec<usize>>,
    /// The rows of those experiments.
    pub(crate) rows: usize,
}

impl OpenGraph {
    pub(crate) fn new(
        variables: Vec<Variable>,
        nodes: usize,
        candidates: Vec<Candidate<usize>>,
    ) -> Result<Self, Error> {
        let (setup, new) = Setup::new(variables, nodes)?;
        let candidates =
            candidates.iter().map(|candidate| candidate.with_ends(new[candidate.a], new[candidate.b]));
        let candidates =
            candidates.sorted_by_key(Candidate::key).dedup_by(|a, b| a.key() == b.key()).collect_vec();
        let priors = prior::of_envelope(&candidates);
        Ok(Self { setup, candidates, priors, knowledge: None, repeat: None, rows: 0 })
    }

    /// The envelope of a PAG or a MAG whose node `i` is the `i`-th variable.
    ///
    /// Each end without an arrowhead may be a parent of the other, and each edge that is not visible (Zhang
    /// 2008) may hide a common cause.
    pub fn from_marks(variables: Vec<Variable>, graph: &MixedGraph) -> Result<Self, Error> {
        let candidates = envelope(&variables, graph)?;
        Self::new(variables, graph.node_count(), candidates)
    }

    /// The envelope of a discovered PAG, with its doubtful marks and adjacencies left open, and without the edges
    /// that its knowledge forbids.
    pub fn from_discovery(result: &Discovery) -> Result<Self, Error> {
        if result.selection {
            return Err(Error::SelectedRows);
        }
        if result.window().is_some() {
            return Err(Error::TimeSeries);
        }
        let mut graph = result.graph()?;
        let nodes: FxHashMap<&String, usize> = result.variables.iter().map(|v| &v.name).zip(0..).collect();
        let claims = result.stated();
        for edge in &result.edges {
            let firm = |at, other, mark: Mark, p: Option<MarkProbabilities>, basis| {
                let kind = if mark == Tail { Kind::Cause } else { Kind::NotCause };
                let claimed = || claims.get(&(kind, at, other)).map_or(1.0, |&p| p);
                let p = if basis == Basis::Knowledge { 1.0 } else { p.map_or_else(claimed, |p| p.of(mark)) };
                if basis == Basis::Knowledge && mark == Arrow || p.min(edge.p_adjacent) >= SURE_MARK {
                    mark
                } else {
                    Circle
                }
            };
            let mark_a = firm(&edge.a, &edge.b, edge.mark_a, edge.p_mark_a, edge.basis_a);
            let mark_b = firm(&edge.b, &edge.a, edge.mark_b, edge.p_mark_b, edge.basis_b);
            graph.set_edge(nodes[&edge.a], nodes[&edge.b], mark_a, mark_b);
        }
        for pair in &result.non_edges {
            let is_doubtful = pair.p_adjacent >= DOUBTFUL_ADJACENCY
                || matches!(pair.verdict, Absence::NearMiss | Absence::Unknown);
            match (nodes.get(&pair.a), nodes.get(&pair.b)) {
                (Some(&a), Some(&b)) if is_doubtful && a != b && !graph.adjacent(a, b) => {
                    graph.set_edge(a, b, Circle, Circle)
                }
                _ => {}
            }
        }
        let variables = result.variables.clone();
        let mut candidates = envelope(&variables, &graph)?;
        if let Some(known) = stored_knowledge(result, Knowledge::resolve)? {
            candidates.retain(|&Candidate { kind, a, b, .. }| match kind {
                EdgeKind::Arrow => !known.non_parents[b][a],
                EdgeKind::Confounder => known.may_confound(a, b),
            });
        }
        let knowledge = result.knowledge.as_ref().map(|known| known.text.clone());
        let mut open = Self { knowledge, ..Self::new(variables, graph.node_count(), candidates)? };
        prior::blend(&mut open.priors, &discovered_graphs(result)?);
        open.setup.firmness = Firmness::Provisional;
        Ok(open)
    }

    /// What it has of the same edge.
    pub(crate) fn verdict_on(&self, edge: &Candidate<usize>) -> Option<&Candidate<usize>> {
        self.candidates.binary_search_by_key(&edge.key(), Candidate::key).ok().map(|at| &self.candidates[at])
    }

    pub(crate) fn constraints(&self) -> Result<Option<Constraints>, KnowledgeError> {
        let names = self.setup.variables.iter().map(|variable| variable.name.clone()).collect_vec();
        self.knowledge.as_ref().map(|text| Knowledge::parse(text)?.resolve(&names, &[])).transpose()
    }

    /// Causal graphs drawn in the light of these samples.
    pub(crate) fn posterior(
        &self,
        variables: &[Variable],
        samples: &Samples,
    ) -> Result<(Vec<CausalGraph>, Sampling), Error> {
        let known = self.constraints().map_err(DiscoverError::from)?;
        Ok(graphs_given(&samples.to_dataset(variables), &self.priors, known.as_ref())?.ok_or(Cancelled)?)
    }
}

/// The result's sampled graphs, with their nodes in the order of a [`Setup`].
pub(crate) fn discovered_graphs(result: &Discovery) -> Result<Vec<CausalGraph>, ResultError> {
    let order = (0..result.variables.len()).sorted_by_key(|&v| &result.variables[v].name).collect_vec();
    Ok(result.sampled_graphs()?.iter().map(|graph| graph.project(&order)).try_collect()?)
}

fn envelope(variables: &[Variable], graph: &MixedGraph) -> Result<Vec<Candidate<usize>>, Error> {
    let mut candidates = Vec::new();
    for (a, b, mark_a, mark_b) in graph.edges() {
        if (mark_a, mark_b) == (Tail, Tail) {
            let name = |v: usize| variables.get(v).map(|variable| variable.name.clone()).unwrap_or_default();
            return Err(Error::Selection(name(a), name(b)));
        }
        for (from, to, near, far) in [(a, b, mark_a, mark_b), (b, a, mark_b, mark_a)] {
            let origin = if (near, far) == (Tail, Arrow) { Origin::Expected } else { Origin::Possible };
            candidates.extend(
                (near != Arrow && far != Tail).then(|| Candidate::open(EdgeKind::Arrow, from, to, origin)),
            );
        }
        if !graph.is_visible(a, b) && !graph.is_visible(b, a) {
            candidates.push(Candidate::open(EdgeKind::Confounder, a, b, Origin::Possible));
        }
    }
    Ok(candidates)
}
