//! Tables with a cell for every joint value, the last variable's level changing fastest.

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
