//! `bccd show`.

use std::path::PathBuf;

use super::failure::Result;
use super::input::{parse, read_result};
use super::render::RenderArgs;
use crate::effect::Effect;

/// Write a stored result in any format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bccd show result.json -o graph.svg -o report.html")]
pub struct Args {
    /// A result of `bccd discover`
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,

    /// Add to the report an effect that `bccd effect` has stored; may be repeated
    #[arg(long, value_name = "EFFECT.json")]
    effect: Vec<PathBuf>,

    #[command(flatten)]
    render: RenderArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let mut out = self.render.check(&Vec::from_iter([&self.result].into_iter().chain(&self.effect)))?;
        let result = read_result(&self.result)?;
        for path in &self.effect {
            out.framing.effects.push(parse(path, Effect::from_json)?);
        }
        out.emit(&result)
    }
}
