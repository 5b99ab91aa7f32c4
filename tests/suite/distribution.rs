//! How `rank` shows its figures to people: in the table, and in the chart.

use crate::support::reckon;

/// From 1 ms to 100 ms, in turn for two paths.
fn latencies() -> String {
    let rows = (1..=100).map(|ms| format!("/{},{ms} ms\n", ["a", "b"][ms % 2]));
    format!("path,latency\n{}", String::from_iter(rows))
}

/// Each text of the chart, with its place.
fn labels(flags: &str, table: &str) -> Vec<(String, f64, f64)> {
    let file = tempfile::Builder::new().suffix(".svg").tempfile().unwrap().into_temp_path();
    reckon(&format!("rank {flags} --chart '{}'", file.display()), table).answer();
    let svg = std::fs::read_to_string(file).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let mut labels = Vec::new();
    for node in document.descendants().filter(|node| node.has_tag_name("text")) {
        let [x, y] = ["x", "y"].map(|name| node.attribute(name).unwrap().parse().unwrap());
        labels.push((node.text().unwrap_or_default().trim().to_owned(), x, y));
    }
    labels
}

#[track_caller]
fn assert_says(flags: &str, table: &str, wanted: &[&str]) {
    let labels = labels(flags, table);
    for wanted in wanted {
        assert!(labels.iter().any(|(text, ..)| text == wanted), "{wanted}: {labels:?}");
    }
}

#[test]
fn the_chart_names_the_column_and_labels_each_mark() {
    let table = latencies();
    let alone = ["latency (ms)", "≤ 20 ms", "20.0%", "p50: 50.5 ms", "p99.9: 99.9 ms"];
    assert_says("--queries 20 --quantiles 50%,0.999", &table, &alone);
    assert_says("--queries 20 --exclude-ties", &table, &["< 20 ms", "19.0%"]);
    let grouped = ["≤ 20 ms", "p50", "/a (20.0% ≤ 20 ms, p50: 51 ms)"];
    assert_says("--by path --queries 20 --quantiles 50%", &table, &grouped);
    let skewed = ["value, logarithmic", "Zero is drawn at the left edge"];
    assert_says("--quantiles 50%", "0\n1\n2\n3\n9000\n", &skewed);
}

#[test]
fn crowded_labels_move_apart_and_those_left_out_are_counted() {
    let queries = Vec::from_iter((50..80).map(|query| query.to_string())).join(",");
    let shares = Vec::from_iter((70..100).map(|percent| format!("{percent}%"))).join(",");
    let labels = labels(&format!("--queries {queries} --quantiles {shares}"), &latencies());
    let starting =
        |start| Vec::from_iter(labels.iter().filter(|(text, ..)| text.starts_with(start)));

    let rules = starting('≤');
    assert!(rules.windows(2).all(|pair| pair[1].1 - pair[0].1 >= 56.0), "{rules:?}");
    let levels = starting('p');
    assert!(levels.windows(2).all(|pair| pair[1].2 - pair[0].2 >= 15.0), "{levels:?}");
    for (drawn, what) in [(rules.len(), "queries"), (levels.len(), "quantiles")] {
        let caption = format!("There is room to mark {drawn} of the 30 {what}");
        assert!(drawn > 5 && labels.iter().any(|(text, ..)| *text == caption), "{labels:?}");
    }
}

#[test]
fn only_people_get_rounded_quantiles_and_a_unit() {
    let table = "latency\n100.123456 ms\n200 ms\n";
    let shown = reckon("rank --quantiles 0%,100%", table).answer();
    for wanted in ["latency (ms)", " 100.12\n", " 200.00\n", "shown rounded"] {
        assert!(shown.contains(wanted), "{shown}");
    }
    let csv = reckon("rank --quantiles 0%,100% --format csv", table).answer();
    assert_eq!(csv, "quantile,value\n0%,100.123456\n100%,200\n");
}
