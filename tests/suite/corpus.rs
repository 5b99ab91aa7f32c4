//! Runs the table reader's cases in `tests/corpus/`, whose README describes the format.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::messages::{Level, Message};
use crate::support::reckon;

/// A command, with the input above it and the expected lines below it.
struct Case {
    /// The command's line in the file, counted from 1.
    line: usize,
    arguments: String,
    input: Vec<u8>,
    expected: Vec<String>,
}

#[test]
fn every_case_gives_what_is_expected() {
    let is_blessing = std::env::var("RECKON_BLESS").is_ok_and(|value| value == "1");
    let mut mismatches = Vec::new();
    for path in files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let cases = parse(&path, &text);
        let results = run_all(&cases);
        if is_blessing {
            std::fs::write(&path, blessed(&text, &results)).unwrap();
            continue;
        }
        for (case, actual) in cases.iter().zip(results) {
            if actual != case.expected {
                mismatches.push(describe_mismatch(&path, case, &actual));
            }
        }
    }
    assert!(
        mismatches.is_empty(),
        "\n{}\n{} cases differ. To accept the new results, set RECKON_BLESS=1",
        mismatches.join("\n"),
        mismatches.len()
    );
}

fn files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus");
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn parse(path: &Path, text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut input = Vec::new();
    let mut is_input_used = true;
    for (number, line) in (1..).zip(text.lines()) {
        let place = format!("{}:{number}", path.display());
        let mut characters = line.chars();
        let marker = characters.next();
        let rest = characters.as_str();
        let rest = rest.strip_prefix(' ').unwrap_or(rest);

        if matches!(marker, Some('|' | '~')) && is_input_used {
            input.clear();
            is_input_used = false;
        }
        match marker {
            None | Some('#') => assert!(is_input_used, "{place}: expected input or a command"),
            Some('|') => input.extend(rest.bytes().chain(*b"\n")),
            Some('~') => {
                input.extend(unescape(rest).unwrap_or_else(|| panic!("{place}: bad escape")))
            }
            Some('$') => {
                cases.push(Case {
                    line: number,
                    arguments: rest.to_owned(),
                    input: input.clone(),
                    expected: Vec::new(),
                });
                is_input_used = true;
            }
            Some('=' | '!') => {
                let case = cases.last_mut().unwrap_or_else(|| panic!("{place}: no command above"));
                case.expected.push(line.to_owned());
            }
            Some(other) => panic!("{place}: a line cannot start with {other:?}"),
        }
    }
    assert!(is_input_used, "{}: the last input has no command", path.display());
    cases
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (byte, length) = match escape.chars().next()? {
            't' => (b'\t', 1),
            'r' => (b'\r', 1),
            'n' => (b'\n', 1),
            '\\' => (b'\\', 1),
            'x' => (u8::from_str_radix(escape.get(1..3)?, 16).ok()?, 3),
            _ => return None,
        };
        bytes.extend(before.bytes());
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

/// Each case's result, in the order of the cases.
fn run_all(cases: &[Case]) -> Vec<Vec<String>> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let workers: Vec<_> = cases
            .chunks(cases.len().div_ceil(threads).max(1))
            .map(|chunk| scope.spawn(|| chunk.iter().map(run).collect::<Vec<_>>()))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// The `=` and `!` lines that a case gives today.
fn run(case: &Case) -> Vec<String> {
    let (flags, summarize): (_, fn(&str) -> String) = match case.arguments.split(' ').next() {
        Some("power") => ("--format csv", weights),
        Some("rank") => ("--format json --quantiles 0%,50%,100%", quantiles),
        Some("split") => ("--format json", amounts),
        _ => panic!("line {}: the command must be power, rank or split", case.line),
    };
    let run = reckon(&format!("{} {flags}", case.arguments), &case.input);

    let mut lines = Vec::new();
    if run.status == 0 {
        lines.push(format!("= {}", summarize(&run.out)));
    } else {
        let is_refusal = run.status == 2 && run.out.is_empty() && run.has(Level::Error);
        assert!(is_refusal, "line {}: {}: {run:?}", case.line, case.arguments);
    }
    lines.extend(run.messages().iter().filter_map(describe_message));
    lines
}

fn weights(csv: &str) -> String {
    let mut voters = Vec::new();
    for record in csv::Reader::from_reader(csv.as_bytes()).records() {
        let record = record.unwrap();
        voters.push(format!("{}={}", record[0].replace('\n', "\\n"), &record[1]));
    }
    voters.join(", ")
}

/// With `--by`, the output has one labelled reply for each group.
fn quantiles(json: &str) -> String {
    let mut groups = Vec::new();
    for value in serde_json::Deserializer::from_str(json).into_iter::<Value>() {
        let value = value.unwrap();
        let label = value["label"].as_str().map_or(String::new(), |label| format!("{label}: "));
        let reply = value.get("reply").unwrap_or(&value);
        let count = &reply["valueCount"];
        let [min, median, max] = [0, 1, 2].map(|i| reply["quantiles"][i].as_str().unwrap());
        groups.push(format!("{label}count {count}, min {min}, median {median}, max {max}"));
    }
    groups.join("; ")
}

fn amounts(json: &str) -> String {
    let reply: Value = serde_json::from_str(json).unwrap();
    let mut people = Vec::new();
    for payout in reply["payouts"].as_array().unwrap() {
        let name = payout["name"].as_str().unwrap_or_default();
        people.push(format!("{name}={}", payout["amount"].as_str().unwrap()));
    }
    people.join(", ")
}

fn describe_message(message: &Message) -> Option<String> {
    let level = match message.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => return None,
    };
    let mut parts = vec![format!("! {level} {}", message.code)];
    parts.extend(message.line().map(|line| format!("line {line}")));
    parts.extend(message.flags().into_iter().map(str::to_owned));
    Some(parts.join(", "))
}

fn describe_mismatch(path: &Path, case: &Case, actual: &[String]) -> String {
    let mut text = format!("{}:{}: {}\n", path.display(), case.line, case.arguments);
    for line in &case.expected {
        text += &format!("  expected  {line}\n");
    }
    for line in actual {
        text += &format!("  actual    {line}\n");
    }
    text
}

/// The file's text, with each command's result in place of its expected lines.
fn blessed(text: &str, results: &[Vec<String>]) -> String {
    let mut results = results.iter();
    let mut lines = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with(['=', '!'])) {
        lines.push(line);
        if line.starts_with('$') {
            lines.extend(results.next().unwrap().iter().map(String::as_str));
        }
    }
    lines.join("\n") + "\n"
}
