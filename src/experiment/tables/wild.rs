//! Cells that can hardly be measurements. One of them would decide a whole regression.

use itertools::Itertools;

/// A wild cell lies so many times the range of the others beyond them.
const GAP: f64 = 5.0;
/// One cell may be a slip, and one more in so many rows. More are a part of the system.
const ROWS_EACH: usize = 500;
const FEWEST_ROWS: usize = 20;

/// Those of these rows whose number is a slip of the pen, or one of the `codes` for a missing cell.
pub(super) fn wild_rows(numbers: &[f64], rows: &[usize], codes: &[f64]) -> Vec<usize> {
    let mut sorted =
        rows.iter().map(|&row| numbers[row]).filter(|x| !x.is_nan() && !codes.contains(x)).collect_vec();
    radsort::sort(&mut sorted);
    let tame = tame_range(&sorted);
    let is_wild = |x: f64| codes.contains(&x) || tame.is_some_and(|(least, most)| x < least || x > most);
    rows.iter().copied().filter(|&row| is_wild(numbers[row])).collect()
}

/// The ends of the numbers that are no slips, if any is one.
fn tame_range(sorted: &[f64]) -> Option<(f64, f64)> {
    let slips = (sorted.len() >= FEWEST_ROWS).then_some(1 + sorted.len() / ROWS_EACH)?;
    let (mut least, mut most) = (slips, sorted.len() - 1 - slips);
    // The rest grows by each next number that lies within its reach.
    while sorted[least] < sorted[most] {
        let reach = GAP * (sorted[most] - sorted[least]);
        // Amounts with a long tail may go on by as large a factor as they have come.
        let median = sorted[least.midpoint(most)];
        let tail = if sorted[least] >= 0.0 && median > 0.0 {
            sorted[most] * (sorted[most] / median - 1.0)
        } else {
            0.0
        };
        if least > 0 && sorted[least] - sorted[least - 1] <= reach {
            least -= 1;
        } else if sorted.get(most + 1).is_some_and(|next| next - sorted[most] <= reach.max(tail)) {
            most += 1;
        } else {
            return Some((sorted[least], sorted[most]));
        }
    }
    None
}
