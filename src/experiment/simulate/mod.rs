//! Known systems that stand in for real ones.

mod network;
mod sample;

pub use network::Network;
