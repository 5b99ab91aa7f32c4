//! A report's exact figures as numbers. They are kept as text, since they may be of any length.

use super::{Coalition, CoalitionList, Plan, QuotaCurve, QuotaPoint, Report, Voter};

fn whole(text: &str) -> Option<u128> {
    text.parse().ok()
}

fn all_whole(texts: &[String]) -> Option<Vec<u128>> {
    texts.iter().map(|text| whole(text)).collect()
}

impl Report {
    /// [`Self::quota`] as a number. There is none unless it is whole.
    pub fn whole_quota(&self) -> Option<u128> {
        whole(&self.quota)
    }

    /// [`Self::winning_coalitions`] as a number. There is none in an estimate, or past 128 bits.
    pub fn winning_count(&self) -> Option<u128> {
        whole(self.winning_coalitions.as_ref()?)
    }
}

impl Voter {
    /// [`Self::swings`] as a number. There is none in an estimate, or past 128 bits.
    pub fn swing_count(&self) -> Option<u128> {
        whole(self.swings.as_ref()?)
    }
}

impl CoalitionList {
    /// [`Self::count`] as a number. There is none past 128 bits.
    pub fn coalition_count(&self) -> Option<u128> {
        whole(&self.count)
    }
}

impl Coalition {
    /// [`Self::votes`] as a number. There is none unless it is whole.
    pub fn whole_votes(&self) -> Option<u128> {
        whole(&self.votes)
    }

    /// [`Self::further_votes`] as numbers. There are none unless all are whole.
    pub fn whole_further_votes(&self) -> Option<Vec<u128>> {
        all_whole(&self.further_votes)
    }
}

impl Plan {
    /// [`Self::quota`] as a number. There is none unless it is whole.
    pub fn whole_quota(&self) -> Option<u128> {
        whole(&self.quota)
    }

    /// [`Self::weights`] as numbers. There are none unless all are whole.
    pub fn whole_weights(&self) -> Option<Vec<u128>> {
        all_whole(&self.weights)
    }

    /// [`Self::swings`] as numbers. There are none if any is past 128 bits.
    pub fn swing_counts(&self) -> Option<Vec<u128>> {
        all_whole(&self.swings)
    }

    /// [`Self::winning_coalitions`] as a number. There is none past 128 bits.
    pub fn winning_count(&self) -> Option<u128> {
        whole(&self.winning_coalitions)
    }
}

impl QuotaCurve {
    /// [`Self::step`] as a number. There is none unless it is whole.
    pub fn whole_step(&self) -> Option<u128> {
        whole(&self.step)
    }
}

impl QuotaPoint {
    /// [`Self::quota`] as a number. There is none unless it is whole.
    pub fn whole_quota(&self) -> Option<u128> {
        whole(&self.quota)
    }
}
