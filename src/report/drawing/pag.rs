//! The drawing of a result of discovery.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::model::{DOUBTFUL, Drawing, Line, Link, Style, Tone};
use crate::discover::{Basis, CUT_SHORT, Discovery, ResultError};
use crate::graph::Mark::{Arrow, Circle, Tail};
use crate::report::edges::{Chance, SURE, ShownEdge, meanings};
use crate::report::summary::discovery::headline;

impl Drawing {
    /// Link `i` is `result.edges[i]`.
    pub fn of_result(result: &Discovery) -> Result<Self, ResultError> {
        result.graph()?;
        let node: FxHashMap<&str, usize> =
            result.variables.iter().map(|v| v.name.as_str()).zip(0..).collect();
        let link = |ShownEdge { edge, chances, .. }| {
            let tone = |basis: Basis, chance: Chance| match basis {
                _ if chance.level() < DOUBTFUL => Tone::Doubtful,
                Basis::Knowledge => Tone::Known,
                Basis::Experiment => Tone::Tested,
                _ => Tone::Plain,
            };
            let (tones, line) = (
                [tone(edge.basis_a, chances[1]), tone(edge.basis_b, chances[2])],
                Line::for_probability(edge.p_adjacent),
            );
            Link {
                nodes: [node[&*edge.a], node[&*edge.b]],
                style: Style { marks: [edge.mark_a, edge.mark_b], tones, line },
                label: Some(chances[0].to_string()).filter(|label| !label.starts_with('>')),
                chances,
                remark: None,
            }
        };
        let mut drawing = Self {
            title: headline(result),
            names: result.names(),
            links: ShownEdge::all(result).map(link).collect(),
            banner: (!result.complete).then_some(CUT_SHORT),
            ranks: result
                .window()
                .map(|window| (0..node.len()).map(|v| window.lags - window.lag(v)).collect()),
            ..Self::default()
        };
        add_legend(&mut drawing, result);
        Ok(drawing)
    }

    /// Adds the keys of the edges with circles, which a report's slider can make of any edge.
    pub fn explain_circles(&mut self, result: &Discovery) {
        for &(first, second, meaning) in meanings(result).iter().filter(|own| own.0 == Circle) {
            if !self.links.is_empty() && !self.legend.iter().any(|key| key.1 == meaning) {
                let at = self.legend.partition_point(|key| key.0.is_about_marks());
                self.legend.insert(at, (Style::new([first, second], Line::Bold), meaning.into()));
            }
        }
    }

    /// Of a time series, a node for each series, and on each edge its lags. Of any other result, the same as above.
    pub fn summary(result: &Discovery) -> Result<Self, ResultError> {
        let whole = Self::of_result(result)?;
        let Some(window) = result.window() else { return Ok(whole) };
        let (mut links, mut own_lags) =
            (Vec::<(Link, Vec<usize>)>::new(), vec![Vec::new(); window.slice(0).count()]);
        let current = whole.links.into_iter().filter(|link| window.is_current(link.nodes[0], link.nodes[1]));
        // Of the lags that share a line, the likeliest gives it its style.
        for link in current.sorted_by(|x, y| y.chances[0].level().total_cmp(&x.chances[0].level())) {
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
    for &(first, second, meaning) in meanings(result) {
        drawing.key(Style::new([first, second], Line::Bold), meaning, |style| style.marks == [first, second]);
    }
    drawing.line_keys([
        if drawing.footnote.is_some() {
            format!("edge probability {SURE} or more")
        } else if drawing.links.iter().any(|link| link.label.is_some()) {
            format!("edge probability {SURE} or more; no number: over 0.99")
        } else {
            "every edge has a probability over 0.99".into()
        },
        format!("edge probability {DOUBTFUL} to {SURE}"),
        format!("edge probability under {DOUBTFUL}"),
    ]);
    for (tone, text) in [
        (Tone::Doubtful, format!("tail or arrowhead with probability under {DOUBTFUL}")),
        (Tone::Known, "tail or arrowhead that background knowledge decides".into()),
        (Tone::Tested, "tail or arrowhead that experiments decide".into()),
    ] {
        let sample = Style { marks: [Tail, Arrow], tones: [tone; 2], line: Line::Bold };
        drawing.key(sample, text, |style| style.tones.contains(&tone));
    }
}
