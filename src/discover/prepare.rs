//! From data to scores, with the variables in a canonical order.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::options::Options;
use super::{design, mechanisms, missing};
use crate::data::{
    Column, Constraints, Covariance, Data, Knowledge, KnowledgeError, Reading, SetAside, Values, Variable,
    VariableKind,
};
use crate::progress::Watch;
use crate::remedy::Notes;
use crate::score::{
    self, Design, Encoded, Fitted, Gaussian, RegimeCounts, Roles, RowSample, Scatter, Scores, SetScore,
    SetScores, Settings,
};

/// What a result says about the data that it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// The variables, sorted by name so that the order of the columns cannot matter.
    pub variables: Vec<Variable>,
    /// The columns that take no part.
    pub set_aside: Vec<SetAside>,
    /// Choices about the columns, in words.
    pub notes: Notes,
    /// What the user said about the table's layout.
    pub reading: Reading,
}

impl Subject {
    pub(super) fn of(data: &Data) -> Self {
        let continuous = |name: &String| Variable::continuous(name);
        let (mut variables, set_aside, notes) = match data {
            Data::Table(table) => (
                table.columns().iter().map(Column::variable).collect_vec(),
                table.set_aside(),
                table.notes().clone(),
            ),
            Data::Covariance(matrix) => {
                (matrix.names().iter().map(continuous).collect(), matrix.set_aside(), Notes::default())
            }
        };
        variables.sort_by(|a, b| a.name.cmp(&b.name));
        Self { variables, set_aside: set_aside.to_vec(), notes, reading: data.reading().clone() }
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    /// The number of continuous variables.
    pub(super) fn continuous(&self) -> usize {
        self.variables.iter().filter(|variable| variable.kind == VariableKind::Continuous).count()
    }

    /// What the knowledge says of these variables, unless there is none.
    pub(super) fn constraints(&self, knowledge: &Knowledge) -> Result<Option<Constraints>, KnowledgeError> {
        (!knowledge.is_empty()).then(|| knowledge.resolve(&self.names(), &self.set_aside)).transpose()
    }
}

/// The scores that a run works on.
pub(super) struct Prepared<'a> {
    /// The score of the data or else of each completion of its missing cells, and each straightening of its curves.
    /// Every other one is a [`SetScore::second_opinion`], where the score has one.
    pub tables: Vec<Scores<'a>>,
    /// One score for the whole of the data.
    pub overall: SetScores<'a>,
    /// For each variable, the rows in which it is missing; empty if no cell is.
    holes: Vec<fixedbitset::FixedBitSet>,
    pub rows: usize,
    /// What the columns called for, if there were columns.
    pub design: Option<Cow<'a, Design>>,
    /// The mechanisms that fit best, if any were fitted.
    pub fitted: Vec<Fitted>,
    /// The number of groups, with the variables that are constant in each and so have no part in the design.
    pub constants: (usize, Vec<usize>),
}

impl<'a> Prepared<'a> {
    /// `regimes` has the rows of each, if variables were set.
    pub fn new(
        data: &'a Data,
        regimes: Option<&(Settings, Vec<Vec<usize>>)>,
        options: &Options,
        constraints: Option<&Constraints>,
        watch: &Watch,
    ) -> Self {
        let table = match data {
            Data::Table(table) => table,
            Data::Covariance(covariance) => return Self::from_score(Arc::new(gaussian(covariance))),
        };
        let columns = table.columns().iter().sorted_by_key(|column| &column.name).collect_vec();
        let values = columns.iter().map(|column| &column.values).collect_vec();
        let variables = columns.iter().map(|column| column.variable()).collect_vec();
        let switches = regimes.map_or_else(Vec::new, |(settings, _)| settings.switches.ones().collect());
        let design = design::choose(&RowSample::of(&values), &variables, &switches, &Roles::default(), watch);
        Self::by_design(&columns, design, regimes, options, constraints, watch)
    }

    /// From the columns of a table, sorted by name.
    pub fn by_design(
        columns: &[&'a Column],
        design: Design,
        regimes: Option<&(Settings, Vec<Vec<usize>>)>,
        options: &Options,
        constraints: Option<&Constraints>,
        watch: &Watch,
    ) -> Self {
        let values = columns.iter().map(|column| &column.values).collect_vec();
        let (encoded, seed) = (score::encode(&values, &design.scales), options.seed);
        let has_missing = encoded.iter().any(Encoded::has_missing);
        let prepared = if let Some((settings, rows)) = regimes {
            let completions = missing::regime_completions(&encoded, rows, &design, constraints, seed, watch);
            if design.is_counted {
                let counts = |regimes| RegimeCounts::new(regimes, options.discrete_score);
                let counts = completions.into_iter().map(counts).collect_vec();
                Self::from_opinions(counts.len(), |at, is_second| counts[at].scores(settings, is_second))
            } else {
                let scatters =
                    |regimes: Vec<Vec<Encoded>>| regimes.par_iter().map(|own| design.scatter(own)).collect();
                let scatters = completions.into_iter().map(scatters).collect_vec();
                let (moments, fitted) =
                    mechanisms::regime_scores(&design, &scatters, settings, constraints, seed, watch);
                let scores = |at: usize, is_second| moments[at].scores(settings, is_second);
                Self { fitted, ..Self::from_opinions(moments.len(), scores) }
            }
        } else {
            let completions = match has_missing {
                true => missing::completions(&encoded, &design, constraints, seed, watch),
                false => vec![encoded],
            };
            if design.is_counted {
                let counted = |columns| score::for_encoded(columns, options.discrete_score);
                Self::from_tables(completions.into_iter().map(counted).collect())
            } else {
                let scatters: Vec<_> =
                    completions.into_par_iter().map(|columns| design.scatter(&columns)).collect();
                Self::from_scatters(&design, &scatters, constraints, seed, watch)
            }
        };
        prepared.of_columns(&values).with_design(Cow::Owned(design))
    }

    /// Takes note of the rows and the missing cells of the columns that were scored.
    pub fn of_columns(self, columns: &[&Values]) -> Self {
        let rows = columns[0].len();
        let missing = |column: &&Values| (0..rows).filter(|&row| column.is_missing(row)).collect();
        let has_missing = columns.iter().any(|column| column.missing() > 0);
        Self { holes: columns.iter().filter(|_| has_missing).map(missing).collect(), rows, ..self }
    }

    /// Each score of sets in another's place.
    pub fn mapped(self, wrap: impl Fn(usize, Arc<dyn SetScore + 'a>) -> Arc<dyn SetScore + 'a>) -> Self {
        let table = |(at, own): (usize, &Scores<'a>)| Scores::of_sets(wrap(at, own.sets.score.clone()));
        let tables = self.tables.iter().enumerate().map(table).collect();
        Self { tables, overall: SetScores::new(wrap(0, self.overall.score.clone())), ..self }
    }

    pub fn with_design(self, design: Cow<'a, Design>) -> Self {
        Self { design: Some(design), ..self }
    }

    /// From what [`Design::scatter`] gives for each completion.
    pub fn from_scatters(
        design: &Design,
        scatters: &[Scatter],
        constraints: Option<&Constraints>,
        seed: u64,
        watch: &Watch,
    ) -> Self {
        let (scores, fitted) = mechanisms::scores(design, scatters, constraints, seed, watch);
        let tables = scores.into_iter().map(|score| Scores::of_sets(Arc::new(score))).collect();
        Self { fitted, rows: scatters[0].rows(), ..Self::from_tables(tables) }
    }

    pub fn from_score(score: Arc<dyn SetScore + 'a>) -> Self {
        Self::from_tables(vec![Scores::of_sets(score)])
    }

    pub fn from_tables(tables: Vec<Scores<'a>>) -> Self {
        Self::from_opinions(tables.len(), |at, is_second| {
            let second = is_second.then(|| tables[at].sets.score.second_opinion()).flatten();
            second.map_or_else(|| tables[at].clone(), Scores::of_sets)
        })
    }

    /// From the first or the second score of each of so many tables.
    fn from_opinions(count: usize, scores: impl Fn(usize, bool) -> Scores<'a>) -> Self {
        let first = (0..count).map(|at| scores(at, false)).collect_vec();
        let overall = SetScores::mean(first.iter().map(|scores| scores.sets.clone()).collect());
        // Every other table takes the second opinion. A lone one serves twice.
        let table =
            |at: usize| if at.is_multiple_of(2) { first[at].clone() } else { scores(at % count, true) };
        let tables = (0..count.max(2)).map(table).collect_vec();
        Self {
            rows: tables[0].rows(),
            overall,
            tables,
            holes: Vec::new(),
            design: None,
            fitted: Vec::new(),
            constants: Default::default(),
        }
    }

    pub fn missing_cells(&self) -> usize {
        self.holes.iter().map(|rows| rows.count_ones(..)).sum()
    }

    /// The rows that are evidence about the pair.
    pub fn evidence_about(&self, a: usize, b: usize) -> usize {
        let (groups, constants) = &self.constants;
        let most = if constants.contains(&a) || constants.contains(&b) {
            *groups
        } else {
            self.overall.score.rows()
        };
        self.observed_together(a, b).min(most)
    }

    pub fn observed_together(&self, a: usize, b: usize) -> usize {
        self.rows - if self.holes.is_empty() { 0 } else { self.holes[a].union_count(&self.holes[b]) }
    }
}

fn gaussian(covariance: &Covariance) -> Gaussian {
    let order = (0..covariance.names().len()).sorted_by_key(|&at| &covariance.names()[at]).collect_vec();
    let sorted = covariance.matrix().select_rows(&order).select_columns(&order);
    Gaussian::whitened(sorted, &vec![1; order.len()], covariance.rows())
}
