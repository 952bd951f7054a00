//! From a part's cells to what the scores count: category codes, and the normal scores of ranks.

use std::sync::Arc;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::ranks::{Histogram, Ranks};
use crate::data::counting::DistinctRows;
use crate::data::{
    Column, DataError, Dataset, DecimalMark, FileOptions, MISSING, RawColumn, ReadOptions, Values, Variable,
    VariableKind,
};
use crate::discover::missing::complete_part;
use crate::discover::notes::Assumption;
use crate::discover::{DiscoverError, Discovery, Options, Subject, discover_scored};
use crate::score::{Encoded, Scatter, SetScore};

/// A cell's count must fit in 32 bits.
const MOST_COUNTED_ROWS: u64 = u32::MAX as u64;
/// The buckets that one pass may count in, over all continuous columns, and the bounds for each column.
const ALL_BUCKETS: usize = 1 << 21;
const COLUMN_BUCKETS: (usize, usize) = (1 << 11, 1 << 16);

/// How every part of a table is to be read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    subject: Subject,
    missing: Vec<String>,
    decimal_comma: bool,
    /// For each continuous variable.
    ranks: Vec<Option<Ranks>>,
    /// The rows in which anything was observed, and their missing cells, once they have been counted.
    counted: Option<(u64, u64)>,
}

/// What one pass finds in some parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Census {
    rows: u64,
    missing_cells: u64,
    histograms: Vec<Vec<Histogram>>,
}

impl Census {
    /// That of both sets of parts. They must come from one [`Encoding`].
    pub fn merge(&self, other: &Self) -> Self {
        let merge =
            |(ours, theirs): (&Vec<Histogram>, _)| izip!(ours, theirs).map(|(a, b)| a.merge(b)).collect();
        Self {
            rows: self.rows + other.rows,
            missing_cells: self.missing_cells + other.missing_cells,
            histograms: self.histograms.iter().zip(&other.histograms).map(merge).collect(),
        }
    }
}

/// Encoded rows, as a column for each variable. A missing cell is `i16::MIN`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part(pub Vec<Vec<i16>>);

impl Part {
    /// Its distinct rows, if it is complete and its variables have these [levels](Encoding::levels).
    pub fn distinct_rows(&self, levels: &[usize]) -> DistinctRows {
        DistinctRows::new(levels.to_vec(), &vec![1; self.rows()], |v| {
            self.0[v].iter().map(|&code| code as u16)
        })
    }

    /// Its sums of products, on the same terms.
    pub fn scatter(&self, levels: &[usize]) -> Scatter {
        Scatter::of(&self.encoded(levels))
    }

    fn encoded(&self, levels: &[usize]) -> Vec<Encoded<'static>> {
        let code = |&cell: &i16| cell.try_into().unwrap_or(MISSING);
        let encoded = |(cells, &levels): (&Vec<i16>, &usize)| match levels {
            0 => Encoded::Continuous(cells.clone()),
            _ => Encoded::Discrete { codes: cells.iter().map(code).collect(), levels },
        };
        self.0.iter().zip(levels).map(encoded).collect()
    }

    fn rows(&self) -> usize {
        self.0.first().map_or(0, Vec::len)
    }
}

impl Encoding {
    /// Types and screens the columns by a sample of the rows, which should hold every part's
    /// [witnesses](RawColumn::witnesses).
    pub fn infer(sample: Vec<RawColumn>, options: &ReadOptions) -> Result<Self, DataError> {
        // A row's number in the sample would point the reader to the wrong place.
        let table = Dataset::infer(sample, options).map_err(|error| DataError { line: None, ..error })?;
        let variables =
            table.columns().iter().map(Column::variable).sorted_by(|a, b| a.name.cmp(&b.name)).collect_vec();
        let is_continuous = |variable: &Variable| variable.kind == VariableKind::Continuous;
        let share = ALL_BUCKETS / variables.iter().filter(|variable| is_continuous(variable)).count().max(1);
        let ranks = || Ranks::new(share.clamp(COLUMN_BUCKETS.0, COLUMN_BUCKETS.1));
        Ok(Self {
            ranks: variables.iter().map(|variable| is_continuous(variable).then(ranks)).collect(),
            subject: Subject {
                variables,
                set_aside: table.set_aside().to_vec(),
                notes: table.notes().clone(),
                ranked: true,
            },
            missing: options.file.missing.clone(),
            decimal_comma: options.file.decimal == Some(DecimalMark::Comma),
            counted: None,
        })
    }

    /// The variables, sorted by name. Every part is given as their columns, in this order.
    pub fn variables(&self) -> &[Variable] {
        &self.subject.variables
    }

    /// Each variable's number of levels, or 0 if it is continuous.
    pub fn levels(&self) -> Vec<usize> {
        self.variables().iter().map(|variable| variable.levels.len()).collect()
    }

    /// The table's rows and missing cells, or `None` while another pass is needed.
    pub fn settled(&self) -> Option<(u64, u64)> {
        self.counted.filter(|_| self.ranks.iter().flatten().all(Ranks::is_settled))
    }

    /// The same without its ranks, which only [`encode`](Self::encode) needs and which make up its bulk.
    pub fn without_ranks(&self) -> Self {
        Self { subject: self.subject.clone(), missing: self.missing.clone(), ranks: Vec::new(), ..*self }
    }

    /// One part's share of the next pass.
    pub fn census(&self, columns: Vec<RawColumn>) -> Result<Census, DiscoverError> {
        let mut observed = vec![0u64; self.check(&columns)?];
        let mut histograms = Vec::new();
        for (column, variable, ranks) in izip!(columns, self.variables(), &self.ranks) {
            let values = self.read(&column, variable)?;
            observed
                .iter_mut()
                .enumerate()
                .for_each(|(row, count)| *count += u64::from(is_observed(&values, row)));
            histograms.push(match (values, ranks) {
                (Values::Continuous(numbers), Some(ranks)) => ranks.histograms(&numbers),
                _ => Vec::new(),
            });
        }
        let rows = observed.iter().filter(|&&count| count > 0).count() as u64;
        let missing_cells = rows * self.variables().len() as u64 - observed.iter().sum::<u64>();
        Ok(Census { rows, missing_cells, histograms })
    }

    /// The encoding after a pass over all parts.
    pub fn refined(&self, census: &Census) -> Result<Self, DiscoverError> {
        if census.rows > MOST_COUNTED_ROWS {
            return Err(DiscoverError::TooManyRows(MOST_COUNTED_ROWS));
        }
        let refined =
            |(ranks, found): (&Option<Ranks>, &Vec<_>)| ranks.as_ref().map(|ranks| ranks.refined(found));
        let ranks = self.ranks.iter().zip(&census.histograms).map(refined).collect();
        Ok(Self { ranks, counted: Some((census.rows, census.missing_cells)), ..self.without_ranks() })
    }

    /// Encodes a part, once the encoding is [settled](Self::settled). Rows with nothing observed are dropped.
    pub fn encode(&self, columns: Vec<RawColumn>) -> Result<Part, DiscoverError> {
        let mut kept = vec![false; self.check(&columns)?];
        let mut encoded = Vec::new();
        for (column, variable, ranks) in izip!(columns, self.variables(), &self.ranks) {
            let values = self.read(&column, variable)?;
            kept.iter_mut().enumerate().for_each(|(row, kept)| *kept |= is_observed(&values, row));
            encoded.push(match values {
                Values::Continuous(numbers) => {
                    ranks.iter().flat_map(|ranks| ranks.encode(&numbers)).collect()
                }
                Values::Discrete { codes, .. } => codes.into_iter().map(to_cell).collect_vec(),
            });
        }
        for cells in encoded.iter_mut().filter(|_| kept.contains(&false)) {
            let mut kept = kept.iter();
            cells.retain(|_| kept.next() == Some(&true));
        }
        Ok(Part(encoded))
    }

    /// Draws the missing cells of a part, which should be a large random sample of the table's rows.
    pub fn complete(&self, part: Part, options: &Options) -> Result<Part, DiscoverError> {
        let constraints = self.subject.constraints(&options.knowledge)?;
        let completed = complete_part(&part.encoded(&self.levels()), constraints.as_ref(), options.seed);
        let cells = |column: &Encoded| (0..column.rows()).map(|row| column.cell(row) as i16).collect();
        Ok(Part(completed.iter().map(cells).collect()))
    }

    /// The knowledge as text that other machines can parse. It fails as discovery would.
    pub fn knowledge_text(&self, options: &Options) -> Result<String, DiscoverError> {
        self.subject.constraints(&options.knowledge)?;
        Ok(options.knowledge.to_text(&self.subject.names(), &self.subject.set_aside)?)
    }

    /// Searches on the score of all the parts.
    pub fn discover(&self, score: Arc<dyn SetScore>, options: &Options) -> Result<Discovery, DiscoverError> {
        let mut result = discover_scored(self.subject.clone(), score, options)?;
        if let Some((rows, missing_cells @ 1..)) = self.counted {
            result.rows = rows as usize;
            result.assumptions.push(Assumption::DrawnOnce(missing_cells).to_string());
        }
        Ok(result)
    }

    /// The number of rows in a part's columns.
    fn check(&self, columns: &[RawColumn]) -> Result<usize, DiscoverError> {
        let rows = columns.iter().map(|column| column.cells.len()).all_equal_value().ok();
        let is_whole = columns.len() == self.variables().len() && columns.len() == self.ranks.len();
        rows.filter(|_| is_whole).ok_or(DiscoverError::MisshapenPart)
    }

    fn read(&self, column: &RawColumn, variable: &Variable) -> Result<Values, DataError> {
        let decimal = self.decimal_comma.then_some(DecimalMark::Comma);
        let file = FileOptions { decimal, missing: self.missing.clone(), ..FileOptions::default() };
        column.read_as(variable, &ReadOptions { file, ..ReadOptions::default() })
    }
}

fn is_observed(values: &Values, row: usize) -> bool {
    match values {
        Values::Continuous(numbers) => !numbers[row].is_nan(),
        Values::Discrete { codes, .. } => codes[row] != MISSING,
    }
}

fn to_cell(code: u16) -> i16 {
    if code == MISSING { Encoded::MISSING_NUMBER } else { code as i16 }
}
