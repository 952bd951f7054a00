//! A score of sets as a score of families and districts.
//!
//! A *head* H is a set with no member an ancestor of another that lies in one district of the subgraph on
//! its ancestors. Its *tail* T is that district and its parents, minus H. A graph scores the sum, over
//! heads H and subsets K of H, of (-1)^|H - K| f(K and T). Markov-equivalent graphs tie and a DAG gets its
//! usual score. The idea is that of Hu and Evans's and of Andrews et al.'s imsets for such graphs.

use std::sync::Arc;

use smallvec::SmallVec;

use super::cache::mix;
use super::cached::SetScores;
use super::family::{FamilyScore, MOST_MEMBERS, Member};
use super::set::{bits, sorted};
use crate::tuning;

impl FamilyScore for SetScores<'_> {
    fn family(&self, child: usize, parents: &[usize]) -> f64 {
        self.of(parents.iter().copied().chain([child])) - self.of(parents.iter().copied())
    }

    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Option<Vec<f64>> {
        self.score.with_each(child, parents, candidates)
    }

    fn is_cheap(&self) -> bool {
        self.score.is_cheap()
    }

    fn pair(&self, [a, b]: &[Member; 2]) -> f64 {
        let mut parents = sorted(a.parents.iter().chain(&b.parents).copied());
        parents.dedup();
        match [(a, b), (b, a)].into_iter().find(|(cause, _)| parents.contains(&cause.variable)) {
            // With an arrow too, the effect gains the cause's parents.
            Some((_, Member { variable, parents: own, .. })) => {
                self.family(*variable, &parents) - self.family(*variable, own)
            }
            None => (self.score.dependence(a.variable, b.variable, &parents))
                .unwrap_or_else(|| self.dependence(a.variable, b.variable, &parents)),
        }
    }

    fn district(&self, members: &[Member]) -> f64 {
        self.of_heads(members, u32::MAX)
    }

    fn with_hidden<'a>(&'a self, filled: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        Some(Arc::new(filled))
    }
}

impl SetScores<'_> {
    /// The sum over the district's heads that hold one of the `counted` members.
    pub(super) fn of_heads(&self, members: &[Member], counted: u32) -> f64 {
        // Bit i of a set stands for the i-th of the members and then of their other parents.
        let mut around: SmallVec<[usize; 64]> = members.iter().map(|member| member.variable).collect();
        let mut families = [0u64; MOST_MEMBERS];
        for (i, member) in members.iter().enumerate() {
            families[i] = 1 << i;
            for &parent in &member.parents {
                let at = around.iter().position(|&v| v == parent).unwrap_or_else(|| {
                    around.push(parent);
                    around.len() - 1
                });
                if at >= 64 {
                    return f64::NEG_INFINITY;
                }
                families[i] |= 1 << at;
            }
        }
        let Some(heads) = heads(members, (1 << members.len()) - 1) else { return f64::NEG_INFINITY };
        let key = |set: u64| self.cache.set_key(bits(set).map(|at| around[at]));
        let term = |(head, district): (u32, u32)| {
            let whole = bits(district.into()).fold(0, |all, i| all | families[i]);
            let whole_key = key(whole);
            let without = |dropped: u32| {
                let kept = bits(whole & !u64::from(dropped)).map(|at| around[at]);
                let f = self.keyed(whole_key ^ key(dropped.into()), kept);
                if dropped.count_ones().is_multiple_of(2) { f } else { -f }
            };
            let subsets =
                std::iter::successors(Some(head), |&dropped| (dropped != 0).then(|| (dropped - 1) & head));
            self.cache.remember(mix(whole_key, key(head.into())), || subsets.map(without).sum())
        };
        heads.into_iter().filter(|(head, _)| head & counted != 0).map(term).sum()
    }
}

/// Each head with its district, among the members that are `free`. A head is the childless part of a district of an
/// ancestral set, so start from the whole, drop one member of a head at a time, keep the ancestors of the rest, and
/// split that.
pub(super) fn heads(members: &[Member], free: u32) -> Option<SmallVec<[(u32, u32); 64]>> {
    let ancestors = |of: u32| bits(of.into()).fold(0, |all, i| all | members[i].ancestors) & free;
    let spouses = |of: u32| bits(of.into()).fold(0, |all, i| all | members[i].spouses);
    let add_parts = |mut rest: u32, districts: &mut SmallVec<[u32; 64]>| {
        while rest != 0 {
            let (mut part, mut fresh) = (0, 1 << rest.trailing_zeros());
            while fresh != 0 {
                part |= fresh;
                fresh = spouses(fresh) & rest & !part;
            }
            rest &= !part;
            if !districts.contains(&part) {
                districts.push(part);
            }
        }
    };
    let (mut heads, mut districts) = (SmallVec::new(), SmallVec::new());
    add_parts(free, &mut districts);
    let mut terms = 0;
    while let Some(&district) = districts.get(heads.len()) {
        let head = district & !bits(district.into()).fold(0, |all, i| all | members[i].ancestors & !(1 << i));
        heads.push((head, district));
        terms += 1 << head.count_ones();
        if terms > tuning::MOST_TERMS {
            return None;
        }
        for dropped in bits(head.into()) {
            add_parts(ancestors(district & !(1 << dropped)), &mut districts);
        }
    }
    Some(heads)
}
