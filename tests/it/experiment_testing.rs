//! The tester, the check and the learner: quick seeded versions of the benchmark's simulations.

use bccd::experiment::{
    self, CheckVerdict, Comparison, Cover, GraphBounds, Hypothesis, Method, Model, Network, Plan,
    PlanOptions, Query, Reference, TestOptions, TestVerdict,
};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::systems::{self, Change, R6_ARROWS, R6_CONFOUNDERS, claim, cover, parity, r6, run};

fn quick() -> TestOptions {
    TestOptions { estimate: false, ..TestOptions::default() }
}

fn truth() -> Hypothesis {
    claim(&R6_ARROWS, &R6_CONFOUNDERS)
}

fn compare(
    graph: &Hypothesis,
    systems: [&Network; 2],
    plan: &Plan,
    options: &TestOptions,
    seed: u64,
) -> Comparison {
    let (first, second) = (run(systems[0], plan, 2 * seed), run(systems[1], plan, 2 * seed + 1));
    experiment::test(graph, &first, Reference::Tables(&second), options).unwrap()
}

fn on_r6(change: Change, plan: &Plan, options: &TestOptions, seed: u64) -> Comparison {
    compare(&truth(), [&r6(Change::Nothing), &r6(change)], plan, options, seed)
}

fn differ(runs: u64, result: impl Fn(u64) -> Comparison) -> usize {
    (0..runs).filter(|&seed| result(seed).verdict == TestVerdict::Differ).count()
}

#[test]
fn false_alarms_stay_near_alpha_in_sparse_and_full_tables() {
    let base = r6(Change::Nothing);
    // At a true rate of 0.05, 200 runs give more than 17 with chance 0.012.
    for rows in [100, 2000] {
        let plan = cover(&truth(), Cover::Lean, rows);
        assert!(differ(200, |seed| on_r6(Change::Nothing, &plan, &quick(), seed)) <= 17);
        let fit = |seed| {
            experiment::test(&truth(), &run(&base, &plan, seed), Reference::Network(&base), &quick()).unwrap()
        };
        assert!(differ(200, fit) <= 17);
    }
}

#[test]
fn false_alarms_stay_near_alpha_with_four_uneven_levels() {
    let network = systems::random_tables(&r6(Change::Nothing).graph(), 4, &mut systems::rng(1));
    let graph = Hypothesis::of_network(&network);
    let plan = cover(&graph, Cover::Lean, 600);
    assert!(differ(60, |seed| compare(&graph, [&network; 2], &plan, &quick(), seed)) <= 7);
}

#[test]
fn a_change_is_found_and_placed() {
    let plan = cover(&truth(), Cover::Lean, 20_000);
    for (change, variable) in [(Change::Shift, "x4"), (Change::OneRow, "x5"), (Change::Unconfounded, "x4")] {
        let result = on_r6(change, &plan, &quick(), 1);
        assert_eq!(
            (result.verdict, &result.variables[..]),
            (TestVerdict::Differ, &[variable.to_owned()][..])
        );
        assert!(result.bound.unwrap() >= r6(Change::Nothing).distance(&r6(change)).unwrap().unwrap());
    }
    let experiment = &on_r6(Change::OneRow, &plan, &quick(), 1).differences[0].experiment;
    assert_eq!(experiment.iter().join(", "), "x1 = 1, x4 = 0");
}

#[test]
fn pooling_has_more_power_than_the_papers_test() {
    let plan = cover(&truth(), Cover::Full, 4000);
    let power =
        |method| differ(40, |seed| on_r6(Change::Shift, &plan, &TestOptions { method, ..quick() }, seed));
    let (ours, paper) = (power(Method::Pooled), power(Method::Paper));
    assert!(ours >= 38 && (10..ours).contains(&paper), "{ours} {paper}");
}

#[test]
fn equality_is_declared_only_once_the_bound_proves_it() {
    let at = |rows| on_r6(Change::Nothing, &cover(&truth(), Cover::Lean, rows), &TestOptions::default(), 1);
    let early = at(16_000);
    assert_eq!(early.verdict, TestVerdict::Inconclusive);
    assert!(early.estimated_bound.unwrap() < early.bound.unwrap());
    let needed = early.rows_needed.unwrap() as usize;
    assert_eq!(
        (at(needed / 2).verdict, at(needed * 3 / 2).verdict),
        (TestVerdict::Inconclusive, TestVerdict::Equal)
    );
}

#[test]
fn the_bound_of_one_coin_is_clopper_and_pearsons() {
    let coin = Hypothesis::causal(systems::variables(1, 2), &CausalGraph::dag(1, []).unwrap()).unwrap();
    for (heads, rows) in [(3, 10), (300_000, 1_000_000)] {
        let cells = (0..rows).map(|row| if row < heads { "1" } else { "0" });
        let table = crate::support::text_table([("x1", cells)]);
        let always = systems::network(&CausalGraph::dag(1, []).unwrap(), 2, |_, _| vec![1.0, 0.0]);
        // Against a coin that never shows 1, the bound is the root of the upper limit for its chance.
        let upper = experiment::test(&coin, &[table], Reference::Network(&always), &quick())
            .unwrap()
            .bound
            .unwrap()
            .powi(2);
        assert!((Binomial::new(upper, rows).unwrap().cdf(heads) - 0.025).abs() < 1e-4);
    }
}

#[test]
fn the_parity_pair_differs_only_under_its_key_experiment() {
    let (even, odd) = (parity(false), parity(true));
    assert_eq!(even.distance(&odd).unwrap(), Some(1.0));
    let graph = Hypothesis::of_network(&even);
    let mut plan = cover(&graph, Cover::Full, 900);
    assert_eq!(plan.experiments.len(), 9);
    assert_eq!(compare(&graph, [&even, &odd], &plan, &quick(), 1).verdict, TestVerdict::Differ);
    plan.experiments.retain(|experiment| !experiment.set.iter().map(|t| t.level.unwrap()).eq([1, 0, 1]));
    plan.experiments.iter_mut().for_each(|experiment| experiment.rows = 10_000);
    for plan in [plan, cover(&graph, Cover::Lean, 10_000)] {
        let result = compare(&graph, [&even, &odd], &plan, &quick(), 1);
        assert_eq!((result.verdict, result.bound), (TestVerdict::Inconclusive, Some(1.0)));
        assert!(result.starved.iter().any(|table| table.block.len() == 3));
    }
}

#[test]
fn without_a_graph_alpha_holds_and_changes_show() {
    let unknown_graph = Some(GraphBounds { max_component: 2, max_parents: 2 });
    let plan = |rows| {
        experiment::plan(&truth(), &PlanOptions { rows: Some(rows), unknown_graph, ..PlanOptions::default() })
            .unwrap()
            .plan
    };
    let (options, small, large) = (TestOptions { unknown_graph: true, ..quick() }, plan(4800), plan(120_000));
    assert!(differ(60, |seed| on_r6(Change::Nothing, &small, &options, seed)) <= 6);
    for (change, variable) in [(Change::Shift, "x4"), (Change::OneRow, "x5"), (Change::Unconfounded, "x4")] {
        let result = on_r6(change, &large, &options, 1);
        assert!(
            result.verdict == TestVerdict::Differ && result.variables.contains(&variable.into()),
            "{change:?}"
        );
    }
}

#[test]
fn without_a_graph_equality_needs_a_whole_cover() {
    let network = systems::logistic(&CausalGraph::dag(2, [(0, 1)]).unwrap(), |_, _| 0.0);
    let graph = Hypothesis::of_network(&network);
    let unknown_graph = Some(GraphBounds { max_component: 1, max_parents: 1 });
    let mut plan = experiment::plan(
        &graph,
        &PlanOptions { rows: Some(60_000), unknown_graph, ..PlanOptions::default() },
    )
    .unwrap()
    .plan;
    let options =
        TestOptions { unknown_graph: true, max_component: Some(1), max_parents: Some(1), ..quick() };
    assert_eq!(compare(&graph, [&network; 2], &plan, &options, 1).verdict, TestVerdict::Equal);
    plan.experiments.pop();
    assert_eq!(compare(&graph, [&network; 2], &plan, &options, 1).verdict, TestVerdict::Inconclusive);
}

#[test]
fn a_rejected_graph_never_gives_equality() {
    let (base, wrong) = (r6(Change::Nothing), claim(&[], &[]));
    let result = compare(&wrong, [&base; 2], &cover(&wrong, Cover::Lean, 50_000), &quick(), 1);
    assert_eq!((result.verdict, result.bound), (TestVerdict::Inconclusive, None));
    let [first, second] =
        [Cover::Lean, Cover::Full].map(|kind| run(&base, &cover(&truth(), kind, 20_000), 1));
    assert_eq!(
        experiment::test(&wrong, &first, Reference::Tables(&second), &quick()).unwrap().verdict,
        TestVerdict::Inconclusive
    );
}

#[test]
fn the_check_passes_the_true_graph_and_places_each_fault() {
    let base = r6(Change::Nothing);
    let check = |graph: &Hypothesis, rows, seed| {
        experiment::check(graph, &run(&base, &cover(graph, Cover::Lean, rows), seed), 0.05).unwrap()
    };
    assert!(
        (0..100).filter(|&seed| check(&truth(), 1000, seed).verdict == CheckVerdict::Rejected).count() <= 10
    );
    for (graph, variable) in [
        (claim(&R6_ARROWS[..5], &R6_CONFOUNDERS), "x5"),
        (claim(&[&[(1, 0)], &R6_ARROWS[1..]].concat(), &R6_CONFOUNDERS), "x1"),
        (claim(&R6_ARROWS, &[(0, 2), (4, 5)]), "x4"),
        (claim(&R6_ARROWS, &R6_CONFOUNDERS[..2]), "x6"),
    ] {
        assert!(check(&graph, 40_000, 1).variables.contains(&variable.into()), "{variable}");
    }
}

fn learn(kind: Cover, method: Method, rows: usize, seed: u64) -> Model {
    experiment::learn(&truth(), &run(&r6(Change::Nothing), &cover(&truth(), kind, rows), seed), method)
        .unwrap()
}

#[test]
fn the_learner_beats_algorithm_3_and_stays_within_its_bound() {
    let base = r6(Change::Nothing);
    let median = |kind, method| {
        let error = |model: Model| {
            let error = model.distance(&base).unwrap().unwrap();
            assert!(model.summary().bound.is_none_or(|bound| error <= bound));
            error
        };
        (0..41).map(|seed| error(learn(kind, method, 4000, seed))).sorted_by(f64::total_cmp).nth(20).unwrap()
    };
    let (ours, paper) = (median(Cover::Lean, Method::Pooled), median(Cover::Full, Method::Paper));
    assert!(ours < 0.056 && ours < paper && paper < 0.08, "{ours} {paper}");
}

#[test]
fn intervals_cover_the_truth() {
    let query = Query::of(["x6"]).set("x2", "1").given("x1", "0");
    let exact = r6(Change::Nothing).distribution(&query).unwrap()[1];
    let intervals = (0..40).map(|seed| {
        learn(Cover::Lean, Method::Pooled, 2000, seed).query(&query).unwrap().distribution[1].interval
    });
    let intervals = intervals.collect_vec();
    assert!(intervals.iter().filter(|[low, high]| (*low..*high).contains(&exact)).count() >= 35);
    assert!(intervals.iter().all(|[low, high]| high - low < 0.12));
}

#[test]
fn a_query_names_the_part_without_data() {
    let observed = [r6(Change::Nothing).observe(2000, 1).unwrap()];
    let model = experiment::learn(&truth(), &observed, Method::Pooled).unwrap();
    assert!(model.query(&Query::of(["x2"]).set("x1", "1")).unwrap().no_data.is_empty());
    let answer = model.query(&Query::of(["x6"]).set("x5", "1")).unwrap();
    assert_eq!(
        (&answer.no_data[0].variable, &answer.no_data[0].set_to_fill),
        (&"x6".into(), &vec!["x5".to_owned()])
    );
    assert!(answer.distribution[0].interval[0] < 0.05 && answer.distribution[0].interval[1] > 0.95);
}

#[test]
fn a_large_model_answers_by_elimination() {
    let network = systems::logistic(&systems::grouped_graph(200, 2, 2, &mut systems::rng(0)), |_, _| 0.0);
    let graph = Hypothesis::of_network(&network);
    let model =
        experiment::learn(&graph, &run(&network, &cover(&graph, Cover::Lean, 5000), 1), Method::Pooled)
            .unwrap();
    let query = Query::of(["x200"]).set("x2", "1");
    let [low, high] = model.query(&query).unwrap().distribution[1].interval;
    assert!((low..high).contains(&network.distribution(&query).unwrap()[1]) && high - low < 0.1);
}

#[test]
fn a_learned_model_is_a_reference_and_survives_storage() {
    let model = Model::from_json(&learn(Cover::Lean, Method::Pooled, 2000, 1).to_json()).unwrap();
    let plan = cover(&truth(), Cover::Lean, 100_000);
    let verdict = |change| {
        experiment::test(&truth(), &run(&r6(change), &plan, 2), Reference::Model(&model), &quick())
            .unwrap()
            .verdict
    };
    // The model's own error is far larger than what 100,000 rows could detect.
    assert_eq!(
        [verdict(Change::Nothing), verdict(Change::OneRow)],
        [TestVerdict::Inconclusive, TestVerdict::Differ]
    );
    let damaged = |from: &str, to: &str| {
        Model::from_json(&model.to_json().replacen(from, to, 1)).unwrap_err().to_string()
    };
    assert!(damaged("\"counts\":[", "\"counts\":[1,").contains("do not fit"));
    assert!(damaged("[\"x1\",\"x2\"]", "[\"x1\",\"y\"]").contains("damaged"));
    assert!(damaged("model/1", "model/2").contains("format"));
}
