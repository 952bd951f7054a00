//! The prior over causal graphs, and the tempered posteriors that chains sample.

use crate::discover::draft::{Draft, Link};
use crate::discover::local::Skeleton;
use crate::tuning;

/// The log odds of an arrow, and of a hidden cause, between a given pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    pub arrow: f64,
    pub hidden: f64,
}

impl Prior {
    pub fn from_skeleton(skeleton: &Skeleton) -> Self {
        let edges = skeleton.edges().count() as f64;
        Self::expecting(skeleton.variables(), edges, tuning::USUAL_HIDDEN_SHARE * edges)
    }

    pub fn from_graph(graph: &Draft) -> Self {
        let all = Vec::from_iter(0..graph.variables());
        let arrows = all.iter().flat_map(|&v| graph.linked(v, Link::FORWARD)).count() as f64;
        Self::expecting(all.len(), arrows, hidden_causes(graph, &all, |_, _| true).0)
    }

    /// Where an arrow and a hidden cause fit equally, the best graph under this prior has the arrow. Two such
    /// graphs then differ only where it matters.
    pub fn favouring_arrows(self) -> Self {
        Self { hidden: self.hidden.min(self.arrow - 0.01), ..self }
    }

    /// The prior for a table that seems to have these numbers of arrows and hidden causes.
    fn expecting(variables: usize, arrows: f64, hidden: f64) -> Self {
        let pairs = (variables * variables.saturating_sub(1) / 2) as f64;
        let arrows = arrows + 1.0;
        let density = (arrows / (pairs + 2.0 - arrows).max(1.0)).min(tuning::MOST_DENSITY);
        let share =
            (hidden + tuning::PSEUDO_HIDDEN) / (arrows + tuning::PSEUDO_HIDDEN / tuning::USUAL_HIDDEN_SHARE);
        Self { arrow: (tuning::ARROW_CAUTION * density).ln(), hidden: (density * share).ln() }
    }
}

/// A distribution to sample: the posterior, flattened by a temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempered {
    evidence: f64,
    prior: Prior,
}

impl Tempered {
    pub fn new(prior: Prior, temperature: f64) -> Self {
        Self { evidence: 1.0 / temperature, prior }
    }

    /// The log weight of so much evidence, with so many arrows and hidden causes.
    pub fn weight(&self, evidence: f64, arrows: i32, hidden: i32) -> f64 {
        self.evidence * evidence
            + self.prior.arrow * f64::from(arrows)
            + self.prior.hidden * f64::from(hidden)
    }

    /// The log weight of a district.
    pub fn of_district(&self, evidence: f64, graph: &Draft, members: &[usize]) -> f64 {
        let parents = members.iter().map(|&v| own_arrows(graph, v)).sum();
        let (causes, edges) = match *members {
            [a, b] if graph.is_current(a, b) => (1.0, 1.0),
            _ => hidden_causes(graph, members, |a, b| graph.is_current(a, b)),
        };
        self.weight(evidence, parents, 0)
            + self.prior.hidden * causes
            + tuning::CLIQUE_EDGE * (edges - causes)
    }
}

/// The arrows into `v` that are no copies.
pub fn own_arrows(graph: &Draft, v: usize) -> i32 {
    if graph.is_past(v) { 0 } else { graph.linked(v, Link::BACKWARD).count() as i32 }
}

/// The hidden causes and the `counted` bidirected edges at `members`. A clique of k, which one hidden cause explains,
/// counts as k - 1 causes and not as all its pairs.
pub fn hidden_causes(graph: &Draft, members: &[usize], counted: impl Fn(usize, usize) -> bool) -> (f64, f64) {
    let spouses = |v: usize| graph.linked(v, Link::HIDDEN);
    let (mut causes, mut edges) = (0.0, 0.0);
    let pairs = members.iter().flat_map(|&a| spouses(a).map(move |b| (a, b)));
    for (a, b) in pairs.filter(|&(a, b)| a < b && counted(a, b)) {
        let shared = spouses(a).filter(|&c| c != b && graph.link(b, c).has(Link::HIDDEN)).count();
        causes += 2.0 / (2 + shared) as f64;
        edges += 1.0;
    }
    (causes, edges)
}
