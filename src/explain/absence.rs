//! Why two variables have no edge, and what still follows about them.

use itertools::Itertools;

use super::answer::{Assertion, Explanation, Reason};
use super::lookup::{Explainer, path_in_symbols, share};
use super::notes::{Heading, Remark};
use super::steps::Shown;
use crate::discover::{Absence, Edge};
use crate::graph::Mark::{self, Arrow, Circle, Tail};
use crate::graph::{series_and_lag, shortest_path};

impl Explainer<'_> {
    pub(super) fn absence(&self, a: usize, b: usize) -> Explanation {
        let (x, y) = (&self.names[a], &self.names[b]);
        let record = self.either_way(&self.non_edges, a, b);
        let (title, complete) = (Heading::NoEdge(x, y).to_string(), self.result.complete);
        if record.map_or(!complete, |record| record.verdict == Absence::Unknown) {
            let claim = Heading::MaybeAdjacent(x, y).to_string();
            let findings =
                vec![Assertion { claim, p: None, reasons: vec![Reason::remark(Remark::Unexamined)] }];
            return Explanation { title, meaning: Heading::UnknownMeans.to_string(), complete, findings };
        }
        let given = match record {
            Some(record) => record.separator.clone(),
            None => self.separator(a, b).unwrap_or_default(),
        };
        let separation =
            if given.is_empty() { Remark::Independent(x, y) } else { Remark::Separated(x, y, given) };
        let strength = record.map(|record| match record.verdict {
            Absence::Independent => Remark::RuledOut(record.largest_effect),
            Absence::TooLittleData => Remark::TooLittleData(record.largest_effect),
            Absence::Unknown => Remark::Unexamined,
            Absence::NearMiss => Remark::NearMiss(record.largest_effect),
        });
        let known = self.knowledge.as_ref().and_then(|known| known.forbidding_edge(a, b));
        let strength = known.map(Remark::Known).or(strength);
        let sampled = || share(&self.samples, |sample| sample.separator(a, b).is_none());
        // Where no rows bound the dependence, the samples only repeat what the drawn cells assumed.
        let is_bounded = record.is_none_or(|record| record.largest_effect < 1.0);
        let separated = Assertion {
            claim: Heading::NotAdjacent(x, y).to_string(),
            p: record
                .map(|record| record.p_adjacent)
                .or_else(sampled)
                .filter(|_| is_bounded)
                .map(|p| 1.0 - p),
            reasons: [separation].into_iter().chain(strength).map(Reason::remark).collect(),
        };
        let mut shown = Shown::new();
        Explanation {
            title,
            complete,
            meaning: [Heading::NoEdgeMeans].into_iter().chain(self.at_other_lags(x, y)).join(" "),
            findings: vec![separated, self.ancestry(a, b, &mut shown), self.ancestry(b, a, &mut shown)],
        }
    }

    /// The edges that join the two series all the same.
    fn at_other_lags(&self, x: &str, y: &str) -> Option<Heading<'_>> {
        let series = |ends: [&str; 2]| {
            ends.map(|name| series_and_lag(name).0.to_owned()).into_iter().sorted().collect_vec()
        };
        let joins = |edge: &Edge| self.window.is_some() && series([&edge.a, &edge.b]) == series([x, y]);
        let edges = self.result.current_edges().map(|own| own.0).filter(joins);
        let edges = edges
            .map(|edge| format!("{} {} {}", edge.a, Mark::edge_symbol(edge.mark_a, edge.mark_b), edge.b));
        Some(edges.collect_vec()).filter(|edges| !edges.is_empty()).map(Heading::OtherLags)
    }

    fn ancestry(&self, from: usize, to: usize, shown: &mut Shown) -> Assertion {
        let (x, y) = (&self.names[from], &self.names[to]);
        let known = |mark| Some((mark, self.knowledge.as_ref()?.stating(from, to, mark)?));
        let (mark, remark) = if let Some(path) = self.path(from, to, |near, _| near == Tail) {
            (Tail, Remark::Path(path))
        } else if let Some((mark, pieces)) = known(Tail).or_else(|| known(Arrow)) {
            (mark, Remark::Known(pieces))
        } else if let Some(path) =
            self.path(from, to, |near, far| near != Arrow && (far != Tail || self.may_select(from)))
        {
            (Circle, Remark::PossiblePath(path))
        } else {
            (Arrow, Remark::NoPath(x, y))
        };
        let claim = match mark {
            Tail if self.may_select(from) => Heading::AncestorOrSelection(x, y),
            Tail => Heading::Ancestor(x, y),
            Arrow => Heading::NoAncestor(x, y),
            Circle => Heading::MaybeAncestor(x, y),
        };
        self.assertion(claim, (from, to, mark), vec![remark], shown)
    }

    /// A shortest path whose edges' near and far marks pass the test, as in `A o-> B --> C`.
    fn path(&self, from: usize, to: usize, passes: impl Fn(Mark, Mark) -> bool) -> Option<String> {
        let onward = |v| self.graph.neighbours(v).iter().filter(|e| passes(e.near, e.far)).map(|e| e.node);
        let path = shortest_path(self.names.len(), from, onward, |v| v == to)?;
        Some(path_in_symbols(&self.graph, &self.names, &path))
    }
}
