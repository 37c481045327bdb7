//! Gets files through the user's own programs, which know their proxies and mirrors.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tlafuzz_oracles::{Cache, Scratch, sha256};

/// A line for each pinned release: its name, its address and its SHA-256. `scripts/fuzz` reads it too.
const RELEASES: &str = include_str!("releases.txt");

/// The folder of the cache for unfinished downloads. Each has the last part of its address for a name.
const UNFINISHED: &str = "downloads";

/// How many tries in a row may add nothing to a file.
const MAX_IDLE_TRIES: u32 = 3;

/// The seconds for which a server may send next to nothing.
const STALL: &str = if cfg!(test) { "1" } else { "20" };

const PROGRESS_EVERY: Duration = Duration::from_secs(3);

/// curl's exit statuses: the names of a proxy or a host are unknown, or the server cannot resume.
const UNKNOWN_HOST: [i32; 2] = [5, 6];
const CANNOT_RESUME: i32 = 33;

/// The address and the SHA-256 of a pinned release.
pub(super) fn release(name: &str) -> (&'static str, &'static str) {
    let found = RELEASES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.split_once(' '));
    found.expect("the release is listed")
}

/// Runs a program to its end, and on failure quotes the last thing it said.
pub(super) fn succeed(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{}", last_line(&output.stderr).unwrap_or(format!("{program} failed")));
    Ok(())
}

fn last_line(text: &[u8]) -> Option<String> {
    String::from_utf8_lossy(text).trim().lines().last().map(String::from)
}

/// Downloads to a file with curl, going on from what the file already has, and again whenever that breaks off.
fn fetch(url: &str, file: &Path) -> Result<()> {
    let (scratch, size) = (Scratch::new()?, || fs::metadata(file).map_or(0, |file| file.len()));
    let (mut idle_tries, mut most, mut said) = (0, size(), Instant::now());
    loop {
        let mut curl = scratch.command("curl");
        curl.args([
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--continue-at",
            "-",
            "--write-out",
            "%{http_code}",
        ]);
        curl.args(["--connect-timeout", "15", "--speed-limit", "1000", "--speed-time", STALL]);
        curl.arg("--output").arg(file).args(["--url", url]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = curl.spawn().context("cannot run curl")?;
        while child.try_wait()?.is_none() {
            thread::sleep(Duration::from_millis(20));
            if said.elapsed() >= PROGRESS_EVERY {
                said = Instant::now();
                eprintln!("tlafuzz: downloading {url}: {:.1} MB", size() as f64 / 1e6);
            }
        }
        let output = child.wait_with_output()?;
        let (status, answer) = (output.status.code().unwrap_or(1), String::from_utf8_lossy(&output.stdout));
        if status == 0 {
            return Ok(());
        }
        idle_tries = if size() > most { 0 } else { idle_tries + 1 };
        most = most.max(size());
        if status == CANNOT_RESUME || answer == "416" {
            fs::remove_file(file)?;
        }
        if idle_tries >= MAX_IDLE_TRIES || UNKNOWN_HOST.contains(&status) || ["401", "403", "404"].contains(&&*answer) {
            bail!("{}", last_line(&output.stderr).unwrap_or("curl failed".into()));
        }
        thread::sleep(Duration::from_millis(250) * idle_tries);
    }
}

/// A small JSON document.
pub(super) fn listing(url: &str) -> Result<serde_json::Value> {
    let scratch = Scratch::new()?;
    let file = scratch.path().join("listing");
    fetch(url, &file)?;
    Ok(serde_json::from_slice(&fs::read(file)?)?)
}

/// The file that has this hash. The inner error says why it cannot be had, and what did arrive is kept for next time.
pub(super) fn verified(cache: &Cache, url: &str, expected: &str) -> Result<Result<Vec<u8>>> {
    let folder = cache.path(UNFINISHED);
    let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder));
    let lock =
        lock.with_context(|| format!("cannot write to {}: set TLAFUZZ_CACHE to another folder", folder.display()))?;
    lock.lock()?;
    let file = folder.join(url.rsplit('/').next().unwrap_or("download"));
    let mut bytes = fs::read(&file).unwrap_or_default();
    // What an earlier try has left may be of another release, so it gets a second try from the start.
    for _ in 0..1 + usize::from(!bytes.is_empty()) {
        if sha256(&bytes) != expected {
            if let Err(unreachable) = fetch(url, &file) {
                return Ok(Err(unreachable));
            }
            bytes = fs::read(&file)?;
        }
        fs::remove_file(&file).ok();
    }
    verify(&bytes, expected, url).map(|()| Ok(bytes))
}

pub(super) fn verify(bytes: &[u8], expected: &str, what: &str) -> Result<()> {
    let actual = sha256(bytes);
    ensure!(actual == expected, "{what} has the SHA-256 {actual}, not {expected}, so it was not installed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::server::{Answer, serve_in_turn};
    use super::*;

    fn download(answers: Vec<Answer>, cache: &Cache) -> Result<Result<Vec<u8>>> {
        verified(cache, &serve_in_turn(answers, b"0123456789".to_vec()), &sha256("0123456789"))
    }

    #[test]
    fn a_download_goes_on_after_a_drop_a_stall_an_error_and_a_server_that_cannot_resume() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().into());
        for answers in [
            vec![Answer::Drop(3), Answer::Stall(3), Answer::Status("503 Busy"), Answer::Rest],
            vec![Answer::Drop(3), Answer::Whole, Answer::Whole],
        ] {
            assert_eq!(download(answers, &cache).unwrap().unwrap(), b"0123456789");
            assert_eq!(fs::read_dir(cache.path(UNFINISHED)).unwrap().count(), 0);
        }
    }

    #[test]
    fn what_has_arrived_serves_the_next_run_unless_it_is_of_another_file() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, file) = (Cache::at(folder.path().into()), folder.path().join("downloads/file"));
        assert!(download(vec![Answer::Drop(4), Answer::Status("404 Not Found")], &cache).unwrap().is_err());
        assert_eq!(fs::read(&file).unwrap(), b"0123");
        assert!(download(vec![Answer::Rest], &cache).unwrap().is_ok());
        fs::write(&file, "old").unwrap();
        assert_eq!(download(vec![Answer::Rest, Answer::Rest], &cache).unwrap().unwrap(), b"0123456789");
    }
}
