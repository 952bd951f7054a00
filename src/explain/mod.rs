//! What a result claims about a pair of variables, how likely that is, and why.
//!
//! [`explain`] answers for one pair; an [`Explainer`] answers for many.

mod absence;
mod experiments;
mod marks;
mod steps;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::data::{Grounds, Knowledge, KnowledgeError, UnknownNames, find_name};
use crate::discover::{Claim, Discovery, Edge, Kind, NonEdge, ResultError, Statement};
use crate::graph::{CausalGraph, Mark, MixedGraph, Pag};
use crate::remedy::Problem;
use crate::report::{Page, Summary};
use crate::words::probability;

pub use experiments::{Randomisation, next_experiments};
pub(crate) use marks::stating;

/// All that a result says about a pair. It prints as text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-explanation/1")]
pub struct Explanation {
    /// The edge, as in `A o-> B`, or that there is none.
    pub title: String,
    /// What that means, in a sentence.
    pub meaning: String,
    /// Whether the two are adjacent, and then whether each causes the other.
    pub findings: Vec<Assertion>,
}

crate::json::stored!(Explanation, "bccd-explanation/1");

/// One claim about the pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    /// The claim in words.
    pub claim: String,
    /// Its probability, if the result has one.
    pub p: Option<f64>,
    /// What speaks for it and against it.
    pub reasons: Vec<Reason>,
}

/// A remark, and the steps of the ranked logic that it introduces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// The remark.
    pub text: String,
    /// Whether it is evidence that was overruled, by the samples or by stronger evidence.
    pub overruled: bool,
    /// The steps that the explanation has not shown before, premises first.
    pub steps: Vec<ReasonStep>,
}

/// A step of the ranked logic, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReasonStep {
    /// Its number in the explanation, from 1.
    pub number: usize,
    /// Its index in [`Discovery::evidence`].
    pub evidence: usize,
    /// What it concludes.
    pub claim: Claim,
    /// The conclusion, its weight and its source.
    pub text: String,
    /// The numbers of the steps that it was deduced from.
    pub premises: Vec<usize>,
    /// For a scored step, the lemmas that lead from its DAG to its claim, a sentence each.
    pub proof: Vec<String>,
}

/// Why a question about two variables has no answer.
#[derive(Debug, thiserror::Error)]
pub enum QuestionError {
    /// The result has no such variable.
    #[error(transparent)]
    UnknownVariable(#[from] UnknownNames),
    /// The column took no part in the analysis.
    #[error("`{}` is not in the graph, since it was set aside: {}", .0.name, .0.reason)]
    SetAside(crate::data::SetAside),
    /// Both names are the same.
    #[error("`{0}` is named twice; give two different variables")]
    SameVariable(String),
    /// The result cannot be used.
    #[error(transparent)]
    Result(#[from] ResultError),
}

impl Problem for QuestionError {}

/// Explains what `result` says about the variables `a` and `b`.
pub fn explain(result: &Discovery, a: &str, b: &str) -> Result<Explanation, QuestionError> {
    let (a, b) = pair(result, a, b)?;
    Ok(Explainer::new(result)?.between(a, b))
}

/// The nodes with these two names.
pub(crate) fn pair(result: &Discovery, a: &str, b: &str) -> Result<(usize, usize), QuestionError> {
    let names = result.variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>();
    let node = |name: &str| {
        find_name(name, &names).map_err(|unknown| {
            let set_aside = result.set_aside.iter().find(|column| column.name == name);
            set_aside.cloned().map_or(unknown.into(), QuestionError::SetAside)
        })
    };
    match (node(a)?, node(b)?) {
        (x, y) if x == y => Err(QuestionError::SameVariable(a.into())),
        nodes => Ok(nodes),
    }
}

/// A result, indexed for questions about many pairs.
pub struct Explainer<'a> {
    result: &'a Discovery,
    names: Vec<String>,
    graph: MixedGraph,
    pag: Pag,
    /// One graph of the class, for reading off separating sets.
    member: CausalGraph,
    samples: Vec<CausalGraph>,
    knowledge: Option<Grounds>,
    edges: FxHashMap<(&'a str, &'a str), &'a Edge>,
    non_edges: FxHashMap<(&'a str, &'a str), &'a NonEdge>,
    statements: FxHashMap<(Kind, &'a str, &'a str), &'a Statement>,
    /// The steps about each ordered pair (would-be cause, would-be effect).
    evidence: FxHashMap<(&'a str, &'a str), Vec<usize>>,
}

impl<'a> Explainer<'a> {
    /// Indexes the result.
    pub fn new(result: &'a Discovery) -> Result<Self, ResultError> {
        let pag = result.pag()?;
        let mut evidence: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, step) in result.evidence.iter().enumerate() {
            for to in &step.claim.to {
                evidence.entry((step.claim.from.as_str(), to.as_str())).or_default().push(index);
            }
        }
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
            samples: result.sampled_graphs()?,
            knowledge: stored_knowledge(result, |knowledge| {
                knowledge.grounds(&result.names(), &result.set_aside)
            })?,
            edges: result.edges.iter().map(|edge| ((&*edge.a, &*edge.b), edge)).collect(),
            non_edges: result.non_edges.iter().map(|pair| ((&*pair.a, &*pair.b), pair)).collect(),
            statements: statements.collect(),
            evidence,
        })
    }

    /// Explains the pair with these names.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation, QuestionError> {
        pair(self.result, a, b).map(|(a, b)| self.between(a, b))
    }

    pub(crate) fn between(&self, a: usize, b: usize) -> Explanation {
        match self.either_way(&self.edges, a, b) {
            Some(edge) => {
                let edge = edge.forwards();
                let (a, b) = if edge.a == self.names[a] { (a, b) } else { (b, a) };
                self.edge(&edge, a, b)
            }
            None => self.absence(a, b),
        }
    }

    fn either_way<T: Copy>(&self, pairs: &FxHashMap<(&str, &str), T>, a: usize, b: usize) -> Option<T> {
        let (a, b) = (self.names[a].as_str(), self.names[b].as_str());
        pairs.get(&(a, b)).or(pairs.get(&(b, a))).copied()
    }

    /// The probability that `from` causes `to`: the result's own, or else the share of its stored samples.
    pub(crate) fn p_cause(&self, from: usize, to: usize) -> Option<f64> {
        let stated = |kind| self.statements.get(&(kind, &*self.names[from], &*self.names[to])).map(|s| s.p);
        stated(Kind::Cause)
            .or_else(|| stated(Kind::NotCause).map(|p| 1.0 - p))
            .or_else(|| share(&self.samples, |sample| sample.ancestors([to])[from]))
    }

    /// " given A and B", or nothing for the empty set.
    fn given(&self, nodes: &[usize]) -> String {
        given(nodes.iter().map(|&v| &self.names[v]))
    }
}

fn given<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    match crate::words::list(names) {
        none if none.is_empty() => none,
        some => format!(" given {some}"),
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
    matched: impl Fn(Knowledge) -> Result<T, KnowledgeError>,
) -> Result<Option<T>, ResultError> {
    let knowledge = result.knowledge.as_ref().map(|record| Knowledge::parse(&record.text).and_then(matched));
    Ok(knowledge.transpose()?)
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

impl Reason {
    pub(crate) fn remark(text: impl Into<String>) -> Self {
        Self { text: text.into(), overruled: false, steps: Vec::new() }
    }

    /// Whether its steps are few and back the claim, so that a reader wants all of them at first sight.
    pub(crate) fn is_central(&self) -> bool {
        !self.overruled && self.steps.len() <= 5
    }
}

impl Summary for Explanation {
    fn summarise(&self, page: &mut Page) {
        page.heading(&self.title);
        page.paragraph(1, &self.meaning);
        for finding in &self.findings {
            let chance = finding.p.map(|p| format!(" (probability {})", probability(p)));
            page.heading(&format!("{}{}", finding.claim, chance.unwrap_or_default()));
            for reason in &finding.reasons {
                page.paragraph(1, &reason.text);
                for step in &reason.steps {
                    page.item(2, &format!("{}. ", step.number), &step.text);
                    let proof = step.proof.iter().filter(|_| reason.is_central());
                    proof.for_each(|line| page.item(4, "- ", line));
                }
            }
        }
        let mut reasons = self.findings.iter().flat_map(|finding| &finding.reasons);
        if reasons
            .any(|reason| !reason.is_central() && reason.steps.iter().any(|step| !step.proof.is_empty()))
        {
            page.heading("The report and --format json have the lemmas behind every step.");
        }
    }
}
