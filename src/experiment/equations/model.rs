//! A system of equations, written by hand or learned, and its file.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::equation::Equation;
use super::term::Factor;
use crate::data::{Variable, VariableKind, find_name};
use crate::experiment::Error;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::block::Ordered;
use crate::graph::{CausalGraph, NamedEdges};
use crate::json::{self, JsonError, JsonFault};
use crate::remedy::Notes;

const FORMAT: &str = "bccd-equations/1";
const SHAPE: &str = r#"`mean` and `spread` are lists such as [{"weight": 2, "of": ["x"]}], and `log_odds` is a list of such lists"#;

/// Continuous and discrete variables, each with an equation.
#[derive(Clone, Debug)]
pub struct Equations {
    pub(crate) variables: Vec<Variable>,
    pub(crate) equations: Vec<Equation>,
    pub(super) wirings: Vec<Wiring>,
    /// The rows that it was learned from, or 0.
    pub(crate) rows: usize,
    /// The variables at which those reject the graph.
    pub(crate) rejected_at: Vec<String>,
    /// Those whose equations do not reproduce them.
    pub(crate) misfit_at: Vec<String>,
    pub(super) notes: Notes,
}

/// One causal graph with its equations.
#[derive(Clone, Debug)]
pub(super) struct Wiring {
    pub share: f64,
    pub order: Ordered,
    /// The equation of each block that has one, by its members.
    pub blocks: FxHashMap<Vec<usize>, usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: String,
    #[serde(default)]
    rows: usize,
    variables: Vec<Variable>,
    #[serde(default)]
    rejected_at: Vec<String>,
    #[serde(default)]
    misfit_at: Vec<String>,
    equations: Vec<Equation>,
    /// Without any, each variable has one equation, whose inputs are its causes.
    #[serde(default)]
    graphs: Vec<StoredWiring>,
}

#[derive(Serialize, Deserialize)]
struct StoredWiring {
    share: f64,
    #[serde(flatten)]
    edges: NamedEdges,
    blocks: Vec<(Vec<String>, usize)>,
}

impl Equations {
    /// The causal graph, unless it averages over several.
    pub(crate) fn graph(&self) -> Option<&CausalGraph> {
        self.wirings.iter().exactly_one().ok().map(|wiring| &wiring.order.graph)
    }

    /// The edges of all its graphs.
    pub(crate) fn edges(&self) -> NamedEdges {
        let each = self
            .wirings
            .iter()
            .map(|wiring| NamedEdges::new(&self.variables, &wiring.order.graph))
            .collect_vec();
        NamedEdges {
            directed: each.iter().flat_map(|own| own.directed.clone()).sorted().dedup().collect(),
            bidirected: each.iter().flat_map(|own| own.bidirected.clone()).sorted().dedup().collect(),
        }
    }

    /// The file that stores it.
    pub fn to_json(&self) -> String {
        let stored = |Wiring { share, order, blocks }: &Wiring| StoredWiring {
            share: *share,
            edges: NamedEdges::new(&self.variables, &order.graph),
            blocks: blocks
                .iter()
                .sorted()
                .map(|(members, &at)| (names(&self.variables, members), at))
                .collect(),
        };
        json::to_lines(&Stored {
            format: FORMAT.into(),
            rows: self.rows,
            variables: self.variables.clone(),
            rejected_at: self.rejected_at.clone(),
            misfit_at: self.misfit_at.clone(),
            equations: self.equations.clone(),
            graphs: self.wirings.iter().map(stored).collect(),
        })
    }

    /// Reads a file of the format `bccd-equations/1`, and checks that its parts fit together.
    pub fn from_json(text: &str) -> Result<Self, JsonError> {
        let stored = json::parse(text, FORMAT, None).map_err(|error| match error.fault {
            JsonFault::Damaged(cause) => JsonError::damaged(None, format!("{cause}. {SHAPE}")),
            _ => error,
        })?;
        Self::from_stored(stored).map_err(|cause| JsonError::damaged(None, cause))
    }

    fn from_stored(
        Stored { rows, mut variables, rejected_at, misfit_at, equations, graphs, .. }: Stored,
    ) -> Result<Self, Error> {
        variables.first().ok_or(Error::NoVariables)?;
        for variable in variables.iter_mut().filter(|variable| variable.levels.is_empty()) {
            variable.kind = VariableKind::Continuous;
        }
        Variable::check_all(&variables)?;
        let node = |name: &String| find_name(name, &variables);
        for equation in &equations {
            if !equation.fits(&variables[node(&equation.variable)?]) {
                return Err(Error::BadEquation(equation.variable.clone()));
            }
            for factor in equation.terms().flat_map(|term| &term.of) {
                let cause = &variables[node(factor.variable())?];
                if let (Factor::Level { is, .. }, false) =
                    (factor, factor.fits(cause) || cause.is_continuous())
                {
                    return Err(cause.no_such_level(is).into());
                } else if !factor.fits(cause) {
                    return Err(Error::BadFactor(equation.variable.clone(), factor.variable().clone()));
                }
            }
        }
        let wirings = match &graphs[..] {
            [] => vec![Wiring::of_equations(&variables, &equations)?],
            _ => graphs.iter().map(|stored| Wiring::read(stored, &variables, &equations)).try_collect()?,
        };
        Ok(Self { variables, equations, wirings, rows, rejected_at, misfit_at, notes: Notes::default() })
    }
}

impl Wiring {
    fn of_equations(variables: &[Variable], equations: &[Equation]) -> Result<Self, Error> {
        let (mut arrows, mut blocks) = (Vec::new(), FxHashMap::default());
        for (v, Variable { name, .. }) in variables.iter().enumerate() {
            let own = equations.iter().positions(|equation| equation.variable == *name).exactly_one();
            let at = own.map_err(|_| Error::NoEquation(name.clone()))?;
            blocks.insert(vec![v], at);
            for input in equations[at].inputs() {
                arrows.push((find_name(input, variables)?, v));
            }
        }
        let graph = CausalGraph::dag(variables.len(), arrows).map_err(|error| error.named(variables))?;
        Ok(Self { share: 1.0, order: Ordered::new(&graph), blocks })
    }

    fn read(stored: &StoredWiring, variables: &[Variable], equations: &[Equation]) -> Result<Self, Error> {
        let order = Ordered::new(&stored.edges.bind(variables)?);
        let block = |(members, at): &(Vec<String>, usize)| {
            let members: Vec<usize> = members.iter().map(|name| find_name(name, variables)).try_collect()?;
            let scope = names(variables, &order.block(members.clone()).scope);
            let fits = scope.split_last().zip(equations.get(*at)).is_some_and(|((last, given), equation)| {
                equation.variable == *last && equation.inputs().all(|input| given.contains(input))
            });
            if fits && stored.share > 0.0 && stored.share <= 1.0 {
                Ok((members, *at))
            } else {
                Err(Error::MisfitTables)
            }
        };
        Ok(Self { share: stored.share, blocks: stored.blocks.iter().map(block).try_collect()?, order })
    }
}
