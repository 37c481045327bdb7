//! Function application and `EXCEPT`.

use tlafuzz_tla::syntax::{AT, Binder, Bound, Expr, Kind, Op, Pattern, Selector, Update};

use super::binders::bind_all;
use super::env::{Env, Meaning, Remembered, Term};
use super::membership::Description;
use super::{Machine, Step};
use crate::capability::Need;
use crate::fault::{Answer, Blame, Cause, Outcome, undefined};
use crate::operand::{equal, look_up, pairs};
use crate::value::{Endless, Value};

/// The weight of one entry in the cache of a function's results.
const POINT_WEIGHT: usize = 6;

impl<'a> Machine<'a> {
    /// Applies a function. It is built whole, as a checker may do, unless it is infinite or is `f[x \in S] == e`.
    pub(crate) fn apply(
        &self,
        expr: &Expr,
        function: &'a Expr,
        argument: &Value,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        self.weigh(argument).at(expr)?;
        let whole = match self.unfold(function, env)? {
            Some(Meaning::Term(term)) if self.names_function_definition(&term)? => {
                return self.apply_term(expr, &term, argument, step);
            }
            Some(meaning) => self.value_of(function, meaning, step),
            None => self.eval(function, env, step),
        };
        match whole {
            Ok(Value::Endless(function)) => {
                function.get(argument).flatten().cloned().map_or_else(|| outside_domain(argument).at(expr), Ok)
            }
            Ok(whole) => match look_up(pairs(&whole).at(expr)?, argument).at(expr)? {
                Ok(index) => Ok(pairs(&whole).at(expr)?[index].1.clone()),
                Err(_) => outside_domain(argument).at(expr),
            },
            Err(fault) if fault.cause == Cause::Infinite => {
                self.require(Need::InfiniteSets);
                self.apply_term(expr, &Term::new(function, env.clone()), argument, step)
            }
            Err(fault) => Err(fault),
        }
    }

    /// The value of `[x \in S |-> e]`, if `S` names `Nat`, `Int` or `STRING` and `e` does not use `x`.
    pub(super) fn endless_function(
        &self,
        bounds: &'a [Bound],
        body: &'a Expr,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Option<Outcome<Value>> {
        let [Bound { pattern: Pattern::Name(name), set: Some(set) }] = bounds else { return None };
        let domain = match self.describe(set, env, step).ok().filter(|_| !body.free_names().contains(&name))? {
            Description::Integers { low: None, high: None } => Op::Int,
            Description::Integers { low: Some(0), high: None } => Op::Nat,
            Description::Strings => Op::Strings,
            _ => return None,
        };
        self.require(Need::InfiniteSets);
        self.eval(body, env, step)
            .map(|usual| Some(Value::Endless(Endless::constant(domain, usual)?.into())))
            .transpose()
    }

    /// Whether a term is the body of a function definition, or a parameter that stands for one.
    fn names_function_definition(&self, term: &Term<'a>) -> Outcome<bool> {
        match &term.expr.kind {
            _ if term.is_function => Ok(true),
            Kind::Call(_, args) if args.is_empty() => match self.unfold(term.expr, &term.env)? {
                Some(Meaning::Term(inner)) => self.nested(term.expr, || self.names_function_definition(&inner)),
                _ => Ok(false),
            },
            _ => Ok(false),
        }
    }

    /// Evaluates a function constructor at one argument only.
    fn apply_term(&self, expr: &Expr, term: &Term<'a>, argument: &Value, step: Step<'_>) -> Outcome<Value> {
        if let Kind::Except(base, updates) = &term.expr.kind {
            return self.apply_changed(expr, &Term::new(base, term.env.clone()), updates, argument, step);
        }
        let Kind::Bind(Binder::Function, bounds, body) = &term.expr.kind else {
            let inner = self.inner_term(term, step)?;
            return self.nested(expr, || self.apply_term(expr, &inner, argument, step));
        };
        let compute = || {
            if !self.is_in_domain(expr, bounds, argument, &term.env, step)? {
                return outside_domain(argument).at(expr);
            }
            let env = bind_all(bounds, argument, &term.env).at(expr)?;
            let result = self.nested(expr, || self.eval_for_all_choices(body, &env, step))?;
            // The argument is remembered with the result.
            self.weigh(argument).and_then(|weight| self.hold(Some(weight + POINT_WEIGHT))).at(expr)?;
            Ok(result)
        };
        let Some(memo) = self.memo(term) else { return compute() };
        let known = memo.points.borrow().get(argument).map(Remembered::recalled);
        self.remembering(expr, known, step, compute, |entry| {
            drop(memo.points.borrow_mut().insert(argument.clone(), entry))
        })
    }

    /// Evaluates `[base EXCEPT updates]` at one argument. Each update needs a value, since a checker makes it at once.
    fn apply_changed(
        &self,
        expr: &Expr,
        base: &Term<'a>,
        updates: &'a [Update],
        argument: &Value,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let Some((last, earlier)) = updates.split_last() else { return self.apply_term(expr, base, argument, step) };
        let path = self.path_of(last, &base.env, step)?;
        let old = match self.apply_changed(expr, base, earlier, &path[0], step) {
            Err(fault)
                if fault.node == Some(expr.id()) && outside_domain::<()>(&path[0]).as_ref() == Err(&fault.cause) =>
            {
                return self.apply_changed(expr, base, earlier, argument, step);
            }
            old => old?,
        };
        let new = updated(expr, &old, &path[1..], &|old| self.eval(&last.value, &base.env.bind(AT, old), step))?;
        if equal(&path[0], argument).at(expr)? {
            Ok(new)
        } else {
            self.apply_changed(expr, base, earlier, argument, step)
        }
    }

    /// For a term whose value is too large to build: the term that it names, selects or chooses.
    fn inner_term(&self, term: &Term<'a>, step: Step<'_>) -> Outcome<Term<'a>> {
        let (expr, env) = (term.expr, &term.env);
        let (container, key) = match (self.unfold(expr, env)?, &expr.kind) {
            (Some(Meaning::Term(inner)), _) => return Ok(inner),
            _ if self.budget.is_strict => return Err(Cause::Infinite.at(expr)),
            (None, Kind::Op(Op::If, operands)) => {
                return Ok(Term::new(&operands[if self.holds(&operands[0], env, step)? { 1 } else { 2 }], env.clone()));
            }
            (None, Kind::Op(Op::Apply, operands)) => (&operands[0], self.eval(&operands[1], env, step)?),
            (None, Kind::Field(record, field)) => (&**record, Value::Str(field.clone())),
            _ => return Err(Cause::Infinite.at(expr)),
        };
        self.nested(expr, || self.selected_term(expr, &Term::new(container, env.clone()), &key, step))
    }

    /// The term for the result of a function, record or tuple at `key`.
    fn selected_term(&self, expr: &Expr, container: &Term<'a>, key: &Value, step: Step<'_>) -> Outcome<Term<'a>> {
        let env = &container.env;
        let items: Vec<(Value, &Expr)> = match &container.expr.kind {
            Kind::Record(fields) => fields.iter().map(|(name, item)| (Value::Str(name.clone()), item)).collect(),
            Kind::Op(Op::Tuple, items) => (1..).map(Value::Int).zip(items).collect(),
            Kind::Bind(Binder::Function, bounds, body) => {
                // A checker may build all of a finite function.
                for (env, _) in self.bindings(expr, bounds, env, step).unwrap_or_default() {
                    self.evaluate_unless_infinite(body, &env, step)?;
                }
                if !self.is_in_domain(expr, bounds, key, env, step)? {
                    return outside_domain(key).at(expr);
                }
                return Ok(Term::new(body, bind_all(bounds, key, env).at(expr)?));
            }
            _ => return self.nested(expr, || self.selected_term(expr, &self.inner_term(container, step)?, key, step)),
        };
        items.iter().try_for_each(|(_, item)| self.evaluate_unless_infinite(item, env, step))?;
        match items.into_iter().find(|(at, _)| at == key) {
            Some((_, item)) => Ok(Term::new(item, env.clone())),
            None => outside_domain(key).at(expr),
        }
    }

    /// Fails if a term has no value, for another reason than that it is infinite. A strict budget fails for that too,
    /// since it gives up where another would go on, and perhaps meet an undefined term.
    pub(super) fn evaluate_unless_infinite(&self, term: &'a Expr, env: &Env<'a>, step: Step<'_>) -> Outcome<()> {
        match self.eval(term, env, step) {
            Err(fault) if fault.cause == Cause::Infinite && !self.budget.is_strict => self.require(Need::InfiniteSets),
            evaluated => drop(evaluated?),
        }
        Ok(())
    }

    /// The bound's set of the function constructor that a term comes down to.
    pub(super) fn domain_term(&self, function: &Term<'a>, step: Step<'_>) -> Outcome<Term<'a>> {
        match &function.expr.kind {
            Kind::Bind(Binder::Function, bounds, _) if let [Bound { set: Some(set), .. }] = &bounds[..] => {
                Ok(Term::new(set, function.env.clone()))
            }
            _ => self.nested(function.expr, || self.domain_term(&self.inner_term(function, step)?, step)),
        }
    }

    fn is_in_domain(
        &self,
        expr: &Expr,
        bounds: &'a [Bound],
        argument: &Value,
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<bool> {
        let items = match (bounds, argument.as_sequence()) {
            ([_], _) => vec![argument],
            (_, Some(items)) if items.len() == bounds.len() => items.iter().map(|(_, item)| item).collect(),
            _ => return Ok(false),
        };
        for (set, item) in bounds.iter().zip(items).filter_map(|(bound, item)| Some((bound.set.as_ref()?, item))) {
            if !self.contains(expr, &self.describe(set, env, step)?, item, step)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn path_of(&self, update: &'a Update, env: &Env<'a>, step: Step<'_>) -> Outcome<Vec<Value>> {
        let argument = |selector: &'a Selector| match selector {
            Selector::Index(index) => self.eval(index, env, step),
            Selector::Field(field) => Ok(Value::Str(field.clone())),
        };
        update.path.iter().map(argument).collect()
    }

    pub(crate) fn except(
        &self,
        expr: &Expr,
        base: &'a Expr,
        updates: &'a [Update],
        env: &Env<'a>,
        step: Step<'_>,
    ) -> Outcome<Value> {
        let mut function = self.eval(base, env, step)?;
        for update in updates {
            let path = self.path_of(update, env, step)?;
            function = updated(expr, &function, &path, &|old| self.eval(&update.value, &env.bind(AT, old), step))?;
        }
        Ok(function)
    }
}

/// Applies one `EXCEPT` clause. If its path leaves the domain, nothing changes and the new value is not evaluated.
fn updated(expr: &Expr, old: &Value, path: &[Value], new: &dyn Fn(Value) -> Outcome<Value>) -> Outcome<Value> {
    let Some((argument, rest)) = path.split_first() else { return new(old.clone()) };
    if let Value::Endless(function) = old {
        return match function.get(argument) {
            Some(Some(result)) => Ok(Value::Endless(function.with(argument, updated(expr, result, rest, new)?).into())),
            Some(None) => Ok(old.clone()),
            None => outside_domain(argument).at(expr),
        };
    }
    let Ok(index) = look_up(pairs(old).at(expr)?, argument).at(expr)? else { return Ok(old.clone()) };
    let mut pairs = pairs(old).at(expr)?.to_vec();
    pairs[index].1 = updated(expr, &pairs[index].1, rest, new)?;
    Ok(Value::Function(pairs.into()))
}

fn outside_domain<T>(argument: &Value) -> Answer<T> {
    undefined(format!("a function is applied to {argument}, outside its domain"))
}
