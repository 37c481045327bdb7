//! The ways of running TLC: from a case's options to a command line, and from all that the run leaves to a report.

mod again;
mod alias;
mod arguments;
mod assertion;
mod configuration;
mod copies;
mod counted;
mod counts;
mod definition;
mod dot;
mod edit;
mod features;
mod hidden;
mod parts;
mod picks;
mod plan;
mod reflection;
mod replay;
mod setting;
mod simulation;
mod warnings;
mod wrapper;

use std::fs;
use std::path::Path;

pub(crate) use again::SECOND_OUTPUT;
pub(crate) use features::Features;
use plan::{DOT_FILE, SIMULATION_DEPTH};
pub(crate) use plan::{DUMP, Plan, SAMPLE};
use tlafuzz_core::{Case, Need, Verdict};

use super::output::{self, Layout};
use super::{failure, message};
use crate::answer::output::{CLAIMS_SUCCESS, Output, Statement};
use crate::host::process::read_text;
use crate::options::keys::{
    ASSERT, CONTINUE, COUNTED, DFID, DIFFTRACE, DOT, GENERATE, PICK, REFLECT, SETTING, STATISTICS, Setting,
};
use crate::{Diagnosis, Ending, Report, Search, Unreadable};

impl Plan {
    /// Reads a run that has ended, and the files that it has left in `folder`.
    pub(crate) fn read(&self, case: &Case, status: i32, output: String, folder: &Path) -> Report {
        let (variables, mut report) = (case.variables(), self.read_console(case, status, output));
        let is_pass = report.ending == Ending::Verdict(Verdict::Pass);
        // The other workers go on for a while after an error, so the dump and the count need not agree.
        let is_steady = !self.is_sampled() && ((self.workers == 1 && !self.has(DFID) && !self.has(ASSERT)) || is_pass);
        if !is_steady {
            report.distinct_states = None;
        } else if self.dumps_states() && folder.join(DUMP).is_file() {
            output::read_search(&mut report, &read_text(&folder.join(DUMP)), &variables);
        } else if self.dumps_states() && self.is_tlc_itself && report.distinct_states.is_some() {
            report.unreadable = Some(Unreadable::Garbled(format!("it writes no {DUMP}")));
        }
        if report.ending == Ending::Verdict(Verdict::Temporal) {
            // TLC stops wherever it finds the violation, with states that are dumped but not yet counted.
            (report.is_breadth_first, report.distinct_states) = (false, None);
        }
        if self.is_simulated() {
            self.read_samples(case, &mut report, folder);
        }
        if matches!(report.ending, Ending::Verdict(_)) && report.unreadable.is_none() {
            if let Some(style) = DOT.get(&self.options) {
                dot::read(&mut report, case, &style, &read_text(&folder.join(DOT_FILE)));
            }
            report.outputs.extend(self.has(PICK).then(|| picks::read(&report.output)).flatten());
            report.outputs.extend(self.is_simulated().then(|| simulation::read_flaw(&report.output)).flatten());
            copies::read(self, case, &mut report, folder);
            counts::read(self, case, &mut report);
            report.outputs.extend(parts::read(self, case, &report.output));
            self.read_reach(case, status, &mut report);
            report.outputs.extend(warnings::read(self, case, &report.output));
            let often_wrong = [
                REFLECT.get(&self.options).and_then(|place| place.read(&report.output)),
                COUNTED.get(&self.options).and_then(|place| place.read(self, case, &report.output)),
                counts::summary(self, &report),
            ];
            report.outputs.extend(often_wrong.into_iter().flatten().map(Output::judged_last));
        }
        if !self.left_out.is_empty() && !case.is_generated() {
            report
                .unreadable
                .get_or_insert(Unreadable::Legal(format!("it was run without {}", self.left_out.join(", "))));
        }
        report
    }

    /// Reads the behaviours that a simulation has written. Only after a pass are they all whole.
    fn read_samples(&self, case: &Case, report: &mut Report, folder: &Path) {
        let (is_pass, mut texts) = (report.ending == Ending::Verdict(Verdict::Pass), Vec::new());
        let names =
            fs::read_dir(folder).into_iter().flatten().flatten().flat_map(|file| file.file_name().into_string());
        for name in names.filter(|name| name.starts_with(SAMPLE)) {
            let text = read_text(&folder.join(&name));
            output::read_sample(report, &text, &case.variables());
            let Some(sample) = report.samples.last().filter(|_| is_pass && report.unreadable.is_none()) else {
                continue;
            };
            if sample.len() < SIMULATION_DEPTH && self.tries_every_step() {
                report.outputs.push(Output::written("its simulation", Statement::Ended(sample.clone()), &name, &text));
            }
            // In a person's module, a definition inside a `LET` may have the name of one outside.
            report.outputs.extend(case.is_generated().then(|| simulation::named_steps(case, sample, &name, &text)));
            texts.push(text);
        }
        report
            .outputs
            .extend(self.has(STATISTICS).then(|| simulation::read_action_graph(self, case, folder, &texts)).flatten());
    }

    /// Reads what a run has printed: its verdict, its traces and its count of states.
    fn read_console(&self, case: &Case, status: i32, output: String) -> Report {
        let variables = alias::shown_names(self, case);
        let fields: Vec<&str> =
            alias::own_fields(self).iter().copied().chain(variables.iter().map(String::as_str)).collect();
        let may_end_quietly = self.is_simulated() || self.has(DFID);
        let may_interleave = self.is_simulated() && self.workers > 1;
        let layout = Layout {
            fields: &fields,
            is_diff: self.has(DIFFTRACE),
            continues: self.has(CONTINUE),
            has_early_lasso: SETTING.get(&self.options) == Some(Setting::PartialLiveness),
            may_end_quietly,
            may_interleave,
        };
        let mut report = output::read(status, output, layout);
        if let Some(place) = ASSERT.get(&self.options) {
            place.read(&mut report, layout, &self.root(case));
        }
        alias::read(self, case, &mut report);
        report.search = if self.is_sampled() { Search::Sampled } else { Search::Exhaustive };
        report.is_breadth_first = self.is_breadth_first();
        let mut further = std::mem::take(&mut report.further);
        for part in further.iter_mut().chain([&mut report]) {
            // An invariant from the command line has a name that TLC has made up.
            part.invariant.take_if(|name| self.has_invariants_in_flags() && name.starts_with("__"));
            // TLC reports a property of the form `[]P` as an invariant.
            if part.invariant.take_if(|name| case.needs(Need::Properties, None) && !case.has_invariant(name)).is_some()
            {
                part.ending = Ending::Verdict(Verdict::Temporal);
            }
        }
        report.further = further;
        match report.ending {
            Ending::Verdict(Verdict::Deadlock) if self.has(GENERATE) => {
                report.ending =
                    Ending::Inconclusive("under -generate, a step that is not picked looks like a deadlock".into());
            }
            Ending::Failed(..) => {
                report.diagnosis = Some(Diagnosis::read(&report.output, case.name(), &failure::SIGNS))
            }
            _ => {}
        }
        report
    }

    /// Adds how far the search has gone, where that is not simply to its end or its first violation.
    fn read_reach(&self, case: &Case, status: i32, report: &mut Report) {
        let has_deadlock =
            [&*report].into_iter().chain(&report.further).any(|part| part.ending == Ending::Verdict(Verdict::Deadlock));
        if let Some(levels) = DFID.get(&self.options).map(|levels| usize::from(levels.get())) {
            let has_room = |prediction: &tlafuzz_core::Prediction| {
                prediction.distinct_states().is_some() && prediction.states().all(|(_, depth)| depth + 2 < levels)
            };
            if !self.prediction(case).is_some_and(has_room) {
                (report.search, report.distinct_states) = (Search::Sampled, None);
                report.outputs.push(Output::printed("its depth-first search", Statement::SearchedTo(levels - 1), ""));
            }
        } else if self.is_simulated() && self.tries_every_step() {
            report.outputs.push(Output::printed("its simulation", Statement::SimulatedTo(SIMULATION_DEPTH - 1), ""));
        } else if self.has(CONTINUE) && report.ending == Ending::Verdict(Verdict::Counterexample) && !has_deadlock {
            let messages = message::messages(&report.output, &report.output);
            let counts = message::with_code(&messages, output::STATISTICS).next_back().unwrap_or_default();
            report.outputs.push(Output::printed("its continued search", Statement::AllViolations(usize::MAX), counts));
        }
        if self.has(CONTINUE) && report.ending != Ending::Verdict(Verdict::Pass) {
            let messages = message::messages(&report.output, &report.output);
            let success = message::with_code(&messages, output::SUCCESS).next().and_then(|text| text.lines().next());
            let claim = success.map(|text| (Statement::Contradiction(CLAIMS_SUCCESS.into()), text));
            let claim = claim.or((status == 0).then_some((Statement::ZeroStatus, "")));
            let subject = "its last message or exit status";
            report.outputs.extend(claim.map(|(statement, text)| Output::printed(subject, statement, text)));
        }
    }
}
