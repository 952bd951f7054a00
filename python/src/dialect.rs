//! The library's options and commands, as Python spells them.

use bccd::remedy::{Command, Setting};
use bccd::report::Dialect;

pub struct Keywords;

impl Dialect for Keywords {
    fn setting(&self, setting: Setting, value: Option<&str>) -> String {
        match value {
            Some(value) if value.parse::<f64>().is_ok() => format!("`{setting}={value}`"),
            Some(value) => format!("`{setting}={value:?}`"),
            None if matches!(setting, Setting::IndependentRows | Setting::Selection) => {
                format!("`{setting}=True`")
            }
            None => format!("`{setting}`"),
        }
    }

    fn command(&self, command: Command) -> String {
        format!("`{}.{command}`", if command == Command::Explain { "result" } else { "bccd" })
    }

    fn json(&self) -> &'static str {
        "`to_dict()`"
    }

    fn more(&self) -> &'static str {
        "For more, print `render(\"full\")`. `save(\"report.html\")` writes a report."
    }
}
