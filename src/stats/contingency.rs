//! P-values for stacks of contingency tables.
//!
//! A well-filled table adds a chi-square term, with Williams' correction. A sparse one is redrawn under the
//! null hypothesis, and drawing stops early once the result is plainly unremarkable (Besag and Clifford).

use std::sync::LazyLock;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, ChiSquared, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use statrs::function::{factorial, gamma::gamma_ur};

/// The smallest expected count at which a table follows the chi-square law, far tail included.
const WELL_FILLED: f64 = 10.0;
const ENOUGH_HITS: usize = 20;
const FEW_ITEMS: u32 = 12;
/// With more sparse cells than this, draws are dear, and fewer hits end them.
const LARGE_STACK: usize = 400;
const FEWEST_DRAWS: usize = 199;
const MOST_DRAWS: usize = 3999;
/// The cells that one test may redraw in all, if that allows the fewest draws.
const CELL_BUDGET: usize = 4_000_000;

/// How observed counts are compared with expected ones. Both are on the chi-square scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Divergence {
    /// The likelihood ratio.
    G,
    /// The squared Hellinger distance.
    Hellinger,
}

impl Divergence {
    /// What [`Self::term`] needs of an expected count.
    fn weight(self, expected: f64) -> f64 {
        if self == Self::G { expected.ln() } else { expected.sqrt() }
    }

    fn term(self, observed: u32, weight: f64) -> f64 {
        let count = f64::from(observed);
        match self {
            _ if observed == 0 => 0.0,
            Self::G => {
                2.0 * count * (LOGS.get(observed as usize).map_or_else(|| count.ln(), |log| log.0) - weight)
            }
            Self::Hellinger => 8.0 * (count - count.sqrt() * weight),
        }
    }
}

/// The logarithms of small counts and of their factorials.
static LOGS: LazyLock<Vec<(f64, f64)>> =
    LazyLock::new(|| (0..4096).map(|n| ((n as f64).ln(), factorial::ln_factorial(n))).collect());

/// The p-value that, within each stratum, all groups have one distribution. `counts` runs over strata, then
/// groups, then levels. `None` if no stratum has two groups and two levels.
pub(crate) fn homogeneity(
    counts: &[u32],
    groups: usize,
    levels: usize,
    divergence: Divergence,
) -> Option<f64> {
    Stack::of_tables(counts, groups, levels, divergence).p_value()
}

/// The G test's p-value, and its statistic, which still ranks tests whose p-values underflow.
pub(crate) fn g_test(counts: &[u32], groups: usize, levels: usize) -> (Option<f64>, f64) {
    let stack = Stack::of_tables(counts, groups, levels, Divergence::G);
    (stack.p_value(), stack.statistic)
}

/// The p-value that each row of `counts` was drawn from that row of `probabilities`. Rows of NaN are skipped.
pub(crate) fn goodness_of_fit(
    counts: &[u32],
    probabilities: &[f64],
    levels: usize,
    divergence: Divergence,
) -> Option<f64> {
    let mut stack = Stack::new(divergence);
    for (row, law) in counts.chunks(levels).zip(probabilities.chunks(levels)) {
        let total: u32 = row.iter().sum();
        if row.iter().zip(law).any(|(&count, &p)| count > 0 && p == 0.0) {
            return Some(0.0);
        }
        let (row, law): (Vec<u32>, Vec<f64>) = row.iter().zip(law).filter(|cell| *cell.1 > 0.0).unzip();
        if total > 0 && law.len() > 1 {
            let expected = law.iter().map(|p| p * f64::from(total)).collect_vec();
            let bias = (law.iter().map(|p| 1.0 / p).sum::<f64>() - 1.0) / (6.0 * f64::from(total));
            stack.add(row.into_iter(), &expected, law.len() - 1, bias, || Null::Law(total, law.clone()));
        }
    }
    stack.p_value()
}

/// Holm's adjustment: rejecting where the result is at most alpha errs anywhere with at most that chance.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![1.0; p_values.len()];
    let mut floor = 0.0f64;
    for (rank, at) in (0..p_values.len()).sorted_by(|&a, &b| p_values[a].total_cmp(&p_values[b])).enumerate()
    {
        floor = floor.max(p_values[at] * (p_values.len() - rank) as f64).min(1.0);
        adjusted[at] = floor;
    }
    adjusted
}

pub(crate) fn chi_square_tail(statistic: f64, freedom: f64) -> f64 {
    if statistic > 0.0 { gamma_ur(freedom / 2.0, statistic.min(1e12) / 2.0) } else { 1.0 }
}

/// How a sparse table is redrawn.
enum Null {
    Margins(Vec<u32>, Vec<u32>),
    Law(u32, Vec<f64>),
}

struct Stack {
    divergence: Divergence,
    statistic: f64,
    /// The degrees of freedom of the well-filled tables.
    freedom: usize,
    /// The other tables, each with the weights of its cells.
    sparse: Vec<(Null, Vec<f64>)>,
}

impl Stack {
    fn new(divergence: Divergence) -> Self {
        Self { divergence, statistic: 0.0, freedom: 0, sparse: Vec::new() }
    }

    fn of_tables(counts: &[u32], groups: usize, levels: usize, divergence: Divergence) -> Self {
        let mut stack = Stack::new(divergence);
        for table in counts.chunks(groups * levels) {
            let filled = |margin: Vec<u32>| -> (Vec<usize>, Vec<u32>) {
                margin.into_iter().enumerate().filter(|m| m.1 > 0).unzip()
            };
            let (group_ids, rows) = filled(table.chunks(levels).map(|row| row.iter().sum()).collect());
            if rows.len() < 2 {
                continue;
            }
            let (level_ids, columns) =
                filled((0..levels).map(|l| table[l..].iter().step_by(levels).sum()).collect());
            if columns.len() < 2 {
                continue;
            }
            let total = f64::from(rows.iter().sum::<u32>());
            let expected =
                rows.iter().cartesian_product(&columns).map(|(&r, &c)| f64::from(r) * f64::from(c) / total);
            let observed = group_ids.iter().cartesian_product(&level_ids).map(|(g, l)| table[g * levels + l]);
            let freedom = (rows.len() - 1) * (columns.len() - 1);
            let spread = |margin: &[u32]| margin.iter().map(|&m| total / f64::from(m)).sum::<f64>() - 1.0;
            let bias = spread(&rows) * spread(&columns) / (6.0 * total);
            stack.add(observed, &expected.collect_vec(), freedom, bias, || {
                Null::Margins(rows.clone(), columns.clone())
            });
        }
        stack
    }

    fn add(
        &mut self,
        observed: impl Iterator<Item = u32>,
        expected: &[f64],
        freedom: usize,
        bias: f64,
        null: impl Fn() -> Null,
    ) {
        let weights = expected.iter().map(|&e| self.divergence.weight(e)).collect_vec();
        let statistic: f64 = observed.zip(&weights).map(|(o, &w)| self.divergence.term(o, w)).sum();
        // The Hellinger statistic nears its limit more slowly.
        let needed = if self.divergence == Divergence::G { WELL_FILLED } else { 10.0 * WELL_FILLED };
        if expected.iter().all(|&e| e >= needed) {
            self.statistic += statistic / (1.0 + bias / freedom as f64);
            self.freedom += freedom;
        } else {
            self.statistic += statistic;
            self.sparse.push((null(), weights));
        }
    }

    fn p_value(&self) -> Option<f64> {
        if self.sparse.is_empty() {
            return (self.freedom > 0).then(|| chi_square_tail(self.statistic, self.freedom as f64));
        }
        // The seed comes from the counts, so the same table gives the same answer on any thread.
        let mut rng = Rng::seed_from_u64(self.statistic.to_bits());
        let well_filled = ChiSquared::new(self.freedom as f64).ok();
        let cells: usize = self.sparse.iter().map(|table| table.1.len()).sum();
        let most = (CELL_BUDGET / cells).clamp(FEWEST_DRAWS, MOST_DRAWS);
        let (mut hits, mut sum, mut squares, mut scratch) = (0, 0.0, 0.0, Vec::new());
        for draws in 1..=most {
            let sparse: f64 =
                self.sparse.iter().map(|table| self.redraw(table, &mut scratch, &mut rng)).sum();
            let drawn = sparse + well_filled.map_or(0.0, |law| law.sample(&mut rng));
            hits += usize::from(drawn >= self.statistic - 1e-9 * (1.0 + self.statistic));
            if hits == if cells > LARGE_STACK { ENOUGH_HITS / 4 } else { ENOUGH_HITS } {
                return Some(hits as f64 / draws as f64);
            }
            (sum, squares) = (sum + drawn, squares + drawn * drawn);
            if hits == 0 && (draws == FEWEST_DRAWS || draws == most) {
                let tail = self.far_tail(sum / draws as f64, squares / draws as f64, draws);
                if tail < 1e-12 || draws == most {
                    return Some(tail.min(1.0 / (1 + draws) as f64));
                }
            }
        }
        Some((1 + hits) as f64 / (1 + most) as f64)
    }

    /// Beyond every draw: the tail of a shifted chi-square with the draws' mean and a cautious variance.
    fn far_tail(&self, mean: f64, mean_square: f64, draws: usize) -> f64 {
        let variance = (mean_square - mean * mean) * (1.0 + 3.0 * (2.0 / draws as f64).sqrt());
        // An empty cell moves the Hellinger statistic up to twice as far as a chi-square term.
        let scale = if self.divergence == Divergence::G { 1.0 } else { 2.0 };
        let freedom = (variance / (2.0 * scale * scale)).max(1.0);
        chi_square_tail((self.statistic - mean) / scale + freedom, freedom)
    }

    fn redraw(&self, (null, weights): &(Null, Vec<f64>), left: &mut Vec<u32>, rng: &mut Rng) -> f64 {
        let mut weights = weights.iter();
        let mut statistic = 0.0;
        let mut record =
            |count: u32| statistic += weights.next().map_or(0.0, |&w| self.divergence.term(count, w));
        match null {
            Null::Margins(rows, columns) => {
                left.clone_from(columns);
                for &row in rows {
                    let (mut wanted, mut pool) = (row, left.iter().sum::<u32>());
                    for column in left.iter_mut() {
                        let count = hypergeometric(pool, *column, wanted, rng);
                        record(count);
                        (pool, wanted) = (pool - *column, wanted - count);
                        *column -= count;
                    }
                }
            }
            Null::Law(total, law) => {
                let mut wanted = u64::from(*total);
                for (at, p) in law.iter().enumerate() {
                    let share = (p / law[at..].iter().sum::<f64>()).min(1.0);
                    let count = Binomial::new(wanted, share).map_or(wanted, |binomial| binomial.sample(rng));
                    record(count as u32);
                    wanted -= count;
                }
            }
        }
        statistic
    }
}

/// The marked items among `drawn` from `pool`. rand_distr's set-up takes time in proportion to the pool, which
/// would dominate here, where each distribution is drawn from once. This searches outwards from the mode.
fn hypergeometric(pool: u32, marked: u32, drawn: u32, rng: &mut Rng) -> u32 {
    let (least, most) = (drawn.saturating_sub(pool - marked), marked.min(drawn));
    if least == most {
        return least;
    }
    // The law is symmetric in the two counts, and a few items are quickest drawn one by one.
    if most <= FEW_ITEMS {
        let (mut left, mut hits) = (marked.max(drawn), 0);
        for pool in (pool - most + 1..=pool).rev() {
            let hit = u32::from(rng.random_range(0..pool) < left);
            (left, hits) = (left - hit, hits + hit);
        }
        return hits;
    }
    let ln_factorial =
        |n: u32| LOGS.get(n as usize).map_or_else(|| factorial::ln_factorial(n.into()), |log| log.1);
    let ln_choose = |n: u32, k: u32| ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
    let (n, m, d) = (f64::from(pool), f64::from(marked), f64::from(drawn));
    let mode = (((m + 1.0) * (d + 1.0) / (n + 2.0)) as u32).clamp(least, most);
    let peak =
        (ln_choose(marked, mode) + ln_choose(pool - marked, drawn - mode) - ln_choose(pool, drawn)).exp();
    let rise = |k: f64| (m - k) * (d - k) / ((k + 1.0) * (n - m - d + k + 1.0));
    let mut left = rng.random::<f64>() - peak;
    let ((mut low, mut p_low), (mut high, mut p_high), mut last) = ((mode, peak), (mode, peak), mode);
    while left > 0.0 && (low > least || high < most) {
        if high < most && (low == least || p_high >= p_low) {
            p_high *= rise(high.into());
            high += 1;
            (left, last) = (left - p_high, high);
        } else {
            low -= 1;
            p_low /= rise(low.into());
            (left, last) = (left - p_low, low);
        }
    }
    last
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Discrete, Hypergeometric};

    use super::*;

    #[test]
    fn both_ways_of_drawing_follow_the_hypergeometric_law() {
        let mut rng = Rng::seed_from_u64(1);
        for (pool, marked, drawn) in [(9, 7, 5), (500, 3, 200), (40, 30, 12), (40, 30, 13), (300, 100, 60)] {
            let law = Hypergeometric::new(pool.into(), marked.into(), drawn.into()).unwrap();
            let counts = (0..40_000).map(|_| hypergeometric(pool, marked, drawn, &mut rng)).counts();
            for hits in 0..=drawn.min(marked) {
                let share = counts.get(&hits).map_or(0.0, |&count| count as f64 / 40_000.0);
                let expected = if drawn - hits > pool - marked { 0.0 } else { law.ln_pmf(hits.into()).exp() };
                assert!((share - expected).abs() < 0.01, "{hits} of {drawn}: {share}, not {expected}");
            }
        }
    }
}
