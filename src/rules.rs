//! What the lemmas of [`bccd_rules`] say about a small DAG, and the audit of those lemmas.

use bccd_rules::audit::{self, Coverage, RuleAudit};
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
        let selected = audit::under_selection();
        let (split, further) = (sound.len() + selected.len(), if with_unsound { unsound.len() } else { 0 });
        let steps = progress::begin(Stage::Auditing, split + further);
        let audits =
            sound.chain(selected).chain(unsound.take(further)).map(|found| steps.take(1).map(|()| found));
        let mut rules: Vec<_> = audits.try_collect()?;
        let (mut unsound_readings, table) = (rules.split_off(split), audit::coverage());
        unsound_readings.extend(with_unsound.then(audit::ignoring_selection));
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
    /// Whether `from` may instead be a cause of the selection, if that is allowed for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub or_selection: bool,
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
