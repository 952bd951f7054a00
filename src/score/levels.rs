//! The score of grouped rows, some of whose variables are constant in each group.
//!
//! Among the variables V that vary, the evidence lies within the groups. That about the constants Z lies between
//! them, and has a row for each group:
//!
//! > f(V, Z) = within(V) + between(V, Z) − between(V | all constants).
//!
//! The last term takes out what the groups' means say about the edges among V, since a group may share any causes.

use std::sync::Arc;

use itertools::{Either, Itertools};
use nalgebra::DMatrix;

use super::encoded::spans;
use super::gaussian::Gaussian;
use super::scatter::Scatter;
use super::set::{Fit, Set, SetScore};
use crate::graph::CausalGraph;
use crate::stats::stepwise::Stepwise;

pub(crate) struct Levels<'a> {
    within: Arc<dyn SetScore + 'a>,
    /// Over V and then Z.
    between: Gaussian,
    /// Each variable's place in that order.
    places: &'a [usize],
}

impl<'a> Levels<'a> {
    /// `means` has the groups' means of V and then of Z. `dag` is the best DAG on V within the groups.
    pub fn new(
        within: Arc<dyn SetScore + 'a>,
        means: &Scatter,
        dag: &CausalGraph,
        places: &'a [usize],
    ) -> Self {
        let between = Gaussian::whitened(markov_to(dag, means), means.widths(), means.rows());
        Self { within, between, places }
    }

    fn sum(&self, set: &[usize], of: impl Fn(&dyn SetScore, &[usize]) -> f64) -> f64 {
        let (varying, constants) =
            (self.within.variables(), self.within.variables()..self.between.variables());
        let places = set.iter().map(|&v| self.places[v]).sorted_unstable();
        let (own, given): (Set, Set) =
            places.partition_map(|at| if at < varying { Either::Left(at) } else { Either::Right(at) });
        let between = |first: &[usize], second: &mut dyn Iterator<Item = usize>| {
            of(&self.between, &first.iter().copied().chain(second).collect::<Set>())
        };
        let with_given = between(&own, &mut given.into_iter());
        if own.is_empty() {
            return with_given;
        }
        of(&*self.within, &own) + with_given - between(&own, &mut constants.clone())
            + between(&[], &mut constants.clone())
    }
}

/// The covariance of the means as the DAG would fit it, with every constant as a further parent. A cause that only
/// the groups share would otherwise make a constant look like a collider.
fn markov_to(dag: &CausalGraph, means: &Scatter) -> DMatrix<f64> {
    let (seen, spans) = (means.covariance(), spans(means.widths()));
    let (mut fitted, mut done) =
        (seen.clone(), spans[dag.node_count()..].iter().cloned().flatten().collect_vec());
    let constants = done.clone();
    for &v in dag.topological_order() {
        let mut fit = Stepwise::new(&seen, spans[v].clone());
        fit.extend(constants.iter().copied().chain(dag.parents(v).iter().flat_map(|&u| spans[u].clone())));
        let (own, predictors) = (spans[v].clone().collect_vec(), fit.predictors());
        let weights = DMatrix::from_iterator(
            predictors.len(),
            own.len(),
            (0..own.len()).flat_map(|i| fit.coefficients(i)),
        );
        let noise = seen.select_rows(&own).select_columns(&own) - fit.explained();
        let inherited = weights.transpose() * fitted.select_rows(predictors);
        let variance = inherited.select_columns(predictors) * weights + noise;
        for (i, &at) in own.iter().enumerate() {
            done.iter().for_each(|&other| {
                (fitted[(at, other)], fitted[(other, at)]) = (inherited[(i, other)], inherited[(i, other)])
            });
            own.iter().enumerate().for_each(|(j, &other)| fitted[(at, other)] = variance[(i, j)]);
        }
        done.extend(own);
    }
    fitted
}

impl SetScore for Levels<'_> {
    fn variables(&self) -> usize {
        self.places.len()
    }

    fn rows(&self) -> usize {
        self.within.rows()
    }

    fn log_evidence(&self, set: &[usize]) -> f64 {
        self.sum(set, |score, set| score.log_evidence(set))
    }

    fn fit(&self, set: &[usize]) -> Fit {
        Fit {
            log_likelihood: self.sum(set, |score, set| score.fit(set).log_likelihood),
            parameters: self.sum(set, |score, set| score.fit(set).parameters),
        }
    }
}
