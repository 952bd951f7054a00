//! Hidden factors: hidden causes of many variables.
//!
//! Bidirected edges cannot stand in for one. They need parameters for every pair and every larger set of its
//! effects, so the data seem to refute most of them, and the gaps pass for colliders. Instead a factor becomes a
//! variable of its own, if that explains the data clearly better (structural EM; Friedman 1997).

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::candidates::MOST_CANDIDATES;
use super::order::{Dag, OrderSearch};
use super::search::{Search, Work};
use super::suspects::{FEWEST_EFFECTS, Suspects, strangers, suspects};
use crate::data::Constraints;
use crate::progress::{Stage, Steps};
use crate::score::{Augmented, Scores, Set, SetScores};
use crate::tuning;

/// Past this, the PAG would be one unreadable clique.
const MOST_EFFECTS: usize = 60;
const MOST_ROUNDS: usize = 6;
/// So many factors can be tried together.
const MOST_TOGETHER: usize = 12;

/// A hidden cause of many variables.
pub enum HiddenFactor {
    /// It is in the sampled graphs, and was found behind these variables.
    Drawn(Set),
    /// It has this many effects, too many to be in the graphs.
    Pervasive(usize),
}

/// A DAG over the observed variables and then the factors, with the data that it fills in.
#[derive(Clone)]
pub struct Factored<'a> {
    data: Augmented<'a>,
    pub dag: Dag,
    /// For each factor, the observed variables that cannot be its neighbours.
    strangers: Vec<FixedBitSet>,
}

/// A model with one more factor, and how much better it scores.
struct Trial<'a> {
    gain: f64,
    model: Factored<'a>,
}

pub struct FactorSearch<'a, 'b> {
    search: &'b Search<'b>,
    scores: &'a Scores<'a>,
    steps: Steps,
    /// What a factor must gain.
    needed: f64,
    /// The most effects that any rewarding factor has had.
    widest: AtomicUsize,
}

impl<'a, 'b> FactorSearch<'a, 'b> {
    /// Adds factors to the DAG, the most rewarding first. Each must gain `demand` times the usual amount.
    /// There is no model if none does.
    pub fn run(
        search: &'b Search<'b>,
        scores: &'a Scores<'a>,
        dag: Dag,
        demand: f64,
    ) -> (Option<Factored<'a>>, Vec<HiddenFactor>) {
        let Suspects { groups, partitions } = if search.watch.should_stop() {
            Suspects::default()
        } else {
            suspects(&scores.sets, search.candidates, search.window())
        };
        let Some(data) = groups.first().and_then(|_| scores.augmented()) else {
            return (None, Vec::new());
        };
        let this = Self {
            search,
            scores,
            steps: search.watch.begin(Stage::HiddenFactors, groups.len()),
            needed: demand * tuning::FACTOR_GAIN,
            widest: 0.into(),
        };
        let plain = Factored { data, dag, strangers: Vec::new() };
        let attempt = |model: &Factored<'a>, index: usize| {
            let random =
                &mut Work::Factor.stream(search.seed, index + groups.len() * model.dag.parents.len());
            this.settle(this.sketch(model, &groups[index], random)?, model, random)
        };
        let alone = |index: usize| Some((index, this.steps.proceed().then(|| attempt(&plain, index))??));
        let trials: Vec<(usize, Trial)> =
            (0..groups.len()).into_par_iter().with_max_len(1).filter_map(alone).collect();
        let effects = trials.iter().flat_map(|(_, trial)| trial.model.neighbours(scores.variables()));
        let effects = effects.unique().collect_vec();
        let mut ranked =
            trials.into_iter().sorted_by(|a, b| b.1.gain.total_cmp(&a.1.gain)).take(Augmented::MOST_HIDDEN);
        let model = ranked.next().map(|(_, best)| {
            let rest = ranked.take_while(|_| !search.watch.should_stop());
            let model = rest.fold(best.model, |model, (index, _)| {
                attempt(&model, index).map_or(model, |trial| trial.model)
            });
            partitions
                .iter()
                .fold(model, |best, cores| this.together(&plain, cores, &effects, &best).unwrap_or(best))
        });
        let observed = scores.variables();
        let drawn = model.iter().flat_map(|model| {
            let around =
                |factor: usize| model.neighbours(factor).filter(|&v| v < observed).sorted().collect();
            (observed..model.dag.parents.len()).map(around).map(HiddenFactor::Drawn)
        });
        let pervasive =
            Some(this.widest.into_inner()).filter(|&count| count > MOST_EFFECTS).map(HiddenFactor::Pervasive);
        let factors = drawn.chain(pervasive).collect();
        (model, factors)
    }

    /// Tries a factor as a root, in place of the arrows within the group, with ever more states while that helps.
    fn sketch(
        &self,
        before: &Factored<'a>,
        group: &[usize],
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<Factored<'a>> {
        let (mut model, factor) = (before.clone(), before.dag.parents.len());
        model.guess(&self.scores.sets, group, random);
        model.dag.parents.push(Set::new());
        model.dag.order.insert(0, factor);
        let scores = self.scores.with_hidden(&before.data);
        // A parent that matters only given the others may be making up for the factor, which would absorb it.
        let is_stand_in =
            |parent: usize, v: usize| group.contains(&parent) || dependence(&scores, v, parent) < 0.0;
        let stand_ins = group
            .iter()
            .flat_map(|&v| before.dag.parents[v].iter().filter(move |&&parent| is_stand_in(parent, v)));
        // If it is also below the group, its arrow from there is likely reversed: a collider with the factor.
        let is_below = |v: &&usize| {
            **v < self.scores.variables() && before.dag.parents[**v].iter().any(|p| group.contains(p))
        };
        let effects = group.iter().chain(stand_ins.filter(is_below)).copied().unique();
        let effects = effects.filter(|&v| model.may_join(v, factor)).collect_vec();
        let (mut best, mut misses) = (None::<Trial>, 0);
        loop {
            for &v in &effects {
                model.dag.parents[v].retain(|&mut parent| {
                    parent != factor && !(group.contains(&v) && is_stand_in(parent, v))
                });
                model.dag.parents[v].push(factor);
            }
            match until_settled(|| self.trade_parents(&mut model, before, random)) {
                Some(gain) if best.as_ref().is_none_or(|best| gain > best.gain) => {
                    (best, misses) = (Some(Trial { gain, model: model.clone() }), 0);
                }
                _ => misses += 1,
            }
            if misses == 2 || self.steps.should_stop() || !model.data.split(group) {
                return Some(best?.model);
            }
        }
    }

    /// Fits the newest factor, lets every variable trade its old parents for it, and returns the gain.
    fn trade_parents(
        &self,
        model: &mut Factored,
        before: &Factored,
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<f64> {
        let (factor, mut gain) = (before.dag.parents.len(), model.refit(before.dag.parents.len(), random));
        let scores = self.scores.with_hidden(&model.data);
        gain += scores.family(factor, std::iter::empty());
        let effects = model.neighbours(factor).collect_vec();
        let observed = model.dag.parents.iter_mut().zip(&before.dag.parents).take(self.scores.variables());
        let strangers = &model.strangers[before.strangers.len()];
        for (v, (parents, old)) in observed.enumerate().filter(|(v, _)| !strangers.contains(*v)) {
            if parents.contains(&factor) || concern(&scores, v, old, factor, &effects) > 0.0 {
                let (better, chosen) = self.best_trade(&scores, v, old, factor);
                (gain, *parents) = (gain + better, chosen);
            }
        }
        let effects = model.neighbours(factor).count();
        self.widest.fetch_max(if gain > tuning::FACTOR_GAIN { effects } else { 0 }, Relaxed);
        // One short may yet be made up for when the order can change.
        (FEWEST_EFFECTS - 1..=MOST_EFFECTS).contains(&effects).then_some(gain)
    }

    /// The best parents for `v` among the factor and its `old` ones, and their gain over those.
    fn best_trade(&self, scores: &Scores, v: usize, old: &[usize], factor: usize) -> (f64, Set) {
        let scored = |parents: Set| {
            let prior = self.search.prior.arrow * parents.len() as f64;
            (scores.family(v, parents.iter().copied()) + prior, parents)
        };
        let better = |a: &(f64, Set), b: &(f64, Set)| a.0.total_cmp(&b.0);
        // All the way down to the factor alone, since its stand-ins may be worth dropping only together.
        let drop_one = |(_, parents): &(f64, Set)| {
            let without = |at: usize| scored([&parents[..at], &parents[at + 1..]].concat().into());
            (0..parents.len() - 1).map(without).max_by(better)
        };
        let path =
            std::iter::successors(Some(scored(old.iter().copied().chain([factor]).collect())), drop_one);
        let plain = scored(old.into());
        let (score, parents) = path.fold(plain.clone(), |best, next| std::cmp::max_by(next, best, better));
        (score - plain.0, parents)
    }

    /// Searches the order around the newest factor, which may give it parents, and compares the outcome with
    /// that of the same search without the factor.
    fn settle(
        &self,
        mut model: Factored<'a>,
        before: &Factored,
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<Trial<'a>> {
        let (factor, scores) = (before.dag.parents.len(), self.scores.with_hidden(&model.data));
        let effects = model.neighbours(factor).collect_vec();
        let others = (0..factor).filter(|v| !effects.contains(v));
        let concerned = others.map(|v| (concern(&scores, v, &model.dag.parents[v], factor, &effects), v));
        let bystanders = concerned
            .filter(|entry| entry.0 > 0.0)
            .k_largest_by(tuning::BYSTANDERS, |a, b| a.0.total_cmp(&b.0));
        let active = [factor].into_iter().chain(effects).chain(bystanders.map(|entry| entry.1)).collect_vec();
        let baseline = self.reorder(before, &active[1..], random)?.score;
        let gain = until_settled(|| {
            let correction = model.refit(factor, random);
            model.dag = self.reorder(&model, &active, random)?;
            // A cause of the factor ties its effects together just as one more effect would.
            let ties = model.neighbours(factor).count() - model.dag.parents[factor].len().saturating_sub(1);
            (ties >= FEWEST_EFFECTS).then_some(model.dag.score + correction - baseline)
        })?;
        (gain > self.needed).then_some(Trial { gain, model })
    }

    /// The first factor to be added stands in for all that are correlated with it, as a questionnaire's scales are,
    /// and the later ones then gain too little. So the `cores` among their `effects` are also tried all at once, each
    /// under its own factor and with arrows between those. This returns that model if it beats the `rival`.
    fn together(
        &self,
        plain: &Factored<'a>,
        cores: &[Set],
        effects: &[usize],
        rival: &Factored<'a>,
    ) -> Option<Factored<'a>> {
        let (observed, random) = (self.scores.variables(), &mut Work::Factor.stream(self.search.seed, 0));
        let (mut model, mut members) = (plain.clone(), Vec::new());
        for core in cores.iter().filter(|core| core.iter().any(|v| effects.contains(v))).take(MOST_TOGETHER) {
            let factor = model.dag.parents.len();
            model.guess(&self.scores.sets, core, random);
            model.dag.parents.push((observed..factor).collect());
            model.dag.order.insert(factor - observed, factor);
            core.iter().for_each(|&v| model.dag.parents[v].push(factor));
            members.extend(core.iter().copied());
        }
        let factors = observed..model.dag.parents.len();
        if factors.len() < 2 {
            return None;
        }
        members.iter().for_each(|&v| model.dag.parents[v].retain(|parent| !members.contains(parent)));
        let effects = members.iter().chain(effects).copied().unique().collect_vec();
        let mut settle = |mut model: Factored<'a>| {
            let factors = observed..model.dag.parents.len();
            let active = factors.clone().chain(effects.iter().copied()).collect_vec();
            let score = until_settled(|| {
                let correction = factors.clone().map(|factor| model.refit(factor, random)).sum::<f64>()
                    + model.data.joint_correction(&effects);
                model.dag = self.reorder(&model, &active, random)?;
                Some(model.dag.score + correction)
            });
            Some((score?, model))
        };
        let (to_beat, (score, model)) = (settle(rival.clone())?.0, settle(model)?);
        let is_whole =
            |factor: usize| (FEWEST_EFFECTS..=MOST_EFFECTS).contains(&model.neighbours(factor).count());
        (score > to_beat && factors.clone().all(is_whole)).then_some(model)
    }

    /// The order search among the `active` variables. The others can only lose parents.
    fn reorder(&self, model: &Factored, active: &[usize], random: &mut Xoshiro256PlusPlus) -> Option<Dag> {
        let mut candidates = model.dag.parents.iter().map(|parents| parents.to_vec()).collect_vec();
        for &v in active {
            let others =
                candidates[v].iter().chain(active).copied().filter(|&w| w != v && model.may_join(v, w));
            candidates[v] = others.unique().take(MOST_CANDIDATES).collect();
        }
        let scores = self.scores.with_hidden(&model.data);
        let mut search =
            OrderSearch::new(&scores, &candidates, self.search.prior.arrow, self.search.constraints);
        search.climb_from(model.dag.order.clone(), active.to_vec(), random, &self.steps)
    }
}

/// Positive if the factor may change `v`'s family: `v` depends on it, or seems to need several of its effects.
fn concern(scores: &Scores, v: usize, parents: &[usize], factor: usize, effects: &[usize]) -> f64 {
    let stand_ins = parents.iter().filter(|parent| effects.contains(parent)).count();
    if stand_ins > 1 { f64::MAX } else { dependence(scores, v, factor) }
}

/// What `child` gains from this parent alone.
fn dependence(scores: &Scores, child: usize, parent: usize) -> f64 {
    scores.family(child, std::iter::once(parent)) - scores.family(child, std::iter::empty())
}

/// Repeats a round while it gains enough, and returns its last score.
fn until_settled(mut round: impl FnMut() -> Option<f64>) -> Option<f64> {
    let mut score = round()?;
    for _ in 1..MOST_ROUNDS {
        let earlier = std::mem::replace(&mut score, round()?);
        if score < earlier + tuning::LEAST_PROGRESS {
            break;
        }
    }
    Some(score)
}

impl<'a> Factored<'a> {
    /// A variable's children, then its parents.
    fn neighbours(&self, v: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        let children = self.dag.parents.iter().positions(move |parents| parents.contains(&v));
        children.chain(self.dag.parents[v].iter().copied())
    }

    fn guess(&mut self, scores: &SetScores, group: &[usize], random: &mut Xoshiro256PlusPlus) {
        self.data.guess(group, random);
        self.strangers.push(if self.data.has_states() {
            strangers(scores, group)
        } else {
            FixedBitSet::new()
        });
    }

    fn may_join(&self, a: usize, b: usize) -> bool {
        let factor = a.max(b).checked_sub(self.dag.parents.len() - self.strangers.len());
        factor.is_none_or(|factor| !self.strangers[factor].contains(a.min(b)))
    }

    fn refit(&mut self, factor: usize, random: &mut Xoshiro256PlusPlus) -> f64 {
        let holds = |&(v, parents): &(usize, &Set)| v == factor || parents.contains(&factor);
        let families =
            self.dag.parents.iter().enumerate().filter(holds).map(|(v, parents)| (v, parents.clone()));
        self.data.refit(factor, &families.collect_vec(), random)
    }

    /// The scores of `table` with new values for every factor.
    pub fn redrawn(&self, table: &'a Scores, random: &mut Xoshiro256PlusPlus) -> Scores<'a> {
        let mut model = self.clone();
        for factor in table.variables()..self.dag.parents.len() {
            model.refit(factor, random);
        }
        table.with_hidden(&model.data)
    }

    /// The `plain` candidates, with each factor a candidate of its neighbours and of theirs.
    pub fn candidates(&self, plain: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut candidates = plain.to_vec();
        candidates.resize(self.dag.parents.len(), Vec::new());
        for factor in plain.len()..candidates.len() {
            let neighbours = self.neighbours(factor).collect_vec();
            let at_rank = |rank: usize| neighbours.iter().filter_map(move |&v| plain.get(v)?.get(rank));
            let near = neighbours.iter().chain((0..4).flat_map(at_rank)).unique();
            for &v in near.filter(|&&v| self.may_join(v, factor)).take(MOST_EFFECTS) {
                candidates[v].insert(0, factor);
                candidates[factor].push(v);
            }
        }
        candidates.into_iter().map(|list| list.into_iter().unique().take(MOST_CANDIDATES).collect()).collect()
    }
}

/// The knowledge for graphs with factors. A path through a factor is a direct edge once the factor is projected out,
/// so a variable that is denied some direct edge, though not the ancestry, may not cause a factor.
pub fn with_room_for_factors(known: &Constraints) -> Constraints {
    let denied = known.non_parents.iter().zip(&known.non_ancestors);
    let denied: FixedBitSet = denied.flat_map(|(direct, any)| direct.difference(any)).collect();
    let (mut known, variables) = (known.clone(), known.non_parents.len() + Augmented::MOST_HIDDEN);
    known.non_parents.resize(variables, denied);
    known.non_ancestors.resize(variables, FixedBitSet::new());
    known
}
