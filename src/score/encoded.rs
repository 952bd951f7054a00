//! Columns as the scores see them: category codes, and the normal scores of ranks.

use std::borrow::Cow;

use crate::data::MISSING;

/// A column ready for scoring.
#[derive(Clone, Debug)]
pub(crate) enum Encoded<'a> {
    /// Normal scores in units of 1/[`Encoded::SCALE`]. Sums of products of whole numbers are exact, so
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

    pub fn rows(&self) -> usize {
        match self {
            Self::Continuous(scores) => scores.len(),
            Self::Discrete { codes, .. } => codes.len(),
        }
    }

    /// A cell's normal score or code.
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

    /// The number of Gaussian coordinates: one, or an indicator for every level but the first.
    pub fn width(&self) -> usize {
        match self {
            Self::Continuous(_) => 1,
            Self::Discrete { levels, .. } => levels.saturating_sub(1),
        }
    }
}
