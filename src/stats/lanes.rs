//! Loops over rows that the processor runs many at a time.
//!
//! A plain sum waits for each addition in turn. These keep a fixed number of partial sums, so they are several
//! times quicker and still give the same bits on every processor.

use std::ops::AddAssign;

use multiversion::multiversion;

const LANES: usize = 32;

/// The sum of `term` over two equally long lists.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw", "x86_64+avx2"))]
pub(crate) fn sum_pairs<T: Copy, S: Copy + Default + AddAssign, F: Fn(T, T) -> S>(
    a: &[T],
    b: &[T],
    term: F,
) -> S {
    let mut sums = [S::default(); LANES];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut rest = S::default();
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        rest += term(a, b);
    }
    rest += total(sums);
    rest
}

/// The sum of a power of two of numbers, half onto half.
#[inline(always)]
pub(crate) fn total<S: Copy + AddAssign, const N: usize>(mut sums: [S; N]) -> S {
    let mut half = N / 2;
    while half > 0 {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
        half /= 2;
    }
    sums[0]
}

pub(crate) fn sum<T: Copy, S: Copy + Default + AddAssign>(values: &[T], term: impl Fn(T) -> S) -> S {
    sum_pairs(values, values, |x, _| term(x))
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The number of values that are not NaN, and the mean of `term` over those.
pub(crate) fn observed_mean(values: &[f32], term: impl Fn(f32) -> f32) -> (usize, f64) {
    let count = sum(values, |x| u32::from(!x.is_nan()));
    let total = sum(values, |x| f64::from(if x.is_nan() { 0.0 } else { term(x) }));
    (count as usize, total / f64::from(count))
}

/// Replaces each of the `values` by a function of it and of its partner among the `others`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw", "x86_64+avx2"))]
pub(crate) fn update<T: Copy, U: Copy, F: Fn(T, U) -> T>(values: &mut [T], others: &[U], new: F) {
    for (value, &other) in values.iter_mut().zip(others) {
        *value = new(*value, other);
    }
}

pub(crate) fn map<T: Copy, U: Copy + Default>(values: &[T], new: impl Fn(T) -> U) -> Vec<U> {
    let mut mapped = vec![U::default(); values.len()];
    update(&mut mapped, values, |_, x| new(x));
    mapped
}

/// The natural logarithm of a positive, normal number, to within 1e-6. A loop can run many of these at a time, and
/// none of the library's.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    // x = 2ᵏ m with m between √½ and √2, and ln m = 2 artanh((m - 1) / (m + 1)).
    let k = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let m = f32::from_bits((x.to_bits() as i32 - (k << 23)) as u32);
    let (s, square) = ((m - 1.0) / (m + 1.0), ((m - 1.0) / (m + 1.0)).powi(2));
    k as f32 * std::f32::consts::LN_2
        + s * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_are_the_plain_ones_at_every_length() {
        for length in 0..3 * LANES {
            let values: Vec<f32> = (0..length).map(|at| (at * at % 11) as f32).collect();
            assert_eq!(dot(&values, &values), values.iter().map(|x| x * x).sum::<f32>());
        }
        assert_eq!(observed_mean(&[1.0, f32::NAN, 3.0], |x| x * x), (2, 5.0));
    }

    #[test]
    fn the_logarithm_is_the_librarys() {
        for x in (-3000..3000).map(|step| 1.003f32.powi(step)) {
            assert!((ln(x) - x.ln()).abs() < 1e-6, "{x}");
        }
    }
}
