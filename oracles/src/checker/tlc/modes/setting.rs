//! The flags and system properties that change how TLC works, and not what it answers.

use tlafuzz_core::Case;

use super::features::Features;
use super::plan::Plan;
use crate::library::JSON_LAWS;
use crate::options::keys::{
    COVERAGE, DFID, DUMP_TRACE, PICK, POSTCONDITION, QUEUE, REPLAY, Replay, Setting, TraceFormat,
};

impl Setting {
    /// Whether the build has it, and it can make a difference to the run.
    pub(super) fn suits(self, plan: &Plan, case: &Case, features: &Features) -> bool {
        features.has(self.into())
            && match self {
                // Several workers would search a graph to which another is adding. The search goes on after a lasso is
                // printed, so what is written of the one trace may be written again for a second.
                Setting::PartialLiveness => {
                    let writes_trace = plan.has(POSTCONDITION) || plan.has(DUMP_TRACE) || plan.has(REPLAY);
                    // A search after each state multiplies the time that a large tableau takes.
                    let is_slow = || case.is_generated() && case.has_large_formula();
                    plan.has_property(case) && plan.is_breadth_first() && !writes_trace && !is_slow()
                }
                Setting::SequentialLiveness => plan.has_property(case),
                Setting::PropertyCoverage => plan.has_property(case) && plan.has(COVERAGE),
                Setting::CachedConstants => !case.spec().config.overrides.is_empty(),
                Setting::SplitFingerprints => !plan.is_simulated() && !plan.has(DFID) && !plan.takes_checkpoint(),
                // A second run is not told that the files are compressed.
                Setting::Gzip => plan.has(QUEUE) && !plan.has(REPLAY),
                // The picks are compared by their lines.
                Setting::Narrow => !plan.has(PICK),
                // The other libraries, and the traces that are written as TLA+, need those overrides.
                Setting::OwnOverrides => {
                    case.spec().libraries.iter().all(|library| library.name == JSON_LAWS)
                        && DUMP_TRACE.get(&plan.options).is_none_or(|format| format == TraceFormat::Json)
                        && REPLAY.get(&plan.options) != Some(Replay::Spec)
                }
                Setting::ExtendedStates => true,
            }
    }

    pub(super) fn property(self) -> Option<&'static str> {
        match self {
            Setting::PartialLiveness => Some("tlc2.tool.liveness.ILiveCheck.testing=true"),
            Setting::ExtendedStates => Some("tlc2.tool.impl.Tool.TLCStateMutExt=true"),
            Setting::CachedConstants => Some("tlc2.tool.impl.SpecProcessor.aggressiveConstantCaching=true"),
            Setting::Narrow => Some("tlc2.value.Values.width=12"),
            Setting::PropertyCoverage => Some("tlc2.tool.coverage.CostModelCreator.implied=true"),
            Setting::OwnOverrides => Some("tlc2.overrides.TLCOverrides=none"),
            Setting::SequentialLiveness | Setting::SplitFingerprints | Setting::Gzip => None,
        }
    }

    pub(super) fn flags(self) -> Option<&'static str> {
        match self {
            Setting::SequentialLiveness => Some("-lncheck seq"),
            Setting::SplitFingerprints => Some("-fpbits 2"),
            Setting::Gzip => Some("-gzip"),
            _ => None,
        }
    }
}
