//! What follows when one series is changed at one step, by the regression of all on their past.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use crate::data::{Column, MISSING, Panel, Values};
use crate::effect::answer::Contrast;
use crate::effect::estimate::interval;
use crate::score::spans;
use crate::series::{Blocks, Cycles, Nuisance, Stretches, Sums};
use crate::stats::regression::{Fit, precision};

/// The parts that are left out in turn for the intervals.
const BLOCKS: usize = 30;

pub struct Impulse<'a> {
    pub columns: &'a [&'a Column],
    pub panel: &'a Panel,
    pub lags: usize,
    /// The places of the cause and the outcome among the columns.
    pub ends: [usize; 2],
    /// The level from which a discrete cause is changed.
    pub baseline: usize,
}

impl Impulse<'_> {
    /// The levels that have an indicator, or one `None` for a number.
    fn levels(&self, column: usize) -> Vec<Option<usize>> {
        let left_out = if column == self.ends[0] { self.baseline } else { 0 };
        match &self.columns[column].values {
            Values::Continuous(_) => vec![None],
            Values::Discrete { levels, .. } => {
                (0..levels.len()).filter(|&level| level != left_out).map(Some).collect()
            }
        }
    }

    fn line(&self, column: usize, level: Option<usize>) -> Vec<f64> {
        match &self.columns[column].values {
            Values::Continuous(numbers) => numbers.clone(),
            Values::Discrete { codes, .. } => codes
                .iter()
                .map(|&code| if code == MISSING { f64::NAN } else { f64::from(Some(code.into()) == level) })
                .collect(),
        }
    }

    fn label(&self, column: usize, level: Option<usize>) -> Option<String> {
        let Values::Discrete { levels, .. } = &self.columns[column].values else { return None };
        Some(levels[level?].clone())
    }

    /// The rows that were used, and the contrasts at each of so many `steps`. `None` if too few rows are complete.
    ///
    /// The `held` columns stay as they were at the cause's step. The first step has its own, or else no effect.
    pub fn responses(
        &self,
        held: &[usize],
        at_once: Option<&[usize]>,
        steps: usize,
    ) -> Option<(usize, Vec<Vec<Contrast>>)> {
        let levels = (0..self.columns.len()).map(|column| self.levels(column)).collect_vec();
        let spans = spans(&levels.iter().map(Vec::len).collect_vec());
        let lines = izip!(0.., &levels)
            .flat_map(|(column, own)| own.iter().map(move |&level| self.line(column, level)));
        let (rows, blocks) = self.blocks(&lines.collect_vec())?;
        let [cause, outcome] = self.ends.map(|column| spans[column].clone());
        // How the noise of each series moves with that of the cause.
        let shocks = |noise: &DMatrix<f64>, held: &[usize]| {
            let given =
                cause.clone().chain(held.iter().flat_map(|&column| spans[column].clone())).collect_vec();
            let mut own = noise.select_rows(&given).select_columns(&given);
            own.set_diagonal(&own.diagonal().map(|square| square * (1.0 + 1e-10)));
            Some(noise.select_columns(&given) * precision(own, 0.0)?.columns(0, cause.len()))
        };
        let estimates = |sums: &Sums| {
            let (weights, noise) = sums.fit()?;
            let mut responses = Sums::responses(&weights, &shocks(&noise, held)?, steps);
            responses[0] = match at_once {
                Some(held) => shocks(&noise, held)?,
                None => &responses[0] * 0.0,
            };
            let each = |response: &DMatrix<f64>| {
                cause
                    .clone()
                    .cartesian_product(outcome.clone().rev())
                    .map(|(by, at)| response[(at, by - cause.start)])
                    .collect_vec()
            };
            Some(responses.iter().flat_map(each).collect_vec())
        };
        let [from, to] = self.ends;
        let kinds = levels[from].iter().cartesian_product(levels[to].iter().rev()).collect_vec();
        let contrast = |(estimate, variance, &(&change, &level))| Contrast {
            change: self.label(from, Some(self.baseline)).zip(self.label(from, change)).map(Into::into),
            level: self.label(to, level),
            estimate,
            interval: interval(&Fit { estimate, variance, freedom: blocks.freedom() }),
            ..Contrast::default()
        };
        let all = izip!(estimates(&blocks.whole)?, blocks.variances(estimates)?, kinds.iter().cycle())
            .map(contrast)
            .collect_vec();
        Some((rows, all.chunks(kinds.len()).map(Vec::from).collect()))
    }

    fn blocks(&self, lines: &[Vec<f64>]) -> Option<(usize, Blocks)> {
        let lagged = |stretches: &Stretches| {
            (0..=self.lags)
                .cartesian_product(lines)
                .map(|(lag, line)| stretches.numbers(line, lag))
                .collect_vec()
        };
        let stretches = Stretches::new(self.panel, self.lags);
        let all = lagged(&stretches);
        let complete =
            (0..stretches.count()).filter(|&row| all.iter().all(|line| !line[row].is_nan())).collect_vec();
        let stretches = Some(stretches.select(&complete)).filter(|own| own.count() > 2 * all.len())?;
        let nuisance = Nuisance::new(&stretches.panel, &Cycles::find(self.panel, lines));
        let mut all = lagged(&stretches);
        all.iter_mut().for_each(|line| nuisance.remove(line));
        let cells = DMatrix::from_iterator(stretches.count(), all.len(), all.into_iter().flatten());
        Some((stretches.count(), Blocks::new(&cells, lines.len(), &stretches.panel, &nuisance, BLOCKS)))
    }
}
