//! For each group of modes, a fault that only those modes show.

use anyhow::Result;
use tlafuzz_core::{Case, Prediction, Settings, Technique};
use tlafuzz_oracles::{ApalacheSettings, Checker, ClassPath, Dice, Pace, TlcSettings};
use tlafuzz_triage::{Outcome, Signature, Triager};

use crate::{faults, root, start_apalache, start_tlc};

/// A fault, and the option that sends a checker through it.
pub struct ModeFault {
    /// A key, or a key with its value.
    pub option: &'static str,
    sites: &'static str,
}

const fn of(option: &'static str, sites: &'static str) -> ModeFault {
    ModeFault { option, sites }
}

/// How many of [`ALL`], from the start, can be planted in every release of TLC.
pub const IN_EVERY_TLC: usize = 9;

/// All the faults.
pub const ALL: [ModeFault; 16] = [
    of("tlc.continue", "tlc2.tool.Worker doNextCheckInvariants DROP_CALL 5"),
    of("tlc.dfid", "tlc2.tool.DFIDModelChecker doNext(Ltlc2/tool/ITool; NEGATE 24"),
    of("tlc.dot", "tlc2.util.DotStateWriter writeState(Ltlc2/tool/TLCState;)V DROP_CALL 0"),
    of("tlc.difftrace", "tlc2.tool.TLCStateMut toString NEGATE 7"),
    of("tlc.coverage", "tlc2.tool.coverage.CostModelNode incSecondary THROW 0"),
    of("tlc.queue", "tlc2.value.impl.IntValue write DROP_CALL 1"),
    of("tlc.workers", "tlc2.tool.Worker writeState DROP_CALL 6"),
    of("tlc.setting: split-fingerprints", "tlc2.tool.fp.MultiFPSet size THROW 0"),
    of("tlc.configuration: tableau", "tlc2.tool.liveness.TableauDiskGraph putNode THROW 0"),
    of("tlc.setting: own-overrides", "tlc2.module.Json getObjectNode(Ltlc2/value/impl/RecordValue; INCREMENT 0"),
    of("tlc.alias: next", "tlc2.tool.TLCTrace printTrace SWAP_SIGN 0"),
    of("tlc.postcondition", "tlc2.value.impl.CounterExample <init> SWAP_SIGN 0"),
    of("tlc.reflect", "tlc2.module.TLCExt getTrace NEGATE 3"),
    of("tlc.assert", "tlc2.tool.ModelChecker doNextEvalFailed DROP_CALL 5"),
    of("apalache.mode: action-invariant", "at.forsyte.apalache.tla.bmcmt.VCGenerator mapToDecls$1 DROP_CALL 14"),
    of("apalache.mode: via-json", "at.forsyte.apalache.io.json.TlaToJson makeRoot THROW 0"),
];

/// The cases of the `modes` target for random inputs, with the options that they get.
pub fn cases() -> impl Iterator<Item = (Case, Prediction)> {
    (0..).filter_map(|seed| {
        let input = Technique::MODES.random_input(seed, &Settings::default());
        let (mut case, expected) = Technique::MODES.decode(&input, &Settings::default());
        Dice::of(&input).choose_options(&mut case, expected.as_ref(), &Pace::default());
        Some((case, expected.ok()?))
    })
}

impl ModeFault {
    /// Whether the fault is one of Apalache.
    pub fn is_in_apalache(&self) -> bool {
        self.option.starts_with("apalache")
    }

    fn triager(&self, build: ClassPath) -> Triager {
        let checker: Box<dyn Checker> = match self.is_in_apalache() {
            true => Box::new(start_apalache(build, &ApalacheSettings::default())),
            false => Box::new(start_tlc(build, &TlcSettings::default())),
        };
        Triager::new(checker, &Signature::shipped())
    }

    /// Plants the fault. Returns the first case with its option that is a finding under the shipped signatures, and
    /// how many such cases were run, unless there is none among `most`.
    pub fn first_finding(&self, build: &ClassPath, most: usize) -> Result<Option<(usize, Case)>> {
        let faulty = faults::plant(build, &self.sites.split(' ').collect::<Vec<_>>())?;
        let mut faulty = self.triager(ClassPath::parse(faulty, root())?);
        let has_option = |(case, _): &(Case, Prediction)| {
            case.options().iter().any(|(key, value)| format!("{key}: {value}").starts_with(self.option))
        };
        for ((case, prediction), number) in cases().filter(has_option).zip(1..=most) {
            if let Outcome::Disagree(_) = faulty.check(&case, Ok(&prediction))?.outcome {
                return Ok(Some((number, case)));
            }
        }
        Ok(None)
    }
}
