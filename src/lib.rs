//! Bayesian causal discovery with hidden common causes.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
pub mod compare;
pub mod data;
pub mod discover;
pub mod effect;
pub mod experiment;
pub mod explain;
pub mod file;
pub mod formats;
pub mod graph;
mod json;
pub mod score;
mod words;

macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static VALUE: std::sync::LazyLock<f64> =
            std::sync::LazyLock::new(|| std::env::var($name).map_or($default, |v| v.parse().unwrap()));
        *VALUE
    }};
}
pub(crate) use tune;
pub(crate) fn lap(what: &str) {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    if tune!("LAP", 0.0) > 0.0 {
        eprintln!("{:9.2} {what}", START.elapsed().as_secs_f64() * 1e3);
    }
}
