//! Summaries of parts against the whole table in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bccd::data::counting::{Counter, DistinctRows};
use bccd::data::{Data, Dataset, RawCells, RawColumn, ReadOptions};
use bccd::discover::parts::{Encoding, Part, Remote};
use bccd::discover::{Options, discover};
use bccd::score::Multinomial;
use itertools::Itertools;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use crate::discover_mechanisms::{columns, curved};
use crate::linear;

#[test]
fn parts_give_the_result_of_the_whole() {
    let (straight, bent) = (linear::sample(&linear::confounded(), 2500, 1), columns(2500, curved));
    // How many of the columns are cut, and into how many categories.
    let cases = [
        (&straight, 0, 3),
        (&straight, 2, 3),
        (&straight, 6, 3),
        (&straight, 6, 2),
        (&bent, 0, 3),
        (&bent, 1, 3),
    ];
    for (numbers, cut, levels) in cases {
        let columns = |rows: std::ops::Range<usize>| {
            let column = |(v, numbers): (usize, &Vec<f64>)| {
                let cell = |&x: &f64| if v < cut { x.round().clamp(2.0 - f64::from(levels), 1.0) } else { x };
                RawColumn {
                    name: linear::name(v),
                    cells: RawCells::Numbers(numbers[rows.clone()].iter().map(cell).collect()),
                }
            };
            numbers.iter().enumerate().map(column).collect_vec()
        };
        let (spans, reading, options) =
            ([0..7, 7..7, 7..1300, 1300..2500], ReadOptions::default(), Options::default());
        let mut encoding = Encoding::infer(columns(0..300), &reading).unwrap();
        while encoding.settled().is_none() {
            let censuses = spans.clone().map(|span| encoding.census(columns(span)).unwrap());
            encoding = encoding.refined(&censuses.into_iter().reduce(|a, b| a.merge(&b)).unwrap()).unwrap();
        }
        let (parts, levels) = (spans.map(|span| encoding.encode(columns(span)).unwrap()), encoding.levels());
        let found = if !encoding.is_counted() {
            let scatters = parts.iter().map(|part| encoding.scatter(part));
            encoding.discover(scatters.reduce(|a, b| a.merge(&b)).unwrap(), &options)
        } else {
            let tallies = parts.map(|part| part.distinct_rows(&levels));
            let score = Multinomial::new(DistinctRows::merge(&tallies.each_ref()), options.discrete_score);
            encoding.discover_counted(Arc::new(score), &options)
        };
        let whole = Data::Table(Dataset::infer(columns(0..2500), &reading).unwrap());
        assert_eq!(found.unwrap(), discover(&whole, &options).unwrap(), "{cut}");
    }
}

#[test]
fn remote_counts_equal_counting_the_rows() {
    let (levels, mut random) =
        ([2, 3, 2, 4, 5, 17, 300, 1000, 2, 3, 2, 2, 4, 3], SplitMix64::seed_from_u64(1));
    let mut part = |rows: usize| {
        let column = |&levels: &usize| {
            (0..rows).map(|_| (random.random_range(0..9usize).pow(4) % levels) as i16).collect()
        };
        Part(levels.iter().map(column).collect())
    };
    let parts = [part(5000), part(1), part(300)];
    let (tallies, trips) = (parts.each_ref().map(|part| part.distinct_rows(&levels)), AtomicUsize::new(0));
    let fetch = |sets: Vec<Vec<usize>>| {
        trips.fetch_add(1, Relaxed);
        sets.iter()
            .map(|set| tallies.iter().map(|tally| tally.count(set)).reduce(|a, b| a.merge(&b)))
            .collect()
    };
    let remote = Remote::new(levels.to_vec(), 5301, fetch);
    let set =
        |at: usize| (0..levels.len()).sample(&mut random, 1 + at % 5).into_iter().sorted().collect_vec();
    let sets = (0..300).map(set).collect_vec();
    sets.par_iter().for_each(|set| {
        let rows = parts.iter().flat_map(|Part(columns)| {
            (0..columns[0].len()).map(|row| set.iter().map(|&v| columns[v][row]).collect_vec())
        });
        let found = remote.with_counts(set, |counts| {
            counts.iter().map(|&n| n as usize).filter(|&n| n > 0).sorted().collect_vec()
        });
        assert_eq!(found, rows.counts().into_values().sorted().collect_vec(), "{set:?}");
    });
    assert!(trips.into_inner() < sets.len() / 2);
}
