//! What the experimenter can do, and what is assumed of a graph that is not known.

use serde::{Deserialize, Serialize};

use crate::data::{UnknownNames, Variable};
use crate::experiment::Error;
use crate::graph::CausalGraph;
use crate::remedy::Setting;

/// Which experiments are feasible.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The most variables that one experiment may set.
    pub max_targets: Option<usize>,
    /// The variables that no experiment may set.
    pub cannot_set: Vec<String>,
}

impl Limits {
    /// Whether every experiment is feasible.
    pub fn is_unlimited(&self) -> bool {
        self.max_targets.is_none() && self.cannot_set.is_empty()
    }

    pub(crate) fn bind(&self, variables: &[Variable]) -> Result<Feasible, Error> {
        UnknownNames::check(&self.cannot_set, variables)
            .map_err(|names| Error::Unknown(Setting::CannotSet, names))?;
        let settable = variables.iter().map(|variable| !self.cannot_set.contains(&variable.name)).collect();
        Ok(Feasible {
            max_targets: self.max_targets.unwrap_or(usize::MAX),
            settable,
            is_limited: !self.is_unlimited(),
        })
    }
}

/// [`Limits`] over nodes.
pub(crate) struct Feasible {
    pub max_targets: usize,
    pub settable: Vec<bool>,
    pub is_limited: bool,
}

impl Feasible {
    pub fn allows(&self, targets: &[usize]) -> bool {
        targets.len() <= self.max_targets && targets.iter().all(|&v| self.settable[v])
    }

    /// `required`, followed by as many of `wanted` as can be set with it.
    pub fn fill(&self, required: &[usize], wanted: &[usize]) -> Vec<usize> {
        let extra = wanted.iter().filter(|&&v| self.settable[v] && !required.contains(&v));
        required.iter().chain(extra).copied().take(self.max_targets).collect()
    }
}

/// The class of graphs to allow for when the graph is unknown (Definition 8).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphBounds {
    /// The most variables that hidden causes tie together.
    pub max_component: usize,
    /// The most parents of a variable.
    pub max_parents: usize,
}

impl GraphBounds {
    pub(crate) fn of(graph: &CausalGraph) -> Self {
        let max_component = graph.districts().iter().map(Vec::len).max().unwrap_or(1);
        let max_parents = (0..graph.node_count()).map(|v| graph.parents(v).len()).max().unwrap_or(0);
        Self { max_component, max_parents }
    }

    /// The bounds, cut down to what `nodes` variables allow.
    pub(crate) fn within(self, nodes: usize) -> Result<Self, Error> {
        if self.max_component == 0 {
            return Err(Error::OutOfRange(Setting::MaxComponent, 0.0));
        }
        Ok(Self {
            max_component: self.max_component.min(nodes),
            max_parents: self.max_parents.min(nodes - 1),
        })
    }

    /// The size of Lemma 10's random cover, for a 5% chance of failing to cover.
    pub(crate) fn paper_size(self, sizes: &[usize]) -> f64 {
        let (l, d) = (self.max_component as f64, self.max_parents.max(1) as f64);
        let k = most_levels(sizes);
        let size = k.powf(l * d)
            * (3.0 * d).powf(l)
            * ((sizes.len() as f64).ln() + 2.0 * l * d * k.ln() + 20f64.ln());
        size.ceil().min(f64::MAX)
    }

    /// By how much a squared Hellinger distance can grow from local interventions to any other:
    /// Theorem 6 without hidden causes, Theorem 3 with them.
    pub(crate) fn subadditivity(self, sizes: &[usize]) -> f64 {
        let exponent = if self.max_component == 1 { 0 } else { self.max_component * (self.max_parents + 1) };
        sizes.len() as f64 * most_levels(sizes).powf(exponent as f64)
    }
}

fn most_levels(sizes: &[usize]) -> f64 {
    sizes.iter().copied().fold(2, usize::max) as f64
}
