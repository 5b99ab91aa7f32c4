//! Settling up from expenses, against a plain oracle, in the library and through a socket.

use std::cmp::Reverse;

use fastrand::Rng;
use num_bigint::BigInt;
use num_integer::Integer;
use reckon::Limits;
use reckon::proto::{self, SplitPaymentRequest};
use reckon::split::{self, Expense, Request};
use reckon::{Budget, Error};
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::{Server, texts, within_ms};

fn expense(
    payer: u32,
    amount: impl reckon::ExactNumber,
    sharers: &[u32],
    parts: &[&str],
) -> Expense {
    Expense::new(payer, amount).sharers(sharers.to_vec()).parts(parts)
}

fn ledger(people: usize, expenses: Vec<Expense>) -> Request {
    expenses.into_iter().fold(Request::settle(vec![""; people]), Request::expense)
}

fn message(request: &Request) -> SplitPaymentRequest {
    let expense = |expense: &Expense| proto::Expense {
        payer: expense.payer,
        amount: expense.amount.clone(),
        sharers: expense.sharers.clone(),
        parts: expense.parts.clone(),
    };
    SplitPaymentRequest {
        settle_up: request.settle_up,
        names: request.names.clone(),
        portions: request.portions.clone(),
        decimals: request.decimals,
        contributions: request.contributions.clone(),
        balances: request.balances.clone(),
        expenses: request.expenses.iter().map(expense).collect(),
        ..Default::default()
    }
}

fn used(request: &Request) -> Vec<String> {
    let split = split::compute(request, &Budget::default()).unwrap();
    split.payouts.into_iter().map(|payout| payout.used.unwrap()).collect()
}

fn whole(text: &str) -> i128 {
    text.parse().unwrap()
}

/// Few people, names and ratios, so that ties and expenses that are shared alike are common.
fn random_ledger(random: &mut Rng) -> Request {
    let people = random.usize(1..=5);
    let names = (0..people).map(|_| ["", "Ida", "Max"][random.usize(..3)]);
    let mut request = Request::settle(names);
    if random.bool() {
        request = request.portions((0..people).map(|_| random.u32(1..=3)));
    }
    let top = [10, 10_000, 10i128.pow(30)][random.usize(..3)];
    for _ in 0..random.usize(1..=20) {
        let mut expense = Expense::new(random.u32(..people as u32), random.i128(-top..top))
            .sharers(0..people as u32);
        random.shuffle(&mut expense.sharers);
        expense.sharers.truncate(random.usize(..=people));
        if random.bool() {
            let count = if expense.sharers.is_empty() { people } else { expense.sharers.len() };
            let scale = random.u32(1..=12);
            let mut parts: Vec<_> = (0..count).map(|_| scale * random.u32(..=2)).collect();
            parts[random.usize(..count)] = scale;
            expense = expense.parts(parts);
        }
        request = request.expense(expense);
    }
    request
}

/// Each sharer of an expense, with their part.
fn parts_of(expense: &Expense, request: &Request) -> Vec<(usize, i128)> {
    let everyone = Vec::from_iter(0..request.names.len() as u32);
    let sharers = if expense.sharers.is_empty() { &everyone } else { &expense.sharers };
    let mut parts = Vec::new();
    for (entry, &person) in sharers.iter().enumerate() {
        let part = expense.parts.get(entry).or(request.portions.get(person as usize));
        parts.push((person as usize, part.map_or(1, |part| whole(part))));
    }
    parts
}

/// What each paid and used, by exact fractions, where every number in the request is whole.
fn oracle(request: &Request) -> Vec<(i128, i128)> {
    let people = request.names.len();
    let mut paid = vec![0; people];
    let mut numerators = vec![BigInt::from(0); people];
    let mut denominator = BigInt::from(1);
    for expense in &request.expenses {
        let amount = whole(&expense.amount);
        paid[expense.payer as usize] += amount;
        let parts = parts_of(expense, request);
        let all_parts: i128 = parts.iter().map(|(_, part)| part).sum();
        for numerator in &mut numerators {
            *numerator *= all_parts;
        }
        for (person, part) in parts {
            numerators[person] += &denominator * amount * part;
        }
        denominator *= all_parts;
    }

    let floor = |numerator: &BigInt| i128::try_from(numerator.div_floor(&denominator)).unwrap();
    let mut used: Vec<_> = numerators.iter().map(floor).collect();
    let odd_units = paid.iter().sum::<i128>() - used.iter().sum::<i128>();
    let mut order = Vec::from_iter(0..people);
    order.sort_by_key(|&person| {
        (Reverse(numerators[person].mod_floor(&denominator)), &request.names[person])
    });
    for &person in &order[..odd_units as usize] {
        used[person] += 1;
    }
    paid.into_iter().zip(used).collect()
}

#[test]
fn the_library_agrees_with_the_oracle_in_any_order_of_the_expenses() {
    let mut random = Rng::with_seed(1);
    for _ in 0..1000 {
        let mut request = random_ledger(&mut random);
        let split = split::compute(&request, &Budget::default()).unwrap();
        assert_eq!(split.payouts.len(), request.names.len());
        for (payout, (paid, used)) in split.payouts.iter().zip(oracle(&request)) {
            assert_eq!(payout.paid, Some(paid.to_string()), "{request:?}");
            assert_eq!(payout.used, Some(used.to_string()), "{request:?}");
            assert_eq!(whole(&payout.amount), paid - used, "{request:?}");
        }
        random.shuffle(&mut request.expenses);
        assert_eq!(split::compute(&request, &Budget::default()).unwrap(), split);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_agrees_with_the_oracle_and_its_transfers_clear_every_balance() {
    let server = Server::start("");
    let mut client = server.client();
    let mut random = Rng::with_seed(2);
    for _ in 0..100 {
        let request = random_ledger(&mut random);
        let reply = client.split_payment(message(&request)).await.unwrap().into_inner();
        let spending = reply.payouts.iter().map(|each| (whole(&each.paid), whole(&each.used)));
        assert_eq!(Vec::from_iter(spending), oracle(&request), "{request:?}");

        let mut left: Vec<_> = reply.payouts.iter().map(|payout| whole(&payout.amount)).collect();
        for transfer in &reply.transfers {
            left[transfer.sender as usize] += whole(&transfer.amount);
            left[transfer.receiver as usize] -= whole(&transfer.amount);
        }
        assert_eq!(left, vec![0; request.names.len()], "{request:?}");
    }
}

#[test]
fn each_total_is_rounded_once() {
    let cent = |sharers: &[u32], parts: &[&str]| expense(0, "0.01", sharers, parts);
    let alike = vec![
        cent(&[0, 1, 2], &[]),
        cent(&[2, 0, 1], &["0.5", "5e-1", ".50"]),
        cent(&[1, 2, 0], &["7", "7", "7"]),
    ];
    assert_eq!(used(&ledger(3, alike)), ["0.01", "0.01", "0.01"]);
    assert_eq!(used(&ledger(3, vec![cent(&[], &[]); 3])), ["0.01", "0.01", "0.01"]);
    assert_eq!(used(&ledger(2, vec![cent(&[], &[]), cent(&[0, 1], &[])])), ["0.01", "0.01"]);
    let pairs = vec![cent(&[0, 1], &[]), cent(&[0, 2], &[]), cent(&[1, 2], &[])];
    assert_eq!(used(&ledger(3, pairs)), ["0.01", "0.01", "0.01"]);
}

#[test]
fn equal_remainders_tie_however_they_arise_and_close_ones_do_not() {
    // The first two have a half each: one as 1/3 + 1/6, which is truncated, and one exactly.
    let halves = vec![
        expense(0, 1, &[0, 2], &["1", "2"]),
        expense(0, 1, &[0, 2], &["1", "5"]),
        expense(0, 1, &[1, 2], &[]),
    ];
    assert_eq!(used(&ledger(3, halves)), ["1", "0", "2"]);

    let [large, larger] = [0, 1].map(|more| (10i128.pow(37) + more).to_string());
    assert_eq!(used(&ledger(2, vec![expense(0, 1, &[], &[&large, &larger])])), ["0", "1"]);
}

#[test]
fn a_tie_goes_by_name_among_expenses_and_by_portion_among_contributions() {
    assert_eq!(used(&ledger(2, vec![Expense::new(0, 2)]).portions([1, 3])), ["1", "1"]);
    assert_eq!(used(&Request::settle_contributions([2, 0]).portions([1, 3])), ["0", "2"]);
}

#[test]
fn many_different_denominators_agree_with_the_oracle() {
    let mut random = Rng::with_seed(3);
    for _ in 0..10 {
        let mut expenses = Vec::new();
        for _ in 0..300 {
            let [twins, other] = [(); 2].map(|()| random.u64(1..).to_string());
            let sharers = [0, 1, random.u32(2..6)];
            expenses.push(expense(0, random.i64(..), &sharers, &[&twins, &twins, &other]));
        }
        let request = ledger(6, expenses);
        assert_eq!(
            used(&request),
            Vec::from_iter(oracle(&request).iter().map(|it| it.1.to_string()))
        );
    }
}

#[test]
fn decimals_default_to_the_most_places_written() {
    let request = ledger(2, vec![Expense::new(0, "6"), Expense::new(1, "22.5")]);
    assert_eq!(used(&request), ["14.3", "14.2"]);
    assert_eq!(used(&request.decimals(2)), ["14.25", "14.25"]);
}

#[test]
fn the_largest_amounts_and_parts_are_exact() {
    let most = 10i128.pow(38) - 1;
    let large_part = (most - 1).to_string();
    for sign in [1, -1] {
        let request = ledger(2, vec![expense(0, sign * most, &[0, 1], &["1", &large_part])]);
        assert_eq!(used(&request), texts([sign, sign * (most - 1)]));
    }
    let request = ledger(2, vec![Expense::new(0, most), Expense::new(1, -1)]);
    let error = split::compute(&request, &Budget::default()).unwrap_err();
    assert!(matches!(error, Error::LimitExceeded { field, .. } if field == "expenses"));
}

#[test]
fn contributions_say_what_each_paid_and_used_and_balances_do_not() {
    let request = Request::settle_contributions(["9.00", "3"]).portions([1, 2]);
    let split = split::compute(&request, &Budget::default()).unwrap();
    assert_eq!(split.payouts[1].paid.as_deref(), Some("3.00"));
    assert_eq!(used(&request), ["4.00", "8.00"]);

    let request = Request::settle_balances([5, -5]);
    let split = split::compute(&request, &Budget::default()).unwrap();
    assert!(split.payouts.iter().all(|payout| payout.paid.is_none() && payout.used.is_none()));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_names_its_field() {
    type Change = fn(&mut Request);
    let changes: [(&str, Change); 15] = [
        ("expenses[1].payer", |request| request.expenses[1].payer = 3),
        ("expenses[1].amount", |request| request.expenses[1].amount.clear()),
        ("expenses[1].amount", |request| request.decimals = Some(0)),
        ("expenses[1].sharers[1]", |request| request.expenses[1].sharers = vec![0, u32::MAX]),
        ("expenses[1].sharers", |request| request.expenses[1].sharers = vec![0, 1, 0]),
        ("expenses[1].sharers", |request| request.portions = texts([0, 0, 1])),
        ("expenses[1].parts", |request| request.expenses[1].parts = texts([1])),
        ("expenses[1].parts", |request| request.expenses[1].parts = texts([0, 0])),
        ("expenses[1].parts[1]", |request| request.expenses[1].parts = texts([2, -1])),
        ("expenses[0].parts", |request| request.expenses[0].parts = texts([1, 1])),
        ("expenses", |request| request.settle_up = false),
        ("names", |request| request.names.clear()),
        ("portions", |request| request.portions = texts([1, 1])),
        ("contributions", |request| request.contributions = texts([1, 1, 1])),
        ("balances", |request| request.balances = texts([0, 0, 0])),
    ];
    let server = Server::start("");
    for (field, change) in changes {
        let mut request = ledger(3, vec![Expense::new(0, 5), expense(1, "2.5", &[0, 1], &[])]);
        change(&mut request);
        let status = server.client().split_payment(message(&request)).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument, "{field}: {status:?}");
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    }
}

#[test]
fn expenses_for_everyone_are_priced_once_and_distinct_sums_by_their_sharers() {
    let people = 20_000;
    let for_everyone = ledger(people, vec![Expense::new(0, 1); people]);
    let split = split::compute(&for_everyone, &within_ms(200)).unwrap();
    assert!(split.payouts.iter().all(|payout| payout.used.as_deref() == Some("1")));

    // A job that is cancelled from the start is priced, but not run.
    let budget = within_ms(30);
    budget.cancel.cancel();
    let all_but = |person: u32| {
        let sharers: Vec<_> = (0..500).filter(|&other| other != person).collect();
        expense(0, 1, &sharers, &[])
    };
    let alike = ledger(500, vec![all_but(0); 500]);
    assert_eq!(split::compute(&alike, &budget), Err(Error::Cancelled));
    let distinct = ledger(500, (0..500).map(all_but).collect());
    assert!(matches!(split::compute(&distinct, &budget), Err(Error::TooCostly { .. })));
}

#[test]
fn the_people_of_a_ledger_are_limited_as_contributors_are() {
    let budget = Budget::default().limits(Limits::default().contributors(2));
    let error = split::compute(&ledger(3, vec![Expense::new(0, 1)]), &budget).unwrap_err();
    assert!(matches!(error, Error::LimitExceeded { field, .. } if field == "names"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_default_limits_admit_a_million_expenses_for_everyone() {
    let server = Server::start("");
    let request = ledger(1000, vec![Expense::new(7, "12.34"); 1_000_000]);
    let reply = server.client().split_payment(message(&request)).await.unwrap().into_inner();
    assert_eq!(reply.payouts[7].paid, "12340000.00");
    assert_eq!(reply.payouts[999].used, "12340.00");
}
