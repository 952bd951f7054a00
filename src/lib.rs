//! Bayesian causal discovery.
