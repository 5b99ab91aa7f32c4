//! A request, checked and scaled to whole numbers, in the forms that the engines take.

mod game;
mod headcounts;
mod quota;
mod reduced;
mod rivals;
mod sliding;
mod threshold;
mod trimmed;

pub(super) use self::game::{Form, Game};
pub(crate) use self::quota::Quota;
pub(super) use self::reduced::{Reduced, common_factor};
pub(super) use self::rivals::position;
pub(super) use self::sliding::Sliding;
pub(super) use self::threshold::{MAX_VOTERS_IN_CLASSES, MAX_WIDE_VOTERS, Threshold};
pub(super) use self::trimmed::TrimmedGame;
