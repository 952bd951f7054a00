//! The size of an effect, given a valid adjustment set.

use itertools::{Either, Itertools};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::answer::{Contrast, Effect, Identifiability};
use super::error::EffectError;
use super::notes::EffectNote;
use super::strata::{Comparison, number_strata};
use super::terms::{Terms, Vector, indicator};
use crate::data::{Column, Data, Values, Variable};
use crate::discover::Discovery;
use crate::progress::{self, Cancelled, Stage};
use crate::stats::regression::{Fit, Regression};

impl Effect {
    /// Adds the estimates, if the effect needs any. The data are checked all the same.
    pub(super) fn estimated_from(mut self, result: &Discovery, data: &Data) -> Result<Self, EffectError> {
        let positions: Vec<_> =
            self.columns().iter().map(|name| position(name, result, data)).try_collect()?;
        match data {
            _ if self.verdict != Identifiability::Adjustment => return Ok(self),
            Data::Table(table) => self.estimate_by_rows(
                &positions.iter().map(|&at| &table.columns()[at]).collect_vec(),
                table.rows(),
            )?,
            Data::Covariance(data) => {
                let members = [&[positions[1], positions[0]], &positions[2..]].concat();
                let fit = Regression::new(data.matrix(), members, 0.0)
                    .and_then(|fit| fit.coefficient(1, data.rows()));
                self.notes.push(fit.as_ref().map_or(EffectNote::Singular, |_| EffectNote::FromCovariances));
                self.contrasts.extend(fit.map(|fit| contrast(fit, None, None)));
                self.rows = Some(data.rows());
            }
        }
        if let Some(first) = self.contrasts.first() {
            (self.estimate, self.interval) = (Some(first.estimate), Some(first.interval));
            self.notes.push(EffectNote::GivenTheGraph);
        }
        Ok(self)
    }

    /// `columns` are the cause, the outcome and then the covariates.
    fn estimate_by_rows(&mut self, columns: &[&Column], all: usize) -> Result<(), Cancelled> {
        let is_complete = |&row: &usize| !columns.iter().any(|column| column.values.is_missing(row));
        let rows = (0..all).filter(is_complete).collect_vec();
        self.rows = Some(rows.len());
        let left_out = all - rows.len();
        self.notes.extend((left_out > 0).then_some(EffectNote::MissingCells { left_out, all }));
        if rows.len() < 4 {
            self.notes.push(EffectNote::TooFewRows);
            return Ok(());
        }
        let (numbers, categories): (Vec<_>, Vec<_>) =
            columns[2..].iter().partition_map(|column| cells(column, &rows));
        let categories = categories.iter().map(|(codes, _)| &codes[..]).collect_vec();
        let terms = || Terms::new(&numbers, &categories, rows.len());
        let outcomes = Outcomes::new(cells(columns[1], &rows));
        match cells(columns[0], &rows) {
            Either::Left(cause) => {
                let fits = terms().slope(cause, &outcomes.columns);
                self.notes.push(match fits {
                    None => EffectNote::NoVariation(&self.of),
                    Some(_) if numbers.is_empty() => EffectNote::Slope,
                    Some(_) => EffectNote::SlopeWithCurves,
                });
                self.contrasts.extend(outcomes.contrasts(fits, None));
            }
            Either::Right((cause, _)) if cause.iter().all_equal() => {
                self.notes.push(EffectNote::OneLevel(&self.of))
            }
            Either::Right((cause, levels)) if numbers.is_empty() => {
                self.notes.extend((!categories.is_empty()).then_some(EffectNote::Stratified));
                let strata = Adjustment::Strata(number_strata(&categories, rows.len()));
                self.differences(&cause, levels, &outcomes, strata)?;
            }
            Either::Right((cause, levels)) => {
                self.notes.push(EffectNote::Regressed);
                self.differences(&cause, levels, &outcomes, Adjustment::Regression(terms()))?;
            }
        }
        Ok(())
    }

    /// Compares each level of the cause with its first.
    fn differences(
        &mut self,
        cause: &[usize],
        levels: &[String],
        outcomes: &Outcomes,
        by: Adjustment,
    ) -> Result<(), Cancelled> {
        let (present, all) = (cause.iter().copied().unique().sorted().collect_vec(), cause.len());
        let steps = progress::begin(Stage::Estimating, present.len() - 1);
        for pair in present[1..].iter().map(|&to| [present[0], to]) {
            steps.take(1)?;
            let [from, to] = pair.map(|code| levels[code].as_str());
            let fits = match &by {
                Adjustment::Regression(terms) => terms.difference(cause, pair, &outcomes.columns),
                Adjustment::Strata(strata) => Comparison::new(strata, cause, pair).map(|comparison| {
                    let note = EffectNote::PartOverlap { from, to, rows: comparison.rows, all };
                    self.notes.extend((comparison.rows < all).then_some(note));
                    let fit =
                        |outcome: &Vector| comparison.fit(outcome.as_slice(), outcomes.levels[0].is_some());
                    outcomes.columns.iter().map(fit).collect()
                }),
            };
            self.notes.extend(fits.is_none().then_some(EffectNote::NoOverlap(from, to)));
            self.contrasts.extend(outcomes.contrasts(fits, Some([from, to].map(String::from))));
        }
        Ok(())
    }
}

enum Adjustment {
    Strata(Vec<usize>),
    Regression(Terms),
}

/// The outcome itself, or an indicator of each of its levels, the last first. Of two levels, one says it all.
struct Outcomes {
    levels: Vec<Option<String>>,
    columns: Vec<Vector>,
}

impl Outcomes {
    fn new(cells: Cells) -> Self {
        let (levels, columns) = match cells {
            Either::Left(numbers) => (vec![None], vec![numbers]),
            Either::Right((codes, levels)) => {
                let shown = levels.iter().enumerate().skip(usize::from(levels.len() == 2));
                shown.rev().map(|(level, name)| (Some(name.clone()), indicator(&codes, level))).unzip()
            }
        };
        Self { levels, columns }
    }

    fn contrasts(
        &self,
        fits: Option<Vec<Fit>>,
        change: Option<[String; 2]>,
    ) -> impl Iterator<Item = Contrast> {
        let fits = fits.into_iter().flatten().zip(&self.levels);
        fits.map(move |(fit, level)| contrast(fit, change.clone(), level.clone()))
    }
}

fn contrast(fit: Fit, change: Option<[String; 2]>, level: Option<String>) -> Contrast {
    let t = StudentsT::new(0.0, 1.0, fit.freedom.max(1.0)).expect("the parameters are positive");
    let margin = t.inverse_cdf(0.975) * fit.variance.sqrt();
    let limit = if change.is_some() && level.is_some() { 1.0 } else { f64::INFINITY };
    let [low, estimate, high] =
        [-margin, 0.0, margin].map(|shift| (fit.estimate + shift).clamp(-limit, limit));
    Contrast { change, level, estimate, interval: [low, high] }
}

/// Where the data have this variable of the result, with the same type.
fn position(name: &str, result: &Discovery, data: &Data) -> Result<usize, EffectError> {
    let (variables, set_aside) = match data {
        Data::Table(table) => (table.columns().iter().map(Column::variable).collect_vec(), table.set_aside()),
        Data::Covariance(matrix) => {
            (matrix.names().iter().map(Variable::continuous).collect(), matrix.set_aside())
        }
    };
    let Some(at) = variables.iter().position(|variable| variable.name == name) else {
        let aside = set_aside.iter().find(|column| column.name == name).cloned();
        return Err(aside.map_or(EffectError::MissingColumn(name.into()), EffectError::SetAside));
    };
    match result.variables.iter().find(|wanted| wanted.name == name && wanted.kind != variables[at].kind) {
        Some(wanted) => Err(EffectError::OtherType { name: name.into(), kind: wanted.kind }),
        None => Ok(at),
    }
}

/// A column's cells in the rows that are used: its numbers, or its codes and their levels.
type Cells<'a> = Either<Vector, (Vec<usize>, &'a [String])>;

fn cells<'a>(column: &'a Column, rows: &[usize]) -> Cells<'a> {
    match &column.values {
        Values::Continuous(numbers) => Either::Left(Vector::from_fn(rows.len(), |at, _| numbers[rows[at]])),
        Values::Discrete { codes, levels } => {
            Either::Right((rows.iter().map(|&row| codes[row].into()).collect(), levels))
        }
    }
}
