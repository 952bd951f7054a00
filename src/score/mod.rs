//! One number for each set of variables: f(S), the log evidence of the saturated model on S.
//!
//! A DAG scores the sum of f(v and parents) - f(parents), so equivalent DAGs tie, every stage of
//! discovery shares one cache, and a new kind of data is one new [`SetScore`].

mod cache;
mod discrete;
mod encode;
mod gaussian;
mod hidden;
mod ranks;
mod scatter;

use std::sync::Arc;

pub(crate) use cache::{Scores, mix};
pub use discrete::Multinomial;
pub(crate) use encode::{Encoded, encode};
pub use gaussian::Gaussian;
pub use hidden::Augmented;
pub(crate) use ranks::sort_key;

use crate::data::counting::CodedRows;
use crate::data::{Column, Dataset};

/// A set of variables. Few are large enough to need the heap.
pub(crate) type Set = smallvec::SmallVec<[usize; 12]>;

/// A score for sets of the variables `0..variables()`. Every `set` is sorted and not empty.
pub trait SetScore: Send + Sync {
    /// The number of variables.
    fn variables(&self) -> usize;

    /// The number of rows behind the score.
    fn rows(&self) -> usize;

    /// The log evidence of the saturated model on `set`.
    fn log_evidence(&self, set: &[usize]) -> f64;

    /// The same model's best fit.
    fn fit(&self, set: &[usize]) -> Fit;

    /// f(child, parents, c) - f(parents, c) for each candidate c, if there is a quicker way than set by set.
    /// Unless the score is cheap, both ways must give the same bits: they share the cache.
    fn with_each(&self, _child: usize, _parents: &[usize], _candidates: &[usize]) -> Option<Vec<f64>> {
        None
    }

    /// Whether a score takes little longer to compute than to look up.
    fn is_cheap(&self) -> bool {
        false
    }

    /// The data in a form to which hidden variables can be added, if there is one.
    fn augmented(&self) -> Option<Augmented<'_>> {
        None
    }
}

/// Replaces an entry, or adds it after the last.
fn put<T>(list: &mut Vec<T>, at: usize, entry: T) {
    match list.get_mut(at) {
        Some(slot) => *slot = entry,
        None => list.push(entry),
    }
}

/// The maximum-likelihood fit of a saturated model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    /// Its log-likelihood, up to a constant for each variable.
    pub log_likelihood: f64,
    /// Its number of free parameters.
    pub parameters: f64,
}

/// The score of a table whose columns are all discrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DiscreteScore {
    /// qNML that charges mainly for the occupied cells, so that impossible combinations cost little.
    #[default]
    SparseQnml,
    /// Quotient normalised maximum likelihood (Silander et al. 2018).
    Qnml,
    /// The Dirichlet score of the BCCD paper, with an equivalent sample size of 1.
    Bdeu,
}

/// The score that discovery gives a table, its variables being in the table's order. `None` if a cell is missing.
pub fn of_table(table: &Dataset, discrete: DiscreteScore) -> Option<Arc<dyn SetScore + '_>> {
    let columns: Vec<&Column> = table.columns().iter().collect();
    columns.iter().all(|column| column.missing() == 0).then(|| for_columns(encode(&columns), discrete))
}

/// The score that suits these complete columns: multinomial if all are discrete, and otherwise Gaussian.
pub(crate) fn for_columns<'a>(columns: Vec<Encoded<'a>>, discrete: DiscreteScore) -> Arc<dyn SetScore + 'a> {
    if columns.iter().any(|column| matches!(column, Encoded::Continuous(_))) {
        return Arc::new(Gaussian::from_columns(&columns));
    }
    let coded = columns.into_iter().filter_map(|column| match column {
        Encoded::Discrete { codes, levels } => Some((codes, levels)),
        Encoded::Continuous(_) => None,
    });
    Arc::new(Multinomial::new(CodedRows::new(coded.collect()), discrete))
}

/// The mean of the scores of several completions of one table: the expected complete-data evidence.
pub(crate) struct Mean<'a>(pub Vec<Arc<dyn SetScore + 'a>>);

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
