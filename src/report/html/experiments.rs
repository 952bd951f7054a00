//! The reports of `resolve`, `test` and `rehearse`.

use itertools::Itertools;

use super::page::{Cell, Page};
use crate::experiment::{
    Candidate, Comparison, Difference, EdgeKind, NamedGraph, Obstacle, Origin, Rehearsal, Resolution, Status,
};
use crate::explain::{self, Explanation, Reason};
use crate::graph::Mark::{Arrow, Tail};
use crate::report::drawing::{Drawing, Key, Line, Link, Node, Style, Tone};
use crate::words::{count, list};

/// The page for a graph that experiments have settled, wholly or in part.
pub fn resolution(result: &Resolution) -> String {
    let mut report = Report::new("Graph from experiments", result);
    report.sketch = Sketch::of_resolution(result);
    let mut page = report.page();
    findings(&mut page, result, &report.sketch);
    report.finish(page)
}

/// That graph alone, as SVG.
pub fn resolution_svg(result: &Resolution) -> String {
    Sketch::of_resolution(result).drawing("Graph from experiments").to_svg()
}

/// The page for a comparison of two systems.
pub fn comparison(result: &Comparison) -> String {
    let mut report = Report::new("Comparison of two systems", result);
    report.sketch = Sketch::new(result.names.iter(), &result.variables);
    for (kind, a, b) in result.graph.iter().flat_map(edges) {
        let text = "The test takes this edge as given: it comes from the graph that you supplied.";
        report.sketch.add(kind, [a, b], Look::Plain, text.into());
    }
    report.caption =
        (!result.variables.is_empty()).then(|| "A variable whose mechanism differs is orange.".into());
    let mut page = report.page();
    differences(&mut page, &result.differences);
    report.finish(page)
}

/// The page for a study of a known model.
pub fn rehearsal(result: &Rehearsal) -> String {
    let (mut report, resolution) = (Report::new("Rehearsal of a study", result), &result.study.resolution);
    report.sketch = Sketch::new(resolution.variables.iter().map(|variable| &variable.name), &[]);
    for edge @ (kind, a, b) in edges(&resolution.graph).chain(edges(&result.errors.missing)) {
        let (look, verdict) = match () {
            () if edges(&result.errors.missing).contains(&edge) => {
                (Look::Missed, "The model has this edge, and the study missed it.")
            }
            () if edges(&result.errors.extra).contains(&edge) => {
                (Look::False, "The model does not have this edge.")
            }
            () => (Look::Plain, "The model has this edge too."),
        };
        let evidence = finding_of(resolution, edge).map_or("It was never a candidate.".into(), in_words);
        report.sketch.add(kind, [a, b], look, format!("{verdict} {evidence}"));
    }
    report.caption =
        Some(format!("Against the truth, the graph has {}.", count(result.errors.count(), "error")));
    let mut page = report.page();
    let rounds = result.study.rounds.iter().zip(1..).map(|(round, number)| {
        let [number, experiments, rows, untested] =
            [number, round.experiments, round.rows, round.untested].map(Cell::count);
        [number, Cell::text(round.step), experiments, rows, untested]
    });
    page.table(
        "Steps",
        "What each step of the study took.",
        ["Number", "Step", "Experiments", "Rows", "Edges left open"],
        rounds,
    );
    findings(&mut page, resolution, &report.sketch);
    result.study.test.iter().for_each(|test| differences(&mut page, &test.differences));
    report.finish(page)
}

/// What the three pages share: the verdict, the graph and, at the end, the summary that a terminal shows.
struct Report {
    title: &'static str,
    summary: String,
    caption: Option<String>,
    sketch: Sketch,
}

impl Report {
    fn new(title: &'static str, result: &impl ToString) -> Self {
        Self { title, summary: result.to_string(), caption: None, sketch: Sketch::default() }
    }

    fn page(&self) -> Page {
        let verdict =
            self.summary.lines().take_while(|line| !line.is_empty()).chain(self.caption.as_deref()).join(" ");
        let mut page = Page::new(self.title, &verdict);
        page.figure(&self.sketch.drawing(&verdict), &self.sketch.explanations);
        page
    }

    fn finish(self, mut page: Page) -> String {
        page.heading("Summary");
        page.preformatted(&self.summary);
        page.finish()
    }
}

/// How an edge is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    Plain,
    Untested,
    Missed,
    False,
}

type NamedEdge<'a> = (EdgeKind, &'a String, &'a String);

/// A causal graph to draw, with an explanation of each edge.
#[derive(Default)]
struct Sketch {
    /// Sorted, each with whether it is highlighted.
    names: Vec<(String, bool)>,
    edges: Vec<(EdgeKind, [usize; 2], Look)>,
    explanations: Vec<Explanation>,
}

impl Sketch {
    fn new<'a>(names: impl Iterator<Item = &'a String>, highlighted: &[String]) -> Self {
        let names = names.map(|name| (name.clone(), highlighted.contains(name))).sorted().collect();
        Self { names, ..Self::default() }
    }

    fn of_resolution(result: &Resolution) -> Self {
        let mut sketch = Self::new(result.variables.iter().map(|variable| &variable.name), &[]);
        for edge @ (kind, a, b) in edges(&result.graph) {
            let finding = finding_of(result, edge);
            let look = if finding.is_some_and(|found| found.status == Status::Found) {
                Look::Plain
            } else {
                Look::Untested
            };
            sketch.add(kind, [a, b], look, finding.map(in_words).unwrap_or_default());
        }
        sketch
    }

    fn add(&mut self, kind: EdgeKind, [a, b]: [&String; 2], look: Look, evidence: String) {
        let node = |name: &String| self.names.binary_search_by(|entry| entry.0.cmp(name));
        let (Ok(from), Ok(to)) = (node(a), node(b)) else { return };
        self.edges.push((kind, [from, to], look));
        let meaning = match kind {
            EdgeKind::Arrow => format!("The edge says that {a} is a direct cause of {b}."),
            EdgeKind::Confounder => format!("The edge says that a hidden cause acts on both {a} and {b}."),
        };
        let reasons = vec![Reason::remark(evidence)];
        let findings = vec![explain::Assertion { claim: "Why it is drawn".into(), p: None, reasons }];
        self.explanations.push(Explanation { title: title((kind, a, b)), meaning, findings });
    }

    fn drawing(&self, title: &str) -> Drawing {
        let style = |kind: EdgeKind, look: Look| Style {
            marks: [if kind == EdgeKind::Arrow { Tail } else { Arrow }, Arrow],
            tones: [if look == Look::False { Tone::Doubtful } else { Tone::Plain }; 2],
            line: if matches!(look, Look::Untested | Look::Missed) { Line::Dashed } else { Line::Bold },
        };
        let kinds = [
            (EdgeKind::Arrow, "A is a direct cause of B"),
            (EdgeKind::Confounder, "a hidden cause acts on both A and B"),
        ];
        let kinds = kinds.into_iter().filter(|key| self.edges.iter().any(|edge| edge.0 == key.0));
        let looks = [
            (Look::Untested, "untested: kept until an experiment decides"),
            (Look::Missed, "a true edge that the study missed"),
            (Look::False, "an edge of the study that is not true"),
        ];
        let looks = looks.into_iter().filter(|key| self.edges.iter().any(|edge| edge.2 == key.0));
        let keys = (kinds.map(|(kind, text)| (style(kind, Look::Plain), text)))
            .chain(looks.map(|(look, text)| (style(EdgeKind::Arrow, look), text)));
        let link = |&(kind, nodes, look): &_| Link {
            nodes,
            style: style(kind, look),
            label: None,
            chances: [1.0; 3],
        };
        Drawing {
            title: title.into(),
            nodes: self.names.iter().cloned().map(|(name, highlighted)| Node { name, highlighted }).collect(),
            links: self.edges.iter().map(link).collect(),
            legend: keys.map(|(style, text)| Key { style, text: text.into() }).collect(),
            banner: None,
        }
    }
}

fn edges(graph: &NamedGraph) -> impl Iterator<Item = NamedEdge<'_>> {
    let arrows = graph.directed.iter().map(|(a, b)| (EdgeKind::Arrow, a, b));
    arrows.chain(graph.bidirected.iter().map(|(a, b)| (EdgeKind::Confounder, a.min(b), a.max(b))))
}

fn title((kind, a, b): NamedEdge) -> String {
    format!("{a} {} {b}", if kind == EdgeKind::Arrow { "-->" } else { "<->" })
}

fn edge_of(finding: &Candidate) -> NamedEdge<'_> {
    let Candidate { kind, a, b, .. } = finding;
    if *kind == EdgeKind::Arrow { (*kind, a, b) } else { (*kind, a.min(b), a.max(b)) }
}

fn finding_of<'a>(result: &'a Resolution, edge: NamedEdge) -> Option<&'a Candidate> {
    result.edges.iter().find(|finding| edge_of(finding) == edge)
}

fn status(finding: &Candidate) -> &'static str {
    match (finding.status, finding.obstacle) {
        (Status::Found, _) => "found",
        (Status::NotFound, _) => "not found",
        (_, Some(Obstacle::Suggestive)) => "untested: the signs are too weak",
        (_, Some(Obstacle::Indirect)) => "untested: experiments like these cannot decide it",
        _ => "untested: it awaits its experiment",
    }
}

fn origin(finding: &Candidate) -> &'static str {
    match finding.origin {
        Origin::Expected => "the first graph has it",
        Origin::Possible => "the first graph allows it",
        Origin::Reversal => "nothing else explains the link",
        Origin::Reopened => "experiments contradicted the first graph here",
    }
}

fn p_value(p: f64) -> String {
    match p {
        ..1e-12 => "<1e-12".into(),
        ..0.001 => format!("{p:.0e}"),
        _ => format!("{p:.3}"),
    }
}

fn in_words(finding: &Candidate) -> String {
    let test =
        finding.p.map(|p| format!(" (adjusted p-value {}, from {})", p_value(p), count(finding.rows, "row")));
    format!(
        "It was a candidate because {}. In the experiments it is {}{}.",
        origin(finding),
        status(finding),
        test.unwrap_or_default()
    )
}

fn findings(page: &mut Page, result: &Resolution, sketch: &Sketch) {
    let rows = result.edges.iter().sorted_by_key(|finding| status(finding)).map(|finding| {
        let title = title(edge_of(finding));
        let edge = match sketch.explanations.iter().position(|drawn| drawn.title == title) {
            Some(index) => Cell::Explained(title, index),
            None => Cell::Text(title),
        };
        let p = Cell::Number(finding.p.unwrap_or(2.0), finding.p.map(p_value).unwrap_or_default());
        [edge, Cell::text(status(finding)), p, Cell::count(finding.rows), Cell::text(origin(finding))]
    });
    page.table(
        "Candidate edges",
        "An edge that is not found may still be there, if it is weak. The p-values are adjusted for all \
         tests of their kind.",
        ["Edge", "Status", "p-value", "Rows", "Why a candidate"],
        rows,
    );
}

fn differences(page: &mut Page, differences: &[Difference]) {
    let rows = differences.iter().flat_map(|difference| {
        difference.rows.iter().flat_map(move |row| {
            let cells = itertools::izip!(&difference.outcomes, &row.first, &row.second);
            cells.skip(usize::from(row.first.len() == 2)).map(move |(outcome, &first, &second)| {
                let [first, second, gap] =
                    [first, second, (first - second).abs()].map(|p| Cell::Number(p, format!("{p:.3}")));
                let when = if row.given.is_empty() {
                    "always".into()
                } else {
                    list(row.given.iter().map(ToString::to_string))
                };
                let p = Cell::Number(difference.p, p_value(difference.p));
                [
                    Cell::text(&difference.variable),
                    Cell::Text(when),
                    Cell::text(outcome),
                    first,
                    second,
                    gap,
                    p,
                ]
            })
        })
    });
    page.table(
        "Differences",
        "The rows that differ most clearly, in each local table that differs. The p-value is the whole \
         table's.",
        ["Variable", "When", "Chance of", "First", "Second", "Gap", "p-value"],
        rows,
    );
}
