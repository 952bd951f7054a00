//! Tables with a cell for every joint value, the last variable's level changing fastest.

use itertools::Itertools;

/// The cells of a table up to this size can be numbered in 16 bits.
pub(crate) const DENSE_CELLS: usize = 1 << 16;
/// Rows are counted this many at a time, so that the intermediate results stay in the fastest cache.
pub(super) const BLOCK_ROWS: usize = 8192;

/// The number of joint values of the variables in `set`, or `usize::MAX` if that is more.
pub(crate) fn cells(levels: &[usize], set: &[usize]) -> usize {
    set.iter().fold(1, |cells, &v| cells.saturating_mul(levels[v]))
}

/// Writes each row's cell in the table of these columns, given as (codes, number of levels).
#[inline(always)]
pub(super) fn number_cells<'a>(cells: &mut [u16], columns: impl Iterator<Item = (&'a [u16], usize)>) {
    cells.fill(0);
    for (codes, levels) in columns {
        for (cell, &code) in cells.iter_mut().zip(codes) {
            *cell = cell.wrapping_mul(levels as u16).wrapping_add(code);
        }
    }
}

/// Sums a table over a variable of so many `levels`, after which come variables with `inner` joint values.
pub(crate) fn sum_out(counts: &[u32], levels: usize, inner: usize) -> Vec<u32> {
    let mut sums = vec![0; counts.len() / levels];
    for (sums, block) in sums.chunks_mut(inner).zip(counts.chunks(inner * levels)) {
        block.chunks(inner).for_each(|slice| sums.iter_mut().zip(slice).for_each(|(sum, n)| *sum += n));
    }
    sums
}

/// How far apart the levels of `v` are in the table of each scope: 0 in one that lacks it.
pub(crate) fn strides(sizes: &[usize], scopes: &[&[usize]], v: Option<usize>) -> Vec<usize> {
    let stride =
        |scope: &&[usize]| Some(cells(sizes, &scope[scope.iter().position(|&w| Some(w) == v)? + 1..]));
    scopes.iter().map(|scope| stride(scope).unwrap_or(0)).collect()
}

/// Calls `visit` for each joint value of `over`, with its index in the table of each scope.
///
/// A scope's variables outside `over` stay at their first level.
pub(crate) fn walk(sizes: &[usize], over: &[usize], scopes: &[&[usize]], mut visit: impl FnMut(&[usize])) {
    let strides = over.iter().map(|&v| strides(sizes, scopes, Some(v))).collect_vec();
    let mut levels = vec![0; over.len()];
    let mut indices = vec![0; scopes.len()];
    loop {
        visit(&indices);
        let mut axis = over.len();
        loop {
            let Some(next) = axis.checked_sub(1) else { return };
            axis = next;
            if levels[axis] + 1 < sizes[over[axis]] {
                levels[axis] += 1;
                indices.iter_mut().zip(&strides[axis]).for_each(|(index, stride)| *index += stride);
                break;
            }
            let level = std::mem::take(&mut levels[axis]);
            indices.iter_mut().zip(&strides[axis]).for_each(|(index, stride)| *index -= level * stride);
        }
    }
}

/// For each joint value of `over`, its index in the table of `scope`.
pub(crate) fn projection(sizes: &[usize], over: &[usize], scope: &[usize]) -> Vec<usize> {
    let mut found = Vec::with_capacity(cells(sizes, over));
    walk(sizes, over, &[scope], |indices| found.push(indices[0]));
    found
}
