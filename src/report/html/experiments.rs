//! The reports of `resolve`, `test` and `rehearse`.

use itertools::{Itertools, izip};

use super::document::{Body, Cell, Document, Section};
use super::explorer::Explorer;
use crate::experiment::{
    Candidate, Comparison, Difference, EdgeKind, Obstacle, Origin, Rehearsal, Resolution, Status,
};
use crate::explain::{Assertion, Explanation, Reason};
use crate::graph::NamedEdges;
use crate::report::drawing::Drawing;
use crate::report::drawing::causal::{Flaw, NamedEdge};
use crate::report::{Dialect, Summary};
use crate::words::{count, list, p_value};

const RESOLUTION: &str = "Graph from experiments";

/// The page for a graph that experiments have settled, wholly or in part.
pub fn resolution(result: &Resolution, dialect: &dyn Dialect) -> String {
    let edges = drawn(result);
    let why = |&(edge, _): &_| explanation((edge, candidate(result, edge).map(in_words).unwrap_or_default()));
    let explanations = edges.iter().map(why).collect_vec();
    let sections = vec![candidates(result, &explanations)];
    let explorer = Explorer::of_links(drawing(result, &edges), explanations);
    page(RESOLUTION, explorer, sections, &result.to_text(dialect), None)
}

/// That graph alone, as SVG.
pub fn resolution_svg(result: &Resolution) -> String {
    Drawing { title: RESOLUTION.into(), ..drawing(result, &drawn(result)) }.to_svg()
}

/// The graph's edges, and the untested ones that it leaves out as unlikely or as closing a cycle.
fn drawn(result: &Resolution) -> Vec<(NamedEdge<'_>, Option<Flaw>)> {
    let untested =
        result.edges.iter().filter(|edge| edge.status == Status::Untested).map(edge_of).collect_vec();
    let all = edges(&result.graph).chain(untested.iter().copied()).unique();
    all.map(|edge| (edge, untested.contains(&edge).then_some(Flaw::Untested))).collect()
}

fn drawing<'a>(result: &'a Resolution, edges: &[(NamedEdge<'a>, Option<Flaw>)]) -> Drawing {
    let mut drawing = Drawing::of_causal_graph(result.variables.iter().map(|variable| &variable.name), edges);
    for (link, &(edge, _)) in izip!(&mut drawing.links, edges) {
        link.remark =
            candidate(result, edge).map(|own| format!("{own} {} ({})", own.strength(), status(own)));
    }
    drawing
}

/// The page for a comparison of two systems.
pub fn comparison(result: &Comparison, dialect: &dyn Dialect) -> String {
    let given = "The test takes this edge as given: it comes from the graph that you supplied.";
    let edges = result.graph.iter().flat_map(edges).map(|edge| (edge, None)).collect_vec();
    let drawing = Drawing::of_causal_graph(result.names.iter(), &edges);
    let explanations = edges.iter().map(|&(edge, _)| explanation((edge, given.into()))).collect();
    let explorer =
        Explorer::of_links(Drawing { highlighted: result.variables.clone(), ..drawing }, explanations);
    let caption = result.variables.first().and(Some("A variable whose mechanism differs is orange."));
    page(
        "Comparison of two systems",
        explorer,
        vec![differences(&result.differences)],
        &result.to_text(dialect),
        caption,
    )
}

/// The page for a study of a known model.
pub fn rehearsal(result: &Rehearsal, dialect: &dyn Dialect) -> String {
    let (resolution, errors) = (&result.study.resolution, &result.errors);
    let is_true = |edge| {
        edges(&errors.missing).contains(&edge)
            || edges(&resolution.graph).contains(&edge) && !edges(&errors.extra).contains(&edge)
    };
    let kept = drawn(resolution).into_iter().map(|(edge, flaw)| match flaw {
        _ if is_true(edge) => (edge, flaw),
        Some(_) => (edge, Some(Flaw::Needless)),
        None => (edge, Some(Flaw::False)),
    });
    let edges = kept
        .chain(edges(&errors.missing).map(|edge| (edge, Some(Flaw::Missed))))
        .unique_by(|own| own.0)
        .collect_vec();
    let why = |&(edge, flaw): &_| {
        let verdict = match flaw {
            Some(Flaw::Missed) => "The model has this edge, and the study missed it.",
            Some(Flaw::False | Flaw::Needless) => "The model does not have this edge.",
            _ => "The model has this edge too.",
        };
        let evidence = candidate(resolution, edge).map_or("It was never a candidate.".into(), in_words);
        (edge, format!("{verdict} {evidence}"))
    };
    let explanations = edges.iter().map(why).map(explanation).collect_vec();
    let rounds = result.study.rounds.iter().zip(1..).map(|(round, number)| {
        let [number, experiments, rows, untested] =
            [number, round.experiments, round.rows, round.untested].map(Cell::count);
        [number, Cell::text(round.step), experiments, rows, untested]
    });
    let titles = ["Number", "Step", "Experiments", "Rows", "Edges left open"];
    let steps = Section::table("Steps", "What each step of the study took.", titles, rounds);
    let mut sections = vec![steps, candidates(resolution, &explanations)];
    sections.extend(result.study.test.iter().map(|test| differences(&test.differences)));
    let explorer = Explorer::of_links(drawing(resolution, &edges), explanations);
    let caption = format!("Against the truth, the graph has {}.", count(errors.count(), "error"));
    page("Rehearsal of a study", explorer, sections, &result.to_text(dialect), Some(&caption))
}

/// Each page leads with the first paragraph of the summary that a terminal shows, and ends with all of it.
fn page(
    title: &str,
    mut explorer: Explorer,
    mut sections: Vec<Section>,
    summary: &str,
    caption: Option<&str>,
) -> String {
    let lead = summary.lines().take_while(|line| !line.is_empty()).chain(caption).join(" ");
    explorer.drawing.title.clone_from(&lead);
    sections.push(Section("Summary".into(), Body::Preformatted(summary.into())));
    Document { title: title.into(), lead, explorer: Some(explorer), sections, ..Document::default() }
        .to_string()
}

fn explanation((edge @ (kind, a, b), why): (NamedEdge, String)) -> Explanation {
    let meaning = match kind {
        EdgeKind::Arrow => format!("The edge says that {a} is a direct cause of {b}."),
        EdgeKind::Confounder => format!("The edge says that a hidden cause acts on both {a} and {b}."),
    };
    let finding = Assertion { claim: "Why it is drawn".into(), p: None, reasons: vec![Reason::remark(why)] };
    Explanation { title: title(edge), meaning, complete: true, findings: vec![finding] }
}

fn edges(graph: &NamedEdges) -> impl Iterator<Item = NamedEdge<'_>> {
    let arrows = graph.directed.iter().map(|(a, b)| (EdgeKind::Arrow, a, b));
    arrows.chain(graph.bidirected.iter().map(|(a, b)| (EdgeKind::Confounder, a.min(b), a.max(b))))
}

fn title((kind, a, b): NamedEdge) -> String {
    format!("{a} {} {b}", if kind == EdgeKind::Arrow { "-->" } else { "<->" })
}

fn edge_of(edge: &Candidate) -> NamedEdge<'_> {
    let Candidate { kind, a, b, .. } = edge;
    if *kind == EdgeKind::Arrow { (*kind, a, b) } else { (*kind, a.min(b), a.max(b)) }
}

fn candidate<'a>(result: &'a Resolution, edge: NamedEdge) -> Option<&'a Candidate> {
    result.edges.iter().find(|candidate| edge_of(candidate) == edge)
}

fn status(edge: &Candidate) -> &'static str {
    match (edge.status, edge.obstacle) {
        (Status::Found, _) => "found",
        (Status::NotFound, _) => "not found",
        (_, Some(Obstacle::Suggestive)) => "untested: the signs are too weak",
        (_, Some(Obstacle::Indirect)) => "untested: experiments like these cannot decide it",
        _ => "untested: it awaits its experiment",
    }
}

fn origin(edge: &Candidate) -> &'static str {
    match edge.origin {
        Origin::Expected => "the first graph has it",
        Origin::Possible => "the first graph allows it",
        Origin::Reversal => "nothing else explains the link",
        Origin::Reopened => "the experiments speak for it",
    }
}

fn in_words(edge: &Candidate) -> String {
    let strength = if edge.probability.is_some() { "Its probability is" } else { "Its test gave" };
    let strength = edge.probability.or(edge.p).map(|_| format!(" {strength} {}.", edge.strength()));
    format!(
        "It was a candidate because {}. In the experiments it is {}.{}",
        origin(edge),
        status(edge),
        strength.unwrap_or_default()
    )
}

fn candidates(result: &Resolution, explanations: &[Explanation]) -> Section {
    let rows = result.edges.iter().sorted_by_key(|edge| status(edge)).map(|edge| {
        let title = title(edge_of(edge));
        let index = explanations.iter().position(|drawn| drawn.title == title);
        let p = Cell::Number(edge.probability.or(edge.p).unwrap_or(2.0), edge.strength());
        let [status, origin] = [status(edge), origin(edge)].map(Cell::text);
        [Cell::Explained(title, index), status, p, Cell::count(edge.rows), origin]
    });
    let about = "An edge that is not found may still be there, if it is weak. The rows are those of the edge's own \
                 experiments; all others count too.";
    Section::table(
        "Candidate edges",
        about,
        ["Edge", "Status", "Probability", "Rows", "Why a candidate"],
        rows,
    )
    .unfolded()
}

fn differences(differences: &[Difference]) -> Section {
    if differences.iter().any(|difference| !difference.changes.is_empty()) {
        return changes(differences);
    }
    let mut rows = Vec::new();
    for Difference { variable, outcomes, rows: cases, p, .. } in differences {
        for case in cases {
            let when = list(case.given.iter().map(ToString::to_string));
            let when = if case.given.is_empty() { "always" } else { &when };
            // Of two outcomes, one says all.
            for (outcome, &a, &b) in
                izip!(outcomes, &case.first, &case.second).skip(usize::from(case.first.len() == 2))
            {
                let [variable, when, outcome] = [variable, when, outcome].map(Cell::text);
                let [first, second, gap] = [a, b, (a - b).abs()].map(|p| Cell::Number(p, format!("{p:.3}")));
                rows.push([variable, when, outcome, first, second, gap, Cell::Number(*p, p_value(*p))]);
            }
        }
    }
    let about = "The rows that differ most clearly, in each local table that differs. The p-value is the whole table's.";
    let titles = ["Variable", "When", "Chance of", "First", "Second", "Gap", "p-value"];
    Section::table("Differences", about, titles, rows.into_iter())
}

fn changes(differences: &[Difference]) -> Section {
    let rows = differences.iter().flat_map(|Difference { variable, changes, p, .. }| {
        changes.iter().map(move |change| {
            let [by, low, high] = change.amounts();
            let [variable, subject, interval] =
                [variable, &change.subject(), &format!("{low} to {high}")].map(Cell::text);
            [variable, subject, Cell::Number(change.difference, by), interval, Cell::Number(*p, p_value(*p))]
        })
    });
    let about =
        "How each equation differs, at like values of its causes. The p-value is the whole equation's.";
    Section::table(
        "Differences",
        about,
        ["Variable", "What differs", "Second less first", "95% interval", "p-value"],
        rows,
    )
}
