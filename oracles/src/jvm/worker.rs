//! One long-lived JVM, and the protocol that `tlafuzz.worker.Worker` describes.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

use super::Exit;
use crate::host::process::{Probed, read_text};
use crate::{Feature, Raised};

pub(super) const MAIN_CLASS: &str = "tlafuzz.worker.Worker";

/// More than the worker's heap, so a longer block means that the stream is corrupt.
const MAX_BLOCK: u32 = 1 << 30;

/// The time that a worker gets to stop a run that has timed out and to reply. One that takes longer is killed.
const STOP_GRACE: Duration = Duration::from_secs(5);

pub(super) struct Worker {
    process: Child,
    /// The worker's standard input and output. Unlike a pipe, a socket has timeouts.
    socket: UnixStream,
    log: PathBuf,
    is_reusable: bool,
}

impl Worker {
    pub(super) fn start(mut command: Command, log: PathBuf) -> Result<Worker> {
        let (socket, theirs) = UnixStream::pair()?;
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).stderr(File::create(&log)?);
        Ok(Worker { process: command.spawn().context("cannot start Java")?, socket, log, is_reusable: true })
    }

    pub(super) fn is_reusable(&self) -> bool {
        self.is_reusable
    }

    pub(super) fn run(&mut self, args: &[String], timeout: Duration) -> Exit {
        self.is_reusable = false;
        match self.exchange(args, timeout) {
            Ok(exit) => exit,
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Exit::TimedOut { stuck_in: String::new(), probed: Probed::default(), waited: timeout }
            }
            Err(_) => {
                let status = self.process.wait_timeout(STOP_GRACE).ok().flatten();
                let status = status.map_or("it stopped answering".into(), |status| status.to_string());
                Exit::Died { status, output: read_text(&self.log) }
            }
        }
    }

    fn exchange(&mut self, args: &[String], timeout: Duration) -> io::Result<Exit> {
        let milliseconds = i32::try_from(timeout.as_millis()).unwrap_or(i32::MAX);
        let mut request = [milliseconds.to_be_bytes(), (args.len() as u32).to_be_bytes()].concat();
        for arg in args {
            request.extend((arg.len() as u32).to_be_bytes().into_iter().chain(arg.bytes()));
        }
        let started = Instant::now();
        self.socket.write_all(&request)?;
        let mut reply = BufReader::new(Until { socket: &self.socket, deadline: started + timeout + STOP_GRACE });
        let (status, is_reusable) = (read_number(&mut reply)? as i32, read_number(&mut reply)? == 1);
        let (is_out_of_time, waited) = (read_number(&mut reply)? == 1, started.elapsed());
        let output = String::from_utf8_lossy(&read_block(&mut reply)?).into_owned();
        let coverage = read_block(&mut reply)?;
        let features = Feature::parse_all(&read_block(&mut reply)?);
        let errors = Raised::parse_all(&String::from_utf8_lossy(&read_block(&mut reply)?));
        let probed = Probed { coverage, features, errors };
        self.is_reusable = is_reusable;
        Ok(match is_out_of_time {
            true => Exit::TimedOut { stuck_in: output, probed, waited },
            false => Exit::Finished { status, output, probed, waited },
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may be dead already.
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// A reader with a fixed deadline. libFuzzer's timer interrupts a read, and would restart a plain timeout for ever.
struct Until<'s> {
    socket: &'s UnixStream,
    deadline: Instant,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.socket.set_read_timeout(Some(left.ok_or(ErrorKind::TimedOut)?))?;
        self.socket.read(buffer)
    }
}

fn read_number(reply: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    reply.read_exact(&mut bytes).map(|()| u32::from_be_bytes(bytes))
}

fn read_block(reply: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = Some(read_number(reply)?).filter(|length| *length <= MAX_BLOCK).ok_or(ErrorKind::InvalidData)?;
    let mut block = vec![0; length as usize];
    reply.read_exact(&mut block).map(|()| block)
}
