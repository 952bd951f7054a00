//! The result's statements, edges and evidence, by name.

use itertools::Itertools;
use rayon::prelude::*;

use super::local::Proposition::{self, Cause, CauseEither, NotCause};
use super::local::{Logic, Skeleton, Warrant};
use super::posterior::{Draw, MarkCounts};
use super::result::{Basis, Claim, Edge, Evidence, Finding, Kind, MarkProbabilities, Source, rounded};
use crate::data::Constraints;
use crate::graph::{Mark, MixedGraph, Pag};

/// Up to this many variables, the result has a statement about every pair, and lists every missing edge.
pub(super) const SMALL_TABLE: usize = 30;

/// Everything that the stages found.
pub(super) struct Found<'a> {
    pub names: &'a [String],
    pub constraints: Option<&'a Constraints>,
    pub skeleton: &'a Skeleton,
    pub logic: Logic<'a>,
    /// Empty without refinement.
    pub draws: &'a [Draw],
    pub counts: &'a MarkCounts,
    pub pag: &'a Pag,
    /// The PAG with the marks that knowledge adds.
    pub shown: &'a MixedGraph,
}

impl Found<'_> {
    pub fn p_adjacent(&self, a: usize, b: usize) -> f64 {
        rounded(if self.draws.is_empty() {
            self.skeleton.p_adjacent(a, b).into()
        } else {
            self.counts.p_adjacent(a, b)
        })
    }

    /// Records the deductions about every edge of the result, which may not be one of the skeleton.
    pub fn settle_edges(&mut self) {
        for (a, b, ..) in self.shown.edges() {
            self.logic.decide(a, b);
            self.logic.decide(b, a);
        }
    }

    pub fn edges(&self) -> Vec<Edge> {
        let probabilities = |at: usize, other: usize| {
            let [tail, arrow, circle] = self.counts.marks(at, other).map(rounded);
            (!self.draws.is_empty()).then_some(MarkProbabilities { tail, arrow, circle })
        };
        let edge = |(a, b, mark_a, mark_b): (usize, usize, Mark, Mark)| Edge {
            a: self.names[a].clone(),
            b: self.names[b].clone(),
            mark_a,
            mark_b,
            p_adjacent: self.p_adjacent(a, b),
            p_mark_a: probabilities(a, b),
            p_mark_b: probabilities(b, a),
            basis_a: self.basis(a, b, mark_a),
            basis_b: self.basis(b, a, mark_b),
        };
        self.shown.edges().map(edge).collect()
    }

    fn basis(&self, at: usize, other: usize, mark: Mark) -> Basis {
        let backed = |proposition| self.logic.step_for(proposition).is_some();
        match Proposition::of_mark(at, other, mark) {
            Some(_) if self.pag.marks(at, other).is_some_and(|marks| marks.0 == Mark::Circle) => {
                Basis::Knowledge
            }
            Some(proposition) if backed(proposition) => Basis::Evidence,
            Some(_) if self.draws.is_empty() => Basis::Completion,
            Some(_) => Basis::Samples,
            None if self.draws.is_empty() && (backed(Cause(at, other)) || backed(NotCause(at, other))) => {
                Basis::Completion
            }
            None => Basis::Undecided,
        }
    }

    pub fn statements(&self) -> Vec<Finding> {
        let ends = self.shown.edges().flat_map(|(a, b, x, y)| [(a, b, x), (b, a, y)]).collect_vec();
        let marked = ends.iter().filter_map(|&(a, b, mark)| Proposition::of_mark(a, b, mark));
        let standing =
            self.logic.steps.iter().filter(|step| step.lost_to.is_empty()).map(|step| step.proposition);
        let weighted: Vec<(Proposition, f64)> = if self.draws.is_empty() {
            // A mark that only the completion gave has no evidence either way.
            let weight = |proposition| {
                self.logic.step_for(proposition).map_or(0.5, |step| self.logic.steps[step].weight)
            };
            marked.chain(standing).unique().map(|proposition| (proposition, weight(proposition))).collect()
        } else {
            let nodes = if self.names.len() <= SMALL_TABLE { self.names.len() } else { 0 };
            let every_pair = (0..nodes).cartesian_product(0..nodes).filter(|(a, b)| a != b);
            let pairs = ends
                .iter()
                .map(|end| (end.0, end.1))
                .chain(every_pair)
                .flat_map(|(a, b)| [Cause(a, b), NotCause(a, b)]);
            let asked = marked
                .clone()
                .chain(pairs)
                .chain(standing.flat_map(|p| [Some(p), p.opposite()]).flatten())
                .unique()
                .collect_vec();
            let required = marked.count();
            let probability = |(&proposition, count): (&Proposition, u32)| {
                (proposition, self.probability(proposition, count))
            };
            let found = asked.iter().zip(counts(self.draws, &asked)).map(probability).enumerate();
            let likelier = |(proposition, p): (Proposition, f64)| {
                p > 0.5 || p == 0.5 && matches!(proposition, NotCause(..))
            };
            found.filter(|&(at, entry)| at < required || likelier(entry)).map(|entry| entry.1).collect()
        };
        let statement = |(proposition, p): (Proposition, f64)| Finding {
            claim: self.claim(proposition),
            p: rounded(p),
            evidence: self.logic.step_for(proposition),
            opposed_by: proposition.opposite().and_then(|other| self.logic.step_for(other)),
        };
        weighted
            .into_iter()
            .sorted_by(|x, y| rounded(y.1).total_cmp(&rounded(x.1)).then(x.0.cmp(&y.0)))
            .map(statement)
            .collect()
    }

    /// Laplace's rule: a few hundred draws cannot show certainty, which only knowledge gives.
    fn probability(&self, proposition: Proposition, count: u32) -> f64 {
        let known = |proposition| match (self.constraints, proposition) {
            (Some(known), NotCause(a, b)) => known.non_ancestors[b][a],
            (Some(known), Cause(a, b)) => known.required_ancestry.contains(&(a, b)),
            _ => false,
        };
        if known(proposition) { 1.0 } else { f64::from(count + 1) / (self.draws.len() + 2) as f64 }
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let source = |warrant: &Warrant| match warrant {
            Warrant::Knowledge => Source::Knowledge,
            Warrant::Deduced(rule, premises) => Source::Deduced { rule: *rule, premises: premises.clone() },
            Warrant::Scored(support) => {
                let nodes = 0..support.set.len() as u8;
                let arrows = nodes
                    .clone()
                    .cartesian_product(nodes)
                    .filter(|&(a, b)| support.dag.parents(b.into()) >> a & 1 == 1);
                Source::Scored {
                    variables: support.set.iter().map(|&v| self.names[v].clone()).collect(),
                    dag: arrows.collect(),
                    rule: bccd_rules::rule_behind(&support.dag, support.statement)
                        .map_or("", bccd_rules::Rule::name)
                        .into(),
                }
            }
        };
        let steps = self.logic.steps.iter().map(|step| Evidence {
            claim: self.claim(step.proposition),
            weight: rounded(step.weight),
            source: source(&step.warrant),
            lost_to: step.lost_to.clone(),
        });
        steps.collect()
    }

    pub fn claim(&self, proposition: Proposition) -> Claim {
        let (kind, from, to) = match proposition {
            Cause(a, b) => (Kind::Cause, a, vec![b]),
            NotCause(a, b) => (Kind::NotCause, a, vec![b]),
            CauseEither(z, a, b) => (Kind::CauseEither, z, vec![a, b]),
        };
        Claim {
            kind,
            from: self.names[from].clone(),
            to: to.into_iter().map(|v| self.names[v].clone()).collect(),
        }
    }
}

/// The number of draws in which each proposition holds.
fn counts(draws: &[Draw], asked: &[Proposition]) -> Vec<u32> {
    let count = |mut counts: Vec<u32>, draw: &Draw| {
        let ancestors = draw.graph.ancestor_sets();
        for (count, proposition) in counts.iter_mut().zip(asked) {
            *count += u32::from(proposition.holds(&ancestors));
        }
        counts
    };
    let zeros = || vec![0; asked.len()];
    draws.par_iter().fold(zeros, count).reduce(zeros, |a, b| a.iter().zip(b).map(|(x, y)| x + y).collect())
}
