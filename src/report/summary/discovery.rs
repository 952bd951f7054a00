//! The summary that a terminal shows.

use std::cmp::Reverse;

use itertools::{Either, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};

use super::experiment::many;
use super::rows::rows;
use crate::data::names::{quote, quote_all};
use crate::data::{MissingCells, Variable, VariableKind};
use crate::discover::{
    Absence, Basis, CUT_SHORT, ColumnModel, ColumnScale, Context, Discovery, Edge, Finding, Kind, NonEdge,
    Source,
};
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::series_and_lag;
use crate::remedy::{Notes, Problem, Remedy, Setting};
use crate::report::dialect::Dialect;
use crate::report::text::{LISTED, Page, Summary};
use crate::words::{count, list, printable, probability, short_list};

/// The most entries of a list that is not shown in full.
const SHOWN: usize = 8;
/// With more edges than this, those that are [`SURE`] are listed by variable, without their probabilities.
const TABULATED: usize = 60;
const SURE: f64 = 0.9;

/// The kinds of edge, with what each says about A, on its left, and B.
pub(crate) const LEGEND: [(Mark, Mark, &str); 4] = [
    (Tail, Arrow, "A causes B, directly or not"),
    (Arrow, Arrow, "A and B share a hidden cause; neither causes the other"),
    (Circle, Arrow, "A causes B, or they share a hidden cause, or both"),
    (Circle, Circle, "A causes B, B causes A, or they share a hidden cause"),
];

/// The same if the rows may be selected.
const SELECTED_LEGEND: [(Mark, Mark, &str); 6] = [
    (Tail, Arrow, "A causes B or, if no arrowhead points to A, perhaps the selection"),
    (Arrow, Arrow, "A and B share a hidden cause; neither causes the other, nor the selection"),
    (Circle, Arrow, "B causes neither A nor the selection"),
    (Circle, Circle, "A causes B, B causes A, they share a hidden cause, or selection joins them"),
    (Tail, Circle, "A causes B or the selection"),
    (Tail, Tail, "A and B both cause the selection"),
];

pub(crate) fn legend(result: &Discovery) -> &'static [(Mark, Mark, &'static str)] {
    if result.selection { &SELECTED_LEGEND } else { &LEGEND }
}

pub(crate) const INCOMPLETE: &str =
    "INCOMPLETE: a time limit or an interrupt cut this run short. This is the best result found until then.";

impl Summary for Discovery {
    fn summarise(&self, page: &mut Page) {
        if !self.complete {
            page.heading(INCOMPLETE);
        }
        page.heading(&headline(self));
        page.bullets("Rows", rows(self), LISTED);
        columns(page, self);
        page.bullets("Experiments and contexts", conditions(self), LISTED);
        for section in [edges, statements, absences, disagreements] {
            section(page, self);
        }
        let contradicted = self.knowledge.iter().flat_map(|knowledge| knowledge.contradicted.clone());
        page.bullets("Knowledge that the data contradict (it was obeyed)", contradicted, usize::MAX);
        page.notes(&notes(self));
        page.bullets("Assumptions", self.assumptions.clone(), usize::MAX);
        if !self.complete {
            page.heading(INCOMPLETE);
        }
    }
}

/// The size of the problem, and where the probabilities come from.
pub(crate) fn headline(result: &Discovery) -> String {
    let source = result.method.sampling.as_ref().map_or("local evidence alone".into(), |sampling| {
        let doubt = if sampling.converged { "" } else { ", and are rough: the chains disagree" };
        count(sampling.graphs, "sampled graph") + doubt
    });
    let variables = present(result).count();
    format!(
        "{} among {}, from {}. Probabilities come from {source}.",
        count(result.edges.iter().filter(|edge| result.is_current(&edge.a, &edge.b)).count(), "edge"),
        if variables < result.variables.len() {
            format!("{variables} series")
        } else {
            count(variables, "variable")
        },
        count(result.rows, "row"),
    )
}

/// The variables without their past.
fn present(result: &Discovery) -> impl Iterator<Item = &Variable> {
    result.variables.iter().filter(|variable| result.is_current(&variable.name, &variable.name))
}

/// What a user who does not see the summary must still be told, a line each.
pub fn cautions(result: &Discovery, dialect: &dyn Dialect) -> Vec<String> {
    let reasons = result.set_aside.iter().filter(|column| !column.is_ignored() && !column.places_rows());
    let reasons = reasons.map(|column| format!("{} ({})", column.name, column.reason)).collect_vec();
    let set_aside = (!reasons.is_empty()).then(|| format!("Set aside: {}.", short_list(&reasons, SHOWN)));
    let contradicted = result.knowledge.iter().flat_map(|knowledge| &knowledge.contradicted).take(SHOWN);
    let missing = missing(result).map(|cells| format!("Missing cells: {cells}."));
    let notes = dialect.notes(&notes(result));
    let cut_short = (!result.complete).then(|| format!("{CUT_SHORT}."));
    let cautions = cut_short.iter().chain(&set_aside).chain(&missing).chain(contradicted).chain(&notes);
    cautions.map(|caution| printable(caution).into_owned()).collect()
}

/// Each column's missing cells, with their spellings where those are still known.
fn missing(result: &Discovery) -> Option<String> {
    let column = |MissingCells { name, cells, spellings }: &MissingCells| {
        let mut spelled =
            spellings.iter().map(|own| if own.is_empty() { "empty".into() } else { quote(own) });
        let spelled = if spellings.is_empty() { String::new() } else { format!(" ({})", spelled.join(", ")) };
        format!("{cells} of {name}{spelled}")
    };
    let columns = result.missing.iter().sorted_by_key(|own| Reverse(own.cells)).map(column).collect_vec();
    (!columns.is_empty()).then(|| short_list(&columns, 40))
}

/// The result's own, and one if a label may have been taken for a missing cell.
fn notes(result: &Discovery) -> Notes {
    let is_number =
        |name: &String| result.variables.iter().any(|own| own.name == *name && own.is_continuous());
    let is_word =
        |text: &&String| text.starts_with(char::is_alphabetic) && !result.reading.file.missing.contains(text);
    let labelled = result.missing.iter().filter(|own| !is_number(&own.name));
    let (names, words): (Vec<_>, Vec<_>) =
        labelled.filter_map(|own| Some((&own.name, own.spellings.iter().find(is_word)?))).unzip();
    let mut notes = result.notes.clone();
    notes.extend(words.first().map(|_| MaybeLabel(quote_all(words.iter().unique()), quote_all(&names))));
    notes
}

#[derive(derive_more::Display)]
#[display("Among the categories of {_1}, {_0} is read as missing.")]
struct MaybeLabel(String, String);

impl Problem for MaybeLabel {
    fn remedies(&self) -> Vec<Remedy> {
        vec![Remedy::Give(Setting::NotMissing)]
    }
}

/// What was set, and what each context acts on.
pub(crate) fn conditions(result: &Discovery) -> Vec<String> {
    let targets = result
        .targets
        .iter()
        .map(|target| format!("{} ({})", target.variable, many(target.rows, "row")))
        .collect_vec();
    let decided = result
        .edges
        .iter()
        .flat_map(|edge| [edge.basis_a, edge.basis_b])
        .filter(|&basis| basis == Basis::Experiment);
    let contexts = result.contexts.iter().map(|Context { name, rows, acts_on }| {
        let actions = acts_on
            .iter()
            .map(|action| format!("{} (p {})", action.variable, probability(action.p)))
            .collect_vec();
        let actions =
            if actions.is_empty() { "nothing that was found".into() } else { short_list(&actions, SHOWN) };
        format!("{name} ({}) acts on {actions}.", many(*rows, "row"))
    });
    let mut lines = Vec::from_iter(
        (!targets.is_empty())
            .then(|| format!("Set: {}.", short_list(&targets, 40)))
            .into_iter()
            .chain(contexts),
    );
    if let decided @ 1.. = decided.count() {
        lines.push(format!("They decide {} that observation leaves open.", count(decided, "mark")));
    }
    lines
}

fn columns(page: &mut Page, result: &Discovery) {
    page.heading("Columns");
    let variables = present(result).sorted_by_key(|variable| natural(&variable.name));
    let (continuous, discrete): (Vec<_>, Vec<_>) = variables.partition_map(|variable| match variable.kind {
        VariableKind::Continuous => Either::Left(variable.name.clone()),
        VariableKind::Discrete => Either::Right(format!("{}({})", variable.name, variable.levels.len())),
    });
    for (label, names) in [("continuous: ", continuous), ("discrete (levels): ", discrete)] {
        if !names.is_empty() {
            page.item(1, label, &short_list(&names, 40));
        }
    }
    for (label, items) in fitted(result).filter(|(_, items)| !items.is_empty()) {
        page.item(1, &label, &short_list(&items, SHOWN));
    }
    if let Some(cells) = missing(result) {
        page.item(1, "missing cells: ", &cells);
    }
    for column in result.set_aside.iter().filter(|column| !column.places_rows()) {
        page.item(1, "set aside: ", &format!("{}: {}", column.name, column.reason));
    }
}

/// The scales, curves and interactions, each kind with its label.
fn fitted(result: &Discovery) -> impl Iterator<Item = (String, Vec<String>)> {
    let models = result
        .model
        .iter()
        .filter(|model| result.is_current(&model.name, &model.name))
        .sorted_by_key(|model| natural(&model.name))
        .collect_vec();
    let scales = models.iter().map(|model| (model.scale, model.name.clone())).into_group_map();
    let scales = scales.into_iter().sorted().filter(|(scale, _)| *scale != ColumnScale::Categories);
    // Which variable was fitted to which says nothing about causes, so each relation is only a set of names.
    let sets = |others: fn(&ColumnModel) -> Vec<&[String]>| {
        let each = models.iter().flat_map(|&model| others(model).into_iter().map(move |rest| (model, rest)));
        let names =
            each.map(|(model, rest)| rest.iter().chain([&model.name]).sorted_by_key(|name| natural(name)));
        names.map(|mut names| format!("({})", names.join(", "))).sorted().dedup().collect()
    };
    let computed = models.iter().filter(|model| !model.computed_from.is_empty());
    scales.map(|(scale, names)| (format!("scored as {scale}: "), names)).chain([
        ("relations that bend: ".into(), sets(|model| model.curves.chunks(1).collect())),
        ("interactions: ".into(), sets(|model| model.interactions.iter().map(|pair| &pair[..]).collect())),
        ("relations of spread alone: ".into(), sets(|model| model.spread_by.chunks(1).collect())),
        (
            "computed: ".into(),
            computed
                .map(|model| format!("{} from ({})", model.name, model.computed_from.join(", ")))
                .collect(),
        ),
        (
            "nearly exact relations: ".into(),
            sets(|model| Some(&model.function_of[..]).into_iter().filter(|of| !of.is_empty()).collect()),
        ),
    ])
}

fn edges(page: &mut Page, result: &Discovery) {
    if result.edges.is_empty() {
        return page.heading(match result.complete {
            true => "No edges: the data show no dependence between any two variables.",
            false => "No edge had been found. That does not show any two variables to be independent.",
        });
    }
    let edges = result
        .current_edges()
        .sorted_by(|(x, _), (y, _)| (natural(&x.a), natural(&x.b)).cmp(&(natural(&y.a), natural(&y.b))));
    if edges.len() <= TABULATED {
        edge_table(page, "Edges", &edges.collect_vec());
    } else {
        let (sure, doubtful): (Vec<_>, Vec<_>) = edges.partition(is_sure);
        if !sure.is_empty() {
            let title = count(sure.len(), "edge");
            page.heading(&format!(
                "{title} with a probability of {SURE} or more, and with tails and arrowheads as likely"
            ));
        }
        for (from, edges) in &sure.iter().map(|sure| &sure.0).chunk_by(|edge| &edge.a) {
            let kinds =
                edges.map(|edge| (Mark::edge_symbol(edge.mark_a, edge.mark_b), &edge.b)).into_group_map();
            let kinds =
                kinds.into_iter().sorted().map(|(symbol, to)| format!("{symbol} {}", to.iter().join(", ")));
            page.item(1, &format!("{from} "), &{ kinds }.join(";  "));
        }
        edge_table(page, &format!("{} in more doubt", count(doubtful.len(), "edge")), &doubtful);
    }
    let joined: FxHashSet<_> =
        result.edges.iter().flat_map(|edge| [&edge.a, &edge.b]).map(|name| series_and_lag(name).0).collect();
    let alone = present(result)
        .map(|v| &v.name)
        .filter(|name| !joined.contains(series_and_lag(name).0))
        .collect_vec();
    if !alone.is_empty() {
        page.item(1, "without an edge: ", &short_list(&alone, 20));
    }
    page.heading("Marks");
    let legend = legend(result)
        .iter()
        .map(|&(a, b, meaning)| vec![format!("A {} B", Mark::edge_symbol(a, b)), meaning.into()]);
    page.table("<<", &legend.collect_vec());
}

fn is_sure((edge, [p_a, p_b]): &(Edge, [Option<f64>; 2])) -> bool {
    let ends = [(edge.mark_a, edge.basis_a, p_a), (edge.mark_b, edge.basis_b, p_b)];
    let is_firm = |(mark, basis, p): (Mark, Basis, &Option<f64>)| {
        mark == Circle || basis == Basis::Knowledge || *p >= Some(SURE)
    };
    edge.p_adjacent >= SURE && ends.into_iter().all(is_firm)
}

/// A key that sorts `x2` before `x10`.
fn natural(name: &str) -> (&str, usize, &str, usize) {
    let (name, lag) = series_and_lag(name);
    (name.trim_end_matches(|letter: char| letter.is_ascii_digit()), name.len(), name, lag)
}

fn edge_table(page: &mut Page, title: &str, edges: &[(Edge, [Option<f64>; 2])]) {
    if edges.is_empty() {
        return;
    }
    page.heading(title);
    let titles = ["", "", "", "p(edge)", "p(left mark)", "p(right mark)"].map(String::from);
    let row = |&(ref edge, [p_a, p_b]): &(Edge, [Option<f64>; 2])| {
        let [lag_a, lag_b] = [&edge.a, &edge.b].map(|name| series_and_lag(name).1);
        let chance = |basis: Basis, p: Option<f64>, is_later: bool| match basis {
            _ if is_later => "time".into(),
            Basis::Knowledge => "knowledge".into(),
            Basis::Experiment => format!("experiment {}", p.map(probability).unwrap_or_default()),
            _ => p.map(probability).unwrap_or_default(),
        };
        vec![
            edge.a.clone(),
            Mark::edge_symbol(edge.mark_a, edge.mark_b),
            edge.b.clone(),
            probability(edge.p_adjacent),
            chance(edge.basis_a, p_a, lag_a < lag_b),
            chance(edge.basis_b, p_b, lag_b < lag_a),
        ]
    };
    page.table("><<>>>", &[titles.to_vec()].into_iter().chain(edges.iter().map(row)).collect_vec());
}

fn statements(page: &mut Page, result: &Discovery) {
    // "A causes B" says more than "B does not cause A", which it implies, and direct neighbours come first.
    let ends = result.edges.iter().flat_map(|e| [((&e.a, &e.b), e.mark_a), ((&e.b, &e.a), e.mark_b)]);
    let adjacent: FxHashMap<_, _> = ends.collect();
    let telling = |statement: &&Finding| {
        let (from, to) = (&statement.claim.from, &statement.claim.to[0]);
        match statement.claim.kind {
            Kind::Cause => adjacent.get(&(from, to)) == Some(&Tail),
            Kind::NotCause => {
                adjacent.get(&(from, to)) == Some(&Arrow) && adjacent.get(&(to, from)) != Some(&Tail)
            }
            Kind::CauseEither => false,
        }
    };
    let is_news = |statement: &Finding| {
        let step = statement.evidence.and_then(|at| result.evidence.get(at));
        step.is_none_or(|step| !matches!(step.source, Source::Knowledge | Source::Time))
            && result.is_current(&statement.claim.from, &statement.claim.to[0])
    };
    let likely = || result.statements.iter().filter(|statement| statement.p >= 0.5 && is_news(statement));
    let (causes, others): (Vec<_>, Vec<_>) =
        likely().filter(telling).partition(|s| s.claim.kind == Kind::Cause);
    let mut shown = causes.into_iter().take(SHOWN).chain(others.into_iter().take(SHOWN)).collect_vec();
    if shown.is_empty() {
        shown.extend(likely().filter(|statement| statement.claim.kind == Kind::CauseEither).take(SHOWN));
    }
    if !shown.is_empty() {
        page.heading(&format!("Strongest statements ({} of {})", shown.len(), result.statements.len()));
        let rows = shown.iter().map(|s| vec![probability(s.p), result.in_words(&s.claim)]).collect_vec();
        page.table("><", &rows);
    }
}

fn absences(page: &mut Page, result: &Discovery) {
    let with = |verdict: Absence| result.non_edges.iter().filter(move |pair| pair.verdict == verdict);
    let pair = |pair: &NonEdge| list([&pair.a, &pair.b]);
    let near = with(Absence::NearMiss).sorted_by(|x, y| y.p_adjacent.total_cmp(&x.p_adjacent));
    let near = near.map(|missed| vec![probability(missed.p_adjacent), pair(missed)]);
    top_rows(page, "Edges that just missed", near.collect());
    if with(Absence::Unknown).next().is_some() {
        page.heading(
            "Pairs without an edge may not have been looked at, so whether they have one is unknown.",
        );
    }
    let unsure = with(Absence::TooLittleData).sorted_by(|x, y| y.largest_effect.total_cmp(&x.largest_effect));
    let unsure = unsure.map(|unsure| vec![format!("up to {:.2}", unsure.largest_effect), pair(unsure)]);
    top_rows(page, "No edge, but too little data to say (the correlation that may remain)", unsure.collect());
}

fn disagreements(page: &mut Page, result: &Discovery) {
    let rows = result.statements.iter().filter_map(|statement| {
        let opposed = result.evidence.get(statement.opposed_by?)?;
        let (claim, weight) = (&statement.claim, probability(opposed.weight));
        Some(vec![probability(statement.p), format!("{claim}; local evidence says the opposite ({weight})")])
    });
    top_rows(page, "Where the whole graph and local evidence disagree", rows.collect());
}

fn top_rows(page: &mut Page, title: &str, rows: Vec<Vec<String>>) {
    if !rows.is_empty() {
        page.heading(title);
        page.table("><", &rows[..rows.len().min(SHOWN)]);
    }
    if let Some(more @ 1..) = rows.len().checked_sub(SHOWN) {
        page.paragraph(1, &format!("and {more} more, which the report and the JSON file list"));
    }
}
