//! The trends and seasons of some series: what their own recent past does not explain.

use std::f64::consts::TAU;
use std::sync::Mutex;

use itertools::Itertools;
use rayon::prelude::*;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex;

use super::{Nuisance, Stretches};
use crate::data::Panel;
use crate::stats::least_squares::{LeastSquares, Vector};
use crate::tuning;

const MOST_DEGREE: usize = 3;
/// A week of hours has many harmonics.
const MOST_WAVES: usize = 24;
/// A series' own lags, which explain a random walk better than any trend does.
const OWN_LAGS: usize = 2;
const FEWEST_ROWS: usize = 24;
/// A slower wave is left to the trend.
const FEWEST_TURNS: f64 = 1.5;
/// The spectrum is read at so many frequencies between two that the series can tell apart.
const FINENESS: usize = 4;
/// A series whose gaps make up more than this of its span gets no seasons.
const MOST_GAPS: f64 = 0.9;

/// A polynomial in time and some waves, which together span the trends and seasons of all series.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cycles {
    pub degree: usize,
    /// In turns a step.
    frequencies: Vec<f64>,
}

/// One series, ready to be tried.
struct Trial<'a> {
    present: Vector,
    past: Vec<Vector>,
    steps: Vec<i64>,
    /// What a wave must gain, besides its parameters, for being the best of many.
    toll: f64,
    planner: &'a Mutex<FftPlanner<f64>>,
}

impl Cycles {
    /// By the longest of the groups, unless they are so many that each step gets its own level. A missing cell is NaN.
    pub fn find(panel: &Panel, series: &[Vec<f64>]) -> Self {
        if Nuisance::is_broad(panel) {
            return Self::default();
        }
        let longest = panel.groups().into_iter().rev().max_by_key(|rows| rows.len()).unwrap_or_default();
        let stretches = Stretches::new(&panel.select(&longest.clone().collect_vec()), OWN_LAGS);
        let (Some(times), planner) = (&stretches.panel.times, &FftPlanner::new().into()) else {
            return Self::default();
        };
        let trial = |column: &Vec<f64>| {
            let lagged =
                (0..=OWN_LAGS).map(|lag| stretches.numbers(&column[longest.clone()], lag)).collect_vec();
            let rows = (0..stretches.count())
                .filter(|&row| lagged.iter().all(|own| !own[row].is_nan()))
                .collect_vec();
            let mut past =
                lagged.iter().map(|own| Vector::from_fn(rows.len(), |at, _| own[rows[at]])).collect_vec();
            let (steps, toll) = (
                rows.iter().map(|&row| times.steps[row]).collect(),
                ((rows.len() * series.len()) as f64).ln(),
            );
            (rows.len() >= FEWEST_ROWS).then(|| Trial { present: past.remove(0), past, steps, toll, planner })
        };
        let trials: Vec<_> = series.par_iter().filter_map(trial).collect();
        let mut cycles = Self::default();
        // Each round adds the best of any series, so that one season is not found twice, a little apart.
        while cycles.frequencies.len() < MOST_WAVES {
            let better: Vec<_> = trials.par_iter().filter_map(|trial| trial.improved(&cycles)).collect();
            let Some((_, best)) = better.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            cycles = best;
        }
        cycles
    }

    pub fn is_empty(&self) -> bool {
        self.degree == 0 && self.frequencies.is_empty()
    }

    /// The seasons' lengths in steps, without those of their harmonics.
    pub fn periods(&self) -> Vec<f64> {
        let is_harmonic = |high: f64| {
            self.frequencies
                .iter()
                .map(|low| high / low)
                .any(|ratio| ratio > 1.5 && ratio < 12.5 && (ratio - ratio.round()).abs() < 0.05)
        };
        let periods =
            self.frequencies.iter().filter(|&&own| !is_harmonic(own)).map(|own| (10.0 / own).round() / 10.0);
        periods.sorted_by(f64::total_cmp).dedup().collect()
    }

    /// Their values at these steps.
    pub fn terms(&self, steps: &[i64]) -> Vec<Vector> {
        let (first, last) = (steps[0] as f64, steps[steps.len() - 1] as f64);
        let place = |step: i64| (step as f64 - first.midpoint(last)) / (last - first).max(1.0);
        let power =
            |degree: usize| Vector::from_fn(steps.len(), |at, _| place(steps[at]).powi(degree as i32));
        (1..=self.degree)
            .map(power)
            .chain(self.frequencies.iter().flat_map(|&own| wave(own, steps)))
            .collect()
    }
}

fn wave(frequency: f64, steps: &[i64]) -> [Vector; 2] {
    let (sines, cosines): (Vec<_>, Vec<_>) =
        steps.iter().map(|&step| (TAU * frequency * step as f64).sin_cos()).unzip();
    [sines.into(), cosines.into()]
}

impl Trial<'_> {
    /// The cycles with a higher degree or one more wave, if either pays, and the net gain.
    fn improved(&self, cycles: &Cycles) -> Option<(f64, Cycles)> {
        let (rows, known) = (self.steps.len(), cycles.terms(&self.steps));
        let fit = LeastSquares::new(rows, self.past.iter().chain(&known));
        let residuals = fit.residuals(&self.present);
        // What a series that has no noise leaves is only rounding.
        let unexplained = Some(residuals.norm_squared())
            .filter(|&left| left > 1e-6 * rows as f64 * self.present.variance())?;
        let net = |terms: &[Vector], toll: f64| {
            let left =
                LeastSquares::new(rows, terms.iter().map(|term| fit.residuals(term))).residuals(&residuals);
            let freedom = fit.freedom() - terms.len() as f64;
            freedom / 2.0 * (unexplained / left.norm_squared()).ln()
                - terms.len() as f64 * (rows as f64).ln() / 2.0
                - toll
        };
        let powers = Cycles { degree: MOST_DEGREE, frequencies: Vec::new() }.terms(&self.steps);
        let trend = |degree: usize| {
            (net(&powers[cycles.degree..degree], tuning::TREND_TOLL), Cycles { degree, ..cycles.clone() })
        };
        // A slow wave hides in the series' own lags, and a quick one under its wandering.
        let level = LeastSquares::new(rows, &known).residuals(&self.present);
        let season = |(peak, spacing): (f64, f64)| {
            let gain = |frequency: f64| (net(&wave(frequency, &self.steps), self.toll), frequency);
            let halvings = if gain(peak).0 > -self.toll / 2.0 { 0..6 } else { 0..0 };
            let (gain, frequency) = halvings.fold(gain(peak), |best, halving| {
                let shifted = [-1.0, 1.0].map(|side| gain(best.1 + side * spacing / f64::from(1 << halving)));
                shifted.into_iter().fold(best, |best, next| if next.0 > best.0 { next } else { best })
            });
            (gain, Cycles { frequencies: [&cycles.frequencies[..], &[frequency]].concat(), ..cycles.clone() })
        };
        let seasons = [&residuals, &level].into_iter().filter_map(|values| self.peak(values)).map(season);
        (cycles.degree + 1..=MOST_DEGREE)
            .map(trend)
            .chain(seasons)
            .filter(|own| own.0 > 0.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The frequency with the most power, and the distance to the next that was tried.
    fn peak(&self, values: &Vector) -> Option<(f64, f64)> {
        let span = (self.steps[self.steps.len() - 1] - self.steps[0] + 1) as usize;
        let size = Some((FINENESS * span).next_power_of_two())
            .filter(|_| values.len() as f64 > (1.0 - MOST_GAPS) * span as f64)?;
        let mut spectrum = vec![Complex::default(); size];
        self.steps.iter().zip(values).for_each(|(step, &x)| spectrum[(step - self.steps[0]) as usize].re = x);
        let transform = self.planner.lock().ok()?.plan_fft_forward(size);
        transform.process(&mut spectrum);
        let slowest = (FEWEST_TURNS * size as f64 / span as f64) as usize;
        let peak = (slowest..=size / 2)
            .max_by(|&a, &b| spectrum[a].norm_sqr().total_cmp(&spectrum[b].norm_sqr()))?;
        Some((peak as f64 / size as f64, (size as f64).recip()))
    }
}
