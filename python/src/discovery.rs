//! Discovery, and the questions that its result answers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bccd::data::{Data, Knowledge, tidy};
use bccd::formats::{GraphFile, matrix};
use bccd::report::{Dialect, Format};
use bccd::score::DiscreteScore;
use pyo3::prelude::*;

use crate::data::{Parsed, Source};
use crate::dialect::Keywords;
use crate::errors::{Outcome, Refusal};
use crate::job::{self, Job};
use crate::report::{Report, report};

#[derive(FromPyObject)]
pub struct Known {
    file: Option<PathBuf>,
    text: String,
    tiers: Vec<Vec<String>>,
    causes: Vec<(String, String)>,
    does_not_cause: Vec<(String, String)>,
    directly_causes: Vec<(String, String)>,
    does_not_directly_cause: Vec<(String, String)>,
    nothing_causes: Vec<String>,
    causes_nothing: Vec<String>,
    randomised: Vec<String>,
    no_hidden_cause: Vec<(String, String)>,
    not_adjacent: Vec<(String, String)>,
}

impl Known {
    pub fn read(self) -> Outcome<Knowledge> {
        let mut known = self.file.as_deref().map_or_else(|| Knowledge::parse(&self.text), Knowledge::read)?;
        known = self.tiers.into_iter().fold(known, Knowledge::tier);
        known = self.nothing_causes.into_iter().fold(known, Knowledge::nothing_causes);
        known = self.causes_nothing.into_iter().fold(known, Knowledge::causes_nothing);
        known = self.randomised.into_iter().fold(known, Knowledge::randomised);
        type Add = fn(Knowledge, String, String) -> Knowledge;
        let relations: [(_, Add); 6] = [
            (self.causes, Knowledge::causes),
            (self.does_not_cause, Knowledge::does_not_cause),
            (self.directly_causes, Knowledge::require_direct),
            (self.does_not_directly_cause, Knowledge::forbid_direct),
            (self.no_hidden_cause, Knowledge::no_hidden_cause),
            (self.not_adjacent, Knowledge::not_adjacent),
        ];
        for (pairs, add) in relations {
            known = pairs.into_iter().fold(known, |known, (cause, effect)| add(known, cause, effect));
        }
        Ok(known)
    }
}

#[derive(FromPyObject)]
pub struct Search {
    knowledge: Known,
    refine: bool,
    score: Parsed<DiscreteScore>,
    seed: u64,
    selection: bool,
    time_limit: Option<f64>,
}

impl Search {
    pub fn options(self) -> Outcome<bccd::discover::Options> {
        Ok(bccd::discover::Options {
            refine: self.refine,
            discrete_score: self.score.0,
            knowledge: self.knowledge.read()?,
            selection: self.selection,
            seed: self.seed,
            time_limit: self
                .time_limit
                .and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok()),
        })
    }
}

/// Notes on the lines of the file that were passed over.
pub fn skipped(data: &Data) -> Vec<String> {
    <dyn Dialect>::notes(&Keywords, data.skipped())
}

/// Returns the result, and what was [`skipped`].
#[pyfunction]
pub fn discover(
    py: Python<'_>,
    data: Vec<Source>,
    search: Search,
    job: Job,
) -> PyResult<(Discovery, Vec<String>)> {
    job.run(py, |_| {
        let (started, mut options) = (Instant::now(), search.options()?);
        let data = Source::read_all(data)?;
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
        let result = bccd::discover::discover(&data, &options)?;
        Ok((result.into(), skipped(&data)))
    })
}

#[pyclass(frozen, module = "bccd._native")]
pub struct Discovery(pub Arc<bccd::discover::Discovery>);

impl From<bccd::discover::Discovery> for Discovery {
    fn from(result: bccd::discover::Discovery) -> Self {
        Self(Arc::new(result))
    }
}

#[pymethods]
impl Discovery {
    #[new]
    fn from_json(py: Python<'_>, text: String) -> PyResult<Self> {
        job::run(py, move || Ok(bccd::discover::Discovery::from_json(&text)?.into()))
    }

    fn render(
        &self,
        py: Python<'_>,
        format: Parsed<Format>,
        title: Option<String>,
        effects: Vec<String>,
    ) -> PyResult<String> {
        let (result, format) = (Arc::clone(&self.0), format.0);
        job::run(py, move || {
            let effects =
                effects.iter().map(|text| bccd::effect::Effect::from_json(text)).collect::<Result<_, _>>()?;
            Ok(bccd::report::Framing { title, effects }.render(&result, format, &Keywords)?)
        })
    }

    fn explain(&self, py: Python<'_>, a: String, b: String) -> PyResult<Report> {
        let result = Arc::clone(&self.0);
        job::run(py, move || Ok(report(&bccd::explain::explain(&result, &tidy(&a), &tidy(&b))?)))
    }

    fn matrix(&self, is_pcalg: bool) -> Outcome<Vec<Vec<i8>>> {
        Ok(if is_pcalg { matrix::pcalg } else { matrix::causal_learn }(&self.0.graph()?))
    }

    /// The arrows and the bidirected edges of [`bccd::effect::most_confounded`].
    fn most_confounded(&self, py: Python<'_>) -> PyResult<[Vec<(String, String)>; 2]> {
        let result = Arc::clone(&self.0);
        job::run(py, move || {
            let (graph, names) = (bccd::effect::most_confounded(&result)?, result.names());
            let named = |(a, b): (usize, usize)| (names[a].clone(), names[b].clone());
            Ok([graph.directed().map(named).collect(), graph.bidirected().map(named).collect()])
        })
    }

    fn cautions(&self) -> Vec<String> {
        bccd::report::cautions(&self.0, &Keywords)
    }

    fn next_experiments(&self) -> String {
        bccd::json::to_lines(&bccd::explain::next_experiments(&self.0))
    }
}

/// The format that a file's name asks for.
#[pyfunction]
pub fn format_of(py: Python<'_>, path: PathBuf) -> Outcome<Bound<'_, PyAny>> {
    let format = Format::from_path(&path).ok_or_else(|| {
        let endings: Vec<_> = Format::extensions().collect();
        let (path, endings) = (path.display(), endings.join(" "));
        Refusal::new(format!("{path}: the extension names no format; use one of {endings}, or give `format`"))
    })?;
    Ok(pythonize::pythonize(py, &format).map_err(PyErr::from)?)
}

#[pyfunction]
pub fn compare(py: Python<'_>, graph: String, reference: String) -> PyResult<Report> {
    job::run(py, move || {
        let named = |text| GraphFile::parse(text)?.named();
        Ok(report(&bccd::compare::compare(&named(&graph)?, &named(&reference)?)?))
    })
}

/// Whether the text is a result of discovery whose run was cut short.
#[pyfunction]
pub fn is_cut_short(text: &str) -> bool {
    matches!(GraphFile::parse(text), Ok(GraphFile::Discovery(result)) if !result.complete)
}
