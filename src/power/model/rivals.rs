//! Who will not work with whom.

use std::fmt::Display;

use crate::error::{Error, Result};
use crate::power::request::Rivals;

/// A voter's rivals are the bits of one word.
const MAX_VOTERS: usize = 64;

/// Each voter's rivals, or nothing where nobody has any.
pub(super) fn masks(rivals: &[Rivals], voters: usize) -> Result<Vec<u64>> {
    let mut masks = Vec::new();
    for (i, Rivals { voter, refuses }) in rivals.iter().enumerate() {
        let voter = position(*voter, voters, format_args!("rivals[{i}].voter"))?;
        for (j, &other) in refuses.iter().enumerate() {
            let field = format_args!("rivals[{i}].refuses[{j}]");
            let other = position(other, voters, field)?;
            if other == voter {
                return Err(Error::invalid(field, "a voter cannot be its own rival"));
            }
            if voters > MAX_VOTERS {
                let problem =
                    format!("{voters} voters are too many to have rivals; join some into one");
                return Err(Error::too_many_voters(problem, MAX_VOTERS, voters));
            }
            masks.resize(voters, 0);
            masks[voter] |= 1 << other;
            masks[other] |= 1 << voter;
        }
    }
    Ok(masks)
}

/// Checks a position among the voters.
pub(crate) fn position(voter: u32, voters: usize, field: impl Display) -> Result<usize> {
    if voter as usize >= voters {
        let problem = format!("is {voter}, and the voters are counted from 0 to {}", voters - 1);
        return Err(Error::invalid(field, problem));
    }
    Ok(voter as usize)
}
