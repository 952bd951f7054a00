//! The hand-off: from a PAG, right or wrong, to the causal graph.

use bccd::experiment::{
    self, EdgeKind, Error, Limits, Obstacle, OpenGraph, Origin, Plan, Resolution, ResolveOptions, Status,
    StudyOptions,
};
use bccd::formats::GraphFile;
use bccd::graph::{CausalGraph, Mark, MixedGraph, NamedEdges};
use itertools::Itertools;

use crate::support::all_causal_graphs;
use crate::systems::{self, Change, logistic, named, r6, resolve_in_rounds, rng, sparse_graph, variables};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn pag_of(graph: &CausalGraph) -> MixedGraph {
    MixedGraph::clone(&graph.to_mag().to_pag())
}

fn rounds(truth: &CausalGraph, pag: &MixedGraph, limits: Limits, seed: u64) -> Vec<(Plan, Resolution)> {
    let start = OpenGraph::from_marks(variables(truth.node_count(), 2), pag).unwrap();
    let options = ResolveOptions { limits, ..ResolveOptions::default() };
    resolve_in_rounds(&logistic(truth, |_, _| 0.0), start, &options, 4, |_| 40_000, seed)
}

fn assert_recovered(truth: &CausalGraph, pag: &MixedGraph) -> Resolution {
    let (_, last) = rounds(truth, pag, Limits::default(), 1).pop().unwrap();
    assert!(last.resolved && last.graph == named(truth), "{last}");
    last
}

#[test]
fn the_envelope_is_the_union_of_the_class() {
    let one_row = [crate::support::text_table((0..4).map(|v| (systems::name(v), ["0"])))];
    let classes = all_causal_graphs(4).into_iter().into_group_map_by(pag_of);
    assert_eq!(classes.len(), 248);
    for (pag, class) in classes {
        let open = OpenGraph::from_marks(variables(4, 2), &pag).unwrap();
        let result = experiment::resolve(&open, &one_row, &ResolveOptions::default()).unwrap();
        let allowed =
            result.edges.iter().filter(|edge| matches!(edge.origin, Origin::Expected | Origin::Possible));
        let ends = |kind| {
            allowed
                .clone()
                .filter(|edge| edge.kind == kind)
                .map(|edge| (edge.a.clone(), edge.b.clone()))
                .collect()
        };
        let kept = NamedEdges { directed: ends(EdgeKind::Arrow), bidirected: ends(EdgeKind::Confounder) };
        // However little is known, the graph that is returned has no cycle.
        assert!(GraphFile::Resolution(result.into()).named().is_ok());
        let graphs = class.iter().map(named).collect_vec();
        assert_eq!(
            kept.directed,
            graphs.iter().flat_map(|g| g.directed.clone()).sorted().dedup().collect_vec()
        );
        assert_eq!(
            kept.bidirected,
            graphs.iter().flat_map(|g| g.bidirected.clone()).sorted().dedup().collect_vec()
        );
    }
}

#[test]
fn true_pags_are_resolved() {
    let graph = r6(Change::Nothing).graph();
    assert_recovered(&graph, &pag_of(&graph));
    let is_exact = |&seed: &u64| {
        let truth = sparse_graph(6, 2, &mut rng(seed));
        let (_, last) = rounds(&truth, &pag_of(&truth), Limits::default(), seed).pop().unwrap();
        last.resolved && last.graph == named(&truth)
    };
    assert!((0..10).filter(is_exact).count() >= 9);
}

fn fork() -> CausalGraph {
    CausalGraph::new(6, [(0, 2), (1, 2), (2, 3), (3, 4), (5, 4)], [(3, 5)]).unwrap()
}

#[test]
fn experiments_overrule_a_reversed_edge() {
    let mut pag = pag_of(&fork());
    pag.set_edge(3, 4, Mark::Arrow, Mark::Tail);
    let last = assert_recovered(&fork(), &pag);
    assert!(last.reopened.iter().any(|entry| entry.reason.contains("x5 -> x4 was not found")));
    // Behind a circle, a reversed arrow would pass for a confounder.
    let (truth, mut pag) = (CausalGraph::dag(2, [(0, 1)]).unwrap(), MixedGraph::new(2));
    pag.set_edge(0, 1, Mark::Arrow, Mark::Circle);
    assert_recovered(&truth, &pag);
}

#[test]
fn experiments_restore_a_missing_edge() {
    for (a, b) in [(1, 2), (2, 3), (3, 5)] {
        let mut pag = pag_of(&fork());
        pag.remove_edge(a, b);
        assert!(!assert_recovered(&fork(), &pag).reopened.is_empty());
    }
}

#[test]
fn experiments_find_a_confounder_behind_a_visible_edge() {
    let arrows = [(0, 2), (1, 2), (2, 3)];
    assert_recovered(
        &CausalGraph::new(4, arrows, [(2, 3)]).unwrap(),
        &pag_of(&CausalGraph::dag(4, arrows).unwrap()),
    );
}

#[test]
fn parents_that_act_only_together_are_found() {
    let truth = CausalGraph::dag(3, [(0, 2), (1, 2)]).unwrap();
    let xor = systems::network(&truth, 2, |_, causes| match causes {
        [a, b] if a != b => vec![0.1, 0.9],
        [_, _] => vec![0.9, 0.1],
        _ => vec![0.5, 0.5],
    });
    let start = OpenGraph::from_marks(variables(3, 2), &pag_of(&truth)).unwrap();
    let (_, last) = resolve_in_rounds(&xor, start, &ResolveOptions::default(), 4, |_| 4000, 1).pop().unwrap();
    assert_eq!((last.resolved, last.graph), (true, named(&truth)));
}

#[test]
fn single_targets_give_a_graph_that_holds_the_truth() {
    let truth = CausalGraph::dag(4, [(0, 1), (1, 2), (0, 2), (2, 3)]).unwrap();
    let rounds = rounds(&truth, &pag_of(&truth), Limits { max_targets: Some(1), ..Limits::default() }, 1);
    assert!(rounds.iter().flat_map(|round| &round.0.experiments).all(|experiment| experiment.set.len() <= 1));
    let last = &rounds.last().unwrap().1;
    assert!(last.resolved && last.graph == named(&truth), "{last}");
    let shortcut =
        last.edges.iter().find(|e| (e.kind, &*e.a, &*e.b) == (EdgeKind::Arrow, "x1", "x3")).unwrap();
    // No one experiment isolates it, but together they do.
    assert!(shortcut.status == Status::Found && shortcut.probability > Some(0.99));
}

#[test]
fn an_unsettable_cause_keeps_its_arrow_and_its_confounder() {
    let truth = CausalGraph::dag(2, [(0, 1)]).unwrap();
    let (_, last) =
        rounds(&truth, &pag_of(&truth), Limits { cannot_set: vec!["x1".into()], ..Limits::default() }, 1)
            .pop()
            .unwrap();
    assert!(last.resolved, "{last}");
    assert_eq!(last.graph, named(&CausalGraph::new(2, [(0, 1)], [(0, 1)]).unwrap()));
    // Setting x2 rules out one direction. The rows fit the other three links alike, so those keep their prior odds.
    let [[_, arrow, _], [hidden, both, _]] = last.prior[0].chances;
    for (edge, weight) in last.edges.iter().filter(|edge| edge.a == "x1").zip([arrow + both, hidden + both]) {
        assert_eq!(edge.obstacle, Some(Obstacle::Indirect));
        assert!((edge.probability.unwrap() - weight / (arrow + hidden + both)).abs() < 0.1, "{last}");
    }
}

#[test]
fn knowledge_holds_in_every_round_even_against_the_rows() {
    let desk = crate::support::Desk::new();
    desk.write("beach.bif", std::fs::read(crate::support::dataset("beach.bif")).unwrap());
    desk.write("k.txt", "rescues does not cause headline\n");
    desk.line("simulate beach.bif --hide heat --rows 3000 -o seen.csv");
    desk.line("discover seen.csv --knowledge k.txt -o graph0.json");
    desk.write("plan.csv", "rescues,headline,rows\n,,3000\n?,,3000\n,?,3000\n");
    desk.line("simulate beach.bif --hide heat --plan plan.csv -o set.csv");
    for round in 0..2 {
        let result = desk.json(&format!("resolve graph{round}.json set.csv -o graph{}.json", round + 1));
        assert!(
            !result["directed"].as_array().unwrap().contains(&serde_json::json!(["rescues", "headline"]))
        );
        assert_eq!(result["resolved"], false);
    }
}

#[test]
fn a_graph_that_fails_the_check_is_never_resolved() {
    let truth = CausalGraph::dag(2, [(0, 1)]).unwrap();
    let (plan, _) = rounds(&truth, &pag_of(&truth), Limits::default(), 1).swap_remove(0);
    // The observed batch comes from a system in which both variables behave differently.
    let other = logistic(&truth, |_, _| 1.0).observe(10_000, 1).unwrap();
    let tables = [logistic(&truth, |_, _| 0.0).simulate(&plan, 1).unwrap(), other];
    let start = OpenGraph::from_marks(variables(2, 2), &pag_of(&truth)).unwrap();
    let result = experiment::resolve(&start, &tables, &ResolveOptions::default()).unwrap();
    assert!(!result.resolved && result.repeat.contains(&"x1".into()), "{result}");
    let belief = GraphFile::parse(&result.to_json()).unwrap().belief().unwrap();
    assert!(matches!(belief.hypothesis(), Err(Error::Contradicted(_))));
}

#[test]
fn the_whole_loop_starts_from_discovery() {
    let is_exact = |&seed: &u64| {
        let network = logistic(&sparse_graph(6, 2, &mut rng(seed + 100)), |_, _| 0.0);
        let options =
            StudyOptions { observed_rows: Some(2000), max_rounds: 4, seed, ..StudyOptions::default() };
        let result = experiment::rehearse(&network, &options).unwrap();
        result.errors.count() == 0 && result.worst_query.is_some_and(|worst| worst.error < 0.03)
    };
    assert!((0..6).filter(is_exact).count() >= 5);
}

#[test]
fn a_study_stops_when_cancelled_or_when_its_system_fails() {
    let (network, options) = (r6(Change::Nothing), StudyOptions { rows: 500, ..StudyOptions::default() });
    struct AfterTwo(AtomicUsize);
    impl bccd::progress::Observer for AfterTwo {
        fn cancelled(&self) -> bool {
            self.0.load(Relaxed) == 2
        }
    }
    let calls = Arc::new(AfterTwo(0.into()));
    let mut system = |plan: &Plan| network.simulate(plan, calls.0.fetch_add(1, Relaxed) as u64);
    let pool = bccd::progress::pool(None, calls.clone()).unwrap();
    let stopped = pool.install(|| experiment::study(&mut system, &network.variables(), &options));
    assert!(matches!(stopped, Err(Error::Cancelled(_))));
    assert_eq!(calls.0.load(Relaxed), 2);
    let mut forgetful = |plan: &Plan| network.observe(plan.rows(), 1);
    let error = experiment::study(&mut forgetful, &network.variables(), &options).unwrap_err();
    assert!(error.to_string().contains("no `do` column"));
}
