//! Rows that sum up other rows, and are no observations.

use itertools::{Itertools, izip};

use super::split::{Grid, Record};
use crate::data::notation::Notation;

/// The labels of a closing row that sums up the others.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "median"];
/// Those that count only after one of the above, since they could also be a row's name.
const FURTHER_SUMMARIES: [&str; 8] = ["sd", "std", "stdev", "se", "min", "max", "n", "count"];
/// People add totals to tables that they can scroll through. Sums over more would only slow the reading.
const MOST_ROWS: usize = 10_000;
const MOST_COLUMNS: usize = 12;

/// How many of these last rows of a file are summaries, by labels in their first column that no other of them has.
pub(super) fn closing(grid: &Grid, records: &[Record]) -> usize {
    let label = |&record| grid.cells(record).next().unwrap_or("").trim_end_matches(':').to_lowercase();
    let labels = records.iter().rev().map(label).collect_vec();
    let is_summary = |label: &String| SUMMARIES.contains(&label.as_str());
    let run = labels.iter().take_while(|&label| {
        (is_summary(label) || FURTHER_SUMMARIES.contains(&label.as_str()))
            && labels.iter().filter(|&other| other == label).count() == 1
    });
    run.positions(is_summary).last().map_or(0, |furthest| furthest + 1)
}

/// The sums of the first columns: since the last subtotal, and over all rows.
#[derive(Default)]
pub(super) struct Totals([[Sum; MOST_COLUMNS]; 2], usize);

#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    largest: f64,
}

impl Sum {
    /// Small whole numbers add up by chance.
    fn is(self, number: f64) -> bool {
        let is_telling = number.abs() > 2.0 * self.largest && (number.abs() > 30.0 || number.fract() != 0.0);
        is_telling && (number - self.total).abs() <= 1e-3 * number.abs()
    }
}

impl Totals {
    /// Whether two cells of the next row are the sums of those above, whatever its label.
    pub fn next_is_one<'a>(&mut self, cells: impl Iterator<Item = &'a str>, notations: &[Notation]) -> bool {
        let Self(sums, rows) = self;
        *rows += 1;
        if *rows > MOST_ROWS {
            return false;
        }
        let mut numbers = [0.0; MOST_COLUMNS];
        for (number, cell, notation) in izip!(&mut numbers, cells, notations) {
            *number = notation.number(cell).unwrap_or(0.0);
        }
        if sums.iter().any(|sums| izip!(sums, numbers).filter(|(sum, number)| sum.is(*number)).count() >= 2) {
            sums[0] = Default::default();
            return true;
        }
        for (sum, number) in sums.iter_mut().flat_map(|sums| izip!(sums, numbers)) {
            *sum = Sum { total: sum.total + number, largest: sum.largest.max(number.abs()) };
        }
        false
    }
}
