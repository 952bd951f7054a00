//! The columns that could name groups, and whether rows with one label are alike.

use itertools::Itertools;
use rayon::prelude::*;

use super::super::cells::FEW_NUMBERS;
use super::clocks::Clock;
use super::views::Views;
use super::{Columns, clocks};
use crate::data::{MISSING, Values};
use crate::tuning;

/// The group of a row whose label is missing.
pub(super) const UNLABELLED: u32 = u32::MAX;

/// A column as labels, or several together.
#[derive(Clone)]
pub(super) struct Labels {
    pub columns: Vec<String>,
    /// The labels are numbered in their order.
    pub of_row: Vec<u32>,
    pub count: usize,
    /// Bare numbers may be a measurement.
    pub are_words: bool,
    /// Whether it could not be a variable.
    is_set_aside: bool,
    /// Years are a scale, however jagged.
    are_years: bool,
}

/// What the groups explain of one column.
struct Likeness {
    /// The share of the variance that lies between the groups, beyond chance.
    share: f64,
    /// The part of it that a smooth curve in the label would leave.
    rough: f64,
}

impl Labels {
    fn new(name: &str, keys: &[f64], are_words: bool, is_set_aside: bool) -> Self {
        let mut distinct = keys.iter().copied().filter(|key| !key.is_nan()).collect_vec();
        radsort::sort(&mut distinct);
        distinct.dedup();
        let place = |key: &f64| {
            if key.is_nan() { UNLABELLED } else { distinct.partition_point(|own| own < key) as u32 }
        };
        Self {
            columns: vec![name.into()],
            of_row: keys.iter().map(place).collect(),
            count: distinct.len(),
            are_words,
            is_set_aside,
            are_years: clocks::are_years(&distinct),
        }
    }

    /// A label for each pair of labels that occurs, as when plots are numbered within their sites.
    pub fn with(&self, other: &Self) -> Self {
        let key = |(&a, &b): (&u32, &u32)| match a.max(b) {
            UNLABELLED => f64::NAN,
            _ => f64::from(a) * other.count as f64 + f64::from(b),
        };
        let keys = self.of_row.iter().zip(&other.of_row).map(key).collect_vec();
        let columns = self.columns.iter().chain(&other.columns).cloned().collect();
        Self { columns, ..Self::new("", &keys, true, true) }
    }

    /// Whether these are numbers that go up and down by small steps in this order, as a measurement does over time.
    pub fn wanders(&self, clock: &Clock) -> bool {
        let order = (0..self.of_row.len()).sorted_by(|&a, &b| clock.moments[a].total_cmp(&clock.moments[b]));
        let labels = order.map(|row| self.of_row[row]).filter(|&label| label != UNLABELLED).dedup();
        let steps = labels.tuple_windows().map(|(a, b)| i64::from(b) - i64::from(a)).collect_vec();
        let falls = steps.iter().filter(|&&step| step < 0).count();
        // Shuffled labels move by a third of their number.
        let is_slow = 5 * steps.iter().map(|step| step.unsigned_abs() as usize).sum::<usize>()
            < steps.len() * self.count;
        !self.are_words && is_slow && 4 * falls.min(steps.len() - falls) > steps.len()
    }

    /// The variance that the groups explain in all columns, if they are groups.
    fn explained(&self, views: &Views) -> Option<f64> {
        let others = views.without(&self.columns.iter().collect_vec());
        let found = others.iter().filter_map(|view| self.likeness(view)).collect_vec();
        let sum = |of: fn(&Likeness) -> f64| found.iter().map(of).sum::<f64>();
        let alike = |of: fn(&Likeness) -> f64| found.iter().filter(|own| of(own) >= tuning::ALIKE).count();
        // It takes two columns to make a false edge. One that could be a variable is given up only for more reason.
        let are_groups = match (self.is_set_aside, self.are_words) {
            (true, _) => !found.is_empty(),
            (_, true) => alike(|own| own.share) >= others.len().div_ceil(2).max(2),
            _ => alike(|own| own.rough) >= 2 && 2.0 * sum(|own| own.rough) > sum(|own| own.share),
        };
        are_groups.then(|| sum(|own| own.share))
    }

    /// By the analysis of variance. `None` unless the groups plainly differ.
    fn likeness(&self, view: &[f32]) -> Option<Likeness> {
        let (mut groups, mut squares) = (vec![(0.0, 0.0); self.count], 0.0);
        for (&group, &x) in
            self.of_row.iter().zip(view).filter(|(group, x)| **group != UNLABELLED && !x.is_nan())
        {
            let (own, x) = (&mut groups[group as usize], f64::from(x));
            (*own, squares) = ((own.0 + 1.0, own.1 + x), squares + x * x);
        }
        let groups =
            groups.into_iter().filter(|own| own.0 > 0.0).map(|(rows, sum)| (rows, sum / rows)).collect_vec();
        let (count, rows) = (groups.len() as f64, groups.iter().map(|own| own.0).sum::<f64>());
        let mean = groups.iter().map(|own| own.0 * own.1).sum::<f64>() / rows;
        let between: f64 = groups.iter().map(|own| own.0 * (own.1 - mean).powi(2)).sum();
        let within = (squares - rows * mean * mean - between).max(0.0) / (rows - count);
        // The logarithm of F is nearly normal.
        let deviations =
            (between / (count - 1.0) / within).ln() / (2.0 / (count - 1.0) + 2.0 / (rows - count)).sqrt();
        // Each mean against those of its two neighbours, weighted by the precision of that contrast.
        let (excess, weights) =
            groups.iter().tuple_windows().fold((0.0, 0.0), |(excess, weights), (a, b, c)| {
                let weight = 1.0 / (0.25 / a.0 + 1.0 / b.0 + 0.25 / c.0);
                (excess + weight * (b.1 - a.1.midpoint(c.1)).powi(2) - within, weights + 1.5 * weight)
            });
        let chance = tuning::PLAIN_DEVIATIONS * 2.0 * within * count.sqrt();
        let rough = if excess > chance { excess / weights } else { 0.0 };
        let share = (between - (count - 1.0) * within) / rows;
        (deviations > tuning::PLAIN_DEVIATIONS).then_some(Likeness { share, rough: rough.min(share) })
    }
}

impl Columns<'_> {
    /// The named column as labels, if any of them recurs.
    pub(super) fn labels(&self, name: &str) -> Option<Labels> {
        let typed = self.typed.iter().find(|column| column.0 == name).map(|column| &column.1);
        let labels = match (typed, self.texts.iter().find(|column| column.0 == name)) {
            (None, Some((_, texts))) => Labels::new(name, &texts.filled_down(), true, true),
            (typed, _) => match &typed?.values {
                Values::Continuous(numbers) => Labels::new(name, numbers, false, typed?.label.is_some()),
                Values::Discrete { codes, .. } => {
                    let key = |&code: &u16| if code == MISSING { f64::NAN } else { code.into() };
                    Labels::new(name, &codes.iter().map(key).collect_vec(), true, false)
                }
            },
        };
        (labels.count < labels.of_row.iter().filter(|&&group| group != UNLABELLED).count()).then_some(labels)
    }

    /// Those of words or of whole numbers, with at least `fewest` labels that most rows share with another.
    fn candidates(&self, fewest: usize) -> impl Iterator<Item = &String> {
        let is_whole = move |values: &Values| match values {
            Values::Continuous(numbers) => {
                !numbers.iter().any(|x| x.fract().abs() > 0.0)
                    && numbers.iter().map(|x| x.to_bits()).unique().nth(fewest - 1).is_some()
            }
            Values::Discrete { levels, .. } => levels.len() >= fewest,
        };
        let typed =
            self.typed.iter().filter(move |column| is_whole(&column.1.values)).map(|column| &column.0);
        typed.chain(self.texts.iter().map(|column| &column.0)).unique()
    }

    fn usable(&self, name: &str, fewest: usize) -> Option<Labels> {
        let labels = self.labels(name)?;
        let unlabelled = labels.of_row.iter().filter(|&&group| group == UNLABELLED).count();
        let recur =
            labels.count >= fewest && 3 * labels.count <= 2 * self.rows && 10 * unlabelled <= self.rows;
        (recur && !labels.are_years).then_some(labels)
    }

    /// Those with the fewest labels first.
    pub(super) fn all_labels(&self, fewest: usize) -> Vec<Labels> {
        let all = self.candidates(fewest).filter_map(|name| self.usable(name, fewest));
        all.sorted_by(|a, b| (a.count, &a.columns).cmp(&(b.count, &b.columns))).collect()
    }

    /// The column whose groups explain the most. A few labels are better kept as a variable.
    pub(super) fn best_groups(&self, views: &Views) -> Option<Labels> {
        let judged = |name: &String| {
            let labels = self.usable(name, FEW_NUMBERS + 1)?;
            Some(((labels.are_words, labels.explained(views)?), labels))
        };
        let names = self.candidates(FEW_NUMBERS + 1).sorted().collect_vec();
        let best = names.into_par_iter().filter_map(judged);
        best.reduce_with(|a, b| if b.0 > a.0 { b } else { a }).map(|best| best.1)
    }
}
