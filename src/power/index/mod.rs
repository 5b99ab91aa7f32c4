//! From counts to indices, a file each.

pub(super) mod banzhaf;
mod coalitions;
mod deegan_packel;
pub(super) mod estimate;
pub(super) mod fewest;
pub(super) mod further;
mod holler;
mod johnston;
pub(super) mod shapley_shubik;
