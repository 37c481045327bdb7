//! Instances of a rule, which are true in every state and so can guard an edge.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;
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
    /// The rule is false for these arguments, which the text describes.
    Fails(String),
}

impl Rules {
    /// Tries each rule on `tries` random arguments. Returns how often each had a value, or the first counterexample.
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
    /// Whether the rule keeps to an input's subset of the language.
    pub(crate) fn suits(&self, swarm: &Swarm) -> bool {
        (self.is_portable || !swarm.is_portable()) && self.operators.iter().all(|op| swarm.weight(*op) > 0)
    }

    /// Draws an instance. Each argument is made defined before it is copied, so that both sides get the same repairs.
    pub(crate) fn instance(&self, terms: &mut Terms<'_>, bench: &mut Bench, states: &[State]) -> Instance {
        let mut chosen = FxHashMap::default();
        let mut fill = |ty: &Type, terms: &mut Terms<'_>| {
            ty.with_closed_rows()
                .substitute(&mut |variable| chosen.entry(variable).or_insert_with(|| terms.any_type()).clone())
        };
        let mut body = self.body.clone();
        body.for_each_mut(&mut |expr| {
            let units = if let Kind::Let(units, _) = &mut expr.kind { &mut units[..] } else { &mut [] };
            for unit in units {
                if let Unit::Def(Def { annotation: Some(ty), .. }) = unit {
                    *ty = fill(ty, terms);
                }
            }
        });
        let types = self.types.iter().map(|ty| fill(ty, terms)).collect_vec();
        let depth = usize::from(terms.choices.chance(1, 2));
        let draw = |ty: &Type| bench.made_defined(terms.argument(ty, depth), ty, states);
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
        let (left, right) = (side(guard.children()[0]), side(guard.children()[1]));
        Instance::Fails(format!("in {}({given}) the left side is {left} and the right side {right}", self.name))
    }
}
