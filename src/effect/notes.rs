//! The sentences that an effect stores.

use derive_more::Display;

use crate::data::SetAside;
use crate::data::names::{nearest_name, quote};
use crate::remedy::{Command, Notes, Problem, Remedy, Setting};
use crate::words::{count, grouped, list, short_list, significant};

pub(super) const THE_SET: &str = "the adjustment set";
const SLOPE: &str = "The estimate is a least-squares slope";

/// How an estimate was made, what else to know of it, or why there is none.
#[derive(Display)]
pub(super) enum EffectNote<'a> {
    #[display("Too many graphs obey the knowledge to check them all, so a valid set may have been missed.")]
    GaveUp,
    #[display("Many sampled graphs disagree with this answer, so do not rely on it without an experiment.")]
    Disputed,
    #[display("The interval reaches 0, since {_0} does not cause {_1} in {:.0}% of the sampled graphs.", 100.0 * _2)]
    ReachesZero(&'a str, &'a str, f64),
    #[display("The result is incomplete: its run was cut short.")]
    Incomplete,
    #[display("The graph was found without this knowledge, and {_0} of its {_1} sampled graphs obey it.")]
    FewObey(usize, usize),
    #[display("The graph has causes of {_0}, so the data speak against its being randomised.")]
    NotRandom(&'a str),
    #[display("What you know of the study may identify the effect.")]
    TellMore { is_class: bool },
    #[display("{} is taken as hidden: {}.", _0.name, _0.reason)]
    Unmeasured(&'a SetAside),
    #[display(
        "The data lack {}, so the estimates that other graphs would give are left out.",
        short_list(_0, 8)
    )]
    RivalsUnread(Vec<&'a String>),
    #[display(
        "{} of {} rows lack a cell of these variables and are left out. That is sound if cells are \
         missing for reasons unrelated to the values.",
        grouped(left_out),
        grouped(all)
    )]
    MissingCells { left_out: usize, all: usize },
    #[display(
        "{SLOPE}, and takes all relations to be linear with normal errors. From correlations, its units are standard deviations."
    )]
    FromCovariances,
    #[display("The values of {} are held fixed as categories, since no curve fits them.", list(_0))]
    Labels(Vec<&'a str>),
    #[display("The {} rows in which something was set are left out.", grouped(_0))]
    RowsSet(usize),
    #[display("The contexts in {_0} are held fixed too, as they are in the graph.")]
    Contexts(&'a str),
    #[display("{SLOPE}.")]
    Slope,
    #[display(
        "{SLOPE}, with curves for the covariates. It is right if these fit either the cause or the outcome."
    )]
    SlopeWithCurves,
    #[display("The response is not a straight line, so the slope is only a weighted average of its slopes.")]
    Bends,
    #[display("One row, in which {_0} is {}, carries most of the slope. Check that it is no error.", significant(*_1))]
    Outlier(&'a str, f64),
    #[display("It rests on only {} in which {_1} is {_2}.", count(*_0, "row"))]
    SmallArm(usize, &'a str, &'a str),
    #[display("Rows are compared within each combination of the adjustment set's levels, with no model.")]
    Stratified,
    #[display(
        "The estimate is doubly robust: a regression with curves, weighted by each row's chance of its treatment. It \
         is right if either model is."
    )]
    DoublyRobust,
    #[display(
        "The estimate is by two-stage least squares. If the effect differs between rows, it is that in the rows whose \
         {_0} the instrument moves, provided that it moves them all the same way."
    )]
    TwoStages(&'a str),
    #[display(
        "The estimate joins two regressions: of the mediators on the cause, and of the outcome on both."
    )]
    TwoSteps,
    #[display(
        "The change from {from} to {to} is the effect in {} of the {} rows. In the rest, one of the two levels is \
         absent or rare.",
        grouped(rows),
        grouped(all)
    )]
    PartOverlap { from: &'a str, to: &'a str, rows: usize, all: usize },
    #[display("The rows of one level may all have counterparts at the other.")]
    TryTreated,
    #[display("There is no estimate for the change from {_0} to {_1}: too few comparable rows have both.")]
    NoOverlap(&'a str, &'a str),
    #[display("There is no estimate: too few rows are complete.")]
    TooFewRows,
    #[display("There is no estimate: these variables' covariances are singular, or rest on too few rows.")]
    Singular,
    #[display("There is no estimate: given the adjustment set, {_0} does not vary in enough rows.")]
    NoVariation(&'a str),
    #[display("There is no estimate: {_0} has one level in the rows that are complete.")]
    OneLevel(&'a str),
    #[display("There is no estimate: the instrument moves {_0} too little (its F statistic is under 10).")]
    WeakInstrument(&'a str),
    #[display("There is no estimate: an instrument needs a cause that is a number or has two levels.")]
    ManyLevels,
    #[display(
        "There is no estimate: an instrument or the front door needs the rows, and not only their covariances."
    )]
    NeedsRows,
    #[display(
        "There is no estimate: an instrument or the front door does not give the effect on the treated."
    )]
    NotForTreated,
    #[display("There is no estimate: an instrument or the front door needs independent rows.")]
    NeedsIndependence,
    #[display("{SLOPE} within the groups of {}, so nothing that a group shares can bias it.", list(*_0))]
    WithinGroups(&'a [String]),
    #[display(
        "{SLOPE} over the means of the {_1} groups of {}, since the cause or the outcome is constant in each.", list(*_0)
    )]
    BetweenGroups(&'a [String], usize),
    #[display("{SLOPE}, with any trend and seasons taken out.")]
    WithoutCycles,
    #[display(
        "{_0} is changed at one step only, and then runs free. The response follows from a linear regression of each \
         series on the last {}, with any levels, trends and seasons taken out.", count(*_1, "step")
    )]
    Impulse(&'a str, usize),
    #[display(
        "The relations of {} bend, and the response follows straight lines, so it may be far off.",
        list(_0)
    )]
    CurvedSeries(Vec<String>),
    #[display("The rows may be selected, so this is the effect in rows like them.")]
    SelectedRows,
    #[display(
        "{_0} may affect which rows were recorded. That can bias any estimate, and no adjustment mends it."
    )]
    MaySelect(&'a str),
}

impl EffectNote<'_> {
    /// Whether the reader must see it beside the estimate, or in its place.
    pub fn is_warning(&self) -> bool {
        use EffectNote::*;
        matches!(self, Bends | Outlier(..) | SmallArm(..))
            || matches!(
                self,
                NoOverlap(..) | TooFewRows | Singular | NoVariation(_) | OneLevel(_) | WeakInstrument(_)
            )
            || matches!(self, ManyLevels | NeedsRows | NotForTreated | NeedsIndependence)
    }
}

/// Notes, and the texts of the warnings among them.
#[derive(Default)]
pub(super) struct Remarks {
    pub notes: Notes,
    pub warnings: Vec<String>,
}

impl Remarks {
    pub fn push(&mut self, note: EffectNote) {
        self.warnings
            .extend(Some(note.to_string()).filter(|text| note.is_warning() && !self.warnings.contains(text)));
        self.notes.push(note);
    }

    pub fn extend<'a>(&mut self, notes: impl IntoIterator<Item = EffectNote<'a>>) {
        notes.into_iter().for_each(|note| self.push(note));
    }
}

impl Problem for EffectNote<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::FewObey(..) => vec![Remedy::KnowledgeFor(Command::Discover)],
            Self::TellMore { is_class } => {
                let settings = [Setting::Randomised, Setting::Adjust, Setting::NoHiddenCause];
                settings[..2 + usize::from(*is_class)].iter().copied().map(Remedy::Give).collect()
            }
            Self::ReachesZero(..) => vec![Remedy::Give(Setting::NoHiddenCause)],
            Self::TryTreated => vec![Remedy::Give(Setting::OnTreated)],
            Self::NotForTreated => vec![Remedy::Omit(Setting::OnTreated)],
            _ => Vec::new(),
        }
    }
}

/// What an estimate takes for granted, by the names of the cause `x` and the outcome `y`.
#[derive(Display)]
pub(super) enum Assumption<'a> {
    #[display("{x} does not cause {y}")]
    NoEffect { x: &'a str, y: &'a str },
    #[display("{x} was assigned at random{}", if *is_adjusted { ", and affects nothing in the adjustment set" } else { "" })]
    Randomised { x: &'a str, is_adjusted: bool },
    #[display("{y} does not cause {x}, and they have no common cause{}", held(given))]
    Unconfounded { x: &'a str, y: &'a str, given: Vec<String> },
    #[display("{} can affect {y} only through {x}, and nothing confounds that{}", list(by), held(given))]
    Instrument { x: &'a str, y: &'a str, by: Vec<String>, given: Vec<String> },
    #[display(
        "{x} affects {y} only through {0}, and no hidden cause joins {0} to either{1}",
        list(through),
        held(given)
    )]
    FrontDoor { x: &'a str, y: &'a str, through: Vec<String>, given: Vec<String> },
    #[display("no hidden cause joins {x} to {y} or to its causes, once the past{} held fixed", match &given[..] {
        [] => " is".into(),
        given => format!(" and the same step of {} are", short_list(given, 6)),
    })]
    UnconfoundedStep { x: &'a str, y: &'a str, given: Vec<String> },
}

fn held(given: &[String]) -> String {
    match given {
        [] => String::new(),
        [only] => format!(" once {only} is held fixed"),
        _ => format!(" once {} are held fixed", list(given)),
    }
}

/// How the rows that can be compared differ from the others in one covariate.
#[derive(Display)]
pub(super) enum Distinction<'a> {
    #[display("{_0} is {}{}", if _1.len() > 1 { "one of " } else { "" }, short_list(_1, 8))]
    Only(&'a str, Vec<&'a str>),
    #[display("{_0} is {} {}", if _1.len() > 1 { "none of" } else { "not" }, short_list(_1, 8))]
    Not(&'a str, Vec<&'a str>),
    #[display("{_0} is {_1} in {:.0}% (in the others, {:.0}%)", 100.0 * _2[0], 100.0 * _2[1])]
    Share(&'a str, &'a str, [f64; 2]),
    #[display("{_0} averages {} (in the others, {})", significant(_1[0]), significant(_1[1]))]
    Mean(&'a str, [f64; 2]),
    #[display("{_0} lies mostly between {} and {}", significant(_1[0]), significant(_1[1]))]
    Range(&'a str, [f64; 2]),
}

/// What is wrong with a path, by the names of its start and of its next node or its end.
#[derive(Display)]
pub(super) enum Flaw<'a> {
    #[display(
        "{_0} causes {_1}, but nothing in the graph rules out a hidden cause of both (the edge is not visible)."
    )]
    Invisible(&'a str, &'a str),
    #[display("the circle at {_0} leaves open whether it causes {_1} or they only share a hidden cause.")]
    Circle(&'a str, &'a str),
    #[display(
        "the circle at {_0} leaves open whether it causes {_1}, {_1} causes {_0}, or they only share a hidden cause."
    )]
    TwoCircles(&'a str, &'a str),
    #[display("the circle at {_0} leaves open whether it causes {_1} or {_1} causes {_0}.")]
    EitherWay(&'a str, &'a str),
    #[display(
        "this path can carry an association that is no effect, and no set closes all such paths without \
         blocking the effect or opening another."
    )]
    Unblockable,
    #[display("this path can carry an association that is no effect, and the set does not close it.")]
    Open,
    #[display(
        "{_1} can be an effect of {_0}, so holding it fixed can hide part of the effect or add a false one."
    )]
    Descendant(&'a str, &'a str),
    #[display("the graph lacks this column, and so cannot say whether it is safe to adjust for.")]
    Unknown,
    #[display(
        "nothing in the graph rules out a common cause of the two, which the past does not hold fixed."
    )]
    SharedShock,
    #[display("the graph or the knowledge says that {_0} does not cause {_1}.")]
    Denied(&'a str, &'a str),
}

/// The experiment that settles an effect, and with it the cause's circles towards the `open` neighbours.
pub(super) fn experiment(cause: &str, outcome: &str, open: &[&str]) -> String {
    let text =
        format!("Randomise {cause} and record {outcome}: that measures the effect, with no adjustment.");
    match open {
        [] => text,
        [only] => format!("{text} It also settles the circles at {cause}: see whether {only} responds."),
        _ => format!("{text} It also settles the circles at {cause}: see which of {} respond.", list(open)),
    }
}

/// Why the data have no usable column for a variable of the graph.
pub(super) fn why_unmeasured(name: &str, set_aside: &[SetAside]) -> SetAside {
    let others = set_aside.iter().map(|column| column.name.as_str()).collect::<Vec<_>>();
    let reason = match (set_aside.iter().find(|column| column.name == name), nearest_name(name, &others)) {
        (Some(column), _) => format!("its column cannot be used ({})", column.reason),
        (None, Some(near)) => format!("no column has that name (is it {}?)", quote(near)),
        (None, None) => "no column has that name".into(),
    };
    SetAside { name: name.into(), reason }
}
