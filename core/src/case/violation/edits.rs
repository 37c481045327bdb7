//! The edits that violate each rule of the language, and no other rule with it.

use itertools::Itertools;
use tlafuzz_interpreter::{Budget, Cause, Model, Prediction, Search, Verdict};
use tlafuzz_tla::syntax::{
    Behaviour, Binder, Declaration, Def, Expr, Fresh, Instance, Kind, Module, Name, Names, Op, Origin, Param, Spec,
    Syntax, Type, Unit,
};

use super::{FIRST_TERM, LanguageRule, terms, undefined};

/// The ways from this one on leave a parameter of an instance to a definition of its name, which has another arity.
const FIRST_IMPLIED: usize = 36;

/// The ways from this one on leave a variable out of an initial predicate or an action that has no name.
pub(super) const FIRST_UNNAMED: usize = 32;

/// Where and how to violate a rule, as the case's options say.
pub(super) struct Site<'s> {
    pub(super) definition: Option<&'s str>,
    pub(super) place: usize,
    pub(super) way: usize,
}

impl Site<'_> {
    /// Whether it is the initial predicate that leaves a variable out.
    pub(super) fn is_in_init(&self) -> bool {
        self.way % 4 == 3
    }

    fn pick<T, const N: usize>(&self, ways: [T; N]) -> T {
        Vec::from(ways).swap_remove(self.way % N)
    }

    /// Picks a node of the root module that passes a test. Returns the index of its unit, and its path.
    fn find(&self, spec: &Spec, test: impl Fn(&Def, &Expr) -> bool) -> Option<(usize, Vec<usize>)> {
        let defs = spec.root().units.iter().enumerate().filter_map(|(index, unit)| match unit {
            Unit::Def(def) => Some((index, def)),
            _ => None,
        });
        defs.sorted_by_key(|(_, def)| Some(def.name.as_str()) != self.definition).find_map(|(index, def)| {
            let mut nodes = Vec::new();
            def.body.for_each(&mut |expr| nodes.extend(test(def, expr).then(|| expr.id())));
            Some((index, spec.path_of(*nodes.get(self.place % nodes.len().max(1))?)?))
        })
    }

    /// Puts a term in the place of a literal, and returns the definition's name.
    fn replace(&self, spec: &mut Spec, test: impl Fn(&Def) -> bool, term: impl FnOnce(&Def) -> Expr) -> Option<Name> {
        let is_literal = |expr: &Expr| matches!(expr.kind, Kind::Int(_) | Kind::Bool(_));
        let (index, path) = self.find(spec, |def, expr| is_literal(expr) && test(def))?;
        let Unit::Def(def) = spec.root().units[index].clone() else { return None };
        *spec.at_mut(&path) = term(&def);
        Some(def.name)
    }
}

/// Violates the rule in `spec`. `None` if there is no place for it. The inner value is a name that a checker must report.
pub(super) fn apply(rule: LanguageRule, spec: &mut Spec, site: &Site<'_>) -> Option<Option<Name>> {
    let (mut fresh, variable) = (Fresh::new(spec), Names::new(spec).variables().first()?.param.name.clone());
    let (unknown, anywhere) = (fresh.name("undeclared"), |_: &Def| true);
    let term = terms::violating(rule, site.way, &variable);
    match rule {
        _ if site.way >= FIRST_TERM && term.is_some() => put(spec, site, term),
        LanguageRule::PrecedenceConflict | LanguageRule::BadRecursion | LanguageRule::BadLabel => put(spec, site, term),
        LanguageRule::BadSubstitution => {
            substitute(spec, site, &variable);
            Some(None)
        }
        LanguageRule::UnknownName => {
            let args = site.pick([Vec::new(), vec![Expr::int(1)]]);
            site.replace(spec, anywhere, |_| Expr::call(unknown.clone(), args)).map(|_| Some(unknown))
        }
        LanguageRule::DuplicateName => duplicate(spec, site, variable).map(Some),
        // The earlier ways change a call, and the later ones a declaration.
        LanguageRule::WrongArity if site.way >= 8 => {
            // The declaration has one parameter more or fewer than the definition, and the call follows either.
            let (name, param) = (fresh.name("Declared"), fresh.name("p"));
            let call = |arity| Expr::call(name.clone(), vec![Expr::int(1); arity]);
            let (declared, called) = site.pick([(2, 1), (2, 2), (0, 1), (0, 0)]);
            let params = vec![Param { name: param, arity: 0 }];
            let units = vec![
                Unit::Recursive(Param { name: name.clone(), arity: declared }),
                Unit::Def(Def { params, ..Def::new(name.clone(), call(called)) }),
            ];
            site.replace(spec, anywhere, |_| Kind::Let(units, call(called).into()).into()).map(|_| None)
        }
        LanguageRule::WrongArity => wrong_arity(spec, site).map(|()| None),
        LanguageRule::LevelError => {
            let action = || Op::Eq.of([Op::Prime.of([Expr::name(variable.clone())]), Expr::name(variable.clone())]);
            let always = Op::Always.of([Op::Eq.of([0, 1].map(|_| Expr::name(variable.clone())))]);
            let [a, b, c, d] = [Op::Prime, Op::Unchanged, Op::Always, Op::Eventually].map(|op| op.of([action()]));
            let term = site.pick([a, b, c, d, Op::Enabled.of([always.clone()]), Op::Prime.of([always])]);
            site.replace(spec, anywhere, |_| term).map(|_| None)
        }
        LanguageRule::MissingRecursive => {
            let has_declaration = spec.units().iter().any(|unit| matches!(unit, Unit::Recursive(_)));
            let is_plain =
                |def: &Def| !has_declaration && !def.is_function && def.params.iter().all(|param| param.arity == 0);
            let call =
                |def: &Def| Expr::call(def.name.clone(), def.params.iter().map(|param| Expr::name(param.name.clone())));
            site.replace(spec, is_plain, call).map(Some)
        }
        LanguageRule::UnassignedVariable => unassigned(spec, site, fresh.name("forgotten")).map(Some),
        LanguageRule::UndefinedTerm => undefined::add(spec, site.way, site.place, &variable).map(|()| None),
        LanguageRule::UnknownInConfiguration => {
            let config = &mut spec.config;
            *match (site.way % 4, &mut config.behaviour) {
                (1, _) => config.properties.push_mut(Name::default()),
                (2, Behaviour::InitNext(name, _)) | (3, Behaviour::InitNext(_, name)) => name,
                (2 | 3, Behaviour::Specification(name)) => name,
                _ => config.invariants.push_mut(Name::default()),
            } = unknown.clone();
            Some(Some(unknown))
        }
        LanguageRule::TypeError => {
            let (number, text) = (Expr::int(1), Expr::string("a"));
            let term = site.pick([
                Op::If.of([Expr::bool(true), number.clone(), text.clone()]),
                Op::If.of([text.clone(), number.clone(), number.clone()]),
                Expr::bind(Binder::Choose, unknown, Op::Enumerate.of([number, text]), Expr::bool(true)),
            ]);
            site.replace(spec, anywhere, |_| term).map(|_| None)
        }
    }
}

/// Puts a text in the place of a literal. It goes into the tree as a name, since no tree has it.
fn put(spec: &mut Spec, site: &Site<'_>, text: Option<String>) -> Option<Option<Name>> {
    let term = Expr::name(text?);
    site.replace(spec, |_| true, |_| term).map(|_| None)
}

/// Adds a module with a constant, an operator and a variable, and an instance that has one of them wrong.
fn substitute(spec: &mut Spec, site: &Site<'_>, variable: &str) {
    let (name, primed) = (Name::from("Inner_"), format!("{variable}'"));
    let mut with = vec![("c_", "1"), ("C_", "LAMBDA p_ : p_"), ("v_", variable)];
    let mut implied = None;
    match site.way % 9 {
        _ if site.way >= FIRST_IMPLIED => {
            let (index, arity) = site.pick([(1, 0), (1, 2), (0, 1), (2, 1)]);
            let params = ["p_", "q_"].into_iter().take(arity).map(Param::plain).collect();
            implied = Some(Unit::Def(Def { params, ..Def::new(with.remove(index).0, Expr::int(1)) }));
        }
        0 => drop(with.remove(site.place % 3)),
        1 => with.push(with[site.place % 3]),
        2 => with.push(("Step_", "TRUE")),
        3 => with.push(("p_", "1")),
        4 => with[0].1 = variable,
        5 => with[2].1 = &primed,
        6 => with[1].1 = "1",
        7 => with[1].1 = "LAMBDA p_, q_ : 1",
        _ => with[1].1 = "LAMBDA p_ : p_'",
    }
    let declared = |name: &str, arity| Declaration { param: Param { name: name.into(), arity }, annotation: None };
    let step = Def::new("Step_", Expr::assign("v_", Expr::call("C_", [Expr::name("c_")])));
    let parameters = [Unit::Constant(declared("c_", 0)), Unit::Constant(declared("C_", 1))];
    let units = parameters.into_iter().chain([Unit::Variable(declared("v_", 0)), Unit::Def(step)]).collect();
    let with = with.into_iter().map(|(name, text)| (name.into(), Expr::name(text))).collect();
    let (params, origin) = (Vec::new(), Origin::default());
    let instance = Instance { name: Some("I_".into()), params, module: name.clone(), with, is_local: false, origin };
    let added = [Some(Unit::Module(Module::new(name, units))), implied, Some(Unit::Instance(instance))];
    spec.modules[0].units.extend(added.into_iter().flatten());
}

fn duplicate(spec: &mut Spec, site: &Site<'_>, variable: Name) -> Option<Name> {
    let hiding = match site.way % 4 {
        0 => {
            let (index, _) = site.find(spec, |def, _| def.name.starts_with(char::is_alphabetic))?;
            let name = spec.root().units[index].name()?.clone();
            spec.modules[0].units.insert(index + 1, Unit::Def(Def::new(name.clone(), Expr::int(1))));
            return Some(name);
        }
        1 => Expr::define(Def::new(variable.clone(), Expr::int(1)), Expr::int(1)),
        2 => Expr::bind(Binder::Exists, variable.clone(), Op::Boolean.of([]), Expr::bool(true)),
        _ => Expr::bind(Binder::Function, variable.clone(), Op::Boolean.of([]), Expr::int(1)),
    };
    site.replace(spec, |_| true, |_| hiding).map(|_| variable)
}

fn wrong_arity(spec: &mut Spec, site: &Site<'_>) -> Option<()> {
    let is_call = |_: &Def, expr: &Expr| match &expr.kind {
        Kind::Call(name, args) => !args.is_empty() && name.starts_with(char::is_alphabetic),
        Kind::Op(op, args) => !args.is_empty() && matches!(op.syntax(), Syntax::Named(_)),
        _ => false,
    };
    let is_name =
        |_: &Def, expr: &Expr| matches!(&expr.kind, Kind::Call(name, _) if name.starts_with(char::is_alphabetic));
    let (_, path) = site.find(spec, is_call).or_else(|| site.find(spec, is_name))?;
    let (Kind::Call(_, args) | Kind::Op(_, args)) = &mut spec.at_mut(&path).kind else { return None };
    if args.len() > 1 && site.way % 2 == 1 {
        args.pop();
    } else {
        args.push(Expr::int(1));
    }
    Some(())
}

/// Adds a variable that `Init`, or one disjunct of `Next`, leaves out. `None` unless a search stops at just that fault.
fn unassigned(spec: &mut Spec, site: &Site<'_>, name: Name) -> Option<Name> {
    let Behaviour::InitNext(init, next) = spec.config.behaviour.clone() else { return None };
    let budget = Budget::near(None);
    Prediction::of(spec, budget).ok().filter(|found| found.verdict() == Verdict::Pass)?;
    let also = |formula: &mut Expr, conjunct: Expr| *formula = Op::And.of([formula.clone(), conjunct]);
    let (units, is_in_init) = (&mut spec.modules[0].units, site.is_in_init());
    units.insert(0, Unit::Variable(Declaration::typed(name.clone(), Type::Int)));
    for unit in units {
        match unit {
            Unit::Def(def) if def.name == init && !is_in_init => {
                also(&mut def.body, Op::Eq.of([Expr::name(name.clone()), Expr::int(0)]));
            }
            Unit::Def(def) if def.name == next => {
                let branches = match &mut def.body {
                    Expr { kind: Kind::Op(Op::Or, branches), .. } => branches,
                    only => std::slice::from_mut(only),
                };
                let left_out = (!is_in_init).then(|| site.place % branches.len());
                for (_, branch) in branches.iter_mut().enumerate().filter(|(index, _)| Some(*index) != left_out) {
                    also(branch, Expr::assign(name.clone(), Expr::int(0)));
                }
            }
            _ => {}
        }
    }
    if site.way >= FIRST_UNNAMED {
        *spec = spec.with_unnamed_behaviour()?;
    }
    let fault = Model::new(spec, budget).and_then(|model| Search::default().run(&model)).err()?;
    matches!(&fault.cause, Cause::LeftOut(variable) if *variable == name.as_str()).then_some(name)
}
