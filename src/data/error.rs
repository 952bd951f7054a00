//! Why a table cannot be used.

use std::fmt;

use itertools::Itertools;

use super::limits::{Limit, MAX_LEVELS};
use super::names::{UnknownNames, quote, quote_all};
use super::notation::readings;
use super::notes::SetAside;
use crate::progress::Cancelled;
use crate::remedy::{Problem, Remedy, Setting};
use crate::words::short_list;

/// A fault in a table, with its place.
#[derive(Debug, thiserror::Error)]
pub struct DataError {
    /// The file, or what else the table is called.
    pub file: Option<String>,
    /// The line, counted from 1; for a table in memory, the row.
    pub line: Option<u64>,
    /// What is wrong.
    pub fault: DataFault,
}

/// What can be wrong with a table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum DataFault {
    #[error("cannot read the file: {0}")]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    TooLarge(#[from] Limit),
    #[error("{1}")]
    Unknown(Setting, UnknownNames),

    #[error("the file is empty")]
    Empty,
    #[error(
        "this is not a text table or an xlsx workbook, unless it is UTF-16 text; save it as one of those"
    )]
    Binary,
    #[error("the text is not UTF-8; save it as \"CSV UTF-8\"")]
    NotUtf8,
    #[error("the encoding {} is unknown; try utf-8, windows-1252 or shift_jis", quote(.0))]
    UnknownEncoding(String),
    #[error("a separator is a tab, a space or one punctuation mark other than a quote")]
    BadSeparator,
    #[error("a quote is opened and never closed; close it, or remove it")]
    OpenQuote,
    #[error(
        "a quote opens here and closes on line {0}, with whole rows inside it; remove both, or write each as \"\"\"\""
    )]
    QuotedRows(u64),
    #[error("a sheet was named, but this is no xlsx workbook")]
    NoWorkbook,
    #[error("the workbook has the sheets {}", quote_all(.0))]
    SeveralSheets(Vec<String>),
    #[error(
        "the formula in row {0}, column {1} has no stored value; open the workbook in a spreadsheet, and save it"
    )]
    Uncalculated(usize, usize),
    #[error("the workbook's cells are out of order; save it again")]
    DisorderedCells,
    #[error("this is a zip file, but no readable xlsx workbook ({0}); save the table as xlsx or CSV")]
    Workbook(Box<calamine::XlsxError>),
    #[error("line {line} is empty, or not among the first {among}")]
    NoSuchHeader { line: usize, among: usize },
    #[error("this row looks like data, not like names")]
    NoHeader,
    #[error("this row holds only a remark, with data after it; delete it, or start it with #")]
    Remark,
    #[error("the row has {0} cells and the header {1}; write NA for each missing cell")]
    ShortRow(usize, usize),
    #[error("the row has {0} cells and the header {1}; put quotes around a cell that holds the separator")]
    LongRow(usize, usize),

    #[error("the table has no columns")]
    NoColumns,
    #[error("the table has no rows")]
    NoRows,
    #[error("only one column was found")]
    OneColumn,
    #[error("fewer than two columns are left to analyse, after setting aside {}", set_aside(.0))]
    TooFewColumns(Vec<SetAside>),
    #[error("{} is no name: give each column a line of text", quote(.0))]
    BadName(String),
    #[error("more than one column is named {}; give each its own name", quote_all(.0))]
    SameName(Vec<String>),
    #[error("column {} has {} cells, but {} has {}", quote(&.0[0].0), .0[0].1, quote(&.0[1].0), .0[1].1)]
    Ragged(Box<[(String, usize); 2]>),
    #[error("column {} holds an infinite number; use NaN for a missing cell", quote(.0))]
    Infinite(String),
    #[error("column {} has a code past its last category", quote(.0))]
    BadCode(String),
    #[error("{} needs 1 to {MAX_LEVELS} distinct levels, and a cut between bins", quote(.0))]
    BadLevels(String),
    #[error("column {} holds numbers, but here it has {}; {}", quote(column), quote(cell), misread(cell))]
    NotANumber { column: String, cell: String, may_be_category: bool },
    #[error("{} is to be both discrete and continuous", quote(.0))]
    BothTypes(String),
    #[error("the columns {} are collinear: up to rounding, each follows from the others, as a total does from its \
             parts, so one{} must go", .0.iter().map(quote_all).format(" and the columns "), if .0.len() > 1 { " of each group" } else { "" })]
    Collinear(Vec<Vec<String>>),

    #[error("no column is named {}{}; each variable needs one", quote(.0), .1.iter().map(|near| format!(" (is it {}?)", quote(near))).format(""))]
    NoSuchColumn(String, Option<String>),
    #[error("{} has no level {}; its levels are {}", quote(variable), quote(cell), short_list(&levels.iter().map(|level| quote(level)).collect_vec(), 12))]
    NoSuchLevel { variable: String, cell: Box<str>, levels: Box<[String]> },
    #[error("column {} now holds {}, which it did not when first read; keep the data fixed during the run", quote(.0), quote(.1))]
    Changed(String, String),
    #[error("every cell of {} is missing; fill it, or drop it from the graph", quote(.0))]
    AllMissing(String),
    #[error("{} is continuous, and {} is no number; write one such as 2.5", quote(.0), quote(.1))]
    NoNumber(String, String),
    #[error("{} is cut at the quantiles of rows in which nothing was set, and it varies in none; add such rows", quote(.0))]
    NothingToCut(String),

    #[error(
        "some rows come from experiments or have a context, and this needs rows that were only observed; keep just those"
    )]
    NotObserved,
    #[error("the column {} names other columns, as if it listed the variables that were set in each row", quote(.0))]
    NamesTargets(String),
    #[error("the column {} has too many different cells to say what was done to each row", quote(.0))]
    NoLabels(String),
    #[error("{} was set in some rows, but cannot be used: {}; leave those rows out, or name their conditions as contexts", quote(&.0.name), .0.reason)]
    UnusableTarget(SetAside),
    #[error("this table has no column {}, which another has", quote(.0))]
    NotInEveryTable(String),
    #[error("the rows have groups or times, and this command needs independent rows")]
    NotIndependent,
    #[error("no cell of the column {} recurs, or all do, so it makes no groups", quote(.0))]
    NoGroups(String),
    #[error("the column {} gives no times; write numbers, or dates such as 2024-01-31", quote(.0))]
    NoTimes(String),
    #[error("this row has the same {} as an earlier one of its series", quote_all(.0))]
    SameTime(Vec<String>),
    #[error("the rows are said to be independent, and to have groups or times")]
    BothIndependent,
    #[error("the rows depend on each other by {}, which cannot be allowed for in a table held in parts; bring it into \
             memory", if .0.is_empty() { "their order".into() } else { quote_all(.0) })]
    DependentParts(Vec<String>),
    #[error(
        "groups and times cannot be allowed for together with experiments or contexts; analyse one condition at a time"
    )]
    DependentConditions,
    #[error("in column {}, {}; join the names or column numbers of the variables that were set by `+`", quote(.0), .1)]
    UnknownTarget(String, UnknownNames),
    #[error("in column {}, {} can be read in two ways; put each name in double quotes", quote(.0), quote(.1))]
    AmbiguousTargets(String, String),
    #[error("in column {}, the cell names this column itself; name the variables that were set", quote(.0))]
    OwnTarget(String),
    #[error("in column {}, 1 could be a flag or the number of the first column; write the name of the variable that was set", quote(.0))]
    FlagOrNumber(String),
    #[error("a variable is named {}, as the column of what was set would be", quote(.0))]
    DoColumnTaken(String),

    #[error("this looks like a covariance or correlation matrix")]
    LooksLikeMatrix,
    #[error("the file gives the sample size {0}, not {1}")]
    OtherSampleSize(usize, usize),
    #[error("the sample size is {0}, but covariances need at least 2 rows")]
    TinySample(usize),
    #[error("a covariance matrix has no categories; give the observations")]
    MatrixOfCategories,
    #[error("a covariance matrix has no rows to resample; give the observations")]
    MatrixWithoutRows,
    #[error("a covariance matrix has no groups or times; give the observations")]
    MatrixOfSeries,
    #[error("a matrix needs a row that names its variables")]
    MatrixWithoutNames,
    #[error("a covariance matrix is a square of numbers, with a row and a column for each name")]
    NotSquare,
    #[error("the matrix names {0} variables but has only {1} rows; put a name with spaces in quotes")]
    FewMatrixRows(usize, usize),
    #[error("a matrix of {0} variables has {0} rows, and here is another")]
    ExtraMatrixRow(usize),
    #[error("this row is named {}, but the column in its place is {}", quote(.0), quote(.1))]
    MisnamedRow(String, String),
    #[error("the row of {} has {found} entries, where {triangle} or {square} belong", quote(name))]
    MatrixRowLength { name: String, found: usize, triangle: usize, square: usize },
    #[error("{} is not a number", quote(.0))]
    BadEntry(String),
    #[error("the variance of {} is not a positive number; correct the diagonal", quote(.0))]
    BadVariance(String),
    #[error("the entry for {} and {} is missing; fill it in", quote(.0), quote(.1))]
    MissingEntry(String, String),
    #[error("the entry for {} and {} is given as both {} and {}; make the matrix symmetric", quote(.0), quote(.1), .2, .3)]
    Asymmetric(String, String, f64, f64),
    #[error("no data can have these covariances: the matrix is not positive semi-definite at {}; check those entries, \
             or give them with more digits", quote_all(.0))]
    Indefinite(Vec<String>),
}

fn set_aside(columns: &[SetAside]) -> String {
    columns.iter().take(10).map(|column| format!("{} ({})", quote(&column.name), column.reason)).join(", ")
}

fn misread(cell: &str) -> String {
    match readings(cell) {
        [Some(point), Some(comma)] => format!("that may be {point} or {comma}"),
        [None, None] => "correct it".into(),
        _ => "its decimal mark is not the column's, so correct it".into(),
    }
}

impl Problem for DataError {
    fn remedies(&self) -> Vec<Remedy> {
        use DataFault as Fault;
        use Remedy::{Correct, Give, Omit};
        use Setting::*;
        match &self.fault {
            Fault::Unknown(setting, _) => vec![Correct(*setting)],
            Fault::Binary | Fault::NotUtf8 => vec![Give(Encoding)],
            Fault::UnknownEncoding(_) => vec![Correct(Encoding)],
            Fault::BadSeparator => vec![Correct(Separator)],
            Fault::NoWorkbook => vec![Omit(Sheet)],
            Fault::SeveralSheets(_) => vec![Give(Sheet)],
            Fault::NoSuchHeader { .. } => vec![Correct(Header)],
            Fault::NoHeader => vec![Give(Header)],
            Fault::ShortRow(..) | Fault::LongRow(..) => vec![Give(Separator), Give(Header)],
            Fault::OneColumn => vec![Give(Separator)],
            Fault::NotANumber { cell, .. } if readings(cell) != [None; 2] => vec![Give(Decimal)],
            Fault::NotANumber { may_be_category: true, .. } => {
                vec![Give(Missing), Give(Discrete), Give(Ignore)]
            }
            Fault::NotANumber { .. } => vec![Give(Missing), Give(Ignore)],
            Fault::BothTypes(_) => vec![Correct(Discrete), Correct(Continuous)],
            Fault::TooLarge(Limit::Levels(_))
            | Fault::Collinear(_)
            | Fault::MissingEntry(..)
            | Fault::Indefinite(_) => vec![Give(Ignore)],
            Fault::NoSuchLevel { .. } if self.line.is_some() => vec![Give(Levels)],
            Fault::NoNumber(..) if self.line.is_some() => vec![Give(Missing), Give(Decimal)],
            Fault::NothingToCut(_) => vec![Give(Levels)],
            Fault::NamesTargets(_) => vec![Give(DoColumn), Give(Context), Give(Discrete)],
            Fault::NotInEveryTable(_) => vec![Give(Ignore), Give(DoColumn), Give(Context)],
            Fault::NotIndependent | Fault::DependentConditions | Fault::DependentParts(_) => {
                vec![Give(IndependentRows)]
            }
            Fault::NoGroups(_) => vec![Correct(Group)],
            Fault::NoTimes(_) => vec![Correct(Time)],
            Fault::SameTime(_) => vec![Give(Group), Give(Time)],
            Fault::BothIndependent => vec![Omit(IndependentRows)],
            Fault::DoColumnTaken(_) => vec![Correct(DoColumn)],
            Fault::LooksLikeMatrix => vec![Give(Rows)],
            Fault::OtherSampleSize(..) => vec![Omit(Rows)],
            Fault::NotSquare | Fault::ExtraMatrixRow(_) | Fault::BadEntry(_) => vec![Remedy::NoMatrix],
            Fault::MatrixOfCategories => vec![Omit(Discrete)],
            _ => Vec::new(),
        }
    }
}

impl DataFault {
    pub(crate) fn at(self, line: u64) -> DataError {
        DataError { file: None, line: Some(line), fault: self }
    }
}

impl<F: Into<DataFault>> From<F> for DataError {
    fn from(fault: F) -> Self {
        Self { file: None, line: None, fault: fault.into() }
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(row)) => write!(f, "row {row}: ")?,
            (None, None) => {}
        }
        self.fault.fmt(f)
    }
}
