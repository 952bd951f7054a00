//! The pairs without an edge: which just missed, which are independent, and about which the data say too little.

use itertools::Itertools;
use rayon::prelude::*;

use super::conditions::Conditions;
use super::prepare::Prepared;
use super::result::{Absence, NonEdge, rounded};
use super::statements::{Found, SMALL_TABLE};
use crate::score::SetScores;

const NEAR_MISS: f64 = 0.2;
/// A pair counts as independent once a partial correlation of this size is ruled out.
const SIZEABLE_EFFECT: f64 = 0.2;
/// In a large table, the neighbours of a variable with more than this many are not listed pair by pair.
const HUB_DEGREE: usize = 8;
/// The normal distribution's 95th percentile.
const Z_95: f64 = 1.645;

/// Unless every pair `is_examined`, a missing edge says nothing.
pub(super) fn non_edges(
    found: &Found,
    data: &Prepared,
    conditions: Option<&Conditions>,
    is_examined: bool,
) -> Vec<NonEdge> {
    let graph = found.pag.to_mag().to_causal();
    let sources = Vec::from_iter(conditions.into_iter().flat_map(Conditions::sources));
    let is_blind =
        |a, b| conditions.is_some_and(|all| all.blind.contains(&(a, b)) || all.blind.contains(&(b, a)));
    let describe = |(a, b): (usize, usize)| {
        let separator = match found.window() {
            Some(_) => graph.screening_separator(a, b),
            None => graph.separator(a, b).or_else(|| found.pag.ring_separator(a, b)),
        }?;
        let p_adjacent = found.p_adjacent(a, b);
        // Sources exclude each other, which the graph does not show, so those that act on the pair are held fixed too.
        let acting = [a, b].into_iter().flat_map(|v| graph.parents(v)).filter(|v| sources.contains(v));
        let given = separator.iter().chain(acting).copied().unique().collect_vec();
        let rows = if is_blind(a, b) { 0 } else { data.evidence_about(a, b) };
        let largest_effect = rounded(largest_effect(&data.overall, (a, b), &given, rows));
        let verdict = match () {
            () if !is_examined => Absence::Unknown,
            () if p_adjacent >= NEAR_MISS => Absence::NearMiss,
            () if largest_effect > SIZEABLE_EFFECT => Absence::TooLittleData,
            () => Absence::Independent,
        };
        let separator = separator.into_iter().map(|v| found.names[v].clone()).collect();
        Some(NonEdge {
            a: found.names[a].clone(),
            b: found.names[b].clone(),
            p_adjacent,
            verdict,
            separator,
            largest_effect,
        })
    };
    listed_pairs(found)
        .into_par_iter()
        .filter(|(a, b)| !sources.contains(a) && !sources.contains(b))
        .filter(|&(a, b)| found.window().is_none_or(|window| window.may_link(a, b)))
        .filter_map(describe)
        .collect()
}

fn listed_pairs(found: &Found) -> Vec<(usize, usize)> {
    let (pag, variables) = (found.pag, found.names.len());
    let all = (0..variables).array_combinations().map(|[a, b]| (a, b));
    let mut pairs = match () {
        () if found.is_small() => all.collect_vec(),
        () if found.draws.is_empty() => {
            all.filter(|&(a, b)| f64::from(found.skeleton.p_adjacent(a, b)) >= NEAR_MISS).collect()
        }
        () => found.counts.pairs().filter(|&(a, b)| found.p_adjacent(a, b) >= NEAR_MISS).collect(),
    };
    if !found.is_small() && pairs.len() > SMALL_TABLE * variables {
        pairs
            .sort_by(|x, y| found.p_adjacent(y.0, y.1).total_cmp(&found.p_adjacent(x.0, x.1)).then(x.cmp(y)));
        pairs.truncate(SMALL_TABLE * variables);
    }
    let nearby = (0..variables).map(|v| pag.neighbours(v)).filter(|around| around.len() <= HUB_DEGREE);
    pairs.extend(nearby.flat_map(|around| around.iter().array_combinations().map(|[a, b]| (a.node, b.node))));
    pairs.into_iter().filter(|&(a, b)| !pag.adjacent(a, b)).sorted_unstable().dedup().collect()
}

/// The root of the likelihood-ratio statistic is about normal, with unit variance, around the root of
/// noncentrality + degrees of freedom - 1. That bounds the information that the pair shares.
fn largest_effect(scores: &SetScores, (a, b): (usize, usize), given: &[usize], rows: usize) -> f64 {
    let (statistic, freedom) = scores.likelihood_ratio(a, b, given);
    let chance = (freedom - 1.0).max(0.0);
    let noncentrality = (statistic.max(chance).sqrt() + Z_95).powi(2) - chance;
    let usable_rows = rows.saturating_sub(given.len() + 2) as f64;
    (1.0 - (-noncentrality.max(Z_95 * Z_95) / usable_rows).exp()).sqrt()
}
