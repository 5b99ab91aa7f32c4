//! The client as a process.

use std::process::Stdio;

use crate::support::{Run, Server, client_command, free_address, hard_game, reckon};

const BOGS: &str = "214 306 298 274 270 261 246 404 241 240 240 238 224 333 210";

fn chart(arguments: &str, input: &str) -> String {
    // Windows cannot replace a file that is open.
    let file = tempfile::Builder::new().suffix(".svg").tempfile().unwrap().into_temp_path();
    reckon(&format!("{arguments} --chart '{}'", file.display()), input).answer();
    let svg = std::fs::read_to_string(file).unwrap();
    assert!(!svg.contains("NaN"));
    roxmltree::Document::parse(&svg)
        .unwrap()
        .descendants()
        .filter(|node| node.is_text())
        .filter_map(|node| node.text())
        .collect()
}

#[test]
fn contest_samples_in_process_and_remote() {
    let server = Server::start("");
    let games =
        format!("\u{feff}17 1 7 3 12 9 1\r\n\r\n12\t1 7 3 12 9 1 \r\n2000 {BOGS}\n0 0 0\n\n");
    let swings = "2 14 2 18 14 2\n1 5 5 19 11 1\n2666 3934 3806 3474 3418 3218 3094 4734 3022 3006 3006 2978 2798 4402 2622\n0 0\n";
    for (command, input, want) in [
        ("power", &*games, swings),
        ("rank", "5 4\n2 4 6 8 10\n7 5 3 9\n", "3 2 1 4\n"),
        ("split", "3\n10 10 10\n", "33 33 33\n"),
        ("split", "2\n10 0\n", "100 0\n"),
        ("split", "2\n7 13\n", "5 95\n"),
    ] {
        assert_eq!(reckon(&format!("{command} --contest"), input).answer(), want);
        assert_eq!(
            reckon(&format!("--server http://{} {command} --contest -", server.address), input)
                .answer(),
            want
        );
    }
}

#[test]
fn wrong_input_exits_2_with_the_line_and_the_cause() {
    for (arguments, input, message) in [
        ("power --contest", "2 1 1\n\n3 1 two", "invalid-contest, line 3, two"),
        ("power --contest", "2 1 1\nhalf 1 1", "invalid-value, line 2"),
        ("power --contest", "2", "invalid-contest, line 1"),
        ("rank --contest", "2 1\n1 2", "invalid-contest, line 2"),
        ("rank --contest", "1 1\n1\n2\n3", "invalid-contest, line 4"),
        ("rank --contest", "1 1\nnan 2", "invalid-contest, line 2, nan"),
        ("split --contest", "x", "invalid-contest, line 1"),
        ("split --contest", "2\n0 0", "invalid-request, line 2"),
        ("power --quota 2", "name,votes\n\nA,1\nBee,-2", "invalid-value, line 4, Bee, -2"),
        ("power --quota 2", "name,votes,pop\nA,1,-5", "invalid-value, line 2"),
        ("power --quota 2", "town,2010,2020\nA,5,6\nB,4,3", "which-column, --weight-column"),
        ("power --quota 2 --and area:50%", "name,votes\nA,5", "unknown-column, area"),
        ("power --quota 2 no-such.csv", "", "cannot-read, no-such.csv"),
        (
            "power --quota 2 --weights 3,2,1 --fairest-weights --total-votes 2",
            "",
            "invalid-option, --total-votes",
        ),
        (
            "split --contributions 1 --payment 1.5 --decimals 0",
            "",
            "invalid-option, --payment, 1.5",
        ),
        (
            "power --quota 1 --weights 0,0 --populations 1,1 --fairest-quota",
            "",
            "invalid-option, --weights",
        ),
        ("power --quota 2 --weights -1,2", "", "invalid-option, --weights, -1"),
        ("rank --queries 1", "ms\n1\nNaN", "missing-number, line 3, NaN, ms"),
        ("split --payment 5", "who,paid,portion\nA,1,1\nB,1,-1", "invalid-value, line 3"),
    ] {
        reckon(arguments, input).assert_fails(2, message);
    }
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    for (arguments, flag) in [
        ("power --contest --quota 2", "--quota"),
        ("power --contest --format json", "--format"),
        ("power --quota 2 --weights 1 --weight-column votes", "--weight-column"),
        ("power --quota 2 --weights 1 --total-votes 5", "--fairest-weights"),
        ("power --quota 2 --weights 1 --lowest-quota 5", "--fairest-quota"),
        ("power --quota 2 --weights 1 --measure total-absolute", "--fairest-"),
        ("power --quota 2 --names a", "--weights"),
        ("power --quota 2 --sheet first", "--sheet"),
        ("rank --values 1 --queries 1 --query-column q", "--query-column"),
        (
            "split --payment 1 --contributions 1 --basis contribution --payer-portion 2",
            "--payer-portion",
        ),
    ] {
        let run = reckon(arguments, "2 1 1");
        let is_named = run.messages().iter().any(|message| message.has(flag));
        assert!(run.status == 2 && run.out.is_empty() && is_named, "{arguments}: {run:?}");
    }
}

#[test]
fn columns_are_found_by_header_by_flag_and_by_position() {
    let csv = |arguments: &str, input| reckon(&format!("{arguments} --format csv"), input).answer();
    let years = "town,2010,2020\nA,5,1\nB,4,3\n";
    assert!(csv("power --quota 3 --weight-column 2020", years).contains("\nB,3,2,1.0,"));
    assert!(csv("power --quota 3 --weight-column 3 --and 2010:9", years).contains("\nB,3,1,0.5,"));
    assert!(csv("power --quota 4", "Town,Population\nA,3\nB,1").ends_with(",veto,1,0.25,1.0\n"));
    assert!(
        csv("split --payment -9 --payer-portion 0", "who,paid,portions\nA,6,1\nB,6,2")
            .contains("\nA,6,-9,1.0")
    );
}

#[test]
fn json_is_the_reply() {
    let json =
        reckon("--format json rank --values -2,1.5,7 --queries -3,1.5 --percentile strict", "")
            .answer();
    let want =
        serde_json::json!({"counts": [0, 2], "percentiles": [0.0, 100.0 / 3.0], "valueCount": 3});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), want);
}

#[test]
fn batches_give_the_same_answer_as_one_message() {
    let values: String = (0..500).map(|i| format!("{}\n", f64::from(i * 37 % 101) / 2.0)).collect();
    for flags in ["", "--exclude-ties", "--percentile rank", "--percentile weak --exclude-ties"] {
        let ask = |batch| {
            reckon(
                &format!("rank --queries 3,7.5,0,50,12 --format csv {flags} --batch-size {batch}"),
                &values,
            )
            .answer()
        };
        assert_eq!(ask(3), ask(1000));
    }
    assert_eq!(
        reckon("rank --queries 0,50 --format csv --batch-size 7", values).answer(),
        "query,count\n0,5\n50,500\n"
    );
}

#[test]
fn names_stay_text_in_every_output() {
    let table =
        "name,votes\n=1+1,5\n\"\u{1b}[2J\u{9b}\u{202e}\",4\n<b>A&B</b>,3\n東京,2\nNo\u{308}rth,1\n";
    let outputs = ["table", "csv", "json"]
        .map(|format| reckon(&format!("power --quota 8 --format {format}"), table).answer());
    let drawn = chart("power --quota 8", table);
    assert!(
        outputs
            .iter()
            .chain([&drawn])
            .all(|output| !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']))
    );
    assert!(outputs[1].contains("\n'=1+1,") && drawn.contains("<b>A&B</b>"));
    let json: serde_json::Value = serde_json::from_str(&outputs[2]).unwrap();
    assert_eq!(json["voters"][1]["name"], "\u{1b}[2J\u{9b}\u{202e}");
    let widths: Vec<_> =
        outputs[0].lines().take(6).map(unicode_width::UnicodeWidthStr::width).collect();
    assert_eq!(widths, [widths[0]; 6]);
}

#[test]
fn an_estimate_says_so_everywhere_and_a_long_list_is_summed_up() {
    let holders = hard_game(300).weights.join("\n");
    reckon("power --quota 2/3", &holders).assert_fails(2, "too-costly, --method auto");
    let ask = |flags: &str| {
        reckon(&format!("power --quota 2/3 --method auto {flags}"), &holders).answer()
    };
    let table = ask("");
    let all = ask("--all");
    assert!(
        table.contains("estimates")
            && table.contains("the other 280")
            && !all.contains("the other")
    );
    assert!(
        ask("--format csv").contains(",estimated,")
            && ask("--format json").contains("\"estimated\": true")
    );
    assert!(chart("power --quota 2/3 --method auto", &holders).contains("Estimated"));
}

#[test]
fn shapley_shubik_is_estimated_with_bounds_where_it_cannot_be_counted() {
    let holders = hard_game(3000).weights.join("\n");
    reckon("power --quota 2/3 --shapley-shubik", &holders)
        .assert_fails(2, "too-costly, --method auto");
    let table = reckon("power --quota 2/3 --shapley-shubik --method auto", &holders).answer();
    assert!(table.contains("Shapley-Shubik within"), "{table}");

    let flags = "--quota 3 --weights 2,1,1 --index shapley-shubik --method estimate --format csv";
    let csv = reckon(&format!("power {flags}"), "").answer();
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].ends_with(",banzhaf_high,shapley_shubik_low,shapley_shubik_high"), "{csv}");
    let bounds: Vec<f64> = lines[1].rsplit(',').take(2).map(|cell| cell.parse().unwrap()).collect();
    assert!(bounds[1] < 2.0 / 3.0 && 2.0 / 3.0 < bounds[0] && bounds[0] < 0.667, "{csv}");
}

#[test]
fn charts_are_drawn_even_of_degenerate_input() {
    for (arguments, input, text) in [
        ("power --quota 9 --weights 0,0", "", "Power against vote share"),
        ("power --quota 1 --weights 1 --fairest-quota", "", "The fairest quota is 1"),
        (
            "power --quota 9 --weights 1e30,2e30 --fairest-quota --lowest-quota 2e30 --highest-quota 2e30 --allow-veto",
            "",
            "The fairest quota",
        ),
        ("power --quota 99", &"1\n".repeat(40), "All voters"),
        ("rank --queries 5", "ms\n", "0 values"),
        ("rank --queries 5", "5", "100.0%"),
        ("rank --values inf,-1e308,1e308 --queries -inf,0", "", "33.3%"),
        ("rank --values 1e-300,1e300 --queries 1", "", "logarithmic"),
        ("rank --values 9007199254740992000 --queries 9007199254740993000", "", "1 value"),
    ] {
        assert!(chart(arguments, input).contains(text), "{arguments}");
    }
}

#[test]
fn the_portable_kernels_give_the_same_answers() {
    let numbers: String = (1..=150).map(|i| format!("{}\n", i * i % 997)).collect();
    for arguments in [
        "power --quota 2/3 --shapley-shubik",
        "power --quota 20 --weights 1,2,3,4,5,6,7,8,9,1,2,3 --and members:5",
        "rank --queries 0,16,500,996",
    ] {
        let run = |simd| {
            Run::of(
                client_command(&format!("{arguments} --format json")).env("RECKON_SIMD", simd),
                &numbers,
            )
            .answer()
        };
        assert_eq!(run("off"), run("on"));
    }
    let lists = "weight,other\n".to_owned()
        + &(1..=14).map(|i| format!("{i},{}\n", i * i % 11)).collect::<String>();
    let run = |simd| {
        Run::of(
            client_command("power --quota 2/3 --and other:50%").env("RECKON_SIMD", simd),
            &lists,
        )
        .answer()
    };
    assert_eq!(run("off"), run("on"));
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let has_colour = |variables: &[(&str, &str)]| {
        Run::of(client_command("power --quota 2 --weights 2,1").envs(variables.iter().copied()), "")
            .answer()
            .contains('\u{1b}')
    };
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[]) && !has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn help_version_and_completions() {
    for command in ["power", "rank", "split"] {
        assert!(
            reckon(&format!("{command} --help"), "")
                .answer()
                .contains(&format!("Examples:\n  reckon {command}"))
        );
    }
    assert!(reckon("--version", "").answer().contains(env!("CARGO_PKG_VERSION")));
    assert!(reckon("completions bash", "").answer().contains("--fairest-weights"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    for format in ["table", "csv", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command =
            client_command(&format!("power --quota 2 --weights 1,1 --format {format}"));
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_timeout_and_a_missing_server_are_said_plainly() {
    reckon("power --quota '>50%' --timeout 0.2", hard_game(60).weights.join("\n"))
        .assert_fails(1, "deadline-exceeded");
    reckon(&format!("power --contest --server {}", free_address()), "2 1 1")
        .assert_fails(1, "server-unreachable");
}

#[test]
fn the_client_waits_for_a_server_that_is_starting_or_busy() {
    let stand_in = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = stand_in.local_addr().unwrap();
    std::thread::scope(|scope| {
        let early = scope
            .spawn(|| reckon(&format!("power --contest --server {address} --timeout 60"), "2 1 1"));
        // The client has tried, and failed, before there is a server.
        drop(stand_in.accept().unwrap());
        drop(stand_in);
        let server = Server::start(&format!("--listen {address} --max-jobs 1 --max-queue 0"));
        assert_eq!(early.join().unwrap().answer(), "1 1\n");

        let ask = |voters, timeout| {
            let arguments = format!("power --quota '>50%' --server {address} --timeout {timeout}");
            scope.spawn(move || reckon(&arguments, hard_game(voters).weights.join("\n")))
        };
        let _blocker = ask(60, 3);
        server.shows("reckon_jobs_running 1");
        assert!(ask(44, 60).join().unwrap().answer().contains("Swings"));
        server.logged(|line| line["status"] == "RESOURCE_EXHAUSTED");
    });
}

#[test]
fn a_chart_is_never_written_over_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let [table, link] = ["table.csv", "link.svg"].map(|name| folder.path().join(name));
    std::fs::write(&table, "5\n4\n").and_then(|()| std::fs::hard_link(&table, link)).unwrap();
    for arguments in [
        "power table.csv --quota 5",
        "rank --values 1 --queries-file table.csv",
        "rank --queries 1",
    ] {
        let mut command = client_command(&format!("{arguments} --chart link.svg"));
        let output = command
            .current_dir(&folder)
            .stdin(std::fs::File::open(&table).unwrap())
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("[invalid-option]"), "{output:?}");
        assert_eq!(std::fs::read_to_string(&table).unwrap(), "5\n4\n");
    }
}

#[test]
fn a_local_run_needs_no_standard_error_and_no_credentials() {
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = client_command("power --quota 9 --weights 1,1 --format csv");
    let output = command.env("RECKON_TOKEN_FILE", "no-such-file").stderr(closed).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"name,"), "{output:?}");
    reckon("power --contest --token-file t", "")
        .assert_fails(2, "missing-option, --server, --token-file");
}
