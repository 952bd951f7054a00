//! The sentences that an effect stores.

use derive_more::Display;

use crate::remedy::Problem;
use crate::words::list;

const SLOPE: &str = "The estimate is a least-squares slope. If the effect is not a straight line, it is a \
                     weighted average of the slopes.";
const CURVES: &str = "Continuous covariates enter as smooth curves where the rows allow.";

/// What an answer takes for granted, or why it has no estimate.
#[derive(Display)]
pub(super) enum EffectNote<'a> {
    #[display("Too many graphs obey the knowledge to check them all, so a valid set may have been missed.")]
    GaveUp,
    #[display("Many sampled graphs disagree with this answer, so do not rely on it without an experiment.")]
    Disputed,
    #[display("The result is incomplete: its run was cut short.")]
    Incomplete,
    #[display("The interval takes the graph as right: it does not include doubt about the adjustment set.")]
    GivenTheGraph,
    #[display(
        "{left_out} of {all} rows lack a cell of these variables and are left out. That is sound if cells are \
         missing for reasons unrelated to the values."
    )]
    MissingCells { left_out: usize, all: usize },
    #[display(
        "The estimate is a least-squares slope, and takes all relations to be linear with normal errors. From \
         correlations, its units are standard deviations."
    )]
    FromCovariances,
    #[display("{SLOPE}")]
    Slope,
    #[display("{SLOPE} {CURVES}")]
    SlopeWithCurves,
    #[display("Rows are compared within each combination of the adjustment set's levels, with no model.")]
    Stratified,
    #[display("The estimate is from a linear regression, averaged over the rows. {CURVES}")]
    Regressed,
    #[display(
        "The change from {from} to {to} is the effect in {rows} of the {all} rows. In the others' combinations, \
         one of the two never occurs."
    )]
    PartOverlap { from: &'a str, to: &'a str, rows: usize, all: usize },
    #[display("There is no estimate for the change from {_0} to {_1}: too few comparable rows have both.")]
    NoOverlap(&'a str, &'a str),
    #[display("There is no estimate: too few rows are complete.")]
    TooFewRows,
    #[display("There is no estimate: these variables' covariances are singular, or rest on too few rows.")]
    Singular,
    #[display("There is no estimate: given the adjustment set, {_0} does not vary in enough rows.")]
    NoVariation(&'a str),
    #[display("There is no estimate: {_0} has one level in these rows.")]
    OneLevel(&'a str),
}

impl Problem for EffectNote<'_> {}

/// What is wrong with a path, by the names of the cause and of its neighbour there.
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
    #[display(
        "this path can carry an association that is no effect, and no set closes all such paths without \
         blocking the effect or opening another."
    )]
    Unblockable,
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
