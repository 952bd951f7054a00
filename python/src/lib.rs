//! `bccd._native`: the library's entry points, for the Python package to wrap. `_native.pyi` gives their types.

mod data;
mod dialect;
mod discovery;
mod effect;
mod errors;
mod experiments;
mod job;
mod parts;
mod pickle;
mod report;
mod stability;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::data::{read_text, tidy, write_text};
    #[pymodule_export]
    use super::discovery::{Discovery, compare, discover, format_of, is_cut_short};
    #[pymodule_export]
    use super::effect::Inquiry;
    #[pymodule_export]
    use super::experiments::{
        Model, Network, check, learn, plan, plan_cells, read_plan, read_resolution, rehearse, resolve, study,
        test,
    };
    #[pymodule_export]
    use super::parts::{Census, Counts, Encoding, Scatter, Tally, witnesses};
    #[pymodule_export]
    use super::stability::{Bootstrap, prepare_bootstrap, read_stability, tally_resamples};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FORMATS: &[&str] = bccd::report::Format::NAMES;

    /// Runs the command, and returns its exit code.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
        let code = py.detach(|| bccd::cli::run(arguments));
        // A Rust program does this as it ends. A reader that has stopped is no error.
        let _ = std::io::stdout().flush();
        Ok(code)
    }
}
