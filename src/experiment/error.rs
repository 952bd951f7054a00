//! Why a step of a study cannot be taken.

use crate::data::names::quote;
use crate::data::{DataError, DataFault, UnknownNames, Variable};
use crate::discover::{DiscoverError, ResultError};
use crate::graph::NamedGraphError;
use crate::progress::Cancelled;
use crate::remedy::{Command, Problem, Remedy, Setting};
use crate::words::short_list;

/// Each level of a cause is a term of an equation.
const MOST_LEVELS: usize = 100;

/// A refusal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Names(#[from] UnknownNames),
    #[error(transparent)]
    Graph(#[from] NamedGraphError),
    #[error(transparent)]
    Result(#[from] ResultError),
    #[error(transparent)]
    Discovery(#[from] DiscoverError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A fault in a file, or in a table that has another name.
    #[error("{}{}: {}", .0, .1.map_or(String::new(), |line| format!(", line {line}")), .2)]
    In(String, Option<u64>, Box<Error>),
    #[error("{1}")]
    Unknown(Setting, UnknownNames),
    #[error("{} is out of range; give {}", .1, range(*.0))]
    OutOfRange(Setting, f64),

    #[error("the graph is still open: it stands for many causal graphs, and only experiments can choose")]
    Class,
    #[error("ranking experiments takes the probabilities of a result of discovery, and this graph has none")]
    NotDiscovered,
    #[error("no experiment within the limits would settle a mark of this graph")]
    NothingToTeach,
    #[error("the graph is still open: it is not yet resolved")]
    Unresolved,
    #[error("the graph is still open: the experiments contradict it at {}", short_list(.0, 6))]
    Contradicted(Vec<String>),
    #[error("the graph needs at least one variable, and one node for each")]
    NoVariables,
    #[error("the edge {} -- {} means selection bias, which experiments here do not allow for; write `@-@` in a `pag` if \
             its direction is only unknown", quote(.0), quote(.1))]
    Selection(String, String),
    #[error(
        "the result allows for selection, which experiments here do not; give one that was found without it"
    )]
    SelectedRows,
    #[error("the result is of a time series, and experiments here need independent rows")]
    TimeSeries,
    #[error("an edge joins {} to itself", quote(.0))]
    Loop(String),
    #[error("the prior of {} and {} needs two variables in sorted order, and chances between 0 and 1", quote(.0), quote(.1))]
    BadPrior(String, String),

    #[error("there is no table; give at least one")]
    NoTable,
    #[error("no table has the column {}", quote(.0))]
    NoDoColumn(String),
    #[error("a variable that was set is not in the graph: {0}; add it there, or leave out those rows")]
    StrayTarget(UnknownNames),
    #[error("the model lacks a variable of the graph: {0}")]
    NotInModel(UnknownNames),
    #[error("the model contradicts the graph: together, {0}")]
    ModelContradicts(NamedGraphError),
    #[error("{} has other levels in the model; give both the same", quote(.0))]
    OtherLevels(String),
    #[error(
        "the model was learned on another graph, or by another method; give the same as it was learned with"
    )]
    OtherModel,
    #[error("a model has a known graph")]
    KnownGraph,
    #[error("its tables or equations do not fit its graph")]
    MisfitTables,
    #[error("the table of {} needs distinct parents and, for each of their values, probabilities that sum to 1", quote(.0))]
    BadProbabilities(String),
    #[error("{} needs exactly one equation", quote(.0))]
    NoEquation(String),
    #[error("the equation of {} does not fit it: a number needs `mean` or `spread`, with any `noise` in increasing order, \
             and a category a list of `log_odds` for each level after the first", quote(.0))]
    BadEquation(String),
    #[error("the equation of {} misuses {}: a category needs `is` with one of its levels, and a number must not have \
             that, nor a `bend` that decreases", quote(.0), quote(.1))]
    BadFactor(String, String),
    #[error("the numbers of {} are too large to compute with; use other units", quote(.0))]
    Overflow(String),
    #[error("{} has more than {MOST_LEVELS} levels, which is too many for an equation; merge some, or leave it out", quote(.0))]
    ManyLevels(String),
    #[error("the model averages over an open graph, so it is no one system; resolve the graph first")]
    Averaged,
    #[error("only tables have an exact distance, and this network has equations")]
    NoTables,
    #[error("every variable is hidden; leave at least one")]
    AllHidden,

    #[error("the tables share no level of {}: the first has {} and the second {}; write them alike", quote(.0), .1[0], .1[1])]
    NoSharedLevel(String, [String; 2]),
    #[error("a plan needs a column `rows`")]
    NoRowsColumn,
    #[error("`rows` is {}; give a whole number in plain digits, or delete the line", if .0.is_empty() { "empty".into() } else { quote(.0) })]
    BadRows(String),
    #[error("the plan has no rows; give an experiment a positive `rows`")]
    EmptyPlan,
    #[error("the plan sets a variable that is absent or hidden: {0}")]
    AbsentTarget(UnknownNames),
    #[error("the plan sets {}, which is hidden; free it, or do not hide it", quote(.0))]
    HiddenTarget(String),
    #[error("experiment {0} sets a variable twice, or one that is not there")]
    BadExperiment(usize),
    #[error("the plan sets {}, and the graph does not list its levels", quote(.0))]
    NoLevels(String),
    #[error("that is for tables of categories, and some variables are continuous")]
    NeedsTables(Setting),
    #[error(
        "the plan has {experiments} experiments, and only {rows} rows to share; give at least a row each"
    )]
    FewRows { experiments: usize, rows: usize },

    #[error("{} appears twice; ask about it, set it or give it, once", quote(.0))]
    AskedTwice(String),
    #[error("{} gives no value; write NAME=LEVEL or NAME=NUMBER", quote(.0))]
    NoAssignment(String),
    #[error("what is given has probability 0 in the model")]
    Impossible,
    #[error(
        "what is given is too unlikely in the model to be simulated; give fewer variables, or more usual values"
    )]
    TooUnlikely,
    #[error("no rows tell what {} would do; that takes an experiment which {}", short_list(.0, 6), match &.1[..] {
        [] => "leaves it free".into(),
        parents => format!("sets {}", short_list(parents, 6)),
    })]
    Unanswerable(Vec<String>, Vec<String>),
    #[error("no rows tell what {} does at such a value of {}; add an experiment that varies it", quote(.0), quote(.1))]
    NeverSeen(String, String),
    #[error("no rows tell what {} does when {} come apart; add an experiment that sets one of them", quote(.0), short_list(.1, 6))]
    NeverApart(String, Vec<String>),
    #[error("the system returned no `do` column; list in it what each row set")]
    UnrecordedRegimes,
    #[error("the system set variables when asked only to observe")]
    NotObserved,
    #[error("fewer than two variables varied in the observed rows")]
    NothingVaried,

    #[error("the component of {} is too large to tabulate: {}. Use fewer levels or parents, or \
             remove bidirected edges that experiments have not found", short_list(.0, 5), .1)]
    LargeComponent(Vec<String>, Excess),
    #[error(
        "the graph is too large to tabulate: its tables have {cells} cells, and the limit is {most}. Use fewer \
             levels, parents or bidirected edges"
    )]
    LargeGraph { cells: usize, most: usize },
    #[error("the plan would have more than {0} experiments; for an unknown graph, give smaller bounds")]
    LargePlan(usize),
    #[error("{rows} rows were asked for; give 1 to {most} for this model")]
    LargeSample { rows: usize, most: usize },
    #[error("there are more than {0} sets to compare")]
    ManySets(f64),
    #[error("ask about at least one variable, and at most {0} joint values")]
    ManyOutcomes(usize),
    #[error(
        "the answer needs a table of more than {0} cells, as the variables are densely linked; ask about fewer \
             variables, or set or condition on more of their causes"
    )]
    DenseQuery(usize),
}

/// How a component is too large.
#[derive(Debug, derive_more::Display)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum Excess {
    #[display("with its parents it has more than {_0} joint values")]
    Cells(usize),
    #[display("it brings the connected subsets past {_0}")]
    Subsets(usize),
}

fn range(setting: Setting) -> String {
    match setting {
        Setting::Bins => format!("2 to {}", crate::data::limits::MAX_LEVELS),
        Setting::Alpha | Setting::Epsilon => "a number between 0 and 1, such as 0.05".into(),
        _ => "at least 1".into(),
    }
}

impl Problem for Error {
    fn remedies(&self) -> Vec<Remedy> {
        use Remedy::{Correct, Give, Omit};
        vec![match self {
            Self::Data(error) => return error.remedies(),
            Self::Result(error) => return error.remedies(),
            Self::Discovery(error) => return error.remedies(),
            Self::In(.., error) => return error.remedies(),
            Self::Unknown(setting, _) | Self::OutOfRange(setting, _) => Correct(*setting),
            Self::Class | Self::Unresolved | Self::Contradicted(_) => Remedy::Settle,
            Self::NoDoColumn(_) => return vec![Correct(Setting::DoColumn), Omit(Setting::DoColumn)],
            Self::NotDiscovered => Remedy::Run(Command::Discover),
            Self::OtherModel => Correct(Setting::Method),
            Self::KnownGraph => Omit(Setting::UnknownGraph),
            Self::AllHidden | Self::HiddenTarget(_) => Correct(Setting::Hide),
            Self::NoRowsColumn => Remedy::ResultOf(Command::Plan),
            Self::NoLevels(_) => Give(Setting::Levels),
            Self::NeedsTables(setting) => return vec![Omit(*setting), Remedy::CutBins],
            Self::Unanswerable(..) => Remedy::Run(Command::Plan),
            Self::FewRows { .. } | Self::NothingVaried => Remedy::Raise(Setting::Rows),
            Self::LargePlan(_) => Remedy::LeanCover,
            Self::ManySets(_) => Remedy::Lower(Setting::MaxComponent),
            _ => return Vec::new(),
        }]
    }
}

impl From<DataFault> for Error {
    fn from(fault: DataFault) -> Self {
        Self::Data(fault.into())
    }
}

impl Error {
    pub(super) fn within(self, table: &str, line: Option<u64>) -> Self {
        Self::In(table.into(), line, self.into())
    }

    /// Refuses variables that no equation could hold.
    pub(super) fn check_levels(variables: &[Variable]) -> Result<(), Self> {
        let large = variables.iter().find(|variable| variable.levels.len() > MOST_LEVELS);
        large.map_or(Ok(()), |variable| Err(Self::ManyLevels(variable.name.clone())))
    }

    /// Refuses an alpha or epsilon that is not strictly between 0 and 1.
    pub(super) fn check_fraction(setting: Setting, value: f64) -> Result<(), Self> {
        if value > 0.0 && value < 1.0 { Ok(()) } else { Err(Self::OutOfRange(setting, value)) }
    }
}
