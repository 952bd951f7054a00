//! Results made from known graphs, for the tests of what is done with a result.

use bccd::discover::Discovery;
use bccd::graph::{CausalGraph, MixedGraph};
use itertools::Itertools;
use serde_json::json;

/// Names that are markup, formulas or syntax in one format or another, sorted.
pub const AWKWARD: [&str; 8] = [
    "(a;b),c",
    "</script><img src=x>",
    "<b>",
    "=1+1",
    "Größe",
    "blood pressure",
    "say \"hi\" &amp; \\n",
    "温度",
];

/// `v00`, `v01` and so on.
pub fn numbered(nodes: usize) -> Vec<String> {
    (0..nodes).map(|v| format!("v{v:02}")).collect()
}

/// A result with these edges, all certain, over continuous variables.
pub fn result_with(names: &[impl AsRef<str>], graph: &MixedGraph) -> Discovery {
    let name = |v: usize| names[v].as_ref();
    let variables = (0..names.len()).map(|v| json!({"name": name(v), "type": "continuous"})).collect_vec();
    let edge = |(a, b, mark_a, mark_b)| json!({"a": name(a), "b": name(b), "mark_a": mark_a, "mark_b": mark_b, "p_adjacent": 1});
    let edges = graph.edges().map(edge).collect_vec();
    let result = json!({"format": "bccd-result/1", "variables": variables, "edges": edges, "complete": true});
    Discovery::from_json(&result.to_string()).unwrap()
}

/// The result that endless data from this graph would give.
pub fn ideal_result(names: &[impl AsRef<str>], graph: &CausalGraph) -> Discovery {
    result_with(names, &graph.to_mag().to_pag())
}

/// Eight nodes, whose PAG has every kind of edge: 0 o-> 1 <-> 2 <-o 3, 1 --> 4, 5 o-o 6, and 7 alone.
pub fn every_kind_of_edge() -> CausalGraph {
    CausalGraph::new(8, [(0, 1), (3, 2), (1, 4), (5, 6)], [(1, 2)]).unwrap()
}
