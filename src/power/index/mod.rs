//! From counts to indices, a file each.

pub(super) mod banzhaf;
pub(super) mod coalition_job;
mod coalitions;
mod deegan_packel;
pub(super) mod estimate;
pub(super) mod fewest;
mod holler;
mod johnston;
mod points;
pub(super) mod shapley_shubik;
