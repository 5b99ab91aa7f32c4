//! The Deegan-Packel index: each minimal winning coalition splits a point among its members.

use super::further::{PointIndex, by_class, minimal_by_size, minimal_points, split};

pub(super) const INDEX: PointIndex = PointIndex {
    is_wanted: |request| request.deegan_packel,
    field: |voter| &mut voter.deegan_packel,
    by_size: true,
    from_lattice: |lattice, workers| Ok(by_class(&minimal_by_size(lattice, workers)?, split)),
    from_table: |quota, weights, workers| minimal_points(quota, weights, true, split, workers),
};
