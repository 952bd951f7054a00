//! Data with hidden variables filled in, so that graphs over them can be scored like any other.
//!
//! Each is fitted by EM to the families that it is in. The score of a DAG on the filled data, plus a
//! correction, approximates that on the observed data (Cheeseman and Stutz 1996).

mod classes;
mod factor;

use std::sync::Arc;

use rand::Rng;

pub(super) use classes::LatentClasses;

use super::{Gaussian, Set, SetScore, put};

/// A variable and its parents.
pub(crate) type Family = (usize, Set);

/// The data behind a [`SetScore`], with any number of hidden variables after the observed ones.
#[derive(Clone)]
pub struct Augmented<'a> {
    model: Model<'a>,
    /// A cache key for the present values of each hidden variable.
    keys: Vec<u64>,
}

#[derive(Clone)]
pub(super) enum Model<'a> {
    Factors(Gaussian),
    Classes(LatentClasses<'a>),
}

impl<'a> Augmented<'a> {
    pub(crate) const MOST_HIDDEN: usize = 256;

    pub(super) fn new(model: Model<'a>) -> Self {
        Self { model, keys: Vec::new() }
    }

    pub(super) fn keys(&self) -> &[u64] {
        &self.keys
    }

    pub(super) fn score(&self) -> Arc<dyn SetScore + 'a> {
        match &self.model {
            Model::Factors(score) => Arc::new(score.clone()),
            Model::Classes(classes) => Arc::new(classes.score.clone()),
        }
    }

    fn variables(&self) -> usize {
        match &self.model {
            Model::Factors(score) => score.variables(),
            Model::Classes(classes) => classes.score.variables(),
        }
    }

    /// Adds a first guess at a hidden cause of `group`.
    pub(crate) fn add(&mut self, group: &[usize], random: &mut impl Rng) {
        self.keys.push(random.next_u64());
        match &mut self.model {
            Model::Factors(score) => factor::guess(score, group),
            Model::Classes(classes) => classes.guess(group),
        }
    }

    /// Gives the last hidden variable one more state, if it has states and room for another. Refit it next.
    pub(crate) fn split(&mut self, group: &[usize]) -> bool {
        match &mut self.model {
            Model::Factors(_) => false,
            Model::Classes(classes) => classes.split(group),
        }
    }

    /// Fits a hidden variable to all the `families` that hold it, fills it in anew, and returns the correction.
    pub(crate) fn refit(&mut self, hidden: usize, families: &[Family], random: &mut impl Rng) -> f64 {
        let (key, observed) = (random.next_u64(), self.variables() - self.keys.len());
        put(&mut self.keys, hidden - observed, key);
        match &mut self.model {
            Model::Factors(score) => factor::refit(score, hidden, families),
            Model::Classes(classes) => classes.refit(hidden, families, key),
        }
    }
}
