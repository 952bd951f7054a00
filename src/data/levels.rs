//! Matching a dataset's cells to the levels of a variable that is known from elsewhere.

use itertools::Itertools;

use super::column::{Column, MISSING, Values};
use super::dataset::Dataset;
use super::error::{DataError, DataFault};
use super::limits::{Limit, MAX_LEVELS};
use super::names::usual_spellings;
use super::variable::Variable;

/// A column of numbers with more distinct values than this is continuous.
const MOST_NUMERIC_LEVELS: usize = 12;

/// A column's distinct cells.
struct Spellings<'a> {
    dataset: &'a Dataset,
    cells: Vec<Spelling>,
    /// Each row's index in `cells`, which is past them for a missing cell.
    codes: Vec<u32>,
}

struct Spelling {
    text: String,
    number: Option<f64>,
    /// A spelling such as `NA`. It is a level nonetheless if the variable declares it.
    looks_missing: bool,
    /// The index of the column's commonest spelling of the same word, as `yes` is of `Yes`.
    usual: usize,
    rows: usize,
}

impl<'a> Spellings<'a> {
    fn new(dataset: &'a Dataset, variable: &Variable) -> Result<Self, DataError> {
        let at = dataset.place_of(&variable.name)?;
        let column @ Column { name, .. } = &dataset.columns()[at];
        let spelling = |(usual, text): (usize, String), number| Spelling {
            looks_missing: dataset.looks_missing(name, &text),
            text,
            number,
            usual,
            rows: 0,
        };
        let (mut cells, codes): (Vec<_>, Vec<_>) = match &column.values {
            Values::Discrete { levels, codes } => {
                let cell =
                    |(at, text): (usize, &String)| spelling((at, text.clone()), dataset.number(name, text));
                (
                    levels.iter().enumerate().map(cell).collect(),
                    codes.iter().map(|&code| code.into()).collect(),
                )
            }
            Values::Continuous(numbers) => {
                let cell = |(row, &x): (usize, &f64)| {
                    spelling((row, column.cell(row).into()), Some(x).filter(|x| !x.is_nan()))
                };
                (numbers.iter().enumerate().map(cell).collect(), (0..numbers.len() as u32).collect())
            }
        };
        for &code in &codes {
            cells.get_mut(code as usize).into_iter().for_each(|cell| cell.rows += 1);
        }
        // A number that an experiment set is no code, however far out it lies. Those of a continuous variable are wild cells.
        let number = |row: usize| cells.get(codes[row] as usize).filter(|cell| !cell.looks_missing)?.number;
        let (rows, is_set) = (0..codes.len(), |row: &usize| dataset.targets_in(*row).contains(&at));
        let mut blanks = dataset.missing_codes(
            rows.clone().filter(|row| !variable.is_continuous() && !is_set(row)).filter_map(number),
        );
        blanks.retain(|&code| !rows.clone().filter(is_set).any(|row| number(row) == Some(code)));
        for cell in &mut cells {
            cell.looks_missing |= cell.number.is_some_and(|number| blanks.contains(&number));
        }
        let words = cells.iter().positions(|cell| cell.number.is_none() && !cell.looks_missing).collect_vec();
        let usual =
            usual_spellings(&words.iter().map(|&at| (cells[at].text.as_str(), cells[at].rows)).collect_vec());
        words.iter().zip(usual.unwrap_or_default()).for_each(|(&at, usual)| cells[at].usual = words[usual]);
        Ok(Self { dataset, cells, codes })
    }

    /// The level that a cell stands for. Case is forgiven unless the column gives it a meaning.
    fn level(&self, variable: &Variable, cell: &Spelling) -> Option<usize> {
        // A code such as -999 is missing, and falls in no bin.
        let (usual, number) = (&self.cells[cell.usual].text, cell.number.filter(|_| !cell.looks_missing));
        variable.find(&cell.text, number).or_else(|| variable.find(usual, None)).or_else(|| {
            let level = variable.find_folded(usual).filter(|_| !cell.looks_missing)?;
            let is_rival =
                |(at, other): (usize, &Spelling)| other.text == variable.levels[level] && other.usual == at;
            (!self.cells.iter().enumerate().any(is_rival)).then_some(level)
        })
    }

    fn present(&self) -> impl Iterator<Item = (usize, &Spelling)> + Clone {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.looks_missing && cell.rows > 0)
    }

    /// What each row's cell stands for.
    fn by_row<T: Copy>(
        &self,
        read: impl Fn((usize, &Spelling)) -> Result<T, DataError>,
        missing: T,
    ) -> Result<Vec<T>, DataError> {
        let meanings: Vec<T> = self.cells.iter().enumerate().map(read).try_collect()?;
        Ok(self.codes.iter().map(|&code| meanings.get(code as usize).copied().unwrap_or(missing)).collect())
    }

    /// An error at the first row that has this cell.
    fn error(&self, at: usize, fault: DataFault) -> DataError {
        self.dataset.origin.error(self.codes.iter().position(|&code| code as usize == at), fault)
    }
}

impl Dataset {
    /// Each row's number or level of the variable.
    pub(crate) fn values_of(&self, variable: &Variable) -> Result<Values, DataError> {
        let column = Spellings::new(self, variable)?;
        if variable.is_continuous() {
            let number = |(at, cell): (usize, &Spelling)| match cell.number {
                _ if cell.looks_missing || cell.rows == 0 => Ok(f64::NAN),
                Some(number) => Ok(number),
                None => Err(column.error(at, variable.no_such_level(&cell.text))),
            };
            return Ok(Values::Continuous(column.by_row(number, f64::NAN)?));
        }
        let level = |(at, cell): (usize, &Spelling)| match column.level(variable, cell) {
            Some(level) => Ok(level as u16),
            None if cell.looks_missing || cell.rows == 0 => Ok(MISSING),
            None => Err(column.error(at, variable.no_such_level(&cell.text))),
        };
        Ok(Values::Discrete { levels: variable.levels.clone(), codes: column.by_row(level, MISSING)? })
    }
}

impl Variable {
    /// The variable with every level that the datasets show, unless it is continuous. It is then cut into any `bins`.
    pub(crate) fn completed(&self, datasets: &[&Dataset], bins: Option<usize>) -> Result<Self, DataError> {
        if self.is_continuous() && bins.is_none() {
            return Ok(self.clone());
        }
        let columns: Vec<_> = datasets.iter().map(|dataset| Spellings::new(dataset, self)).try_collect()?;
        if !self.cuts.is_empty() {
            return Ok(self.clone());
        }
        let numbers = columns.iter().flat_map(Spellings::present).filter_map(|(_, cell)| cell.number);
        // With a bin for every value, there is nothing to cut.
        let most = MOST_NUMERIC_LEVELS.max(bins.unwrap_or(0));
        // In a small table, fractions that never recur are no codes either.
        let are_measured = || {
            bins.is_none()
                && numbers.clone().any(|x| x.fract() != 0.0)
                && columns.iter().flat_map(Spellings::present).all(|(_, cell)| cell.rows == 1)
        };
        if self.levels.is_empty()
            && (numbers.clone().map(f64::to_bits).unique().nth(most).is_some() || are_measured())
        {
            return bins.map_or_else(|| Ok(Self::continuous(&self.name)), |bins| self.cut(&columns, bins));
        }
        let mut variable = Self::new(&self.name, &self.levels);
        for column in &columns {
            for (at, cell) in column.present() {
                if column.level(&variable, cell).is_some() {
                    continue;
                }
                if variable.levels.len() == MAX_LEVELS {
                    return Err(column.error(at, Limit::Levels(self.name.clone()).into()));
                }
                // Another table may not share this one's locale.
                let neutral =
                    cell.number.filter(|_| cell.text.contains(',')).map(|number| number.to_string());
                variable.levels.push(neutral.unwrap_or_else(|| column.cells[cell.usual].text.clone()));
            }
        }
        let key = |level: &String| level.parse().unwrap_or(f64::INFINITY);
        variable.levels[self.levels.len()..].sort_by(|a, b| key(a).total_cmp(&key(b)).then_with(|| a.cmp(b)));
        if variable.levels.is_empty() {
            Err(DataFault::AllMissing(variable.name).into())
        } else {
            Ok(variable)
        }
    }

    fn cut(&self, columns: &[Spellings], bins: usize) -> Result<Self, DataError> {
        let observed = columns.iter().flat_map(|column| {
            let rows = column.codes.iter().enumerate().filter(|(row, _)| column.dataset.is_observed(*row));
            rows.filter_map(|(_, &code)| {
                column.cells.get(code as usize).filter(|cell| !cell.looks_missing)?.number
            })
        });
        Ok(Self::binned(&self.name, observed.collect(), bins)
            .ok_or_else(|| DataFault::NothingToCut(self.name.clone()))?)
    }
}
