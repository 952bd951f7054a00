//! `bccd completions`.

use super::failure::Result;

use clap_complete::Shell;

/// Print a script that completes commands and options in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bccd completions bash > ~/.local/share/bash-completion/completions/bccd
  bccd completions fish > ~/.config/fish/completions/bccd.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, mut command: clap::Command) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "bccd", &mut script);
        super::output::print(String::from_utf8_lossy(&script))
    }
}
