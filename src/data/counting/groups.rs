//! Rows sorted into groups, of which some rows may be left out.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The group of a row that takes no part.
pub(crate) const LEFT_OUT: u32 = u32::MAX;
const MAX_CELLS: usize = 1 << 26;

/// A group for each row.
#[derive(Clone)]
pub(crate) struct Groups {
    pub ids: Vec<u32>,
    /// Every id is below this.
    pub count: usize,
}

impl Groups {
    /// The rows by their joint value of complete columns, given as (codes, number of levels). Only the values
    /// that occur are numbered, in the order in which they first do.
    pub fn distinct(rows: usize, columns: impl Iterator<Item = (impl Iterator<Item = u16>, usize)>) -> Self {
        let renumber = |cells: &mut [u64]| {
            let mut ids = FxHashMap::with_capacity_and_hasher(rows.min(1024), FxBuildHasher);
            for cell in cells {
                let next = ids.len() as u32;
                *cell = u64::from(*ids.entry(*cell).or_insert(next));
            }
            ids.len()
        };
        let (mut cells, mut bound) = (vec![0; rows], 1u64);
        for (codes, levels) in columns {
            // One more column of up to 2^16 levels could overflow.
            if bound >= 1 << 47 {
                bound = renumber(&mut cells) as u64;
            }
            cells
                .iter_mut()
                .zip(codes)
                .for_each(|(cell, code)| *cell = *cell * levels as u64 + u64::from(code));
            bound *= levels as u64;
        }
        Self { count: renumber(&mut cells), ids: cells.into_iter().map(|id| id as u32).collect() }
    }

    /// The number of rows in each group.
    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.count];
        self.ids.iter().filter(|&&id| id != LEFT_OUT).for_each(|&id| sizes[id as usize] += 1);
        sizes
    }

    /// Splits by one grouping after another, and gives up once there are more than `most` groups.
    pub fn split_within(self, most: usize, by: impl IntoIterator<Item = Groups>) -> Option<Groups> {
        by.into_iter()
            .try_fold(self, |groups, by| Some(groups.split(&by)).filter(|groups| groups.count <= most))
    }

    /// A group for each pair of groups.
    pub fn cross(mut self, by: &Groups) -> Groups {
        for (a, &b) in self.ids.iter_mut().zip(&by.ids) {
            *a = if b.max(*a) == LEFT_OUT { LEFT_OUT } else { *a * by.count as u32 + b };
        }
        Groups { count: self.count * by.count, ..self }
    }

    /// Splits each group by another grouping. Ids keep their order, so the order of the rows cannot matter.
    pub fn split(mut self, by: &Groups) -> Groups {
        let pair = |a: u32, b: u32| {
            (a != LEFT_OUT && b != LEFT_OUT).then(|| u64::from(a) * by.count as u64 + u64::from(b))
        };
        if self.count * by.count <= 64.max(self.ids.len() / 32) {
            return self.cross(by);
        }
        if self.count * by.count <= 4 * self.ids.len() {
            let mut groups = self.cross(by);
            let mut places = vec![0; groups.count];
            groups.ids.iter().filter(|&&id| id != LEFT_OUT).for_each(|&id| places[id as usize] = 1);
            let used = places.iter_mut().fold(0, |used, place| used + std::mem::replace(place, used));
            groups.ids.iter_mut().filter(|id| **id != LEFT_OUT).for_each(|id| *id = places[*id as usize]);
            return Groups { count: used.max(1) as usize, ..groups };
        }
        let used = self
            .ids
            .iter()
            .zip(&by.ids)
            .filter_map(|(&a, &b)| pair(a, b))
            .sorted_unstable()
            .dedup()
            .collect_vec();
        let place = |id: u64| used.partition_point(|&other| other < id) as u32;
        self.ids.iter_mut().zip(&by.ids).for_each(|(a, &b)| *a = pair(*a, b).map_or(LEFT_OUT, place));
        Groups { count: used.len().max(1), ..self }
    }
}

/// The counts by stratum, then group, then outcome, unless they are too many to hold.
pub(crate) fn tabulate(outcome: &Groups, groups: &Groups, strata: &Groups) -> Option<Vec<u32>> {
    let cells = strata.count.saturating_mul(groups.count).saturating_mul(outcome.count);
    let mut counts = (cells <= MAX_CELLS).then(|| vec![0; cells])?;
    for ((&y, &x), &z) in outcome.ids.iter().zip(&groups.ids).zip(&strata.ids) {
        if y.max(x).max(z) != LEFT_OUT {
            counts[(z as usize * groups.count + x as usize) * outcome.count + y as usize] += 1;
        }
    }
    Some(counts)
}
