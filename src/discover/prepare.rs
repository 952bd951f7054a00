//! From data to scores, with the variables in a canonical order.

use std::sync::Arc;

use itertools::Itertools;

use super::{Options, missing};
use crate::data::{Column, Constraints, Covariance, Data, Dataset, SetAside, Variable};
use crate::progress::Watch;
use crate::remedy::Notes;
use crate::score::{self, Encoded, Gaussian, Mean, Scores, SetScore};

/// What a result says about the data that it came from.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The variables, sorted by name so that the order of the columns cannot matter.
    pub variables: Vec<Variable>,
    /// The columns that take no part.
    pub set_aside: Vec<SetAside>,
    /// Choices about the columns, in words.
    pub notes: Notes,
    /// Whether continuous columns are replaced by the normal scores of their ranks.
    pub ranked: bool,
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
        Self { variables, set_aside: set_aside.to_vec(), notes, ranked: matches!(data, Data::Table(_)) }
    }
}

/// The scores that a run works on.
pub(super) struct Prepared<'a> {
    /// The score of the data or, if cells are missing, of each completion.
    pub tables: Vec<Scores<'a>>,
    /// The mean of several.
    mean: Option<Scores<'a>>,
    /// For each variable, the rows in which it is missing; empty if no cell is.
    holes: Vec<fixedbitset::FixedBitSet>,
    pub rows: usize,
}

impl<'a> Prepared<'a> {
    pub fn new(data: &'a Data, options: &Options, constraints: Option<&Constraints>, watch: &Watch) -> Self {
        match data {
            Data::Table(table) => Self::from_table(table, options, constraints, watch),
            Data::Covariance(covariance) => Self::from_score(Arc::new(gaussian(covariance))),
        }
    }

    pub fn from_score(score: Arc<dyn SetScore + 'a>) -> Self {
        Self { rows: score.rows(), tables: vec![Scores::new(score)], mean: None, holes: Vec::new() }
    }

    fn from_table(
        table: &'a Dataset,
        options: &Options,
        constraints: Option<&Constraints>,
        watch: &Watch,
    ) -> Self {
        let columns = table.columns().iter().sorted_by_key(|column| &column.name).collect_vec();
        let encoded = score::encode(&columns);
        if columns.iter().all(|column| column.missing() == 0) {
            return Self::from_score(score::for_columns(encoded, options.discrete_score));
        }
        let holes = |column: &Encoded| (0..table.rows()).filter(|&row| column.is_missing(row)).collect();
        let completions = missing::completions(&encoded, constraints, options.seed, watch);
        let each = completions
            .into_iter()
            .map(|table| score::for_columns(table, options.discrete_score))
            .collect_vec();
        Self {
            tables: each.iter().cloned().map(Scores::new).collect(),
            mean: Some(Scores::new(Arc::new(Mean(each)))),
            holes: encoded.iter().map(holes).collect(),
            rows: table.rows(),
        }
    }

    /// One score for the whole of the data.
    pub fn overall(&self) -> &Scores<'a> {
        self.mean.as_ref().unwrap_or(&self.tables[0])
    }

    pub fn missing_cells(&self) -> usize {
        self.holes.iter().map(|rows| rows.count_ones(..)).sum()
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
