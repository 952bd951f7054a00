//! The picture of the edges that recur in resamples.

use super::{Drawing, Key, Line, Link, Node, Style};
use crate::discover::stability::{Recurrence, Stability};
use crate::graph::Mark::{Arrow, Tail};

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
        let style = Style::new(marks[0], marks[1], Line::for_probability(edge.frequency));
        let label = (edge.frequency < 1.0).then(|| format!("{:.2}", edge.frequency));
        (nodes[0] != nodes[1]).then_some(Link { nodes, style, label, chances: [edge.frequency, 1.0, 1.0] })
    };
    let links: Vec<_> =
        stability.edges.iter().filter(|edge| edge.frequency >= DRAWN_FREQUENCY).filter_map(link).collect();
    let keys = [
        (Line::Bold, "in 0.9 of the resamples or more; no number: in all"),
        (Line::Thin, "in 0.7 to 0.9 of them"),
        (Line::Dashed, "in 0.5 to 0.7 of them"),
    ];
    let used = keys.into_iter().filter(|key| links.iter().any(|link| link.style.line == key.0));
    let legend =
        used.map(|(line, text)| Key { style: Style::new(Tail, Tail, line), text: text.into() }).collect();
    let nodes = stability.names.iter().map(|name| Node { name: name.clone(), highlighted: false }).collect();
    Drawing { title: stability.headline(), nodes, links, legend, banner: None }.to_svg()
}
