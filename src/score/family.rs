//! What the search and the sampler ask of a score.

use std::sync::Arc;

use super::cache::{Cache, mix};
use super::cached::SetScores;
use super::set::{Augmented, Set, SetScore, sorted};

/// No larger district is asked about: such graphs get no prior mass.
pub(crate) const MOST_MEMBERS: usize = 24;

/// A member of a district. Bit i of a mask stands for the district's i-th member.
pub(crate) struct Member {
    pub variable: usize,
    /// Sorted, and perhaps outside the district.
    pub parents: Set,
    pub spouses: u32,
    /// By any path in the graph, itself included.
    pub ancestors: u32,
}

/// A causal graph's log evidence is the sum of that of its districts (bidirected components), a district of one
/// being a family. Equivalent graphs need not tie. Answers are cached, so they must depend on the question alone.
pub(crate) trait FamilyScore: Send + Sync {
    /// The log evidence for `child` given its sorted `parents`. It is finite.
    fn family(&self, child: usize, parents: &[usize]) -> f64;

    /// The same with each of the `candidates` as one more parent, if there is a quicker way than one by one.
    /// Unless the score is cheap, both ways must give the same bits, whatever the order of `parents`.
    fn with_each(&self, _child: usize, _parents: &[usize], _candidates: &[usize]) -> Option<Vec<f64>> {
        None
    }

    /// Whether [`Self::with_each`] takes little longer to compute than to look up.
    fn is_cheap(&self) -> bool {
        false
    }

    /// The log evidence for two or more sorted members given their parents, or -∞ to rule the district out.
    fn district(&self, members: &[Member]) -> f64;

    /// What a hidden cause of two variables adds to their families. It only steers proposals, so it may be rough.
    fn pair(&self, members: &[Member; 2]) -> f64 {
        let apart: f64 = members.iter().map(|member| self.family(member.variable, &member.parents)).sum();
        Some(self.district(members) - apart).filter(|gain| gain.is_finite()).unwrap_or(0.0)
    }

    /// This score with the hidden factors that `filled` has after the observed variables. What holds no factor
    /// must score as before. `None` if it can take no factors.
    fn with_hidden<'a>(&'a self, filled: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>>;
}

/// What a search over orders asks. Parents come in any order.
pub(crate) trait ParentScore: Sync {
    /// The log evidence for `child` given its `parents`.
    fn of_parents(&self, child: usize, parents: &[usize]) -> f64;

    /// The same with one of the `candidates` as one more parent, for each of them in turn.
    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        candidates
            .iter()
            .map(|&candidate| self.of_parents(child, &[parents, &[candidate]].concat()))
            .collect()
    }

    /// What these parents count for in comparing orders, once they are chosen, if that is not their evidence.
    fn worth(&self, _child: usize, _parents: &[usize]) -> Option<f64> {
        None
    }
}

/// One table's scores. They share the cache of the sets, and `families` is asked only for what that lacks.
#[derive(Clone)]
pub(crate) struct Scores<'a> {
    pub sets: SetScores<'a>,
    pub families: Arc<dyn FamilyScore + 'a>,
}

impl<'a> Scores<'a> {
    /// The scores under which equivalent graphs tie.
    pub fn of_sets(score: Arc<dyn SetScore + 'a>) -> Self {
        let sets = SetScores::new(score);
        Self { families: Arc::new(sets.clone()), sets }
    }

    /// The data in a form to which hidden factors can be added, if both scores can take them.
    pub fn augmented(&self) -> Option<Augmented<'_>> {
        self.families.with_hidden(self.sets.clone()).and_then(|_| self.sets.score.augmented())
    }

    /// The scores with the hidden factors that were added to [`Self::augmented`]. They share this cache.
    pub fn with_hidden(&'a self, augmented: &Augmented<'a>) -> Self {
        let mut sets = SetScores { score: augmented.score(), cache: self.cache().clone() };
        sets.cache.keys.extend(&augmented.keys);
        Self {
            families: self.families.with_hidden(sets.clone()).expect("only such scores are augmented"),
            sets,
        }
    }

    pub fn variables(&self) -> usize {
        self.cache().keys.len()
    }

    pub fn rows(&self) -> usize {
        self.sets.score.rows()
    }

    pub fn cache(&self) -> &Cache {
        &self.sets.cache
    }

    /// The evidence for `child` given these parents, in any order.
    pub fn family(&self, child: usize, parents: impl Iterator<Item = usize> + Clone) -> f64 {
        self.keyed_family(child, self.cache().set_key(parents.clone()), || sorted(parents))
    }

    /// The same, for a caller that already has the key of the sorted `parents`.
    #[inline]
    pub fn keyed_family(&self, child: usize, key: u64, parents: impl FnOnce() -> Set) -> f64 {
        self.cache().remember(self.cache().family_key(child, key), || self.families.family(child, &parents()))
    }

    /// [`FamilyScore::pair`] for two variables, each given with the key of its sorted `parents`.
    #[inline]
    pub fn pair(&self, first: (usize, u64), second: (usize, u64), parents: impl Fn(usize) -> Set) -> f64 {
        let (cache, (a, of_a), (b, of_b)) = (self.cache(), first.min(second), first.max(second));
        cache.remember(mix(cache.family_key(a, of_a), cache.family_key(b, of_b)), || {
            self.families.pair(&[(a, b, 0b10), (b, a, 0b01)].map(|(variable, other, spouses)| {
                let parents = parents(variable);
                let ancestors = if parents.contains(&other) { 0b11 } else { 0b11 ^ spouses };
                Member { variable, parents, spouses, ancestors }
            }))
        })
    }
}

impl ParentScore for Scores<'_> {
    fn of_parents(&self, child: usize, parents: &[usize]) -> f64 {
        self.family(child, parents.iter().copied())
    }

    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let compute = |candidates: &[usize]| {
            let grown = |&candidate: &usize| self.family(child, parents.iter().copied().chain([candidate]));
            let together = self.families.with_each(child, parents, candidates);
            together.unwrap_or_else(|| candidates.iter().map(grown).collect())
        };
        if self.families.is_cheap() {
            return compute(candidates);
        }
        let (cache, shared) = (self.cache(), self.cache().set_key(parents.iter().copied()));
        let key = |candidate: usize| cache.family_key(child, shared ^ cache.keys[candidate]);
        let mut found: Vec<f64> =
            candidates.iter().map(|&v| cache.recall(key(v)).unwrap_or(f64::NAN)).collect();
        let unknown: Vec<usize> = (0..found.len()).filter(|&at| found[at].is_nan()).collect();
        let missing: Vec<usize> = unknown.iter().map(|&at| candidates[at]).collect();
        for (at, value) in unknown.into_iter().zip(compute(&missing)) {
            found[at] = cache.remember(key(candidates[at]), || value);
        }
        found
    }
}
