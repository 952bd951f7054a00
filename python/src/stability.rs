//! Bootstrap discoveries, one call each, for any executor to run.

use std::sync::Arc;

use bccd::data::{Data, DataError, DataFault, Knowledge};
use bccd::discover::stability::{Edges, Resampler, Stability};
use bccd::discover::{Options, discover};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::Source;
use crate::discovery::{Discovery, Search, skipped};
use crate::errors::Refusal;
use crate::job::{self, Job};
use crate::pickle::picklable;
use crate::report::{Report, report};

/// All that a worker needs. The knowledge is text, since a worker may not see its file.
#[derive(Serialize, Deserialize)]
pub struct Resampling {
    resampler: Resampler,
    knowledge: String,
    refine: bool,
    score: bccd::score::DiscreteScore,
    seed: u64,
    selection: bool,
}

picklable!(Bootstrap(Resampling) {
    /// One resample's edges, as JSON.
    fn run(&self, py: Python<'_>, index: u64, job: Job) -> PyResult<String> {
        let shared = Arc::clone(&self.0);
        job.run(py, move |_| {
            let Resampling { resampler, knowledge, refine, score, seed, selection } = &*shared;
            let (knowledge, discrete_score) = (Knowledge::parse(knowledge)?, *score);
            let (refine, seed, selection) = (*refine, *seed, *selection);
            let options = Options { refine, discrete_score, knowledge, selection, seed, time_limit: None };
            Ok(bccd::json::to_lines(&resampler.discover(index, &options)?))
        })
    }
});

/// Discovers on all rows, which also checks the input. Returns the notes on the file too.
#[pyfunction]
pub fn prepare_bootstrap(
    py: Python<'_>,
    data: Source,
    search: Search,
    job: Job,
) -> PyResult<(Bootstrap, Discovery, Vec<String>)> {
    job.run(py, |_| {
        let (options, data) = (search.options()?, data.read()?);
        let Data::Table(table) = &data else {
            return Err(DataError::from(DataFault::MatrixWithoutRows).into());
        };
        let result = discover(&data, &options)?;
        let knowledge = result.knowledge.as_ref().map(|known| known.text.clone()).unwrap_or_default();
        let resampling = Resampling {
            resampler: Resampler::new(table, &result)?,
            knowledge,
            refine: options.refine,
            score: options.discrete_score,
            seed: options.seed,
            selection: options.selection,
        };
        Ok((resampling.into(), result.into(), skipped(&data)))
    })
}

#[pyfunction]
pub fn tally_resamples(py: Python<'_>, result: &Discovery, resamples: Vec<String>) -> PyResult<Report> {
    let result = Arc::clone(&result.0);
    job::run(py, move || {
        let edges: Result<Vec<Edges>, _> = resamples.iter().map(|text| serde_json::from_str(text)).collect();
        Ok(report(&Stability::tally(&result, &edges.map_err(Refusal::new)?)))
    })
}

#[pyfunction]
pub fn read_stability(py: Python<'_>, text: String) -> PyResult<Report> {
    job::run(py, move || Ok(report(&Stability::from_json(&text)?)))
}
