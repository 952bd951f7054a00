//! Whether a bare order of the rows is time.
//!
//! Tables are sorted, or laid out by a design, far more often. Neither makes a memory that fades: after sorting,
//! a row is as like the twentieth before it as the last.

use itertools::Itertools;

use super::Columns;
use super::clocks::Clock;
use super::groups::Labels;
use crate::data::Values;
use crate::tuning;

/// A row is compared with the last, and with the one so many before it.
const FAR: usize = 20;
const FEWEST_PAIRS: usize = 50;
const MOST_ROWS: usize = 20_000;

pub(super) fn is_time(columns: &Columns, clock: &Clock, series: Option<&Labels>) -> bool {
    let group = |row: usize| series.map_or(0, |labels| labels.of_row[row]);
    let mut order = clock.moments.iter().positions(|moment| !moment.is_nan()).collect_vec();
    order.sort_by(|&a, &b| group(a).cmp(&group(b)).then(clock.moments[a].total_cmp(&clock.moments[b])));
    let pairs = |lag: usize, rows: usize| {
        let ends = order.iter().zip(order.iter().skip(FAR)).enumerate().take(rows);
        let within = ends.filter(|(_, (a, b))| group(**a) == group(**b));
        within.map(|(at, _)| (order[at + FAR - lag], order[at + FAR])).collect_vec()
    };
    let (near, far) = (pairs(1, MOST_ROWS), pairs(FAR, MOST_ROWS));
    let is_measured =
        |name: &String| !clock.columns.contains(name) && series.is_none_or(|own| !own.columns.contains(name));
    let measured = columns.typed.iter().filter(|(name, typed)| typed.label.is_none() && is_measured(name));
    let measured = measured.map(|column| &column.1.values).collect_vec();
    let (mut ratios, mut settings) = (Vec::new(), 0);
    for values in &measured {
        let ties = |pairs: &[(usize, usize)]| {
            pairs.iter().filter(|(a, b)| values.sort_key(*a) == values.sort_key(*b)).count()
        };
        match values {
            _ if 2 * ties(&near) > near.len() => {
                settings += usize::from(2 * (near.len() - ties(&near)) < far.len() - ties(&far));
            }
            Values::Continuous(numbers) => {
                let distance = |pairs: &[(usize, usize)]| {
                    pairs
                        .iter()
                        .map(|&(a, b)| (numbers[a] - numbers[b]).abs())
                        .filter(|x| !x.is_nan())
                        .sum::<f64>()
                };
                ratios.push(distance(&near) / distance(&far));
            }
            Values::Discrete { .. } => {}
        }
    }
    let below = |most: f64| ratios.iter().filter(|&&ratio| ratio < most).count();
    let (strong, clear) = (below(tuning::FADING[0]), below(tuning::FADING[1]));
    let is_decisive = near.len() >= FEWEST_PAIRS && (strong >= 2 || clear >= ratios.len().div_ceil(2).max(2));
    // Settings that stay for runs of rows are those of a design.
    let explains = |values: &&Values| is_sorted(values, &order, group) || is_sorted_in_batches(values, &near);
    is_decisive && settings < clear && !measured.iter().any(explains)
}

/// Whether the numbers go one way in two steps of three, and jump back in the rest.
fn is_sorted_in_batches(values: &Values, steps: &[(usize, usize)]) -> bool {
    let Values::Continuous(numbers) = values else { return false };
    let changes = steps.iter().map(|&(a, b)| numbers[b] - numbers[a]).filter(|change| change.abs() > 0.0);
    let (rises, falls): (Vec<_>, Vec<_>) = changes.partition(|&change| change > 0.0);
    let [few, most] = if rises.len() < falls.len() { [rises, falls] } else { [falls, rises] };
    most.len() >= 2 * few.len() && 2.0 * few.iter().sum::<f64>().abs() > most.iter().sum::<f64>().abs()
}

/// Whether the numbers rise or fall within each group, or each category comes in one run.
fn is_sorted(values: &Values, order: &[usize], group: impl Fn(usize) -> u32) -> bool {
    let observed = order.iter().filter(|&&row| !values.is_missing(row));
    let runs = observed.map(|&row| (group(row), values.sort_key(row))).dedup().collect_vec();
    let turns = || runs.iter().tuple_windows().filter(|(a, b)| a.0 == b.0).map(|(a, b)| a.1 < b.1);
    turns().next().is_some()
        && match values {
            Values::Continuous(_) => turns().all_equal(),
            Values::Discrete { .. } => runs.iter().all_unique(),
        }
}
