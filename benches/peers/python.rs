//! The peers that live in Python, in the interpreter that `BENCH_PYTHON` names.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use bytemuck::Pod;
use serde_json::{Value, json};

pub struct Python {
    process: Child,
    results: BufReader<ChildStdout>,
}

impl Python {
    pub fn start() -> Option<Self> {
        let mut command = Command::new(std::env::var_os("BENCH_PYTHON")?);
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/python_peers.py"));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("BENCH_PYTHON runs");
        let mut python =
            Self { results: BufReader::new(process.stdout.take().expect("it is piped")), process };
        eprintln!("{}", python.result());
        Some(python)
    }

    fn result(&mut self) -> Value {
        let mut line = String::new();
        self.results.read_line(&mut line).expect("the peer writes text");
        serde_json::from_str(&line)
            .expect("the peer answers; docs/performance.md says what it needs")
    }

    pub fn run(&mut self, job: &Value) -> (f64, Value) {
        writeln!(self.process.stdin.as_mut().expect("it is piped"), "{job}")
            .expect("the peer reads");
        let result = self.result();
        (result["seconds"].as_f64().expect("a time"), result)
    }

    /// NumPy's time, once its counts are seen to be `ours`.
    pub fn ranks<T: Pod>(&mut self, values: &[T], queries: &[T], runs: usize, ours: &[u32]) -> f64 {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let [values_path, queries_path, counts] =
            ["values", "queries", "counts"].map(|name| folder.path().join(name));
        for (path, numbers) in [(&values_path, values), (&queries_path, queries)] {
            std::fs::write(path, bytemuck::cast_slice(numbers)).expect("room for the input");
        }
        let dtype = if std::any::type_name::<T>() == "f64" { "float64" } else { "int64" };
        let job = json!({"kind": "ranks", "values": values_path, "queries": queries_path, "counts": counts, "dtype": dtype, "runs": runs});
        let (seconds, _) = self.run(&job);
        assert!(
            std::fs::read(counts).expect("counts") == bytemuck::cast_slice::<u32, u8>(ours),
            "NumPy's counts differ"
        );
        seconds
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().expect("the peer ends with its input");
    }
}
