//! The summary of a result of discovery that a terminal shows.

use itertools::{Itertools, chain};
use rustc_hash::FxHashSet;

use super::setting::{self, conditions, notes, present, rows};
use crate::discover::{Absence, Basis, Discovery, NonEdge};
use crate::explain::Explainer;
use crate::graph::{Mark, series_and_lag};
use crate::remedy::Command;
use crate::report::edges::ShownEdge;
use crate::report::methods::methods;
use crate::report::outline::{Group, Outline};
use crate::report::text::{LISTED, Page, Summary};
use crate::words::{count, list, probability, short_list};

/// A short summary of more edges names them without their probabilities.
const TABULATED: usize = 30;
/// The assumptions about the rows, selection and feedback come first.
const MAIN_ASSUMPTIONS: usize = 3;
const COLUMNS: &str = "p(edge) is the probability that the two are linked, whatever else is held fixed. A mark is an end of \
                       an edge: - says that the variable there causes the other, < or > that it does not, and o leaves it open.";

pub(crate) const INCOMPLETE: &str =
    "INCOMPLETE: a time limit or an interrupt cut this run short. This is the best result found until then.";

pub(crate) struct Overview<'a> {
    pub result: &'a Discovery,
    /// What the data are called.
    pub title: Option<&'a str>,
    /// Whether to leave nothing out.
    pub is_full: bool,
}

impl Summary for Discovery {
    fn summarise(&self, page: &mut Page) {
        Overview { result: self, title: None, is_full: false }.summarise(page);
    }
}

impl Summary for Overview<'_> {
    fn summarise(&self, page: &mut Page) {
        let (result, outline) = (self.result, Outline::new(self.result));
        if !result.complete {
            page.heading(INCOMPLETE);
        }
        page.heading(&chain!(self.title.map(String::from), [headline(result)]).join(": "));
        page.bullets("Rows", rows(result), LISTED);
        page.bullets("Experiments and contexts", conditions(result), LISTED);
        self.findings(page, &outline);
        let contradicted = result.knowledge.iter().flat_map(|knowledge| knowledge.contradicted.clone());
        page.bullets("Knowledge that the data contradict (it was obeyed)", contradicted, self.most(8));
        let why = format!(
            "Ask {} why any two variables have an edge, or none.",
            page.dialect.command(Command::Explain)
        );
        page.bullets("What to do next", chain!(outline.next_steps(page.dialect), [why]), LISTED);
        setting::columns(page, result, self.is_full);
        page.notes(&notes(result));
        if self.is_full {
            details(page, result);
        } else {
            if !result.assumptions.is_empty() {
                page.heading("Main assumptions");
                page.paragraph(1, &result.assumptions.iter().take(MAIN_ASSUMPTIONS).join(" "));
            }
            page.heading(page.dialect.more());
        }
        if !result.complete {
            page.heading(INCOMPLETE);
        }
    }
}

impl Overview<'_> {
    fn most(&self, in_short: usize) -> usize {
        if self.is_full { usize::MAX } else { in_short }
    }

    fn findings(&self, page: &mut Page, outline: &Outline) {
        let Outline { sure, undirected, doubtful, .. } = outline;
        let open = [undirected, doubtful].into_iter().filter(|group| !group.edges.is_empty()).collect_vec();
        let is_tabulated =
            sure.edges.len() + undirected.edges.len() + doubtful.edges.len() <= self.most(TABULATED);
        let mut known = Vec::<(Mark, Mark)>::new();
        let mut show = |page: &mut Page, group: &Group| {
            page.paragraph(1, &group.about);
            let shown = &group.edges[..group.edges.len().min(self.most(TABULATED))];
            if is_tabulated && !shown.is_empty() {
                edge_table(page, shown);
            } else if !shown.is_empty() {
                let entry = |own: &ShownEdge| format!("{} {} {}", own.edge.a, own.symbol(), own.edge.b);
                let rest = Some(group.edges.len() - shown.len()).filter(|&rest| rest > 0);
                page.run(
                    2,
                    chain!(shown.iter().map(entry), rest.map(|rest| format!("and {rest} more"))).collect(),
                );
            }
            let is_first = is_tabulated && known.is_empty() && !shown.is_empty();
            for line in chain!(outline.terms(shown, &mut known), is_first.then(|| COLUMNS.into())) {
                page.paragraph(1, &line);
            }
        };
        if !self.result.edges.is_empty() {
            page.heading("What is sure");
            show(page, sure);
        }
        let remarks = chain!(outline.absences(), self.alone()).collect_vec();
        if !open.is_empty() || !remarks.is_empty() {
            page.heading(if self.result.edges.is_empty() { "What was found" } else { "What is open" });
            open.into_iter().for_each(|group| show(page, group));
            remarks.iter().for_each(|remark| page.paragraph(1, remark));
        }
    }

    fn alone(&self) -> Option<String> {
        let ends = self.result.edges.iter().flat_map(|edge| [&edge.a, &edge.b]);
        let joined: FxHashSet<_> = ends.map(|name| series_and_lag(name).0).collect();
        let names = present(self.result).map(|variable| &variable.name);
        let alone = names.filter(|name| !joined.contains(series_and_lag(name).0)).collect_vec();
        (!alone.is_empty() && !joined.is_empty())
            .then(|| format!("Without an edge: {}.", short_list(&alone, self.most(12))))
    }
}

/// The size of the problem, and where the probabilities come from.
pub(crate) fn headline(result: &Discovery) -> String {
    let source = result.method.sampling.as_ref().map_or("small sets of variables alone".into(), |sampling| {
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

fn edge_table(page: &mut Page, edges: &[ShownEdge]) {
    let row = |own: &ShownEdge| {
        let [p, left, right] = own.chances.map(|chance| chance.to_string());
        let by_experiment = [own.edge.basis_a, own.edge.basis_b].contains(&Basis::Experiment);
        let remarks =
            chain!(by_experiment.then_some("by experiment"), own.is_contested.then_some("contested"))
                .join(", ");
        [format!("  {}", own.edge.a), own.symbol(), own.edge.b.clone(), p, left, right, remarks]
    };
    page.titled_table(
        "><<>>><",
        ["", "", "", "p(edge)", "p(left mark)", "p(right mark)", ""],
        edges.iter().map(row),
    );
    if edges.iter().any(|own| own.is_contested) {
        page.paragraph(
            1,
            "An edge is contested if a few variables, scored alone, speak against one of its marks.",
        );
    }
}

/// What the short summary leaves out.
fn details(page: &mut Page, result: &Discovery) {
    let knowledge = Explainer::new(result).map(|explainer| explainer.knowledge()).unwrap_or_default();
    page.bullets("Knowledge", knowledge.clone(), usize::MAX);
    let with = |verdict: Absence| result.non_edges.iter().filter(move |pair| pair.verdict == verdict);
    let pair = |pair: &NonEdge| list([&pair.a, &pair.b]);
    let near = with(Absence::NearMiss).sorted_by(|x, y| y.p_adjacent.total_cmp(&x.p_adjacent));
    ranking(page, "Edges that just missed", near.map(|own| vec![probability(own.p_adjacent), pair(own)]));
    let unsure = with(Absence::TooLittleData).sorted_by(|x, y| y.largest_effect.total_cmp(&x.largest_effect));
    let unsure = unsure.map(|own| vec![format!("up to {:.2}", own.largest_effect), pair(own)]);
    ranking(page, "No edge, but too little data to say (the correlation that may remain)", unsure);
    let contested = result.statements.iter().filter_map(|statement| {
        let (claim, weight) =
            (&statement.claim, probability(result.evidence.get(statement.opposed_by?)?.weight));
        Some(vec![probability(statement.p), format!("{claim}; local evidence says the opposite ({weight})")])
    });
    ranking(
        page,
        "Where the whole graph and local evidence, from a few variables alone, disagree",
        contested,
    );
    page.bullets("Assumptions", result.assumptions.clone(), usize::MAX);
    page.heading("For a methods section");
    methods(result, &knowledge).iter().for_each(|paragraph| page.item(1, "- ", paragraph));
}

fn ranking(page: &mut Page, title: &str, rows: impl Iterator<Item = Vec<String>>) {
    let rows = rows.collect_vec();
    if !rows.is_empty() {
        page.heading(title);
        page.table("><", &rows[..rows.len().min(5 * LISTED)]);
        page.rest(rows.len().saturating_sub(5 * LISTED));
    }
}
