//! A report's picture, and all that the panel beside it can say.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::plot::Plot;
use crate::discover::{Discovery, ResultError};
use crate::explain::{Explainer, Explanation};
use crate::report::drawing::Drawing;
use crate::report::edges::Chance;

/// The most pairs without an edge that are explained in full. The likeliest edges come first.
pub(super) const MOST_ABSENCES: usize = 3000;
/// Up to so many variables, the page has the separating set of every other pair too.
const MOST_SEPARATED: usize = 400;

#[derive(Default)]
pub(super) struct Explorer {
    pub drawing: Drawing,
    /// Topic `i` is link `i`. Any further ones are pairs without an edge.
    pub topics: Vec<Topic>,
    /// Whether any two variables can be asked about.
    pub takes_pairs: bool,
    /// The other pairs that some variables separate, as `a,b,first,second;`. The rest are independent outright.
    pub separators: Option<String>,
    /// What explains a pair that the page does not.
    pub command: String,
}

pub(super) struct Topic {
    /// The two nodes, the lower first.
    pub pair: [usize; 2],
    pub explanation: Explanation,
    pub plot: Option<Plot>,
}

/// Each topic's index, by the two names in their order.
pub(super) struct Index<'a>(FxHashMap<[&'a str; 2], usize>);

impl Index<'_> {
    pub fn of(&self, a: &str, b: &str) -> Option<usize> {
        self.0.get(&[a.min(b), a.max(b)]).copied()
    }
}

impl Explorer {
    /// With an explanation for each link.
    pub fn of_links(drawing: Drawing, explanations: Vec<Explanation>) -> Self {
        let pairs = drawing
            .links
            .iter()
            .map(|link| [link.nodes[0].min(link.nodes[1]), link.nodes[0].max(link.nodes[1])]);
        let topics = pairs
            .zip(explanations)
            .map(|(pair, explanation)| Topic { pair, explanation, plot: None })
            .collect();
        Self { drawing, topics, ..Self::default() }
    }

    pub fn of_result(
        result: &Discovery,
        explainer: &Explainer,
        command: String,
    ) -> Result<Self, ResultError> {
        let mut drawing = Drawing::of_result(result)?;
        drawing.explain_circles(result);
        let node: FxHashMap<&str, usize> = drawing.names.iter().map(String::as_str).zip(0..).collect();
        let absent = result.non_edges.iter().sorted_by(|x, y| y.p_adjacent.total_cmp(&x.p_adjacent));
        let absent = absent.take(MOST_ABSENCES).map(|pair| [&pair.a, &pair.b]);
        let plots =
            result.relations.iter().map(|own| ([&own.x, &own.y].into_iter().sorted().collect_vec(), own));
        let plots: FxHashMap<_, _> = plots.collect();
        let topic = |[a, b]: [&String; 2]| {
            let [x, y] = [a, b].map(|name| node.get(&**name).copied());
            let plot = plots.get(&vec![a.min(b), a.max(b)]).and_then(|relation| Plot::of(relation));
            Some(Topic { pair: [x.min(y)?, x.max(y)?], explanation: explainer.explain(a, b).ok()?, plot })
        };
        let pairs = result.edges.iter().map(|edge| [&edge.a, &edge.b]).chain(absent).collect_vec();
        let topics: Vec<_> =
            pairs.into_par_iter().map(topic).collect::<Option<_>>().ok_or(ResultError::StrayStatement)?;
        let separators = (result.complete && node.len() <= MOST_SEPARATED).then(|| {
            let explained = topics.iter().map(|topic| topic.pair).sorted().collect_vec();
            let rest =
                (0..node.len()).array_combinations().filter(|pair| explained.binary_search(pair).is_err());
            let entry = |[a, b]: [usize; 2]| {
                let set = explainer.separating_nodes(a, b).filter(|set| !set.is_empty())?;
                Some(format!("{a},{b},{};", set.iter().join(",")))
            };
            rest.collect_vec().into_par_iter().filter_map(entry).collect()
        });
        Ok(Self { drawing, topics, takes_pairs: true, separators, command })
    }

    pub fn index(&self) -> Index<'_> {
        let names = |topic: &Topic| {
            let [a, b] = topic.pair.map(|v| self.drawing.names[v].as_str());
            [a.min(b), a.max(b)]
        };
        Index(self.topics.iter().map(names).zip(0..).collect())
    }

    pub fn has_doubts(&self) -> bool {
        self.drawing.links.iter().flat_map(|link| link.chances).any(|chance| matches!(chance, Chance::Of(_)))
    }
}
