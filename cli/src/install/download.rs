//! Gets files through the user's own programs, which know their proxies and mirrors.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tlafuzz_oracles::{Scratch, sha256};

/// Runs a program to its end, and on failure quotes the last thing it said.
pub(super) fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().lines().last().unwrap_or(&format!("{program} failed")));
    Ok(())
}

/// Downloads a file with curl, giving up quickly on a host that cannot be reached or that stalls.
pub(super) fn fetch(scratch: &Scratch, url: &str) -> Result<Vec<u8>> {
    let file = scratch.path().join("download");
    let limits = ["--connect-timeout", "5", "--speed-limit", "1000", "--speed-time", "15"];
    let mut curl = scratch.command("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location"]).args(limits);
    succeed(curl.arg("--output").arg(&file).args(["--url", url]))?;
    Ok(fs::read(file)?)
}

pub(super) fn verify(bytes: &[u8], expected: &str, what: &str) -> Result<()> {
    let actual = sha256(bytes);
    ensure!(actual == expected, "{what} has the SHA-256 {actual}, not {expected}, so it was not installed");
    Ok(())
}

#[cfg(test)]
pub(super) mod testing {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    /// Answers one request on the loopback address.
    pub(in crate::install) fn serve(status: &'static str, body: Vec<u8>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut client, _) = listener.accept().unwrap();
            BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
            write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            client.write_all(&body).unwrap();
        });
        url
    }
}
