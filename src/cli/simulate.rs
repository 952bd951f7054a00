//! `bccd simulate`.

use std::path::PathBuf;

use itertools::Itertools;

use super::experiment::read_network;
use super::failure::{Result, ensure};
use super::input::FileArgs;
use super::output::{self, has_extension};
use crate::data::DO_COLUMN;
use crate::experiment::Plan;

/// Sample a known system, by observation or under a plan of experiments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd simulate beach.bif --hide heat --rows 3000 -o days.csv
  bccd simulate beach.bif --hide heat --plan plan.csv -o experiments.csv")]
#[command(group = clap::ArgGroup::new("what").required(true).args(["rows", "plan"]))]
pub struct Args {
    /// A discrete network in BIF, or equations in JSON
    #[arg(value_name = "MODEL")]
    model: PathBuf,

    /// Leave these variables out, as hidden causes
    #[arg(long, value_name = "U,V", value_delimiter = ',')]
    hide: Vec<String>,

    /// Observe this many rows
    #[arg(long, value_name = "N")]
    rows: Option<usize>,

    /// Run these experiments, from `bccd plan`
    #[arg(long, value_name = "PLAN.csv")]
    plan: Option<PathBuf>,

    /// The same model, plan and seed give the same rows; use another seed for a fresh sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// The name of the column that lists the variables set in each row
    #[arg(long, value_name = "NAME", default_value = DO_COLUMN)]
    do_column: String,

    /// Write the table, as CSV, to this file; may be repeated
    #[arg(short, long, value_name = "DATA.csv")]
    output: Vec<PathBuf>,

    #[command(flatten)]
    file: FileArgs,
}

impl Args {
    pub fn run(self) -> Result {
        output::check(&self.output, &self.plan.iter().chain([&self.model]).collect_vec())?;
        for path in &self.output {
            let is_csv =
                path.extension().is_none() || has_extension(path, "csv") || has_extension(path, "txt");
            ensure!(is_csv, "{}: the table is written as CSV; use .csv", path.display());
        }
        let network = read_network(&self.model, &self.hide)?;
        let table = match &self.plan {
            Some(path) => network
                .simulate(&Plan::from_text(&self.file.read_text(path)?, &network.variables())?, self.seed)?,
            None => network.observe(self.rows.unwrap_or_default(), self.seed)?,
        };
        let csv = table.to_csv(&self.do_column)?;
        if self.output.is_empty() {
            return output::print(&csv);
        }
        output::send(self.output.iter().map(|path| (Some(path.as_path()), &csv)))
    }
}
