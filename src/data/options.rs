//! What the user may say about a file and its columns.

use serde::{Deserialize, Serialize};

/// How a file is laid out. Whatever is left unset is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileOptions {
    /// The character between cells. A space stands for any run of spaces and tabs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The decimal mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// The name of the text encoding, such as `windows-1252`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The sheet of a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The line that names the columns, counted from 1, or 0 if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<usize>,
    /// Further spellings of a missing cell, such as `-999`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Labels and numbers that would be taken for missing cells, and are none, such as `NA` for North America.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_missing: Vec<String>,
}

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

/// How to read a table for discovery.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct ReadOptions {
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to take as categories.
    pub discrete: Vec<String>,
    /// Columns to take as numbers.
    pub continuous: Vec<String>,
    /// The column that lists the variables set in each row, if it is not named `do`.
    pub do_column: Option<String>,
    /// The column that names each row's condition, where it is not known what that acts on.
    pub context: Option<String>,
    /// The column that names each row's group, or several such as a site and a plot in it.
    #[serde(default)]
    pub group: Vec<String>,
    /// The column that gives each row's time, or several such as a date and an hour.
    #[serde(default)]
    pub time: Vec<String>,
    /// The longest delay, in steps, after which a cause acts. Without a column of times, the rows' order gives them.
    pub lags: Option<usize>,
    /// Whether to look for no groups and no time.
    #[serde(default)]
    pub independent_rows: bool,
    /// Columns that may give the groups or the time and are otherwise left out, as a data frame's index is.
    #[serde(default)]
    pub index: Vec<String>,
    /// What an earlier reading made of some columns. They may be absent now.
    #[serde(skip)]
    pub remembered: Vec<(String, Choice)>,
    /// The only columns to read, if not all.
    #[serde(skip)]
    pub selection: Option<Selection>,
    /// The sample size, which marks the file as a covariance or correlation matrix.
    pub rows: Option<usize>,
    /// The file's layout.
    #[serde(flatten)]
    pub file: FileOptions,
}

/// Some columns of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Those that it must have.
    pub needed: Vec<String>,
    /// Those that it may lack.
    pub optional: Vec<String>,
}

/// What was said or found about the layout of a table, as a result remembers it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The sample size of a matrix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// The column that lists the variables that were set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub do_column: Option<String>,
    /// The column that names the contexts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// The columns that name the groups.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<String>,
    /// The columns that give the time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub time: Vec<String>,
    /// The longest delay, if the rows are in time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lags: Option<usize>,
    /// Whether the rows were said to be independent. Without groups or a time they are, so this is not stored.
    #[serde(skip)]
    pub independent_rows: bool,
    /// The rest.
    #[serde(flatten)]
    pub file: FileOptions,
}

impl Reading {
    /// Whether nothing was said.
    pub fn is_empty(&self) -> bool {
        *self == Self { independent_rows: self.independent_rows, ..Self::default() }
    }

    /// Whether the rows are said to have groups or times.
    pub(crate) fn says_dependent(&self) -> bool {
        self.row_columns().next().is_some() || self.lags.is_some()
    }

    /// The columns that give the rows' groups and times.
    pub fn row_columns(&self) -> impl Iterator<Item = &String> {
        self.group.iter().chain(&self.time)
    }
}

impl ReadOptions {
    pub(crate) fn reading(&self) -> Reading {
        let Self { rows, do_column, context, group, time, lags, independent_rows, file, .. } = self.clone();
        Reading { rows, do_column, context, group, time, lags, independent_rows, file }
    }

    /// These options, with whatever they leave unset as it was in an earlier reading.
    pub(crate) fn or(self, reading: Reading) -> Self {
        let Reading { rows, do_column, context, group, time, lags, file: earlier, .. } = reading;
        let (group, time, lags) = match self.independent_rows {
            true => (self.group, self.time, self.lags),
            false => (
                if self.group.is_empty() { group } else { self.group },
                if self.time.is_empty() { time } else { self.time },
                self.lags.or(lags),
            ),
        };
        let FileOptions { separator, decimal, encoding, sheet, header, missing, not_missing } = self.file;
        let file = FileOptions {
            separator: separator.or(earlier.separator),
            decimal: decimal.or(earlier.decimal),
            encoding: encoding.or(earlier.encoding),
            sheet: sheet.or(earlier.sheet),
            header: header.or(earlier.header),
            missing: [missing, earlier.missing].concat(),
            not_missing: [not_missing, earlier.not_missing].concat(),
        };
        let (do_column, context) = (self.do_column.or(do_column), self.context.or(context));
        Self { rows: self.rows.or(rows), do_column, context, group, time, lags, file, ..self }
    }
}

/// How one column is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// By what its cells show.
    Infer,
    /// Not at all.
    Ignore,
    /// As categories.
    Discrete,
    /// As numbers.
    Continuous,
    /// As what was done to each row, and no variable.
    Condition,
}
