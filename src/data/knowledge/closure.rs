//! From what was stated to all that follows from it, or to the contradiction in it.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::NodeIndex;

use super::constraints::{Constraints, Partners};
use super::error::KnowledgeFault;
use super::grounds::Grounds;
use super::stated::Relation;
use super::witness;

/// For each variable, a set of variables.
type Sets = Vec<FixedBitSet>;

pub(super) fn constraints(grounds: &Grounds) -> Result<Constraints, KnowledgeFault> {
    let order = toposort(&grounds.required, None).map_err(|_| cycle(grounds))?;
    let children =
        |cause: NodeIndex<usize>| grounds.required.neighbors(cause).map(move |c| (cause.index(), c.index()));
    let pairs = order.into_iter().flat_map(children).collect_vec();
    let (mut non_ancestors, mut non_parents) = stated(grounds);
    check_paths(grounds, &pairs, &non_ancestors)?;
    let arrows = required_arrows(grounds, &non_parents)?;

    close(&mut non_ancestors, &pairs);
    for &(cause, effect) in &grounds.bridged {
        non_parents[effect].remove(cause);
    }
    non_parents.iter_mut().zip(&non_ancestors).for_each(|(parents, ancestors)| parents.union_with(ancestors));

    let analysed = grounds.analysed;
    let among_analysed = |pairs: Vec<(usize, usize)>| {
        let kept = pairs.into_iter().filter(|&(cause, effect)| cause.max(effect) < analysed);
        kept.sorted_by_key(|&(cause, effect)| (&grounds.names[cause], &grounds.names[effect]))
            .dedup()
            .collect()
    };
    let mut non_spouses = mutual(grounds, Relation::denies_hidden_causes);
    let unconfounded = non_spouses.iter().positions(|others| others.count_ones(..) + 1 == analysed);
    let unconfounded: FixedBitSet = unconfounded.collect();
    unconfounded.ones().for_each(|variable| non_spouses[variable].clear());
    non_spouses.iter_mut().for_each(|others| others.difference_with(&unconfounded));
    let mut non_adjacent = mutual(grounds, |relation| relation == Relation::NotAdjacent);
    for (a, b) in grounds.bridged.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        non_adjacent.get_mut(a).into_iter().for_each(|others| others.remove(b));
    }
    let mut constraints = Constraints {
        observed: analysed,
        unconfounded,
        non_spouses: partners(non_spouses),
        non_adjacent: partners(non_adjacent),
        non_ancestors: restrict(non_ancestors, analysed),
        non_parents: restrict(non_parents, analysed),
        required_ancestry: among_analysed(pairs.into_iter().chain(grounds.bridged.iter().copied()).collect()),
        required_arrows: among_analysed(arrows),
        witness: Vec::new(),
        window: None,
    };
    constraints.witness = among_analysed(witness::find(&constraints, grounds)?);
    Ok(constraints)
}

/// The non-ancestors and the non-parents that the tiers and claims give outright.
fn stated(grounds: &Grounds) -> (Sets, Sets) {
    let n = grounds.names.len();
    let empty = FixedBitSet::with_capacity(n);
    let (mut non_ancestors, mut non_parents) = (vec![empty.clone(); n], vec![empty.clone(); n]);

    let mut later = empty.clone();
    for tier in grounds.tiers.iter().rev() {
        tier.members.iter().for_each(|&member| non_ancestors[member].union_with(&later));
        later.extend(tier.members.iter().copied());
    }
    let mut out_of_reach = empty.clone();
    for (position, tier) in grounds.tiers.iter().enumerate() {
        if let Some(source) = position.checked_sub(2).map(|p| &grounds.tiers[p]).filter(|tier| tier.next_only)
        {
            out_of_reach.extend(source.members.iter().copied());
        }
        let denied =
            if tier.starred { &out_of_reach | &set(n, Some(&tier.members)) } else { out_of_reach.clone() };
        tier.members.iter().for_each(|&member| non_parents[member].union_with(&denied));
    }

    add_claims(&mut non_ancestors, grounds, Relation::denies_paths);
    add_claims(&mut non_parents, grounds, Relation::denies_arrows);
    (non_ancestors, non_parents)
}

/// These members, or else all `n` variables.
fn set(n: usize, members: Option<&[usize]>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(n);
    match members {
        Some(members) => set.extend(members.iter().copied()),
        None => set.insert_range(..),
    }
    set
}

/// Adds the causes of each claim of this kind to the set of each of its effects.
fn add_claims(sets: &mut Sets, grounds: &Grounds, kind: fn(Relation) -> bool) {
    for claim in grounds.claims.iter().filter(|claim| kind(claim.relation)) {
        let [causes, effects] = [&claim.causes, &claim.effects].map(|side| set(sets.len(), side.as_deref()));
        effects.ones().for_each(|effect| sets[effect].union_with(&causes));
        if claim.relation.is_mutual() {
            causes.ones().for_each(|cause| sets[cause].union_with(&effects));
        }
    }
}

/// For each analysed variable, the others that a claim of this kind pairs it with. Empty if there is no such claim.
fn mutual(grounds: &Grounds, kind: fn(Relation) -> bool) -> Sets {
    if !grounds.claims.iter().any(|claim| kind(claim.relation)) {
        return Vec::new();
    }
    let n = grounds.names.len();
    let mut sets = vec![FixedBitSet::with_capacity(n); n];
    add_claims(&mut sets, grounds, kind);
    restrict(sets, grounds.analysed)
}

fn partners(sets: Sets) -> Partners {
    sets.into_iter().enumerate().filter(|(_, others)| !others.is_clear()).collect()
}

/// Fails if the required pairs, in topological order, chain into a path that is denied.
fn check_paths(
    grounds: &Grounds,
    pairs: &[(usize, usize)],
    non_ancestors: &Sets,
) -> Result<(), KnowledgeFault> {
    let n = non_ancestors.len();
    let mut ancestors = vec![FixedBitSet::with_capacity(n); n];
    for &(cause, effect) in pairs {
        ancestors[effect] = &ancestors[effect] | &ancestors[cause];
        ancestors[effect].insert(cause);
    }
    let clashes = (0..n)
        .flat_map(|effect| ancestors[effect].intersection(&non_ancestors[effect]).map(move |c| (c, effect)));
    let Some((cause, effect)) = clashes.min_by_key(|&(c, e)| (&grounds.names[c], &grounds.names[e])) else {
        return Ok(());
    };
    let path = grounds.path(cause, effect).unwrap_or_default();
    Err(KnowledgeFault::Clash(named(grounds, &path), grounds.pieces(&[&path], grounds.denial(cause, effect))))
}

fn required_arrows(grounds: &Grounds, non_parents: &Sets) -> Result<Vec<(usize, usize)>, KnowledgeFault> {
    let arrows = grounds.required_pairs().filter(|pair| pair.2 == Relation::Arrow);
    let arrows = arrows.map(|(cause, effect, _)| (cause, effect)).collect_vec();
    let Some(&(from, to)) = arrows.iter().find(|&&(from, to)| non_parents[to][from]) else {
        return Ok(arrows);
    };
    let pieces = grounds.pieces(&[&[from, to]], grounds.arrow_denial(from, to));
    Err(KnowledgeFault::Clash(named(grounds, &[from, to]), pieces))
}

/// If a may not cause c, nothing below a may cause anything above c. With a = c, this forbids cycles.
fn close(non_ancestors: &mut Sets, pairs: &[(usize, usize)]) {
    non_ancestors.iter_mut().enumerate().for_each(|(variable, set)| set.insert(variable));
    for &(cause, effect) in pairs.iter().rev() {
        non_ancestors[cause] = &non_ancestors[cause] | &non_ancestors[effect];
    }
    for set in non_ancestors {
        for &(cause, effect) in pairs {
            if set.contains(cause) {
                set.insert(effect);
            }
        }
    }
}

/// The sets of the first `n` variables, over the others among them.
fn restrict(sets: Sets, n: usize) -> Sets {
    let restrict = |(variable, mut set): (usize, FixedBitSet)| {
        set.remove_range(n..);
        let mut set = FixedBitSet::with_capacity_and_blocks(n, set.as_slice().iter().copied());
        set.remove(variable);
        set
    };
    sets.into_iter().take(n).enumerate().map(restrict).collect()
}

/// Shows a shortest cycle through the first name that lies on one.
fn cycle(grounds: &Grounds) -> KnowledgeFault {
    let graph = &grounds.required;
    let components = kosaraju_scc(graph)
        .into_iter()
        .filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    let start = components.flatten().min_by_key(|node| &grounds.names[node.index()]);
    let cycles = start.into_iter().flat_map(|start| {
        let back = graph.neighbors(start).filter_map(move |next| grounds.path(next.index(), start.index()));
        back.map(move |back| [vec![start.index()], back].concat())
    });
    let cycle = cycles.min_by_key(Vec::len).unwrap_or_default();
    KnowledgeFault::Cycle(named(grounds, &cycle), grounds.pieces(&[&cycle], None))
}

fn named(grounds: &Grounds, path: &[usize]) -> Vec<String> {
    path.iter().map(|&variable| grounds.names[variable].clone()).collect()
}
