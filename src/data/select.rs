//! Some of a table's rows, as a table.

use itertools::Itertools;

use super::infer::CONSTANT;
use super::{Column, Dataset, MISSING, SetAside, Values};

impl Column {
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
}

impl Dataset {
    /// A table of the columns that vary, with the others added to those set aside.
    pub(crate) fn of_varying(columns: impl Iterator<Item = Column>, mut set_aside: Vec<SetAside>) -> Self {
        let (varying, constant): (Vec<_>, Vec<_>) = columns.partition(|column| match &column.values {
            Values::Continuous(numbers) => !numbers.iter().filter(|x| !x.is_nan()).all_equal(),
            Values::Discrete { levels, .. } => levels.len() > 1,
        });
        set_aside.extend(
            constant.into_iter().map(|column| SetAside { name: column.name, reason: CONSTANT.into() }),
        );
        Self::screened(varying, set_aside, Default::default(), Vec::new())
    }
}
