//! The slow simulations behind "Experiments on categories" in docs/benchmarks.md.
//!
//! `cargo bench --bench experiments -- [SECTION...]` prints Markdown tables. Everything but the timings is seeded.

#[path = "../tests/it/systems.rs"]
mod systems;

use bccd::experiment::OpenGraph;
use bccd::experiment::{
    self, CheckVerdict, Comparison, Cover, GraphBounds, Hypothesis, Limits, Method, Network, Plan,
    PlanOptions, Query, Reference, ResolveOptions, StudyOptions, TestOptions, TestVerdict,
};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use systems::*;

const CHANGES: [Change; 4] = [Change::Nothing, Change::Shift, Change::OneRow, Change::Unconfounded];

fn main() {
    let sections: [(&str, fn()); 9] = [
        ("plans", plans),
        ("power", power),
        ("unknown", unknown_graph),
        ("learner", learner),
        ("bounds", bounds),
        ("check", check),
        ("resolve", resolve),
        ("loop", whole_loop),
        ("speed", speed),
    ];
    let chosen = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect_vec();
    for (name, section) in
        sections.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|c| c == name))
    {
        println!("\n## {name}\n");
        section();
    }
}

fn row(label: impl std::fmt::Display, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", cells.into_iter().join(" | "));
}

fn repeat<T: Send>(runs: u64, trial: impl Fn(u64) -> T + Sync + Send) -> Vec<T> {
    (0..runs).into_par_iter().map(trial).collect()
}

fn share(outcomes: impl IntoIterator<Item = bool>) -> String {
    let outcomes = outcomes.into_iter().collect_vec();
    format!("{:.3}", outcomes.iter().filter(|&&hit| hit).count() as f64 / outcomes.len() as f64)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

fn compare(graph: &Hypothesis, plan: &Plan, change: Change, options: &TestOptions, seed: u64) -> Comparison {
    let (first, second) = (run(&r6(Change::Nothing), plan, 2 * seed), run(&r6(change), plan, 2 * seed + 1));
    experiment::test(graph, &first, Reference::Tables(&second), options).unwrap()
}

fn rejections(graph: &Hypothesis, plan: &Plan, change: Change, options: &TestOptions, runs: u64) -> String {
    let options = TestOptions { estimate: false, ..options.clone() };
    share(repeat(runs, |seed| compare(graph, plan, change, &options, seed).verdict == TestVerdict::Differ))
}

fn plans() {
    println!("| n, d, l, K | Paper | Random | Resampled | Full | Lean | Full, cap 3 | Lean, cap 3 |");
    let sizes = [
        (10, 2, 1, 2),
        (10, 2, 2, 2),
        (10, 2, 2, 3),
        (50, 2, 2, 2),
        (50, 3, 2, 2),
        (50, 2, 3, 2),
        (200, 3, 1, 3),
        (200, 2, 2, 2),
        (200, 3, 3, 3),
    ];
    for (n, d, l, k) in sizes {
        let proposals = |cover, max_targets| {
            repeat(5, |seed| {
                let graph =
                    Hypothesis::causal(variables(n, k), &grouped_graph(n, d, l, &mut rng(seed))).unwrap();
                let options = PlanOptions {
                    cover,
                    limits: Limits { max_targets, ..Limits::default() },
                    seed,
                    ..PlanOptions::default()
                };
                let proposal = experiment::plan(&graph, &options).unwrap();
                assert!(proposal.verified);
                (
                    proposal.plan.experiments.len() as f64,
                    proposal.drawn.unwrap_or(0) as f64,
                    proposal.paper_size.unwrap(),
                )
            })
        };
        let size = |cover, cap| median(proposals(cover, cap).into_iter().map(|p| p.0)).to_string();
        let paper = proposals(Cover::Lean, None)[0].2;
        let random = |cover| match paper < 50_000.0 {
            true => {
                let found = proposals(cover, None);
                format!("{} ({})", median(found.iter().map(|p| p.1)), median(found.iter().map(|p| p.0)))
            }
            false => "-".into(),
        };
        let capped = |cover| if n < 200 { size(cover, Some(3)) } else { "-".into() };
        let (full, lean) = (size(Cover::Full, None), size(Cover::Lean, None));
        let cells = [
            paper.to_string(),
            random(Cover::Random),
            random(Cover::Resampled),
            full,
            lean,
            capped(Cover::Full),
            capped(Cover::Lean),
        ];
        row(format!("{n}, {d}, {l}, {k}"), cells);
    }
}

fn power() {
    println!("| Change | Distance | Full | Lean | Full, paper's test |");
    let (base, options) = (r6(Change::Nothing), TestOptions::default());
    let graph = Hypothesis::of_network(&base);
    for change in CHANGES {
        let rates = |(kind, method)| {
            let runs = if change == Change::Nothing && method == Method::Pooled { 4000 } else { 400 };
            let options = TestOptions { method, ..options.clone() };
            [1000, 4000]
                .map(|rows| rejections(&graph, &cover(&graph, kind, rows), change, &options, runs))
                .join(" / ")
        };
        let distance = format!("{:.3}", base.distance(&r6(change)).unwrap().unwrap());
        let columns =
            [(Cover::Full, Method::Pooled), (Cover::Lean, Method::Pooled), (Cover::Full, Method::Paper)];
        row(format!("{change:?}"), [distance].into_iter().chain(columns.map(rates)));
    }
    let (plan, quick) =
        (cover(&graph, Cover::Full, 1000), TestOptions { estimate: false, ..options.clone() });
    let fit = |(change, runs)| {
        let test = |seed| {
            experiment::test(&graph, &run(&r6(change), &plan, seed), Reference::Network(&base), &quick)
        };
        share(repeat(runs, |seed| test(seed).unwrap().verdict == TestVerdict::Differ))
    };
    row(
        "Goodness of fit, N = 1,000: nothing, shift",
        [(Change::Nothing, 1000), (Change::Shift, 400)].map(fit),
    );
    let wrong = claim(&[(0, 1), (2, 3)], &[]);
    row(
        "Wrong graph, same plan, no change",
        [rejections(&wrong, &cover(&graph, Cover::Full, 4000), Change::Nothing, &options, 500)],
    );
    let graph = Hypothesis::of_network(&parity(false));
    let plan = cover(&graph, Cover::Full, 9 * 20);
    let test = |seed| {
        experiment::test(
            &graph,
            &run(&parity(false), &plan, 2 * seed),
            Reference::Tables(&run(&parity(true), &plan, 2 * seed + 1)),
            &quick,
        )
    };
    row(
        "Parity, 20 rows each",
        [
            plan.experiments.len().to_string(),
            share(repeat(400, |seed| test(seed).unwrap().verdict == TestVerdict::Differ)),
        ],
    );
}

fn unknown_graph() {
    let graph = claim(&[], &[]);
    let options = TestOptions { unknown_graph: true, ..TestOptions::default() };
    let unknown_graph = Some(GraphBounds { max_component: 2, max_parents: 2 });
    let plans = [4_000, 16_000, 64_000].map(|rows| {
        experiment::plan(&graph, &PlanOptions { rows: Some(rows), unknown_graph, ..PlanOptions::default() })
            .unwrap()
            .plan
    });
    println!("{} experiments\n| Change | N = 4,000 | 16,000 | 64,000 |", plans[0].experiments.len());
    for change in CHANGES {
        let runs = if change == Change::Nothing { 300 } else { 50 };
        row(format!("{change:?}"), plans.iter().map(|plan| rejections(&graph, plan, change, &options, runs)));
    }
}

fn learner() {
    println!("| Median | N = 1,000 | 4,000 | 16,000 | 64,000 |");
    let truth = r6(Change::Nothing);
    let graph = Hypothesis::of_network(&truth);
    for (kind, method) in
        [(Cover::Full, Method::Paper), (Cover::Full, Method::Pooled), (Cover::Lean, Method::Pooled)]
    {
        let results = [1_000, 4_000, 16_000, 64_000].map(|rows| {
            let plan = cover(&graph, kind, rows);
            repeat(200, |seed| {
                let model = experiment::learn(&graph, &run(&truth, &plan, seed), method).unwrap();
                (model.distance(&truth).unwrap().unwrap(), model.summary().bound)
            })
        });
        row(
            format!("Error, {kind:?}, {method:?}"),
            results.iter().map(|runs| format!("{:.3}", median(runs.iter().map(|r| r.0)))),
        );
        if method == Method::Pooled {
            row(
                "its guaranteed bound",
                results.iter().map(|runs| format!("{:.2}", median(runs.iter().filter_map(|r| r.1)))),
            );
            row(
                "which holds in",
                results.iter().map(|runs| share(runs.iter().filter_map(|r| Some(r.0 <= r.1?)))),
            );
        }
    }
}

fn bounds() {
    let graph = Hypothesis::of_network(&r6(Change::Nothing));
    let runs = |change, rows| {
        let plan = cover(&graph, Cover::Lean, rows);
        repeat(40, |seed| compare(&graph, &plan, change, &TestOptions::default(), seed))
    };
    let equal = [1_000, 4_000, 16_000, 64_000].map(|rows| runs(Change::Nothing, rows));
    let medians = |pick: fn(&Comparison) -> Option<f64>| {
        equal.iter().map(move |runs| format!("{:.3}", median(runs.iter().filter_map(pick))))
    };
    row("Equal systems, guaranteed bound", medians(|result| result.bound));
    row("Equal systems, estimated bound", medians(|result| result.estimated_bound));
    let needed = |runs: &Vec<Comparison>| median(runs.iter().filter_map(|run| Some(run.rows_needed? as f64)));
    row("Rows said to be needed", equal.iter().map(|runs| needed(runs).to_string()));
    for change in &CHANGES[1..] {
        let (distance, runs) =
            (r6(Change::Nothing).distance(&r6(*change)).unwrap().unwrap(), runs(*change, 16_000));
        let holds = |pick: fn(&Comparison) -> Option<f64>| {
            share(runs.iter().filter_map(pick).map(|bound| bound >= distance))
        };
        row(
            format!("{change:?}: guaranteed and estimated bounds hold in"),
            [holds(|r| r.bound), holds(|r| r.estimated_bound)],
        );
    }
    let ratios = repeat(200, |seed| {
        let (graph, noise) = (sparse_graph(6, 2, &mut rng(seed)), rng(seed).random::<f64>());
        let changed = logistic(&graph, |v, causes| {
            0.3 * (noise * 100.0 * (v + 1) as f64
                + causes.iter().fold(1, |row, level| 2 * row + level) as f64)
                .sin()
        });
        let base = logistic(&graph, |_, _| 0.0);
        base.distance_bound(&changed).unwrap() / base.distance(&changed).unwrap().unwrap()
    });
    let least = ratios.iter().copied().fold(f64::MAX, f64::min);
    row(
        "Exact kernels, bound over distance: least, median",
        [least, median(ratios)].map(|ratio| format!("{ratio:.2}")),
    );
}

fn check() {
    let reversed = [&[(1, 0)], &R6_ARROWS[1..]].concat();
    let claims = [
        ("True graph", claim(&R6_ARROWS, &R6_CONFOUNDERS), 1000),
        ("1 -> 5 omitted", claim(&R6_ARROWS[..5], &R6_CONFOUNDERS), 100),
        ("1 -> 2 reversed", claim(&reversed, &R6_CONFOUNDERS), 100),
        ("2 <-> 4 omitted", claim(&R6_ARROWS, &[(0, 2), (4, 5)]), 100),
        ("5 <-> 6 omitted", claim(&R6_ARROWS, &R6_CONFOUNDERS[..2]), 500),
    ];
    for (label, graph, runs) in claims {
        let (truth, plan) = (r6(Change::Nothing), cover(&graph, Cover::Lean, 4000));
        let verdict = |seed| experiment::check(&graph, &run(&truth, &plan, seed), 0.05).unwrap().verdict;
        row(label, [share(repeat(runs, |seed| verdict(seed) == CheckVerdict::Rejected))]);
    }
}

fn resolve() {
    println!(
        "| Rows per experiment | Arrows found | Confounders found | Exact | Any false edge | Graph returned is exact | Resolved | Experiments |"
    );
    let from_true_pag = |nodes: usize, rows: usize, most_rounds: usize, seed: u64| {
        let truth = sparse_graph(nodes, nodes / 4, &mut rng(seed));
        let pag = OpenGraph::from_marks(variables(nodes, 2), &truth.to_mag().to_pag()).unwrap();
        let mut rounds = resolve_in_rounds(
            &logistic(&truth, |_, _| 0.0),
            pag,
            &ResolveOptions::default(),
            most_rounds,
            |count| count * rows,
            seed,
        );
        let experiments: usize = rounds.iter().map(|round| round.0.experiments.len()).sum();
        (named(&truth), rounds.pop().unwrap().1, experiments as f64)
    };
    for (nodes, rows, most_rounds, count) in [
        (8, 250, 2, 100),
        (8, 1000, 2, 100),
        (8, 4000, 2, 100),
        (8, 250, 4, 100),
        (8, 1000, 4, 100),
        (8, 4000, 4, 100),
        (20, 1000, 4, 20),
        (50, 1000, 4, 10),
    ] {
        let runs = repeat(count, |seed| from_true_pag(nodes, rows, most_rounds, seed));
        let found = |run: &(_, experiment::Resolution, _), kind| {
            let edges = run
                .1
                .edges
                .iter()
                .filter(|edge| edge.kind == kind && edge.status == experiment::Status::Found);
            edges.map(|edge| (edge.a.clone(), edge.b.clone())).collect_vec()
        };
        let (arrow, confounder) = (experiment::EdgeKind::Arrow, experiment::EdgeKind::Confounder);
        let cells =
            [
                share(
                    runs.iter()
                        .flat_map(|run| run.0.directed.iter().map(|edge| found(run, arrow).contains(edge))),
                ),
                share(runs.iter().flat_map(|run| {
                    run.0.bidirected.iter().map(|edge| found(run, confounder).contains(edge))
                })),
                share(runs.iter().map(|run| {
                    found(run, arrow) == run.0.directed && found(run, confounder) == run.0.bidirected
                })),
                share(runs.iter().map(|run| {
                    found(run, arrow).iter().any(|e| !run.0.directed.contains(e))
                        || found(run, confounder).iter().any(|e| !run.0.bidirected.contains(e))
                })),
                share(runs.iter().map(|run| run.1.graph == run.0)),
                share(runs.iter().map(|run| run.1.resolved)),
                median(runs.iter().map(|run| run.2)).to_string(),
            ];
        row(format!("n = {nodes}, {rows}, at most {most_rounds} rounds"), cells);
    }
}

fn whole_loop() {
    println!(
        "| Model, observed rows | Exact and resolved | Rounds 1 / 2 / 3 / 4 | Overruled | Median worst query |"
    );
    let signed: fn(&CausalGraph, &mut Rng) -> Network = |graph, rng| {
        let weights =
            (0..36).map(|_| rng.random_range(0.5..1.2) * if rng.random() { 1.0 } else { -1.0 }).collect_vec();
        logistic(graph, |v, causes| {
            causes
                .iter()
                .zip(&weights[6 * v..])
                .map(|(&level, w)| (w - 0.8) * (2.0 * level as f64 - 1.0))
                .sum()
        })
    };
    let uniform: fn(&CausalGraph, &mut Rng) -> Network = |graph, rng| random_tables(graph, 2, rng);
    for (label, tables, observed) in
        [("Logistic", signed, 1000), ("Logistic", signed, 10_000), ("Uniform tables", uniform, 10_000)]
    {
        let runs = repeat(200, |seed| {
            let mut rng = rng(seed);
            let options = StudyOptions {
                observed_rows: Some(observed),
                max_rounds: 4,
                seed,
                ..StudyOptions::default()
            };
            experiment::rehearse(&tables(&sparse_graph(6, 2, &mut rng), &mut rng), &options).unwrap()
        });
        let rounds = runs
            .iter()
            .map(|run| {
                run.study.rounds.iter().filter(|round| round.step == experiment::Phase::Resolve).count()
            })
            .counts();
        let cells = [
            share(runs.iter().map(|run| run.study.resolution.resolved && run.errors.count() == 0)),
            (1..=4).map(|count| rounds.get(&count).unwrap_or(&0)).join(" / "),
            share(runs.iter().map(|run| !run.study.resolution.reopened.is_empty())),
            format!("{:.3}", median(runs.iter().filter_map(|run| Some(run.worst_query.as_ref()?.error)))),
        ];
        row(format!("{label}, {observed}"), cells);
    }
}

fn speed() {
    println!("| 200 variables, one thread | CPU seconds |");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let time = |label: String, work: &(dyn Fn() + Sync)| {
        let start = cpu_time::ProcessTime::now();
        pool.install(work);
        row(label, [format!("{:.2}", start.elapsed().as_secs_f64())]);
    };
    for (d, l, k) in [(2, 2, 2), (3, 1, 3), (3, 3, 3)] {
        let graph = Hypothesis::causal(variables(200, k), &grouped_graph(200, d, l, &mut rng(0))).unwrap();
        let kinds = [Cover::Lean, Cover::Full, Cover::Random, Cover::Resampled];
        for &cover in &kinds[..if l < 3 { 4 } else { 2 }] {
            let options = PlanOptions { cover, ..PlanOptions::default() };
            time(format!("plan {cover:?}, d = {d}, l = {l}, K = {k}"), &|| {
                drop(experiment::plan(&graph, &options).unwrap())
            });
        }
    }
    let truth = grouped_graph(200, 2, 2, &mut rng(0));
    let (pag, network) = (truth.to_mag().to_pag(), random_tables(&truth, 2, &mut rng(0)));
    let open = OpenGraph::from_marks(variables(200, 2), &pag).unwrap();
    let settle = || {
        experiment::plan_open(&open, &PlanOptions { rows: Some(80_000), ..PlanOptions::default() }).unwrap()
    };
    time("plan from the PAG".into(), &|| drop(settle()));
    let tables = run(&network, &settle().plan, 0);
    time("resolve, 80,000 rows".into(), &|| {
        drop(experiment::resolve(&open, &tables, &ResolveOptions::default()).unwrap())
    });
    let graph = Hypothesis::of_network(&network);
    let tables = run(&network, &cover(&graph, Cover::Lean, 80_000), 0);
    let model = std::sync::OnceLock::new();
    time("learn, 80,000 rows".into(), &|| {
        drop(model.set(experiment::learn(&graph, &tables, Method::Pooled).unwrap()))
    });
    let query = Query::of(["x200"]).set("x3", "1").given("x199", "0");
    time("query".into(), &|| drop(model.get().unwrap().query(&query).unwrap()));
}
