//! Runs one reading of a lemma over all pairs of a DAG and an admissible MAG.

use serde::{Deserialize, Serialize};

use super::assumption::Assumption;
use super::universe::{MagClass, Shape, Universe};
use crate::fact::{Fact, Facts};
use crate::graph::{DagClass, MAX_NODES, SmallDag, SmallMag, letter};
use crate::statement::StatementSet;

/// What a firing pairs with a conclusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    /// A labelled DAG.
    #[default]
    #[serde(rename = "DAG")]
    Dag,
    /// A labelled Markov equivalence class of DAGs.
    #[serde(rename = "class")]
    Class,
}

/// The result of auditing one reading of a lemma.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleAudit {
    /// The lemma, such as "lemma 4d".
    pub rule: String,
    /// Which reading of it; empty for the plain one.
    pub reading: String,
    /// Which MAGs were admitted for each DAG.
    pub assuming: Assumption,
    /// Whether the table is built with it.
    pub builds_table: bool,
    /// What was counted.
    pub per: Unit,
    /// The conclusions drawn, summed over 2 to 5 nodes.
    pub firings: u64,
    /// Those of them that an admissible MAG refutes.
    pub violations: u64,
    /// A violation with the fewest nodes, then the fewest edges in the DAG, then in the MAG.
    pub counterexample: Option<Counterexample>,
}

/// A false conclusion, with the nodes named A to E.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    /// The names of the nodes.
    pub nodes: Vec<char>,
    /// The edges of the DAG that the lemma read.
    pub dag: String,
    /// Those of an admissible MAG that meets the premises.
    pub mag: String,
    /// What the lemma concluded, which is false in the MAG.
    pub false_claim: String,
    /// The numbers of nodes, of the DAG's edges and of the MAG's.
    #[serde(skip)]
    pub(super) size: (usize, usize, usize),
}

/// A lemma, by what it reads. A lemma that builds on facts is given all that are true of the MAG's class.
#[derive(Clone, Copy)]
pub(super) enum Lemma {
    Dag(fn(SmallDag) -> Facts),
    Class(fn(&DagClass) -> Facts),
    DagAndFacts(fn(SmallDag, &Facts) -> Facts),
    ClassAndFacts(fn(&DagClass, &Facts) -> Facts),
}

/// A reading of a lemma, with its audit so far.
#[derive(Clone)]
pub(super) struct Reading {
    pub lemma: Lemma,
    pub found: RuleAudit,
}

impl Reading {
    pub fn audit(mut self) -> RuleAudit {
        for universe in (2..=MAX_NODES).map(Universe::of) {
            universe.shapes.iter().for_each(|shape| self.audit_shape(shape, universe));
        }
        self.found
    }

    pub fn audit_shape(&mut self, shape: &Shape, universe: &Universe) {
        let (candidate, assuming) = (&shape.candidate, self.found.assuming);
        let members = if self.found.per == Unit::Dag { candidate.class.members.len() } else { 1 };
        // One member stands for all, unless the lemma or the assumption tells them apart.
        let differ =
            matches!(self.lemma, Lemma::Dag(_) | Lemma::DagAndFacts(_)) || assuming == Assumption::Min;
        let (examined, weight) =
            if differ { (members, shape.labellings) } else { (1, shape.labellings * members as u64) };
        // Only Min differs between members, so most MAGs can be set aside once for all of them.
        let shared = if assuming == Assumption::Min { Assumption::U } else { assuming };
        let mags: Vec<_> = universe.mags.iter().filter(|mag| shared.admits(candidate, 0, mag)).collect();
        for (member, &dag) in candidate.class.members.iter().enumerate().take(examined) {
            let mut conclude = self.lemma.applied_to(&candidate.class, dag);
            let (mut fired, mut refuted) = (Facts::default(), Facts::default());
            for mag in mags.iter().filter(|mag| shared == assuming || assuming.admits(candidate, member, mag))
            {
                let conclusions = conclude(&mag.truths);
                let wrong = conclusions ^ (conclusions & mag.truths);
                // The MAGs come by rising size, so the first that refutes anything is a smallest.
                if let Some(conclusion) = wrong.iter().next().filter(|_| refuted == Facts::default()) {
                    self.found.note(dag, mag, conclusion);
                }
                (fired, refuted) = (fired | conclusions, refuted | wrong);
            }
            self.found.firings += weight * fired.iter().count() as u64;
            self.found.violations += weight * refuted.iter().count() as u64;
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
        let size = (dag.len(), dag.edge_count(), class.members[0].edge_count());
        if self.counterexample.as_ref().is_none_or(|best| size < best.size) {
            let refutes = |mag: &&SmallMag| match conclusion {
                Fact::Dependent(_) => true,
                Fact::Holds(statement) => !StatementSet::true_of(**mag).contains(statement),
            };
            let plainest = class.members.iter().filter(refutes).max_by_key(|mag| mag.directed.edge_count());
            self.counterexample = plainest.map(|mag| Counterexample {
                nodes: dag.nodes().iter().map(letter).collect(),
                dag: dag.to_string(),
                mag: mag.to_string(),
                false_claim: conclusion.describe(&[""; 0]),
                size,
            });
        }
    }
}
