//! One column's cells as they arrive, packed before its type is known.

use itertools::{Either, Itertools};
use rustc_hash::FxHashMap;

use super::texts::Texts;
use crate::data::limits::{Limit, MAX_TEXTS};
use crate::data::missing::{Blanks, is_missing_number};
use crate::data::names::tidy;
use crate::data::notation::Notation;
use crate::data::origin::Written;
use crate::data::{MISSING, Values};

/// A column with more distinct words has no categories, and its words are let go.
pub(super) const MAX_WORDS: usize = 2_048;

/// Up to this many distinct numbers, a column may be a code or a scale.
pub(super) const FEW_NUMBERS: usize = 12;
/// Stands for `NA` in quotes, which is how R tells North America from a missing cell.
pub(in crate::data) const QUOTED_NA: &str = "NA\x01";

/// What a distinct cell stands for.
#[derive(Clone, Debug)]
pub(super) enum Entry {
    Missing,
    Number(f64),
    Word { text: String, first_row: usize },
}

pub(super) enum Store {
    /// An entry for each cell, while the distinct numbers are few.
    Coded(Vec<u16>),
    /// Each cell's number, or a NaN whose low bits are its entry.
    Dense(Vec<f64>),
    Overflowed(Texts),
}

impl Default for Store {
    fn default() -> Self {
        Self::Coded(Vec::new())
    }
}

#[derive(Default)]
pub(in crate::data) struct Cells {
    /// The first is [`Entry::Missing`].
    pub(super) entries: Vec<Entry>,
    pub(super) store: Store,
    pub(super) written: Written,
    pub(super) blanks: Blanks,
    /// The most distinct numbers that are stored as entries.
    few: usize,
    expected_rows: usize,
    rows: usize,
    numbers: FxHashMap<u64, u16>,
    spellings: FxHashMap<String, u16>,
    /// The same for short cells, [`packed`]. Comparing strings would take a third of the time to read categories.
    short_spellings: FxHashMap<u64, u16>,
    /// Whether every distinct cell is a word, even one that looks like a number or a missing cell.
    as_text: bool,
}

impl Cells {
    pub(super) fn new(
        notation: Notation,
        blanks: Blanks,
        few: usize,
        as_text: bool,
        expected_rows: usize,
    ) -> Self {
        let entries = vec![Entry::Missing];
        Self {
            entries,
            written: Written { notation, ..Written::default() },
            blanks,
            few,
            as_text,
            expected_rows,
            ..Self::default()
        }
    }

    /// Adds some cells of a file.
    pub fn extend<'a>(&mut self, cells: impl ExactSizeIterator<Item = &'a str>) -> Result<(), Limit> {
        self.make_room(cells.len())?;
        for cell in cells {
            match &mut self.store {
                Store::Coded(codes)
                    if let Some(&code) = packed(cell).and_then(|key| self.short_spellings.get(&key)) =>
                {
                    codes.push(code)
                }
                Store::Dense(numbers)
                    if let Some(number) = self.written.notation.number(cell)
                        && !self.blanks.has_number(number) =>
                {
                    numbers.push(number)
                }
                _ => self.push_text(cell)?,
            }
        }
        Ok(())
    }

    pub(super) fn push_text(&mut self, text: &str) -> Result<(), Limit> {
        if let Some(&code) = self.spellings.get(text) {
            self.short_spellings.extend(packed(text).map(|key| (key, code)));
            self.push_entry(code);
            return Ok(());
        }
        if text == QUOTED_NA && !self.as_text && !self.blanks.was_given("NA") {
            let code = self.add(Entry::Word { text: "NA".into(), first_row: self.len() });
            self.spellings.insert(text.into(), code);
            return self.push_text(text);
        }
        if self.as_text && self.entries.len() > MAX_TEXTS {
            self.leave_text()?;
        }
        let code = match self.written.notation.number(text).filter(|_| !self.as_text) {
            Some(number) => self.push_number(number)?,
            None => self.push_word(tidy(text))?,
        };
        if let Some(code) = code.filter(|_| self.spellings.len() < 4 * MAX_WORDS) {
            self.spellings.insert(text.to_owned(), code);
        }
        Ok(())
    }

    /// Keeps a name such as `NA` from being taken for a missing cell, unless the user says that it is.
    pub(super) fn declare(&mut self, name: &str) {
        if self.blanks.has_word(name) && !self.blanks.was_given(name) && !self.as_text {
            let code = self.add(Entry::Word { text: name.into(), first_row: 0 });
            self.spellings.insert(name.into(), code);
        }
    }

    /// Takes a data frame's categories as they are, and returns the entry of each. `as_scale`, they are the numbers that
    /// they write or else, if they have an order, their places in it.
    pub(super) fn declare_levels(&mut self, levels: &[String], is_ordered: bool, as_scale: bool) -> Vec<u16> {
        let (labels, number) = (levels.iter().map(|level| tidy(level)).collect_vec(), |own: &String| {
            Notation::POINT.number(own)
        });
        let is_blank = |label: &&String| {
            self.blanks.was_given(label) || number(label).is_some_and(|x| self.blanks.has_number(x))
        };
        let (blank, kept): (Vec<_>, Vec<_>) = labels.iter().unique().partition(is_blank);
        let numbers: Option<Vec<f64>> = kept.iter().map(|label| number(label)).collect();
        let numbers = numbers.or_else(|| is_ordered.then(|| (0..kept.len()).map(|at| at as f64).collect()));
        let entry = |(at, &label): (usize, &&String)| match &numbers {
            Some(numbers) if as_scale => Entry::Number(numbers[at]),
            _ => Entry::Word { text: label.clone(), first_row: 0 },
        };
        self.entries.extend(kept.iter().enumerate().map(entry));
        self.written.blanks.extend(blank.into_iter().cloned());
        self.written.declared = Some(is_ordered);
        let codes: FxHashMap<_, _> = kept.into_iter().zip(1..).collect();
        labels.iter().map(|label| codes.get(label).copied().unwrap_or(0)).collect()
    }

    /// Makes missing the numbers that are codes for that, and returns them. What was set in the `set` rows is none.
    pub(super) fn take_codes(&mut self, set: &[usize]) -> Vec<f64> {
        let labels = self.words().filter(|word| !is_missing_number(word)).count();
        let number = |entry: &Entry| if let Entry::Number(number) = *entry { Some(number) } else { None };
        let (entries, mut distinct) = (&self.entries, self.entries.iter().filter_map(number));
        let mut codes = match &self.store {
            _ if self.written.declared.is_some() || self.numbers.is_empty() => Vec::new(),
            Store::Coded(cells) if labels == 0 => {
                self.blanks.codes(cells.iter().map(|&code| dense(entries, code)))
            }
            Store::Dense(numbers) => self.blanks.codes(numbers.iter().copied()),
            // Among words, a lone 9 may be a grade.
            _ if labels > 1 && distinct.all(|x| x != 9.0 && self.blanks.may_be_code(x)) => {
                entries.iter().filter_map(number).collect()
            }
            _ => Vec::new(),
        };
        if !codes.is_empty()
            && let Some(numbers) = self.to_numbers()
        {
            codes.retain(|&code| set.iter().all(|&row| numbers[row] != code));
        }
        for &code in &codes {
            match (&mut self.store, self.numbers.get(&code.to_bits())) {
                (Store::Coded(cells), Some(entry)) => {
                    cells.iter_mut().filter(|cell| *cell == entry).for_each(|cell| *cell = 0)
                }
                (Store::Dense(numbers), _) => {
                    numbers.iter_mut().filter(|x| **x == code).for_each(|x| *x = f64::NAN)
                }
                _ => {}
            }
        }
        codes
    }

    /// Reads the cells so far again, as numbers if they are any: they are too varied to be kept as text.
    fn leave_text(&mut self) -> Result<(), Limit> {
        let fresh =
            Self::new(self.written.notation, self.blanks.clone(), self.few, false, self.expected_rows);
        let Self { entries, store, rows, .. } = std::mem::replace(self, fresh);
        self.rows = rows;
        let Store::Coded(codes) = store else { return Ok(()) };
        codes.into_iter().try_for_each(|code| match &entries[usize::from(code)] {
            Entry::Word { text, .. } => self.push_text(text),
            _ => self.push_text(""),
        })
    }

    /// Adds a finite number, or NaN for a missing cell, and returns its entry if it has one.
    pub(super) fn push_number(&mut self, number: f64) -> Result<Option<u16>, Limit> {
        let code = match &mut self.store {
            _ if number.is_nan() => self.blank(String::new()),
            _ if self.blanks.has_number(number) => self.blank(number.to_string()),
            Store::Overflowed(texts) => {
                texts.push(&Entry::Number(number));
                return Ok(None);
            }
            Store::Dense(numbers) => {
                numbers.push(number);
                return Ok(None);
            }
            Store::Coded(_) => match self.numbers.get(&number.to_bits()) {
                Some(&code) => code,
                None if self.numbers.len() < self.few => {
                    self.numbers.insert(number.to_bits(), self.entries.len() as u16);
                    self.add(Entry::Number(number))
                }
                None => {
                    self.unpack()?;
                    return self.push_number(number);
                }
            },
        };
        self.push_entry(code);
        Ok(Some(code))
    }

    /// The entry of a missing cell that is spelled so.
    pub(super) fn blank(&mut self, spelling: String) -> u16 {
        self.written.blanks.insert(spelling);
        0
    }

    pub(super) fn push_entry(&mut self, code: u16) {
        match &mut self.store {
            Store::Coded(codes) => codes.push(code),
            Store::Dense(numbers) => numbers.push(dense(&self.entries, code)),
            Store::Overflowed(texts) => texts.push(&self.entries[usize::from(code)]),
        }
    }

    /// The cells as numbers, with NaN for each word, or `None` if they were let go.
    pub fn to_numbers(&self) -> Option<Vec<f64>> {
        match &self.store {
            Store::Coded(codes) => Some(codes.iter().map(|&code| dense(&self.entries, code)).collect()),
            Store::Dense(numbers) => Some(numbers.clone()),
            Store::Overflowed(_) => None,
        }
    }

    /// The cells as labels and as dates.
    pub(super) fn to_texts(&self) -> Texts {
        let entry = |&x: &f64| if x.is_nan() { Ok(usize::from(x.to_bits() as u16)) } else { Err(x) };
        let cells = match &self.store {
            Store::Coded(codes) => Either::Left(codes.iter().map(|&code| Ok(code.into()))),
            Store::Dense(numbers) => Either::Right(numbers.iter().map(entry)),
            Store::Overflowed(texts) => return texts.clone(),
        };
        Texts::new(&self.entries, cells)
    }

    /// The distinct cells that are no numbers.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter_map(|entry| if let Entry::Word { text, .. } = entry { Some(&**text) } else { None })
    }

    /// Each distinct cell as a level, in order of appearance, unless there are too many.
    pub(super) fn to_labels(&self) -> Option<Values> {
        let mut levels = Vec::new();
        let mut code = |label: String| {
            let at = levels.iter().position(|level| *level == label).unwrap_or(levels.len());
            levels.extend((at == levels.len()).then_some(label));
            Some(at as u16).filter(|_| at < MAX_WORDS)
        };
        let mut of_entry = |entry: &Entry| match entry {
            Entry::Missing => Some(MISSING),
            Entry::Number(number) => code(number.to_string()),
            Entry::Word { text, .. } => code(text.clone()),
        };
        let codes = match &self.store {
            Store::Coded(codes) => {
                let known: Vec<u16> = self.entries.iter().map(of_entry).collect::<Option<_>>()?;
                codes.iter().map(|&at| known[usize::from(at)]).collect()
            }
            Store::Dense(numbers) if self.first_stray().is_none() => {
                let mut known = FxHashMap::default();
                let mut of_number =
                    |x: f64| of_entry(&if x.is_nan() { Entry::Missing } else { Entry::Number(x) });
                numbers
                    .iter()
                    .map(|&x| *known.entry(x.to_bits()).or_insert_with(|| of_number(x)))
                    .collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(Values::Discrete { levels, codes })
    }

    /// The first word that is no spelling of a missing number, with its row.
    pub(super) fn first_stray(&self) -> Option<(&str, usize)> {
        self.entries.iter().find_map(|entry| match entry {
            Entry::Word { text, first_row } if !self.blanks.was_given(text) && !is_missing_number(text) => {
                Some((text.as_str(), *first_row))
            }
            _ => None,
        })
    }

    /// How many cells each entry has.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.entries.len()];
        match &self.store {
            Store::Coded(codes) => {
                // Four tallies, so that a run of one code does not wait on one counter.
                let mut tallies = vec![[0; 4]; counts.len()];
                for (row, &code) in codes.iter().enumerate() {
                    tallies[usize::from(code)][row % 4] += 1;
                }
                counts = tallies.iter().map(|tally| tally.iter().sum()).collect();
            }
            Store::Dense(numbers) => {
                numbers
                    .iter()
                    .filter(|x| x.is_nan())
                    .for_each(|x| counts[usize::from(x.to_bits() as u16)] += 1);
            }
            Store::Overflowed(_) => counts.fill(1),
        }
        counts
    }

    pub(super) fn len(&self) -> usize {
        match &self.store {
            Store::Coded(codes) => codes.len(),
            Store::Dense(numbers) => numbers.len(),
            Store::Overflowed(_) => 0,
        }
    }

    fn push_word(&mut self, text: String) -> Result<Option<u16>, Limit> {
        if let Some(number) = self.written.notation.number(&text).filter(|_| !self.as_text) {
            return self.push_number(number);
        }
        let code = match self.spellings.get(&text) {
            _ if text.is_empty() || !self.as_text && self.blanks.has_word(&text) => self.blank(text),
            Some(&code) => code,
            None if !self.as_text && self.entries.len() - self.numbers.len() > MAX_WORDS => {
                let mut texts = match &mut self.store {
                    Store::Overflowed(texts) => std::mem::take(texts),
                    _ => self.to_texts(),
                };
                texts.push(&Entry::Word { text, first_row: 0 });
                self.store = Store::Overflowed(texts);
                return Ok(None);
            }
            None => {
                self.spellings.insert(text.clone(), self.entries.len() as u16);
                self.add(Entry::Word { text, first_row: self.len() })
            }
        };
        self.push_entry(code);
        Ok(Some(code))
    }

    fn add(&mut self, entry: Entry) -> u16 {
        self.entries.push(entry);
        self.entries.len() as u16 - 1
    }

    fn make_room(&mut self, more: usize) -> Result<(), Limit> {
        self.rows += more;
        let room = self.rows.max(self.expected_rows).saturating_sub(self.len());
        match &mut self.store {
            Store::Coded(codes) => reserve(codes, room, more),
            Store::Dense(numbers) => reserve(numbers, room, more),
            Store::Overflowed(texts) => reserve(&mut texts.keys, more, more),
        }
    }

    fn unpack(&mut self) -> Result<(), Limit> {
        let mut numbers = Vec::new();
        reserve(&mut numbers, self.rows.max(self.expected_rows), self.rows)?;
        numbers.extend(self.to_numbers().into_iter().flatten());
        self.store = Store::Dense(numbers);
        Ok(())
    }
}

/// Makes room in a column, so that running out of memory is an error and not an abort.
fn reserve<T>(cells: &mut Vec<T>, wanted: usize, needed: usize) -> Result<(), Limit> {
    // The guess may be far too high, so failing to meet it is no error.
    cells.try_reserve(wanted).or_else(|_| cells.try_reserve(needed)).map_err(|_| Limit::Memory)
}

/// A text of up to seven bytes as a number that no other text has.
fn packed(text: &str) -> Option<u64> {
    (text.len() < 8).then(|| text.bytes().fold(1, |key, byte| key << 8 | u64::from(byte)))
}

fn dense(entries: &[Entry], code: u16) -> f64 {
    match entries[usize::from(code)] {
        Entry::Number(number) => number,
        _ => f64::from_bits(f64::NAN.to_bits() | u64::from(code)),
    }
}
