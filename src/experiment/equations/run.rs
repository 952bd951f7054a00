//! Running the equations forward, on many rows at once.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::{Itertools, izip};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::distribution::{ContinuousCDF, Normal};

use super::equation::Equation;
use super::model::{Equations, Wiring};
use crate::data::Variable;
use crate::experiment::Error;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::Block;
use crate::graph::reach;
use crate::score::mix;

/// The rows of one run of a query.
const EVEN_ROWS: usize = 2048;
/// A variable's usual range leaves out this share of its values at either end.
const UNUSUAL: f64 = 0.02;

/// The normal scores of evenly spaced chances. In any order, they give a sum of effects its exact mean.
pub(super) fn even_scores() -> &'static [f64] {
    static SCORES: LazyLock<Vec<f64>> = LazyLock::new(|| {
        (0..EVEN_ROWS)
            .map(|row| Normal::standard().inverse_cdf((row as f64 + 0.5) / EVEN_ROWS as f64))
            .collect()
    });
    &SCORES
}

/// One variable's turn.
#[derive(Clone)]
pub(super) struct Step<'a> {
    pub block: Block,
    pub equation: Cow<'a, Equation>,
}

/// Simulated rows.
pub(super) struct Run {
    /// What each variable was set to, if it was.
    set: Vec<Option<Vec<f64>>>,
    /// The values that each took by itself, or would have taken.
    natural: Vec<Vec<f64>>,
    /// How well each row explains what is given. They sum to 1, or are NaN if none does.
    pub weights: Vec<f64>,
}

impl Run {
    pub fn column(&self, v: usize) -> &[f64] {
        self.set[v].as_ref().unwrap_or(&self.natural[v])
    }

    /// What a block's equation reads of `v`. A member stands for its hidden causes, which setting it does not change.
    pub fn input(&self, block: &Block, v: usize) -> &[f64] {
        if block.members.contains(&v) { &self.natural[v] } else { self.column(v) }
    }
}

impl Equations {
    /// The steps that give the variables `asked` when others are `set`, or else a block that has no equation.
    ///
    /// The smallest blocks are those among the free ancestors. Failing them, the whole districts serve, with only those
    /// targets taken out that are parents within their own (Tian and Pearl 2002). That also opens the front door.
    pub(super) fn steps(
        &self,
        wiring: &Wiring,
        asked: &[usize],
        set: &[usize],
    ) -> Result<Vec<Step<'_>>, Block> {
        let (order, is_free) = (&wiring.order, |v: &usize| !set.contains(v));
        let among = |included: &dyn Fn(usize) -> bool| {
            let block = |v: usize| order.block(order.component(v, included));
            let needed = reach(self.variables.len(), asked.iter().copied().filter(is_free), |v| {
                let Block { members, parents, .. } = block(v);
                members.into_iter().chain(parents.into_iter().filter(is_free))
            });
            let step = |block: Block| match wiring.blocks.get(&block.members) {
                Some(&at) => Ok(Step { block, equation: Cow::Borrowed(&self.equations[at]) }),
                None => Err(block),
            };
            needed
                .ones()
                .sorted_by_key(|&v| order.rank[v])
                .map(block)
                .map(step)
                .collect::<Result<Vec<_>, _>>()
        };
        let ancestors = order.graph.free_ancestors(asked.iter().copied().filter(is_free), |v| !is_free(&v));
        among(&|v| ancestors[v])
            .or_else(|lacking| among(&|v| is_free(&v) || !order.is_inner_parent(v)).map_err(|_| lacking))
    }

    /// `noise` gives each variable's normal scores, one for each of so many rows.
    pub(super) fn run(
        &self,
        steps: &[Step],
        rows: usize,
        set: Vec<Option<Vec<f64>>>,
        given: &[Option<f64>],
        mut noise: impl FnMut(usize) -> Vec<f64>,
    ) -> Result<Run, Error> {
        let (mut run, mut weights) =
            (Run { natural: vec![Vec::new(); set.len()], set, weights: Vec::new() }, vec![1.0; rows]);
        for Step { block, equation } in steps {
            let (v, variable) = (block.last(), &self.variables[block.last()]);
            let columns = self.columns(&run, block);
            let values = match given.get(v).copied().flatten().filter(|_| run.set[v].is_none()) {
                Some(value) => {
                    izip!(&mut weights, equation.likelihood(variable, value, rows, &columns))
                        .for_each(|(weight, more)| *weight *= more);
                    normalise(&mut weights);
                    vec![value; rows]
                }
                None => equation.draw(variable, &noise(v), &columns),
            };
            if values.iter().any(|value| !value.is_finite()) {
                return Err(Error::Overflow(variable.name.clone()));
            }
            drop(columns);
            run.natural[v] = values;
        }
        normalise(&mut weights);
        Ok(Run { weights, ..run })
    }

    /// What a block's equation reads.
    pub(super) fn columns<'a>(
        &'a self,
        run: &'a Run,
        block: &'a Block,
    ) -> impl Fn(&str) -> (&'a Variable, &'a [f64]) {
        |name| {
            let &input = block
                .scope
                .iter()
                .find(|&&u| self.variables[u].name == name)
                .expect("inputs are checked on reading");
            (&self.variables[input], run.input(block, input))
        }
    }

    /// A run on evenly spaced noise, in an order that depends on the seed and the variable alone.
    pub(super) fn run_evenly(
        &self,
        steps: &[Step],
        set: &[usize],
        fixed: &[Option<f64>],
        seed: u64,
    ) -> Result<Run, Error> {
        let settings =
            (0..self.variables.len()).map(|v| Some(vec![fixed[v].filter(|_| set.contains(&v))?; EVEN_ROWS]));
        self.run(steps, EVEN_ROWS, settings.collect(), fixed, |v| {
            let mut scores = even_scores().to_vec();
            scores.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(mix(seed, v as u64)));
            scores
        })
    }

    /// Every variable's cells in fresh rows, where some are set to these.
    pub(crate) fn sample(
        &self,
        rows: usize,
        set: Vec<Option<Vec<f64>>>,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let (all, targets) =
            ((0..set.len()).collect_vec(), set.iter().positions(Option::is_some).collect_vec());
        let wiring = self.wirings.iter().exactly_one().map_err(|_| Error::Averaged)?;
        let steps = self.steps(wiring, &all, &targets).map_err(|block| self.unanswerable(&block))?;
        let run =
            self.run(&steps, rows, set, &[], |_| (0..rows).map(|_| random.sample(StandardNormal)).collect())?;
        Ok(izip!(run.set, run.natural).map(|(set, natural)| set.unwrap_or(natural)).collect())
    }

    /// The range in which each variable mostly lies when nothing is set.
    pub(crate) fn usual_ranges(&self) -> Result<Vec<[f64; 2]>, Error> {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        let range = |mut cells: Vec<f64>| {
            cells.sort_by(f64::total_cmp);
            [UNUSUAL, 1.0 - UNUSUAL].map(|share| cells[(share * EVEN_ROWS as f64) as usize])
        };
        Ok(self.sample(EVEN_ROWS, vec![None; self.variables.len()], random)?.into_iter().map(range).collect())
    }

    pub(super) fn unanswerable(&self, block: &Block) -> Error {
        Error::Unanswerable(names(&self.variables, &block.members), names(&self.variables, &block.parents))
    }
}

fn normalise(weights: &mut [f64]) {
    crate::experiment::tables::factor::normalise_rows(weights, weights.len().max(1));
}
