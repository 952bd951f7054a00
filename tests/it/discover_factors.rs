//! Discovery of a hidden cause of many variables.

use bccd::data::{Data, Knowledge, MISSING, Values};
use bccd::discover::{Options, discover};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::discovery::check_promises;
use crate::linear::{run, sample, table, table_of, true_pag};

/// Node 9 is hidden, and causes 0 to 6. Also, 7 causes 0, and 1 causes 8.
fn factor() -> CausalGraph {
    CausalGraph::dag(10, (0..7).map(|v| (9, v)).chain([(7, 0), (1, 8)])).unwrap()
}

fn observed() -> CausalGraph {
    factor().project(&(0..9).collect_vec()).unwrap()
}

fn continuous() -> Data {
    table_of(sample(&factor(), 3000, 1).into_iter().take(9).map(Values::Continuous))
}

/// Three levels each. A variable mostly copies one of its parents.
fn discrete_columns() -> Vec<Vec<u16>> {
    let (graph, mut random) = (factor(), SplitMix64::seed_from_u64(1));
    let mut columns = vec![Vec::new(); 10];
    for &v in graph.topological_order() {
        let cell = |row: usize| match graph.parents(v) {
            parents if parents.is_empty() || random.random_bool(0.35) => random.random_range(0..3),
            parents => columns[parents[random.random_range(0..parents.len())]][row],
        };
        columns[v] = (0..4000).map(cell).collect_vec();
    }
    columns.truncate(9);
    columns
}

fn discrete(columns: Vec<Vec<u16>>) -> Data {
    table_of(
        columns
            .into_iter()
            .map(|codes| Values::Discrete { levels: ["a", "b", "c"].map(String::from).into(), codes }),
    )
}

#[test]
fn its_effects_form_a_clique_and_a_note_names_them() {
    let mut gappy = discrete_columns();
    (0..9).for_each(|v| gappy[v].iter_mut().skip(v).step_by(23).for_each(|cell| *cell = MISSING));
    for data in [continuous(), discrete(discrete_columns()), discrete(gappy)] {
        let result = run(&data);
        check_promises(&result);
        assert_eq!(result.graph().unwrap(), true_pag(&observed()));
        assert!(
            result.notes.texts().iter().any(|note| note.contains("One hidden variable")),
            "{:?}",
            result.notes
        );
    }
}

#[test]
fn an_observed_common_cause_needs_none() {
    let result = run(&table(&factor(), 3000, 1));
    assert_eq!((result.graph().unwrap(), result.notes), (true_pag(&factor()), Default::default()));
}

#[test]
fn the_order_of_the_rows_changes_no_draw() {
    let reversed = discrete_columns().into_iter().map(|column| column.into_iter().rev().collect()).collect();
    assert!(run(&discrete(discrete_columns())) == run(&discrete(reversed)));
}

#[test]
fn knowledge_holds_on_the_paths_through_it() {
    let knowledge = Knowledge::default().forbid_direct("C", "D").does_not_cause("E", "F");
    let result = discover(&continuous(), &Options { knowledge, ..Options::default() }).unwrap();
    assert_eq!(result.pag().unwrap(), observed().to_mag().to_pag());
    for graph in result.sampled_graphs().unwrap() {
        assert!(!graph.children(2).contains(&3) && !graph.ancestors([5])[4]);
    }
}

#[test]
fn one_that_is_too_wide_to_draw_is_reported() {
    let graph = CausalGraph::dag(71, (0..70).map(|v| (70, v))).unwrap();
    let result = run(&table_of(sample(&graph, 300, 1).into_iter().take(70).map(Values::Continuous)));
    assert!(
        result.notes.texts().iter().any(|note| note.contains("affect 70 variables")),
        "{:?}",
        result.notes
    );
}
