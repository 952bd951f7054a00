//! The adjacency matrices of pcalg and causal-learn, which differ in both index and code.

use itertools::Itertools;

use super::markup::quoted_for_r;
use crate::graph::MixedGraph;

/// pcalg's `amat.pag` as R's `write.table` writes it: entry (i, j) is the mark at j.
pub(crate) fn pcalg(names: &[String], graph: &MixedGraph) -> String {
    let mut text = names.iter().map(|name| quoted_for_r(name)).join(" ") + "\n";
    for (i, name) in names.iter().enumerate() {
        let code = |j| graph.marks(i, j).map_or("0", |(_, at_j)| ["3", "2", "1"][at_j as usize]);
        text += &format!("{} {}\n", quoted_for_r(name), (0..names.len()).map(code).join(" "));
    }
    text
}

/// causal-learn's `G.graph` for `numpy.loadtxt`: entry (i, j) is the mark at i. A comment holds the names.
pub(crate) fn causal_learn(names: &[String], graph: &MixedGraph) -> String {
    let mut text = format!("# {}\n", serde_json::Value::from(names));
    for i in 0..names.len() {
        let code = |j| graph.marks(i, j).map_or("0", |(at_i, _)| ["-1", "1", "2"][at_i as usize]);
        text += &((0..names.len()).map(code).join(" ") + "\n");
    }
    text
}
