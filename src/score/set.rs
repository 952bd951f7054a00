//! Scores of sets of variables, and the hidden factors that can be added to their data.

use std::ops::Range;
use std::sync::Arc;

use rand::Rng;

/// A set of variables. Few are large enough to need the heap.
pub(crate) type Set = smallvec::SmallVec<[usize; 12]>;

#[inline]
pub(crate) fn sorted(members: impl Iterator<Item = usize>) -> Set {
    // `collect` would step through chained filters one by one, which the sampler feels.
    let mut set = Set::new();
    members.for_each(|member| set.push(member));
    set.sort_unstable();
    set
}

/// The positions of the set bits, from the lowest.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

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

    /// f(given, x, y) - f(given, x) - f(given, y) + f(given), if that is quicker than looking the four up.
    fn dependence(&self, _x: usize, _y: usize, _given: &[usize]) -> Option<f64> {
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

    /// Another score of the same data, if half of the searches should use one.
    fn second_opinion<'a>(&self) -> Option<Arc<dyn SetScore + 'a>>
    where
        Self: 'a,
    {
        None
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

/// A variable and its parents.
pub(crate) type Family = (usize, Set);

/// A score whose data can take hidden factors, each after the last variable.
pub(super) trait FactorModel: SetScore {
    /// Adds a first guess at a hidden cause of `group`.
    fn guess(&mut self, group: &[usize]);

    /// Whether its factors are latent classes.
    fn has_states(&self) -> bool {
        false
    }

    /// Gives the last factor one more state, if it has states and room for another. Refit it next.
    fn split(&mut self, _group: &[usize]) -> bool {
        false
    }

    /// Fits a factor to all the `families` that hold it, fills it in anew, and returns the correction.
    fn refit(&mut self, hidden: usize, families: &[Family], salt: u64) -> f64;

    /// What the sum of the corrections of these last `factors` lacks, since they are uncertain together. They
    /// depend on no observed variable but the `effects`.
    fn joint_correction(&self, _factors: Range<usize>, _effects: &[usize]) -> f64 {
        0.0
    }

    fn boxed<'a>(&self) -> Box<dyn FactorModel + 'a>
    where
        Self: 'a;
}

/// The data behind a [`SetScore`], with any number of hidden factors after the observed variables.
pub struct Augmented<'a> {
    model: Box<dyn FactorModel + 'a>,
    /// A cache key for the present values of each factor.
    pub(super) keys: Vec<u64>,
}

impl Clone for Augmented<'_> {
    fn clone(&self) -> Self {
        Self { model: self.model.boxed(), keys: self.keys.clone() }
    }
}

impl<'a> Augmented<'a> {
    pub(crate) const MOST_HIDDEN: usize = 256;

    pub(super) fn new(model: impl FactorModel + 'a) -> Self {
        Self { model: Box::new(model), keys: Vec::new() }
    }

    pub(super) fn score(&self) -> Arc<dyn SetScore + 'a> {
        Arc::<dyn FactorModel>::from(self.model.boxed())
    }

    pub(crate) fn guess(&mut self, group: &[usize], random: &mut impl Rng) {
        self.keys.push(random.next_u64());
        self.model.guess(group);
    }

    pub(crate) fn has_states(&self) -> bool {
        self.model.has_states()
    }

    pub(crate) fn split(&mut self, group: &[usize]) -> bool {
        self.model.split(group)
    }

    pub(crate) fn joint_correction(&self, effects: &[usize]) -> f64 {
        let variables = self.model.variables();
        self.model.joint_correction(variables - self.keys.len()..variables, effects)
    }

    pub(crate) fn refit(&mut self, hidden: usize, families: &[Family], random: &mut impl Rng) -> f64 {
        let (key, observed) = (random.next_u64(), self.model.variables() - self.keys.len());
        self.keys[hidden - observed] = key;
        self.model.refit(hidden, families, key)
    }
}
