//! A mechanism for each family: an additive regression with the curves and products that pay their toll.
//!
//! Such a score favours one direction of an edge for the shape of its relation, which on real data is weak
//! evidence. So graphs are never weighed by it. It only finds one DAG whose mechanisms fit, and those are then
//! straightened: `linearise` gives the linear model with the same graph, strengths and residuals. In that model
//! the same independences hold, and equivalent graphs tie.

mod linearise;
mod misfit;
mod rare;
mod regimes;
mod shape;
mod spread;

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::Rng;
use rand::seq::index::sample;

use super::cache::{Cache, mix};
use super::design::{Design, Term};
use super::encoded::spans;
use super::family::ParentScore;
use super::gaussian::Gaussian;
use super::moments::Moments;
use super::scatter::Scatter;
use super::set::sorted;
use crate::stats::polychoric::Hermite;
use crate::stats::stepwise::Stepwise;
use crate::tuning;
pub(crate) use linearise::Fitted;
use rare::Tails;
pub(crate) use regimes::FreeMechanisms;
use shape::Rows;

/// The rows on which the shapes of residuals are measured.
const SHAPE_ROWS: usize = 1 << 12;
/// The rows on which the chosen families are checked for uneven spread, times their coordinates.
const CHECKED_CELLS: usize = 1 << 23;
/// The scores that are kept, for each variable.
const CACHED_FAMILIES: usize = 4096;
/// What a computed column gains by each argument: more than any fit could, and less than the user's knowledge.
const ARGUMENT_GAIN: f64 = 1e6;

/// The moments of one complete table with its terms, and the mechanisms that can be fitted to them.
#[derive(Clone)]
pub(crate) struct Mechanisms<'a> {
    design: &'a Design,
    /// Its first spans are the variables'.
    moments: Arc<Moments>,
    /// The coordinates of each of the design's terms.
    term_spans: Vec<Range<usize>>,
    /// For each variable, the terms whose first variable it is.
    terms_from: Vec<Vec<usize>>,
    tails: Arc<Tails>,
    /// For each variable, the rows that its gains count for.
    effective_rows: Vec<f64>,
    /// The rows on which families are compared, and those on which the chosen ones are checked.
    rows: Arc<Rows>,
    more_rows: Arc<Rows>,
    /// The families' scores, shared with the same table's mechanisms on other `rows`, and the key of these.
    cache: Cache,
    rows_key: u64,
}

/// One family's regression.
struct Mechanism<'a> {
    /// On the parents' lines, and then on the terms.
    fit: Stepwise<'a>,
    /// Each term that it uses, and how many of that term's coordinates.
    terms: Vec<(usize, usize)>,
    /// Its log-likelihood over that of no parents, and what its parameters cost.
    gain: f64,
    cost: f64,
}

impl Mechanism<'_> {
    /// What the mechanism would gain, net of the cost, if it were to `grow`. Its fit is left as it was.
    fn trial(&mut self, grow: impl FnOnce(&mut Self)) -> f64 {
        let (net, count) = (self.gain - self.cost, self.fit.predictors().len());
        grow(self);
        self.fit.truncate(count);
        self.gain - self.cost - net
    }
}

impl Design {
    /// Whether the correlations of the scaled columns are all that the score needs, given so many rows.
    pub fn is_linear(&self, rows: usize) -> bool {
        self.terms.is_empty()
            && self.spreads.iter().chain(&self.formulas).all(Vec::is_empty)
            && !self.has_functions
            && !Tails::of(&self.sample, rows as f64).matter()
    }

    /// The score of the scaled columns, without their terms.
    pub fn linear_score(&self, scatter: &Scatter) -> Gaussian {
        if self.continua.iter().all(Option::is_none) && self.terms.is_empty() {
            return scatter.gaussian();
        }
        let (moments, widths) = (self.moments(scatter), &scatter.widths()[..self.scales.len()]);
        let lines = widths.iter().sum();
        Gaussian::whitened(moments.correlation.resize(lines, lines, 0.0), widths, moments.rows as usize)
    }

    /// The moments, with each continuum in place of its grades. Those are known less well, so rows count for less.
    fn moments(&self, scatter: &Scatter) -> Moments {
        let (mut moments, uncut) = (Moments::new(scatter), Hermite::uncut());
        if self.continua.iter().all(Option::is_none) {
            return moments;
        }
        let mut cuts = vec![None; moments.means.len()];
        self.continua.iter().zip(&moments.spans).for_each(|(cut, span)| cuts[span.start] = cut.as_ref());
        let (recorded, size) = (&moments.correlation, cuts.len());
        let mut latent = DMatrix::from_fn(size, size, |i, j| match (cuts[i], cuts[j]) {
            (a, b) if i > j && a.or(b).is_some() => {
                a.unwrap_or(&uncut).polychoric(b.unwrap_or(&uncut), recorded[(i, j)])
            }
            _ => recorded[(i, j)],
        });
        latent.fill_upper_triangle_with_lower_triangle();
        // Pairs that are corrected one by one need not fit together. The correction is then cut back.
        let blends =
            [1.0, 0.9, 0.75, 0.5, 0.25].into_iter().map(|share| &latent * share + recorded * (1.0 - share));
        let is_sound = |blend: &DMatrix<f64>| {
            (blend - recorded * tuning::LEAST_KEPT + DMatrix::identity(size, size) * 1e-9)
                .cholesky()
                .is_some()
        };
        if let Some(blend) = blends.into_iter().find(is_sound) {
            let kept =
                self.continua.iter().map(|cut| cut.as_ref().map_or(1.0, |cut| cut.reliability().powi(4)));
            moments.rows *= kept.sum::<f64>() / self.continua.len() as f64;
            moments.correlation = blend;
        }
        moments
    }
}

impl<'a> Mechanisms<'a> {
    /// `scatter` is that of [`Design::scatter`]. A search needs them [with rows of its own](Self::with_own_rows).
    pub fn new(design: &'a Design, scatter: &Scatter, random: &mut impl Rng) -> Self {
        let this = Self::of_moments(design, design.moments(scatter), CACHED_FAMILIES);
        Self { more_rows: this.sample(CHECKED_CELLS / this.moments.means.len(), random), ..this }
    }

    /// The same with rows on which to compare families. Where two orders fit alike, the luck of the rows should not
    /// settle it the same way in every search.
    pub fn with_own_rows(&self, random: &mut impl Rng) -> Self {
        let rows = self.sample(SHAPE_ROWS.min(self.sampled_rows().div_ceil(2)), random);
        Self { rows, rows_key: random.next_u64(), ..self.clone() }
    }

    fn sampled_rows(&self) -> usize {
        self.design.adjusted.first().unwrap_or(&self.design.sample[0]).rows()
    }

    fn sample(&self, most: usize, random: &mut impl Rng) -> Arc<Rows> {
        let picked = sample(random, self.sampled_rows(), most.min(self.sampled_rows()));
        Rows::new(self.design, &self.moments, &picked.into_iter().sorted_unstable().collect_vec()).into()
    }

    /// These can be fitted, but have no rows by which to judge shapes and spreads.
    fn of_moments(design: &'a Design, moments: Moments, cached_families: usize) -> Self {
        let variables = design.scales.len();
        let lines = moments.spans[variables - 1].end;
        let widths = [lines].into_iter().chain(design.terms.iter().map(|term| term.width(&design.sample)));
        let mut terms_from = vec![Vec::new(); variables];
        for (at, term) in design.terms.iter().enumerate() {
            term.variables().take(1).for_each(|v| terms_from[v].push(at));
        }
        Self {
            design,
            term_spans: spans(&widths.collect_vec()).split_off(1),
            terms_from,
            effective_rows: vec![moments.rows; variables],
            tails: Tails::of(&design.sample, moments.rows).into(),
            rows: Arc::default(),
            more_rows: Arc::default(),
            cache: Cache::new(variables, cached_families),
            rows_key: 0,
            moments: moments.into(),
        }
    }

    /// The mechanism of `child` given its sorted `parents`. Each term gets the degree that suits it best.
    fn fit(&self, child: usize, parents: &[usize]) -> Mechanism<'_> {
        let mut mechanism = self.straight(child, parents);
        self.add_terms(&mut mechanism, child, self.offered(parents).sorted_unstable());
        mechanism
    }

    fn straight(&self, child: usize, parents: &[usize]) -> Mechanism<'_> {
        let mut mechanism =
            Mechanism { fit: self.moments.regression(child, []), terms: Vec::new(), gain: 0.0, cost: 0.0 };
        parents.iter().for_each(|&parent| self.add_line(&mut mechanism, child, parent));
        mechanism
    }

    fn add_line(&self, Mechanism { fit, gain, cost, .. }: &mut Mechanism, child: usize, parent: usize) {
        let span = self.moments.span(parent);
        *cost += (fit.response().len() * span.len()) as f64 * (self.moments.rows / 3.0).ln() / 2.0;
        *gain += self.tails.discounted(
            self.effective_rows[child] * fit.extend(span.clone()),
            fit.response(),
            span,
        );
    }

    /// The terms of these parents alone.
    fn offered(&self, parents: &[usize]) -> impl Iterator<Item = usize> {
        let terms = parents.iter().flat_map(|&v| &self.terms_from[v]).copied();
        terms.filter(|&at| self.term(at).variables().all(|v| parents.contains(&v)))
    }

    /// Adds in turn each of the `offered` terms that pays its toll.
    fn add_terms(&self, mechanism: &mut Mechanism, child: usize, offered: impl Iterator<Item = usize>) {
        let Mechanism { fit, terms, gain, cost } = mechanism;
        let (rows, width) = (self.moments.rows, fit.response().len() as f64);
        for at in offered.filter(|_| !self.design.has_continuum(child)) {
            // A jump pays for its threshold too, so a column that records the side of it takes the credit.
            let threshold = if matches!(self.term(at), Term::Jump(..)) { rows.ln() / 2.0 } else { 0.0 };
            let toll =
                |count: usize| tuning::TERM_TOLL + threshold + tuning::COORDINATE_TOLL * width * count as f64;
            let before = fit.predictors().len();
            let gains = fit.extend_by_steps(self.term_spans[at].clone()).zip(1..);
            let gains = gains
                .map(|(information, count)| (self.effective_rows[child] * information - toll(count), count));
            let best = gains.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0);
            fit.truncate(before + best.map_or(0, |best| best.1));
            if let Some((net, count)) = best {
                *gain += net + toll(count);
                *cost += toll(count);
                terms.push((at, count));
            }
        }
    }

    /// The terms that `child` uses given its sorted `parents`, each at the degree that it uses.
    pub fn terms_of(&self, child: usize, parents: &[usize]) -> Vec<Term> {
        self.fit(child, parents).terms.into_iter().map(|(at, count)| self.term(at).cut_to(count)).collect()
    }

    fn term(&self, at: usize) -> &Term {
        &self.design.terms[at]
    }
}

/// The information from which a column is nearly a function.
fn exact() -> f64 {
    -tuning::FUNCTION.ln() / 2.0
}

impl ParentScore for Mechanisms<'_> {
    fn of_parents(&self, child: usize, parents: &[usize]) -> f64 {
        if !self.design.formulas[child].is_empty() {
            return ARGUMENT_GAIN * parents.len() as f64;
        }
        let needs_rows = parents.iter().any(|v| self.design.spreads[child].contains(v));
        self.remembered(child, parents, if needs_rows { self.rows_key } else { 0 }, Self::evidence)
    }

    /// Most candidates tell nothing. Adding one's line and terms to the parents' own fit shows that at a fraction of
    /// the cost of fitting afresh, which only those that may pay go on to.
    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let (mut fitted, before) = (None, self.of_parents(child, parents));
        let Design { formulas, spreads, factors, .. } = self.design;
        let grown = |&candidate: &usize| {
            let grown = sorted(parents.iter().copied().chain([candidate]));
            let acts_otherwise =
                spreads[child].iter().chain(factors[child].as_flattened()).contains(&candidate);
            if acts_otherwise || !formulas[child].is_empty() {
                return self.of_parents(child, &grown);
            }
            let (own, straight) = fitted.get_or_insert_with(|| {
                let own = self.fit(child, &sorted(parents.iter().copied()));
                let straight = (!own.terms.is_empty()).then(|| self.straight(child, parents));
                (own, straight)
            });
            // A candidate may also pay by taking the place of a term.
            let pays_without_terms = straight.as_mut().is_some_and(|straight| {
                straight.trial(|straight| self.add_line(straight, child, candidate)) > 0.0
            });
            let added = own.trial(|own| {
                self.add_line(own, child, candidate);
                let new = self.offered(&grown).filter(|&at| self.term(at).variables().contains(&candidate));
                self.add_terms(own, child, new.sorted_unstable());
            });
            if added > 0.0 || pays_without_terms { self.of_parents(child, &grown) } else { before + added }
        };
        candidates.iter().map(grown).collect()
    }

    fn worth(&self, child: usize, parents: &[usize]) -> Option<f64> {
        let is_fitted = self.design.formulas[child].is_empty();
        let is_index = |&&v: &&usize| self.design.formulas[v].iter().any(|&u| self.seem_unrelated(v, u));
        let credit = tuning::INDEX_CREDIT * parents.iter().filter(is_index).count() as f64;
        is_fitted.then(|| self.remembered(child, parents, !self.rows_key, Self::best_worth) + credit)
    }
}

impl Mechanisms<'_> {
    /// A `score` of the child and its sorted parents, which nothing else but the `key` may change.
    fn remembered(
        &self,
        child: usize,
        parents: &[usize],
        key: u64,
        score: fn(&Self, usize, &[usize]) -> f64,
    ) -> f64 {
        let family = self.cache.family_key(child, self.cache.set_key(parents.iter().copied()));
        let key = mix(mix(family, self.effective_rows[child].to_bits()), key);
        self.cache.remember(key, || score(self, child, &sorted(parents.iter().copied())))
    }

    fn arrow_price(&self) -> f64 {
        (self.moments.rows / 3.0).ln() / 2.0 - tuning::ARROW_LOG_ODDS
    }

    /// Whether a line on `other` alone would not pay.
    fn seem_unrelated(&self, child: usize, other: usize) -> bool {
        self.moments.rows * self.moments.regression(child, [other]).information() < self.arrow_price()
    }

    fn evidence(&self, child: usize, parents: &[usize]) -> f64 {
        let own = self.fit(child, parents);
        // Each factor of a pure interaction is useless alone, so a search by single steps needs a lure.
        let waits = |&[a, b]: &[usize; 2]| parents.contains(&a) != parents.contains(&b);
        let is_pure = |pair: &&[usize; 2]| pair.iter().all(|&v| self.seem_unrelated(child, v));
        let is_lured =
            self.design.factors[child].iter().filter(|pair| waits(pair)).any(|pair| is_pure(&pair));
        own.gain - own.cost
            + self.stretches(child, parents, &own).1
            + if is_lured { self.moments.span(child).len() as f64 * self.arrow_price() + 0.1 } else { 0.0 }
    }

    fn best_worth(&self, child: usize, parents: &[usize]) -> f64 {
        let bent = self.fit(child, parents);
        // A yes/no outcome or a count bends by its link, as in logistic regression. Its information allows for
        // any link, so it need not pay for curves as well. A threshold without noise is no link.
        let has_link = !bent.terms.is_empty()
            && bent.fit.information() < exact()
            && !self.rows.has_density(child, &bent.fit);
        let straight = has_link.then(|| self.straight(child, parents));
        [bent].iter().chain(&straight).map(|own| self.worth_of(child, parents, own)).fold(f64::MIN, f64::max)
    }

    fn worth_of(&self, child: usize, parents: &[usize], mechanism: &Mechanism) -> f64 {
        let is_seen = !parents.iter().chain([&child]).any(|&v| self.design.has_continuum(v));
        let seen = is_seen.then(|| self.rows.information(child, parents, mechanism, self)).flatten();
        let mut information = seen.unwrap_or_else(|| mechanism.fit.information());
        // What curves leave of a function is mostly their own error, which says nothing about the order.
        let exact = exact();
        if information > exact && !mechanism.terms.is_empty() {
            let shared =
                |at: usize| self.moments.regression(parents[at], parents[..at].iter().copied()).information();
            let shared = (1..parents.len()).map(shared).sum::<f64>().min(1.0);
            information = exact - tuning::SHARING_TOLL * shared * (information - exact).min(1.0);
        }
        tuning::FIT_WEIGHT * (SHAPE_ROWS as f64).min(self.moments.rows) * information - mechanism.cost
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_xoshiro::SplitMix64;

    use super::*;
    use crate::data::{Values, Variable};
    use crate::progress::Watch;
    use crate::score::design::{Roles, RowSample};

    #[test]
    fn adding_each_candidate_finds_those_that_pay_in_a_fresh_fit() {
        let random = &mut SplitMix64::seed_from_u64(1);
        let row = |_| {
            let [a, b, c, d, e, f]: [f64; 6] = std::array::from_fn(|_| random.sample(StandardNormal));
            let bent = a * a + d;
            [a, b, c, bent, b * c + a + e, bent.tanh() + f]
        };
        let rows = (0..2000).map(row).collect_vec();
        let values =
            (0..6).map(|v| Values::Continuous(rows.iter().map(|row| row[v]).collect())).collect_vec();
        let variables = ["a", "b", "c", "d", "e", "f"].map(Variable::continuous);
        let sample = RowSample::of(&values.iter().collect_vec());
        let design = Design::choose(&sample, &variables, &Roles::default(), &Watch::new(None), |_, _| false);
        assert!(!design.terms.is_empty());
        let score = Mechanisms::new(&design, &design.scatter(&design.sample), random).with_own_rows(random);
        for (child, parents) in (0..6).cartesian_product((0..6).powerset()) {
            if parents.contains(&child) {
                continue;
            }
            let others = (0..6).filter(|v| *v != child && !parents.contains(v)).collect_vec();
            let before = score.of_parents(child, &parents);
            for (&other, found) in others.iter().zip(score.with_each(child, &parents, &others)) {
                let fresh = score.of_parents(child, &[&parents[..], &[other]].concat());
                // The order in which terms are offered may cost a few nats, so a slight gain can be missed.
                let is_passed_over = found <= before && fresh < before + 3.0;
                assert!(found == fresh || is_passed_over, "{other} to {child} given {parents:?}");
            }
        }
    }
}
