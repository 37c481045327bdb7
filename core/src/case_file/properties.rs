//! Leaves out each `PROPERTY` that cannot be judged, so that the rest of the model still is.

use tlafuzz_interpreter::{Budget, Cause, Model, NoPrediction, Prediction};
use tlafuzz_tla::parse::Notes;
use tlafuzz_tla::syntax::{Behaviour, Spec};

/// The most classes of a model for which it is worked out whether its `VIEW` or `SYMMETRY` keeps a property.
const MAX_CLASSES: usize = 2_000;

pub(super) fn leave_out_unjudged(spec: &mut Spec, notes: &mut Notes) {
    let mut kept = Vec::new();
    for name in std::mem::take(&mut spec.config.properties) {
        spec.config.properties = vec![name.clone()];
        match obstacle(spec) {
            Some(cause) => notes.leave_out(format!("PROPERTY {name}"), Some(&cause)),
            None => kept.push(name),
        }
    }
    spec.config.properties = kept;
}

/// Why the specification's one property cannot be judged, if it cannot.
fn obstacle(spec: &Spec) -> Option<String> {
    let config = &spec.config;
    if config.behaviour == Behaviour::None {
        return Some("there is no behaviour".into());
    } else if config.is_reduced() {
        let cause = Prediction::of(spec, Budget { states: MAX_CLASSES, ..Budget::near(None) }).err()?;
        // A contradiction must stop the run.
        return (!cause.is_contradiction()).then(|| format!("its SYMMETRY or VIEW may not keep it: {cause}"));
    }
    let fault = Model::new(spec, Budget::near(None)).ok()?.read_properties().err()?;
    matches!(fault.cause, Cause::Unsupported(_)).then(|| NoPrediction::new(spec, &fault).to_string())
}
