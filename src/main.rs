//! The `bccd` command.

fn main() -> std::process::ExitCode {
    bccd::cli::run(std::env::args_os()).into()
}
