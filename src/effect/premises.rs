//! What is believed about the variables when an effect is asked for.

use itertools::Itertools;

use super::error::EffectError;
use crate::data::{Constraints, Knowledge, MagSearch, Reading, SetAside, Variable, find_mag, shared_marks};
use crate::discover::{Discovery, ResultError};
use crate::graph::Mark::{Arrow, Circle, Tail};
use crate::graph::{AnyGraph, CausalGraph, MixedGraph, NamedGraph, Pag, series_and_lag};

/// A graph, with whatever else its file says about the variables.
#[derive(Clone, Debug)]
pub struct Premises {
    /// Sorted, so that the order of a file cannot matter.
    pub(super) names: Vec<String>,
    pub(super) structure: Structure,
    pub(super) samples: Vec<CausalGraph>,
    pub(super) knowledge: Knowledge,
    /// The variables whose types are known.
    pub(super) variables: Vec<Variable>,
    pub(super) set_aside: Vec<SetAside>,
    pub(super) reading: Reading,
    /// The variables that experiments have set.
    pub(super) targets: Vec<String>,
    pub(super) complete: bool,
    /// The variables that were fitted with curves or interactions.
    pub(super) curved: Vec<String>,
    /// If the rows may be selected: the variables that may cause that.
    pub(super) selecting: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub(super) enum Structure {
    /// A graph that is meant as it stands.
    Causal(CausalGraph),
    /// The MAGs of a PAG that have the marks of `shown`.
    Class { pag: Pag, shown: MixedGraph },
}

impl Structure {
    /// Undirected edges give way to a class without them that has no further independence.
    fn class(pag: Pag, shown: MixedGraph) -> Self {
        if !shown.shows_selection() {
            return Self::Class { pag, shown };
        }
        let pag = pag.to_mag().to_causal().to_mag().to_pag();
        Self::Class { shown: MixedGraph::clone(&pag), pag }
    }
}

fn selecting(graph: &MixedGraph, names: &[String]) -> Vec<String> {
    (0..names.len()).filter(|&v| graph.may_cause_selection(v)).map(|v| names[v].clone()).collect()
}

impl Premises {
    /// Those of a result of discovery.
    pub fn of_result(result: &Discovery) -> Result<Self, ResultError> {
        let knowledge = result.knowledge.as_ref().map(|record| Knowledge::parse(&record.text)).transpose()?;
        let (names, shown) = (result.names(), result.graph()?);
        Ok(Self {
            selecting: result.selection.then(|| selecting(&shown, &names)),
            names,
            structure: Structure::class(result.pag()?, shown),
            samples: result.sampled_graphs()?,
            knowledge: knowledge.unwrap_or_default(),
            variables: result.variables.clone(),
            set_aside: result.set_aside.clone(),
            reading: result.reading.clone(),
            targets: result.targets.iter().map(|target| target.variable.clone()).collect(),
            complete: result.complete,
            curved: result
                .model
                .iter()
                .filter(|own| own.curves.len() + own.interactions.len() > 0)
                .map(|own| own.name.clone())
                .collect(),
        })
    }

    /// Those of a graph alone. Marks must be those of a PAG, with any of its circles decided.
    pub fn of_graph(NamedGraph { names, graph }: NamedGraph) -> Result<Self, EffectError> {
        let order = (0..names.len()).sorted_by_key(|&v| &names[v]).collect_vec();
        let selecting = match &graph {
            AnyGraph::Marked(graph) if graph.shows_selection() => Some(selecting(graph, &names)),
            _ => None,
        };
        let structure = match graph {
            AnyGraph::Causal(graph) => Structure::Causal(graph.project(&order).map_err(ResultError::from)?),
            AnyGraph::Marked(graph) => {
                let place = (0..names.len()).sorted_by_key(|&at| order[at]).collect_vec();
                let mut shown = MixedGraph::new(names.len());
                graph.edges().for_each(|(a, b, at_a, at_b)| shown.set_edge(place[a], place[b], at_a, at_b));
                Structure::class(Pag::around(&shown).ok_or(EffectError::NoPag)?, shown)
            }
        };
        let lags = names.iter().map(|name| series_and_lag(name).1).max().filter(|&lags| lags > 0);
        Ok(Self {
            names: names.into_iter().sorted().collect(),
            structure,
            samples: Vec::new(),
            knowledge: Knowledge::default(),
            variables: Vec::new(),
            set_aside: Vec::new(),
            reading: Reading { lags, ..Reading::default() },
            selecting,
            targets: Vec::new(),
            complete: true,
            curved: Vec::new(),
        })
    }

    /// Keeps only the graphs that obey further knowledge, and says whether any does. A causal graph first loses the
    /// edges into its randomised variables, since that is what randomising does.
    pub(super) fn obey(&mut self, known: &Constraints) -> bool {
        self.samples.retain(|sample| known.admit(sample));
        match &mut self.structure {
            Structure::Causal(graph) => {
                let is_free = |v: usize| !known.is_randomised(v);
                *graph = graph.keeping(|_, to| is_free(to), |a, b| is_free(a) && is_free(b));
                known.admit(graph)
            }
            Structure::Class { pag, shown } => {
                let known = with_marks(known, pag, shown);
                let obeys = find_mag(pag, &known) != MagSearch::Impossible;
                if obeys {
                    *shown = shared_marks(pag, &known);
                }
                obeys
            }
        }
    }
}

/// The knowledge, and the marks that `graph` has in place of the circles of `open`.
pub(super) fn with_marks(known: &Constraints, open: &MixedGraph, graph: &MixedGraph) -> Constraints {
    let mut known = known.clone();
    let ends = open.edges().flat_map(|(a, b, at_a, at_b)| [(a, b, at_a), (b, a, at_b)]);
    for (at, other, _) in ends.filter(|end| end.2 == Circle) {
        match graph.marks(at, other).map_or(Circle, |marks| marks.0) {
            Tail => known.required_ancestry.push((at, other)),
            Arrow => known.deny_ancestry(at, other),
            Circle => {}
        }
    }
    known
}
