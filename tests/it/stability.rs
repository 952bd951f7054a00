//! Resamples, and the tally of their edges.

use bccd::data::{Data, Values};
use bccd::discover::stability::{Resampler, Stability};
use bccd::graph::Mark::{Arrow, Circle, Tail};
use itertools::Itertools;

use crate::linear;

#[test]
fn a_resample_holds_the_distinct_rows_of_a_bootstrap_draw() {
    let column = |sign: f64| Values::Continuous((0..1000).map(|row| sign * f64::from(row)).collect());
    let Data::Table(table) = linear::table_of([column(1.0), column(-1.0)]) else { unreachable!() };
    let result = linear::run(&linear::table_of(
        linear::sample(&linear::confounded(), 50, 1).into_iter().map(Values::Continuous),
    ));
    let (resampler, mut times) = (Resampler::new(&table, &result).unwrap(), [0u32; 1000]);
    for index in 0..200 {
        let resample = resampler.resample(1, index);
        let [Values::Continuous(a), Values::Continuous(b)] = [0, 1].map(|v| &resample.columns()[v].values)
        else {
            unreachable!()
        };
        assert!(a.iter().map(|x| x.to_bits()).all_unique() && a.iter().zip(b).all(|(a, b)| *a == -b));
        a.iter().for_each(|&row| times[row as usize] += 1);
    }
    // Each row is drawn with probability 1 - 1/e: 126 times of 200, give or take 7.
    assert!(times.iter().all(|times| (95..158).contains(times)));
    assert!((f64::from(times.iter().sum::<u32>()) / 200_000.0 - 0.632).abs() < 0.005);
}

#[test]
fn the_tally_counts_edges_and_marks() {
    let mut result = linear::run(&linear::table(&linear::confounded(), 2000, 1));
    result.edges.truncate(1);
    let edge = |marks| (["y", "z"].map(String::from), marks);
    let resamples =
        [vec![edge([Tail, Arrow])], vec![], vec![edge([Circle, Arrow])], vec![edge([Tail, Arrow])]];
    let stability = Stability::tally(&result, &resamples);
    assert!(stability.to_string().contains("Notes\n  - A row"), "{stability}");
    let [found, never] = &stability.edges[..] else { panic!("two pairs") };
    assert_eq!((found.frequency, found.commonest, found.commonest_frequency), (0.75, [Tail, Arrow], 0.5));
    assert_eq!(
        (found.marks_a.tail, found.marks_a.circle, found.marks_b.arrow, found.all_rows),
        (0.5, 0.25, 0.75, None)
    );
    assert_eq!(
        (never.frequency, never.all_rows),
        (0.0, Some([result.edges[0].mark_a, result.edges[0].mark_b]))
    );
}
