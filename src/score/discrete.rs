//! Scores of contingency tables: qNML, its sparse form, and BDeu.

use statrs::function::gamma::ln_gamma;

use super::{Counter, DiscreteScore, Fit, SetScore};

const EQUIVALENT_SAMPLE_SIZE: f64 = 1.0;
/// Terms are summed as whole multiples of 1/this, so that the order of the cells cannot matter.
const FIXED_POINT: f64 = (1u64 << 24) as f64;
const TABULATED_COUNTS: usize = 4096;

/// The score of tables whose columns are all discrete.
pub struct Multinomial<C> {
    counter: C,
    kind: DiscreteScore,
    n_ln_n: Vec<i64>,
}

impl<C: Counter> Multinomial<C> {
    /// The score of the rows that `counter` counts.
    pub fn new(counter: C, kind: DiscreteScore) -> Self {
        let n_ln_n = (0..=counter.rows().min(TABULATED_COUNTS)).map(|n| fixed_n_ln_n(n as u32)).collect();
        Self { counter, kind, n_ln_n }
    }

    fn cells(&self, set: &[usize]) -> f64 {
        set.iter().map(|&v| self.counter.levels()[v] as f64).product::<f64>().min(1e150)
    }

    /// The largest log-likelihood, and the number of cells that hold a row.
    fn likelihood(&self, set: &[usize]) -> (f64, f64) {
        let add = |(sum, occupied): (i64, u32), &n: &u32| {
            (
                sum + self.n_ln_n.get(n as usize).copied().unwrap_or_else(|| fixed_n_ln_n(n)),
                occupied + u32::from(n > 0),
            )
        };
        let (sum, occupied) = self.counter.with_counts(set, |counts| counts.iter().fold((0, 0), add));
        ((sum - fixed_n_ln_n(self.counter.rows() as u32)) as f64 / FIXED_POINT, occupied.into())
    }
}

/// The cost of saying which cells are occupied.
fn ln_choose(cells: f64, occupied: f64) -> f64 {
    match cells {
        _ if cells == occupied => 0.0,
        ..1e10 => ln_gamma(cells + 1.0) - ln_gamma(cells - occupied + 1.0) - ln_gamma(occupied + 1.0),
        // The difference of two huge logarithms would lose its digits.
        _ => occupied * (cells - occupied / 2.0).ln() - ln_gamma(occupied + 1.0),
    }
}

fn fixed_n_ln_n(n: u32) -> i64 {
    (f64::from(n) * f64::from(n.max(1)).ln() * FIXED_POINT).round() as i64
}

/// The multinomial regret, in the approximation of Szpankowski and Weinberger (2012).
fn regret(cells: f64, rows: f64) -> f64 {
    let a = cells / rows;
    // c - 1, written so that it keeps its digits when there are far more cells than rows.
    let excess = 2.0 / a / (1.0 + (1.0 + 4.0 / a).sqrt());
    let c = 1.0 + excess;
    rows * (a.ln() + (a + 2.0) * excess.ln_1p() - 1.0 / c) - 0.5 * (c + 2.0 / a).ln()
}

impl<C: Counter> SetScore for Multinomial<C> {
    fn variables(&self) -> usize {
        self.counter.levels().len()
    }

    fn rows(&self) -> usize {
        self.counter.rows()
    }

    fn log_evidence(&self, set: &[usize]) -> f64 {
        let (cells, rows) = (self.cells(set), self.rows() as f64);
        match self.kind {
            DiscreteScore::Qnml => self.likelihood(set).0 - regret(cells, rows),
            DiscreteScore::SparseQnml => {
                let (log_likelihood, occupied) = self.likelihood(set);
                log_likelihood - regret(occupied, rows) - ln_choose(cells, occupied)
            }
            DiscreteScore::Bdeu => {
                let prior = EQUIVALENT_SAMPLE_SIZE / cells;
                let empty = ln_gamma(prior);
                let term = |&n: &u32| ((ln_gamma(prior + f64::from(n)) - empty) * FIXED_POINT).round() as i64;
                let sum: i64 =
                    self.counter.with_counts(set, |counts| counts.iter().filter(|&&n| n > 0).map(term).sum());
                sum as f64 / FIXED_POINT + ln_gamma(EQUIVALENT_SAMPLE_SIZE)
                    - ln_gamma(EQUIVALENT_SAMPLE_SIZE + rows)
            }
        }
    }

    fn fit(&self, set: &[usize]) -> Fit {
        let (log_likelihood, occupied) = self.likelihood(set);
        Fit { log_likelihood, parameters: occupied - 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Rows;

    #[test]
    fn the_regret_is_close_to_its_exact_value() {
        // The exact normaliser by Kontkanen and Myllymäki's recurrence, from the binomial sum.
        let n = 200.0f64;
        let term = |k: f64| {
            let ways = ln_gamma(n + 1.0) - ln_gamma(k + 1.0) - ln_gamma(n - k + 1.0);
            ways.exp() * (k / n).powf(k) * (1.0 - k / n).powf(n - k)
        };
        let (mut before, mut exact) = (1.0, (0..=200).map(|k| term(f64::from(k))).sum::<f64>());
        for cells in 2..300 {
            assert!((regret(f64::from(cells), n) - exact.ln()).abs() < 0.1, "{cells}");
            (before, exact) = (exact, exact + n * before / f64::from(cells - 1));
        }
        assert!((regret(1e40, n) - n * (1e40 / n).ln()).abs() < n + 1.0);
    }

    #[test]
    fn bdeu_is_the_product_of_its_predictions() {
        let (a, b): (Vec<u16>, Vec<u16>) = (0..60u16).map(|row| (row * row % 3, row % 7 % 2)).unzip();
        let mut seen = [[0.0; 2]; 3];
        let mut expected = 0.0;
        for (row, (&x, &y)) in a.iter().zip(&b).enumerate() {
            let count: &mut f64 = &mut seen[usize::from(x)][usize::from(y)];
            expected += ((*count + 1.0 / 6.0) / (row as f64 + 1.0)).ln();
            *count += 1.0;
        }
        let score = Multinomial::new(Rows::new(vec![(a.into(), 3), (b.into(), 2)]), DiscreteScore::Bdeu);
        assert!((score.log_evidence(&[0, 1]) - expected).abs() < 1e-5);
    }
}
