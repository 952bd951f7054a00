//! Each mark's best rival, as the result stores it: how it differs, and the independence that tells against it.

use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::local::Proposition;
use super::posterior::{Alternative, Summit, Work, with_room_for_factors};
use super::result::{Rival, Sample, Tell, rounded};
use crate::data::Constraints;
use crate::graph::{CausalGraph, Mark, MixedGraph, Window};
use crate::progress::{Stage, Watch};
use crate::score::SetScores;

/// Each rival takes time in proportion to the whole graph, so a wider table gets none.
const MOST_VARIABLES: usize = 300;

pub(super) struct Rivals<'a> {
    pub names: &'a [String],
    pub scores: &'a SetScores<'a>,
    pub constraints: Option<&'a Constraints>,
    pub seed: u64,
}

impl Rivals<'_> {
    /// The rival of each tail and arrowhead, from the ladder that ended nearest to the PAG.
    pub fn of(&self, pag: &MixedGraph, summits: Vec<Summit>, watch: &Watch) -> FxHashMap<Proposition, Rival> {
        let ends = pag.edges().flat_map(|(a, b, x, y)| [(a, b, x), (b, a, y)]);
        let is_open = |at, other| {
            self.window().is_none_or(|window| window.lag(other) == 0 && window.may_link(at, other))
        };
        let marks =
            ends.filter(|&(at, other, mark)| mark != Mark::Circle && is_open(at, other)).collect_vec();
        let causes = |graph: &CausalGraph| {
            let ancestors = graph.ancestor_sets();
            marks.iter().map(|&(at, other, _)| ancestors[other][at]).collect_vec()
        };
        let agreement = |summit: &Summit| {
            izip!(causes(&summit.graph), &marks)
                .filter(|&(is_cause, end)| is_cause == (end.2 == Mark::Tail))
                .count()
        };
        let is_wanted = self.names.len() <= MOST_VARIABLES && !marks.is_empty() && !watch.was_stopped();
        let Some(mut summit) = summits.into_iter().filter(|_| is_wanted).max_by_key(agreement) else {
            return FxHashMap::default();
        };
        let (steps, constraints) =
            (watch.begin(Stage::Rivals, marks.len()), self.constraints.map(with_room_for_factors));
        summit.polish(constraints.as_ref(), &mut Work::Rival.stream(self.seed, 0));
        let top = summit.alternative(self.names.len());
        let at_top = causes(&top.graph);
        let search = |(index, &(at, other, _)): (usize, &(usize, usize, Mark))| {
            let (claim, random) =
                ((at, other, !at_top[index]), &mut Work::Rival.stream(self.seed, index + 1));
            let found = steps
                .proceed()
                .then(|| summit.best_with(claim, self.names.len(), constraints.as_ref(), random))??;
            Some((causes(&found.graph), found))
        };
        // What was found for one mark is often the best rival of its neighbours too.
        let found: Vec<_> = marks.par_iter().enumerate().filter_map(search).collect();
        let rival = |(index, &(at, other, mark)): (usize, &(usize, usize, Mark))| {
            let contrary = found.iter().filter(|own| own.0[index] != at_top[index]).map(|own| &own.1);
            let contrary = contrary.min_by(|x, y| x.shortfall.total_cmp(&y.shortfall))?;
            let (holder, rival) =
                if at_top[index] == (mark == Mark::Tail) { (&top, contrary) } else { (contrary, &top) };
            Some((Proposition::of_mark(at, other, mark)?, self.describe(holder, rival)))
        };
        marks.par_iter().enumerate().filter_map(rival).collect()
    }

    fn window(&self) -> Option<&Window> {
        self.constraints?.window.as_ref()
    }

    /// The edges that the first graph has and the second lacks, without their copies in the past.
    fn beyond(&self, first: &CausalGraph, second: &CausalGraph) -> Sample {
        let is_own = |&(a, b): &(usize, usize)| self.window().is_none_or(|window| window.is_current(a, b));
        Sample {
            directed: first
                .directed()
                .filter(is_own)
                .filter(|&(a, b)| !second.parents(b).contains(&a))
                .collect(),
            bidirected: first
                .bidirected()
                .filter(is_own)
                .filter(|&(a, b)| !second.spouses(b).contains(&a))
                .collect(),
            undirected: Vec::new(),
        }
    }

    fn describe(&self, holder: &Alternative, rival: &Alternative) -> Rival {
        let (log_odds, holder, rival) =
            (rounded(rival.shortfall - holder.shortfall), &holder.graph, &rival.graph);
        let (adds, drops) = (self.beyond(rival, holder), self.beyond(holder, rival));
        let changed =
            [&adds, &drops].into_iter().flat_map(|edges| edges.directed.iter().chain(&edges.bidirected));
        // A changed edge alters what separates its ends, and what separates each from the other's neighbours.
        let across = |(a, b): (usize, usize)| {
            let neighbours = [holder.parents(b), holder.children(b), holder.spouses(b)].concat();
            neighbours.into_iter().chain([b]).filter(move |&v| v != a).map(move |v| (a.min(v), a.max(v)))
        };
        let pairs = changed.flat_map(|&(a, b)| [(a, b), (b, a)]).flat_map(across).sorted_unstable().dedup();
        let pairs = pairs.filter(|&(a, b)| self.window().is_none_or(|window| window.is_current(a, b)));
        let tell = |((a, b), (apart, joined, sign)): ((usize, usize), (&CausalGraph, &CausalGraph, f64))| {
            let given = apart.separator(a, b).filter(|given| !joined.separated(a, b, given))?;
            let dependence = self.scores.dependence(a, b, &given);
            (sign * dependence > 0.0).then_some((a, b, given, dependence))
        };
        let tells = pairs.cartesian_product([(rival, holder, 1.0), (holder, rival, -1.0)]).filter_map(tell);
        let name = |v: usize| self.names[v].clone();
        let tell =
            tells.max_by(|x, y| x.3.abs().total_cmp(&y.3.abs())).map(|(a, b, given, dependence)| Tell {
                a: name(a),
                b: name(b),
                given: given.into_iter().map(name).collect(),
                dependence: rounded(dependence),
            });
        Rival { adds, drops, log_odds, tell }
    }
}
