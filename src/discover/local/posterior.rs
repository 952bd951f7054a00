//! The posterior over the DAG classes on two to five variables, and from it that of each statement.

use std::array::from_fn;
use std::sync::LazyLock;

use bccd_rules::{Class, SmallDag, Statement};
use multiversion::multiversion;
use smallvec::SmallVec;

use super::classes::{SUBSETS, for_each_likely_class};
use crate::score::{SetScores, bits};
use crate::tuning;

/// What stage 1 asks of the data. The tests answer from a known graph instead.
pub trait LocalModel: Sync {
    fn variables(&self) -> usize;

    /// The log odds of an edge between `x` and `y`, if `given` are the other parents.
    fn edge_odds(&self, x: usize, y: usize, given: &[usize]) -> f64;

    /// The posterior on a sorted set of two to five variables.
    fn posterior(&self, set: &[usize]) -> Posterior;
}

/// The classes that matter, each with a weight in proportion to its probability.
pub struct Posterior(pub SmallVec<[(&'static Class, f32); 256]>);

impl Posterior {
    /// The summed probability of the classes that entail `statement`.
    pub fn probability(&self, statement: Statement) -> f64 {
        let bit = 1 << statement.index();
        let entailing = self.0.iter().filter(|(class, _)| class.statements.bits() & bit != 0);
        (entailing.map(|entry| entry.1).sum::<f32>() / self.total()).into()
    }

    /// The same for every statement, by its index.
    pub fn probabilities(&self) -> [f32; Statement::COUNT] {
        let total = self.total();
        sum_by_statement(&self.0).map(|sum| (sum / total).min(1.0))
    }

    /// A member of the likeliest class that entails `statement`.
    pub fn witness(&self, statement: Statement) -> Option<SmallDag> {
        let bit = 1 << statement.index();
        let entailing = self.0.iter().filter(|(class, _)| class.statements.bits() & bit != 0);
        entailing.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(class, _)| class.dag)
    }

    fn total(&self) -> f32 {
        self.0.iter().map(|entry| entry.1).sum()
    }
}

/// Spreads each byte of a class's statements over eight lanes by a table, so that the sums are vectorised.
#[multiversion(targets("x86_64+avx2"))]
fn sum_by_statement(classes: &[(&'static Class, f32)]) -> [f32; Statement::COUNT] {
    static LANES: LazyLock<[[f32; 8]; 256]> =
        LazyLock::new(|| from_fn(|byte| from_fn(|bit| (byte >> bit & 1) as f32)));
    let (mut sums, lanes) = ([0.0; Statement::COUNT], &*LANES);
    for (class, weight) in classes {
        for (sums, byte) in sums.as_chunks_mut::<8>().0.iter_mut().zip(class.statements.bits().to_le_bytes())
        {
            sums.iter_mut().zip(lanes[usize::from(byte)]).for_each(|(sum, lane)| *sum += weight * lane);
        }
    }
    sums
}

/// The Bayesian model: a DAG's prior is a fixed factor per edge, so a class's is that times its size.
pub struct Bayesian<'a> {
    scores: &'a SetScores<'a>,
    edge_log_odds: f64,
}

impl<'a> Bayesian<'a> {
    /// The prior odds of an edge are 1/2 in a small table. In a large one they fall with its width, since
    /// a variable's direct causes do not grow with the number of columns, while chance correlations do.
    pub fn new(scores: &'a SetScores<'a>) -> Self {
        Self {
            scores,
            edge_log_odds: (tuning::EXPECTED_DEGREE / scores.score.variables() as f64).min(0.5).ln(),
        }
    }
}

impl LocalModel for Bayesian<'_> {
    fn variables(&self) -> usize {
        self.scores.score.variables()
    }

    fn edge_odds(&self, x: usize, y: usize, given: &[usize]) -> f64 {
        let bayes_factor = match given {
            // There are too many pairs to cache, and few are wanted again.
            [] => {
                self.scores.score.log_evidence(&[x.min(y), x.max(y)])
                    - self.scores.of([x].into_iter())
                    - self.scores.of([y].into_iter())
            }
            _ => self.scores.dependence(x, y, given),
        };
        bayes_factor + self.edge_log_odds
    }

    fn posterior(&self, set: &[usize]) -> Posterior {
        let (mut keys, mut f) = ([0; SUBSETS], [0.0; SUBSETS]);
        for subset in 1..1usize << set.len() {
            keys[subset] =
                keys[subset & (subset - 1)] ^ self.scores.cache.keys[set[subset.trailing_zeros() as usize]];
            f[subset] = self.scores.keyed(keys[subset], bits(subset as u64).map(|at| set[at]));
        }
        let mut found = SmallVec::new();
        for_each_likely_class(set.len(), &f, self.edge_log_odds, |class, shortfall| {
            found.push((class, class.members as f32 * (-shortfall as f32).exp()));
        });
        Posterior(found)
    }
}

#[cfg(test)]
mod tests {
    use bccd_rules::classes;
    use proptest::prelude::*;

    use super::*;
    use crate::discover::testing::{linear_scores, seeded};

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn branch_and_bound_equals_scoring_every_class(seed: u64, nodes in 2..=5usize, rows in 10..3000usize) {
            let scores = linear_scores(nodes, rows, seed).sets;
            let model = Bayesian::new(&scores);
            let score = |class: &Class| -> f64 {
                let family = |v: usize| {
                    let parents: Vec<usize> = bits(class.dag.parents(v).into()).collect();
                    scores.of(parents.iter().copied().chain([v])) - scores.of(parents.iter().copied())
                };
                let prior = class.dag.edge_count() as f64 * model.edge_log_odds + f64::from(class.members).ln();
                (0..nodes).map(family).sum::<f64>() + prior
            };
            let logs: Vec<f64> = classes(nodes).iter().map(score).collect();
            let top = logs.iter().copied().fold(f64::MIN, f64::max);
            let weights: Vec<f64> = logs.iter().map(|log| (log - top).exp()).collect();
            let posterior = model.posterior(&(0..nodes).collect::<Vec<_>>());
            for (index, found) in posterior.probabilities().into_iter().enumerate() {
                let statement = Statement::from_index(index);
                let entailing = classes(nodes).iter().zip(&weights).filter(|(class, _)| class.statements.contains(statement));
                let exact = entailing.map(|entry| entry.1).sum::<f64>() / weights.iter().sum::<f64>();
                prop_assert!((f64::from(found) - exact).abs() < 2e-3, "{statement:?}: {found} for {exact}");
                prop_assert!((posterior.probability(statement) - exact).abs() < 2e-3);
            }
        }
    }
}
