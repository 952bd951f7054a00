//! The size of an effect, given the ways to it.

mod adjusted;
mod dependent;
mod dose;
mod doubt;
mod indirect;
mod overlap;
mod predictors;
mod rows;
mod strata;
mod terms;

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::answer::{Contrast, DoseResponse, Effect, Identifiability, Possibility, Sensitivity};
use super::error::EffectError;
use super::identify::{Plan, Route};
use super::inquiry::{Population, Question};
use super::notes::{EffectNote, Remarks};
use crate::data::{Column, Covariance, Data, DataError, Variable, tidy};
use crate::progress::{self, Stage, Steps};
use crate::remedy::Setting;
use crate::stats::regression::{Fit, Regression};
pub(super) use predictors::predictors;
use rows::Rows;

/// What one route gives.
#[derive(Default)]
struct Estimates {
    contrasts: Vec<Contrast>,
    /// That of the first contrast, if a hidden cause would bias it as it does a regression.
    sensitivity: Option<Sensitivity>,
    rows: usize,
    free_variance: Option<f64>,
    dose_response: Option<DoseResponse>,
    remarks: Remarks,
}

/// The levels of a discrete cause that the question names.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub baseline: Option<usize>,
    pub treated: Option<usize>,
}

/// The data, and what is asked of them.
struct Source<'a> {
    plan: &'a Plan,
    data: &'a Data,
    levels: Levels,
    steps: Steps,
}

/// Completes the plan's answer. The data are checked even if it needs no estimate.
pub(super) fn answer(
    plan: Plan,
    question: &Question,
    known: &[Variable],
    data: &Data,
) -> Result<Effect, EffectError> {
    let (needed, optional) = plan.columns();
    let variables: Vec<_> = needed.iter().map(|name| variable(name, known, data)).try_collect()?;
    let cause =
        variables.iter().find(|variable| variable.name == plan.effect.of).expect("the cause is needed");
    let levels = Levels::new(cause, question)?;
    let mut effect =
        Effect { treated: levels.treated.map(|level| cause.levels[level].clone()), ..plan.effect.clone() };
    let absent = optional.iter().filter(|name| variable(name, known, data).is_err()).collect_vec();

    let rivals = plan.rivals.iter().map(|rival| &rival.route);
    let routes = plan.route.iter().chain(&plan.variants).chain(rivals).collect_vec();
    let source =
        Source { plan: &plan, data, levels, steps: progress::begin(Stage::Estimating, routes.len()) };
    let estimate = |(at, route): (usize, &&Route)| {
        let is_read = route.variables().iter().all(|&v| !absent.contains(&&plan.names[v]));
        let is_main = at == 0 && plan.route.is_some();
        if source.steps.proceed() && is_read {
            source.estimates(route, is_main)
        } else {
            Estimates::default()
        }
    };
    let mut found: Vec<Estimates> = routes.iter().enumerate().map(estimate).collect();
    source.steps.take(0)?;
    let rivals = plan.rivals.iter().zip(found.split_off(found.len() - plan.rivals.len())).collect_vec();

    if plan.route.is_some() {
        let main = found.remove(0);
        effect.take(main, &found, &rivals, plan.is_randomised);
    } else {
        effect.list(&plan, &rivals);
    }
    effect.notes.extend((!absent.is_empty()).then_some(EffectNote::RivalsUnread(absent)));
    if let (Data::Table(table), []) = (data, known) {
        effect.notes.append(table.notes());
    }
    Ok(effect)
}

impl Effect {
    fn take(
        &mut self,
        main: Estimates,
        variants: &[Estimates],
        rivals: &[doubt::Rivalry],
        is_randomised: bool,
    ) {
        if self.verdict == Identifiability::Zero {
            let first = rivals.iter().find_map(|(_, found)| found.contrasts.first());
            let zero = |first: &Contrast| Contrast { estimate: 0.0, interval: [0.0; 2], ..first.clone() };
            self.contrasts.extend(first.map(|first| Contrast { overlap: None, ..zero(first) }));
        } else {
            (self.contrasts, self.rows) = (main.contrasts, Some(main.rows));
        }
        self.contrasts.iter_mut().for_each(|contrast| doubt::widen(contrast, variants, rivals));
        if let Some(first) = self.contrasts.first() {
            (self.estimate, self.interval) = (Some(first.estimate), Some(first.interval));
        }
        let reaches_zero = |own: &Contrast| {
            own.interval.contains(&0.0) && own.given_graph.is_some_and(|ends| !ends.contains(&0.0))
        };
        if let Some(p) = self.p_cause.filter(|_| self.contrasts.iter().any(reaches_zero)) {
            let note = EffectNote::ReachesZero(&self.of, &self.on, 1.0 - p);
            self.warnings.push(note.to_string());
            self.notes.push(note);
        }
        self.sensitivity = main.sensitivity.filter(|_| !is_randomised);
        (self.free_variance, self.dose_response) = (main.free_variance, main.dose_response);
        self.notes.append(&main.remarks.notes);
        self.warnings.extend(main.remarks.warnings);
    }

    fn list(&mut self, plan: &Plan, rivals: &[doubt::Rivalry]) {
        let Contrast { change, level, .. } =
            rivals.iter().find_map(|(_, found)| found.contrasts.first().cloned()).unwrap_or_default();
        for (rival, found) in rivals {
            let contrast = match rival.route {
                Route::Zero => {
                    Some(Contrast { change: change.clone(), level: level.clone(), ..Contrast::default() })
                }
                _ => found
                    .contrasts
                    .first()
                    .filter(|own| (&own.change, &own.level) == (&change, &level))
                    .cloned(),
            };
            let (share, assumes, sensitivity) =
                (rival.share, plan.assumption(&rival.route), found.sensitivity);
            self.possible.extend(contrast.map(|contrast| Possibility {
                contrast,
                share,
                assumes,
                sensitivity,
            }));
        }
    }
}

impl Source<'_> {
    fn estimates(&self, route: &Route, is_main: bool) -> Estimates {
        let at =
            |&v: &usize| self.data.position(&self.plan.names[v]).expect("the route's columns were checked");
        let table = match (self.data, route) {
            (_, Route::Zero) => return Estimates::default(),
            (Data::Covariance(matrix), Route::Adjust { .. }) => {
                let [cause, outcome] = self.plan.ends;
                return from_covariances(
                    matrix,
                    [outcome, cause].iter().chain(&route.given()).map(at).collect(),
                );
            }
            (Data::Covariance(_), _) => return Estimates::none(EffectNote::NeedsRows),
            (Data::Table(table), _) => table,
        };
        let columns =
            |nodes: &[usize]| nodes.iter().map(|v| &table.columns()[at(v)]).collect::<Vec<&Column>>();
        let rows = |own: &[usize], given: &[usize], spare: &[usize]| {
            Rows::new(
                &columns(&self.plan.ends),
                &columns(own),
                &columns(given),
                &Vec::from_iter(columns(spare).into_iter().chain(table.contexts())),
                table.panel().is_some(),
            )
        };
        let mut rows = match route {
            Route::Adjust { needed, spare } => rows(&[], needed, spare),
            Route::Instrument { by: own, given } | Route::FrontDoor { through: own, given } => {
                rows(own, given, &[])
            }
            Route::Zero => return Estimates::default(),
        };
        let labels = terms::find_labels(&mut rows);
        let mut found = match route {
            _ if rows.count < 4 => Estimates::none(EffectNote::TooFewRows),
            _ if rows.cause.is_constant() => Estimates::none(EffectNote::OneLevel(rows.cause.name)),
            Route::Adjust { .. } if let Some(panel) = table.panel() => {
                dependent::estimates(&rows, panel, self.levels)
            }
            _ if table.panel().is_some() => Estimates::none(EffectNote::NeedsIndependence),
            Route::Adjust { .. } => adjusted::estimates(&rows, self.levels, is_main, &self.steps),
            _ if self.levels.treated.is_some() => Estimates::none(EffectNote::NotForTreated),
            Route::Instrument { .. } => indirect::by_instrument(&rows, self.levels),
            _ => indirect::by_front_door(&rows, self.levels, &self.steps),
        };
        found.remarks.extend((!labels.is_empty()).then_some(EffectNote::Labels(labels)));
        found.remarks.extend(table.contexts().map(|column| EffectNote::Contexts(&column.name)));
        let (left_out, all) = (table.rows() - rows.count, table.rows());
        found.remarks.extend((left_out > 0).then_some(EffectNote::MissingCells { left_out, all }));
        Estimates { rows: rows.count, ..found }
    }
}

impl Estimates {
    fn none(reason: EffectNote) -> Self {
        let mut found = Self::default();
        found.remarks.push(reason);
        found
    }
}

/// `members` are the outcome, the cause and then the covariates.
fn from_covariances(data: &Covariance, members: Vec<usize>) -> Estimates {
    let fit = Regression::new(data.matrix(), members, 0.0).and_then(|fit| fit.coefficient(1, data.rows()));
    let found = fit.map_or(Estimates::none(EffectNote::Singular), |fit| Estimates {
        contrasts: vec![Contrast { estimate: fit.estimate, interval: interval(&fit), ..Contrast::default() }],
        sensitivity: Some(sensitivity(&fit, data.rows())),
        ..Estimates::none(EffectNote::FromCovariances)
    });
    Estimates { rows: data.rows(), ..found }
}

/// The 97.5th percentile of the fit's t distribution.
fn critical(fit: &Fit) -> f64 {
    StudentsT::new(0.0, 1.0, fit.freedom.max(1.0)).expect("the parameters are positive").inverse_cdf(0.975)
}

pub(super) fn interval(fit: &Fit) -> [f64; 2] {
    let margin = critical(fit) * fit.variance.sqrt();
    [fit.estimate - margin, fit.estimate + margin]
}

/// Equations 9 and 18 of Cinelli and Hazlett (2020), with the rows for the degrees of freedom.
fn sensitivity(fit: &Fit, rows: usize) -> Sensitivity {
    let robustness = |t: f64| 2.0 / (1.0 + (1.0 + 4.0 * rows as f64 / t.max(0.0).powi(2)).sqrt());
    let t = fit.estimate.abs() / fit.variance.sqrt();
    Sensitivity { to_zero: robustness(t), to_doubt: robustness(t - critical(fit)) }
}

impl Levels {
    pub fn new(cause: &Variable, Question { baseline, among, .. }: &Question) -> Result<Self, EffectError> {
        let level = |setting: Setting, named: Option<&String>| match named {
            _ if cause.is_continuous() => Err(EffectError::NoLevels(cause.name.clone(), setting)),
            Some(name) => Ok(Some(cause.level(&tidy(name)).map_err(DataError::from)?)),
            None => Ok(None),
        };
        let baseline =
            baseline.as_ref().map(|name| level(Setting::Baseline, Some(name))).transpose()?.flatten();
        let Population::Treated(named) = among else { return Ok(Self { baseline, treated: None }) };
        let other = baseline
            .map(|level| usize::from(level == 0))
            .or_else(|| cause.find("1", Some(1.0)).filter(|_| cause.find("0", Some(0.0)).is_some()));
        let other = other.or_else(|| ["yes", "true"].into_iter().find_map(|word| cause.find_folded(word)));
        match level(Setting::OnTreated, named.as_ref())?.or(other.filter(|_| cause.levels.len() == 2)) {
            treated @ Some(_) if treated != baseline => Ok(Self { baseline, treated }),
            _ => Err(EffectError::WhichTreated(cause.name.clone(), cause.levels.clone())),
        }
    }
}

/// The data's variable of this name, which must have the type that is known for it.
pub(super) fn variable(name: &str, known: &[Variable], data: &Data) -> Result<Variable, EffectError> {
    let found = data.position(name).map(|at| match data {
        Data::Table(table) => table.columns()[at].variable(),
        Data::Covariance(_) => Variable::continuous(name),
    });
    let Some(found) = found else {
        let aside = data.set_aside().iter().find(|column| column.name == name).cloned();
        return Err(aside.map_or(EffectError::MissingColumn(name.into()), EffectError::SetAside));
    };
    match known.iter().find(|wanted| wanted.name == name && wanted.kind != found.kind) {
        Some(wanted) => Err(EffectError::OtherType { name: name.into(), kind: wanted.kind }),
        None => Ok(found),
    }
}
