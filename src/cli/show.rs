//! `bccd show`.

use std::path::PathBuf;

use super::failure::Result;
use super::input::read_result;
use super::render::RenderArgs;

/// Write a stored result in any format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd show result.json -o graph.svg -o report.html")]
pub struct Args {
    /// A result of `bccd discover`
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,

    #[command(flatten)]
    render: RenderArgs,
}

impl Args {
    pub fn run(self) -> Result {
        self.render.check(&[&self.result])?.emit(&read_result(&self.result)?)
    }
}
