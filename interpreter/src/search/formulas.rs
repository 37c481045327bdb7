//! Reads a model's properties and fairness as formulas over atoms, and evaluates the atoms.

use tlafuzz_tla::syntax::{Binder, Expr, Kind, Op};

use super::Model;
use crate::capability::Need;
use crate::eval::env::{Env, Meaning, Term};
use crate::eval::{Machine, Step};
use crate::fault::{Blame, Cause, Fault, Outcome};
use crate::liveness::{Fairness, Formula, Letter};
use crate::operand::boolean;
use crate::value::Value;

/// How deeply definitions and operators may nest in a temporal formula.
const MAX_DEPTH: usize = 100;
const MAX_ATOMS: usize = 2_000;

/// A checker that lacks one of these for a quantifier's set says only that it cannot handle the temporal formula.
const REFUSED_IN_BOUNDS: [Need; 3] = [Need::WideIntegers, Need::MixedKinds, Need::InfiniteSets];

enum Atom<'a> {
    Predicate(Term<'a>),
    /// `[A]_v` or `<<A>>_v`, and its `v`.
    Action(Term<'a>, &'a Expr),
    /// The `<<A>>_v` of a `WF_v(A)` or `SF_v(A)`, given by the operands `v` and `A`.
    Taken(&'a [Expr], Env<'a>),
    /// The `ENABLED <<A>>_v` of a `WF_v(A)` or `SF_v(A)`, given by the operands `v` and `A`.
    Enabled(&'a [Expr], Env<'a>),
}

/// The operators above a subformula, as far as they decide whether a checker accepts an action there.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Nesting {
    /// Only conjunctions.
    Top,
    /// Only connectives and quantifiers.
    Outside,
    /// One `[]` or one `<>`, with only connectives and quantifiers above it.
    Under(Op),
    /// A `[]` at the top, `[]<>` or `<>[]`.
    ForAction,
    Deep,
}

impl Nesting {
    fn under_connective(self) -> Nesting {
        if self <= Nesting::Outside { Nesting::Outside } else { Nesting::Deep }
    }
}

#[derive(Default)]
pub(super) struct Formulas<'a> {
    atoms: Vec<Atom<'a>>,
    /// The specification's `WF` and `SF` conjuncts.
    pub(super) fairness: Vec<Fairness>,
    /// The specification's other temporal conjuncts.
    pub(super) assumed: Vec<Formula>,
    /// The conjuncts of all properties.
    pub(super) claimed: Vec<Formula>,
}

struct Reading<'r, 'a> {
    model: &'r Model<'a>,
    atoms: Vec<Atom<'a>>,
    fairness: Vec<Fairness>,
    depth: usize,
}

impl<'a> Formulas<'a> {
    pub(super) fn of(model: &Model<'a>) -> Outcome<Formulas<'a>> {
        let mut reading = Reading { model, atoms: Vec::new(), fairness: Vec::new(), depth: 0 };
        let mut formulas = Formulas::default();
        for term in &model.liveness {
            model.machine.require(Need::Fairness);
            for conjunct in reading.formula(term.expr, &term.env, Nesting::Outside)?.conjuncts() {
                match reading.fairness.iter().find(|fairness| fairness.formula() == conjunct) {
                    Some(fairness) => formulas.fairness.push(*fairness),
                    None => formulas.assumed.push(conjunct),
                }
            }
        }
        for name in &model.spec.config.properties {
            let term = model.formula(name)?;
            formulas.claimed.extend(reading.formula(term.expr, &term.env, Nesting::Top)?.conjuncts());
        }
        if disjuncts(&formulas.negation(), true) > i32::MAX as u64 {
            model.machine.require(Need::LargeNormalForm);
        }
        Ok(Formulas { atoms: reading.atoms, ..formulas })
    }

    /// What a checker looks for: a behaviour of the specification that violates some property.
    fn negation(&self) -> Formula {
        let assumed = self.fairness.iter().map(|fairness| fairness.formula()).chain(self.assumed.iter().cloned());
        Formula::And(assumed.chain([Formula::And(self.claimed.clone()).negated()]).collect())
    }

    /// Evaluates every atom at a step. State predicates are copied from `earlier`, another step from the same state.
    pub(super) fn letter(&self, machine: &Machine<'a>, step: Step<'_>, earlier: Option<&Letter>) -> Outcome<Letter> {
        let test =
            |term: &Term<'a>, step| boolean(&machine.eval_for_all_choices(term.expr, &term.env, step)?).at(term.expr);
        // A checker may evaluate a subscript first, so it must have a value whatever the action says.
        let truth = |(number, atom): (usize, &Atom<'a>)| match (atom, earlier) {
            (Atom::Predicate(_) | Atom::Enabled(..), Some(earlier)) => Ok(earlier[number]),
            (Atom::Predicate(term), _) => test(term, machine.step(step.now, &[])),
            (Atom::Action(term, subscript), _) => {
                machine.is_unchanged(subscript, &term.env, step)?;
                test(term, step)
            }
            (Atom::Taken(operands, env), _) => {
                let stutters = machine.is_unchanged(&operands[0], env, step)?;
                Ok(machine.holds(&operands[1], env, step)? && !stutters)
            }
            (Atom::Enabled(operands, env), _) => machine.is_enabled(&operands[1], Some(&operands[0]), env, step),
        };
        self.atoms.iter().enumerate().map(truth).collect()
    }
}

impl Model<'_> {
    /// How many `[]` and `<>` the properties and the fairness have, with definitions and quantifiers expanded.
    pub fn temporal_operators(&self) -> Outcome<usize> {
        Formulas::of(self).map(|formulas| formulas.negation().temporal_operators())
    }

    /// Whether a checker may need a tableau for the properties and the fairness.
    pub fn may_need_tableau(&self) -> bool {
        !Formulas::of(self).is_ok_and(|formulas| formulas.negation().is_about_recurrence())
    }
}

/// The size of the disjunctive normal form of a formula, or of its negation.
fn disjuncts(formula: &Formula, is_positive: bool) -> u64 {
    match formula {
        Formula::Not(inner) => disjuncts(inner, !is_positive),
        Formula::And(parts) | Formula::Or(parts) => {
            let sizes = parts.iter().map(|part| disjuncts(part, is_positive));
            match matches!(formula, Formula::And(_)) == is_positive {
                true => sizes.fold(1, u64::saturating_mul),
                false => sizes.fold(0, u64::saturating_add),
            }
        }
        _ => 1,
    }
}

impl<'a> Reading<'_, 'a> {
    fn require(&self, capability: Need) {
        self.model.machine.require(capability);
    }

    fn atom(&mut self, atom: Atom<'a>) -> usize {
        self.atoms.push(atom);
        self.atoms.len() - 1
    }

    fn formula(&mut self, expr: &'a Expr, env: &Env<'a>, nesting: Nesting) -> Outcome<Formula> {
        if self.depth >= MAX_DEPTH || self.atoms.len() >= MAX_ATOMS {
            return Err(Cause::Unsupported("a temporal formula of this size".into()).at(expr));
        }
        self.depth += 1;
        let formula = stacker::maybe_grow(1 << 18, 1 << 21, || match self.model.machine.is_temporal(expr, env) {
            true => self.temporal(expr, env, nesting),
            false => self.plain(expr, env, nesting),
        });
        self.depth -= 1;
        formula
    }

    fn plain(&mut self, expr: &'a Expr, env: &Env<'a>, nesting: Nesting) -> Outcome<Formula> {
        let (machine, term) = (&self.model.machine, Term::new(expr, env.clone()));
        if let Some(conjuncts) = expr.operands_of(Op::And).filter(|_| nesting == Nesting::Top)
            && conjuncts.iter().any(|conjunct| self.is_constant(conjunct, env))
        {
            self.require(Need::ConstantFormula);
        }
        Ok(Formula::Atom(match (expr.operator(), machine.unfold(expr, env)?) {
            (Some(Op::OrStutter | Op::NoStutter), _) => {
                if nesting != Nesting::ForAction {
                    self.require(Need::TemporalForms);
                }
                self.atom(Atom::Action(term, expr.children()[1]))
            }
            _ if machine.is_action(expr, env) => {
                return Err(Cause::Unsupported("an action without a subscript in a temporal formula".into()).at(expr));
            }
            _ => {
                if self.is_constant(expr, env) {
                    self.require(if nesting == Nesting::Top { Need::ConstantFormula } else { Need::ConstantOperand });
                }
                self.atom(Atom::Predicate(term))
            }
        }))
    }

    /// Whether a term can be evaluated without a state.
    fn is_constant(&self, expr: &'a Expr, env: &Env<'a>) -> bool {
        let machine = &self.model.machine;
        machine.eval(expr, env, machine.step(&[], &[])).is_ok()
    }

    fn temporal(&mut self, expr: &'a Expr, env: &Env<'a>, nesting: Nesting) -> Outcome<Formula> {
        let machine = &self.model.machine;
        Ok(match &expr.kind {
            Kind::Op(op, operands) => self.operator(expr, *op, operands, env, nesting)?,
            Kind::Bind(binder @ (Binder::Forall | Binder::Exists), bounds, body) => {
                self.require(Need::TemporalBinders);
                let (bindings, required) =
                    machine.with_capabilities(|| machine.bindings(expr, bounds, env, machine.step(&[], &[])));
                let bindings = bindings.map_err(|fault| {
                    let over_variable = Cause::Unsupported("a temporal formula for each element of a variable".into());
                    if matches!(fault.cause, Cause::Unassigned(_)) { over_variable.at(expr) } else { fault }
                })?;
                if required.iter().any(|capability| REFUSED_IN_BOUNDS.contains(capability)) {
                    self.require(Need::TemporalForms);
                }
                if bindings.is_empty() {
                    self.require(Need::ConstantOperand);
                }
                let inner = nesting.under_connective();
                let parts = bindings.iter().map(|(env, _)| self.formula(body, env, inner)).collect::<Outcome<_>>()?;
                if *binder == Binder::Forall { Formula::And(parts) } else { Formula::Or(parts) }
            }
            _ => match machine.unfold(expr, env)? {
                Some(Meaning::Term(term)) => self.formula(term.expr, &term.env, nesting)?,
                Some(Meaning::Value(Value::Bool(_))) => self.plain(expr, env, nesting)?,
                _ => return Err(unsupported(expr)),
            },
        })
    }

    fn operator(
        &mut self,
        expr: &Expr,
        op: Op,
        operands: &'a [Expr],
        env: &Env<'a>,
        nesting: Nesting,
    ) -> Outcome<Formula> {
        let below = match (op, nesting) {
            (Op::And, Nesting::Top) => Nesting::Top,
            (Op::Always, Nesting::Top) if operands[0].operator() == Some(Op::OrStutter) => Nesting::ForAction,
            (Op::Always | Op::Eventually, Nesting::Top | Nesting::Outside) => Nesting::Under(op),
            (Op::Always | Op::Eventually, Nesting::Under(above)) if above != op => Nesting::ForAction,
            (Op::Always | Op::Eventually | Op::LeadsTo, _) => Nesting::Deep,
            _ => nesting.under_connective(),
        };
        if let Op::WeakFair | Op::StrongFair = op {
            self.require(Need::Fairness);
            if nesting > Nesting::Outside {
                self.require(Need::TemporalForms);
            }
            let [enabled, taken] = [Atom::Enabled, Atom::Taken].map(|kind| self.atom(kind(operands, env.clone())));
            let fairness = Fairness { is_strong: op == Op::StrongFair, enabled, taken };
            self.fairness.push(fairness);
            return Ok(fairness.formula());
        }
        let parts: Vec<Formula> =
            operands.iter().map(|operand| self.formula(operand, env, below)).collect::<Outcome<_>>()?;
        let part = |index: usize| parts[index].clone();
        Ok(match op {
            Op::And => Formula::And(parts),
            Op::Or => Formula::Or(parts),
            Op::Not => part(0).negated(),
            Op::Implies => part(0).implies(part(1)),
            Op::Always => part(0).always(),
            Op::Eventually => part(0).eventually(),
            Op::LeadsTo => part(0).implies(part(1).eventually()).always(),
            Op::If => {
                Formula::Or(vec![Formula::And(vec![part(0), part(1)]), Formula::And(vec![part(0).negated(), part(2)])])
            }
            Op::Equiv => {
                self.require(Need::TemporalForms);
                Formula::And(vec![part(0).implies(part(1)), part(1).implies(part(0))])
            }
            _ => return Err(unsupported(expr)),
        })
    }
}

fn unsupported(expr: &Expr) -> Box<Fault> {
    let what = expr.operator().map_or("this", Op::spelling);
    Cause::Unsupported(format!("{what} in a temporal formula")).at(expr)
}
