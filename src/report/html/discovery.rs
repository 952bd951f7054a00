//! The report of a result of discovery.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::document::{Body, Cell, Document, Section};
use super::plot::Plot;
use crate::data::VariableKind;
use crate::discover::{Absence, Basis, Discovery, Finding, Kind, NonEdge, ResultError, Source};
use crate::explain::{Explainer, next_experiments};
use crate::remedy::Command;
use crate::report::Dialect;
use crate::report::drawing::Drawing;
use crate::report::summary::discovery::{INCOMPLETE, conditions};
use crate::report::summary::rows::rows;
use crate::words::{list, probability, short_list};

/// The most rows of a table that can grow with the square of the variables.
const MOST_ROWS: usize = 3000;
const CONTRADICTED: &str =
    "The data contradict some of your knowledge, which was obeyed all the same. See below.";

/// The page for a result of discovery.
pub fn discovery(result: &Discovery, dialect: &dyn Dialect) -> Result<String, ResultError> {
    let (drawing, explainer) = (Drawing::of_result(result)?, Explainer::new(result)?);
    let doubtful = result.non_edges.iter().filter(|pair| pair.verdict != Absence::Independent);
    let doubtful =
        doubtful.sorted_by(|x, y| y.p_adjacent.total_cmp(&x.p_adjacent)).take(MOST_ROWS).collect_vec();
    let pairs = result.edges.iter().map(|edge| (&*edge.a, &*edge.b));
    let pairs = pairs.chain(doubtful.iter().map(|pair| (&*pair.a, &*pair.b))).collect_vec();
    let explanations: Vec<_> = (pairs.iter().map(|(a, b)| explainer.explain(a, b)).try_collect())
        .map_err(|_| ResultError::StrayStatement)?;
    let explained: FxHashMap<_, _> = pairs.into_iter().zip(0..).collect();

    let mut plots = result.edges.iter().map(|_| None).collect_vec();
    for relation in &result.relations {
        let (x, y) = (relation.x.as_str(), relation.y.as_str());
        if let Some(plot) = explained.get(&(x.min(y), x.max(y))).and_then(|&at: &usize| plots.get_mut(at)) {
            *plot = Plot::of(relation);
        }
    }

    let contradicted =
        result.knowledge.iter().flat_map(|knowledge| knowledge.contradicted.clone()).collect_vec();
    let warnings = [(!result.complete).then_some(INCOMPLETE), contradicted.first().and(Some(CONTRADICTED))];
    let summary = result.window().map(|_| Drawing::summary(result)).transpose()?;
    let sections = vec![
        Section("Contradicted knowledge", Body::List(contradicted)),
        Section("Notes", Body::List(dialect.notes(&result.notes))),
        Section("Rows", Body::List(rows(result))),
        Section("Summary graph", Body::Picture(summary.map(|own| own.to_svg()).unwrap_or_default())),
        Section("Experiments and contexts", Body::List(conditions(result))),
        edges(result, &drawing),
        statements(result, &explained),
        absences(&doubtful, result.edges.len()),
        experiments(result, dialect),
        columns(result),
        Section("Assumptions", Body::List(result.assumptions.clone())),
    ];
    let warnings = warnings.into_iter().flatten().collect();
    Ok(Document { title: "Causal discovery", warnings, drawing, explanations, plots, sections }.to_string())
}

fn edges(result: &Discovery, drawing: &Drawing) -> Section {
    let basis = |basis: Basis| {
        Cell::text(match basis {
            Basis::Undecided => "",
            Basis::Evidence => "local evidence",
            Basis::Samples => "samples only",
            Basis::Completion => "completion",
            Basis::Knowledge => "knowledge",
            Basis::Experiment => "experiment",
            Basis::Time => "time",
        })
    };
    let rows =
        result.shown_edges().enumerate().filter(|(_, (edge, _))| result.is_current(&edge.a, &edge.b)).map(
            |(index, (edge, [p_a, p_b]))| {
                let title = drawing.caption(&drawing.links[index]);
                let [p, p_a, p_b] = [Some(edge.p_adjacent), p_a, p_b].map(Cell::probability);
                [Cell::Explained(title, Some(index)), p, p_a, basis(edge.basis_a), p_b, basis(edge.basis_b)]
            },
        );
    Section::table(
        "Edges",
        "The probability of each edge, and of what each of its marks says. Click a column's title to sort.",
        ["Edge", "Probability", "Left mark", "Backed by", "Right mark", "Backed by"],
        rows,
    )
}

fn statements(result: &Discovery, explained: &FxHashMap<(&str, &str), usize>) -> Section {
    let row = |statement: &Finding| {
        let (claim, step) = (&statement.claim, |index: Option<usize>| result.evidence.get(index?));
        let (from, to) = (claim.from.as_str(), claim.to[0].as_str());
        let index = explained.get(&(from.min(to), from.max(to))).filter(|_| claim.kind != Kind::CauseEither);
        let source = match (step(statement.evidence).map(|step| &step.source), step(statement.opposed_by)) {
            (_, Some(opposed)) => format!("says the opposite, with weight {}", probability(opposed.weight)),
            (Some(Source::Scored { variables, rule, .. }), _) => format!("{rule}, on {}", list(variables)),
            (Some(Source::Deduced { .. }), _) => "deduced".into(),
            (Some(Source::Knowledge), _) => "knowledge".into(),
            (Some(Source::Time), _) => "time".into(),
            (None, _) => "none".into(),
        };
        let weight = Cell::probability(step(statement.evidence).map(|step| step.weight));
        [
            Cell::Explained(result.in_words(claim), index.copied()),
            Cell::probability(Some(statement.p)),
            weight,
            Cell::Text(source),
        ]
    };
    let mut about = "A cause may be direct or indirect. Where the graph has a circle, the probability largely reflects the prior.".to_string();
    if result.statements.len() > MOST_ROWS {
        about += &format!(
            " These are the likeliest {MOST_ROWS} of {}; the JSON file has all.",
            result.statements.len()
        );
    }
    let rows = result.statements.iter().take(MOST_ROWS).map(row);
    Section::table("Statements", &about, ["Finding", "Probability", "Local weight", "Local evidence"], rows)
}

fn absences(doubtful: &[&NonEdge], first_explanation: usize) -> Section {
    let rows = doubtful.iter().zip(first_explanation..).map(|(pair, index)| {
        [
            Cell::Explained(list([&pair.a, &pair.b]), Some(index)),
            Cell::text(match pair.verdict {
                Absence::NearMiss => "just missed",
                Absence::Unknown => "unknown: the run was cut short",
                _ => "too little data",
            }),
            Cell::probability(pair.p_adjacent.into()),
            Cell::Number(pair.largest_effect, format!("{:.2}", pair.largest_effect)),
            Cell::Text(list(&pair.separator)),
        ]
    });
    Section::table(
        "Doubtful absences",
        "These pairs have no edge, but the data do not rule one out. The bound is the dependence that may remain, on the scale of a correlation.",
        ["Pair", "Why", "Probability of an edge", "Bound", "Separated by"],
        rows,
    )
}

fn experiments(result: &Discovery, dialect: &dyn Dialect) -> Section {
    let rows = next_experiments(result)
        .into_iter()
        .filter(|_| !result.selection && result.window().is_none())
        .map(|next| [Cell::Text(next.target), Cell::count(next.watch.len()), Cell::Text(list(&next.watch))]);
    let about = format!(
        "Randomising a variable settles every circle at it: a neighbour that responds is its effect, and one \
         that does not is not. {} designs the experiments that settle the whole graph.",
        dialect.command(Command::Plan)
    );
    Section::table(
        "Experiments that would settle the most",
        &about,
        ["Randomise", "Circles settled", "Watch"],
        rows,
    )
}

fn columns(result: &Discovery) -> Section {
    let used = result.variables.iter().map(|variable| {
        let kind = if variable.kind == VariableKind::Discrete { "discrete" } else { "continuous" };
        [
            variable.name.clone(),
            kind.into(),
            result
                .model
                .iter()
                .find(|model| model.name == variable.name)
                .map(ToString::to_string)
                .unwrap_or_default(),
            result
                .missing
                .iter()
                .filter(|own| own.name == variable.name)
                .map(|own| own.cells.to_string())
                .collect(),
            short_list(&variable.levels, 12),
        ]
    });
    let set_aside = result.set_aside.iter().map(|column| {
        [column.name.clone(), "set aside".into(), String::new(), String::new(), column.reason.clone()]
    });
    Section::table(
        "Columns",
        &format!(
            "How each column was read. The score is {}, and the seed {}.",
            result.method.score, result.method.seed
        ),
        ["Column", "Type", "Scored as", "Missing cells", "Levels, or the reason"],
        set_aside.chain(used).map(|row| row.map(Cell::Text)),
    )
}
