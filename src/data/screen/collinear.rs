//! Columns that are a weighted sum of others, exactly or up to their rounding.
//!
//! Cheap searches nominate groups of columns, and each group is then tested on all the rows where it was observed.

use std::iter::{once, successors, zip};

use itertools::Itertools;
use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::algebra::{forward_selection, inverse_factor};
use super::moments::Moments;
use super::view::{ODDS, View, ln_orders, ties};
use crate::data::notes::{Likeness, Unusable};
use crate::data::{DataFault, SetAside};
use crate::stats::regression::Regression;

/// A residual with less than this share of the variance is the arithmetic's own.
const EXACT: f64 = 1e-9;
/// Keeps the correlations of an exact relation regular.
const RIDGE: f64 = 1e-12;
/// However coarse the rounding, a group that leaves more than this share is not collinear, nor a pair a copy.
const GROUP_RESIDUAL: f64 = 0.01;
const PAIR_RESIDUAL: f64 = 0.002;
/// Whole numbers with fewer distinct values are counts or scores, and were not rounded.
const UNROUNDED_VALUES: usize = 20;
/// Up to this many columns, the whole matrix is factored.
const FACTORED_COLUMNS: usize = 2_500;
/// Without that, sums of up to this many columns are found.
const SELECTED_COLUMNS: usize = 12;
/// The search ends once it has this many groups to report.
const REPORTED_GROUPS: usize = 5;

/// Removes each column that is an earlier one in other units, and refuses larger collinear groups.
pub(super) fn take(views: &mut Vec<View>) -> Result<Vec<SetAside>, DataFault> {
    let mut set_aside = Vec::new();
    loop {
        let (pairs, groups): (Vec<_>, Vec<_>) =
            relations(&views.iter().collect_vec()).into_iter().partition(|group| group.len() == 2);
        if pairs.is_empty() {
            let names = |group: &Vec<usize>| {
                group.iter().map(|&member| views[member].name.to_owned()).sorted().collect_vec()
            };
            let groups = groups.iter().map(names).sorted().collect_vec();
            return if groups.is_empty() { Ok(set_aside) } else { Err(DataFault::Collinear(groups)) };
        }
        let mut is_copy = vec![false; views.len()];
        for (original, copy) in pairs.iter().map(|pair| (pair[0], pair[1])).sorted() {
            if !is_copy[original] && !std::mem::replace(&mut is_copy[copy], true) {
                set_aside
                    .push(Unusable::Duplicate(views[original].name, Likeness::Rescaled).of(views[copy].name));
            }
        }
        let mut is_copy = is_copy.into_iter();
        views.retain(|_| is_copy.next() == Some(false));
    }
}

/// Minimal collinear groups, each sorted.
fn relations(views: &[&View]) -> Vec<Vec<usize>> {
    let mut found: Vec<Vec<usize>> = Vec::new();
    for nominees in nominate(views).chunks(32) {
        let is_new =
            |nominee: &&Vec<usize>| !found.iter().any(|group| group.len() > 2 && group.contains(&nominee[0]));
        let confirmed: Vec<_> =
            nominees.par_iter().filter(is_new).filter_map(|nominee| confirm(views, nominee)).collect();
        for group in confirmed {
            let larger = found.iter().filter(|other| other.len() > 2).collect_vec();
            let overlaps = larger.iter().any(|other| other.iter().any(|member| group.contains(member)));
            if group.len() == 2 || !overlaps && larger.len() < REPORTED_GROUPS {
                found.push(group);
            }
        }
        if found.iter().filter(|group| group.len() > 2).count() == REPORTED_GROUPS {
            break;
        }
    }
    found
}

/// Groups that may be collinear, each led by the column that the others would add up to.
fn nominate(views: &[&View]) -> Vec<Vec<usize>> {
    let size = views.len();
    if size < 2 {
        return Vec::new();
    }
    let complete = complete_rows(views);
    let mut nominees = Vec::new();
    if size <= FACTORED_COLUMNS && complete.len() > size + 2 {
        // What holds in every row holds in a few, so a few are enough to clear nearly every table.
        let few = spread(&complete, size + size / 10 + 100);
        if few.len() == complete.len() || !by_factoring(views, &few, true).is_empty() {
            nominees = by_factoring(views, &complete, false);
        }
    }
    if size > FACTORED_COLUMNS || complete.len() < size + 30 {
        let all = (0..views[0].values.len()).collect_vec();
        let Moments { correlations, .. } = Moments::new(views, &all);
        let most = SELECTED_COLUMNS.min(all.len() / 2).max(1);
        // Each missing cell blurs a relation.
        let missing = |member: &usize| 1.0 - views[*member].observed as f64 / all.len() as f64;
        let select = |target: usize| {
            let (predictors, residual) = forward_selection(&correlations, target, most);
            let group = [vec![target], predictors].concat();
            let blur = 4.0 * group.iter().map(missing).fold(0.0, f64::max);
            (group.len() > 1 && residual < 3.0 * GROUP_RESIDUAL + blur).then_some(group)
        };
        nominees.par_extend((0..size).into_par_iter().filter_map(select));
    }
    nominees
}

/// The relations that the Cholesky factor shows. On a mere sample of the rows, a column that does not vary is
/// suspect too, since its relations would not show.
fn by_factoring(views: &[&View], rows: &[usize], is_sample: bool) -> Vec<Vec<usize>> {
    let is_flat = |view: &&View| rows.iter().map(|&row| view.get(row)).all_equal();
    if let Some(flat) = views.iter().position(is_flat).filter(|_| is_sample) {
        return vec![vec![flat]];
    }
    let moments = Moments::new(views, rows);
    let inverse = inverse_factor(moments.correlations.as_view(), 1e-7).0.transpose();
    // Few rows can only make the rounding look coarser than it is.
    let shares = std::cell::LazyCell::new(|| {
        (0..views.len()).map(|column| moments.rounding_share(column, 32)).collect_vec()
    });
    let suspect = |last: usize| {
        let weights = &inverse.as_slice()[last * views.len()..][..=last];
        // These weights give a variance of 1 on the rows that they were fitted to, and this on others.
        let variance = rows.len() as f64 / (rows.len() - last - 1) as f64;
        let target = weights.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let noise = || {
            weights.iter().zip(&*shares).map(|(weight, share)| weight * weight * (share + 1e-5)).sum::<f64>()
        };
        if variance > 3.0 * GROUP_RESIDUAL * weights[target].powi(2) || variance > 4.0 * noise() {
            return None;
        }
        let others = (0..=last).filter(|&other| other != target && weights[other].abs() > 0.5);
        Some(once(target).chain(others).collect())
    };
    (1..views.len()).filter_map(suspect).collect()
}

/// The smallest collinear group within a nominee that has its first column in it, if there is one.
fn confirm(all: &[&View], nominee: &[usize]) -> Option<Vec<usize>> {
    let views = nominee.iter().map(|&member| all[member]).collect_vec();
    let rows = complete_rows(&views);
    if views.len() < 2 || rows.len() <= views.len() {
        return None;
    }
    let everyone = || (0..views.len()).collect_vec();
    let few = spread(&rows, 2 * views.len() + 100);
    let glance = Regression::new(&Moments::new(&views, &few).correlations, everyone(), RIDGE)?;
    if glance.residual > 5.0 * GROUP_RESIDUAL {
        return None;
    }

    let moments = Moments::new(&views, &rows);
    let cells = |member: usize| rows.iter().map(move |&row| all[nominee[member]].get(row));
    let is_unrounded =
        |member| cells(member).all(|x| x.fract() == 0.0) && ties(cells(member)).len() < UNROUNDED_VALUES;
    let share = |member| if is_unrounded(member) { 0.0 } else { moments.rounding_share(member, rows.len()) };
    let shares = everyone().into_iter().map(share).collect_vec();
    let freedom = |fit: &Regression| (rows.len() - fit.members.len()) as f64;
    let residual = |fit: &Regression| fit.residual * rows.len() as f64 / freedom(fit);
    let holds = |fit: &Regression| {
        let noise: f64 = zip(&fit.members, &fit.weights).map(|(&member, w)| w * w * shares[member]).sum();
        let allowance = 1.5 + 3.0 * (2.0 / freedom(fit)).sqrt();
        residual(fit) <= (allowance * noise + EXACT).min(GROUP_RESIDUAL)
    };
    let fit = |members: Vec<usize>| Regression::new(&moments.correlations, members, RIDGE).filter(holds);
    let mut best = fit(everyone())?;
    while let Some(smaller) = without_weakest(&best, fit) {
        best = smaller;
    }

    // Among many columns and few rows, some group fits by chance.
    let size = best.members.len();
    let surprise = -0.5 * freedom(&best) * residual(&best).max(EXACT).ln();
    let surprise = surprise.min(ln_orders(&ties(cells(0))) * freedom(&best) / rows.len() as f64);
    let is_chance = surprise < ODDS.ln() + ln_binomial(all.len() as u64, size as u64);
    // "A or B" equals A + B as long as the two never meet. Indicators that add up to 1 are one variable.
    let is_logical = best.members.iter().all(|&member| views[member].levels() == Some(2))
        && best.weights.iter().any(|&weight| weight < 0.0);
    let is_loose = size == 2 && residual(&best) > PAIR_RESIDUAL;
    (!is_chance && !is_logical && !is_loose)
        .then(|| best.members.iter().map(|&member| nominee[member]).sorted().collect())
}

/// Drops the weakest half of the predictors if the relation survives that, or else a quarter, down to one.
fn without_weakest(
    current: &Regression,
    fit: impl Fn(Vec<usize>) -> Option<Regression>,
) -> Option<Regression> {
    let predictors = 1..current.members.len();
    let by_strength =
        predictors.sorted_by(|&a, &b| current.strength(a).total_cmp(&current.strength(b))).collect_vec();
    let counts =
        successors(Some(by_strength.len() / 2), |count| Some(count / 2)).take_while(|&count| count > 0);
    let kept =
        |dropped: usize| once(&0).chain(&by_strength[dropped..]).map(|&at| current.members[at]).collect();
    counts.map(kept).find_map(fit)
}

fn complete_rows(views: &[&View]) -> Vec<usize> {
    let total = views[0].values.len();
    let mut rows = (0..total).collect_vec();
    for view in views.iter().filter(|view| view.observed < total) {
        rows.retain(|&row| !view.get(row).is_nan());
    }
    rows
}

/// At most `count` of the rows, evenly spaced.
fn spread(rows: &[usize], count: usize) -> Vec<usize> {
    let count = count.min(rows.len());
    (0..count).map(|i| rows[i * rows.len() / count]).collect()
}
