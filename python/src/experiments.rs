//! Simulating, planning, resolving, checking, testing, learning and querying.

use std::sync::Arc;

use bccd::data::{Dataset, Values, Variable, tidy};
use bccd::experiment::{
    self, Assignment, Belief, Method, Plan, PlanOptions, Proposal, Query, Reference, Resolution,
    ResolveOptions, Study, StudyOptions, TestOptions,
};
use bccd::formats::GraphFile;
use bccd::graph::NamedEdges;
use bccd::progress::Cancelled;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::data::{Parsed, Source};
use crate::discovery::Discovery;
use crate::errors::{Outcome, Refusal};
use crate::job::{self, Job};
use crate::report::{Report, report};

/// Each variable's name and levels. A continuous one has none.
type Levels = Vec<(String, Vec<String>)>;

/// A column's name, its distinct cells, and the rows' codes as unsigned 32-bit numbers. A continuous one has no
/// such cells, and its rows as 64-bit floats.
type Simulated = (String, Vec<String>, Py<PyBytes>);

fn variables(levels: Levels) -> Vec<Variable> {
    let variable = |(name, levels): (String, Vec<String>)| match &levels[..] {
        [] => Variable::continuous(tidy(&name)),
        _ => Variable::new(tidy(&name), levels.iter().map(|l| tidy(l))),
    };
    levels.into_iter().map(variable).collect()
}

fn levels(variables: &[Variable]) -> Levels {
    variables.iter().map(|variable| (variable.name.clone(), variable.levels.clone())).collect()
}

#[pyclass(frozen, from_py_object, module = "bccd._native")]
#[derive(Clone)]
pub struct Network(Arc<experiment::Network>);

#[pymethods]
impl Network {
    #[new]
    fn from_text(py: Python<'_>, text: String, hide: Vec<String>) -> PyResult<Self> {
        job::run(py, move || Ok(Self(Arc::new(experiment::Network::parse(&text)?.hide(&hide)?))))
    }

    fn levels(&self) -> Levels {
        levels(&self.0.variables())
    }

    /// The arrows and the bidirected edges among the visible variables.
    fn edges(&self) -> [Vec<(String, String)>; 2] {
        let NamedEdges { directed, bidirected } = NamedEdges::new(&self.0.variables(), &self.0.graph());
        [directed, bidirected]
    }

    fn simulate(
        &self,
        py: Python<'_>,
        what: Sample,
        seed: u64,
        do_column: String,
        job: Job,
    ) -> PyResult<Vec<Simulated>> {
        let network = Arc::clone(&self.0);
        let table = job.run(py, move |_| {
            Ok(match what {
                Sample::Observe(rows) => network.observe(rows, seed)?,
                Sample::Run(plan) => {
                    network.simulate(&Plan::from_text(&plan.read_text()?, &network.variables())?, seed)?
                }
            })
        })?;
        let bytes = |codes: &[u32]| PyBytes::new(py, bytemuck::cast_slice(codes)).unbind();
        let mut columns = Vec::new();
        for column in table.columns() {
            let (levels, cells) = match &column.values {
                Values::Discrete { levels, codes } => {
                    (levels.clone(), bytes(&codes.iter().map(|&code| code.into()).collect::<Vec<_>>()))
                }
                Values::Continuous(numbers) => {
                    (Vec::new(), PyBytes::new(py, bytemuck::cast_slice(numbers)).unbind())
                }
            };
            columns.push((column.name.clone(), levels, cells));
        }
        let cells =
            table.regime_cells(&do_column).map_err(|error| Refusal::from(experiment::Error::from(error)))?;
        columns.extend(
            cells.zip(table.regimes()).map(|(cells, regimes)| (do_column, cells, bytes(&regimes.of_row))),
        );
        Ok(columns)
    }
}

#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "there is one for each call")]
pub enum Sample {
    Observe(usize),
    Run(Source),
}

#[pyclass(frozen, from_py_object, module = "bccd._native")]
#[derive(Clone)]
pub struct Model(Arc<experiment::Model>);

#[pymethods]
impl Model {
    #[new]
    fn from_json(py: Python<'_>, text: String) -> PyResult<Self> {
        job::run(py, move || Ok(Self(Arc::new(experiment::Model::from_json(&text)?))))
    }

    fn to_json(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_json())
    }

    fn levels(&self) -> Levels {
        levels(self.0.variables())
    }

    fn summary(&self, py: Python<'_>) -> PyResult<Report> {
        let model = Arc::clone(&self.0);
        job::run(py, move || Ok(report(&model.summary())))
    }

    fn query(
        &self,
        py: Python<'_>,
        outcomes: Vec<String>,
        set: Vec<(String, String)>,
        given: Vec<(String, String)>,
    ) -> PyResult<Report> {
        let assignments = |pairs: Vec<_>| {
            pairs.into_iter().map(|(variable, level)| Assignment { variable, level }).collect()
        };
        let (model, query) =
            (Arc::clone(&self.0), Query { outcomes, set: assignments(set), given: assignments(given) });
        job::run(py, move || Ok(report(&model.query(&query)?)))
    }
}

/// A graph, and what else it takes to read tables against it.
#[derive(FromPyObject)]
pub struct Graph {
    text: String,
    levels: Option<Levels>,
    levels_of: Option<Source>,
    continuous: Vec<String>,
    bins: Option<usize>,
    do_column: String,
    job: Job,
}

impl Graph {
    /// Reads the graph and the tables, and works on them as a job.
    fn run<T: Send + 'static>(
        self,
        py: Python<'_>,
        tables: Vec<Source>,
        work: impl FnOnce(Belief, Vec<Dataset>) -> Result<T, experiment::Error> + Send + 'static,
    ) -> PyResult<T> {
        self.job.run(py, move |_| {
            let mut belief = GraphFile::parse(&self.text)?.belief()?;
            let setup = &mut belief.open.setup;
            self.bins.map(|bins| setup.set_bins(bins)).transpose()?;
            setup.set_continuous(&self.continuous)?;
            self.levels.map(|levels| setup.set_levels(&variables(levels))).transpose()?;
            if let Some(source) = self.levels_of {
                setup.add_levels_of(&source.read_text()?.with_regimes(&self.do_column)?)?;
            }
            let tables = tables.into_iter().map(Source::read_text).collect::<Outcome<_>>()?;
            Ok(work(belief, experiment::with_regimes(tables, &self.do_column)?)?)
        })
    }
}

/// A plan's table as JSON, for a system with these variables.
#[pyfunction]
pub fn read_plan(py: Python<'_>, source: Source, levels: Levels) -> PyResult<String> {
    job::run(py, move || {
        Ok(bccd::json::to_lines(&Plan::from_text(&source.read_text()?, &variables(levels))?))
    })
}

/// The cells of a plan's table, with the header first.
#[pyfunction]
pub fn plan_cells(json: &str) -> Outcome<Vec<Vec<String>>> {
    Ok(Proposal::from_json(json)?.plan.cells().map(|row| row.into_iter().map(Into::into).collect()).collect())
}

#[pyfunction]
pub fn plan(
    py: Python<'_>,
    graph: Graph,
    top_up: Vec<Source>,
    options: Parsed<PlanOptions>,
) -> PyResult<Report> {
    graph.run(py, top_up, move |graph, tables| Ok(report(&graph.plan(&tables, &options.0)?)))
}

#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    graph: Graph,
    tables: Vec<Source>,
    options: Parsed<ResolveOptions>,
) -> PyResult<Report> {
    graph.run(py, tables, move |graph, tables| {
        Ok(report(&experiment::resolve(&graph.open, &tables, &options.0)?))
    })
}

#[pyfunction]
pub fn read_resolution(py: Python<'_>, text: String) -> PyResult<Report> {
    job::run(py, move || Ok(report(&Resolution::from_json(&text)?)))
}

#[pyfunction]
pub fn check(py: Python<'_>, graph: Graph, tables: Vec<Source>, alpha: f64) -> PyResult<Report> {
    graph.run(py, tables, move |graph, tables| {
        Ok(report(&experiment::check(&graph.so_far()?, &tables, alpha)?))
    })
}

#[pyfunction]
pub fn learn(py: Python<'_>, graph: Graph, tables: Vec<Source>, method: Parsed<Method>) -> PyResult<Model> {
    graph.run(py, tables, move |graph, tables| Ok(Model(graph.learn(&tables, method.0)?.into())))
}

#[derive(FromPyObject)]
pub enum Second {
    Network(Network),
    Model(Model),
    /// The position at which its tables begin.
    Tables(usize),
}

#[pyfunction]
pub fn test(
    py: Python<'_>,
    graph: Graph,
    tables: Vec<Source>,
    second: Second,
    options: Parsed<TestOptions>,
) -> PyResult<Report> {
    graph.run(py, tables, move |graph, tables| {
        let graph = if options.0.unknown_graph { graph.without_edges() } else { graph.hypothesis()? };
        let (first, reference) = match &second {
            Second::Network(network) => (&tables[..], Reference::Network(&network.0)),
            Second::Model(model) => (&tables[..], Reference::Model(&model.0)),
            &Second::Tables(at) => (&tables[..at], Reference::Tables(&tables[at..])),
        };
        Ok(report(&experiment::test(&graph, first, reference, &options.0)?))
    })
}

/// A study's own report, and its discovery, graph, model and final test.
type Studied = (Report, Option<Discovery>, Report, Option<Model>, Option<Report>);

fn studied(own: Report, study: Study) -> Studied {
    let (discovery, model) = (study.discovery.map(Into::into), study.model.map(|model| Model(model.into())));
    (own, discovery, report(&study.resolution), model, study.test.as_ref().map(report))
}

/// `system` takes a plan as JSON, and returns the table, whose column `do_column` says what was set.
#[pyfunction]
pub fn study(
    py: Python<'_>,
    system: Py<PyAny>,
    levels: Levels,
    do_column: String,
    options: Parsed<StudyOptions>,
    job: Job,
) -> PyResult<Studied> {
    let system = Arc::new(system);
    job.run(py, move |caller| {
        let mut refusal = None;
        let run = |plan: &Plan| {
            let (system, plan) = (Arc::clone(&system), bccd::json::to_lines(plan));
            let rows = caller.ask(move |py| system.call1(py, (plan,))?.extract::<Source>(py));
            let table = rows.and_then(|rows| rows.read_text().map_err(|error| refusal = Some(error)).ok());
            Ok(table.ok_or(Cancelled)?.with_regimes(&do_column)?)
        };
        let study = experiment::study(run, &variables(levels), &options.0);
        let study = study.map_err(|error| refusal.unwrap_or_else(|| error.into()))?;
        Ok(studied(report(&study), study))
    })
}

#[pyfunction]
pub fn rehearse(
    py: Python<'_>,
    network: Network,
    options: Parsed<StudyOptions>,
    job: Job,
) -> PyResult<Studied> {
    job.run(py, move |_| {
        let rehearsal = experiment::rehearse(&network.0, &options.0)?;
        Ok(studied(report(&rehearsal), rehearsal.study))
    })
}
