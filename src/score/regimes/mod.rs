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
mod weak_cause;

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
use crate::tuning;
use weak_cause::{Covariation, Side};

/// The regimes of a table, and the variables that only record them.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The variables that each regime sets.
    pub targets: Vec<FixedBitSet>,
    /// The variables that nothing in the table causes: the indicators of a context, or of a target.
    pub sources: FixedBitSet,
    /// The latter alone. The regimes already say all that they do, so they are no one's parents here.
    pub switches: FixedBitSet,
    /// Whether a pair's hidden cause may also be scored as a weak one. That finds it in fewer rows, but equivalent graphs
    /// then no longer tie, so it is for experiments that were planned to tell them apart.
    pub has_weak_causes: bool,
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

    /// Of two families, the second of which is no ancestor of the first, in the regimes that leave `both` free.
    /// `None` if their table is too large for the rows.
    fn covariation(&self, first: &Side, second: &Side, both: &[usize]) -> Option<Covariation>;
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

    /// The evidence for two members as families whose residuals are correlated.
    fn weakly_joined(&self, members: &[Member]) -> Option<f64> {
        let ([a, b], true) = (members, self.settings.has_weak_causes) else { return None };
        let pair = if a.ancestors & 0b10 == 0 { [a, b] } else { [b, a] };
        let parents = pair.map(|member| sorted(self.causes(&member.parents)));
        let [first, second] = [0, 1].map(|at| {
            let variable = pair[at].variable;
            Side { variable, parents: &parents[at], regimes: self.settings.leaving_free(variable) }
        });
        let both =
            first.regimes.iter().copied().filter(|regime| second.regimes.contains(regime)).collect_vec();
        let gain = self.pooled.covariation(&first, &second, &both)?.log_bayes_factor()?;
        // Far from no correlation the score is rough. An arrow that took over part of the dependence would gain by that.
        let has_arrow = second.parents.contains(&first.variable);
        let gain = gain - if has_arrow { tuning::ROUGHNESS * (gain - tuning::CERTAIN).max(0.0) } else { 0.0 };
        Some(gain + members.iter().map(|member| self.family(member.variable, &member.parents)).sum::<f64>())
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
        let general: f64 = terms.into_iter().map(term).sum();
        // The better account counts. Their mean would break the tie of a strong hidden cause with an arrow.
        self.weakly_joined(members).map_or(general, |weak| general.max(weak))
    }

    fn with_hidden<'a>(&'a self, _: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        None
    }
}
