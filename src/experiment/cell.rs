//! The text of cells in plans and experiment tables.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::data::find_name;

/// Whether a spreadsheet would run this text as a formula, or [`unguard`] would shorten it.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@']) && bare.len() > 1 && !bare.parse().is_ok_and(f64::is_finite)
}

/// Puts an apostrophe before what would be a formula, so that it stays text.
pub(super) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guard`].
pub(super) fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Joins rows of cells into CSV.
pub(super) fn to_csv<R>(rows: impl IntoIterator<Item = R>) -> String
where
    R: IntoIterator<Item: AsRef<[u8]>>,
{
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("rows of one length are written to memory");
    }
    String::from_utf8(writer.into_inner().expect("memory needs no flush")).expect("the cells are text")
}

/// Reads and writes cells of the `do` column, such as `dose+diet`, against a table's columns.
pub(super) struct TargetNames<'a> {
    names: &'a [&'a str],
    columns: FxHashMap<&'a str, usize>,
    longest: usize,
}

impl<'a> TargetNames<'a> {
    pub fn new(names: &'a [&'a str]) -> Self {
        let longest = names.iter().map(|name| name.len()).max().unwrap_or(0);
        Self { names, columns: names.iter().copied().zip(0..).collect(), longest }
    }

    /// The cell for these columns, with the names in quotes if they could be read in another way.
    pub fn write(&self, columns: &[usize]) -> String {
        let plain = columns.iter().map(|&c| self.names[c]).join("+");
        if self.read(&plain).is_ok_and(|read| read == columns) && !matches!(&*plain, "0" | "NA") {
            return plain;
        }
        columns.iter().map(|&c| format!("\"{}\"", self.names[c].replace('"', "\"\""))).join("+")
    }

    /// Whether the cell is exactly one column's name.
    pub fn is_name(&self, cell: &str) -> bool {
        self.columns.contains_key(cell)
    }

    /// The sorted columns that a cell names. A name may itself hold a separator.
    pub fn read(&self, cell: &str) -> Result<Vec<usize>, String> {
        let observed = ["", "none", "obs", "observed", "observational"].contains(&&*cell.to_lowercase());
        if cell.parse() == Ok(0.0) || (observed && !self.is_name(cell)) {
            return Ok(Vec::new());
        }
        let ends = cell.match_indices(['+', ',', ';']).map(|(at, _)| at).chain([cell.len()]).collect_vec();
        let piece = |from: usize, to: usize| &cell[if from == 0 { 0 } else { ends[from - 1] + 1 }..ends[to]];
        // For each start: how many readings the rest has (up to two), and the first name of one.
        let mut readings = vec![(0, 0, 0); ends.len()];
        readings.push((1, 0, 0));
        for from in (0..ends.len()).rev() {
            for to in (from..ends.len()).take_while(|&to| piece(from, to).len() <= 2 * self.longest + 16) {
                if let (Some(column), rest @ 1..) = (self.column(piece(from, to)), readings[to + 1].0) {
                    readings[from] = ((readings[from].0 + rest).min(2), column, to + 1);
                }
            }
        }
        match readings[0].0 {
            0 => {
                let unknown = (0..ends.len()).map(|at| piece(at, at)).find(|p| self.column(p).is_none());
                let error = find_name(unknown.unwrap_or(cell).trim(), self.names).err();
                let error = error.map_or(String::new(), |error| format!("{error}; "));
                Err(format!("{error}join the names or column numbers of the variables that were set by `+`"))
            }
            1 => {
                let next = |&(_, _, at): &(u8, usize, usize)| (at < ends.len()).then(|| readings[at]);
                let steps = std::iter::successors(Some(readings[0]), next);
                Ok(steps.map(|step| step.1).sorted().dedup().collect())
            }
            _ => Err(format!("{cell:?} can be read in two ways; put each name in double quotes")),
        }
    }

    fn column(&self, piece: &str) -> Option<usize> {
        let piece = piece.trim();
        let named = |name: &str| self.columns.get(name).copied();
        let quoted = || named(&piece.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\""));
        let numbered = || {
            let number = piece.strip_suffix(".0").unwrap_or(piece);
            let number = Some(number).filter(|number| !number.starts_with('+'))?.parse::<usize>().ok()?;
            number.checked_sub(1).filter(|&column| column < self.names.len())
        };
        named(piece).or_else(quoted).or_else(numbered)
    }
}
