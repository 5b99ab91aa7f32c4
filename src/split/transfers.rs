//! Who pays whom. A circle of people whose balances add up to zero needs one transfer fewer than it
//! has members, so the fewest transfers come from the most circles.

use std::collections::HashMap;

use super::circles;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

/// Among more people than this, circles of three are not sought.
const MOST_FOR_TRIPLES: usize = 3000;

/// The sender, the receiver and the amount.
type Transfer = (usize, usize, i128);

pub(super) fn cost(people: usize) -> Cost {
    rates::SETTLED_PAIR * (people.min(MOST_FOR_TRIPLES) as f64).powi(2)
}

/// The transfers, and whether they are proved the fewest.
pub(super) fn find(
    balances: &[i128],
    names: &[String],
    most_tried: usize,
    workers: &Workers,
) -> Result<(Vec<Transfer>, bool)> {
    // All that follows depends on this order alone, and not on that of the request.
    let mut people: Vec<_> = (0..balances.len()).filter(|&person| balances[person] != 0).collect();
    people.sort_unstable_by_key(|&person| (balances[person], names.get(person), person));
    workers.check()?;
    let mut transfers = Vec::new();
    let mut rest = pair_off(&people, balances, &mut transfers);
    let debtors = rest.partition_point(|&person| balances[person] < 0);
    let (is_tried, fewest) = (
        rest.len() <= most_tried,
        transfers.len() + rest.len() - debtors.min(rest.len() - debtors).min(rest.len() / 3),
    );
    if !is_tried && rest.len() <= MOST_FOR_TRIPLES {
        rest = take_triples(&rest, balances, &mut transfers, workers)?;
    }
    if rest.len() <= most_tried {
        for circle in circles::most(
            &rest.iter().map(|&person| balances[person]).collect::<Vec<_>>(),
            workers,
        )? {
            clear(
                &circle.into_iter().map(|place| rest[place]).collect::<Vec<_>>(),
                balances,
                &mut transfers,
            );
        }
    } else {
        clear(&rest, balances, &mut transfers);
    }
    workers.check()?;
    transfers.sort_by_key(|&(sender, _, _)| (names.get(sender), sender));
    let is_proved = is_tried || transfers.len() == fewest;
    Ok((transfers, is_proved))
}

/// Opposite balances are a circle in some best answer. Returns the others, still ascending.
fn pair_off(mut people: &[usize], balances: &[i128], transfers: &mut Vec<Transfer>) -> Vec<usize> {
    let (mut low, mut high) = (Vec::new(), Vec::new());
    while let [debtor, .., creditor] = *people {
        let sum = balances[debtor] + balances[creditor];
        transfers.extend((sum == 0).then_some((debtor, creditor, balances[creditor])));
        low.extend((sum < 0).then_some(debtor));
        high.extend((sum > 0).then_some(creditor));
        people = &people[usize::from(sum <= 0)..people.len() - usize::from(sum >= 0)];
    }
    low.into_iter().chain(people.iter().copied()).chain(high.into_iter().rev()).collect()
}

/// Takes circles of three as they are met, and returns the others.
fn take_triples(
    people: &[usize],
    balances: &[i128],
    transfers: &mut Vec<Transfer>,
    workers: &Workers,
) -> Result<Vec<usize>> {
    let (mut having, mut is_free) = (HashMap::<_, Vec<_>>::new(), vec![true; people.len()]);
    let balance = |place: usize| balances[people[place]];
    (0..people.len()).for_each(|place| having.entry(balance(place)).or_default().push(place));
    for a in 0..people.len() {
        workers.check()?;
        let third = |b: usize| {
            // Two on one side are cleared by one on the other, and that one is then taken from `having`.
            let others = having.get_mut(&-(balance(a) + balance(b)))?;
            std::iter::from_fn(|| others.pop()).find(|&c| is_free[c]).map(|c| [a, b, c])
        };
        let same_side = (a + 1..people.len())
            .take_while(|&b| is_free[a] && (balance(a) < 0) == (balance(b) < 0));
        if let Some(mut circle) = same_side.filter(|&b| is_free[b]).find_map(third) {
            circle.sort_unstable();
            circle.iter().for_each(|&place| is_free[place] = false);
            clear(&circle.map(|place| people[place]), balances, transfers);
        }
    }
    Ok(people
        .iter()
        .zip(is_free)
        .filter(|&(_, is_free)| is_free)
        .map(|(&person, _)| person)
        .collect())
}

/// Clears a circle whose balances ascend, the largest first.
fn clear(circle: &[usize], balances: &[i128], transfers: &mut Vec<Transfer>) {
    let (mut creditors, mut receiver, mut due) = (circle.iter().rev(), 0, 0);
    for &sender in circle.iter().take_while(|&&person| balances[person] < 0) {
        let mut debt = -balances[sender];
        while debt > 0 {
            if due == 0 {
                receiver = *creditors.next().expect("the circle adds up to zero");
                due = balances[receiver];
            }
            let amount = debt.min(due);
            transfers.push((sender, receiver, amount));
            (debt, due) = (debt - amount, due - amount);
        }
    }
}
