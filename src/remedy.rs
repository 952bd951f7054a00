//! What the user can do about an error or a note.
//!
//! An error's text names the cause, and any remedy that lies in the user's own files. A remedy that takes an option
//! or another command is a [`Remedy`], which each front end puts in its own words.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// An option of the library.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each is described where its options are")]
pub enum Setting {
    Ignore,
    Discrete,
    Continuous,
    Missing,
    NotMissing,
    Separator,
    Decimal,
    Encoding,
    Sheet,
    Header,
    Knowledge,
    Rows,
    DoColumn,
    Context,
    Group,
    Time,
    Lags,
    IndependentRows,
    Selection,
    Levels,
    Bins,
    Hide,
    Alpha,
    Epsilon,
    Method,
    Cover,
    TopUp,
    UnknownGraph,
    MaxComponent,
    MaxParents,
    MaxTargets,
    CannotSet,
    MaxRounds,
    Adjust,
    Baseline,
    OnTreated,
    Randomised,
    NoHiddenCause,
}

/// Something that the library does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each is the function of that name")]
pub enum Command {
    Discover,
    Explain,
    Effect,
    Plan,
    Resolve,
    Check,
    Test,
    Learn,
}

/// A way on. Results store those of their notes, so a variant that a note has used keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// Use this option, for what it is there for.
    Give(Setting),
    /// Change the value that was given.
    Correct(Setting),
    /// Give a larger value.
    Raise(Setting),
    /// Give a smaller value.
    Lower(Setting),
    /// Do not give it.
    Omit(Setting),
    /// Declare that this number marks missing cells.
    MissingCode(i32),
    /// Declare the column discrete, so that its spellings stay apart.
    KeepSpellings,
    /// Give no sample size, so that the data are read as observations.
    NoMatrix,
    /// Give what this command wrote.
    ResultOf(Command),
    /// Run this command.
    Run(Command),
    /// Give the knowledge to this command.
    KnowledgeFor(Command),
    /// Tell this command of the same limits on the experiments.
    SameLimits(Command),
    /// Ask for the smallest kind of cover.
    LeanCover,
    /// Give a number of bins, and a table to take their cuts from.
    CutBins,
    /// Give both bounds on an unknown graph.
    BothBounds,
    /// Plan for an unknown graph.
    CoverUnknownGraph,
    /// Plan experiments, run them, and resolve the graph.
    Settle,
}

/// An error, or a note in a result.
pub trait Problem: Display {
    /// The options and commands that would help. Any one will do.
    fn remedies(&self) -> Vec<Remedy> {
        Vec::new()
    }
}

/// What else the reader of a result should know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    #[serde(default)]
    notes: Vec<String>,
    /// Each with the position of its note.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    remedies: Vec<(usize, Remedy)>,
}

impl Notes {
    /// Each note's text and remedies.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Vec<Remedy>)> {
        let remedies = |at| self.remedies.iter().filter(|entry| entry.0 == at).map(|entry| entry.1).collect();
        self.notes.iter().enumerate().map(move |(at, text)| (text.as_str(), remedies(at)))
    }

    /// The texts alone.
    pub fn texts(&self) -> &[String] {
        &self.notes
    }

    /// Adds a note, unless it is there already.
    pub(crate) fn push(&mut self, note: impl Problem) {
        self.insert(note.to_string(), note.remedies());
    }

    pub(crate) fn append(&mut self, other: &Self) {
        other.iter().for_each(|(text, remedies)| self.insert(text.into(), remedies));
    }

    fn insert(&mut self, text: String, remedies: Vec<Remedy>) {
        if !self.notes.contains(&text) {
            self.remedies.extend(remedies.into_iter().map(|remedy| (self.notes.len(), remedy)));
            self.notes.push(text);
        }
    }
}

impl<P: Problem> Extend<P> for Notes {
    fn extend<I: IntoIterator<Item = P>>(&mut self, notes: I) {
        notes.into_iter().for_each(|note| self.push(note));
    }
}

impl<P: Problem> FromIterator<P> for Notes {
    fn from_iter<I: IntoIterator<Item = P>>(notes: I) -> Self {
        let mut all = Self::default();
        all.extend(notes);
        all
    }
}

impl Problem for String {}
