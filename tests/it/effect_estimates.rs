//! The estimates and their intervals, against models whose effects are known.

use bccd::data::{Column, Covariance, Data, Dataset, MISSING, Values};
use bccd::discover::Discovery;
use bccd::effect::{Effect, effect};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::results::ideal_result;
use crate::support::{Desk, dataset};

/// `z` confounds `x` and `y`, and `w` makes the edge from `x` to `y` visible.
const NAMES: [&str; 4] = ["w", "x", "y", "z"];
const RUNS: u64 = 1500;

fn result_for(data: &Data) -> Discovery {
    let mut result = ideal_result(&NAMES, &CausalGraph::dag(4, [(0, 1), (3, 1), (3, 2), (1, 2)]).unwrap());
    if let Data::Table(table) = data {
        result.variables = table.columns().iter().map(Column::variable).collect();
    }
    result
}

fn x_on_y(data: &Data) -> Effect {
    effect(&result_for(data), data, "x", "y").unwrap()
}

/// Rows of (x, y, z), each a number if its count of levels is 0. NaN is a missing cell.
fn table(levels: [usize; 3], rows: &[[f64; 3]]) -> Data {
    let column = |at: usize| {
        let cells = rows.iter().map(|row| row[at]);
        match levels[at] {
            0 => Values::Continuous(cells.collect()),
            count => Values::Discrete {
                levels: (0..count).map(|level| level.to_string()).collect(),
                codes: cells.map(|cell| if cell.is_nan() { MISSING } else { cell as u16 }).collect(),
            },
        }
    };
    let values = [
        Values::Continuous((0..rows.len()).map(|row| (row as f64).sin()).collect()),
        column(0),
        column(1),
        column(2),
    ];
    let columns = NAMES.into_iter().zip(values).map(|(name, values)| Column { name: name.into(), values });
    Data::Table(Dataset::new(columns.collect()).unwrap())
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

fn coin(random: &mut Random, p: f64) -> f64 {
    f64::from(random.random_bool(p))
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// The bounds are 3.5 standard errors from 95%.
fn assert_covers(truth: f64, data: impl Fn(&mut Random) -> Data) {
    let covers = |&seed: &u64| {
        let [low, high] = x_on_y(&data(&mut Random::seed_from_u64(seed))).interval.unwrap();
        (low..=high).contains(&truth)
    };
    let coverage = (0..RUNS).filter(covers).count() as f64 / RUNS as f64;
    println!("coverage {coverage:.3}");
    assert!((0.93..=0.97).contains(&coverage), "coverage {coverage}");
}

fn sampled(
    levels: [usize; 3],
    rows: usize,
    row: impl Fn(&mut Random) -> [f64; 3],
) -> impl Fn(&mut Random) -> Data {
    move |random| table(levels, &(0..rows).map(|_| row(random)).collect_vec())
}

fn linear_row(random: &mut Random) -> [f64; 3] {
    let z = normal(random);
    let x = z + normal(random);
    [1000.0 * x, 0.8 * x + 2.0 * z + normal(random), z]
}

#[test]
fn coverage_in_a_small_linear_table_on_its_own_scale() {
    assert_covers(0.0008, sampled([0, 0, 0], 30, linear_row));
}

#[test]
fn coverage_with_curved_confounding_and_uneven_noise() {
    assert_covers(
        -0.5,
        sampled([0, 0, 0], 500, |random| {
            let z = normal(random);
            let x = z + 0.4 * z * z + normal(random);
            [x, -0.5 * x + (1.5 * z).tanh() + 0.5 * z * z + (0.5 + x.abs()) * normal(random), z]
        }),
    );
}

#[test]
fn coverage_with_missing_cells() {
    let row = |random: &mut Random| {
        linear_row(random).map(|cell| if random.random_bool(0.15) { f64::NAN } else { cell })
    };
    assert_covers(0.0008, sampled([0, 0, 0], 200, row));
}

#[test]
fn coverage_in_a_discrete_table_whose_effect_differs_by_stratum() {
    assert_covers(
        (0.6 + 0.1 - 0.3) / 3.0,
        sampled([2, 2, 3], 300, |random| {
            let z = random.random_range(0..3);
            let x = coin(random, [0.15, 0.5, 0.8][z]);
            [x, coin(random, [0.1, 0.4, 0.9][z] + x * [0.6, 0.1, -0.3][z]), z as f64]
        }),
    );
}

#[test]
fn coverage_for_a_discrete_cause_whose_effect_varies_with_a_number() {
    assert_covers(
        1.0,
        sampled([2, 0, 0], 400, |random| {
            let z = normal(random);
            let x = coin(random, logistic(0.8 * z - 0.5));
            [x, x * (1.0 + 3.0 * z) + 2.0 * z + normal(random), z]
        }),
    );
}

#[test]
fn coverage_for_a_logistic_outcome() {
    let grid = (0..1000).map(|step| 4.0 * (f64::from(step) + 0.5) / 1000.0 - 2.0);
    let truth = grid.map(|z| logistic(1.0 + 1.5 * z) - logistic(1.5 * z)).sum::<f64>() / 1000.0;
    assert_covers(
        truth,
        sampled([2, 2, 0], 600, |random| {
            let z = random.random_range(-2.0..2.0);
            let x = coin(random, logistic(z));
            [x, coin(random, logistic(x + 1.5 * z)), z]
        }),
    );
}

#[test]
fn coverage_for_a_continuous_cause_of_a_discrete_outcome() {
    assert_covers(
        0.3,
        sampled([0, 2, 2], 300, |random| {
            let z = coin(random, 0.5);
            let x = (z + random.random::<f64>()) / 2.0;
            [x, coin(random, 0.1 + 0.3 * x + 0.4 * z), z]
        }),
    );
}

#[test]
fn coverage_from_a_covariance_matrix() {
    assert_covers(0.0008, |random| {
        let cells = (0..25).flat_map(|_| [vec![normal(random)], linear_row(random).into()].concat());
        let mut rows = DMatrix::from_row_iterator(25, 4, cells);
        rows.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
        let names = NAMES.map(String::from).into();
        Data::Covariance(Covariance::new(names, rows.transpose() * &rows / 24.0, 25).unwrap())
    });
}

#[test]
fn each_level_is_compared_with_the_first_where_both_occur() {
    // (x, y, z, how often). Level 2 of x never occurs with z = 1.
    let counts = [
        (0, 0, 0, 6),
        (0, 1, 0, 2),
        (1, 1, 0, 4),
        (2, 0, 0, 4),
        (2, 1, 0, 4),
        (0, 1, 1, 5),
        (1, 0, 1, 3),
        (1, 1, 1, 2),
    ];
    let rows =
        counts.iter().flat_map(|&(x, y, z, count)| vec![[x, y, z].map(f64::from); count]).collect_vec();
    let found = x_on_y(&table([3, 2, 2], &rows));
    let shown = found
        .contrasts
        .iter()
        .map(|c| format!("{:?} {:?} {:.4}", c.change.as_ref().unwrap(), c.level, c.estimate));
    // 20/30 × (1 − 2/8) + 10/30 × (2/5 − 1), and 4/8 − 2/8.
    assert_eq!(shown.collect_vec(), [r#"["0", "1"] Some("1") 0.3000"#, r#"["0", "2"] Some("1") 0.2500"#]);
    assert!(
        found
            .notes
            .texts()
            .iter()
            .any(|note| note.contains("from 0 to 2 is the effect in 20 of the 30 rows"))
    );
}

#[test]
fn a_cause_that_the_adjustment_set_determines_gets_no_estimate() {
    let rows =
        (0..40).map(|row| [f64::from(row % 2), f64::from(row).sqrt(), f64::from(row % 4)]).collect_vec();
    for levels in [[2, 0, 4], [0, 0, 4]] {
        let found = x_on_y(&table(levels, &rows));
        assert!(found.identified && found.estimate.is_none());
        assert!(found.to_string().contains("There is no estimate"));
    }
}

#[test]
fn the_command_reads_the_data_with_the_types_of_the_result() {
    // x has three values, which a reader left to itself would take for categories.
    let rows = (0..60)
        .map(|row| (f64::from(row % 3), f64::from(row).cos()))
        .map(|(x, z)| [x, 2.0 * x + z + 0.01 * (z * 99.0).sin(), z]);
    let (desk, rows) = (Desk::new(), rows.collect_vec());
    desk.write("result.json", result_for(&table([0, 0, 0], &rows)).to_json());
    desk.write("data.csv", format!("x,y,z\n{}\n", rows.iter().map(|row| row.iter().join(",")).join("\n")));
    let ask = |of, on| {
        let json =
            desk.run(&["effect", "result.json", "data.csv", "--of", of, "--on", on, "--format", "json"]);
        serde_json::from_str::<serde_json::Value>(&json).unwrap()
    };
    let found = ask("x", "y");
    assert!((found["estimate"].as_f64().unwrap() - 2.0).abs() < 0.01);
    assert_eq!((&found["identified"], &found["adjustment"]), (&true.into(), &vec!["z"].into()));
    assert_eq!(ask("y", "x")["estimate"], 0.0);
    assert_eq!(ask("z", "y")["identified"], false);

    let text = desk.run(&["effect", "result.json", "data.csv", "--of", "z", "--on", "x"]);
    assert!(text.contains("z o-> x: the circle at z") && text.contains("Randomise z"), "{text}");
    assert!(
        desk.refusal(&["effect", "result.json", "data.csv", "--of", "xx", "--on", "y"])
            .contains("did you mean \"x\"")
    );
    assert!(
        desk.refusal(&["effect", "result.json", "data.csv", "--of", "w", "--on", "y"])
            .contains("no column is named \"w\"")
    );
}

#[test]
fn columns_that_discovery_ignored_are_ignored_again() {
    let beach = std::fs::read_to_string(dataset("beach.csv")).unwrap();
    // A stray word among numbers is an error, unless the column is ignored.
    let extra =
        |row: usize| ["weight".into(), "heavy".into()].get(row).cloned().unwrap_or(format!("{row}.5"));
    let desk = Desk::new();
    desk.write(
        "data.csv",
        beach.lines().enumerate().map(|(row, line)| format!("{line},{}\n", extra(row))).join(""),
    );
    assert!(desk.refusal(&["discover", "data.csv"]).contains("heavy"));
    desk.run(&["discover", "data.csv", "--ignore", "weight", "-o", "result.json"]);
    let text = desk.run(&["effect", "result.json", "data.csv", "--of", "ice_cream", "--on", "litter"]);
    assert!(text.contains("Adjust for swimmers") && text.contains("P(litter = much)"), "{text}");
}
