//! How much a fitted value tells about its response, without assuming normal noise. All in nats a row.

use itertools::Itertools;

use super::lanes;

/// The bins of the density estimate, and of the fitted values.
const FINE_BINS: usize = 256;
const COARSE_BINS: usize = 16;
/// The kernel's width at one row, in bins. It falls with the fifth root of the rows, as is usual.
const BANDWIDTH: f64 = 0.1 * FINE_BINS as f64;

/// The root mean square, never quite zero.
pub(crate) fn spread(values: &[f32]) -> f32 {
    let squares = lanes::sum(values, |x| f64::from(x * x));
    (squares / values.len() as f64).sqrt().max(1e-6) as f32
}

/// The centred ½ ln(e² + 0.1) of standardised residuals: their log sizes, with those near zero all alike. NaN stays.
pub(crate) fn log_sizes(residuals: &[f32]) -> Vec<f32> {
    let unit = (lanes::observed_mean(residuals, |e| e * e).1 as f32).max(1e-12).recip();
    let sizes = lanes::map(residuals, |e| if e.is_nan() { e } else { lanes::ln(e * e * unit + 0.1) / 2.0 });
    let centre = lanes::observed_mean(&sizes, |size| size).1 as f32;
    lanes::map(&sizes, |size| size - centre)
}

/// A standardised value as a place between 0 and 1, and 1 + (x / 2)². Long tails need no more bins this way.
#[inline(always)]
fn squashed(x: f32) -> (f32, f32) {
    let stretch = 1.0 + x * x / 4.0;
    ((x / 2.0 / stretch.sqrt() + 1.0) * 0.4999, stretch)
}

/// The entropy of values around zero, up to a constant: a binned kernel estimate on the squashed scale.
pub(crate) fn entropy(values: &[f32]) -> f64 {
    let (rows, spread) = (values.len() as f64, spread(values));
    let ln_stretch = lanes::sum(values, |x| f64::from(lanes::ln(squashed(x / spread).1)));
    let mut counts = [0.0f64; FINE_BINS + 1];
    for place in lanes::map(values, |x| squashed(x / spread).0 * FINE_BINS as f32) {
        let bin = place as u8;
        let (bin, beyond) = (usize::from(bin), f64::from(place - f32::from(bin)));
        counts[bin] += 1.0 - beyond;
        counts[bin + 1] += beyond;
    }
    let width = BANDWIDTH * rows.powf(-0.2);
    let kernel = (0..=(3.0 * width) as usize + 1).map(|gap| (-(gap as f64 / width).powi(2) / 2.0).exp());
    let kernel = kernel.collect_vec();
    let total = rows * (2.0 * kernel.iter().sum::<f64>() - 1.0);
    let mut smoothed = counts;
    for (gap, &weight) in kernel.iter().enumerate().take(FINE_BINS).skip(1) {
        lanes::update(&mut smoothed[gap..], &counts, |sum, count| sum + weight * count);
        lanes::update(&mut smoothed, &counts[gap..], |sum, count| sum + weight * count);
    }
    let filled = counts.iter().zip(smoothed).filter(|(count, _)| **count > 0.0);
    let log_likelihood = filled.map(|(count, smoothed)| count * (smoothed / total).ln());
    (1.5 * ln_stretch - log_likelihood.sum::<f64>()) / rows + f64::from(spread).ln()
}

/// Groups tied values in their order: each value by itself if they are few, and else by their ranks.
pub(crate) fn groups(values: &[f32]) -> Vec<u8> {
    let distinct = values.iter().copied().sorted_unstable_by(f32::total_cmp).dedup_with_count().collect_vec();
    let mut below = 0;
    let group = |(at, &(count, _)): (usize, &(usize, f32))| {
        below += count;
        if distinct.len() <= COARSE_BINS {
            at
        } else {
            (below - count / 2) * COARSE_BINS / (values.len() + 1)
        }
    };
    let of_value = distinct.iter().enumerate().map(group).collect_vec();
    values.iter().map(|x| of_value[distinct.partition_point(|other| other.1 < *x)] as u8).collect()
}

/// The mutual information of such [`groups`] and the binned fitted values, less its first-order bias.
pub(crate) fn with_groups(groups: &[u8], fitted: &[f32]) -> f64 {
    let (spread, mut counts) = (spread(fitted), [[0.0f64; COARSE_BINS]; COARSE_BINS]);
    for (&group, x) in groups.iter().zip(fitted) {
        counts[(squashed(x / spread).0 * COARSE_BINS as f32) as usize][usize::from(group)] += 1.0;
    }
    let term = |count: f64| if count > 0.0 { count * count.ln() - 0.5 } else { 0.0 };
    let cells: f64 = counts.iter().flatten().copied().map(term).sum();
    let margins = |at: usize| term(counts[at].iter().sum()) + term(counts.iter().map(|row| row[at]).sum());
    let rows = groups.len() as f64;
    (cells - (0..COARSE_BINS).map(margins).sum::<f64>() + term(rows)) / rows
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{E, LN_2, PI};

    use statrs::distribution::{ContinuousCDF, Laplace, Normal};

    use super::*;

    fn quantiles(law: impl ContinuousCDF<f64, f64>) -> Vec<f32> {
        (0..8000).map(|i| law.inverse_cdf((f64::from(i) + 0.5) / 8000.0) as f32).collect()
    }

    #[test]
    fn entropies_differ_as_their_formulas_do() {
        let found =
            entropy(&quantiles(Laplace::new(0.0, 5.0).unwrap())) - entropy(&quantiles(Normal::standard()));
        assert!((found - ((10.0 * E).ln() - (2.0 * PI * E).ln() / 2.0)).abs() < 0.005, "{found}");
    }

    #[test]
    fn a_sign_holds_one_bit_and_an_unrelated_flag_none() {
        let fitted = quantiles(Normal::standard());
        let sign = groups(&fitted.iter().map(|x| x.signum()).collect_vec());
        assert!((with_groups(&sign, &fitted) - LN_2).abs() < 0.005);
        let unrelated = (0..8000).map(|row| (row % 2) as u8).collect_vec();
        assert!(with_groups(&unrelated, &fitted).abs() < 0.002);
    }
}
