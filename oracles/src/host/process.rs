//! Runs a process to its end or its deadline.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::fs::{StatVfs, statvfs};
use tlafuzz_tla::text_of;
use wait_timeout::ChildExt;

use crate::{Ending, Failure, Feature, Raised, Report, Scratch, Stop};

/// How often the output of a process is looked at, and how long a JVM gets to end once one of its threads has died.
const POLL: Duration = Duration::from_secs(2);

/// The last line of a run that went on waiting for a dead thread. `tlafuzz.worker.Runner` writes the same.
pub(crate) const STALLS: &str = "\n(it does not end after that exception)\n";

/// What the probes in a worker saw of a run.
#[derive(Default)]
pub(crate) struct Probed {
    pub(crate) coverage: Vec<u8>,
    pub(crate) features: Vec<Feature>,
    pub(crate) errors: Vec<Raised>,
}

/// How a run ended.
pub(crate) enum Exit {
    Finished {
        status: i32,
        output: String,
        probed: Probed,
        waited: Duration,
    },
    TimedOut {
        /// A line for each method that a warm worker was in when time ran out. Empty for any other process.
        stuck_in: String,
        probed: Probed,
        waited: Duration,
    },
    /// A signal killed the process, or a worker ended in the middle of a run.
    Died {
        status: String,
        output: String,
    },
}

impl Exit {
    /// Turns the exit into a report. `read` gets the exit status and the output of a run that finished.
    pub(crate) fn into_report(self, read: impl FnOnce(i32, String) -> Report) -> Report {
        match self {
            Exit::Finished { status, output, probed: Probed { coverage, features, errors }, waited } => {
                Report { status: Some(status), coverage, features, errors, waited, ..read(status, output) }
            }
            Exit::TimedOut { stuck_in, probed: Probed { coverage, features, errors }, waited } => {
                let report = Report::new(Ending::Stopped(Stop::Timeout), stuck_in);
                Report { coverage, features, is_coverage_steady: false, errors, waited, ..report }
            }
            // The kernel kills a process that takes too much memory.
            Exit::Died { status, output } if status.contains("SIGKILL") => {
                Report::new(Ending::Stopped(Stop::OutOfMemory), output)
            }
            Exit::Died { status, output } => {
                Report::new(Ending::Failed(Failure::Crash, format!("its process died ({status})")), output)
            }
        }
    }
}

/// Runs a command with its output going to `log`, and kills it at the deadline.
pub(crate) fn run_to_end(mut command: Command, log: &Path, timeout: Duration) -> Result<Exit> {
    let (file, started) = (File::create(log)?, Instant::now());
    let child = command.stdout(file.try_clone()?).stderr(file).spawn();
    let mut child = child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let (mut deadline, mut has_lost_thread) = (timeout, false);
    let status = loop {
        if let Some(status) = child.wait_timeout(deadline.saturating_sub(started.elapsed()).min(POLL))? {
            break status;
        } else if started.elapsed() >= deadline {
            child.kill().and_then(|()| child.wait())?;
            return Ok(match has_lost_thread {
                true => Exit::Finished {
                    status: 1,
                    output: read_text(log) + STALLS,
                    probed: Probed::default(),
                    waited: deadline,
                },
                false => Exit::TimedOut { stuck_in: String::new(), probed: Probed::default(), waited: timeout },
            });
        } else if !has_lost_thread && read_text(log).contains("\nException in thread \"") {
            (deadline, has_lost_thread) = (timeout.min(started.elapsed() + POLL), true);
        }
    };
    ensure_disk_space(log)?;
    let output = read_text(log);
    Ok(match status.code() {
        Some(status) => Exit::Finished { status, output, probed: Probed::default(), waited: started.elapsed() },
        None => Exit::Died { status: status.to_string(), output },
    })
}

/// Fails if the disk is nearly full. A checker may then silently truncate its files, which looks like a wrong answer.
fn ensure_disk_space(file: &Path) -> Result<()> {
    const LEAST_BYTES: u64 = 8 << 20;
    let folder = file.parent().unwrap_or(file);
    // Some file systems tell no size.
    let is_full = |disk: StatVfs| disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_BYTES;
    ensure!(
        !statvfs(folder).is_ok_and(is_full),
        "the disk that holds {} is full: make room, or set TMPDIR to another folder",
        folder.display()
    );
    Ok(())
}

/// Runs a witness's script, and returns what it prints and its exit status. `java` is a JDK's home and version.
pub(crate) fn run_script(script: &Path, java: Option<(&Path, &str)>, timeout: Duration) -> Result<String> {
    // Dropping the scratch folder ends whatever the script leaves running.
    let scratch = Scratch::new()?;
    let mut command = scratch.command("/bin/sh");
    command.arg(script).env("TMPDIR", scratch.folder("tmp")?).envs(java.map(|(home, _)| ("JAVA_HOME", home)));
    let java = java.map(|(_, version)| format!(", Java {version}")).unwrap_or_default();
    Ok(match run_to_end(command, &scratch.path().join("script.log"), timeout)? {
        Exit::Finished { status, output, .. } => format!("{output}(exit status {status}{java})"),
        _ => "(it did not finish)".into(),
    })
}

/// The text of a file, which is empty if the file cannot be read.
pub(crate) fn read_text(file: &Path) -> String {
    text_of(&fs::read(file).unwrap_or_default()).into_owned()
}
