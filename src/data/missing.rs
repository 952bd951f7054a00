//! How cells say that they are missing.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::column::Values;
use super::names::tidy;
use super::notation::Notation;
use super::options::FileOptions;

/// The cells that are missing in any column, besides a spreadsheet's errors and the lettered codes of Stata and SAS.
const ANYWHERE: [&str; 13] =
    ["", "NA", "NaN", "*", "?", ".", "N/A", "n/a", "nan", "NAN", "NULL", "#N/A", "<NA>"];
/// The further ones in a column of numbers. Among words, they may be categories.
const AMONG_NUMBERS: [&str; 6] = ["na", "n/a", "n.a.", "nan", "null", "missing"];
/// A number that stands in so many cells is no accident.
const RECURS: usize = 5;
/// Fewer cells show too little of where the measurements end, and fewer different numbers may be chosen settings.
const FEW: usize = 20;

/// The missing cells of one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MissingCells {
    /// The column.
    pub name: String,
    /// Their number.
    pub cells: usize,
    /// How they were written. That tells of the file and not of the data, so it is neither stored nor compared.
    #[serde(skip)]
    pub spellings: Vec<String>,
}

impl PartialEq for MissingCells {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.cells) == (&other.name, other.cells)
    }
}

/// The spellings of a missing cell: the usual ones, as the user amends them.
#[derive(Clone, Debug, Default)]
pub(super) struct Blanks {
    given: Vec<String>,
    numbers: Vec<f64>,
    denied: Vec<String>,
}

impl Blanks {
    pub fn new(FileOptions { missing, not_missing, .. }: &FileOptions) -> Self {
        let [given, denied] = [missing, not_missing].map(|all| all.iter().map(|own| tidy(own)).collect());
        Self {
            given,
            denied,
            numbers: missing.iter().filter_map(|own| Notation::POINT.number(own)).collect(),
        }
    }

    /// Whether this trimmed cell is missing.
    pub fn has_word(&self, cell: &str) -> bool {
        self.was_given(cell) || is_usual(cell) && !self.was_denied(cell)
    }

    pub fn was_given(&self, cell: &str) -> bool {
        cell.is_empty() || self.given.iter().any(|word| word == cell)
    }

    pub fn was_denied(&self, cell: &str) -> bool {
        self.denied.iter().any(|word| word == cell)
    }

    /// Whether the user said that this number marks missing cells.
    #[inline]
    pub fn has_number(&self, number: f64) -> bool {
        !self.numbers.is_empty() && self.numbers.contains(&number)
    }

    /// Those of a column's numbers that stand for missing cells although nobody said so, such as -9 or 999.
    pub fn codes(&self, numbers: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        let numbers = numbers.filter(|x| !x.is_nan());
        let is_negative_nines = |x: f64| x <= -9.0 && [-9.0, -99.0, -999.0, -9_999.0].contains(&x);
        let ends = |but: f64| {
            numbers
                .clone()
                .filter(|&x| x != but)
                .fold([f64::MAX, f64::MIN], |[least, most], x| [least.min(x), most.max(x)])
        };
        let is_suspect = |end: f64| self.may_be_code(end) || lies_far_out(end, ends(end));
        if !(ends(f64::NAN).into_iter().any(is_suspect) || numbers.clone().any(is_negative_nines)) {
            return Vec::new();
        }
        let mut sorted = numbers.collect_vec();
        radsort::sort(&mut sorted);
        let (mut tally, mut codes) = (sorted.into_iter().dedup_with_count().collect_vec(), Vec::new());
        for _end in 0..2 {
            let run = tally.iter().take_while(|own| self.may_be_code(own.1) || [7.0, 8.0].contains(&own.1));
            let mut lengths = (1..=run.count()).rev().filter(|_| self.may_be_code(tally[0].1));
            let apart = lengths.find(|&length| stand_apart(tally.split_at(length)));
            let apart =
                apart.unwrap_or_else(|| usize::from(is_error_value(&tally) && !self.denies(tally[0].1)));
            codes.extend(tally.drain(..apart).map(|own| own.1));
            tally.reverse();
        }
        // Among numbers of both signs, a code shows by being far commoner than its neighbours.
        let is_spike = |&(at, &(count, number)): &(usize, &(usize, f64))| {
            let mut around = tally[at.saturating_sub(RECURS)..].iter().take(2 * RECURS + 1);
            is_negative_nines(number)
                && self.may_be_code(number)
                && tally.len() >= FEW
                && around.all(|own| own.1 == number || RECURS * own.0 <= count)
        };
        codes.extend(tally.iter().enumerate().filter(is_spike).map(|(_, own)| own.1));
        codes
    }

    /// Such as -1, 9, 88, 998 or -99.9.
    pub fn may_be_code(&self, number: f64) -> bool {
        let digits = number.abs().to_string();
        let is_whole = match digits.as_bytes() {
            [_] => number < 0.0,
            [first @ (b'6'..=b'8'), rest @ ..] => rest.iter().all(|digit| digit == first),
            [nines @ .., last] => nines.iter().all(|&digit| digit == b'9') && (b'6'..=b'9').contains(last),
            [] => false,
        };
        (is_whole || digits.bytes().all(|digit| b"9.".contains(&digit))) && !self.denies(number)
    }

    fn denies(&self, number: f64) -> bool {
        self.denied.iter().any(|denied| Notation::POINT.number(denied) == Some(number))
    }

    /// A code of some surveys that could as well be an answer: -1 before a scale from 0, or 8 after one to 5.
    pub fn possible_code(&self, values: &Values) -> Option<f64> {
        let mut numbers: Vec<f64> = match values {
            Values::Continuous(numbers) => {
                numbers.iter().copied().filter(|x| !x.is_nan()).unique_by(|x| x.to_bits()).take(FEW).collect()
            }
            Values::Discrete { levels, .. } => {
                levels.iter().map(|level| level.parse().ok()).collect::<Option<_>>()?
            }
        };
        numbers.sort_by(f64::total_cmp);
        let code = match numbers[..] {
            _ if numbers.len() >= FEW || numbers.iter().any(|x| x.fract() != 0.0) => return None,
            [least @ -3.0..=-1.0, .., most] if most >= 3.0 * -least => least,
            [.., ..=5.0, 7.0, most @ 8.0] | [_, .., ..=5.0, most @ (7.0 | 8.0)] => most,
            _ => return None,
        };
        Some(code).filter(|&code| !self.denies(code))
    }
}

/// Different numbers in their order, each after its count.
type Tally = [(usize, f64)];

/// Whether the outermost number recurs far from all measurements, as a sensor's -127 does.
fn is_error_value(tally: &Tally) -> bool {
    let &[(count, outer), (_, near), .., (_, far)] = tally else { return false };
    tally.len() > FEW && count >= RECURS && lies_far_out(outer, [near, far])
}

/// From the numbers between these ends. None of a thing is an amount, however much the others have.
fn lies_far_out(number: f64, [a, b]: [f64; 2]) -> bool {
    number != 0.0 && a != b && (number - a.midpoint(b)).abs() > 2.5 * (a - b).abs()
}

/// Whether the outermost numbers of a column lie too far from the rest to be measurements.
fn stand_apart((codes, rest): (&Tally, &Tally)) -> bool {
    let ([(_, outer), ..], Some(&(_, code)), [(_, near), .., (_, far)]) = (codes, codes.last(), rest) else {
        return false;
    };
    let [count, others] = [codes, rest].map(|own| own.iter().map(|own| own.0).sum::<usize>());
    let (gap, range) = ((code - near).abs(), (near - far).abs());
    let spacing = rest.windows(2).take(RECURS).map(|pair| (pair[0].1 - pair[1].1).abs()).fold(0.0, f64::max);
    let are_settings = rest.len() < FEW && !(spacing == 1.0 && near.fract() == 0.0);
    let is_only_negative = code < 0.0 && near.min(*far) >= 0.0;
    let is_likely = match outer.abs() {
        // A scale may run from -3 to 3 without 0.
        ..9.0 => count >= RECURS && is_only_negative && -outer != *far,
        _ => is_only_negative || !are_settings && (count >= RECURS || gap >= range),
    };
    // Among many different numbers, one is lacking by chance, as it may be below a ceiling.
    let steps = if rest.len() < FEW || is_only_negative { 2.0 } else { 3.0 };
    is_likely && gap >= steps * spacing && others >= FEW || outer.abs() > 9.0 && gap > 10.0 * range
}

/// Whether this trimmed cell is missing in any column, unless the user denies it.
pub(super) fn is_usual(cell: &str) -> bool {
    match cell.as_bytes() {
        [b'#', name @ .., b'!' | b'?'] => name.iter().all(|&c| c.is_ascii_uppercase() || b"/0".contains(&c)),
        [b'.', letter] => letter.is_ascii_alphabetic() || *letter == b'_',
        _ => ANYWHERE.contains(&cell),
    }
}

/// Whether this trimmed cell is missing in a column of numbers.
pub(super) fn is_missing_number(cell: &str) -> bool {
    is_usual(cell) || AMONG_NUMBERS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
