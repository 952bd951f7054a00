//! Why an edge is there, and why it has each of its marks.

use super::steps::Shown;
use super::{Assertion, Explainer, Explanation, Reason};
use crate::data::Grounds;
use crate::discover::{Basis, Edge, Kind, MarkProbabilities};
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::words::probability;

/// One end of an edge.
struct End {
    at: usize,
    other: usize,
    mark: Mark,
    basis: Basis,
    chances: Option<MarkProbabilities>,
}

/// The piece of knowledge that states the mark at `at` outright.
pub(crate) fn stating(knowledge: &Grounds, at: usize, other: usize, mark: Mark) -> Option<String> {
    match mark {
        Tail => knowledge.requiring(at, other),
        Arrow => knowledge.forbidding_ancestry(at, other),
        Circle => None,
    }
}

impl Explainer<'_> {
    /// `edge` points forwards, from node `a` to node `b`.
    pub(super) fn edge(&self, edge: &Edge, a: usize, b: usize) -> Explanation {
        let (x, y) = (&edge.a, &edge.b);
        let meaning = match (edge.mark_a, edge.mark_b) {
            (Tail, _) if self.graph.is_visible(a, b) => {
                format!("{x} causes {y}, and they share no hidden cause.")
            }
            (Tail, _) => format!("{x} causes {y}. They may share a hidden cause as well."),
            (Arrow, _) => format!("Neither of {x} and {y} causes the other: they share a hidden cause."),
            (Circle, Arrow) => {
                format!(
                    "{y} does not cause {x}. Either {x} causes {y}, or they share a hidden cause, or both."
                )
            }
            (Circle, _) => format!("{x} may cause {y}, {y} may cause {x}, or they may share a hidden cause."),
        };
        let adjacency = Assertion {
            claim: format!("{x} and {y} are adjacent"),
            p: Some(edge.p_adjacent),
            reasons: vec![Reason::remark("No set of the other variables explains their dependence away.")],
        };
        let mut ends = [
            End { at: b, other: a, mark: edge.mark_b, basis: edge.basis_b, chances: edge.p_mark_b },
            End { at: a, other: b, mark: edge.mark_a, basis: edge.basis_a, chances: edge.p_mark_a },
        ];
        // The mark that says the most comes first.
        ends.sort_by_key(|end| end.mark);
        let mut shown = Shown::default();
        let findings = [adjacency].into_iter().chain(ends.map(|end| self.mark(&end, &mut shown))).collect();
        let title = format!("{x} {} {y}", Mark::edge_symbol(edge.mark_a, edge.mark_b));
        Explanation { title, meaning, findings }
    }

    fn mark(&self, end: &End, shown: &mut Shown) -> Assertion {
        let (x, y) = (&self.names[end.at], &self.names[end.other]);
        let p_cause = self.p_cause(end.at, end.other);
        let (claim, kind, p) = match end.mark {
            Tail => (format!("Tail at {x}: {x} causes {y}"), Some(Kind::Cause), p_cause),
            Arrow => (
                format!("Arrowhead at {x}: {x} does not cause {y}"),
                Some(Kind::NotCause),
                p_cause.map(|p| 1.0 - p),
            ),
            Circle => (format!("Circle at {x}: whether {x} causes {y} is open"), None, None),
        };
        let mut remarks = Vec::new();
        match end.basis {
            _ if end.mark == Circle => remarks.push(self.open_question(end, p_cause)),
            Basis::Knowledge => remarks.push(self.knowledge_behind(end)),
            Basis::Samples => remarks.push(
                "Only the graphs sampled over all variables support this mark: no small set of variables \
                 shows it."
                    .into(),
            ),
            Basis::Completion => remarks.push(
                "No local evidence shows this mark. It was added to make the other marks a legal PAG.".into(),
            ),
            Basis::Evidence | Basis::Undecided => {}
        }
        if end.basis != Basis::Knowledge {
            remarks.extend(self.pattern_behind(end));
            remarks.extend(
                self.piece_of_knowledge(end).map(|piece| format!("Your knowledge says so too: {piece}.")),
            );
        }
        remarks.extend(end.chances.map(|chances| {
            let [tail, arrow, circle] = [Tail, Arrow, Circle].map(|mark| probability(chances.of(mark)));
            format!(
                "Marks here in the sampled graphs' PAGs: tail {tail}, arrowhead {arrow}, circle {circle}."
            )
        }));
        let mut reasons: Vec<_> = remarks.into_iter().map(Reason::remark).collect();
        reasons.extend(self.local_evidence(end.at, end.other, kind, shown));
        Assertion { claim, p, reasons }
    }

    fn open_question(&self, end: &End, p_cause: Option<f64>) -> String {
        let (x, y) = (&self.names[end.at], &self.names[end.other]);
        let odds = p_cause.filter(|_| self.result.method.sampling.is_some()).map(|p| {
            format!(" The probability that it does is {}, which largely reflects the prior.", probability(p))
        });
        format!(
            "Graphs in which it does and graphs in which it does not have the same independences.{} \
             To settle it, randomise {x} and see whether {y} responds.",
            odds.unwrap_or_default()
        )
    }

    fn knowledge_behind(&self, end: &End) -> String {
        let no_arrow = || {
            let piece =
                self.knowledge.as_ref().filter(|_| end.mark == Arrow)?.forbidding_arrow(end.at, end.other)?;
            Some(format!("{piece}, and the graph leaves no indirect way"))
        };
        let reason = self.piece_of_knowledge(end).or_else(no_arrow).unwrap_or_else(|| {
            let follows = "every graph that fits the data and obeys it has this mark";
            match self.non_collider(end) {
                Some(pattern) => format!("{follows}. {}", pattern.trim_end_matches('.')),
                None => follows.into(),
            }
        });
        format!("The data alone leave a circle here. Your knowledge decides it: {reason}.")
    }

    fn piece_of_knowledge(&self, end: &End) -> Option<String> {
        stating(self.knowledge.as_ref()?, end.at, end.other, end.mark)
    }

    /// The reading of the mark by one of the two simplest orientation rules, if one applies.
    fn pattern_behind(&self, end: &End) -> Option<String> {
        self.collider(end).or_else(|| self.non_collider(end))
    }

    /// `other *-> at <-* third`, with the outer two not adjacent.
    fn collider(&self, end: &End) -> Option<String> {
        let third = self.pag.neighbours(end.at).iter().find(|edge| {
            end.mark == Arrow
                && edge.near == Arrow
                && edge.node != end.other
                && !self.pag.adjacent(edge.node, end.other)
        })?;
        let given = self.given(&self.member.separator(end.other, third.node)?);
        let [x, y, z] = [end.at, end.other, third.node].map(|v| &self.names[v]);
        Some(format!(
            "In the graph, {y} and {z} are independent{given}, and become dependent once {x} is known. \
             So {x} causes neither of them."
        ))
    }

    /// `third *-> cause --> effect`, with the outer two not adjacent.
    fn non_collider(&self, end: &End) -> Option<String> {
        let directed = [(end.at, end.other), (end.other, end.at)];
        let (cause, effect) = directed.into_iter().find(|&(from, to)| self.graph.is_directed(from, to))?;
        let into_cause = self.graph.neighbours(cause).iter().filter(|edge| edge.near == Arrow);
        let third = into_cause.map(|edge| edge.node).find(|&v| !self.graph.adjacent(v, effect))?;
        let [x, y, z] = [cause, effect, third].map(|v| &self.names[v]);
        Some(if end.mark == Tail {
            format!(
                "In the graph, {z} and {y} are independent only once {x} is known, so {x} causes one of them; \
                 and it does not cause {z}."
            )
        } else {
            format!("In the graph, {x} causes {y}, and there are no cycles.")
        })
    }
}

impl Edge {
    /// The same edge with its ends in reading order, so that it points to the right if it points at all.
    pub(crate) fn forwards(&self) -> Edge {
        if !Mark::points_back(self.mark_a, self.mark_b) {
            return self.clone();
        }
        let mut edge = self.clone();
        std::mem::swap(&mut edge.a, &mut edge.b);
        std::mem::swap(&mut edge.mark_a, &mut edge.mark_b);
        std::mem::swap(&mut edge.p_mark_a, &mut edge.p_mark_b);
        std::mem::swap(&mut edge.basis_a, &mut edge.basis_b);
        edge
    }
}
