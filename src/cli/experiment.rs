//! The flags and files that the experiment commands share.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::failure::{Result, ensure};
use super::input::{FileArgs, parse};
use super::output::has_extension;
use crate::experiment::{DO_COLUMN, ExperimentTable, Hypothesis, Limits, Network};
use crate::formats::bif;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct GraphArgs {
    /// A result of `bccd discover` or `bccd resolve`, Tetrad's text, or dagitty's such as `dag { A -> B  A <-> C }`
    #[arg(value_name = "GRAPH")]
    graph: PathBuf,

    /// Take the variables' levels from this table or BIF model
    #[arg(long, value_name = "TABLE_OR_BIF", help_heading = "Tables")]
    levels: Option<PathBuf>,

    /// Cut each continuous column into K bins, at the quantiles of its observed rows
    #[arg(long, value_name = "K", help_heading = "Tables")]
    bins: Option<usize>,

    /// The column that lists the variables set in each row [default: do]
    #[arg(long, value_name = "NAME", help_heading = "Tables")]
    do_column: Option<String>,

    #[command(flatten)]
    file: FileArgs,
}

impl GraphArgs {
    /// These files, and the graph's own.
    pub fn inputs<'a>(&'a self, others: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
        others.into_iter().chain([&self.graph]).chain(&self.levels).collect()
    }

    pub fn read(&self) -> Result<Hypothesis> {
        let mut hypothesis =
            match self.graph.to_str().filter(|text| text.contains('{') && !self.graph.exists()) {
                Some(text) => Hypothesis::from_text(text).map_err(|problem| {
                    super::failure::Failure::from(problem).at("the graph on the command line")
                })?,
                None => parse(&self.graph, Hypothesis::from_text)?,
            };
        if let Some(bins) = self.bins {
            hypothesis = hypothesis.with_bins(bins)?;
        }
        Ok(match &self.levels {
            Some(path) if has_extension(path, "bif") => {
                hypothesis.with_levels(&read_network(path, &[])?.variables())?
            }
            Some(path) => hypothesis.with_levels_of(&self.table(path)?)?,
            None => hypothesis,
        })
    }

    pub fn tables(&self, paths: &[PathBuf]) -> Result<Vec<ExperimentTable>> {
        let tables: Vec<_> = paths.iter().map(|path| self.table(path)).try_collect()?;
        if let Some(name) = self.do_column.as_ref().filter(|name| *name != DO_COLUMN) {
            let is_there = tables.iter().any(ExperimentTable::has_do_column);
            ensure!(
                is_there,
                "no table has the column {name:?}; correct --do-column, or drop it if nothing was set"
            );
        }
        Ok(tables)
    }

    fn table(&self, path: &Path) -> Result<ExperimentTable> {
        let do_column = self.do_column.as_deref().unwrap_or(DO_COLUMN);
        Ok(ExperimentTable::from_text(&path.display().to_string(), &self.file.read_text(path)?, do_column)?)
    }
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct LimitArgs {
    /// The most variables that one experiment can set
    #[arg(long, value_name = "K")]
    max_targets: Option<usize>,

    /// The variables that no experiment can set
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cannot_set: Vec<String>,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        Limits { max_targets: self.max_targets, cannot_set: trimmed(&self.cannot_set) }
    }
}

pub fn read_network(path: &Path, hide: &[String]) -> Result<Network> {
    parse(path, bif::read)?
        .hide(&trimmed(hide))
        .map_err(|problem| super::failure::Failure::from(problem).at("--hide"))
}

fn trimmed(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}
