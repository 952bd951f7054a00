//! The drawing of a result of discovery.

use rustc_hash::FxHashMap;

use super::{CONFIDENT, DOUBTFUL, Drawing, Key, Line, Link, Node, Style, Tone};
use crate::discover::{Basis, Discovery, Edge, Kind, MarkProbabilities, ResultError};
use crate::explain::{stating, stored_knowledge};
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
        let grounds =
            stored_knowledge(result, |knowledge| knowledge.grounds(&result.names(), &result.set_aside))?;
        let is_known = |at: &str, other: &str, mark: Mark| {
            grounds.as_ref().is_some_and(|grounds| stating(grounds, node[at], node[other], mark).is_some())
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
        let links: Vec<_> = result.edges.iter().map(|edge| link(edge.forwards())).collect();
        Ok(Self {
            title: headline(result),
            nodes: result
                .variables
                .iter()
                .map(|v| Node { name: v.name.clone(), highlighted: false })
                .collect(),
            legend: legend(&links),
            links,
            banner: (!result.complete).then(|| "Incomplete: the run was cut short".into()),
        })
    }
}

/// The keys to what these links show.
fn legend(links: &[Link]) -> Vec<Key> {
    let any = |test: &dyn Fn(&Style) -> bool| links.iter().any(|link| test(&link.style));
    let mut keys = Vec::new();
    for (first, second, meaning) in LEGEND {
        if any(&|style| style.marks == [first, second]) {
            keys.push(Key { style: Style::new(first, second, Line::Bold), text: meaning.into() });
        }
    }
    let bold = if links.iter().any(|link| link.label.is_some()) {
        format!("edge probability {CONFIDENT} or more; no number: over 0.99")
    } else {
        "every edge has a probability over 0.99".into()
    };
    for (line, text) in [
        (Line::Bold, bold),
        (Line::Thin, format!("edge probability {DOUBTFUL} to {CONFIDENT}")),
        (Line::Dashed, format!("edge probability under {DOUBTFUL}")),
    ] {
        if any(&|style| style.line == line) {
            keys.push(Key { style: Style::new(Tail, Tail, line), text });
        }
    }
    for (tone, text) in [
        (Tone::Doubtful, format!("tail or arrowhead with probability under {DOUBTFUL}")),
        (Tone::Known, "tail or arrowhead that background knowledge decides".into()),
    ] {
        if any(&|style| style.tones.contains(&tone)) {
            keys.push(Key {
                style: Style { marks: [Tail, Arrow], tones: [tone; 2], line: Line::Bold },
                text,
            });
        }
    }
    keys
}
