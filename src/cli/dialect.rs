//! The library's options and commands, as the command line spells them.

use crate::remedy::{Command, Setting};
use crate::report::Dialect;

pub struct Flags;

impl Dialect for Flags {
    fn setting(&self, setting: Setting, value: Option<&str>) -> String {
        let flag = format!("--{setting}").replace('_', "-");
        match value {
            Some(value) if value.starts_with('-') => format!("{flag}={value}"),
            Some(value) => format!("{flag} {value}"),
            None => flag,
        }
    }

    fn command(&self, command: Command) -> String {
        format!("`bccd {command}`")
    }

    fn json(&self) -> &'static str {
        "--format json"
    }

    fn more(&self) -> &'static str {
        "For more, give --format full. -o FILE.html writes a report, and -o FILE.json a result for the other commands."
    }
}
