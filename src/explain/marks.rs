//! Why an edge is there, and why it has each of its marks.

use super::answer::{Assertion, Explanation, Reason};
use super::lookup::Explainer;
use super::notes::{Heading, Remark};
use super::steps::{End, Shown};
use crate::discover::{Basis, Edge, MarkProbabilities};
use crate::graph::Mark::{self, Arrow, Circle, Tail};

impl Explainer<'_> {
    /// `edge` points forwards, from node `a` to node `b`.
    pub(super) fn edge(&self, edge: &Edge, a: usize, b: usize) -> Explanation {
        let (x, y) = (&edge.a, &edge.b);
        let is_unconfounded = self.constraints.as_ref().is_some_and(|known| !known.may_confound(a, b));
        let meaning = match (edge.mark_a, edge.mark_b) {
            (Tail, Tail) => Heading::Undirected(x, y),
            (Tail, _) if self.may_select(a) => Heading::ArrowOrSelection(x, y),
            (Circle, Circle) if self.may_select(a) => Heading::OpenOrSelection(x, y),
            (Circle, Circle) if is_unconfounded => Heading::EitherWay(x, y),
            (Tail, _) if is_unconfounded || self.graph.is_visible(a, b) => Heading::VisibleArrow(x, y),
            (Tail, _) => Heading::InvisibleArrow(x, y),
            (Arrow, _) => Heading::Bidirected(x, y),
            (Circle, Arrow) => Heading::HalfOpen(x, y),
            (Circle, _) => Heading::Open(x, y),
        };
        let claim = Heading::Adjacent(x, y).to_string();
        let reasons =
            [Remark::Inseparable].into_iter().chain(self.fitted(a, b)).map(Reason::remark).collect();
        let mut findings = vec![Assertion { claim, p: Some(edge.p_adjacent), reasons }];
        let mut ends = [
            ((b, a, edge.mark_b), edge.basis_b, edge.p_mark_b),
            ((a, b, edge.mark_a), edge.basis_a, edge.p_mark_a),
        ];
        // The mark that says the most comes first.
        ends.sort_by_key(|&((.., mark), ..)| mark);
        let mut shown = Shown::new();
        findings.extend(ends.map(|(end, basis, chances)| self.mark(end, basis, chances, &mut shown)));
        let title = format!("{x} {} {y}", Mark::edge_symbol(edge.mark_a, edge.mark_b));
        Explanation { title, meaning: meaning.to_string(), complete: self.result.complete, findings }
    }

    /// How the pair's relation was fitted.
    fn fitted(&self, a: usize, b: usize) -> Vec<Remark<'_>> {
        let model = |v: usize| self.result.model.iter().find(|model| model.name == self.names[v]);
        let (Some(x), Some(y)) = (model(a), model(b)) else {
            return Vec::new();
        };
        let mut remarks = vec![if x.scale == y.scale { Remark::OneScale(x) } else { Remark::Scales(x, y) }];
        for (response, other) in [(x, &y.name), (y, &x.name)] {
            let name = &response.name;
            remarks.extend(response.curves.contains(other).then_some(Remark::Curve(name, other)));
            let products = response.interactions.iter().filter(|pair| pair.contains(other));
            remarks.extend(products.map(|[a, b]| Remark::Interaction(name, a, b)));
            remarks.extend(response.spread_by.contains(other).then_some(Remark::Spread(name, other)));
            let arguments = &response.computed_from;
            remarks.extend(arguments.contains(other).then_some(Remark::Computed(name, arguments)));
            remarks.extend(
                response.function_of.contains(other).then_some(Remark::Function(name, &response.function_of)),
            );
        }
        remarks
    }

    fn mark(
        &self,
        end: End,
        basis: Basis,
        chances: Option<MarkProbabilities>,
        shown: &mut Shown,
    ) -> Assertion {
        let (at, other, mark) = end;
        let (x, y) = (&self.names[at], &self.names[other]);
        let claim = match mark {
            Tail if self.may_select(at) => Heading::TailOrSelection(x, y),
            Tail => Heading::Tail(x, y),
            Arrow => Heading::Arrowhead(x, y),
            Circle => Heading::Circle(x, y),
        };
        if self.is_later(at, other) {
            return Assertion {
                claim: claim.to_string(),
                p: Some(1.0),
                reasons: vec![Reason::remark(Remark::Later(x, y))],
            };
        }
        let stated = self.knowledge.as_ref().and_then(|knowledge| knowledge.stating(at, other, mark));
        let sampled_odds = || self.result.method.sampling.as_ref().and(self.p_cause(at, other));
        let mut remarks = Vec::from_iter(match basis {
            _ if mark == Circle => Some(Remark::Undecided(x, y, sampled_odds())),
            Basis::Knowledge => {
                Some(stated.clone().map_or_else(|| self.implied_by_knowledge(end), Remark::Stated))
            }
            Basis::Experiment => {
                let was_set = self.result.targets.iter().any(|target| target.variable == *x);
                Some(if was_set { Remark::Response(x, y, mark == Tail) } else { Remark::ByConditions })
            }
            Basis::Time => Some(Remark::ByTime),
            Basis::Samples => Some(Remark::SamplesOnly),
            Basis::Completion => Some(Remark::Completion),
            Basis::Evidence | Basis::Undecided => None,
        });
        if basis != Basis::Knowledge {
            // The reading of the mark by one of the two simplest orientation rules, if one applies.
            remarks.extend(self.collider(end).or_else(|| self.non_collider(end)));
            remarks.extend(stated.map(Remark::KnownToo));
        }
        remarks.extend(chances.filter(|_| mark == Circle).map(Remark::Sampled));
        remarks.extend(self.rival(end));
        self.assertion(claim, end, remarks, shown)
    }

    fn implied_by_knowledge(&self, end @ (at, other, mark): End) -> Remark<'_> {
        if let (Tail, Some(known)) = (mark, &self.knowledge)
            && let Some(pieces) = known.forbidding_hidden_cause(at, other)
        {
            return Remark::NoHiddenCause(pieces, &self.names[at], &self.names[other]);
        }
        let knowledge = self.knowledge.as_ref().filter(|_| mark == Arrow);
        let no_arrow = knowledge.and_then(|knowledge| knowledge.forbidding_arrow(at, other));
        no_arrow.map_or_else(|| Remark::Implied(self.non_collider(end).map(Box::new)), Remark::NoArrow)
    }

    /// `other *-> at <-* third`, with the outer two not adjacent.
    fn collider(&self, (at, other, mark): End) -> Option<Remark<'_>> {
        let into = self.pag.neighbours(at).iter().filter(|edge| mark == Arrow && edge.near == Arrow);
        let third = into.map(|edge| edge.node).find(|&v| v != other && !self.pag.adjacent(v, other))?;
        let [x, y, z] = [at, other, third].map(|v| &self.names[v]);
        Some(Remark::Collider(x, y, z, self.separator(other, third)?))
    }

    /// `third *-> cause --> effect`, with the outer two not adjacent.
    fn non_collider(&self, (at, other, mark): End) -> Option<Remark<'_>> {
        let directed = [(at, other), (other, at)];
        let (cause, effect) = directed.into_iter().find(|&(from, to)| self.graph.is_directed(from, to))?;
        let into_cause = self.graph.neighbours(cause).iter().filter(|edge| edge.near == Arrow);
        let third = into_cause.map(|edge| edge.node).find(|&v| !self.graph.adjacent(v, effect))?;
        let [x, y, z] = [cause, effect, third].map(|v| &self.names[v]);
        Some(if mark == Tail { Remark::NonCollider(x, y, z) } else { Remark::Acyclic(x, y) })
    }
}
