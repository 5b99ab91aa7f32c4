//! A game less the voters who are known never to matter, for the engines that look at coalitions.

use super::game::{Form, Game};
use super::reduced::common_factor;
use super::threshold::Threshold;

pub(crate) struct Core {
    /// Where each of its voters stands in the game, ascending.
    pub positions: Vec<usize>,
    /// Coalitions rank by the first rule's weights as they do by the game's.
    pub ways: Vec<Vec<Threshold>>,
    pub rivals: Vec<u64>,
    /// Under one rule without rivals: the smallest rule that has the same winning coalitions.
    pub least: Option<Threshold>,
}

impl Core {
    pub fn new(game: &Game) -> Self {
        let Form::Single(reduced) = &game.form else {
            let (positions, ways) = ((0..game.voters()).collect(), game.ways.clone());
            return Self { positions, ways, rivals: game.rivals().to_vec(), least: None };
        };
        let mut voters: Vec<_> =
            reduced.positions.iter().copied().zip(reduced.weights.iter().copied()).collect();
        voters.sort_unstable();
        let (positions, weights): (Vec<_>, _) = voters.into_iter().unzip();
        // Swings are the same in the mirror, but minimal coalitions are not.
        let quota =
            if reduced.mirrored { reduced.total() - reduced.quota + 1 } else { reduced.quota };
        let mut own: Vec<_> = positions.iter().map(|&voter| game.rule().weights[voter]).collect();
        let factor = common_factor(&own);
        own.iter_mut().for_each(|weight| *weight /= factor);
        let own = Threshold { quota: game.rule().quota.div_ceil(factor), weights: own };
        Self {
            positions,
            ways: vec![vec![own]],
            rivals: Vec::new(),
            least: Some(Threshold { quota, weights }),
        }
    }

    pub fn rule(&self) -> &Threshold {
        &self.ways[0][0]
    }
}
