//! Why two variables have no edge, and what still follows about them.

use pathfinding::directed::bfs::bfs;

use super::steps::Shown;
use super::{Assertion, Explainer, Explanation, Reason, given, path_in_symbols, share};
use crate::discover::{Absence, Kind};
use crate::graph::Mark::{self, Arrow, Tail};

impl Explainer<'_> {
    pub(super) fn absence(&self, a: usize, b: usize) -> Explanation {
        let (x, y) = (&self.names[a], &self.names[b]);
        let record = self.either_way(&self.non_edges, a, b);
        let given = match record {
            Some(record) => given(&record.separator),
            None => self.given(&self.member.separator(a, b).unwrap_or_default()),
        };
        let separation = if given.is_empty() {
            format!("In the graph, {x} and {y} are independent: the separating set is empty.")
        } else {
            format!("In the graph, {x} and {y} are independent{given}: that is the separating set.")
        };
        let strength = record.map(|record| {
            let bound = format!("{:.2} on the scale of a correlation (a 95% bound)", record.largest_effect);
            match record.verdict {
                Absence::Independent => format!("The data rule out a remaining dependence above {bound}."),
                Absence::TooLittleData => {
                    format!("There are too little data to say: a dependence of up to {bound} could remain.")
                }
                Absence::NearMiss => {
                    format!("The edge just missed: a dependence of up to {bound} could remain.")
                }
            }
        });
        let p_adjacent = record
            .map(|record| record.p_adjacent)
            .or_else(|| share(&self.samples, |sample| sample.separator(a, b).is_none()));
        let separated = Assertion {
            claim: format!("{x} and {y} are not adjacent"),
            p: p_adjacent.map(|p| 1.0 - p),
            reasons: [separation].into_iter().chain(strength).map(Reason::remark).collect(),
        };
        let mut shown = Shown::default();
        let ancestry = [(a, b), (b, a)].map(|(from, to)| self.ancestry(from, to, &mut shown));
        Explanation {
            title: format!("{x} and {y} have no edge"),
            meaning: "The graph says that neither is a direct cause of the other, and that no hidden cause \
                      acts directly on both."
                .into(),
            findings: [separated].into_iter().chain(ancestry).collect(),
        }
    }

    fn ancestry(&self, from: usize, to: usize, shown: &mut Shown) -> Assertion {
        let (x, y) = (&self.names[from], &self.names[to]);
        let known = self.knowledge.as_ref().and_then(|knowledge| {
            let required = knowledge.requiring(from, to).map(|piece| (Kind::Cause, piece));
            required.or_else(|| Some((Kind::NotCause, knowledge.forbidding_ancestry(from, to)?)))
        });
        let (kind, remark) = if let Some(path) = self.path(from, to, |near, _| near == Tail) {
            (Some(Kind::Cause), format!("The graph has the path {path}."))
        } else if let Some((kind, piece)) = known {
            (Some(kind), format!("Your knowledge says: {piece}."))
        } else if let Some(path) = self.path(from, to, |near, far| near != Arrow && far != Tail) {
            (None, format!("The path {path} would carry an effect if its circles were settled that way."))
        } else {
            (Some(Kind::NotCause), format!("No path of the graph could carry an effect from {x} to {y}."))
        };
        let (claim, p) = match kind {
            Some(Kind::NotCause) => {
                (format!("{x} does not cause {y}"), self.p_cause(from, to).map(|p| 1.0 - p))
            }
            Some(_) => (format!("{x} causes {y}, indirectly"), self.p_cause(from, to)),
            None => (format!("Whether {x} causes {y} indirectly is open"), None),
        };
        let reasons = [Reason::remark(remark)].into_iter().chain(self.local_evidence(from, to, kind, shown));
        Assertion { claim, p, reasons: reasons.collect() }
    }

    /// A shortest path whose edges' near and far marks pass the test, as in `A o-> B --> C`.
    fn path(&self, from: usize, to: usize, passes: impl Fn(Mark, Mark) -> bool) -> Option<String> {
        let onward = |&v: &usize| {
            self.graph.neighbours(v).iter().filter(|edge| passes(edge.near, edge.far)).map(|edge| edge.node)
        };
        bfs(&from, onward, |&v| v == to).map(|path| path_in_symbols(&self.graph, &self.names, &path))
    }
}
