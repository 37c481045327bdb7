//! A temporary folder and a group of processes that do not outlive us, however we end.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};

/// The shell script that cleans up after us. No destructor runs on a crash, on Ctrl-C under libFuzzer, or on SIGKILL,
/// but the kernel always closes our end of a pipe, and the script waits for that. It leads the process group that it
/// signals. A dying process may write once more, hence the second `rm`.
const JANITOR: &str = r#"
trap '' HUP INT TERM
read -r _
kill -TERM 0
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
kill -KILL 0
"#;

/// A temporary folder, and the processes that work in it.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    janitor: Child,
}

impl Scratch {
    /// A new folder in the system's temporary folder.
    pub fn new() -> Result<Scratch> {
        let parent = env::temp_dir();
        Scratch::within(&parent)
            .with_context(|| format!("cannot work in {}: set TMPDIR to another folder", parent.display()))
    }

    /// A new folder with a `home` in which usage statistics are off. Otherwise TLC and Apalache use the network.
    pub(crate) fn with_home() -> Result<Scratch> {
        let scratch = Scratch::new()?;
        fs::write(scratch.folder("home/.tlaplus")?.join("esc.txt"), "NO_STATISTICS\n")?;
        Ok(scratch)
    }

    pub(crate) fn within(parent: &Path) -> Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("tlafuzz-").tempdir_in(std::path::absolute(parent)?)?;
        let janitor = Command::new("/bin/sh")
            .args(["-c", JANITOR, "tlafuzz-janitor"])
            .arg(folder.path())
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start /bin/sh")?;
        Ok(Scratch { path: folder.keep(), janitor })
    }

    /// The path of the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A folder inside this one, emptied if it exists. It stays the same folder, as a process may be working in it.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.path.join(name);
        let prepare = || -> std::io::Result<()> {
            let Ok(entries) = fs::read_dir(&folder) else { return fs::create_dir_all(&folder) };
            for entry in entries {
                let entry = entry?;
                let remove = if entry.file_type()?.is_dir() { fs::remove_dir_all } else { fs::remove_file };
                remove(entry.path())?;
            }
            Ok(())
        };
        prepare().with_context(|| format!("cannot prepare {}", folder.display()))?;
        Ok(folder)
    }

    /// A command whose process ends with this folder, and does not hear the terminal's Ctrl-C.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.process_group(self.janitor.id() as i32).current_dir(&self.path).stdin(Stdio::null());
        command
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe first. If that fails, the janitor still acts when we exit.
        self.janitor.wait().ok();
    }
}
