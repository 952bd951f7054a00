//! The linear model with the graph, the strengths and the residuals of some fitted mechanisms.
//!
//! Each variable is rebuilt as a weighted sum of its rebuilt parents and of its own residual. A straight mechanism
//! keeps its weights, so a table without curves comes back as it was. The residuals keep their covariances, and with
//! them whatever the DAG left out: hidden causes, and edges too weak for it.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::spread::Stretch;
use super::{Mechanism, Mechanisms};
use crate::score::gaussian::Gaussian;
use crate::score::set::{Set, sorted};
use crate::tuning;

/// A close fit says nothing unless there are so many rows for each of its parameters.
const ROWS_EACH: f64 = 10.0;

/// A weighted sum of coordinates.
type Sum = Vec<(usize, f64)>;
/// One coordinate of a variable, with its mechanism.
type Equation<'a> = (&'a Fitted, &'a Mechanism<'a>, usize);

/// What was fitted for one variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fitted {
    pub parents: Set,
    /// The variables of each term: one for a curve or a jump, two for a product.
    pub terms: Vec<Set>,
    pub is_function: bool,
    /// Whether its cells are a product or a ratio of its parents' cells, to the last digit.
    pub is_computed: bool,
    stretches: Vec<Stretch>,
}

impl Fitted {
    /// The parents that act on its spread alone.
    pub fn spreads(&self) -> impl Iterator<Item = &usize> {
        self.stretches.iter().map(|stretch| &stretch.parent)
    }

    fn is_curved_function(&self) -> bool {
        self.is_function && !self.terms.is_empty()
    }
}

impl Mechanisms<'_> {
    /// The score of the straightened DAG, whose `order` has causes before effects, and each variable's mechanism.
    /// The `doubt` says how much a family's misfit takes off the evidence about its residual.
    pub fn linearise(&self, parents: &[Set], order: &[usize], doubt: f64) -> (Gaussian, Vec<Fitted>) {
        let (fitted, mechanisms): (Vec<_>, Vec<_>) = self.settled(parents).into_iter().unzip();
        let each = izip!(&fitted, &mechanisms)
            .flat_map(|(fitted, own)| own.fit.response().map(move |at| (fitted, own, at)));
        let equations = each.collect_vec();
        let straightened: Vec<_> =
            equations.par_iter().map(|&(_, own, at)| self.straightened(own, at)).collect();
        let (residuals, mut weights, bent): (Vec<Sum>, Vec<Sum>, Vec<f64>) =
            straightened.into_iter().multiunzip();

        let sum = |matrix: &DMatrix<f64>, of: &Sum| {
            of.iter()
                .fold(DVector::zeros(matrix.nrows()), |sum, &(at, weight)| sum + matrix.column(at) * weight)
        };
        let sums = |matrix: &DMatrix<f64>| {
            DMatrix::from_columns(&residuals.par_iter().map(|of| sum(matrix, of)).collect::<Vec<_>>())
        };
        let mut covariance = sums(&sums(&self.moments.correlation).transpose());
        self.discount(&equations, &mut weights, &mut covariance, doubt);
        for (at, (own, ..)) in equations.iter().enumerate() {
            if own.is_computed {
                weights[at] = self.formula_weights(&own.parents);
                covariance.fill_row(at, 0.0);
                covariance.fill_column(at, 0.0);
                covariance[(at, at)] = tuning::FORMULA_NOISE;
            } else if own.is_curved_function() {
                covariance[(at, at)] = covariance[(at, at)].max(tuning::BENDS_AS_NOISE * bent[at]);
            }
        }
        for _side in 0..2 {
            for at in order.iter().flat_map(|&v| self.moments.span(v)) {
                let inherited = sum(&covariance, &weights[at]);
                covariance.column_mut(at).axpy(1.0, &inherited, 1.0);
            }
            covariance.transpose_mut();
        }
        let widths = mechanisms.iter().map(|own| own.fit.response().len()).collect_vec();
        (Gaussian::whitened(covariance, &widths, self.moments.rows as usize), fitted)
    }

    /// Takes each weight and each covariance of residuals down to its evidence, and weighs the parents of spreads.
    fn discount(
        &self,
        equations: &[Equation],
        weights: &mut [Sum],
        covariance: &mut DMatrix<f64>,
        doubt: f64,
    ) {
        let fits = equations.iter().map(|&(_, own, at)| (&own.fit, at)).collect_vec();
        let (mut inflations, rows) = (self.inflations(&fits), self.moments.rows);
        let misfit = |&(fitted, own, at): &Equation| {
            let v = self.moments.spans.partition_point(|span| span.end <= at);
            // A tied response never fits a mean, and its link may be any.
            let is_judged = doubt > 0.0 && !fitted.is_function && self.rows.has_density(v, &own.fit);
            if is_judged { (doubt * rows * self.misfit(own, &fitted.parents, at)) as f32 } else { 0.0 }
        };
        let misfits: Vec<f32> = equations.par_iter().map(misfit).collect();
        inflations += DMatrix::from_fn(fits.len(), fits.len(), |i, j| misfits[i].max(misfits[j]));
        for (&(fitted, _, at), weights) in izip!(equations, weights) {
            let noise = covariance[(at, at)];
            for (line, weight) in weights {
                // What the other parents leave of this one is about its own residual.
                let gain = rows / 2.0 * (weight.powi(2) * covariance[(*line, *line)] / noise).ln_1p();
                let stretch =
                    fitted.stretches.iter().find(|own| self.moments.span(own.parent).start == *line);
                let shrunk = || *weight * self.tails.shrinkage(gain, at, *line, inflations[(at, *line)]);
                *weight = stretch.map_or_else(shrunk, |stretch| stretch.weight(noise));
            }
        }
        let pairs = (0..equations.len()).array_combinations();
        for [i, j] in pairs.filter(|&[i, j]| !equations[i].1.fit.response().contains(&j)) {
            // What is left of two curved functions is the error of their curves, and may well be the same error.
            let is_error = [i, j].iter().all(|&at| equations[at].0.is_curved_function());
            let gain = rows / 2.0 * covariance[(i, j)].powi(2) / (covariance[(i, i)] * covariance[(j, j)]);
            covariance[(i, j)] *=
                if is_error { 0.0 } else { self.tails.shrinkage(gain, i, j, inflations[(i, j)]) };
            covariance[(j, i)] = covariance[(i, j)];
        }
    }

    /// A computed column depends on its arguments alone, whatever the formula. So it gets weights that cannot cancel.
    fn formula_weights(&self, arguments: &[usize]) -> Sum {
        let lines = arguments.iter().map(|&v| self.moments.span(v).start).collect_vec();
        let weight = ((1.0 - tuning::FORMULA_NOISE) / lines.len() as f64).sqrt();
        lines
            .iter()
            .map(|&line| (line, weight.copysign(self.moments.correlation[(line, lines[0])])))
            .collect()
    }

    /// The parents and the terms of a mechanism.
    pub(super) fn described(&self, parents: Set, own: &Mechanism) -> Fitted {
        let terms = own.terms.iter().map(|&(at, _)| self.term(at).variables().collect());
        Fitted { parents, terms: terms.sorted().dedup().collect(), ..Fitted::default() }
    }

    /// Each variable's mechanism. A curved function does not keep another as a parent just to mend its curves.
    fn settled(&self, parents: &[Set]) -> Vec<(Fitted, Mechanism<'_>)> {
        let describe = |v: usize, parents: Set| {
            let own = self.fit(v, &parents);
            let left = (-2.0 * own.fit.information() / own.fit.response().len() as f64).exp();
            let is_function = left < tuning::FUNCTION
                && !self.design.has_continuum(v)
                && self.moments.rows >= ROWS_EACH * own.fit.predictors().len() as f64;
            let stretches = self.stretches(v, &parents, &own).0;
            let is_computed = !parents.is_empty() && parents[..] == self.design.formulas[v];
            (
                Fitted {
                    is_function: is_function || is_computed,
                    is_computed,
                    stretches,
                    ..self.described(parents, &own)
                },
                own,
            )
        };
        let first: Vec<_> = (0..parents.len())
            .into_par_iter()
            .map(|v| describe(v, sorted(parents[v].iter().copied())))
            .collect();
        let before = first.iter().map(|(own, _)| own.clone()).collect_vec();
        let settle = |(v, own): (usize, (Fitted, _))| {
            let (parents, is_function) = (&own.0.parents, |u: &usize| before[*u].is_curved_function());
            let plain: Set = parents.iter().copied().filter(|u| !is_function(u)).collect();
            // Two functions of the same arguments are each a function of the other and of all but one of those.
            let twins = parents.iter().filter(|u| is_function(u)).map(|&u| &before[u].parents);
            let shared = twins.filter(|theirs| theirs.iter().any(|u| plain.contains(u))).flatten();
            let shared = sorted(plain.iter().chain(shared).copied().unique());
            let tried =
                [plain, shared].into_iter().filter(|other| other != parents && other.len() <= parents.len());
            let mut plainer = tried.filter(|_| !own.0.is_computed).map(|arguments| describe(v, arguments));
            plainer.find(|plainer| plainer.0.is_curved_function()).unwrap_or(own)
        };
        first.into_iter().enumerate().map(settle).collect()
    }

    /// The residual of the response's coordinate `at`, its weights on its parents' lines, and the variance of its bends.
    pub(super) fn straightened(&self, own: &Mechanism, at: usize) -> (Sum, Sum, f64) {
        let (fit, correlation) = (&own.fit, &self.moments.correlation);
        let all = izip!(fit.predictors().iter().copied(), fit.coefficients(at - fit.response().start))
            .collect_vec();
        let residual =
            [(at, 1.0)].into_iter().chain(all.iter().map(|&(x, weight)| (x, -weight))).collect_vec();
        let covariance = |a: &[(usize, f64)], b: &[(usize, f64)]| {
            a.iter().cartesian_product(b).map(|(&(i, x), &(j, y))| x * y * correlation[(i, j)]).sum::<f64>()
        };
        let (lines, mut rest) = all.split_at(all.len() - own.terms.iter().map(|term| term.1).sum::<usize>());
        let mut weights = lines.to_vec();
        // For each line, the variance of its variable's bends, and the way that the strongest of them leans.
        let mut bends = vec![(0.0f64, 0.0f64); lines.len()];
        // Terms of the same variables may largely cancel, so they are taken together.
        let parts = own.terms.iter().map(|&(term, count)| {
            (self.term(term).variables().collect::<Set>(), rest.split_off(..count).unwrap_or_default())
        });
        for (variables, parts) in parts.into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            let mut curve = parts.concat();
            let (count, spans) = (curve.len(), variables.iter().map(|&v| self.moments.span(v)).collect_vec());
            let sources = spans.iter().cloned().flatten().collect_vec();
            let block = correlation.select_rows(&sources).select_columns(&sources);
            let shared = DVector::from_fn(sources.len(), |i, _| covariance(&[(sources[i], 1.0)], &curve));
            let slopes = crate::stats::regression::precision(block, 1e-9)
                .map_or(&shared * 0.0, |inverse| inverse * &shared);
            let place = |coordinate: usize| lines.iter().position(|line| line.0 == coordinate).unwrap_or(0);
            for (&source, slope) in izip!(&sources, &slopes) {
                weights[place(source)].1 += slope;
                curve.push((source, -slope));
            }
            let leans = curve[..count].iter().map(|&(x, _)| covariance(&[(x, 1.0)], &curve));
            let lean = leans.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
            for span in &spans {
                let bend = &mut bends[place(span.start)];
                let variance = covariance(&curve, &curve) / spans.len() as f64;
                *bend = (bend.0 + variance, if variance > bend.0 { lean } else { bend.1 });
            }
        }
        let bent = bends.iter().map(|bend| bend.0).sum();
        for ((_, weight), (variance, lean)) in izip!(&mut weights, bends) {
            let least = variance.sqrt();
            // The sign of a slope that is only noise would differ between families whose paths should cancel.
            if weight.abs() < least {
                *weight = least.copysign(if weight.abs() > least / 2.0 { *weight } else { lean });
            }
        }
        (residual, weights, bent)
    }
}
