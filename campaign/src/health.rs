//! Tells a broken set-up from a checker that has bugs, so that neither passes for the other.

use anyhow::{Result, anyhow, bail};
use tlafuzz_core::{BROKEN_RULE, Case, Need, Settings, Technique};
use tlafuzz_oracles::{Checker, Ending, Failure, Judgement, LENGTH, judge};

use crate::Campaign;

/// A checker is unusable if it answers fewer than two of this many cases.
const PANEL: u64 = 12;

/// The number of random arguments on which each rewrite rule is tested before a run.
const TRIES: u64 = 200;

impl Campaign {
    /// Fails if the technique does not make the configured kind of case, or if a rewrite rule is unsound. Warns of
    /// rules that guards will not use.
    pub fn check_settings(&self, technique: Technique) -> Result<()> {
        technique.accepts(self.settings()).map_err(|cause| anyhow!("{cause}: change `kind` in [generator]"))?;
        let Some((named, rules)) = self.config.graph.rules.as_ref().zip(self.settings().rules.as_ref()) else {
            return Ok(());
        };
        if named.find(&self.base, &format!("{}.tla", named.module)).is_none() {
            if !named.classpath.is_empty() {
                let module = &named.module;
                eprintln!(
                    "tlafuzz: warning: the classpath of the rules lacks {module}.tla, so the built-in one is used"
                );
            }
            return Ok(());
        }
        rules.left_out().iter().for_each(|reason| eprintln!("tlafuzz: warning: left out of the guards: {reason}"));
        let counts = rules.test(TRIES).map_err(|cause| anyhow!(cause))?;
        for (name, _) in counts.into_iter().filter(|(_, count)| *count == 0) {
            eprintln!("tlafuzz: warning: the rule {name} has a value on none of {TRIES} random arguments");
        }
        Ok(())
    }
}

/// Fails unless the checker gives a verdict, right or wrong, on at least two of a panel of ordinary cases.
pub(crate) fn ensure_answers(checker: &mut dyn Checker, technique: Technique, campaign: &Campaign) -> Result<()> {
    let (settings, mut answers) = (campaign.settings(), 0);
    for seed in 0..PANEL {
        // The first cases are tiny, for a checker that takes little of the language, or hangs on some of it.
        let input = if seed < 3 { vec![0, 1, seed as u8] } else { technique.random_input(seed, settings) };
        let (mut case, _) = technique.decode(&input, settings);
        BROKEN_RULE.clear(case.options_mut());
        case = case.without_properties().unwrap_or(case);
        LENGTH.set(case.options_mut(), 2);
        // Most silly cases end in an error on any checker.
        if !checker.has_libraries_of(&case) || technique == Technique::SILLY {
            case = Technique::PBT.decode(&[0, 1, seed as u8], &Settings::default()).0;
        }
        match checker.run(&case)?.ending {
            Ending::Verdict(_) if answers == 1 => break,
            Ending::Verdict(_) => answers += 1,
            // A checker that hangs on everything would take minutes over the whole panel.
            ending if seed + 1 == PANEL || (!ending.is_answer() && answers == 0 && seed >= 3) => {
                let (build, location) = (checker.build(), &checker.build().location);
                bail!("{build} in {location} refuses nearly every input, with {ending}. Check it with `tlafuzz doctor`")
            }
            _ => {}
        }
    }
    Ok(())
}

/// A counter modulo 3, with the invariant that it never equals `forbidden`.
fn counter(forbidden: u32) -> Result<Case> {
    let module = format!(
        "---- MODULE M ----\nEXTENDS Naturals\nVARIABLE\n\\* @type: Int;\nx\nInit == x = 0\nNext == x' = (x + 1) % 3\nInv == x /= {forbidden}\n===="
    );
    Ok(Case::read(module.as_bytes(), None, &|_| None)?)
}

/// Checks that a checker gets two cases right, warm and fresh, and that a wrong answer would be noticed.
pub fn self_test(checker: &mut dyn Checker) -> Result<()> {
    ensure_answers(checker, Technique::GBT, &Campaign::default())?;
    let (failing, passing) = (counter(1)?, counter(3)?);
    let (violation, pass) = (checker.run(&failing)?, checker.run_fresh(&passing)?);
    for (mode, case, report) in [("warm", &failing, &violation), ("fresh", &passing, &pass)] {
        match judge(case, case.predict().as_ref(), report) {
            Judgement::Agree => {}
            Judgement::Inconclusive(reason) => bail!("its {mode} run of a counter is inconclusive: {reason}"),
            Judgement::Disagree(wrong) => bail!("its {mode} run of a counter has a {}:\n{wrong}", wrong.symptom()),
        }
    }
    match judge(&failing, failing.predict().as_ref(), &pass) {
        Judgement::Disagree(_) => Ok(()),
        _ => bail!("its answer for another case passes as right, so no finding could be trusted"),
    }
}

/// The capabilities whose sample case a checker does not get right.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Probed {
    /// The capabilities for which the checker reports an error.
    pub lacks: Vec<Need>,
    /// The capabilities for which the checker crashes or answers wrongly: a defect, or a feature that it ignores.
    pub gets_wrong: Vec<Need>,
}

/// Tries a small case for each capability.
pub fn probe(checker: &mut dyn Checker) -> Result<Probed> {
    let mut probed = Probed::default();
    for (capability, case) in tlafuzz_core::samples::all() {
        let report = checker.run(&case)?;
        match (&report.ending, judge(&case, case.predict().as_ref(), &report)) {
            (Ending::Failed(failure, _), _) if *failure != Failure::Crash => probed.lacks.push(capability),
            (_, Judgement::Disagree(_)) => probed.gets_wrong.push(capability),
            _ => {}
        }
    }
    Ok(probed)
}
