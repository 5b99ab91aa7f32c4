//! Ranks in process, beside NumPy's sort and searchsorted.

use bytemuck::Pod;
use fastrand::Rng;
use reckon::Budget;
use reckon::rank::{self, Numbers};

use crate::inputs::{self, draw, normal};
use crate::python::Python;
use crate::server::Server;
use crate::{compared, header, quickest};

type Shape<T> = (&'static str, fn(&mut Rng) -> T);

const UNIFORM: Shape<i64> = ("uniform", |random| random.i64(-1_000_000_000..1_000_000_000));

const INTEGERS: [Shape<i64>; 5] = [
    UNIFORM,
    ("log-normal", |random| (9.0 + 3.0 * normal(random)).exp() as i64),
    ("16 tight clusters", |random| {
        Rng::with_seed(random.u64(..16)).i64(..) / 2 + random.i64(0..100_000)
    }),
    ("16 distinct values", |random| Rng::with_seed(random.u64(..16)).i64(..)),
    ("full 64-bit range", |random| random.i64(..)),
];

const REALS: [Shape<f64>; 2] = [("normal reals", normal), ("uniform reals", Rng::f64)];

pub fn beside_numpy() {
    let mut python = Python::start();
    header(&["Shape", "Values", "Queries", "Reckon", "NumPy", "Ratio"]);
    for size in [200_000, 10_000_000] {
        for (name, shape) in INTEGERS {
            row(name, &draw(1, size, shape), &draw(2, size, shape), Numbers::Integers, &mut python);
        }
        for (name, shape) in REALS {
            row(name, &draw(1, size, shape), &draw(2, size, shape), Numbers::Reals, &mut python);
        }
        let mut values = draw(1, size, UNIFORM.1);
        let mut queries = draw(2, size, UNIFORM.1);
        for (n, m) in [(size, 10), (size, size / 50), (size / 50, size), (100, size)] {
            row("lopsided", &values[..n], &queries[..m], Numbers::Integers, &mut python);
        }
        values[size / 2] = i64::MAX;
        row("one outlier", &values, &queries, Numbers::Integers, &mut python);
        values.sort_unstable();
        queries.sort_unstable();
        row("sorted", &values, &queries, Numbers::Integers, &mut python);
    }

    let server = Server::start();
    let request = inputs::ranks(3_000_000);
    let (ours, reply) = quickest(7, || server.ranks(&request));
    let theirs = python
        .as_mut()
        .map(|python| python.ranks(&request.values, &request.queries, 7, &reply.counts));
    println!("| uniform, whole RPC | 3000000 | 3000000 | {} |", compared(ours, theirs));
}

fn row<'a, T: Pod>(
    name: &str,
    values: &'a [T],
    queries: &'a [T],
    side: fn(&'a [T]) -> Numbers<'a>,
    python: &mut Option<Python>,
) {
    let (rounds, runs) = if values.len().max(queries.len()) > 1_000_000 { (1, 3) } else { (8, 8) };
    let request = rank::Request::new(side(values), side(queries));
    // The two take turns, so that a slow spell falls on both.
    let mut ours = f64::INFINITY;
    let mut theirs: Option<f64> = None;
    for _ in 0..rounds {
        let (seconds, ranks) =
            quickest(runs, || rank::compute(&request, &Budget::default()).expect("an answer"));
        ours = ours.min(seconds);
        if let Some(python) = python {
            let seconds = python.ranks(values, queries, runs, &ranks.counts);
            theirs = Some(theirs.map_or(seconds, |least| least.min(seconds)));
        }
    }
    println!("| {name} | {} | {} | {} |", values.len(), queries.len(), compared(ours, theirs));
}

pub fn quantiles() {
    let mut python = Python::start();
    let values = draw(1, 10_000_000, normal);
    let shares = ["0.5", "0.95", "0.99"].map(String::from);
    let file = tempfile::NamedTempFile::new().expect("a scratch file");
    std::fs::write(&file, bytemuck::cast_slice(&values)).expect("room for the values");
    let request = rank::Request::quantiles_of(Numbers::Reals(&values), &shares);
    let (ours, ranks) =
        quickest(5, || rank::compute(&request, &Budget::default()).expect("an answer"));
    let run = |python: &mut Python| {
        let (seconds, result) =
            python.run(&serde_json::json!({"kind": "quantiles", "values": file.path()}));
        for (i, ours) in ranks.rounded_quantiles().into_iter().enumerate() {
            let theirs = result["answers"][i].as_f64().expect("an answer");
            assert!((ours - theirs).abs() < 1e-9, "NumPy differs");
        }
        seconds
    };
    let theirs = (0..5).filter_map(|_| python.as_mut().map(run)).reduce(f64::min);
    header(&["In process", "Reckon", "NumPy", "Ratio"]);
    println!("| Three quantiles of ten million normal reals | {} |", compared(ours, theirs));
}
