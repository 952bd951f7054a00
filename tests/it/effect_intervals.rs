//! How often an effect's interval holds the truth.

use bccd::data::{Covariance, Data};
use bccd::effect::Population;
use itertools::Itertools;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::effect_models::{
    CONFOUNDED, FRONT_DOOR, INSTRUMENT, NAMES, by_graph, coin, linear_row, logistic, normal, sampled, table,
};

const RUNS: u64 = 1500;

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
