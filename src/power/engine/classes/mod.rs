//! Any rules over a few classes of like voters, such as the chambers of a legislature.
//!
//! Voters with the same weight under every rule form a class, and the outcome depends only on how
//! many of each class say yes. The largest class is the "last". A "profile" says how many of each
//! other class say yes, and for each profile some number of the last class is needed to pass.
//! `swings` and `orders` read that table of needs, and take the last class from running sums.
//!
//! Time and memory follow the number of profiles. A president, 100 senators and 435
//! representatives have 2 * 101 of them.

mod orders;
mod swings;

use super::counts::Counts;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::{MAX_VOTERS_IN_CLASSES, Reduced, Threshold};

/// Each class at least doubles the profiles.
const MAX_CLASSES: usize = 32;

/// About how many profiles one task takes. Tasks do not depend on the number of threads.
const TASK_PROFILES: usize = 1 << 14;

pub(crate) fn cost(ways: &[Vec<Threshold>]) -> Cost {
    Classes::new(ways).map_or(Cost::HOPELESS, |classes| classes.cost())
}

/// The price of a game with one rule.
pub(crate) fn reduced_cost(game: &Reduced) -> Cost {
    if game.weights.len() > MAX_VOTERS_IN_CLASSES || game.classes().count() > MAX_CLASSES {
        return Cost::HOPELESS;
    }
    cost(&ways_of(game))
}

pub(crate) fn ways_of(game: &Reduced) -> [Vec<Threshold>; 1] {
    [vec![Threshold { quota: game.quota, weights: game.weights.clone() }]]
}

/// For a game whose price is not hopeless.
pub(crate) fn count(ways: &[Vec<Threshold>], workers: &Workers) -> Result<Counts> {
    let classes = Classes::new(ways).expect("it was priced");
    let needs = classes.needs(workers)?;
    let (swings, winning) = swings::count(&classes, &needs, workers)?;
    let orders = orders::count(&classes, &needs, workers)?;
    Ok(Counts {
        swings: classes.for_each_voter(&swings),
        winning,
        orders: Some(classes.for_each_voter(&orders)),
    })
}

/// A game by its classes, which are numbered from the largest down.
///
/// A "line" is the profiles that differ only in the [`SECOND`] class. They are neighbours in the
/// table of needs. The classes after the second are the "outer" ones, which a line fixes.
struct Classes {
    /// At least two. Where all voters are alike, the second class is empty.
    members: Vec<Vec<usize>>,
    /// The rules, with one weight for each class.
    ways: Vec<Vec<Threshold>>,
}

/// The class that is summed last, which is the largest.
const LAST: usize = 0;
const SECOND: usize = 1;
const FIRST_OUTER: usize = 2;

impl Classes {
    /// Nothing where the voters or the classes are too many.
    fn new(ways: &[Vec<Threshold>]) -> Option<Self> {
        let voters = ways[0][0].weights.len();
        if voters > MAX_VOTERS_IN_CLASSES {
            return None;
        }
        let are_alike = |a: usize, b: usize| {
            ways.iter().flatten().all(|rule| rule.weights[a] == rule.weights[b])
        };
        let mut members: Vec<Vec<usize>> = Vec::new();
        for voter in 0..voters {
            match members.iter().position(|class| are_alike(class[0], voter)) {
                Some(class) => members[class].push(voter),
                None if members.len() == MAX_CLASSES => return None,
                None => members.push(vec![voter]),
            }
        }
        members.sort_by_key(|class| std::cmp::Reverse(class.len()));
        if members.len() == 1 {
            members.push(Vec::new());
        }

        let by_class = |rule: &Threshold| {
            let weight = |class: &Vec<usize>| class.first().map_or(0, |&voter| rule.weights[voter]);
            Threshold { quota: rule.quota, weights: members.iter().map(weight).collect() }
        };
        let ways = ways.iter().map(|way| way.iter().map(by_class).collect()).collect();
        Some(Self { members, ways })
    }

    fn count(&self) -> usize {
        self.members.len()
    }

    fn size(&self, class: usize) -> usize {
        self.members[class].len()
    }

    fn voters(&self) -> usize {
        self.members.iter().map(Vec::len).sum()
    }

    fn line_length(&self) -> usize {
        self.size(SECOND) + 1
    }

    fn lines_in_task(&self) -> usize {
        TASK_PROFILES.div_ceil(self.line_length())
    }

    /// How many of each class say yes at the start of a line. None of the first two classes do.
    fn start_of_line(&self, mut line: usize) -> [usize; MAX_CLASSES] {
        let mut yes = [0; MAX_CLASSES];
        for (class, members) in self.members.iter().enumerate().skip(FIRST_OUTER) {
            yes[class] = line % (members.len() + 1);
            line /= members.len() + 1;
        }
        yes
    }

    fn cost(&self) -> Cost {
        let classes = self.count() as f64;
        let voters = self.voters() as f64;
        let last = self.size(LAST) as f64;
        let rules = self.ways.iter().flatten().count() as f64;
        let length = self.line_length() as f64;
        let outer = &self.members[FIRST_OUTER..];
        let lines: f64 = outer.iter().map(|class| class.len() as f64 + 1.0).product();
        let profiles = lines * length;
        if profiles > f64::from(u32::MAX) {
            return Cost::HOPELESS;
        }

        // Unless one rule weighs both of the first two classes, the need changes along a line only
        // where some rule comes to be met.
        let weighs_both = |rule: &Threshold| rule.weights[LAST] > 0 && rule.weights[SECOND] > 0;
        let is_coupled = self.ways.iter().flatten().any(weighs_both);
        let runs = if is_coupled { length } else { length.min(rules + 1.0) };
        let needs_found = length.min(runs * (length.log2() + 1.0)) + 1.0;

        let words = voters / 64.0 + 1.0;
        let product = rates::CLASS_PRODUCT + rates::CLASS_WORD_PAIR * (words * words);
        let line = rates::CLASS_WEIGHT * (needs_found * rules * (classes + 10.0))
            + product * (3.0 * runs + 2.0 * classes);
        let tasks = profiles / TASK_PROFILES as f64 + 1.0;
        rates::CLASSES_START
            + line * lines
            + rates::CLASS_PROFILE * profiles
            + rates::CLASS_NEIGHBOUR * (profiles * classes)
            + rates::CLASS_CHANCE * ((voters - last) * (last + 2.0))
            + rates::CLASS_VOTER_WORD * ((voters + 2.0 * classes) * (words + 8.0))
            + rates::SHARED_BYTE * (tasks * (8.0 * classes + 160.0) + rules * classes * 16.0)
            + rates::THREAD_BYTE * ((classes + 16.0) * (words + 8.0) * 16.0)
    }

    /// For each profile, how many of the last class are needed to pass a motion. It is one more
    /// than there are where no number will do.
    fn needs(&self, workers: &Workers) -> Result<Vec<u16>> {
        let profiles = self.members[SECOND..].iter().map(|class| class.len() + 1).product();
        let mut needs = vec![0; profiles];
        let tasks = needs.chunks_mut(self.lines_in_task() * self.line_length()).enumerate();
        workers.for_each(tasks, |(task, needs)| {
            for (place, needs) in needs.chunks_mut(self.line_length()).enumerate() {
                let start = self.start_of_line(task * self.lines_in_task() + place);
                let need = |second: usize| {
                    let mut yes = start;
                    yes[SECOND] = second;
                    self.need(&yes)
                };
                let end = needs.len() - 1;
                needs[0] = need(0);
                needs[end] = need(end);
                fill_between(needs, 0, end, &need);
            }
        })?;
        Ok(needs)
    }

    fn need(&self, yes: &[usize]) -> u16 {
        let never = self.size(LAST) as u128 + 1;
        let for_rule = |rule: &Threshold| {
            let votes = rule.weights.iter().zip(yes).map(|(weight, &yes)| weight * yes as u128);
            let lacking = rule.quota.saturating_sub(votes.sum());
            match (lacking, rule.weights[LAST]) {
                (0, _) => 0,
                (_, 0) => never,
                (_, weight) => lacking.div_ceil(weight),
            }
        };
        let for_way = |way: &Vec<Threshold>| way.iter().map(for_rule).fold(0, u128::max);
        self.ways.iter().map(for_way).fold(never, u128::min) as u16
    }

    fn for_each_voter<T: Clone + Default>(&self, by_class: &[T]) -> Vec<T> {
        let mut figures = vec![T::default(); self.voters()];
        for (members, figure) in self.members.iter().zip(by_class) {
            for &voter in members {
                figures[voter] = figure.clone();
            }
        }
        figures
    }
}

/// Fills a line between two places that are known. Needs never rise along a line, so a stretch
/// whose ends are equal is the same throughout.
fn fill_between(needs: &mut [u16], low: usize, high: usize, need: &impl Fn(usize) -> u16) {
    if needs[low] == needs[high] {
        let same = needs[low];
        needs[low..high].fill(same);
    } else if high - low > 1 {
        let middle = low.midpoint(high);
        needs[middle] = need(middle);
        fill_between(needs, low, middle, need);
        fill_between(needs, middle, high, need);
    }
}
