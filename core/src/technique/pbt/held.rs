//! A variable that holds model values inside a collection, in any of the forms that a checker keeps apart.
//!
//! A checker has code of its own for permuting each of those. Random terms seldom store a model value, and a symmetry
//! that merges no states shows nothing.

use tlafuzz_interpreter::Value;
use tlafuzz_tla::syntax::{Expr, Type};

use crate::generate::{Known, cast};
use crate::library::operands::operand;
use crate::library::representation::Writer;

pub(super) const HELD: &str = "held";

/// The seed of the variable's type and values.
#[derive(Clone, Copy)]
pub(super) struct Held(pub(super) u16);

impl Held {
    pub(super) fn variable(self) -> Known {
        let rng = &mut fastrand::Rng::with_seed(self.0.into());
        let mut around = |inner: Type| match rng.u8(..6) {
            0 => Type::set(inner),
            1 => Type::seq(inner),
            2 => Type::function(Type::Int, inner),
            3 => Type::function(inner, Type::Str),
            4 => Type::Tuple([Type::Str, inner].into()),
            _ => Type::record([("a".into(), inner), ("b".into(), Type::Str)]),
        };
        let inner = around(Type::Str);
        Known::global(HELD, if self.0.is_multiple_of(3) { around(inner) } else { inner })
    }

    /// The value with this number, in which the bound names of `models` stand for some strings.
    pub(super) fn term(self, number: usize, models: &[Known]) -> Expr {
        let (writer, ty) = (&mut Writer::new(u64::from(self.0) << 8 | number as u64), self.variable().ty);
        let value = with_models(&operand(&ty, &mut writer.rng), &ty, models);
        cast(writer.fresh(), &ty, writer.term(&value, 2))
    }
}

fn with_models(value: &Value, ty: &Type, models: &[Known]) -> Value {
    let parts = ty.parts();
    match (value, ty) {
        (Value::Str(text), _) => {
            let model = ["a", "b"].into_iter().zip(models).find(|(replaced, _)| text == replaced);
            model.map_or_else(|| value.clone(), |(_, model)| Value::Model(model.name()))
        }
        (Value::Set(members), _) => Value::set(members.iter().map(|member| with_models(member, parts[0], models))),
        (Value::Function(pairs), Type::Function(domain, range)) => Value::function(
            pairs.iter().map(|(at, result)| (with_models(at, domain, models), with_models(result, range, models))),
        ),
        (Value::Function(pairs), _) => Value::function(
            pairs.iter().zip(parts.iter().cycle()).map(|((at, item), ty)| (at.clone(), with_models(item, ty, models))),
        ),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use tlafuzz_interpreter::{Budget, Prediction};

    use crate::{CaseKind, Settings, Technique};

    #[test]
    fn most_symmetries_merge_some_states() {
        let (technique, settings) = (Technique::PBT, Settings { kind: Some(CaseKind::Module), ..Settings::default() });
        let cases = (0..300).map(|seed| technique.decode(&technique.random_input(seed, &settings), &settings));
        let merges = cases.filter_map(|(mut case, prediction)| {
            case.spec.config.symmetry.take()?;
            Some(prediction.ok()?.states().len() < Prediction::of(&case.spec, Budget::GENERAL).ok()?.states().len())
        });
        let (merging, idle): (Vec<bool>, Vec<bool>) = merges.partition(|merges| *merges);
        assert!(merging.len() > 3 * idle.len().max(2), "{} {}", merging.len(), idle.len());
    }
}
