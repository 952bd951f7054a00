//! Why discovery cannot run, or its result be used.

use crate::data::{DataError, KnowledgeError};
use crate::graph::GraphError;
use crate::remedy::{Command, Problem, Remedy, Setting};
use crate::words::count;

/// Why discovery could not run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum DiscoverError {
    #[error("discovery needs at least two usable columns, and the data have {0}")]
    TooFewVariables(usize),
    #[error("give one variable for each of the score's, with distinct names in sorted order")]
    MismatchedVariables,
    #[error("the table is past the limit of {0} rows; take a random sample of them")]
    TooManyRows(u64),
    #[error(
        "the table is past the limit of {0} contexts or {1} different sets of targets; merge or leave out the rarest"
    )]
    ManyConditions(usize, usize),
    #[error(
        "no experiment has whole rows, nor enough cells to fill its gaps; leave out the columns that it lacks"
    )]
    NoWholeRows,
    #[error("the column `{0}` is named as the past of a series is; rename it")]
    NamedAsPast(String),
    #[error("{0} series with {1} lags are past the limit of {2} variables")]
    ManyLags(usize, usize, usize),
    #[error("too few rows are left once the groups{} are allowed for", if *.0 > 0 { format!(" and {} of the past", count(*.0, "step")) } else { String::new() })]
    ShortSeries(usize),
    #[error("selection cannot be allowed for in a time series")]
    SelectedSeries,
    #[error("selection cannot be allowed for together with experiments or contexts")]
    SelectedConditions,
    #[error("a part needs a column for each variable, all of one length")]
    MisshapenPart,
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Knowledge(#[from] KnowledgeError),
}

impl Problem for DiscoverError {
    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::NamedAsPast(_) | Self::ShortSeries(0) => vec![Remedy::Give(Setting::IndependentRows)],
            Self::ManyLags(..) | Self::ShortSeries(_) => vec![Remedy::Lower(Setting::Lags)],
            Self::SelectedSeries => {
                vec![Remedy::Omit(Setting::Selection), Remedy::Give(Setting::IndependentRows)]
            }
            Self::SelectedConditions => vec![Remedy::Omit(Setting::Selection)],
            Self::Data(error) => error.remedies(),
            Self::Knowledge(error) => error.remedies(),
            _ => Vec::new(),
        }
    }
}

/// How the parts of a result fail to fit together.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum ResultError {
    #[error("two variables have the same name")]
    SameName,
    #[error("the edge from `{0}` to `{1}` does not join two of its variables")]
    StrayEdge(String, String),
    #[error("its edges are not the PAG of any causal graph")]
    NoPag,
    #[error("in a sampled graph, {0}")]
    Sample(#[from] GraphError),
    #[error("a statement is malformed, or refers to evidence that is not there")]
    StrayStatement,
    #[error("in a sampled graph, an undirected edge does not join two variables without arrowheads")]
    StraySelection,
    #[error("its variables are not the steps of its series")]
    StrayLag,
    #[error("an effect is about `{0}`, which is none of the result's variables")]
    StrayEffect(String),
    #[error("its knowledge does not fit its variables: {0}")]
    Knowledge(#[from] KnowledgeError),
}

impl Problem for ResultError {
    fn remedies(&self) -> Vec<Remedy> {
        vec![Remedy::Run(if let Self::StrayEffect(_) = self { Command::Effect } else { Command::Discover })]
    }
}
