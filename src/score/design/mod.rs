//! What a table's columns call for: a scale for each, and the curves and products that families may use.
//!
//! It is all decided once, on a sample of the rows. What the rest of the rows add is then a sum of products.

mod choose_scales;
mod continua;
mod formulas;
mod grades;
mod jumps;
mod neighbours;
mod products;
mod sample;
mod scale;
mod screen;
mod spreads;
mod term;
mod unmet;

use fixedbitset::FixedBitSet;
use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use sample::RowSample;
pub(crate) use scale::{Scale, encode};
pub(crate) use term::Term;

use super::encoded::Encoded;
use super::scatter::Scatter;
use crate::data::{Values, Variable};
use crate::progress::{Stage, Watch};
use crate::stats::polychoric::Hermite;
use crate::tuning;
use neighbours::Neighbours;
use screen::{Hit, Screen};

const MOST_CANDIDATES: usize = 24;
/// The rows whose terms are held at once, times their coordinates.
const BLOCK_CELLS: usize = 1 << 24;

/// What the steps of a series that wanders are even in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Walk {
    Amounts,
    Ratios,
}

/// What is known of the columns beforehand.
#[derive(Default)]
pub(crate) struct Roles {
    /// Those that only explain others, as the past of a series does.
    pub given: FixedBitSet,
    /// The series that wander, and how. Their ranks would mostly tell the time, and so would any scale that makes
    /// two of them predict each other.
    pub wandering: FxHashMap<usize, Walk>,
    /// Whether the levels of groups, or trends, will be taken out of every coordinate. Only sums of effects allow that.
    pub is_adjusted: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Design {
    pub scales: Vec<Scale>,
    /// Whether the table is scored by its counts.
    pub is_counted: bool,
    /// Each column that is cut from a hidden continuum, as a function of that.
    pub(super) continua: Vec<Option<Hermite>>,
    pub terms: Vec<Term>,
    /// The likeliest parents of each column.
    pub candidates: Vec<Vec<usize>>,
    /// For each column, the pairs whose product helps to predict it.
    pub(super) factors: Vec<Vec<[usize; 2]>>,
    /// For each column, those on which its spread may depend.
    pub(super) spreads: Vec<Vec<usize>>,
    /// For each column, the sorted others from which it was computed, if it was.
    pub(super) formulas: Vec<Vec<usize>>,
    /// Whether some column is nearly a linear function of its neighbours.
    pub(super) has_functions: bool,
    /// The sampled rows, as recorded.
    pub values: Vec<Values>,
    /// The same on their scales.
    pub(super) sample: Vec<Encoded<'static>>,
    /// If the table is adjusted: each coordinate of the columns and the terms in some rows, as that leaves it.
    pub adjusted: Vec<Encoded<'static>>,
}

impl Design {
    /// A run that is stopped leaves the columns that it did not reach on their ranks, without terms. A table of
    /// categories is counted, unless it is mostly grades or its effects `add_up`, given each column's candidate parents.
    pub fn choose(
        sample: &RowSample,
        variables: &[Variable],
        roles: &Roles,
        watch: &Watch,
        add_up: impl FnOnce(&[Encoded], &[Vec<usize>]) -> bool,
    ) -> Self {
        let steps = watch.begin(Stage::Design, variables.len());
        let values = izip!(sample.columns(), variables)
            .map(|(cells, own)| own.column(cells.into_iter()).values)
            .collect_vec();
        let of_numbers = |v: usize| match &values[v] {
            Values::Continuous(numbers) => Scale::of_numbers(numbers, sample.extremes[v], sample.population),
            Values::Discrete { .. } => Vec::new(),
        };
        let of_walk = |v: usize| {
            let walk = roles.wandering.get(&v)?;
            of_numbers(v).into_iter().max_by_key(|scale| scale.is_logarithmic() == (*walk == Walk::Ratios))
        };
        let first = (0..values.len()).map(|v| of_walk(v).unwrap_or(Scale::Ranks)).collect_vec();
        let ranked = encode(&values.iter().collect_vec(), &first);
        let Neighbours { associated, chosen } = Neighbours::of(&ranked, &steps);

        let mut grades = grades::find_grades(&ranked, &chosen);
        let related = chosen.iter().filter(|around| !around.is_empty()).count();
        let are_categories = !variables.iter().any(Variable::is_continuous);
        if are_categories
            && !roles.is_adjusted
            && grades.iter().flatten().count() as f64 <= tuning::GRADED_SHARE * related as f64
            && !add_up(&ranked, &candidates(&chosen, &associated, &ranked))
        {
            return Self { values, ..Self::counted(variables.len()) };
        }
        let options = |(v, values): (usize, &Values)| match (values, grades[v].take()) {
            _ if first[v] != Scale::Ranks => vec![first[v].clone()],
            (Values::Continuous(_), _) => [Scale::Ranks].into_iter().chain(of_numbers(v)).collect(),
            (_, scores) => vec![scores.map_or(Scale::Categories, Scale::Grades)],
        };
        let options = values.iter().enumerate().map(options).collect_vec();
        let on_each = |v: usize| {
            let ranks = |_: &[f64]| (0..ranked[v].rows()).map(|row| ranked[v].cell(row) as i16).collect();
            options[v].iter().map(|scale| scale.apply(&values[v], ranks).into_owned()).collect_vec()
        };
        let scaled: Vec<_> = (0..values.len()).into_par_iter().map(on_each).collect();
        let choice = choose_scales::choose_scales(&scaled, &chosen);
        let scales = izip!(options, &choice).map(|(mut own, &at)| own.swap_remove(at)).collect();
        let columns = izip!(scaled, choice).map(|(mut own, at)| own.swap_remove(at)).collect_vec();

        if roles.given.count_ones(..) == columns.len() {
            return Self { scales, values, ..Self::default() };
        }
        let continua = match roles.is_adjusted {
            true => vec![None; columns.len()],
            false => continua::find_continua(&columns, &chosen, &associated),
        };
        let screen = Screen::new(&columns, &chosen, &roles.given, |v| continua[v].is_none());
        let mut hits = screen.curves(most_degree(sample.population), &steps);
        let rough = screen.jumps_and_waves(&hits, most_degree(sample.population), &steps);
        let products = screen.products(&with_hits(&chosen, &hits), &hits, &steps);
        // Groups differ in their spreads as they do in their levels.
        let uneven = if roles.is_adjusted { Vec::new() } else { screen.spreads(&steps) };
        let mut spreads = vec![Vec::new(); columns.len()];
        uneven.iter().for_each(|hit| spreads[hit.response].extend(hit.term.variables()));
        hits.extend(itertools::chain!(rough, products, uneven));
        let mut terms = screen::distinct_terms(&hits, &columns);
        terms.retain(|term| term.width(&columns) > 0);
        if sample.population > columns[0].rows() as u64 {
            // All the rows will show finer bends than the sample does.
            for term in &mut terms {
                if let Term::Curve(_, degree) = term {
                    *degree = most_degree(sample.population);
                }
            }
        }
        let mut factors = vec![Vec::new(); columns.len()];
        hits.iter().for_each(|hit| factors[hit.response].extend(hit.term.variables().collect_array::<2>()));
        let near = with_hits(&chosen, &hits);
        let (mut formulas, mut candidates) =
            (formulas::find_formulas(&values, &near), candidates(&near, &associated, &columns));
        roles.given.ones().for_each(|v| (formulas[v], candidates[v]) = Default::default());
        izip!(&mut candidates, &formulas)
            .filter(|own| !own.1.is_empty())
            .for_each(|(own, arguments)| own.clone_from(arguments));
        Self {
            scales,
            is_counted: false,
            continua,
            terms,
            candidates,
            factors,
            spreads,
            formulas,
            // A series that wanders is nearly a function of its last step.
            has_functions: screen.has_functions && roles.given.is_clear(),
            adjusted: Vec::new(),
            values,
            sample: columns,
        }
    }

    /// That of so many columns of categories, scored by their counts.
    pub fn counted(columns: usize) -> Self {
        Self { scales: vec![Scale::Categories; columns], is_counted: true, ..Self::default() }
    }

    pub fn has_continuum(&self, v: usize) -> bool {
        self.continua.get(v).is_some_and(Option::is_some)
    }

    /// Whether `scatter` has rows, and the coordinates of [`Self::scatter`].
    pub fn fits(&self, scatter: &Scatter) -> bool {
        let terms = self.terms.iter().flat_map(|term| vec![1; term.width(&self.sample)]);
        scatter.rows() > 0
            && self.sample.iter().map(Encoded::width).chain(terms).eq(scatter.widths().iter().copied())
    }

    /// The sums of products of complete, scaled columns and then of each coordinate of the terms.
    pub fn scatter(&self, columns: &[Encoded]) -> Scatter {
        let (rows, width) =
            (columns[0].rows(), self.terms.iter().map(|term| term.width(columns)).sum::<usize>());
        if width == 0 {
            return Scatter::of(columns);
        }
        let step = BLOCK_CELLS.div_ceil(width + columns.len());
        let block = |first: usize| {
            let block = first..rows.min(first + step);
            let own = block.clone().collect_vec();
            let terms = self.terms.par_iter().flat_map_iter(|term| term.columns(columns, block.clone()));
            Scatter::of(
                &columns.par_iter().map(|column| column.select(&own)).chain(terms).collect::<Vec<_>>(),
            )
        };
        (step..rows).step_by(step).fold(block(0), |sum, first| sum.merge(&block(first)))
    }
}

/// The coordinates that a curve may have: 5 at 200 rows, 7 at 2,000 and 10 from 50,000.
fn most_degree(rows: u64) -> usize {
    ((0.8 * (rows as f64).ln() + 1.0).round() as usize).clamp(2, 10)
}

/// Each column's neighbours, and then the columns whose terms help it most.
fn with_hits(neighbours: &[Vec<usize>], hits: &[Hit]) -> Vec<Vec<usize>> {
    let mut near = neighbours.to_vec();
    for hit in hits.iter().sorted_by(|a, b| b.gain.total_cmp(&a.gain)) {
        near[hit.response].extend(hit.term.variables());
    }
    near.into_iter().map(|around| around.into_iter().unique().take(MOST_CANDIDATES / 2).collect()).collect()
}

/// The columns near each, those that it is near to, and those associated with it, if they are ever seen together.
fn candidates(near: &[Vec<usize>], associated: &[Vec<usize>], columns: &[Encoded]) -> Vec<Vec<usize>> {
    let mut all = near.to_vec();
    near.iter().enumerate().for_each(|(v, around)| around.iter().for_each(|&u| all[u].push(v)));
    let of = |(v, around): (usize, Vec<usize>)| {
        let others = around.into_iter().chain(associated[v].iter().copied()).unique();
        others.filter(|&u| columns[v].meets(&columns[u])).take(MOST_CANDIDATES).collect()
    };
    all.into_iter().enumerate().map(of).collect()
}
