//! How often each edge and mark recurs when discovery is repeated on bootstrap resamples.
//!
//! A resample draws n of the n rows with replacement, and then keeps each drawn row *once*. A score takes
//! every row for a new observation, so with the repeats left in, chance dependences would count about twice
//! and turn into edges. What is kept, 63% of the rows, is a true sample from the same population.
//!
//! Rows that depend on each other are drawn together: as whole groups or, of a few long series, as blocks of time.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{Column, Data, DataError, Dataset, Panel, SetAside};
use crate::discover::{DiscoverError, Discovery, MarkProbabilities, Options, Reasons, run_on_data};
use crate::graph::Mark;
use crate::score::mix;

/// Fewer series than this are cut into blocks of time.
const FEWEST_UNITS: usize = 15;

/// One resample's edges: two names in sorted order, and the marks at each.
pub type Edges = Vec<([String; 2], [Mark; 2])>;

/// A table to draw resamples from. It can be serialised, to draw them on other machines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resampler {
    /// With columns and rows sorted, so that their order in the table cannot matter.
    columns: Vec<Column>,
    rows: usize,
    set_aside: Vec<SetAside>,
    panel: Option<Panel>,
    /// Those that all rows called for.
    lags: Option<usize>,
}

impl Resampler {
    /// Copies a table of observed rows. Every resample has its column types, and the lags of its `result`.
    pub fn new(table: &Dataset, result: &Discovery) -> Result<Self, DataError> {
        table.check_observed()?;
        let columns = table.columns().iter().sorted_by_key(|column| &column.name).collect_vec();
        let cells = |row: usize| columns.iter().map(move |column| column.values.sort_key(row));
        let mut order = (0..table.rows()).collect_vec();
        if table.panel().is_none() {
            order.par_sort_unstable_by(|&a, &b| cells(a).cmp(cells(b)));
        }
        Ok(Self {
            columns: columns.par_iter().map(|column| column.select(&order)).collect(),
            rows: table.rows(),
            set_aside: table.set_aside().to_vec(),
            panel: table.panel().cloned(),
            lags: result.reading.lags,
        })
    }

    /// The runs of rows that are drawn as one.
    fn units(&self) -> Vec<Range<usize>> {
        let Some(panel) = &self.panel else { return (0..self.rows).map(|row| row..row + 1).collect() };
        let groups = panel.groups();
        let Some(lags) = self.lags.filter(|_| groups.len() < FEWEST_UNITS) else { return groups };
        // A block that follows a gap loses the rows that have no past.
        let length = (self.rows / (2 * FEWEST_UNITS)).max(5 * (lags + 1));
        let blocks = |rows: Range<usize>| {
            rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length))
        };
        groups.into_iter().flat_map(blocks).collect()
    }

    /// The resample with this number. A column that is constant in it is set aside.
    pub fn resample(&self, seed: u64, index: u64) -> Dataset {
        let (mut random, units) = (Xoshiro256PlusPlus::seed_from_u64(mix(seed, index)), self.units());
        let mut is_drawn = vec![false; units.len()];
        (0..units.len()).for_each(|_| is_drawn[random.random_range(0..units.len())] = true);
        let rows =
            units.into_iter().zip(is_drawn).filter(|unit| unit.1).flat_map(|unit| unit.0).collect_vec();
        Dataset::of_varying(self.columns.iter().map(|column| column.select(&rows)), self.set_aside.clone())
            .with_panel(self.panel.as_ref().map(|panel| panel.select(&rows)))
            .with_lags(self.lags)
    }

    /// The edges of that resample, which depend on nothing but the table, the options and `index`.
    pub fn discover(&self, index: u64, options: &Options) -> Result<Edges, DiscoverError> {
        let data = Data::Table(self.resample(options.seed, index));
        let options = Options { seed: mix(index, options.seed), ..options.clone() };
        match run_on_data(&data, &options, Reasons::WithoutRivals) {
            Err(DiscoverError::TooFewVariables(_)) => Ok(Vec::new()),
            found => Ok(edges(&found?)),
        }
    }
}

fn edges(result: &Discovery) -> Edges {
    let current = result.edges.iter().filter(|edge| result.is_current(&edge.a, &edge.b));
    current.map(|edge| ([edge.a.clone(), edge.b.clone()], [edge.mark_a, edge.mark_b])).collect()
}

/// How often each edge and mark recurs. It prints as text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-stability/1")]
pub struct Stability {
    /// The variables, sorted.
    pub names: Vec<String>,
    /// The rows of the whole table.
    pub rows: usize,
    /// The number of resamples.
    pub resamples: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// Each pair that has an edge in a resample or in the whole table, the most frequent first.
    pub edges: Vec<Recurrence>,
}

crate::json::stored!(Stability, "bccd-stability/1");

/// How often one pair has an edge. Every number is a share of all resamples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recurrence {
    /// The end whose name sorts first.
    pub a: String,
    /// The other end.
    pub b: String,
    /// How often the two are adjacent.
    pub frequency: f64,
    /// How often each mark stands at `a`; they sum to `frequency`.
    pub marks_a: MarkProbabilities,
    /// The same at `b`.
    pub marks_b: MarkProbabilities,
    /// The commonest pair of marks; of equally common ones, that which claims least.
    pub commonest: [Mark; 2],
    /// How often the edge has just those marks.
    pub commonest_frequency: f64,
    /// The marks that the whole table gives, if it gives an edge.
    pub all_rows: Option<[Mark; 2]>,
}

impl Stability {
    /// Tallies the resamples of the table that gave `result`, in any order.
    pub fn tally(result: &Discovery, resamples: &[Edges]) -> Self {
        let whole: BTreeMap<_, _> = edges(result).into_iter().collect();
        let mut found: BTreeMap<_, Vec<[Mark; 2]>> = whole.keys().map(|pair| (pair, Vec::new())).collect();
        resamples.iter().flatten().for_each(|(pair, marks)| found.entry(pair).or_default().push(*marks));
        let share = |count: usize| count as f64 / resamples.len().max(1) as f64;
        let recurrence = |(pair, seen): (&[String; 2], Vec<[Mark; 2]>)| {
            let at = |end: usize| {
                let of = |mark: Mark| share(seen.iter().filter(|marks| marks[end] == mark).count());
                MarkProbabilities { tail: of(Mark::Tail), arrow: of(Mark::Arrow), circle: of(Mark::Circle) }
            };
            let circles = |marks: &[Mark; 2]| marks.iter().filter(|&&mark| mark == Mark::Circle).count();
            let commonest =
                seen.iter().counts().into_iter().max_by_key(|&(marks, n)| (n, circles(marks), marks));
            let (&commonest, times) = commonest.unwrap_or_else(|| (&whole[pair], 0));
            Recurrence {
                a: pair[0].clone(),
                b: pair[1].clone(),
                frequency: share(seen.len()),
                marks_a: at(0),
                marks_b: at(1),
                commonest,
                commonest_frequency: share(times),
                all_rows: whole.get(pair).copied(),
            }
        };
        Self {
            names: result.names(),
            rows: result.rows,
            resamples: resamples.len(),
            seed: result.method.seed,
            edges: found
                .into_iter()
                .map(recurrence)
                .sorted_by(|x, y| y.frequency.total_cmp(&x.frequency))
                .collect(),
        }
    }
}
