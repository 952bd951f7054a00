//! Graphviz's DOT language.

use super::model::Line;
use crate::discover::{CUT_SHORT, Discovery};
use crate::graph::Mark;
use crate::words::{probability, quoted};

pub(crate) fn write(result: &Discovery) -> String {
    let mut text = String::from("digraph pag {\n");
    text += "  node [shape=box, style=rounded, fontname=Helvetica];\n";
    text += "  edge [dir=both, fontname=Helvetica, fontsize=10];\n";
    if !result.complete {
        text += &format!("  label={}; labelloc=t;\n", quoted(CUT_SHORT));
    }
    for variable in &result.variables {
        // Graphviz reads entities in a label, though not in a name. It takes a name that starts with % for one of its own.
        let name = quoted(&variable.name);
        let label = if name.contains(['&', '%']) {
            format!(" [label={}]", name.replace('&', "&amp;"))
        } else {
            String::new()
        };
        text += &format!("  {name}{label};\n");
    }
    for edge in result.edges.iter().map(|edge| edge.forwards()) {
        let shape = |mark: Mark| ["none", "normal", "odot"][mark as usize];
        let style =
            if Line::for_probability(edge.p_adjacent) == Line::Dashed { ", style=dashed" } else { "" };
        text += &format!(
            "  {} -> {} [arrowtail={}, arrowhead={}, label=\" {}\"{style}];\n",
            quoted(&edge.a),
            quoted(&edge.b),
            shape(edge.mark_a),
            shape(edge.mark_b),
            probability(edge.p_adjacent),
        );
    }
    text + "}\n"
}
