//! The score of rows in which variables were set.
//!
//! Setting a variable cuts the edges into it. So each regime has a graph of its own, whose score is a sum over its heads
//! (see `heads.rs`). A head that keeps its district in several regimes has the same mechanism in them (Tian and Pearl
//! 2002), and is scored once, on all of their rows. For a DAG that leaves each family the rows in which its child was
//! free (Cooper and Yoo 1999; Hauser and Bühlmann 2012).

mod counts;
mod moments;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

pub(crate) use counts::RegimeCounts;
pub(crate) use moments::RegimeMoments;

use super::cache::{Cache, mix};
use super::cached::SetScores;
use super::family::{FamilyScore, Member, Scores};
use super::heads::heads;
use super::set::{Set, SetScore, bits, sorted};

/// The regimes of a table, and the variables that only record them.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The variables that each regime sets.
    pub targets: Vec<FixedBitSet>,
    /// The variables that nothing in the table causes: the indicators of a context, or of a target.
    pub sources: FixedBitSet,
    /// The latter alone. The regimes already say all that they do, so they are no one's parents here.
    pub switches: FixedBitSet,
}

impl Settings {
    /// The regimes in which `v` is free.
    pub fn leaving_free(&self, v: usize) -> Vec<usize> {
        self.targets.iter().positions(|targets| !targets[v]).collect()
    }
}

/// The evidence for a set of variables in the rows of some regimes.
pub(crate) trait Pooled: Send + Sync {
    /// f of a sorted set that is not empty. Only differences that condition on the same rows mean anything.
    fn log_evidence(&self, regimes: &[usize], set: &[usize]) -> f64;
}

struct Regimed<'a> {
    settings: Settings,
    pooled: Arc<dyn Pooled + 'a>,
    cache: Cache,
}

impl<'a> Scores<'a> {
    /// Graphs are weighed by `pooled`. The local evidence is that of `together`, which takes all rows alike and has the
    /// indicators as variables.
    pub fn of_regimes(
        together: Arc<dyn SetScore + 'a>,
        pooled: Arc<dyn Pooled + 'a>,
        settings: &Settings,
    ) -> Self {
        let sets = SetScores::new(together);
        let families = Regimed { settings: settings.clone(), pooled, cache: sets.cache.clone() };
        Self { families: Arc::new(families), sets }
    }
}

impl Regimed<'_> {
    /// The sum over the subsets K of `head` of (-1)^|head - K| f(K and tail), in these regimes.
    fn term(&self, regimes: &[usize], head: &[usize], tail: &[usize]) -> f64 {
        if regimes.is_empty() {
            return 0.0;
        }
        let rows = regimes.iter().fold(1, |key, &regime| mix(key, regime as u64));
        let signed = |kept: u64| {
            let members = tail.iter().copied().chain(bits(kept).map(|at| head[at]));
            let f = match self.cache.set_key(members.clone()) {
                0 => 0.0,
                key => self
                    .cache
                    .remember(mix(rows, key), || self.pooled.log_evidence(regimes, &sorted(members))),
            };
            if (head.len() as u32 - kept.count_ones()).is_multiple_of(2) { f } else { -f }
        };
        (0..1 << head.len()).map(signed).sum()
    }

    fn causes<'p>(&self, parents: &'p [usize]) -> impl Iterator<Item = usize> + use<'_, 'p> {
        parents.iter().copied().filter(|&parent| !self.settings.switches[parent])
    }
}

impl FamilyScore for Regimed<'_> {
    fn family(&self, child: usize, parents: &[usize]) -> f64 {
        if self.settings.sources[child] {
            return 0.0;
        }
        self.term(&self.settings.leaving_free(child), &[child], &sorted(self.causes(parents)))
    }

    fn district(&self, members: &[Member]) -> f64 {
        // Bit i of a mask stands for the i-th member.
        let free = |targets: &FixedBitSet| {
            members.iter().rev().fold(0, |mask, member| mask << 1 | u32::from(!targets[member.variable]))
        };
        let mut terms = BTreeMap::<(u32, u32), Vec<usize>>::new();
        for (free, regimes) in self.settings.targets.iter().map(free).zip(0..).into_group_map() {
            let Some(heads) = heads(members, free) else { return f64::NEG_INFINITY };
            heads.into_iter().for_each(|head| terms.entry(head).or_default().extend(&regimes));
        }
        let named = |mask: u32| bits(mask.into()).map(|at| &members[at]);
        let term = |((head, district), mut regimes): ((u32, u32), Vec<usize>)| {
            let head: Set = named(head).map(|member| member.variable).collect();
            let around =
                named(district).flat_map(|member| self.causes(&member.parents).chain([member.variable]));
            let mut tail = sorted(around.filter(|v| !head.contains(v)));
            tail.dedup();
            regimes.sort_unstable();
            self.term(&regimes, &head, &tail)
        };
        terms.into_iter().map(term).sum()
    }

    fn with_hidden<'a>(&'a self, _: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        None
    }
}
