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

/// The rows by their series and a clock.
pub(super) struct Order<'a> {
    rows: Vec<usize>,
    series: Option<&'a Labels>,
    pub measured: Vec<(&'a String, &'a Values)>,
    /// Some rows, each with the last of its series and with a far one.
    near: Vec<(usize, usize)>,
    far: Vec<(usize, usize)>,
}

impl<'a> Order<'a> {
    pub fn new(columns: &Columns<'a>, clock: &Clock, series: Option<&'a Labels>) -> Self {
        let group = |row: usize| series.map_or(0, |labels| labels.of_row[row]);
        let mut rows = clock.moments.iter().positions(|moment| !moment.is_nan()).collect_vec();
        rows.sort_by(|&a, &b| group(a).cmp(&group(b)).then(clock.moments[a].total_cmp(&clock.moments[b])));
        let runs = rows.windows(FAR + 1).take(MOST_ROWS).filter(|run| group(run[0]) == group(run[FAR]));
        let (near, far) = runs.map(|run| ((run[FAR - 1], run[FAR]), (run[0], run[FAR]))).unzip();
        let is_measured = |name: &String| {
            !clock.columns.contains(name) && series.is_none_or(|own| !own.columns.contains(name))
        };
        let measured =
            columns.typed.iter().filter(|(name, typed)| typed.label.is_none() && is_measured(name));
        Self {
            measured: measured.map(|(name, typed)| (name, &typed.values)).collect(),
            rows,
            series,
            near,
            far,
        }
    }

    /// Whether several columns have a strong memory that fades, and nothing else explains it.
    pub fn is_time(&self) -> bool {
        let ratio = |(_, values): &(&String, &Values)| {
            let Values::Continuous(numbers) = values else { return None };
            let distance = |pairs: &[(usize, usize)]| {
                pairs
                    .iter()
                    .map(|&(a, b)| (numbers[a] - numbers[b]).abs())
                    .filter(|x| !x.is_nan())
                    .sum::<f64>()
            };
            (2 * changes(values, &self.near) >= self.near.len())
                .then(|| distance(&self.near) / distance(&self.far))
        };
        let ratios = self.measured.iter().filter_map(ratio).collect_vec();
        let [strong, clear] = tuning::FADING.map(|most| ratios.iter().filter(|&&ratio| ratio < most).count());
        let is_decisive =
            self.near.len() >= FEWEST_PAIRS && (strong >= 2 || clear >= ratios.len().div_ceil(2).max(3));
        is_decisive && self.settings() < clear && self.sorted().is_empty() && !self.has_sorted_batches()
    }

    pub fn is_designed(&self) -> bool {
        2 * self.settings() >= self.measured.len() || self.has_sorted_batches()
    }

    /// The columns by which the rows are sorted.
    pub fn sorted(&self) -> Vec<&'a String> {
        let group = |row: usize| self.series.map_or(0, |labels| labels.of_row[row]);
        self.measured.iter().filter(|own| is_sorted(own.1, &self.rows, group)).map(|own| own.0).collect()
    }

    /// The number of columns that stay the same for runs of rows, as the settings of a design do.
    fn settings(&self) -> usize {
        let stays = |values: &Values| 2 * changes(values, &self.near) < changes(values, &self.far);
        self.measured.iter().filter(|own| stays(own.1)).count()
    }

    fn has_sorted_batches(&self) -> bool {
        self.measured.iter().any(|own| is_sorted_in_batches(own.1, &self.near))
    }
}

fn changes(values: &Values, pairs: &[(usize, usize)]) -> usize {
    pairs.iter().filter(|(a, b)| values.sort_key(*a) != values.sort_key(*b)).count()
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
