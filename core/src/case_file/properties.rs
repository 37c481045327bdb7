//! Leaves out each `PROPERTY` that cannot be judged, so that the rest of the model still is.

use tlafuzz_interpreter::{Budget, Cause, Model, NoPrediction};
use tlafuzz_tla::parse::Notes;
use tlafuzz_tla::syntax::{Behaviour, Spec};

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
    } else if config.symmetry.is_some() || config.view.is_some() {
        return Some("SYMMETRY and VIEW do not keep a model's cycles".into());
    }
    let fault = Model::new(spec, Budget::near(None)).ok()?.read_properties().err()?;
    matches!(fault.cause, Cause::Unsupported(_)).then(|| NoPrediction::new(spec, &fault).to_string())
}
