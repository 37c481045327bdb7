//! The outline that SANY should give one of our terms.

use itertools::Itertools;
use tlafuzz_tla::syntax::{Bound, Def, Expr, Kind, Name, Op, Pattern, Selector, Unit};

use super::outline::{ASSUMPTION, BOUND, DEFINITION, LABEL, LET, Outline, SUBSTITUTION};

pub(super) fn of_definition(def: &Def) -> Outline {
    definition(&def.name, def.params.iter().map(|param| &param.name), &def.body)
}

/// The outline of an assumption, or those of the substitutions that an instance spells out.
pub(super) fn of_assumption_or_instance(unit: &Unit) -> Vec<Outline> {
    let substitution = |(name, value): &(Name, Expr)| Outline::new(SUBSTITUTION, [Outline::leaf(name), of(value)]);
    match unit {
        Unit::Assume(assumption) => vec![Outline::new(ASSUMPTION, [of(assumption)])],
        Unit::Instance(instance) => instance.with.iter().map(substitution).collect(),
        _ => Vec::new(),
    }
}

fn definition<'n>(name: &str, params: impl Iterator<Item = &'n Name>, body: &Expr) -> Outline {
    Outline::new(DEFINITION, [Outline::new(name, params.map(|param| Outline::leaf(param))), of(body)])
}

fn all(terms: &[Expr]) -> impl Iterator<Item = Outline> {
    terms.iter().map(of)
}

fn pair(first: Outline, second: &Expr) -> Outline {
    Outline::new("$Pair", [first, of(second)])
}

fn of(expr: &Expr) -> Outline {
    let label = expr.operator().map_or("", name_of);
    match &expr.kind {
        Kind::Bool(value) => Outline::leaf(if *value { "TRUE" } else { "FALSE" }),
        Kind::Int(value) => Outline::leaf(&value.to_string()),
        Kind::Str(text) => Outline::string(text),
        Kind::Call(..) | Kind::Member(..) => call(expr, String::new(), Vec::new()),
        Kind::Op(_, operands) => Outline::new(label, all(operands)),
        Kind::Bind(_, bounds, body) => Outline::new(label, bounds.iter().map(bound).chain([of(body)])),
        Kind::Let(units, body) => {
            let defs = units.iter().filter_map(|unit| if let Unit::Def(def) = unit { Some(def) } else { None });
            Outline::new(LET, defs.sorted_by_key(|def| def.name.as_str()).map(of_definition).chain([of(body)]))
        }
        Kind::Case(arms, other) => {
            let other = other.iter().map(|value| pair(Outline::string("$Other"), value));
            Outline::new(label, arms.iter().map(|(guard, value)| pair(of(guard), value)).chain(other))
        }
        Kind::Record(fields) | Kind::RecordSet(fields) => {
            Outline::new(label, fields.iter().map(|(name, value)| pair(Outline::string(name), value)))
        }
        Kind::Field(record, name) => Outline::new(label, [of(record), Outline::string(name)]),
        Kind::Except(function, updates) => {
            let step = |selector: &Selector| match selector {
                Selector::Index(index) => of(index),
                Selector::Field(name) => Outline::string(name),
            };
            let updates =
                updates.iter().map(|update| pair(Outline::new("$Seq", update.path.iter().map(step)), &update.value));
            Outline::new(label, [of(function)].into_iter().chain(updates))
        }
        Kind::Lambda(params, body) => definition("LAMBDA", params.iter(), body),
        Kind::Label(name, params, body) => {
            Outline::new(LABEL, [Outline::new(name, params.iter().map(|param| Outline::leaf(param))), of(body)])
        }
    }
}

/// SANY has one operator `I!Op`, which takes the instance's arguments first.
fn call(expr: &Expr, prefix: String, mut args: Vec<Outline>) -> Outline {
    match &expr.kind {
        Kind::Member(instance, own, member) => {
            args.extend(all(own));
            call(member, format!("{prefix}{instance}!"), args)
        }
        Kind::Call(name, own) => Outline::new(&(prefix + name), args.into_iter().chain(all(own))),
        _ => of(expr),
    }
}

fn bound(Bound { pattern, set }: &Bound) -> Outline {
    let names = match pattern {
        Pattern::Name(name) => Outline::leaf(name),
        Pattern::Tuple(names) => Outline::new("$Tuple", names.iter().map(|name| Outline::leaf(name))),
    };
    Outline::new(BOUND, [names].into_iter().chain(set.iter().map(of)))
}

/// SANY's name for an operator, or any of its spellings.
fn name_of(op: Op) -> &'static str {
    match op {
        Op::If => "$IfThenElse",
        Op::Case => "$Case",
        Op::Forall => "$BoundedForall",
        Op::Exists => "$BoundedExists",
        Op::Choose => "$BoundedChoose",
        Op::Enumerate => "$SetEnumerate",
        Op::Filter => "$SubsetOf",
        Op::Map => "$SetOfAll",
        Op::Product => "$CartesianProd",
        Op::FunctionSet => "$SetOfFcns",
        Op::RecordSet => "$SetOfRcds",
        Op::Tuple => "$Tuple",
        Op::Function => "$FcnConstructor",
        Op::Apply => "$FcnApply",
        Op::Except => "$Except",
        Op::Record => "$RcdConstructor",
        Op::Field => "$RcdSelect",
        Op::OrStutter => "$SquareAct",
        Op::NoStutter => "$AngleAct",
        Op::WeakFair => "$WF",
        Op::StrongFair => "$SF",
        Op::TemporalForall => "$TemporalForall",
        Op::TemporalExists => "$TemporalExists",
        _ => op.spelling(),
    }
}
