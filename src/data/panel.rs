//! How rows depend on each other: by a group that they share, or by their place in time.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The groups and the times of a table's rows, which are sorted by both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Panel {
    /// The columns that name the groups, if there are groups.
    pub group: Vec<String>,
    /// Each row's group. Without groups, all are in the first.
    pub of_row: Vec<u32>,
    /// Their times, if they have any.
    pub times: Option<Times>,
}

/// The times of the rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Times {
    /// The columns that give them. Without any, the order of the file does.
    pub columns: Vec<String>,
    /// The length of a step in words, unless the times are uneven and each row counts as one.
    pub step: Option<String>,
    /// Each row's step. Those of a group rise.
    pub steps: Vec<i64>,
}

impl Panel {
    /// The rows of each group.
    pub fn groups(&self) -> Vec<Range<usize>> {
        let sizes = self.of_row.chunk_by(|a, b| a == b).map(<[u32]>::len);
        sizes.scan(0, |next, size| Some(std::mem::replace(next, *next + size)..*next)).collect()
    }

    /// The row of the same group that lies so many steps before this one, if there is one.
    pub(crate) fn earlier(&self, row: usize, lag: usize) -> Option<usize> {
        let Some(Times { steps, .. }) = &self.times else { return (lag == 0).then_some(row) };
        let is_it = |&at: &usize| self.of_row[at] == self.of_row[row] && steps[at] + lag as i64 == steps[row];
        (row.saturating_sub(lag)..=row).find(is_it)
    }

    /// The rows of the group that a row is typically in.
    pub(crate) fn typical_size(&self) -> usize {
        let sizes = self.groups().into_iter().map(|rows| rows.len()).sorted_unstable();
        let mut passed = 0;
        { sizes }
            .find(|size| {
                passed += size;
                2 * passed >= self.of_row.len()
            })
            .unwrap_or(0)
    }

    /// That of some rows, in their order.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let times = self.times.as_ref().map(|Times { columns, step, steps }| Times {
            columns: columns.clone(),
            step: step.clone(),
            steps: rows.iter().map(|&row| steps[row]).collect(),
        });
        Self { group: self.group.clone(), of_row: rows.iter().map(|&row| self.of_row[row]).collect(), times }
    }
}
