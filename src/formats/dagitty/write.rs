//! Writing `pag { A @-> B }`.

use super::read::EDGES;
use crate::formats::markup::quoted_for_r;
use crate::formats::tetrad::forward_edges;
use crate::graph::MixedGraph;

/// The graph as a dagitty `pag`.
pub fn write_pag(names: &[String], graph: &MixedGraph) -> String {
    let names: Vec<_> = names.iter().map(|name| quoted_for_r(name)).collect();
    let mut text = String::from("pag {\n");
    names.iter().for_each(|name| text += &format!("  {name}\n"));
    for (a, b, mark_a, mark_b) in forward_edges(graph) {
        let written = EDGES.iter().rfind(|symbol| (symbol.1, symbol.2) == (mark_a, mark_b));
        let (symbol, ..) = written.expect("every pair of marks has a symbol");
        text += &format!("  {} {symbol} {}\n", names[a], names[b]);
    }
    text + "}\n"
}
