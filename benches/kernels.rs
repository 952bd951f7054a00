//! Times the scores' kernels on one thread, each beside what the machine can do at best:
//! `cargo bench --bench kernels`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bccd::data::counting::Counter;
use bccd::data::{Column, Data, Dataset, RawCells, RawColumn, ReadOptions, Values};
use bccd::discover::parts::{Encoding, Part};
use bccd::discover::{Options, discover};
use bccd::score::{DiscreteScore, Gaussian, Multinomial, SetScore};
use itertools::Itertools;
use multiversion::multiversion;
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    ranks()?;
    scatter()?;
    determinants()?;
    counting()
}

fn ranks() -> Result<()> {
    for rows in [2_000, 100_000, 10_000_000] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let column = |v: usize| Column {
            name: format!("X{v}"),
            values: Values::Continuous((0..rows).map(|_| random.random()).collect()),
        };
        let data = Data::Table(Dataset::new((0..4).map(column).collect())?);
        // On four independent columns, the search itself takes next to no time.
        let ours = seconds(|| discover(&data, &Options { refine: false, ..Options::default() }));
        let keys = (0..rows).map(|_| random.random::<u64>()).collect_vec();
        let sort = seconds(|| black_box(keys.clone()).sort_unstable());
        let (ours, sort) = (ours / (4 * rows) as f64 * 1e9, sort / rows as f64 * 1e9);
        println!("ranks and scatter, {rows} x 4: {ours:.0} ns a cell; the standard sort alone: {sort:.0} ns");
    }
    Ok(())
}

fn scatter() -> Result<()> {
    let (rows, columns) = (2_000, 4_000);
    let column = |(v, cells): (usize, Vec<i16>)| RawColumn {
        name: format!("X{v:04}"),
        cells: RawCells::Numbers(cells.into_iter().map(f64::from).collect()),
    };
    let raw = || part(rows, columns, 4096).0.into_iter().enumerate().map(column).collect_vec();
    let mut encoding = Encoding::infer(raw(), &ReadOptions::default())?;
    while encoding.settled().is_none() {
        encoding = encoding.refined(&encoding.census(raw())?)?;
    }
    let part = encoding.encode(raw())?;
    let ours = (rows * columns * columns) as f64 / seconds(|| encoding.scatter(&part));
    let square = DMatrix::<f64>::from_fn(1024, 1024, |i, j| (i ^ j) as f64);
    let peak = 2.0 * 1024f64.powi(3) / seconds(|| &square * &square);
    println!("scatter, {rows} x {columns}: {:.0} GFLOP/s; a square product: {:.0}", ours / 1e9, peak / 1e9);
    Ok(())
}

fn determinants() -> Result<()> {
    let correlation = DMatrix::from_fn(16, 16, |i, j| if i == j { 1.0 } else { 0.1 });
    let score = Gaussian::new(correlation, &[1; 16], 200).ok_or("the matrix is square")?;
    for size in [3, 5, 8] {
        let set = (0..size).collect_vec();
        let ours = seconds(|| score.log_evidence(black_box(&set)));
        let block = DMatrix::<f64>::from_fn(size, size, |i, j| if i == j { 1.0 } else { 0.1 });
        let general =
            seconds(|| black_box(&block).clone().cholesky().map(|factor| factor.determinant().ln()));
        println!(
            "BGe of {size} variables: {:.0} ns; nalgebra's Cholesky: {:.0} ns",
            ours * 1e9,
            general * 1e9
        );
    }
    Ok(())
}

fn counting() -> Result<()> {
    let rows = 100_000;
    let distinct = part(rows, 40, 2).distinct_rows(&[2; 40]);
    let score = Multinomial::new(distinct.to_rows().ok_or("the rows are at hand")?, DiscreteScore::default());
    // Sets of up to 9 binary variables are counted with bit sets, and larger ones in a histogram.
    for size in [3, 5, 7, 9, 10] {
        let set = (0..size).collect_vec();
        println!(
            "qNML of {size} variables, {rows} rows: {:.1} µs",
            seconds(|| score.log_evidence(&set)) * 1e6
        );
    }
    let candidates = (8..40).collect_vec();
    let time = seconds(|| score.with_each(0, &[1, 2, 3], &candidates));
    let ours = (16 * candidates.len() * rows) as f64 / time;
    let words = vec![u64::MAX; 1024];
    let peak = 64.0 * words.len() as f64 / seconds(|| common_bits(black_box(&words), black_box(&words)));
    println!(
        "32 candidate parents at once: {:.0} Gbit/s; a bare loop in the cache: {:.0}",
        ours / 1e9,
        peak / 1e9
    );
    Ok(())
}

#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt",
    "x86_64+popcnt"
))]
fn common_bits(a: &[u64], b: &[u64]) -> u64 {
    a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum()
}

/// Independent columns of whole numbers below `bound`.
fn part(rows: usize, columns: usize, bound: i16) -> Part {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    Part((0..columns).map(|_| (0..rows).map(|_| random.random_range(0..bound)).collect()).collect())
}

/// The time of one call, from the first batch of calls that takes long enough to measure.
fn seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut calls = 1;
    loop {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        if start.elapsed() > Duration::from_millis(200) {
            return start.elapsed().as_secs_f64() / f64::from(calls);
        }
        calls *= 2;
    }
}
