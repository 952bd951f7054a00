//! Datasets matched to a graph's variables: levels as numbers, rows grouped by their targets.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::axes;
use super::wild::wild_rows;
use crate::data::{Dataset, MISSING, Regimes, UnknownNames, Values, Variable};
use crate::experiment::Error;
use crate::experiment::notes::Note;
use crate::remedy::Notes;
use crate::score::mix;
use crate::stats::contingency::{Divergence, homogeneity};

/// The rows in which one set of variables was set, to whatever values.
pub(crate) struct Regime {
    pub targets: FixedBitSet,
    pub rows: usize,
    /// Each variable's levels, or nothing if it is continuous.
    codes: Vec<Vec<u16>>,
    /// Each variable's numbers, or nothing if it is discrete.
    numbers: Vec<Vec<f64>>,
}

impl Regime {
    pub fn codes(&self, v: usize) -> &[u16] {
        &self.codes[v]
    }

    /// A number, or the position of a level. NaN if the cell is missing.
    pub fn cell(&self, v: usize, row: usize) -> f64 {
        match self.codes[v].get(row) {
            Some(&MISSING) => f64::NAN,
            Some(&code) => code.into(),
            None => self.numbers[v][row],
        }
    }

    pub fn sets_all(&self, nodes: &[usize]) -> bool {
        nodes.iter().all(|&v| self.targets[v])
    }

    fn extend(&mut self, columns: &[Values], rows: &[usize]) {
        self.rows += rows.len();
        for (v, column) in columns.iter().enumerate() {
            match column {
                Values::Discrete { codes, .. } => self.codes[v].extend(rows.iter().map(|&row| codes[row])),
                Values::Continuous(numbers) => self.numbers[v].extend(rows.iter().map(|&row| numbers[row])),
            }
        }
    }

    /// Counts do not depend on the order of the rows, but sums of numbers and subsets of rows do.
    fn shuffle_by_content(&mut self) {
        let key = |row: usize| {
            (0..self.codes.len()).fold(0, |key, v| mix(key, (self.cell(v, row) + 0.0).to_bits()))
        };
        // Equal rows are numbered, so that they do not stay together.
        let keyed = (0..self.rows).map(|row| (key(row), row)).sorted_unstable().collect_vec();
        let spread = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|equal| equal.iter().zip(0..));
        let order = spread.map(|(&(key, row), nth)| (mix(key, nth), row)).sorted_unstable().collect_vec();
        for codes in self.codes.iter_mut().filter(|codes| !codes.is_empty()) {
            *codes = order.iter().map(|&(_, row)| codes[row]).collect();
        }
        for numbers in self.numbers.iter_mut().filter(|numbers| !numbers.is_empty()) {
            *numbers = order.iter().map(|&(_, row)| numbers[row]).collect();
        }
    }
}

/// Everything seen of one system.
pub(crate) struct Samples {
    /// Each variable's number of levels, which is 0 for a continuous one.
    pub sizes: Vec<usize>,
    /// Sorted by their targets, so that the order of the rows does not matter.
    pub regimes: Vec<Regime>,
    pub notes: Notes,
}

impl Samples {
    pub fn new(variables: &[Variable], given: &[Dataset]) -> Result<Self, Error> {
        given.first().ok_or(Error::NoTable)?;
        let mut notes = Notes::default();
        let mut regimes = BTreeMap::<FixedBitSet, Regime>::new();
        let mut missing = vec![0; variables.len()];
        for (at, dataset) in given.iter().enumerate() {
            dataset.check_independent()?;
            let is_twin = |other: &&Dataset| {
                other.columns() == dataset.columns() && other.regimes() == dataset.regimes()
            };
            if let Some(twin) = given[..at].iter().find(is_twin) {
                notes.push(Note::Repeated(dataset.name(), twin.name()));
                continue;
            }
            let names = dataset.names().chain(dataset.set_aside().iter().map(|column| column.name.as_str()));
            let places = dataset.places_of(variables)?;
            let unused =
                names.enumerate().filter(|own| !places.contains(&own.0)).map(|own| own.1).collect_vec();
            let note = if dataset.regimes().is_some() { Note::Unused } else { Note::UnusedWithoutRegimes };
            notes.extend((!unused.is_empty()).then(|| note(dataset.name(), &unused)));
            let parts = rows_by_targets(variables, dataset, &places)?;
            let mut columns: Vec<_> =
                variables.iter().map(|variable| dataset.values_of(variable)).try_collect()?;
            missing.iter_mut().zip(&columns).for_each(|(sum, column)| *sum += column.missing());
            for (v, column) in columns.iter_mut().enumerate() {
                let Values::Continuous(numbers) = column else { continue };
                let free = parts.iter().filter(|(targets, _)| !targets[v]);
                let wild = |rows: &[usize]| {
                    wild_rows(numbers, rows, &dataset.missing_codes(rows.iter().map(|&row| numbers[row])))
                };
                let wild = free.flat_map(|(_, rows)| wild(rows)).sorted().collect_vec();
                notes.extend(wild.first().map(|&row| Note::Wild {
                    table: dataset.name(),
                    column: &variables[v].name,
                    cells: wild.len(),
                    first: numbers[row],
                    line: dataset.line(row),
                }));
                wild.into_iter().for_each(|row| numbers[row] = f64::NAN);
            }
            for (targets, rows) in parts {
                let (codes, numbers) = (vec![Vec::new(); variables.len()], vec![Vec::new(); variables.len()]);
                regimes
                    .entry(targets.clone())
                    .or_insert(Regime { targets, rows: 0, codes, numbers })
                    .extend(&columns, &rows);
            }
        }
        let each = missing
            .iter()
            .zip(variables)
            .filter(|own| *own.0 > 0)
            .map(|(cells, own)| format!("{cells} of {}", own.name))
            .collect_vec();
        notes.extend((!each.is_empty()).then(|| Note::Missing(missing.iter().sum(), &each)));
        let mut regimes = regimes.into_values().collect_vec();
        regimes.par_iter_mut().for_each(Regime::shuffle_by_content);
        Ok(Self { sizes: axes::sizes(variables), regimes, notes })
    }

    /// All the rows as one table.
    pub fn to_dataset(&self, variables: &[Variable]) -> Dataset {
        let column = |(v, variable): (usize, &Variable)| {
            variable.column(
                self.regimes.iter().flat_map(|regime| (0..regime.rows).map(move |row| regime.cell(v, row))),
            )
        };
        let regimes = Regimes {
            targets: self.regimes.iter().map(|regime| regime.targets.ones().collect()).collect(),
            of_row: self.regimes.iter().zip(0..).flat_map(|(regime, at)| vec![at; regime.rows]).collect(),
        };
        Dataset::unchecked(variables.iter().enumerate().map(column).collect(), Some(regimes))
    }

    /// Whether some variable is continuous, so that mechanisms are equations rather than tables.
    pub fn has_numbers(&self) -> bool {
        self.sizes.contains(&0)
    }

    pub fn rows(&self) -> usize {
        self.regimes.iter().map(|regime| regime.rows).sum()
    }

    /// Whether both give each set of targets about the same share of their rows.
    pub fn has_plan_of(&self, other: &Self) -> bool {
        let pairs = self.regimes.iter().merge_join_by(&other.regimes, |a, b| a.targets.cmp(&b.targets));
        let counts = pairs
            .flat_map(|pair| <[_; 2]>::from(pair.left_and_right()).map(|r| r.map_or(0, |r| r.rows as u32)));
        let counts = counts.collect_vec();
        homogeneity(&counts, counts.len() / 2, 2, Divergence::G).is_none_or(|p| p > 0.001)
    }

    /// The regimes of both that have the same targets.
    pub fn shared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Regime, &'a Regime)> {
        let pairs = self.regimes.iter().merge_join_by(&other.regimes, |a, b| a.targets.cmp(&b.targets));
        pairs.filter_map(|pair| pair.both())
    }

    /// The regimes that set these variables, and leave those free.
    pub fn regimes_that(&self, set: &[usize], free: &[usize]) -> impl Iterator<Item = &Regime> {
        self.regimes.iter().filter(|regime| regime.sets_all(set) && free.iter().all(|&v| !regime.targets[v]))
    }

    pub fn observed_rows(&self) -> usize {
        self.regimes.iter().find(|regime| regime.targets.is_clear()).map_or(0, |regime| regime.rows)
    }
}

/// The dataset's rows under each of its sets of targets, which are now nodes. `places` are the variables' columns.
fn rows_by_targets(
    variables: &[Variable],
    dataset: &Dataset,
    places: &[usize],
) -> Result<Vec<(FixedBitSet, Vec<usize>)>, Error> {
    let nothing = FixedBitSet::with_capacity(variables.len());
    let Some(regimes) = dataset.regimes() else { return Ok(vec![(nothing, (0..dataset.rows()).collect())]) };
    let names = dataset.names().collect_vec();
    let node = (0..names.len()).map(|column| places.iter().position(|&at| at == column)).collect_vec();
    let strays = regimes.targets.iter().flatten().filter(|&&column| node[column].is_none());
    UnknownNames::check(strays.map(|&column| names[column]), variables)
        .map_err(|names| Error::StrayTarget(names).within(dataset.name(), None))?;
    let mut parts = vec![(nothing, Vec::new()); regimes.targets.len()];
    for ((set, _), columns) in parts.iter_mut().zip(&regimes.targets) {
        set.extend(columns.iter().filter_map(|&c| node[c]));
    }
    regimes.of_row.iter().enumerate().for_each(|(row, &regime)| parts[regime as usize].1.push(row));
    parts.retain(|part| !part.1.is_empty());
    Ok(parts)
}
