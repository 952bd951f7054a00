//! Sums of products of many columns, a block of rows at a time.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

/// Rows per block: with a panel of columns, they stay in the processor's cache.
pub(crate) const BLOCK_ROWS: usize = 512;
pub(crate) const PANEL_COLUMNS: usize = 256;

/// Adds the lower triangle, at least, of the block's transpose times the block, which is given by columns.
pub(crate) fn add_lower_products(products: &mut DMatrix<f64>, block: &[f64], rows: usize) {
    let size = products.nrows();
    let block = DMatrixView::from_slice(block, rows, size);
    let transposed = block.transpose();
    let panels = products.as_mut_slice().par_chunks_mut(size * PANEL_COLUMNS).enumerate();
    panels.for_each(|(panel, products)| {
        let (first, width) = (panel * PANEL_COLUMNS, products.len() / size);
        let (left, right) = (transposed.rows_range(first..), block.columns(first, width));
        DMatrixViewMut::from_slice(products, size, width)
            .rows_range_mut(first..)
            .gemm(1.0, &left, &right, 1.0);
    });
}
