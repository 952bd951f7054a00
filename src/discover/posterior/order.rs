//! The optimal uDAG over all variables, by search over orders (BOSS; Andrews et al. 2023): move one
//! variable at a time to its best place, each variable choosing its parents among its predecessors.

use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

use crate::data::Constraints;
use crate::progress::Steps;
use crate::score::{ParentScore, Set, bits};

const MOST_PASSES: usize = 20;
/// Gains below this are rounding.
const TOLERANCE: f64 = 1e-6;

/// A DAG with its score, prior included.
#[derive(Clone)]
pub struct Dag {
    pub parents: Vec<Set>,
    /// The variables, causes before effects.
    pub order: Vec<usize>,
    pub score: f64,
}

impl Dag {
    pub fn arrows(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.parents.iter().zip(0..).flat_map(|(parents, v)| parents.iter().map(move |&parent| (parent, v)))
    }
}

pub struct OrderSearch<'a> {
    choosers: Vec<ParentChooser<'a>>,
    /// For each variable, the others that it may be a parent or a child of.
    relatives: Vec<Vec<Relative>>,
    constraints: Option<&'a Constraints>,
}

/// Masks are over a variable's candidates, and are 0 where the other is not one.
#[derive(Clone, Copy)]
struct Relative {
    node: usize,
    as_parent: u64,
    as_child: u64,
}

impl<'a> OrderSearch<'a> {
    pub fn new(
        scores: &'a dyn ParentScore,
        candidates: &'a [Vec<usize>],
        arrow_log_odds: f64,
        constraints: Option<&'a Constraints>,
    ) -> Self {
        let mask = |parent: usize, child: usize| {
            candidates[child].iter().position(|&v| v == parent).map_or(0, |at| 1 << at)
        };
        let mut relatives = vec![Vec::new(); candidates.len()];
        for (child, list) in candidates.iter().enumerate() {
            for (at, &parent) in list.iter().enumerate() {
                let back = mask(child, parent);
                relatives[child].push(Relative { node: parent, as_parent: 1 << at, as_child: back });
                if back == 0 {
                    relatives[parent].push(Relative { node: child, as_parent: 0, as_child: 1 << at });
                }
            }
        }
        let choosers = candidates
            .iter()
            .enumerate()
            .map(|(v, list)| ParentChooser::new(scores, v, list, arrow_log_odds));
        Self { choosers: choosers.collect(), relatives, constraints }
    }

    /// Climbs from a random order. `None` if the run is stopped.
    pub fn climb(&mut self, random: &mut Xoshiro256PlusPlus, steps: &Steps) -> Option<Dag> {
        let mut order: Vec<usize> = (0..self.choosers.len()).collect();
        order.shuffle(random);
        self.climb_from(order.clone(), order, random, steps)
    }

    /// Climbs from this order, moving only the `movable` variables.
    pub fn climb_from(
        &mut self,
        mut order: Vec<usize>,
        mut movable: Vec<usize>,
        random: &mut Xoshiro256PlusPlus,
        steps: &Steps,
    ) -> Option<Dag> {
        // Places are real numbers, so that a move renumbers nothing.
        let mut places = vec![0.0; order.len()];
        let mut available = vec![0; order.len()];
        for _ in 0..MOST_PASSES {
            order.iter().enumerate().for_each(|(place, &v)| places[v] = place as f64);
            for (v, relatives) in self.relatives.iter().enumerate() {
                let earlier = relatives.iter().filter(|w| places[w.node] < places[v]);
                available[v] = earlier.fold(0, |mask, w| mask | w.as_parent);
            }
            movable.shuffle(random);
            let mut moved = false;
            for &v in &movable {
                if steps.should_stop() {
                    return None;
                }
                moved |= self.relocate(v, &mut places, &mut available);
            }
            order.sort_by(|&a, &b| places[a].total_cmp(&places[b]));
            if !moved {
                break;
            }
        }
        let mut dag = Dag { parents: Vec::new(), order, score: 0.0 };
        for (chooser, available) in self.choosers.iter_mut().zip(available) {
            let (parents, score) = chooser.choose(available);
            dag.parents.push(bits(parents).map(|at| chooser.candidates[at]).collect());
            dag.score += score;
        }
        Some(dag)
    }

    /// Moves `v` to the best gap between its relatives, and says whether that gained anything.
    fn relocate(&mut self, v: usize, places: &mut [f64], available: &mut [u64]) -> bool {
        let relatives = &mut self.relatives[v];
        relatives.sort_by(|a, b| places[a.node].total_cmp(&places[b.node]).then(a.node.cmp(&b.node)));
        // Going against the knowledge outweighs any evidence.
        let against = |first: usize, second: usize| {
            let wrong = |known: &Constraints| {
                known.non_ancestors[second][first] && !known.non_ancestors[first][second]
            };
            if self.constraints.is_some_and(wrong) { 1e9 } else { 0.0 }
        };
        let (mut own, mut others) = (0, 0.0);
        let mut gaps: SmallVec<[f64; 64]> = SmallVec::from_elem(self.choosers[v].choose(0).1, 1);
        for w in relatives.iter() {
            own |= w.as_parent;
            if w.as_child != 0 {
                let chooser = &mut self.choosers[w.node];
                others += chooser.choose(available[w.node] & !w.as_child).1
                    - chooser.choose(available[w.node] | w.as_child).1;
            }
            others += against(v, w.node) - against(w.node, v);
            gaps.push(others + self.choosers[v].choose(own).1);
        }
        let current = relatives.partition_point(|w| places[w.node] < places[v]);
        let best = (0..gaps.len())
            .fold(current, |best, gap| if gaps[gap] > gaps[best] + TOLERANCE { gap } else { best });
        if best == current {
            return false;
        }
        let before = best.checked_sub(1).map(|gap| places[relatives[gap].node]);
        let after = relatives.get(best).map(|w| places[w.node]);
        // An irrational share keeps two variables from landing on the same place.
        let share = 0.25 + (v as f64 * std::f64::consts::SQRT_2).fract() / 2.0;
        places[v] = match (before, after) {
            (Some(before), Some(after)) => before + (after - before) * share,
            (Some(before), None) => before + share,
            (None, after) => after.unwrap_or(0.0) - share,
        };
        available[v] = relatives[..best].iter().fold(0, |mask, w| mask | w.as_parent);
        for (gap, w) in relatives.iter().enumerate() {
            available[w.node] = available[w.node] & !w.as_child | if gap < best { 0 } else { w.as_child };
        }
        true
    }
}

/// Chooses one variable's parents by greedy growing, then shrinking. The steps are kept as a tree, so
/// that a choice among other predecessors mostly retraces them.
struct ParentChooser<'a> {
    scores: &'a dyn ParentScore,
    child: usize,
    candidates: &'a [usize],
    arrow_log_odds: f64,
    tree: Vec<Growth>,
}

struct Growth {
    parents: u64,
    score: f64,
    /// The candidates whose addition has been scored.
    tried: u64,
    /// Those that gain, the best first, as (candidate's mask, place in the tree).
    gains: SmallVec<[(u64, usize); 2]>,
    shrunk: Option<(u64, f64)>,
}

impl Growth {
    fn new(parents: u64, score: f64) -> Self {
        Self { parents, score, tried: parents, gains: SmallVec::new(), shrunk: None }
    }
}

impl<'a> ParentChooser<'a> {
    fn new(scores: &'a dyn ParentScore, child: usize, candidates: &'a [usize], arrow_log_odds: f64) -> Self {
        let tree = vec![Growth::new(0, scores.of_parents(child, &[]))];
        Self { scores, child, candidates, arrow_log_odds, tree }
    }

    fn named(&self, mask: u64) -> SmallVec<[usize; 64]> {
        bits(mask).map(|at| self.candidates[at]).collect()
    }

    fn prior(&self, parents: u64) -> f64 {
        self.arrow_log_odds * f64::from(parents.count_ones())
    }

    fn score(&self, parents: u64) -> f64 {
        self.scores.of_parents(self.child, &self.named(parents)) + self.prior(parents)
    }

    /// The parents chosen among `available`, and their score.
    fn choose(&mut self, available: u64) -> (u64, f64) {
        let mut at = 0;
        loop {
            if available & !self.tree[at].tried != 0 {
                self.try_additions(at, available);
            }
            match self.tree[at].gains.iter().find(|gain| available & gain.0 != 0) {
                Some(gain) => at = gain.1,
                None => break,
            }
        }
        let shrunk =
            self.tree[at].shrunk.unwrap_or_else(|| self.shrink(self.tree[at].parents, self.tree[at].score));
        *self.tree[at].shrunk.insert(shrunk)
    }

    fn try_additions(&mut self, at: usize, available: u64) {
        let Growth { parents, score, tried, .. } = self.tree[at];
        let evidence =
            self.scores.with_each(self.child, &self.named(parents), &self.named(available & !tried));
        for (added, evidence) in bits(available & !tried).map(|candidate| 1 << candidate).zip(evidence) {
            let grown = evidence + self.prior(parents | added);
            if grown > score {
                let (place, new) = (
                    self.tree[at].gains.partition_point(|gain| self.tree[gain.1].score >= grown),
                    self.tree.len(),
                );
                self.tree[at].gains.insert(place, (added, new));
                self.tree.push(Growth::new(parents | added, grown));
            }
        }
        self.tree[at].tried |= available;
    }

    fn shrink(&self, parents: u64, score: f64) -> (u64, f64) {
        let fewer = bits(parents).map(|at| parents & !(1 << at)).map(|fewer| (fewer, self.score(fewer)));
        match fewer.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((fewer, better)) if better > score => self.shrink(fewer, better),
            _ => {
                let worth = self.scores.worth(self.child, &self.named(parents));
                (parents, worth.map_or(score, |worth| worth + self.prior(parents)))
            }
        }
    }
}
