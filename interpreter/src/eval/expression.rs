//! Evaluates expressions, and caches the values of definitions and arguments.

use tlafuzz_tla::syntax::{Expr, Kind, Name, Op};

use super::env::{Env, Meaning, Remembered, Term};
use super::library::enters_library;
use super::memory::builds_its_value;
use super::{Machine, Step};
use crate::fault::{Blame, Cause, Outcome, undefined};
use crate::operand;
use crate::value::Value;

/// The stamp of a remembered value that reads no variable, and so holds in every step.
const CONSTANT: u64 = 0;

impl<'a> Machine<'a> {
    /// Evaluates a term, with the memory accounting and the observer that `evaluate` leaves out.
    #[inline]
    pub(crate) fn eval(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Value> {
        let held = self.memory.held();
        let result = match &self.observer {
            None if self.budget.is_strict => return self.evaluate(expr, env, step),
            None => self.evaluate(expr, env, step),
            Some(observer) => self.eval_observed(observer, expr, env, step),
        };
        self.account(expr, held, &result)?;
        if self.overrides.has_typed_values && builds_its_value(expr) {
            self.check_comparable(&result).at(expr)?;
        }
        result
    }

    pub(crate) fn evaluate(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<Value> {
        self.spend(1).at(expr)?;
        match &expr.kind {
            Kind::Bool(value) => Ok(Value::Bool(*value)),
            Kind::Int(value) => self.integer(Some(*value)).at(expr),
            Kind::Str(text) => Ok(Value::Str(text.clone())),
            Kind::Op(op, operands) if self.overrides.of_operator.is_empty() => {
                self.operator(expr, *op, operands, env, step)
            }
            _ if let Some(slot) = self.plain_variable(expr, env) => self.variable_value(expr, slot, step),
            Kind::Bind(binder, bounds, body) => self.binder(expr, *binder, bounds, body, env, step),
            Kind::Case(arms, other) => self.case(expr, arms, other.as_deref(), env, step),
            Kind::Record(fields) => Ok(Value::function(self.fields(fields, env, step)?)),
            Kind::RecordSet(fields) => self.record_set(&self.fields(fields, env, step)?).at(expr),
            Kind::Field(record, field) => self.apply(expr, record, &Value::Str(field.clone()), env, step),
            Kind::Except(base, updates) => self.except(expr, base, updates, env, step),
            _ => match (self.unfold(expr, env)?, &expr.kind) {
                (Some(Meaning::Term(callee)), _) if enters_library(expr, &callee) => {
                    self.library_call(expr, &callee, env, step)
                }
                (Some(Meaning::Term(callee)), Kind::Call(..))
                    if expr.origin.is_of_library() && !callee.expr.origin.is_of_library() =>
                {
                    self.evaluate_arguments(expr, env, step, false)?;
                    self.term(expr, &callee, step)
                }
                (Some(meaning), _) => self.value_of(expr, meaning, step),
                (None, Kind::Op(op, operands)) => self.operator(expr, *op, operands, env, step),
                (None, _) => undefined("an operator is used as a value").at(expr),
            },
        }
    }

    pub(crate) fn holds(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<bool> {
        operand::boolean(&self.eval(expr, env, step)?).at(expr)
    }

    /// The value of what `call` unfolds to.
    pub(crate) fn value_of(&self, call: &Expr, meaning: Meaning<'a>, step: Step<'_>) -> Outcome<Value> {
        match meaning {
            Meaning::Value(value) => Ok(value),
            Meaning::Variable(slot) => self.variable_value(call, slot, step),
            Meaning::Term(term) => self.term(call, &term, step),
        }
    }

    fn variable_value(&self, call: &Expr, slot: usize, step: Step<'_>) -> Outcome<Value> {
        self.reads.set(self.reads.get() + 1);
        step.now.get(slot).cloned().flatten().ok_or_else(|| {
            let prime = if step.is_primed() { "'" } else { "" };
            let name =
                self.names.variables().get(slot).map_or("a variable of an instance", |declared| &declared.param.name);
            Cause::Unassigned(format!("{name}{prime}")).at(call)
        })
    }

    fn term(&self, call: &Expr, term: &Term<'a>, step: Step<'_>) -> Outcome<Value> {
        let compute = || self.nested(call, || self.eval_for_all_choices(term.expr, &term.env, step));
        let Some(memo) = self.memo(term) else { return compute() };
        let known = memo.whole.borrow().as_ref().map(Remembered::recalled);
        self.remembering(call, known, step, compute, |entry| *memo.whole.borrow_mut() = Some(entry))
    }

    pub(crate) fn is_known(&self, term: &Term<'a>, step: Step<'_>) -> bool {
        let stamp = self.memo(term).and_then(|memo| memo.whole.borrow().as_ref().map(|known| known.stamp));
        stamp.is_some_and(|stamp| stamp == CONSTANT || stamp == step.stamp)
    }

    /// Reuses a cached value if it is valid in this step. Without that, recursion by name takes exponential time.
    pub(crate) fn remembering(
        &self,
        call: &Expr,
        known: Option<(u64, Value)>,
        step: Step<'_>,
        compute: impl FnOnce() -> Outcome<Value>,
        store: impl FnOnce(Remembered),
    ) -> Outcome<Value> {
        match known {
            Some((CONSTANT, value)) => return Ok(value),
            Some((stamp, value)) if stamp == step.stamp => {
                self.reads.set(self.reads.get() + 1);
                return Ok(value);
            }
            _ => {}
        }
        let (reads, guesses, held) = (self.reads.get(), self.guesses.get(), self.memory.held());
        let value = compute()?;
        if guesses == self.guesses.get() {
            let stamp = if reads == self.reads.get() { CONSTANT } else { step.stamp };
            let lease = self.memory.lease(self.memory.held().saturating_sub(held)).at(call)?;
            store(Remembered { stamp, value: value.clone(), _lease: lease });
        }
        Ok(value)
    }

    /// Evaluates a built-in operator. Those that only take their operands' values are passed on to `library`.
    fn operator(&self, expr: &'a Expr, op: Op, operands: &'a [Expr], env: &Env<'a>, step: Step<'_>) -> Outcome<Value> {
        let eval = |operand| self.eval(operand, env, step);
        let holds = |operand| self.holds(operand, env, step);
        Ok(match (op, operands) {
            (Op::And | Op::Or, _) => {
                let decisive = op == Op::Or;
                for operand in operands {
                    if holds(operand)? == decisive {
                        return Ok(Value::Bool(decisive));
                    }
                }
                Value::Bool(!decisive)
            }
            (Op::Implies, [premise, conclusion]) => Value::Bool(!holds(premise)? || holds(conclusion)?),
            (Op::If, [condition, yes, no]) => eval(if holds(condition)? { yes } else { no })?,
            (Op::Prime, [operand]) => self.eval(operand, env, step.primed())?,
            (Op::Unchanged, [operand]) => Value::Bool(self.is_unchanged(operand, env, step)?),
            (Op::OrStutter, [action, view]) => Value::Bool(holds(action)? || self.is_unchanged(view, env, step)?),
            (Op::NoStutter, [action, view]) => Value::Bool(holds(action)? && !self.is_unchanged(view, env, step)?),
            (Op::Enabled, [action]) => Value::Bool(self.is_enabled(action, None, env, step)?),
            (Op::Seq, [set]) if let Some(slack) = self.path_slack.get().filter(|_| expr.origin.is_of_library()) => {
                self.short_sequences(&eval(set)?, slack).at(expr)?
            }
            (Op::Apply, [function, argument]) => self.apply(expr, function, &eval(argument)?, env, step)?,
            (Op::In | Op::NotIn | Op::SubsetEq | Op::Intersect | Op::SetMinus | Op::IsFiniteSet, _) => {
                self.by_membership(expr, op, operands, env, step)?
            }
            (Op::SelectSeq | Op::SortSeq | Op::BagOfAll | Op::FoldSet | Op::FoldSeq | Op::MkSeq, _) => {
                self.higher_order(expr, op, operands, env, step)?
            }
            (Op::Compose, _) => Value::Bool(self.is_composed(expr, operands, env, step)?),
            (Op::Always | Op::Eventually | Op::LeadsTo | Op::WhilePlus | Op::WeakFair | Op::StrongFair, _) => {
                return Err(Cause::Unsupported(format!("the operator {} in this place", op.spelling())).at(expr));
            }
            (_, [only]) => self.library(op, &[eval(only)?]).at(expr)?,
            (_, [left, right]) => self.library(op, &[eval(left)?, eval(right)?]).at(expr)?,
            _ => self.library(op, &operands.iter().map(eval).collect::<Outcome<Vec<_>>>()?).at(expr)?,
        })
    }

    pub(crate) fn is_unchanged(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<bool> {
        self.compare(&self.eval(expr, env, step.primed())?, &self.eval(expr, env, step)?).at(expr)
    }

    /// The arms that a `CASE` may take.
    pub(crate) fn arms_taken(
        &self,
        expr: &Expr,
        arms: &'a [(Expr, Expr)],
        other: Option<&'a Expr>,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Vec<&'a Expr>> {
        let mut taken = Vec::new();
        for (guard, value) in arms {
            match self.holds(guard, env, step) {
                Ok(true) if self.budget.witness.is_some() => return Ok(vec![value]),
                Ok(holds) => taken.extend(holds.then_some(value)),
                Err(fault)
                    if matches!(fault.cause, Cause::Undefined(_)) && !taken.is_empty() && !self.budget.is_strict =>
                {
                    return Err(Cause::Unspecified("CASE has a true arm, and a later guard without a value").at(guard));
                }
                Err(fault) => return Err(fault),
            }
        }
        if taken.is_empty() {
            taken.push(other.ok_or_else(|| Cause::Undefined("CASE has no true arm".into()).at(expr))?);
        }
        Ok(taken)
    }

    fn case(
        &self,
        expr: &Expr,
        arms: &'a [(Expr, Expr)],
        other: Option<&'a Expr>,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let taken = self.arms_taken(expr, arms, other, env, step)?;
        let value = self.eval(taken[0], env, step)?;
        for arm in &taken[1..] {
            if self.eval(arm, env, step)? != value {
                return Err(Cause::Unspecified("CASE has true arms that differ").at(expr));
            }
        }
        Ok(value)
    }

    fn fields(&self, fields: &'a [(Name, Expr)], env: &Env<'a>, step: Step<'_>) -> Outcome<Vec<(Value, Value)>> {
        fields.iter().map(|(name, value)| Ok((Value::Str(name.clone()), self.eval(value, env, step)?))).collect()
    }
}
