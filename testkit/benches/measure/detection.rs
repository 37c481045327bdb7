//! The share of random faults in TLC that a corpus catches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, mem};

use tlafuzz_core::{Case, Prediction, Technique};
use tlafuzz_oracles::{Checker, ClassPath, Ending, Judgement, Report, TlcSettings, judge};
use tlafuzz_testkit::{faults, root, sample, start_tlc, tlc_class_path};
use tlafuzz_triage::{Outcome, Signature, Triager};

use crate::lab::{Lab, files, is_wanted};
use crate::percent;
use crate::reach::class_of_each_edge;

const PACKAGES: [&str; 4] = ["tlc2.tool.impl.", "tlc2.value.impl.", "tlc2.module.", "tlc2.tool.liveness."];
pub(crate) const SAMPLE: usize = 200;
/// Of those that reach a fault.
const MAX_INPUTS: usize = 250;
const MAX_HANGS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Unreached,
    Survives,
    /// On large cases only, even once they are shrunk.
    Hangs,
    CaughtByFullOracle,
    CaughtByVerdictOrLength,
}

/// A TLC with all the faults, of which one at most is on.
struct Subject {
    tlc: Option<Box<dyn Checker>>,
    switch: PathBuf,
    /// The edges by which each fault is reached.
    gates: BTreeMap<usize, usize>,
}

/// An input on which the TLC without a fault is right.
pub(crate) struct Control {
    pub(crate) case: Case,
    pub(crate) prediction: Prediction,
    gist: Gist,
    reaches: Vec<usize>,
}

/// The verdict, and the length of a shortest trace.
type Gist = (mem::Discriminant<Ending>, Option<String>, Option<usize>);

fn gist(report: &Report) -> Gist {
    let verdict = matches!(report.ending, Ending::Verdict(_)).then(|| report.ending.to_string());
    (
        mem::discriminant(&report.ending),
        verdict,
        report.trace.as_ref().filter(|_| report.is_breadth_first).map(Vec::len),
    )
}

impl Subject {
    fn start(build: ClassPath, switch: PathBuf) -> Subject {
        fs::write(&switch, "-1").expect("a file");
        let mut settings = TlcSettings::default();
        settings.timeout = Duration::from_secs(6);
        settings.jvm_args.push(format!("-Dplanted.switch={}", switch.display()));
        let tlc = start_tlc(build, &settings);
        let mut gates = BTreeMap::new();
        for (edge, class) in class_of_each_edge(tlc.classes()).enumerate() {
            if let Some(fault) = class.strip_prefix("tlc2.planted.Fault") {
                gates.entry(fault.parse().expect("a number")).or_insert(edge);
            }
        }
        Subject { tlc: Some(Box::new(tlc)), switch, gates }
    }

    fn control(&mut self, case: Case) -> Option<Control> {
        let (prediction, report) = (case.predict().ok()?, self.tlc.as_mut()?.run(&case).expect("TLC runs"));
        matches!(judge(&case, Ok(&prediction), &report), Judgement::Agree).then_some(())?;
        let reached = self.gates.iter().filter(|(_, edge)| report.coverage.get(**edge).is_some_and(|count| *count > 0));
        Some(Control { reaches: reached.map(|(fault, _)| *fault).collect(), gist: gist(&report), case, prediction })
    }
}

/// Three samples of faults in one TLC, and the cases that it gets right with all of them off.
pub(crate) struct Sample {
    /// Each as `package/Class:line method: mutation`.
    pub(crate) faults: Vec<String>,
    pub(crate) build: ClassPath,
    subject: Subject,
    controls: Vec<Control>,
    /// Holds the switch.
    _lab: Lab,
}

impl Sample {
    pub(crate) fn plant(max_cases: usize) -> Sample {
        let lab = Lab::new("tlc", "");
        let (jar, faults) =
            faults::plant_sample(&tlc_class_path(), 3 * SAMPLE, &PACKAGES).expect("faults can be planted");
        let build = ClassPath::parse(jar, root()).expect("the jar was just made");
        let (cases, mut subject) = (corpus(&lab), Subject::start(build.clone(), lab.path("switch")));
        let controls: Vec<Control> =
            cases.into_iter().take(max_cases).filter_map(|case| subject.control(case)).collect();
        println!("  {} cases", controls.len());
        Sample { faults, build, subject, controls, _lab: lab }
    }

    /// The class and method of a fault.
    pub(crate) fn place_of(&self, fault: usize) -> String {
        let words: Vec<&str> = self.faults[fault].split([':', ' ']).collect();
        format!("{}.{}", words[0].replace('/', "."), words[2])
    }

    /// Whether at most one case in `rarity` reaches a fault, and one of them gives a finding.
    pub(crate) fn is_rare_and_caught(&mut self, fault: usize, rarity: usize) -> bool {
        let reaching = self.controls.iter().filter(|control| control.reaches.contains(&fault)).count();
        (1..=self.controls.len() / rarity).contains(&reaching)
            && self.with_fault(fault, &Signature::shipped(), fate).1.is_ok()
    }

    /// Turns one fault on, for some work on the cases that reach it.
    pub(crate) fn with_fault<T>(
        &mut self,
        fault: usize,
        signatures: &[Signature],
        work: impl FnOnce(&mut Triager, &[&Control]) -> T,
    ) -> T {
        fs::write(&self.subject.switch, fault.to_string()).expect("a file");
        let mut triager = Triager::new(self.subject.tlc.take().expect("it was put back"), signatures);
        let reaching = self.controls.iter().filter(|control| control.reaches.contains(&fault)).take(MAX_INPUTS);
        let result = work(&mut triager, &reaching.collect::<Vec<_>>());
        self.subject.tlc = Some(triager.into_checker());
        result
    }
}

/// What becomes of a fault, and whether a hit of it is a finding under the triager's signatures too. If none is, the
/// error holds the ids of the known defects that have taken its hits.
fn fate(triager: &mut Triager, controls: &[&Control]) -> (Fate, Result<(), BTreeSet<String>>) {
    let (mut fate, mut hangs, mut is_finding, mut excuses) = (Fate::Unreached, 0, false, BTreeSet::new());
    for Control { case, prediction, gist: right, .. } in controls {
        let report = triager.checker_mut().run(case).expect("TLC runs");
        hangs += usize::from(!report.ending.is_answer());
        // A campaign looks for a small case that stops too.
        let stops_when_shrunk =
            !report.ending.is_answer() && !case.is_small() && is_finding_for(triager, case, prediction);
        let shown = match judge(case, Ok(prediction), &report) {
            Judgement::Disagree(_) if gist(&report) != *right => Fate::CaughtByVerdictOrLength,
            Judgement::Disagree(_) => Fate::CaughtByFullOracle,
            _ if stops_when_shrunk => Fate::CaughtByVerdictOrLength,
            _ if hangs == MAX_HANGS => Fate::Hangs,
            _ => Fate::Survives,
        };
        is_finding |= stops_when_shrunk;
        if shown >= Fate::CaughtByFullOracle && !is_finding {
            match triager.check(case, Ok(prediction)).expect("TLC runs").outcome {
                Outcome::Known(known) => _ = excuses.insert(known.id()),
                _ => is_finding = true,
            }
        }
        fate = fate.max(shown);
        if (fate == Fate::CaughtByVerdictOrLength && is_finding) || hangs == MAX_HANGS {
            break;
        }
    }
    (fate, if is_finding { Ok(()) } else { Err(excuses) })
}

fn is_finding_for(triager: &mut Triager, case: &Case, prediction: &Prediction) -> bool {
    matches!(triager.check(case, Ok(prediction)).expect("TLC runs").outcome, Outcome::Disagree(_))
}

/// The seeds, and the corpus of `TLAFUZZ_CAMPAIGN` or of a new campaign, in a fixed random order.
fn corpus(lab: &Lab) -> Vec<Case> {
    let campaign = env::var_os("TLAFUZZ_CAMPAIGN").map(PathBuf::from).unwrap_or_else(|| {
        lab.run("--how=all --time 10m --seed 1");
        lab.path("c")
    });
    let mut cases = Vec::new();
    for technique in Technique::ALL {
        let folders =
            [campaign.join("corpus"), root().join("corpus-seeds")].map(|folder| folder.join(technique.name()));
        let stored = folders.iter().flat_map(|folder| files(folder)).map(|file| sample::stored(*technique, &file));
        cases.extend(stored.flat_map(|case| [Some(case.without_variant()), case.variant()]).flatten());
    }
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    cases
}

/// Of the first two samples, only the first has its survivors listed, so that the second stays fit for a score.
pub(crate) fn sampled_faults() {
    let mut sample = Sample::plant(usize::MAX);
    for (name, first) in [("first", 0), ("second", SAMPLE)].into_iter().filter(|row| is_wanted(row.0)) {
        let (mut counts, mut findings, signatures) = ([0; 5], 0, Signature::shipped());
        for fault in first..first + SAMPLE {
            let (fate, finding) = sample.with_fault(fault, &signatures, fate);
            findings += usize::from(finding.is_ok());
            if let Some(ids) = finding.err().filter(|ids| !ids.is_empty()) {
                println!("    Excused as {ids:?}: {}", sample.faults[fault]);
            }
            counts[fate as usize] += 1;
            if first == 0 && fate < Fate::CaughtByFullOracle {
                println!("    {fate:?}: {}", sample.faults[fault]);
            }
        }
        let [unreached, survive, hang, by_states, by_verdict] = counts;
        let (reached, caught) = (SAMPLE - unreached, by_states + by_verdict);
        println!(
            "  {name} sample: {unreached} unreached, {reached} reached, {caught} caught ({}), {findings} of them with the shipped signatures, {by_verdict} of them by verdict or length ({}), {hang} hang, {survive} survive",
            percent(caught, reached),
            percent(by_verdict, reached)
        );
    }
}
