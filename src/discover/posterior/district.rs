//! The score of one district (bidirected component) of a causal graph.
//!
//! A *head* H is a set with no member an ancestor of another that lies in one district of the subgraph on
//! its ancestors. Its *tail* T is that district and its parents, minus H. A graph scores the sum, over
//! heads H and subsets K of H, of (-1)^|H - K| f(K and T). Markov-equivalent graphs tie and a DAG gets its
//! usual score. The idea is that of Hu and Evans's and of Andrews et al.'s imsets for such graphs.

use smallvec::SmallVec;

use crate::discover::bits::bits;
use crate::discover::draft::{Draft, Link};
use crate::score::{Scores, mix};

/// The number of heads grows exponentially with a district's size. Graphs past these limits get no prior mass.
pub const MOST_MEMBERS: usize = 24;
/// The score is no likelihood, and with many more terms than this a district can gain from its errors.
const MOST_TERMS: usize = 200;

/// One mask over the district's members for each of them.
pub type Masks = [u32; MOST_MEMBERS];

/// The score of the district with these sorted `members`, whose `ancestors` (themselves included) are given.
pub fn score(graph: &Draft, scores: &Scores, members: &[usize], ancestors: &Masks) -> f64 {
    // Bit i of a set stands for the i-th of the members and then of their other parents.
    let mut around: SmallVec<[usize; 64]> = members.into();
    let (mut spouses, mut families) = ([0; MOST_MEMBERS], [0u64; MOST_MEMBERS]);
    for (i, &member) in members.iter().enumerate() {
        families[i] = 1 << i;
        for (other, link) in
            graph.links(member).filter(|entry| entry.1.has(Link::BACKWARD.with(Link::HIDDEN)))
        {
            let at = around.iter().position(|&v| v == other).unwrap_or_else(|| {
                around.push(other);
                around.len() - 1
            });
            if at >= 64 {
                return f64::NEG_INFINITY;
            }
            families[i] |= u64::from(link.has(Link::BACKWARD)) << at;
            spouses[i] |= if link.has(Link::HIDDEN) { 1 << at } else { 0 };
        }
    }
    let Some(heads) = heads(members.len(), ancestors, &spouses) else { return f64::NEG_INFINITY };
    let key = |set: u64| bits(set).fold(0, |key, at| key ^ scores.key(around[at]));
    let term = |(head, district): (u32, u32)| {
        let whole = bits(district.into()).fold(0, |all, i| all | families[i]);
        let whole_key = key(whole);
        let without = |dropped: u32| {
            let f = scores.keyed(
                whole_key ^ key(dropped.into()),
                bits(whole & !u64::from(dropped)).map(|at| around[at]),
            );
            if dropped.count_ones().is_multiple_of(2) { f } else { -f }
        };
        let subsets =
            std::iter::successors(Some(head), |&dropped| (dropped != 0).then(|| (dropped - 1) & head));
        scores.remember(mix(whole_key, key(head.into())), || subsets.map(without).sum())
    };
    heads.into_iter().map(term).sum()
}

/// Each head with its district. A head is the childless part of a district of an ancestral set, so start
/// from the whole, drop one member of a head at a time, keep the ancestors of the rest, and split that.
fn heads(size: usize, ancestors: &Masks, spouses: &Masks) -> Option<SmallVec<[(u32, u32); 64]>> {
    let union = |masks: &Masks, of: u32| bits(of.into()).fold(0, |all, i| all | masks[i]);
    let mut heads = SmallVec::new();
    let mut districts: SmallVec<[u32; 64]> = SmallVec::from_elem((1 << size) - 1, 1);
    let mut terms = 0;
    while let Some(&district) = districts.get(heads.len()) {
        let head = district & !bits(district.into()).fold(0, |all, i| all | ancestors[i] & !(1 << i));
        heads.push((head, district));
        terms += 1 << head.count_ones();
        if terms > MOST_TERMS {
            return None;
        }
        for dropped in bits(head.into()) {
            let mut rest = union(ancestors, district & !(1 << dropped));
            while rest != 0 {
                let (mut part, mut fresh) = (0, 1 << rest.trailing_zeros());
                while fresh != 0 {
                    part |= fresh;
                    fresh = union(spouses, fresh) & rest & !part;
                }
                rest &= !part;
                if !districts.contains(&part) {
                    districts.push(part);
                }
            }
        }
    }
    Some(heads)
}
