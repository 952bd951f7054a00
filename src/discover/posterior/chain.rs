//! One Markov chain's graph, and the incremental score of changes to it.
//!
//! A change is judged in two steps (delayed acceptance; Christen and Fox 2005). The first rescores the
//! districts that it touches. Only a change that passes pays for the second, which updates ancestry and
//! rescores the distant districts whose inner ancestry changed. Each ratio inverts when the change is
//! undone, so accepting by both in turn keeps detailed balance.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

use super::estimate::{Edit, Keys, Touched, View};
use super::moves::Edits;
use super::prior::{Tempered, own_arrows};
use crate::discover::draft::{Draft, Link, Visited};
use crate::score::{MOST_MEMBERS, Member, Scores, mix, sorted};
use crate::tuning;

const IMPOSSIBLE: f64 = f64::NEG_INFINITY;
/// A change whose first log ratio is below this is not settled.
pub const HOPELESS: f64 = -20.0;

pub struct Chain<'a> {
    graph: Draft<'a>,
    scores: &'a Scores<'a>,
    target: Tempered,
    keys: Vec<Keys>,
    /// Each variable's equal share of its district's log weight.
    shares: Vec<f64>,
    trial: Trial,
    /// Memory for [`Self::ancestors_among`].
    reached: Visited,
    masks: Vec<u32>,
}

/// A change that has been made but may still be undone.
#[derive(Default)]
struct Trial {
    undo: Vec<Edit>,
    keys: Vec<(usize, Keys)>,
    /// The variables whose parents changed, while ancestry does not reflect that.
    stale: Vec<usize>,
    /// The same, once it does.
    updated: Vec<usize>,
    rescored: Visited,
    shares: Vec<(usize, f64)>,
    scratch: Vec<usize>,
}

impl<'a> Chain<'a> {
    pub fn new(graph: Draft<'a>, scores: &'a Scores<'a>, target: Tempered) -> Self {
        let variables = graph.variables();
        let key = |v: usize, kind: Link| scores.cache().set_key(graph.linked(v, kind));
        let keys = |v| Keys { parents: key(v, Link::BACKWARD), spouses: key(v, Link::HIDDEN) };
        let mut chain = Self {
            keys: (0..variables).map(keys).collect(),
            graph,
            scores,
            target,
            shares: vec![0.0; variables],
            trial: Trial { rescored: Visited::new(variables), ..Trial::default() },
            reached: Visited::new(variables),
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
    pub fn retarget(&mut self, target: Tempered) {
        self.target = target;
        for v in 0..self.graph.variables() {
            self.finish();
            while self.rescore(v).is_none() {
                let Some(spouse) = self.graph.linked(v, Link::HIDDEN).next() else { break };
                for (a, b) in self.graph.copies(v, spouse) {
                    self.graph.set_link(a, b, self.graph.link(a, b).without(Link::HIDDEN));
                    self.keys[a].spouses ^= self.scores.cache().keys[b];
                    self.keys[b].spouses ^= self.scores.cache().keys[a];
                }
                self.finish();
            }
            self.accept();
        }
    }

    /// Tries edits to distinct pairs, whose reverse is proposed `odds` times as often.
    #[inline]
    pub fn attempt(&mut self, edits: &[Edit], odds: f64, random: &mut Xoshiro256PlusPlus) {
        // Most proposals about a series run against time.
        if self.graph.window().is_some() && !self.permits(edits) {
            return;
        }
        if let [Edit { a, b, old, new }] = *edits {
            let closes =
                |kind: Link, tail: usize, head: usize| new.has(kind) && self.graph.ancestors(tail)[head];
            if !old.has(Link::FORWARD.with(Link::BACKWARD))
                && (closes(Link::FORWARD, a, b) || closes(Link::BACKWARD, b, a))
            {
                return;
            }
        }
        // Without the copies, the estimate would not invert when the edits are undone.
        let repeated = self.with_copies(edits);
        let (view, mut touched) = (self.view(repeated.as_deref().unwrap_or(edits)), Touched::new());
        view.touched(&mut touched);
        let (gain, exact) = view.gain(&touched, &self.target);
        let guess = if exact { gain } else { trusted(gain) };
        if passes(guess, odds, random) {
            let accepted =
                passes(self.propose(edits) - guess, 1.0, random) && passes(self.settle(), 1.0, random);
            if accepted { self.accept() } else { self.reject() }
        }
    }

    /// Makes edits to distinct pairs, and returns the log ratio of the districts that they touch.
    pub fn propose(&mut self, edits: &[Edit]) -> f64 {
        if !self.permits(edits) {
            return IMPOSSIBLE;
        }
        let repeated = self.with_copies(edits);
        let edits = repeated.as_deref().unwrap_or(edits);
        let mut touched = Touched::new();
        self.view(edits).touched(&mut touched);
        self.trial.stale.extend(
            touched.iter().filter(|(v, new)| new.parents != self.keys[*v].parents).map(|entry| entry.0),
        );
        self.trial.undo.extend(edits);
        edits.iter().for_each(|edit| self.graph.set_link(edit.a, edit.b, edit.new));
        self.trial
            .keys
            .extend(touched.iter().map(|&(v, new)| (v, std::mem::replace(&mut self.keys[v], new))));
        touched.iter().map(|entry| self.rescore(entry.0)).sum::<Option<f64>>().unwrap_or(IMPOSSIBLE)
    }

    /// In a time series, the same edits at every step.
    fn with_copies(&self, edits: &[Edit]) -> Option<Edits> {
        let copies =
            |&edit: &Edit| self.graph.copies(edit.a, edit.b).map(move |(a, b)| Edit { a, b, ..edit });
        self.graph.window().map(|_| edits.iter().flat_map(copies).collect())
    }

    fn permits(&self, edits: &[Edit]) -> bool {
        edits.iter().all(|edit| self.graph.permits(edit.a, edit.b, edit.new))
    }

    fn view<'b>(&'b self, edits: &'b [Edit]) -> View<'b> {
        View { graph: &self.graph, scores: self.scores, keys: &self.keys, edits }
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
        let rescore = |&v: &usize| if self.keys[v].spouses == 0 { Some(0.0) } else { self.rescore(v) };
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
        self.trial.undo.iter().for_each(|edit| self.graph.set_link(edit.a, edit.b, edit.old));
        self.trial.keys.iter().for_each(|&(v, old)| self.keys[v] = old);
        if !self.trial.updated.is_empty() {
            self.graph.update_ancestry(self.trial.updated.iter().copied(), |_| {});
        }
        self.finish();
    }

    fn finish(&mut self) {
        self.trial.undo.clear();
        self.trial.keys.clear();
        self.trial.stale.clear();
        self.trial.updated.clear();
        self.trial.shares.clear();
        self.trial.rescored.clear();
    }

    /// The gain in the log weight of `v`'s district, unless this trial has counted it. `None` if it is too large.
    fn rescore(&mut self, v: usize) -> Option<f64> {
        if !self.trial.rescored.insert(v) {
            return Some(0.0);
        }
        if self.keys[v].spouses == 0 {
            let parents = own_arrows(&self.graph, v);
            let share = self.target.weight(self.view(&[]).family(v, self.keys[v].parents), parents, 0);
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
        let mut ancestors = [0; MOST_MEMBERS];
        let mut key = 0;
        for (i, &member) in members.iter().enumerate() {
            ancestors[i] = self.ancestors_among(members, member);
            let Keys { parents, spouses } = self.keys[member];
            key = mix(mix(key ^ parents, self.scores.cache().keys[member]) ^ spouses, ancestors[i].into());
        }
        let Self { graph, scores, target, .. } = self;
        let describe = |(&variable, ancestors): (&usize, u32)| {
            let places = graph.linked(variable, Link::HIDDEN).flat_map(|w| members.binary_search(&w));
            let spouses = places.fold(0, |mask, place| mask | 1 << place);
            Member { variable, parents: sorted(graph.linked(variable, Link::BACKWARD)), spouses, ancestors }
        };
        let evidence = scores.cache().remember(key, || {
            scores.families.district(&members.iter().zip(ancestors).map(describe).collect::<Vec<_>>())
        });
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

/// The part of an estimated log ratio that is acted on. The function is odd, as detailed balance needs.
fn trusted(estimate: f64) -> f64 {
    estimate.clamp(-tuning::ESTIMATE_TRUST, tuning::ESTIMATE_TRUST)
}

/// The Metropolis test. Chances within 2e-9 of 0 or 1 need no random number.
#[inline]
pub fn passes(log_ratio: f64, odds: f64, random: &mut Xoshiro256PlusPlus) -> bool {
    log_ratio > HOPELESS
        && (log_ratio >= -1e-9 && odds >= 1.0 || random.random::<f64>() < odds * log_ratio.exp())
}
