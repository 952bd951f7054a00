//! A model of a system: tables on a known graph of categories, and otherwise equations.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::query::{Answer, Query};
use super::tables::Tables;
use crate::data::{Dataset, Variable};
use crate::experiment::graph::open::discovered_graphs;
use crate::experiment::notes::Note;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::samples::Samples;
use crate::experiment::test::misfits;
use crate::experiment::{
    Belief, Equations, Error, Hypothesis, Method, Network, Setup, Starved, check, equations,
};
use crate::graph::NamedEdges;
use crate::json::{self, JsonError};
use crate::remedy::{Notes, Setting};

/// An open graph is represented by so many sampled ones. One in forty is the tail of a 95% interval.
const AVERAGED_GRAPHS: usize = 50;

/// A causal model. It answers interventional queries, and no counterfactual ones.
#[derive(Clone, Debug)]
pub enum Model {
    /// Counts, with the guarantees of Acharya et al.
    Tables(Tables),
    /// Regressions, or equations that were written by hand.
    Equations(Equations),
}

/// How well a model was learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// The rows that it was learned from.
    pub rows: usize,
    /// The number of variables.
    pub variables: usize,
    /// The number of local tables.
    pub tables: usize,
    /// Or else that of equations.
    #[serde(default)]
    pub equations: usize,
    /// The number of different graphs that those serve. It is above 1 if the graph was open.
    #[serde(default)]
    pub graphs: usize,
    /// With 95% confidence, no intervention's joint distribution is further than this from the model's, in
    /// total variation. Absent if the experiments reject the graph, for the paper's method, and for equations.
    pub bound: Option<f64>,
    /// The tables that need more data.
    pub starved: Vec<Starved>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

/// Learns a model of the system behind the tables, on one causal graph.
pub fn learn(hypothesis: &Hypothesis, tables: &[Dataset], method: Method) -> Result<Model, Error> {
    let (graph, variables) = (&hypothesis.graph, hypothesis.setup.variables_for(tables)?);
    let samples = hypothesis.setup.samples_to_learn(&variables, tables)?;
    if !samples.has_numbers() {
        return Ok(Model::Tables(Tables::learn(variables, graph, samples, method)?));
    }
    if method == Method::Paper {
        return Err(Error::NeedsTables(Setting::Method));
    }
    let rejected_at = check::guard(&variables, graph, &samples)?;
    let mut model = equations::learn(variables, std::slice::from_ref(graph), &samples, rejected_at)?;
    model.misfit_at = misfits(&model, graph, &samples)?;
    Ok(Model::Equations(model))
}

impl Setup {
    /// The samples, with a note on any numbers that were guessed to be categories. A query would refuse those between.
    fn samples_to_learn(&self, variables: &[Variable], tables: &[Dataset]) -> Result<Samples, Error> {
        let mut samples = Samples::new(variables, tables)?;
        let is_guessed = |(before, now): &(&Variable, &Variable)| {
            before.levels.is_empty()
                && now.levels.len() > 3
                && now.levels.iter().all(|level| level.parse::<f64>().is_ok())
        };
        let guessed = self
            .variables
            .iter()
            .zip(variables)
            .filter(is_guessed)
            .map(|(_, now)| now.name.clone())
            .collect_vec();
        samples.notes.extend((!guessed.is_empty()).then_some(Note::FewNumbers(&guessed)));
        Ok(samples)
    }
}

impl Belief {
    /// Learns a model. While the graph is open, it averages over the graphs that the tables leave plausible.
    pub fn learn(&self, tables: &[Dataset], method: Method) -> Result<Model, Error> {
        match self.hypothesis() {
            Ok(settled) if self.with_every_kept_edge().is_ok() => return learn(&settled, tables, method),
            open if method == Method::Paper => return learn(&open?, tables, method),
            _ => {}
        }
        let variables = self.open.setup.variables_for(tables)?;
        let samples = self.open.setup.samples_to_learn(&variables, tables)?;
        // Observations can tell little that discovery has not weighed already, and they are often its very rows.
        let discovery = self.discovery.as_deref().filter(|_| samples.observed_rows() == samples.rows());
        let graphs = match discovery.map(discovered_graphs).transpose()? {
            Some(graphs) if !graphs.is_empty() => graphs,
            _ => self.open.posterior(&variables, &samples)?.0,
        };
        let graphs = graphs.iter().step_by(graphs.len().div_ceil(AVERAGED_GRAPHS)).cloned().collect_vec();
        let rejected_at = names(&variables, self.open.repeat.as_deref().unwrap_or_default());
        Ok(Model::Equations(equations::learn(variables, &graphs, &samples, rejected_at)?))
    }
}

impl Model {
    /// The variables.
    pub fn variables(&self) -> &[Variable] {
        match self {
            Self::Tables(model) => &model.variables,
            Self::Equations(model) => &model.variables,
        }
    }

    /// The edges of its causal graph, or of any that it averages over.
    pub fn graph(&self) -> NamedEdges {
        match self {
            Self::Tables(model) => model.graph(),
            Self::Equations(model) => model.edges(),
        }
    }

    /// The model's error bound, and where it lacks data.
    pub fn summary(&self) -> Learned {
        match self {
            Self::Tables(model) => model.summary(),
            Self::Equations(model) => model.summary(),
        }
    }

    /// Answers a query, with intervals.
    pub fn query(&self, query: &Query) -> Result<Answer, Error> {
        match self {
            Self::Tables(model) => model.query(query),
            Self::Equations(model) => model.query(query),
        }
    }

    /// The probabilities of [`Self::query`] alone, after the means of any continuous outcomes. This is much quicker.
    pub fn distribution(&self, query: &Query) -> Result<Vec<f64>, Error> {
        match self {
            Self::Tables(model) => model.distribution(query),
            Self::Equations(model) => model.centres(query),
        }
    }

    /// The model's true error: its [`Network::distance`] from the network that it was learned from. Only tables have one.
    pub fn distance(&self, truth: &Network) -> Result<Option<f64>, Error> {
        match self {
            Self::Tables(model) if truth.equations().is_none() => model.distance(truth),
            _ => Ok(None),
        }
    }

    /// The file that stores it.
    pub fn to_json(&self) -> String {
        match self {
            Self::Tables(model) => model.to_json(),
            Self::Equations(model) => model.to_json(),
        }
    }

    /// Reads a file of the format `bccd-model/1` or `bccd-equations/1`, and checks that its parts fit together.
    pub fn from_json(text: &str) -> Result<Self, JsonError> {
        // Equations are typed by hand, so a slip in the JSON must not be blamed on `learn`.
        match json::format_of(text) {
            Ok(format) if format.starts_with("bccd-equations/") => {
                Equations::from_json(text).map(Self::Equations)
            }
            Err(_) if text.contains("\"equations\"") => Equations::from_json(text).map(Self::Equations),
            _ => Tables::from_json(text).map(Self::Tables),
        }
    }
}
