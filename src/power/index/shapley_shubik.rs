//! The Shapley-Shubik index. It needs the share of voting orders that each voter decides.

use crate::power::report::{Role, Voter};

pub(crate) fn add(voters: &mut [Voter], orders: Vec<f64>) {
    for (voter, share) in voters.iter_mut().zip(orders) {
        // The swings are exact, so they overrule any rounding in the share.
        voter.shapley_shubik = Some(match voter.role {
            Some(Role::Dummy) => 0.0,
            Some(Role::Dictator) => 1.0,
            _ => share,
        });
    }
}
