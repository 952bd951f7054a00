//! Columns that repeat another: the same cells, other labels for them, or the same order on another scale.

use std::cmp::Ordering;
use std::sync::OnceLock;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::view::{ODDS, View, ln_orders, ties};
use crate::data::notes::{Likeness, SetAside, Unusable};

/// Removes each column that copies an earlier one.
pub(super) fn take(views: &mut Vec<View>) -> Vec<SetAside> {
    let rows = views.first().map_or(0, |view| view.values.len());
    if rows == 0 {
        return Vec::new();
    }
    // The probes only rule pairs out early, so the answer does not depend on which rows they hit.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let probes =
        (0..u128::BITS).map(|_| (random.random_range(0..rows), random.random_range(0..rows))).collect_vec();
    let sketches = views.iter().map(|view| Sketch::new(view, &probes)).collect_vec();
    let threshold = (ODDS * (views.len() * views.len()) as f64 / 2.0).ln();
    let original = |later: usize, is_kept: &dyn Fn(usize) -> bool| {
        let earlier =
            (0..later).filter(|&earlier| is_kept(earlier) && sketches[earlier].may_match(&sketches[later]));
        earlier
            .filter_map(|earlier| Some((earlier, likeness(&sketches[earlier], &sketches[later], threshold)?)))
            .next()
    };
    let mut originals: Vec<_> =
        (0..views.len()).into_par_iter().map(|later| original(later, &|_| true)).collect();
    // With missing cells, a copy of a copy need not match the column that is kept.
    for later in 0..views.len() {
        if originals[later].is_some_and(|(earlier, _)| originals[earlier].is_some()) {
            originals[later] = original(later, &|earlier| originals[earlier].is_none());
        }
    }
    let copies = views.iter().zip(&originals).filter_map(|(view, found)| {
        found.map(|(at, how)| Unusable::Duplicate(views[at].name, how).of(view.name))
    });
    let set_aside = copies.collect();
    let mut originals = originals.iter();
    views.retain(|_| originals.next().is_some_and(Option::is_none));
    set_aside
}

/// How a column moves between the rows of each probe.
struct Sketch<'a> {
    view: &'a View<'a>,
    is_discrete: bool,
    up: u128,
    down: u128,
    level: u128,
    is_fine: OnceLock<bool>,
}

impl<'a> Sketch<'a> {
    fn new(view: &'a View<'a>, probes: &[(usize, usize)]) -> Self {
        let (mut up, mut down, mut level) = (0, 0, 0);
        for (from, to) in probes.iter().map(|&(from, to)| (view.get(from), view.get(to))) {
            (up, down, level) = (
                up << 1 | u128::from(from < to),
                down << 1 | u128::from(from > to),
                level << 1 | u128::from(from == to),
            );
        }
        Self { view, is_discrete: view.levels().is_some(), up, down, level, is_fine: OnceLock::new() }
    }

    fn may_match(&self, other: &Self) -> bool {
        if self.is_discrete || other.is_discrete {
            return self.level & (other.up | other.down) | other.level & (self.up | self.down) == 0;
        }
        self.up & other.down | self.down & other.up == 0 || self.up & other.up | self.down & other.down == 0
    }

    /// Whether the ties are so few that they may come from rounding: breaking them all would leave a rank
    /// correlation of 0.998 or more.
    fn is_fine(&self) -> bool {
        !self.is_discrete
            && *self.is_fine.get_or_init(|| {
                let observed =
                    (0..self.view.values.len()).map(|row| self.view.get(row)).filter(|x| !x.is_nan());
                let cubed = |size: usize| (size as f64).powi(3) - size as f64;
                ties(observed).into_iter().map(cubed).sum::<f64>() <= 0.004 * cubed(self.view.observed)
            })
    }
}

/// In what way two columns are one, on the rows where both were observed, if they are.
fn likeness(a: &Sketch, b: &Sketch, threshold: f64) -> Option<Likeness> {
    if a.view.values == b.view.values {
        return Some(Likeness::Same);
    }
    let pairs = || {
        let all = (0..a.view.values.len()).map(|row| (a.view.get(row), b.view.get(row)));
        all.filter(|(x, y)| !x.is_nan() && !y.is_nan())
    };
    let is_ordered = !a.is_discrete && !b.is_discrete;
    let may_tie_alone = a.is_fine() && b.is_fine();
    let agree = |pairs: &mut dyn Iterator<Item = (f64, f64)>| {
        let mut direction = None;
        pairs.tuple_windows().all(|(from, to)| match (to.0.total_cmp(&from.0), to.1.total_cmp(&from.1)) {
            (Ordering::Equal, Ordering::Equal) => true,
            (Ordering::Equal, _) | (_, Ordering::Equal) => may_tie_alone,
            (first, second) => !is_ordered || *direction.get_or_insert(first == second) == (first == second),
        })
    };
    // In the order of the rows, most pairs fail at once; sorted, the test is complete.
    if !agree(&mut pairs()) {
        return None;
    }
    let sorted = |sign: f64| {
        pairs()
            .sorted_unstable_by(move |p, q| p.0.total_cmp(&q.0).then((sign * p.1).total_cmp(&(sign * q.1))))
    };
    let rises = |sign: f64| sorted(sign).tuple_windows().all(|(from, to)| sign * from.1 <= sign * to.1);
    let (first_ties, second_ties) = (ties(pairs().map(|pair| pair.0)), ties(pairs().map(|pair| pair.1)));
    let is_one_to_one = || first_ties.len() == second_ties.len() && agree(&mut sorted(1.0));
    let matches = (may_tie_alone || is_one_to_one()) && (!is_ordered || rises(1.0) || rises(-1.0));
    if !matches || ln_orders(&first_ties).min(ln_orders(&second_ties)) < threshold {
        return None;
    }
    Some(match is_ordered {
        true if pairs().all(|(x, y)| x == y) => Likeness::Same,
        true => Likeness::Rescaled,
        false => Likeness::Relabelled,
    })
}
