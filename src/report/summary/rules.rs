//! The statements of a small DAG, and the audit of the rules, as text.

use bccd_rules::audit::{Coverage, RuleAudit, Unit};
use bccd_rules::{Fact, ProofStep, Rule, SmallDag, Statement, derive, may_cause_selection};
use itertools::Itertools;
use strum::{EnumMessage, VariantArray};

use crate::report::text::{Page, Summary};
use crate::rules::{Audit, Derived, Entailment, Entailments};
use crate::words::{count, grouped, list};

impl Entailments {
    /// Derives them, and puts each step in words. It panics unless `names` has one for each node of the DAG.
    pub fn new(dag: SmallDag, names: &[&str], is_selected: bool) -> Self {
        let (derivations, name) = (derive(&dag), |node: u8| names[usize::from(node)].to_owned());
        let in_words = |step: &ProofStep| Derived {
            claim: step.conclusion.describe(names),
            rule: step.rule.name().into(),
            premises: derivations.describe_premises(step, names),
        };
        let entailment = |statement: Statement| {
            let (_, kind, from, to) = parts(statement);
            let or_selection = is_selected && kind.starts_with("cause") && may_cause_selection(&dag, from);
            let (kind, from, to) = (kind.into(), name(from), to.into_iter().map(name).collect());
            let proof = derivations.explain(statement, names)?;
            let mut step = in_words(derivations.step(statement)?);
            step.claim += if or_selection { ", or the selection" } else { "" };
            Some(Entailment { kind, from, to, or_selection, step, proof })
        };
        let statements = derivations.statements().iter().sorted_by_key(|&statement| parts(statement));
        let used = statements.clone().flat_map(|statement| derivations.proof(statement));
        let dependences = used.filter(|step| matches!(step.conclusion, Fact::Dependent(_)));
        Self {
            nodes: names.iter().map(ToString::to_string).collect(),
            edges: dag.edges().map(|(a, b)| [name(a), name(b)]).collect(),
            dependences: dependences.unique_by(|step| step.conclusion).map(in_words).collect(),
            statements: statements.filter_map(entailment).collect(),
        }
    }
}

/// The place of a statement's kind in a list, that kind, and its nodes.
fn parts(statement: Statement) -> (u8, &'static str, u8, Vec<u8>) {
    match statement {
        Statement::Cause(from, to) => (0, "cause", from, vec![to]),
        Statement::CauseEither(from, a, b) => (1, "cause_either", from, vec![a, b]),
        Statement::NotCause(from, to) => (2, "not_cause", from, vec![to]),
        Statement::NonAdjacent(a, b) => (3, "non_adjacent", a, vec![b]),
    }
}

impl Summary for Entailments {
    fn summarise(&self, page: &mut Page) {
        let edges = self.edges.iter().map(|edge| edge.join(" -> ")).join(", ");
        let edges = if edges.is_empty() { "no edges" } else { &edges };
        page.heading(&format!("DAG on {}: {edges}", list(&self.nodes)));
        if self.statements.is_empty() {
            return page.heading(
                "It entails nothing: with no independence, any causal order could be the true one.",
            );
        }
        page.heading(
            "If no simpler DAG fits the data, these hold whatever hidden common causes there are. A cause may be \
             indirect.",
        );
        let statements = self.statements.iter().map(|statement| statement.step.clone()).collect_vec();
        steps(page, "Statements, each with its rule and premises", &statements);
        steps(page, "Dependences that they rest on", &self.dependences);
        page.heading("Rules");
        let used = statements.iter().chain(&self.dependences).map(|step| step.rule.as_str()).collect_vec();
        for rule in Rule::VARIANTS.iter().filter(|rule| used.contains(&rule.name())) {
            page.item(1, &format!("{}: ", rule.name()), rule.description());
        }
    }
}

fn steps(page: &mut Page, title: &str, steps: &[Derived]) {
    if !steps.is_empty() {
        page.heading(title);
    }
    for Derived { claim, rule, premises } in steps {
        page.paragraph(1, &format!("{claim}  [{rule}]"));
        premises.iter().for_each(|premise| page.item(2, "- ", premise));
    }
}

impl Summary for Audit {
    fn summarise(&self, page: &mut Page) {
        page.heading(
            "Each rule against every admissible MAG on 2 to 5 variables. A firing is a labelled DAG, or DAG class, \
             with one conclusion. It is a violation if a MAG meets the premises and refutes the conclusion.",
        );
        let (building, further): (Vec<_>, Vec<_>) =
            self.rules.iter().cloned().partition(|rule| rule.builds_table);
        let (selected, further): (Vec<_>, Vec<_>) =
            further.into_iter().partition(|rule| rule.rule == "selection");
        audits(page, "Rules that build the statement table", &building);
        audits(page, "Further lemmas, which add no statement", &further);
        audits(page, "The table's statements, against the MAGs of selected rows too", &selected);

        page.heading("Assumptions");
        for assumption in self.rules.iter().map(|rule| rule.assuming).sorted().dedup() {
            page.item(1, &format!("{assumption:6}"), assumption.get_documentation().unwrap_or_default());
        }

        page.heading("The statement table");
        let titles = ["variables", "valid statements", "from rules", "from enumeration", "errors"];
        let row =
            |c: &Coverage| [c.nodes as u64, c.valid, c.derived, c.valid.saturating_sub(c.derived), c.errors];
        page.titled_table(">>>>>", titles, self.table.iter().map(|c| row(c).map(grouped)));

        let verdict = if self.sound { "Sound" } else { "NOT SOUND" };
        let violations = count(self.rules.iter().map(|rule| rule.violations as usize).sum(), "violation");
        let errors = count(self.table.iter().map(|row| row.errors as usize).sum(), "error");
        page.heading(&format!("{verdict}: {violations}, {errors} in the table."));
        if !self.unsound_readings.is_empty() {
            audits(
                page,
                "UNSOUND readings of the printed lemmas, which bccd does not use",
                &self.unsound_readings,
            );
        }
    }
}

fn audits(page: &mut Page, title: &str, audits: &[RuleAudit]) {
    page.heading(title);
    let row = |audit: &RuleAudit| {
        let RuleAudit { rule, reading, assuming, per, firings, violations, .. } = audit.clone();
        let per = if per == Unit::Dag { "DAG" } else { "class" };
        [rule, reading, assuming.to_string(), per.into(), grouped(firings), grouped(violations)]
    };
    let titles = ["rule", "reading", "assuming", "per", "firings", "violations"];
    page.titled_table("<<<<>>", titles, audits.iter().map(row));
    for RuleAudit { rule, reading, counterexample, .. } in audits {
        let Some(found) = counterexample else { continue };
        page.heading(&format!(
            "Counterexample to {rule}{}{reading}",
            if reading.is_empty() { "" } else { ", " }
        ));
        let rows = [("DAG", &found.dag), ("true MAG", &found.mag), ("false claim", &found.false_claim)];
        page.table("<<", &rows.map(|(label, value)| vec![label.into(), value.clone()]));
    }
}
