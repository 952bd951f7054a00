//! Grades that turn out to be cut from a hidden continuum.
//!
//! If a column acts through such a continuum, holding its grade fixed leaves its neighbours dependent, and the
//! polychoric correlations mend that. If it acts through its recorded value, they spoil it. So the right reading
//! is that in which columns need the fewest others to predict them.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::grades::MOST_GRADES;
use crate::score::encoded::Encoded;
use crate::score::moments::Moments;
use crate::stats::polychoric::Hermite;
use crate::stats::regression::Regression;
use crate::tuning;

/// A column is regressed on so many others, with itself counted.
const MEMBERS: usize = 13;

/// One column's regression on those around it.
struct Local {
    members: Vec<usize>,
    moments: Moments,
}

impl Local {
    /// The evidence for its predictors, each counted up to [`tuning::PLAIN_DEPENDENCE`], if the `chosen` columns are continua.
    fn needs(&self, chosen: &[Option<&Hermite>]) -> f64 {
        let (size, uncut) = (self.members.len(), Hermite::uncut());
        let cut = |at: usize| chosen[self.members[at]].unwrap_or(&uncut);
        let mut latent = DMatrix::from_fn(size, size, |i, j| match i > j {
            true => cut(i).polychoric(cut(j), self.moments.correlation[(i, j)]),
            false => 1.0,
        });
        latent.fill_upper_triangle_with_lower_triangle();
        let Some(fit) = Regression::new(&latent, (0..size).collect(), 1e-6) else {
            return tuning::PLAIN_DEPENDENCE * size as f64;
        };
        // A continuum is known less well than its grades are, and so are those that are held fixed.
        let rows = |at: usize| self.moments.rows * (cut(0).reliability() * cut(at).reliability()).powf(1.5);
        (1..size).map(|at| (rows(at) / 2.0 * fit.strength(at)).min(tuning::PLAIN_DEPENDENCE)).sum()
    }
}

/// Each column that is taken for thresholds on a hidden normal variable, as a function of that.
///
/// One column seldom shows much, so the grades are first decided together. Each column may then go its own way.
pub fn find_continua(
    columns: &[Encoded],
    neighbours: &[Vec<usize>],
    associated: &[Vec<usize>],
) -> Vec<Option<Hermite>> {
    let cuts: Vec<_> = columns.par_iter().map(as_cut).collect();
    let local = |v: usize| {
        let around = [&v].into_iter().chain(&neighbours[v]).chain(&associated[v]).copied().unique();
        let members = around.filter(|&u| columns[u].width() == 1).take(MEMBERS).collect_vec();
        let is_needed = columns[v].width() == 1 && neighbours[v].iter().any(|&u| cuts[u].is_some());
        let own = members.iter().map(|&u| &columns[u]).collect_vec();
        is_needed.then(|| Local { moments: Moments::of_complete(&own), members })
    };
    let locals: Vec<_> = (0..columns.len()).into_par_iter().map(local).collect();
    let needs = |of: &[usize], chosen: &[Option<&Hermite>]| {
        let each = of.par_iter().filter_map(|&v| Some(locals[v].as_ref()?.needs(chosen)));
        each.collect::<Vec<f64>>().into_iter().sum::<f64>()
    };
    let is_number = |v: &usize| matches!(columns[*v], Encoded::Continuous(_));
    let all = (0..columns.len()).collect_vec();
    let (graded, none) =
        (all.iter().map(|v| cuts[*v].as_ref().filter(|_| is_number(v))).collect_vec(), vec![None; all.len()]);
    // Where nothing speaks either way, as among the items of a questionnaire, a table of grades has continua.
    let decisive = tuning::OVERRULING.min(tuning::OVERRULING_EACH * locals.iter().flatten().count() as f64);
    let needed = if 2 * graded.iter().flatten().count() > columns.len() {
        -decisive
    } else {
        tuning::PLAIN_DEPENDENCE
    };
    let mut chosen = if needs(&all, &none) - needs(&all, &graded) > needed { graded } else { none };
    for v in (0..columns.len()).filter(|&v| cuts[v].is_some()) {
        let (old, before) = (chosen[v], needs(&neighbours[v], &chosen));
        chosen[v] = old.xor(cuts[v].as_ref());
        let gain = before - needs(&neighbours[v], &chosen);
        if gain < tuning::OVERRULING {
            chosen[v] = old;
        }
    }
    chosen.into_iter().map(|cut| cut.cloned()).collect()
}

fn as_cut(column: &Encoded) -> Option<Hermite> {
    let mut grades: Vec<(usize, f64)> = Vec::new();
    for row in (0..column.rows()).filter(|&row| column.width() == 1 && !column.is_missing(row)) {
        let cell = column.cell(row).into();
        match grades.iter().position(|grade| grade.1 == cell) {
            Some(at) => grades[at].0 += 1,
            None if grades.len() == MOST_GRADES => return None,
            None => grades.push((1, cell)),
        }
    }
    grades.sort_by(|a, b| a.1.total_cmp(&b.1));
    (grades.len() > 1).then(|| Hermite::of_grades(&grades))
}
