//! Settling up, caps and a minimum, against trying everything.

use proptest::collection::vec;
use proptest::prelude::*;
use reckon::Budget;
use reckon::split::{self, Basis, Bound, Request, Split};

use crate::oracle::seeded;
use crate::support::texts;

/// Checks that the transfers clear every balance.
fn settle(balances: &[i64], names: Vec<String>) -> Split {
    let request = Request::settle_balances(balances).names(names);
    let split = split::compute(&request, &Budget::default()).unwrap();
    let mut left = balances.to_vec();
    for transfer in &split.transfers {
        let sender = transfer.sender as usize;
        let receiver = transfer.receiver as usize;
        let amount = transfer.amount.parse::<i64>().unwrap();
        assert!(amount > 0 && balances[sender] < 0 && balances[receiver] > 0);
        (left[sender], left[receiver]) = (left[sender] + amount, left[receiver] - amount);
    }
    assert!(left.iter().all(|&left| left == 0));
    split
}

/// Each payout as a fraction, by capping all who are over until nobody is.
fn fill(claims: &[u64], caps: &[Option<u64>], payment: u64) -> Vec<(u64, u64)> {
    let mut capped = vec![0; claims.len()];
    let mut open: Vec<_> = (0..claims.len()).filter(|&i| claims[i] > 0).collect();
    loop {
        let rest = payment - capped.iter().sum::<u64>();
        let all = open.iter().map(|&i| claims[i]).sum::<u64>();
        let full: Vec<_> = open
            .extract_if(.., |&mut i| caps[i].is_some_and(|cap| claims[i] * rest >= cap * all))
            .collect();
        full.iter().for_each(|&i| capped[i] = caps[i].unwrap());
        if full.is_empty() {
            return (0..claims.len())
                .map(|i| if open.contains(&i) { (claims[i] * rest, all) } else { (capped[i], 1) })
                .collect();
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn transfers_are_the_fewest_in_any_order_of_the_rows(mut balances in vec(-12..12i64, 0..12)) {
        balances.push(-balances.iter().sum::<i64>());
        let n = balances.len();
        let mut circles = vec![0];
        for mask in 1..1usize << n {
            let members = || (0..n).filter(|i| mask >> i & 1 == 1);
            circles.push(members().map(|i| circles[mask ^ 1 << i]).max().unwrap() + usize::from(members().map(|i| balances[i]).sum::<i64>() == 0));
        }
        let split = settle(&balances, texts(0..n));
        prop_assert_eq!((split.transfers.len(), split.proved_fewest), (n - circles[(1 << n) - 1], true));
        balances.reverse();
        let turned = settle(&balances, texts((0..n).rev())).transfers;
        prop_assert!(split.transfers.iter().zip(turned).all(|(a, b)| [a.sender + b.sender, a.receiver + b.receiver] == [n as u32 - 1; 2] && a.amount == b.amount));
    }

    #[test]
    fn long_lists_are_cleared(mut balances in vec(prop_oneof![-90..0i64, 50..300i64], 60..200)) {
        balances.push(-balances.iter().sum::<i64>());
        balances.extend((1..30).map(|i| 1000 << i).chain([2000 - (1000 << 30)]));
        let split = settle(&balances, Vec::new());
        prop_assert!(split.transfers.len() < balances.len() && !split.proved_fewest);
    }

    #[test]
    fn caps_and_a_minimum_follow_the_definition(people in vec((1..50u64, proptest::option::of(0..200u64)), 1..8), payment in 0..600u64, tenths in 0..600u64) {
        let (claims, caps): (Vec<_>, Vec<_>) = people.into_iter().unzip();
        let cap_texts = caps.iter().map(|cap| cap.map_or(String::new(), |cap| cap.to_string()));
        let request = Request::new(payment, &claims).basis(Basis::Contribution).caps(cap_texts).minimum(format!("{tenths}e-1"));
        let kept: Vec<_> = claims.iter().zip(fill(&claims, &caps, payment)).map(|(&claim, (above, below))| if 10 * above < tenths * below { 0 } else { claim }).collect();
        let wanted: Vec<_> = fill(&kept, &caps, payment).into_iter().map(|(above, below)| above / below).collect();
        let split = split::compute(&request, &Budget::default()).unwrap();
        for (i, (above, below)) in fill(&kept, &caps, payment).into_iter().enumerate() {
            let is_dropped = kept[i] == 0 && caps[i] != Some(0);
            let bound = match caps[i] {
                _ if is_dropped => Some(Bound::BelowMinimum),
                Some(cap) if above == cap * below => Some(Bound::Capped),
                _ => None,
            };
            prop_assert_eq!(split.payouts[i].bound, bound);
        }
        prop_assert_eq!(split.leftover, (payment - wanted.iter().sum::<u64>()).to_string());
        prop_assert_eq!(texts(split.payouts.iter().map(|payout| &payout.amount)), texts(wanted));
    }
}
