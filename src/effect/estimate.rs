//! The size of an effect, given a valid adjustment set.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::regression::Terms;
use super::strata::{Comparison, number_strata};
use crate::data::{Column, Covariance, MISSING, Values};

/// One number that describes the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// For a discrete cause, the level that it is changed from and the level that it is changed to.
    /// A continuous cause is raised by one unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<[String; 2]>,
    /// For a discrete outcome, the level whose probability changes. Of a continuous one, the mean changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// The change in that mean or probability.
    pub estimate: f64,
    /// Its 95% confidence interval, given the adjustment set.
    pub interval: [f64; 2],
}

/// The contrasts that the data allow, and what a reader must know about them.
pub(super) struct Estimates {
    pub contrasts: Vec<Contrast>,
    pub rows: usize,
    pub notes: Vec<String>,
}

/// A column's cells in the rows that are used.
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Categories(Vec<usize>),
}

pub(super) struct Fit {
    pub estimate: f64,
    pub variance: f64,
    /// The degrees of freedom of the variance.
    pub freedom: f64,
}

impl Fit {
    fn contrast(&self, change: Option<[String; 2]>, level: Option<String>) -> Contrast {
        let t = StudentsT::new(0.0, 1.0, self.freedom.max(1.0)).expect("the parameters are positive");
        let margin = t.inverse_cdf(0.975) * self.variance.sqrt();
        let limit = if change.is_some() && level.is_some() { 1.0 } else { f64::INFINITY };
        let [low, estimate, high] =
            [-margin, 0.0, margin].map(|shift| (self.estimate + shift).clamp(-limit, limit));
        Contrast { change, level, estimate, interval: [low, high] }
    }
}

/// The outcome itself, or an indicator of each of its levels, the last first. Of two levels, one says it all.
struct Outcomes {
    levels: Vec<Option<String>>,
    columns: Vec<Vec<f64>>,
}

impl Outcomes {
    fn new(outcome: &Column, rows: &[usize]) -> Self {
        let (levels, columns) = match cells(outcome, rows) {
            Cells::Numbers(numbers) => (vec![None], vec![numbers]),
            Cells::Categories(codes) => {
                let levels = level_names(outcome);
                let shown = levels.iter().enumerate().skip(usize::from(levels.len() == 2));
                let indicator = |level: usize| codes.iter().map(|&code| f64::from(code == level)).collect();
                shown.rev().map(|(level, name)| (Some(name.clone()), indicator(level))).unzip()
            }
        };
        Self { levels, columns }
    }
}

const CURVES: &str = "Continuous covariates enter as smooth curves where the rows allow.";

impl Estimates {
    pub fn from_table(cause: &Column, outcome: &Column, covariates: &[&Column], all_rows: usize) -> Self {
        let needed = || [cause, outcome].into_iter().chain(covariates.iter().copied());
        let rows = (0..all_rows).filter(|&row| needed().all(|column| is_present(column, row))).collect_vec();
        let mut found = Self { contrasts: Vec::new(), rows: rows.len(), notes: Vec::new() };
        if rows.len() < all_rows {
            found.notes.push(format!(
                "{} of {all_rows} rows lack a cell of these variables and are left out. That is sound if \
                 cells are missing for reasons unrelated to the values.",
                all_rows - rows.len()
            ));
        }
        if rows.len() < 4 {
            found.notes.push("There is no estimate: too few rows are complete.".into());
            return found;
        }
        let covariates = covariates.iter().map(|column| cells(column, &rows)).collect_vec();
        let outcomes = Outcomes::new(outcome, &rows);
        match cells(cause, &rows) {
            Cells::Numbers(numbers) => found.slope(&cause.name, &numbers, &outcomes, &covariates),
            Cells::Categories(codes) => found.differences(cause, &codes, &outcomes, &covariates),
        }
        found
    }

    /// `nodes` are the positions of the cause, the outcome and then the covariates.
    pub fn from_covariance(data: &Covariance, nodes: &[usize]) -> Self {
        let freedom = data.rows() as f64 - nodes.len() as f64;
        let precision =
            data.matrix().select_rows(nodes).select_columns(nodes).cholesky().map(|root| root.inverse());
        let fit = precision.filter(|_| freedom >= 1.0).map(|k| {
            let estimate = -k[(0, 1)] / k[(1, 1)];
            Fit { estimate, variance: (k[(0, 0)] / k[(1, 1)] - estimate * estimate) / freedom, freedom }
        });
        let note = match fit {
            Some(_) => {
                "The estimate is a least-squares slope, and takes all relations to be linear with normal \
                 errors. From correlations, its units are standard deviations."
            }
            None => {
                "There is no estimate: these variables' covariances are singular, or rest on too few rows."
            }
        };
        let contrasts = fit.iter().map(|fit| fit.contrast(None, None)).collect();
        Self { contrasts, rows: data.rows(), notes: vec![note.into()] }
    }

    fn add(&mut self, change: Option<&[String; 2]>, fits: &[Fit], outcomes: &Outcomes) {
        let contrast = |(fit, level): (&Fit, &Option<String>)| fit.contrast(change.cloned(), level.clone());
        self.contrasts.extend(fits.iter().zip(&outcomes.levels).map(contrast));
    }

    fn slope(&mut self, name: &str, cause: &[f64], outcomes: &Outcomes, covariates: &[Cells]) {
        let Some(fits) = Terms::new(covariates, self.rows).slope(cause, &outcomes.columns) else {
            return self.notes.push(format!(
                "There is no estimate: given the adjustment set, {name} does not vary in enough rows."
            ));
        };
        self.add(None, &fits, outcomes);
        let note = "The estimate is a least-squares slope. If the effect is not a straight line, it is a \
                    weighted average of the slopes.";
        self.notes.push(if categories(covariates).is_some() {
            note.into()
        } else {
            format!("{note} {CURVES}")
        });
    }

    /// Compares each level of the cause with its first.
    fn differences(&mut self, column: &Column, cause: &[usize], outcomes: &Outcomes, covariates: &[Cells]) {
        let present = cause.iter().copied().unique().sorted().collect_vec();
        let adjustment = match categories(covariates) {
            _ if present.len() < 2 => {
                return self
                    .notes
                    .push(format!("There is no estimate: {} has one level in these rows.", column.name));
            }
            Some(categories) => {
                let note = "Rows are compared within each combination of the adjustment set's levels, with \
                            no model.";
                self.notes.extend((!covariates.is_empty()).then(|| note.into()));
                Adjustment::Strata(number_strata(&categories, self.rows))
            }
            None => {
                self.notes.push(format!(
                    "The estimate is from a linear regression, averaged over the rows. {CURVES}"
                ));
                Adjustment::Regression(Terms::new(covariates, self.rows))
            }
        };
        for pair in present.iter().skip(1).map(|&to| [present[0], to]) {
            let change = pair.map(|code| level_names(column)[code].clone());
            let [from, to] = &change;
            let fits = match &adjustment {
                Adjustment::Regression(terms) => terms.difference(cause, pair, &outcomes.columns),
                Adjustment::Strata(strata) => Comparison::new(strata, cause, pair).map(|comparison| {
                    if comparison.rows < self.rows {
                        self.notes.push(format!(
                            "The change from {from} to {to} is the effect in {} of the {} rows. In the \
                             others' combinations, one of the two never occurs.",
                            comparison.rows, self.rows
                        ));
                    }
                    outcomes
                        .columns
                        .iter()
                        .map(|outcome| comparison.fit(outcome, outcomes.levels[0].is_some()))
                        .collect()
                }),
            };
            match fits {
                Some(fits) => self.add(Some(&change), &fits, outcomes),
                None => self.notes.push(format!(
                    "There is no estimate for the change from {from} to {to}: too few comparable rows have \
                     both."
                )),
            }
        }
    }
}

enum Adjustment {
    Strata(Vec<usize>),
    Regression(Terms),
}

/// The covariates' codes, if all are discrete.
fn categories(covariates: &[Cells]) -> Option<Vec<&[usize]>> {
    covariates
        .iter()
        .map(|cells| if let Cells::Categories(codes) = cells { Some(&codes[..]) } else { None })
        .collect()
}

fn is_present(column: &Column, row: usize) -> bool {
    match &column.values {
        Values::Continuous(numbers) => !numbers[row].is_nan(),
        Values::Discrete { codes, .. } => codes[row] != MISSING,
    }
}

fn cells(column: &Column, rows: &[usize]) -> Cells {
    match &column.values {
        Values::Continuous(numbers) => Cells::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
        Values::Discrete { codes, .. } => {
            Cells::Categories(rows.iter().map(|&row| codes[row].into()).collect())
        }
    }
}

fn level_names(column: &Column) -> &[String] {
    if let Values::Discrete { levels, .. } = &column.values { levels } else { &[] }
}
