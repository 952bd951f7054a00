//! Writing `pag { A @-> B }`.

use crate::formats::tetrad::forward_edges;
use crate::graph::{Mark, MixedGraph};
use crate::words::printable;

/// The graph as a dagitty `pag`.
pub fn write_pag(names: &[String], graph: &MixedGraph) -> String {
    let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    let mut text = String::from("pag {\n");
    names.iter().for_each(|name| text += &format!("  {name}\n"));
    for (a, b, mark_a, mark_b) in forward_edges(graph) {
        let symbol = Mark::edge_symbol(mark_a, mark_b).replace('o', "@").replacen(
            "--",
            "-",
            usize::from(mark_a == Mark::Tail),
        );
        text += &format!("  {} {symbol} {}\n", names[a], names[b]);
    }
    text + "}\n"
}

/// dagitty keeps a backslash as it is, so one is doubled only where it would escape what follows.
fn quoted(name: &str) -> String {
    let name = printable(name);
    let mut text = String::from('"');
    for (at, letter) in name.char_indices() {
        let escapes = || name[at + 1..].chars().next().is_none_or(|next| "\"\\".contains(next));
        text.extend((letter == '"' || letter == '\\' && escapes()).then_some('\\'));
        text.push(letter);
    }
    text + "\""
}
