//! Runs libFuzzer inside an ordinary binary, going on past findings and telling a supervisor of each input.

#![expect(unsafe_code, reason = "the boundary with libFuzzer")]

use std::ffi::{CString, OsString, c_char, c_int};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStringExt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use tlafuzz_core::{Dialect, Technique};

use super::flags::Flags;
use super::{Running, TARGET, install, or_stop, run, seeds, start, system, with_running};
use crate::feedback::rotation::Rotation;
use crate::store::layout::CORPUS;
use crate::{Campaign, Finding, How, Tally};

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        argc: *mut c_int,
        argv: *mut *mut *mut c_char,
        callback: extern "C" fn(data: *const u8, size: usize) -> c_int,
    ) -> c_int;
}

/// Tells libFuzzer to keep an input out of the corpus.
const REJECT: c_int = -1;

/// One line of JSON on standard output for each input.
#[derive(Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The counts so far.
    pub tally: Tally,
    /// The edges and features of each checker that have first been hit since the last event.
    pub new_edges: Vec<[Vec<u32>; 2]>,
    /// The finding, if the input was one.
    pub finding: Option<Finding>,
    /// Whether the finding has its folder already.
    pub is_filed: bool,
    /// Whether the process now waits for a byte on standard input before it goes on. It ends if that is closed.
    pub is_waiting: bool,
}

impl Event {
    fn send(&self) {
        if !serde_json::to_string(self).is_ok_and(|line| writeln!(std::io::stdout(), "{line}").is_ok()) {
            // The supervisor is gone.
            system::exit_without_handlers(2);
        }
    }
}

/// Tells the supervisor of the last input, and waits for permission to take the next.
fn report_and_wait(finding: Option<Finding>) {
    with_running(|Running { session, .. }| {
        let (tally, new_edges) = (session.tally().clone(), session.take_new_edges());
        Event { tally, new_edges, finding, is_filed: false, is_waiting: true }.send();
        if system::without_alarm(|| std::io::stdin().read_exact(&mut [0])).is_err() {
            or_stop(session.save_journal());
            system::exit_without_handlers(0);
        }
    });
}

/// Fuzzes with these libFuzzer flags. With `replays`, it first judges stored findings, dropped files and reproducers.
///
/// It returns only if it cannot start, since libFuzzer ends by exiting.
pub fn drive(campaign: Campaign, how: How, replays: bool, flags: Vec<OsString>) -> Result<()> {
    let techniques = campaign.techniques_of(how);
    let (technique, (_, campaign)) = (techniques[0], TARGET.get_or_init(|| (techniques[0], campaign)));
    let mut session = start(campaign, technique)?;
    session.trust_stored_coverage();
    session.file_before_shrinking();
    let mut tell = |tally: &Tally, finding, is_filed| {
        Event { tally: tally.clone(), finding: Some(finding), is_filed, ..Event::default() }.send();
    };
    if replays {
        session.replay_stored(&mut tell)?;
        session.judge_dropped(&mut tell)?;
        session.judge_reproducers(&mut tell)?;
    }
    session.start_journal(how)?;
    let with_folders = |technique: Technique| {
        Ok((technique, [campaign.directory().join(CORPUS).join(technique.name()), seeds::folder(technique)?]))
    };
    let dialects = session.checkers().map(|checker| checker.capabilities().dialect);
    let dialect = dialects.min_by_key(|dialect| *dialect != Dialect::Full).unwrap_or_default();
    let rotation = || {
        Rotation::new(techniques.into_iter().map(with_folders).collect::<Result<_>>()?, campaign.is_by_count, dialect)
    };
    install(session, (how == How::All).then(rotation).transpose()?);
    report_and_wait(None);
    let flags = Flags(flags).with_defaults(campaign, (how != How::All).then_some(technique))?;
    let args = [how.name().into()].into_iter().chain(flags);
    let mut pointers =
        args.map(|arg: OsString| Ok(CString::new(arg.into_vec())?.into_raw())).collect::<Result<Vec<_>>>()?;
    let mut count = c_int::try_from(pointers.len())?;
    pointers.push(std::ptr::null_mut());
    // SAFETY: the arguments are a C `argv` that is never freed, and the callback has libFuzzer's signature.
    match unsafe { LLVMFuzzerRunDriver(&mut count, &mut pointers.leak().as_mut_ptr(), on_input) } {
        0 => Ok(()),
        status => bail!("libFuzzer ended with status {status}"),
    }
}

extern "C" fn on_input(data: *const u8, size: usize) -> c_int {
    // SAFETY: libFuzzer passes a copy of the input, never null, that lasts for the call.
    let Some((finding, tally)) = run(unsafe { std::slice::from_raw_parts(data, size) }) else { return REJECT };
    if let Some(Finding::Ours(contradiction)) = finding {
        let finding = Some(Finding::Ours(contradiction.clone()));
        Event { tally, finding, ..Event::default() }.send();
        // This makes libFuzzer keep the input.
        panic!("{contradiction}");
    }
    // The mutants of a finding would mostly be the same finding, so libFuzzer is told to drop it.
    let verdict = if finding.is_some() { REJECT } else { 0 };
    report_and_wait(finding);
    verdict
}
