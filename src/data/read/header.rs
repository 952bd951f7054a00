//! Which of the first rows names the columns, among titles, group headings, units and data.

use itertools::{Itertools, izip};

use super::source::HEAD_LINES;
use super::split::Grid;
use crate::data::missing::{is_missing_number, is_usual};
use crate::data::names::tidy;
use crate::data::notation::{Notation, is_number};
use crate::data::notes::Skipped;
use crate::data::{DataError, DataFault};
use crate::remedy::Notes;

/// How many columns are looked at to tell a heading from data.
const JUDGED_COLUMNS: usize = 24;

/// Words that mark a row of units or types, where the row above could as well be a title.
const UNITS: &str = "kg g mg lb m cm mm km nm l ml s ms sec min h hours days months years yrs pa kpa bar \
                     mmhg bpm hz \
                     db ppm kcal kw usd eur euro points unit units int integer float double numeric string \
                     text";

/// A row that is not blank.
pub(super) struct Row<'a> {
    pub line: u64,
    pub cells: Vec<&'a str>,
    after_blank: bool,
}

impl Row<'_> {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last filled one.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn distinct(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).unique().count()
    }

    /// Whether this row may give the units or the longer descriptions of the names in `above`.
    fn may_describe(&self, above: &Row) -> bool {
        let spaces = |row: &Row| row.cells.iter().map(|cell| cell.matches(' ').count()).sum::<usize>();
        self.cells.iter().any(|cell| is_unit(cell)) || spaces(self) > spaces(above)
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.cells[0])
    }
}

fn is_unit(cell: &str) -> bool {
    cell.starts_with(['(', '[', '{', '-', ':'])
        || cell.contains(['%', '°', '/', 'µ', '$', '€']) && !cell.contains(' ') && !cell.starts_with('#')
        || UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(cell))
}

/// Whether a row that starts with this cell may be a comment, or the fence of a pasted block.
pub(in crate::data) fn is_comment(first_cell: &str) -> bool {
    ["#", "//", "```"].iter().any(|mark| first_cell.starts_with(mark)) && !is_usual(first_cell)
}

pub(super) struct Header {
    pub names: Vec<String>,
    /// The last line before the data.
    pub top: u64,
    pub skipped: Notes,
}

pub(super) fn rows(grid: &Grid) -> Vec<Row<'_>> {
    let mut after_blank = false;
    let row = |&record| {
        let row = Row { cells: grid.cells(record).collect(), line: record.line, after_blank };
        after_blank = row.reach() == 0;
        (!after_blank).then_some(row)
    };
    grid.records.iter().filter_map(row).collect()
}

/// The commonest number of cells in a row, if above one, and how many rows have it.
pub(super) fn usual_width(rows: &[Row]) -> Option<(usize, usize)> {
    let widths =
        rows.iter().filter(|row| !row.is_comment()).map(|row| row.cells.len()).filter(|&width| width > 1);
    widths.counts().into_iter().max_by_key(|&(width, rows)| (rows, width))
}

/// Finds the header among `rows`, which are not empty, unless the user has given its line.
pub(super) fn find(rows: &[Row], line: Option<usize>) -> Result<Header, DataError> {
    let width = usual_width(rows).map_or(1, |(width, _)| width);
    let kinds = Kinds::new(rows, width);
    let position = match line {
        Some(0) => {
            let names = (1..=width).map(|column| format!("X{column}")).collect();
            return Ok(Header { names, top: 0, skipped: Notes::default() });
        }
        Some(line) => rows
            .iter()
            .position(|row| row.line == line as u64)
            .ok_or(DataFault::NoSuchHeader { line, among: HEAD_LINES })?,
        None => search(rows, width, &kinds)?,
    };
    let (header, below) = (&rows[position], &rows[position + 1..]);
    let units = below.iter().take(2).take_while(|row| kinds.is_subheading(row)).count();
    let body = &below[units..];
    let titles = (position > 0 && line.is_none()).then_some(Skipped::Titles(header.line));
    let skipped =
        titles.into_iter().chain(below[..units].iter().map(|row| Skipped::Units(row.line))).collect();
    let top = below[..units].last().unwrap_or(header).line;
    let width = usual_width(body).map_or(width, |(width, _)| width);
    let mut names = names(header, body, width);
    let above = rows[..position].last().filter(|row| row.line + 1 == header.line && row.filled() > 1);
    if let Some(pair) = above.map(|row| [row, header]).or(below[..units].first().map(|row| [header, row])) {
        qualify(&mut names, pair);
    }
    Ok(Header { names, top, skipped })
}

fn search(rows: &[Row], width: usize, kinds: &Kinds) -> Result<usize, DataError> {
    let fullest = rows.iter().filter(|row| row.cells.len() == width).map(Row::filled).max().unwrap_or(0);
    let is_wide = |row: &Row| {
        let spans = row.cells.len() + 1 >= width && row.reach() <= width + usize::from(row.cells[0] == "#");
        spans && row.filled() >= fullest.min(2) && 2 * row.filled() >= fullest
    };
    let mut best: Option<usize> = None;
    for (position, row) in rows.iter().enumerate().filter(|(_, row)| is_wide(row)) {
        let Votes { usual, words, novel } = kinds.votes(row);
        if usual > words + novel && 2 * row.filled() > fullest {
            // The data have begun, unless this row numbers the columns.
            let is_telling =
                kinds.has_fractions || row.cells[0].is_empty() || row.cells[0] == "0" && width > 3;
            best = best.or((is_telling && counts_up(row)).then_some(position));
            // A header that is too short or too long is better reported at the first row that differs from it.
            let ragged = rows[..position].iter().rposition(|row| row.filled() > 1 && !row.is_comment());
            return best.or(ragged).ok_or_else(|| DataFault::NoHeader.at(row.line));
        }
        let replaces = |earlier: usize| {
            let is_apart =
                rows[earlier].is_comment() || rows[earlier + 1..=position].iter().any(|row| row.after_blank);
            let is_fuller = row.distinct() + usize::from(is_apart || !row.may_describe(&rows[earlier]))
                > rows[earlier].distinct();
            is_fuller && usual == 0 && (words > 0 || novel > 1)
        };
        if best.is_none_or(replaces) {
            best = Some(position);
        }
    }
    Ok(best.unwrap_or(0))
}

/// Whether the cells are successive whole numbers, like the names that pandas gives.
fn counts_up(row: &Row) -> bool {
    let numbers: Option<Vec<u32>> =
        row.cells.iter().filter(|cell| !cell.is_empty()).map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.iter().tuple_windows().all(|(&a, &b)| b.checked_sub(a) == Some(1)))
}

/// The names, one for each cell of a row of data.
fn names(header: &Row, body: &[Row], width: usize) -> Vec<String> {
    let mut names = header.cells[..header.reach()].iter().map(|cell| tidy(cell)).collect_vec();
    // NumPy writes the header as a comment.
    if names[0] == "#" && names.len() == width + 1 {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
        names[0] = name.to_owned();
    }
    let body = || body.iter().filter(|row| row.cells.len() == width);
    // R leaves the row names without a heading.
    let is_label = |cell: &str| {
        !cell.is_empty() && Notation::POINT.number(cell).is_none_or(|number| number.fract() == 0.0)
    };
    let has_row_names = header.cells.len() + 1 == width
        && body().any(|row| row.reach() == width)
        && body().map(|row| row.cells[0]).all_unique()
        && body().all(|row| is_label(row.cells[0]));
    if has_row_names {
        names.insert(0, String::new());
    }
    if header.cells.len() >= width {
        names.resize(names.len().max(width), String::new());
    }
    for name in names.iter_mut().filter(|name| is_placeholder(name)) {
        name.clear();
    }
    names
}

/// Takes each name that is empty or recurs from two rows. A heading in the upper one reaches right until the next.
fn qualify(names: &mut [String], [upper, lower]: [&Row; 2]) {
    let (counts, mut heading) = (names.iter().cloned().counts(), "");
    let are_aligned = upper.cells.len() == names.len() && lower.cells.len() == names.len();
    for (name, &own, &below) in izip!(names, &upper.cells, &lower.cells).filter(|_| are_aligned) {
        heading = if own.is_empty() && !below.is_empty() { heading } else { own };
        if (name.is_empty() || counts[name] > 1) && !is_placeholder(own) && !is_placeholder(below) {
            *name = tidy(&format!("{heading} {below}"));
        }
    }
}

/// What pandas and readr call a column that had no name.
fn is_placeholder(name: &str) -> bool {
    ["Unnamed: ", "..."]
        .iter()
        .any(|prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<f64>().is_ok()))
}

/// What the first columns usually hold.
struct Kinds<'a> {
    columns: Vec<Kind<'a>>,
    has_fractions: bool,
}

enum Kind<'a> {
    Numbers,
    /// The words that recur.
    Categories(Vec<&'a str>),
    Unknown,
}

/// How many of a row's cells are usual for their columns, are words among numbers, or are new among categories.
#[derive(Default)]
struct Votes {
    usual: usize,
    words: usize,
    novel: usize,
}

impl<'a> Kinds<'a> {
    fn new(rows: &[Row<'a>], width: usize) -> Self {
        let full = || rows.iter().filter(|row| row.cells.len() == width);
        let kind = |column: usize| {
            let cells =
                full().map(|row| row.cells[column]).filter(|cell| !is_missing_number(cell)).collect_vec();
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            if numbers > 0 && 2 * numbers >= cells.len() {
                return Kind::Numbers;
            }
            let runs = cells.iter().copied().sorted_unstable().dedup_with_count().collect_vec();
            let recurring = runs.iter().filter(|run| run.0 > 1).map(|run| run.1).collect_vec();
            if !recurring.is_empty() && 2 * runs.len() <= cells.len() {
                Kind::Categories(recurring)
            } else {
                Kind::Unknown
            }
        };
        let has_fractions =
            full().any(|row| row.cells.iter().any(|cell| cell.contains(['.', ',']) && is_number(cell)));
        Self { columns: (0..width.min(JUDGED_COLUMNS)).map(kind).collect(), has_fractions }
    }

    fn votes(&self, row: &Row) -> Votes {
        let mut votes = Votes::default();
        for (kind, cell) in self.columns.iter().zip(&row.cells).filter(|(_, cell)| !is_missing_number(cell)) {
            match kind {
                Kind::Numbers if is_number(cell) => votes.usual += 1,
                Kind::Numbers => votes.words += 1,
                Kind::Categories(recurring) if recurring.contains(cell) => votes.usual += 1,
                Kind::Categories(_) => votes.novel += 1,
                Kind::Unknown => {}
            }
        }
        votes
    }

    /// Whether a row below the header is too unlike the data to be data with a slip in it.
    fn is_subheading(&self, row: &Row) -> bool {
        let Votes { usual, words, novel } = self.votes(row);
        let is_label =
            words == row.filled() && (row.reach() == 1 || row.cells.iter().any(|cell| is_unit(cell)));
        usual == 0 && (words > 1 || words + novel > 2 && row.distinct() > 1 || is_label)
    }
}
