//! The columns that could give the time, and the steps that they count.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use itertools::{Itertools, izip};
use statrs::statistics::Statistics;

use super::super::calendar::{self, DAY};
use super::super::labels::Label;
use super::Columns;
use super::groups::Labels;
use crate::data::{DataFault, Values};
use crate::stats::lanes;
use crate::words::significant;
use Part::*;

/// A part of a date. Its name is that of a unit of time.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Part {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
}

/// Each with its usual length in seconds.
const LENGTHS: [(Part, f64); 8] = [
    (Year, 365.25 * DAY),
    (Quarter, 91.3125 * DAY),
    (Month, 30.4375 * DAY),
    (Week, 7.0 * DAY),
    (Day, DAY),
    (Hour, 3600.0),
    (Minute, 60.0),
    (Second, 1.0),
];
const YEARS: RangeInclusive<f64> = 1800.0..=2100.0;
/// The part that a column of whole numbers may be after another part, by its largest number.
const FOLLOWING: [(Option<Part>, Part, RangeInclusive<f64>); 9] = [
    (None, Month, 3.0..=12.0),
    (Some(Year), Quarter, 4.0..=4.0),
    (Some(Year), Month, 5.0..=12.0),
    (Some(Year), Week, 52.0..=53.0),
    (Some(Year), Day, 60.0..=366.0),
    (Some(Month), Day, 28.0..=31.0),
    (Some(Day), Hour, 12.0..=24.0),
    (Some(Day), Second, 3600.0..=DAY),
    (Some(Hour), Minute, 30.0..=59.0),
];
/// So many columns of numbers are tried, the most evenly spread first.
const MOST_TRIED: usize = 8;
/// The share of the rows that may repeat a time, or lack one, as when clocks are put back.
const SLIPS: f64 = 0.1;
/// Months and quarters differ in length by this share.
const UNEVEN: f64 = 0.15;

/// What a clock's own cells say for its being the time, from the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Kind {
    /// Evenly spaced numbers, as doses are too.
    Scale,
    /// Row numbers.
    Counter,
    Calendar,
}

#[derive(Clone)]
pub(super) struct Clock {
    pub columns: Vec<String>,
    /// NaN where a row has none. Those of a calendar are seconds.
    pub moments: Vec<f64>,
    pub kind: Kind,
}

pub(super) fn are_years(numbers: &[f64]) -> bool {
    numbers.iter().all(|x| x.is_nan() || YEARS.contains(x) && x.fract() == 0.0)
}

/// How far numbers lean to one end of their range, unless they crowd in its middle as measurements do.
fn lean(numbers: &[f64]) -> Option<f64> {
    let observed = || numbers.iter().filter(|x| !x.is_nan());
    let (least, most) =
        observed().fold((f64::MAX, f64::MIN), |(least, most), &x| (least.min(x), most.max(x)));
    let (count, range) = (observed().count() as f64, most - least);
    let mean = lanes::sum(numbers, |x| if x.is_nan() { 0.0 } else { x }) / count;
    let squares = lanes::sum(numbers, |x| if x.is_nan() { 0.0 } else { (x - mean).powi(2) });
    (12.0 * squares / (count - 1.0) > 0.7 * range * range)
        .then(|| (mean - least.midpoint(most)).abs() / range)
}

/// The clock of some columns, if each is a part of a date that may follow the one before.
/// Unless that `is_said`, numbers that count from 1 and stop short of their cycle name firms, and not months.
fn on_calendar(columns: &[&Clock], is_said: bool) -> Option<Clock> {
    let follow = |last: &mut Option<Part>, column: &&Clock| {
        let numbers = || column.moments.iter().filter(|x| !x.is_nan());
        let most = Statistics::max(numbers());
        let may_stop = is_said || last.is_none() || Statistics::min(numbers()) > 1.0;
        let fits = |own: &&(_, _, RangeInclusive<f64>)| {
            (may_stop || most >= 0.95 * own.2.end())
                && own.0 == *last
                && own.2.contains(&most)
                && numbers().all(|x| *x >= 0.0 && x.fract() == 0.0)
        };
        *last = match (*last, column.kind) {
            (None, Kind::Calendar) => Some(Day),
            (Some(Day), Kind::Calendar) if most <= DAY => Some(Second),
            (None, _) if are_years(&column.moments) => Some(Year),
            _ => FOLLOWING.iter().find(fits).map(|own| own.1),
        };
        *last
    };
    let parts =
        Some(columns.iter().scan(None, follow).collect_vec()).filter(|own| own.len() == columns.len())?;
    let moment = |row: usize| {
        let mut fields = [1970.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
        for (&part, column) in izip!(&parts, columns) {
            match column.kind {
                _ if column.moments[row].is_nan() => return f64::NAN,
                Kind::Calendar => fields[Second as usize] += column.moments[row],
                _ => fields[part as usize] = column.moments[row],
            }
        }
        let [year, quarter, month, week, day, hour, minute, second] = fields;
        let start = calendar::midnight(year as i64, (3.0 * (quarter - 1.0) + month) as i64, 1);
        start + (7.0 * (week - 1.0) + day - 1.0) * DAY + 3600.0 * hour + 60.0 * minute + second
    };
    Some(Clock {
        columns: columns.iter().flat_map(|own| own.columns.clone()).collect(),
        moments: (0..columns[0].moments.len()).map(moment).collect(),
        kind: Kind::Calendar,
    })
}

impl Clock {
    pub fn of_file(rows: usize) -> Self {
        Self { columns: Vec::new(), moments: (0..rows).map(|row| row as f64).collect(), kind: Kind::Counter }
    }

    /// Its different moments, in order.
    pub fn ticks(&self) -> Vec<f64> {
        let mut ticks = self.moments.iter().copied().filter(|x| !x.is_nan()).collect_vec();
        radsort::sort(&mut ticks);
        ticks.dedup();
        ticks
    }

    /// Whether a column only repeats a part of the date, as the weekday does.
    pub fn is_repeated_by(&self, values: &Values) -> bool {
        let repeats = |part: usize| {
            let (mut cells, mut parts) = (HashMap::new(), HashMap::new());
            let agrees = |row: usize| {
                let (own, cell) =
                    (calendar::parts(self.moments[row]).map(|all| all[part]), values.sort_key(row));
                *cells.entry(own).or_insert(cell) == cell && *parts.entry(cell).or_insert(own) == own
            };
            let mut known =
                (0..values.len()).filter(|&row| !values.is_missing(row) && !self.moments[row].is_nan());
            known.all(agrees) && 2 * cells.len() < values.len()
        };
        let is_measured = matches!(values, Values::Continuous(own) if own.iter().any(|x| x.fract().abs() > 0.0 || x > YEARS.end()));
        self.kind == Kind::Calendar && !is_measured && (0..7).any(repeats)
    }

    /// Each row's group and moment, and the row.
    fn places(&self, labels: Option<&Labels>) -> Vec<((u32, u64), usize)> {
        let place =
            |row: usize| ((labels.map_or(0, |own| own.of_row[row]), self.moments[row].to_bits()), row);
        self.moments.iter().positions(|moment| !moment.is_nan()).map(place).sorted_unstable().collect()
    }

    /// Whether it tells nearly all the rows of each group apart.
    pub fn is_key(&self, labels: Option<&Labels>) -> bool {
        let distinct = self.places(labels).chunk_by(|a, b| a.0 == b.0).count();
        distinct as f64 >= (1.0 - SLIPS) * self.moments.len() as f64
    }

    pub fn first_repeat(&self, labels: Option<&Labels>) -> Option<usize> {
        self.places(labels).into_iter().tuple_windows().filter(|(a, b)| a.0 == b.0).map(|(_, b)| b.1).min()
    }

    /// The length of a step if they are even, and the step of each of these rows, which are sorted by group and time.
    pub fn steps(&self, order: &[usize], groups: &[u32]) -> (Option<String>, Vec<i64>) {
        let mut moments = order.iter().map(|&row| self.moments[row]).collect_vec();
        let step = even_step(&moments, groups);
        // 1970-01-05 was a Monday.
        let week = |moment: f64| ((moment / DAY).round() - 4.0).div_euclid(7.0);
        let weekday = |moment: f64| ((moment / DAY).round() - 4.0).rem_euclid(7.0);
        let skips_weekends = self.kind == Kind::Calendar
            && step.is_some_and(|step| (step / DAY - 1.0).abs() < UNEVEN)
            && moments.iter().all(|&moment| weekday(moment) < 5.0);
        if skips_weekends {
            moments.iter_mut().for_each(|moment| *moment = DAY * (5.0 * week(*moment) + weekday(*moment)));
        }
        let (first, mut steps) = (moments.iter().copied().fold(f64::MAX, f64::min), Vec::<i64>::new());
        let count = |span: f64| step.map_or(0, |step| (span / step).round().min(1e12) as i64);
        for (at, moment) in moments.iter().enumerate() {
            let before = at.checked_sub(1).filter(|&before| groups[before] == groups[at]);
            steps.push(
                before.map_or(count(moment - first), |row| steps[row] + count(moment - moments[row]).max(1)),
            );
        }
        let words = |step: f64| match self.kind == Kind::Calendar {
            true if skips_weekends => "1 weekday".into(),
            true => span_in_words(step),
            false => trimmed(step),
        };
        (step.filter(|_| !self.columns.is_empty()).map(words), steps)
    }
}

/// The usual distance between a group's rows, if nearly all are multiples of it.
fn even_step(moments: &[f64], groups: &[u32]) -> Option<f64> {
    let pairs = izip!(moments, groups).tuple_windows().filter(|(a, b)| a.1 == b.1 && a.0 < b.0);
    let spans = pairs.map(|(a, b)| b.0 - a.0).sorted_unstable_by(f64::total_cmp).collect_vec();
    // With half of the rows missing, most distances are longer than a step.
    let short = spans.get(spans.len() / 5)?;
    let single = spans.iter().filter(|span| (*span / short - 1.0).abs() <= UNEVEN).collect_vec();
    let step = single.iter().copied().sum::<f64>() / single.len() as f64;
    let is_multiple = |span: &&f64| (*span / step - (*span / step).round().max(1.0)).abs() <= UNEVEN;
    (5 * spans.iter().filter(is_multiple).count() >= 4 * spans.len()).then_some(step)
}

/// The place of each row among the combinations that occur, as of a session and a trial in it.
fn counted(columns: &[Clock]) -> Vec<f64> {
    let key = |row: usize| columns.iter().map(|own| own.moments[row]).collect_vec();
    let keys =
        (0..columns[0].moments.len()).map(key).map(|key| (!key.iter().any(|x| x.is_nan())).then_some(key));
    let distinct =
        keys.clone().flatten().sorted_by(|a, b| a.partial_cmp(b).expect("none is NaN")).dedup().collect_vec();
    keys.map(|key| key.map_or(f64::NAN, |key| distinct.partition_point(|other| *other < key) as f64))
        .collect()
}

fn trimmed(number: f64) -> String {
    significant(number).parse().unwrap_or(number).to_string()
}

fn span_in_words(seconds: f64) -> String {
    let (unit, length) = LENGTHS.into_iter().find(|part| seconds > 0.97 * part.1).unwrap_or((Second, 1.0));
    let (count, whole) = (seconds / length, (seconds / length).round());
    let count = if (count / whole - 1.0).abs() < 0.03 { whole } else { count };
    format!("{} {unit}{}", trimmed(count), if count == 1.0 { "" } else { "s" })
}

impl Columns<'_> {
    /// One column's numbers or dates.
    fn column(&self, name: &str) -> Option<Clock> {
        let clock = |moments, kind| Some(Clock { columns: vec![name.into()], moments, kind });
        let texts = self.texts.iter().find(|column| column.0 == name);
        if let Some(dates) = texts.and_then(|column| column.1.dates.as_ref()) {
            return clock(calendar::settled(dates), Kind::Calendar);
        }
        let typed = &self.typed.iter().find(|column| column.0 == name)?.1;
        let numbers = match &typed.values {
            Values::Continuous(numbers) => numbers.clone(),
            Values::Discrete { levels, codes } => {
                // Such as 3, `March` or `wave 3`.
                let number = |level: &String| {
                    let digits = level.trim_start_matches(|c: char| !c.is_ascii_digit());
                    level.parse().or(digits.parse()).ok().or(calendar::month(level).map(|month| month as f64))
                };
                let numbers: Vec<f64> = levels.iter().map(number).collect::<Option<_>>()?;
                codes
                    .iter()
                    .map(|&code| numbers.get(usize::from(code)).copied().unwrap_or(f64::NAN))
                    .collect()
            }
        };
        match calendar::unpacked(&numbers) {
            Some(dates) => clock(dates, Kind::Calendar),
            None => clock(numbers, if typed.label.is_some() { Kind::Counter } else { Kind::Scale }),
        }
    }

    /// The clock of one column, or of several such as a date and an hour. A fault may have a row.
    pub(super) fn clock(&self, names: &[String]) -> Result<Clock, (Option<usize>, DataFault)> {
        let read = |name: &String| {
            let column = self.column(name).ok_or((None, DataFault::NoTimes(name.clone())))?;
            let undated = column.moments.iter().positions(|moment| moment.is_nan()).collect_vec();
            let is_timed = undated.len() as f64 <= SLIPS * self.rows as f64;
            if is_timed { Ok(column) } else { Err((Some(undated[0]), DataFault::NoTimes(name.clone()))) }
        };
        let columns: Vec<Clock> = names.iter().map(read).try_collect()?;
        let orders = columns.iter().permutations(columns.len()).take_while(|_| columns.len() < LENGTHS.len());
        let dated = orders
            .filter(|own| own.len() > 1 || are_years(&own[0].moments))
            .find_map(|own| on_calendar(&own, true));
        Ok(match (dated, &columns[..]) {
            (Some(clock), _) => Clock { columns: names.into(), ..clock },
            (_, [only]) => only.clone(),
            _ => Clock { columns: names.into(), moments: counted(&columns), kind: Kind::Scale },
        })
    }

    /// The columns that may be the time, alone or together, by their cells.
    pub(super) fn clocks(&self, group: &[String]) -> Vec<Clock> {
        let unevenness = |name: &String, values: &Values| match values {
            Values::Continuous(numbers) if are_years(numbers) => Some(-1.0),
            Values::Continuous(numbers) => lean(numbers),
            Values::Discrete { levels, .. } if levels.len() > 2 || levels[0].len() == 4 => {
                lean(&self.column(name)?.moments)
            }
            Values::Discrete { .. } => None,
        };
        let numbers = self.typed.iter().filter_map(|(name, typed)| match typed.label {
            Some(Label::Date) => Some((-1.0, name)),
            _ => Some((unevenness(name, &typed.values)?, name)),
        });
        let even = numbers
            .sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)))
            .take(MOST_TRIED)
            .map(|own| own.1);
        let dates = self.texts.iter().filter(|column| column.1.dates.is_some()).map(|column| &column.0);
        let names = dates.chain(even).filter(|name| !group.contains(name)).sorted().dedup();
        // A number may be a duration, unless it ticks evenly.
        let ticks = |column: &Clock| {
            let ticks = column.ticks();
            column.kind == Kind::Calendar || even_step(&ticks, &vec![0; ticks.len()]).is_some()
        };
        let columns = names.filter_map(|name| self.column(name)).filter(ticks).collect_vec();
        let mut clocks = columns.iter().filter_map(|column| self.clock(&column.columns).ok()).collect_vec();
        // Each date that does not yet tell the rows apart may go on with a finer part.
        let mut dates = columns.iter().map(|column| vec![column]).collect_vec();
        while let Some(parts) = dates.pop() {
            let Some(clock) = on_calendar(&parts, false) else { continue };
            let finer = columns.iter().filter(|column| !clock.columns.contains(&column.columns[0]));
            let is_whole = clock.is_key(None);
            dates.extend(finer.filter(|_| !is_whole).map(|column| [&parts[..], &[column]].concat()));
            clocks.extend((parts.len() > 1).then_some(clock));
        }
        clocks
    }

    /// A column that numbers the rows keeps their order, however the file is sorted.
    pub(super) fn row_numbers(&self) -> Option<Clock> {
        let counters = self.typed.iter().filter(|column| column.1.label == Some(Label::RowNumber));
        self.column(counters.map(|column| &column.0).min()?).filter(|clock| clock.is_key(None))
    }
}
