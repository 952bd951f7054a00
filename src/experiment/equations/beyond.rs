//! How a fitted curve goes on beyond its rows.

use itertools::{Itertools, izip};

use super::frame::Frame;
use super::term::{Factor, Term, sum};
use crate::stats::least_squares::LeastSquares;

/// Terms that act only beyond the rows. A curve that steepens towards its end seldom goes on so, and few rows decide its
/// last slope. So it heads back to meet the straight fit one range further on, but keeps at least half that slope. The
/// interval keeps the whole slope within reach.
pub(super) fn damping(frame: &Frame, straight: &LeastSquares, mean: &[Term]) -> Vec<Term> {
    let lines = frame.lines();
    let (mut terms, errors) = (Vec::new(), mean.iter().map(|term| term.error.len()).max().unwrap_or(0));
    for (line, slope) in izip!(&lines, straight.coefficients(&frame.outcome)) {
        let is_bend =
            |factor: &Factor| matches!(factor, Factor::Bend { variable, .. } if variable == line.variable());
        let is_curved = mean.iter().any(|term| term.weight != 0.0 && term.of.iter().any(is_bend));
        let (&Factor::Line { minus: centre, .. }, true) = (line, is_curved) else { continue };
        let (columns, variable) = (frame.columns(), || line.variable().clone());
        let Some((least, most)) = columns(line.variable()).1.iter().copied().minmax().into_option() else {
            continue;
        };
        let mean_at = |x: f64| {
            let fixed = vec![x; frame.rows()];
            let with_fixed = |name: &str| {
                (columns(name).0, if name == line.variable() { &fixed } else { columns(name).1 })
            };
            sum(mean, frame.rows(), &with_fixed).into_iter().sum::<f64>() / frame.rows() as f64
        };
        for (end, step) in [(least, least - most), (most, most - least)] {
            // Just past the end, since a pile there has its own level.
            let start = mean_at(end + 1e-9 * step);
            let last = (mean_at(end + step) - start) / step;
            let level = frame.outcome.mean() + slope * (end + step - centre);
            let change = ((level - start) / step).max(last.min(last / 2.0)).min(last.max(last / 2.0)) - last;
            let term = |sign: f64, factor| Term {
                weight: sign * change,
                of: vec![factor],
                error: [vec![0.0; errors], vec![sign * change / 2.0]].concat(),
            };
            let hinge = Factor::Bend { variable: variable(), bend: [end; 2] };
            match (change.is_normal(), step > 0.0) {
                (true, true) => terms.push(term(1.0, hinge)),
                (true, false) => terms.extend([
                    term(1.0, Factor::Line { variable: variable(), minus: end }),
                    term(-1.0, hinge),
                ]),
                _ => {}
            }
        }
    }
    terms
}
