//! The experiments that are expected to teach the most.
//!
//! Setting a variable shows which of its free neighbours it causes. Each new arrowhead then tests that variable as a
//! collider, and so decides the marks beyond it as far as its effects reach (Zhang's rule R1). How far that is depends
//! on the true graph, so it is averaged over the sampled ones.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::discover::{Basis, Discovery, Kind, ResultError};
use crate::graph::{Mark, MixedGraph};

/// What a circle and a wrong mark cost, as in the benchmark's loss.
const CIRCLE: f64 = 0.5;
const WRONG: f64 = 2.0;
/// A target must remove this much doubt, a tenth of a circle: even a sure mark has a little.
const LEAST_GAIN: f64 = 0.1 * CIRCLE;

/// An experiment, and what it adds to those before it.
pub(super) struct Lesson {
    pub targets: Vec<usize>,
    /// The doubt that it should remove, in circles.
    pub circles: f64,
    /// The pairs (x, y) of which it will probably settle whether x causes y, the surest first.
    pub questions: Vec<(usize, usize)>,
}

/// One end of an edge. Ends `2e` and `2e + 1` belong together.
struct End {
    at: usize,
    mark: Mark,
    /// The expected cost of the mark as it stands.
    doubt: f64,
}

/// One sampled graph, as sets of ends.
struct World {
    /// Those at a variable that causes the other.
    tails: FixedBitSet,
    /// Those that the experiments so far would settle.
    settled: FixedBitSet,
}

struct Prospects {
    graph: MixedGraph,
    ends: Vec<End>,
    ends_at: Vec<Vec<usize>>,
    worlds: Vec<World>,
}

/// At most `count` experiments, chosen greedily, each on at most `width` of the result's variables.
pub(super) fn best(
    result: &Discovery,
    count: usize,
    width: usize,
    settable: &[bool],
) -> Result<Vec<Lesson>, ResultError> {
    let (mut prospects, mut lessons) = (Prospects::of(result)?, Vec::new());
    while lessons.len() < count {
        let (mut targets, mut gain) = (Vec::new(), 0.0);
        while targets.len() < width {
            let candidates =
                settable.par_iter().enumerate().filter(|&(v, &can)| can && !targets.contains(&v));
            let gains = candidates.map(|(v, _)| (prospects.gain(&[&targets[..], &[v]].concat()), v));
            let Some((more, v)) = gains
                .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
                .filter(|best| best.0 > gain + LEAST_GAIN)
            else {
                break;
            };
            targets.push(v);
            gain = more;
        }
        if targets.is_empty() {
            break;
        }
        targets.sort_unstable();
        lessons.push(Lesson { questions: prospects.settle(&targets), targets, circles: gain / CIRCLE });
    }
    Ok(lessons)
}

impl Prospects {
    fn of(result: &Discovery) -> Result<Self, ResultError> {
        let (graph, samples) = (result.graph()?, result.plausible_graphs()?);
        let nodes: FxHashMap<_, _> =
            result.variables.iter().map(|variable| &variable.name).zip(0..).collect();
        let stated = result.stated();
        let mut ends = Vec::new();
        for edge in &result.edges {
            for (at, other, mark, basis) in
                [(&edge.a, &edge.b, edge.mark_a, edge.basis_a), (&edge.b, &edge.a, edge.mark_b, edge.basis_b)]
            {
                let if_wrong = |kind: Kind| WRONG * (1.0 - stated.get(&(kind, at, other)).unwrap_or(&1.0));
                let cost = match mark {
                    _ if basis == Basis::Knowledge => 0.0,
                    Mark::Circle => CIRCLE,
                    Mark::Tail => if_wrong(Kind::Cause),
                    Mark::Arrow => if_wrong(Kind::NotCause),
                };
                ends.push(End { at: nodes[at], mark, doubt: edge.p_adjacent * cost });
            }
        }
        let mut ends_at = vec![Vec::new(); nodes.len()];
        ends.iter().enumerate().for_each(|(end, End { at, .. })| ends_at[*at].push(end));
        let world = |ancestors: Vec<FixedBitSet>| {
            let settled = FixedBitSet::with_capacity(ends.len());
            let mut tails = settled.clone();
            tails.extend((0..ends.len()).filter(|&end| match ends[end].mark {
                Mark::Circle => ancestors[ends[end ^ 1].at][ends[end].at],
                shown => shown == Mark::Tail,
            }));
            World { tails, settled }
        };
        let worlds = samples.iter().map(|sample| world(sample.ancestor_sets())).collect();
        Ok(Self { graph, ends, ends_at, worlds })
    }

    /// The further ends that setting these targets would settle in one world.
    fn taught(&self, targets: &[usize], world: &World) -> Vec<usize> {
        let across = |end: usize| self.ends[end ^ 1].at;
        let tested = targets.iter().flat_map(|&target| &self.ends_at[target]).copied();
        let mut waiting = tested.filter(|&end| !targets.contains(&across(end))).collect_vec();
        let (mut settled, mut taught) = (world.settled.clone(), Vec::new());
        while let Some(end) = waiting.pop() {
            if settled.put(end) {
                continue;
            }
            taught.push(end);
            if world.tails[end] && !settled.put(end ^ 1) {
                taught.push(end ^ 1);
                // An arrowhead that was known has done its work already.
                if self.ends[end ^ 1].mark == Mark::Circle {
                    let is_unshielded = |&next: &usize| !self.graph.adjacent(self.ends[end].at, across(next));
                    waiting.extend(self.ends_at[across(end)].iter().copied().filter(is_unshielded));
                }
            }
        }
        taught
    }

    fn gain(&self, targets: &[usize]) -> f64 {
        let taught = self.worlds.iter().flat_map(|world| self.taught(targets, world));
        taught.map(|end| self.ends[end].doubt).sum::<f64>() / self.worlds.len() as f64
    }

    /// Takes the experiment as done. Returns the circles that it settles in most worlds.
    fn settle(&mut self, targets: &[usize]) -> Vec<(usize, usize)> {
        let taught = self.worlds.iter().map(|world| self.taught(targets, world)).collect_vec();
        self.worlds
            .iter_mut()
            .zip(&taught)
            .for_each(|(world, ends)| world.settled.extend(ends.iter().copied()));
        let counts = taught.into_iter().flatten().counts();
        let likely = counts
            .into_iter()
            .filter(|&(end, worlds)| self.ends[end].mark == Mark::Circle && 2 * worlds > self.worlds.len());
        let ranked = likely.sorted_by_key(|&(end, worlds)| (std::cmp::Reverse(worlds), end));
        ranked.map(|(end, _)| (self.ends[end].at, self.ends[end ^ 1].at)).collect()
    }
}
