//! The prior over causal graphs, and the tempered posteriors that chains sample.

use crate::discover::draft::{Draft, Link};
use crate::discover::local::Skeleton;

/// The odds of an arrow are this fraction of its observed frequency. Many graphs share each adjacency,
/// so the frequency itself would make adjacencies too likely.
const ARROW_CAUTION: f64 = 0.2;
/// The cap on the observed odds, as in stage 1. A small table is soon nearly complete, and there the many graphs
/// of a complete class would outweigh the evidence for a missing edge.
const MOST_DENSITY: f64 = 0.5;
/// Hidden causes per arrow before any are seen, a guess worth so many of them.
const USUAL_HIDDEN_SHARE: f64 = 0.15;
const PSEUDO_HIDDEN: f64 = 3.0;
/// Hot chains also pay less for arrows: the paths between modes lead through denser graphs.
const HOT_RELIEF: f64 = 2.0;
/// The log odds of a bidirected edge that only fills in a clique.
pub const CLIQUE_EDGE: f64 = -1.5;

/// The log odds of an arrow, and of a hidden cause, between a given pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    pub arrow: f64,
    pub hidden: f64,
}

impl Prior {
    pub fn from_skeleton(skeleton: &Skeleton) -> Self {
        let edges = skeleton.edges().count() as f64;
        Self::expecting(skeleton.variables(), edges, USUAL_HIDDEN_SHARE * edges)
    }

    pub fn from_graphs(graphs: &[&Draft]) -> Self {
        let mean =
            |count: fn(&Draft) -> f64| graphs.iter().copied().map(count).sum::<f64>() / graphs.len() as f64;
        let arrows =
            mean(|graph| (0..graph.variables()).flat_map(|v| graph.linked(v, Link::FORWARD)).count() as f64);
        let hidden = mean(|graph| hidden_causes(graph, &Vec::from_iter(0..graph.variables())).0);
        Self::expecting(graphs[0].variables(), arrows, hidden)
    }

    /// The prior for a table that seems to have these numbers of arrows and hidden causes.
    fn expecting(variables: usize, arrows: f64, hidden: f64) -> Self {
        let pairs = (variables * variables.saturating_sub(1) / 2) as f64;
        let arrows = arrows + 1.0;
        let density = (arrows / (pairs + 2.0 - arrows).max(1.0)).min(MOST_DENSITY);
        let share = (hidden + PSEUDO_HIDDEN) / (arrows + PSEUDO_HIDDEN / USUAL_HIDDEN_SHARE);
        Self { arrow: (ARROW_CAUTION * density).ln(), hidden: (density * share).ln() }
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
        let arrow = (prior.arrow + HOT_RELIEF * (1.0 - 1.0 / temperature)).min(0.0);
        Self { evidence: 1.0 / temperature, prior: Prior { arrow, ..prior } }
    }

    /// The log weight of so much evidence, with so many arrows and hidden causes.
    pub fn weight(&self, evidence: f64, arrows: i32, hidden: i32) -> f64 {
        self.evidence * evidence
            + self.prior.arrow * f64::from(arrows)
            + self.prior.hidden * f64::from(hidden)
    }

    /// The log weight of a district.
    pub fn of_district(&self, evidence: f64, graph: &Draft, members: &[usize]) -> f64 {
        let parents = members.iter().map(|&v| graph.linked(v, Link::BACKWARD).count() as i32).sum();
        let (causes, edges) = if members.len() == 2 { (1.0, 1.0) } else { hidden_causes(graph, members) };
        self.weight(evidence, parents, 0) + self.prior.hidden * causes + CLIQUE_EDGE * (edges - causes)
    }
}

/// The hidden causes and the bidirected edges at `members`. A clique of k, which one hidden cause explains,
/// counts as k - 1 causes and not as all its pairs.
pub fn hidden_causes(graph: &Draft, members: &[usize]) -> (f64, f64) {
    let spouses = |v: usize| graph.linked(v, Link::HIDDEN);
    let (mut causes, mut edges) = (0.0, 0.0);
    for (a, b) in members.iter().flat_map(|&a| spouses(a).filter(move |&b| a < b).map(move |b| (a, b))) {
        let shared = spouses(a).filter(|&c| c != b && graph.link(b, c).has(Link::HIDDEN)).count();
        causes += 2.0 / (2 + shared) as f64;
        edges += 1.0;
    }
    (causes, edges)
}
