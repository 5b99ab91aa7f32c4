//! From counts to indices, a file each.

pub(super) mod banzhaf;
pub(super) mod estimate;
pub(super) mod fewest;
pub(super) mod shapley_shubik;
