//! `bccd check`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::GraphArgs;
use super::failure::Result;
use crate::experiment;

/// Test a causal graph against experiments, and say where it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd check graph.json experiments.csv")]
pub struct Args {
    /// The chance of rejecting a correct graph
    #[arg(long, value_name = "A", default_value_t = 0.05)]
    alpha: f64,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    graph: GraphArgs,

    /// Experiment tables, best with an observational run and not those that chose the graph
    #[arg(value_name = "EXPERIMENTS.csv", required = true, help_heading = None)]
    tables: Vec<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&self.graph.inputs(&self.tables))?;
        let (graph, tables) = (self.graph.read()?.so_far()?, self.graph.tables(&self.tables)?);
        out.emit(&experiment::check(&graph, &tables, self.alpha)?)
    }
}
