//! Tetrad's text format for graphs.

use rustc_hash::FxHashSet;

use crate::graph::{Mark, MixedGraph};

/// The graph as Tetrad and causal-learn read it. Names are changed where the format cannot hold them.
pub fn write(names: &[String], graph: &MixedGraph) -> String {
    let names = legal_names(names);
    let mut text = format!("Graph Nodes:\n{}\n\nGraph Edges:\n", names.join(";"));
    for (index, (a, b, mark_a, mark_b)) in graph.edges().enumerate() {
        let (a, b, mark_a, mark_b) =
            if points_back(mark_a, mark_b) { (b, a, mark_b, mark_a) } else { (a, b, mark_a, mark_b) };
        text += &format!("{}. {} {} {}\n", index + 1, names[a], Mark::edge_symbol(mark_a, mark_b), names[b]);
    }
    text
}

/// Whether an edge reads better from its second end, as `B --> A` does for `A <-- B`.
pub(crate) fn points_back(first: Mark, second: Mark) -> bool {
    let rank = |mark: Mark| [0, 2, 1][mark as usize];
    rank(first) > rank(second)
}

/// The names with `_` for each space, comma and semicolon, and for an opening bracket, which would
/// mark a latent or selection variable. Names that are legal already keep their spelling.
pub fn legal_names(names: &[String]) -> Vec<String> {
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    let legal = |name: &String| {
        let mut changed =
            name.replace(|c: char| c.is_whitespace() || c.is_control() || ";,".contains(c), "_");
        if changed.starts_with(['(', '[']) {
            changed.insert(0, '_');
        }
        while changed != *name && !taken.insert(changed.clone()) {
            changed.push('_');
        }
        changed
    };
    names.iter().map(legal).collect()
}
