//! Which experiments to run next.

mod best;
pub(super) mod cover;
mod design;
mod file;
mod pack;
mod planner;
mod random;
pub(super) mod settle;

pub use file::{Experiment, Plan, Target};
pub use planner::{Cover, Goal, PlanOptions, Proposal, plan, plan_open, top_up};
