//! A table's cells before they have types. Files and frames both become one.

use itertools::izip;

use super::cells::{Cells, Entry, FEW_NUMBERS, Store};
use crate::data::cell::unguard;
use crate::data::choices::choices;
use crate::data::dataset::check_distinct;
use crate::data::limits::MAX_LEVELS;
use crate::data::notation::{Blanks, Notation};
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
                let mut cells = Cells::new(notation, Blanks::new(&options.file.missing), few, as_text, rows);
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
    /// The named columns of a sheet that was read as text.
    pub fn into_text(self) -> Result<Dataset, DataError> {
        let (mut columns, mut set_aside) = (Vec::new(), Vec::new());
        for Draft { name, cells, .. } in self.drafts.into_iter().filter(|draft| !draft.name.is_empty()) {
            let (name, Some(cells)) = (unguard(&name).to_owned(), cells) else { continue };
            let level = |entry: &Entry| {
                if let Entry::Word { text, .. } = entry { Some(unguard(text).into()) } else { None }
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
