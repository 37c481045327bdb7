//! What a name means where it is used. Arguments are passed by name, as substitution demands.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tlafuzz_tla::syntax::{Def, Entry, Expr, Instance, Kind, ModuleId, Name, Unit};

use super::Machine;
use super::memory::Lease;
use super::overrides::Substitute;
use crate::fault::{Answer, Blame, Cause, Outcome};
use crate::value::Value;

/// The scope of a term: the module it is written in, how that was instantiated, and the names bound around it.
#[derive(Clone, Default)]
pub(crate) struct Env<'a> {
    module: ModuleId,
    instantiation: Option<Rc<Instantiation<'a>>>,
    locals: Option<Rc<Local<'a>>>,
}

struct Instantiation<'a> {
    instance: &'a Instance,
    /// The scope of the `INSTANCE` statement, with its parameters bound.
    site: Env<'a>,
}

struct Local<'a> {
    names: Bound<'a>,
    outer: Option<Rc<Local<'a>>>,
}

enum Bound<'a> {
    One(&'a str, Meaning<'a>),
    Let(&'a [Unit], Vec<Rc<Memo>>),
}

/// A cached value.
pub(crate) struct Remembered {
    /// The stamp of the step in which the value is valid.
    pub(crate) stamp: u64,
    pub(crate) value: Value,
    pub(crate) _lease: Option<Lease>,
}

impl Remembered {
    pub(crate) fn recalled(&self) -> (u64, Value) {
        (self.stamp, self.value.clone())
    }
}

/// The cached values of one term.
#[derive(Default)]
pub(crate) struct Memo {
    pub(crate) whole: RefCell<Option<Remembered>>,
    /// Results of a function definition, by argument.
    pub(crate) points: RefCell<FxHashMap<Value, Remembered>>,
}

#[derive(Clone)]
pub(crate) enum Meaning<'a> {
    Value(Value),
    Variable(usize),
    Term(Term<'a>),
}

#[derive(Clone)]
pub(crate) struct Term<'a> {
    pub(crate) expr: &'a Expr,
    pub(crate) env: Env<'a>,
    /// Whether this is the body of `f[x \in S] == e`.
    pub(crate) is_function: bool,
    memo: MemoRef,
}

#[derive(Clone)]
enum MemoRef {
    None,
    Local(Rc<Memo>),
    OfDefinition(usize),
}

impl<'a> Term<'a> {
    pub(crate) fn new(expr: &'a Expr, env: Env<'a>) -> Term<'a> {
        Term { expr, env, is_function: false, memo: MemoRef::None }
    }

    /// Whether this is an argument or a `LET` definition.
    pub(crate) fn is_argument(&self) -> bool {
        matches!(self.memo, MemoRef::Local(_)) && !self.is_function
    }
}

impl<'a> Env<'a> {
    pub(crate) fn top_of(module: ModuleId) -> Env<'a> {
        Env { module, ..Env::default() }
    }

    pub(crate) fn module(&self) -> ModuleId {
        self.module
    }

    pub(crate) fn is_top(&self) -> bool {
        self.instantiation.is_none() && self.locals.is_none()
    }

    pub(crate) fn bind(&self, name: &'a str, value: Value) -> Env<'a> {
        self.with(Bound::One(name, Meaning::Value(value)))
    }

    pub(crate) fn define(&self, units: &'a [Unit]) -> Env<'a> {
        self.with(Bound::Let(units, units.iter().map(|_| Rc::default()).collect()))
    }

    /// The term that a parameter or a `LET` binds to a name, with a scope in which that name is not bound.
    pub(crate) fn local(&self, name: &Name) -> Option<(&'a Expr, Env<'a>)> {
        let mut frames = std::iter::successors(self.locals.as_deref(), |local| local.outer.as_deref());
        frames.find_map(|local| match &local.names {
            Bound::One(bound, Meaning::Term(term)) if name == bound => Some((term.expr, term.env.clone())),
            Bound::One(..) => None,
            Bound::Let(units, _) => {
                let place = units.iter().position(|unit| unit.name() == Some(name))?;
                Some((*units[place].roots().first()?, self.with_locals(local.outer.clone()).define(&units[..place])))
            }
        })
    }

    /// The innermost instance through which this scope was reached, and the scope in which that stands.
    pub(super) fn instance(&self) -> Option<(&'a Instance, &Env<'a>)> {
        self.instantiation.as_ref().map(|at| (at.instance, &at.site))
    }

    /// The number of instances through which this scope was reached.
    pub(crate) fn depth(&self) -> usize {
        self.instantiation.as_ref().map_or(0, |at| at.site.depth() + 1)
    }

    fn with(&self, names: Bound<'a>) -> Env<'a> {
        self.with_locals(Some(Rc::new(Local { names, outer: self.locals.clone() })))
    }

    fn with_locals(&self, locals: Option<Rc<Local<'a>>>) -> Env<'a> {
        Env { module: self.module, instantiation: self.instantiation.clone(), locals }
    }

    fn with_arguments(self, names: impl ExactSizeIterator<Item = &'a str>, args: &[Meaning<'a>]) -> Answer<Self> {
        if names.len() != args.len() {
            return Err(Cause::Undefined(format!("{} arguments where {} are needed", args.len(), names.len()).into()));
        }
        Ok(names.zip(args).fold(self, |env, (name, arg)| env.with(Bound::One(name, arg.clone()))))
    }

    pub(super) fn top(&self, module: ModuleId) -> Env<'a> {
        Env { module, instantiation: self.instantiation.clone(), locals: None }
    }
}

/// The result of looking up a name.
enum Found<'a> {
    Meaning(Meaning<'a>),
    /// An instance's name, which stands for the scope inside it.
    Scope(Env<'a>),
}

impl<'a> Machine<'a> {
    pub(crate) fn memo<'m>(&'m self, term: &'m Term<'a>) -> Option<&'m Memo> {
        match &term.memo {
            MemoRef::None => None,
            MemoRef::Local(memo) => Some(memo),
            MemoRef::OfDefinition(number) => Some(&self.memos[*number]),
        }
    }

    /// The slot of a variable that is named directly in the root's scope. This is a fast path for the commonest names.
    pub(crate) fn plain_variable(&self, expr: &Expr, env: &Env<'a>) -> Option<usize> {
        match (&expr.kind, &env.locals, &env.instantiation) {
            (Kind::Call(name, _), None, None) if env.module == 0 => {
                self.names.variables().iter().position(|declared| is_same(&declared.param.name, name))
            }
            _ => None,
        }
    }

    /// Whether the module of a scope, or one around it, declares a variable of this name.
    pub(crate) fn is_declared_variable(&self, name: &Name, env: &Env<'a>) -> bool {
        match (self.names.get(env.module, name), &env.instantiation) {
            (Some(Entry::Parameter { is_variable, .. }), _) => *is_variable,
            (None, Some(at)) => env.local(name).is_none() && self.is_declared_variable(name, &at.site),
            _ => false,
        }
    }

    /// What a term stands for, if it is a name, a `LET`, a label, or an operator that the configuration replaces.
    pub(crate) fn unfold(&self, expr: &'a Expr, env: &Env<'a>) -> Outcome<Option<Meaning<'a>>> {
        let meaning = match &expr.kind {
            Kind::Call(name, args) if args.is_empty() => self.meaning(name, &[], env),
            Kind::Member(..) if let Some(replaced) = self.replaced_member(expr, env, &[]) => replaced,
            Kind::Call(..) | Kind::Member(..) => self.call(expr, env, env, &[]),
            Kind::Let(units, body) => Ok(Meaning::Term(Term::new(body, env.define(units)))),
            Kind::Label(_, _, body) => Ok(Meaning::Term(Term::new(body, env.clone()))),
            Kind::Op(op, args) => match self.overrides.of_operator.iter().find(|(replaced, _)| replaced == op) {
                Some((_, substitute)) => self.substitute(substitute, &arguments(args, env)),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        meaning.map(Some).at(expr)
    }

    /// Applies an operator that was passed as an argument: a `LAMBDA` or a name.
    pub(crate) fn apply_operator(
        &self,
        operator: &'a Expr,
        env: &Env<'a>,
        args: &[Meaning<'a>],
    ) -> Answer<Meaning<'a>> {
        match &operator.kind {
            Kind::Lambda(params, body) => {
                let env = env.clone().with_arguments(params.iter().map(|param| param.as_str()), args)?;
                Ok(Meaning::Term(Term::new(body, env)))
            }
            Kind::Member(..) if let Some(replaced) = self.replaced_member(operator, env, args) => replaced,
            _ => self.call(operator, env, env, args),
        }
    }

    /// What `I(a)!Op(b)` stands for, if the configuration replaces `I!Op`. The replacement is given `a` and `b`.
    fn replaced_member(&self, expr: &'a Expr, env: &Env<'a>, extra: &[Meaning<'a>]) -> Option<Answer<Meaning<'a>>> {
        let Kind::Member(first, ..) = &expr.kind else { return None };
        if self.overrides.of_member.is_empty() {
            return None;
        }
        let Entry::Instance { instance, .. } = self.names.get(env.module, first)? else { return None };
        let (mut path, mut args, mut part) = (Vec::new(), Vec::new(), Some(expr));
        while let Some(Kind::Member(name, given, _) | Kind::Call(name, given)) = part.map(|part| &part.kind) {
            path.push(name.as_str());
            args.extend(arguments(given, env));
            part = if let Kind::Member(_, _, member) = &part?.kind { Some(member) } else { None };
        }
        let (path, args) = (path.join("!"), [&args, extra].concat());
        let mut members = self.overrides.of_member.iter();
        let (.., substitute) =
            members.find(|(replaced, name, _)| std::ptr::eq(*replaced, *instance) && *name == path)?;
        Some(self.substitute(substitute, &args))
    }

    pub(crate) fn meaning(&self, name: &Name, args: &[Meaning<'a>], env: &Env<'a>) -> Answer<Meaning<'a>> {
        match self.find(name, args, env)? {
            Found::Meaning(meaning) => Ok(meaning),
            Found::Scope(_) => Err(Cause::Undefined(format!("the instance {name} is used as a value").into())),
        }
    }

    /// The scope inside an instance.
    pub(crate) fn enter(&self, instance: &'a Instance, site: Env<'a>, args: &[Meaning<'a>]) -> Answer<Env<'a>> {
        let unsupported = || Cause::Unsupported(format!("a named instance of the standard module {}", instance.module));
        let module = self.names.module_named(&instance.module).ok_or_else(unsupported)?;
        let site = site.with_arguments(instance.params.iter().map(|param| param.name.as_str()), args)?;
        Ok(Env { module, instantiation: Some(Rc::new(Instantiation { instance, site })), locals: None })
    }

    /// Finds a call's name in `scope` and its arguments in `caller`. `extra` are the arguments of a bare operator name.
    fn call(&self, expr: &'a Expr, scope: &Env<'a>, caller: &Env<'a>, extra: &[Meaning<'a>]) -> Answer<Meaning<'a>> {
        match &expr.kind {
            Kind::Call(name, args) if args.is_empty() => self.meaning(name, extra, scope),
            Kind::Call(name, args) => self.meaning(name, &arguments(args, caller), scope),
            Kind::Member(name, args, member) => match self.find(name, &arguments(args, caller), scope)? {
                Found::Scope(inside) => self.call(member, &inside, caller, extra),
                Found::Meaning(_) => Err(Cause::Unsupported(format!("a reference to a part of {name}"))),
            },
            _ => Err(Cause::Undefined("a value is applied like an operator".into())),
        }
    }

    fn find(&self, name: &Name, args: &[Meaning<'a>], env: &Env<'a>) -> Answer<Found<'a>> {
        let mut locals = &env.locals;
        while let Some(local) = locals {
            match &local.names {
                Bound::One(bound, meaning) if is_same(bound, name) => return self.applied(meaning.clone(), args),
                Bound::One(..) => {}
                Bound::Let(units, memos) => {
                    if let Some(index) = units.iter().position(|unit| unit.name().is_some_and(|bound| bound == name)) {
                        let inside = env.with_locals(locals.clone());
                        return match &units[index] {
                            Unit::Instance(instance) => self.enter(instance, inside, args).map(Found::Scope),
                            Unit::Def(def) => body_of(def, inside, args, MemoRef::Local(memos[index].clone())),
                            _ => Err(Cause::Unsupported("a declaration inside LET".into())),
                        };
                    }
                }
            }
            locals = &local.outer;
        }
        self.find_at_top(name, args, env)
    }

    fn find_at_top(&self, name: &Name, args: &[Meaning<'a>], env: &Env<'a>) -> Answer<Found<'a>> {
        let of_root = || self.overrides.of_root.get(name.as_str());
        match (self.names.get(env.module, name), &env.instantiation) {
            (Some(Entry::Parameter { slot: Some(slot), .. }), None) => Ok(Found::Meaning(Meaning::Variable(*slot))),
            (Some(Entry::Def { def, home, number }), instantiation) => match &self.overrides.of_definition[*number] {
                Some(substitute) => self.substitute(substitute, args).map(Found::Meaning),
                None if instantiation.is_some() => body_of(def, env.top(*home), args, MemoRef::None),
                None => body_of(def, env.top(*home), args, MemoRef::OfDefinition(*number)),
            },
            (Some(Entry::Instance { instance, home }), _) => {
                self.enter(instance, env.top(*home), args).map(Found::Scope)
            }
            (Some(Entry::Parameter { .. } | Entry::Imported { .. }), None) if let Some(substitute) = of_root() => {
                self.substitute(substitute, args).map(Found::Meaning)
            }
            (Some(Entry::Imported { instance, home }), _) => {
                self.find(name, args, &self.enter(instance, env.top(*home), &[])?)
            }
            (Some(Entry::Parameter { is_variable: true, .. }), Some(at))
                if let Some(slot) = self.bound_slot(name, at) =>
            {
                Ok(Found::Meaning(Meaning::Variable(slot)))
            }
            // A parameter that `WITH` leaves out, like a name of an enclosing module, means what it does outside.
            (Some(Entry::Parameter { .. }) | None, Some(at)) => {
                match at.instance.with.iter().find(|(n, _)| n == name) {
                    Some((_, value)) => self.applied(Meaning::Term(Term::new(value, at.site.clone())), args),
                    None => self.find(name, args, &at.site),
                }
            }
            (Some(_), None) => Err(Cause::Undefined(format!("the configuration gives {name} no value").into())),
            (None, None) => Err(Cause::Undefined(format!("the name {name} is unknown").into())),
        }
    }

    /// The slot of an instance's variable, if an `ENABLED` binds it.
    fn bound_slot(&self, name: &Name, at: &Rc<Instantiation<'a>>) -> Option<usize> {
        // A variable that is mapped to a constant is none under `ENABLED`, so no term with it is remembered as one.
        self.reads.set(self.reads.get() + 1);
        let is_its = |scope: &Env<'a>| scope.instantiation.as_ref().is_some_and(|other| Rc::ptr_eq(other, at));
        self.bound_variables
            .borrow()
            .iter()
            .rfind(|bound| bound.name == name && is_its(&bound.scope))
            .map(|bound| bound.slot)
    }

    fn applied(&self, operator: Meaning<'a>, args: &[Meaning<'a>]) -> Answer<Found<'a>> {
        match operator {
            Meaning::Term(term) if !args.is_empty() => self.apply_operator(term.expr, &term.env, args),
            plain => Ok(plain),
        }
        .map(Found::Meaning)
    }

    fn substitute(&self, substitute: &Substitute<'a>, args: &[Meaning<'a>]) -> Answer<Meaning<'a>> {
        match substitute {
            Substitute::Value(value) => Ok(Meaning::Value(value.clone())),
            Substitute::Definition(name) => self.meaning(name, args, &Env::default()),
            Substitute::Operator(term) if args.is_empty() => Ok(Meaning::Term(Term::new(term, Env::default()))),
            Substitute::Operator(lambda) => self.apply_operator(lambda, &Env::default(), args),
        }
    }
}

/// String equality that is quicker than `==` for short names that mostly differ.
fn is_same(left: &str, right: &str) -> bool {
    left.len() == right.len() && left.bytes().zip(right.bytes()).all(|(left, right)| left == right)
}

fn arguments<'a>(args: &'a [Expr], env: &Env<'a>) -> Vec<Meaning<'a>> {
    let argument = |arg| Meaning::Term(Term { memo: MemoRef::Local(Rc::default()), ..Term::new(arg, env.clone()) });
    args.iter().map(argument).collect()
}

fn body_of<'a>(def: &'a Def, env: Env<'a>, args: &[Meaning<'a>], memo: MemoRef) -> Answer<Found<'a>> {
    let env = env.with_arguments(def.params.iter().map(|param| param.name.as_str()), args)?;
    let memo = if args.is_empty() { memo } else { MemoRef::None };
    Ok(Found::Meaning(Meaning::Term(Term { expr: &def.body, env, is_function: def.is_function, memo })))
}
