//! Records what the interpreter evaluates, so that callers can find the term at fault or a simpler one.

use std::cell::RefCell;
use std::collections::BTreeSet;

use tlafuzz_tla::syntax::{AT, Category, Expr, Fresh, Kind, Name, NodeId, Op, Origin};

use super::env::{Env, Meaning};
use super::library::enters_library;
use super::{Machine, Step};
use crate::fault::Outcome;
use crate::value::{Value, literal};

const MAX_OBSERVATIONS: usize = 5_000;

/// The most definitions to unfold in one closed term. Further ones, as in a recursion, are replaced by their values.
const MAX_UNFOLDINGS: usize = 40;

/// A larger unfolded definition is replaced by its value, since copies of an argument can multiply the work.
const MAX_UNFOLDED_SIZE: usize = 80;

/// The evaluation steps for closing one term, whose untaken branches may never end.
const MAX_STEPS: u64 = 3_000;

/// The size of the largest value that is written into a closed term.
const MAX_VALUE_SIZE: usize = 300;

/// One evaluation of one node.
pub struct Observation {
    /// The node that was evaluated.
    pub node: NodeId,
    /// The value that the node had.
    pub value: Value,
    /// The node with definitions unfolded and values in the place of names. Only model values are free in it.
    pub closed: Option<Expr>,
}

#[derive(Default)]
pub(crate) struct Observer {
    /// The names that closed terms may bind, if closed terms are wanted.
    pub(crate) binders: Option<Vec<Name>>,
    pub(crate) seen: RefCell<Vec<Observation>>,
    /// If set, only the numbers of the marked conditions that have been true are recorded.
    pub(crate) met: Option<RefCell<BTreeSet<usize>>>,
}

impl Observer {
    pub(crate) fn closing(mut fresh: Fresh) -> Observer {
        Observer { binders: Some((0..MAX_UNFOLDINGS).map(|_| fresh.name("k")).collect()), ..Observer::default() }
    }
}

struct Closing<'c> {
    binders: std::slice::Iter<'c, Name>,
    unfoldings: usize,
}

impl<'a> Machine<'a> {
    #[cold]
    pub(crate) fn eval_observed(
        &self,
        observer: &Observer,
        expr: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let value = self.evaluate(expr, env, step)?;
        if let Some(met) = &observer.met {
            met.borrow_mut().extend(expr.origin.condition().filter(|_| value == Value::Bool(true)));
            return Ok(value);
        }
        if expr.origin.is_of_library() {
            return Ok(value);
        }
        // Closing a term evaluates too, and that is not recorded.
        if let Some(mut seen) = observer.seen.try_borrow_mut().ok().filter(|seen| seen.len() < MAX_OBSERVATIONS) {
            let binders =
                observer.binders.as_ref().filter(|_| expr.operator().is_some() || self.calls_library(expr, env));
            let close =
                |names: &Vec<Name>| self.close(expr, env, step, &mut Closing { binders: names.iter(), unfoldings: 0 });
            let closed = binders.and_then(|names| self.with_steps(MAX_STEPS, || close(names)));
            seen.push(Observation { node: expr.id(), value: value.clone(), closed });
        }
        Ok(value)
    }

    fn calls_library(&self, expr: &'a Expr, env: &Env<'a>) -> bool {
        matches!(&expr.kind, Kind::Call(name, _) if self.names.library_of(env.module(), name).is_some())
    }

    fn close(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>, closing: &mut Closing<'_>) -> Option<Expr> {
        let small_literal = |value: &Value, ty| (value.measure().0 <= MAX_VALUE_SIZE).then(|| literal(value, ty));
        match (self.unfold(expr, env).ok()?, &expr.kind) {
            (Some(Meaning::Term(callee)), Kind::Call(..)) if enters_library(expr, &callee) => {
                self.close_children(expr, env, step, closing)
            }
            (Some(Meaning::Term(callee)), _) if enters_library(expr, &callee) => {
                small_literal(&self.evaluate(expr, env, step).ok()?, None)
            }
            (Some(Meaning::Value(value)), _) => small_literal(&value, None),
            (Some(Meaning::Variable(slot)), _) => {
                let value = small_literal(
                    step.now.get(slot)?.as_ref()?,
                    self.names.variables().get(slot)?.annotation.as_ref(),
                )?;
                Some(Expr { origin: Origin::OF_VARIABLE, ..value })
            }
            (Some(Meaning::Term(term)), _) => {
                closing.unfoldings += 1;
                let unfolded =
                    (closing.unfoldings <= MAX_UNFOLDINGS).then(|| self.close(term.expr, &term.env, step, closing));
                unfolded
                    .flatten()
                    .filter(|closed| closed.size() <= MAX_UNFOLDED_SIZE)
                    .or_else(|| small_literal(&self.evaluate(expr, env, step).ok()?, None))
            }
            (None, Kind::Op(Op::Prime, operands)) => self.close(&operands[0], env, step.primed(), closing),
            (None, Kind::Op(op, _)) if matches!(op.category(), Category::Actions | Category::Temporal) => None,
            (None, _) => self.close_children(expr, env, step, closing),
        }
    }

    /// Closes each child of a node. A bound name is renamed by binding it to a model value with the new name.
    fn close_children(&self, expr: &'a Expr, env: &Env<'a>, step: Step<'_>, closing: &mut Closing<'_>) -> Option<Expr> {
        let (mut copy, mut inner) = (expr.clone(), env.clone());
        let old: Vec<&'a Name> = match &expr.kind {
            Kind::Bind(_, bounds, _) => bounds.iter().flat_map(|bound| bound.pattern.names()).collect(),
            Kind::Lambda(params, _) => params.iter().collect(),
            _ => Vec::new(),
        };
        for (old, new) in old.into_iter().zip(copy.binders_mut()) {
            new.clone_from(closing.binders.next()?);
            inner = inner.bind(old, Value::Model(new.clone()));
        }
        if matches!(expr.kind, Kind::Except(..)) {
            inner = inner.bind(AT, Value::Model(AT.into()));
        }
        for ((child, names), place) in expr.scoped_children().into_iter().zip(copy.children_mut()) {
            let closed = self.close(child, if names.is_empty() { env } else { &inner }, step, closing);
            // An item of a recursive function has a value, though the whole function may be too large to write out.
            let value = || self.evaluate(child, env, step).ok().filter(|value| value.measure().0 <= MAX_VALUE_SIZE);
            *place = closed.or_else(|| Some(literal(&names.is_empty().then(value)??, None)))?;
        }
        Some(copy)
    }
}
