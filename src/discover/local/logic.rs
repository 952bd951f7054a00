//! Ranked logic: accept statements from the most probable down, draw their consequences, and record
//! those that contradict what stands.
//!
//! The closure is never written out, since it is quadratic. A consequence becomes a step when something
//! asks for it, by a search along the accepted `Cause` steps.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::proposition::Proposition::{self, Cause, CauseEither, NotCause};
use super::skeleton::Skeleton;
use super::support::Support;
use crate::data::Constraints;
use crate::discover::result::Law;

/// A scored statement that stronger ones imply is kept as a step of its own unless they are this much stronger:
/// one set of variables is a plainer reason than a chain of deductions.
const CLEARLY_STRONGER: f64 = 0.02;

pub enum Warrant {
    Scored(Support),
    Deduced(Law, Vec<usize>),
    Knowledge,
}

pub struct Inference {
    pub proposition: Proposition,
    pub weight: f64,
    pub warrant: Warrant,
    /// The steps that contradict this one, if it was not accepted.
    pub lost_to: Vec<usize>,
}

/// For each variable that a search reached, the `Cause` step by which it did and the variable before.
type Trail = FxHashMap<usize, Option<(usize, usize)>>;

pub struct Logic<'a> {
    pub steps: Vec<Inference>,
    standing: FxHashMap<Proposition, usize>,
    /// The accepted `Cause` steps as (other end, step), by cause and by effect.
    effects: Vec<Vec<(usize, usize)>>,
    causes: Vec<Vec<(usize, usize)>>,
    /// The accepted `NotCause` steps as (would-be effect, step).
    non_effects: Vec<Vec<(usize, usize)>>,
    /// The accepted `CauseEither` steps, under each of their three variables.
    alternatives: Vec<Vec<usize>>,
    constraints: Option<&'a Constraints>,
}

impl<'a> Logic<'a> {
    /// Takes the knowledge and then the scored statements in order, and settles what it can of each edge end.
    pub fn rank(supported: Vec<Support>, skeleton: &Skeleton, constraints: Option<&'a Constraints>) -> Self {
        let lists = || vec![Vec::new(); skeleton.variables()];
        let mut logic = Self {
            steps: Vec::new(),
            standing: FxHashMap::default(),
            effects: lists(),
            causes: lists(),
            non_effects: lists(),
            alternatives: vec![Vec::new(); skeleton.variables()],
            constraints,
        };
        for &(a, b) in constraints.iter().flat_map(|known| &known.required_ancestry) {
            let step = logic.record(Cause(a, b), 1.0, Warrant::Knowledge);
            logic.accept(step);
        }
        supported.into_iter().for_each(|support| logic.consider(support));
        for (a, b) in skeleton.edges().flat_map(|(a, b)| [(a, b), (b, a)]) {
            logic.decide(a, b);
        }
        logic
    }

    /// The step that establishes `proposition`, if one has been recorded.
    pub fn step_for(&self, proposition: Proposition) -> Option<usize> {
        self.standing.get(&proposition).copied()
    }

    /// The step that settles whether `a` causes `b`, if the accepted ones do.
    pub fn decide(&mut self, a: usize, b: usize) -> Option<usize> {
        self.prove_cause(a, b).or_else(|| self.refute_cause(a, b))
    }

    fn consider(&mut self, support: Support) {
        let Support { proposition, weight, .. } = support;
        if self.step_for(proposition).is_some() {
            return;
        }
        let known = self.steps.len();
        let (implied, lost_to) = match proposition {
            Cause(a, b) => (self.prove_cause(a, b), Vec::from_iter(self.refute_cause(a, b))),
            NotCause(a, b) => (self.refute_cause(a, b), Vec::from_iter(self.prove_cause(a, b))),
            CauseEither(z, a, b) => match (self.refute_cause(z, a), self.refute_cause(z, b)) {
                (Some(first), Some(second)) => (None, vec![first, second]),
                _ => (None, Vec::new()),
            },
        };
        if let Some(step) = implied {
            if self.steps[step].weight > weight + CLEARLY_STRONGER
                || matches!(self.steps[step].warrant, Warrant::Knowledge)
            {
                return;
            }
            // The deductions that were made just to check are not needed after all.
            for unused in self.steps.drain(known..) {
                self.standing.remove(&unused.proposition);
            }
        }
        if lost_to.is_empty() {
            let step = self.record(proposition, weight, Warrant::Scored(support));
            self.accept(step);
        } else {
            self.steps.push(Inference { proposition, weight, warrant: Warrant::Scored(support), lost_to });
        }
    }

    fn record(&mut self, proposition: Proposition, weight: f64, warrant: Warrant) -> usize {
        self.steps.push(Inference { proposition, weight, warrant, lost_to: Vec::new() });
        self.standing.insert(proposition, self.steps.len() - 1);
        self.steps.len() - 1
    }

    fn deduce(&mut self, proposition: Proposition, law: Law, premises: Vec<usize>) -> usize {
        self.step_for(proposition).unwrap_or_else(|| {
            let weight = premises.iter().map(|&at| self.steps[at].weight).fold(1.0, f64::min);
            self.record(proposition, weight, Warrant::Deduced(law, premises))
        })
    }

    /// Makes a step usable as a premise, and eliminates the alternatives that it rules out.
    fn accept(&mut self, first: usize) {
        let mut unsettled = VecDeque::from(self.link(first));
        while let Some(step) = unsettled.pop_front() {
            let CauseEither(z, a, b) = self.steps[step].proposition else { continue };
            for (left, gone) in [(a, b), (b, a)] {
                if self.step_for(Cause(z, left)).is_none()
                    && let Some(refuted) = self.refute_cause(z, gone)
                    && self.refute_cause(z, left).is_none()
                {
                    let conclusion = self.deduce(Cause(z, left), Law::Elimination, vec![step, refuted]);
                    unsettled.extend(self.link(conclusion));
                }
            }
        }
    }

    /// Files a step, and returns the `CauseEither` steps that it may bear on.
    fn link(&mut self, step: usize) -> Vec<usize> {
        let near: Vec<usize> = match self.steps[step].proposition {
            Cause(a, b) => {
                self.effects[a].push((b, step));
                self.causes[b].push((a, step));
                search(&self.effects, b).into_keys().chain(search(&self.causes, a).into_keys()).collect()
            }
            NotCause(a, b) => {
                self.non_effects[a].push((b, step));
                search(&self.effects, a).into_keys().collect()
            }
            CauseEither(z, a, b) => {
                [z, a, b].into_iter().for_each(|v| self.alternatives[v].push(step));
                return vec![step];
            }
        };
        let mut affected: Vec<usize> =
            near.into_iter().flat_map(|v| self.alternatives[v].iter().copied()).collect();
        affected.sort_unstable();
        affected.dedup();
        affected
    }

    fn prove_cause(&mut self, a: usize, b: usize) -> Option<usize> {
        self.step_for(Cause(a, b)).or_else(|| {
            let above = search(&self.causes, b);
            let (mut at, mut step) = (*above.get(&a)?)?;
            while let Some((next, link)) = above[&at] {
                (at, step) = (next, self.deduce(Cause(a, next), Law::Transitivity, vec![step, link]));
            }
            Some(step)
        })
    }

    /// `a` does not cause `b` if that would close a cycle, or give an ancestor of `a` an effect that it lacks.
    fn refute_cause(&mut self, a: usize, b: usize) -> Option<usize> {
        if let Some(step) = self.step_for(NotCause(a, b)).or_else(|| self.known_non_cause(a, b)) {
            return Some(step);
        }
        let below = search(&self.effects, b);
        if below.contains_key(&a) {
            let reverse = self.prove_cause(b, a)?;
            return Some(self.deduce(NotCause(a, b), Law::Acyclicity, vec![reverse]));
        }
        let above = search(&self.causes, a);
        let scored = above.keys().flat_map(|&x| {
            self.non_effects[x]
                .iter()
                .filter(|(y, _)| below.contains_key(y))
                .map(move |&(y, step)| (step, x, y))
        });
        let (mut step, x, y) = scored.min().or_else(|| {
            let forbidden = &self.constraints?.non_ancestors;
            let pairs = below
                .keys()
                .flat_map(|&y| above.keys().filter(move |&&x| forbidden[y][x]).map(move |&x| (x, y)));
            let (x, y) = pairs.min()?;
            Some((self.known_non_cause(x, y)?, x, y))
        })?;
        if x != a {
            let cause = self.prove_cause(x, a)?;
            step = self.deduce(NotCause(a, y), Law::Contraposition, vec![cause, step]);
        }
        if y != b {
            let cause = self.prove_cause(b, y)?;
            step = self.deduce(NotCause(a, b), Law::Contraposition, vec![cause, step]);
        }
        Some(step)
    }

    fn known_non_cause(&mut self, a: usize, b: usize) -> Option<usize> {
        let known = self.constraints?.non_ancestors[b][a];
        known.then(|| {
            self.step_for(NotCause(a, b))
                .unwrap_or_else(|| self.record(NotCause(a, b), 1.0, Warrant::Knowledge))
        })
    }
}

/// Breadth first, so that deductions are short.
fn search(links: &[Vec<(usize, usize)>], start: usize) -> Trail {
    let mut trail = Trail::from_iter([(start, None)]);
    let mut queue = VecDeque::from([start]);
    while let Some(v) = queue.pop_front() {
        for &(next, step) in &links[v] {
            trail.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some((v, step))
            });
        }
    }
    trail
}
