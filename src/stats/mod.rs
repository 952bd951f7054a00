//! Statistics that know nothing of tables or graphs.

pub(crate) mod contingency;
pub(crate) mod information;
pub(crate) mod lanes;
pub(crate) mod least_squares;
pub(crate) mod logistic;
pub(crate) mod polychoric;
pub(crate) mod products;
pub(crate) mod regression;
pub(crate) mod spline;
pub(crate) mod stepwise;
