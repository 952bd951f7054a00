//! The scores of a table from which the levels of groups, and trends and seasons, are taken out.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::lags::Wandering;
use crate::data::{Column, Constraints, Data, Panel, Values};
use crate::discover::options::Options;
use crate::discover::posterior::{Work, best_dag};
use crate::discover::prepare::Prepared;
use crate::discover::{design, missing};
use crate::graph::{CausalGraph, Window};
use crate::progress::{Stage, Watch};
use crate::score::{
    self, Design, Encoded, Gaussian, Levels, Roles, RowSample, Scale, Scatter, Scores, spans,
};
use crate::series::{Blocks, Nuisance};

/// The parts that are left out in turn, to see how much the weights of short series err.
pub const BLOCKS: usize = 12;
/// The rows on which families are checked.
const CHECKED_ROWS: usize = 1 << 14;

pub struct Adjusted<'a> {
    /// Sorted by name.
    columns: Vec<&'a Column>,
    panel: &'a Panel,
    nuisance: &'a Nuisance,
    window: &'a Window,
    /// The variables that are constant in each group.
    constants: &'a [usize],
    wandering: &'a Wandering,
    /// Each variable's place, if those come last.
    places: Vec<usize>,
}

impl<'a> Adjusted<'a> {
    pub fn new(
        data: &'a Data,
        panel: &'a Panel,
        nuisance: &'a Nuisance,
        window: &'a Window,
        constants: &'a [usize],
        wandering: &'a Wandering,
    ) -> Self {
        let columns =
            if let Data::Table(table) = data { table.columns().iter().collect_vec() } else { Vec::new() };
        let order = (0..columns.len()).sorted_by_key(|v| constants.contains(v)).collect_vec();
        let places = (0..columns.len()).sorted_by_key(|&at| order[at]).collect();
        Self { columns, panel, nuisance, window, constants, wandering, places }
    }

    fn is_biased(&self) -> bool {
        self.window.lags > 0 && Blocks::are_biased(self.panel, self.nuisance)
    }

    /// Whether no curves are fitted. Neither the draws of missing cells nor the correction for short series has any.
    pub fn is_straight(&self) -> bool {
        !self.nuisance.is_empty()
            && (self.is_biased() || self.varying().iter().any(|column| column.missing() > 0))
    }

    fn varying(&self) -> Vec<&'a Column> {
        (0..self.columns.len()).filter(|v| !self.constants.contains(v)).map(|v| self.columns[v]).collect()
    }

    pub fn prepare(&'a self, options: &Options, known: Option<&Constraints>, watch: &Watch) -> Prepared<'a> {
        let varying = self.varying();
        if varying.is_empty() {
            let firsts = self.constants.iter().map(|&v| self.by_group(self.columns[v])).collect_vec();
            let completions = missing::in_place(ranked_lines(&firsts), options.seed, watch);
            let widths = firsts.iter().map(width).collect_vec();
            let score = |own: Vec<Encoded>| {
                Scores::of_sets(Arc::new(Scatter::of(&own).spanning(widths.clone()).gaussian()))
            };
            return Prepared::from_tables(completions.into_iter().map(score).collect());
        }
        let values = varying.iter().map(|column| &column.values).collect_vec();
        let variables = varying.iter().map(|column| column.variable()).collect_vec();
        let given = (0..varying.len()).filter(|&v| self.is_straight() || self.window.lag(v) > 0).collect();
        let roles = Roles {
            given,
            wandering: self.wandering.among(&variables),
            is_adjusted: !self.nuisance.is_empty(),
        };
        let mut design = design::choose(&RowSample::of(&values), &variables, &[], &roles, watch);
        if self.is_biased() {
            design.scales =
                (0..varying.len()).map(|v| design.scales[self.window.current(v, v).0].clone()).collect();
        }
        let known = known.filter(|_| self.constants.is_empty());
        let mut prepared = if self.nuisance.is_empty() {
            Prepared::by_design(&varying, design, None, options, known, watch)
        } else {
            self.within(&values, design, options.seed, known, watch)
        };
        if self.window.lags > 0 {
            prepared.tables =
                prepared.tables.into_iter().map(|scores| scores.of_present(self.window)).collect();
        }
        let prepared = if self.constants.is_empty() {
            prepared
        } else {
            self.with_constants(prepared, &values, options.seed, watch)
        };
        prepared.of_columns(&self.columns.iter().map(|column| &column.values).collect_vec())
    }

    fn without_nuisance(&self, column: &Encoded) -> Vec<Encoded<'static>> {
        let adjust = |mut line: Vec<f64>| {
            self.nuisance.remove(&mut line);
            Encoded::of_line(&line)
        };
        column.lines().map(adjust).collect()
    }

    fn within(
        &self,
        values: &[&Values],
        mut design: Design,
        seed: u64,
        known: Option<&Constraints>,
        watch: &Watch,
    ) -> Prepared<'a> {
        let (encoded, rows) = (score::encode(values, &design.scales), values[0].len());
        let widths = encoded.iter().map(Encoded::width).collect_vec();
        let lines: Vec<_> =
            encoded.par_iter().flat_map_iter(|column| self.without_nuisance(column)).collect();
        if self.is_straight() {
            // The means of the observed cells err a little, and are taken out again once the rest are drawn.
            let score = |lines: Vec<Encoded>| {
                let lines = lines.iter().flat_map(|line| self.without_nuisance(line)).collect_vec();
                Scores::of_sets(Arc::new(self.straight(&lines, &widths)))
            };
            let tables = missing::in_place(lines, seed, watch).into_par_iter().map(score).collect();
            return Prepared::from_tables(tables).with_design(Cow::Owned(design));
        }
        let terms = design.terms.par_iter().flat_map_iter(|term| term.columns(&encoded, 0..rows));
        let terms: Vec<_> = terms.flat_map_iter(|column| self.without_nuisance(&column)).collect();
        let widths = widths.into_iter().chain(terms.iter().map(|_| 1)).collect();
        let (all, checked) = (
            lines.iter().chain(&terms).collect_vec(),
            (0..rows).step_by(rows.div_ceil(CHECKED_ROWS)).collect_vec(),
        );
        design.adjusted = all.iter().map(|column| column.select(&checked)).collect();
        let scatter = Scatter::of(&all).spanning(widths).worth(self.nuisance.rows);
        Prepared::from_scatters(&design, &[scatter], known, seed, watch).with_design(Cow::Owned(design))
    }

    fn straight(&self, lines: &[Encoded], widths: &[usize]) -> Gaussian {
        if !self.is_biased() {
            return Scatter::of(lines).spanning(widths.into()).worth(self.nuisance.rows).gaussian();
        }
        // The correction needs the same coordinates at each lag, in the order of the lags.
        let spans = spans(widths);
        let by_lag = (0..=self.window.depth())
            .flat_map(|lag| self.window.slice(lag))
            .flat_map(|v| spans[v].clone())
            .collect_vec();
        let cells =
            DMatrix::from_fn(lines[0].rows(), lines.len(), |row, at| lines[by_lag[at]].cell(row).into());
        let blocks =
            Blocks::new(&cells, lines.len() / (self.window.depth() + 1), self.panel, self.nuisance, BLOCKS);
        let back = (0..lines.len()).sorted_by_key(|&at| by_lag[at]).collect_vec();
        Gaussian::whitened(
            blocks.whole.corrected().select_rows(&back).select_columns(&back),
            widths,
            blocks.worth() as usize,
        )
    }

    /// A constant's cell in each group.
    fn by_group(&self, column: &Column) -> Values {
        let observed = |rows: Range<usize>| {
            rows.clone().find(|&row| !column.values.is_missing(row)).unwrap_or(rows.start)
        };
        column.select(&self.panel.groups().into_iter().map(observed).collect_vec()).values
    }

    fn with_constants(
        &'a self,
        within: Prepared<'a>,
        values: &[&Values],
        seed: u64,
        watch: &Watch,
    ) -> Prepared<'a> {
        let scales = within.design.as_ref().map_or(&[][..], |design| &design.scales);
        let (groups, encoded) = (self.panel.groups(), score::encode(values, scales));
        let means = |line: Vec<f64>| {
            let mean = |rows: &Range<usize>| {
                let observed = line[rows.clone()].iter().filter(|x| !x.is_nan());
                observed.clone().sum::<f64>() / observed.count() as f64
            };
            Encoded::of_line(&groups.iter().map(mean).collect_vec())
        };
        let constants = self.constants.iter().map(|&v| self.by_group(self.columns[v])).collect_vec();
        let widths = encoded.iter().map(Encoded::width).chain(constants.iter().map(width)).collect_vec();
        let lines =
            encoded.iter().flat_map(Encoded::lines).map(means).chain(ranked_lines(&constants)).collect();
        let means = missing::in_place(lines, seed, watch)
            .iter()
            .map(|own| Scatter::of(own).spanning(widths.clone()))
            .collect_vec();
        let (random, steps) = (&mut Work::Mechanisms.stream(seed, 0), watch.begin(Stage::Search, 0));
        let dag = best_dag(&within.tables[0], |_, _| true, None, random, &steps);
        let dag = dag.unwrap_or_else(|| CausalGraph::dag(values.len(), []).expect("it has no arrows"));
        let mut prepared = within
            .mapped(|at, score| Arc::new(Levels::new(score, &means[at % means.len()], &dag, &self.places)));
        prepared.constants = (groups.len(), self.constants.into());
        prepared
    }
}

fn width(values: &Values) -> usize {
    if let Values::Discrete { levels, .. } = values { levels.len().saturating_sub(1) } else { 1 }
}

/// The groups are too few to choose a scale by.
fn ranked_lines(columns: &[Values]) -> Vec<Encoded<'static>> {
    let encoded = score::encode(&columns.iter().collect_vec(), &vec![Scale::Ranks; columns.len()]);
    encoded.iter().flat_map(Encoded::lines).map(|line| Encoded::of_line(&line)).collect()
}
