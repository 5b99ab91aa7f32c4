//! The swings of each class, in full.
//!
//! A voter's swings are the winning coalitions with it less those without it. So it is enough to
//! count the winning coalitions, and the yes votes that each class casts in all of them together.

use num_bigint::BigUint;

use super::{Classes, FIRST_OUTER, LAST, SECOND};
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::counts::binomials;

/// The swings of one member of each class, and the winning coalitions.
pub(super) fn count(
    classes: &Classes,
    needs: &[u16],
    workers: &Workers,
) -> Result<(Vec<BigUint>, BigUint)> {
    let last = Tails::new(classes.size(LAST));
    let second = Tails::new(classes.size(SECOND));
    let outer = &classes.members[FIRST_OUTER..];
    let outer_ways: Vec<Vec<_>> =
        outer.iter().map(|class| binomials(class.len()).collect()).collect();

    let tasks = needs.chunks(classes.lines_in_task() * classes.line_length()).enumerate();
    let start = || Wins::new(classes.count());
    let by_thread = workers.fold(tasks, start, |wins, (task, needs)| {
        for (place, needs) in needs.chunks(classes.line_length()).enumerate() {
            workers.check()?;
            let line = wins_in_line(needs, &last, &second);
            if line.coalitions == BigUint::ZERO {
                continue;
            }
            let yes = classes.start_of_line(task * classes.lines_in_task() + place);
            let ways: BigUint =
                outer_ways.iter().zip(&yes[FIRST_OUTER..]).map(|(ways, &yes)| &ways[yes]).product();
            let coalitions = &line.coalitions * &ways;
            for class in [LAST, SECOND] {
                wins.yes_votes[class] += &line.yes_votes[class] * &ways;
            }
            for (votes, &yes) in wins.yes_votes.iter_mut().zip(&yes).skip(FIRST_OUTER) {
                *votes += &coalitions * yes;
            }
            wins.coalitions += coalitions;
        }
        Ok(())
    })?;

    let winning: BigUint = by_thread.iter().map(|wins| &wins.coalitions).sum();
    let swings = |class: usize| {
        if classes.size(class) == 0 {
            return BigUint::ZERO;
        }
        let yes_votes: BigUint = by_thread.iter().map(|wins| &wins.yes_votes[class]).sum();
        let with_voter = yes_votes / classes.size(class);
        let without_voter = &winning - &with_voter;
        with_voter - without_voter
    };
    Ok(((0..classes.count()).map(swings).collect(), winning))
}

/// Some winning coalitions.
struct Wins {
    coalitions: BigUint,
    /// For each class, its members in these coalitions, added up.
    yes_votes: Vec<BigUint>,
}

impl Wins {
    fn new(classes: usize) -> Self {
        Self { coalitions: BigUint::ZERO, yes_votes: vec![BigUint::ZERO; classes] }
    }
}

/// The ways for the first two classes to pass a motion, once the outer ones have voted.
fn wins_in_line(needs: &[u16], last: &Tails, second: &Tails) -> Wins {
    let mut wins = Wins::new(FIRST_OUTER);
    let mut start = 0;
    for run in needs.chunk_by(PartialEq::eq) {
        let need = usize::from(run[0]);
        let end = start + run.len();
        let ways = &second.ways[start] - &second.ways[end];
        let yes_votes = &second.yes_votes[start] - &second.yes_votes[end];
        wins.coalitions += &ways * &last.ways[need];
        wins.yes_votes[LAST] += &ways * &last.yes_votes[need];
        wins.yes_votes[SECOND] += &yes_votes * &last.ways[need];
        start = end;
    }
    wins
}

/// Running sums over one class, for each `k` from 0 to one more than its size.
struct Tails {
    /// The ways for at least `k` to say yes.
    ways: Vec<BigUint>,
    /// The yes votes in those ways, added up.
    yes_votes: Vec<BigUint>,
}

impl Tails {
    fn new(size: usize) -> Self {
        let mut ways = vec![BigUint::ZERO; size + 2];
        let mut yes_votes = ways.clone();
        // Binomials read the same from either end.
        for (k, exactly) in (0..=size).rev().zip(binomials(size)) {
            yes_votes[k] = &yes_votes[k + 1] + &exactly * k;
            ways[k] = &ways[k + 1] + exactly;
        }
        Self { ways, yes_votes }
    }
}
