//! A second run of TLC, on the trace, the trace specification or the checkpoint that the first has written, or
//! with nearly the same command line.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use tlafuzz_core::{Case, State, Verdict};
use walkdir::WalkDir;

use super::super::message::{messages, with_code};
use super::super::output::{STATISTICS, TRACE_STATE, is_failure, repeated_violations};
use super::again::{self, SECOND_OUTPUT};
use super::copies::survives_json;
use super::plan::{Plan, SAVED, TRACE_SPEC, words};
use crate::answer::output::{Output, Statement};
use crate::job::Job;
use crate::options::keys::{ALIAS, CONFIGURATION, DUMP_TRACE, EDIT, Edit, REPLAY, Replay, TraceFormat};
use crate::{Ending, Report, Unreadable};

const CHECKPOINT_TAKEN: u32 = 2196;

/// The first states of the behaviour that a trace stands for: all of a finite one, and `length` of a lasso.
fn unrolled(report: &Report, length: usize) -> Vec<&State> {
    let trace = report.trace.as_deref().unwrap_or_default();
    let again = report.back.and_then(|back| trace.get(back..)).unwrap_or_default();
    trace.iter().chain(again.iter().cycle()).take(length).collect()
}

/// Whether TLC has taken a checkpoint after it found a violation. A run from there goes on with the other states.
fn has_checkpoint_past_trace(output: &str) -> bool {
    let codes = messages(output, output).into_iter().map(|message| message.code);
    codes.skip_while(|code| *code != TRACE_STATE).contains(&CHECKPOINT_TAKEN)
}

impl Plan {
    /// The arguments of the second run, if the first has given it something to start from. A checkpoint's folder is
    /// named after the time, so it is given as `checkpoint`.
    pub(crate) fn second_args(&self, case: &Case, first: &Report, checkpoint: &str) -> Option<Vec<String>> {
        let trace = || first.trace.as_ref().filter(|trace| !trace.is_empty() && first.further.is_empty());
        matches!(first.ending, Ending::Verdict(_)).then_some(())?;
        let own = match REPLAY.get(&self.options)? {
            again @ (Replay::Plain | Replay::OtherSeed | Replay::NoSeed) => {
                return Some(again::changed(again, self.job(case).args));
            }
            Replay::Load => {
                let format = DUMP_TRACE.get(&self.options)?;
                let is_faithful =
                    format == TraceFormat::Tlc || trace()?.iter().flat_map(|state| state.iter()).all(survives_json);
                trace().filter(|_| is_faithful)?;
                let root = if self.has(EDIT) { Edit::root(&self.root(case)) } else { self.root(case) };
                vec!["-loadTrace".into(), format.to_string(), format.file().into(), format!("{root}.tla")]
            }
            // TLC writes no specification for a trace of one state.
            Replay::Spec => {
                trace().filter(|trace| trace.len() > 1 && !self.has(ALIAS))?;
                vec!["-config".into(), format!("{TRACE_SPEC}.tla"), format!("{TRACE_SPEC}.tla")]
            }
            Replay::Checkpoint => {
                with_code(&messages(&first.output, &first.output), CHECKPOINT_TAKEN).next()?;
                [
                    "-recover",
                    checkpoint,
                    "-config",
                    &format!("{}.cfg", case.name()),
                    &format!("{}.tla", self.root(case)),
                ]
                .map(String::from)
                .into()
            }
        };
        // A trace specification has an invariant of its own.
        let is_loaded = REPLAY.get(&self.options) == Some(Replay::Load);
        let flags = CONFIGURATION.get(&self.options).filter(|_| is_loaded).and_then(|other| other.flags(case));
        Some([self.common_flags(case, 1), words([flags]), own].concat())
    }

    /// The second run, with every file that the first has left in `folder`.
    pub(crate) fn second_job(&self, case: &Case, first: &Report, folder: &Path) -> Option<Job> {
        REPLAY.get(&self.options)?;
        let checkpoint = fs::read_dir(folder.join(SAVED)).into_iter().flatten().flatten().next();
        let checkpoint = checkpoint.map(|entry| format!("{SAVED}/{}", entry.file_name().display())).unwrap_or_default();
        let args = self.second_args(case, first, &checkpoint)?;
        let read = |file: walkdir::DirEntry| {
            Some((file.path().strip_prefix(folder).ok()?.to_str()?.to_owned(), fs::read(file.path()).ok()?))
        };
        let files =
            WalkDir::new(folder).into_iter().flatten().filter_map(read).filter(|(name, _)| !name.starts_with("meta/"));
        Some(Job { files: files.collect(), args })
    }

    /// Reads what the second run has printed.
    pub(crate) fn read_second(&self, case: &Case, status: i32, output: String) -> Report {
        if REPLAY.get(&self.options).is_some_and(Replay::repeats_first) {
            return Report::new(Ending::Inconclusive("it is only compared with the first run".into()), output);
        }
        let mut plain = self.clone();
        plain.options.retain(|key, _| key == ALIAS.name() || key == CONFIGURATION.name());
        plain.read_console(case, status, output)
    }

    /// Adds to the first run's report what the second run shows of its files.
    pub(crate) fn add_second(&self, first: &mut Report, second: Report) {
        let Some(replay) = REPLAY.get(&self.options) else { return };
        if let Some((status, again)) = first.status.zip(second.status).filter(|_| replay.repeats_first()) {
            first.outputs.extend(again::compare(replay, (status, &first.output), (again, &second.output)));
            return first.count_in(second);
        }
        let length = 2 * (first.trace.iter().chain(&second.trace).map(Vec::len).product::<usize>() + 1);
        let repeats =
            if first.trace.iter().flatten().all_unique() { "" } else { ", for a trace that has a state twice" };
        let affected = EDIT.get(&self.options).and_then(|edit| edit.affected(first.trace.as_deref()?));
        let affected = affected.map(|kind| format!(", where a state has {kind}")).unwrap_or_default();
        let objection = match (&second.ending, replay) {
            (Ending::Failed(..), _) => Some(format!("ends in {}", second.ending)),
            (ending, _) if !ending.is_answer() => {
                return first.unreadable = Some(Unreadable::Legal(format!("its second run gives {ending}")));
            }
            (_, _) if let Some(Unreadable::Legal(_)) = second.unreadable => {
                return first.unreadable = second.unreadable;
            }
            (Ending::Verdict(Verdict::Pass), Replay::Load | Replay::Spec) => Some(format!("passes{repeats}{affected}")),
            (_, Replay::Spec) => (unrolled(first, length) != unrolled(&second, length))
                .then(|| format!("shows another behaviour{repeats}")),
            // A step off the trace is still checked, so the violation need not be the same one.
            (_, Replay::Load | Replay::Plain | Replay::OtherSeed | Replay::NoSeed) => None,
            (_, Replay::Checkpoint) if has_checkpoint_past_trace(&first.output) => None,
            (_, Replay::Checkpoint) => {
                let ends = [&*first, &second]
                    .map(|report| (&report.ending, report.distinct_states.filter(|_| report.trace.is_none())));
                let count = ends[1].1.map(|count| format!(" with {count} distinct states")).unwrap_or_default();
                (!ends.iter().all_equal()).then(|| format!("ends in a {}{count}", second.ending))
            }
        };
        let subject =
            ["its run on the loaded trace", "its trace specification", "its run from the checkpoint"][replay as usize];
        let printed = messages(&second.output, &second.output);
        // The first error, or else the last state or the counts.
        let error = printed.iter().find(|message| is_failure(message) && matches!(second.ending, Ending::Failed(..)));
        let last = with_code(&printed, TRACE_STATE).next_back().or(with_code(&printed, STATISTICS).next_back());
        let repeated = repeated_violations(&second.output).filter(|_| matches!(second.ending, Ending::Failed(..)));
        let text = error.and_then(|error| error.text.lines().last()).or(repeated).or(last).unwrap_or_default();
        first.outputs.extend(
            objection.map(|what| Output::written(subject, Statement::Contradiction(what), SECOND_OUTPUT, text)),
        );
        first.output += &second.output;
        first.count_in(second);
    }
}
