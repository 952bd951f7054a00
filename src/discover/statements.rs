//! The result's statements, edges and evidence, by name.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::local::Proposition::{self, Cause, CauseEither, NotCause};
use super::local::{Inference, Logic, Skeleton, Warrant};
use super::pool::Pool;
use super::posterior::{Draw, MarkCounts};
use super::result::{
    Basis, Claim, Edge, Evidence, Finding, Kind, MarkProbabilities, Opinions, Rival, Source, rounded,
};
use crate::data::Constraints;
use crate::graph::{Mark, MixedGraph, Pag, Window};

/// Up to this many variables, the result has a statement about every pair, and lists every missing edge.
pub(super) const SMALL_TABLE: usize = 30;

/// Everything that the stages found.
pub(super) struct Found<'a> {
    pub names: &'a [String],
    pub constraints: Option<&'a Constraints>,
    pub skeleton: &'a Skeleton,
    pub logic: &'a Logic<'a>,
    /// Empty without refinement.
    pub draws: &'a [Draw],
    pub pool: Pool<'a>,
    /// The pooled marks.
    pub counts: &'a MarkCounts,
    pub pag: &'a Pag,
    /// The PAG with the marks that knowledge and time add, and with those of time alone.
    pub shown: &'a MixedGraph,
    pub by_time: Option<&'a MixedGraph>,
}

impl Found<'_> {
    pub fn window(&self) -> Option<&Window> {
        self.constraints?.window.as_ref()
    }

    /// Whether it only says that nothing causes its past.
    pub fn is_by_time(&self, proposition: Proposition) -> bool {
        matches!((proposition, self.window()), (NotCause(a, b), Some(window)) if window.lag(a) < window.lag(b))
    }

    /// Of a series, only what bears on the present is listed, unless a mark needs it.
    pub fn is_listed(&self, proposition: Proposition) -> bool {
        let (Cause(a, b) | NotCause(a, b) | CauseEither(a, b, _)) = proposition;
        self.window().is_none_or(|window| window.may_link(a, b)) && !self.is_by_time(proposition)
    }

    /// The same about the present, of which it is a copy.
    fn current(&self, proposition: Proposition) -> Proposition {
        let current = |a: usize, b: usize| self.window().map_or((a, b), |window| window.current(a, b));
        match proposition {
            Cause(a, b) => Cause(current(a, b).0, current(a, b).1),
            NotCause(a, b) => NotCause(current(a, b).0, current(a, b).1),
            CauseEither(..) => proposition,
        }
    }

    pub fn is_small(&self) -> bool {
        self.names.len() / self.window().map_or(1, |window| window.depth() + 1) <= SMALL_TABLE
    }

    pub fn p_adjacent(&self, a: usize, b: usize) -> f64 {
        rounded(if self.constraints.is_some_and(|known| !known.may_join(a, b)) {
            0.0
        } else if self.draws.is_empty() {
            self.skeleton.p_adjacent(a, b).into()
        } else {
            self.counts.p_adjacent(a, b)
        })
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
        let is_open =
            |graph: &MixedGraph| graph.marks(at, other).is_some_and(|marks| marks.0 == Mark::Circle);
        match Proposition::of_mark(at, other, mark) {
            Some(_) if is_open(self.pag) && self.by_time.is_none_or(is_open) => Basis::Knowledge,
            Some(_) if is_open(self.pag) => Basis::Time,
            Some(proposition) if backed(proposition) => Basis::Evidence,
            Some(_) if self.draws.is_empty() => Basis::Completion,
            Some(_) => Basis::Samples,
            None if self.draws.is_empty() && (backed(Cause(at, other)) || backed(NotCause(at, other))) => {
                Basis::Completion
            }
            None => Basis::Undecided,
        }
    }

    pub fn statements(&self, mut rivals: FxHashMap<Proposition, Rival>) -> Vec<Finding> {
        let ends = self.shown.edges().flat_map(|(a, b, x, y)| [(a, b, x), (b, a, y)]).collect_vec();
        let marked = ends.iter().filter_map(|&(a, b, mark)| Proposition::of_mark(a, b, mark));
        let standing =
            self.logic.steps.iter().filter(|step| step.lost_to.is_empty()).map(|step| step.proposition);
        let standing = standing.filter(|&proposition| self.is_listed(proposition));
        let weighted: Vec<(Proposition, f64, Option<Opinions>)> = if self.draws.is_empty() {
            // A mark that only the completion gave has no evidence either way.
            let weight = |proposition| {
                self.logic.step_for(proposition).map_or(0.5, |step| self.logic.steps[step].weight)
            };
            marked
                .chain(standing)
                .unique()
                .map(|proposition| (proposition, weight(proposition), None))
                .collect()
        } else {
            let nodes = if self.is_small() { self.names.len() } else { 0 };
            let every_pair = (0..nodes).cartesian_product(0..nodes).filter(|(a, b)| a != b);
            let pairs = ends
                .iter()
                .map(|end| (end.0, end.1))
                .chain(every_pair)
                .flat_map(|(a, b)| [Cause(a, b), NotCause(a, b)])
                .filter(|&proposition| self.is_listed(proposition));
            let asked = marked
                .clone()
                .chain(pairs)
                .chain(standing.flat_map(|p| [Some(p), p.opposite()]).flatten())
                .unique()
                .collect_vec();
            let (required, current) =
                (marked.count(), asked.iter().map(|&own| self.current(own)).collect_vec());
            let probability =
                |(&proposition, opinions): (&Proposition, Opinions)| match self.known(proposition) {
                    Some(holds) => (proposition, f64::from(holds), None),
                    None => (proposition, rounded(opinions.pooled()), Some(opinions)),
                };
            let found = asked.iter().zip(self.pool.opinions(&current)).map(probability).enumerate();
            let likelier = |(proposition, p, _): (Proposition, f64, _)| {
                p > 0.5 || p == 0.5 && matches!(proposition, NotCause(..))
            };
            found.filter(|&(at, entry)| at < required || likelier(entry)).map(|entry| entry.1).collect()
        };
        let statement = |(proposition, p, opinions): (Proposition, f64, Option<Opinions>)| Finding {
            claim: self.claim(proposition),
            p: rounded(p),
            opinions: opinions.map(|Opinions { samples, local, global }| Opinions {
                samples: rounded(samples),
                local: rounded(local),
                global: rounded(global),
            }),
            rival: rivals.remove(&proposition),
            evidence: self.logic.step_for(proposition),
            opposed_by: proposition.opposite().and_then(|other| self.logic.step_for(other)),
        };
        weighted
            .into_iter()
            .sorted_by(|x, y| rounded(y.1).total_cmp(&rounded(x.1)).then(x.0.cmp(&y.0)))
            .map(statement)
            .collect()
    }

    /// Whether it holds, if the knowledge says. Nothing else gives certainty.
    fn known(&self, proposition: Proposition) -> Option<bool> {
        let (Cause(a, b) | NotCause(a, b), Some(known)) = (proposition, self.constraints) else {
            return None;
        };
        let is_cause = known.required_ancestry.contains(&(a, b));
        (is_cause || known.non_ancestors[b][a]).then_some(is_cause == matches!(proposition, Cause(..)))
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let source = |step: &Inference| match &step.warrant {
            Warrant::Knowledge if self.is_by_time(step.proposition) => Source::Time,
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
            source: source(step),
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
