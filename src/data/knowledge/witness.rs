//! One DAG that obeys the constraints, which proves them consistent.
//!
//! A required path whose direct arrow is allowed can be that arrow. Only one whose arrow is forbidden needs
//! mediators. Choosing those is NP-hard (it is a path that avoids forbidden pairs), so it is a bounded search.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::closure::contradiction;
use super::grounds::{Grounds, cite};
use super::{Constraints, KnowledgeFault};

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
        let problem = "too many paths are required whose direct arrows are forbidden";
        return Err(KnowledgeFault::TooLarge(problem.into()));
    }
    let (cause, effect) = search.stuck.unwrap_or_default();
    let steps = grounds.steps(&grounds.path(cause, effect).unwrap_or_default());
    let (from, to) = (&grounds.names[cause], &grounds.names[effect]);
    let summary =
        format!("{from} must cause {to} through other columns, and the rest of it leaves none for that");
    Err(contradiction(summary, &cite(steps.chain(grounds.arrow_denial(cause, effect)))))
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
            self.work > BUDGET || !reach(&self.children, cause, &mut self.work).contains(effect)
        });
        let Some(first) = unmet else { return true };
        if added == MAX_ADDED || self.work > BUDGET {
            self.work = BUDGET + 1;
            return false;
        }
        // Any path to the effect has a new arrow that leaves what the cause reaches now.
        let (cause, effect) = goals[first];
        let reached = reach(&self.children, cause, &mut self.work);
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
        let mut leads = vec![effect];
        let mut next = 0;
        self.work += self.by_name.len();
        while let Some(&head) = leads.get(next) {
            self.work += rest.len();
            leads.extend(rest.extract_if(.., |&mut tail| !non_parents[head].contains(tail)));
            next += 1;
        }
        leads
    }

    /// Whether this arrow is allowed, and would complete neither a cycle nor a forbidden path.
    fn allows(&mut self, tail: usize, head: usize) -> bool {
        self.work += 1;
        if self.constraints.non_parents[head].contains(tail) {
            return false;
        }
        let above = reach(&self.parents, tail, &mut self.work);
        let below = reach(&self.children, head, &mut self.work);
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

/// `start` and all that the lists lead to from it.
fn reach(lists: &[Vec<usize>], start: usize, work: &mut usize) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(lists.len());
    let mut open = vec![start];
    while let Some(variable) = open.pop() {
        *work += 10 + lists.len() / 256;
        if !reached.put(variable) {
            open.extend(&lists[variable]);
        }
    }
    reached
}
