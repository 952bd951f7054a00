//! Contingency tables, regime by regime.

use std::sync::Arc;

use itertools::Itertools;

use super::{Pooled, Settings};
use crate::data::counting::{CodedRows, Counter, Groups, cells};
use crate::score::choice::coded;
use crate::score::discrete::{DiscreteScore, Multinomial};
use crate::score::encoded::Encoded;
use crate::score::family::Scores;

#[derive(Clone)]
pub(crate) struct RegimeCounts<'a> {
    together: Multinomial<CodedRows<'a>>,
    regimes: Arc<[CodedRows<'a>]>,
}

impl<'a> RegimeCounts<'a> {
    /// From each regime's complete columns of categories.
    pub fn new(regimes: Vec<Vec<Encoded<'a>>>, kind: DiscreteScore) -> Self {
        let regimes: Arc<[_]> = regimes.into_iter().map(coded).collect();
        let stacked = |(v, &levels): (usize, &usize)| Encoded::Discrete {
            codes: regimes.iter().flat_map(|regime| regime.codes(v)).copied().collect(),
            levels,
        };
        let together = coded(regimes[0].levels().iter().enumerate().map(stacked).collect());
        Self { together: Multinomial::new(together, kind), regimes }
    }

    /// The scores, or else their second opinion if there is one.
    pub fn scores(&self, settings: &Settings, is_second: bool) -> Scores<'a> {
        let together = self.together.second().filter(|_| is_second).unwrap_or_else(|| self.together.clone());
        let pooled = Self { together: together.clone(), regimes: self.regimes.clone() };
        Scores::of_regimes(Arc::new(together), Arc::new(pooled), settings)
    }
}

impl Pooled for RegimeCounts<'_> {
    fn log_evidence(&self, regimes: &[usize], set: &[usize]) -> f64 {
        let (parts, levels) = (regimes.iter().map(|&regime| &self.regimes[regime]), self.regimes[0].levels());
        let rows: usize = parts.clone().map(Counter::rows).sum();
        let counts = CodedRows::count_together(parts.clone(), set).unwrap_or_else(|| {
            let column = |v: usize| parts.clone().flat_map(move |part| part.codes(v)).copied().collect_vec();
            Groups::distinct(rows, set.iter().map(|&v| (column(v).into_iter(), levels[v]))).sizes()
        });
        self.together.evidence_among(rows, (cells(levels, set) as f64).min(1e150), counts.into_iter())
    }
}
