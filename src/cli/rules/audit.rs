//! `bccd rules audit`.

use bccd_rules::audit::{self, Counterexample, Coverage, RuleAudit, Unit};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::cli::answer::{AnswerArgs, Besides};
use crate::cli::failure::Result;
use crate::report::{Page, Summary};
use crate::words::count;

/// The audit's graphs call their nodes A to E.
const LETTERS: [&str; 5] = ["A", "B", "C", "D", "E"];

/// Check every rule against every admissible MAG on up to five variables
#[derive(clap::Args)]
pub struct Args {
    /// Also audit the unsound readings of the paper's lemmas, which bccd does not use, and show counterexamples
    #[arg(long)]
    unsound: bool,

    #[command(flatten)]
    answer: AnswerArgs,
}

struct Report {
    rules: Vec<RuleAudit>,
    coverage: Vec<Coverage>,
    unsound: Option<Vec<RuleAudit>>,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&[""; 0], Besides::Nothing)?;
        let report = Report {
            rules: audit::sound_rules(),
            coverage: audit::coverage(),
            unsound: self.unsound.then(audit::unsound_readings),
        };
        out.emit_texts(&report.to_text(&()), &report.json())
    }
}

impl Report {
    fn violations(&self) -> u64 {
        self.rules.iter().map(|finding| finding.violations).sum()
    }

    fn table_errors(&self) -> u64 {
        self.coverage.iter().map(|row| row.table_errors).sum()
    }
}
impl Summary for Report {
    fn summarise(&self, page: &mut Page) {
        page.heading(
            "Each rule against every admissible MAG on 2 to 5 variables. A firing is a labelled DAG, or DAG \
             class, \
             with one conclusion. It is a violation if a MAG meets the premises and refutes the conclusion.",
        );
        findings(page, "Rules that build the statement table", self.rules.iter().filter(|f| f.builds_table));
        findings(
            page,
            "Further lemmas, which add no statement",
            self.rules.iter().filter(|f| !f.builds_table),
        );

        page.heading("Assumptions");
        for assumption in self.rules.iter().map(|finding| finding.assuming).sorted().dedup() {
            page.item(1, &format!("{:6}", assumption.name()), assumption.description());
        }

        page.heading("The statement table");
        let header =
            ["variables", "valid statements", "from rules", "from enumeration", "errors"].map(String::from);
        let row = |c: &Coverage| {
            [c.nodes as u64, c.valid, c.derived, c.valid - c.derived, c.table_errors].map(thousands)
        };
        page.table(
            ">>>>>",
            &[header].into_iter().chain(self.coverage.iter().map(row)).map(Vec::from).collect_vec(),
        );

        let (violations, errors) = (self.violations() as usize, self.table_errors() as usize);
        let verdict = if violations + errors == 0 { "Sound" } else { "NOT SOUND" };
        page.heading(&format!(
            "{verdict}: {}, {} in the table.",
            count(violations, "violation"),
            count(errors, "error")
        ));

        if let Some(unsound) = &self.unsound {
            findings(page, "UNSOUND readings of the printed lemmas, which bccd does not use", unsound.iter());
        }
    }
}
impl Report {
    fn json(&self) -> String {
        let coverage = |c: &Coverage| json!({"nodes": c.nodes, "valid": c.valid, "derived": c.derived, "errors": c.table_errors});
        let mut report = json!({
            "format": "bccd-audit/1",
            "sound": self.violations() + self.table_errors() == 0,
            "rules": self.rules.iter().map(finding_json).collect_vec(),
            "table": self.coverage.iter().map(coverage).collect_vec(),
        });
        if let Some(unsound) = &self.unsound {
            report["unsound_readings"] = unsound.iter().map(finding_json).collect();
        }
        crate::json::to_lines(&report)
    }
}

fn findings<'a>(page: &mut Page, title: &str, findings: impl Iterator<Item = &'a RuleAudit> + Clone) {
    page.heading(title);
    let header = ["rule", "reading", "assuming", "per", "firings", "violations"].map(String::from);
    let row = |f: &RuleAudit| {
        let [lemma, reading, assuming, unit] =
            [f.lemma, f.reading, f.assuming.name(), unit(f)].map(String::from);
        [lemma, reading, assuming, unit, thousands(f.firings), thousands(f.violations)]
    };
    page.table("<<<<>>", &[header].into_iter().chain(findings.clone().map(row)).map(Vec::from).collect_vec());
    for finding in findings {
        if let Some(Counterexample { dag, mag, conclusion }) = finding.counterexample {
            let name =
                [finding.lemma, finding.reading].into_iter().filter(|part| !part.is_empty()).join(", ");
            page.heading(&format!("Counterexample to {name}"));
            let rows = [
                ("DAG", dag.to_string()),
                ("true MAG", mag.to_string()),
                ("false claim", conclusion.describe(&LETTERS)),
            ];
            page.table("<<", &rows.map(|(label, value)| vec![label.into(), value]));
        }
    }
}

fn finding_json(finding: &RuleAudit) -> Value {
    let counterexample = |found: Counterexample| {
        json!({
            "nodes": LETTERS[..found.dag.len()],
            "dag": found.dag.to_string(),
            "mag": found.mag.to_string(),
            "false_claim": found.conclusion.describe(&LETTERS),
        })
    };
    json!({
        "rule": finding.lemma,
        "reading": finding.reading,
        "assuming": finding.assuming.name(),
        "builds_table": finding.builds_table,
        "per": unit(finding),
        "firings": finding.firings,
        "violations": finding.violations,
        "counterexample": finding.counterexample.map(counterexample),
    })
}

fn unit(finding: &RuleAudit) -> &'static str {
    match finding.unit {
        Unit::Dag => "DAG",
        Unit::Class => "class",
    }
}

fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}
