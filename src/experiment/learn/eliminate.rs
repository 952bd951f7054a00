//! P(Y | do(x), w) from tables, by variable elimination.

use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::query::{Answer, BoundQuery, MAX_OUTCOMES, Outcome, Query, Unseen, interval};
use super::tables::Tables;
use crate::data::counting::{cells, projection};
use crate::experiment::tables::axes::{assignments, names};
use crate::experiment::tables::factor::{Elimination, normalise_rows, slice};
use crate::experiment::{Error, Method, check};
use crate::graph::reach;
use crate::progress::{self, Stage};

/// The multiplications that the draws behind the intervals may take, if that allows the fewest draws.
const DRAW_BUDGET: usize = 40_000_000;
const DRAWS: std::ops::RangeInclusive<usize> = 20..=2000;

/// A query made ready to run on any estimate of the tables.
struct Prepared<'a> {
    elimination: Elimination<'a>,
    /// Each block that it multiplies, with the cells that agree with what is set and given.
    slices: Vec<(usize, Vec<usize>)>,
}

impl Tables {
    /// Answers a query, with intervals.
    pub(super) fn query(&self, query: &Query) -> Result<Answer, Error> {
        let bound = query.bind(&self.variables)?;
        let prepared = self.prepare(&bound)?;
        let estimate = self.run(&prepared, None);
        let table_cells: usize = prepared.slices.iter().map(|(at, _)| self.counts[*at].len()).sum();
        let work = prepared.elimination.work + 20 * (table_cells + estimate.len());
        let draws = (DRAW_BUDGET / work).clamp(*DRAWS.start(), *DRAWS.end()) as u64;
        let steps = progress::begin(Stage::Querying, draws as usize);
        let draw =
            |seed| steps.take(1).map(|()| self.run(&prepared, Some(Xoshiro256PlusPlus::seed_from_u64(seed))));
        let draws: Vec<Vec<f64>> = (0..draws).into_par_iter().map(draw).collect::<Result<_, _>>()?;
        let outcome = |(cell, &p): (usize, &f64)| {
            let [low, high] = interval(draws.iter().map(|draw| draw[cell]).collect());
            Outcome::new(&self.variables, &bound.outcomes, cell, p, [low.min(p), high.max(p)])
        };
        Ok(Answer {
            query: query.clone(),
            only: None,
            numbers: Vec::new(),
            distribution: estimate.iter().enumerate().map(outcome).collect(),
            no_data: prepared.slices.iter().filter_map(|(at, cells)| self.unseen(*at, cells)).collect(),
            notes: check::warning(&self.rejected_at).into_iter().collect(),
        })
    }

    /// The probabilities of [`Self::query`] alone, which is much quicker.
    pub(super) fn distribution(&self, query: &Query) -> Result<Vec<f64>, Error> {
        Ok(self.run(&self.prepare(&query.bind(&self.variables)?)?, None))
    }

    fn prepare(&self, query: &BoundQuery) -> Result<Prepared<'_>, Error> {
        let (blocks, sizes) = (&self.blocks, &self.blocks.sizes);
        if query.outcomes.is_empty() || cells(sizes, &query.outcomes) > MAX_OUTCOMES {
            return Err(Error::ManyOutcomes(MAX_OUTCOMES));
        }
        // Only ancestors matter, and leaving out the rest keeps the blocks small and well filled.
        let asked = query.outcomes.iter().chain(&query.given).copied();
        let ancestors = blocks.order.graph.free_ancestors(asked, |u| query.set.contains(&u));
        let fixed = query.levels();
        let sliced = |at: usize| {
            let (scope, cells) = slice(sizes, &blocks.list[at].scope, &fixed);
            (scope, (at, cells))
        };
        let mut factors = self.method.factors(blocks, |v| ancestors[v]).into_iter().map(sliced).collect_vec();
        // Factors that share no variable with the outcomes, even through others, cancel in the ratio.
        let linked = reach(sizes.len(), query.outcomes.iter().copied(), |v| {
            factors.iter().map(|factor| &factor.0).filter(move |scope| scope.contains(&v)).flatten().copied()
        });
        factors.retain(|factor| factor.0.first().is_some_and(|&v| linked[v]));
        let (scopes, slices) = factors.into_iter().unzip();
        Ok(Prepared {
            elimination: Elimination::new(sizes, scopes, &query.outcomes, &blocks.order.graph)?,
            slices,
        })
    }

    fn run(&self, prepared: &Prepared, mut rng: Option<Xoshiro256PlusPlus>) -> Vec<f64> {
        let table = |(at, cells): &(usize, Vec<usize>)| {
            let table = self.table(*at, rng.as_mut());
            cells.iter().map(|&cell| table[cell]).collect()
        };
        let mut joint = prepared.elimination.run(prepared.slices.iter().map(table).collect());
        let levels = joint.len();
        normalise_rows(&mut joint, levels);
        joint
    }

    fn unseen(&self, at: usize, reached: &[usize]) -> Option<Unseen> {
        let (block, sizes) = (&self.blocks.list[at], &self.blocks.sizes);
        let context = if self.method == Method::Pooled { block.context() } else { &block.parents };
        let row_of = projection(sizes, &block.scope, context);
        let mut filled = vec![false; cells(sizes, context)];
        row_of.iter().zip(&self.counts[at]).for_each(|(&row, &count)| filled[row] |= count > 0);
        let rows = reached.iter().map(|&cell| row_of[cell]).sorted().dedup().collect_vec();
        let empty = rows.iter().filter(|&&row| !filled[row]).collect_vec();
        Some(Unseen {
            example: assignments(&self.variables, context, **empty.first()?),
            variable: self.variables[block.last()].name.clone(),
            rows: empty.len(),
            of: rows.len(),
            set_to_fill: names(&self.variables, &block.parents),
        })
    }
}
