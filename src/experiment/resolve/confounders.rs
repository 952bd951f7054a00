//! Confounders: given its parents, does a variable behave differently when the other one is left free?
//!
//! Without an arrow between them, a hidden cause makes `a` and `b` dependent. With `a -> b`, it makes seeing
//! `a` differ from setting it.

use itertools::Itertools;
use rayon::prelude::*;

use super::bench::{Bench, ENOUGH_ROWS, Indirect, Reading};
use crate::data::counting::cells;
use crate::experiment::graph::candidate::Envelope;
use crate::experiment::tables::samples::Regime;
use crate::experiment::tables::strata::{Dependence, Rows, dependence};
use crate::experiment::{Candidate, EdgeKind, Status};
use crate::progress::Stage;

/// The share of a test's error that goes to its finer version, which also looks at the parents of `a`.
const FINE_SHARE: f64 = 0.2;

impl Bench<'_> {
    /// What the data say about each confounder, if the kept edges include the true ones.
    pub(crate) fn read_confounders(&self, candidates: &[Candidate<usize>]) -> Vec<(usize, Reading)> {
        let nodes = self.samples.sizes.len();
        let envelope = Envelope::new(nodes, candidates, Candidate::is_kept);
        let hopeful = Envelope::new(nodes, candidates, |f| {
            f.is_kept() && (f.kind == EdgeKind::Arrow || f.status == Status::Found)
        });
        let read = |(at, candidate): (usize, &Candidate<usize>)| {
            let (a, b) = (candidate.a, candidate.b);
            let parents = envelope.for_confounder(a, b);
            let both_free = |regime: &Regime| !regime.targets[a] && !regime.targets[b];
            let has = |wanted: &dyn Fn(&Regime) -> bool| Rows::of(self.samples, wanted).len() >= ENOUGH_ROWS;
            let decisive = self.confounding(a, b, &envelope);
            // Rows that happen to bear on the pair may show a confounder, but only its own experiment clears it.
            let is_enough =
                decisive.is_some() && has(&|regime| both_free(regime) && regime.sets_all(&parents));
            let baselines = envelope.arrows_between(a, b).map(|(_, v)| envelope.parents[v].clone());
            let mut indirect = None;
            if !is_enough && self.is_beyond_reach(candidate, &baselines.chain([parents]).collect_vec()) {
                let was_tried = |(u, v): (usize, usize)| {
                    !self.feasible.allows(&[u]) || has(&|r| r.targets[u] && !r.targets[v])
                };
                let is_hopeless = has(&both_free) && envelope.arrows_between(a, b).all(was_tried);
                indirect = self
                    .confounding(a, b, &hopeful)
                    .map(Indirect::Made)
                    .or(is_hopeless.then_some(Indirect::Hopeless));
            }
            (at, Reading { decisive, is_enough, indirect })
        };
        let steps = self.watch.begin(Stage::Judging, candidates.len());
        candidates
            .par_iter()
            .enumerate()
            .filter(|(_, candidate)| steps.proceed() && candidate.kind == EdgeKind::Confounder)
            .map(read)
            .collect()
    }

    /// The test of one pair, from whichever end more rows allow. `None` if too few do.
    fn confounding(&self, a: usize, b: usize, envelope: &Envelope) -> Option<Dependence> {
        // An end whose parents are all open is not worth the search.
        if [a, b].iter().any(|&v| cells(&self.samples.sizes, &envelope.parents[v]) > self.samples.rows()) {
            return None;
        }
        let views = [(a, b), (b, a)].map(|(a, b)| (a, b, self.undisturbed(a, b, envelope)));
        let (a, b, rows) = views
            .into_iter()
            .max_by_key(|(_, b, rows)| (rows.len(), usize::MAX - envelope.parents[*b].len()))?;
        let (given, sizes) = (&envelope.parents[b], &self.samples.sizes);
        let has_arrow = given.contains(&a);
        let set: usize =
            rows.regimes.iter().filter(|regime| regime.targets[a]).map(|regime| regime.rows).sum();
        let smaller = if has_arrow { set.min(rows.len() - set) } else { rows.len() };
        if smaller < ENOUGH_ROWS || cells(sizes, given) > smaller / 5 {
            return None;
        }
        let (outcome, strata) = (rows.level(b), rows.values(given.iter().copied()));
        let groups = if has_arrow { rows.label(|regime| regime.targets[a]) } else { rows.level(a) };
        let coarse = dependence(&outcome, &groups, &strata);
        // A hidden cause may push `a` one way or the other depending on its parents, and so cancel out above.
        let extra = envelope.parents[a].iter().copied().filter(|u| !given.contains(u)).collect_vec();
        if extra.is_empty() || cells(sizes, given).saturating_mul(cells(sizes, &extra)) > smaller / 20 {
            return Some(coarse);
        }
        let fine = if has_arrow {
            let where_seen = |&u: &usize| rows.level_or(u, |regime| regime.targets[a].then_some(0));
            dependence(
                &outcome,
                &extra.iter().fold(groups, |groups, u| groups.split(&where_seen(u))),
                &strata,
            )
        } else {
            dependence(&outcome, &groups, &strata.split(&rows.values(extra)))
        };
        let p = (coarse.p_or_one() / (1.0 - FINE_SHARE)).min(fine.p_or_one() / FINE_SHARE).min(1.0);
        Some(Dependence { p: Some(p), ..coarse })
    }

    /// The rows in which, but for a hidden cause shared with `a`, `b` would depend on its parents alone.
    fn undisturbed(&self, a: usize, b: usize, envelope: &Envelope) -> Rows<'_> {
        let has_arrow = envelope.parents[b].contains(&a);
        Rows::of(self.samples, |regime| {
            let is_set = |v: usize| regime.targets[v];
            !is_set(b) && (has_arrow || !is_set(a)) && {
                let ancestors = envelope.ancestors(envelope.parents[b].iter().copied().chain([a]), is_set);
                !ancestors[b] && envelope.spouses[b].iter().all(|&w| w == a || is_set(w) || !ancestors[w])
            }
        })
    }
}
