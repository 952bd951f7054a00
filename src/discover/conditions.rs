//! Experiments and contexts as further variables (Mooij, Magliacane and Claassen 2020).
//!
//! Each target gets a *switch*, which says in which rows it was set, and each context an indicator. Nothing causes
//! these *sources*, and a switch acts on its target alone. The PAG with the sources then has every mark that the
//! experiments decide.

use fixedbitset::FixedBitSet;
use itertools::{Itertools, izip};

use super::error::DiscoverError;
use super::result::Discovery;
use crate::data::{Column, Constraints, Dataset, Values};
use crate::score::Settings;
use crate::tuning;

/// Each context is a variable more, and each regime a table of moments.
const MOST_CONTEXTS: usize = 200;
const MOST_REGIMES: usize = 5_000;
/// With fewer cells of a column, a regime misses its weaker dependences, and cells drawn without them pass for a change.
const FEWEST_CELLS: usize = 100;

/// How the contexts enter the graph.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Each acts on a few variables, which are to be found. What it leaves alone tells directions.
    Few,
    /// Any may act on everything, so they are only held fixed.
    All,
}

/// The sources of a table. Nodes are positions among all the variables, sorted by name.
pub(super) struct Conditions {
    /// The node of each of the table's own variables.
    pub own: Vec<usize>,
    /// Each switch, its target, and the rows in which that was set.
    pub switches: Vec<(usize, usize, usize)>,
    /// Each context's node, label and rows.
    pub contexts: Vec<(usize, String, usize)>,
    /// In their place, the one node of contexts that reach all variables.
    pub strata: Option<usize>,
    /// The pairs (a, b) of which a never varies where b is free, so that no row could show its effect.
    pub blind: Vec<(usize, usize)>,
    /// The regimes with the rows of each, if anything was set.
    pub regimes: Option<(Settings, Vec<Vec<usize>>)>,
}

impl Conditions {
    /// The table with its sources as columns, and what they are. `None` if it has only plain observations.
    pub fn of(table: &Dataset, reach: Reach) -> Result<Option<(Dataset, Self)>, DiscoverError> {
        let indicator = |name: String, holds: &dyn Fn(usize) -> bool| {
            let codes = (0..table.rows()).map(|row| u16::from(holds(row))).collect_vec();
            let rows = codes.iter().filter(|&&code| code == 1).count();
            (
                Column { name, values: Values::Discrete { levels: vec!["no".into(), "yes".into()], codes } },
                rows,
            )
        };
        let labels = contexts(table);
        if labels.len() > MOST_CONTEXTS {
            return Err(DiscoverError::ManyConditions(MOST_CONTEXTS, MOST_REGIMES));
        }
        let name = |at: usize| &table.columns()[at].name;
        let all_set = (0..table.rows()).map(|row| table.targets_in(row)).dedup().flatten().copied();
        let targets = all_set.unique().sorted_by_key(|&at| name(at)).collect_vec();
        if targets.is_empty() && labels.is_empty() {
            return Ok(None);
        }
        let switch =
            |at: &usize| indicator(format!("do({})", name(*at)), &|row| table.targets_in(row).contains(at));
        let context = |(column, label): (&Column, &String)| {
            indicator(format!("{} = {label}", column.name), &|row| column.cell(row) == *label)
        };
        let switches = targets.iter().map(switch).collect_vec();
        let found = table.contexts().filter(|_| reach == Reach::Few);
        let indicators = found.into_iter().cartesian_product(&labels).map(context).collect_vec();
        let strata = table.contexts().filter(|_| reach == Reach::All).map(with_blanks_as_a_level);
        let sources = switches.iter().chain(&indicators).map(|(column, _)| column).chain(&strata);
        let whole = table.with_columns(sources.clone().cloned())?;
        let names = whole.names().sorted().collect_vec();
        let node = |name: &String| names.partition_point(|other| *other < name.as_str());
        let (mut settings, rows) = regimes_of(table, |at| node(name(at)), names.len())?;
        settings.sources.extend(sources.map(|column| node(&column.name)));
        settings.switches.extend(switches.iter().map(|(column, _)| node(&column.name)));
        let is_blind = |&(&a, b): &(&usize, &usize)| {
            let free = (0..table.rows()).filter(|&row| !table.targets_in(row).contains(b));
            a != *b
                && free.map(|row| table.columns()[a].cell(row)).filter(|cell| !cell.is_empty()).all_equal()
        };
        let blind = targets.iter().cartesian_product(&targets).filter(is_blind);
        let conditions = Self {
            blind: blind.map(|(&a, &b)| (node(name(a)), node(name(b)))).collect(),
            own: table.columns().iter().map(|column| node(&column.name)).sorted().collect(),
            switches: izip!(&switches, &targets)
                .map(|((own, rows), &at)| (node(&own.name), node(name(at)), *rows))
                .collect(),
            contexts: izip!(&indicators, labels)
                .map(|((own, rows), label)| (node(&own.name), label, *rows))
                .collect(),
            strata: strata.map(|column| node(&column.name)),
            regimes: (!targets.is_empty()).then_some((settings, rows)),
        };
        Ok(Some((whole, conditions)))
    }

    pub fn sources(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.switches
            .iter()
            .map(|switch| switch.0)
            .chain(self.contexts.iter().map(|context| context.0))
            .chain(self.strata)
    }

    /// The user's knowledge of the table's own variables, and what is known of the sources.
    pub fn constraints(&self, own: &Constraints) -> Constraints {
        let mut known = own.among(&self.own, self.own.len() + self.sources().count());
        for source in self.sources() {
            (0..known.observed).filter(|&v| v != source).for_each(|v| known.deny_ancestry(v, source));
            known.unconfounded.grow_and_insert(source);
        }
        for &(switch, target, _) in &self.switches {
            (0..known.observed)
                .filter(|v| ![switch, target].contains(v))
                .for_each(|v| known.non_parents[v].insert(switch));
        }
        let switched = self.switches.iter().map(|&(switch, target, _)| (switch, target));
        let arrows = switched.chain(self.strata.into_iter().cartesian_product(self.own.iter().copied()));
        for pairs in [&mut known.required_ancestry, &mut known.required_arrows, &mut known.witness] {
            pairs.extend(arrows.clone());
        }
        known
    }
}

/// The table's regimes with the rows of each, and as yet no sources. `node` places each column among so many variables.
pub(super) fn regimes_of(
    table: &Dataset,
    node: impl Fn(usize) -> usize,
    variables: usize,
) -> Result<(Settings, Vec<Vec<usize>>), DiscoverError> {
    let regimes = (0..table.rows()).into_group_map_by(|&row| table.targets_in(row));
    if regimes.len() > MOST_REGIMES {
        return Err(DiscoverError::ManyConditions(MOST_CONTEXTS, MOST_REGIMES));
    }
    let none = FixedBitSet::with_capacity(variables);
    let placed = regimes.into_iter().map(|(columns, rows)| {
        let mut targets = none.clone();
        targets.extend(columns.iter().map(|&at| node(at)));
        (targets, rows)
    });
    let (targets, rows) = placed.sorted_by_key(|(targets, _)| targets.ones().collect_vec()).unzip();
    Ok((Settings { targets, sources: none.clone(), switches: none, has_weak_causes: false }, rows))
}

/// The table without the incomplete rows of regimes that say too little to fill their own gaps, if it has any such.
pub(super) fn without_unfillable_rows(table: &Dataset) -> Option<Dataset> {
    let regimes = table.regimes().filter(|all| all.targets.iter().any(|targets| !targets.is_empty()))?;
    let values = || table.columns().iter().map(|column| &column.values);
    let usable = |mut rows: Vec<usize>| {
        let fewest = values().map(|own| rows.iter().filter(|&&row| !own.is_missing(row)).count()).min();
        if fewest < Some(FEWEST_CELLS) {
            rows.retain(|&row| !values().any(|own| own.is_missing(row)));
        }
        rows
    };
    let by_regime = (0..table.rows()).into_group_map_by(|&row| regimes.of_row[row]);
    let kept = by_regime.into_values().flat_map(usable).sorted_unstable().collect_vec();
    (kept.len() < table.rows()).then(|| table.clone().retaining(&kept))
}

/// Whether the contexts act on so many variables that those which they seem to spare may be spared by chance.
pub(super) fn reach_most(result: &Discovery) -> bool {
    let actions: f64 =
        result.contexts.iter().flat_map(|context| &context.acts_on).map(|action| action.p).sum();
    let broad = tuning::BROAD_ACTIONS.max(tuning::BROAD_SHARE * result.variables.len() as f64);
    actions > broad * result.contexts.len() as f64
}

fn with_blanks_as_a_level(column: &Column) -> Column {
    let cells = || (0..column.values.len()).map(|row| column.cell(row));
    let levels = cells().unique().sorted().map(String::from).collect_vec();
    let codes = cells().map(|cell| levels.partition_point(|level| **level < *cell) as u16).collect();
    Column { name: column.name.clone(), values: Values::Discrete { levels, codes } }
}

/// The labels that get an indicator. None need be the baseline: a variable's usual state is that of the contexts that
/// do not act on it. Of two contexts that fill the table, though, one says it all, and that is the rarer.
fn contexts(table: &Dataset) -> Vec<String> {
    let Some(column) = table.contexts() else { return Vec::new() };
    let counts = (0..table.rows()).map(|row| column.cell(row)).counts();
    let mut labels = counts.keys().filter(|label| !label.is_empty()).sorted().collect_vec();
    if counts.len() == labels.len() && labels.len() <= 2 {
        let commonest = labels.iter().rev().max_by_key(|label| counts[**label]).copied();
        labels.retain(|label| Some(*label) != commonest);
    }
    labels.into_iter().map(|label| label.to_string()).collect()
}
