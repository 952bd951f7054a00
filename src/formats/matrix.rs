//! The adjacency matrices of pcalg and causal-learn, which differ in both index and code.

use itertools::Itertools;

use super::markup::quoted_for_r;
use crate::graph::{Mark, MixedGraph};

/// pcalg's `amat.pag`: entry (i, j) is the mark at j.
pub fn pcalg(graph: &MixedGraph) -> Vec<Vec<i8>> {
    entries(graph, |_, far| [3, 2, 1][far as usize])
}

/// causal-learn's `G.graph`: entry (i, j) is the mark at i.
pub fn causal_learn(graph: &MixedGraph) -> Vec<Vec<i8>> {
    entries(graph, |near, _| [-1, 1, 2][near as usize])
}

fn entries(graph: &MixedGraph, code: fn(Mark, Mark) -> i8) -> Vec<Vec<i8>> {
    let row = |i| {
        (0..graph.node_count()).map(|j| graph.marks(i, j).map_or(0, |(near, far)| code(near, far))).collect()
    };
    (0..graph.node_count()).map(row).collect()
}

/// As R's `write.table` writes it.
pub(crate) fn write_pcalg(names: &[String], graph: &MixedGraph) -> String {
    let names = names.iter().map(|name| quoted_for_r(name)).collect_vec();
    let rows =
        names.iter().zip(pcalg(graph)).map(|(name, row)| format!("{name} {}\n", row.iter().format(" ")));
    format!("{}\n{}", names.join(" "), rows.format(""))
}

/// For `numpy.loadtxt`. A comment holds the names.
pub(crate) fn write_causal_learn(names: &[String], graph: &MixedGraph) -> String {
    let rows = causal_learn(graph).into_iter().map(|row| row.iter().join(" ") + "\n");
    format!("# {}\n{}", serde_json::Value::from(names), rows.format(""))
}
