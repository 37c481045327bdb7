//! Leaves a model's initial predicate and action without names, since a checker names them in much of what it prints.

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::Category;

use crate::technique::Decoded;

/// Does so in one module in eight.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let (mut rng, swarm) = (Rng::with_seed(seed.rotate_left(8)), &decoded.swarm);
    let is_apt = rng.u8(..8) == 0 && !swarm.is_portable() && swarm.has(Category::Temporal);
    let spec = is_apt.then(|| decoded.spec.with_unnamed_behaviour()).flatten();
    decoded.restated(spec, budget)
}

#[cfg(test)]
mod tests {
    use crate::case::Case;

    #[test]
    fn the_steps_stay_unless_the_configuration_replaces_the_action() {
        let module = "---- MODULE M ----\nVARIABLES x, y\nInit == x = 0 /\\ y = 1\nNext == x' = y /\\ y' = x\n\
                      Other == UNCHANGED <<x, y>>\n====";
        let read = |config: &str| Case::read(module.as_bytes(), Some(config.as_bytes()), &|_| None).unwrap();
        let case = read("INIT Init NEXT Next");
        let unnamed = case.derive(case.spec.with_unnamed_behaviour().unwrap());
        assert!(unnamed.to_string().contains("[][x' = y"), "{unnamed}");
        assert_eq!(unnamed.predict().unwrap().visits, case.predict().unwrap().visits);
        assert!(read("INIT Init NEXT Next CONSTANT Next <- Other").spec.with_unnamed_behaviour().is_none());
    }
}
