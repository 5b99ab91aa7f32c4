//! From counts to indices, a file each.

pub(crate) mod banzhaf;
