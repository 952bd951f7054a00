//! The sentences that the results of a study store.

use std::fmt;

use derive_more::Display;

use super::error::Error;
use super::failure::{Against, Failure};
use super::graph::candidate::Candidate;
use crate::remedy::{Command, Problem, Remedy, Setting};
use crate::words::{count, short_list, significant};

/// What else the reader of a result should know.
#[derive(Display)]
pub(super) enum Note<'a> {
    #[display("{_0} repeats {_1}, so its rows count once.")]
    Repeated(&'a str, &'a str),
    #[display("Not in the graph, and left out of {_0}: {}.", short_list(_1, 6))]
    Unused(&'a str, &'a [&'a str]),
    #[display("Not in the graph, and left out of {_0}: {}. Its rows count as observed.", short_list(_1, 6))]
    UnusedWithoutRegimes(&'a str, &'a [&'a str]),
    #[display("{} {} missing: {}. That does no harm if \
               cells go missing for reasons unrelated to the values.", count(*_0, "cell"), if *_0 == 1 { "is" } else { "are" }, short_list(_1, 12))]
    Missing(usize, &'a [String]),
    #[display("In {table}, {} of {column} counted as missing for lying far beyond all the others: see {} on line {line}. \
               If that is no slip, use logarithms.", count(*cells, "cell"), significant(*first))]
    Wild { table: &'a str, column: &'a str, cells: usize, first: f64, line: u64 },
    #[display("Taken as categories, since they have few different numbers: {}.", short_list(_0, 6))]
    FewNumbers(&'a [String]),
    #[display("{_0} has levels that were not seen before: {}.", short_list(_1, 6))]
    NewLevels(&'a str, &'a [String]),
    #[display(
        "The graph was resolved from {_0} rows, and these tables have only {_1}. Give every table so far."
    )]
    FewerRows(usize, usize),
    #[display("The searches ended in different graphs, so the probabilities are rough.")]
    Unconverged,

    #[display("No further experiment within the limits would settle a mark.")]
    NoMoreToTeach,
    #[display("No row is purely observed. Add an observational run: it shows missing edges best.")]
    NoObservation,
    #[display("No row is purely observed, and the check needs such a run.")]
    NoBaseline,
    #[display("No row is an experiment, so graphs with the same independences pass alike.")]
    NoExperiment,
    #[display("Too few rows for some tests of {}.", short_list(_0, 6))]
    Sparse(&'a [String]),
    #[display("The experiments reject the graph at {}, so no bound or interval holds.", short_list(_0, 6))]
    Rejected(&'a [String]),

    #[display("The model has edges that the graph lacks, so they were added: {}.", short_list(_0, 6))]
    Widened(&'a [String]),
    #[display("The bounds range over feasible interventions only.")]
    FeasibleOnly,
    #[display("On a wrong graph, systems compare only under the same experiments. Run one plan on both.")]
    OtherPlans,
    #[display("The systems differ, but on a wrong graph the place may be another.")]
    PlaceOnWrongGraph,
    #[display(
        "The tables have no experiment in common. Run one plan on both, with fixed levels for categories."
    )]
    NothingShared,
    #[display("Without a graph, the place is a best guess: what a changed variable causes changes too.")]
    PlaceWithoutGraph,
    #[display("Without a graph, proving equality takes both bounds on it.")]
    NoBounds,
    #[display("The experiments do not cover every graph within the bounds.")]
    Uncovered,
    #[display("There are too many graphs within the bounds to prove equality on all.")]
    TooManyToProve,

    #[display(
        "Without a graph, the place is a best guess: a changed variable's neighbours seem to change too."
    )]
    PlaceAmongNeighbours,
    #[display(
        "Not wholly compared, so equality cannot be shown: {}. Both systems need rows that leave each free, at like \
               values of its causes.",
        short_list(_0, 6)
    )]
    NotCompared(&'a [String]),
    #[display("Hidden causes tie more than {_0} variables together, so not every intervention was covered.")]
    LargeDistrict(usize),

    #[display(
        "Too few rows tell what {} would do under some interventions. Queries that need that are refused.",
        short_list(_0, 6)
    )]
    NoRowsFor(&'a [String]),
    #[display(
        "The equations of {} do not wholly reproduce their own rows, so take the answers as rough. A test cannot \
               tell a change there from that misfit; compare with the rows themselves.",
        short_list(_0, 6)
    )]
    Misfit(&'a [String]),
    #[display(
        "The graph is open. The answer averages over {_0} plausible graphs, and its interval spans their disagreement."
    )]
    Averaged(usize),
    #[display(
        "Graphs with {_0:.0}% of the probability are left out, and the truth may lie outside the interval. In one, {_1}."
    )]
    LeftOut(f64, &'a Error),
    #[display(
        "This takes {} to values near which there were no rows. Each relation is taken to go on as it did, and the \
               interval cannot allow for every bend there.",
        short_list(_0, 6)
    )]
    Extrapolated(&'a [String]),

    #[display("No table is starved, so this plan only observes.")]
    NothingStarved,
    #[display("No feasible experiment would fill a starved table, so this plan only observes.")]
    NothingFeasible,
    #[display("The tables that chose this top-up may train the learner, but a test needs fresh data.")]
    FreshData,
    #[display("Edges that such experiments cannot settle should be kept, instead of waited for.")]
    Unsettleable,
    #[display("The limits leave some parents of {} observed rather than set.", short_list(_0, 6))]
    ObservedParents(&'a [String]),
    #[display(
        "No feasible intervention needs the uncovered blocks, so a test's bound should be over feasible ones only."
    )]
    UncoveredBlocks,
    #[display(
        "There are too many graphs to verify. Without limits, these random experiments cover the true one with \
               probability 0.95 (Lemma 10)."
    )]
    Unverified,
}

impl Problem for Note<'_> {
    fn remedies(&self) -> Vec<Remedy> {
        vec![match self {
            Self::UnusedWithoutRegimes(..) => Remedy::Give(Setting::DoColumn),
            Self::Rejected(_) => Remedy::Run(Command::Check),
            Self::NoRowsFor(_) => Remedy::Run(Command::Plan),
            Self::FewNumbers(_) => Remedy::Give(Setting::Continuous),
            Self::NoBounds => Remedy::BothBounds,
            Self::Uncovered => Remedy::CoverUnknownGraph,
            Self::Unsettleable => Remedy::SameLimits(Command::Resolve),
            Self::UncoveredBlocks => Remedy::SameLimits(Command::Test),
            _ => return Vec::new(),
        }]
    }
}

/// What a limited plan for an unknown graph leaves uncovered.
pub(super) const BEYOND_LIMITS: &str = "the blocks whose parents cannot all be set together";
/// What messages call the rows that a network gives.
pub(super) const SIMULATED: &str = "the simulated table";

/// What an experiment is for, with the variables that it is about.
#[derive(Display)]
pub(super) enum Purpose<'a> {
    #[display("Observes the system untouched.")]
    Observation,
    #[display("Gives the baseline for checking the graph.")]
    Check,
    #[display("Finds the direct causes of {}.", short_list(_0, 4))]
    Causes(&'a [&'a String]),
    #[display("Looks for a hidden cause that joins {}.", short_list(_0, 4))]
    Confounder(&'a [&'a String]),
    #[display("Shows {} with the parents set, to compare with seeing them.", short_list(_0, 4))]
    Baseline(&'a [&'a String]),
    #[display("Measures the response of {}.", short_list(_0, 4))]
    Table(&'a [&'a String]),
    #[display("Should remove the doubt of {_0:.1} circles{}.", match _1 {
        [] => String::new(),
        questions => format!(", and settle whether {}", short_list(questions, 6)),
    })]
    Teaches(f64, &'a [String]),
    #[display("One of the random experiments that together make the cover.")]
    Random,
}

/// How the experiments differ from the first graph.
#[derive(Display)]
pub(super) enum Overruled<'a> {
    #[display("the expected arrow {_0} was not found")]
    Absent(&'a Candidate),
    #[display("{_0} was found, though it was not expected")]
    Present(&'a Candidate),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { variable, against, given, .. } = self;
        match against {
            Against::Experiment => write!(f, "{variable} changes between experiments that do not set it"),
            Against::Setting(other) => write!(f, "{variable} depends on whether {other} was set or seen"),
            Against::Value(other) => write!(f, "{variable} depends on {other}"),
        }?;
        if given.is_empty() { Ok(()) } else { write!(f, ", given {}", short_list(given, 8)) }
    }
}
