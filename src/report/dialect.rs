//! Remedies in the words of a front end.

use itertools::Itertools;

use crate::remedy::{Command, Notes, Remedy, Setting};

/// How a front end names options and commands. The defaults are the library's own names.
pub trait Dialect: Sync {
    /// An option, perhaps with a value.
    fn setting(&self, setting: Setting, value: Option<&str>) -> String {
        value.map_or_else(|| format!("`{setting}`"), |value| format!("`{setting}` {value}"))
    }

    /// A command.
    fn command(&self, command: Command) -> String {
        format!("`{command}`")
    }

    /// The way to get the whole of an answer as JSON.
    fn json(&self) -> &'static str {
        "the JSON"
    }

    /// The ways to get more than a short summary, as a sentence.
    fn more(&self) -> &'static str {
        "The full summary and the report have every edge, reason and assumption."
    }
}

impl Dialect for () {}

impl dyn Dialect + '_ {
    /// Some remedies as alternatives, such as "give a larger ..., or run ...".
    pub fn advice(&self, remedies: &[Remedy]) -> Option<String> {
        (!remedies.is_empty()).then(|| remedies.iter().map(|&remedy| self.remedy(remedy)).join(", or "))
    }

    /// Each note, followed by its remedies.
    pub fn notes(&self, notes: &Notes) -> Vec<String> {
        let note = |(text, remedies): (&str, Vec<Remedy>)| match self.advice(&remedies) {
            Some(advice) => format!("{}; {advice}.", text.trim_end_matches('.')),
            None => text.into(),
        };
        notes.iter().map(note).collect()
    }

    fn remedy(&self, remedy: Remedy) -> String {
        use Setting::*;
        let (name, with) =
            (|setting| self.setting(setting, None), |setting, value| self.setting(setting, Some(value)));
        match remedy {
            Remedy::Give(Ignore) => format!("leave a column out with {}", name(Ignore)),
            Remedy::Give(Discrete) => format!("{} reads them as categories", name(Discrete)),
            Remedy::Give(Continuous) => format!("{} reads them as a scale", name(Continuous)),
            Remedy::Give(Missing) => format!("give {} what stands for a missing cell", name(Missing)),
            Remedy::Give(NotMissing) => format!("if it stands for itself, name it with {}", name(NotMissing)),
            Remedy::Give(Separator) => format!("give the right {}", name(Separator)),
            Remedy::Give(Decimal) => format!("give {} or {}", with(Decimal, "point"), with(Decimal, "comma")),
            Remedy::Give(Encoding) => format!(
                "name its encoding, as in {} (Excel's in Western Europe and the Americas) or {}",
                with(Encoding, "windows-1252"),
                with(Encoding, "utf-16le")
            ),
            Remedy::Give(Sheet) => format!("choose one with {}", name(Sheet)),
            Remedy::Give(Header) => {
                format!(
                    "give the line of the names, as in {} ({} if there is none)",
                    with(Header, "1"),
                    with(Header, "0")
                )
            }
            Remedy::Give(Rows) => format!("give its sample size with {}", name(Rows)),
            Remedy::Give(DoColumn) => {
                format!("if a column lists what was set, name it with {}", name(DoColumn))
            }
            Remedy::Give(Context) => {
                format!("if it names conditions whose targets are unsure, give {}", name(Context))
            }
            Remedy::Give(Group) => format!("name the column of the groups with {}", name(Group)),
            Remedy::Give(Time) => format!("name the columns of the time with {}", name(Time)),
            Remedy::Give(IndependentRows) => {
                format!("take the rows as independent with {}", name(IndependentRows))
            }
            Remedy::Give(Selection) => format!("{} allows for that", name(Selection)),
            Remedy::Give(Levels) => {
                format!("give {} a table or a model that shows them all", name(Levels))
            }
            Remedy::Give(Randomised) => format!("name what was assigned at random with {}", name(Randomised)),
            Remedy::Give(NoHiddenCause) => {
                format!("if you can rule out a hidden cause, give {}", name(NoHiddenCause))
            }
            Remedy::Give(Adjust) => format!("give your own set with {}", name(Adjust)),
            Remedy::Give(OnTreated) => format!("{} gives the effect in them", name(OnTreated)),
            Remedy::Give(setting) => format!("give {}", name(setting)),
            Remedy::Correct(setting) => format!("correct {}", name(setting)),
            Remedy::Raise(setting) => format!("give more {}", name(setting)),
            Remedy::Lower(setting) => format!("give a smaller {}", name(setting)),
            Remedy::Omit(setting) => format!("leave {} out", name(setting)),
            Remedy::MissingCode(code) => {
                format!("if it marks missing cells, give {}", self.setting(Missing, Some(&code.to_string())))
            }
            Remedy::KeepSpellings => format!("{} keeps them apart", name(Discrete)),
            Remedy::NoMatrix => format!("for a table of observations, leave {} out", name(Rows)),
            Remedy::ResultOf(command) => format!("give a result of {}", self.command(command)),
            Remedy::Run(command) => format!("run {}", self.command(command)),
            Remedy::KnowledgeFor(command) => format!("give the knowledge to {}", self.command(command)),
            Remedy::SameLimits(command) => {
                format!(
                    "give {} the same {} and {}",
                    self.command(command),
                    name(MaxTargets),
                    name(CannotSet)
                )
            }
            Remedy::LeanCover => format!("on a known graph, give {}", with(Cover, "lean")),
            Remedy::CutBins => format!("give both {} and {}", name(Levels), name(Bins)),
            Remedy::BothBounds => format!("give {} and {}", name(MaxComponent), name(MaxParents)),
            Remedy::CoverUnknownGraph => {
                format!("run {} with {}", self.command(Command::Plan), name(UnknownGraph))
            }
            Remedy::Settle => format!(
                "get experiments from {}, run them, and give every table so far to {}",
                self.command(Command::Plan),
                self.command(Command::Resolve)
            ),
        }
    }
}
