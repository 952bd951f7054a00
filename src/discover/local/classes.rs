//! The DAG classes on two to five variables that score nearly as well as the best, by branch and bound.
//!
//! A tree spells out one DAG per class by removing a sink at a time. The bound is the best DAG on the nodes
//! that remain, so the walk enters only branches that come within the margin.

use std::ops::Range;
use std::sync::OnceLock;

use bccd_rules::{Class, MAX_NODES, SmallDag, classes};
use itertools::Itertools;

use crate::score::bits;

pub const SUBSETS: usize = 1 << MAX_NODES;
/// Classes whose score is further than this below the best are skipped.
const MARGIN: f64 = 11.0;

/// A sink's number times [`SUBSETS`], plus the mask of its parents.
type Family = u8;

struct Branch {
    family: Family,
    /// The nodes that remain. With only one, the DAG is complete.
    rest: u8,
    /// The branches below this one or, if the DAG is complete, its class.
    next: Range<u16>,
}

/// Visits each class within the margin with its shortfall from the best, given f of each subset of the nodes.
pub fn for_each_likely_class(
    nodes: usize,
    f: &[f64; SUBSETS],
    edge_log_odds: f64,
    mut visit: impl FnMut(&'static Class, f64),
) {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let mut walk =
        Walk { tree: tree(nodes), classes: classes(nodes), family: [0.0; 256], best: [0.0; SUBSETS] };
    let mut best_family = [f64::NEG_INFINITY; 256];
    for subset in 1..1usize << nodes {
        let prior = f64::from(subset.count_ones() - 1) * edge_log_odds;
        let mut best = f64::NEG_INFINITY;
        for v in 0..MAX_NODES {
            let parents = subset & !(1 << v);
            if parents != subset {
                let at = v * SUBSETS + parents;
                walk.family[at] = f[subset] - f[parents] + prior;
                // Dropping a node that is no parent finds this slot, still unset. So the loop needs no test.
                let fewer = (0..MAX_NODES).map(|u| best_family[at & !(1 << u)]);
                best_family[at] = fewer.fold(walk.family[at], larger);
                best = larger(best, walk.best[parents] + best_family[at]);
            }
        }
        walk.best[subset] = best;
    }
    walk.descend(&walk.tree[0], -walk.best[(1 << nodes) - 1], &mut visit);
}

struct Walk {
    tree: &'static [Branch],
    classes: &'static [Class],
    family: [f64; 256],
    /// The score of the best DAG on each subset.
    best: [f64; SUBSETS],
}

impl Walk {
    fn descend(&self, from: &Branch, above: f64, visit: &mut impl FnMut(&'static Class, f64)) {
        let score = |branch: &Branch| above + self.family[usize::from(branch.family)];
        let bound = |branch: &Branch| score(branch) + self.best[usize::from(branch.rest) % SUBSETS];
        for branches in self.tree[from.next.start.into()..from.next.end.into()].chunks(u64::BITS as usize) {
            // A mask first: which branches pass is too irregular for the processor to predict.
            let passed =
                branches.iter().rev().fold(0, |mask, branch| mask << 1 | u64::from(bound(branch) > -MARGIN));
            for branch in bits(passed).map(|at| &branches[at]) {
                if branch.rest & (branch.rest - 1) == 0 {
                    visit(&self.classes[usize::from(branch.next.start)], -bound(branch));
                } else {
                    self.descend(branch, score(branch), visit);
                }
            }
        }
    }
}

/// The root, then the branches level by level.
fn tree(nodes: usize) -> &'static [Branch] {
    static TREES: [OnceLock<Vec<Branch>>; MAX_NODES + 1] = [const { OnceLock::new() }; MAX_NODES + 1];
    TREES[nodes].get_or_init(|| {
        let mut spellings = classes(nodes).iter().map(|class| spell(&class.dag)).zip(0u16..).collect_vec();
        radsort::sort_by_key(&mut spellings, |entry| u32::from_be_bytes(entry.0));
        let mut tree = vec![Branch { family: 0, rest: (1 << nodes) - 1, next: 0..0 }];
        let mut below = vec![&spellings[..]];
        let mut at = 0;
        while let Some(&group) = below.get(at) {
            let rest = tree[at].rest;
            let (depth, first) = (nodes - rest.count_ones() as usize, tree.len() as u16);
            for part in group.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                let (family, class) = (part[0].0[depth], part[0].1);
                tree.push(Branch { family, rest: rest & !(1 << (family >> MAX_NODES)), next: class..class });
                if depth + 2 < nodes {
                    below.push(part);
                }
            }
            tree[at].next = first..tree.len() as u16;
            at += 1;
        }
        tree
    })
}

/// The family of each sink in turn.
fn spell(dag: &SmallDag) -> [Family; MAX_NODES - 1] {
    let mut rest = (1u8 << dag.len()) - 1;
    let mut families = [0; MAX_NODES - 1];
    for family in &mut families[..dag.len() - 1] {
        let have_children = (0..dag.len()).fold(0, |mask, v| mask | (dag.parents(v) * (rest >> v & 1)));
        let sink = (rest & !have_children).trailing_zeros() as usize;
        *family = (sink as u8) << MAX_NODES | dag.parents(sink);
        rest &= !(1 << sink);
    }
    families
}
