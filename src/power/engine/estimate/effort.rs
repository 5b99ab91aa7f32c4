//! How much of its usual work an estimate does.

/// A part of the usual frequencies and random draws. Less effort gives wider bounds, which still hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Effort {
    /// Out of [`Self::FULL`]'s.
    parts: u64,
}

impl Effort {
    pub const FULL: Self = Self { parts: 1024 };

    /// With less, the bounds would be too wide to be of use.
    pub const LEAST: Self = Self { parts: 8 };

    /// From full to least, each about three quarters of the one before.
    pub fn descending() -> impl Iterator<Item = Self> {
        std::iter::successors(Some(Self::FULL), |&effort| {
            let parts = (effort.parts * 3 / 4).max(Self::LEAST.parts);
            (effort != Self::LEAST).then_some(Self { parts })
        })
    }

    /// This part of `usual`, rounded up.
    pub(super) fn of(self, usual: usize) -> usize {
        (usual as u64 * self.parts).div_ceil(Self::FULL.parts) as usize
    }
}

impl Default for Effort {
    fn default() -> Self {
        Self::FULL
    }
}
