//! The tables in the report of a result of discovery.

use itertools::Itertools;

use super::document::{Cell, Section};
use super::explorer::{Index, MOST_ABSENCES};
use crate::data::Variable;
use crate::discover::{Absence, Basis, Claim, Discovery, Finding, Kind, Source};
use crate::explain::{Explainer, next_experiments};
use crate::graph::Mark::{Circle, Tail};
use crate::remedy::Command;
use crate::report::Dialect;
use crate::report::edges::{Chance, ShownEdge};
use crate::report::summary::setting::present;
use crate::words::{list, probability, short_list};

const MOST_STATEMENTS: usize = 3000;

pub(super) fn edges(result: &Discovery) -> Section {
    let basis = |basis: Basis| match basis {
        Basis::Undecided => None,
        Basis::Evidence => Some("local evidence"),
        Basis::Samples => Some("sampled graphs alone"),
        Basis::Completion => Some("the other marks"),
        Basis::Knowledge => Some("knowledge"),
        Basis::Experiment => Some("experiments"),
        Basis::Time => Some("time"),
    };
    let row = |own: ShownEdge| {
        let [on_left, on_right] =
            [own.edge.basis_a, own.edge.basis_b].map(|own| Cell::text(basis(own).unwrap_or_default()));
        let doubt = Cell::text(if own.is_contested { "contests a mark" } else { "" });
        let [p, left, right] = own.chances.map(Cell::Chance);
        [Cell::Edge(own.index), p, left, on_left, right, on_right, doubt]
    };
    let about = format!(
        "An edge's probability is that its two variables are linked, whatever else is held fixed. A mark is one of \
         its ends: a dash says that the variable there causes the other{}, an arrowhead that it does not, and o \
         leaves that open. Local evidence is what a few variables show when they are scored alone.",
        if result.selection { " or the selection of the rows" } else { "" }
    );
    let titles = ["Edge", "Probability", "Left mark", "Rests on", "Right mark", "Rests on", "Local evidence"];
    Section::table("Edges", &about, titles, ShownEdge::current(result).into_iter().map(row)).unfolded()
}

/// The marks that knowledge or experiments decide, and those on which knowledge and the data agree.
pub(super) fn decided(result: &Discovery, explainer: &Explainer) -> Section {
    let mut rows = Vec::new();
    for ShownEdge { index, edge, chances: [_, left, right], .. } in ShownEdge::current(result) {
        let ends = [
            (&edge.a, &edge.b, edge.mark_a, edge.basis_a, left),
            (&edge.b, &edge.a, edge.mark_b, edge.basis_b, right),
        ];
        for (at, other, mark, basis, chance) in
            ends.into_iter().filter(|end| end.2 != Circle && end.4 != Chance::Time)
        {
            let (source, why) = match (basis, explainer.stated(at, other, mark)) {
                (Basis::Experiment, _) => ("experiments", "observation alone leaves it open".into()),
                (Basis::Knowledge, stated) => {
                    ("knowledge", stated.unwrap_or("it follows from the knowledge and the graph".into()))
                }
                (_, Some(stated)) => ("knowledge and the graph", stated),
                _ => continue,
            };
            let kind = if mark == Tail { Kind::Cause } else { Kind::NotCause };
            let claim = result.in_words(&Claim { kind, from: at.clone(), to: vec![other.clone()] });
            rows.push([
                Cell::Edge(index),
                Cell::Chance(chance),
                Cell::Text(claim),
                Cell::text(source),
                Cell::Text(why),
            ]);
        }
    }
    let heading = if result.knowledge.is_some() {
        "What the knowledge decided"
    } else {
        "What the experiments decided"
    };
    let about = "A mark that knowledge alone decides is taken on trust, and so has no probability.";
    let about = if result.knowledge.is_some() {
        about
    } else {
        "These marks would be circles without the experiments."
    };
    Section::table(
        heading,
        about,
        ["Edge", "Probability of the claim", "Claim", "Decided by", "Why"],
        rows.into_iter(),
    )
}

pub(super) fn statements(result: &Discovery, index: &Index) -> Section {
    let row = |statement: &Finding| {
        let (claim, step) = (&statement.claim, |index: Option<usize>| result.evidence.get(index?));
        let index = index.of(&claim.from, &claim.to[0]).filter(|_| claim.kind != Kind::CauseEither);
        let source = match (step(statement.evidence).map(|step| &step.source), step(statement.opposed_by)) {
            (_, Some(opposed)) => format!("says the opposite, with weight {}", probability(opposed.weight)),
            (Some(Source::Scored { variables, .. }), _) => format!("from {}", list(variables)),
            (Some(Source::Deduced { .. }), _) => "deduced from other statements".into(),
            (Some(Source::Knowledge), _) => "knowledge".into(),
            (Some(Source::Time), _) => "time".into(),
            (None, _) => "none".into(),
        };
        [
            Cell::Explained(result.in_words(claim), index),
            Cell::Chance(Chance::Of(statement.p)),
            Cell::Text(source),
        ]
    };
    let mut about = String::from(
        "What is claimed about causes, direct or not, with or without an edge. Where the graph has a circle the \
         data cannot decide, so the probability largely reflects what the method expects beforehand.",
    );
    if result.statements.len() > MOST_STATEMENTS {
        about += &format!(
            " These are the likeliest {MOST_STATEMENTS} of {}; the JSON file has all.",
            result.statements.len()
        );
    }
    let rows = result.statements.iter().take(MOST_STATEMENTS).map(row);
    Section::table("Statements", &about, ["Statement", "Probability", "Local evidence"], rows)
}

pub(super) fn absences(result: &Discovery, index: &Index) -> Section {
    let doubtful = result.non_edges.iter().filter(|pair| pair.verdict != Absence::Independent);
    let rows =
        doubtful.sorted_by(|x, y| y.p_adjacent.total_cmp(&x.p_adjacent)).take(MOST_ABSENCES).map(|pair| {
            [
                Cell::Explained(list([&pair.a, &pair.b]), index.of(&pair.a, &pair.b)),
                Cell::text(match pair.verdict {
                    Absence::NearMiss => "just missed",
                    Absence::Unknown => "unknown: the run was cut short",
                    _ => "too little data",
                }),
                Cell::probability(Some(pair.p_adjacent).filter(|_| pair.verdict != Absence::Unknown)),
                Cell::Number(pair.largest_effect, format!("{:.2}", pair.largest_effect)),
                Cell::Text(if pair.separator.is_empty() { "nothing".into() } else { list(&pair.separator) }),
            ]
        });
    Section::table(
        "Doubtful absences",
        "These pairs have no edge, but the data do not rule one out. The bound is the dependence that may remain, \
         on the scale of a correlation.",
        ["Pair", "Why", "Probability of an edge", "Bound", "Held fixed"],
        rows,
    )
}

pub(super) fn experiments(result: &Discovery, dialect: &dyn Dialect) -> Section {
    let rows = next_experiments(result)
        .into_iter()
        .filter(|_| !result.selection && result.window().is_none())
        .map(|next| [Cell::Text(next.target), Cell::count(next.watch.len()), Cell::Text(list(&next.watch))]);
    let about = format!(
        "Randomising a variable settles every circle at it: a neighbour that responds is its effect, and one \
         that does not is not. {} designs the experiments that settle the whole graph.",
        dialect.command(Command::Plan)
    );
    Section::table("Next experiments", &about, ["Randomise", "Circles settled", "Watch"], rows)
}

pub(super) fn columns(result: &Discovery) -> Section {
    let used = present(result).map(|variable @ Variable { name, levels, .. }| {
        let model = result.model.iter().find(|model| model.name == *name);
        let missing = result.missing.iter().filter(|own| own.name == *name).map(|own| own.cells.to_string());
        [
            name.clone(),
            if variable.is_continuous() { "continuous" } else { "discrete" }.into(),
            model.map(ToString::to_string).unwrap_or_default(),
            missing.collect(),
            short_list(levels, 12),
        ]
    });
    let set_aside = result.set_aside.iter().map(|column| {
        [column.name.clone(), "set aside".into(), String::new(), String::new(), column.reason.clone()]
    });
    Section::table(
        "Columns",
        "How each column was read. A continuous one holds numbers, and a discrete one categories.",
        ["Column", "Type", "Scored as", "Missing cells", "Levels, or the reason"],
        set_aside.chain(used).map(|row| row.map(Cell::Text)),
    )
}
