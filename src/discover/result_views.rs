//! A result as graphs, and the check that a stored one is whole.

use rustc_hash::FxHashMap;

use super::error::ResultError;
use super::result::{Basis, Claim, Discovery, Kind, Sample, Source};
use crate::graph::{CausalGraph, Mark, MixedGraph, Pag, SelectedGraph, Window, series_and_lag};

crate::json::stored!(Discovery, "bccd-result/1", Discover, Discovery::check);

impl Discovery {
    /// The variables' names, in the order of the nodes.
    pub fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    /// The edges as they are shown: the PAG together with the marks that knowledge, experiments and time add.
    pub fn graph(&self) -> Result<MixedGraph, ResultError> {
        self.graph_with(|mark, _| mark)
    }

    /// The PAG alone, with circles where only those decide.
    pub fn pag(&self) -> Result<Pag, ResultError> {
        let graph = self.graph_with(|mark, basis| {
            if matches!(basis, Basis::Knowledge | Basis::Experiment | Basis::Time) {
                Mark::Circle
            } else {
                mark
            }
        })?;
        Pag::new(&graph).ok_or(ResultError::NoPag)
    }

    /// The stored samples as graphs. Undirected edges become arrows, as [`SelectedGraph::to_causal`] says.
    pub fn sampled_graphs(&self) -> Result<Vec<CausalGraph>, ResultError> {
        let graph = |Sample { directed, bidirected, undirected }: &Sample| {
            let graph =
                CausalGraph::new(self.variables.len(), directed.iter().copied(), bidirected.iter().copied())?;
            Ok(SelectedGraph::new(graph, undirected.clone()).ok_or(ResultError::StraySelection)?.to_causal())
        };
        self.samples.iter().map(graph).collect()
    }

    /// Which of its variables are the past of which, if any are.
    pub fn window(&self) -> Option<Window> {
        let lags = self
            .time
            .as_ref()
            .map(|time| time.lags)
            .filter(|&lags| lags > 0 && lags < self.variables.len())?;
        let series =
            self.variables.iter().map(|variable| &variable.name).filter(|name| series_and_lag(name).1 == 0);
        Some(Window::new(&series.collect::<Vec<_>>(), lags, lags))
    }

    /// Whether one of the two is in the present, so that what joins them is no copy from an earlier step.
    pub fn is_current(&self, a: &str, b: &str) -> bool {
        self.time
            .as_ref()
            .is_none_or(|time| time.lags == 0 || series_and_lag(a).1.min(series_and_lag(b).1) == 0)
    }

    /// The stored samples or, without any, one graph of the PAG.
    pub(crate) fn plausible_graphs(&self) -> Result<Vec<CausalGraph>, ResultError> {
        if self.samples.is_empty() {
            Ok(vec![self.pag()?.to_mag().to_causal()])
        } else {
            self.sampled_graphs()
        }
    }

    /// The probability of each statement, by its kind, its cause and its first effect.
    pub(crate) fn stated(&self) -> FxHashMap<(Kind, &String, &String), f64> {
        let claims = self.statements.iter().map(|statement| (&statement.claim, statement.p));
        claims.filter_map(|(claim, p)| Some(((claim.kind, &claim.from, claim.to.first()?), p))).collect()
    }

    fn graph_with(&self, shown: impl Fn(Mark, Basis) -> Mark) -> Result<MixedGraph, ResultError> {
        let nodes: FxHashMap<&str, usize> = self.variables.iter().map(|v| v.name.as_str()).zip(0..).collect();
        if nodes.len() < self.variables.len() {
            return Err(ResultError::SameName);
        }
        let mut graph = MixedGraph::new(nodes.len());
        for edge in &self.edges {
            match (nodes.get(edge.a.as_str()), nodes.get(edge.b.as_str())) {
                (Some(&a), Some(&b)) if a != b => {
                    graph.set_edge(a, b, shown(edge.mark_a, edge.basis_a), shown(edge.mark_b, edge.basis_b));
                }
                _ => return Err(ResultError::StrayEdge(edge.a.clone(), edge.b.clone())),
            }
        }
        Ok(graph)
    }

    fn check(&self) -> Result<(), ResultError> {
        self.graph()?;
        self.sampled_graphs()?;
        if self.window().is_some_and(|window| window.names() != self.names()) {
            return Err(ResultError::StrayLag);
        }
        let well_formed = |claim: &Claim| claim.to.len() == 1 + usize::from(claim.kind == Kind::CauseEither);
        let statements_fit = self.statements.iter().all(|statement| {
            let mut references = statement.evidence.iter().chain(&statement.opposed_by);
            let edges = statement.rival.iter().flat_map(|rival| [&rival.adds, &rival.drops]);
            let mut ends = edges.flat_map(|edges| edges.directed.iter().chain(&edges.bidirected));
            well_formed(&statement.claim)
                && ends.all(|&(a, b)| a.max(b) < self.variables.len())
                && references.all(|&at| at < self.evidence.len())
        });
        let steps_fit = self.evidence.iter().enumerate().all(|(index, step)| {
            let source_fits = match &step.source {
                Source::Scored { variables, dag, .. } => {
                    dag.iter().all(|&(a, b)| usize::from(a.max(b)) < variables.len())
                }
                Source::Deduced { premises, .. } => premises.iter().all(|&at| at < index),
                Source::Knowledge | Source::Time => true,
            };
            well_formed(&step.claim) && source_fits && step.lost_to.iter().all(|&at| at < index)
        });
        if statements_fit && steps_fit { Ok(()) } else { Err(ResultError::StrayStatement) }
    }
}
