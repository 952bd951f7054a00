//! A causal graph as GML, which DoWhy and networkx read.

use crate::graph::CausalGraph;

/// The graph as a DAG in which each hidden cause is a node of its own.
pub fn write(names: &[String], graph: &CausalGraph, comment: Option<&str>) -> String {
    let mut text = String::from("graph [\n  directed 1\n");
    text.extend(comment.map(|comment| format!("  comment {}\n", quoted(comment))));
    let mut arrows = Vec::from_iter(graph.directed());
    for (id, name) in names.iter().enumerate() {
        text += &format!("  node [ id {id} label {} ]\n", quoted(name));
    }
    for ((a, b), id) in graph.bidirected().zip(names.len()..) {
        let label = quoted(&format!("hidden cause of {} and {}", names[a], names[b]));
        text += &format!("  node [ id {id} label {label} observed \"no\" latent 1 ]\n");
        arrows.extend([(id, a), (id, b)]);
    }
    text.extend(arrows.iter().map(|(from, to)| format!("  edge [ source {from} target {to} ]\n")));
    text + "]\n"
}

/// GML is ASCII, and has no escape but the numbered entity.
fn quoted(text: &str) -> String {
    let letter = |letter: char| match letter {
        ' '..='~' if !"\"&".contains(letter) => letter.into(),
        _ => format!("&#{};", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(letter).collect::<String>())
}
