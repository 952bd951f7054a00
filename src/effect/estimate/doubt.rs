//! Widening an interval by the doubt about the graph.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, Normal};

use super::Estimates;
use crate::effect::answer::Contrast;
use crate::effect::identify::{Rival, Route};

pub(super) type Rivalry<'a> = (&'a Rival, Estimates);

/// Stretches the interval over the central 95% of a mixture: each rival with its share, and the estimate and its
/// variants with equal parts of the rest. The samples cannot weigh the variants: their prior all but excludes weak edges.
pub(super) fn widen(contrast: &mut Contrast, variants: &[Estimates], rivals: &[Rivalry]) {
    let zero = Contrast::default();
    // An estimate from far fewer rows is about other people, and says nothing against this one.
    let kept =
        |own: &Contrast| own.overlap.as_ref().map_or(1.0, |part| part.rows as f64 / part.out_of as f64);
    let is_same = |other: &&Contrast| {
        (&other.change, &other.level) == (&contrast.change, &contrast.level)
            && kept(other) > 0.9 * kept(contrast)
    };
    let rivals = rivals.iter().filter_map(|(rival, found)| {
        let other =
            if rival.route == Route::Zero { Some(&zero) } else { found.contrasts.iter().find(is_same) };
        Some((rival.share?, other?))
    });
    let mut mixture = Vec::from_iter(rivals);
    let rest = 1.0 - mixture.iter().map(|part| part.0).sum::<f64>();
    let own = variants
        .iter()
        .filter_map(|found| found.contrasts.iter().find(is_same))
        .chain([&*contrast])
        .collect_vec();
    mixture.extend(own.iter().map(|&other| (rest / own.len() as f64, other)));
    if mixture.len() == 1 {
        return;
    }
    let interval = [0, 1].map(|end| end_of(&mixture, contrast, end));
    contrast.given_graph = Some(std::mem::replace(&mut contrast.interval, interval));
}

/// The point with 2.5% of the mixture beyond it, or else this end of the estimate's own interval.
fn end_of(mixture: &[(f64, &Contrast)], own: &Contrast, end: usize) -> f64 {
    let (normal, outwards) = (Normal::standard(), [-1.0, 1.0][end]);
    let critical = normal.inverse_cdf(0.975);
    let beyond = |point: f64| {
        let tail = |part: &Contrast| {
            let (gap, margin) =
                (outwards * (point - part.estimate), (part.interval[end] - part.estimate).abs());
            if margin > 0.0 { normal.sf(critical * gap / margin) } else { f64::from(gap < 0.0) }
        };
        mixture.iter().map(|(weight, part)| weight * tail(part)).sum::<f64>()
    };
    let furthest = mixture.iter().map(|part| outwards * part.1.interval[end]).fold(f64::MIN, f64::max);
    let (mut inner, mut outer) = (own.interval[end], outwards * furthest);
    if beyond(inner) <= 0.025 {
        return inner;
    }
    for _ in 0..60 {
        let middle = inner.midpoint(outer);
        *(if beyond(middle) > 0.025 { &mut inner } else { &mut outer }) = middle;
    }
    // The bisection only nears a point mass, which is always at zero.
    if outer.abs() < 1e-12 * own.interval[end].abs() { 0.0 } else { outer }
}
