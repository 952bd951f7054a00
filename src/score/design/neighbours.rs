//! Which columns bear on each other, as a guide to where a closer look is worth its time.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::progress::Steps;
use crate::score::encoded::{Encoded, spans};
use crate::score::moments::Moments;
use crate::score::scatter::Scatter;
use crate::stats::lanes;
use crate::stats::products::cross_products;
use crate::tuning;

/// The columns that share one product of matrices.
pub const PANEL: usize = 64;

pub struct Neighbours {
    /// For each column the most correlated others, the strongest first.
    pub associated: Vec<Vec<usize>>,
    /// Those of them that a forward regression takes up.
    pub chosen: Vec<Vec<usize>>,
}

impl Neighbours {
    pub fn of(columns: &[Encoded], steps: &Steps) -> Self {
        let spans = spans(&columns.iter().map(Encoded::width).collect_vec());
        let units = unit_columns(columns.par_iter().flat_map_iter(Encoded::coordinates), columns[0].rows());
        let rows = units.nrows();
        // The columns' own regressions overlap, so a narrow table does better to sum all its products once.
        let is_narrow = units.ncols() <= (tuning::ASSOCIATED + 1).pow(2);
        let whole = is_narrow.then(|| Scatter::of(columns));
        let scatter = |local: &[usize]| match &whole {
            Some(whole) => whole.among(local),
            None => Scatter::of(&local.iter().map(|&u| &columns[u]).collect_vec()),
        };
        let of_panel = |panel: Vec<usize>| {
            if steps.should_stop() {
                return vec![Default::default(); panel.len()];
            }
            let first = spans[panel[0]].start;
            let own = &units.as_slice()[first * rows..spans[panel[panel.len() - 1]].end * rows];
            let correlations = cross_products(units.as_slice(), own, rows);
            let of_column = |&v: &usize| {
                let excess = |u: usize| {
                    let own = spans[v].start - first..spans[v].end - first;
                    let block = correlations.view_range(spans[u].clone(), own);
                    (rows as f32 * block.norm_squared() - block.len() as f32, u)
                };
                let others = (0..columns.len()).filter(|&u| u != v).map(excess);
                let strongest = others.k_largest_relaxed_by(tuning::ASSOCIATED, |a, b| a.0.total_cmp(&b.0));
                let associated = strongest.map(|entry| entry.1).collect_vec();
                let local = [&[v], &associated[..]].concat();
                let chosen = if steps.proceed() { forward(&local, &scatter(&local)) } else { Vec::new() };
                (associated, chosen)
            };
            panel.par_iter().map(of_column).collect::<Vec<_>>()
        };
        let (associated, chosen) =
            (0..columns.len()).into_par_iter().chunks(PANEL).flat_map(of_panel).unzip();
        Self { associated, chosen }
    }
}

/// For the first of the `local` columns, takes up the best of the others while it is worth a parameter, by the
/// Bayesian information criterion.
fn forward(local: &[usize], scatter: &Scatter) -> Vec<usize> {
    let moments = Moments::new(scatter);
    let (mut fit, mut chosen) = (moments.regression(0, []), Vec::new());
    while chosen.len() < tuning::MOST_NEIGHBOURS {
        let gain = |at: usize| {
            let freedom = (moments.span(0).len() * moments.span(at).len()) as f64;
            (moments.rows * fit.gain(moments.span(at)) - freedom, at)
        };
        let best =
            (1..local.len()).filter(|at| !chosen.contains(at)).map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, at)) = best.filter(|best| best.0 > moments.rows.ln() / 2.0 + 2.0) else { break };
        fit.extend(moments.span(at));
        chosen.push(at);
    }
    chosen.into_iter().map(|at| local[at]).collect()
}

/// The columns, each [of unit length](to_unit), so that their products are correlations.
pub fn unit_columns(columns: impl ParallelIterator<Item = Vec<f32>>, rows: usize) -> DMatrix<f32> {
    let cells = columns.map(to_unit).collect::<Vec<_>>().concat();
    DMatrix::from_vec(rows, cells.len() / rows.max(1), cells)
}

/// Centres the values and scales them to a length of 1. NaN, and a constant, become 0.
pub fn to_unit(mut values: Vec<f32>) -> Vec<f32> {
    let mean = lanes::observed_mean(&values, |x| x).1 as f32;
    let centred = lanes::map(&values, |x| if x.is_nan() { 0.0 } else { x - mean });
    let unit = lanes::dot(&centred, &centred).sqrt().max(1e-6).recip();
    lanes::update(&mut values, &centred, |_, x| x * unit);
    values
}
