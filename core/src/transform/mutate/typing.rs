//! The type of each node as far as it can be told, even in a module that has no types.

use rustc_hash::FxHashMap;
use tlafuzz_interpreter::{Model, Prediction, Value};
use tlafuzz_tla::syntax::{Expr, Kind, Name, Names, NodeId, Op, Spec, Type, Unit};
use tlafuzz_tla::types::infer_all;

/// How many states are searched for values when type inference fails.
const MAX_STATES: usize = 30;

pub(super) const UNKNOWN: Type = Type::Variable(0);

pub(super) struct Typing {
    /// Whether type inference worked. If not, the types are those of the values that were seen.
    pub(super) is_inferred: bool,
    of_node: FxHashMap<NodeId, Type>,
    declared: Vec<(Name, Type)>,
}

impl Typing {
    pub(super) fn new(spec: &Spec, prediction: Option<&Prediction>) -> Typing {
        if let Ok((declared, all)) = infer_all(spec) {
            return Typing { is_inferred: true, of_node: all.of_node, declared };
        }
        let states = prediction.into_iter().flat_map(Prediction::states).map(|(state, _)| state);
        let states = states.take(MAX_STATES).collect::<Vec<_>>();
        let mut of_node = FxHashMap::default();
        for seen in Model::observe(spec, states.iter().copied(), true, false) {
            let (known, ty) = (of_node.entry(seen.node).or_insert(UNKNOWN), of_value(&seen.value));
            if *known == UNKNOWN || ty.variables().len() < known.variables().len() {
                *known = ty;
            }
        }
        let mut typing = Typing { is_inferred: false, of_node, declared: Vec::new() };
        for unit in spec.units() {
            if let Unit::Def(def) = unit {
                typing.declared.push((def.name.clone(), typing.of(&def.body)));
            }
        }
        for (slot, variable) in Names::new(spec).variables().iter().enumerate() {
            let seen = states.iter().map(|state| of_value(&state[slot])).min_by_key(|ty| ty.variables().len());
            typing.declared.extend(seen.map(|ty| (variable.param.name.clone(), ty)));
        }
        typing
    }

    pub(super) fn of(&self, expr: &Expr) -> Type {
        let by_form = || match &expr.kind {
            Kind::Bool(_) => Type::Bool,
            Kind::Int(_) => Type::Int,
            Kind::Str(_) => Type::Str,
            Kind::Op(Op::Tuple, items) if items.len() > 1 => {
                Type::Tuple(items.iter().map(|item| self.of(item)).collect())
            }
            Kind::Call(name, args) if args.is_empty() => self.declared(name).unwrap_or(UNKNOWN),
            _ => expr.operator().map_or(UNKNOWN, |op| op.signature().result.clone()),
        };
        self.of_node.get(&expr.id()).cloned().unwrap_or_else(by_form)
    }

    pub(super) fn declared(&self, name: &Name) -> Option<Type> {
        self.declared.iter().find(|(known, _)| known == name).map(|(_, ty)| ty.clone())
    }
}

/// The type of a value. That of a model value is unknown, since it may stand for "none" in any type.
fn of_value(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Str(_) => Type::Str,
        Value::Set(members) => Type::set(members.first().map_or(UNKNOWN, of_value)),
        Value::Function(pairs) => {
            let fields = pairs.iter().map(|(key, item)| Some((key.as_field()?.clone(), of_value(item))));
            match (pairs.first(), fields.collect::<Option<Vec<_>>>()) {
                (None, _) => Type::seq(UNKNOWN),
                (Some((_, first)), _) if value.as_sequence().is_some() => {
                    let items: Vec<Type> = pairs.iter().map(|(_, item)| of_value(item)).collect();
                    let is_even = items.iter().all(|ty| are_alike(ty, &items[0]));
                    if is_even { Type::seq(of_value(first)) } else { Type::Tuple(items.into()) }
                }
                (_, Some(fields)) => Type::record(fields),
                (Some((key, item)), None) => Type::function(of_value(key), of_value(item)),
            }
        }
        _ => UNKNOWN,
    }
}

/// Whether two types may be the same.
pub(super) fn are_alike(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Variable(_), _) | (_, Type::Variable(_)) => true,
        (Type::Named(left), Type::Named(right)) => left == right,
        _ => {
            let (left_parts, right_parts) = (left.parts(), right.parts());
            std::mem::discriminant(left) == std::mem::discriminant(right)
                && left_parts.len() == right_parts.len()
                && left_parts.into_iter().zip(right_parts).all(|(left, right)| are_alike(left, right))
        }
    }
}
