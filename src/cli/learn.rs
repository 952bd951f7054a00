//! `bccd learn`.

use std::path::PathBuf;

use super::answer::{AnswerArgs, Besides};
use super::experiment::GraphArgs;
use super::failure::Result;
use crate::experiment::{self, Method};

/// Learn a model that answers any interventional query
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd learn graph.json days.csv experiments.csv -o model.json")]
pub struct Args {
    /// Which rows count towards a local table
    #[arg(long, value_enum, default_value_t)]
    method: Method,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    graph: GraphArgs,

    /// Experiment tables. Observations count too
    #[arg(value_name = "EXPERIMENTS.csv", required = true, help_heading = None)]
    tables: Vec<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&self.graph.inputs(&self.tables), Besides::Product("json"))?;
        let model = experiment::learn(
            &self.graph.read()?.hypothesis()?,
            &self.graph.tables(&self.tables)?,
            self.method,
        )?;
        out.emit_step(&model.summary(), |_| model.to_json())
    }
}
