//! `bccd resolve`.

use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::{GraphArgs, LimitArgs};
use super::failure::Result;
use crate::experiment::{self, ResolveOptions};

/// Settle a graph's arrows and hidden causes from experiments
///
/// Each possible edge gets a probability, and is marked found, not found or untested. Experiments overrule the first graph. Alternate
/// `plan` and `resolve` until the graph is resolved.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd resolve result.json round1.csv -o graph1.json
  bccd resolve graph1.json round1.csv round2.csv -o graph2.json -o graph.svg")]
pub struct Args {
    /// An edge with a probability of 1 - A needs no further round; also the level of the final check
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
