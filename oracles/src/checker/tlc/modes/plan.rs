//! Turns the options of a case into the files and the command line of a run.

use std::cell::OnceCell;
use std::fmt::Display;
use std::str::FromStr;

use itertools::Itertools;
use tlafuzz_core::{Case, Need, OptionKey, Options, Prediction, Verdict};
use tlafuzz_tla::print::Spelling;
use tlafuzz_tla::syntax::Behaviour;

use super::features::Features;
use super::hidden::redundant_variable;
use crate::job::{Files, Job, files_with_library};
use crate::options::keys::*;
use crate::{Ending, Report, TlcSettings};

pub(crate) const DUMP: &str = "states.dump";
pub(super) const DOT_FILE: &str = "states.dot";
pub(super) const TRACE_SPEC: &str = "TraceSpec";

/// The folder that keeps a checkpoint.
pub(super) const SAVED: &str = "saved";

/// A simulation writes each behaviour to a file whose name starts with this.
pub(crate) const SAMPLE: &str = "sample";
pub(super) const SIMULATION_DEPTH: usize = 40;

/// Fixes the fingerprint polynomial and the seed, which would otherwise be random.
const STEADY: &str = "-fp 0 -seed 0";

/// Keeps the fingerprint set small, since every run clears it. A full set spills to disk.
const SMALL_SET: &str = "-fpbits 0 -fpmem 0.01";

/// One way of running TLC on one case.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// The options of the case that the build has, and that go together.
    pub(super) options: Options,
    /// The names of the others.
    pub(super) left_out: Vec<String>,
    pub(crate) workers: u32,
    /// The user's further arguments.
    pub(crate) own_args: Vec<String>,
    /// The index of the variable that the alias leaves out.
    pub(super) hidden: Option<usize>,
    /// Whether the checker is TLC, and not another that takes its flags.
    pub(super) is_tlc_itself: bool,
    /// Whether `TLCGet("spec")` has all its fields.
    pub(super) lists_parts: bool,
    /// Whether a simulation names the initial predicate.
    pub(super) names_start: bool,
    is_written: bool,
    /// The case's prediction, once some option has asked for it.
    prediction: OnceCell<Option<Prediction>>,
}

impl TraceFormat {
    pub(super) fn file(self) -> &'static str {
        match self {
            TraceFormat::Json => "trace.json",
            TraceFormat::Tlc => "trace.bin",
            TraceFormat::Tla | TraceFormat::TlcPlain | TraceFormat::TlcAction => "DumpedTrace.tla",
        }
    }
}

impl Plan {
    /// The plan for a case on one build. If the settings have several workers, the case's `tlc.` options are ignored.
    pub(crate) fn new(case: &Case, settings: &TlcSettings, features: &Features) -> Plan {
        let workers = settings.workers;
        let of_tlc = case.options().iter().filter(|(key, _)| workers == 1 && key.starts_with("tlc."));
        let options = of_tlc.map(|(key, value)| (key.clone(), value.clone())).collect();
        let mut plan = Plan {
            options,
            left_out: Vec::new(),
            workers,
            own_args: settings.args.clone(),
            hidden: None,
            is_tlc_itself: true,
            lists_parts: features.has("parts"),
            names_start: features.has("named-start"),
            is_written: case.is_written(),
            prediction: OnceCell::new(),
        };
        plan.leave_out_unusable(case, features);
        plan.workers = WORKERS.get(&plan.options).map_or(workers, |count| count.get().into());
        plan.keep_if(SETTING, SETTING.get(&plan.options).is_some_and(|setting| setting.suits(&plan, case, features)));
        plan.keep_if(LAST_FLAG, LAST_FLAG.get(&plan.options).is_some_and(|flag| flag.suits(&plan, case, features)));
        plan
    }

    /// The plan for a checker that only takes TLC's main flags.
    pub(crate) fn for_command(case: &Case) -> Plan {
        let left_out = case.options().keys().filter(|key| key.starts_with("tlc.")).cloned().collect();
        Plan { left_out, workers: 1, ..Plan::default() }
    }

    fn leave_out_unusable(&mut self, case: &Case, features: &Features) {
        if let Some(DotStyle(words)) = DOT.get(&self.options) {
            let is_there = |word: &&str| ["actionlabels", "colorize"].contains(word) || features.has(word);
            DOT.set(&mut self.options, DotStyle(words.into_iter().filter(is_there).collect()));
        }
        // Our tree lacks some constructs of a person's text, and has a definition where SANY has a named assumption.
        self.keep_if(EXPORT, !self.is_written && !Spelling::changes_tree(case.options()));
        // A module that only has assumptions has nothing to simulate.
        let has_behaviour = case.spec().config.behaviour != Behaviour::None;
        self.keep_if(SIMULATE, has_behaviour);
        self.keep_if(GENERATE, has_behaviour && features.has("generate"));
        self.keep_if(QUEUE, QUEUE.get(&self.options) == Some(Queue::Disk) || features.has("byte-queue"));
        self.keep_if(SCHEDULER, self.has(SIMULATE) && features.has("scheduler"));
        self.keep_if(STATISTICS, self.is_simulated() && features.has("statistics"));
        self.keep_if(BINARY_SEARCH, features.has("binary-search"));
        self.keep_if(OFF_HEAP, FINGERPRINTS.get(&self.options) == Some(Fingerprints::OffHeap));
        // The pauses read a count that a simulation does not have.
        self.keep_if(SCHEDULE, !self.is_simulated());
        self.keep_if(DFID, !self.is_simulated());
        let is_search = !self.is_simulated() && !self.has(DFID);
        self.keep_if(CONTINUE, is_search);
        self.keep_if(WORKERS, !self.has(DFID));
        self.keep_if(DOT, is_search && !case.is_reduced());
        let is_suited = ASSERT.get(&self.options).is_some_and(|place| place.suits(self, case, features));
        self.keep_if(ASSERT, is_suited && is_search && !self.has(CONTINUE) && !self.has(DOT));
        self.keep_if(
            CONFIGURATION,
            CONFIGURATION.get(&self.options).is_some_and(|other| other.suits(self, case, features)),
        );
        // A search rebuilds `Trace` by evaluating the actions again, and may find other states of the same classes.
        let has_trace = features.has("trace") && !self.has(DFID) && !self.has(COVERAGE) && !case.is_reduced();
        // A simulation has `Trace` only with one worker.
        let is_shared = self.is_simulated() && self.has(WORKERS);
        // Another next-state action takes the place of the model's, and has another name in a graph.
        let has_next = matches!(case.spec().config.behaviour, Behaviour::InitNext(..)) && !self.has(DOT);
        let has_place = REFLECT.get(&self.options) != Some(Reflection::Next) || (has_next && !self.has(ASSERT));
        self.keep_if(
            REFLECT,
            has_trace && features.has("cache") && !is_shared && has_place && !case.variables().is_empty(),
        );
        // A further evaluation of the invariants, as for a trace, may come after the counts are printed.
        let is_counted = self.has(COVERAGE) && is_search && !self.has(WORKERS) && !case.variables().is_empty();
        self.keep_if(COUNTED, self.has(COUNTED) && is_counted && self.passing(case).is_some());
        self.keep_if(PICK, !case.variables().is_empty());
        // What TLC writes of a trace is about its only one.
        let has_one_trace = !self.has(CONTINUE) && !self.has(DFID) && !self.has(ASSERT);
        let has_alias =
            features.has("alias") && (!ALIAS.get(&self.options).is_some_and(Alias::has_trace) || features.has("trace"));
        self.keep_if(ALIAS, has_alias && !self.has(CONTINUE) && !self.has(DOT) && !case.variables().is_empty());
        if ALIAS.get(&self.options) == Some(Alias::Partial) {
            let may_hide = has_one_trace && !self.has(POSTCONDITION) && !self.has(DUMP_TRACE);
            self.hidden = may_hide.then(|| redundant_variable(case, || self.prediction(case))).flatten();
            self.keep_if(ALIAS, self.hidden.is_some());
        }
        // The nodes of a graph would show only what has changed, too.
        self.keep_if(DIFFTRACE, !self.has(DOT));
        self.keep_if(POSTCONDITION, has_one_trace && features.has("counterexample"));
        let format = DUMP_TRACE.get(&self.options);
        let is_loadable = matches!(format, Some(TraceFormat::Json | TraceFormat::Tlc));
        self.keep_if(
            DUMP_TRACE,
            has_one_trace
                && features.has(if is_loadable { "dump-trace" } else { "text-traces" })
                && features.has("dump-trace"),
        );
        let is_replayable = match REPLAY.get(&self.options) {
            // A dumped trace holds the states as the alias shows them.
            Some(Replay::Load) if ALIAS.get(&self.options).is_some_and(Alias::renames) => false,
            Some(Replay::Load) => is_loadable && self.has(DUMP_TRACE) && features.has("load-trace"),
            Some(Replay::Spec) => features.has("trace-spec"),
            // Only one worker takes the same way twice.
            Some(Replay::Plain) => !self.has(WORKERS),
            Some(Replay::OtherSeed | Replay::NoSeed) => self.has(PICK) && !self.has(WORKERS),
            _ => is_search,
        };
        // A second run would drop other steps.
        self.keep_if(REPLAY, is_replayable && has_one_trace && !case.is_reduced() && !self.drops_steps());
        self.keep_if(EDIT, REPLAY.get(&self.options) == Some(Replay::Load));
        // A checkpoint holds fingerprints, and the second run has the usual polynomial and configuration.
        self.keep_if(POLYNOMIAL, !self.takes_checkpoint());
        self.keep_if(CONFIGURATION, !self.takes_checkpoint());
        // A second run would read the modules from files of their own, and TLC cuts a person's text at a line of `=`.
        self.keep_if(MONOLITH, features.has("monolith") && !self.is_written && !self.has(REPLAY) && !self.has(EXPORT));
        // The name of the configuration says that it is in the module's file.
        self.keep_if(ARGUMENTS, !self.has(MONOLITH) || ARGUMENTS.get(&self.options) != Some(Arguments::Stems));
    }

    fn keep_if<T: FromStr + Display>(&mut self, key: OptionKey<T>, is_usable: bool) {
        if !is_usable && self.options.remove(key.name()).is_some() {
            self.left_out.push(key.name().into());
        }
    }

    pub(super) fn has<T: FromStr + Display>(&self, key: OptionKey<T>) -> bool {
        key.is_in(&self.options)
    }

    /// The prediction for the case of this plan. The interpreter runs once at most.
    pub(super) fn prediction(&self, case: &Case) -> Option<&Prediction> {
        self.prediction.get_or_init(|| case.predict().ok()).as_ref()
    }

    /// The prediction, if the case of this plan has no violation.
    pub(super) fn passing(&self, case: &Case) -> Option<&Prediction> {
        self.prediction(case).filter(|found| found.verdict() == Verdict::Pass)
    }

    pub(crate) fn is_simulated(&self) -> bool {
        self.has(SIMULATE) || self.has(GENERATE)
    }

    /// Whether the run goes through only some of the model's behaviours.
    pub(crate) fn is_sampled(&self) -> bool {
        self.is_simulated() || self.drops_steps()
    }

    /// Whether a trace must be a shortest one.
    pub(crate) fn is_breadth_first(&self) -> bool {
        !self.is_sampled() && !self.has(DFID) && self.workers == 1
    }

    /// Whether the run may end at a bound, or reports more than its first violation.
    pub(crate) fn has_no_single_end(&self) -> bool {
        self.has(DFID) || self.has(CONTINUE)
    }

    /// Whether the order of the search is left to chance. A depth-first one takes no seed for its random choices.
    pub(crate) fn is_racy(&self) -> bool {
        self.workers > 1 || self.has(DFID)
    }

    /// Whether TLC checks a property, be it the model's or one that always holds.
    pub(super) fn has_property(&self, case: &Case) -> bool {
        case.needs(Need::Properties, None) || CONFIGURATION.get(&self.options).is_some_and(Configuration::is_live)
    }

    pub(super) fn has_invariants_in_flags(&self) -> bool {
        CONFIGURATION.get(&self.options) == Some(Configuration::InvariantFlag)
    }

    pub(super) fn is_composed(&self) -> bool {
        CONFIGURATION.get(&self.options) == Some(Configuration::Composed)
    }

    /// Whether no step of the model is left out at random.
    pub(super) fn tries_every_step(&self) -> bool {
        !self.has(GENERATE) && !self.drops_steps()
    }

    /// Whether the configuration leaves out steps of the model at random.
    fn drops_steps(&self) -> bool {
        matches!(CONFIGURATION.get(&self.options), Some(Configuration::Random | Configuration::RandomNext))
    }

    pub(crate) fn dumps_states(&self) -> bool {
        !self.is_sampled() && !self.has(DFID) && !self.has(DOT)
    }

    pub(super) fn takes_checkpoint(&self) -> bool {
        REPLAY.get(&self.options) == Some(Replay::Checkpoint)
    }

    /// Whether the run needs TLC's own queue and fingerprint set, which a warm worker does not have.
    pub(crate) fn is_stock(&self) -> bool {
        self.is_written || self.options.iter().any(|(key, value)| is_stock_option(key, value))
    }

    /// The flags of the JVM. They only set system properties, unless the run takes a new process.
    pub(crate) fn jvm_flags(&self) -> Vec<String> {
        let set = |name| format!("tlc2.tool.fp.FPSet.impl=tlc2.tool.fp.{name}DiskFPSet");
        let properties = [
            self.has(BINARY_SEARCH).then(|| "tlc2.value.impl.FcnRcdValue.threshold=1".to_owned()),
            (STATISTICS.get(&self.options) == Some(Statistics::Full))
                .then(|| "tlc2.tool.Simulator.extendedStatistics=true".to_owned()),
            SETTING.get(&self.options).and_then(Setting::property).map(String::from),
            self.is_composed().then(|| "tlc2.tool.impl.Tool.cdot=true".to_owned()),
            self.has(QUEUE).then(|| "tlc2.tool.queue.DiskStateQueue.BufSize=3".to_owned()),
            (QUEUE.get(&self.options) == Some(Queue::Bytes)).then(|| "tlc2.tool.ModelChecker.BAQueue=true".to_owned()),
            FINGERPRINTS.get(&self.options).map(|kind| set(["MSB", "LSB", "OffHeap"][kind as usize])),
            // The set looks at 1,024 places for each fingerprint once it is nearly full, as a small one mostly is.
            self.has(OFF_HEAP).then(|| "tlc2.tool.fp.OffHeapDiskFPSet.probeLimit=32".to_owned()),
            self.takes_checkpoint().then(|| "tlc2.TLCGlobals.chkpt=1".to_owned()),
            self.takes_checkpoint().then(|| "tlc2.tool.ModelChecker.vetoCleanup=true".to_owned()),
        ];
        let memory = OFF_HEAP.get(&self.options).map(|size| format!("-XX:MaxDirectMemorySize={size}k"));
        properties.into_iter().flatten().map(|property| format!("-D{property}")).chain(memory).collect()
    }

    /// The flags that choose the search, and what it prints.
    pub(crate) fn mode_flags(&self, case: &Case) -> Vec<String> {
        let scheduler = SCHEDULER.get(&self.options).map(|name| format!(",sched={name}")).unwrap_or_default();
        let statistics = STATISTICS.get(&self.options).map(|name| format!(",stats={name}")).unwrap_or_default();
        let simulation = |flag| format!("{flag} file={SAMPLE},num=8{scheduler}{statistics} -depth {SIMULATION_DEPTH}");
        words([
            self.is_simulated().then(|| simulation(if self.has(GENERATE) { "-generate" } else { "-simulate" })),
            DFID.get(&self.options).map(|levels| format!("-dfid {levels}")),
            self.has(CONTINUE).then(|| "-continue".into()),
            self.has(COVERAGE).then(|| "-coverage 1".into()),
            self.has(DIFFTRACE).then(|| "-difftrace".into()),
            self.has(TERSE).then(|| "-terse".into()),
            POLYNOMIAL.get(&self.options).map(|index| format!("-fp {index}")),
            SETTING.get(&self.options).and_then(Setting::flags).map(String::from),
            CONFIGURATION.get(&self.options).and_then(|other| other.flags(case)),
        ])
    }

    /// The run of SANY's exporter, if the case asks for one and TLC has taken its modules.
    pub(crate) fn export_job(&self, case: &Case, first: &Report, features: &Features) -> Option<Job> {
        let export = EXPORT.get(&self.options).filter(|_| matches!(first.ending, Ending::Verdict(_)))?;
        let args = words([
            (!features.has("export-schema")).then(|| "-o".into()),
            (export != Export::Plain && features.has("export-root")).then(|| "-t -r".into()),
            (export == Export::Uncommented && features.has("export-uncommented")).then(|| "-u".into()),
            Some(format!("{}.tla", case.name())),
        ]);
        Some(Job { files: files_with_library(case), args })
    }

    /// The flags of every run of this plan, with `workers` threads.
    pub(super) fn common_flags(&self, case: &Case, workers: u32) -> Vec<String> {
        words([
            Some("-tool".into()),
            self.is_tlc_itself.then(|| STEADY.into()),
            (self.is_tlc_itself && LAST_FLAG.get(&self.options) != Some(LastFlag::Cleanup))
                .then(|| format!("-metadir {}", if self.takes_checkpoint() { SAVED } else { "meta" })),
            Some(format!("-workers {workers}")),
            (self.is_tlc_itself && !self.is_stock()).then(|| SMALL_SET.into()),
            (!case.checks_deadlock()).then(|| "-deadlock".into()),
        ])
    }

    /// The run. `wrapper` is the name and the files of a module that extends the case.
    pub(super) fn job_on(&self, case: &Case, wrapper: Option<(String, Files)>) -> Job {
        let dot = |DotStyle(style)| {
            format!("-dump {} {DOT_FILE}", ["dot"].into_iter().chain(style).collect::<Vec<_>>().join(","))
        };
        let outputs = words([
            self.dumps_states().then(|| format!("-dump {DUMP}")),
            DOT.get(&self.options).map(dot),
            DUMP_TRACE.get(&self.options).map(|format| format!("-dumpTrace {format} {}", format.file())),
            (REPLAY.get(&self.options) == Some(Replay::Spec))
                .then(|| format!("-generateSpecTE -noGenerateSpecTEBin -teSpecOutDir {TRACE_SPEC}.tla")),
        ]);
        let (root, more) = wrapper.unwrap_or_else(|| (case.name().to_owned(), Vec::new()));
        let mut files = [files_with_library(case), more, self.detour()].concat();
        files.extend(EDIT.get(&self.options).map(|edit| edit.files(case, &root, &files)).unwrap_or_default());
        let common = [self.common_flags(case, self.workers), outputs].concat();
        let args = self.command_line(&common, &self.mode_flags(case), &self.own_args, &root);
        Job { files: if self.has(MONOLITH) { in_one_file(files, &root) } else { files }, args }
    }
}

/// Puts the other modules and the root's configuration behind the root module, in its file.
fn in_one_file(files: Files, root: &str) -> Files {
    let [module, config] = ["tla", "cfg"].map(|extension| format!("{root}.{extension}"));
    let (modules, mut rest): (Files, Files) = files.into_iter().partition(|(name, _)| name.ends_with(".tla"));
    let config = rest.extract_if(.., |(name, _)| *name == config).flat_map(|(_, text)| text).collect_vec();
    let texts = modules.into_iter().sorted_by_key(|(name, _)| *name != module).map(|(_, text)| text);
    let text = texts.chain([format!("---- CONFIG {root} ----").into(), config, b"====\n".into()]).collect_vec();
    [vec![(module, text.join(&b'\n'))], rest].concat()
}

pub(super) fn words<const N: usize>(parts: [Option<String>; N]) -> Vec<String> {
    parts.iter().flatten().flat_map(|part| part.split(' ')).map(String::from).collect()
}
