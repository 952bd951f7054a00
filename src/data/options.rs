//! What the user may say about a file and its columns.

use serde::Deserialize;

/// How a file is laid out. Whatever is left unset is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct FileOptions {
    /// The character between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<char>,
    /// The decimal mark.
    pub decimal: Option<DecimalMark>,
    /// The name of the text encoding, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The line that names the columns, counted from 1, or 0 if there is none.
    pub header: Option<usize>,
    /// Further spellings of a missing cell, such as `-999`.
    pub missing: Vec<String>,
}

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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
    /// What an earlier reading made of some columns. Only those that it ignored may be absent now.
    #[serde(skip)]
    pub remembered: Vec<(String, Choice)>,
    /// The sample size, which marks the file as a covariance or correlation matrix.
    pub rows: Option<usize>,
    /// The file's layout.
    #[serde(flatten)]
    pub file: FileOptions,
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
}
