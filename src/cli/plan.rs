//! `bccd plan`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::answer::AnswerArgs;
use super::experiment::{GraphArgs, LimitArgs};
use super::failure::Result;
use crate::experiment::{Cover, GraphBounds, PlanOptions};

/// Propose the experiments that a graph needs next
///
/// While anything in GRAPH is open, they are experiments that settle it. Once it is a causal graph, they are a
/// covering set for `test` and `learn`. The plan has a row for each experiment and a column for each variable: a
/// level or number to set, `?` to randomise, or nothing to leave it free.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd plan result.json --rows 40000 -o plan.csv
  bccd plan beach.dag.txt --levels beach.csv --cover full --cannot-set sea -o plan.csv")]
pub struct Args {
    /// Propose only the K experiments that should teach the most; each sets one variable, or up to --max-targets
    #[arg(long, value_name = "K", conflicts_with_all = ["unknown_graph", "cover", "top_up"])]
    best: Option<NonZeroUsize>,

    /// The kind of covering set
    #[arg(long, value_enum, default_value_t)]
    cover: Cover,

    /// The rows to share among the experiments [default: 10000, or 200 each if that is more]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,

    #[command(flatten)]
    limits: LimitArgs,

    /// Use only GRAPH's variables, and cover every graph within the two bounds below
    #[arg(long, requires_all = ["max_component", "max_parents"])]
    unknown_graph: bool,

    /// The most variables that hidden causes tie together
    #[arg(long, value_name = "L", requires = "unknown_graph")]
    max_component: Option<usize>,

    /// The most parents of a variable
    #[arg(long, value_name = "D", requires = "unknown_graph")]
    max_parents: Option<usize>,

    /// Propose only what fills the tables that these experiments starved
    #[arg(long, value_name = "EXPERIMENTS.csv", num_args = 1.., conflicts_with_all = ["unknown_graph", "cover"])]
    top_up: Vec<PathBuf>,

    /// The seed of the random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    answer: AnswerArgs,

    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let out = self.answer.check_product(&self.graph.inputs(&self.top_up))?;
        let bounds = self.max_component.zip(self.max_parents);
        let options = PlanOptions {
            cover: self.cover,
            rows: self.rows,
            limits: self.limits.limits(),
            unknown_graph: bounds
                .map(|(max_component, max_parents)| GraphBounds { max_component, max_parents }),
            best: self.best,
            seed: self.seed,
        };
        out.emit(&self.graph.read()?.plan(&self.graph.tables(&self.top_up)?, &options)?)
    }
}
