//! From a part's cells to what the scores count: category codes, and numbers on their chosen scales.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::ranks::{Histogram, Ranks};
use crate::data::counting::DistinctRows;
use crate::data::{
    Column, Constraints, DataError, DataFault, Dataset, MISSING, MissingCells, RawColumn, ReadOptions,
    Values, Variable, VariableKind,
};
use crate::discover::missing::complete_part;
use crate::discover::notes::Assumption;
use crate::discover::prepare::Prepared;
use crate::discover::{DiscoverError, Discovery, Options, Reasons, Setting, Subject, run};
use crate::progress::Watch;
use crate::score::{Design, Encoded, RowSample, Scale, Scatter, SetScore};

/// A cell's count must fit in 32 bits.
const MOST_COUNTED_ROWS: u64 = u32::MAX as u64;
/// The buckets that one pass may count in, over all continuous columns, and the bounds for each column.
const ALL_BUCKETS: usize = 1 << 21;
const COLUMN_BUCKETS: (usize, usize) = (1 << 11, 1 << 16);

/// How every part of a table is to be read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    subject: Subject,
    /// For each variable, the spellings of the missing cells that the sample had.
    blanks: Vec<Vec<String>>,
    /// Chosen after the first pass.
    design: Design,
    /// For each variable that is scored by its ranks, or may yet be.
    ranks: Vec<Option<Ranks>>,
    /// The rows in which anything was observed, and each variable's missing cells there, once they have been counted.
    counted: Option<(u64, Vec<u64>)>,
}

/// What one pass finds in some parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Census {
    rows: u64,
    missing_cells: Vec<u64>,
    histograms: Vec<Vec<Histogram>>,
    /// Only the first pass draws one.
    sample: Option<RowSample>,
}

impl Census {
    /// That of both sets of parts. They must come from one [`Encoding`].
    pub fn merge(&self, other: &Self) -> Self {
        let merge =
            |(ours, theirs): (&Vec<Histogram>, _)| izip!(ours, theirs).map(|(a, b)| a.merge(b)).collect();
        Self {
            rows: self.rows + other.rows,
            missing_cells: izip!(&self.missing_cells, &other.missing_cells).map(|(a, b)| a + b).collect(),
            histograms: self.histograms.iter().zip(&other.histograms).map(merge).collect(),
            sample: self.sample.as_ref().zip(other.sample.as_ref()).map(|(ours, theirs)| ours.merge(theirs)),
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
        table.check_observed()?;
        if table.panel().is_some() {
            return Err(DataFault::DependentParts(table.reading().row_columns().cloned().collect()).into());
        }
        let variables =
            table.columns().iter().map(Column::variable).sorted_by(|a, b| a.name.cmp(&b.name)).collect_vec();
        let is_continuous = |variable: &Variable| variable.kind == VariableKind::Continuous;
        let share = ALL_BUCKETS / variables.iter().filter(|variable| is_continuous(variable)).count().max(1);
        let missing = table.missing_cells();
        let blanks = |own: &Variable| {
            missing
                .iter()
                .filter(|cells| cells.name == own.name)
                .flat_map(|cells| cells.spellings.clone())
                .collect()
        };
        let blanks = variables.iter().map(blanks).collect();
        let ranks = || Ranks::new(share.clamp(COLUMN_BUCKETS.0, COLUMN_BUCKETS.1));
        Ok(Self {
            ranks: variables.iter().map(|variable| is_continuous(variable).then(ranks)).collect(),
            subject: Subject {
                variables,
                set_aside: table.set_aside().to_vec(),
                notes: table.notes().clone(),
                reading: options.reading(),
            },
            blanks,
            design: Design::default(),
            counted: None,
        })
    }

    /// The variables, sorted by name. Every part is given as their columns, in this order.
    pub fn variables(&self) -> &[Variable] {
        &self.subject.variables
    }

    /// Each variable's number of levels, or 0 if it is scored as a number. The encoding must be settled.
    pub fn levels(&self) -> Vec<usize> {
        let levels = |(variable, scale): (&Variable, &Scale)| {
            if *scale == Scale::Categories { variable.levels.len() } else { 0 }
        };
        izip!(self.variables(), &self.design.scales).map(levels).collect()
    }

    /// Whether the table is scored by its counts, and not by its [scatter](Self::scatter). The encoding must be settled.
    pub fn is_counted(&self) -> bool {
        self.design.is_counted
    }

    /// The table's rows and missing cells, or `None` while another pass is needed.
    pub fn settled(&self) -> Option<(u64, u64)> {
        let (rows, missing) = self.counted.as_ref()?;
        self.ranks.iter().flatten().all(Ranks::is_settled).then(|| (*rows, missing.iter().sum()))
    }

    /// The same without its ranks, which only [`encode`](Self::encode) needs and which make up its bulk.
    pub fn without_ranks(&self) -> Self {
        Self {
            subject: self.subject.clone(),
            blanks: self.blanks.clone(),
            design: self.design.clone(),
            ranks: Vec::new(),
            counted: self.counted.clone(),
        }
    }

    /// One part's share of the next pass.
    pub fn census(&self, columns: Vec<RawColumn>) -> Result<Census, DiscoverError> {
        let values = self.read_all(&columns)?;
        let empty =
            (0..values[0].len()).filter(|&row| values.iter().all(|column| column.is_missing(row))).count();
        let histograms = |(values, ranks): (&Values, &Option<Ranks>)| match (values, ranks) {
            (Values::Continuous(numbers), Some(ranks)) => ranks.histograms(numbers),
            _ => Vec::new(),
        };
        Ok(Census {
            rows: (values[0].len() - empty) as u64,
            missing_cells: values.iter().map(|column| (column.missing() - empty) as u64).collect(),
            histograms: izip!(&values, &self.ranks).map(histograms).collect(),
            sample: self.counted.is_none().then(|| RowSample::of(&values.iter().collect_vec())),
        })
    }

    /// The encoding after a pass over all parts.
    pub fn refined(&self, census: &Census) -> Result<Self, DiscoverError> {
        if census.rows > MOST_COUNTED_ROWS {
            return Err(DiscoverError::TooManyRows(MOST_COUNTED_ROWS));
        }
        let choose = |sample: &RowSample| {
            crate::discover::design::choose(
                sample,
                self.variables(),
                &[],
                &Default::default(),
                &Watch::new(None),
            )
        };
        let design = census.sample.as_ref().map_or_else(|| self.design.clone(), choose);
        let refined = |(ranks, found, scale): (&Option<Ranks>, &Vec<_>, &Scale)| {
            ranks.as_ref().filter(|_| *scale == Scale::Ranks).map(|ranks| ranks.refined(found))
        };
        let ranks = izip!(&self.ranks, &census.histograms, &design.scales).map(refined).collect();
        Ok(Self {
            design,
            ranks,
            counted: Some((census.rows, census.missing_cells.clone())),
            ..self.without_ranks()
        })
    }

    /// Encodes a part, once the encoding is [settled](Self::settled). Rows with nothing observed are dropped.
    pub fn encode(&self, columns: Vec<RawColumn>) -> Result<Part, DiscoverError> {
        let values = self.read_all(&columns)?;
        let kept = (0..values[0].len())
            .filter(|&row| values.iter().any(|column| !column.is_missing(row)))
            .collect_vec();
        let encode = |(values, scale, ranks): (&Values, &Scale, &Option<Ranks>)| {
            let ranked = |numbers: &[f64]| ranks.iter().flat_map(|ranks| ranks.encode(numbers)).collect();
            cells(&scale.apply(values, ranked), kept.iter().copied())
        };
        Ok(Part(izip!(&values, &self.design.scales, &self.ranks).map(encode).collect()))
    }

    /// Draws the missing cells of a part, which should be a large random sample of the table's rows.
    pub fn complete(&self, part: Part, options: &Options) -> Result<Part, DiscoverError> {
        let constraints = self.subject.constraints(&options.knowledge)?;
        let completed =
            complete_part(&part.encoded(&self.levels()), &self.design, constraints.as_ref(), options.seed);
        Ok(Part(completed.iter().map(|column| cells(column, 0..column.rows())).collect()))
    }

    /// The sums of products of a complete part's columns, and of their curves and products.
    pub fn scatter(&self, part: &Part) -> Scatter {
        self.design.scatter(&part.encoded(&self.levels()))
    }

    /// The knowledge as text that other machines can parse. It fails as discovery would.
    pub fn knowledge_text(&self, options: &Options) -> Result<String, DiscoverError> {
        self.subject.constraints(&options.knowledge)?;
        Ok(options.knowledge.to_text(&self.subject.names(), &self.subject.set_aside)?)
    }

    /// Searches on the score of all the parts, if the table [is counted](Self::is_counted).
    pub fn discover_counted(
        &self,
        score: Arc<dyn SetScore>,
        options: &Options,
    ) -> Result<Discovery, DiscoverError> {
        if score.variables() != self.variables().len() {
            return Err(DiscoverError::MismatchedVariables);
        }
        self.search(options, |_, _| Prepared::from_score(score))
    }

    /// Searches on the merged [scatter](Self::scatter) of all the parts.
    pub fn discover(&self, scatter: Scatter, options: &Options) -> Result<Discovery, DiscoverError> {
        if !self.design.fits(&scatter) {
            return Err(DiscoverError::MisshapenPart);
        }
        self.search(options, |known, watch| {
            Prepared::from_scatters(&self.design, &[scatter], known, options.seed, watch)
        })
    }

    fn search<'a>(
        &'a self,
        options: &Options,
        prepare: impl FnOnce(Option<&Constraints>, &Watch) -> Prepared<'a>,
    ) -> Result<Discovery, DiscoverError> {
        let design = Cow::Borrowed(&self.design);
        let mut result =
            run(self.subject.clone(), options, Reasons::WithRivals, Setting::Plain, |known, watch| {
                prepare(known, watch).with_design(design)
            })?;
        if let Some((rows, counts)) = self.counted.as_ref().filter(|own| own.1.iter().any(|&cells| cells > 0))
        {
            let missing = |(own, &cells, spellings): (&Variable, &u64, &Vec<String>)| MissingCells {
                name: own.name.clone(),
                cells: cells as usize,
                spellings: spellings.clone(),
            };
            result.missing = izip!(self.variables(), counts, &self.blanks)
                .map(missing)
                .filter(|own| own.cells > 0)
                .collect();
            result.rows = *rows as usize;
            result.assumptions.push(Assumption::DrawnOnce(counts.iter().sum()).to_string());
        }
        Ok(result)
    }

    fn read_all(&self, columns: &[RawColumn]) -> Result<Vec<Values>, DiscoverError> {
        let is_whole = columns.len() == self.variables().len() && columns.len() == self.ranks.len();
        if !is_whole || !columns.iter().map(|column| column.cells.len()).all_equal() {
            return Err(DiscoverError::MisshapenPart);
        }
        let read = |(column, variable, blanks): (&RawColumn, &Variable, &Vec<String>)| {
            let mut file = self.subject.reading.file.clone();
            file.missing.extend_from_slice(blanks);
            column.read_as(variable, &ReadOptions { file, ..ReadOptions::default() })
        };
        Ok(izip!(columns, self.variables(), &self.blanks).map(read).try_collect()?)
    }
}

fn cells(column: &Encoded, rows: impl Iterator<Item = usize>) -> Vec<i16> {
    rows.map(|row| if column.is_missing(row) { Encoded::MISSING_NUMBER } else { column.cell(row) as i16 })
        .collect()
}
