//! `bccd discover`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::dialect::Flags;
use super::failure::Result;
use super::input::{KnowledgeArgs, TableArgs, note_if_cut_short, read_all};
use super::progress;
use super::render::RenderArgs;
use crate::discover::{Options, discover};
use crate::report::cautions;
use crate::score::DiscreteScore;

/// Find what causes what in a table
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd discover datasets/beach.csv -o beach.json -o beach.svg")]
pub struct Args {
    /// Tables of observations and experiments with the same columns, or a covariance matrix; - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,

    #[command(flatten)]
    render: RenderArgs,

    /// Stop after local evidence and ranked logic, as the BCCD paper does: quicker, with more errors
    #[arg(long)]
    no_refine: bool,

    /// Allow for selection: the variables may affect which rows were recorded
    #[arg(long, help_heading = "Rows")]
    selection: bool,

    /// The score of a table whose columns are all discrete
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    score: DiscreteScore,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,

    /// The number of threads, which never changes the result [default: one per processor]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,

    /// Return the best result so far after this long, marked incomplete; Ctrl-C does the same
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,

    #[command(flatten)]
    table: TableArgs,

    #[command(flatten)]
    knowledge: KnowledgeArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let started = Instant::now();
        let out = self.render.check(&Vec::from_iter(self.data.iter().chain(&self.knowledge.knowledge)))?;
        let knowledge = self.knowledge.read()?;
        let data = read_all(&self.data, &self.table.options())?;
        let options = Options {
            refine: !self.no_refine,
            discrete_score: self.score,
            knowledge,
            selection: self.selection,
            seed: self.seed,
            time_limit: self.time_limit.map(|limit| limit.saturating_sub(started.elapsed())),
        };
        let result = progress::interruptible(|| discover(&data, &options))?;
        match out.prints_summary() {
            true => note_if_cut_short(&result),
            false => cautions(&result, &Flags).iter().for_each(|caution| progress::note(caution)),
        }
        out.emit(&result)
    }
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds, such as 30 or 0.5")
}
