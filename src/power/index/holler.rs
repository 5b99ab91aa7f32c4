//! Holler's public good index: a point for each minimal winning coalition that holds the voter.

use super::further::{PointIndex, by_class, minimal_by_size, minimal_points};

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.holler,
    field: |voter| &mut voter.holler,
    by_size: false,
    from_lattice: |lattice, workers| Ok(by_class(&minimal_by_size(lattice, workers)?, |_| 1.0)),
    from_table: |quota, weights, workers| minimal_points(quota, weights, false, |_| 1.0, workers),
};
