//! Runs the rules to a fixed point, and keeps the reason for each conclusion.

use crate::fact::{Fact, Facts, Inference, Premise};
use crate::graph::{DagClass, SmallDag};
use crate::lemmas::{closure, corollary_3a, corollary_4e, lemma_4, lemma_4b, lemma_5, lemma_5a, lemma_6a};
use crate::rule::Rule;
use crate::statement::{Statement, StatementSet};
use crate::table;

type Lemma = fn(&DagClass, &Facts) -> Vec<Inference>;

/// The rules that read only the class, so that one application is enough.
const GRAPHICAL: [(Rule, Lemma); 4] = [
    (Rule::SinglePath, |class, _| lemma_5a::in_any_member(class, lemma_4::single_path)),
    (Rule::SafeEdge, |class, _| lemma_6a::safe_edge(class)),
    (Rule::Separation, |class, _| corollary_3a::non_adjacency(class)),
    (Rule::NoDirectedPath, |class, _| lemma_5::non_ancestry(class)),
];

/// The rules that build on facts. One is tried only when those before it have nothing to add.
const RECURSIVE: [(Rule, Lemma); 6] = [
    (Rule::Chain, corollary_4e::chain),
    (Rule::MinimalSeparator, lemma_4b::minimal_separator),
    (Rule::Elimination, |_, known| closure::eliminate(known)),
    (Rule::Weakening, closure::weaken),
    (Rule::Substitution, |_, known| closure::substitute(known)),
    (Rule::NeededMember, lemma_4b::needed_member),
];

/// One conclusion with its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProofStep {
    /// What the step establishes.
    pub conclusion: Fact,
    /// The rule that it applies.
    pub rule: Rule,
    /// What the rule was applied to. Each [`Premise::Known`] is the conclusion of an earlier step.
    pub premises: Vec<Premise>,
}

/// Everything that follows from a DAG being an optimal uDAG, step by step.
#[derive(Clone, Debug)]
pub struct Derivations {
    pub(crate) dag: SmallDag,
    pub(crate) steps: Vec<ProofStep>,
    pub(crate) known: Facts,
}

/// Derives every statement of the DAG's class. Those that no lemma reaches get [`Rule::Enumeration`].
pub fn derive(dag: &SmallDag) -> Derivations {
    let mut derivations = Derivations::by_rules(&DagClass::of(*dag));
    derivations.add_enumerated(table::statements_of(dag));
    derivations
}

impl Derivations {
    /// What the lemmas give, without the table.
    pub(crate) fn by_rules(class: &DagClass) -> Self {
        let mut derivations = Self { dag: class.dag, steps: Vec::new(), known: Facts::default() };
        let mut apply =
            |(rule, lemma): (Rule, Lemma)| derivations.add(rule, lemma(class, &derivations.known));
        for rule in GRAPHICAL {
            apply(rule);
        }
        while RECURSIVE.into_iter().any(&mut apply) {}
        derivations
    }

    pub(crate) fn add_enumerated(&mut self, valid: StatementSet) {
        self.add(Rule::Enumeration, valid.iter().map(|statement| Inference::holds(statement, [])).collect());
    }

    /// Records the new conclusions, and says whether there were any. A rule draws all its conclusions at once,
    /// so which rule gets the credit does not depend on how the nodes are numbered.
    fn add(&mut self, rule: Rule, mut inferences: Vec<Inference>) -> bool {
        let before = self.steps.len();
        inferences.sort_by_key(|inference| inference.premises.len());
        for Inference { conclusion, premises } in inferences {
            if !self.known.contains(conclusion) {
                self.known = self.known | conclusion.into();
                self.steps.push(ProofStep { conclusion, rule, premises });
            }
        }
        self.steps.len() > before
    }

    /// All steps, each after those that it rests on.
    pub fn steps(&self) -> &[ProofStep] {
        &self.steps
    }

    /// The statements of the class.
    pub fn statements(&self) -> StatementSet {
        self.known.statements
    }

    /// The step that concludes a statement, if the class entails it.
    pub fn step(&self, statement: Statement) -> Option<&ProofStep> {
        self.steps.iter().find(|step| step.conclusion == Fact::Holds(statement))
    }

    /// The steps that a statement rests on, in order, ending with its own. Empty if it is not entailed.
    pub fn proof(&self, statement: Statement) -> Vec<&ProofStep> {
        let mut needed = vec![Premise::holds(statement)];
        let mut proof = Vec::new();
        for step in self.steps.iter().rev() {
            if needed.contains(&Premise::Known(step.conclusion)) {
                needed.extend(&step.premises);
                proof.push(step);
            }
        }
        proof.reverse();
        proof
    }
}
