//! The answer to a question about a pair.

use serde::{Deserialize, Serialize};

use crate::discover::Claim;

/// All that a result says about a pair. It prints as text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-explanation/1")]
pub struct Explanation {
    /// The edge, as in `A o-> B`, or that there is none.
    pub title: String,
    /// What that means, in a sentence.
    pub meaning: String,
    /// False if the run was cut short.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub complete: bool,
    /// Whether the two are adjacent, and then whether each causes the other.
    pub findings: Vec<Assertion>,
}

fn yes() -> bool {
    true
}

crate::json::stored!(Explanation, "bccd-explanation/1");

/// One claim about the pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    /// The claim in words.
    pub claim: String,
    /// Its probability, if the result has one.
    pub p: Option<f64>,
    /// What speaks for it and against it.
    pub reasons: Vec<Reason>,
}

/// A remark, and the steps of the ranked logic that it introduces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// The remark.
    pub text: String,
    /// Whether it is evidence that was overruled, by the samples or by stronger evidence.
    pub overruled: bool,
    /// The steps that the explanation has not shown before, premises first.
    pub steps: Vec<ReasonStep>,
}

impl Reason {
    pub(crate) fn remark(text: impl ToString) -> Self {
        Self { text: text.to_string(), overruled: false, steps: Vec::new() }
    }

    /// Whether its steps are few and back the claim, so that a reader wants all of them at first sight.
    pub(crate) fn is_central(&self) -> bool {
        !self.overruled && self.steps.len() <= 5
    }
}

/// A step of the ranked logic, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReasonStep {
    /// Its number in the explanation, from 1.
    pub number: usize,
    /// Its index in the result's `evidence`.
    pub evidence: usize,
    /// What it concludes.
    pub claim: Claim,
    /// The conclusion, its weight and its source.
    pub text: String,
    /// The numbers of the steps that it was deduced from.
    pub premises: Vec<usize>,
    /// For a scored step, the lemmas that lead from its DAG to its claim, a sentence each.
    pub proof: Vec<String>,
}
