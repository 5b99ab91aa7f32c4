//! A bare HTTP/1.1 caller, which sends what curl would.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

pub const JSON: &str = "content-type: application/json";

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn read(from: impl Read) -> io::Result<Self> {
        let mut from = BufReader::new(from);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if from.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        head.make_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        from.read_exact(&mut body)?;
        Ok(Self { status: head[9..12].parse().unwrap(), head, body })
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Checks the HTTP status, and the code and reason of a Connect error. Gives its message.
    #[track_caller]
    pub fn assert_error(&self, status: u16, code: &str, reason: &str) -> String {
        let error = self.json();
        let details = error["details"].as_array().unwrap();
        let info = details.iter().find(|it| it["type"] == "google.rpc.ErrorInfo").unwrap();
        let found = (self.status, &error["code"], &info["debug"]["reason"]);
        assert_eq!(found, (status, &code.into(), &reason.into()), "{error}");
        error["message"].as_str().unwrap().to_owned()
    }
}

pub fn head(rpc: &str, headers: &[&str]) -> Vec<u8> {
    let headers = headers.join("\r\n");
    format!("POST /reckon.v1.ReckonService/{rpc} HTTP/1.1\r\nhost: reckon\r\n{headers}\r\n\r\n")
        .into()
}

pub fn request(rpc: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let length = format!("content-length: {}", body.as_ref().len());
    [&head(rpc, &[headers, &[&length]].concat()), body.as_ref()].concat()
}

pub fn send(address: &str, bytes: &[u8]) -> io::Result<TcpStream> {
    let mut socket = TcpStream::connect(address)?;
    socket.write_all(bytes)?;
    Ok(socket)
}

pub fn post(address: &str, rpc: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
    send(address, &request(rpc, headers, body)).and_then(Reply::read).unwrap()
}

/// A game as JSON.
pub fn game_json(game: &reckon::proto::ComputePowerRequest) -> String {
    serde_json::json!({ "quota": game.quota, "weights": game.weights }).to_string()
}
