//! What a covering set of experiments must achieve (Definition 1), on a known graph or an unknown one.

use itertools::Itertools;
use statrs::function::factorial::binomial;

use super::design::{Aim, Need};
use crate::data::Variable;
use crate::experiment::GraphBounds;
use crate::experiment::graph::limits::Feasible;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::{Block, Blocks};

/// The need of one block, or `None` if no feasible experiment informs it.
///
/// A full need sets the block's parents. A lean one sets only the ancestors that share a hidden cause with it,
/// and relies on the parents to take their values by themselves.
pub(crate) fn block_need(
    variables: &[Variable],
    blocks: &Blocks,
    block: &Block,
    full: bool,
    feasible: &Feasible,
) -> Option<Need> {
    let mut lean = blocks.order.earlier_spouses(block);
    if !lean.is_empty() {
        let ancestors = blocks.order.graph.ancestors(block.members.iter().copied());
        lean.retain(|&w| ancestors[w]);
    }
    let set = match (full || !feasible.allows(&lean)) && feasible.allows(&block.parents) {
        true => block.parents.clone(),
        false if !feasible.allows(&lean) => return None,
        false if full => {
            // Member by member, so that the need can share experiments with the first member's own.
            let parents = block.members.iter().flat_map(|&v| blocks.order.graph.parents(v)).copied();
            feasible.fill(&lean, &parents.filter(|u| !block.members.contains(u)).unique().collect_vec())
        }
        false => lean,
    };
    let free = block.scope.iter().copied().filter(|v| !set.contains(v)).collect();
    Some(Need { set, free, only: None, aim: Aim::Table, subject: block_name(variables, &block.members) })
}

pub(crate) fn block_name(variables: &[Variable], members: &[usize]) -> String {
    match &names(variables, members)[..] {
        [only] => only.clone(),
        all => format!("{{{}}}", all.join(", ")),
    }
}

/// The needs of every graph within the bounds: each small set, with each largest choice of parents.
/// `None` if they are more than `most`.
pub(crate) fn unknown_graph_needs(
    variables: &[Variable],
    bounds: GraphBounds,
    feasible: &Feasible,
    most: usize,
) -> Option<Vec<Need>> {
    let nodes = variables.len();
    let parents =
        |size: usize, others: usize| (size * bounds.max_parents).min(others).min(feasible.max_targets);
    let count = |size: usize| {
        binomial(nodes as u64, size as u64)
            * binomial((nodes - size) as u64, parents(size, nodes - size) as u64)
    };
    if (1..=bounds.max_component).map(count).sum::<f64>() > most as f64 {
        return None;
    }
    let mut needs = Vec::new();
    for free in (1..=bounds.max_component).flat_map(|size| (0..nodes).combinations(size)) {
        let others = (0..nodes).filter(|v| feasible.settable[*v] && !free.contains(v)).collect_vec();
        let subject = block_name(variables, &free);
        let need =
            |set| Need { set, free: free.clone(), only: None, aim: Aim::Table, subject: subject.clone() };
        needs.extend(others.iter().copied().combinations(parents(free.len(), others.len())).map(need));
    }
    Some(needs)
}
