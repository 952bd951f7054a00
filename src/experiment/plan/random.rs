//! The paper's covers: random experiments (Lemma 10), and fewer of them by resampling (Lemma 11).

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::design::{Design, FREE, Need};
use crate::data::counting::cells;
use crate::experiment::Error;
use crate::experiment::graph::limits::Feasible;
use crate::progress::{self, Stage};

/// The resamplings allowed at one size, and the experiments that all of them together may look at.
const RESAMPLINGS: usize = 1000;
const BUDGET: usize = 300_000_000;

/// Lemma 10's law: each variable is free with chance 1/(d + 1), and otherwise set to a uniform level.
pub(crate) struct RandomCover<'a> {
    sizes: &'a [usize],
    feasible: &'a Feasible,
    chance_set: f64,
    rng: Xoshiro256PlusPlus,
}

impl<'a> RandomCover<'a> {
    pub fn new(sizes: &'a [usize], feasible: &'a Feasible, max_parents: usize, seed: u64) -> Self {
        let d = max_parents.max(1) as f64;
        // Under a cap, as many variables are set as fit.
        let chance_set = (d / (d + 1.0)).min(feasible.max_targets as f64 / sizes.len() as f64);
        Self { sizes, feasible, chance_set, rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    /// Adds random experiments, up to this many in all.
    pub fn extend(&mut self, design: &mut Design, experiments: usize) -> Result<(), Error> {
        let first = design.len();
        design.resize(experiments)?;
        let mut order = (0..self.sizes.len()).collect_vec();
        for at in first..experiments {
            if self.feasible.max_targets < order.len() {
                order.shuffle(&mut self.rng);
            }
            order.iter().for_each(|&v| self.redraw(design, at, v));
        }
        Ok(())
    }

    /// Draws until every need is met, and stops at the experiment that completes the cover.
    pub fn draw(&mut self, needs: &[Need]) -> Result<Design, Error> {
        let waiting_time = |need: &Need| {
            let chance = self.chance_set.powi(need.set.len() as i32)
                * (1.0 - self.chance_set).powi(need.free.len() as i32);
            let values = cells(self.sizes, &need.set) as f64;
            values / chance * (1.0 + values.ln())
        };
        Design::check_size(needs.iter().map(waiting_time).fold(1.0, f64::max), self.sizes.len())?;
        let mut design = Design::new(self.sizes.len());
        let (mut needed, steps) = (1, progress::begin(Stage::Planning, needs.len()));
        for need in needs {
            steps.take(1)?;
            let serving = loop {
                if let Some(serving) = design.serving(need, self.sizes) {
                    break serving;
                }
                let grown = design.len() * 5 / 4 + 16;
                self.extend(&mut design, grown)?;
            };
            needed = serving.last().map_or(needed, |last| needed.max(last + 1));
        }
        design.resize(needed)?;
        Ok(design)
    }

    /// Shrinks a cover step by step, for as long as Moser and Tardos's resampling repairs it.
    pub fn shrink(&mut self, mut cover: Design, needs: &[Need]) -> Result<Design, Error> {
        let mut touching = vec![Vec::new(); self.sizes.len()];
        for (at, need) in needs.iter().enumerate() {
            need.set.iter().chain(&need.free).for_each(|&v| touching[v].push(at));
        }
        let (mut budget, steps) = (BUDGET, progress::begin(Stage::Planning, BUDGET));
        loop {
            let mut design = cover.clone();
            design.resize(cover.len() * 24 / 25)?;
            let mut doubtful: std::collections::BTreeSet<usize> = (0..needs.len()).collect();
            let mut resamplings = 0;
            while let Some(at) = doubtful.pop_first() {
                steps.take(design.len())?;
                budget = budget.saturating_sub(design.len());
                if resamplings == RESAMPLINGS || budget == 0 || design.len() == 0 {
                    return Ok(cover);
                }
                if design.serving(&needs[at], self.sizes).is_none() {
                    resamplings += 1;
                    budget = budget.saturating_sub(20 * design.len());
                    for &v in needs[at].set.iter().chain(&needs[at].free) {
                        (0..design.len()).for_each(|experiment| self.redraw(&mut design, experiment, v));
                        doubtful.extend(&touching[v]);
                    }
                }
            }
            if design.len() == 0 {
                return Ok(cover);
            }
            cover = design;
        }
    }

    fn redraw(&mut self, design: &mut Design, at: usize, v: usize) {
        let others = design.targets[at] - usize::from(design.columns[v][at] < FREE);
        let has_room = self.feasible.settable[v] && others < self.feasible.max_targets;
        // One draw decides both whether to set it, and to what.
        let level = (self.rng.random::<f64>() / self.chance_set * self.sizes[v] as f64) as usize;
        design.put(at, v, if has_room && level < self.sizes[v] { level as u16 } else { FREE });
    }
}
