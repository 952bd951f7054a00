//! Dates and times of day, as seconds since 1970.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

pub(super) const DAY: f64 = 86_400.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The two ways to read a date such as 03/04/2020. One that is no date is NaN.
pub(super) type Readings = [f64; 2];
pub(super) const NO_DATE: Readings = [f64::NAN; 2];

/// The month, from 1, that a word names or abbreviates.
pub(super) fn month(word: &str) -> Option<i64> {
    let word = word.to_lowercase();
    MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word)).map(|at| at as i64 + 1)
}

/// The start of that day, or NaN if there is no such day. Two digits stand for 1969 to 2068.
pub(super) fn midnight(year: i64, month: i64, day: i64) -> f64 {
    let year = year + [2000, 1900, 0][usize::from(year > 68) + usize::from(year > 99)];
    let date = || Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().map_or(f64::NAN, |date| date.duration_since(Date::constant(1970, 1, 1)).as_secs_f64())
}

pub(super) fn readings(text: &str) -> Readings {
    if text.len() > 40 {
        return NO_DATE;
    }
    if let Ok(instant) = text.parse::<Timestamp>() {
        return [instant.as_duration().as_secs_f64(); 2];
    }
    let Some(colon) = text.find(':') else { return date(text) };
    let (day, clock) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    if day.is_empty() { [0.0; 2] } else { date(day) }.map(|midnight| midnight + seconds(clock))
}

fn date(text: &str) -> Readings {
    let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let Ok(numbers) = runs.map(str::parse).collect::<Result<Vec<i64>, _>>() else { return NO_DATE };
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect_vec();
    let named = words.iter().find_map(|word| month(word));
    match (named, &*words.concat().to_lowercase(), &numbers[..]) {
        (Some(month), _, &[year @ (100..)]) => [midnight(year, month, 1); 2],
        (Some(month), _, &[either]) => [midnight(either, month, 1), midnight(2000, month, either)],
        (Some(month), _, &[year @ (100..), day] | &[day, year]) => [midnight(year, month, day); 2],
        (_, "q", &[year @ (100..), quarter @ 1..=4] | &[quarter @ 1..=4, year]) => {
            [midnight(year, 3 * quarter - 2, 1); 2]
        }
        (_, "w", &[year @ (100..), week]) => [midnight(year, 1, 1) + 7.0 * DAY * (week as f64 - 1.0); 2],
        (_, "" | "t", &[year @ (100..), month, day]) => [midnight(year, month, day); 2],
        (_, "" | "t", &[a, b, year]) => [midnight(year, b, a), midnight(year, a, b)],
        // A winter or a fiscal year, such as 2019-20. 2011-12 may also be a month.
        (_, "" | "fy", &[year @ (1000..), next]) if (year + 1) % 100 == next || year + 1 == next => {
            [midnight(year, next, 1), midnight(year, 1, 1)]
        }
        (_, "" | "m", &[year @ (1000..), month] | &[month, year @ (1000..)]) => [midnight(year, month, 1); 2],
        _ => NO_DATE,
    }
}

fn seconds(clock: &str) -> f64 {
    let clock = clock.to_lowercase();
    let digits = clock.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ');
    let fields = digits.split(':').map(|field| field.replace(',', ".").parse().unwrap_or(f64::NAN));
    let seconds: f64 = fields.zip([3600.0, 60.0, 1.0]).map(|(field, unit)| field * unit).sum();
    match clock[digits.len()..].trim() {
        "am" => seconds % (DAY / 2.0),
        "pm" => seconds % (DAY / 2.0) + DAY / 2.0,
        _ => seconds,
    }
}

/// Those of numbers such as 20240131, or 202401, if that is what they all are.
pub(super) fn unpacked(numbers: &[f64]) -> Option<Vec<f64>> {
    let unpack = |&number: &f64| {
        let digits = number as i64;
        let moment = match digits {
            _ if number.is_nan() => return Some(number),
            19_000_000..21_000_000 => midnight(digits / 10_000, digits / 100 % 100, digits % 100),
            190_000..210_000 => midnight(digits / 100, digits % 100, 1),
            _ => f64::NAN,
        };
        Some(moment).filter(|moment| !moment.is_nan() && number.fract() == 0.0)
    };
    numbers.iter().map(unpack).collect()
}

/// The year, quarter, month, day of the month, of the week and of the year, and hour of a moment.
pub(super) fn parts(moment: f64) -> Option<[i16; 7]> {
    let time = TimeZone::UTC.to_datetime(Timestamp::from_second(moment as i64).ok()?);
    let [month, day, weekday, hour] =
        [time.month(), time.day(), time.weekday() as i8, time.hour()].map(i16::from);
    Some([time.year(), (month - 1) / 3, month, day, weekday, time.day_of_year(), hour])
}

/// The reading of a column that more cells allow or, failing that, the one whose widest gap is the narrower.
pub(super) fn settled(readings: &[Readings]) -> Vec<f64> {
    let way = |way: usize| readings.iter().map(|both| both[way]).collect_vec();
    let flaws = |moments: &Vec<f64>| {
        let dated = moments.iter().copied().filter(|x| !x.is_nan()).sorted_unstable_by(f64::total_cmp);
        let (undated, gaps) =
            (moments.len() - dated.len(), dated.dedup().tuple_windows().map(|(a, b)| b - a));
        (undated, gaps.minmax().into_option().map_or(0, |(least, most)| (most / least) as u64))
    };
    std::cmp::min_by_key(way(0), way(1), flaws)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_give_one_moment() {
        // 18,353 days after 1970-01-01.
        let april = 18_353.0 * DAY;
        for text in [
            "2020-04-01",
            "2020/4/1",
            "01.04.2020",
            "1/4/20",
            "1 Apr 2020",
            "Wed, April 1, 2020",
            "Apr-20",
            "2020-04",
            "2020Q2",
            "Q2 2020",
            "2020年4月1日",
            "2020-04-01T02:00:00+02:00",
            "2020-04-01 01:00:00.000000+0100",
            "1/4/2020 12:00 AM",
        ] {
            assert_eq!(readings(text)[0], april, "{text}");
        }
        assert_eq!(readings("4/1/2020 1:30:05 pm")[1], april + 48_605.0);
        assert_eq!(readings("2020-04-01T00:00:00.25"), [april + 0.25; 2]);
        assert_eq!(
            settled(&["2011-12", "2012/13", "2013-2014"].map(readings)),
            [2011, 2012, 2013].map(|year| midnight(year, 1, 1))
        );
        assert_eq!(unpacked(&[20_200_401.0, 202_004.0]), Some(vec![april; 2]));
        assert!(["2020-02-30", "P-001", "high", "12"].iter().all(|text| readings(text)[0].is_nan()));
    }

    #[test]
    fn months_are_told_from_days_by_their_even_steps() {
        for spell in [|m: i64, y: i64| format!("01/{m}/{y}"), |m, y| format!("{m}/01/{y}")] {
            let all = (0..30).map(|at| readings(&spell(at % 12 + 1, 2020 + at / 12))).collect_vec();
            assert_eq!(settled(&all)[1], midnight(2020, 2, 1));
        }
    }
}
