//! Categories that turn out to have an order.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::scale::graded;
use crate::data::MISSING;
use crate::score::encoded::Encoded;
use crate::score::moments::Moments;
use crate::score::ranks::ranked;
use crate::tuning;

/// With more distinct values than this, a column keeps 98% of a continuum, and is not worth correcting.
pub const MOST_GRADES: usize = 12;

/// For each column of categories that are grades, their normal scores. The labels play no part.
pub fn find_grades(columns: &[Encoded], neighbours: &[Vec<usize>]) -> Vec<Option<Vec<i16>>> {
    let order = |v: usize| {
        let Encoded::Discrete { codes, levels: levels @ 3..=MOST_GRADES } = &columns[v] else { return None };
        let local = [&v].into_iter().chain(&neighbours[v]).map(|&u| &columns[u]).collect_vec();
        let scores = ordered_scores(codes, *levels, &Moments::of_complete(&local))?;
        Some((graded(codes, &scores), scores))
    };
    let ordered: Vec<_> = (0..columns.len()).into_par_iter().map(order).collect();
    // Two graded columns are related by more than a line, so the neighbours count as grades too.
    let confirm = |v: usize| {
        let (column, scores) = ordered[v].as_ref()?;
        let around = neighbours[v].iter().map(|&u| ordered[u].as_ref().map_or(&columns[u], |found| &found.0));
        let local = [column, &columns[v]].into_iter().chain(around).collect_vec();
        let moments = Moments::of_complete(&local);
        let [kept, all] =
            [0, 1].map(|own| moments.rows * moments.regression(own, 2..local.len()).information());
        let freedom = (scores.len() - 2) * (moments.means.len() - scores.len());
        (kept > 0.0 && all - kept < freedom as f64 + tuning::DISORDER * kept).then(|| scores.clone())
    };
    (0..columns.len()).into_par_iter().map(confirm).collect()
}

/// Orders the levels by the combination of their indicators that the neighbours predict best.
fn ordered_scores(codes: &[u16], levels: usize, moments: &Moments) -> Option<Vec<i16>> {
    let own = moments.correlation.view((0, 0), (levels - 1, levels - 1)).into_owned();
    let whitener = own.cholesky()?.l().try_inverse()?;
    let explained: DMatrix<f64> = moments.regression(0, 1..moments.spans.len()).explained();
    let eigen = (&whitener * explained * whitener.transpose()).symmetric_eigen();
    let weights = whitener.tr_mul(&eigen.eigenvectors.column(eigen.eigenvalues.imax()));
    let sign = weights[levels - 2].signum();
    let place =
        |code: usize| if code == 0 { 0.0 } else { sign * weights[code - 1] / moments.spreads[code - 1] };
    // Each level comes once more, so that one which the sample lacks has a score too.
    let observed = codes.iter().filter(|&&code| code != MISSING).map(|&code| usize::from(code));
    let mut scores = ranked(&(0..levels).chain(observed).map(place).collect_vec());
    scores.truncate(levels);
    Some(scores)
}
