//! Tests of conditional independence over the rows of chosen regimes.

use itertools::Itertools;

use super::contingency::g_test;
use super::samples::{Regime, Samples};
use crate::data::MISSING;

/// The group of a row that takes no part.
pub(super) const LEFT_OUT: u32 = u32::MAX;
const MAX_TEST_CELLS: usize = 1 << 26;

/// A group for each row.
#[derive(Clone)]
pub(super) struct Groups {
    pub ids: Vec<u32>,
    /// Every id is below this.
    pub count: usize,
}

impl Groups {
    /// Splits by one grouping after another, and gives up once there are more than `most` groups.
    pub fn split_within(self, most: usize, by: impl IntoIterator<Item = Groups>) -> Option<Groups> {
        by.into_iter()
            .try_fold(self, |groups, by| Some(groups.split(&by)).filter(|groups| groups.count <= most))
    }

    /// A group for each pair of groups.
    fn cross(mut self, by: &Groups) -> Groups {
        for (a, &b) in self.ids.iter_mut().zip(&by.ids) {
            *a = if b.max(*a) == LEFT_OUT { LEFT_OUT } else { *a * by.count as u32 + b };
        }
        Groups { count: self.count * by.count, ..self }
    }

    /// Splits each group by another grouping. Ids keep their order, so the order of the rows cannot matter.
    pub fn split(mut self, by: &Groups) -> Groups {
        let pair = |a: u32, b: u32| {
            (a != LEFT_OUT && b != LEFT_OUT).then(|| u64::from(a) * by.count as u64 + u64::from(b))
        };
        if self.count * by.count <= 64.max(self.ids.len() / 32) {
            return self.cross(by);
        }
        if self.count * by.count <= 4 * self.ids.len() {
            let mut groups = self.cross(by);
            let mut places = vec![0; groups.count];
            groups.ids.iter().filter(|&&id| id != LEFT_OUT).for_each(|&id| places[id as usize] = 1);
            let used = places.iter_mut().fold(0, |used, place| used + std::mem::replace(place, used));
            groups.ids.iter_mut().filter(|id| **id != LEFT_OUT).for_each(|id| *id = places[*id as usize]);
            return Groups { count: used.max(1) as usize, ..groups };
        }
        let used = self
            .ids
            .iter()
            .zip(&by.ids)
            .filter_map(|(&a, &b)| pair(a, b))
            .sorted_unstable()
            .dedup()
            .collect_vec();
        let place = |id: u64| used.partition_point(|&other| other < id) as u32;
        self.ids.iter_mut().zip(&by.ids).for_each(|(a, &b)| *a = pair(*a, b).map_or(LEFT_OUT, place));
        Groups { count: used.len().max(1), ..self }
    }
}

/// The rows of some regimes, one after another.
pub(super) struct Rows<'a> {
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
pub(super) struct Evidence {
    /// `None` if nothing varied.
    pub p: Option<f64>,
    /// The G statistic.
    pub strength: f64,
    /// The rows that took part.
    pub rows: usize,
    /// Those among them outside the largest group of their stratum: what the comparison rests on.
    pub contrast: usize,
}

impl Evidence {
    pub fn p_or_one(self) -> f64 {
        self.p.unwrap_or(1.0)
    }
}

/// The counts by stratum, then group, then outcome, unless they are too many to hold.
pub(super) fn tabulate(outcome: &Groups, groups: &Groups, strata: &Groups) -> Option<Vec<u32>> {
    let cells = strata.count.saturating_mul(groups.count).saturating_mul(outcome.count);
    let mut counts = (cells <= MAX_TEST_CELLS).then(|| vec![0; cells])?;
    for ((&y, &x), &z) in outcome.ids.iter().zip(&groups.ids).zip(&strata.ids) {
        if y.max(x).max(z) != LEFT_OUT {
            counts[(z as usize * groups.count + x as usize) * outcome.count + y as usize] += 1;
        }
    }
    Some(counts)
}

/// Tests whether the outcome depends on the groups within the strata.
pub(super) fn dependence(outcome: &Groups, groups: &Groups, strata: &Groups) -> Evidence {
    let Some(counts) = tabulate(outcome, groups, strata) else { return Evidence::default() };
    let (mut rows, mut contrast) = (0, 0);
    for table in counts.chunks(groups.count * outcome.count) {
        let margins = table.chunks(outcome.count).map(|row| row.iter().sum::<u32>() as usize);
        let (total, largest) =
            margins.fold((0, 0), |(total, largest), rows| (total + rows, rows.max(largest)));
        (rows, contrast) = (rows + total, contrast + total - largest);
    }
    let (p, strength) = g_test(&counts, groups.count, outcome.count);
    Evidence { p, strength, rows, contrast }
}
