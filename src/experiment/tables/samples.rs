//! Datasets matched to a graph's variables: levels as numbers, rows grouped by their targets.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::axes;
use crate::data::{Dataset, MISSING, UnknownNames, Variable};
use crate::experiment::Error;
use crate::experiment::notes::Note;
use crate::remedy::Notes;

/// The rows in which one set of variables was set, to whatever values.
pub(crate) struct Regime {
    pub targets: FixedBitSet,
    pub rows: usize,
    columns: Vec<Vec<u16>>,
}

impl Regime {
    pub fn column(&self, v: usize) -> &[u16] {
        &self.columns[v]
    }

    pub fn sets_all(&self, nodes: &[usize]) -> bool {
        nodes.iter().all(|&v| self.targets[v])
    }
}

/// Everything seen of one system.
pub(crate) struct Samples {
    pub sizes: Vec<usize>,
    /// Sorted by their targets, so that the order of the rows does not matter.
    pub regimes: Vec<Regime>,
    pub notes: Notes,
}

impl Samples {
    pub fn new(variables: &[Variable], given: &[Dataset]) -> Result<Self, Error> {
        given.first().ok_or(Error::NoTable)?;
        let mut notes = Notes::default();
        let mut regimes = BTreeMap::<FixedBitSet, Vec<Vec<u16>>>::new();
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
            let unused = names.filter(|name| variables.iter().all(|v| v.name != *name)).collect_vec();
            let note = if dataset.regimes().is_some() { Note::Unused } else { Note::UnusedWithoutRegimes };
            notes.extend((!unused.is_empty()).then(|| note(dataset.name(), &unused)));
            let parts = rows_by_targets(variables, dataset)?;
            let columns: Vec<_> =
                variables.iter().map(|variable| dataset.levels_of(variable)).try_collect()?;
            for (targets, rows) in parts {
                let regime = regimes.entry(targets).or_insert_with(|| vec![Vec::new(); variables.len()]);
                regime
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(codes, all)| codes.extend(rows.iter().map(|&row| all[row])));
            }
        }
        let missing = regimes.values().flatten().flatten().filter(|&&code| code == MISSING).count();
        notes.extend((missing > 0).then_some(Note::Missing(missing)));
        let regime =
            |(targets, columns): (_, Vec<Vec<u16>>)| Regime { targets, rows: columns[0].len(), columns };
        Ok(Self { sizes: axes::sizes(variables), regimes: regimes.into_iter().map(regime).collect(), notes })
    }

    pub fn rows(&self) -> usize {
        self.regimes.iter().map(|regime| regime.rows).sum()
    }

    pub fn observed_rows(&self) -> usize {
        self.regimes.iter().find(|regime| regime.targets.is_clear()).map_or(0, |regime| regime.rows)
    }
}

/// The dataset's rows under each of its sets of targets, which are now nodes.
fn rows_by_targets(
    variables: &[Variable],
    dataset: &Dataset,
) -> Result<Vec<(FixedBitSet, Vec<usize>)>, Error> {
    let nothing = FixedBitSet::with_capacity(variables.len());
    let Some(regimes) = dataset.regimes() else { return Ok(vec![(nothing, (0..dataset.rows()).collect())]) };
    let names = dataset.names().collect_vec();
    UnknownNames::check(regimes.targets.iter().flatten().unique().map(|&c| names[c]), variables)
        .map_err(|names| Error::StrayTarget(names).within(dataset.name(), None))?;
    let node = names.iter().map(|name| variables.iter().position(|v| v.name == *name)).collect_vec();
    let mut parts = vec![(nothing, Vec::new()); regimes.targets.len()];
    for ((set, _), columns) in parts.iter_mut().zip(&regimes.targets) {
        set.extend(columns.iter().filter_map(|&c| node[c]));
    }
    regimes.of_row.iter().enumerate().for_each(|(row, &regime)| parts[regime as usize].1.push(row));
    parts.retain(|part| !part.1.is_empty());
    Ok(parts)
}
