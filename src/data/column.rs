//! One variable's cells.

use std::borrow::Cow;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::error::DataFault;
use super::limits::{Limit, MAX_LEVELS};
use super::variable::Variable;

/// The code of a missing cell in a discrete column.
pub const MISSING: u16 = u16::MAX;

/// A whole number that sorts as `x` does.
pub(crate) fn sort_key(x: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The cells of one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Values {
    /// Finite numbers, with NaN for a missing cell.
    Continuous(Vec<f64>),
    /// Unordered categories.
    Discrete {
        /// The categories. Inferred ones are those that occur, in an order that does not depend on that of the rows.
        levels: Vec<String>,
        /// Each cell's index in `levels`, or [`MISSING`].
        codes: Vec<u16>,
    },
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Continuous(numbers) => numbers.len(),
            Self::Discrete { codes, .. } => codes.len(),
        }
    }

    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Continuous(numbers) => numbers[row].is_nan(),
            Self::Discrete { codes, .. } => codes[row] == MISSING,
        }
    }

    /// A number that sorts as the cell does, with a missing one last.
    pub(crate) fn sort_key(&self, row: usize) -> u64 {
        match self {
            Self::Continuous(numbers) if numbers[row].is_nan() => u64::MAX,
            Self::Continuous(numbers) => sort_key(numbers[row]),
            Self::Discrete { codes, .. } => codes[row].into(),
        }
    }

    pub(crate) fn missing(&self) -> usize {
        match self {
            Self::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
            Self::Discrete { codes, .. } => codes.iter().filter(|&&code| code == MISSING).count(),
        }
    }
}

/// A missing cell equals a missing cell.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Continuous(ours), Self::Continuous(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
            }
            (
                Self::Discrete { levels, codes },
                Self::Discrete { levels: their_levels, codes: their_codes },
            ) => levels == their_levels && codes == their_codes,
            _ => false,
        }
    }
}

impl Variable {
    /// Its column, from each cell's number or the position of its level. NaN is a missing cell.
    pub(crate) fn column(&self, cells: impl Iterator<Item = f64>) -> Column {
        let values = if self.is_continuous() {
            Values::Continuous(cells.collect())
        } else {
            let codes = cells.map(|cell| if cell.is_nan() { MISSING } else { cell as u16 }).collect();
            Values::Discrete { levels: self.levels.clone(), codes }
        };
        Column { name: self.name.clone(), values }
    }
}

/// A named column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its name, unique in the table.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

impl Column {
    /// The column's name and type.
    pub fn variable(&self) -> Variable {
        match &self.values {
            Values::Continuous(_) => Variable::continuous(&self.name),
            Values::Discrete { levels, .. } => Variable::new(&self.name, levels),
        }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        self.values.missing()
    }

    /// A cell as text. A missing one is empty.
    pub fn cell(&self, row: usize) -> Cow<'_, str> {
        match &self.values {
            _ if self.values.is_missing(row) => "".into(),
            Values::Continuous(numbers) => numbers[row].to_string().into(),
            Values::Discrete { levels, codes } => levels[usize::from(codes[row])].as_str().into(),
        }
    }

    /// These rows, with only the categories that occur in them.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Continuous(numbers) => Values::Continuous(rows.iter().map(|&row| numbers[row]).collect()),
            Values::Discrete { levels, codes } => {
                let cells = || rows.iter().map(|&row| usize::from(codes[row]));
                let mut occurs = vec![false; levels.len()];
                cells().filter(|&code| code < levels.len()).for_each(|code| occurs[code] = true);
                let kept = occurs.into_iter().positions(|occurs| occurs).collect_vec();
                Values::Discrete {
                    levels: kept.iter().map(|&code| levels[code].clone()).collect(),
                    codes: cells()
                        .map(|code| kept.binary_search(&code).map_or(MISSING, |at| at as u16))
                        .collect(),
                }
            }
        };
        Self { name: self.name.clone(), values }
    }

    pub(super) fn check(&self) -> Result<(), DataFault> {
        let name = self.name.clone();
        match &self.values {
            Values::Continuous(numbers) if numbers.iter().any(|x| x.is_infinite()) => {
                Err(DataFault::Infinite(name))
            }
            Values::Discrete { levels, .. } if levels.len() > MAX_LEVELS => Err(Limit::Levels(name).into()),
            Values::Discrete { levels, .. } if !levels.iter().all_unique() => Err(DataFault::BadLevels(name)),
            Values::Discrete { levels, codes }
                if codes.iter().any(|&code| code != MISSING && usize::from(code) >= levels.len()) =>
            {
                Err(DataFault::BadCode(name))
            }
            _ => Ok(()),
        }
    }
}
