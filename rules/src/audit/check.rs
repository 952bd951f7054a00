//! Runs one reading of a lemma over all pairs of a DAG and an admissible MAG.

use super::assumption::Assumption;
use super::universe::{MagClass, Shape, Universe};
use crate::fact::{Fact, Facts};
use crate::graph::{DagClass, MAX_NODES, SmallDag, SmallMag};
use crate::statement::StatementSet;

/// What a firing pairs with a conclusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A labelled DAG.
    Dag,
    /// A labelled Markov equivalence class of DAGs.
    Class,
}

/// The result of auditing one reading of a lemma.
#[derive(Clone, Debug)]
pub struct RuleAudit {
    /// The lemma, such as "lemma 4d".
    pub lemma: &'static str,
    /// Which reading of it; empty for the plain one.
    pub reading: &'static str,
    /// Which MAGs were admitted for each DAG.
    pub assuming: Assumption,
    /// Whether the table is built with it.
    pub builds_table: bool,
    /// What was counted.
    pub unit: Unit,
    /// The conclusions drawn, summed over 2 to 5 nodes.
    pub firings: u64,
    /// Those of them that an admissible MAG refutes.
    pub violations: u64,
    /// A violation with the fewest nodes, then the fewest edges in the DAG, then in the MAG.
    pub counterexample: Option<Counterexample>,
}

/// A false conclusion.
#[derive(Clone, Copy, Debug)]
pub struct Counterexample {
    /// The DAG that the lemma read.
    pub dag: SmallDag,
    /// An admissible MAG that meets the premises.
    pub mag: SmallMag,
    /// What the lemma concluded, which is false in the MAG.
    pub conclusion: Fact,
}

/// A lemma, by what it reads. A lemma that builds on facts is given all that are true of the MAG's class.
#[derive(Clone, Copy)]
pub(super) enum Lemma {
    Dag(fn(SmallDag) -> Facts),
    Class(fn(&DagClass) -> Facts),
    DagAndFacts(fn(SmallDag, &Facts) -> Facts),
    ClassAndFacts(fn(&DagClass, &Facts) -> Facts),
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub name: &'static str,
    pub variant: &'static str,
    pub assuming: Assumption,
    pub builds_table: bool,
    pub unit: Unit,
    pub lemma: Lemma,
}

impl Reading {
    pub fn audit(&self) -> RuleAudit {
        let mut finding = self.nothing_found();
        for universe in (2..=MAX_NODES).map(Universe::of) {
            universe.shapes.iter().for_each(|shape| self.audit_shape(shape, universe, &mut finding));
        }
        finding
    }

    pub fn nothing_found(&self) -> RuleAudit {
        let Reading { name: lemma, variant: reading, assuming, builds_table, unit, .. } = *self;
        RuleAudit {
            lemma,
            reading,
            assuming,
            builds_table,
            unit,
            firings: 0,
            violations: 0,
            counterexample: None,
        }
    }

    pub fn audit_shape(&self, shape: &Shape, universe: &Universe, finding: &mut RuleAudit) {
        let candidate = &shape.candidate;
        let members = if self.unit == Unit::Dag { candidate.class.members.len() } else { 1 };
        // One member stands for all, unless the lemma or the assumption tells them apart.
        let differ = matches!(self.lemma, Lemma::Dag(_) | Lemma::DagAndFacts(_))
            || self.assuming == Assumption::Minimal;
        let (examined, weight) =
            if differ { (members, shape.labellings) } else { (1, shape.labellings * members as u64) };
        // Only Min differs between members, so most MAGs can be set aside once for all of them.
        let shared = if self.assuming == Assumption::Minimal { Assumption::Udag } else { self.assuming };
        let mags: Vec<_> = universe.mags.iter().filter(|mag| shared.admits(candidate, 0, mag)).collect();
        for (member, &dag) in candidate.class.members.iter().enumerate().take(examined) {
            let mut conclude = self.lemma.applied_to(&candidate.class, dag);
            let (mut fired, mut refuted) = (Facts::default(), Facts::default());
            for mag in mags
                .iter()
                .filter(|mag| shared == self.assuming || self.assuming.admits(candidate, member, mag))
            {
                let conclusions = conclude(&mag.truths);
                let wrong = conclusions.difference(&mag.truths);
                // The MAGs come by rising size, so the first that refutes anything is a smallest.
                if let Some(conclusion) = wrong.iter().next().filter(|_| refuted == Facts::default()) {
                    finding.note(dag, mag, conclusion);
                }
                (fired, refuted) = (fired.union(&conclusions), refuted.union(&wrong));
            }
            finding.firings += weight * fired.len() as u64;
            finding.violations += weight * refuted.len() as u64;
        }
    }
}

impl Lemma {
    /// The conclusions from one member of a class, as a function of the facts.
    pub fn applied_to(self, class: &DagClass, dag: SmallDag) -> impl FnMut(&Facts) -> Facts {
        let mut whatever_the_facts = None;
        move |facts| match self {
            Lemma::Dag(lemma) => *whatever_the_facts.get_or_insert_with(|| lemma(dag)),
            Lemma::Class(lemma) => *whatever_the_facts.get_or_insert_with(|| lemma(class)),
            Lemma::DagAndFacts(lemma) => lemma(dag, facts),
            Lemma::ClassAndFacts(lemma) => lemma(class, facts),
        }
    }
}

impl RuleAudit {
    /// Keeps a violation as the counterexample, if it is the smallest so far.
    fn note(&mut self, dag: SmallDag, class: &MagClass, conclusion: Fact) {
        let size = |dag: SmallDag, mag: SmallMag| (dag.len(), dag.edge_count(), mag.edge_count());
        if self.counterexample.is_none_or(|best| size(dag, class.members[0]) < size(best.dag, best.mag)) {
            let refutes = |mag: &SmallMag| match conclusion {
                Fact::Dependent(_) => true,
                Fact::Holds(statement) => !StatementSet::true_of(*mag).contains(statement),
            };
            let plainest =
                class.members.iter().copied().filter(refutes).max_by_key(|mag| mag.directed.edge_count());
            self.counterexample = plainest.map(|mag| Counterexample { dag, mag, conclusion });
        }
    }
}
