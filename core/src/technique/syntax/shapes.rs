//! Terms whose values show how they were parsed. Each symbol is defined to mix its operands in a way of its own, so
//! another grouping gives another number.

use fastrand::Rng;
use itertools::Itertools;
use tlafuzz_tla::syntax::{
    Behaviour, Binder, Config, Declaration, Def, Expr, Instance, Kind, Module, Name, Op, Origin, POSTFIX_SYMBOLS,
    Param, Spec, Type, Unit, annotated, infix_symbols,
};

use crate::case::ROOT_MODULE;

const TERMS: usize = 6;
const SYMBOLS: usize = 6;

/// The module and the instance through which some symbols are reached.
const PART: &str = "Part";
const INSTANCE: &str = "P";

/// The operator that applies its first argument to the other two.
const APPLY: &str = "Apply";

/// A true formula that is assumed, and is used as a term too.
const ASSUMED: &str = "Assumed";

struct Shapes {
    rng: Rng,
    infix: Vec<&'static str>,
    postfix: &'static str,
    /// Whether the module that defines the symbols is instantiated by name, besides being extended.
    has_instance: bool,
    /// Whether [`ASSUMED`] is defined by now.
    has_assumption: bool,
    /// The names in scope that stand for a number.
    numbers: Vec<Name>,
    /// The names that quantifiers have bound since the nearest label or definition. A label must list just those.
    quantified: Vec<Name>,
    names: usize,
}

fn mixing(symbol: &str, operands: &[&str], salt: usize) -> Unit {
    let weighted =
        operands.iter().zip([3, 7]).map(|(name, weight)| Op::Times.of([Expr::int(weight), Expr::name(*name)]));
    let sum = weighted.fold(Expr::int(salt as i64), |sum, term| Op::Plus.of([sum, term]));
    let params = operands.iter().map(|name| Param { name: (*name).into(), arity: 0 }).collect();
    Unit::Def(Def { params, ..Def::new(symbol, Op::Mod.of([sum, Expr::int(23)])) })
}

impl Shapes {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn member(&mut self, call: Expr) -> Expr {
        if self.has_instance && self.rng.u8(..4) == 0 {
            Kind::Member(INSTANCE.into(), Vec::new(), call.into()).into()
        } else {
            call
        }
    }

    /// A binder around the body that `body` makes with the new name in scope.
    fn binding(&mut self, body: impl FnOnce(&mut Shapes) -> Expr) -> (Name, Expr) {
        self.names += 1;
        // A name may start with a digit.
        let name = if self.names.is_multiple_of(7) { format!("{}k", self.names) } else { format!("k{}", self.names) };
        self.numbers.push(name.into());
        let body = body(self);
        (self.numbers.pop().expect("it was pushed"), body)
    }

    /// A term that starts a new scope for labels.
    fn apart(&mut self, depth: usize, term: fn(&mut Shapes, usize) -> Expr) -> Expr {
        let outer = std::mem::take(&mut self.quantified);
        let term = term(self, depth);
        self.quantified = outer;
        term
    }

    fn labelled(&mut self, depth: usize, term: fn(&mut Shapes, usize) -> Expr) -> Expr {
        self.names += 1;
        Kind::Label(format!("part{}", self.names).into(), self.quantified.clone(), self.apart(depth, term).into())
            .into()
    }

    fn defining(&mut self, depth: usize, body: fn(&mut Shapes, usize) -> Expr) -> Expr {
        let (name, body) = self.binding(|shapes| body(shapes, depth));
        Expr::define(Def::new(name, self.apart(depth, Shapes::number)), body)
    }

    /// A tuple of one number. A type checker must be told that it is no sequence.
    fn singleton(&mut self, depth: usize) -> Expr {
        self.names += 1;
        let (name, ty) = (format!("t{}", self.names).into(), Type::Tuple([Type::Int].into()));
        annotated(name, &ty, Op::Tuple.of([self.apart(depth, Shapes::number)]))
    }

    fn case(&mut self, depth: usize, arm: fn(&mut Shapes, usize) -> Expr) -> Expr {
        // The guards exclude each other, so the order of the arms does not matter.
        let chosen = self.rng.i64(0..3);
        let arms = (0..self.rng.i64(1..=2))
            .map(|place| (Op::Eq.of([chosen, place].map(Expr::int)), arm(self, depth)))
            .collect_vec();
        let other = (chosen >= arms.len() as i64 || self.rng.bool()).then(|| arm(self, depth).into());
        Kind::Case(arms, other).into()
    }

    fn number(&mut self, depth: usize) -> Expr {
        let Some(less) = depth.checked_sub(1).filter(|_| self.rng.u8(..8) > 0) else {
            return match self.rng.choice(&self.numbers).filter(|_| self.rng.bool()) {
                Some(name) => Expr::name(name.clone()),
                None => Expr::int(self.rng.i64(0..12)),
            };
        };
        let symbol = self.infix[self.rng.usize(..SYMBOLS)];
        match self.rng.u8(..21) {
            0..=6 => {
                let call = Expr::call(symbol, [self.number(less), self.number(less)]);
                self.member(call)
            }
            7 => Expr::call(self.postfix, [self.number(less)]),
            8 => Expr::call(APPLY, [self.member(Expr::name(symbol)), self.number(less), self.number(less)]),
            9 | 10 => self.pick(&[Op::Plus, Op::Minus]).of([self.number(less), self.number(less)]),
            11 => Op::Times.of([self.number(less), Op::Negate.of([self.number(0)])]),
            12 => self.pick(&[Op::Times, Op::Div, Op::Mod]).of([self.number(less), Expr::int(self.rng.i64(1..6))]),
            13 => Op::Power.of([self.number(less.min(1)), Expr::int(1)]),
            14 => Op::Negate.of([self.number(less)]),
            15 | 16 => Op::If.of([self.truth(less), self.number(less), self.number(less)]),
            17 => self.case(less, Shapes::number),
            18 => self.defining(less, Shapes::number),
            19 => self.labelled(less, Shapes::number),
            _ => Op::Apply.of([self.singleton(less), Expr::int(1)]),
        }
    }

    fn truth(&mut self, depth: usize) -> Expr {
        let Some(less) = depth.checked_sub(1) else {
            let is_named = self.has_assumption && self.rng.u8(..4) == 0;
            return if is_named { Expr::name(ASSUMED) } else { Expr::bool(self.rng.bool()) };
        };
        match self.rng.u8(..17) {
            0..=5 => self.pick(&[Op::And, Op::Or]).of((0..self.rng.usize(2..=3)).map(|_| self.truth(less))),
            6 => Op::Not.of([self.truth(less)]),
            7 => self.pick(&[Op::Implies, Op::Equiv, Op::Eq]).of([self.truth(less), self.truth(less)]),
            8 => Op::If.of([0; 3].map(|_| self.truth(less))),
            9..=11 => self.case(less, Shapes::truth),
            12 => {
                let (name, body) = self.binding(|shapes| {
                    shapes.quantified.extend(shapes.numbers.last().cloned());
                    let body = shapes.truth(less);
                    shapes.quantified.pop();
                    body
                });
                Expr::bind(
                    self.pick(&[Binder::Forall, Binder::Exists]),
                    name,
                    Op::Range.of([Expr::int(1), self.number(0)]),
                    body,
                )
            }
            13 => self.defining(less, Shapes::truth),
            14 => self.labelled(less, Shapes::truth),
            _ => self.pick(&[Op::Less, Op::GreaterEq, Op::Neq]).of([self.number(less), self.number(less)]),
        }
    }
}

/// A module of one state, in which each variable has the value of a term.
pub(super) fn module(seed: u64) -> Spec {
    let mut rng = Rng::with_seed(seed);
    let (infix, postfix) =
        (rng.choose_multiple(infix_symbols(), SYMBOLS), POSTFIX_SYMBOLS[rng.usize(..POSTFIX_SYMBOLS.len())]);
    let mut defs = infix.iter().zip(1..).map(|(symbol, salt)| mixing(symbol, &["a", "b"], salt)).collect_vec();
    let params = [("F", 2), ("a", 0), ("b", 0)].map(|(name, arity)| Param { name: name.into(), arity }).into();
    defs.extend([
        mixing(postfix, &["a"], 0),
        Unit::Def(Def { params, ..Def::new(APPLY, Expr::call("F", ["a", "b"].map(Expr::name))) }),
    ]);
    let mut shapes = Shapes {
        has_instance: rng.u8(..3) == 0,
        has_assumption: false,
        rng,
        infix,
        postfix,
        numbers: Vec::new(),
        quantified: Vec::new(),
        names: 0,
    };

    let variables = (0..TERMS).map(|index| Name::from(format!("var{index}"))).collect_vec();
    let mut units = Vec::new();
    let mut equations = Vec::new();
    let assumption = (shapes.rng.u8(..3) == 0).then(|| Op::Or.of([shapes.truth(2), Expr::bool(true)]));
    shapes.has_assumption = assumption.is_some();
    for (index, name) in variables.iter().enumerate() {
        let (ty, term) = if index % 2 == 0 { (Type::Int, shapes.number(4)) } else { (Type::Bool, shapes.truth(4)) };
        units.push(Unit::Variable(Declaration::typed(name.clone(), ty)));
        equations.push(Op::Eq.of([Expr::name(name.clone()), term]));
    }
    let mut parts = Vec::new();
    if shapes.has_instance {
        let (name, module) = (Some(INSTANCE.into()), PART.into());
        units.push(Unit::Instance(Instance {
            name,
            params: Vec::new(),
            module,
            with: Vec::new(),
            is_local: false,
            origin: Origin::default(),
        }));
        parts.push(Module::new(PART, defs));
    } else {
        for unit in &mut defs {
            if let Unit::Def(def) = unit {
                def.is_local = shapes.rng.u8(..4) == 0;
            }
        }
        units.append(&mut defs);
    }
    units.extend(
        assumption
            .into_iter()
            .flat_map(|holds| [Unit::Def(Def::new(ASSUMED, holds)), Unit::Assume(Expr::name(ASSUMED))]),
    );
    units.extend(
        [Def::new("Init", Op::And.of(equations)), Def::new("Next", Expr::unchanged(&variables))].map(Unit::Def),
    );
    let root =
        Module { extends: parts.iter().map(|part| part.name.clone()).collect(), ..Module::new(ROOT_MODULE, units) };
    let config = Config { behaviour: Behaviour::InitNext("Init".into(), "Next".into()), ..Config::default() };
    Spec::new([root].into_iter().chain(parts).collect(), config)
}

#[cfg(test)]
mod tests {
    use tlafuzz_tla::types::infer_all;

    #[test]
    fn no_term_needs_a_further_annotation() {
        for spec in (0..100).map(super::module) {
            assert!(infer_all(&spec).is_ok_and(|(_, types)| types.needing_annotation(&spec).is_empty()));
        }
    }
}
