//! A request, checked and scaled to whole numbers.

pub(crate) mod game;
pub(crate) mod quota;
pub(crate) mod reduced;
