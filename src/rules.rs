//! What the lemmas of [`bccd_rules`] say about a small DAG, and the audit of those lemmas.

use bccd_rules::audit::{self, Coverage, RuleAudit};
use bccd_rules::{Fact, ProofStep, SmallDag, Statement, derive};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::json::stored;
use crate::progress::{self, Cancelled, Stage};

/// Every rule, checked against every admissible MAG on up to five variables.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-audit/1")]
pub struct Audit {
    /// Whether no rule has a violation, and the table no error.
    pub sound: bool,
    /// The readings that are held to be sound.
    pub rules: Vec<RuleAudit>,
    /// The table of statements against its definition.
    pub table: Vec<Coverage>,
    /// The readings that fail, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsound_readings: Vec<RuleAudit>,
}

stored!(Audit, "bccd-audit/1");

impl Audit {
    /// Runs the audit, which takes some seconds.
    pub fn run(with_unsound: bool) -> Result<Self, Cancelled> {
        let (sound, unsound) = (audit::sound_rules(), audit::unsound_readings());
        let (split, further) = (sound.len(), if with_unsound { unsound.len() } else { 0 });
        let steps = progress::begin(Stage::Auditing, split + further);
        let audits = sound.chain(unsound.take(further)).map(|found| steps.take(1).map(|()| found));
        let mut rules: Vec<_> = audits.try_collect()?;
        let (unsound_readings, table) = (rules.split_off(split), audit::coverage());
        let sound = rules.iter().all(|rule| rule.violations == 0) && table.iter().all(|row| row.errors == 0);
        Ok(Self { sound, rules, table, unsound_readings })
    }
}

/// The statements that a DAG entails if it is an optimal uDAG.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-statements/1")]
pub struct Entailments {
    /// The variables.
    pub nodes: Vec<String>,
    /// The arrows, each as its parent and child.
    pub edges: Vec<[String; 2]>,
    /// The statements, the causes first.
    pub statements: Vec<Entailment>,
    /// The dependences that they rest on.
    #[serde(default)]
    pub dependences: Vec<Derived>,
}

stored!(Entailments, "bccd-statements/1");

/// One such statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entailment {
    /// `cause`, `cause_either`, `not_cause` or `non_adjacent`.
    pub kind: String,
    /// The variable that it is about.
    pub from: String,
    /// The other, or the two alternatives.
    pub to: Vec<String>,
    /// Its own step.
    #[serde(flatten)]
    pub step: Derived,
    /// Every step that it rests on, a sentence each.
    pub proof: Vec<String>,
}

/// A step of a proof, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derived {
    /// What it concludes.
    #[serde(default)]
    pub claim: String,
    /// The name of its rule.
    pub rule: String,
    /// What the rule was applied to.
    pub premises: Vec<String>,
}

impl Entailments {
    /// `names` has one for each node of the DAG.
    pub(crate) fn new(dag: SmallDag, names: &[&str]) -> Self {
        let (derivations, name) = (derive(&dag), |node: u8| names[usize::from(node)].to_owned());
        let in_words = |step: &ProofStep| Derived {
            claim: step.conclusion.describe(names),
            rule: step.rule.name().into(),
            premises: derivations.describe_premises(step, names),
        };
        let entailment = |statement: Statement| {
            let (_, kind, from, to) = parts(statement);
            let (kind, from, to) = (kind.into(), name(from), to.into_iter().map(name).collect());
            let proof = derivations.explain(statement, names)?;
            Some(Entailment { kind, from, to, step: in_words(derivations.step(statement)?), proof })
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
