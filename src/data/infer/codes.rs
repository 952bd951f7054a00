//! Whether a few whole numbers are a scale or the codes of categories, as the other columns show it.

use itertools::Itertools;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::kind::Typed;
use crate::data::notes::Guess;
use crate::data::{MISSING, Values};

/// The chance of taking an ordered scale for codes.
const ALPHA: f64 = 0.001;
/// Codes leave at least this share of their effects unexplained by their order. Shuffled ones leave about half.
const DISORDER: f64 = 0.25;
/// The cells that may be looked at, if that allows comparing each candidate with `FEWEST_OTHERS` columns.
const BUDGET: usize = 50_000_000;
const FEWEST_OTHERS: usize = 10;

/// Turns into categories the scales that are better read so.
pub(super) fn settle(kept: &mut [(String, Typed)]) {
    let discrete = kept.iter().filter(|(_, typed)| matches!(typed.values, Values::Discrete { .. })).count();
    let runs = kept.iter().positions(|(_, typed)| counts_up(typed)).collect_vec();
    // In a table of categories with nothing else in it, a few longer runs of codes are categories too.
    let (chosen, guess) = if discrete + runs.len() == kept.len() && discrete > runs.len() {
        (runs, Guess::Codes)
    } else {
        (unordered(kept), Guess::Unordered)
    };
    for at in chosen {
        let typed = &mut kept[at].1;
        if let Some(values) = typed.as_categories.take() {
            typed.values = values;
            typed.guesses.iter_mut().filter(|old| **old == Guess::Scale).for_each(|old| *old = guess.clone());
        }
    }
}

/// Whether the column is a scale that runs 0, 1, 2... or 1, 2, 3..., perhaps with gaps.
fn counts_up(typed: &Typed) -> bool {
    let Some(Values::Discrete { levels, .. }) = &typed.as_categories else { return false };
    let [low, high] = [0, levels.len() - 1].map(|at| levels[at].parse().unwrap_or(f64::NAN));
    (low == 0.0 || low == 1.0) && high - low < super::cells::FEW_NUMBERS as f64
}

/// The scales on which other columns depend without rising or falling along them.
fn unordered(kept: &[(String, Typed)]) -> Vec<usize> {
    let candidates = kept.iter().positions(|(_, typed)| typed.as_categories.is_some()).collect_vec();
    let Some(&first) = candidates.first() else { return candidates };
    let most = FEWEST_OTHERS.max(BUDGET / (candidates.len() * kept[first].1.values.len()));
    let by_name = (0..kept.len()).sorted_by_key(|&at| &kept[at].0);
    let others = by_name.filter_map(|at| Some((at, halves(&kept[at].1.values)?))).take(most).collect_vec();
    let is_unordered = |&at: &usize| {
        let Some(Values::Discrete { levels, codes }) = &kept[at].1.as_categories else { return false };
        let Ok(law) = ChiSquared::new(levels.len() as f64 - 1.0) else { return false };
        let is_clear = |statistic: f64| statistic > 0.0 && law.sf(statistic) * (others.len() as f64) < ALPHA;
        let effects = others.iter().filter(|other| other.0 != at);
        let effects = effects.map(|(_, halves)| effect(codes, levels.len(), halves));
        let (whole, left): (Vec<f64>, Vec<f64>) = effects.filter(|effect| is_clear(effect.0)).unzip();
        left.iter().any(|&left| is_clear(left))
            && left.iter().sum::<f64>() > DISORDER * whole.iter().sum::<f64>()
    };
    candidates.into_par_iter().filter(is_unordered).collect()
}

/// Whether each cell is in the upper part of its column. Three or more categories have no such part.
fn halves(values: &Values) -> Option<Vec<Option<bool>>> {
    match values {
        Values::Discrete { levels, codes } => (levels.len() == 2)
            .then(|| codes.iter().map(|&code| (code != MISSING).then_some(code == 1)).collect()),
        Values::Continuous(numbers) => {
            let mut observed = numbers.iter().copied().filter(|x| !x.is_nan()).collect_vec();
            let middle = observed.len() / 2;
            let median = *observed.select_nth_unstable_by(middle, f64::total_cmp).1;
            let is_top = observed.iter().all(|&x| x <= median);
            let is_upper = |x: f64| x > median || is_top && x == median;
            Some(numbers.iter().map(|&x| (!x.is_nan()).then(|| is_upper(x))).collect())
        }
    }
}

/// Pearson's statistic for the dependence of the halves on the codes, and what the best monotone fit leaves of it.
fn effect(codes: &[u16], levels: usize, halves: &[Option<bool>]) -> (f64, f64) {
    let mut counts = vec![[0_u32; 2]; levels];
    for (&code, half) in codes.iter().zip(halves).filter(|(code, _)| **code != MISSING) {
        half.inspect(|&half| counts[usize::from(code)][usize::from(half)] += 1);
    }
    counts.retain(|&count| count != [0, 0]);
    let share = |run: &[[u32; 2]]| {
        let [low, high] = [0, 1].map(|half| f64::from(run.iter().map(|count| count[half]).sum::<u32>()));
        high / (low + high)
    };
    let overall = share(&counts);
    let misfit = |counts: &[[u32; 2]], fit: &dyn Fn(usize) -> f64| {
        let term = |at: usize| {
            f64::from(counts[at][0] + counts[at][1]) * (share(&counts[at..=at]) - fit(at)).powi(2)
        };
        (0..counts.len()).map(term).sum::<f64>() / (overall * (1.0 - overall))
    };
    // Isotonic regression, by its max-min formula.
    let rising = |counts: &[[u32; 2]]| {
        let least = |from: usize, at: usize| {
            (at..counts.len()).map(|to| share(&counts[from..=to])).fold(1.0, f64::min)
        };
        misfit(counts, &|at| (0..=at).map(|from| least(from, at)).fold(0.0, f64::max))
    };
    let reversed = counts.iter().rev().copied().collect_vec();
    (misfit(&counts, &|_| overall), rising(&counts).min(rising(&reversed)))
}
