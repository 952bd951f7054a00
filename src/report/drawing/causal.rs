//! The drawing of a causal graph, in which an arrow is a direct cause.

use itertools::Itertools;

use super::model::{Drawing, Line, Link, Style, Tone};
use crate::experiment::EdgeKind;
use crate::graph::Mark::{Arrow, Tail};
use crate::report::edges::Chance;

pub(crate) type NamedEdge<'a> = (EdgeKind, &'a String, &'a String);

/// What sets an edge apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    Untested,
    Missed,
    False,
    /// Untested, and not true.
    Needless,
}

impl Drawing {
    /// The links are in the order of the edges.
    pub fn of_causal_graph<'a>(
        names: impl Iterator<Item = &'a String>,
        edges: &[(NamedEdge<'a>, Option<Flaw>)],
    ) -> Self {
        let names = names
            .chain(edges.iter().flat_map(|&((_, a, b), _)| [a, b]))
            .sorted()
            .dedup()
            .cloned()
            .collect_vec();
        let style = |kind, flaw| Style {
            marks: [if kind == EdgeKind::Arrow { Tail } else { Arrow }, Arrow],
            tones: [if matches!(flaw, Some(Flaw::False | Flaw::Needless)) {
                Tone::Doubtful
            } else {
                Tone::Plain
            }; 2],
            line: match flaw {
                Some(Flaw::Untested | Flaw::Needless) => Line::Dashed,
                Some(Flaw::Missed) => Line::Thin,
                _ => Line::Bold,
            },
        };
        let link = |&((kind, a, b), flaw): &(NamedEdge, _)| {
            let nodes = [a, b].map(|end| names.partition_point(|name| name < end));
            let marks = if matches!(flaw, None | Some(Flaw::False)) { Chance::Given } else { Chance::Open };
            Link {
                nodes,
                style: style(kind, flaw),
                label: None,
                chances: [Chance::Given, marks, marks],
                remark: None,
            }
        };
        let keys = [
            (EdgeKind::Arrow, None, "A is a direct cause of B"),
            (EdgeKind::Confounder, None, "a hidden cause acts on both A and B"),
            (EdgeKind::Arrow, Some(Flaw::Untested), "untested: no experiment has decided it"),
            (EdgeKind::Arrow, Some(Flaw::Needless), "untested, and not a true edge"),
            (EdgeKind::Arrow, Some(Flaw::Missed), "a true edge that the study missed"),
            (EdgeKind::Arrow, Some(Flaw::False), "an edge of the study that is not true"),
        ];
        let used = keys.into_iter().filter(|&(kind, flaw, _)| {
            edges.iter().any(|edge| if flaw.is_some() { edge.1 == flaw } else { edge.0.0 == kind })
        });
        let legend = used.map(|(kind, flaw, text)| (style(kind, flaw), text.into())).collect();
        Self { links: edges.iter().map(link).collect(), names, legend, ..Self::default() }
    }
}
