//! Each row together with the last few of its series.

use itertools::Itertools;

use crate::data::{MISSING, Panel, Values};

pub(crate) struct Stretches {
    /// For each lag from 0, the row that lies so far before each stretch's end. `None` is a gap.
    earlier: Vec<Vec<Option<usize>>>,
    /// The groups and times of their ends.
    pub panel: Panel,
}

impl Stretches {
    /// Those that reach `depth` steps back and have no gap. If that loses most, those with gaps are kept too.
    pub fn new(panel: &Panel, depth: usize) -> Self {
        let step = |row: usize| panel.times.as_ref().map_or(0, |times| times.steps[row]);
        let late = |rows: std::ops::Range<usize>| {
            rows.clone().filter(move |&row| step(row) >= step(rows.start) + depth as i64)
        };
        let late = panel.groups().into_iter().flat_map(late).collect_vec();
        let has = |row: usize, lag: usize| panel.earlier(row, lag).is_some();
        let whole = late.iter().copied().filter(|&row| (1..=depth).all(|lag| has(row, lag))).collect_vec();
        let ends = match 2 * whole.len() >= late.len() {
            true => whole,
            false => late.into_iter().filter(|&row| (1..=depth).any(|lag| has(row, lag))).collect(),
        };
        let at_lag = |lag: usize| ends.iter().map(|&row| panel.earlier(row, lag)).collect();
        Self { earlier: (0..=depth).map(at_lag).collect(), panel: panel.select(&ends) }
    }

    pub fn count(&self) -> usize {
        self.panel.of_row.len()
    }

    /// Only these of them.
    pub fn select(&self, kept: &[usize]) -> Self {
        let earlier = self.earlier.iter().map(|rows| kept.iter().map(|&at| rows[at]).collect());
        Self { earlier: earlier.collect(), panel: self.panel.select(kept) }
    }

    /// A column's cells so many steps before each end.
    pub fn values(&self, column: &Values, lag: usize) -> Values {
        match column {
            Values::Continuous(numbers) => Values::Continuous(self.numbers(numbers, lag)),
            Values::Discrete { levels, codes } => Values::Discrete {
                levels: levels.clone(),
                codes: self.earlier[lag].iter().map(|row| row.map_or(MISSING, |row| codes[row])).collect(),
            },
        }
    }

    pub fn numbers(&self, column: &[f64], lag: usize) -> Vec<f64> {
        self.earlier[lag].iter().map(|row| row.map_or(f64::NAN, |row| column[row])).collect()
    }
}
