//! One DAG that obeys the constraints, which proves them consistent.
//!
//! A required path whose direct arrow is allowed can be that arrow. Only one whose arrow is forbidden needs
//! mediators. Choosing those is NP-hard (it is a path that avoids forbidden pairs), so it is a bounded search.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::constraints::Constraints;
use super::error::KnowledgeFault;
use super::grounds::Grounds;
use crate::graph::reach;

/// How many variables the search may visit in all: about a second's work.
const BUDGET: usize = 200_000_000;
/// How many arrows it may add, which bounds its recursion.
const MAX_ADDED: usize = 2_000;

type Pair = (usize, usize);

pub(super) fn find(constraints: &Constraints, grounds: &Grounds) -> Result<Vec<Pair>, KnowledgeFault> {
    let n = grounds.analysed;
    let (direct, indirect): (Vec<Pair>, Vec<Pair>) = constraints
        .required_ancestry
        .iter()
        .partition(|&&(cause, effect)| !constraints.non_parents[effect].contains(cause));
    let mut search = Search {
        constraints,
        by_name: (0..n).sorted_by_key(|&variable| &grounds.names[variable]).collect(),
        arrows: Vec::new(),
        children: vec![Vec::new(); n],
        parents: vec![Vec::new(); n],
        work: 0,
        stuck: None,
    };
    direct.into_iter().for_each(|arrow| search.push(arrow));
    if search.connect(&indirect, 0) {
        return Ok(search.arrows);
    }
    if search.work > BUDGET {
        return Err(KnowledgeFault::ManyMediators);
    }
    let (cause, effect) = search.stuck.unwrap_or_default();
    let path = grounds.path(cause, effect).unwrap_or_default();
    let pieces = grounds.pieces(&[&path], grounds.arrow_denial(cause, effect));
    let [cause, effect] = [cause, effect].map(|v| grounds.names[v].clone());
    Err(KnowledgeFault::NoMediator { cause, effect, pieces })
}

struct Search<'a> {
    constraints: &'a Constraints,
    by_name: Vec<usize>,
    arrows: Vec<Pair>,
    children: Vec<Vec<usize>>,
    parents: Vec<Vec<usize>>,
    work: usize,
    /// The first pair that could not be joined.
    stuck: Option<Pair>,
}

impl Search<'_> {
    /// Adds arrows until a path joins each of `goals`. On failure the graph is as it was.
    fn connect(&mut self, goals: &[Pair], added: usize) -> bool {
        let unmet = goals.iter().position(|&(cause, effect)| {
            self.work > BUDGET || !charged_reach(&self.children, cause, &mut self.work).contains(effect)
        });
        let Some(first) = unmet else { return true };
        if added == MAX_ADDED || self.work > BUDGET {
            self.work = BUDGET + 1;
            return false;
        }
        // Any path to the effect has a new arrow that leaves what the cause reaches now.
        let (cause, effect) = goals[first];
        let reached = charged_reach(&self.children, cause, &mut self.work);
        let tails = self.by_name.iter().copied().filter(|&variable| reached.contains(variable)).collect_vec();
        for head in self.leads(&reached, cause, effect) {
            for &tail in &tails {
                if self.work > BUDGET {
                    return false;
                }
                if self.allows(tail, head)
                    && (tail == effect || !self.constraints.non_ancestors[effect].contains(tail))
                {
                    self.push((tail, head));
                    if self.connect(&goals[first..], added + 1) {
                        return true;
                    }
                    self.pop();
                }
            }
        }
        self.stuck.get_or_insert((cause, effect));
        false
    }

    /// The unreached variables that may lie between the two and from which allowed arrows lead to `effect`,
    /// the nearest first.
    fn leads(&mut self, reached: &FixedBitSet, cause: usize, effect: usize) -> Vec<usize> {
        let Constraints { non_ancestors, non_parents, .. } = self.constraints;
        let between = |&v: &usize| {
            v != effect
                && !reached.contains(v)
                && !non_ancestors[v].contains(cause)
                && !non_ancestors[effect].contains(v)
        };
        let mut rest = self.by_name.iter().copied().filter(between).collect_vec();
        let mut leads = Vec::new();
        self.work += self.by_name.len();
        reach(non_parents.len(), [effect], |head| {
            leads.push(head);
            self.work += rest.len();
            rest.extract_if(.., |&mut tail| !non_parents[head].contains(tail)).collect_vec()
        });
        leads
    }

    /// Whether this arrow is allowed, and would complete neither a cycle nor a forbidden path.
    fn allows(&mut self, tail: usize, head: usize) -> bool {
        self.work += 1;
        if self.constraints.non_parents[head].contains(tail) {
            return false;
        }
        let above = charged_reach(&self.parents, tail, &mut self.work);
        let below = charged_reach(&self.children, head, &mut self.work);
        above.is_disjoint(&below)
            && below.ones().all(|v| self.constraints.non_ancestors[v].is_disjoint(&above))
    }

    fn push(&mut self, (tail, head): Pair) {
        self.arrows.push((tail, head));
        self.children[tail].push(head);
        self.parents[head].push(tail);
    }

    fn pop(&mut self) {
        if let Some((tail, head)) = self.arrows.pop() {
            self.children[tail].pop();
            self.parents[head].pop();
        }
    }
}

/// `start` and all that the lists lead to from it. The start and each arrow count as work.
fn charged_reach(lists: &[Vec<usize>], start: usize, work: &mut usize) -> FixedBitSet {
    let reached = reach(lists.len(), [start], |v| lists[v].iter().copied());
    *work += (1 + reached.ones().map(|v| lists[v].len()).sum::<usize>()) * (10 + lists.len() / 256);
    reached
}
