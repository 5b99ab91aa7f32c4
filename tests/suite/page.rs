//! `reckon web` through a socket. What needs a browser is in `tests/browser/`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Process, Run, Server, client_command, hard_game, reckon};

const BOARD: &str = "Town,Population,Votes\nAsh,5200,5\nBirch,3100,3\nCedar,1900,2\nDale,1100,1\n";
const PARTIES: &str = "Party,Seats\nHarbour,44\nMeadow,31\nLantern,19\nQuarry,15\nThistle,11\n";
const LEDGER: &str = "Paid by,Amount,For\nIda,90.00,\nMax,30.50,Ida;Max\nNoor,12.00,\n";
const CLAIMS: &str = "Claimant,Loss\nAldous,900.00\nBrandt,420.00\nCorvi,150.00\n";
const WAITS: &str = "Desk,Minutes\nTax,4\nTax,9.5\nTax,6\nPermits,21\nPermits,12\n";

/// With a space, so that the command has to quote it.
const TABLE_NAME: &str = "my table.csv";

struct Page {
    _process: Process,
    address: String,
    /// What follows the address in the one that it prints.
    path: String,
    /// Its working directory, which starts empty.
    folder: TempDir,
}

impl Page {
    fn start(flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = client_command(&format!("web --listen 127.0.0.1:0 --no-open {flags}"));
        command.current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process(command.spawn().unwrap());

        let mut first_line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
        let url = first_line.trim_end().strip_prefix("http://").expect(&first_line);
        let (address, path) = url.split_at(url.find('/').unwrap_or(url.len()));
        Self { _process: process, address: address.to_owned(), path: path.to_owned(), folder }
    }

    /// Sends a request, and leaves its reply unread. `headers` may replace the usual ones.
    fn send(&self, method_and_path: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let length = body.len().to_string();
        let usual =
            [("Host", &*self.address), ("Content-Length", &length), ("Connection", "close")];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let mut request = format!("{method_and_path} HTTP/1.1\r\n");
        for (name, value) in kept.chain(headers) {
            request += &format!("{name}: {value}\r\n");
        }

        let mut socket = TcpStream::connect(&self.address).unwrap();
        // This turns a hang into a failure, and times nothing.
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        socket.write_all(format!("{request}\r\n{body}").as_bytes()).unwrap();
        socket
    }

    fn fetch(&self, method_and_path: &str, headers: &[(&str, &str)], body: &str) -> Response {
        let mut text = String::new();
        self.send(method_and_path, headers, body).read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Response { status, head: head.to_owned(), body: body.to_owned() }
    }

    fn get(&self, path: &str) -> Response {
        self.fetch(&format!("GET {path}"), &[], "")
    }

    #[track_caller]
    fn file(&self, ending: &str, words: &str, table: &str) -> String {
        let answer = &self.ask(words, table)["answer"];
        let is_wanted = |file: &&Value| file["name"].as_str().unwrap().ends_with(ending);
        let text = match ending {
            "svg" => &parts(answer, "chart").next().unwrap()["wide"],
            _ => &items(&answer["files"]).iter().find(is_wanted).unwrap()["text"],
        };
        let text = text.as_str().unwrap();
        if ending == "csv" { text.strip_prefix('\u{feff}').unwrap() } else { text }.to_owned()
    }

    /// What the page's script is given to show.
    #[track_caller]
    fn ask(&self, words: &str, table: &str) -> Value {
        let response = self.fetch("POST /answer", &[], &form(words, table));
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Response {
    fn header(&self, name: &str) -> &str {
        let value = self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no {name} in {}", self.head))
    }
}

/// What the page posts. `words` are the subcommand, and then each `--switch` or `--option=value`.
fn form(words: &str, table: &str) -> String {
    let words = shlex::split(words).unwrap();
    let options = words[1..].iter().map(|word| match word.split_once('=') {
        Some((option, value)) => json!({ "option": option, "value": value }),
        None => json!({ "option": word, "value": null }),
    });
    let head = json!({
        "subcommand": words[0],
        "options": options.collect::<Value>(),
        "tableName": TABLE_NAME,
    });
    format!("{head}\n{table}")
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

fn parts<'a>(answer: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    items(&answer["parts"]).iter().filter(move |part| part["kind"] == kind)
}

#[track_caller]
fn error_in(reply: &Value) -> &Value {
    assert!(reply["answer"].is_null(), "{reply}");
    let error = items(&reply["messages"]).iter().find(|message| message["severity"] == "error");
    error.unwrap_or_else(|| panic!("no error in {reply}"))
}

/// Each text between `opening` and the next double quote.
fn quoted_after<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(opening).skip(1).map(|rest| rest.split('"').next().unwrap())
}

#[test]
fn the_first_line_of_output_is_the_address_of_the_page() {
    let page = Page::start("");
    let port = page.address.strip_prefix("127.0.0.1:").unwrap();
    assert_ne!(port.parse::<u16>().unwrap(), 0);
    assert!(page.get("/").body.contains("<title>Reckon</title>"));
}

#[test]
fn every_file_that_the_page_refers_to_is_served() {
    let page = Page::start("");
    let mut waiting = vec!["/".to_owned()];
    let mut served = BTreeSet::new();
    while let Some(path) = waiting.pop() {
        if !served.insert(path.clone()) {
            continue;
        }
        assert!(path.starts_with('/') && !path.starts_with("//"), "{path} is from elsewhere");
        let response = page.get(&path);
        assert_eq!(response.status, 200, "{path}");
        let content_type = match path.rsplit('.').next().unwrap() {
            "js" => "text/javascript",
            "css" => "text/css",
            "svg" => "image/svg+xml",
            _ => "text/html",
        };
        assert!(response.header("content-type").starts_with(content_type), "{path}");

        for opening in [" src=\"", " href=\"", " from \"."] {
            let paths = quoted_after(&response.body, opening).filter(|it| !it.starts_with('#'));
            waiting.extend(paths.map(str::to_owned));
        }
    }
    let sources = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/cli/web/page")).unwrap();
    assert_eq!(served.len(), sources.count(), "{served:?}");
    assert_eq!(page.get("/Cargo.toml").status, 404);
}

#[test]
fn the_policy_allows_nothing_inline_or_from_elsewhere() {
    let page = Page::start("");
    let report = page.fetch("POST /answer", &[], &form("power --quota=6", BOARD));
    for response in [page.get("/"), page.get("/absent"), report] {
        let policy = response.header("content-security-policy");
        assert!(policy.contains("default-src 'none'"), "{policy}");
        assert!(policy.contains("frame-ancestors 'none'"), "{policy}");
        for source in policy.split(';').flat_map(|rule| rule.split_whitespace().skip(1)) {
            assert!(["'none'", "'self'"].contains(&source), "{policy}");
        }
        assert_eq!(response.header("x-content-type-options"), "nosniff");
    }
}

#[test]
fn a_foreign_host_is_refused() {
    let page = Page::start("");
    let status = |host| page.fetch("GET /", &[("Host", host)], "").status;
    for host in ["elsewhere.test", "localhost.elsewhere.test", "127.0.0.1.elsewhere.test:80", ""] {
        assert_eq!(status(host), 421, "{host}");
    }
    for host in ["localhost", "localhost:9000", "[::1]:9000"] {
        assert_eq!(status(host), 200, "{host}");
    }
}

#[test]
fn a_post_from_another_site_is_refused() {
    let page = Page::start("");
    for header in [
        ("Origin", "http://elsewhere.test"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ] {
        assert_eq!(page.fetch("POST /answer", &[header], "").status, 403, "{header:?}");
    }

    let origin = format!("http://{}", page.address);
    let own = [("Origin", &*origin), ("Sec-Fetch-Site", "same-origin")];
    let response = page.fetch("POST /answer", &own, &form("power --quota=6", BOARD));
    assert_eq!(response.status, 200);
}

#[test]
fn an_upload_past_the_limit_is_refused_before_any_of_it_is_sent() {
    let length = (130 << 20).to_string();
    let response = Page::start("").fetch("POST /answer", &[("Content-Length", &length)], "");
    assert_eq!(response.status, 413);
    assert!(response.body.contains("128 MiB"), "{}", response.body);
}

#[test]
fn a_post_that_is_not_the_form_is_refused() {
    let page = Page::start("");
    for body in ["", "quota=6\n", "{}\n", &form("poster", BOARD)] {
        assert_eq!(page.fetch("POST /answer", &[], body).status, 400, "{body}");
    }
}

#[test]
fn a_taken_port_says_what_to_do() {
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = holder.local_addr().unwrap();
    let run = reckon(&format!("web --no-open --listen {address}"), "");
    run.assert_fails(1, &format!("cannot-listen, {address}"));
    // Every other test here follows this suggestion.
    run.assert_fails(1, "cannot-listen, --listen 127.0.0.1:0");
}

#[test]
fn an_option_that_names_a_path_or_a_server_is_refused() {
    let page = Page::start("");
    let server = Server::start("");
    fs::write(page.folder.path().join("private.txt"), "1\n2\n").unwrap();
    for (words, table) in [
        ("power --quota=6 --chart=out.svg", BOARD),
        ("power --quota=6 --report=out.html", BOARD),
        ("split --settle --report=out.html", LEDGER),
        ("rank --queries-file=private.txt", WAITS),
        ("rank --token-file=private.txt", WAITS),
        ("rank private.txt", WAITS),
        ("rank -- private.txt", WAITS),
        (&format!("power --quota=6 --server=http://{}", server.address), BOARD),
    ] {
        let reply = page.ask(words, table);
        assert_eq!(error_in(&reply)["code"], "unknown-option", "{words}");
    }
    assert_eq!(fs::read_dir(&page.folder).unwrap().count(), 1);
    assert!(!server.log().contains("ComputePower"));
}

#[test]
fn each_job_gives_the_same_files_as_the_command_that_it_shows() {
    let page = Page::start("");
    let all = &["csv", "html", "svg"][..];
    for (words, table, files) in [
        ("power --quota=>50% --quota=2/3 '--title=The board'", BOARD, all),
        ("power --quota=>50% --fairest-weights --total-votes=15", BOARD, all),
        ("power --coalitions --quota=>50% --with=Meadow --never=Meadow,Quarry", PARTIES, all),
        ("split --settle", LEDGER, &["csv", "html"]),
        ("split --payment=600.00 --basis=contribution --cap=300", CLAIMS, &["csv", "html"]),
        ("rank --by=Desk '--quantiles=50%, 90%'", WAITS, &["csv", "svg"]),
    ] {
        let reply = page.ask(words, table);
        assert!(reply["answer"].is_object(), "{reply}");
        let arguments = reply["command"].as_str().unwrap().strip_prefix("reckon ").unwrap();

        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(TABLE_NAME), table).unwrap();
        let printed = |more: &str| {
            let mut command = client_command(&format!("{arguments} {more}"));
            Run::of(command.current_dir(&folder), "").answer()
        };
        let written = |more: &str, name: &str| {
            printed(more);
            fs::read_to_string(folder.path().join(name)).unwrap()
        };
        for &wanted in files {
            let expected = match wanted {
                "csv" => printed("--format csv"),
                "html" => written("", "report.html"),
                _ => written("", "chart.svg"),
            };
            // The command draws every chart in one file, and the page draws each by itself.
            let body = |text: &str| text.lines().skip(2).take(20).collect::<String>();
            let ours = page.file(wanted, words, table);
            let is_same =
                if wanted == "svg" { body(&ours) == body(&expected) } else { ours == expected };
            assert!(is_same, "the {wanted} of {words}");
        }
    }
    assert_eq!(fs::read_dir(&page.folder).unwrap().count(), 0);
}

#[test]
fn a_question_comes_with_its_row_and_a_suggestion_that_works() {
    let page = Page::start("");
    let clean = page.file("csv", "power --quota=6", BOARD);
    for (votes, code) in [("many", "not-a-number"), ("", "missing-number")] {
        let table = BOARD.replace("Birch", &format!("Elm,700,{votes}\nBirch"));
        let reply = page.ask("power --quota=6", &table);
        let error = error_in(&reply);
        assert_eq!(error["code"], code);
        assert_eq!(error["line"], 3);
        assert_eq!(error["column"], 2);
        assert_eq!(error["row"], json!(["Elm", "700", votes]));

        let suggestion = &error["suggestions"][0];
        let mut words = format!("power --quota=6 {}", suggestion["option"].as_str().unwrap());
        if let Some(value) = suggestion["value"].as_str() {
            words += &format!("={value}");
        }
        assert_eq!(page.file("csv", &words, &table), clean, "{words}");
    }
}

#[test]
fn no_message_names_a_flag() {
    let page = Page::start("");
    for (words, table) in [
        ("power", BOARD),
        ("power --quota=most", BOARD),
        ("power --quota=600", BOARD),
        ("power --quota=6 --weight-column=Seats", BOARD),
        ("power --quota=6 --where=Town=Nowhere", BOARD),
        ("power --quota=6 --fairest-weights --total-votes=lots", BOARD),
        ("power --quota=6 --fairest-weights", PARTIES),
        ("power --quota=6", "Town,A,B\nAsh,1,2\nBirch,3,4\n"),
        ("power --quota=6", "Town,Votes\nAsh,4\nBirch,\nCedar,3\n"),
        ("power --quota=6", ""),
        ("power --coalitions --quota=>50% --with=Nobody", PARTIES),
        ("split", CLAIMS),
        ("split --payment=100.00", CLAIMS),
        ("split --payment=100.00 --basis=contribution --cap=1 --minimum=5", CLAIMS),
        ("split --settle --decimals=0", LEDGER),
        ("rank --quantiles=150%", WAITS),
        ("rank --by=Floor", WAITS),
    ] {
        let reply = page.ask(words, table);
        let messages = items(&reply["messages"]);
        assert!(!messages.is_empty(), "{words}");

        let mut shown = Vec::from_iter(
            reply["answer"]["parts"].as_array().into_iter().flatten().map(|it| &it["sentences"]),
        );
        for message in messages {
            shown.push(&message["text"]);
            shown.extend(items(&message["suggestions"]).iter().map(|it| &it["label"]));
        }
        for text in shown {
            assert!(!text.to_string().contains("--"), "{words}: {text}");
        }
    }
}

#[test]
fn markup_in_a_name_is_escaped_in_tables_and_charts() {
    let page = Page::start("");
    for (words, table, name) in [
        ("power --quota=6 --title=<u>Plan", BOARD, "Ash"),
        ("power --coalitions --quota=>50%", PARTIES, "Meadow"),
        ("split --people=Ida,Max,<u>A&B", LEDGER, "Noor"),
        ("split --payment=600.00 --basis=contribution", CLAIMS, "Corvi"),
        ("rank --by=Desk", WAITS, "Tax"),
    ] {
        let reply = page.ask(words, &table.replace(name, "<u>A&B"));
        let drawn = parts(&reply["answer"], "table").chain(parts(&reply["answer"], "chart"));
        let parts: Vec<_> =
            drawn.flat_map(|it| [&it["wide"], &it["narrow"]]).flat_map(Value::as_str).collect();
        assert!(!parts.is_empty(), "{words}");
        for markup in parts {
            assert!(markup.contains("&lt;u&gt;A&amp;B"), "{words}: {markup}");
            assert!(!markup.contains("<u>"), "{words}: {markup}");
        }
    }
}

#[test]
fn a_long_table_is_cut_short_on_the_page_and_whole_in_the_csv() {
    let page = Page::start("");
    let rows: String = (1..=400).map(|number| format!("Claimant {number},5.00\n")).collect();
    let table = format!("Name,Loss\n{rows}");
    let words = "split --payment=400.00 --basis=contribution";

    let reply = page.ask(words, &table);
    let shown = parts(&reply["answer"], "table").next().unwrap()["wide"]
        .as_str()
        .unwrap()
        .matches("Claimant ")
        .count();
    assert!((299..=300).contains(&shown), "{shown}");
    assert_eq!(page.file("csv", words, &table).matches("Claimant ").count(), 400);
}

#[test]
fn leaving_a_long_job_cancels_it() {
    let server = Server::start("");
    let page = Page::start(&format!("--server http://{}", server.address));
    let table = format!("Votes\n{}\n", hard_game(60).weights.join("\n"));

    let socket = page.send("POST /answer", &[], &form("power --quota=>50%", &table));
    server.shows("reckon_jobs_running 1");
    drop(socket);
    server.shows(r#"reckon_calls_total{rpc="ComputePower",status="CANCELLED"} 1"#);
    server.shows("reckon_jobs_running 0");
    assert!(page.ask("power --quota=6", BOARD)["answer"].is_object());
}

#[test]
fn a_page_that_holds_a_token_needs_its_key() {
    let server = Server::start_with("", &[("RECKON_TOKEN", "open-sesame")]);
    let token = tempfile::NamedTempFile::new().unwrap();
    fs::write(&token, "open-sesame").unwrap();
    let flags = format!("--server {} --token-file '{}'", server.address, token.path().display());
    let page = Page::start(&flags);
    let post = |page: &Page, query: &str| {
        let origin = format!("https://{}", page.address);
        page.fetch(&format!("POST /answer{query}"), &[("Origin", &origin)], &form("power", BOARD))
    };
    assert_eq!((page.get("/").status, page.get("/?key=").status), (403, 403));
    assert_eq!((post(&page, "").status, post(&page, "?key=0").status), (403, 403));
    assert_eq!(page.get(&page.path).status, 200);
    assert!(post(&page, &page.path[1..]).body.contains("Birch"));

    assert_ne!(Page::start(&flags).path, page.path);
    assert!(post(&Page::start(&format!("{flags} --allow-anonymous")), "").body.contains("Birch"));
}
