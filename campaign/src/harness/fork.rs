//! Implements `-fork=N`, which `cargo fuzz run -j N` passes. libFuzzer's fork mode would keep restarting its processes,
//! and their JVMs with them.

use std::process::Child;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::Result;
use tlafuzz_oracles::Scratch;

use super::flags::Flags;

/// libFuzzer's exit statuses, and the flag that lets a run go on after each, with its default.
const TOLERATED: [(i32, &str, bool); 3] =
    [(70, "ignore_timeouts", true), (71, "ignore_ooms", true), (77, "ignore_crashes", false)];

/// Runs long-lived copies of this process on one corpus until all are done or one fails. Returns the exit status.
pub(super) fn supervise(flags: &Flags, count: u64) -> Result<i32> {
    let (scratch, started) = (Scratch::new()?, Instant::now());
    let limit = flags.number("max_total_time").filter(|seconds| *seconds > 0);
    let time_left = || limit.map(|seconds| seconds.saturating_sub(started.elapsed().as_secs()));
    let mut made = 0;
    let mut start = || -> Result<Child> {
        let overrides = [
            ("fork", Some(0)),
            ("runs", flags.number("runs").map(|runs| runs.div_ceil(count))),
            ("seed", flags.number("seed").filter(|seed| *seed > 0).map(|seed| seed.saturating_add(made))),
            ("max_total_time", time_left().map(|seconds| seconds.max(1))),
        ];
        made += 1;
        let mut command = scratch.command(env::current_exe()?);
        command.current_dir(env::current_dir()?).args(env::args_os().skip(1));
        command.args(overrides.into_iter().filter_map(|(name, value)| Some(format!("-{name}={}", value?))));
        Ok(command.spawn()?)
    };
    let mut running = (0..count).map(|_| start()).collect::<Result<Vec<_>>>()?;
    while !running.is_empty() {
        thread::sleep(Duration::from_millis(100));
        for mut child in std::mem::take(&mut running) {
            let Some(status) = child.try_wait()? else {
                running.push(child);
                continue;
            };
            let status = status.code().unwrap_or(1);
            let is_tolerated = |(code, flag, default): &(i32, &str, bool)| {
                *code == status && flags.number(flag).map_or(*default, |value| value > 0)
            };
            if TOLERATED.iter().any(is_tolerated) {
                // With `-runs`, the child is not replaced, since the number of runs that it had left is unknown.
                let goes_on = time_left() != Some(0) && flags.number("runs").is_none();
                running.extend(goes_on.then(&mut start).transpose()?);
            } else if status != 0 {
                return Ok(status);
            }
        }
    }
    Ok(0)
}
