//! `bccd resolve`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::{GraphArgs, LimitArgs};
use super::failure::Result;
use crate::experiment::{self, ResolveOptions};

/// Settle a graph's arrows and hidden causes from experiments
///
/// Each possible edge is marked found, not found or untested. Experiments overrule the first graph. Alternate
/// `plan` and `resolve` until the graph is resolved.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd resolve result.json round1.csv -o graph1.json
  bccd resolve graph1.json round1.csv round2.csv -o graph2.json -o graph.svg")]
pub struct Args {
    /// The chance of finding any false arrow, of finding any false confounder, and of a false rejection
    #[arg(long, value_name = "A", default_value_t = ResolveOptions::default().alpha)]
    alpha: f64,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    graph: GraphArgs,

    /// Every experiment table so far
    #[arg(value_name = "EXPERIMENTS.csv", required = true, help_heading = None)]
    tables: Vec<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check(&self.graph.inputs(&self.tables))?;
        let options = ResolveOptions { alpha: self.alpha, limits: self.limits.limits() };
        out.emit(&experiment::resolve(&self.graph.read()?.open, &self.graph.tables(&self.tables)?, &options)?)
    }
}
