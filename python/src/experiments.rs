//! Simulating, planning, resolving, checking, testing, learning and querying.

use std::sync::Arc;

use bccd::data::tidy;

use bccd::experiment::{
    self, Assignment, DO_COLUMN, ExperimentTable, GraphBounds, Hypothesis, Limits, Plan, PlanOptions, Query,
    Reference, Resolution, ResolveOptions, StudyOptions, TestOptions, Variable,
};
use bccd::formats::bif;
use bccd::report::html;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::data::Source;
use crate::dialect::Keywords;
use crate::discovery::Discovery;
use crate::errors::{Outcome, Refusal, choice};
use crate::job::{self, Job};
use crate::report::Report;

/// Each variable's name and levels.
type Levels = Vec<(String, Vec<String>)>;

/// A column's name, its distinct cells, and the rows' codes as unsigned 32-bit numbers.
type Simulated = (String, Vec<String>, Py<PyBytes>);

fn variables(levels: Levels) -> Vec<Variable> {
    let variable =
        |(name, levels): (String, Vec<String>)| Variable::new(tidy(&name), levels.iter().map(|l| tidy(l)));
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
    fn from_bif(py: Python<'_>, text: String, hide: Vec<String>) -> PyResult<Self> {
        job::run(py, move || Ok(Self(Arc::new(bif::read(&text)?.hide(&hide)?))))
    }

    fn levels(&self) -> Levels {
        levels(&self.0.variables())
    }

    /// The arrows and the bidirected edges, as positions among the visible variables.
    fn edges(&self) -> [Vec<(usize, usize)>; 2] {
        let graph = self.0.graph();
        [graph.directed().collect(), graph.bidirected().collect()]
    }

    fn simulate(
        &self,
        py: Python<'_>,
        rows: usize,
        plan: Option<Source>,
        seed: u64,
        do_column: String,
    ) -> PyResult<Vec<Simulated>> {
        let network = Arc::clone(&self.0);
        let columns = job::run(py, move || {
            let table = match plan {
                Some(plan) => network.simulate(&parse_plan(plan, &network.variables())?, seed)?,
                None => network.observe(rows, seed)?,
            };
            Ok(table.to_columns(&do_column)?)
        })?;
        let bytes = |codes: &[u32]| PyBytes::new(py, bytemuck::cast_slice(codes)).unbind();
        Ok(columns.into_iter().map(|column| (column.name, column.values, bytes(&column.codes))).collect())
    }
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
        job::run(py, move || Ok(Report::of(&model.summary())))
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
        job::run(py, move || Ok(Report::of(&model.query(&query)?)))
    }
}

/// A graph, and what else it takes to read tables against it.
#[derive(FromPyObject)]
pub struct Graph {
    text: String,
    levels: Option<Levels>,
    levels_of: Option<Source>,
    bins: Option<usize>,
    do_column: String,
}

impl Graph {
    fn read(self, tables: Vec<Source>) -> Outcome<(Hypothesis, Vec<ExperimentTable>)> {
        let mut hypothesis = Hypothesis::from_text(&self.text)?;
        if let Some(bins) = self.bins {
            hypothesis = hypothesis.with_bins(bins)?;
        }
        if let Some(levels) = self.levels {
            hypothesis = hypothesis.with_levels(&variables(levels))?;
        }
        if let Some(source) = self.levels_of {
            hypothesis = hypothesis.with_levels_of(&table(source, &self.do_column)?)?;
        }
        let name = &self.do_column;
        let tables: Vec<_> = tables.into_iter().map(|source| table(source, name)).collect::<Outcome<_>>()?;
        if name != DO_COLUMN && !tables.is_empty() && !tables.iter().any(ExperimentTable::has_do_column) {
            let problem =
                format!("no table has the column {name:?}; correct do_column, or drop it if nothing was set");
            return Err(experiment::Error::Options(problem).into());
        }
        Ok((hypothesis, tables))
    }
}

fn table(source: Source, do_column: &str) -> Outcome<ExperimentTable> {
    Ok(ExperimentTable::from_text(&source.label.clone(), &source.read_text()?, do_column)?)
}

fn parse_plan(source: Source, variables: &[Variable]) -> Outcome<Plan> {
    Ok(Plan::from_text(&source.label.clone(), &source.read_text()?, variables)?)
}

/// A plan's table as JSON, for a system with these variables.
#[pyfunction]
pub fn read_plan(py: Python<'_>, source: Source, levels: Levels) -> PyResult<String> {
    job::run(py, move || Ok(bccd::json::to_lines(&parse_plan(source, &variables(levels))?)))
}

/// The most variables that an experiment can set, and those that none can.
#[derive(FromPyObject)]
pub struct Feasible(Option<usize>, Vec<String>);

impl From<Feasible> for Limits {
    fn from(Feasible(max_targets, cannot_set): Feasible) -> Self {
        Self { max_targets, cannot_set }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Planning {
    cover: String,
    rows: Option<usize>,
    limits: Feasible,
    unknown_graph: Option<(usize, usize)>,
    seed: u64,
}

#[pyfunction]
pub fn plan(py: Python<'_>, graph: Graph, top_up: Vec<Source>, options: Planning) -> PyResult<Report> {
    let Planning { cover, rows, limits, unknown_graph, seed } = options;
    let unknown_graph =
        unknown_graph.map(|(max_component, max_parents)| GraphBounds { max_component, max_parents });
    let options =
        PlanOptions { cover: choice("cover", &cover)?, rows, limits: limits.into(), unknown_graph, seed };
    job::run(py, move || {
        let proposal = match graph.read(top_up)? {
            (graph, tables) if tables.is_empty() => experiment::plan(&graph, &options)?,
            (graph, tables) => experiment::top_up(&graph, &tables, &options)?,
        };
        Ok(Report::of(&proposal).with_csv(proposal.plan.to_csv()))
    })
}

fn resolved(result: &Resolution) -> Report {
    Report::of(result).with_html(html::resolution(result, &Keywords)).with_svg(html::resolution_svg(result))
}

fn compared(result: &experiment::Comparison) -> Report {
    Report::of(result).with_html(html::comparison(result, &Keywords))
}

#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    graph: Graph,
    tables: Vec<Source>,
    alpha: f64,
    limits: Feasible,
) -> PyResult<Report> {
    job::run(py, move || {
        let (graph, tables) = graph.read(tables)?;
        Ok(resolved(&experiment::resolve(&graph, &tables, &ResolveOptions { alpha, limits: limits.into() })?))
    })
}

#[pyfunction]
pub fn read_resolution(py: Python<'_>, text: String) -> PyResult<Report> {
    job::run(py, move || {
        let resolution = Resolution::from_json(&text)?;
        // Drawing takes for granted that the parts fit together, which this checks.
        Hypothesis::from_resolution(&resolution)?;
        Ok(resolved(&resolution))
    })
}

#[pyfunction]
pub fn check(py: Python<'_>, graph: Graph, tables: Vec<Source>, alpha: f64) -> PyResult<Report> {
    job::run(py, move || {
        let (graph, tables) = graph.read(tables)?;
        Ok(Report::of(&experiment::check(&graph, &tables, alpha)?))
    })
}

#[pyfunction]
pub fn learn(py: Python<'_>, graph: Graph, tables: Vec<Source>, method: &str) -> PyResult<Model> {
    let method = choice("method", method)?;
    job::run(py, move || {
        let (graph, tables) = graph.read(tables)?;
        Ok(Model(Arc::new(experiment::learn(&graph, &tables, method)?)))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Testing {
    alpha: f64,
    epsilon: f64,
    method: String,
    unknown_graph: bool,
    max_component: Option<usize>,
    max_parents: Option<usize>,
    limits: Feasible,
}

#[derive(FromPyObject)]
pub enum Second {
    Network(Network),
    Model(Model),
    Tables(Vec<Source>),
}

#[pyfunction]
pub fn test(
    py: Python<'_>,
    graph: Graph,
    mut first: Vec<Source>,
    mut second: Second,
    options: Testing,
) -> PyResult<Report> {
    let Testing { alpha, epsilon, method, unknown_graph, max_component, max_parents, limits } = options;
    let (method, limits) = (choice("method", &method)?, limits.into());
    let options = TestOptions {
        alpha,
        epsilon,
        method,
        unknown_graph,
        max_component,
        max_parents,
        limits,
        estimate: true,
    };
    job::run(py, move || {
        let count = first.len();
        if let Second::Tables(tables) = &mut second {
            first.append(tables);
        }
        let (graph, tables) = graph.read(first)?;
        let reference = match &second {
            Second::Network(network) => Reference::Network(&network.0),
            Second::Model(model) => Reference::Model(&model.0),
            Second::Tables(_) => Reference::Tables(&tables[count..]),
        };
        Ok(compared(&experiment::test(&graph, &tables[..count], reference, &options)?))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Studying {
    rows: usize,
    observed_rows: Option<usize>,
    max_rounds: usize,
    limits: Feasible,
    epsilon: f64,
    seed: u64,
}

impl From<Studying> for StudyOptions {
    fn from(Studying { rows, observed_rows, max_rounds, limits, epsilon, seed }: Studying) -> Self {
        Self { rows, observed_rows, max_rounds, limits: limits.into(), epsilon, seed }
    }
}

/// A study's own report, and its discovery, graph, model and final test.
type Studied = (Report, Discovery, Report, Option<Model>, Option<Report>);

fn studied(report: Report, study: experiment::Study) -> Studied {
    let model = study.model.map(|model| Model(Arc::new(model)));
    (report, study.discovery.into(), resolved(&study.resolution), model, study.test.as_ref().map(compared))
}

/// `system` takes a plan as JSON, and returns the table, whose column `do_column` says what was set.
#[pyfunction]
pub fn study(
    py: Python<'_>,
    system: Py<PyAny>,
    levels: Levels,
    do_column: String,
    options: Studying,
) -> PyResult<Studied> {
    let system = Arc::new(system);
    Job::default().run(py, move |caller| {
        let mut refusal: Option<Refusal> = None;
        let mut run = |plan: &Plan| {
            let (system, plan) = (Arc::clone(&system), bccd::json::to_lines(plan));
            let rows = caller.ask(move |py| system.call1(py, (plan,))?.extract::<Source>(py));
            let table =
                rows.and_then(|rows| table(rows, &do_column).map_err(|error| refusal = Some(error)).ok());
            table.ok_or(experiment::Error::Cancelled)
        };
        let study = experiment::study(&mut run, &variables(levels), &options.into());
        let study = study.map_err(|error| refusal.unwrap_or_else(|| error.into()))?;
        Ok(studied(Report::of(&study), study))
    })
}

#[pyfunction]
pub fn rehearse(py: Python<'_>, network: Network, options: Studying) -> PyResult<Studied> {
    Job::default().run(py, move |_| {
        let rehearsal = experiment::rehearse(&network.0, &options.into())?;
        Ok(studied(Report::of(&rehearsal).with_html(html::rehearsal(&rehearsal, &Keywords)), rehearsal.study))
    })
}
