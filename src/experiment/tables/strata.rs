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
        self.level_or(v, |_| None)
    }

    /// The same, but a regime for which `instead` gives a group goes there whole: 0 to K, or [`LEFT_OUT`].
    pub fn level_or(&self, v: usize, instead: impl Fn(&Regime) -> Option<u32>) -> Groups {
        let mut groups = Groups { ids: Vec::with_capacity(self.len()), count: self.sizes[v] };
        for regime in &self.regimes {
            match instead(regime) {
                Some(id) => {
                    groups.ids.resize(groups.ids.len() + regime.rows, id);
                    groups.count = groups.count.max(id.wrapping_add(1) as usize);
                }
                None => groups
                    .ids
                    .extend(regime.column(v).iter().map(|&c| if c == MISSING { LEFT_OUT } else { c.into() })),
            }
        }
        groups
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
    /// The rows that took part.
    pub rows: usize,
    /// Those among them outside the largest group of their stratum: what the comparison rests on.
    pub contrast: usize,
}

impl Dependence {
    pub fn p_or_one(self) -> f64 {
        self.p.unwrap_or(1.0)
    }
}

/// Tests whether the outcome depends on the groups within the strata.
pub(crate) fn dependence(outcome: &Groups, groups: &Groups, strata: &Groups) -> Dependence {
    let Some(counts) = tabulate(outcome, groups, strata) else { return Dependence::default() };
    let (mut rows, mut contrast) = (0, 0);
    for table in counts.chunks(groups.count * outcome.count) {
        let margins = table.chunks(outcome.count).map(|row| row.iter().sum::<u32>() as usize);
        let (total, largest) =
            margins.fold((0, 0), |(total, largest), rows| (total + rows, rows.max(largest)));
        (rows, contrast) = (rows + total, contrast + total - largest);
    }
    let (p, strength) = g_test(&counts, groups.count, outcome.count);
    Dependence { p, strength, rows, contrast }
}
