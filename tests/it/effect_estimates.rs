//! The estimates and their intervals, against models whose effects are known.

use bccd::data::{Column, Covariance, Data, Dataset, MISSING, Values};
use bccd::discover::{Discovery, Sample};
use bccd::effect::{Effect, Identifiability, Inquiry, Population, Question, effect};
use bccd::formats::GraphFile;
use bccd::graph::CausalGraph;
use itertools::Itertools;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::results::ideal_result;

/// `z` confounds `x` and `y`, and `w` makes the edge from `x` to `y` visible.
const NAMES: [&str; 4] = ["w", "x", "y", "z"];
const RUNS: u64 = 1500;

pub fn result_for(data: &Data) -> Discovery {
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
pub fn table(levels: [usize; 3], rows: &[[f64; 3]]) -> Data {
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

pub fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

fn coin(random: &mut Random, p: f64) -> f64 {
    f64::from(random.random_bool(p))
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn by_graph(graph: &str, data: &Data, among: Population) -> Effect {
    let premises = GraphFile::parse(graph).unwrap().premises().unwrap();
    Inquiry::new(premises, Question { among, ..Question::new("x", "y") }).unwrap().answer(data).unwrap()
}

const CONFOUNDED: &str = "dag { z -> x -> y  z -> y }";
const INSTRUMENT: &str = "dag { z -> x -> y  x <-> y }";
const FRONT_DOOR: &str = "dag { x -> z -> y  x <-> y }";

/// The bounds are 3.5 standard errors from 95%.
fn assert_interval_covers(truth: f64, interval: impl Fn(&mut Random) -> [f64; 2]) {
    let covers = |&seed: &u64| {
        let [low, high] = interval(&mut Random::seed_from_u64(seed));
        (low..=high).contains(&truth)
    };
    let coverage = (0..RUNS).filter(covers).count() as f64 / RUNS as f64;
    println!("coverage {coverage:.3}");
    assert!((0.93..=0.97).contains(&coverage), "coverage {coverage}");
}

fn assert_covers_by(graph: &str, truth: f64, data: impl Fn(&mut Random) -> Data) {
    assert_interval_covers(truth, |random| {
        by_graph(graph, &data(random), Population::Everyone).interval.unwrap()
    });
}

fn assert_covers(truth: f64, data: impl Fn(&mut Random) -> Data) {
    assert_covers_by(CONFOUNDED, truth, data);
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
fn coverage_on_the_treated() {
    let grid = (0..1000).map(|step| 4.0 * (f64::from(step) + 0.5) / 1000.0 - 2.0);
    let chance = |z: f64| logistic(z - 1.0);
    let truth = grid.clone().map(|z| chance(z) * (1.0 + z)).sum::<f64>() / grid.map(chance).sum::<f64>();
    let data = sampled([2, 0, 0], 600, |random| {
        let z = random.random_range(-2.0..2.0);
        let x = coin(random, chance(z));
        [x, x * (1.0 + z) + z * z + normal(random), z]
    });
    assert_interval_covers(truth, |random| {
        by_graph(CONFOUNDED, &data(random), Population::Treated(None)).interval.unwrap()
    });
}

#[test]
fn coverage_where_only_the_model_of_the_cause_is_right() {
    let data = sampled([2, 0, 0], 600, |random| {
        let z = random.random_range(-2.0..2.0);
        let x = coin(random, logistic(z));
        [x, x + 2.0 * (9.0 * z).sin() + 3.0 * f64::from(z > 1.0) + normal(random), z]
    });
    assert_covers(1.0, data);
}

#[test]
fn coverage_where_only_the_model_of_the_outcome_is_right() {
    let data = sampled([2, 0, 0], 600, |random| {
        let z: f64 = random.random_range(-2.0..2.0);
        let x = coin(random, logistic(1.5 * (9.0 * z).sin() + f64::from(z > 1.0)));
        [x, x + z * z + z + normal(random), z]
    });
    assert_covers(1.0, data);
}

#[test]
fn coverage_by_an_instrument() {
    let data = sampled([2, 0, 2], 500, |random| {
        let (z, hidden) = (coin(random, 0.5), normal(random));
        let x = coin(random, logistic(2.5 * z + hidden - 1.0));
        [x, 0.7 * x + 2.0 * hidden + normal(random), z]
    });
    assert_covers_by(INSTRUMENT, 0.7, data);
}

#[test]
fn coverage_through_the_front_door_of_numbers() {
    let data = sampled([0, 0, 0], 500, |random| {
        let hidden = normal(random);
        let x = hidden + normal(random);
        let z = 0.8 * x + normal(random);
        [x, 0.5 * z + 2.0 * hidden + normal(random), z]
    });
    assert_covers_by(FRONT_DOOR, 0.4, data);
}

#[test]
fn coverage_through_the_front_door_of_categories() {
    // The mediator acts only where the hidden cause is present, as it is in 40% of the rows.
    let data = sampled([2, 2, 2], 800, |random| {
        let hidden = coin(random, 0.4);
        let x = coin(random, 0.1 + 0.6 * hidden);
        let z = coin(random, 0.2 + 0.5 * x);
        [x, coin(random, 0.1 + hidden * (0.2 + 0.6 * z)), z]
    });
    assert_covers_by(FRONT_DOOR, 0.5 * 0.4 * 0.6, data);
}

#[test]
fn coverage_of_the_dose_response_curve() {
    let data = sampled([0, 0, 0], 500, |random| {
        let z = normal(random);
        let x = z + normal(random);
        [x, x.tanh() + 0.5 * x * z + z * z + normal(random), z]
    });
    assert_interval_covers(0.0, |random| {
        let curve = by_graph(CONFOUNDED, &data(random), Population::Everyone).dose_response.unwrap();
        let point = curve.points[random.random_range(0..curve.points.len())];
        point.interval.map(|end| end - point.dose.tanh() - 1.0)
    });
}

#[test]
fn coverage_of_the_dose_response_curve_of_a_chance() {
    let data = sampled([0, 2, 2], 600, |random| {
        let z = coin(random, 0.5);
        let x = z + normal(random);
        [x, coin(random, logistic(1.5 * x + 2.0 * z - 3.0)), z]
    });
    assert_interval_covers(0.0, |random| {
        let curve = by_graph(CONFOUNDED, &data(random), Population::Everyone).dose_response.unwrap();
        let point = curve.points[random.random_range(0..curve.points.len())];
        point
            .interval
            .map(|end| end - logistic(1.5 * point.dose - 3.0).midpoint(logistic(1.5 * point.dose - 1.0)))
    });
}

#[test]
fn coverage_with_a_confounder_that_acts_by_its_logarithm() {
    assert_covers(
        1.0,
        sampled([0, 0, 0], 500, |random| {
            let logarithm = 2.0 * normal(random);
            let x = logarithm + normal(random);
            [x, x + 2.0 * logarithm + normal(random), logarithm.exp()]
        }),
    );
}

/// For the cases in which an interval can only err on the safe side.
fn assert_covers_at_least(truth: f64, data: impl Fn(&mut Random) -> Data) {
    let interval =
        |seed| by_graph(CONFOUNDED, &data(&mut Random::seed_from_u64(seed)), Population::Everyone).interval;
    let misses = (0..400).filter_map(interval).filter(|&[low, high]| !(low..=high).contains(&truth)).count();
    assert!(misses <= 32, "{misses} misses in 400");
}

#[test]
fn a_small_arm_gives_no_false_certainty() {
    for (treated, is_event) in [(2, false), (20, true)] {
        assert_covers_at_least(0.0, |random| {
            let outcome = |random: &mut Random| if is_event { coin(random, 0.06) } else { normal(random) };
            let rows = (0..500).map(|row| [f64::from(row < treated), outcome(random), normal(random)]);
            table([2, 2 * usize::from(is_event), 0], &rows.collect_vec())
        });
    }
}

#[test]
fn a_cause_that_a_threshold_decides_is_compared_only_near_it() {
    let data = sampled([2, 0, 0], 500, |random| {
        let z = normal(random);
        [f64::from(z > 0.0), f64::from(z > 0.0) + (3.0 * z).sin() + normal(random), z]
    });
    assert_covers_at_least(1.0, &data);
    let found = by_graph(CONFOUNDED, &data(&mut Random::seed_from_u64(1)), Population::Everyone);
    assert!(found.contrasts.iter().all(|contrast| contrast.overlap.as_ref().unwrap().rows < 150), "{found}");
}

#[test]
fn a_number_that_labels_sites_is_held_fixed_as_a_label() {
    assert_covers_at_least(
        1.0,
        sampled([0, 0, 0], 800, |random| {
            let site = f64::from(random.random_range(0..40));
            let x = (site * site).sin() + normal(random);
            [x, x + 3.0 * (site * site).sin() + normal(random), site]
        }),
    );
    let treated = sampled([2, 0, 0], 2000, |random| {
        let site = f64::from(random.random_range(0..60));
        let x = coin(random, logistic(3.0 * (site * site).sin()));
        [x, x + 3.0 * (site * site).sin() + normal(random), site]
    });
    let [low, high] =
        by_graph(CONFOUNDED, &treated(&mut Random::seed_from_u64(1)), Population::Everyone).interval.unwrap();
    assert!(0.7 < low && low < 1.0 && 1.0 < high && high < 1.3, "{low} to {high}");
}

#[test]
fn a_weak_instrument_gives_no_estimate() {
    let data = sampled([0, 0, 0], 300, |random| [normal(random), normal(random), normal(random)]);
    let found = by_graph(INSTRUMENT, &data(&mut Random::seed_from_u64(1)), Population::Everyone);
    assert!(found.estimate.is_none() && found.to_string().contains("moves x too little"));
}

#[test]
fn a_hidden_cause_of_the_stated_strength_explains_the_effect_away() {
    // The hidden cause explains 30% of the variance of x, and 30% of what x leaves of y. There is no effect.
    let of_outcome = (0.3_f64 / 0.7 / 0.7).sqrt();
    let data = sampled([0, 0, 0], 100_000, |random| {
        let hidden = normal(random);
        [
            0.3_f64.sqrt() * hidden + 0.7_f64.sqrt() * normal(random),
            of_outcome * hidden + normal(random),
            normal(random),
        ]
    });
    let found = by_graph("dag { x -> y }", &data(&mut Random::seed_from_u64(1)), Population::Everyone);
    assert!((found.sensitivity.unwrap().to_zero - 0.3).abs() < 0.01, "{found}");
}

#[test]
fn poor_overlap_is_in_the_headline_with_whom_the_estimate_is_about() {
    // Above z = 0 nobody is treated, and there the effect would be -5.
    let data = sampled([2, 0, 0], 4000, |random| {
        let z = random.random_range(-1.0..1.0);
        let x = if z < 0.0 { coin(random, 0.5) } else { 0.0 };
        [x, x * if z < 0.0 { 1.0 } else { -5.0 } + z + normal(random), z]
    })(&mut Random::seed_from_u64(1));
    let found = by_graph(CONFOUNDED, &data, Population::Everyone);
    let part = found.contrasts[0].overlap.clone().unwrap();
    assert!((1900..2700).contains(&part.rows) && (found.estimate.unwrap() - 1.0).abs() < 0.4, "{found}");
    let text = found.to_string();
    assert!(
        text.lines().next().unwrap().contains("Overlap is poor")
            && text.contains("z lies mostly between -0.9"),
        "{text}"
    );
    assert!(by_graph(CONFOUNDED, &data, Population::Treated(None)).contrasts[0].overlap.is_none());
}

#[test]
fn graphs_that_deny_the_effect_widen_the_interval_unless_they_are_a_handful() {
    let data = sampled([0, 0, 0], 2000, linear_row)(&mut Random::seed_from_u64(1));
    let interval = |reversed: usize| {
        let sample = |arrow| Sample { directed: vec![(0, 1), (3, 1), (3, 2), arrow], ..Sample::default() };
        let samples = (0..100).map(|at| sample(if at < reversed { (2, 1) } else { (1, 2) })).collect();
        effect(&Discovery { samples, ..result_for(&data) }, &data, "x", "y").unwrap().interval.unwrap()
    };
    let [sure, by_a_handful, doubted] = [0, 4, 5].map(interval);
    assert!(
        sure[0] > 0.0 && by_a_handful == sure && doubted[0] == 0.0 && doubted[1] > 0.0008,
        "{sure:?} {doubted:?}"
    );
}

#[test]
fn an_open_edge_lists_each_reading_with_its_share() {
    let data = sampled([0, 0, 0], 2000, linear_row)(&mut Random::seed_from_u64(1));
    let graphs = [
        (5, vec![(3, 1), (3, 2), (1, 2)]),
        (3, vec![(1, 3), (3, 2), (1, 2)]),
        (2, vec![(2, 3), (3, 1), (2, 1)]),
    ];
    let mut result = ideal_result(&NAMES, &CausalGraph::dag(4, graphs[0].1.clone()).unwrap());
    let copies = |(count, directed)| vec![Sample { directed, ..Sample::default() }; count];
    result.samples = graphs.into_iter().flat_map(copies).collect();
    let found = effect(&result, &data, "x", "y").unwrap();
    assert!(found.verdict == Identifiability::NotIdentified && found.interval.is_none());
    // With z held fixed the slope is 0.8; without, z adds 2 cov(x, z) / var(x) = 1.
    for (possible, (truth, share)) in found.possible.iter().zip_eq([(0.0008, 0.5), (0.0018, 0.3), (0.0, 0.2)])
    {
        assert!(
            (possible.contrast.estimate - truth).abs() < 1e-4 && possible.share == Some(share),
            "{found}"
        );
    }
    assert!(found.possible[0].assumes.contains("once z is held fixed"));
}

#[test]
fn the_order_of_the_rows_changes_no_digit() {
    let random = &mut Random::seed_from_u64(1);
    let mut rows =
        (0..300).map(|_| linear_row(random)).map(|[x, y, z]| [f64::from(x > 0.0), y, z]).collect_vec();
    let before = by_graph(CONFOUNDED, &table([2, 0, 0], &rows), Population::Everyone);
    rows.reverse();
    assert_eq!(before, by_graph(CONFOUNDED, &table([2, 0, 0], &rows), Population::Everyone));
}
