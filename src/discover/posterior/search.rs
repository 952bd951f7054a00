//! What the stages of one search share.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::prior::Prior;
use crate::data::Constraints;
use crate::graph::Window;
use crate::progress::Watch;

pub struct Search<'a> {
    pub candidates: &'a [Vec<usize>],
    pub prior: Prior,
    pub constraints: Option<&'a Constraints>,
    pub seed: u64,
    pub watch: &'a Watch,
}

impl Search<'_> {
    pub fn window(&self) -> Option<&Window> {
        self.constraints?.window.as_ref()
    }
}

/// Randomness belongs to a piece of work, not to the thread that happens to do it.
#[derive(Clone, Copy)]
pub enum Work {
    Ladder,
    Factor,
    Completion,
    Mechanisms,
    Rival,
    Selection,
    /// The rows on which mechanisms are checked.
    Checked,
}

impl Work {
    pub fn stream(self, seed: u64, index: usize) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(crate::score::mix(seed, (index as u64) << 3 | self as u64))
    }
}
