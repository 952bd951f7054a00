//! Tests of conditional independence over the rows of chosen regimes.

use itertools::Itertools;

use super::samples::{Regime, Samples};
use crate::data::MISSING;
use crate::data::counting::{Groups, LEFT_OUT, tabulate};
use crate::stats::contingency::g_test;

/// The rows of some regimes, one after another.
pub(crate) struct Rows<'a> {
    sizes: &'a [usize],
    pub regimes: Vec<&'a Regime>,
}

impl<'a> Rows<'a> {
    pub fn new(samples: &'a Samples, regimes: Vec<&'a Regime>) -> Self {
        Self { sizes: &samples.sizes, regimes }
    }

    pub fn of(samples: &'a Samples, keep: impl Fn(&Regime) -> bool) -> Self {
        Self::new(samples, samples.regimes.iter().filter(|regime| keep(regime)).collect())
    }

    pub fn len(&self) -> usize {
        self.regimes.iter().map(|regime| regime.rows).sum()
    }

    /// The rows by their level of `v`.
    pub fn level(&self, v: usize) -> Groups {
        self.level_where(v, |_| true)
    }

    /// The same, but the rows of a regime that is not `usable` are left out.
    pub fn level_where(&self, v: usize, usable: impl Fn(&Regime) -> bool) -> Groups {
        let mut ids = Vec::with_capacity(self.len());
        for regime in &self.regimes {
            let is_usable = usable(regime);
            ids.extend(
                regime.codes(v).iter().map(|&c| if is_usable && c != MISSING { c.into() } else { LEFT_OUT }),
            );
        }
        Groups { ids, count: self.sizes[v] }
    }

    /// The rows by their joint value of these variables.
    pub fn values(&self, nodes: impl IntoIterator<Item = usize>) -> Groups {
        nodes.into_iter().fold(self.label(|_| ()), |groups, v| groups.split(&self.level(v)))
    }

    /// The same with a group for every joint value, seen or not, the last variable changing fastest.
    pub fn every_value(&self, nodes: &[usize]) -> Groups {
        nodes.iter().fold(self.label(|_| ()), |groups, &v| groups.cross(&self.level(v)))
    }

    /// The rows by a property of their regime.
    pub fn label<K: Ord>(&self, key: impl Fn(&Regime) -> K) -> Groups {
        let keys = self.regimes.iter().map(|regime| key(regime)).collect_vec();
        let distinct = keys.iter().sorted().dedup().collect_vec();
        let mut ids = Vec::with_capacity(self.len());
        for (regime, key) in self.regimes.iter().zip(&keys) {
            ids.resize(ids.len() + regime.rows, distinct.partition_point(|&other| other < key) as u32);
        }
        Groups { ids, count: distinct.len().max(1) }
    }
}

/// What the rows say about a dependence.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dependence {
    /// `None` if nothing varied.
    pub p: Option<f64>,
    /// The G statistic.
    pub strength: f64,
}

/// Tests whether the outcome depends on the groups within the strata.
pub(crate) fn dependence(outcome: &Groups, groups: &Groups, strata: &Groups) -> Dependence {
    let Some(counts) = tabulate(outcome, groups, strata) else { return Dependence::default() };
    let (p, strength) = g_test(&counts, groups.count, outcome.count);
    Dependence { p, strength }
}
