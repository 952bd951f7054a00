//! Groups of variables that may share a hidden cause: every pair in them is dependent, whichever single
//! other variable is held fixed.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::Window;
use crate::score::{Set, SetScores};
use crate::tuning;

/// Bidirected edges serve for fewer effects than this.
pub const FEWEST_EFFECTS: usize = 4;
/// Of a variable's candidates, so many are tried as its partners, and so many as separators.
const PARTNERS: usize = 10;
const SEPARATORS: usize = 6;

#[derive(Default)]
pub struct Suspects {
    /// The most strongly tied first. None lies mostly inside an earlier one.
    pub groups: Vec<Set>,
    /// Some ways to pick cores: groups that share no member, in each of which all are tied about as strongly.
    pub partitions: Vec<Vec<Set>>,
}

/// Among series, a factor is a shock that they share, and so acts only on the present.
pub fn suspects(scores: &SetScores, candidates: &[Vec<usize>], window: Option<&Window>) -> Suspects {
    let is_present = |v: &usize| window.is_none_or(|window| window.lag(*v) == 0);
    let partners = |v: usize| candidates[v].iter().copied().filter(is_present).take(PARTNERS);
    let pairs = (0..candidates.len()).flat_map(|a| partners(a).map(move |b| (a.min(b), a.max(b))));
    let pairs = pairs.sorted_unstable().dedup().collect_vec();
    let ties: FxHashMap<(usize, usize), f64> = pairs
        .into_par_iter()
        .filter_map(|(a, b)| Some(((a, b), tie(scores, candidates, window, a, b)?)))
        .collect();
    let grow = |(a, b): (usize, usize), least: f64| {
        let (mut group, mut total) = (Set::from_slice(&[a, b]), 0.0);
        while group.len() < tuning::LARGEST_GROUP {
            let weakest = |c: usize| {
                let mut each = group.iter().map(|&v| ties.get(&(c.min(v), c.max(v))));
                Some((each.try_fold(f64::MAX, |least, tie| Some(least.min(*tie?)))?, c))
            };
            let joining =
                partners(a).chain(partners(b)).filter_map(weakest).max_by(|x, y| x.0.total_cmp(&y.0));
            let Some((strength, c)) = joining.filter(|best| best.0 > least) else { break };
            group.push(c);
            total += strength;
        }
        group.sort_unstable();
        (group.len() >= FEWEST_EFFECTS).then_some((total, group))
    };
    let strongest_first = |x: &(f64, Set), y: &(f64, Set)| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1));
    let mut found = Suspects::default();
    for (_, group) in ties.keys().filter_map(|&pair| grow(pair, 0.0)).sorted_by(strongest_first) {
        let covers = |other: &Set| 2 * group.iter().filter(|v| other.contains(v)).count() > group.len();
        if !found.groups.iter().any(covers) {
            found.groups.push(group);
        }
    }
    let partition = |share: f64| {
        let all = ties.iter().filter_map(|(&pair, &tie)| Some((tie, grow(pair, share * tie)?.1)));
        all.sorted_by(strongest_first).fold(Vec::new(), |mut cores: Vec<Set>, (_, core)| {
            let is_apart = !cores.iter().flatten().any(|v| core.contains(v));
            cores.extend(is_apart.then_some(core));
            cores
        })
    };
    found.partitions = tuning::EVEN_TIES.into_iter().map(partition).dedup().collect();
    found
}

/// The weakest that the pair's dependence gets, unless it vanishes.
fn tie(
    scores: &SetScores,
    candidates: &[Vec<usize>],
    window: Option<&Window>,
    a: usize,
    b: usize,
) -> Option<f64> {
    // Any two series that wander are correlated, so each one's last step is held fixed.
    let last = window.iter().flat_map(|own| [a, b].map(|v| own.of_series(own.series(v))[1])).collect_vec();
    let deviations = |given: &[usize]| deviations(scores, a, b, &[given, &last].concat());
    let near = |v: usize| candidates[v].iter().copied().take(SEPARATORS);
    let separators = near(a).interleave(near(b)).filter(|&c| c != a && c != b && !last.contains(&c));
    let mut each = std::iter::once(deviations(&[])).chain(separators.map(|c| deviations(&[c])));
    each.try_fold(f64::MAX, |least, found| (found > tuning::DEPENDENT).then_some(least.min(found)))
}

/// The variables that are plainly tied to some of a group and not at all to half of it. A factor's neighbour would depend
/// on all its effects. These are parts of a collider, which enough latent classes could mimic.
pub fn strangers(scores: &SetScores, group: &[usize]) -> FixedBitSet {
    let is_stranger = |&v: &usize| {
        let ties = group.iter().map(|&member| deviations(scores, v, member, &[])).collect_vec();
        let above = |level: f64| ties.iter().filter(|&&tie| tie > level).count();
        2 * above(tuning::DEPENDENT) <= group.len() && above(tuning::PLAINLY_TIED) >= 2
    };
    (0..scores.score.variables()).filter(|v| !group.contains(v)).filter(is_stranger).collect()
}

/// Fisher's normal approximation to the chi-squared distribution.
fn deviations(scores: &SetScores, a: usize, b: usize, given: &[usize]) -> f64 {
    let (statistic, freedom) = scores.likelihood_ratio(a, b, given);
    (2.0 * statistic.max(0.0)).sqrt() - (2.0 * freedom.max(1.0) - 1.0).sqrt()
}
