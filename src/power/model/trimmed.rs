//! A game less the voters who are known never to matter, for the engines that look at coalitions.

use super::game::{Form, Game};
use super::reduced::common_factor;
use super::threshold::Threshold;

pub(crate) struct TrimmedGame {
    /// Where each of its voters stands in the game, ascending.
    pub positions: Vec<usize>,
    /// The first rule's weights keep their proportions, so coalitions sort by votes as in the game.
    pub ways: Vec<Vec<Threshold>>,
    pub rivals: Vec<u64>,
    /// Under one rule without rivals: the smallest rule that has the same winning coalitions.
    pub smallest_rule: Option<Threshold>,
}

impl TrimmedGame {
    pub fn new(game: &Game) -> Self {
        let Form::Single(reduced) = &game.form else {
            return Self {
                positions: (0..game.voters()).collect(),
                ways: game.ways.clone(),
                rivals: game.rivals().to_vec(),
                smallest_rule: None,
            };
        };
        let mut voters: Vec<_> =
            reduced.positions.iter().copied().zip(reduced.weights.iter().copied()).collect();
        voters.sort_unstable();
        let (positions, weights): (Vec<_>, _) = voters.into_iter().unzip();
        // Swings are the same in the mirror, but minimal coalitions are not.
        let quota =
            if reduced.mirrored { reduced.total() - reduced.quota + 1 } else { reduced.quota };

        let original: Vec<_> = positions.iter().map(|&voter| game.rule().weights[voter]).collect();
        let factor = common_factor(&original);
        let in_proportion = Threshold {
            quota: game.rule().quota.div_ceil(factor),
            weights: original.iter().map(|weight| weight / factor).collect(),
        };
        Self {
            positions,
            ways: vec![vec![in_proportion]],
            rivals: Vec::new(),
            smallest_rule: Some(Threshold { quota, weights }),
        }
    }

    pub fn rule(&self) -> &Threshold {
        &self.ways[0][0]
    }
}
