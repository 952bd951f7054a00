//! Discovery through the library: what it finds, and what every result promises.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bccd::data::Values;
use bccd::discover::Kind::{Cause, CauseEither, NotCause};
use bccd::discover::{Absence, Basis, Claim, Discovery, Evidence, Law, Opinions, Source, discover};
use bccd::graph::{CausalGraph, Mark};
use itertools::Itertools;
use proptest::prelude::*;

use crate::discover_mechanisms::{columns, curved};
use crate::linear::{both_methods, confounded, edges, name, run, sample, table, table_of, true_pag};
use crate::support::{causal_graphs, seeded};
use bccd::progress::{Observer, Stage};
use std::sync::Arc;

/// Whether a deduction is an instance of its law.
fn follows(law: Law, premises: &[&Claim], conclusion: &Claim) -> bool {
    fn parts(claim: &Claim) -> (bccd::discover::Kind, &str, &str) {
        (claim.kind, &claim.from, &claim.to[0])
    }
    let wanted = parts(conclusion);
    match (law, &premises.iter().copied().map(parts).collect_vec()[..]) {
        (Law::Acyclicity, &[(Cause, a, b)]) => wanted == (NotCause, b, a),
        (Law::Transitivity, &[(Cause, a, b), (Cause, c, d)]) => b == c && wanted == (Cause, a, d),
        (Law::Contraposition, &[(Cause, a, b), (NotCause, c, d)]) => {
            a == c && wanted == (NotCause, b, d) || b == d && wanted == (NotCause, c, a)
        }
        (Law::Elimination, &[(CauseEither, z, _), (NotCause, y, gone)]) => {
            z == y
                && premises[0]
                    .to
                    .iter()
                    .filter(|left| *left != gone)
                    .exactly_one()
                    .is_ok_and(|left| wanted == (Cause, z, left))
        }
        _ => false,
    }
}

fn check_logic(steps: &[Evidence]) {
    for step in steps {
        if let Source::Deduced { rule, premises } = &step.source {
            let premises = premises.iter().map(|&at| &steps[at]).collect_vec();
            assert!(
                follows(*rule, &premises.iter().map(|premise| &premise.claim).collect_vec(), &step.claim),
                "{step:?}"
            );
            assert!(premises.iter().all(|premise| premise.lost_to.is_empty()));
            assert_eq!(step.weight, premises.iter().map(|premise| premise.weight).fold(1.0, f64::min));
        }
        for (winner, to) in step.lost_to.iter().map(|&at| &steps[at]).zip(&step.claim.to) {
            assert_eq!((&winner.claim.from, &winner.claim.to[0]), (&step.claim.from, to));
            assert!(
                (winner.claim.kind == NotCause) != (step.claim.kind == NotCause)
                    && winner.weight >= step.weight
            );
        }
    }
    let standing = steps.iter().filter(|step| step.lost_to.is_empty() && step.claim.kind != CauseEither);
    assert!(standing.map(|step| (&step.claim.from, &step.claim.to)).all_unique());
}

/// What holds for any data: a legal PAG, a statement for each mark, sound deductions, and a file that reads back.
pub fn check_promises(result: &Discovery) {
    result.pag().unwrap();
    assert_eq!(Discovery::from_json(&result.to_json()).unwrap(), *result);
    assert!(result.statements.iter().all(|statement| (0.0..=1.0).contains(&statement.p)));
    let ends = result
        .edges
        .iter()
        .flat_map(|e| [(&e.a, &e.b, e.mark_a, e.basis_a), (&e.b, &e.a, e.mark_b, e.basis_b)]);
    for (from, to, mark, basis) in ends {
        let about = result
            .statements
            .iter()
            .filter(|s| s.claim.from == *from && s.claim.to == [to.clone()])
            .collect_vec();
        assert!(result.samples.is_empty() || about.iter().any(|statement| statement.p >= 0.5));
        if mark != Mark::Circle {
            let statement = about
                .iter()
                .find(|s| s.claim.kind == if mark == Mark::Tail { Cause } else { NotCause })
                .unwrap();
            assert!(basis == Basis::Knowledge || statement.evidence.is_some() == (basis == Basis::Evidence));
            assert!(statement.evidence.is_none_or(|at| result.evidence[at].claim == statement.claim));
        }
    }
    check_logic(&result.evidence);
    for statement in &result.statements {
        let Some(Opinions { samples, local, global }) = statement.opinions else { continue };
        assert!((statement.p - (0.9 * samples + 0.05 * local + 0.05 * global)).abs() < 2e-4, "{statement:?}");
        assert!(statement.opposed_by.is_none() || local < 0.5, "{statement:?}");
        assert!(statement.evidence.is_none() || local > 0.5, "{statement:?}");
    }
}

#[test]
fn both_methods_find_a_hidden_cause() {
    for options in both_methods() {
        let result = discover(&table(&confounded(), 3000, 1), &options).unwrap();
        assert_eq!(edges(&result), ["A o-> C", "B o-> D", "C <-> D", "C --> E", "D --> F"]);
        assert!(result.complete && result.edges.iter().all(|edge| edge.p_adjacent > 0.99));
        assert_eq!(result.samples.is_empty(), !options.refine);
    }
}

#[test]
fn a_hidden_cause_of_four_variables_is_found() {
    let clique = (4..8).array_combinations().map(|[a, b]| (a, b));
    let with_cause = CausalGraph::dag(9, (0..4).flat_map(|v| [(v, v + 4), (8, v + 4)])).unwrap();
    let data = table_of(sample(&with_cause, 5000, 2).into_iter().take(8).map(Values::Continuous));
    let truth = CausalGraph::new(8, (0..4).map(|v| (v, v + 4)), clique).unwrap();
    assert_eq!(run(&data).graph().unwrap(), true_pag(&truth));
}

#[test]
fn monotone_scales_change_nothing_while_the_ranks_fit_best() {
    let columns = sample(&confounded(), 500, 1);
    let on = |scale: fn(f64) -> f64| {
        let result = run(&table_of(
            columns.iter().map(|c| Values::Continuous(c.iter().copied().map(scale).collect())),
        ));
        // These are in the recorded units.
        Discovery { relations: Vec::new(), ..result }
    };
    assert_eq!(on(|x| 1e12 * (3.0 * x).sinh()), on(|x| x.powi(5)));
    assert_eq!(edges(&on(|x| 1e12 * (3.0 * x).exp())), edges(&on(|x| x)));
}

#[test]
fn noise_gives_less_than_half_an_edge_on_average() {
    let noise = CausalGraph::dag(20, []).unwrap();
    let edges: usize = [100, 1000]
        .into_iter()
        .cartesian_product(0..10)
        .map(|(rows, seed)| run(&table(&noise, rows, seed)).edges.len())
        .sum();
    assert!(edges < 10, "{edges} edges in 20 tables");
}

#[test]
fn independence_is_told_from_too_little_data() {
    let verdict = |rows| run(&table(&CausalGraph::dag(2, []).unwrap(), rows, 1)).non_edges[0].verdict;
    assert_eq!((verdict(40), verdict(4000)), (Absence::TooLittleData, Absence::Independent));
}

#[test]
fn a_separator_explains_a_missing_edge() {
    let result = run(&table(&confounded(), 3000, 1));
    let pair = result.non_edges.iter().find(|pair| (pair.a.as_str(), pair.b.as_str()) == ("A", "E")).unwrap();
    assert_eq!((&pair.separator, pair.verdict), (&vec![name(2)], Absence::Independent));
}

#[test]
fn a_run_stopped_at_any_point_gives_a_legal_result_marked_incomplete() {
    /// The check from which to stop, the checks so far, and how many came before the pairs were scored.
    struct StopAfter(usize, AtomicUsize, AtomicUsize);
    impl Observer for StopAfter {
        fn progress(&self, stage: Stage, _: usize, _: usize) {
            if stage == Stage::Skeleton(2) {
                self.2.fetch_min(self.1.load(Relaxed), Relaxed);
            }
        }

        fn cancelled(&self) -> bool {
            self.1.fetch_add(1, Relaxed) >= self.0
        }
    }
    let stop_after = |checks: usize| Arc::new(StopAfter(checks, 0.into(), usize::MAX.into()));
    for data in
        [table(&confounded(), 3000, 1), table_of(columns(1000, curved).into_iter().map(Values::Continuous))]
    {
        let stopped =
            |observer: Arc<StopAfter>| bccd::progress::pool(None, observer).unwrap().install(|| run(&data));
        let whole = stop_after(usize::MAX);
        let Discovery { complete, edges, variables, .. } = stopped(whole.clone());
        assert!(complete);
        let (checks, paired) = (whole.1.load(Relaxed), whole.2.load(Relaxed) + variables.len());
        for after in (0..paired + 34).chain((1..20).map(|part| checks * part / 20)) {
            let result = stopped(stop_after(after));
            check_promises(&result);
            assert!(
                !result.complete && (after < paired || result.edges.len() >= edges.len()),
                "stopped after {after}"
            );
            assert!(after >= paired || result.non_edges.iter().all(|pair| pair.verdict == Absence::Unknown));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_result_keeps_its_promises(graph in causal_graphs(12, 0.22, 0.06), rows in 15..600usize) {
        for options in both_methods() {
            check_promises(&discover(&table(&graph, rows, 1), &options).unwrap());
        }
    }
}
