//! One causal graph of a result, for the tools that take no PAG.

use itertools::Itertools;

use super::premises::with_marks;
use crate::data::{Constraints, Knowledge, MagSearch, find_mag};
use crate::discover::{Discovery, ResultError};
use crate::explain::stored_knowledge;
use crate::graph::CausalGraph;
use crate::graph::Mark::Circle;

/// A causal graph that the result stands for, to which no hidden cause can be added without changing its PAG or
/// going against its knowledge. A circle becomes a tail where it can, with a hidden cause beside the arrow.
pub fn most_confounded(result: &Discovery) -> Result<CausalGraph, ResultError> {
    let (pag, shown) = (result.pag()?, result.graph()?);
    let known =
        stored_knowledge(result, Knowledge::resolve)?.unwrap_or_else(|| Constraints::none(pag.node_count()));
    let mag = match find_mag(&pag, &with_marks(&known, &pag, &shown)) {
        MagSearch::Found(mag) => mag,
        _ => pag.to_mag(),
    };
    let mut graph = mag.to_causal();
    let is_member = |graph: &CausalGraph| graph.to_mag() == mag && known.admit_hidden_causes(graph);
    let is_open = |&(a, b): &(usize, usize)| shown.marks(a, b).is_some_and(|marks| marks.0 == Circle);
    let arrows = graph.directed().sorted_by_key(|arrow| !is_open(arrow)).collect_vec();
    for &(a, b) in arrows.iter().filter(|&&(a, b)| !mag.is_visible(a, b)) {
        let more = CausalGraph::new(mag.node_count(), graph.directed(), graph.bidirected().chain([(a, b)]))?;
        graph = Some(more).filter(is_member).unwrap_or(graph);
    }
    // A forbidden arrow is in the MAG only because hidden causes induce it, as an instrument's to the outcome is.
    for &arrow in arrows.iter().filter(|&&(a, b)| known.non_parents[b][a]) {
        graph = Some(graph.keeping(|a, b| (a, b) != arrow, |_, _| true)).filter(is_member).unwrap_or(graph);
    }
    Ok(graph)
}
