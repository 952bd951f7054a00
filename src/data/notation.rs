//! How cells spell numbers.

use itertools::Itertools;

use super::options::DecimalMark;

/// A list of the options that were ticked has no larger number.
const MOST_OPTIONS: u8 = 40;
const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];

/// The way in which a column writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Known(DecimalMark),
    /// Nothing shows the decimal mark, so `1,234` cannot be read.
    Unsettled,
    /// The digits are labels.
    Labels,
}

impl Notation {
    pub const POINT: Self = Self::Known(DecimalMark::Point);
    pub const COMMA: Self = Self::Known(DecimalMark::Comma);

    /// The finite number that a cell writes.
    #[inline]
    pub fn number(self, cell: &str) -> Option<f64> {
        match self {
            Self::POINT => plain(cell).or_else(|| formatted(cell, DecimalMark::Point)),
            Self::COMMA if cell.contains('.') => formatted(cell, DecimalMark::Comma),
            Self::COMMA => plain(&cell.replace(',', ".")).or_else(|| formatted(cell, DecimalMark::Comma)),
            Self::Labels => None,
            Self::Unsettled if !cell.contains(['.', ',']) => Self::POINT.number(cell),
            Self::Unsettled => match readings(cell) {
                [Some(point), Some(comma)] if point != comma => None,
                [point, comma] => point.or(comma),
            },
        }
    }

    /// The notation that most of these cells can only be in, if any of them tells.
    pub fn shown_by<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let votes =
            cells.into_iter().filter(|cell| cell.contains(['.', ','])).map(|cell| match readings(cell) {
                [Some(_), None] => 1,
                [None, Some(_)] => -1,
                _ => 0,
            });
        let lead: i64 = votes.sum();
        (lead != 0).then_some(if lead > 0 { Self::POINT } else { Self::COMMA })
    }
}

impl Default for Notation {
    fn default() -> Self {
        Self::POINT
    }
}

#[inline]
fn plain(cell: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    fast_float2::parse(cell).ok().filter(|number: &f64| number.is_finite()).map(|number| number + 0.0)
}

/// A cell's value with a decimal point, and with a decimal comma.
pub(super) fn readings(cell: &str) -> [Option<f64>; 2] {
    [Notation::POINT.number(cell), Notation::COMMA.number(cell)]
}

/// Whether a cell is a number in either notation.
pub(super) fn is_number(cell: &str) -> bool {
    Notation::POINT.number(cell).or_else(|| Notation::COMMA.number(cell)).is_some()
}

/// Whether a cell may list the options that were ticked, as a survey's `1,3` does.
pub(super) fn is_list(cell: &str) -> bool {
    let option =
        |part: &str| part.parse::<u8>().ok().filter(|own| *own <= MOST_OPTIONS && !part.starts_with('0'));
    cell.contains(',') && cell.split(',').map(option).tuple_windows().all(|(a, b)| a.is_some() && a < b)
}

/// Whether these are identifiers of one length, with more digits than a float can tell apart. Times in nanoseconds
/// end in zeros.
pub(super) fn are_long_labels<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let length = cells.clone().map(|cell| is_digits(cell).then_some(cell.len())).all_equal_value();
    length.is_ok_and(|length| length > Some(16)) && cells.any(|cell| !cell.ends_with("000"))
}

/// Reads a number as a spreadsheet shows it: grouped, in brackets, as money or as a percentage.
fn formatted(cell: &str, mark: DecimalMark) -> Option<f64> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if cell.len() > 400 || cell.starts_with(char::is_alphabetic) {
        return None;
    }
    let plain: String = cell.chars().map(plain_character).collect();
    let bracketed = plain.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let text = bracketed.unwrap_or(&plain);
    let (text, percent) = text.strip_suffix('%').map_or((text, false), |rest| (rest, true));
    let (text, negative) = match bare(text).strip_prefix('-').or_else(|| bare(text).strip_suffix('-')) {
        Some(_) if bracketed.is_some() => return None,
        Some(rest) => (bare(rest), true),
        None => (bare(text).strip_prefix('+').unwrap_or(bare(text)), bracketed.is_some()),
    };
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(if percent { 2 } else { 0 })?;
    let (point, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    if !is_digits(fraction) || !(is_digits(whole) || is_grouped(whole, [group, ' ', '\''])) {
        return None;
    }
    let mut spelled: String = whole.chars().filter(char::is_ascii_digit).collect();
    spelled.extend([".", fraction]);
    if exponent != 0 {
        spelled.extend(["e", &exponent.to_string()]);
    }
    let number: f64 = spelled.parse().ok()?;
    number.is_finite().then_some(if negative { 0.0 - number } else { number })
}

fn bare(text: &str) -> &str {
    text.trim_matches(' ').trim_matches(CURRENCIES).trim_matches(' ')
}

fn plain_character(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '’' => '\'',
        // The full-width forms of ASCII.
        '！'..='～' => char::from((character as u32 - 0xfee0) as u8),
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Thousands in groups of three or, as in India, of two before the last.
fn is_grouped(whole: &str, separators: [char; 3]) -> bool {
    let mut groups = whole.split(separators);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let fits = |group: &str, shortest| (shortest..=3).contains(&group.len()) && is_digits(group);
    fits(first, 1) && !first.starts_with('0') && fits(last, 3) && groups.all(|group| fits(group, 2))
}
