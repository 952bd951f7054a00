//! Packing needs into few experiments, greedily.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::design::{Design, FREE, Need, UNDECIDED};
use crate::data::counting::cells;
use crate::experiment::Error;
use crate::experiment::tables::axes::digits;
use crate::progress::{self, Stage};

/// The pairs of a need and an experiment that all attempts together may look at, after the first.
const BUDGET: usize = 2_000_000;
const MOST_ATTEMPTS: usize = 40;

/// The smallest design of several attempts that extends `start`. The largest needs go first.
pub(crate) fn pack(
    start: &Design,
    needs: &[Need],
    sizes: &[usize],
    max_targets: usize,
    seed: u64,
) -> Result<Design, Error> {
    let attempt = |mut rng: Option<Xoshiro256PlusPlus>| {
        let mut order = needs.iter().collect_vec();
        if let Some(rng) = &mut rng {
            order.shuffle(rng);
        }
        order.sort_by_key(|need| Reverse((cells(sizes, &need.set), need.set.len(), need.free.len())));
        let (mut design, steps) = (start.clone(), progress::begin(Stage::Planning, needs.len()));
        for need in order {
            steps.take(1)?;
            place(&mut design, need, sizes, max_targets, rng.as_mut())?;
        }
        Ok::<_, Error>(design)
    };
    let mut best = attempt(None)?;
    let attempts = (BUDGET / (needs.len() * (best.len() + 20)).max(1)).min(MOST_ATTEMPTS) as u64;
    for number in 0..attempts {
        let design =
            attempt(Some(Xoshiro256PlusPlus::seed_from_u64(seed.wrapping_mul(1000).wrapping_add(number))));
        match design {
            Ok(design) if design.len() < best.len() => best = design,
            Err(cancelled @ Error::Cancelled(_)) => return Err(cancelled),
            _ => {}
        }
    }
    Ok(best)
}

/// Meets each wanted value in the experiment that has least left to decide for it, or else in a new one.
fn place(
    design: &mut Design,
    need: &Need,
    sizes: &[usize],
    max_targets: usize,
    mut rng: Option<&mut Xoshiro256PlusPlus>,
) -> Result<(), Error> {
    let mut unmet = need.wanted(sizes);
    let mut left = unmet.iter().filter(|&&unmet| unmet).count();
    let commit = |design: &mut Design, at: usize, value: usize| {
        need.free.iter().for_each(|&v| design.put(at, v, FREE));
        need.set
            .iter()
            .zip(digits(sizes, &need.set, value))
            .for_each(|(&v, level)| design.put(at, v, level as u16));
    };
    // Experiments that agree on what is decided share one search through the values that they could take.
    let mut searches = FxHashMap::<Vec<u16>, std::ops::Range<usize>>::default();
    let mut pattern = Vec::new();
    for at in compatible(design, need, max_targets) {
        if left == 0 {
            return Ok(());
        }
        pattern.clear();
        pattern.extend(need.set.iter().map(|&v| design.columns[v][at]));
        let value_of = |mut choice: usize| {
            let (mut value, mut stride) = (0, 1);
            for (&v, &cell) in need.set.iter().zip(&pattern).rev() {
                let mut level = usize::from(cell);
                if cell == UNDECIDED {
                    (choice, level) = (choice / sizes[v], choice % sizes[v]);
                }
                (value, stride) = (value + level * stride, stride * sizes[v]);
            }
            value
        };
        let found = if pattern.contains(&UNDECIDED) {
            let search = searches.entry(pattern.clone()).or_insert_with(|| {
                let open = need.set.iter().zip(&pattern).filter(|cell| *cell.1 == UNDECIDED);
                let choices: usize = open.map(|cell| sizes[*cell.0]).product();
                let first = rng.as_mut().map_or(0, |rng| rng.random_range(0..choices));
                first..first + choices
            });
            search.map(value_of).find(|&value| unmet[value])
        } else {
            Some(value_of(0)).filter(|&value| unmet[value])
        };
        if let Some(value) = found {
            (unmet[value], left) = (false, left - 1);
            commit(design, at, value);
        }
    }
    let first = design.len();
    design.resize(first + left)?;
    unmet.into_iter().positions(|unmet| unmet).zip(first..).for_each(|(value, at)| commit(design, at, value));
    Ok(())
}

/// The experiments that do not contradict the need, those with least left to decide first.
fn compatible(design: &Design, need: &Need, max_targets: usize) -> impl Iterator<Item = usize> + use<> {
    const CONFLICT: u16 = u16::MAX;
    let per_target = need.free.len().min(200) as u16 + 1;
    let mut costs = vec![0u16; design.len()];
    let mut charge = |v: usize, if_undecided: u16, if_free: u16, if_set: u16| {
        let price = |cell| match cell {
            UNDECIDED => if_undecided,
            FREE => if_free,
            _ => if_set,
        };
        costs
            .iter_mut()
            .zip(&design.columns[v])
            .for_each(|(cost, &cell)| *cost = cost.saturating_add(price(cell)));
    };
    need.set.iter().for_each(|&v| charge(v, per_target, CONFLICT, 0));
    need.free.iter().enumerate().for_each(|(nth, &v)| charge(v, u16::from(nth < 200), 0, CONFLICT));
    let mut by_cost = Vec::<Vec<usize>>::new();
    for (at, &cost) in costs.iter().enumerate().filter(|(_, cost)| **cost != CONFLICT) {
        if design.targets[at] + usize::from(cost / per_target) <= max_targets {
            by_cost.resize(by_cost.len().max(usize::from(cost) + 1), Vec::new());
            by_cost[usize::from(cost)].push(at);
        }
    }
    by_cost.into_iter().flatten()
}
