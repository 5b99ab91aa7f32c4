//! A refusal of fields that cannot go together names both, over a real socket.

use reckon::proto::compute_power_request::{Index, Method};
use reckon::proto::fairness_goal::Search;
use reckon::proto::split_payment_request::Basis;
use reckon::proto::*;
use tonic::Status;
use tonic_types::StatusExt;

use crate::support::{Server, game, texts};

/// Sets one field of a request, named as the protocol names it.
fn set_power_field(request: &mut ComputePowerRequest, field: &str) {
    let rules = vec![Rule { quota: "2".into(), weights: Vec::new() }];
    match field {
        "quota" => request.quota = "4".into(),
        "method" => request.set_method(Method::Estimate),
        "indices" => request.push_indices(Index::Holler),
        "also_required" => request.also_required = rules,
        "alternatives" => request.alternatives = vec![RuleSet { rules }],
        "headcounts" => request.headcounts = vec![1, 1, 2],
        "blocs" => request.blocs = texts(["a", "a", ""]),
        "rivals" => request.rivals = vec![Rivals { voter: 0, refuses: vec![1] }],
        "coalitions" => request.coalitions = Some(CoalitionQuery::default()),
        "fairness.tolerance" => request.fairness.get_or_insert_default().tolerance = "5%".into(),
        "fairness.vote_tolerance" => {
            request.fairness.get_or_insert_default().vote_tolerance = "5%".into();
        }
        "fairness.allow_veto" => request.fairness.get_or_insert_default().allow_veto = true,
        "fairness.weight_search.no_veto" => {
            let search = Search::WeightSearch(WeightSearch { no_veto: true, ..Default::default() });
            request.fairness.get_or_insert_default().search = Some(search);
        }
        "fairness.quota_search" => {
            let search = Search::QuotaSearch(QuotaSearch::default());
            request.fairness.get_or_insert_default().search = Some(search);
        }
        "fairness.weight_search" => {
            let search =
                Search::WeightSearch(WeightSearch { total_votes: 20, ..Default::default() });
            request.fairness.get_or_insert_default().search = Some(search);
        }
        _ => panic!("no example of {field}"),
    }
}

fn set_split_field(request: &mut SplitPaymentRequest, field: &str) {
    match field {
        "settle_up" => request.settle_up = true,
        "payment" => request.payment = "10".into(),
        "basis" => request.set_basis(Basis::Contribution),
        "contributions" => request.contributions = texts([1, 5]),
        "portions" => request.portions = texts([1, 2]),
        "balances" => request.balances = texts([5, -5]),
        "expenses" => request.expenses = vec![Expense { amount: "5".into(), ..Default::default() }],
        _ => panic!("no example of {field}"),
    }
}

#[track_caller]
fn assert_refuses(status: &Status, field: &str, other: Option<&str>) {
    let info = status.get_details_error_info().unwrap();
    assert_eq!(info.reason, "INVALID_FIELD", "{status}");
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    assert_eq!(info.metadata.get("conflicts_with").map(String::as_str), other, "{field}");
}

#[tokio::test]
async fn a_conflict_in_a_power_request_names_the_other_field() {
    // The field that is refused, the one that it conflicts with, and any other that is set.
    let cases = [
        ("headcounts", Some("rivals"), None),
        ("headcounts", Some("blocs"), None),
        ("headcounts", Some("coalitions"), None),
        ("blocs", Some("rivals"), None),
        ("fairness.quota_search", Some("also_required"), None),
        ("fairness.quota_search", Some("rivals"), None),
        ("fairness.weight_search", Some("alternatives"), None),
        ("fairness.tolerance", Some("fairness.quota_search"), None),
        ("fairness.tolerance", Some("quota"), Some("fairness.weight_search")),
        ("fairness.tolerance", None, None),
        ("fairness.vote_tolerance", Some("fairness.quota_search"), None),
        ("fairness.vote_tolerance", None, None),
        ("fairness.allow_veto", Some("fairness.weight_search.no_veto"), None),
        ("fairness.allow_veto", None, None),
        ("method", Some("also_required"), None),
        ("method", Some("alternatives"), None),
        ("method", Some("rivals"), None),
        ("method", Some("indices"), None),
        ("method", Some("blocs"), None),
        ("method", Some("coalitions"), None),
        ("method", Some("fairness.quota_search"), None),
        ("method", Some("fairness.weight_search"), None),
    ];
    let server = Server::start("");
    for (field, other, also) in cases {
        let mut request = game(">50%", [3, 2, 1]);
        for field in [Some(field), other, also].into_iter().flatten() {
            set_power_field(&mut request, field);
        }
        let status = server.client().compute_power(request).await.unwrap_err();
        assert_refuses(&status, field, other);
    }
}

#[tokio::test]
async fn a_conflict_in_a_split_request_names_the_other_field() {
    let cases = [
        ("payment", Some("settle_up"), None),
        ("basis", Some("settle_up"), None),
        ("contributions", Some("expenses"), Some("settle_up")),
        ("portions", Some("balances"), Some("settle_up")),
        ("portions", Some("basis"), None),
        ("balances", None, None),
    ];
    let server = Server::start("");
    for (field, other, also) in cases {
        let mut request = SplitPaymentRequest::default();
        for field in [Some(field), other, also].into_iter().flatten() {
            set_split_field(&mut request, field);
        }
        let status = server.client().split_payment(request).await.unwrap_err();
        assert_refuses(&status, field, other);
    }
}
