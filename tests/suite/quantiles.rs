//! Quantiles against sorting, in the library and from a file.

use proptest::collection::vec;
use proptest::prelude::*;
use reckon::Budget;
use reckon::rank::{self, Numbers, QuantileMethod};

use crate::oracle::seeded;
use crate::support::{Server, reckon, texts};

fn quantiles(
    values: Numbers,
    shares: &[String],
    method: QuantileMethod,
) -> Result<Vec<String>, reckon::Error> {
    let request = rank::Request::quantiles_of(values, shares).quantile_method(method);
    Ok(rank::compute(&request, &Budget::default())?.quantiles)
}

fn thousandths(text: &str) -> i128 {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    format!("{whole}{fraction:0<3}").parse().unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_method_is_exact(values in vec(prop_oneof![any::<i64>(), -3..3i64], 1..30), share in prop_oneof![0..=1000usize, Just(500), Just(0), Just(1000)]) {
        use QuantileMethod::*;
        let mut sorted = values.clone();
        sorted.sort();
        let at = |i: usize| i128::from(sorted[i]);
        let place = share * (sorted.len() - 1);
        let lower = at(place / 1000);
        let higher = at(place.div_ceil(1000));
        for (method, wanted) in [
            (Linear, 1000 * lower + (higher - lower) * (place % 1000) as i128),
            (InvertedCdf, 1000 * at((share * sorted.len()).div_ceil(1000).max(1) - 1)),
            (Lower, 1000 * lower),
            (Higher, 1000 * higher),
            (Nearest, 1000 * at((place as f64 / 1000.0).round_ties_even() as usize)),
            (Midpoint, 500 * (lower + higher)),
        ] {
            let found = quantiles(Numbers::Integers(&values), &[format!("{share}e-3")], method).unwrap();
            prop_assert_eq!(thousandths(&found[0]), wanted, "{:?}", method);
        }
    }
}

#[test]
fn reals_count_as_their_shortest_decimals() {
    let median =
        |values: &[f64]| quantiles(Numbers::Reals(values), &texts(["50%"]), QuantileMethod::Linear);
    assert_eq!(median(&[0.1, 0.2]).unwrap(), ["0.15"]);
    assert_eq!(median(&[-0.0]).unwrap(), ["0"]);
    assert_eq!(median(&[1.0, f64::INFINITY]).unwrap(), ["inf"]);
    assert!(median(&[f64::NEG_INFINITY, f64::INFINITY]).is_err() && median(&[]).is_err());
}

#[test]
fn groups_of_a_long_file_get_the_quantiles_of_their_own_values_in_order_of_first_appearance() {
    let mut random = fastrand::Rng::with_seed(1);
    let labels = ["/z", "/ä", "/a"];
    let shares = texts(["0", "50%", "0.999"]);
    let mut log = "path,ms\n".to_owned();
    let mut values = [const { Vec::new() }; 3];
    for row in 0..400_000 {
        let group = if row % 5000 == 1 {
            1
        } else if row > 200_000 && row % 8 == 0 {
            2
        } else {
            0
        };
        let value = if random.bool() { 7.0 } else { f64::from(random.u32(..1_000_000)) / 4.0 };
        values[group].push(value);
        log += &format!("{},{value}\n", labels[group]);
    }
    let mut wanted = "group,quantile,value\n".to_owned();
    for (label, values) in labels.iter().zip(&values) {
        for (share, value) in shares
            .iter()
            .zip(quantiles(Numbers::Reals(values), &shares, QuantileMethod::Linear).unwrap())
        {
            wanted += &format!("{label},{share},{value}\n");
        }
    }
    let server = Server::start("");
    for flags in [String::new(), format!("--batch-size 999 --server http://{}", server.address)] {
        assert_eq!(
            reckon(&format!("rank --by path --quantiles 0,50%,0.999 --format csv {flags}"), &log)
                .answer(),
            wanted
        );
    }
}

#[test]
fn long_integers_among_reals_are_not_rounded() {
    let csv = reckon(
        "rank --values 0.5,9007199254740993,9007199254740992 --quantiles 25%,75% --format csv",
        "",
    )
    .answer();
    assert_eq!(csv, "quantile,value\n25%,4503599627370496.25\n75%,9007199254740992.5\n");
    reckon("rank --values 1 --quantiles 95", "")
        .assert_fails(2, "invalid-option, --quantiles, 95%");
}

#[test]
fn each_row_keeps_its_name_and_its_place() {
    let class = "Student,Class,Score\nAna,x,91\nGus,x,\nBen,y,78\nCy,x,60\n";
    let csv = reckon("rank --each --by Class --skip-empty --format csv", class).answer();
    assert_eq!(
        csv,
        "group,name,value,count,percentile\nx,Ana,91,2,100.0\nx,Gus,,,\ny,Ben,78,1,100.0\nx,Cy,60,1,50.0\n"
    );
}

#[test]
fn values_with_counts_are_ranked_as_if_each_were_repeated() {
    let counted = "latency_ms,count\n10,3\n25,0\n40,1\n70,2\n";
    let repeated = "latency_ms\n10\n10\n10\n40\n70\n70\n";
    for question in ["--quantiles 0,50%,90%", "--queries 5,10,30,70"] {
        let flags = format!("rank {question} --format csv");
        let asked = reckon(&flags, counted);
        assert!(asked.status == 2 && asked.suggests("--count-column"), "{asked:?}");
        let answer = reckon(&format!("{flags} --count-column count"), counted).answer();
        assert_eq!(answer, reckon(&flags, repeated).answer());
    }
}
