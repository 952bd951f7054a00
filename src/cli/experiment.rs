//! The flags and files that the experiment commands share.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::failure::Result;
use super::input::{FileArgs, parse, read_graph, trimmed};
use super::output::has_extension;
use crate::data::{DO_COLUMN, Dataset};
use crate::experiment::{self, Belief, Limits, Network};
use crate::formats::GraphFile;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct GraphArgs {
    /// A result of `bccd discover` or `bccd resolve`, Tetrad's text, or dagitty's such as `dag { A -> B  A <-> C }`
    #[arg(value_name = "GRAPH")]
    graph: PathBuf,

    /// Take the variables' types and levels from this table or model
    #[arg(long, value_name = "TABLE_OR_BIF", help_heading = "Tables")]
    levels: Option<PathBuf>,

    /// Take these variables as numbers, however few values they have
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Tables")]
    continuous: Vec<String>,

    /// Cut each continuous column into K bins, at the quantiles of its observed rows, in place of fitting equations
    #[arg(long, value_name = "K", help_heading = "Tables")]
    bins: Option<usize>,

    /// The column that lists the variables set in each row
    #[arg(long, value_name = "NAME", default_value = DO_COLUMN, help_heading = "Tables")]
    do_column: String,

    #[command(flatten)]
    file: FileArgs,
}

impl GraphArgs {
    /// These files, and the graph's own.
    pub fn inputs<'a>(&'a self, others: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a PathBuf> {
        others.into_iter().chain([&self.graph]).chain(&self.levels).collect()
    }

    pub fn read(&self) -> Result<Belief> {
        let mut belief = read_graph(&self.graph, GraphFile::belief)?;
        let setup = &mut belief.open.setup;
        self.bins.map(|bins| setup.set_bins(bins)).transpose()?;
        setup.set_continuous(&trimmed(&self.continuous))?;
        match &self.levels {
            Some(path) if is_model(path) => setup.set_levels(&read_network(path, &[])?.variables())?,
            Some(path) => setup.add_levels_of(&self.file.read_text(path)?.with_regimes(&self.do_column)?)?,
            None => {}
        }
        Ok(belief)
    }

    pub fn tables(&self, paths: &[PathBuf]) -> Result<Vec<Dataset>> {
        let tables = paths.iter().map(|path| self.file.read_text(path)).try_collect()?;
        Ok(experiment::with_regimes(tables, &self.do_column)?)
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

fn is_model(path: &Path) -> bool {
    let unpacked = if has_extension(path, "gz") { &path.with_extension("") } else { path };
    has_extension(unpacked, "bif") || has_extension(unpacked, "json")
}

pub fn read_network(path: &Path, hide: &[String]) -> Result<Network> {
    Ok(parse(path, Network::parse)?.hide(&trimmed(hide))?)
}
