//! The local evidence about a claim, with the deductions and lemmas behind it.

use std::collections::BTreeSet;

use bccd_rules::{SmallDag, Statement, derive};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Explainer, Reason, ReasonStep};
use crate::discover::{Claim, Evidence, Kind, Law, Source};
use crate::words::{list, probability};

/// The number that each step of the evidence has in the explanation so far.
#[derive(Default)]
pub(super) struct Shown(FxHashMap<usize, usize>);

impl Shown {
    /// "step 2", "steps 1 and 3".
    fn cite(&self, steps: &[usize]) -> String {
        let numbers = steps.iter().filter_map(|index| self.0.get(index)).map(usize::to_string);
        format!("{} {}", if steps.len() == 1 { "step" } else { "steps" }, list(numbers))
    }
}

impl Explainer<'_> {
    /// The evidence on whether `from` causes `to`, given the kind of claim that the graph makes, if any.
    pub(super) fn local_evidence(
        &self,
        from: usize,
        to: usize,
        claimed: Option<Kind>,
        shown: &mut Shown,
    ) -> Vec<Reason> {
        let about = self.evidence.get(&(&*self.names[from], &*self.names[to])).map_or(&[][..], Vec::as_slice);
        let step = |index: usize| &self.result.evidence[index];
        let (standing, lost): (Vec<usize>, Vec<usize>) =
            about.iter().partition(|&&at| step(at).lost_to.is_empty());
        let mut reasons = Vec::new();
        let single = standing.into_iter().filter(|&at| step(at).claim.kind != Kind::CauseEither);
        // Knowledge that says the same has been quoted already.
        let is_news =
            |&at: &usize| step(at).source != Source::Knowledge || claimed != Some(step(at).claim.kind);
        for index in single.unique_by(|&at| step(at).claim.kind).filter(is_news) {
            let steps = self.steps_behind(&[index], shown);
            let (claim, cited) = (&step(index).claim, shown.cite(&[index]));
            let text = match claimed {
                Some(kind) if kind == claim.kind => {
                    format!("The reasoning from local evidence ends in {cited}.")
                }
                _ if self.result.method.sampling.is_some() => format!(
                    "Local evidence says that {claim} ({cited}), but the graphs sampled over all variables \
                     do not bear that out."
                ),
                _ => format!(
                    "Local evidence says that {claim} ({cited}), but the legal PAG that was chosen does not \
                     show it."
                ),
            };
            reasons.push(Reason { text, overruled: claimed != Some(claim.kind), steps });
        }
        for index in lost {
            let Evidence { claim, lost_to, .. } = step(index);
            let steps = self.steps_behind(&[&lost_to[..], &[index]].concat(), shown);
            let (loser, winners) = (shown.cite(&[index]), shown.cite(lost_to));
            let text = format!(
                "The evidence that {claim} ({loser}) lost a conflict to stronger evidence ({winners})."
            );
            reasons.push(Reason { text, overruled: true, steps });
        }
        reasons
    }

    /// These steps and all that they rest on, except those shown already.
    fn steps_behind(&self, ends: &[usize], shown: &mut Shown) -> Vec<ReasonStep> {
        let (mut needed, mut stack) = (BTreeSet::new(), ends.to_vec());
        while let Some(index) = stack.pop() {
            if !shown.0.contains_key(&index)
                && needed.insert(index)
                && let Source::Deduced { premises, .. } = &self.result.evidence[index].source
            {
                stack.extend(premises);
            }
        }
        needed.into_iter().map(|index| self.step(index, shown)).collect()
    }

    fn step(&self, index: usize, shown: &mut Shown) -> ReasonStep {
        let number = shown.0.len() + 1;
        shown.0.insert(index, number);
        let Evidence { claim, weight, source, .. } = &self.result.evidence[index];
        let weighed = format!("{claim} (weight {})", probability(*weight));
        let (mut numbers, mut proof) = (Vec::new(), Vec::new());
        let text = match source {
            Source::Knowledge => format!("{claim}, by your knowledge."),
            Source::Deduced { rule, premises } => {
                numbers.extend(premises.iter().filter_map(|at| shown.0.get(at)));
                format!("{weighed}, from {}: {}.", shown.cite(premises), law_in_words(*rule))
            }
            Source::Scored { variables, dag, rule } => {
                proof = lemmas(claim, variables, dag).unwrap_or_default();
                let name = |v: u8| &variables[usize::from(v)];
                let arrows = dag.iter().map(|&(a, b)| format!("{} -> {}", name(a), name(b))).join(", ");
                let dag = if dag.is_empty() { "has no edges".into() } else { format!("is {arrows}") };
                format!(
                    "{weighed}, from scoring {}. The likeliest DAG on them that entails it {dag}; the rule \
                     is {rule}.",
                    list(variables)
                )
            }
        };
        ReasonStep { number, evidence: index, claim: claim.clone(), text, premises: numbers, proof }
    }
}

fn law_in_words(law: Law) -> &'static str {
    match law {
        Law::Acyclicity => "an effect cannot cause its cause",
        Law::Transitivity => "a cause of a cause is a cause",
        Law::Elimination => "when one of two alternatives is ruled out, the other holds",
        Law::Contraposition => "otherwise a chain of causes would join a pair that none joins",
    }
}

/// The proof that the DAG, as an optimal uDAG, entails the claim.
fn lemmas(claim: &Claim, variables: &[String], arrows: &[(u8, u8)]) -> Option<Vec<String>> {
    let mut parents = vec![0_u8; variables.len()];
    for &(from, to) in arrows {
        *parents.get_mut(usize::from(to))? |= 1_u8.checked_shl(from.into())?;
    }
    let dag = SmallDag::from_parents(&parents)?;
    let node = |name: &String| variables.iter().position(|known| known == name).map(|at| at as u8);
    let (from, to) = (node(&claim.from)?, claim.to.iter().map(node).collect::<Option<Vec<u8>>>()?);
    let statement = match (claim.kind, &to[..]) {
        (Kind::Cause, &[to]) => Statement::Cause(from, to),
        (Kind::NotCause, &[to]) => Statement::NotCause(from, to),
        (Kind::CauseEither, &[a, b]) => Statement::CauseEither(from, a.min(b), a.max(b)),
        _ => return None,
    };
    derive(&dag).explain(statement, variables)
}
