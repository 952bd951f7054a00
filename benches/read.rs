//! Times reading, typing and screening tables: `cargo bench --bench read [-- FILE...]`.
//!
//! Without files it times generated ones. `RAYON_NUM_THREADS` sets the number of threads.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use bccd::data::{ReadOptions, read};
use cpu_time::ProcessTime;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const SHAPES: [(&str, usize, usize); 7] = [
    ("numbers", 2_000, 50),
    ("categories", 5_000, 34),
    ("categories", 100_000, 66),
    ("numbers", 2_000, 1_000),
    ("numbers", 2_000, 5_000),
    ("numbers", 1_000_000, 5),
    ("numbers", 10_000_000, 5),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect_vec();
    if !files.is_empty() {
        return files.iter().try_for_each(|file| report(file, Path::new(file)));
    }
    let file = tempfile::NamedTempFile::new()?;
    for (kind, rows, columns) in SHAPES {
        std::fs::write(&file, table(kind, rows, columns)?)?;
        report(&format!("{rows} x {columns} {kind}"), file.path())?;
    }
    Ok(())
}

/// A table in which each column depends on the one before it.
fn table(kind: &str, rows: usize, columns: usize) -> Result<String, std::fmt::Error> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = (1..=columns).map(|column| format!("X{column}")).join(",");
    for _ in 0..rows {
        let mut value = 0.0;
        for column in 0..columns {
            value = 0.6 * value + random.sample::<f64, _>(StandardNormal);
            text.push(if column == 0 { '\n' } else { ',' });
            match kind {
                "numbers" => write!(text, "{value:.6}")?,
                _ => write!(text, "s{}", u8::from(value > -0.5) + u8::from(value > 0.5))?,
            }
        }
    }
    Ok(text)
}

/// Prints the least processor time and wall time in a second's worth of runs, and at least two.
fn report(name: &str, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let (began, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < 2 || began.elapsed() < Duration::from_secs(1) {
        let (processor, wall) = (ProcessTime::now(), Instant::now());
        // On a thread of the pool, as in the command.
        std::hint::black_box(rayon::scope(|_| read(path, &ReadOptions::default()))?);
        runs.push([processor.elapsed(), wall.elapsed()]);
    }
    let [processor, wall] = [0, 1].map(|clock| runs.iter().map(|run| run[clock]).min().unwrap_or_default());
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    println!("{name:<28} {megabytes:>7.1} MB {processor:>10.1?} processor {wall:>10.1?} wall");
    Ok(())
}
