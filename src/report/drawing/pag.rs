//! The drawing of a result of discovery.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::model::{CONFIDENT, DOUBTFUL, Drawing, Line, Link, Style, Tone};
use crate::discover::{Basis, CUT_SHORT, Discovery, Edge, ResultError};
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::report::summary::discovery::{headline, legend};
use crate::words::probability;

impl Drawing {
    /// Link `i` is `result.edges[i]`.
    pub fn of_result(result: &Discovery) -> Result<Self, ResultError> {
        result.graph()?;
        let node: FxHashMap<&str, usize> =
            result.variables.iter().map(|v| v.name.as_str()).zip(0..).collect();
        let link = |(edge, [p_a, p_b]): (Edge, [Option<f64>; 2])| {
            let end = |mark: Mark, basis: Basis, p: Option<f64>| match p.unwrap_or(0.5) {
                _ if basis == Basis::Knowledge => (1.0, Tone::Known),
                _ if mark == Circle => (1.0, Tone::Plain),
                p => (p, if p < DOUBTFUL { Tone::Doubtful } else { Tone::Plain }),
            };
            let (p_a, tone_a) = end(edge.mark_a, edge.basis_a, p_a);
            let (p_b, tone_b) = end(edge.mark_b, edge.basis_b, p_b);
            let line = Line::for_probability(edge.p_adjacent);
            Link {
                nodes: [node[&*edge.a], node[&*edge.b]],
                style: Style { marks: [edge.mark_a, edge.mark_b], tones: [tone_a, tone_b], line },
                label: Some(probability(edge.p_adjacent)).filter(|label| !label.starts_with('>')),
                chances: [edge.p_adjacent, p_a, p_b],
            }
        };
        let mut drawing = Self {
            title: headline(result),
            names: result.names(),
            links: result.shown_edges().map(link).collect(),
            banner: (!result.complete).then_some(CUT_SHORT),
            ranks: result
                .window()
                .map(|window| (0..node.len()).map(|v| window.lags - window.lag(v)).collect()),
            ..Self::default()
        };
        add_legend(&mut drawing, result);
        Ok(drawing)
    }

    /// Of a time series, a node for each series, and on each edge its lags. Of any other result, the same as above.
    pub fn summary(result: &Discovery) -> Result<Self, ResultError> {
        let whole = Self::of_result(result)?;
        let Some(window) = result.window() else { return Ok(whole) };
        let (mut links, mut own_lags) =
            (Vec::<(Link, Vec<usize>)>::new(), vec![Vec::new(); window.slice(0).count()]);
        let current = whole.links.into_iter().filter(|link| window.is_current(link.nodes[0], link.nodes[1]));
        // Of the lags that share a line, the likeliest gives it its style.
        for link in current.sorted_by(|x, y| y.chances[0].total_cmp(&x.chances[0])) {
            let (nodes, lag) = (
                link.nodes.map(|v| window.series(v)),
                window.lag(link.nodes[0]).max(window.lag(link.nodes[1])),
            );
            match links.iter_mut().find(|own| own.0.nodes == nodes && own.0.style.marks == link.style.marks) {
                _ if nodes[0] == nodes[1] => own_lags[nodes[0]].push(lag),
                Some((_, lags)) => lags.push(lag),
                None => links.push((Link { nodes, ..link }, vec![lag])),
            }
        }
        let listed = |lags: &[usize]| lags.iter().sorted().join(",");
        let name = |(v, lags): (usize, &Vec<usize>)| match &lags[..] {
            [] => window.names()[v].clone(),
            lags => format!("{} ↻{}", window.names()[v], listed(lags)),
        };
        let mut drawing = Self {
            names: window.slice(0).zip(&own_lags).map(name).collect(),
            links: links
                .into_iter()
                .map(|(link, lags)| Link { label: Some(listed(&lags)), ..link })
                .collect(),
            footnote: Some("An edge's numbers are its lags in steps. ↻ gives those of a series' own past."),
            legend: Vec::new(),
            ranks: None,
            ..whole
        };
        add_legend(&mut drawing, result);
        Ok(drawing)
    }
}

fn add_legend(drawing: &mut Drawing, result: &Discovery) {
    for &(first, second, meaning) in legend(result) {
        drawing.key(Style::new([first, second], Line::Bold), meaning, |style| style.marks == [first, second]);
    }
    drawing.line_keys([
        if drawing.footnote.is_some() {
            format!("edge probability {CONFIDENT} or more")
        } else if drawing.links.iter().any(|link| link.label.is_some()) {
            format!("edge probability {CONFIDENT} or more; no number: over 0.99")
        } else {
            "every edge has a probability over 0.99".into()
        },
        format!("edge probability {DOUBTFUL} to {CONFIDENT}"),
        format!("edge probability under {DOUBTFUL}"),
    ]);
    for (tone, text) in [
        (Tone::Doubtful, format!("tail or arrowhead with probability under {DOUBTFUL}")),
        (Tone::Known, "tail or arrowhead that background knowledge decides".into()),
    ] {
        let sample = Style { marks: [Tail, Arrow], tones: [tone; 2], line: Line::Bold };
        drawing.key(sample, text, |style| style.tones.contains(&tone));
    }
}
