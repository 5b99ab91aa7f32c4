//! Holler's public good index: a point for each minimal winning coalition that holds the voter.

use super::points::{PointIndex, by_class, minimal_by_size, minimal_points};
use crate::power::engine::walk::Rows;

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.holler,
    field: |voter| &mut voter.holler,
    rows: Rows::One,
    from_lattice: |lattice, workers| Ok(by_class(&minimal_by_size(lattice, workers)?, |_| 1.0)),
    from_table: |quota, weights, workers| {
        minimal_points(quota, weights, Rows::One, |_| 1.0, workers)
    },
};
