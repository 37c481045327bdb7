//! A server on the loopback address that stalls, drops and fails on request, for the tests of downloads.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

pub(super) enum Answer {
    /// The whole body, whatever range was asked for.
    Whole,
    /// The range that was asked for.
    Rest,
    /// This many bytes of that range, and then the connection closes.
    Drop(usize),
    /// This many bytes of that range, and then nothing until the client gives up.
    Stall(usize),
    /// This status, with no body.
    Status(&'static str),
}

/// Answers one request with a body. Returns the address.
pub(super) fn serve(body: impl Into<Vec<u8>>) -> String {
    serve_in_turn(vec![Answer::Whole], body.into())
}

/// Answers one request in each of these ways. Returns the address.
pub(super) fn serve_in_turn(answers: Vec<Answer>, body: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/file", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for answer in answers {
            let (mut client, _) = listener.accept().unwrap();
            let head = BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let asked =
                head.filter_map(|line| line.strip_prefix("Range: bytes=")?.trim_end_matches('-').parse().ok()).last();
            let (from, size) = (asked.filter(|_| !matches!(answer, Answer::Whole)).unwrap_or(0), body.len());
            let (status, sent) = match answer {
                Answer::Status(status) => (status, 0),
                Answer::Drop(sent) | Answer::Stall(sent) => ("", sent),
                Answer::Whole | Answer::Rest => ("", size - from),
            };
            let partial = format!("206 Partial Content\r\nContent-Range: bytes {from}-{}/{size}", size - 1);
            let status = if !status.is_empty() {
                status
            } else if from > 0 {
                &partial
            } else {
                "200 OK"
            };
            write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", size - from).unwrap();
            client.write_all(&body[from..from + sent]).ok();
            if let Answer::Stall(_) = answer {
                client.read_exact(&mut [0]).ok();
            }
        }
    });
    url
}
