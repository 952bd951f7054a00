//! Discrete Bayesian networks in BIF, as bnlearn and pgmpy write it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::GraphFileError;
use super::cursor::Cursor;
use crate::data::Variable;
use crate::data::limits::MAX_COLUMNS;
use crate::experiment::Network;

/// The most cells in all of a network's tables. A `default` row could otherwise ask for any number.
const MAX_CELLS: usize = 1 << 25;
/// Square brackets are none, since bnlearn leaves them in the names of intervals.
const PUNCTUATION: &str = "{}(),;|";

/// Reads a network. Rows are matched by the names of their states, and rounding is removed.
pub fn read(text: &str) -> Result<Network, GraphFileError> {
    let mut tokens = Cursor::new(text, &[], ["//", "/*"]);
    let mut variables = Vec::new();
    let mut table_starts = Vec::new();
    // Tables may come before the variables that they mention, so they are read second.
    while let Some(word) = tokens.word()? {
        match word.as_str() {
            "network" => tokens.skip_block()?,
            "variable" if variables.len() == MAX_COLUMNS => {
                return Err(tokens.error(format!("the network has more than {MAX_COLUMNS} variables")));
            }
            "variable" => variables.push((tokens, tokens.variable()?)),
            "probability" => {
                table_starts.push(tokens);
                tokens.skip_block()?;
            }
            _ => {
                return Err(tokens.error(format!(
                    "expected `network`, `variable` or `probability`, not {word:?}; is this a BIF file?"
                )));
            }
        }
    }
    if !tokens.rest.is_empty() || variables.is_empty() {
        return Err(tokens.expected("`variable`"));
    }
    let (places, variables): (Vec<Cursor>, Vec<Variable>) = variables.into_iter().unzip();
    let mut nodes = FxHashMap::default();
    if let Some(v) = (0..variables.len()).find(|&v| nodes.insert(variables[v].name.as_str(), v).is_some()) {
        return Err(places[v].error(format!("{:?} is declared twice", variables[v].name)));
    }
    let mut families = vec![None; variables.len()];
    let mut room = MAX_CELLS;
    for mut tokens in table_starts {
        let (v, parents) = tokens.family(&nodes)?;
        if families[v].is_some() {
            return Err(tokens.error(format!("{:?} has a second table", variables[v].name)));
        }
        let table =
            tokens.table(&variables[v], &parents.iter().map(|&u| &variables[u]).collect_vec(), room)?;
        room -= table.len();
        families[v] = Some((parents, table));
    }
    if let Some(v) = families.iter().position(Option::is_none) {
        return Err(places[v].error(format!("{:?} has no `probability` block", variables[v].name)));
    }
    Ok(Network::new(variables, families.into_iter().flatten().collect())?)
}

/// The grammar of BIF.
impl Cursor<'_> {
    fn variable(&mut self) -> Result<Variable, GraphFileError> {
        let name = self.words()?.join(" ");
        self.require("{")?;
        let mut levels = None;
        while let Some(word) = self.statement()? {
            if word != "type" || !self.take("discrete") {
                return Err(self.error(format!("{name:?} needs `type discrete`; no other type is read")));
            }
            self.require("[")?;
            self.skip();
            let count: usize = self
                .run_of(|c| c.is_ascii_digit())
                .and_then(|n| n.parse().ok())
                .ok_or_else(|| self.expected("a count"))?;
            self.require("]")?;
            self.require("{")?;
            let states = self.list(|states| states.len() == count)?;
            if states.len() != count || !states.iter().all_unique() || states.iter().any(String::is_empty) {
                return Err(self.error(format!("{name:?} should list {count} distinct states")));
            }
            self.require("}")?;
            levels = Some(states);
        }
        self.require("}")?;
        let levels = levels.filter(|levels| !levels.is_empty() && !name.is_empty());
        Ok(Variable::new(name, levels.ok_or_else(|| self.error("a variable needs a name and states"))?))
    }

    /// `( child | parent, parent )`, or the older `( child parent parent )`.
    fn family(&mut self, nodes: &FxHashMap<&str, usize>) -> Result<(usize, Vec<usize>), GraphFileError> {
        let are_known = |names: &[String]| names.iter().all(|name| nodes.contains_key(name.as_str()));
        self.require("(")?;
        let mut names = self.list(are_known)?;
        if self.take("|") {
            names.extend(self.list(are_known)?);
        }
        self.require(")")?;
        let node = |name: &String| {
            nodes
                .get(name.as_str())
                .copied()
                .ok_or_else(|| self.error(format!("{name:?} is not declared as a variable")))
        };
        let family: Vec<usize> = names.iter().map(node).try_collect()?;
        let (&child, parents) =
            family.split_first().ok_or_else(|| self.error("the table names no variable"))?;
        Ok((child, parents.to_vec()))
    }

    fn table(
        &mut self,
        child: &Variable,
        parents: &[&Variable],
        room: usize,
    ) -> Result<Vec<f64>, GraphFileError> {
        let levels = child.levels.len();
        let rows = parents.iter().fold(1usize, |rows, parent| rows.saturating_mul(parent.levels.len()));
        if rows.saturating_mul(levels) > room {
            return Err(self.error(format!("the tables have more than {MAX_CELLS} cells")));
        }
        let mut table = vec![f64::NAN; rows * levels];
        let mut default = None;
        self.require("{")?;
        loop {
            match self.statement()?.as_deref() {
                Some("table") => {
                    // The child's state changes slowest here.
                    let flat = self.probabilities(rows * levels)?;
                    table = (0..flat.len()).map(|cell| flat[cell % levels * rows + cell / levels]).collect();
                }
                Some("default") => default = Some(self.probabilities(levels)?),
                Some(word) => {
                    return Err(self.error(format!("expected `table` or a row in brackets, not {word:?}")));
                }
                None if self.take("(") => {
                    let row = &mut table[self.row(parents)? * levels..][..levels];
                    if !row[0].is_nan() {
                        return Err(self.error("this row was given before"));
                    }
                    row.copy_from_slice(&self.probabilities(levels)?);
                }
                None => break,
            }
        }
        self.require("}")?;
        for row in table.chunks_mut(levels).filter(|row| row[0].is_nan()) {
            let lacking =
                || self.error(format!("the table of {:?} lacks some of its {rows} rows", child.name));
            row.copy_from_slice(default.as_ref().ok_or_else(lacking)?);
        }
        Ok(table)
    }

    fn row(&mut self, parents: &[&Variable]) -> Result<usize, GraphFileError> {
        let states = self.list(|states| states.len() == parents.len())?;
        if states.len() != parents.len() {
            return Err(self.error(format!("the row needs a state for each of {} parents", parents.len())));
        }
        self.require(")")?;
        parents.iter().zip(&states).try_fold(0, |row, (parent, state)| {
            let level = parent.levels.iter().position(|level| level == state);
            let level =
                level.ok_or_else(|| self.error(format!("{:?} has no state {state:?}", parent.name)))?;
            Ok(row * parent.levels.len() + level)
        })
    }

    fn probabilities(&mut self, count: usize) -> Result<Vec<f64>, GraphFileError> {
        let parse = |word: &String| word.parse().ok().filter(|p| (0.0..=1.001).contains(p));
        let numbers: Option<Vec<f64>> = self.list(|_| false)?.iter().map(parse).collect();
        let numbers = numbers.filter(|numbers| numbers.len() == count);
        numbers.ok_or_else(|| self.error(format!("expected {count} numbers between 0 and 1, and then `;`")))
    }

    /// Items between commas, which may hold spaces; or, if those do not fit, items between spaces.
    fn list(&mut self, fits: impl Fn(&[String]) -> bool) -> Result<Vec<String>, GraphFileError> {
        let mut groups = vec![self.words()?];
        while self.take(",") {
            groups.push(self.words()?);
        }
        let joined =
            groups.iter().filter(|words| !words.is_empty()).map(|words| words.join(" ")).collect_vec();
        Ok(if fits(&joined) { joined } else { groups.into_iter().flatten().collect() })
    }

    /// The first word of the next statement that is not a `property`.
    fn statement(&mut self) -> Result<Option<String>, GraphFileError> {
        loop {
            while self.take(";") {}
            match self.word()? {
                Some(word) if word == "property" => self.skip_past(";")?,
                other => return Ok(other),
            }
        }
    }

    fn skip_block(&mut self) -> Result<(), GraphFileError> {
        self.skip_past("{")?;
        self.skip_past("}")?;
        self.take(";");
        Ok(())
    }

    fn skip_past(&mut self, end: &str) -> Result<(), GraphFileError> {
        while !self.take(end) {
            if self.word()?.is_none() && !(0..PUNCTUATION.len()).any(|at| self.take(&PUNCTUATION[at..=at])) {
                return Err(self.expected(&format!("`{end}`")));
            }
        }
        Ok(())
    }

    fn words(&mut self) -> Result<Vec<String>, GraphFileError> {
        std::iter::from_fn(|| self.word().transpose()).collect()
    }

    fn word(&mut self) -> Result<Option<String>, GraphFileError> {
        self.skip();
        if let Some(quoted) = self.rest.strip_prefix('"') {
            let (word, rest) =
                quoted.split_once('"').ok_or_else(|| self.error("a quotation mark is never closed"))?;
            self.rest = rest;
            return Ok(Some(word.into()));
        }
        Ok(self.run_of(|c| !c.is_whitespace() && !PUNCTUATION.contains(c)))
    }

    fn require(&mut self, mark: &str) -> Result<(), GraphFileError> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn expected(&self, what: &str) -> GraphFileError {
        self.error(match self.found() {
            Some(found) => format!("expected {what}, but found {found:?}"),
            None => format!("expected {what}, but the file ends"),
        })
    }
}
