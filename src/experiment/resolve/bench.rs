//! What the edges are judged on.

use rustc_hash::FxHashSet;

use crate::experiment::graph::limits::Feasible;
use crate::experiment::tables::samples::Samples;
use crate::experiment::tables::strata::Dependence;
use crate::experiment::{Candidate, EdgeKind};
use crate::progress::Watch;

/// With fewer rows than this, an edge that does not show is untested rather than not found.
pub(super) const ENOUGH_ROWS: usize = 100;

/// The data, and what could have been asked of the experimenter.
pub(super) struct Bench<'a> {
    pub samples: &'a Samples,
    pub alpha: f64,
    pub watch: Watch,
    pub feasible: Feasible,
    /// The limits that the tables keep to.
    pub reach: Feasible,
    /// The edges that the last plan was meant to settle.
    pub had_a_round: FxHashSet<(EdgeKind, usize, usize)>,
    /// The edges that were judged before. Weak signs earn an edge one more round, and only once.
    pub had_a_verdict: FxHashSet<(EdgeKind, usize, usize)>,
}

/// What the data say about one edge.
#[derive(Default)]
pub(super) struct Reading {
    /// A test in which only this edge could cause dependence.
    pub decisive: Option<Dependence>,
    /// Whether that test had enough rows to rule the edge out.
    pub is_enough: bool,
    /// A test that can only rule it out, made when the proper experiment is beyond reach.
    pub indirect: Option<Indirect>,
}

/// A test that can only rule an edge out.
#[derive(Clone, Copy)]
pub(super) enum Indirect {
    Made(Dependence),
    /// The rows cannot tell, and no feasible ones will.
    Hopeless,
}

impl Indirect {
    pub fn made(self) -> Option<Dependence> {
        if let Self::Made(test) = self { Some(test) } else { None }
    }
}

impl Bench<'_> {
    /// Whether these experiments are infeasible, or the tables stop short of them although they had their turn.
    pub fn is_beyond_reach(&self, candidate: &Candidate<usize>, experiments: &[Vec<usize>]) -> bool {
        let allows = |limits: &Feasible| experiments.iter().all(|targets| limits.allows(targets));
        !allows(&self.feasible) || (!allows(&self.reach) && self.had_a_round.contains(&candidate.key()))
    }
}
