//! Adds a formula that always holds to each list of a configuration, since a checker may lose all but one entry.

use fastrand::Rng;
use tlafuzz_interpreter::Budget;
use tlafuzz_tla::syntax::{Category, Def, Expr, Fresh, Names, Op, Spec, Unit};

use crate::technique::Decoded;

/// Does so in one module in four.
pub(super) fn now_and_then(decoded: Decoded, seed: u64, budget: Budget) -> Decoded {
    let (mut rng, swarm) = (Rng::with_seed(seed.rotate_left(32)), &decoded.swarm);
    let is_apt = rng.u8(..4) == 0 && swarm.has(Category::Configuration);
    let spec = is_apt.then(|| lengthened(decoded.spec.clone(), &mut rng)).flatten();
    decoded.restated(spec, budget)
}

fn lengthened(mut spec: Spec, rng: &mut Rng) -> Option<Spec> {
    let (mut fresh, variable) =
        (Fresh::new(&spec), Expr::name(Names::new(&spec).variables().last()?.param.name.clone()));
    let Spec { modules, config, .. } = &mut spec;
    let lists = [
        (&mut config.invariants, variable.clone()),
        (&mut config.constraints, variable.clone()),
        (&mut config.action_constraints, Op::Prime.of([variable])),
    ];
    for (names, read) in lists.into_iter().filter(|(names, _)| !names.is_empty()) {
        let name = fresh.name("Also");
        modules[0].units.push(Unit::Def(Def::new(name.clone(), Op::Eq.of([read.clone(), read]))));
        names.insert(rng.usize(..=names.len()), name);
    }
    Some(spec)
}
