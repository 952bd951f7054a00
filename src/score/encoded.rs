//! Columns as the scores see them: category codes, and numbers on their chosen scales.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::MISSING;
use crate::stats::lanes;

/// Consecutive ranges of coordinates, of these widths.
pub(crate) fn spans(widths: &[usize]) -> Vec<Range<usize>> {
    widths.iter().scan(0, |next, width| Some(std::mem::replace(next, *next + width)..*next)).collect()
}

/// A column ready for scoring.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Encoded<'a> {
    /// Centred, with a standard deviation of at most [`Encoded::SCALE`]. Sums of products of whole numbers are exact, so
    /// the order of the rows, the threads and the processor cannot change a score.
    Continuous(Vec<i16>),
    Discrete {
        codes: Cow<'a, [u16]>,
        levels: usize,
    },
}

impl Encoded<'_> {
    pub const SCALE: f64 = 4096.0;
    pub const MISSING_NUMBER: i16 = i16::MIN;

    /// The nearest cell that is not missing.
    #[inline(always)]
    pub fn number(x: f64) -> i16 {
        // Adding 1.5 × 2⁵² leaves the nearest whole number in the lowest bits. Unlike a cast, that runs in lanes.
        let most = f64::from(i16::MAX);
        (x.clamp(-most, most) + (3u64 << 51) as f64).to_bits() as i16
    }

    pub fn into_owned(self) -> Encoded<'static> {
        match self {
            Self::Continuous(scores) => Encoded::Continuous(scores),
            Self::Discrete { codes, levels } => {
                Encoded::Discrete { codes: codes.into_owned().into(), levels }
            }
        }
    }

    pub fn select(&self, rows: &[usize]) -> Encoded<'static> {
        match self {
            Self::Continuous(scores) => Encoded::Continuous(rows.iter().map(|&row| scores[row]).collect()),
            Self::Discrete { codes, levels } => {
                Encoded::Discrete { codes: rows.iter().map(|&row| codes[row]).collect(), levels: *levels }
            }
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Continuous(scores) => scores.len(),
            Self::Discrete { codes, .. } => codes.len(),
        }
    }

    /// A cell's number or code.
    pub fn cell(&self, row: usize) -> i32 {
        match self {
            Self::Continuous(scores) => scores[row].into(),
            Self::Discrete { codes, .. } => codes[row].into(),
        }
    }

    pub fn set_cell(&mut self, row: usize, cell: i32) {
        match self {
            Self::Continuous(scores) => scores[row] = cell as i16,
            Self::Discrete { codes, .. } => codes.to_mut()[row] = cell as u16,
        }
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Continuous(scores) => scores[row] == Self::MISSING_NUMBER,
            Self::Discrete { codes, .. } => codes[row] == MISSING,
        }
    }

    pub fn has_missing(&self) -> bool {
        match self {
            Self::Continuous(scores) => scores.contains(&Self::MISSING_NUMBER),
            Self::Discrete { codes, .. } => codes.contains(&MISSING),
        }
    }

    /// Whether some row has both columns.
    pub fn meets(&self, other: &Encoded) -> bool {
        (0..self.rows()).any(|row| !self.is_missing(row) && !other.is_missing(row))
    }

    /// One coordinate of these rows, NaN where the cell is missing.
    pub fn line(&self, within: usize, rows: Range<usize>) -> Vec<f64> {
        self.line_in(within, rows, 1.0, f64::NAN)
    }

    /// The same in any precision, with this value for an indicator that is on.
    fn line_in<T: Copy + Default + From<i16>>(
        &self,
        within: usize,
        rows: Range<usize>,
        on: T,
        missing: T,
    ) -> Vec<T> {
        match self {
            Self::Continuous(scores) => {
                lanes::map(&scores[rows], |x| if x == Self::MISSING_NUMBER { missing } else { x.into() })
            }
            Self::Discrete { codes, .. } => lanes::map(&codes[rows], |code| {
                let seen = if code == within as u16 + 1 { on } else { T::default() };
                if code == MISSING { missing } else { seen }
            }),
        }
    }

    /// Every coordinate in every row, in the units of a number's cell.
    pub fn lines(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.width()).map(|within| self.line_in(within, 0..self.rows(), Encoded::SCALE, f64::NAN))
    }

    /// The column of one such line.
    pub fn of_line(line: &[f64]) -> Encoded<'static> {
        Self::of_scaled_line(line, 1.0)
    }

    pub fn of_scaled_line(line: &[f64], unit: f64) -> Encoded<'static> {
        Encoded::Continuous(lanes::map(line, |x| {
            if x.is_nan() { Self::MISSING_NUMBER } else { Self::number(x * unit) }
        }))
    }

    /// Every coordinate in every row.
    pub fn coordinates(&self) -> Vec<Vec<f32>> {
        (0..self.width()).map(|within| self.line_in(within, 0..self.rows(), 1.0, f32::NAN)).collect()
    }

    /// The number of Gaussian coordinates: one, or an indicator for every level but the first.
    pub fn width(&self) -> usize {
        match self {
            Self::Continuous(_) => 1,
            Self::Discrete { levels, .. } => levels.saturating_sub(1),
        }
    }
}
