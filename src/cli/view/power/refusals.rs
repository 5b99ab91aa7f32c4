//! Who will not work with whom, in plain sentences.

use super::Case;
use crate::proto::Rivals;

pub(super) fn sentences(case: &Case) -> Vec<String> {
    case.request.rivals.iter().map(|rivals| sentence(case, rivals)).collect()
}

pub(super) fn in_one_paragraph(case: &Case) -> Option<String> {
    if case.request.rivals.is_empty() { None } else { Some(sentences(case).join(" ")) }
}

fn sentence(case: &Case, rivals: &Rivals) -> String {
    let name = case.in_words(&[rivals.voter as usize]);
    if rivals.refuses.len() + 1 == case.rows() && case.rows() > 2 {
        return format!("Nobody will work with {name}.");
    }
    let mut others: Vec<_> =
        rivals.refuses.iter().map(|&other| case.in_words(&[other as usize])).collect();
    let last = others.pop().unwrap_or_default();
    let others = if others.is_empty() { last } else { format!("{} or {last}", others.join(", ")) };
    format!("{} will not work with {others}.", case.as_subject(&[rivals.voter as usize]))
}

/// Two of these voters who will not work together, if there are any.
pub(super) fn among(case: &Case, voters: &[u32]) -> Option<[usize; 2]> {
    let mut theirs = case.request.rivals.iter().filter(|rivals| voters.contains(&rivals.voter));
    theirs.find_map(|rivals| {
        let other = rivals.refuses.iter().find(|other| voters.contains(other))?;
        Some([rivals.voter as usize, *other as usize])
    })
}
