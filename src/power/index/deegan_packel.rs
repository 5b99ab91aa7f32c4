//! The Deegan-Packel index: each minimal winning coalition splits a point among its members.

use super::points::{PointIndex, by_class, minimal_by_size, minimal_points, split};
use crate::power::engine::walk::Rows;

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.deegan_packel,
    field: |voter| &mut voter.deegan_packel,
    rows: Rows::BySize,
    from_lattice: |lattice, workers| Ok(by_class(&minimal_by_size(lattice, workers)?, split)),
    from_table: |quota, weights, workers| {
        minimal_points(quota, weights, Rows::BySize, split, workers)
    },
};
