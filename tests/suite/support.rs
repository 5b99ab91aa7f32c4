//! Starts the real programs.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use reckon::proto::{ComputePowerRequest, ReckonServiceClient};
use reckon::{Budget, Limits};
use tempfile::NamedTempFile;
use tonic::transport::{Channel, Endpoint};

use crate::messages::{self, Level, Message};

/// Far more than anything here takes. It turns a hang into a failure, and times nothing.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A command that the caller's own settings do not reach.
fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("RECKON_") || name.contains("COLOR"))
    {
        command.env_remove(name);
    }
    command
}

/// Splits a command line as a Unix shell does, but keeps the backslashes of a path on Windows.
pub fn words(line: &str) -> Vec<String> {
    let temporary = std::env::temp_dir();
    let has_path = |word: &str| word.contains(temporary.to_str().unwrap().trim_end_matches('\\'));
    let escaped = |word: &str| if has_path(word) { word.replace('\\', r"\\") } else { word.into() };
    shlex::split(&line.split(' ').map(escaped).collect::<Vec<_>>().join(" ")).unwrap()
}

pub fn server_command() -> Command {
    isolated(env!("CARGO_BIN_EXE_reckon-server"))
}

pub fn client_command(arguments: &str) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_reckon"));
    command.args(words(arguments));
    command
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The program may well refuse its flags before it reads anything.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn answer(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }

    pub fn messages(&self) -> Vec<Message> {
        messages::parse(&self.err)
    }

    /// Whether any message fits the pattern. See [`Message::matches`].
    pub fn says(&self, level: Level, pattern: &str) -> bool {
        self.messages().iter().any(|message| message.level == level && message.matches(pattern))
    }

    pub fn has(&self, level: Level) -> bool {
        self.messages().iter().any(|message| message.level == level)
    }

    pub fn suggests(&self, flag: &str) -> bool {
        self.messages().iter().flat_map(Message::flags).any(|flags| flags.contains(flag))
    }

    /// Checks for no answer, and an error that fits the pattern.
    #[track_caller]
    pub fn assert_fails(&self, status: i32, pattern: &str) {
        let has_failed = self.status == status && self.out.is_empty();
        assert!(has_failed && self.says(Level::Error, pattern), "{pattern}: {self:?}");
    }

    /// For the errors of `reckon-server`, which have no codes.
    #[track_caller]
    pub fn assert_fails_with_text(&self, status: i32, text: &str) {
        let has_failed = self.status == status && self.out.is_empty();
        assert!(has_failed && self.err.contains(text), "{text}: {self:?}");
    }

    /// Checks for an answer, and a warning that fits the pattern.
    #[track_caller]
    pub fn assert_warns(&self, pattern: &str) {
        assert!(self.status == 0 && self.says(Level::Warning, pattern), "{pattern}: {self:?}");
    }

    /// Checks for an answer with no warning.
    #[track_caller]
    pub fn assert_quiet(&self) {
        assert!(self.status == 0 && !self.has(Level::Warning), "{self:?}");
    }
}

pub fn reckon(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    Run::of(&mut client_command(arguments), input)
}

/// A process of ours that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Server {
    process: Process,
    log: NamedTempFile,
    pub address: String,
    metrics_address: String,
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::start_with(flags, &[])
    }

    pub fn start_with(flags: &str, variables: &[(&str, &str)]) -> Self {
        Self::start_from(server_command(), flags, variables)
    }

    /// Starts it as `nohup` does, with SIGHUP ignored.
    #[cfg(target_os = "linux")]
    pub fn start_under_nohup() -> Self {
        let mut command = isolated("sh");
        command.args(["-c", "trap '' HUP; exec \"$0\"", env!("CARGO_BIN_EXE_reckon-server")]);
        Self::start_from(command, "", &[])
    }

    fn start_from(mut command: Command, flags: &str, variables: &[(&str, &str)]) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.env("RECKON_LISTEN", "127.0.0.1:0").env("RECKON_METRICS_LISTEN", "127.0.0.1:0");
        command.env("RECKON_LOG_FORMAT", "json").envs(variables.iter().copied());
        let process =
            Process(command.args(words(flags)).stderr(log.reopen().unwrap()).spawn().unwrap());
        let mut server =
            Self { process, log, address: String::new(), metrics_address: String::new() };
        let address = |message: &str| {
            server.logged(|line| line["message"] == message)["address"].as_str().unwrap().to_owned()
        };
        let listening = address("listening");
        server.metrics_address = address("serving metrics");
        server.address = listening;
        server
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for a line of the log.
    pub fn logged(&self, wanted: impl Fn(&serde_json::Value) -> bool) -> serde_json::Value {
        eventually("a log line", || {
            self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).find(&wanted)
        })
    }

    /// Waits for a line of the metrics.
    pub fn shows(&self, metric: &str) {
        self.shows_such(metric, |line| line == metric);
    }

    pub fn shows_such(&self, what: &str, wanted: impl Fn(&str) -> bool) {
        eventually(what, || {
            let mut socket = TcpStream::connect(&self.metrics_address).unwrap();
            let mut page = String::new();
            socket
                .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
                .and_then(|()| socket.read_to_string(&mut page))
                .unwrap();
            page.lines().any(&wanted).then_some(())
        });
    }

    pub fn channel(&self) -> Channel {
        Endpoint::new(format!("http://{}", self.address)).unwrap().connect_lazy()
    }

    pub fn client(&self) -> ReckonServiceClient<Channel> {
        ReckonServiceClient::new(self.channel()).max_decoding_message_size(usize::MAX)
    }

    /// Sends the signal of this name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn exit(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.process.0.try_wait().unwrap())
    }
}

/// A loopback address that nothing listens on.
pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// The default budget, with another limit on work.
pub fn within_ms(work_ms: u64) -> Budget {
    Budget::default().limits(Limits::default().work(Duration::from_millis(work_ms)))
}

pub fn texts(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

pub fn game(quota: &str, weights: impl IntoIterator<Item: ToString>) -> ComputePowerRequest {
    ComputePowerRequest { quota: quota.into(), weights: texts(weights), ..Default::default() }
}

pub fn sample_game() -> ComputePowerRequest {
    game("17", [1, 7, 3, 12, 9, 1])
}

/// Each two more voters double the work. Sixty take longer than any test waits.
pub fn hard_game(voters: usize) -> ComputePowerRequest {
    let mut random = fastrand::Rng::with_seed(1);
    game(">50%", (0..voters).map(|_| random.u64(1..10u64.pow(15))))
}
