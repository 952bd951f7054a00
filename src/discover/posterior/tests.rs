//! The score and the sampler against their definitions.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use proptest::prelude::*;

use super::chain::Chain;
use super::ladder::Ladder;
use super::moves::{BOWS, LINKS};
use super::prior::{Tempered, hidden_causes};
use super::*;
use crate::data::Knowledge;
use crate::discover::draft::{Draft, Link};
use crate::discover::testing::{linear_scores, random_graph, seeded};
use crate::graph::{Window, reach};
use crate::progress::Stage;
use crate::score::{FamilyScore, Member, SetScores};
use crate::tuning;

const PRIOR: Prior = Prior { arrow: -1.0, hidden: -1.6 };

/// What a family gains from its direction alone: arrows from earlier variables are favoured, colliders more so.
fn tilt(child: usize, parents: &[usize]) -> f64 {
    let earlier = parents.iter().filter(|&&parent| parent < child).count() as f64;
    earlier.powf(1.1) - 0.5 * parents.len() as f64
}

/// A score under which equivalent graphs do not tie: that of sets, plus a multiple of each family's tilt.
struct Tilted<'a>(SetScores<'a>, f64);

impl FamilyScore for Tilted<'_> {
    fn family(&self, child: usize, parents: &[usize]) -> f64 {
        self.0.family(child, parents) + self.1 * tilt(child, parents)
    }

    fn district(&self, members: &[Member]) -> f64 {
        let tilts: f64 = members.iter().map(|member| tilt(member.variable, &member.parents)).sum();
        self.0.district(members) + self.1 * tilts
    }

    fn with_hidden<'a>(&'a self, filled: SetScores<'a>) -> Option<Arc<dyn FamilyScore + 'a>> {
        Some(Arc::new(Tilted(filled, self.1)))
    }
}

fn tilted(plain: Scores, strength: f64) -> Scores {
    if strength == 0.0 {
        plain
    } else {
        Scores { families: Arc::new(Tilted(plain.sets.clone(), strength)), ..plain }
    }
}

/// The sum over heads, trying every set of variables against the definition of one.
fn score_by_definition(graph: &CausalGraph, scores: &SetScores) -> f64 {
    let term = |head: Vec<usize>| {
        let inside = graph.ancestors(head.iter().copied());
        let district = reach(graph.node_count(), [*head.first()?], |v| {
            graph.spouses(v).iter().copied().filter(|&w| inside[w])
        });
        let is_head =
            head.iter().all(|&v| district[v] && head.iter().all(|&w| w == v || !graph.ancestors([w])[v]));
        let tail = district.ones().chain(district.ones().flat_map(|v| graph.parents(v).to_vec()));
        let tail = tail.filter(|v| !head.contains(v)).unique().collect_vec();
        let signed = |kept: Vec<usize>| {
            (-1f64).powi((head.len() - kept.len()) as i32) * scores.of(kept.iter().chain(&tail).copied())
        };
        is_head.then(|| head.iter().copied().powerset().map(signed).sum::<f64>())
    };
    (0..graph.node_count()).powerset().filter_map(term).sum()
}

fn draft<'a>(graph: &CausalGraph) -> Draft<'a> {
    let mut draft =
        Draft::nearest(graph.node_count(), graph.directed().map(|(a, b)| (a, b, Link::FORWARD)), None);
    graph.bidirected().for_each(|(a, b)| draft.set_link(a, b, draft.link(a, b).with(Link::HIDDEN)));
    draft
}

/// With the scores that [`tilted`] gives for this `strength`.
fn weight_by_definition(graph: &CausalGraph, scores: &Scores, strength: f64) -> f64 {
    let everything = (0..graph.node_count()).collect_vec();
    let (causes, edges) = hidden_causes(&draft(graph), &everything, |_, _| true);
    let prior = PRIOR.arrow * graph.directed().count() as f64
        + PRIOR.hidden * causes
        + tuning::CLIQUE_EDGE * (edges - causes);
    let tilts: f64 = everything.iter().map(|&v| tilt(v, graph.parents(v))).sum();
    score_by_definition(graph, &scores.sets) + strength * tilts + prior
}

fn all_graphs_on_four() -> Vec<CausalGraph> {
    let pairs = || (0..4).array_combinations().map(|[a, b]| (a, b));
    let arrows = pairs().chain(pairs().map(|(a, b)| (b, a))).powerset();
    arrows
        .cartesian_product(pairs().powerset().collect_vec())
        .filter_map(|(arrows, hidden)| CausalGraph::new(4, arrows, hidden).ok())
        .collect()
}

fn everyone(variables: usize) -> Vec<Vec<usize>> {
    (0..variables).map(|v| (0..variables).filter(|&w| w != v).collect()).collect()
}

#[test]
fn markov_equivalent_graphs_score_the_same() {
    let scores = linear_scores(4, 500, 3);
    let flat = Tempered::new(Prior { arrow: 0.0, hidden: 0.0 }, 1.0);
    let mut classes = HashMap::new();
    for graph in all_graphs_on_four() {
        let (causes, edges) = hidden_causes(&draft(&graph), &[0, 1, 2, 3], |_, _| true);
        let score =
            Chain::new(draft(&graph), &scores, flat).log_weight() - tuning::CLIQUE_EDGE * (edges - causes);
        assert!((*classes.entry(graph.to_mag().to_pag()).or_insert(score) - score).abs() < 1e-7, "{graph:?}");
    }
    assert_eq!(classes.values().map(|score| (score * 1e4) as i64).unique().count(), 248);
}

/// The total-variation distances between the sampled and the exact distributions of: PAGs, and the worst pair's links.
fn distances_from_enumeration(
    strength: f64,
    (steps, dense): (usize, &[DenseSet]),
    knowledge: &Knowledge,
    obeys: impl Fn(&CausalGraph) -> bool,
) -> (f64, f64) {
    let scores = tilted(linear_scores(4, 60, 5), strength);
    let constraints = knowledge.resolve(&["a", "b", "c", "d"].map(String::from), &[]).unwrap();
    let start = Draft::nearest(4, [], Some(&constraints));
    let (candidates, sweeps) = (everyone(4), 40_000);
    let mut ladder = Ladder::new(&[start], &scores, &candidates, dense, PRIOR, Work::Ladder.stream(1, 0));
    let mut gaps: HashMap<CausalGraph, f64> = HashMap::new();
    for _ in 0..sweeps {
        ladder.sweep([steps, steps.div_ceil(2)]);
        *gaps.entry(ladder.coldest().graph().to_causal()).or_default() += 1.0 / f64::from(sweeps);
    }
    assert!(gaps.keys().all(&obeys));
    let graphs = all_graphs_on_four().into_iter().filter(obeys).collect_vec();
    let empty = weight_by_definition(&graphs[0], &scores, strength);
    let weights = graphs
        .iter()
        .map(|graph| (weight_by_definition(graph, &scores, strength) - empty).exp())
        .collect_vec();
    let total: f64 = weights.iter().sum();
    graphs
        .into_iter()
        .zip(weights)
        .for_each(|(graph, weight)| *gaps.entry(graph).or_default() -= weight / total);
    fn distance<K: Eq + std::hash::Hash>(
        gaps: &HashMap<CausalGraph, f64>,
        key: impl Fn(&CausalGraph) -> K,
    ) -> f64 {
        gaps.iter()
            .map(|(graph, &gap)| (key(graph), gap))
            .into_grouping_map()
            .sum()
            .values()
            .map(|gap| gap.abs() / 2.0)
            .sum()
    }
    let link = |[a, b]: [usize; 2]| {
        distance(&gaps, |g| [g.parents(a), g.children(a), g.spouses(a)].map(|list| list.contains(&b)))
    };
    (
        distance(&gaps, |graph| graph.to_mag().to_pag()),
        (0..4).array_combinations().map(link).fold(0.0, f64::max),
    )
}

#[test]
fn the_sampler_matches_enumeration_on_four_variables() {
    let (pags, links) = distances_from_enumeration(0.0, (8, &[]), &Knowledge::default(), |_| true);
    assert!(pags < 0.025 && links < 0.012, "{pags} {links}");
}

#[test]
fn the_sampler_matches_enumeration_when_equivalent_graphs_do_not_tie() {
    let (pags, links) = distances_from_enumeration(1.0, (8, &[]), &Knowledge::default(), |_| true);
    assert!(pags < 0.025 && links < 0.012, "{pags} {links}");
}

#[test]
fn redrawing_dense_sets_alone_matches_enumeration() {
    let sets = (0..96).flat_map(|_| DenseSet::all(&everyone(4), |a, b| (a, b) != (0, 3))).collect_vec();
    let (pags, links) = distances_from_enumeration(0.0, (0, &sets), &Knowledge::default(), |_| true);
    assert!(pags < 0.025 && links < 0.012, "{pags} {links}");
}

#[test]
fn with_knowledge_the_sampler_matches_enumeration_of_the_graphs_that_obey_it() {
    let knowledge = Knowledge::default().causes("d", "a").does_not_cause("b", "c");
    let (pags, links) = distances_from_enumeration(0.0, (8, &[]), &knowledge, |graph| {
        graph.ancestors([0])[3] && !graph.ancestors([2])[1]
    });
    assert!(pags < 0.025 && links < 0.012, "{pags} {links}");
}

#[test]
fn with_edges_that_hold_at_every_step_the_sampler_matches_enumeration() {
    let window = Window::new(&["a", "b"], 2, 1);
    let known = Knowledge::default().resolve_in_time(&window).unwrap();
    let scores = linear_scores(6, 40, 5).of_present(&window);
    let empty = Draft::nearest(6, [], Some(&known));
    let pairs = (0..6).array_combinations().filter(|&[a, b]| window.may_link(a, b)).collect_vec();
    let links = |&[a, b]: &[usize; 2]| {
        LINKS.into_iter().chain(BOWS).filter(|&link| empty.permits(a, b, link)).collect_vec()
    };
    let mut gaps: HashMap<Vec<Link>, f64> = HashMap::new();
    for chosen in pairs.iter().map(links).multi_cartesian_product() {
        let wanted = pairs.iter().zip(&chosen).map(|(&[a, b], &link)| (a, b, link)).collect_vec();
        let graph = Draft::nearest(6, wanted.iter().copied(), Some(&known));
        assert!(wanted.iter().all(|&(a, b, link)| graph.link(a, b) == link));
        // A district that is too large to score loses edges, and is never drawn.
        let chain = Chain::new(graph, &scores, Tempered::new(PRIOR, 1.0));
        let is_whole = wanted.iter().all(|&(a, b, link)| chain.graph().link(a, b) == link);
        gaps.insert(chosen, if is_whole { chain.log_weight() } else { f64::NEG_INFINITY });
    }
    assert_eq!(gaps.len(), 6 * 4 * 4 * 4 * 4);
    let best = gaps.values().copied().fold(f64::MIN, f64::max);
    let total: f64 = gaps.values().map(|weight| (weight - best).exp()).sum();
    gaps.values_mut().for_each(|weight| *weight = (*weight - best).exp() / total);

    let (candidates, sweeps) = (everyone(6), 100_000);
    let mut ladder = Ladder::new(&[empty], &scores, &candidates, &[], PRIOR, Work::Ladder.stream(1, 0));
    for _ in 0..sweeps {
        ladder.sweep([24, 12]);
        let drawn = pairs.iter().map(|&[a, b]| ladder.coldest().graph().link(a, b)).collect_vec();
        *gaps.get_mut(&drawn).unwrap() -= 1.0 / f64::from(sweeps);
    }
    for at in 0..pairs.len() {
        let by_link = gaps.iter().map(|(links, &gap)| (links[at], gap)).into_grouping_map().sum();
        assert!(by_link.values().map(|gap| gap.abs() / 2.0).sum::<f64>() < 0.012, "{by_link:?}");
    }
}

#[test]
fn rivals_are_nearly_always_those_of_enumeration() {
    let (graphs, mut excesses) = (all_graphs_on_four(), Vec::new());
    for seed in 0..4 {
        let (scores, random) = (linear_scores(4, 400, seed), &mut Work::Rival.stream(seed, 0));
        let weights = graphs.iter().map(|graph| (weight_by_definition(graph, &scores, 0.0), graph));
        let ranked = weights.sorted_by(|x, y| y.0.total_cmp(&x.0)).collect_vec();
        let (top, graph) = (ranked[0].0, ranked[0].1.clone());
        let summit = Summit { scores: scores.clone(), candidates: everyone(4).into(), prior: PRIOR, graph };
        for (a, b) in (0..4).cartesian_product(0..4).filter(|(a, b)| a != b) {
            let is_cause = !summit.graph.ancestors([b])[a];
            let found = summit.best_with((a, b, is_cause), 4, None, random).unwrap();
            assert_eq!(found.graph.ancestors([b])[a], is_cause);
            assert!((top - weight_by_definition(&found.graph, &scores, 0.0) - found.shortfall).abs() < 1e-6);
            let best = ranked.iter().find(|own| own.1.ancestors([b])[a] == is_cause).unwrap().0;
            excesses.push(found.shortfall - (top - best));
        }
    }
    assert!(excesses.iter().filter(|&&excess| excess > 1e-6).count() <= excesses.len() / 10, "{excesses:?}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn incremental_scores_equal_the_definition(seed: u64, is_tilted: bool) {
        let strength = f64::from(is_tilted);
        let scores = tilted(linear_scores(9, 40, seed), strength);
        let start = draft(&random_graph(9, 0.25, 0.1, seed));
        let candidates = everyone(9);
        let dense = DenseSet::all(&candidates, |_, _| true);
        let mut ladder = Ladder::new(&[start], &scores, &candidates, &dense, PRIOR, Work::Ladder.stream(seed, 0));
        for _ in 0..10 {
            ladder.sweep([40, 20]);
            let graph = ladder.coldest().graph().to_causal();
            let expected = weight_by_definition(&graph, &scores, strength);
            prop_assert!((ladder.coldest().log_weight() - expected).abs() < 1e-6);
            prop_assert!((0..9).all(|v| *ladder.coldest().graph().ancestors(v) == graph.ancestors([v])));
        }
    }

    #[test]
    fn the_order_search_finds_the_best_dag_on_five_variables(seed: u64, is_tilted: bool) {
        let strength = f64::from(is_tilted);
        let scores = tilted(linear_scores(5, 300, seed), strength);
        let family = |v: usize, parents: Vec<usize>| {
            scores.sets.family(v, &parents) + strength * tilt(v, &parents) - 2.0 * parents.len() as f64
        };
        let best_family = |order: &[usize], at: usize| {
            order[..at].iter().copied().powerset().map(|parents| family(order[at], parents)).fold(f64::MIN, f64::max)
        };
        let best = (0..5).permutations(5).map(|order| (0..5).map(|at| best_family(&order, at)).sum()).fold(f64::MIN, f64::max);
        let (candidates, watch, mut random) = (everyone(5), Watch::new(None), Work::Ladder.stream(seed, 0));
        let mut search = OrderSearch::new(&scores, &candidates, -2.0, None);
        let climbs = (0..10).filter_map(|_| search.climb(&mut random, &watch.begin(Stage::Search, 1)));
        prop_assert!((climbs.map(|dag| dag.score).fold(f64::MIN, f64::max) - best).abs() < 1e-6);
    }
}
