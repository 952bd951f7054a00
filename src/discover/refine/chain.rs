//! One Markov chain's graph, and the incremental score of changes to it.
//!
//! A change is judged in two steps (delayed acceptance; Christen and Fox 2005). The first rescores the
//! districts that it touches. Only a change that passes pays for the second, which updates ancestry and
//! rescores the distant districts whose inner ancestry changed. Each ratio inverts when the change is
//! undone, so accepting by both in turn keeps detailed balance.

use smallvec::SmallVec;

use super::district::{self, MOST_MEMBERS, Masks};
use super::prior::Target;
use crate::discover::draft::{Change, Draft, Link, Visited};
use crate::score::Scores;

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;

#[derive(Clone)]
pub struct Chain<'a> {
    graph: Draft<'a>,
    scores: &'a Scores<'a>,
    target: Target,
    /// The keys of each variable's parents and of its spouses.
    keys: Vec<(u64, u64)>,
    /// Each variable's equal share of its district's log weight.
    shares: Vec<f64>,
    trial: Trial,
    /// Memory for [`Self::ancestors_among`].
    reached: Visited,
    masks: Vec<u32>,
}

/// A change that has been made but may still be undone.
#[derive(Clone)]
struct Trial {
    undo: Vec<Change>,
    /// The variables whose parents changed, while ancestry does not reflect that.
    stale: Vec<usize>,
    /// The same, once it does.
    updated: Vec<usize>,
    rescored: Visited,
    shares: Vec<(usize, f64)>,
    scratch: Vec<usize>,
}

impl<'a> Chain<'a> {
    pub fn new(graph: Draft<'a>, scores: &'a Scores<'a>, target: Target) -> Self {
        let variables = graph.variables();
        let key = |v: usize, kind: Link| graph.linked(v, kind).fold(0, |key, other| key ^ scores.key(other));
        let keys = (0..variables).map(|v| (key(v, Link::BACKWARD), key(v, Link::HIDDEN))).collect();
        let reached = Visited::new(variables);
        let trial = Trial {
            undo: vec![],
            stale: vec![],
            updated: vec![],
            rescored: reached.clone(),
            shares: vec![],
            scratch: vec![],
        };
        let mut chain = Self {
            graph,
            scores,
            target,
            keys,
            shares: vec![0.0; variables],
            trial,
            reached,
            masks: vec![0; variables],
        };
        chain.retarget(target);
        chain
    }

    pub fn graph(&self) -> &Draft<'a> {
        &self.graph
    }

    /// The log of the graph's unnormalised probability.
    pub fn log_weight(&self) -> f64 {
        self.shares.iter().sum()
    }

    /// Rescores everything. A start with a district too large to score loses bidirected edges until it fits.
    pub fn retarget(&mut self, target: Target) {
        self.target = target;
        for v in 0..self.graph.variables() {
            self.finish();
            while self.rescore(v).is_none() {
                let Some(spouse) = self.graph.linked(v, Link::HIDDEN).next() else { break };
                self.set_link(v, spouse, self.graph.link(v, spouse).without(Link::HIDDEN));
                self.finish();
            }
            self.accept();
        }
    }

    /// Makes the changes, to distinct pairs, and returns the first log ratio.
    pub fn propose(&mut self, changes: &[Change]) -> f64 {
        if let [(a, b, link)] = *changes {
            let closes =
                |kind: Link, tail: usize, head: usize| link.has(kind) && self.graph.ancestors(tail)[head];
            let had_arrow = || self.graph.link(a, b).has(Link::FORWARD.with(Link::BACKWARD));
            if (closes(Link::FORWARD, a, b) || closes(Link::BACKWARD, b, a)) && !had_arrow() {
                return IMPOSSIBLE;
            }
        }
        let mut touched: SmallVec<[usize; 16]> = SmallVec::new();
        for &(a, b, link) in changes {
            if !self.graph.permits(a, b, link) {
                return IMPOSSIBLE;
            }
            let old = self.set_link(a, b, link);
            self.trial.undo.push((a, b, old));
            for (v, changed) in [(b, old.difference(link)), (a, old.difference(link).reversed())] {
                if changed.has(Link::FORWARD) {
                    self.trial.stale.push(v);
                }
                if changed.has(Link::FORWARD.with(Link::HIDDEN)) {
                    touched.push(v);
                }
            }
        }
        touched.into_iter().map(|v| self.rescore(v)).sum::<Option<f64>>().unwrap_or(IMPOSSIBLE)
    }

    /// Returns the second log ratio of a proposal whose first was finite.
    pub fn settle(&mut self) -> f64 {
        let Self { graph, trial, .. } = self;
        if trial.stale.iter().any(|&v| graph.has_cycle_through(v)) {
            return IMPOSSIBLE;
        }
        let mut changed = std::mem::take(&mut trial.scratch);
        changed.clear();
        std::mem::swap(&mut trial.stale, &mut trial.updated);
        graph.update_ancestry(trial.updated.iter().copied(), |v| changed.push(v));
        let rescore = |&v: &usize| if self.keys[v].1 == 0 { Some(0.0) } else { self.rescore(v) };
        let ratio = changed.iter().map(rescore).sum::<Option<f64>>().filter(|_| self.graph.obeys(&changed));
        self.trial.scratch = changed;
        ratio.unwrap_or(IMPOSSIBLE)
    }

    /// Keeps a settled proposal.
    pub fn accept(&mut self) {
        self.trial.shares.iter().for_each(|&(v, share)| self.shares[v] = share);
        self.finish();
    }

    /// Undoes a proposal, settled or not.
    pub fn reject(&mut self) {
        while let Some((a, b, link)) = self.trial.undo.pop() {
            self.set_link(a, b, link);
        }
        if !self.trial.updated.is_empty() {
            self.graph.update_ancestry(self.trial.updated.iter().copied(), |_| {});
        }
        self.finish();
    }

    fn finish(&mut self) {
        self.trial.undo.clear();
        self.trial.stale.clear();
        self.trial.updated.clear();
        self.trial.shares.clear();
        self.trial.rescored.clear();
    }

    /// Returns the old link.
    fn set_link(&mut self, a: usize, b: usize, link: Link) -> Link {
        let old = self.graph.link(a, b);
        self.graph.set_link(a, b, link);
        for (v, other, changed) in [(a, b, old.difference(link)), (b, a, old.difference(link).reversed())] {
            let toggle = |kind: Link| if changed.has(kind) { self.scores.key(other) } else { 0 };
            self.keys[v] = (self.keys[v].0 ^ toggle(Link::BACKWARD), self.keys[v].1 ^ toggle(Link::HIDDEN));
        }
        old
    }

    /// The gain in the log weight of `v`'s district, unless this trial has counted it. `None` if it is too large.
    fn rescore(&mut self, v: usize) -> Option<f64> {
        if !self.trial.rescored.insert(v) {
            return Some(0.0);
        }
        let (parent_key, spouse_key) = self.keys[v];
        if spouse_key == 0 {
            let parents = self.graph.linked(v, Link::BACKWARD);
            let evidence = self.scores.keyed(parent_key ^ self.scores.key(v), parents.clone().chain([v]))
                - self.scores.keyed(parent_key, parents.clone());
            let share = self.target.of_family(evidence, parents.count());
            self.trial.shares.push((v, share));
            return Some(share - self.shares[v]);
        }
        let mut members: SmallVec<[usize; MOST_MEMBERS]> = SmallVec::from_elem(v, 1);
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            members
                .extend(self.graph.linked(member, Link::HIDDEN).filter(|&w| self.trial.rescored.insert(w)));
            if members.len() > MOST_MEMBERS {
                return None;
            }
        }
        members.sort_unstable();
        let weight = Some(self.district_weight(&members)).filter(|weight| weight.is_finite())?;
        self.trial.shares.extend(members.iter().map(|&member| (member, weight / members.len() as f64)));
        Some(weight - members.iter().map(|&member| self.shares[member]).sum::<f64>())
    }

    /// The same few districts are proposed again and again, so their weights are cached too.
    fn district_weight(&mut self, members: &[usize]) -> f64 {
        self.reached.clear();
        let mut ancestors: Masks = [0; MOST_MEMBERS];
        let mut key = 0;
        for (i, &member) in members.iter().enumerate() {
            ancestors[i] = self.ancestors_among(members, member);
            let (parents, spouses) = self.keys[member];
            key = mix(mix(key ^ parents, self.scores.key(member)) ^ spouses, ancestors[i].into());
        }
        let Self { graph, scores, target, .. } = self;
        let evidence = scores.remember(key, || district::score(graph, scores, members, &ancestors));
        target.of_district(evidence, graph, members)
    }

    /// Which `members` are ancestors of `v` under the current edges. Stored ancestry answers wherever no
    /// changed arrow lies above. In a cyclic proposal the answer is arbitrary, and `settle` rejects it.
    fn ancestors_among(&mut self, members: &[usize], v: usize) -> u32 {
        if self.reached.insert(v) {
            let stored = self.graph.ancestors(v);
            let current = !self.trial.stale.iter().any(|&head| stored[head]);
            let known = |&member: &usize| if current { stored[member] } else { member == v };
            self.masks[v] = members.iter().rev().fold(0, |mask, member| mask << 1 | u32::from(known(member)));
            for place in 0..if current { 0 } else { self.graph.degree(v) } {
                let (other, link) = self.graph.neighbour(v, place);
                if link.has(Link::BACKWARD) {
                    self.masks[v] |= self.ancestors_among(members, other);
                }
            }
        }
        self.masks[v]
    }
}

/// Folds a full 128-bit product, so that every bit of both words reaches every bit of the result.
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15)
        * u128::from(b.wrapping_mul(0xd6e8_feb8_6659_fd93) ^ 0xa076_1d64_78bd_642f);
    (product >> 64) as u64 ^ product as u64
}
