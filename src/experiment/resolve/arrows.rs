//! Arrows: does a variable respond to a possible parent that was set, when no other route is open?

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::bench::{Bench, ENOUGH_ROWS, Indirect, Reading};
use crate::data::counting::{LEFT_OUT, cells};
use crate::experiment::graph::candidate::Envelope;
use crate::experiment::tables::samples::Regime;
use crate::experiment::tables::strata::{Dependence, Rows, dependence};
use crate::experiment::{Candidate, EdgeKind, Obstacle, Origin, Status};
use crate::progress::Stage;

/// The most observed variables to condition on.
const MOST_SEPARATORS: usize = 6;

impl<'a> Bench<'a> {
    /// What the data say about each arrow, if the kept edges include the true ones.
    pub(crate) fn read_arrows(&self, candidates: &[Candidate<usize>]) -> Vec<(usize, Reading)> {
        let nodes = self.samples.sizes.len();
        let envelope = Envelope::new(nodes, candidates, Candidate::is_kept);
        let likely = Envelope::new(nodes, candidates, |f| {
            f.is_kept() && (f.origin != Origin::Reopened || f.status == Status::Found)
        });
        let arrows = candidates.iter().positions(|candidate| candidate.kind == EdgeKind::Arrow);
        let by_effect = arrows.sorted_by_key(|&at| candidates[at].b).collect_vec();
        let threshold = self.alpha / by_effect.len() as f64;
        let steps = self.watch.begin(Stage::Judging, nodes);
        let read_effect = |arrows: &[usize]| {
            let v = candidates[arrows[0]].b;
            let direct =
                Rows::of(self.samples, |regime| !regime.targets[v] && regime.sets_all(&envelope.parents[v]));
            let causes = self.causes(v, &envelope.parents[v], &direct, threshold);
            let unmediated = OnceCell::new();
            let read = |&at: &usize| {
                let u = candidates[at].a;
                let mut evidence = Dependence::default();
                if direct.regimes.iter().any(|regime| regime.targets[u]) {
                    let levels = direct.level_or(u, |regime| (!regime.targets[u]).then_some(LEFT_OUT));
                    let strata = direct.values(causes.iter().copied().filter(|&w| w != u));
                    evidence = dependence(&direct.level(v), &levels, &strata);
                }
                if !varied(evidence) {
                    let regimes = unmediated.get_or_init(|| self.unmediated(v, &envelope)).iter();
                    let regimes = regimes.filter(|(_, targets)| targets[u]).map(|(regime, _)| *regime);
                    evidence = self.response(u, v, &Rows::new(self.samples, regimes.collect()), &envelope);
                }
                let mut reading = Reading::default();
                if varied(evidence) || self.samples.sizes[u] == 1 {
                    reading = Reading { decisive: Some(evidence), is_enough: true, indirect: None };
                } else if self.is_beyond_reach(&candidates[at], &[envelope.for_arrow(u, v)]) {
                    reading.indirect = self.with_mediators(u, v, &likely);
                }
                (at, reading)
            };
            arrows.iter().map(read).collect_vec()
        };
        by_effect
            .par_chunk_by(|&a, &b| candidates[a].b == candidates[b].b)
            .filter(|_| steps.proceed())
            .flat_map_iter(read_effect)
            .collect()
    }

    /// The possible parents to condition on. With all of them set, `v` depends on its true parents alone, so
    /// conditioning on those is enough, and keeps the tables small.
    fn causes(&self, v: usize, possible: &[usize], rows: &Rows, threshold: f64) -> Vec<usize> {
        let outcome = rows.level(v);
        let test = |u: usize, given: &[usize]| {
            dependence(&outcome, &rows.level(u), &rows.values(given.iter().copied().filter(|&w| w != u)))
        };
        let mut chosen = Vec::new();
        // Parents that act only together, as in XOR, show only when all the others are given.
        if cells(&self.samples.sizes, possible) <= rows.len() / 20 {
            chosen.extend(possible.iter().filter(|&&u| test(u, possible).p_or_one() <= threshold));
        }
        loop {
            let strata = rows.values(chosen.iter().copied());
            let rest = possible.iter().filter(|u| !chosen.contains(u));
            let rest = rest.map(|&u| (u, dependence(&outcome, &rows.level(u), &strata))).collect_vec();
            let clear = rest.iter().filter(|(_, evidence)| evidence.p_or_one() <= threshold);
            match clear.max_by(|a, b| a.1.strength.total_cmp(&b.1.strength)) {
                Some(&(u, _)) => chosen.push(u),
                None => {
                    // One that only ever varied together with a chosen one may be the real cause.
                    chosen.extend(rest.iter().filter(|(_, evidence)| !varied(*evidence)).map(|(u, _)| u));
                    return chosen;
                }
            }
        }
    }

    /// Each regime that leaves `v` free, with the targets that cannot act on its free possible parents.
    fn unmediated(&self, v: usize, envelope: &Envelope) -> Vec<(&Regime, FixedBitSet)> {
        let targets = |regime: &'a Regime| {
            let free = envelope.parents[v].iter().copied().filter(|&w| !regime.targets[w]);
            let mut targets = regime.targets.clone();
            targets.difference_with(&envelope.ancestors(free, |w| w == v || regime.targets[w]));
            (regime, targets)
        };
        self.samples.regimes.iter().filter(|regime| !regime.targets[v]).map(targets).collect()
    }

    /// Whether `v` responds to `u` by any route, other things that were set being equal. Rows in which `u` was
    /// free count as one more level of it.
    fn response(&self, u: usize, v: usize, rows: &Rows, envelope: &Envelope) -> Dependence {
        if rows.regimes.iter().all(|regime| !regime.targets[u]) {
            return Dependence::default();
        }
        let others = |regime: &Regime| regime.targets.ones().filter(|&w| w != u).collect_vec();
        let upstream =
            envelope.ancestors([v], |w| w != v && rows.regimes.iter().all(|regime| regime.targets[w]));
        let set = upstream.ones().filter(|&w| w != u && rows.regimes.iter().any(|regime| regime.targets[w]));
        let settings = set.map(|w| rows.level_or(w, |regime| (!regime.targets[w]).then_some(0)));
        let Some(strata) = rows.label(others).split_within(64.max(rows.len() / 100), settings) else {
            return Dependence::default();
        };
        let free = self.samples.sizes[u] as u32;
        dependence(&rows.level(v), &rows.level_or(u, |regime| (!regime.targets[u]).then_some(free)), &strata)
    }

    /// When the mediators cannot be set: the weakest dependence left after observing them, or ignoring them.
    /// Independence rules the arrow out, whereas dependence may come by another route.
    fn with_mediators(&self, u: usize, v: usize, envelope: &Envelope) -> Option<Indirect> {
        let can_set = self.feasible.allows(&[u]) && self.reach.allows(&[u]);
        let rows = Rows::of(self.samples, |regime| !regime.targets[v] && (regime.targets[u] || !can_set));
        let others =
            envelope.parents[v].iter().copied().filter(|&w| w != u).take(MOST_SEPARATORS).collect_vec();
        let test = |given: &[usize]| {
            let strata =
                rows.label(|regime| regime.targets.clone()).split(&rows.values(given.iter().copied()));
            let evidence = dependence(&rows.level(v), &rows.level(u), &strata);
            let is_enough = if can_set { varied(evidence) } else { evidence.rows >= ENOUGH_ROWS };
            // Strata too thin to show anything must not pass for independence.
            let is_thin = strata.count > 16.max(evidence.rows / 20);
            is_enough.then_some(if is_thin { Indirect::Hopeless } else { Indirect::Made(evidence) })
        };
        let marginal = test(&[])?;
        let is_waiting = self.feasible.allows(&[u]) && !can_set && self.feasible.is_limited;
        let p = |test: Indirect| test.made().map(Dependence::p_or_one);
        let weakest = test(&others).filter(|&given| p(given) > p(marginal)).unwrap_or(marginal);
        (!is_waiting).then_some(weakest)
    }

    /// Rules out each untested arrow whose head is known to be an ancestor of its tail.
    pub(crate) fn forbid_cycles(&self, candidates: &mut [Candidate<usize>]) {
        let nodes = self.samples.sizes.len();
        let envelope = Envelope::new(nodes, candidates, Candidate::is_kept);
        let mut ancestry = Envelope::new(nodes, candidates, |candidate| candidate.status == Status::Found);
        let is_open = |candidate: &Candidate<usize>| {
            candidate.kind == EdgeKind::Arrow
                && candidate.obstacle.is_some_and(|why| why != Obstacle::Suggestive)
        };
        let open = candidates.iter().filter(|candidate| is_open(candidate)).map(|f| (f.a, f.b)).collect_vec();
        let responds = |&&(u, v): &&(usize, usize)| {
            let rows = Rows::of(self.samples, |regime| {
                !regime.targets[v] && (regime.targets[u] || regime.targets.is_clear())
            });
            envelope.parents[u].contains(&v)
                && self.response(u, v, &rows, &envelope).p_or_one() * open.len() as f64 <= self.alpha
        };
        let responses: Vec<_> = open.par_iter().filter(responds).collect();
        responses.into_iter().for_each(|&(u, v)| ancestry.parents[v].push(u));
        let ancestors = (0..nodes).map(|v| ancestry.ancestors([v], |_| false)).collect_vec();
        for candidate in candidates.iter_mut().filter(|candidate| is_open(candidate)) {
            let causes = |u: usize, v: usize| ancestors[v][u];
            if causes(candidate.b, candidate.a) && !causes(candidate.a, candidate.b) {
                (candidate.status, candidate.obstacle, candidate.p) = (Status::NotFound, None, None);
            }
        }
    }
}

/// Whether the possible cause varied enough for a lack of response to mean something.
fn varied(evidence: Dependence) -> bool {
    evidence.contrast >= ENOUGH_ROWS * 2 / 5
}
