//! The local evidence about a claim, with the deductions and lemmas behind it.

use bccd_rules::{SmallDag, Statement, derive};
use itertools::Itertools;

use super::answer::{Assertion, Reason, ReasonStep};
use super::lookup::Explainer;
use super::notes::{Cited, Heading, Remark, StepText};
use crate::discover::{Basis, Claim, Edge, Evidence, Kind, Source};
use crate::graph::{Mark, reach};

/// Whether one node causes another, as the mark that an edge between them would have at the first.
pub(super) type End = (usize, usize, Mark);

/// The steps of the evidence that the explanation has shown so far, in order.
pub(super) type Shown = Vec<usize>;

fn cite(shown: &Shown, steps: &[usize]) -> Cited {
    Cited(steps.iter().filter_map(|step| Some(shown.iter().position(|other| other == step)? + 1)).collect())
}

impl Explainer<'_> {
    /// The claim with its probability, these remarks, and then the local evidence on it.
    pub(super) fn assertion(
        &self,
        claim: Heading,
        end: End,
        remarks: Vec<Remark>,
        shown: &mut Shown,
    ) -> Assertion {
        let (from, to, mark) = end;
        let (claimed, p) = match mark {
            Mark::Tail => (Some(Kind::Cause), self.p_cause(from, to)),
            Mark::Arrow => (Some(Kind::NotCause), self.p_cause(from, to).map(|p| 1.0 - p)),
            Mark::Circle => (None, None),
        };
        // What knowledge decides is taken on trust.
        let is_known = |edge: &Edge| {
            (if edge.a == self.names[from] { edge.basis_a } else { edge.basis_b }) == Basis::Knowledge
        };
        let p = p.filter(|_| !self.either_way(&self.edges, from, to).is_some_and(is_known));
        let pooled =
            p.and(claimed).and_then(|kind| self.statement(kind, from, to)?.opinions).map(Remark::Pooled);
        let mut reasons = remarks.into_iter().chain(pooled).map(Reason::remark).collect_vec();
        let about = self.evidence.get(&(&*self.names[from], &*self.names[to])).into_iter().flatten();
        let about = about.map(|&index| (index, &self.result.evidence[index]));
        let (standing, lost): (Vec<_>, Vec<_>) = about.partition(|(_, step)| step.lost_to.is_empty());
        let single = standing.into_iter().filter(|(_, step)| step.claim.kind != Kind::CauseEither);
        for (index, Evidence { claim, source, .. }) in single.unique_by(|(_, step)| step.claim.kind) {
            let overruled = claimed != Some(claim.kind);
            // Knowledge that says the same has been quoted already.
            if overruled || *source != Source::Knowledge {
                let (steps, cited) = (self.steps_behind(&[index], shown), cite(shown, &[index]));
                let remark = match self.result.method.sampling {
                    _ if !overruled => Remark::Backed(cited),
                    Some(_) => Remark::Outvoted(claim, cited),
                    None => Remark::NotShown(claim, cited),
                };
                reasons.push(Reason { text: remark.to_string(), overruled, steps });
            }
        }
        for (index, Evidence { claim, lost_to, .. }) in lost {
            let steps = self.steps_behind(&[&lost_to[..], &[index]].concat(), shown);
            let text = Remark::Lost(claim, cite(shown, &[index]), cite(shown, lost_to)).to_string();
            reasons.push(Reason { text, overruled: true, steps });
        }
        Assertion { claim: claim.to_string(), p, reasons }
    }

    /// These steps and all that they rest on, except those shown already.
    fn steps_behind(&self, ends: &[usize], shown: &mut Shown) -> Vec<ReasonStep> {
        let premises = |index: usize| match &self.result.evidence[index].source {
            Source::Deduced { premises, .. } => premises.clone(),
            _ => Vec::new(),
        };
        let mut needed = reach(self.result.evidence.len(), ends.iter().copied(), premises);
        shown.iter().for_each(|&index| needed.remove(index));
        needed.ones().map(|index| self.step(index, shown)).collect()
    }

    fn step(&self, index: usize, shown: &mut Shown) -> ReasonStep {
        shown.push(index);
        let &Evidence { ref claim, weight, ref source, .. } = &self.result.evidence[index];
        let (mut numbers, mut proof) = (Vec::new(), Vec::new());
        let arrows;
        let text = match source {
            Source::Knowledge => StepText::Known(claim),
            Source::Time => StepText::Earlier(claim),
            Source::Deduced { rule, premises } => {
                numbers = cite(shown, premises).0;
                StepText::Deduced { claim, weight, premises: Cited(numbers.clone()), law: *rule }
            }
            Source::Scored { variables, dag, rule } => match self.allowed_member(variables, dag) {
                Some(member) => {
                    arrows = member;
                    proof = lemmas(claim, variables, &arrows).unwrap_or_default();
                    StepText::Scored { claim, weight, variables, dag: &arrows, rule }
                }
                None => StepText::Withheld { claim, weight, variables, rule },
            },
        };
        let (number, text) = (shown.len(), text.to_string());
        ReasonStep { number, evidence: index, claim: claim.clone(), text, premises: numbers, proof }
    }

    /// The DAG itself or an equivalent one, if the knowledge allows any. The lemmas read the same from all of them.
    fn allowed_member(&self, variables: &[String], arrows: &[(u8, u8)]) -> Option<Vec<(u8, u8)>> {
        let Some(known) = &self.constraints else { return Some(arrows.into()) };
        let nodes: Vec<usize> = variables
            .iter()
            .map(|name| self.names.iter().position(|own| own == name))
            .collect::<Option<_>>()?;
        let is_allowed = |member: &SmallDag| {
            let arrows = || member.edges().map(|(a, b)| (usize::from(a), usize::from(b)));
            let effects = |cause: usize| {
                reach(nodes.len(), [cause], |v| {
                    arrows().filter(move |arrow| arrow.0 == v).map(|arrow| arrow.1)
                })
            };
            arrows().all(|(a, b)| {
                !known.non_parents[nodes[b]][nodes[a]]
                    && effects(b).ones().all(|v| !known.non_ancestors[nodes[v]][nodes[a]])
            })
        };
        let members = SmallDag::from_edges(variables.len(), arrows.iter().copied())?.equivalents();
        Some(members.into_iter().find(is_allowed)?.edges().collect())
    }
}

/// The proof that the DAG, as an optimal uDAG, entails the claim.
fn lemmas(claim: &Claim, variables: &[String], arrows: &[(u8, u8)]) -> Option<Vec<String>> {
    let dag = SmallDag::from_edges(variables.len(), arrows.iter().copied())?;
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
