//! A question about an effect.

use std::sync::Arc;

use bccd::data::{Selection, tidy};
use bccd::effect::{self, Population, Premises};
use bccd::formats::GraphFile;
use pyo3::prelude::*;

use crate::data::{Parsed, Source};
use crate::discovery::{Discovery, Known};
use crate::job::Job;
use crate::report::{Report, report};

#[derive(FromPyObject)]
pub struct Question {
    of: String,
    on: String,
    adjust: Option<Vec<String>>,
    knowledge: Known,
    baseline: Option<String>,
    on_treated: bool,
    treated: Option<String>,
}

#[derive(FromPyObject)]
pub enum Graph {
    Result(Py<Discovery>),
    Text(String),
}

#[pyclass(frozen, module = "bccd._native")]
pub struct Inquiry(Arc<effect::Inquiry>);

#[pymethods]
impl Inquiry {
    #[new]
    fn new(py: Python<'_>, graph: Graph, question: Question, job: Job) -> PyResult<Self> {
        job.run(py, move |_| {
            let premises = match graph {
                Graph::Result(result) => Premises::of_result(&result.get().0)?,
                Graph::Text(text) => GraphFile::parse(&text)?.premises()?,
            };
            let Question { of, on, adjust, knowledge, baseline, on_treated, treated } = question;
            let among = if on_treated { Population::Treated(treated) } else { Population::Everyone };
            let question = effect::Question {
                of: tidy(&of),
                on: tidy(&on),
                adjust,
                knowledge: knowledge.read()?,
                baseline,
                among,
            };
            Ok(Self(effect::Inquiry::new(premises, question)?.into()))
        })
    }

    /// The columns that it needs, those that it can use, and those of either kind that are continuous.
    fn columns(&self) -> [Vec<String>; 3] {
        let Selection { needed, optional } = self.0.columns();
        let scales = self.0.variables().iter().filter(|variable| variable.is_continuous());
        [needed, optional, scales.map(|variable| variable.name.clone()).collect()]
    }

    fn is_open_to_groups(&self) -> bool {
        self.0.is_open_to_groups()
    }

    /// Whether the graph was found from a covariance matrix.
    fn is_of_matrix(&self) -> bool {
        self.0.reading().rows.is_some()
    }

    fn answer(&self, py: Python<'_>, data: Option<Source>, job: Job) -> PyResult<Report> {
        let inquiry = Arc::clone(&self.0);
        job.run(py, move |_| {
            let Some(source) = data else { return Ok(report(&inquiry.identified())) };
            let read = |options| {
                Source { label: String::new(), content: source.content.clone(), reading: Parsed(options) }
                    .read()
            };
            Ok(report(&inquiry.answer(&inquiry.read(source.reading.0.clone(), read)?)?))
        })
    }
}
