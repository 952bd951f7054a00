//! P(Y | do(x), w) from equations, by simulation.
//!
//! Each draw runs one graph twice on the same noise, with its fitted weights and with weights drawn from their errors.
//! The first runs together give the answer. The differences give its interval, free of the simulation's own error.

use std::borrow::Cow;

use itertools::{Itertools, izip};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::Equations;
use super::run::{Run, Step};
use super::term::sum;
use crate::data::counting::cells;
use crate::experiment::learn::query::{BoundQuery, MAX_OUTCOMES, interval};
use crate::experiment::notes::Note;
use crate::experiment::tables::axes;
use crate::experiment::{Answer, Error, Outcome, Query, check};
use crate::progress::{self, Stage};
use crate::remedy::Notes;
use crate::stats::least_squares::Vector;

const DRAWS: usize = 400;
/// Those for the centres alone.
const FEW_DRAWS: usize = 16;
const QUANTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
/// What is given must leave a run this many effective rows, on average.
const FEWEST_EFFECTIVE: f64 = 5.0;
/// An equation is used beyond its rows if this share of a run lies outside them.
const BEYOND: f64 = 0.05;
/// A number is near some rows within this share of their range.
const NEAR: f64 = 0.02;
/// The graphs that can answer must have this share.
const LEAST_SHARE: f64 = 0.5;

/// What a continuous variable would be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    /// Its name.
    pub variable: String,
    /// Its mean.
    pub mean: f64,
    /// A 95% interval for the mean.
    pub interval: [f64; 2],
    /// The standard deviation of its values.
    pub sd: f64,
    /// Where its values lie.
    pub quantiles: Vec<Quantile>,
}

/// The value below which a share of a variable's values lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantile {
    /// The share.
    pub p: f64,
    /// The value.
    pub value: f64,
}

/// A query made ready for the graphs that can answer it.
struct Prepared<'a> {
    model: &'a Equations,
    query: BoundQuery,
    /// The outcomes, by kind.
    numbers: Vec<usize>,
    categories: Vec<usize>,
    /// Each of those graphs, with its share among them.
    graphs: Vec<(f64, Vec<Step<'a>>)>,
    notes: Notes,
}

/// One run's part of the answer.
struct Draw {
    graph: usize,
    /// The means of the numbers, and then the chance of each joint value of the categories.
    centres: Vector,
    /// How far the weights' errors move those.
    moved: Vector,
    /// Each number's values, with their weights.
    values: Vec<Vec<(f64, f64)>>,
    effective_rows: f64,
}

impl Equations {
    /// Answers a query, with intervals.
    pub(crate) fn query(&self, query: &Query) -> Result<Answer, Error> {
        let prepared = self.prepare(query)?;
        let draws = prepared.draws(DRAWS)?;
        let mean =
            |draws: &[Draw]| draws.iter().map(|draw| &draw.centres).sum::<Vector>() / draws.len() as f64;
        let of_graph = |own: &[Draw]| {
            let centre = mean(own);
            own.iter().map(|draw| &centre + &draw.moved).collect_vec()
        };
        let (centres, shaken) =
            (mean(&draws), draws.chunk_by(|a, b| a.graph == b.graph).flat_map(of_graph).collect_vec());
        let interval = |at: usize| {
            let [low, high] = interval(shaken.iter().map(|draw| draw[at]).collect());
            [low.min(centres[at]), high.max(centres[at])]
        };
        let quantity = |(at, &v): (usize, &usize)| {
            let mut values = draws.iter().flat_map(|draw| draw.values[at].iter().copied()).collect_vec();
            radsort::sort_by_key(&mut values, |value| value.0);
            let variance = values.iter().map(|(x, weight)| weight * (x - centres[at]).powi(2)).sum::<f64>()
                / DRAWS as f64;
            let below = running_sums(values.iter().map(|value| value.1));
            let quantile = |p: f64| Quantile {
                p,
                value: values[below.partition_point(|&sum| sum < p * DRAWS as f64)].0,
            };
            let variable = self.variables[v].name.clone();
            Quantity {
                variable,
                mean: centres[at],
                interval: interval(at),
                sd: variance.sqrt(),
                quantiles: QUANTILES.map(quantile).into(),
            }
        };
        let outcome = |(cell, at): (usize, usize)| {
            Outcome::new(
                &self.variables,
                &prepared.categories,
                cell,
                centres[at],
                interval(at).map(|p| p.clamp(0.0, 1.0)),
            )
        };
        let numbers = prepared.numbers.iter().enumerate().map(quantity).collect_vec();
        Ok(Answer {
            query: query.clone(),
            only: numbers.iter().exactly_one().ok().cloned(),
            distribution: (numbers.len()..centres.len()).enumerate().map(outcome).collect(),
            numbers,
            no_data: Vec::new(),
            notes: prepared.notes,
        })
    }

    /// The means of the continuous outcomes, and then the chances of the others' joint values. This is much quicker.
    pub(crate) fn centres(&self, query: &Query) -> Result<Vec<f64>, Error> {
        let draws = self.prepare(query)?.draws(FEW_DRAWS)?;
        Ok((draws.into_iter().map(|draw| draw.centres).sum::<Vector>() / FEW_DRAWS as f64).data.into())
    }

    fn prepare(&self, query: &Query) -> Result<Prepared<'_>, Error> {
        let query = query.bind(&self.variables)?;
        let (numbers, categories): (Vec<_>, Vec<_>) =
            query.outcomes.iter().partition(|&&v| self.variables[v].is_continuous());
        if query.outcomes.is_empty() || cells(&axes::sizes(&self.variables), &categories) > MAX_OUTCOMES / 16
        {
            return Err(Error::ManyOutcomes(MAX_OUTCOMES / 16));
        }
        let asked = [&query.outcomes[..], &query.given].concat();
        let (mut graphs, mut refusals, mut beyond) = (Vec::new(), Vec::new(), Vec::new());
        for wiring in &self.wirings {
            let steps = self.steps(wiring, &asked, &query.set).map_err(|block| self.unanswerable(&block));
            match steps.and_then(|steps| Ok((self.beyond_rows(&steps, &query)?, steps))) {
                Ok((names, steps)) => {
                    graphs.push((wiring.share, steps));
                    beyond.extend(names);
                }
                Err(refusal) => refusals.push(refusal),
            }
        }
        let (answered, all) = (
            graphs.iter().map(|graph| graph.0).sum::<f64>(),
            self.wirings.iter().map(|own| own.share).sum::<f64>(),
        );
        graphs.iter_mut().for_each(|graph| graph.0 /= answered);
        let mut notes = Notes::from_iter(check::warning(&self.rejected_at));
        let used = graphs.iter().flat_map(|graph| &graph.1).map(|step| &step.equation.variable);
        let rough = used.filter(|name| self.misfit_at.contains(name)).unique().cloned().collect_vec();
        notes.extend((!rough.is_empty()).then_some(Note::Misfit(&rough)));
        notes.extend((self.wirings.len() > 1).then_some(Note::Averaged(graphs.len())));
        match refusals.into_iter().next() {
            Some(refusal) if answered < LEAST_SHARE * all => return Err(refusal),
            refusal => notes.extend(
                refusal.as_ref().map(|refusal| Note::LeftOut(100.0 * (1.0 - answered / all), refusal)),
            ),
        }
        let beyond = beyond.into_iter().sorted().dedup().collect_vec();
        notes.extend((!beyond.is_empty()).then_some(Note::Extrapolated(&beyond)));
        Ok(Prepared { model: self, query, numbers, categories, graphs, notes })
    }

    /// The numbers that the query takes beyond the rows of some equation. A level that those lack, or a change in what
    /// they held constant, cannot be answered at all.
    fn beyond_rows(&self, steps: &[Step], query: &BoundQuery) -> Result<Vec<String>, Error> {
        let (run, mut beyond) = (self.run_evenly(steps, &query.set, &query.fixed, 0)?, Vec::new());
        let is_often = |cells: &[f64], holds: &dyn Fn(f64) -> bool| {
            izip!(cells, &run.weights).filter(|(x, _)| holds(**x)).map(|(_, weight)| weight).sum::<f64>()
                > BEYOND
        };
        for Step { block, equation } in steps {
            for tie in &equation.ties {
                if is_often(&sum(tie, run.weights.len(), &self.columns(&run, block)), &|x| x.abs() > NEAR) {
                    let causes = tie.iter().flat_map(|term| &term.of).map(|factor| factor.variable().clone());
                    return Err(Error::NeverApart(equation.variable.clone(), causes.unique().collect()));
                }
            }
            for &u in block.context() {
                let variable = &self.variables[u];
                let Some(seen) = equation.seen.get(&variable.name) else { continue };
                let span = seen.last().zip(seen.first()).map_or(0.0, |(most, least)| most - least);
                let is_near = |x: f64| match variable.is_continuous() {
                    true => seen
                        .iter()
                        .tuples()
                        .any(|(from, to)| from - NEAR * span <= x && x <= to + NEAR * span),
                    false => seen.contains(&x),
                };
                if is_often(run.input(block, u), &|x| !is_near(x)) {
                    if !variable.is_continuous() || span == 0.0 {
                        return Err(Error::NeverSeen(equation.variable.clone(), variable.name.clone()));
                    }
                    beyond.push(variable.name.clone());
                }
            }
        }
        Ok(beyond)
    }
}

impl Prepared<'_> {
    /// Each graph gets its share of so many draws.
    fn draws(&self, count: usize) -> Result<Vec<Draw>, Error> {
        let progress = progress::begin(Stage::Querying, count);
        let ends = running_sums(self.graphs.iter().map(|graph| graph.0));
        let draw = |nth: usize| {
            progress.take(1)?;
            let graph = ends.partition_point(|&end| end < (nth as f64 + 0.5) / count as f64);
            let (steps, random) = (&self.graphs[graph].1, &mut Xoshiro256PlusPlus::seed_from_u64(nth as u64));
            let shake = |step: &Step| Step {
                equation: Cow::Owned(step.equation.shaken(random)),
                block: step.block.clone(),
            };
            let run =
                |steps: &[Step]| self.model.run_evenly(steps, &self.query.set, &self.query.fixed, nth as u64);
            let (plain, shaken) = (run(steps)?, run(&steps.iter().map(shake).collect_vec())?);
            let centres = self.centres(&plain);
            let values =
                |&v: &usize| izip!(plain.column(v).iter().copied(), plain.weights.iter().copied()).collect();
            Ok(Draw {
                graph,
                moved: self.centres(&shaken) - &centres,
                centres,
                values: self.numbers.iter().map(values).collect(),
                effective_rows: plain.weights.iter().map(|weight| weight * weight).sum::<f64>().recip(),
            })
        };
        let draws: Vec<Draw> = (0..count).into_par_iter().map(draw).collect::<Result<_, Error>>()?;
        let effective = draws.iter().map(|draw| draw.effective_rows).sum::<f64>() / count as f64;
        let is_sound = effective >= FEWEST_EFFECTIVE && draws.iter().all(|draw| draw.moved.sum().is_finite());
        if is_sound { Ok(draws) } else { Err(Error::TooUnlikely) }
    }

    fn centres(&self, run: &Run) -> Vector {
        let mean = |&v: &usize| izip!(run.column(v), &run.weights).map(|(x, weight)| x * weight).sum::<f64>();
        let mut centres = self.numbers.iter().map(mean).collect_vec();
        if !self.categories.is_empty() {
            let sizes = axes::sizes(&self.model.variables);
            centres.resize(self.numbers.len() + cells(&sizes, &self.categories), 0.0);
            for (row, weight) in run.weights.iter().enumerate() {
                let cell =
                    self.categories.iter().fold(0, |cell, &v| cell * sizes[v] + run.column(v)[row] as usize);
                centres[self.numbers.len() + cell] += weight;
            }
        }
        centres.into()
    }
}

fn running_sums(shares: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, share: f64| {
        *sum += share;
        Some(*sum)
    };
    shares.scan(0.0, add).collect()
}
