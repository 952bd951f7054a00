//! The drawing of a result of discovery.

use rustc_hash::FxHashMap;

use super::model::{CONFIDENT, DOUBTFUL, Drawing, Line, Link, Style, Tone};
use crate::discover::{Basis, Discovery, Edge, Kind, MarkProbabilities, ResultError};
use crate::explain::stored_knowledge;
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::report::summary::discovery::{LEGEND, headline};
use crate::words::probability;

impl Drawing {
    /// Link `i` is `result.edges[i]`.
    pub fn of_result(result: &Discovery) -> Result<Self, ResultError> {
        result.graph()?;
        let node: FxHashMap<&str, usize> =
            result.variables.iter().map(|v| v.name.as_str()).zip(0..).collect();
        let stated: FxHashMap<_, _> = result
            .statements
            .iter()
            .map(|s| ((s.claim.kind, &*s.claim.from, &*s.claim.to[0]), s.p))
            .collect();
        let grounds = stored_knowledge(result, crate::data::Knowledge::grounds)?;
        let is_known = |at: &str, other: &str, mark: Mark| {
            grounds.as_ref().is_some_and(|grounds| grounds.stating(node[at], node[other], mark).is_some())
        };
        let link = |edge: Edge| {
            let end =
                |at: &str, other: &str, mark: Mark, basis: Basis, chances: Option<MarkProbabilities>| {
                    let kind = if mark == Tail { Kind::Cause } else { Kind::NotCause };
                    let p = match chances {
                        _ if basis == Basis::Knowledge => return (1.0, Tone::Known),
                        _ if mark == Circle || is_known(at, other, mark) => 1.0,
                        Some(chances) => chances.of(mark) / edge.p_adjacent.max(f64::MIN_POSITIVE),
                        None => stated.get(&(kind, at, other)).copied().unwrap_or(0.5),
                    };
                    (p, if p < DOUBTFUL { Tone::Doubtful } else { Tone::Plain })
                };
            let (p_a, tone_a) = end(&edge.a, &edge.b, edge.mark_a, edge.basis_a, edge.p_mark_a);
            let (p_b, tone_b) = end(&edge.b, &edge.a, edge.mark_b, edge.basis_b, edge.p_mark_b);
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
            links: result.edges.iter().map(|edge| link(edge.forwards())).collect(),
            banner: (!result.complete).then_some("Incomplete: the run was cut short"),
            ..Self::default()
        };
        add_legend(&mut drawing);
        Ok(drawing)
    }
}

fn add_legend(drawing: &mut Drawing) {
    for (first, second, meaning) in LEGEND {
        drawing.key(Style::new([first, second], Line::Bold), meaning, |style| style.marks == [first, second]);
    }
    drawing.line_keys([
        if drawing.links.iter().any(|link| link.label.is_some()) {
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
