//! What a result tells its reader in words: assumptions, and knowledge that the data contradict.

use itertools::Itertools;

use super::local::Origin;
use super::local::Proposition::Cause;
use super::posterior::Hub;
use super::prepare::Prepared;
use super::statements::Found;
use super::{Options, Sampling};
use crate::data::{Constraints, Variable, VariableKind};
use crate::graph::Mark;
use crate::score::DiscreteScore;
use crate::words::{probability, short_list};

/// Evidence of this probability against a piece of knowledge is reported.
const STRONG: f64 = 0.9;
const FEW_ROWS: usize = 100;

fn all_discrete(variables: &[Variable]) -> bool {
    variables.iter().all(|variable| variable.kind != VariableKind::Continuous)
}

pub(super) fn score_name(variables: &[Variable], options: &Options) -> &'static str {
    match options.discrete_score {
        _ if !all_discrete(variables) => "BGe",
        DiscreteScore::SparseQnml => "sparse qNML",
        DiscreteScore::Qnml => "qNML",
        DiscreteScore::Bdeu => "BDeu",
    }
}

pub(super) fn assumptions(
    variables: &[Variable],
    ranked: bool,
    missing_cells: usize,
    sampled: bool,
) -> Vec<String> {
    let mixed = variables.iter().any(|variable| variable.kind != VariableKind::Continuous);
    let mut assumptions = vec![
        "The rows are independent, and were not selected by the values of the variables.".to_owned(),
        "There are no feedback loops. Hidden common causes are allowed.".to_owned(),
        "Causes show as dependences: paths do not cancel exactly, and no variable is a function of others."
            .to_owned(),
    ];
    if !all_discrete(variables) {
        let scale = if ranked {
            "once each continuous column is replaced by the normal scores of its ranks"
        } else {
            "with Gaussian noise"
        };
        let categories = if mixed { " Categories shift means and do not interact." } else { "" };
        assumptions.push(format!("Relations are linear {scale}.{categories}"));
    }
    if missing_cells > 0 {
        assumptions.push(format!(
            "Cells are missing at random ({missing_cells} in all): whether one is missing may depend on the observed \
             cells of its row, but not on its own value."
        ));
    }
    if sampled {
        assumptions.push("At a circle the data cannot decide, so the probability of a cause there largely reflects the prior.".to_owned());
    }
    assumptions
}

pub(super) fn hub(hub: &Hub, names: &[String]) -> String {
    match hub {
        Hub::Drawn(around) => format!(
            "One hidden variable seems to tie {} together. No column can stand in for it, so its effects are all \
             adjacent; measuring it would settle the most.",
            short_list(&around.iter().map(|&v| &names[v]).collect_vec(), 12)
        ),
        Hub::Pervasive(effects) => format!(
            "One hidden cause, such as a batch, seems to affect {effects} variables. That is too many to draw, so do \
             not trust the edges among them; add it as a column, or adjust for it first."
        ),
    }
}

/// Reasons to trust this result less than usual.
pub(super) fn notes(names: &[String], data: &Prepared, sampling: Option<&Sampling>) -> Vec<String> {
    let mut notes = Vec::new();
    if data.rows < FEW_ROWS {
        notes.push(format!(
            "With {} rows only strong dependences show, so a missing edge says little.",
            data.rows
        ));
    }
    let sparse = names
        .iter()
        .zip(0..)
        .filter(|&(_, v)| 2 * data.observed_together(v, v) < data.rows)
        .map(|entry| entry.0)
        .collect_vec();
    if !sparse.is_empty() {
        notes.push(format!(
            "Most cells are missing in {}, so edges there are easily missed.",
            short_list(&sparse, 8)
        ));
    }
    if let Some(sampling) = sampling.filter(|sampling| !sampling.converged) {
        notes.push(format!(
            "Independent chains still differ on {:.0}% of the marks after longer runs, so the probabilities are \
             rough, and another seed may give another graph.",
            100.0 * sampling.disagreement
        ));
    }
    notes
}

/// The knowledge that strong local evidence speaks against.
pub(super) fn contradictions(found: &Found, known: &Constraints) -> Vec<String> {
    let (steps, names) = (&found.logic.steps, found.names);
    let mut remarks = Vec::new();
    for step in steps.iter().filter(|step| step.weight >= STRONG) {
        let (claim, p) = (found.claim(step.proposition), probability(step.weight));
        let mut grounds = step.lost_to.clone();
        let mut pieces = Vec::new();
        while let Some(ground) = grounds.pop() {
            match &steps[ground].origin {
                Origin::Knowledge => pieces.push(found.claim(steps[ground].proposition)),
                Origin::Deduced(_, premises) => grounds.extend(premises),
                Origin::Scored(_) => {}
            }
        }
        if !pieces.is_empty() {
            let pieces = pieces.iter().map(ToString::to_string).unique().join(", and that ");
            remarks.push(format!("The knowledge says that {pieces}, but the data say that {claim} (p {p})."));
        } else if let Cause(a, b) = step.proposition
            && step.lost_to.is_empty()
            && known.non_parents[b][a]
            && found.shown.marks(a, b).is_some_and(|marks| marks.0 == Mark::Arrow)
        {
            remarks.push(format!(
                "The knowledge forbids the edge {} --> {}, but the data say that {claim} (p {p}).",
                names[a], names[b]
            ));
        }
    }
    for &(a, b) in &known.required_ancestry {
        let direct = known.required_arrows.contains(&(a, b));
        let p = 1.0
            - f64::from(if direct {
                found.skeleton.p_adjacent_in_data(a, b)
            } else {
                found.skeleton.p_dependent(a, b)
            });
        if p >= STRONG {
            let (how, finding) = if direct { (" directly", "have no edge") } else { ("", "are independent") };
            let (a, b, p) = (&names[a], &names[b], probability(p));
            remarks.push(format!(
                "The knowledge says that {a} causes {b}{how}, but the data say that they {finding} (p {p})."
            ));
        }
    }
    remarks
}
