//! `bccd learn`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::GraphArgs;
use super::failure::Result;
use crate::experiment::{Learned, Method, Model};
use crate::report::{Page, Render, Summary, Writer};

/// Learn a model that answers any interventional query
///
/// While GRAPH is open, the model averages over the graphs that the tables leave plausible.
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
        let out = self.answer.check_product(&self.graph.inputs(&self.tables))?;
        let (graph, tables) = (self.graph.read()?, self.graph.tables(&self.tables)?);
        let model = graph.learn(&tables, self.method)?;
        out.emit(&Learning(model.summary(), model))
    }
}

/// How well a model was learned. A .json file gets the model itself.
#[derive(serde::Serialize)]
#[serde(transparent)]
struct Learning(Learned, #[serde(skip)] Model);

impl Summary for Learning {
    fn summarise(&self, page: &mut Page) {
        self.0.summarise(page);
    }
}

impl Render for Learning {
    const FILES: &[Writer<Self>] = &[("json", |learning, _| learning.1.to_json())];
}
