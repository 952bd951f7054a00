//! Looking things up in a result.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::error::QuestionError;
use crate::data::{Constraints, Grounds, Knowledge, KnowledgeError, SetAside, find_name};
use crate::discover::{Claim, Discovery, Edge, Finding, Kind, NonEdge, ResultError};
use crate::graph::{CausalGraph, Mark, MixedGraph, Pag, Window};

type ByPair<'a, T> = FxHashMap<(&'a str, &'a str), T>;

/// A result, indexed for questions about many pairs.
pub struct Explainer<'a> {
    pub(super) result: &'a Discovery,
    pub(super) names: Vec<String>,
    pub(super) graph: MixedGraph,
    pub(super) pag: Pag,
    pub(super) window: Option<Window>,
    /// One graph of the class, for reading off separating sets.
    member: CausalGraph,
    pub(super) samples: Vec<CausalGraph>,
    pub(super) knowledge: Option<Grounds>,
    pub(super) constraints: Option<Constraints>,
    pub(super) edges: ByPair<'a, &'a Edge>,
    pub(super) non_edges: ByPair<'a, &'a NonEdge>,
    statements: FxHashMap<(Kind, &'a str, &'a str), &'a Finding>,
    /// The steps about each ordered pair (would-be cause, would-be effect).
    pub(super) evidence: ByPair<'a, Vec<usize>>,
}

impl<'a> Explainer<'a> {
    /// Indexes the result.
    pub fn new(result: &'a Discovery) -> Result<Self, ResultError> {
        let pag = result.pag()?;
        let steps = result.evidence.iter().map(|step| &step.claim).zip(0..);
        let about = steps.flat_map(|(claim, at)| claim.to.iter().map(move |to| ((&*claim.from, &**to), at)));
        let statements = result.statements.iter().filter_map(|statement| match &statement.claim {
            Claim { kind, from, to } if to.len() == 1 => Some(((*kind, &**from, &*to[0]), statement)),
            _ => None,
        });
        Ok(Self {
            result,
            names: result.names(),
            graph: result.graph()?,
            member: pag.to_mag().to_causal(),
            pag,
            window: result.window(),
            samples: result.sampled_graphs()?,
            knowledge: stored_knowledge(result, Knowledge::grounds)?,
            constraints: stored_knowledge(result, Knowledge::resolve)?,
            edges: result.edges.iter().map(|edge| ((&*edge.a, &*edge.b), edge)).collect(),
            non_edges: result.non_edges.iter().map(|pair| ((&*pair.a, &*pair.b), pair)).collect(),
            statements: statements.collect(),
            evidence: about.into_group_map().into_iter().collect(),
        })
    }

    pub(super) fn either_way<T: Copy>(&self, pairs: &ByPair<T>, a: usize, b: usize) -> Option<T> {
        let (a, b) = (self.names[a].as_str(), self.names[b].as_str());
        pairs.get(&(a, b)).or(pairs.get(&(b, a))).copied()
    }

    pub(super) fn statement(&self, kind: Kind, from: usize, to: usize) -> Option<&Finding> {
        self.statements.get(&(kind, &*self.names[from], &*self.names[to])).copied()
    }

    /// The probability that `from` causes `to`: the result's own, or else the share of its stored samples.
    pub(super) fn p_cause(&self, from: usize, to: usize) -> Option<f64> {
        let stated = |kind| self.statement(kind, from, to).map(|statement| statement.p);
        stated(Kind::Cause)
            .or_else(|| stated(Kind::NotCause).map(|p| 1.0 - p))
            .or_else(|| share(&self.samples, |sample| sample.ancestors([to])[from]))
    }

    /// Whether the rows may be selected, and `v` may cause that.
    pub(super) fn may_select(&self, v: usize) -> bool {
        self.result.selection && self.graph.may_cause_selection(v)
    }

    pub(super) fn is_later(&self, a: usize, b: usize) -> bool {
        self.window.as_ref().is_some_and(|window| window.lag(a) < window.lag(b))
    }

    /// The names of a set that separates the two in the graph, if one does.
    pub(super) fn separator(&self, a: usize, b: usize) -> Option<Vec<String>> {
        Some(self.separating_nodes(a, b)?.into_iter().map(|v| self.names[v].clone()).collect())
    }

    pub(crate) fn separating_nodes(&self, a: usize, b: usize) -> Option<Vec<usize>> {
        match self.window {
            Some(_) => self.member.screening_separator(a, b),
            None => self.member.separator(a, b).or_else(|| self.pag.ring_separator(a, b)),
        }
    }

    /// The knowledge that was obeyed, a sentence for each piece.
    pub(crate) fn knowledge(&self) -> Vec<String> {
        self.knowledge.iter().flat_map(Grounds::in_words).collect()
    }

    /// The knowledge that states this mark outright, in words.
    pub(crate) fn stated(&self, at: &str, other: &str, mark: Mark) -> Option<String> {
        let node = |name: &str| self.names.iter().position(|own| own == name);
        Some(self.knowledge.as_ref()?.stating(node(at)?, node(other)?, mark)?.to_string())
    }
}

/// The node with this name.
pub(crate) fn node_named(
    names: &[impl AsRef<str>],
    set_aside: &[SetAside],
    name: &str,
) -> Result<usize, QuestionError> {
    find_name(name, names).map_err(|unknown| {
        let set_aside = set_aside.iter().find(|column| column.name == name);
        set_aside.cloned().map_or(unknown.into(), QuestionError::SetAside)
    })
}

/// The nodes with these two names.
pub(crate) fn pair(
    names: &[impl AsRef<str>],
    set_aside: &[SetAside],
    a: &str,
    b: &str,
) -> Result<(usize, usize), QuestionError> {
    let node = |name: &str| node_named(names, set_aside, name);
    match (node(a)?, node(b)?) {
        (x, y) if x == y => Err(QuestionError::SameVariable(a.into())),
        nodes => Ok(nodes),
    }
}

/// The share of the samples that pass a test, if there are any.
pub(crate) fn share<T>(samples: &[T], test: impl Fn(&T) -> bool) -> Option<f64> {
    let passing = samples.iter().filter(|sample| test(sample)).count();
    (!samples.is_empty()).then(|| passing as f64 / samples.len() as f64)
}

/// The knowledge that the result obeyed, read back from its text and matched to its variables.
pub(crate) fn stored_knowledge<T>(
    result: &Discovery,
    matched: impl Fn(&Knowledge, &[String], &[SetAside]) -> Result<T, KnowledgeError>,
) -> Result<Option<T>, ResultError> {
    let Some(record) = &result.knowledge else { return Ok(None) };
    Ok(Some(matched(&Knowledge::parse(&record.text)?, &result.names(), &result.set_aside)?))
}

/// A path with the marks of its edges, as in `A o-> B --> C`.
pub(crate) fn path_in_symbols(graph: &MixedGraph, names: &[String], path: &[usize]) -> String {
    let mut text = path.first().map(|&v| names[v].clone()).unwrap_or_default();
    for step in path.windows(2) {
        let symbol = graph.marks(step[0], step[1]).map(|(near, far)| Mark::edge_symbol(near, far));
        text += &format!(" {} {}", symbol.unwrap_or_default(), names[step[1]]);
    }
    text
}
