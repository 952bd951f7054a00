//! How far back the causes of some series reach, and what trends and seasons they have.

use std::ops::Range;

use itertools::{Itertools, MinMaxResult, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use statrs::statistics::Statistics;

use crate::data::{Column, Panel, SetAside, Unusable, Values, Variable};
use crate::graph::series_and_lag;
use crate::progress::Watch;
use crate::score::{self, Design, Roles, RowSample, Scale, Walk, spans};
use crate::series::{Blocks, Cycles, Nuisance, Stretches};
use crate::stats::stepwise::Stepwise;
use crate::tuning;

/// The longest lag that is looked for: a year of months.
pub const LONGEST: usize = 12;
/// Many series are searched less far back, so that their steps make no more variables than this.
const USUAL_NODES: usize = 300;
/// A series needs so many rows for each lag that is looked for. A short one needs three beyond its lags.
const ROWS_EACH: usize = 10;
const SPARE_ROWS: usize = 3;
/// The lags show in so many rows.
const MOST_ROWS: usize = 50_000;
/// A column is fixed by the nuisance if that leaves less than this share of its variance.
const ROUNDING: f64 = 1e-6;

/// The series whose ranks hardly change in a step, by name.
#[derive(Default)]
pub struct Wandering(FxHashMap<String, Walk>);

impl Wandering {
    /// Those among some variables, which may be steps of the past.
    pub fn among(&self, variables: &[Variable]) -> FxHashMap<usize, Walk> {
        let walk = |(v, own): (usize, &Variable)| Some((v, *self.0.get(series_and_lag(&own.name).0)?));
        variables.iter().enumerate().filter_map(walk).collect()
    }
}

#[derive(Default)]
pub struct Memory {
    /// The longest lag of an edge.
    pub lags: usize,
    /// The steps of the past that are scored: one more, if the series are long enough. The causes of the earliest
    /// cause are what shows that it is no hidden one.
    pub depth: usize,
    pub cycles: Cycles,
    pub wandering: Wandering,
    /// The sums of products of the coordinates at each lag, and each series' coordinates at lag 0.
    products: DMatrix<f64>,
    spans: Vec<Range<usize>>,
}

impl Memory {
    /// Sets aside the `series` that the time alone fixes. The lags are those `given`, or else at least the `fewest`.
    pub fn of(
        series: &mut Vec<&Column>,
        set_aside: &mut Vec<SetAside>,
        panel: &Panel,
        given: Option<usize>,
        fewest: usize,
        watch: &Watch,
    ) -> Self {
        if panel.times.is_none() || series.is_empty() {
            return Self::default();
        }
        set_aside.extend(
            series
                .extract_if(.., |own| is_steady(&own.values, panel))
                .map(|own| Unusable::Scheduled.of(&own.name)),
        );
        let wandering = Wandering(
            series.iter().filter_map(|own| Some((own.name.clone(), walk(&own.values, panel)?))).collect(),
        );
        let mut lines = scaled(series, &wandering, panel, watch);
        let mut cycles = Cycles::find(panel, &lines.concat());
        // Its own past explains a drift, but leaves too small a share of the variance to be scored.
        let drift = !Nuisance::is_broad(panel) && series.iter().any(|own| drifts(&own.values, panel));
        cycles.degree = cycles.degree.max(drift.into());
        let nuisance = Nuisance::new(panel, &cycles);
        let is_free = |line: &Vec<f64>| {
            let [all, left] = [&Nuisance::default(), &nuisance].map(|part| {
                let mut line = line.clone();
                part.remove(&mut line);
                line.iter().filter(|x| !x.is_nan()).map(|x| x * x).sum::<f64>()
            });
            left > ROUNDING * all
        };
        let is_fixed = |&at: &usize| {
            !lines[at].iter().any(is_free)
                || matches!(&series[at].values, Values::Continuous(own) if !is_free(own))
        };
        for at in (0..series.len()).rev().filter(is_fixed).collect_vec() {
            set_aside.push(Unusable::Scheduled.of(&series.remove(at).name));
            lines.remove(at);
        }

        let size = panel.typical_size();
        let room = size.saturating_sub(SPARE_ROWS).max(1);
        let affordable = (USUAL_NODES / series.len().max(1)).saturating_sub(2).min(size / ROWS_EACH);
        let reach = given.unwrap_or(affordable.clamp(2, LONGEST).min(room).max(fewest));
        let (spans, lines) = (spans(&lines.iter().map(Vec::len).collect_vec()), lines.concat());
        let mut memory = Self { cycles, wandering, spans, ..Self::default() };
        let is_affordable = lines.len() * reach <= super::MOST_NODES;
        let found = is_affordable.then(|| memory.longest_lag(&lines, panel, reach)).flatten();
        memory.lags = given.unwrap_or(found.unwrap_or(0).max(fewest));
        memory.depth = memory.lags + usize::from((1..room).contains(&memory.lags));
        memory
    }

    /// The longest that a forward regression of any series on the past of all takes up.
    fn longest_lag(&mut self, lines: &[Vec<f64>], panel: &Panel, reach: usize) -> Option<usize> {
        let stretches = Stretches::new(panel, reach);
        let stretches = stretches.select(&Vec::from_iter(0..stretches.count().min(MOST_ROWS)));
        let (rows, width) =
            (Some(stretches.count()).filter(|&rows| rows > 0 && !lines.is_empty())?, lines.len());
        let nuisance = Nuisance::new(&stretches.panel, &self.cycles);
        let mut all = (0..=reach)
            .cartesian_product(lines)
            .map(|(lag, line)| stretches.numbers(line, lag))
            .collect_vec();
        let missing = all.iter().flatten().filter(|x| x.is_nan()).count() as f64 / (rows * all.len()) as f64;
        all.par_iter_mut().for_each(|line| nuisance.remove(line));
        // A missing cell is taken to be the last one, which makes longer lags seem to help.
        for at in (0..all.len()).rev() {
            let last = all.get(at + width).cloned().unwrap_or_else(|| vec![0.0; rows]);
            izip!(&mut all[at], last).filter(|(x, _)| x.is_nan()).for_each(|(x, last)| *x = last);
        }
        let cells = DMatrix::from_iterator(rows, all.len(), all.into_iter().flatten());
        let parts = if Blocks::are_biased(&stretches.panel, &nuisance) { super::adjusted::BLOCKS } else { 2 };
        let blocks = Blocks::new(&cells, width, &stretches.panel, &nuisance, parts);
        let (products, worth) = (blocks.whole.corrected(), blocks.worth());
        let spreads = products.diagonal().map(|square| square.max(f64::MIN_POSITIVE).sqrt());
        self.products = products.component_div(&(&spreads * spreads.transpose()));

        let trials = ((self.spans.len().pow(2) * reach) as f64).ln();
        let toll = |&(_, lag): &(usize, usize)| trials + if lag > 1 { worth * missing.powi(2) } else { 0.0 };
        let of_series = |effect: usize| {
            let net = |taken: &[(usize, usize)]| {
                let mut fit = Stepwise::new(&self.products, self.span(effect, 0));
                let gain = worth * fit.extend(taken.iter().flat_map(|&(cause, lag)| self.span(cause, lag)));
                (gain - self.cost(&fit, worth) - taken.iter().map(toll).sum::<f64>(), fit)
            };
            let mut taken = Vec::new();
            loop {
                let (so_far, mut fit) = net(&taken);
                let mut gain = |&(cause, lag): &(usize, usize)| {
                    fit.gain(self.span(cause, lag)) / self.spans[cause].len() as f64
                };
                let tried = (0..self.spans.len()).cartesian_product(1..=reach).map(|own| (gain(&own), own));
                taken.push(tried.max_by(|a, b| a.0.total_cmp(&b.0))?.1);
                if net(&taken).0 <= so_far {
                    taken.pop();
                    break;
                }
            }
            // An early choice may only have stood in for later ones.
            taken.sort_by_key(|own| own.1);
            while !taken.is_empty() && net(&taken[..taken.len() - 1]).0 > net(&taken).0 {
                taken.pop();
            }
            Some(taken.last()?.1)
        };
        (0..self.spans.len()).into_par_iter().filter_map(of_series).max()
    }

    fn cost(&self, fit: &Stepwise, rows: f64) -> f64 {
        (fit.response().len() * fit.predictors().len()) as f64 * rows.ln() / 2.0
    }

    fn span(&self, series: usize, lag: usize) -> Range<usize> {
        let shift = lag * self.spans.last().map_or(0, |last| last.end);
        self.spans[series].start + shift..self.spans[series].end + shift
    }

    /// The lag at which one series tells most about another, beyond that one's last step and its own other steps.
    pub fn best_lag(&self, cause: usize, effect: usize) -> usize {
        let gain = |lag: usize| {
            let mut fit = Stepwise::new(&self.products, self.span(effect, 0));
            let others =
                (0..=self.lags).filter(|&other| other != lag).flat_map(|other| self.span(cause, other));
            fit.extend(self.span(effect, 1).chain(others));
            fit.gain(self.span(cause, lag))
        };
        (0..=self.lags)
            .filter(|_| !self.products.is_empty())
            .max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
            .unwrap_or(0)
    }
}

/// Each number of a series, after the one a step before it.
fn successive<'a>(numbers: &'a [f64], panel: &'a Panel) -> impl Iterator<Item = (f64, f64)> + Clone + 'a {
    let pairs = (0..numbers.len()).filter_map(|row| Some((numbers[panel.earlier(row, 1)?], numbers[row])));
    pairs.filter(|(before, now)| !(before + now).is_nan())
}

/// Whether it changes by the same amount at every step, as an age does.
fn is_steady(values: &Values, panel: &Panel) -> bool {
    let Values::Continuous(numbers) = values else { return false };
    let changes = successive(numbers, panel).map(|(before, now)| now - before).minmax();
    matches!(changes, MinMaxResult::MinMax(least, most) if most - least < ROUNDING * most.abs())
}

/// Whether it moves one way by more than a random walk would.
fn drifts(values: &Values, panel: &Panel) -> bool {
    let Values::Continuous(numbers) = values else { return false };
    let changes = successive(numbers, panel).map(|(before, now)| now - before);
    changes.clone().sum::<f64>().powi(2)
        > tuning::PLAIN_DEVIATIONS.powi(2) * changes.map(|x| x * x).sum::<f64>()
}

/// If it wanders: whether its steps are likelier as even amounts or as even ratios (Box and Cox 1964).
fn walk(values: &Values, panel: &Panel) -> Option<Walk> {
    let Values::Continuous(numbers) = values else { return None };
    let ranks = score::encode(&[values], &[Scale::Ranks])[0].lines().flatten().collect_vec();
    let (before, now): (Vec<_>, Vec<_>) = successive(&ranks, panel).unzip();
    let wanders = (&before).covariance(&now) > tuning::WANDERING * (&before).std_dev() * (&now).std_dev();
    let steps = successive(numbers, panel);
    let amounts = steps.clone().map(|(before, now)| now - before).std_dev();
    let ratios = steps.clone().map(|(before, now)| now.ln() - before.ln()).std_dev();
    let are_ratios = ratios * steps.map(|step| step.1).geometric_mean() < amounts;
    wanders.then_some(if are_ratios { Walk::Ratios } else { Walk::Amounts })
}

/// The coordinates of each series, on the scale on which it and the last step of all predict each other best.
fn scaled(series: &[&Column], wandering: &Wandering, panel: &Panel, watch: &Watch) -> Vec<Vec<Vec<f64>>> {
    let depth = usize::from(Stretches::new(panel, 1).count() > 1);
    let (stretches, lags) = (Stretches::new(panel, depth), 0..=depth);
    let values = series.iter().map(|column| &column.values).collect_vec();
    let pairs =
        lags.cartesian_product(&values).map(|(lag, column)| stretches.values(column, lag)).collect_vec();
    let variables = series.iter().cycle().take(pairs.len()).map(|column| column.variable()).collect_vec();
    let wandering = wandering.among(&variables);
    let roles = Roles { given: (0..pairs.len()).collect(), wandering, is_adjusted: true };
    let design =
        Design::choose(&RowSample::of(&pairs.iter().collect_vec()), &variables, &roles, watch, |_, _| true);
    score::encode(&values, &design.scales[..series.len()])
        .iter()
        .map(|column| column.lines().collect())
        .collect()
}
