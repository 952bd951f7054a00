//! Writing `pag { A @-> B }`.

use super::read::EDGES;
use crate::formats::markup::renamed;
use crate::formats::tetrad::forward_edges;
use crate::graph::MixedGraph;
use crate::words::printable;

/// The names with `_` after each keyword, and after each backslash that would escape a quote. dagitty has no escape for that.
pub fn legal_names(names: &[String]) -> Vec<String> {
    renamed(names, |name| {
        let end = if ["graph", "node"].contains(&name) || name.ends_with('\\') { "_" } else { "" };
        printable(name).replace("\\\"", "\\_\"") + end
    })
}

/// The graph as a dagitty `pag`.
pub fn write_pag(names: &[String], graph: &MixedGraph) -> String {
    let names: Vec<_> =
        legal_names(names).iter().map(|name| format!("\"{}\"", name.replace('"', "\\\""))).collect();
    let mut text = String::from("pag {\n");
    names.iter().for_each(|name| text += &format!("  {name}\n"));
    for (a, b, mark_a, mark_b) in forward_edges(graph) {
        let written = EDGES.iter().rfind(|symbol| (symbol.1, symbol.2) == (mark_a, mark_b));
        let (symbol, ..) = written.expect("every pair of marks has a symbol");
        text += &format!("  {} {symbol} {}\n", names[a], names[b]);
    }
    text + "}\n"
}
