//! TLS, client certificates and tokens, with certificates made on the spot.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tempfile::TempDir;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::http1::{JSON, Reply, request};
use crate::support::{
    Run, Server, client_command, eventually, reckon, sample_game, server_command,
};

/// An authority, and one certificate that it signed for 127.0.0.1.
struct Keys(TempDir);

impl Keys {
    fn new() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(rcgen::DnType::CommonName, "authority");
        let authority =
            CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".to_owned()])
            .unwrap()
            .signed_by(&key, &authority)
            .unwrap();
        let folder = tempfile::tempdir().unwrap();
        for (name, pem) in
            [("ca", authority.pem()), ("cert", certificate.pem()), ("key", key.serialize_pem())]
        {
            std::fs::write(folder.path().join(name), pem).unwrap();
        }
        Self(folder)
    }

    /// Replaces `@` with the folder.
    fn flags(&self, flags: &str) -> String {
        flags.replace('@', &format!("'{}'/", self.0.path().display()))
    }
}

fn ask(scheme: &str, server: &Server, flags: &str) -> Run {
    reckon(&format!("power --contest --server {scheme}://{} {flags}", server.address), "2 1 1")
}

#[test]
fn tls_needs_a_trusted_certificate() {
    let keys = Keys::new();
    let strangers = Keys::new();
    let server = Server::start(&keys.flags("--tls-cert @cert --tls-key @key"));
    assert_eq!(ask("https", &server, &keys.flags("--ca-cert @ca")).answer(), "1 1\n");
    ask("https", &server, &strangers.flags("--ca-cert @ca"))
        .assert_fails(1, "tls-failed, CA:FALSE");
    ask("http", &server, "").assert_fails(1, "server-unreachable");
    ask("http", &server, &keys.flags("--ca-cert @ca"))
        .assert_fails(2, "invalid-option, --server, https://");
}

#[test]
fn json_is_served_over_tls_and_http1() {
    use rustls::pki_types::pem::PemObject;

    let keys = Keys::new();
    let server = Server::start(&keys.flags("--tls-cert @cert --tls-key @key"));
    let mut roots = rustls::RootCertStore::empty();
    roots.add(PemObject::from_pem_file(keys.0.path().join("ca")).unwrap()).unwrap();
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider().into();
    let builder = rustls::ClientConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    let tls =
        rustls::ClientConnection::new(config.into(), "127.0.0.1".try_into().unwrap()).unwrap();
    let mut stream = rustls::StreamOwned::new(tls, TcpStream::connect(&server.address).unwrap());
    stream.write_all(&request("ComputeRanks", &[JSON], r#"{"values":[1],"queries":[1]}"#)).unwrap();
    assert_eq!(Reply::read(stream).unwrap().json()["counts"][0], 1);
}

/// The address is reserved for documentation, so no machine has it, and nothing can listen on it.
#[test]
fn a_server_beyond_loopback_needs_a_token_or_client_certificates_or_the_flag() {
    let keys = Keys::new();
    let start = |flags: &str| {
        let flags = keys.flags(&format!("--listen 192.0.2.1:1 {flags}"));
        Run::of(server_command().args(crate::support::words(&flags)), "")
    };
    start("").assert_fails_with_text(1, "--allow-anonymous");
    start("--tls-cert @cert --tls-key @key").assert_fails_with_text(1, "--allow-anonymous");
    start("--allow-anonymous").assert_fails_with_text(1, "cannot listen");
    start("--tls-cert @cert --tls-key @key --tls-client-ca @ca")
        .assert_fails_with_text(1, "cannot listen");
}

#[test]
fn a_client_certificate_can_be_required() {
    let keys = Keys::new();
    let callers = Keys::new();
    let server = Server::start(
        &(keys.flags("--tls-cert @cert --tls-key @key") + &callers.flags(" --tls-client-ca @ca")),
    );
    let as_holder_of = |holder: &Keys| {
        keys.flags("--ca-cert @ca ") + &holder.flags("--client-cert @cert --client-key @key")
    };
    assert_eq!(ask("https", &server, &as_holder_of(&callers)).answer(), "1 1\n");
    ask("https", &server, &as_holder_of(&keys)).assert_fails(1, "tls-failed, --client-cert");
    for _ in 0..10 {
        ask("https", &server, &keys.flags("--ca-cert @ca"))
            .assert_fails(1, "tls-failed, --client-cert");
    }
}

/// Relays until the client's first encrypted record, which ends its handshake, and then hangs up.
fn relay_the_handshake(mut client: TcpStream, server: &str) -> io::Result<()> {
    const ENCRYPTED: u8 = 23;
    let mut server = TcpStream::connect(server)?;
    let mut from = server.try_clone()?;
    let mut to = client.try_clone()?;
    std::thread::spawn(move || io::copy(&mut from, &mut to));
    loop {
        let mut header = [0; 5];
        client.read_exact(&mut header)?;
        let [kind, .., high, low] = header;
        if kind == ENCRYPTED {
            return client.shutdown(Shutdown::Both);
        }
        server.write_all(&header)?;
        io::copy(&mut (&client).take(u16::from_be_bytes([high, low]).into()), &mut server)?;
    }
}

#[test]
fn a_refusal_whose_alert_is_lost_still_names_the_client_certificate() {
    let keys = Keys::new();
    let server = Server::start(&keys.flags("--tls-cert @cert --tls-key @key --tls-client-ca @ca"));
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = relay.local_addr().unwrap();
    let target = server.address.clone();
    std::thread::spawn(move || {
        relay.incoming().try_for_each(|client| relay_the_handshake(client?, &target))
    });
    let command = format!("power --contest --server https://{address} --ca-cert @ca");
    reckon(&keys.flags(&command), "2 1 1").assert_fails(1, "tls-failed, --client-cert");
}

#[tokio::test]
async fn a_token_guards_all_but_health_and_is_never_logged() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "open-sesame\n").unwrap();
    let from_file = format!("--token-file '{}'", file.path().display());
    for server in
        [Server::start(&from_file), Server::start_with("", &[("RECKON_TOKEN", "open-sesame")])]
    {
        let with_token = |token| {
            let mut command =
                client_command(&format!("power --contest --server {}", server.address));
            Run::of(command.env("RECKON_TOKEN", token), "2 1 1")
        };
        assert_eq!(with_token("open-sesame").answer(), "1 1\n");
        assert_eq!(ask("http", &server, &from_file).answer(), "1 1\n");
        for wrong in ["open-sesam", "open-sesamE", "open-sesame2"] {
            with_token(wrong).assert_fails(1, "bad-token");
        }
        assert_eq!(
            server.client().compute_power(sample_game()).await.unwrap_err().code(),
            Code::Unauthenticated
        );
        assert!(
            HealthClient::new(server.channel()).check(HealthCheckRequest::default()).await.is_ok()
        );
        server.logged(|line| line["status"] == "UNAUTHENTICATED");
        assert!(!server.log().contains("sesam"));
    }
}

#[test]
fn any_of_several_tokens_admits_a_call_and_a_client_sends_only_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "old-secret\r\n\r\n  new-secret \r\n").unwrap();
    let from_file = format!("--token-file '{}'", file.path().display());
    let server = Server::start(&from_file);
    let with_token = |token| {
        let mut command = client_command(&format!("power --contest --server {}", server.address));
        Run::of(command.env("RECKON_TOKEN", token), "2 1 1")
    };
    assert_eq!(with_token("old-secret").answer(), "1 1\n");
    assert_eq!(with_token("new-secret").answer(), "1 1\n");
    with_token("old-secretnew-secret").assert_fails(1, "bad-token");
    ask("http", &server, &from_file).assert_fails(2, "invalid-option");

    // A file with no token must not leave the server open.
    for text in ["\n\n", "one\ntwo words\n"] {
        let run = Run::of(server_command().env("RECKON_TOKEN", text), "");
        run.assert_fails_with_text(1, "must hold one token a line");
    }
}

#[test]
fn failed_handshakes_are_logged_with_their_cause_but_not_every_one_and_no_probe() {
    let keys = Keys::new();
    let server = Server::start(&keys.flags("--tls-cert @cert --tls-key @key --tls-client-ca @ca"));
    drop(TcpStream::connect(&server.address).unwrap());
    ask("https", &server, &keys.flags("--ca-cert @ca"))
        .assert_fails(1, "tls-failed, --client-cert");
    let first = server.logged(|line| line["message"] == "a TLS handshake failed");
    assert!(first["error"].as_str().unwrap().contains("no certificates"), "{first}");
    assert!(first["peer"].as_str().unwrap().starts_with("127.0.0.1:"), "{first}");
    assert_eq!(first["suppressed"], 0);

    // Sooner or later two come within a second, and the next line counts the one left out.
    eventually("a line that counts others", || {
        let mut plain = TcpStream::connect(&server.address).unwrap();
        plain.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        let log = server.log();
        let mut lines = log.lines().filter(|line| line.contains("suppressed"));
        lines.any(|line| !line.contains(r#""suppressed":0"#)).then_some(())
    });
}

#[test]
fn a_token_file_may_open_with_a_byte_order_mark_and_a_bad_line_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let from_file = format!("--token-file '{}'", file.path().display());
    std::fs::write(&file, "\u{feff}open-sesame\r\n").unwrap();
    let server = Server::start(&from_file);
    assert_eq!(ask("http", &server, &from_file).answer(), "1 1\n");

    let run = Run::of(server_command().env("RECKON_TOKEN", "one\n\n# the old one"), "");
    run.assert_fails_with_text(1, "line 3 is not one");
}
