//! Instances of a rule, which are true in every state and so can guard an edge.

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_interpreter::{State, Value};
use tlafuzz_tla::syntax::{Def, Expr, Fresh, Kind, Type, Unit};

use super::define::Bench;
use crate::generate::{Swarm, Terms};
use crate::rules::{GuardRule, Rules};
use crate::settings::Settings;

/// What comes of drawing a rule's arguments.
pub(crate) enum Instance {
    Holds(Expr),
    /// Some state is outside what the rule speaks of, as `<<>>` is for one about `Head`.
    Undefined,
    /// With the counterexample.
    Fails(String),
}

impl Rules {
    /// Tries each rule on this many random arguments, and returns on how many it had a value, or a counterexample.
    pub fn test(&self, tries: u64) -> Result<Vec<(&str, usize)>, String> {
        let (mut bench, mut counts) = (Bench::new(&[]), Vec::new());
        for rule in self.all() {
            let mut defined = 0;
            for seed in 0..tries {
                let mut rng = Rng::with_seed(seed);
                let bytes = (0..200).map(|_| rng.u8(..)).collect_vec();
                let swarm = Swarm::draw(&bytes[150..], &Settings::default());
                match rule.instance(&mut Terms::new(&bytes, &swarm, &[]), &mut bench, &[State::from([])]) {
                    Instance::Holds(_) => defined += 1,
                    Instance::Undefined => {}
                    Instance::Fails(counterexample) => return Err(self.blame(&counterexample)),
                }
            }
            counts.push((rule.name.as_str(), defined));
        }
        Ok(counts)
    }
}

impl GuardRule {
    /// Whether it keeps to an input's subset of the language.
    pub(crate) fn suits(&self, swarm: &Swarm) -> bool {
        (self.is_portable || !swarm.is_portable()) && self.operators.iter().all(|op| swarm.weight(*op) > 0)
    }

    /// Draws the arguments, and makes each safe before it is copied, so that no repair can set the two sides apart.
    pub(crate) fn instance(&self, terms: &mut Terms<'_>, bench: &mut Bench, states: &[State]) -> Instance {
        let mut chosen = Vec::new();
        let mut fill = |own: &Type, terms: &mut Terms<'_>| {
            own.with_closed_rows().substitute(&mut |variable| {
                if !chosen.iter().any(|(known, _)| *known == variable) {
                    chosen.push((variable, terms.any_type()));
                }
                chosen.iter().find(|(known, _)| *known == variable).map_or(Type::Int, |(_, own)| own.clone())
            })
        };
        let mut body = self.body.clone();
        body.for_each_mut(&mut |expr| {
            let units = if let Kind::Let(units, _) = &mut expr.kind { &mut units[..] } else { &mut [] };
            for unit in units {
                if let Unit::Def(Def { annotation: Some(own), .. }) = unit {
                    *own = fill(own, terms);
                }
            }
        });
        let types = self.types.iter().map(|own| fill(own, terms)).collect_vec();
        let depth = usize::from(terms.choices.chance(1, 2));
        let draw = |own: &Type| bench.made_safe(terms.argument(own, depth), own, states);
        let Some((args, values)) = types.iter().map(draw).collect::<Option<(Vec<_>, Vec<_>)>>() else {
            return Instance::Undefined;
        };
        let guard = body.applied(&self.params, &args, &mut Fresh::default());
        let Some(truths) = bench.values(&guard, states) else { return Instance::Undefined };
        let Some(place) = truths.iter().position(|truth| *truth != Value::Bool(true)) else {
            return Instance::Holds(guard);
        };
        let mut side = |side: &Expr| bench.values(side, &states[place..=place]).unwrap_or_default().iter().join("");
        let given = values.iter().map(|of_states| &of_states[place]).format(", ");
        let sides = guard.children().into_iter().map(&mut side).collect_vec();
        Instance::Fails(format!(
            "in {}({given}) the left side is {} and the right side {}",
            self.name, sides[0], sides[1]
        ))
    }
}
