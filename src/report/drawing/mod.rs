//! Pictures of graphs with marked edges.
//!
//! `pag`, `causal` and `stability` say what to draw, as a `model::Drawing`. `layout` says where, through `ranks`,
//! `layers` and `routes`, and `svg` says how.

pub(super) mod causal;
pub(super) mod dot;
mod effect;
mod geometry;
mod labels;
mod layers;
mod layout;
mod model;
mod pag;
mod ranks;
mod routes;
mod stability;
mod svg;

pub(super) use effect::effect_svg;
pub(super) use model::Drawing;
pub use stability::stability_svg;
