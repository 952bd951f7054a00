//! Two columns that no row has both of. The rows leave their correlation open, and missing cells are drawn as if
//! they had no edge. If they do have one, each then needs an edge to the other's neighbours. That shows, since one
//! value of the open correlation makes several such edges vanish at once.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::Design;
use crate::score::gaussian::Gaussian;
use crate::score::set::SetScore;
use crate::stats::regression::precision;

/// Of each column's likeliest neighbours, so many are looked at.
const NEIGHBOURS: usize = 4;
/// The correlations that are tried, on either side of 0.
const STEPS: i32 = 200;

impl Design {
    /// Gives each such pair the correlation that saves an edge, if there is one.
    pub fn with_unmet_pairs(&self, mut score: Gaussian) -> Gaussian {
        let near = |v: usize| self.candidates[v].iter().copied().take(NEIGHBOURS);
        let is_gappy =
            self.sample.iter().map(|column| column.width() == 1 && column.has_missing()).collect_vec();
        for a in (0..is_gappy.len()).filter(|&a| is_gappy[a]) {
            let others = near(a).flat_map(near).filter(|&b| a < b && is_gappy[b]).duplicates();
            for b in others.filter(|&b| !self.sample[a].meets(&self.sample[b])) {
                let members = [a, b].into_iter().chain(near(a)).chain(near(b)).unique().collect_vec();
                let lines = score.coordinates_of(&members);
                if let Some(correlation) = sparsest(score.block(&lines), score.rows() as f64) {
                    score.try_correlation(lines[0], lines[1], correlation);
                }
            }
        }
        score
    }
}

/// The correlation of the first two coordinates that joins them, and parts at least two other pairs.
fn sparsest(mut block: DMatrix<f64>, rows: f64) -> Option<f64> {
    let (drawn, size) = (block[(0, 1)], block.nrows());
    // Each pair's evidence for an edge, as a share of what makes it plain. Half the rows at most have either column.
    let mut edges = |correlation: f64| {
        (block[(0, 1)], block[(1, 0)]) = (correlation, correlation);
        let inverse = precision(block.clone(), 1e-6)?;
        let edge = |[i, j]: [usize; 2]| {
            // Given the rest, two causes of one effect are dependent too. So smaller sets are tried as well.
            let given_rest = inverse[(i, j)].powi(2) / (inverse[(i, i)] * inverse[(j, j)]);
            let given = |k: usize| {
                let (x, y) = (block[(i, k)], block[(j, k)]);
                (block[(i, j)] - x * y).powi(2) / ((1.0 - x * x) * (1.0 - y * y))
            };
            let given_one = (0..size).filter(|&k| k != i && k != j).map(given);
            let least = given_one.fold(given_rest.min(block[(i, j)].powi(2)), f64::min);
            (rows / 4.0 * least / rows.ln()).min(1.0)
        };
        Some(1.0 + (0..size).array_combinations().skip(1).map(edge).sum::<f64>())
    };
    let before = edges(drawn)? - 1.0;
    let tried = (1 - STEPS..STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let (after, best) = tried.filter_map(|x| Some((edges(x)?, x))).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (after < before - 0.5).then_some(best)
}
