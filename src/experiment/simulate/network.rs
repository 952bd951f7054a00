//! Bayesian networks with hidden variables: the known systems that stand in for real ones.

use itertools::Itertools;

use crate::data::counting::cells;
use crate::data::{UnknownNames, Variable, find_name};
use crate::experiment::graph::setup::Firmness;
use crate::experiment::tables::axes;
use crate::experiment::tables::block::{Block, Blocks};
use crate::experiment::tables::factor::{Elimination, Factor, normalise_rows, slice};
use crate::experiment::{Equations, Error, Hypothesis, Query};
use crate::formats::{GraphFileError, bif};
use crate::graph::{CausalGraph, NamedEdges};
use crate::remedy::Setting;

/// A causal Bayesian network, some of whose variables may be hidden.
#[derive(Clone, Debug)]
pub struct Network {
    pub(super) variables: Vec<Variable>,
    pub(super) mechanisms: Mechanisms,
    pub(super) dag: CausalGraph,
    pub(super) hidden: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(super) enum Mechanisms {
    /// Each variable's distribution given its parents, with the variable last in the scope.
    Tables(Vec<Factor>),
    Equations(Box<Equations>),
}

impl Network {
    /// A network of equations. They must have one graph.
    pub fn of_equations(equations: Equations) -> Result<Self, Error> {
        let (variables, dag) =
            (equations.variables.clone(), equations.graph().ok_or(Error::Averaged)?.clone());
        Ok(Self {
            hidden: vec![false; variables.len()],
            variables,
            dag,
            mechanisms: Mechanisms::Equations(equations.into()),
        })
    }

    /// Reads a file of equations, or else BIF.
    pub fn parse(text: &str) -> Result<Self, GraphFileError> {
        if !text.trim_start_matches('\u{feff}').trim_start().starts_with('{') {
            return bif::read(text);
        }
        Ok(Self::of_equations(Equations::from_json(text)?)?)
    }

    pub(crate) fn equations(&self) -> Option<&Equations> {
        if let Mechanisms::Equations(equations) = &self.mechanisms { Some(equations) } else { None }
    }

    /// A network from each variable's parents and table. A table has a row for each joint value of the
    /// parents, the last changing fastest, and each row gives the variable's levels their probabilities.
    pub fn new(variables: Vec<Variable>, families: Vec<(Vec<usize>, Vec<f64>)>) -> Result<Self, Error> {
        Variable::check_all(&variables)?;
        if families.len() != variables.len() || variables.is_empty() {
            return Err(Error::NoVariables);
        }
        let arrows =
            families.iter().enumerate().flat_map(|(v, family)| family.0.iter().map(move |&u| (u, v)));
        let dag = CausalGraph::dag(variables.len(), arrows).map_err(|error| error.named(&variables))?;
        let sizes = axes::sizes(&variables);
        let table = |(v, (mut scope, mut values)): (usize, (Vec<usize>, Vec<f64>))| {
            scope.push(v);
            // Published tables round to as few as two places.
            let is_row =
                |row: &[f64]| row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 0.0201;
            if !scope.iter().all_unique()
                || values.len() != cells(&sizes, &scope)
                || !values.chunks(sizes[v]).all(is_row)
            {
                return Err(Error::BadProbabilities(variables[v].name.clone()));
            }
            normalise_rows(&mut values, sizes[v]);
            Ok(Factor { scope, values })
        };
        let tables = families.into_iter().enumerate().map(table).try_collect()?;
        Ok(Self {
            hidden: vec![false; variables.len()],
            variables,
            mechanisms: Mechanisms::Tables(tables),
            dag,
        })
    }

    /// Hides these variables too: they act as before, but cannot be seen or set.
    pub fn hide(mut self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        UnknownNames::check(names, &self.variables).map_err(|names| Error::Unknown(Setting::Hide, names))?;
        for name in names {
            self.hidden[find_name(name.as_ref(), &self.variables)?] = true;
        }
        if self.hidden.contains(&false) { Ok(self) } else { Err(Error::AllHidden) }
    }

    /// The variables that are not hidden.
    pub fn variables(&self) -> Vec<Variable> {
        self.observed().map(|v| self.variables[v].clone()).collect()
    }

    /// The semi-Markovian graph over [`Self::variables`] (Appendix I).
    pub fn graph(&self) -> CausalGraph {
        self.dag.project(&self.observed().collect_vec()).expect("the observed nodes are the network's own")
    }

    /// The exact probability of each joint value of the query's outcomes, the last changing fastest.
    ///
    /// Equations are simulated instead, and the means of their continuous outcomes come first.
    pub fn distribution(&self, query: &Query) -> Result<Vec<f64>, Error> {
        UnknownNames::check(query.names(), &self.variables())?;
        if let Some(equations) = self.equations() {
            return equations.centres(query);
        }
        let query = query.bind(&self.variables)?;
        let asked = query.outcomes.iter().chain(&query.given).copied().collect_vec();
        let mut joint = self.marginal(&query.outcomes, &asked, &query.set, &query.levels())?;
        let levels = joint.len();
        normalise_rows(&mut joint, levels);
        if joint[0].is_nan() { Err(Error::Impossible) } else { Ok(joint) }
    }

    /// The graph over just these variables, in their order. All others count as hidden.
    pub(crate) fn graph_over(&self, variables: &[Variable]) -> Result<CausalGraph, Error> {
        let own = self.variables();
        let nodes: Vec<usize> =
            variables.iter().map(|variable| find_name(&variable.name, &own)).try_collect()?;
        Ok(self.graph().project(&nodes).map_err(|error| error.named(&own))?)
    }

    /// The kernel of each block over `variables`, in their order of levels. An impossible row is NaN.
    pub(crate) fn kernels(&self, variables: &[Variable], blocks: &Blocks) -> Result<Vec<Vec<f64>>, Error> {
        let joints = self.local_joints(variables, blocks)?;
        let kernel = |(mut joint, block): (Vec<f64>, &Block)| {
            normalise_rows(&mut joint, blocks.sizes[block.last()]);
            joint
        };
        Ok(joints.into_iter().zip(&blocks.list).map(kernel).collect())
    }

    /// For each block, its members' distribution with its parents set, up to a factor.
    pub(crate) fn local_joints(
        &self,
        variables: &[Variable],
        blocks: &Blocks,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let node: Vec<usize> = variables.iter().map(|v| find_name(&v.name, &self.variables)).try_collect()?;
        if let Some((other, _)) =
            variables.iter().zip(&node).find(|(v, at)| v.levels != self.variables[**at].levels)
        {
            return Err(Error::OtherLevels(other.name.clone()));
        }
        let own = |nodes: &[usize]| nodes.iter().map(|&v| node[v]).collect_vec();
        let free = vec![None; self.variables.len()];
        let joints = blocks
            .list
            .iter()
            .map(|b| self.marginal(&own(&b.scope), &own(&b.members), &own(&b.parents), &free));
        joints.collect()
    }

    /// The table over `keep`, up to a factor, from the tables of the ancestors of `asked` once `set` is cut off.
    fn marginal(
        &self,
        keep: &[usize],
        asked: &[usize],
        set: &[usize],
        fixed: &[Option<usize>],
    ) -> Result<Vec<f64>, Error> {
        let Mechanisms::Tables(factors) = &self.mechanisms else { return Err(Error::NoTables) };
        let sizes = axes::sizes(&self.variables);
        let ancestors = self.dag.free_ancestors(asked.iter().copied(), |u| set.contains(&u));
        let restrict = |v: usize| {
            let (scope, cells) = slice(&sizes, &factors[v].scope, fixed);
            (scope, cells.into_iter().map(|cell| factors[v].values[cell]).collect_vec())
        };
        let (scopes, tables) = ancestors.ones().map(restrict).unzip();
        Ok(Elimination::new(&sizes, scopes, keep, &self.dag)?.run(tables))
    }

    pub(super) fn observed(&self) -> impl Iterator<Item = usize> + '_ {
        self.hidden.iter().positions(|hidden| !hidden)
    }
}

impl Hypothesis {
    /// The true graph over a network's visible variables.
    pub fn of_network(network: &Network) -> Self {
        let mut hypothesis =
            Self::causal(network.variables(), &network.graph()).expect("a network has distinct variables");
        hypothesis.setup.firmness = Firmness::Declared;
        hypothesis
    }

    /// The causal graph with any further edges that the network has, and those edges.
    pub(crate) fn widened_for(&self, network: &Network) -> Result<(CausalGraph, NamedEdges), Error> {
        let (own, variables) = (&self.graph, &self.setup.variables);
        let other = network.graph_over(variables)?;
        let union = CausalGraph::new(
            own.node_count(),
            own.directed().chain(other.directed()),
            own.bidirected().chain(other.bidirected()),
        );
        let union = union.map_err(|error| Error::ModelContradicts(error.named(variables)))?;
        Ok((union, NamedEdges::new(variables, &other).without(&NamedEdges::new(variables, own))))
    }
}
