//! The score of one district (bidirected component) of a causal graph.
//!
//! A *head* H is a set with no member an ancestor of another that lies in one district of the subgraph on
//! its ancestors. Its *tail* T is that district and its parents, minus H. A graph scores the sum, over
//! heads H and subsets K of H, of (-1)^|H - K| f(K and T). Markov-equivalent graphs tie and a DAG gets its
//! usual score. The idea is that of Hu and Evans's and of Andrews et al.'s imsets for such graphs.

use smallvec::SmallVec;

use crate::discover::draft::{Draft, Link};
use crate::score::Scores;

/// The number of heads grows exponentially with a district's size. Graphs past these limits get no prior mass.
pub const MOST_MEMBERS: usize = 24;
const MOST_TERMS: usize = 4096;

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
    let Some(mut terms) = terms(members.len(), ancestors, &spouses, &families) else {
        return f64::NEG_INFINITY;
    };
    // Most terms cancel. Sorting by key also fixes the order of the sum, whatever that of the links.
    let keys: SmallVec<[u64; 64]> = around.iter().map(|&v| scores.key(v)).collect();
    terms.iter_mut().for_each(|term| term.key = bits(term.set).fold(0, |key, at| key ^ keys[at]));
    terms.sort_unstable_by_key(|term| term.key);
    let value = |same: &[Term]| match same.iter().map(|term| term.sign).sum::<i32>() {
        0 => 0.0,
        times => f64::from(times) * scores.keyed(same[0].key, bits(same[0].set).map(|at| around[at])),
    };
    terms.chunk_by(|a, b| a.key == b.key).map(value).sum()
}

struct Term {
    set: u64,
    sign: i32,
    key: u64,
}

/// Every head is the childless part of a district of an ancestral set. Starting from the whole district,
/// drop one member of a head at a time, keep the ancestors of the rest, and split that into districts.
fn terms(
    size: usize,
    ancestors: &Masks,
    spouses: &Masks,
    families: &[u64; MOST_MEMBERS],
) -> Option<SmallVec<[Term; 64]>> {
    let union = |masks: &Masks, of: u32| bits(of.into()).fold(0, |all, i| all | masks[i]);
    let mut terms = SmallVec::new();
    let mut districts: SmallVec<[u32; 32]> = SmallVec::from_elem((1 << size) - 1, 1);
    let mut next = 0;
    while let Some(&district) = districts.get(next) {
        next += 1;
        let head = district & !bits(district.into()).fold(0, |all, i| all | ancestors[i] & !(1 << i));
        if terms.len() + (1 << head.count_ones()) > MOST_TERMS {
            return None;
        }
        let whole = bits(district.into()).fold(0, |all, i| all | families[i]);
        let subsets =
            std::iter::successors(Some(head), |&dropped| (dropped != 0).then(|| (dropped - 1) & head));
        terms.extend(subsets.map(|dropped| Term {
            set: whole & !u64::from(dropped),
            sign: 1 - 2 * (dropped.count_ones() as i32 % 2),
            key: 0,
        }));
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
    Some(terms)
}

pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
