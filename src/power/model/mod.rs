//! A request, checked and scaled to whole numbers.

pub(crate) mod body;
pub(crate) mod game;
pub(crate) mod quota;
