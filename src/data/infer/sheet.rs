//! A table's cells before they have types. Files and frames both become one.

use itertools::{Itertools, izip};

use super::cells::{Cells, Entry, FEW_NUMBERS, Store};
use crate::data::choices::choices;
use crate::data::dataset::check_distinct;
use crate::data::limits::MAX_LEVELS;
use crate::data::missing::Blanks;
use crate::data::notation::Notation;
use crate::data::notes::Unusable;
use crate::data::origin::Origin;
use crate::data::{Choice, Column, DO_COLUMN, DataError, DataFault, Dataset, ReadOptions, Values};

pub(in crate::data) struct Sheet {
    pub drafts: Vec<Draft>,
    pub origin: Origin,
}

/// A column, whose name may be empty.
pub(in crate::data) struct Draft {
    pub name: String,
    pub choice: Choice,
    /// `None` if it is ignored.
    pub cells: Option<Cells>,
}

impl Draft {
    /// An empty column for each name, as the options want it read.
    pub fn for_each(
        names: &[String],
        notations: &[Notation],
        options: &ReadOptions,
        as_text: bool,
        rows: usize,
    ) -> Result<Vec<Self>, DataFault> {
        let draft = |(name, choice, &notation): (&String, Choice, _)| {
            let few =
                if matches!(choice, Choice::Discrete | Choice::Condition) { MAX_LEVELS } else { FEW_NUMBERS };
            let cells = || {
                let mut cells = Cells::new(notation, Blanks::new(&options.file), few, as_text, rows);
                // A target may be called NA.
                if options.do_column.as_deref().unwrap_or(DO_COLUMN) == name {
                    names.iter().for_each(|target| cells.declare(target));
                }
                cells
            };
            Self { name: name.clone(), choice, cells: (choice != Choice::Ignore).then(cells) }
        };
        Ok(izip!(names, choices(names, options)?, notations).map(draft).collect())
    }
}

impl Sheet {
    /// Keeps with the origin how each column was written.
    pub(super) fn remember(&mut self) {
        let written = |draft: &Draft| Some((draft.name.clone(), draft.cells.as_ref()?.written.clone()));
        self.origin.columns = self.drafts.iter().filter_map(written).collect();
    }

    /// Whether the columns, after any row names, make a symmetric matrix with a positive diagonal, as far as they were read.
    pub(super) fn is_symmetric(&self) -> bool {
        let drafts = &self.drafts;
        let rows = drafts.iter().flat_map(|draft| &draft.cells).map(Cells::len).max().unwrap_or(0);
        let Some(labels @ (0 | 1)) = drafts.len().checked_sub(rows).filter(|_| rows > 1) else {
            return false;
        };
        let read =
            drafts[labels..].iter().enumerate().filter_map(|(at, draft)| Some((at, draft.cells.as_ref()?)));
        let whole = |(at, cells): (usize, &Cells)| {
            Some((at, cells.to_numbers().filter(|cells| cells.len() == rows)?))
        };
        let Some(columns) = read.map(whole).collect::<Option<Vec<_>>>().filter(|columns| columns.len() > 1)
        else {
            return false;
        };
        let mirror = |a: f64, b: f64| a.is_nan() != b.is_nan() || (a - b).abs() <= 1e-4 * a.abs();
        columns.iter().all(|(at, column)| column[*at] > 0.0)
            && columns
                .iter()
                .array_combinations()
                .all(|[(j, earlier), (i, later)]| mirror(later[*j], earlier[*i]))
    }

    /// The named columns of a sheet that was read as text.
    pub fn into_text(mut self) -> Result<Dataset, DataError> {
        self.remember();
        let (mut columns, mut set_aside) = (Vec::new(), Vec::new());
        for Draft { name, cells, .. } in self.drafts.into_iter().filter(|draft| !draft.name.is_empty()) {
            let Some(cells) = cells.filter(|_| !self.origin.index.contains(&name)) else { continue };
            let level = |entry: &Entry| {
                if let Entry::Word { text, .. } = entry { Some(text.clone()) } else { None }
            };
            let is_numeric = cells.first_stray().is_none();
            let values = match cells.store {
                // The first entry is the missing cell, whose code is the last.
                Store::Coded(codes) => Values::Discrete {
                    levels: cells.entries.iter().filter_map(level).collect(),
                    codes: codes.into_iter().map(|code| code.wrapping_sub(1)).collect(),
                },
                Store::Dense(numbers) if is_numeric => Values::Continuous(numbers),
                _ => {
                    set_aside.push(Unusable::FreeText.of(&name));
                    continue;
                }
            };
            columns.push(Column { name, values });
        }
        check_distinct(columns.iter().map(|column| &column.name))?;
        Ok(Dataset::screened(columns, set_aside, Default::default(), self.origin))
    }
}
