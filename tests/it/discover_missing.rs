//! Discovery with missing cells.

use bccd::data::{MISSING, Values};
use bccd::discover::Absence;
use bccd::graph::CausalGraph;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::discovery::check_promises;
use crate::linear::{confounded, edges, run, sample, table_of, true_pag};

fn cut(column: &[f64]) -> Values {
    let codes = column.iter().map(|&x| if x.is_nan() { MISSING } else { u16::from(x > 0.0) });
    Values::Discrete { levels: vec!["low".into(), "high".into()], codes: codes.collect() }
}

fn punch(columns: &mut [Vec<f64>], share: f64) {
    let mut random = SplitMix64::seed_from_u64(1);
    columns.iter_mut().flatten().filter(|_| random.random_bool(share)).for_each(|x| *x = f64::NAN);
}

#[test]
fn the_graph_is_found_though_few_rows_are_complete() {
    let mut columns = sample(&confounded(), 4000, 1);
    punch(&mut columns, 0.3);
    for discrete in [&[][..], &[0, 5]] {
        let typed = columns
            .iter()
            .zip(0..)
            .map(|(c, v)| if discrete.contains(&v) { cut(c) } else { Values::Continuous(c.clone()) });
        let result = run(&table_of(typed));
        check_promises(&result);
        assert_eq!(result.graph().unwrap(), true_pag(&confounded()));
        assert!(result.assumptions.iter().any(|assumption| assumption.contains("missing at random")));
    }
}

#[test]
fn a_discrete_chain_gains_no_shortcut_where_its_middle_is_missing() {
    let mut random = SplitMix64::seed_from_u64(2);
    let mut columns = vec![vec![1.0; 5000]];
    for keep in [0.5, 0.85, 0.85] {
        columns.push(
            columns[columns.len() - 1]
                .iter()
                .map(|&x: &f64| if random.random_bool(keep) { x } else { -x })
                .collect(),
        );
    }
    punch(&mut columns, 0.25);
    assert_eq!(edges(&run(&table_of(columns[1..].iter().map(|column| cut(column))))), ["A o-o B", "B o-o C"]);
}

#[test]
fn missingness_that_depends_on_other_columns_makes_no_edge() {
    // Among the complete rows, A and B are dependent: those with a high common effect are gone.
    let mut columns = sample(&CausalGraph::dag(4, [(0, 2), (1, 2), (2, 3)]).unwrap(), 5000, 3);
    for row in (0..5000).filter(|&row| columns[2][row] > 0.4).collect_vec() {
        columns[0][row] = f64::NAN;
    }
    assert_eq!(
        edges(&run(&table_of(columns.into_iter().map(Values::Continuous)))),
        ["A o-> C", "B o-> C", "C --> D"]
    );
}

#[test]
fn a_pair_seldom_observed_together_is_not_called_independent() {
    let mut columns = sample(&CausalGraph::dag(4, [(2, 3)]).unwrap(), 2000, 1);
    columns[0][..990].fill(f64::NAN);
    columns[1][1010..].fill(f64::NAN);
    let result = run(&table_of(columns.into_iter().map(Values::Continuous)));
    let verdict =
        |a: &str, b: &str| result.non_edges.iter().find(|pair| pair.a == a && pair.b == b).unwrap().verdict;
    assert_ne!(verdict("A", "B"), Absence::Independent);
    assert_eq!(verdict("A", "C"), Absence::Independent);
}
