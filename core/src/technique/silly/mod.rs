//! A tiny module with one silly term, to which TLA+ may give no value. A checker may report an error, but must not crash
//! or hang.
//!
//! An error ends a run, so a case has room for only one such term. No step reads a variable that changes, so there are
//! few states whatever the term comes to.

mod misplaced;
mod terms;

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use terms::{MODEL, Maker, read};
use tlafuzz_tla::syntax::{
    Behaviour, Config, Constant, Declaration, Def, Expr, Fresh, Module, Name, Op, Override, Param, Replacement, Spec,
    Type, Unit,
};

use super::{Decoded, Method};
use crate::case::ROOT_MODULE;
use crate::generate::{Choices, Dialect, Sections, Swarm, cast};
use crate::settings::Settings;

// The sections of an input.
const PLACE: usize = 0;
const TERM: usize = 1;

/// The variable that gets the term's value, and one that may hold an operand for ever.
const RESULT: &str = "x";
const HELD: &str = "held";

/// Ways to give `target` a value, each of which a checker takes apart without evaluating it as a whole.
const ASSIGNMENTS: &str = r"target \in p; target \subseteq p; target = 0 /\ target = p; target = 0 /\ target \in p;
    p /\ target = 0; target = 0 /\ p; p \/ target = 0; p => target = 0; target = 0 /\ (TRUE => p); target = 0 /\ ~p;
    \E i \in p : target = i; \E <<i, j>> \in p : target = i; \A i \in p : target = 0; IF p THEN target = 0 ELSE target = 1;
    CASE p -> target = 0; CASE p -> target = 0 [] OTHER -> target = 1; LET d == p IN target = d;
    LET A(v) == target = v IN A(p); [i \in {1} |-> target = 0][p]; target = 0 /\ p[1]; target = 0 /\ p.a";

const PROPERTIES: &str = r"p; []p; <>p; []<>p; <>[]p; p ~> x = 1; x = 0 ~> p; <>(x = p); [][p]_x; [][x' = x]_p;
    []<><<x' = 1>>_p; []<><<p>>_x; \A i \in p : <>(x = i); \E i \in p : []<>(x = i); IF p THEN <>(x = 1) ELSE <>(x = 0);
    p => <>(x = 1); p /\ <>(x = 1); WF_p(x' = 1); SF_x(x' = p)";

static FORMULAS: LazyLock<[Vec<Expr>; 2]> = LazyLock::new(|| [ASSIGNMENTS, PROPERTIES].map(read));

/// Where the term stands.
#[derive(Clone, Copy)]
enum Place {
    Next,
    Init,
    Enabled,
    Unchanged,
    Invariant,
    Constraint,
    ActionConstraint,
    Property,
    Fairness,
    Assumption,
    Constant,
    View,
    Symmetry,
    /// In a formula that the configuration names in any of its parts.
    Misplaced,
}

const PLACES: [(Place, usize); 14] = [
    (Place::Next, 22),
    (Place::Init, 6),
    (Place::Enabled, 5),
    (Place::Unchanged, 1),
    (Place::Invariant, 3),
    (Place::Constraint, 1),
    (Place::ActionConstraint, 1),
    (Place::Property, 6),
    (Place::Fairness, 1),
    (Place::Assumption, 1),
    (Place::Constant, 2),
    (Place::View, 1),
    (Place::Symmetry, 1),
    (Place::Misplaced, 7),
];

pub(super) struct Silly;

fn result() -> Expr {
    Expr::name(RESULT)
}

/// A formula that gives `target` the term's value, or in which the term decides what value that gets.
fn assignment(target: Expr, term: Expr, is_plain: bool, maker: &mut Maker<'_>) -> Expr {
    if is_plain {
        return Op::Eq.of([target, term]);
    }
    let template = maker.choices.pick(&FORMULAS[0]).applied(&["target".into()], &[target], &mut maker.fresh);
    maker.fill(&template, term)
}

/// A module with the term in a place. `held` is the value of a variable that the term reads.
fn build(place: Place, term: Expr, held: Option<Expr>, is_plain: bool, maker: &mut Maker<'_>) -> Spec {
    let (mut init, mut next) = (Op::Eq.of([result(), Expr::int(0)]), Expr::assign(RESULT, Expr::int(1)));
    let (mut config, name) = (Config { invariants: Vec::new(), ..Config::init_next_inv() }, Name::from("Silly"));
    let (primed, mut first, mut last) = (Op::Prime.of([result()]), Vec::new(), Vec::new());
    let defined = |body| Unit::Def(Def::new(name.clone(), body));
    // The formula reads the variable that steps change, so that a checker evaluates it in the second state too.
    let later = |term| Op::If.of([Op::Eq.of([result(), Expr::int(0)]), Expr::bool(true), term]);
    let eventually = || Op::Eventually.of([Op::Eq.of([result(), Expr::int(1)])]);
    match place {
        Place::Next => next = assignment(primed, term, is_plain, maker),
        Place::Init => init = assignment(result(), term, is_plain, maker),
        Place::Enabled => next = Op::And.of([Op::Enabled.of([assignment(primed, term, is_plain, maker)]), next]),
        Place::Unchanged => next = Op::And.of([next, Op::Unchanged.of([term])]),
        Place::Assumption => first.push(Unit::Assume(term)),
        Place::Constant => {
            first.push(defined(term));
            next = assignment(primed, Expr::name(name.clone()), is_plain, maker);
        }
        Place::Invariant | Place::Constraint | Place::ActionConstraint => {
            first.push(defined(if maker.choices.chance(1, 2) { later(term) } else { term }));
            match place {
                Place::Invariant => config.invariants.push(name.clone()),
                Place::Constraint => config.constraints.push(name.clone()),
                _ => config.action_constraints.push(name.clone()),
            }
        }
        Place::Property => {
            let (template, is_later) = (maker.choices.pick(&FORMULAS[1]), maker.choices.chance(1, 3));
            // A quantifier around a temporal formula takes a constant set.
            let is_later = is_later && template.operator().is_some_and(|op| ![Op::Forall, Op::Exists].contains(&op));
            first.push(defined(maker.fill(template, if is_later { later(term) } else { term })));
            config.properties.push(name.clone());
        }
        Place::Fairness => {
            let fair = Op::WeakFair.of([result(), assignment(primed, term, is_plain, maker)]);
            let steps = Op::Always.of([Op::OrStutter.of([Expr::name("Next"), result()])]);
            last.extend([
                defined(eventually()),
                Unit::Def(Def::new("Spec", Op::And.of([Expr::name("Init"), steps, fair]))),
            ]);
            (config.behaviour, config.properties) = (Behaviour::Specification("Spec".into()), vec![name.clone()]);
        }
        Place::Misplaced => first.push(Unit::Def(misplaced::misplace(&name, term, &mut config, maker))),
        Place::View => {
            first.push(defined(Op::Tuple.of([result(), term])));
            config.view = Some(name.clone());
        }
        Place::Symmetry => {
            first.push(defined(term));
            config.symmetry = Some(name.clone());
        }
    }
    let declared = |name: &str| Declaration { param: Param::plain(name), annotation: None };
    let mut units = vec![Unit::Variable(declared(RESULT))];
    if let Some(value) = held {
        units.push(Unit::Variable(declared(HELD)));
        init = Op::And.of([Op::Eq.of([Expr::name(HELD), value]), init]);
        next = Op::And.of([next, Expr::unchanged(&[Name::from(HELD)])]);
    }
    // The cast says that the module has no types.
    let init = cast("untyped".into(), &Type::Bool, init);
    units.extend(first.into_iter().chain([Def::new("Init", init), Def::new("Next", next)].map(Unit::Def)).chain(last));
    let mut spec = Spec::new(vec![Module::new(ROOT_MODULE, units)], config);
    if !spec.paths_where(&|expr| *expr == Expr::name(MODEL)).is_empty() {
        spec.modules[0].units.insert(0, Unit::Constant(declared(MODEL)));
        let by = Replacement::Value(Constant::Model(MODEL.into()));
        spec.config.overrides.push(Override { name: MODEL.into(), module: None, by });
    }
    spec
}

impl Method for Silly {
    fn name(&self) -> &'static str {
        "silly"
    }

    fn split(&self, input: &[u8], _: &Settings) -> Sections {
        Sections::parse(input, TERM, 1)
    }

    fn sections_in_use(&self, _: &Sections, _: &Settings) -> Range<usize> {
        0..TERM + 1
    }

    fn dialect_section(&self, _: &Settings) -> Option<usize> {
        None
    }

    /// A case reads only a few bytes, so a mutant would often be its parent again.
    fn refresh(&self, sections: &mut Sections, rng: &mut Rng, _: &Settings) {
        sections.renew(if rng.u8(..4) == 0 { PLACE } else { TERM }, rng);
    }

    fn decode(&self, sections: &Sections, settings: &Settings) -> Decoded {
        let (mut choices, mut swarm) = (Choices::new(sections.get(PLACE)), Swarm::draw(&[], settings));
        swarm.dialect = Dialect::Full;
        let place = choices.weighted(&PLACES).unwrap_or(Place::Next);
        let has_state = matches!(place, Place::Next | Place::Enabled | Place::Unchanged | Place::Invariant);
        let (is_held, is_plain) = (has_state && choices.chance(1, 4), choices.chance(2, 3));
        let is_at_value = is_plain && matches!(place, Place::Next | Place::Init | Place::Constant);
        let mut maker = Maker { choices: Choices::new(sections.get(TERM)), swarm: &swarm, fresh: Fresh::default() };
        let mut held = None;
        let mut hold = |operand| match is_held {
            true => held.replace(operand).unwrap_or(Expr::name(HELD)),
            false => operand,
        };
        // Where the place itself wants a set or a truth, a bare operand is silly enough.
        let mut term = match !is_at_value && choices.chance(3, 4) {
            true => hold(maker.operand()),
            false => maker.application(hold),
        };
        for _ in 0..*choices.pick(if is_at_value { &[0, 0, 1, 1, 1, 2][..] } else { &[0, 0, 0, 1] }) {
            term = maker.use_of(term);
        }
        maker.choices = choices;
        let spec = build(place, term, held, is_plain, &mut maker);
        Decoded { spec, claim: None, prediction: None, swarm }
    }
}
