//! The ways to count a game.

pub(crate) mod by_size;
pub(crate) mod count;
pub(crate) mod cumulative;
pub(crate) mod estimate;
pub(crate) mod halves;
pub(crate) mod quadrature;
pub(crate) mod quarters;
pub(crate) mod weight_table;
