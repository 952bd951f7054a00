//! Plans, checked against the definition of a cover.

use bccd::experiment::{
    self, Cover, Experiment, GraphBounds, Hypothesis, Limits, Method, Plan, PlanOptions, Proposal,
};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use proptest::prelude::*;

use crate::support::{causal_graphs, seeded};
use crate::systems::{self, Change, cover, grouped_graph, name, r6, rng, run, variables};

fn propose(graph: &CausalGraph, levels: usize, options: PlanOptions) -> Proposal {
    experiment::plan(&Hypothesis::causal(variables(graph.node_count(), levels), graph).unwrap(), &options)
        .unwrap()
}

fn level(experiment: &Experiment, v: usize) -> Option<usize> {
    experiment.set.iter().find(|target| target.variable == v)?.level
}

/// Whether each value of `set` is set by some experiment that leaves `free` alone.
fn covers(plan: &Plan, free: &[usize], set: &[usize], levels: usize) -> bool {
    let leaving = plan.experiments.iter().filter(|e| free.iter().all(|&v| level(e, v).is_none()));
    let values = leaving.filter_map(|e| set.iter().map(|&v| level(e, v)).collect::<Option<Vec<_>>>());
    values.unique().count() == levels.pow(set.len() as u32)
}

/// Each set that its own bidirected edges connect, with its parents.
fn blocks(graph: &CausalGraph) -> Vec<(Vec<usize>, Vec<usize>)> {
    let is_connected = |set: &Vec<usize>| {
        let inner = graph.bidirected().filter(|(a, b)| set.contains(a) && set.contains(b));
        CausalGraph::new(graph.node_count(), [], inner).unwrap().districts().contains(set)
    };
    let parents = |set: &[usize]| {
        set.iter().flat_map(|&v| graph.parents(v)).copied().filter(|u| !set.contains(u)).unique().collect()
    };
    (0..graph.node_count()).powerset().filter(is_connected).map(|set| (set.clone(), parents(&set))).collect()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn full_random_and_resampled_plans_meet_definition_1(graph in causal_graphs(5, 0.3, 0.15), levels in 2usize..4) {
        for cover in [Cover::Full, Cover::Random, Cover::Resampled].into_iter().take(if levels == 2 { 3 } else { 1 }) {
            let proposal = propose(&graph, levels, PlanOptions { cover, rows: Some(9999), ..PlanOptions::default() });
            prop_assert!(proposal.verified && proposal.uncovered.is_empty());
            prop_assert_eq!(proposal.plan.rows(), 9999);
            prop_assert!(blocks(&graph).iter().all(|(block, parents)| covers(&proposal.plan, block, parents, levels)));
        }
    }

    #[test]
    fn limits_are_kept_and_what_they_leave_is_named(graph in causal_graphs(6, 0.4, 0.2), cap in 0usize..4, fixed in 0usize..6) {
        let limits = Limits { max_targets: Some(cap), cannot_set: vec![name(fixed)] };
        for cover in [Cover::Lean, Cover::Full] {
            let proposal = propose(&graph, 2, PlanOptions { cover, limits: limits.clone(), ..PlanOptions::default() });
            prop_assert!(proposal.plan.experiments.iter().all(|e| e.set.len() <= cap && level(e, fixed).is_none()));
            let is_informed = |block: &[usize]| {
                proposal.plan.experiments.iter().any(|e| {
                    let is_free = |v: usize| level(e, v).is_none();
                    let cut = CausalGraph::dag(6, graph.directed().filter(|&(_, v)| is_free(v))).unwrap();
                    let above = cut.ancestors(block.iter().copied());
                    let is_harmless = |&w: &usize| block.contains(&w) || !is_free(w) || !above[w];
                    block.iter().all(|&v| is_free(v) && graph.spouses(v).iter().all(is_harmless))
                })
            };
            for (block, _) in blocks(&graph).iter().filter(|(block, _)| !is_informed(block)) {
                let names = |text: &String| text.trim_matches(['{', '}']).split(", ").map(String::from).sorted().collect_vec();
                prop_assert!(proposal.uncovered.iter().map(names).contains(&block.iter().map(|&v| name(v)).collect_vec()));
            }
        }
    }
}

#[test]
fn plans_are_as_small_as_the_reference() {
    let graph = r6(Change::Nothing).graph();
    let size = |graph: &CausalGraph, cover| {
        propose(graph, 2, PlanOptions { cover, ..PlanOptions::default() }).plan.experiments.len()
    };
    assert!(size(&graph, Cover::Full) <= 10 && size(&graph, Cover::Lean) <= 5);
    // 2^4 * 6^2 * (ln 6 + 8 ln 2 + ln 20), rounded up.
    assert_eq!(propose(&graph, 2, PlanOptions::default()).paper_size, Some(5952.0));
    let large = grouped_graph(200, 2, 2, &mut rng(0));
    assert!(size(&large, Cover::Full) <= 99 && size(&large, Cover::Lean) <= 5);
}

#[test]
fn a_plan_for_an_unknown_graph_covers_every_graph() {
    let unknown_graph = Some(GraphBounds { max_component: 2, max_parents: 2 });
    let plan = propose(
        &CausalGraph::dag(7, []).unwrap(),
        2,
        PlanOptions { unknown_graph, ..PlanOptions::default() },
    )
    .plan;
    for free in (0..7).combinations(2) {
        assert!(
            (0..7).filter(|v| !free.contains(v)).combinations(4).all(|set| covers(&plan, &free, &set, 2))
        );
    }
}

#[test]
fn a_top_up_fills_what_observation_starved() {
    let network = systems::parity(false);
    let graph = Hypothesis::of_network(&network);
    let mut tables = run(&network, &cover(&graph, Cover::Lean, 2000), 1).to_vec();
    let starved =
        |tables: &[_]| experiment::learn(&graph, tables, Method::Pooled).unwrap().summary().starved.len();
    assert_eq!(starved(&tables), 6);
    tables.extend(run(
        &network,
        &experiment::top_up(&graph, &tables, &PlanOptions::default()).unwrap().plan,
        2,
    ));
    assert_eq!(starved(&tables), 0);
}

#[test]
fn oversized_components_and_plans_are_refused() {
    let refusal = |graph: CausalGraph, cover| {
        let graph = Hypothesis::causal(variables(graph.node_count(), 2), &graph).unwrap();
        crate::support::said(
            experiment::plan(&graph, &PlanOptions { cover, ..PlanOptions::default() }).unwrap_err(),
        )
    };
    let path = CausalGraph::new(60, [], (0..60).tuple_windows()).unwrap();
    assert!(refusal(path, Cover::Lean).contains("too large to tabulate"));
    let star = CausalGraph::new(20, [], (1..20).map(|v| (0, v))).unwrap();
    assert!(refusal(star, Cover::Lean).contains("too large to tabulate"));
    assert!(refusal(grouped_graph(50, 4, 3, &mut rng(0)), Cover::Random).contains("--cover lean"));
}
