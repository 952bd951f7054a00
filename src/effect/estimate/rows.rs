//! The cells that one estimate works on.

use itertools::Itertools;

use crate::data::{Column, MISSING, Values};
use crate::effect::answer::Contrast;
use crate::stats::least_squares::Vector;

/// The rows that are complete but for spare covariates, in an order that does not depend on the table's.
pub(super) struct Rows<'a> {
    pub count: usize,
    /// Their places in the table.
    pub places: Vec<usize>,
    pub cause: Variate<'a>,
    /// The outcome itself, or an indicator of each of its levels, the last first. Of two levels, one says it all.
    pub outcomes: Vec<Vector>,
    levels: Vec<Option<String>>,
    /// The instruments or the mediators.
    pub own: Vec<Variate<'a>>,
    pub covariates: Vec<Variate<'a>>,
}

pub(super) struct Variate<'a> {
    pub name: &'a str,
    pub cells: Cells,
}

pub(super) enum Cells {
    Numbers(Vector),
    Codes(Vec<usize>, Vec<String>),
}

impl<'a> Rows<'a> {
    /// `ends` are the cause and the outcome. Rows that `keep_order` have groups or times, and are sorted by those.
    pub fn new(
        ends: &[&'a Column],
        own: &[&'a Column],
        needed: &[&'a Column],
        spare: &[&'a Column],
        keep_order: bool,
    ) -> Self {
        let whole = [ends, own, needed].concat();
        let is_complete = |&row: &usize| !whole.iter().any(|column| column.values.is_missing(row));
        let mut rows = (0..ends[0].values.len()).filter(is_complete).collect_vec();
        let cells = |row: usize| whole.iter().chain(spare).map(move |column| column.values.sort_key(row));
        if !keep_order {
            rows.sort_unstable_by(|&a, &b| cells(a).cmp(cells(b)));
        }
        let variate = |column: &&'a Column| Variate::new(column, &rows);
        let (levels, outcomes) = match variate(&ends[1]).cells {
            Cells::Numbers(numbers) => (vec![None], vec![numbers]),
            Cells::Codes(codes, levels) => {
                let shown = levels.iter().enumerate().skip(usize::from(levels.len() == 2));
                shown.rev().map(|(level, name)| (Some(name.clone()), indicator(&codes, level))).unzip()
            }
        };
        let gaps = spare.iter().filter_map(|column| Variate::gaps(column, &rows));
        Self {
            count: rows.len(),
            cause: variate(&ends[0]),
            outcomes,
            levels,
            own: own.iter().map(variate).collect(),
            covariates: needed.iter().chain(spare).map(variate).chain(gaps).collect(),
            places: rows,
        }
    }

    /// A contrast for each outcome, from its estimate and its interval.
    pub fn contrasts(
        &self,
        change: Option<[usize; 2]>,
        estimates: impl IntoIterator<Item = (f64, [f64; 2])>,
    ) -> impl Iterator<Item = Contrast> {
        let change = change.map(|pair| pair.map(|code| self.cause.level(code).to_owned()));
        estimates.into_iter().zip(&self.levels).map(move |((estimate, interval), level)| {
            let limit = if change.is_some() && level.is_some() { 1.0 } else { f64::INFINITY };
            Contrast {
                change: change.clone(),
                level: level.clone(),
                estimate: estimate.clamp(-limit, limit),
                interval: interval.map(|end| end.clamp(-limit, limit)),
                ..Contrast::default()
            }
        })
    }

    pub fn has_discrete_outcome(&self) -> bool {
        self.levels[0].is_some()
    }
}

impl<'a> Variate<'a> {
    /// A missing number becomes the mean, and a missing category a level of its own.
    fn new(column: &'a Column, rows: &[usize]) -> Self {
        let cells = match &column.values {
            Values::Continuous(numbers) => {
                let seen = rows.iter().map(|&row| numbers[row]).filter(|x| !x.is_nan());
                let mean = seen.clone().sum::<f64>() / seen.count().max(1) as f64;
                let cell = |at: usize, _| Some(numbers[rows[at]]).filter(|x| !x.is_nan()).unwrap_or(mean);
                Cells::Numbers(Vector::from_fn(rows.len(), cell))
            }
            Values::Discrete { levels, codes } => {
                let gap = rows.iter().any(|&row| codes[row] == MISSING).then(|| "missing".into());
                let codes = rows.iter().map(|&row| usize::from(codes[row]).min(levels.len())).collect();
                Cells::Codes(codes, levels.iter().cloned().chain(gap).collect())
            }
        };
        Self { name: &column.name, cells }
    }

    /// Where a column of numbers has none, if it lacks any.
    fn gaps(column: &'a Column, rows: &[usize]) -> Option<Self> {
        let Values::Continuous(numbers) = &column.values else { return None };
        let codes = rows.iter().map(|&row| usize::from(numbers[row].is_nan())).collect_vec();
        codes.contains(&1).then(|| Self {
            name: &column.name,
            cells: Cells::Codes(codes, vec!["recorded".into(), "missing".into()]),
        })
    }

    /// Its numbers as categories, if they have at most so many values.
    pub fn as_labels(&self, most: usize) -> Option<Self> {
        let numbers = self.numbers()?;
        let values = numbers
            .iter()
            .unique_by(|x| x.to_bits())
            .take(most + 1)
            .copied()
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let codes = numbers.iter().map(|x| values.partition_point(|value| value < x));
        let cells = || Cells::Codes(codes.collect(), values.iter().map(f64::to_string).collect());
        (values.len() <= most).then(cells).map(|cells| Self { name: self.name, cells })
    }

    pub fn codes(&self) -> Option<&[usize]> {
        if let Cells::Codes(codes, _) = &self.cells { Some(codes) } else { None }
    }

    pub fn numbers(&self) -> Option<&Vector> {
        if let Cells::Numbers(numbers) = &self.cells { Some(numbers) } else { None }
    }

    pub fn level(&self, code: usize) -> &str {
        if let Cells::Codes(_, levels) = &self.cells { &levels[code] } else { "" }
    }

    pub fn is_constant(&self) -> bool {
        self.codes().is_some_and(|codes| codes.iter().all_equal())
    }

    /// Its numbers, or an indicator of each level but the first.
    pub fn lines(&self) -> Vec<Vector> {
        match &self.cells {
            Cells::Numbers(numbers) => vec![numbers.clone()],
            Cells::Codes(codes, _) => indicators(codes),
        }
    }
}

/// The codes that occur, in order.
pub(super) fn present(codes: &[usize]) -> Vec<usize> {
    codes.iter().copied().unique().sorted().collect()
}

pub(super) fn indicator(codes: &[usize], level: usize) -> Vector {
    Vector::from_iterator(codes.len(), codes.iter().map(|&code| f64::from(code == level)))
}

/// An indicator of each code but the first.
pub(super) fn indicators(codes: &[usize]) -> Vec<Vector> {
    present(codes).into_iter().skip(1).map(|level| indicator(codes, level)).collect()
}
