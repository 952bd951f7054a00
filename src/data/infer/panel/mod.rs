//! Finds the columns that group the rows or give their time.
//!
//! A column is taken for either only if the user names it, or if the other columns show that rows which are near
//! by it are alike. Its name plays no part. A date of admission in a table of unrelated patients is no time.

mod clocks;
mod groups;
mod memory;
mod order;
mod views;

use itertools::Itertools;

use super::kind::Typed;
use super::texts::Texts;
use crate::data::notes::Dependence;
use crate::data::{DataFault, Panel, Reading, Times, Values};
use clocks::{Clock, Kind};
use groups::Labels;
use memory::Scope;
use order::Order;
use views::Views;

/// Fewer steps could nearly all rise by chance.
const FEWEST_RISES: usize = 20;
/// So many columns of labels are tried in pairs, or against a clock that needs none.
const FEW_LABELS: usize = 6;
/// Without dates, pairs are tried only for so few series. Every scale of a survey would call for it otherwise.
const MOST_PAIRED: usize = 100;
/// Series have rows at fewer than the first share of their steps if they are mostly gaps, and at more than the second if
/// they are regular.
const FILL: [f64; 2] = [0.1, 0.5];

/// The columns that might be either: those that have a type, and those of many words.
pub(super) struct Columns<'a> {
    pub typed: &'a [(String, Typed)],
    pub texts: &'a [(String, Texts)],
    pub rows: usize,
}

/// How the rows depend on each other.
pub(super) struct Found {
    /// The rows by group and time. Those without a time are left out.
    pub order: Vec<usize>,
    /// That of the rows in this order.
    pub panel: Panel,
    /// The further columns that only repeat a part of the date.
    pub calendar: Vec<String>,
}

impl Found {
    /// The columns that it was found from.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.panel.group.iter().chain(self.panel.times.iter().flat_map(|times| &times.columns))
    }

    /// Each row's rise since the last step, if the column is a running total. That seldom falls, and rises less evenly
    /// than a count of the rows.
    pub fn rises(&self, values: &Values) -> Option<Vec<f64>> {
        let (Values::Continuous(numbers), Some(_)) = (values, &self.panel.times) else { return None };
        let rise = |at: usize| {
            let row = self.order[at];
            Some((row, numbers[row] - numbers[self.order[self.panel.earlier(at, 1)?]]))
                .filter(|own| !own.1.is_nan())
        };
        let known = (0..self.order.len()).filter_map(rise).collect_vec();
        let falls = known.iter().filter(|own| own.1 < 0.0).count();
        let changes = known.iter().dedup_by(|a, b| (a.1 - b.1).abs() <= 1e-6 * a.1.abs()).count();
        (changes >= FEWEST_RISES.max(known.len() / 2) && 10 * falls <= known.len()).then(|| {
            let mut rises = vec![f64::NAN; numbers.len()];
            known.into_iter().for_each(|(row, rise)| rises[row] = rise);
            rises
        })
    }

    /// The share of the series' steps that have a row, or 0 if the steps are uneven.
    fn fill(&self) -> f64 {
        let Some(times) = self.panel.times.as_ref().filter(|times| times.step.is_some()) else { return 0.0 };
        let spans = self
            .panel
            .groups()
            .into_iter()
            .map(|rows| times.steps[rows.end - 1] - times.steps[rows.start] + 1);
        self.order.len() as f64 / spans.map(|span| span as f64).sum::<f64>()
    }

    /// What the user did not say, and should be told.
    pub fn guesses(&self, said: &Reading) -> impl Iterator<Item = Dependence<'_>> {
        let Panel { group, times, .. } = &self.panel;
        let group = (!group.is_empty() && said.group.is_empty()).then_some(Dependence::Groups(group));
        let times = times.as_ref().filter(|_| said.time.is_empty()).map(|times| match &times.columns[..] {
            [] => Dependence::Order,
            columns => Dependence::Time(columns),
        });
        group.into_iter().chain(times)
    }
}

impl Columns<'_> {
    /// What the user `said`, and unless `only_said`, what the columns show besides. A fault may have a row.
    pub fn find(&self, said: &Reading, only_said: bool) -> Result<Option<Found>, (Option<usize>, DataFault)> {
        let labels =
            |name: &String| self.labels(name).ok_or_else(|| (None, DataFault::NoGroups(name.clone())));
        let given = said.group.iter().map(labels).process_results(|each| each.reduce(|a, b| a.with(&b)))?;
        let is_timed = !said.time.is_empty() || said.lags.is_some();
        if only_said && !is_timed {
            return Ok(given.map(|labels| self.arrange(Some(&labels), None)));
        }
        let views = Views::new(self);
        let clocks = match &said.time[..] {
            [] => self.clocks(&said.group).into_iter().filter(|_| !only_said).collect(),
            names => vec![self.clock(names)?],
        };
        let shown = (given.is_none() && !only_said).then(|| self.best_groups(&views)).flatten();
        let mut timed = Vec::new();
        for clock in &clocks {
            let keyed = match &given {
                Some(labels) => clock.is_key(Some(labels)).then(|| Some(labels.clone())),
                None => self.series_for(clock, shown.as_ref(), only_said),
            };
            match keyed.map(|labels| (self.arrange(labels.as_ref(), Some(clock)), labels)) {
                Some((found, _)) if !said.time.is_empty() => return Ok(Some(found)),
                None if !said.time.is_empty() => {
                    return Err((clock.first_repeat(given.as_ref()), DataFault::SameTime(said.time.clone())));
                }
                Some((found, labels)) => {
                    let memory = self.memory(&found, clock, labels.as_ref(), &views);
                    let memory = memory.or((is_timed && clock.kind == Kind::Calendar).then_some(0.0));
                    timed.extend(memory.map(|memory| ((clock.kind == Kind::Calendar, memory), found)));
                }
                None => {}
            }
        }
        if let Some((_, best)) =
            timed.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best })
        {
            return Ok(Some(best));
        }
        // A whole number that wanders looks like a label, and the rows of a group look like a stretch of time.
        let labels = given.or(shown);
        let counter = self.row_numbers().filter(|_| !only_said);
        for clock in counter.into_iter().chain([Clock::of_file(self.rows)]) {
            let series = labels.as_ref().filter(|labels| !said.group.is_empty() || !labels.wanders(&clock));
            if is_timed || Order::new(self, &clock, series).is_time() {
                return Ok(Some(self.arrange(series, Some(&clock))));
            }
        }
        Ok(labels.map(|labels| self.arrange(Some(&labels), None)))
    }

    /// How plainly the rows follow each other by this clock, if they do and nothing else explains it.
    fn memory(&self, found: &Found, clock: &Clock, labels: Option<&Labels>, views: &Views) -> Option<f64> {
        let mut left_out = found.columns().chain(&found.calendar).collect_vec();
        if clock.kind == Kind::Calendar {
            let views = views.without(&left_out);
            // Twelve numbered firms would pass for months, and their levels for a memory.
            let finest =
                clock.columns.last().filter(|_| clock.columns.len() > 1).and_then(|name| self.labels(name));
            return memory::of(found, &views, Scope::Dated(finest.as_ref()))
                .filter(|_| found.fill() > 0.0 || !memory::has_age(found, &views));
        }
        let order =
            Some(found.fill()).filter(|&fill| fill > FILL[1]).map(|_| Order::new(self, clock, labels))?;
        let sorted = order.sorted();
        // Sorting explains a smooth rise, as a dose does. It does not make most columns rise without fail.
        let is_smooth =
            clock.kind == Kind::Scale || !sorted.is_empty() && 2 * sorted.len() <= order.measured.len();
        left_out.extend(sorted.into_iter().filter(|_| is_smooth));
        let memory =
            memory::of(found, &views.without(&left_out), if is_smooth { Scope::Local } else { Scope::Whole });
        memory.filter(|_| !order.is_designed())
    }

    /// The groups within which the clock tells the rows apart: none, if it does so alone.
    fn series_for(&self, clock: &Clock, shown: Option<&Labels>, only_said: bool) -> Option<Option<Labels>> {
        let is_timing = |name: &String| {
            clock.columns.contains(name)
                || self.texts.iter().any(|column| column.0 == *name && column.1.dates.is_some())
        };
        let is_other = |labels: &Labels| !only_said && !labels.columns.iter().any(is_timing);
        let keys = |labels: &Labels| clock.is_key(Some(labels));
        let others = |fewest: usize| self.all_labels(fewest.max(2)).into_iter().filter(is_other);
        let is_dated = clock.kind == Kind::Calendar;
        if clock.is_key(None) {
            // Sensors that are read in turn, seconds apart, would be one series of little but gaps.
            let fill = |labels: Option<&Labels>| self.arrange(labels, Some(clock)).fill();
            let in_turn = || {
                (is_dated && fill(None) < FILL[0])
                    .then(|| others(2).take(FEW_LABELS).find(|own| fill(Some(own)) > FILL[1]))?
            };
            return Some(shown.filter(|own| is_other(own) && !own.wanders(clock)).cloned().or_else(in_turn));
        }
        let pairs = || others(2).take(FEW_LABELS).array_combinations().map(|[a, b]| a.with(&b)).find(keys);
        let fewest = self.rows * 9 / 10 / clock.ticks().len().max(1);
        let shown = shown.filter(|own| is_other(own) && keys(own)).cloned();
        shown
            .or_else(|| others(fewest).find(keys))
            .or_else(|| (is_dated || fewest <= MOST_PAIRED).then(pairs)?)
            .map(Some)
    }

    /// Sorts the rows so that their order in the file cannot matter, unless that is the clock.
    fn arrange(&self, labels: Option<&Labels>, clock: Option<&Clock>) -> Found {
        let by_name =
            self.typed.iter().sorted_by_key(|column| &column.0).map(|column| &column.1.values).collect_vec();
        let cells = |row: usize| by_name.iter().map(move |values| values.sort_key(row));
        let (group, moment) = (
            |row: usize| labels.map_or(0, |labels| labels.of_row[row]),
            |row: usize| clock.map_or(0.0, |clock| clock.moments[row]),
        );
        let is_placed = |&row: &usize| !moment(row).is_nan() && group(row) != groups::UNLABELLED;
        let order = (0..self.rows).filter(is_placed).sorted_unstable_by(|&a, &b| {
            group(a).cmp(&group(b)).then(moment(a).total_cmp(&moment(b))).then_with(|| cells(a).cmp(cells(b)))
        });
        let order = order.collect_vec();
        let of_row = order.iter().map(|&row| group(row)).collect_vec();
        let times = clock.map(|clock| {
            let (step, steps) = clock.steps(&order, &of_row);
            Times { columns: clock.columns.clone(), step, steps }
        });
        let is_placing = |name: &String| {
            clock
                .iter()
                .flat_map(|own| &own.columns)
                .chain(labels.iter().flat_map(|own| &own.columns))
                .contains(name)
        };
        let repeats = self.typed.iter().filter(|(name, typed)| {
            !is_placing(name) && clock.is_some_and(|clock| clock.is_repeated_by(&typed.values))
        });
        Found {
            calendar: repeats.map(|column| column.0.clone()).collect(),
            order,
            panel: Panel {
                group: labels.map(|labels| labels.columns.clone()).unwrap_or_default(),
                of_row,
                times,
            },
        }
    }
}
