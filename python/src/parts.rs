//! The summaries of `bccd::discover::parts`, for `bccd._dask` to compute on a cluster.
//!
//! An encoded part crosses to Python as the bytes of 16-bit numbers, a column after another.

use std::sync::Arc;

use bccd::data::RawColumn;
use bccd::data::counting::{self, Counter, DistinctRows};
use bccd::discover::parts::{self, Part, Remote};
use bccd::score::{self, Multinomial, SetScore};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::data::{Column, Reading, array, raw};
use crate::discovery::{Discovery, Search};
use crate::errors::Outcome;
use crate::job::{self, Job};
use crate::pickle::picklable;

#[pyfunction]
pub fn witnesses(py: Python<'_>, columns: Vec<Column>, reading: Reading) -> Outcome<Vec<usize>> {
    py.detach(|| Ok(RawColumn::witnesses(&raw(columns), &reading.0)?))
}

#[derive(FromPyObject)]
pub struct Cells(#[pyo3(from_py_with = array)] Vec<i16>);

impl Cells {
    fn split(self, variables: usize) -> Part {
        let rows = self.0.len() / variables;
        Part((0..variables).map(|v| self.0[v * rows..][..rows].to_vec()).collect())
    }
}

fn joined(py: Python<'_>, part: Part) -> Bound<'_, PyBytes> {
    PyBytes::new(py, bytemuck::cast_slice(&part.0.concat()))
}

/// What the search runs on.
#[derive(FromPyObject)]
pub enum Summary {
    Scatter(Scatter),
    Tally(Tally),
    /// The number of rows, and a function from a list of sets to their `Counts`.
    Remote(usize, Py<PyAny>),
}

picklable!(Encoding(parts::Encoding) {
    #[staticmethod]
    fn infer(py: Python<'_>, sample: Vec<Column>, reading: Reading) -> PyResult<Self> {
        job::run(py, move || Ok(parts::Encoding::infer(raw(sample), &reading.0)?.into()))
    }

    fn names(&self) -> Vec<String> {
        self.0.variables().iter().map(|variable| variable.name.clone()).collect()
    }

    fn is_counted(&self) -> bool {
        self.0.is_counted()
    }

    fn settled(&self) -> Option<(u64, u64)> {
        self.0.settled()
    }

    fn without_ranks(&self) -> Self {
        self.0.without_ranks().into()
    }

    fn knowledge_text(&self, py: Python<'_>, search: Search) -> Outcome<String> {
        py.detach(|| Ok(self.0.knowledge_text(&search.options()?)?))
    }

    fn census(&self, py: Python<'_>, columns: Vec<Column>) -> Outcome<Census> {
        py.detach(|| Ok(self.0.census(raw(columns))?.into()))
    }

    fn refined(&self, py: Python<'_>, census: Census) -> Outcome<Self> {
        py.detach(|| Ok(self.0.refined(&census.0)?.into()))
    }

    fn encode<'py>(&self, py: Python<'py>, columns: Vec<Column>) -> Outcome<Bound<'py, PyBytes>> {
        Ok(joined(py, py.detach(|| self.0.encode(raw(columns)))?))
    }

    fn complete<'py>(&self, py: Python<'py>, cells: Cells, search: Search, job: Job) -> PyResult<Bound<'py, PyBytes>> {
        let encoding = Arc::clone(&self.0);
        let completed = job.run(py, move |_| {
            Ok(encoding.complete(cells.split(encoding.variables().len()), &search.options()?)?)
        })?;
        Ok(joined(py, completed))
    }

    fn scatter(&self, py: Python<'_>, cells: Cells) -> PyResult<Scatter> {
        let encoding = Arc::clone(&self.0);
        job::run(py, move || Ok(encoding.scatter(&cells.split(encoding.variables().len())).into()))
    }

    fn tally(&self, py: Python<'_>, cells: Cells) -> Tally {
        let levels = self.0.levels();
        py.detach(|| cells.split(levels.len()).distinct_rows(&levels).into())
    }

    fn discover(&self, py: Python<'_>, summary: Summary, search: Search, job: Job) -> PyResult<Discovery> {
        let encoding = Arc::clone(&self.0);
        job.run(py, move |caller| {
            let options = search.options()?;
            let score: Arc<dyn SetScore> = match summary {
                Summary::Scatter(scatter) => return Ok(encoding.discover(Arc::unwrap_or_clone(scatter.0), &options)?.into()),
                Summary::Tally(tally) => Arc::new(Multinomial::new(Arc::unwrap_or_clone(tally.0), options.discrete_score)),
                Summary::Remote(rows, count) => {
                    let (caller, count) = (Arc::clone(caller), Arc::new(count));
                    // If `count` raises, the caller leaves with that exception, which also stops the search.
                    let fetch = move |sets| {
                        let count = Arc::clone(&count);
                        let counts = caller.ask(move |py| count.call1(py, (sets,))?.extract::<Vec<Counts>>(py))?;
                        Some(counts.into_iter().map(|counts| Arc::unwrap_or_clone(counts.0)).collect())
                    };
                    Arc::new(Multinomial::new(Remote::new(encoding.levels(), rows, fetch), options.discrete_score))
                }
            };
            Ok(encoding.discover_counted(score, &options)?.into())
        })
    }
});

picklable!(Census(parts::Census) {
    fn merge(&self, py: Python<'_>, other: Self) -> Self {
        py.detach(|| self.0.merge(&other.0).into())
    }
});

picklable!(Scatter(score::Scatter) {
    fn merge(&self, py: Python<'_>, other: Self) -> Self {
        py.detach(|| self.0.merge(&other.0).into())
    }
});

picklable!(Counts(counting::Counts) {
    fn merge(&self, py: Python<'_>, other: Self) -> Self {
        py.detach(|| self.0.merge(&other.0).into())
    }
});

picklable!(Tally(DistinctRows) {
    #[staticmethod]
    fn merge_all(py: Python<'_>, tallies: Vec<Self>) -> Self {
        py.detach(|| DistinctRows::merge(&tallies.iter().map(|tally| &*tally.0).collect::<Vec<_>>()).into())
    }

    fn cells(&self) -> usize {
        self.0.cells()
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn count(&self, py: Python<'_>, sets: Vec<Vec<usize>>) -> Vec<Counts> {
        py.detach(|| sets.iter().map(|set| self.0.count(set).into()).collect())
    }

    /// Dask decides by this what to move and what to spill to disk.
    fn __sizeof__(&self) -> usize {
        self.0.cells() * size_of::<u16>()
    }
});
