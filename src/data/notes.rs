//! What the reader is told about a table: the lines passed over, the guesses made and the columns set aside.

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::names::{quote, quote_all};
use crate::remedy::{Problem, Remedy, Setting};
use crate::words::count;

/// A part of a file that was passed over.
#[derive(Display)]
pub(super) enum Skipped {
    #[display("line {_0} names the columns; what is above it was skipped")]
    Titles(u64),
    #[display("line {_0} was skipped as units or a subheading")]
    Units(u64),
    #[display("the remarks from line {_0} on were skipped")]
    Remarks(u64),
    #[display("{} that {} up the rows above, from line {_1}, {} skipped",
              count(*_0, "row"), if *_0 == 1 { "sums" } else { "sum" }, if *_0 == 1 { "was" } else { "were" })]
    Totals(usize, u64),
    #[display("{} that began as comments do, from line {_1}, {} skipped; to keep one, put its first cell in quotes",
              count(*_0, "row"), if *_0 == 1 { "was" } else { "were" })]
    Comments(usize, u64),
    #[display("{} without any value, from line {_1}, {} left out", count(*_0, "row"), if *_0 == 1 { "was" } else { "were" })]
    Empty(usize, u64),
    #[display("the sheet {} was read, since no other holds a table", quote(_0))]
    Sheets(String),
    #[display("column {_0} has no name and was left out, as row names are")]
    Unnamed(usize),
    #[display("the knowledge from line {_0} on counts only if the file is also given as knowledge")]
    Knowledge(u64),
}

impl Problem for Skipped {
    fn remedies(&self) -> Vec<Remedy> {
        Vec::from_iter(matches!(self, Self::Knowledge(_)).then_some(Remedy::Give(Setting::Knowledge)))
    }
}

/// Something about a column that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Guess {
    Codes,
    Unordered,
    Scale,
    NumbersAndWords,
    MergedSpellings,
    RareLevels,
    Lists,
    MissingCode(String),
    PossibleCode(String),
    LooksMissing(String),
}

/// A guess, and the columns that it was made about.
pub(super) struct Guessed<'a>(pub Guess, pub Vec<&'a String>);

impl std::fmt::Display for Guessed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = quote_all(&self.1);
        match &self.0 {
            Guess::Codes => write!(f, "The few whole numbers in {names} are read as categories."),
            Guess::Unordered => write!(
                f,
                "The few whole numbers in {names} are read as categories, since other columns do not rise or fall with them."
            ),
            Guess::Scale => write!(f, "The few whole numbers in {names} are read as a scale."),
            Guess::NumbersAndWords => write!(f, "The numbers and words in {names} are read as categories."),
            Guess::MergedSpellings => {
                write!(f, "Categories of {names} that differ only in case or a full stop are joined.")
            }
            Guess::RareLevels => write!(
                f,
                "A category has fewer than 5 rows in {names}, which is too few to learn much about it."
            ),
            Guess::Lists => {
                write!(f, "Cells such as 1,3 in {names} are read as categories that list some options.")
            }
            Guess::MissingCode(code) => {
                write!(f, "{code} stands apart from the other values in {names}, so it is read as missing.")
            }
            Guess::PossibleCode(code) => write!(
                f,
                "{code} in {names} is read as a value, though it may be a code for a missing answer."
            ),
            Guess::LooksMissing(label) => {
                write!(f, "{label} is given as text in {names}, so it is read as a category.")
            }
        }
    }
}

impl Problem for Guessed<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        vec![match &self.0 {
            Guess::Codes | Guess::Unordered => Remedy::Give(Setting::Continuous),
            Guess::Scale => Remedy::Give(Setting::Discrete),
            Guess::NumbersAndWords | Guess::PossibleCode(_) | Guess::LooksMissing(_) => {
                Remedy::Give(Setting::Missing)
            }
            Guess::Lists => Remedy::Give(Setting::Decimal),
            Guess::MergedSpellings => Remedy::KeepSpellings,
            Guess::MissingCode(_) => Remedy::Give(Setting::NotMissing),
            Guess::RareLevels => return Vec::new(),
        }]
    }
}

/// What was made of rows that are not independent.
#[derive(Display)]
pub(super) enum Dependence<'a> {
    #[display("Rows with the same {} are alike, so they are taken as a group.", quote_all(*_0))]
    Groups(&'a [String]),
    #[display("Rows that follow each other in {} are related, so that is taken as their time.", quote_all(*_0))]
    Time(&'a [String]),
    #[display(
        "Each row is like the last few, and no column explains that, so their order is taken as time, the first being the earliest."
    )]
    Order,
    #[display(
        "What rises at nearly every step is taken as a running total, and its rise is analysed: {}.",
        quote_all(_0)
    )]
    Totals(Vec<String>),
    #[display("Left out for lack of a group or a time: {}.", count(*_0, "row"))]
    Unplaced(usize),
    #[display(
        "Rows that are near in {} are alike. With experiments or contexts that is not allowed for, so some edges may \
         be false.",
        if _0.is_empty() { "the file".into() } else { quote_all(_0) }
    )]
    Ignored(Vec<String>),
}

impl Problem for Dependence<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::Groups(_) => vec![Remedy::Give(Setting::Group), Remedy::Give(Setting::IndependentRows)],
            Self::Time(_) | Self::Order => {
                vec![Remedy::Give(Setting::Time), Remedy::Give(Setting::IndependentRows)]
            }
            Self::Totals(_) | Self::Unplaced(_) | Self::Ignored(_) => Vec::new(),
        }
    }
}

/// A column that takes no part in the analysis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why, in words.
    pub reason: String,
}

impl SetAside {
    /// Whether the user asked for it to be left out.
    pub fn is_ignored(&self) -> bool {
        self.reason == Unusable::Ignored.to_string()
    }

    /// Whether it gives the rows' groups or time, and so is used although it is no variable.
    pub fn places_rows(&self) -> bool {
        self.reason == Unusable::Placing.to_string()
    }
}

/// Why a column is set aside.
#[derive(Clone, Copy, Display)]
pub(crate) enum Unusable<'a> {
    #[display("ignored on request")]
    Ignored,
    #[display("empty")]
    Empty,
    #[display("constant")]
    Constant,
    #[display("dates or times")]
    Dates,
    #[display("a part of the date")]
    Calendar,
    #[display(
        "constant in each series, so that it is part of the series' own level; with 0 lags it is analysed"
    )]
    Level,
    #[display("the rows' group or time")]
    Placing,
    #[display("fixed by the group and the time")]
    Scheduled,
    #[display("the same as {}", quote(_0))]
    Past(&'a str),
    #[display("an identifier: it numbers the rows")]
    RowNumbers,
    #[display("an identifier or free text: too many different values for categories")]
    FreeText,
    #[display("an identifier or free text: {values} different values in {cells} cells")]
    Unrepeated { values: usize, cells: usize },
    #[display("a duplicate of {}{_1}", quote(_0))]
    Duplicate(&'a str, Likeness),
}

impl Unusable<'_> {
    pub fn of(self, column: &str) -> SetAside {
        SetAside { name: column.into(), reason: self.to_string() }
    }
}

/// In what way two columns are one.
#[derive(Clone, Copy, Display)]
pub(crate) enum Likeness {
    #[display("")]
    Same,
    #[display(", on another scale")]
    Rescaled,
    #[display(", up to its labels")]
    Relabelled,
}
