//! Declares some of a module's formulas `RECURSIVE`, which changes nothing but the way in which a checker takes them apart.

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{Category, Param, Spec, Unit};

use super::Decoded;
use crate::generate::Sections;

/// The definitions that may be declared so, by the start of their names.
const STEMS: [&str; 5] = ["Init", "Action", "Next", "Inv", "Holds"];

/// Does so in one module in eight. A hash decides, so that mutants do not inherit it.
pub(super) fn now_and_then(decoded: Decoded, sections: &Sections, budget: Budget) -> Decoded {
    let (mut rng, swarm) = (Rng::with_seed(sections.hash().into()), &decoded.swarm);
    let is_apt = rng.u8(..8) == 0 && swarm.has(Category::Recursion) && !swarm.is_portable();
    let spec = is_apt.then(|| declared(decoded.spec.clone(), &mut rng));
    decoded.restated(spec, budget)
}

fn declared(mut spec: Spec, rng: &mut Rng) -> Spec {
    for unit in std::mem::take(&mut spec.modules[0].units) {
        if let Unit::Def(def) = &unit
            && def.params.is_empty()
            && STEMS.iter().any(|stem| def.name.starts_with(stem))
            && rng.bool()
        {
            spec.modules[0].units.push(Unit::Recursive(Param::plain(def.name.clone())));
        }
        spec.modules[0].units.push(unit);
    }
    spec
}
