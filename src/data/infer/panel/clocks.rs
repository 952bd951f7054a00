//! The columns that could give the time, and the steps that they count.

use itertools::{Itertools, izip};

use super::super::calendar::{self, DAY};
use super::super::labels::{Label, words};
use super::Columns;
use super::groups::Labels;
use crate::data::{DataFault, Values};
use crate::words::significant;

/// The parts of a date, each with its usual length in seconds.
const PARTS: [(&str, f64); 7] = [
    ("year", 365.25 * DAY),
    ("quarter", 91.3125 * DAY),
    ("month", 30.4375 * DAY),
    ("week", 7.0 * DAY),
    ("day", DAY),
    ("hour", 3600.0),
    ("minute", 60.0),
];
const WEEKDAYS: [&str; 3] = ["weekday", "dow", "dayofweek"];
const DAYS_OF_YEAR: [&str; 4] = ["doy", "yday", "dayofyear", "julianday"];
/// The further words that name a time.
const TIMES: [&str; 17] = [
    "t",
    "time",
    "timestep",
    "timepoint",
    "step",
    "tick",
    "period",
    "wave",
    "visit",
    "session",
    "round",
    "trial",
    "frame",
    "elapsed",
    "seconds",
    "yr",
    "hr",
];
/// The share of the rows that may repeat a time, or lack one, as when clocks are put back.
const SLIPS: f64 = 0.1;
/// Months and quarters differ in length by this share.
const UNEVEN: f64 = 0.15;

pub(super) struct Clock {
    pub columns: Vec<String>,
    /// NaN where a row has none.
    pub moments: Vec<f64>,
    /// Whether they are seconds on the calendar.
    pub is_dated: bool,
}

/// The part of a date that a column is named as.
fn part(name: &str) -> Option<usize> {
    let [word] = &words(name)[..] else { return None };
    PARTS.iter().position(|part| part.0 == word)
}

pub(super) fn is_calendar(name: &str) -> bool {
    part(name).is_some() || is_day_of_year(name) || WEEKDAYS.contains(&words(name).concat().as_str())
}

fn is_day_of_year(name: &str) -> bool {
    DAYS_OF_YEAR.contains(&words(name).concat().as_str())
}

/// As in `year`, `time_s` or `study day`, and not in `reaction_time`.
pub(super) fn names_time(name: &str) -> bool {
    let is_time = |word: &String| TIMES.contains(&word.as_str()) || PARTS.iter().any(|part| part.0 == word);
    match &words(name)[..] {
        [word] => is_time(word),
        [first, second] if is_time(first) => {
            second.len() <= 3 || ["number", "index", "step", "point"].contains(&&**second)
        }
        [_, last] => is_time(last) && last != "time",
        _ => false,
    }
}

impl Clock {
    pub fn of_file(rows: usize) -> Self {
        Self { columns: Vec::new(), moments: (0..rows).map(|row| row as f64).collect(), is_dated: false }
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
        let skips_weekends = self.is_dated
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
        let words = |step: f64| match self.is_dated {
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
fn counted(columns: &[(Vec<f64>, bool)]) -> Vec<f64> {
    let key = |row: usize| columns.iter().map(|own| own.0[row]).collect_vec();
    let keys = (0..columns[0].0.len()).map(key).map(|key| (!key.iter().any(|x| x.is_nan())).then_some(key));
    let distinct =
        keys.clone().flatten().sorted_by(|a, b| a.partial_cmp(b).expect("none is NaN")).dedup().collect_vec();
    keys.map(|key| key.map_or(f64::NAN, |key| distinct.partition_point(|other| *other < key) as f64))
        .collect()
}

fn trimmed(number: f64) -> String {
    significant(number).parse().unwrap_or(number).to_string()
}

fn span_in_words(seconds: f64) -> String {
    let (unit, length) = PARTS.into_iter().find(|part| seconds > 0.97 * part.1).unwrap_or(("second", 1.0));
    let (count, whole) = (seconds / length, (seconds / length).round());
    let count = if (count / whole - 1.0).abs() < 0.03 { whole } else { count };
    format!("{} {unit}{}", trimmed(count), if count == 1.0 { "" } else { "s" })
}

impl Columns<'_> {
    /// One column's numbers or dates, and whether they are dates.
    fn moments(&self, name: &str) -> Option<(Vec<f64>, bool)> {
        let texts = self.texts.iter().find(|column| column.0 == name);
        if let Some(dates) = texts.and_then(|column| column.1.dates.as_ref()) {
            return Some((calendar::settled(dates), true));
        }
        let numbers = match &self.typed.iter().find(|column| column.0 == name)?.1.values {
            Values::Continuous(numbers) => numbers.clone(),
            Values::Discrete { levels, codes } => {
                // Such as 3, `March` or `wave 3`.
                let number = |level: &String| {
                    let digits = || level.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
                    level
                        .parse()
                        .ok()
                        .or_else(|| calendar::month(level).map(|month| month as f64))
                        .or_else(digits)
                };
                let numbers: Vec<f64> = levels.iter().map(number).collect::<Option<_>>()?;
                codes
                    .iter()
                    .map(|&code| numbers.get(usize::from(code)).copied().unwrap_or(f64::NAN))
                    .collect()
            }
        };
        Some(calendar::unpacked(&numbers).map_or((numbers, false), |dates| (dates, true)))
    }

    /// The clock of one column, or of several such as a date and an hour. A fault may have a row.
    pub(super) fn clock(&self, names: &[String]) -> Result<Clock, (Option<usize>, DataFault)> {
        let read = |name: &String| {
            let moments = self.moments(name);
            let undated = |moments: &[f64]| moments.iter().positions(|moment| moment.is_nan()).collect_vec();
            match moments.as_ref().map(|own| undated(&own.0)) {
                Some(rows) if rows.len() as f64 > SLIPS * self.rows as f64 => {
                    Err((Some(rows[0]), DataFault::NoTimes(name.clone())))
                }
                _ => moments.ok_or((None, DataFault::NoTimes(name.clone()))),
            }
        };
        let mut read: Vec<(Vec<f64>, bool)> = names.iter().map(read).try_collect()?;
        if let [(moments, is_dated)] = &mut read[..] {
            return Ok(Clock {
                columns: names.into(),
                moments: std::mem::take(moments),
                is_dated: *is_dated,
            });
        }
        let part_of = |name: &String| part(if is_day_of_year(name) { "day" } else { name });
        let parts = izip!(names, &read).map(|(name, own)| part_of(name).filter(|_| !own.1)).collect_vec();
        if izip!(&parts, &read).any(|(part, own)| part.is_none() && !own.1) {
            return Ok(Clock { columns: names.into(), moments: counted(&read), is_dated: false });
        }
        let moment = |row: usize| {
            let (mut fields, mut seconds) = ([2000.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0], 0.0);
            for (part, (moments, _)) in izip!(&parts, &read) {
                match *part {
                    _ if moments[row].is_nan() => return f64::NAN,
                    Some(part) => fields[part] = moments[row],
                    None => seconds += moments[row],
                }
            }
            let [year, quarter, month, week, day, hour, minute] = fields;
            let start = calendar::midnight(year as i64, (3.0 * (quarter - 1.0) + month) as i64, 1);
            let days = 7.0 * (week - 1.0) + day - 1.0;
            let has_year = parts.contains(&Some(0));
            seconds
                + days * DAY
                + 3600.0 * hour
                + 60.0 * minute
                + if has_year { start } else { start - calendar::midnight(2000, 1, 1) }
        };
        Ok(Clock { columns: names.into(), moments: (0..self.rows).map(moment).collect(), is_dated: true })
    }

    /// The columns that may be the time, alone or together, the likeliest first.
    pub(super) fn clocks(&self, group: &[String]) -> Vec<Clock> {
        let is_birth =
            |name: &String| words(name).iter().any(|word| ["dob", "birth", "born"].contains(&&**word));
        let sorted = |names: &mut dyn Iterator<Item = &String>| {
            names.filter(|name| !group.contains(name) && !is_birth(name)).cloned().sorted().collect_vec()
        };
        let texts = self.texts.iter().filter(|column| column.1.dates.is_some()).map(|column| &column.0);
        let numbers =
            self.typed.iter().filter(|column| column.1.label == Some(Label::Date)).map(|column| &column.0);
        let dates = sorted(&mut texts.chain(numbers));
        let named = sorted(&mut self.typed.iter().map(|column| &column.0).filter(|name| names_time(name)));
        let parts = named
            .iter()
            .filter(|name| part(name).is_some())
            .sorted_by_key(|name| part(name))
            .cloned()
            .collect_vec();
        // A quarter says nothing beside a month, nor a week beside a day.
        let has = |at: usize| parts.iter().any(|name| part(name) == Some(at));
        let whole = parts
            .iter()
            .filter(|name| !matches!(part(name), Some(at @ (1 | 3)) if has(at + 1)))
            .cloned()
            .collect_vec();
        let of_day = whole.iter().filter(|name| part(name) > Some(4)).cloned().collect_vec();
        let is_of_day =
            |name: &&String| self.moments(name).is_some_and(|own| !own.0.iter().any(|x| x.abs() > DAY));
        let (hours, days): (Vec<_>, Vec<_>) = dates.iter().partition(is_of_day);
        let of_day = hours.first().map_or(of_day, |&name| vec![name.clone()]);
        let timed_days = days
            .iter()
            .filter(|_| !of_day.is_empty())
            .map(|&day| [std::slice::from_ref(day), &of_day].concat());
        let alone = |names: &[String]| names.iter().map(|name| vec![name.clone()]).collect_vec();
        let days_of_year =
            sorted(&mut self.typed.iter().map(|column| &column.0).filter(|name| is_day_of_year(name)));
        let years = parts.iter().filter(|name| part(name) == Some(0)).cloned();
        let numbered_days = years.cartesian_product(days_of_year).map(<[String; 2]>::from).map(Vec::from);
        let all = itertools::chain!(
            alone(&dates),
            timed_days,
            (whole.len() > 1).then_some(whole),
            numbered_days,
            alone(&named)
        );
        // A number that is only named like a time may be a duration, unless it ticks evenly.
        let ticks = |clock: &Clock| {
            let moments = clock
                .moments
                .iter()
                .copied()
                .filter(|x| !x.is_nan())
                .sorted_unstable_by(f64::total_cmp)
                .collect_vec();
            clock.is_dated
                || dates.contains(&clock.columns[0])
                || even_step(&moments, &vec![0; moments.len()]).is_some()
        };
        all.filter_map(|names| self.clock(&names).ok()).filter(ticks).collect()
    }

    /// A column that numbers the rows keeps their order, however the file is sorted.
    pub(super) fn row_numbers(&self) -> Option<Clock> {
        let counters = self
            .typed
            .iter()
            .filter(|column| matches!(column.1.label, Some(Label::RowNumber | Label::Identifier)));
        let clocks = counters
            .map(|column| &column.0)
            .sorted()
            .filter_map(|name| self.clock(std::slice::from_ref(name)).ok());
        { clocks }.find(|clock| clock.is_key(None))
    }
}
