//! What an effect's answer says for one table: its estimates, its caveats, and when it gives none.

use bccd::data::Data;
use bccd::discover::{Discovery, Sample};
use bccd::effect::{Effect, Identifiability, Population, effect};
use bccd::graph::CausalGraph;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::effect_models::{
    CONFOUNDED, INSTRUMENT, NAMES, by_graph, coin, linear_row, normal, result_for, sampled, table,
};
use crate::results::ideal_result;

fn x_on_y(data: &Data) -> Effect {
    effect(&result_for(data), data, "x", "y").unwrap()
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
