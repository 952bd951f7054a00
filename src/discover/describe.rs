//! The fitted model by name, and a summary of each edge's relation that holds no one's row.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::model::{ColumnModel, ColumnScale, Relation};
use crate::data::Values;
use crate::graph::{Mark, MixedGraph};
use crate::score::{Design, Fitted, Scale};
use crate::stats::lanes;

const MOST_GROUPS: usize = 12;
const FEWEST_IN_GROUP: usize = 10;
/// A smaller table gets fewer groups, so that their means are steady.
const USUAL_GROUP: usize = 30;

/// `designed` are the variables that the design is of.
pub(super) fn models(
    names: &[String],
    designed: &[usize],
    design: &Design,
    fitted: &[Fitted],
) -> Vec<ColumnModel> {
    let (name, unfitted) = (|&v: &usize| names[designed[v]].clone(), Fitted::default());
    let model = |(v, scale): (usize, &Scale)| {
        let own = fitted.get(v).unwrap_or(&unfitted);
        let Fitted { parents, terms, is_function, is_computed, .. } = own;
        let scale = match scale {
            _ if design.has_continuum(v) => ColumnScale::Continuum,
            Scale::Ranks => ColumnScale::Ranks,
            Scale::Numbers { shift: None, .. } => ColumnScale::Recorded,
            Scale::Numbers { .. } => ColumnScale::Logarithm,
            Scale::Grades(_) => ColumnScale::Grades,
            Scale::Categories => ColumnScale::Categories,
        };
        ColumnModel {
            name: name(&v),
            scale,
            curves: terms.iter().filter_map(|term| term.iter().map(name).exactly_one().ok()).collect(),
            interactions: terms.iter().filter_map(|term| term.iter().map(name).collect_array()).collect(),
            spread_by: own.spreads().map(name).collect(),
            computed_from: parents.iter().filter(|_| *is_computed).map(name).collect(),
            function_of: parents.iter().filter(|_| *is_function && !is_computed).map(name).collect(),
        }
    };
    design.scales.iter().enumerate().map(model).collect()
}

/// An arrowhead faces the variable that is averaged. Where that does not decide, the clearer view is taken.
pub(super) fn relations(
    names: &[String],
    designed: &[usize],
    sample: &[Values],
    graph: &MixedGraph,
) -> Vec<Relation> {
    let grouped: Vec<_> = sample.par_iter().map(groups).collect();
    let of_edge = |(a, b, at_a, at_b): (usize, usize, Mark, Mark)| {
        let (a, b) = (designed.binary_search(&a).ok()?, designed.binary_search(&b).ok()?);
        let ways =
            [(a, b, at_a), (b, a, at_b)].into_iter().filter(|way| way.2 != Mark::Arrow || at_a == at_b);
        let views = ways.filter_map(|(x, y, _)| {
            view([x, y].map(|v| &names[designed[v]]), [&sample[x], &sample[y]], &grouped[x])
        });
        views.max_by(|p, q| p.0.total_cmp(&q.0)).map(|best| best.1)
    };
    graph.edges().collect_vec().into_par_iter().filter_map(of_edge).collect()
}

/// The rows of the commonest levels, or of equal ranges of ranks. Tied numbers stay together.
fn groups(column: &Values) -> Vec<Vec<usize>> {
    match column {
        Values::Discrete { levels, codes } => {
            let rows = (0..codes.len()).filter(|&row| usize::from(codes[row]) < levels.len());
            let all = rows.into_group_map_by(|&row| codes[row]).into_iter();
            let commonest = all.k_largest_by_key(MOST_GROUPS, |(code, rows)| (rows.len(), *code));
            commonest.sorted().map(|group| group.1).collect()
        }
        Values::Continuous(numbers) => {
            let mut rows = (0..numbers.len()).filter(|&row| !numbers[row].is_nan()).collect_vec();
            radsort::sort_by_key(&mut rows, |&row| numbers[row]);
            let (count, mut below) = ((rows.len() / USUAL_GROUP).clamp(2, MOST_GROUPS), 0);
            let mut groups = vec![Vec::new(); count];
            for tied in rows.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
                groups[(below + tied.len() / 2) * count / rows.len()].extend(tied);
                below += tied.len();
            }
            groups
        }
    }
}

/// The relation, and the share of y's variance that its groups explain.
fn view(
    [x_name, y_name]: [&String; 2],
    [x, y]: [&Values; 2],
    groups: &[Vec<usize>],
) -> Option<(f64, Relation)> {
    let observed = |rows: &Vec<usize>| rows.iter().copied().filter(|&row| !y.is_missing(row)).collect_vec();
    let groups = groups.iter().map(observed).filter(|rows| rows.len() >= FEWEST_IN_GROUP).collect_vec();
    let summarise = |numbers: &[f64]| groups.iter().map(|rows| moments(rows, numbers)).collect_vec();
    let sizes = groups.iter().map(|rows| rows.len() as f64).collect_vec();
    let explained = |each: &[(f64, f64)]| {
        let sum = |of: &dyn Fn(&(f64, f64)) -> f64| {
            izip!(each, &sizes).map(|(own, size)| size * of(own)).sum::<f64>()
        };
        let mean = sum(&|own| own.0) / sizes.iter().sum::<f64>();
        let between = sum(&|own| (own.0 - mean).powi(2));
        if between > 0.0 { between / (between + sum(&|own| own.1 * own.1)) } else { 0.0 }
    };
    let (level, each) = match y {
        Values::Continuous(numbers) => (None, summarise(numbers)),
        Values::Discrete { levels, codes } => {
            let share = |code: usize| {
                let of_group = |rows: &Vec<usize>| {
                    let p = rows.iter().filter(|&&row| usize::from(codes[row]) == code).count() as f64
                        / rows.len() as f64;
                    (p, (p * (1.0 - p)).sqrt())
                };
                (Some(levels[code].clone()), groups.iter().map(of_group).collect_vec())
            };
            let shown = usize::from(levels.len() == 2)..levels.len().min(MOST_GROUPS);
            shown.map(share).max_by(|p, q| explained(&p.1).total_cmp(&explained(&q.1)))?
        }
    };
    let (labels, places) = match x {
        Values::Continuous(numbers) => (Vec::new(), summarise(numbers).iter().map(|own| own.0).collect_vec()),
        Values::Discrete { levels, codes } => izip!(&groups, 0..)
            .map(|(rows, at)| (levels[usize::from(codes[rows[0]])].clone(), f64::from(at)))
            .unzip(),
    };
    let (means, spreads): (Vec<f64>, Vec<f64>) = each.iter().copied().unzip();
    let groups =
        izip!(shortened(&places)?, shortened(&means)?, shortened(&spreads)?).map(Into::into).collect_vec();
    let relation = Relation { x: x_name.clone(), y: y_name.clone(), level, labels, groups };
    (relation.groups.len() > 1).then(|| (explained(&each), relation))
}

/// The mean and the standard deviation.
fn moments(rows: &[usize], numbers: &[f64]) -> (f64, f64) {
    let mean = lanes::sum(rows, |row| numbers[row]) / rows.len() as f64;
    (mean, (lanes::sum(rows, |row| (numbers[row] - mean).powi(2)) / rows.len() as f64).sqrt())
}

/// The numbers, to a thousandth of their range. `None` if any overflowed.
fn shortened(numbers: &[f64]) -> Option<Vec<f64>> {
    let (least, most) = numbers.iter().copied().minmax().into_option()?;
    let shorten = |x: &f64| {
        let digits = ((x.abs() / (most - least)).log10() + 3.0).clamp(0.0, 15.0) as usize;
        format!("{x:.digits$e}").parse().ok().filter(|x: &f64| x.is_finite())
    };
    numbers.iter().map(shorten).collect()
}
