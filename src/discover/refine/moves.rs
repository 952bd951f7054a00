//! The sampler's proposals. Each is its own reverse, or comes with the ratio that corrects for that.

use rand::{Rng, RngExt};
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::{SmallVec, smallvec};

use super::chain::Chain;
use crate::discover::draft::{Change, Draft, Link};
use crate::score::Set;
use crate::tune;

type Changes = SmallVec<[Change; 8]>;
const SINGLE_EDGES: [Link; 3] = [Link::FORWARD, Link::BACKWARD, Link::HIDDEN];

/// Proposed changes, and the odds of proposing their reverse over proposing them.
struct Proposal {
    changes: Changes,
    odds: f64,
}

impl From<Changes> for Proposal {
    fn from(changes: Changes) -> Self {
        Self { changes, odds: 1.0 }
    }
}

/// One Metropolis-Hastings step around the variable `a`.
pub fn step(chain: &mut Chain, a: usize, candidates: &[usize], random: &mut Xoshiro256PlusPlus) {
    let graph = chain.graph();
    let kind = below(random, 100) as f64;
    let proposal = if kind < tune!("M1", 20.0) {
        toggle(graph, a, partner(graph, a, candidates, random), random)
    } else if graph.degree(a) == 0 {
        None
    } else {
        let (b, link) = graph.neighbour(a, below(random, graph.degree(a)));
        if kind < tune!("M2", 40.0) {
            remark(a, b, link, random)
        } else if kind < tune!("M3", 55.0) {
            shortcut(graph, a, b, random)
        } else if kind < tune!("M4", 85.0) {
            rewire_one(graph, a, b, link, random)
        } else {
            rewire_all(graph, a, b, link, random)
        }
    };
    if let Some(Proposal { changes, odds }) = proposal.filter(|proposal| !proposal.changes.is_empty()) {
        if passes(chain.propose(&changes), odds, random) && passes(chain.settle(), 1.0, random) {
            chain.accept();
        } else {
            chain.reject();
        }
    }
}

/// The Metropolis test.
pub fn passes(log_ratio: f64, odds: f64, random: &mut Xoshiro256PlusPlus) -> bool {
    log_ratio > -40.0 && (log_ratio == 0.0 && odds == 1.0 || random.random::<f64>() < odds * log_ratio.exp())
}

fn below(random: &mut Xoshiro256PlusPlus, bound: usize) -> usize {
    ((u128::from(random.next_u64()) * bound as u128) >> 64) as usize
}

/// Mostly one of the likelier candidates, but any variable can be drawn.
fn partner(graph: &Draft, a: usize, candidates: &[usize], random: &mut Xoshiro256PlusPlus) -> usize {
    if below(random, 10) == 0 || candidates.is_empty() {
        return (a + 1 + below(random, graph.variables() - 1)) % graph.variables();
    }
    let reach = 1 + below(random, candidates.len());
    candidates[below(random, reach)]
}

/// Adds or removes one edge.
fn toggle(graph: &Draft, a: usize, b: usize, random: &mut Xoshiro256PlusPlus) -> Option<Proposal> {
    let link = graph.link(a, b).difference(SINGLE_EDGES[below(random, 3)]);
    (!(link.has(Link::FORWARD) && link.has(Link::BACKWARD)))
        .then(|| Changes::from_elem((a, b, link), 1).into())
}

/// Toggles an edge between two neighbours of `a`. The degree of `a` stays, so the reverse is as likely.
fn shortcut(graph: &Draft, a: usize, b: usize, random: &mut Xoshiro256PlusPlus) -> Option<Proposal> {
    let c = graph.neighbour(a, below(random, graph.degree(a))).0;
    if b == c { None } else { toggle(graph, b, c, random) }
}

/// Gives an adjacent pair other edges.
fn remark(a: usize, b: usize, old: Link, random: &mut Xoshiro256PlusPlus) -> Option<Proposal> {
    const BOWS: [Link; 2] = [Link::FORWARD.with(Link::HIDDEN), Link::BACKWARD.with(Link::HIDDEN)];
    let single = SINGLE_EDGES.iter().position(|&link| link == old);
    let new = match (below(random, 4), single) {
        (0, _) => *SINGLE_EDGES.iter().chain(&BOWS).nth(below(random, 5))?,
        (_, Some(at)) => SINGLE_EDGES[(at + 1 + below(random, 2)) % 3],
        (_, None) => old,
    };
    (new != old).then(|| Changes::from_elem((a, b, new), 1).into())
}

/// Redraws the edge a-b together with the edges by which one neighbour is attached to its ends. This moves
/// an edge from one end to the other, makes and unmakes colliders, and trades a triangle for a hidden cause.
fn rewire_one(
    graph: &Draft,
    a: usize,
    b: usize,
    old: Link,
    random: &mut Xoshiro256PlusPlus,
) -> Option<Proposal> {
    const LINKS: [Link; 4] = [Link::NONE, Link::FORWARD, Link::BACKWARD, Link::HIDDEN];
    let around = attached(graph, a, b, Link::FORWARD.with(Link::BACKWARD).with(Link::HIDDEN));
    let c = *around.get(below(random, around.len()))?;
    let attachment = 1 + below(random, 15);
    let new = [SINGLE_EDGES[below(random, 3)], LINKS[attachment / 4], LINKS[attachment % 4]];
    let old = [old, graph.link(a, c), graph.link(b, c)];
    if !old.iter().all(|link| LINKS.contains(link)) {
        return None;
    }
    let changes = [(a, b), (a, c), (b, c)].into_iter().zip(old.into_iter().zip(new));
    let changes = changes.filter(|(_, (old, new))| old != new).map(|((x, y), (_, new))| (x, y, new));
    Some(with_degree_odds(graph, a, changes.collect()))
}

/// Redraws the edge a-b, and shares out again the edges that point into its ends.
fn rewire_all(
    graph: &Draft,
    a: usize,
    b: usize,
    old: Link,
    random: &mut Xoshiro256PlusPlus,
) -> Option<Proposal> {
    let at = SINGLE_EDGES.iter().position(|&link| link == old)?;
    let mut changes: Changes = smallvec![(a, b, SINGLE_EDGES[(at + 1 + below(random, 2)) % 3])];
    for c in attached(graph, a, b, Link::BACKWARD.with(Link::HIDDEN)) {
        let old = (graph.link(a, c), graph.link(b, c));
        let kind = old.0.with(old.1);
        if (kind == Link::BACKWARD || kind == Link::HIDDEN) && below(random, 4) > 0 {
            let new = [(kind, Link::NONE), (Link::NONE, kind), (kind, kind)][below(random, 3)];
            changes.extend(
                [(a, old.0, new.0), (b, old.1, new.1)]
                    .into_iter()
                    .filter(|end| end.1 != end.2)
                    .map(|end| (end.0, c, end.2)),
            );
        }
    }
    Some(with_degree_odds(graph, a, changes))
}

/// The other variables that an edge of these kinds joins to `a` or to `b`.
fn attached(graph: &Draft, a: usize, b: usize, kinds: Link) -> Set {
    let mut found: Set = graph.linked(a, kinds).filter(|&c| c != b).collect();
    for c in graph.linked(b, kinds) {
        if c != a && !found.contains(&c) {
            found.push(c);
        }
    }
    found
}

/// The edge was drawn among those of `a`, so its chance changes with their number.
fn with_degree_odds(graph: &Draft, a: usize, changes: Changes) -> Proposal {
    let at_a = changes.iter().filter(|change| change.0 == a);
    let gained: f64 = at_a
        .map(|&(_, c, new)| f64::from(new != Link::NONE) - f64::from(graph.link(a, c) != Link::NONE))
        .sum();
    let degree = graph.degree(a) as f64;
    Proposal { changes, odds: degree / (degree + gained) }
}
