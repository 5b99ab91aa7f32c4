//! Who pays whom. A circle of people whose balances add up to zero needs one transfer fewer than it
//! has members, so the fewest transfers come from the most circles.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::circles;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

/// Among more people than this, circles of three are not sought.
const MAX_FOR_TRIPLES: usize = 3000;

/// One transfer to be made.
pub(super) struct Debt {
    pub sender: usize,
    pub receiver: usize,
    pub units: i128,
}

pub(super) struct Found {
    pub debts: Vec<Debt>,
    pub is_proved_fewest: bool,
}

pub(super) fn cost(people: usize) -> Cost {
    rates::SETTLED_PAIR * (people.min(MAX_FOR_TRIPLES) as f64).powi(2)
}

/// Clears all the balances. Among `max_tried` people or fewer, every subset is tried as a circle.
pub(super) fn find(
    balances: &[i128],
    names: &[String],
    max_tried: usize,
    workers: &Workers,
) -> Result<Found> {
    // All that follows depends on this order alone, and not on that of the request.
    let mut people: Vec<_> = (0..balances.len()).filter(|&person| balances[person] != 0).collect();
    people.sort_unstable_by_key(|&person| (balances[person], names.get(person), person));
    workers.check()?;

    let mut clearing = Clearing { balances, debts: Vec::new() };
    let mut rest = clearing.take_pairs(&people);
    let tries_everything = rest.len() <= max_tried;
    let fewest_conceivable = clearing.debts.len() + rest.len() - clearing.max_circles(&rest);

    if !tries_everything && rest.len() <= MAX_FOR_TRIPLES {
        rest = clearing.take_triples(&rest, workers)?;
    }
    if rest.len() <= max_tried {
        clearing.take_most_circles(&rest, workers)?;
    } else {
        clearing.clear(&rest);
    }
    workers.check()?;

    let mut debts = clearing.debts;
    debts.sort_by_key(|debt| (names.get(debt.sender), debt.sender));
    let is_proved_fewest = tries_everything || debts.len() == fewest_conceivable;
    Ok(Found { debts, is_proved_fewest })
}

/// The transfers so far. Every list of people that it takes or gives is by ascending balance.
struct Clearing<'a> {
    balances: &'a [i128],
    debts: Vec<Debt>,
}

impl Clearing<'_> {
    /// Clears opposite balances, which are a circle in some best answer. Returns the others.
    fn take_pairs(&mut self, mut people: &[usize]) -> Vec<usize> {
        let mut unpaired_debtors = Vec::new();
        let mut unpaired_creditors = Vec::new();
        while let [debtor, .., creditor] = *people {
            let last = people.len() - 1;
            let units = self.balances[creditor];
            match (self.balances[debtor] + units).cmp(&0) {
                Ordering::Equal => {
                    self.debts.push(Debt { sender: debtor, receiver: creditor, units });
                    people = &people[1..last];
                }
                Ordering::Less => {
                    unpaired_debtors.push(debtor);
                    people = &people[1..];
                }
                Ordering::Greater => {
                    unpaired_creditors.push(creditor);
                    people = &people[..last];
                }
            }
        }
        unpaired_creditors.reverse();
        [&unpaired_debtors, people, &unpaired_creditors].concat()
    }

    /// With the pairs gone, each circle needs a debtor, a creditor, and three people in all.
    fn max_circles(&self, people: &[usize]) -> usize {
        let debtors = people.partition_point(|&person| self.balances[person] < 0);
        let creditors = people.len() - debtors;
        debtors.min(creditors).min(people.len() / 3)
    }

    /// Clears circles of three as they are met, and returns the others.
    fn take_triples(&mut self, people: &[usize], workers: &Workers) -> Result<Vec<usize>> {
        let balances: Vec<_> = people.iter().map(|&person| self.balances[person]).collect();
        let mut triples = Triples::new(&balances);
        for first in 0..people.len() {
            workers.check()?;
            if let Some(circle) = triples.take_with(first) {
                self.clear(&circle.map(|place| people[place]));
            }
        }
        let free = (0..people.len()).filter(|&place| triples.is_free[place]);
        Ok(free.map(|place| people[place]).collect())
    }

    fn take_most_circles(&mut self, people: &[usize], workers: &Workers) -> Result<()> {
        let balances: Vec<_> = people.iter().map(|&person| self.balances[person]).collect();
        for places in circles::most(&balances, workers)? {
            let circle: Vec<_> = places.into_iter().map(|place| people[place]).collect();
            self.clear(&circle);
        }
        Ok(())
    }

    /// Clears one circle. The largest debtor pays the largest creditor first.
    fn clear(&mut self, circle: &[usize]) {
        let balances = self.balances;
        let debtors = circle.iter().take_while(|&&person| balances[person] < 0);
        let mut creditors = circle.iter().rev();
        let mut receiver = 0;
        let mut still_due = 0;
        for &sender in debtors {
            let mut still_owed = -balances[sender];
            while still_owed > 0 {
                if still_due == 0 {
                    receiver = *creditors.next().expect("the circle adds up to zero");
                    still_due = balances[receiver];
                }
                let units = still_owed.min(still_due);
                self.debts.push(Debt { sender, receiver, units });
                still_owed -= units;
                still_due -= units;
            }
        }
    }
}

/// A search for circles of three among ascending balances.
struct Triples<'a> {
    balances: &'a [i128],
    /// The places of those who have each balance. Some may have been taken since.
    having: HashMap<i128, Vec<usize>>,
    is_free: Vec<bool>,
}

impl<'a> Triples<'a> {
    fn new(balances: &'a [i128]) -> Self {
        let mut having = HashMap::<_, Vec<_>>::new();
        for (place, &balance) in balances.iter().enumerate() {
            having.entry(balance).or_default().push(place);
        }
        Self { balances, having, is_free: vec![true; balances.len()] }
    }

    /// Takes `first`, a later one on its side, and one on the other side who cancels them both.
    fn take_with(&mut self, first: usize) -> Option<[usize; 3]> {
        if !self.is_free[first] {
            return None;
        }
        let balances = self.balances;
        let is_same_side = |&other: &usize| (balances[other] < 0) == (balances[first] < 0);
        for second in (first + 1..balances.len()).take_while(is_same_side) {
            if self.is_free[second]
                && let Some(third) = self.pop_free(-(balances[first] + balances[second]))
            {
                let mut circle = [first, second, third];
                circle.sort_unstable();
                for place in circle {
                    self.is_free[place] = false;
                }
                return Some(circle);
            }
        }
        None
    }

    fn pop_free(&mut self, balance: i128) -> Option<usize> {
        let places = self.having.get_mut(&balance)?;
        while let Some(place) = places.pop() {
            if self.is_free[place] {
                return Some(place);
            }
        }
        None
    }
}
