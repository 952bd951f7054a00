//! Sums of products of many columns, a block of rows at a time.

use nalgebra::DMatrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use super::lanes;

/// Rows per block: with a panel of columns, they stay in the processor's cache.
pub(crate) const BLOCK_ROWS: usize = 512;
pub(crate) const PANEL_COLUMNS: usize = 256;
/// Up to this many, pair by pair is quicker than rearranging them for a product of matrices.
const FEW_COLUMNS: usize = 32;

/// Adds the lower triangle, at least, of the block's transpose times the block, which is given by columns.
pub(crate) fn add_lower_products(products: &mut DMatrix<f64>, block: &[f64], rows: usize) {
    let size = products.nrows();
    if size <= FEW_COLUMNS {
        let column = |at: usize| &block[at * rows..][..rows];
        for (i, j) in (0..size).flat_map(|j| (j..size).map(move |i| (i, j))) {
            products[(i, j)] += lanes::sum_pairs(column(i), column(j), |a, b| a * b);
        }
        return;
    }
    // A product of ndarray's can read a matrix as its transpose, and one of nalgebra's needs a copy.
    let block = ArrayView2::from_shape((size, rows), block).expect("the block has these columns");
    let mut products =
        ArrayViewMut2::from_shape((size, size), products.as_mut_slice()).expect("it is square");
    // Each panel also sums a triangle that is not needed, so a narrower table gets narrower ones.
    let columns = (size / 4).next_multiple_of(32).min(PANEL_COLUMNS);
    let panels: Vec<_> = products.axis_chunks_iter_mut(Axis(0), columns).enumerate().collect();
    panels.into_par_iter().for_each(|(panel, mut products)| {
        let (first, width) = (panel * columns, products.nrows());
        let (own, later) = (block.slice(s![first..first + width, ..]), block.slice(s![first.., ..]));
        general_mat_mul(1.0, &own, &later.t(), 1.0, &mut products.slice_mut(s![.., first..]));
    });
}

/// The sum of products of each of the `first` columns, down, with each of the `second`, across. All have so many rows.
pub(crate) fn cross_products(first: &[f32], second: &[f32], rows: usize) -> DMatrix<f32> {
    let [first, second] = [first, second].map(|cells| {
        ArrayView2::from_shape((cells.len() / rows.max(1), rows), cells).expect("the columns are whole")
    });
    let mut products = DMatrix::zeros(first.nrows(), second.nrows());
    let shape = (second.nrows(), first.nrows());
    let mut view = ArrayViewMut2::from_shape(shape, products.as_mut_slice()).expect("it has that size");
    general_mat_mul(1.0, &second, &first.t(), 0.0, &mut view);
    products
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_equal_the_definition_at_every_width() {
        for size in 1..100 {
            let block =
                DMatrix::from_fn(37, size, |row, column| ((row * row + column * 7) % 19) as f64 - 8.0);
            let (mut found, expected) = (DMatrix::zeros(size, size), block.tr_mul(&block));
            add_lower_products(&mut found, block.as_slice(), 37);
            assert_eq!(found.lower_triangle(), expected.lower_triangle());
            let (cells, few) = (block.cast::<f32>(), size / 3);
            assert_eq!(
                cross_products(cells.as_slice(), &cells.as_slice()[..37 * few], 37),
                expected.columns(0, few).map(|x| x as f32)
            );
        }
    }
}
