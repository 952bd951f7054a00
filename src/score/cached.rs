//! A score of sets behind its cache.

use std::sync::Arc;

use super::cache::Cache;
use super::set::{Fit, SetScore, sorted};

/// Entries per variable. A cheap score does better with a cache that the processor's own can hold, while
/// the more rows a count takes, the more it pays to keep it.
const CHEAP_ENTRIES: usize = 1024;
const COSTLY_ENTRIES: (usize, usize) = (2048, 32768);

/// The f of every set of one table's variables.
#[derive(Clone)]
pub(crate) struct SetScores<'a> {
    pub score: Arc<dyn SetScore + 'a>,
    pub cache: Cache,
}

impl<'a> SetScores<'a> {
    pub fn new(score: Arc<dyn SetScore + 'a>) -> Self {
        let costly = score.rows().clamp(COSTLY_ENTRIES.0, COSTLY_ENTRIES.1);
        let entries = if score.is_cheap() { CHEAP_ENTRIES } else { costly };
        Self { cache: Cache::new(score.variables(), entries), score }
    }

    /// The mean over the completions of one table: the expected complete-data evidence.
    pub fn mean(completions: Vec<Self>) -> Self {
        match &completions[..] {
            [only] => only.clone(),
            _ => Self::new(Arc::new(Mean(completions.into_iter().map(|sets| sets.score).collect()))),
        }
    }

    /// f of these distinct variables, in any order.
    #[inline]
    pub fn of(&self, members: impl Iterator<Item = usize> + Clone) -> f64 {
        self.keyed(self.cache.set_key(members.clone()), members)
    }

    /// The same, for a caller that already has the set's key.
    #[inline]
    pub fn keyed(&self, key: u64, members: impl Iterator<Item = usize>) -> f64 {
        if key == 0 { 0.0 } else { self.cache.remember(key, || self.score.log_evidence(&sorted(members))) }
    }

    /// The log Bayes factor for an edge between `x` and `y`, given the other parents.
    pub fn dependence(&self, x: usize, y: usize, given: &[usize]) -> f64 {
        let with = |extra: &[usize]| self.of(given.iter().chain(extra).copied());
        with(&[x, y]) - with(&[x]) - with(&[y]) + with(&[])
    }

    /// The likelihood-ratio statistic for that edge, and its degrees of freedom.
    pub fn likelihood_ratio(&self, x: usize, y: usize, given: &[usize]) -> (f64, f64) {
        let signed = [(&[x, y][..], 1.0), (&[x], -1.0), (&[y], -1.0), (&[], 1.0)];
        signed.into_iter().fold((0.0, 0.0), |(statistic, freedom), (extra, sign)| {
            let set = sorted(given.iter().chain(extra).copied());
            let fit = if set.is_empty() { Fit::default() } else { self.score.fit(&set) };
            (statistic + sign * 2.0 * fit.log_likelihood, freedom + sign * fit.parameters)
        })
    }
}

struct Mean<'a>(Vec<Arc<dyn SetScore + 'a>>);

impl SetScore for Mean<'_> {
    fn variables(&self) -> usize {
        self.0[0].variables()
    }

    fn rows(&self) -> usize {
        self.0[0].rows()
    }

    fn log_evidence(&self, set: &[usize]) -> f64 {
        self.0.iter().map(|score| score.log_evidence(set)).sum::<f64>() / self.0.len() as f64
    }

    fn fit(&self, set: &[usize]) -> Fit {
        let fits: Vec<Fit> = self.0.iter().map(|score| score.fit(set)).collect();
        Fit {
            log_likelihood: fits.iter().map(|fit| fit.log_likelihood).sum::<f64>() / fits.len() as f64,
            ..fits[0]
        }
    }
}
