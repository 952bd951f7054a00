//! The sampler's proposals. Each is its own reverse, or comes with the ratio that corrects for that.

use itertools::{Itertools, iproduct};
use rand::Rng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

use super::chain::Chain;
use super::estimate::Edit;
use crate::discover::draft::{Draft, Link};
use crate::score::Set;

pub type Edits = SmallVec<[Edit; 8]>;

const SINGLE_EDGES: [Link; 3] = [Link::FORWARD, Link::BACKWARD, Link::HIDDEN];
pub const LINKS: [Link; 4] = [Link::NONE, Link::FORWARD, Link::BACKWARD, Link::HIDDEN];
pub const BOWS: [Link; 2] = [Link::FORWARD.with(Link::HIDDEN), Link::BACKWARD.with(Link::HIDDEN)];

/// The triangles at a variable that are redrawn in every way. A hub may have thousands.
const MOST_TRIANGLES: usize = 8;

#[derive(Clone, Copy)]
enum Move {
    Toggle,
    Remark,
    /// A toggle between two neighbours.
    Shield,
    RewireOne,
    RewireAll,
}

use Move::{Remark, RewireAll, RewireOne, Shield, Toggle};

/// Each kind as often as it is to be tried.
const MOVES: [Move; 12] =
    [Toggle, Toggle, Toggle, Remark, Remark, Remark, Remark, Shield, Shield, RewireOne, RewireOne, RewireAll];

/// Several small random numbers from one word: each takes the high part of a product and leaves the low.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        let product = u128::from(self.0) * bound as u128;
        self.0 = product as u64;
        (product >> 64) as usize
    }
}

/// One Metropolis-Hastings step around the variable `a`.
pub fn step(chain: &mut Chain, a: usize, candidates: &[usize], random: &mut Xoshiro256PlusPlus) {
    let (graph, dice) = (chain.graph(), &mut Dice(random.next_u64()));
    let (kind, degree) = (MOVES[dice.below(MOVES.len())], graph.degree(a));
    let mut edits = Edits::new();
    match (kind, (degree > 0).then(|| graph.neighbour(a, dice.below(degree)))) {
        (Toggle, _) => toggle(graph, a, partner(graph, candidates, dice), dice, &mut edits),
        (_, None) => {}
        (Remark, Some((b, old))) => remark(a, b, old, dice, &mut edits),
        // The degree of `a` stays, so the reverse is as likely.
        (Shield, Some((b, _))) => {
            toggle(graph, b, graph.neighbour(a, dice.below(degree)).0, dice, &mut edits)
        }
        (RewireOne, Some((b, old))) => rewire_one(graph, a, b, old, dice, &mut edits),
        (RewireAll, Some((b, old))) => rewire_all(graph, a, b, old, random, &mut edits),
    }
    if !edits.is_empty() {
        // A compound move starts from one of the edges at `a`, so its chance changes with their number.
        let at_a = edits.iter().filter(|edit| edit.a == a && matches!(kind, RewireOne | RewireAll));
        let gained: i32 =
            at_a.map(|edit| i32::from(edit.new != Link::NONE) - i32::from(edit.old != Link::NONE)).sum();
        let odds = if gained == 0 { 1.0 } else { degree as f64 / (degree as f64 + f64::from(gained)) };
        chain.attempt(&edits, odds, random);
    }
}

/// Tries every redrawing of some triangles at `a`. A DAG stands in for a hidden cause with a triangle, and
/// the way out is often one redrawing in dozens. This has no reverse, so it is for search alone.
pub fn redraw_triangles(chain: &mut Chain, a: usize, random: &mut Xoshiro256PlusPlus) {
    let graph = chain.graph();
    let later = graph.links(a).map(|entry| entry.0).filter(|&v| v > a);
    let triangles = later.array_combinations().filter(|&[b, c]| graph.link(b, c) != Link::NONE);
    for [b, c] in triangles.sample(random, MOST_TRIANGLES) {
        for (x, y, z) in iproduct!(LINKS, LINKS, LINKS) {
            let mut edits = Edits::new();
            for (from, to, new) in [(a, b, x), (a, c, y), (b, c, z)] {
                edit(&mut edits, from, to, chain.graph().link(from, to), new);
            }
            if edits.len() > 1 && [x, y, z].iter().filter(|&&link| link == Link::NONE).count() <= 1 {
                chain.attempt(&edits, 1.0, random);
            }
        }
    }
}

fn edit(edits: &mut Edits, a: usize, b: usize, old: Link, new: Link) {
    if old != new {
        edits.push(Edit { a, b, old, new });
    }
}

/// Mostly one of the likelier candidates, but any variable can be drawn.
fn partner(graph: &Draft, candidates: &[usize], dice: &mut Dice) -> usize {
    if dice.below(10) == 0 || candidates.is_empty() {
        return dice.below(graph.variables());
    }
    let reach = 1 + dice.below(candidates.len());
    candidates[dice.below(reach)]
}

/// Adds or removes one edge.
fn toggle(graph: &Draft, a: usize, b: usize, dice: &mut Dice, edits: &mut Edits) {
    let old = graph.link(a, b);
    let new = old.difference(SINGLE_EDGES[dice.below(3)]);
    if a != b && !(new.has(Link::FORWARD) && new.has(Link::BACKWARD)) {
        edit(edits, a, b, old, new);
    }
}

/// Gives an adjacent pair other edges, seldom two at once.
fn remark(a: usize, b: usize, old: Link, dice: &mut Dice, edits: &mut Edits) {
    let new = match (dice.below(4), dice.below(5)) {
        (0, any @ ..3) => SINGLE_EDGES[any],
        (0, bow) => BOWS[bow - 3],
        _ => another_single_edge(old, dice).unwrap_or(old),
    };
    edit(edits, a, b, old, new);
}

fn another_single_edge(old: Link, dice: &mut Dice) -> Option<Link> {
    SINGLE_EDGES.iter().position(|&link| link == old).map(|at| SINGLE_EDGES[(at + 1 + dice.below(2)) % 3])
}

/// Redraws the edge a-b together with the edges by which one neighbour is attached to its ends. This moves
/// an edge from one end to the other, makes and unmakes colliders, and trades a triangle for a hidden cause.
fn rewire_one(graph: &Draft, a: usize, b: usize, old: Link, dice: &mut Dice, edits: &mut Edits) {
    let around = attached(graph, a, b, Link::FORWARD.with(Link::BACKWARD).with(Link::HIDDEN));
    let Some(&c) = around.get(dice.below(around.len())) else { return };
    let (to_a, to_b, attachment) = (graph.link(a, c), graph.link(b, c), 1 + dice.below(15));
    if [old, to_a, to_b].iter().all(|link| !BOWS.contains(link)) {
        edit(edits, a, b, old, SINGLE_EDGES[dice.below(3)]);
        edit(edits, a, c, to_a, LINKS[attachment / 4]);
        edit(edits, b, c, to_b, LINKS[attachment % 4]);
    }
}

/// Redraws the edge a-b, and shares out again the edges that point into its ends.
fn rewire_all(
    graph: &Draft,
    a: usize,
    b: usize,
    old: Link,
    random: &mut Xoshiro256PlusPlus,
    edits: &mut Edits,
) {
    let Some(new) = another_single_edge(old, &mut Dice(random.next_u64())) else { return };
    edit(edits, a, b, old, new);
    for c in attached(graph, a, b, Link::BACKWARD.with(Link::HIDDEN)) {
        let (to_a, to_b, dice) = (graph.link(a, c), graph.link(b, c), &mut Dice(random.next_u64()));
        let kind = to_a.with(to_b);
        if (kind == Link::BACKWARD || kind == Link::HIDDEN) && dice.below(4) > 0 {
            let (new_a, new_b) = [(kind, Link::NONE), (Link::NONE, kind), (kind, kind)][dice.below(3)];
            edit(edits, a, c, to_a, new_a);
            edit(edits, b, c, to_b, new_b);
        }
    }
}

/// The other variables that an edge of these kinds joins to `a` or to `b`. In a time series, none may be joined by a copy,
/// which an edit elsewhere would take away.
fn attached(graph: &Draft, a: usize, b: usize, kinds: Link) -> Set {
    let mut found = Set::new();
    for (c, link) in graph.links(a).chain(graph.links(b)) {
        if link.has(kinds)
            && c != a
            && c != b
            && !found.contains(&c)
            && graph.is_current(a, c)
            && graph.is_current(b, c)
        {
            found.push(c);
        }
    }
    found
}
