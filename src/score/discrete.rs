//! Scores of contingency tables: qNML, its sparse form, and BDeu.

use std::sync::{Arc, OnceLock};

use statrs::consts::LN_SQRT_2PI;
use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::ln_gamma;

use super::set::{Augmented, Fit, SetScore};
use crate::data::counting::{Counter, sum_out};
use crate::tuning;

/// Terms are summed as whole multiples of 1/this, so that the order of the cells cannot matter.
const FIXED_POINT: f64 = (1u64 << 24) as f64;
const STIRLING_FROM: u32 = 8;
const TABULATED_COUNTS: usize = 8192;
const TABULATED_CELLS: u32 = 512;
/// Every hidden factor is a column of its own, so the rows must fit in one machine with ease.
const MOST_AUGMENTED_ROWS: usize = 1 << 20;

/// The score of a table whose columns are all discrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DiscreteScore {
    /// Sparse qNML, but BDeu in half of the searches: a claim is sure only if both scores back it.
    #[default]
    Pooled,
    /// qNML that charges mainly for the occupied cells, so that impossible combinations cost little.
    SparseQnml,
    /// Quotient normalised maximum likelihood (Silander et al. 2018).
    Qnml,
    /// The Dirichlet score of the BCCD paper, with an equivalent sample size of 1.
    Bdeu,
}

/// The score of tables whose columns are all discrete.
pub struct Multinomial<C> {
    pub(super) counter: Arc<C>,
    kind: DiscreteScore,
    /// BDeu's equivalent sample size.
    prior_rows: f64,
    n_ln_n: Arc<[i64]>,
    /// n ln n for the number of rows.
    all_rows: i64,
    /// The regret for each small number of cells.
    regrets: Arc<[f64]>,
    /// Random numbers that belong to the rows, not to their places, so that their order changes no hidden factor.
    pub(super) row_keys: Arc<OnceLock<Vec<u64>>>,
}

// Clones share the counter, which need not be `Clone` itself.
impl<C> Clone for Multinomial<C> {
    fn clone(&self) -> Self {
        Self {
            counter: self.counter.clone(),
            n_ln_n: self.n_ln_n.clone(),
            regrets: self.regrets.clone(),
            row_keys: self.row_keys.clone(),
            ..*self
        }
    }
}

impl<C: Counter> Multinomial<C> {
    /// The score of the rows that `counter` counts.
    pub fn new(counter: C, kind: DiscreteScore) -> Self {
        let n_ln_n = (0..=counter.rows().min(TABULATED_COUNTS)).map(|n| fixed_n_ln_n(n as u32)).collect();
        let regrets = (0..TABULATED_CELLS).map(|cells| regret(cells.into(), counter.rows() as f64)).collect();
        Self {
            all_rows: fixed_n_ln_n(counter.rows() as u32),
            counter: counter.into(),
            kind,
            prior_rows: 1.0,
            n_ln_n,
            regrets,
            row_keys: Arc::default(),
        }
    }

    fn cells(&self, set: &[usize]) -> f64 {
        set.iter().map(|&v| self.counter.levels()[v] as f64).product::<f64>().min(1e150)
    }

    /// The score that half of the searches use, if there is one.
    pub(super) fn second(&self) -> Option<Self> {
        let bdeu = || Self { kind: DiscreteScore::Bdeu, prior_rows: tuning::PRIOR_ROWS, ..self.clone() };
        (self.kind == DiscreteScore::Pooled).then(bdeu)
    }

    /// The largest log-likelihood of so many rows, and the number of cells that hold one.
    fn likelihood(&self, rows: usize, counts: impl Iterator<Item = u32>) -> (f64, f64) {
        let term = |n: u32| self.n_ln_n.get(n as usize).copied().unwrap_or_else(|| fixed_n_ln_n(n));
        let (sum, occupied) =
            counts.fold((0, 0), |(sum, occupied), n| (sum + term(n), occupied + u32::from(n > 0)));
        let all = if rows == self.rows() { self.all_rows } else { fixed_n_ln_n(rows as u32) };
        ((sum - all) as f64 / FIXED_POINT, occupied.into())
    }

    /// The score of a table of so many `cells`.
    fn evidence(&self, cells: f64, counts: impl Iterator<Item = u32>) -> f64 {
        self.evidence_among(self.rows(), cells, counts)
    }

    /// The same for a table of only so many of the rows.
    pub(super) fn evidence_among(&self, count: usize, cells: f64, counts: impl Iterator<Item = u32>) -> f64 {
        let (rows, regrets) = (count as f64, if count == self.rows() { &*self.regrets } else { &[] });
        let regret = |cells: f64| regrets.get(cells as usize).copied().unwrap_or_else(|| regret(cells, rows));
        match self.kind {
            DiscreteScore::Qnml => self.likelihood(count, counts).0 - regret(cells),
            DiscreteScore::Pooled | DiscreteScore::SparseQnml => {
                let (log_likelihood, occupied) = self.likelihood(count, counts);
                let sparse = regret(occupied) + ln_choose(cells, occupied);
                let share = tuning::SPARSE_SHARE * rows / (rows + cells);
                log_likelihood - share * sparse - (1.0 - share) * regret(cells)
            }
            DiscreteScore::Bdeu => {
                let prior = self.prior_rows / cells;
                let empty = ln_gamma(prior);
                let term = |n: u32| {
                    let rising = match n {
                        ..STIRLING_FROM => (0..n).map(|i| prior + f64::from(i)).product::<f64>().ln(),
                        _ => stirling(prior + f64::from(n)) - empty,
                    };
                    (rising * FIXED_POINT) as i64
                };
                let sum: i64 = counts.filter(|&n| n > 0).map(term).sum();
                sum as f64 / FIXED_POINT + ln_gamma(self.prior_rows) - ln_gamma(self.prior_rows + rows)
            }
        }
    }
}

/// ln Γ(x) to within 1e-9, from [`STIRLING_FROM`] on. It takes one logarithm and one division, the library's a dozen.
fn stirling(x: f64) -> f64 {
    let (inverse, square) = (x.recip(), x.recip().powi(2));
    (x - 0.5) * x.ln() - x
        + LN_SQRT_2PI
        + inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0)))
}

/// The cost of saying which cells are occupied.
fn ln_choose(cells: f64, occupied: f64) -> f64 {
    match cells {
        _ if cells == occupied => 0.0,
        ..=170.0 => ln_binomial(cells as u64, occupied as u64),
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
        self.counter.with_counts(set, |counts| self.evidence(self.cells(set), counts.iter().copied()))
    }

    /// One pass over the rows counts every candidate, and the tables without the child are margins.
    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Option<Vec<f64>> {
        let counts = self.counter.cross_tabulate(&[parents, &[child]].concat(), candidates)?;
        let (levels, contexts) = (self.counter.levels(), self.cells(parents));
        let width: usize = candidates.iter().map(|&v| levels[v]).sum();
        let margin = sum_out(&counts, levels[child], width);
        let mut columns = 0..0;
        let grown = |&candidate: &usize| {
            columns = columns.end..columns.end + levels[candidate];
            let evidence = |table: &[u32], rows: f64| {
                let counts = table.chunks(width).flat_map(|row| &row[columns.clone()]);
                self.evidence(rows * levels[candidate] as f64, counts.copied())
            };
            evidence(&counts, contexts * levels[child] as f64) - evidence(&margin, contexts)
        };
        Some(candidates.iter().map(grown).collect())
    }

    fn augmented(&self) -> Option<Augmented<'_>> {
        let rows = (self.rows() <= MOST_AUGMENTED_ROWS).then(|| self.counter.to_rows())??;
        Some(Augmented::new(Multinomial { prior_rows: self.prior_rows, ..Multinomial::new(rows, self.kind) }))
    }

    fn second_opinion<'a>(&self) -> Option<Arc<dyn SetScore + 'a>>
    where
        Self: 'a,
    {
        self.second().map(|second| Arc::new(second) as _)
    }

    fn fit(&self, set: &[usize]) -> Fit {
        let (log_likelihood, occupied) =
            self.counter.with_counts(set, |counts| self.likelihood(self.rows(), counts.iter().copied()));
        Fit { log_likelihood, parameters: occupied - 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::counting::CodedRows;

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
    fn counting_all_candidates_at_once_equals_scoring_each_set() {
        let levels = [2, 3, 4, 2, 5, 3, 20, 2];
        let column =
            |v: usize| (0..9000usize).map(|row| (row.pow(2) % (101 + v) / 7 % levels[v]) as u16).collect();
        let score = Multinomial::new(
            CodedRows::new((0..8).map(|v| (column(v), levels[v])).collect()),
            Default::default(),
        );
        let f = |members: &[&[usize]]| score.log_evidence(&members.concat());
        for (parents, candidates) in [(&[][..], &[0, 4, 7][..]), (&[2, 0], &[7, 5]), (&[3, 2, 4, 5], &[0, 6])]
        {
            let expected = candidates.iter().map(|&c| f(&[parents, &[c, 1]]) - f(&[parents, &[c]]));
            assert_eq!(score.with_each(1, parents, candidates), Some(expected.collect()));
        }
    }

    #[test]
    fn bdeu_is_the_product_of_its_predictions() {
        let (a, b): (Vec<u16>, Vec<u16>) = (0..60u16).map(|row| (row * row % 3, row % 7 % 2)).unzip();
        let predicted = |prior_rows: f64| {
            let (mut seen, mut total) = ([[0.0; 2]; 3], 0.0);
            for (row, (&x, &y)) in a.iter().zip(&b).enumerate() {
                let count: &mut f64 = &mut seen[usize::from(x)][usize::from(y)];
                total += ((*count + prior_rows / 6.0) / (row as f64 + prior_rows)).ln();
                *count += 1.0;
            }
            total
        };
        let score = |kind| Multinomial::new(CodedRows::new(vec![((&a).into(), 3), ((&b).into(), 2)]), kind);
        assert!((score(DiscreteScore::Bdeu).log_evidence(&[0, 1]) - predicted(1.0)).abs() < 1e-5);
        let second = score(DiscreteScore::Pooled).second_opinion().unwrap();
        assert!((second.log_evidence(&[0, 1]) - predicted(tuning::PRIOR_ROWS)).abs() < 1e-5);
        assert!(
            (second.augmented().unwrap().score().log_evidence(&[0, 1]) - predicted(tuning::PRIOR_ROWS)).abs()
                < 1e-5
        );
        assert!(score(DiscreteScore::SparseQnml).second_opinion().is_none());
    }
}
