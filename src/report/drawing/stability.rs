//! The picture of the edges that recur in resamples.

use super::model::{Drawing, Line, Link, Style};
use crate::discover::stability::{Recurrence, Stability};
use crate::graph::Mark::Arrow;
use crate::report::edges::Chance;

/// Rarer edges are left out.
const DRAWN_FREQUENCY: f64 = 0.5;

/// The edges of most resamples, each with its commonest marks and its frequency, as SVG.
pub fn stability_svg(stability: &Stability) -> String {
    let node = |name: &String| stability.names.iter().position(|known| known == name);
    let link = |edge: &Recurrence| {
        let (mut nodes, mut marks) = ([node(&edge.a)?, node(&edge.b)?], edge.commonest);
        if marks[0] == Arrow && marks[1] != Arrow {
            nodes.reverse();
            marks.reverse();
        }
        let style = Style::new(marks, Line::for_probability(edge.frequency));
        let label = (edge.frequency < 1.0).then(|| format!("{:.2}", edge.frequency));
        (nodes[0] != nodes[1]).then_some(Link {
            nodes,
            style,
            label,
            chances: [Chance::Given; 3],
            remark: None,
        })
    };
    let links =
        stability.edges.iter().filter(|edge| edge.frequency >= DRAWN_FREQUENCY).filter_map(link).collect();
    let mut drawing =
        Drawing { title: stability.headline(), names: stability.names.clone(), links, ..Drawing::default() };
    let keys = [
        "in 0.9 of the resamples or more; no number: in all",
        "in 0.7 to 0.9 of them",
        "in 0.5 to 0.7 of them",
    ];
    drawing.line_keys(keys.map(String::from));
    drawing.to_svg()
}
