//! Inlines definitions: replaces their uses by their bodies.

use std::cell::Cell;

use serde::{Deserialize, Serialize};

use crate::syntax::{Def, Entry, Expr, Fresh, Kind, ModuleId, Name, Names, Op, Param, Unit};

/// The deepest nesting of definitions that is inlined. It stops a recursive definition.
const MAX_DEPTH: usize = 30;

/// The most nodes that an inlined term may have.
const MAX_NODES: usize = 20_000;

/// What to inline, or how to rewrite a temporal formula. Signature files use these names.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Inlining {
    /// Inline the definitions that have parameters.
    Operators,
    /// Inline the definitions that an `INSTANCE` brings in.
    Instances,
    /// Inline the `LET` definitions that have no parameters, and drop labels.
    Lets,
    /// Inline the definitions in a temporal formula, and move its negations inwards.
    Negations,
    /// Do as `Negations` does, and then pad the operands of each connective to one depth.
    Connectives,
    /// Inline nothing, but make the predicates of a temporal formula opaque.
    Atoms,
    /// Inline nothing, but make the `[]<>` and `<>[]` of a temporal formula opaque.
    Recurrences,
    /// Call a copy of a library's definition, in the place of the operator that the checker overrides.
    Overrides,
}

#[derive(Clone, Copy)]
struct Context<'p> {
    home: ModuleId,
    /// The kind to inline, or `None` for all. It is `None` inside an instance, whose names mean nothing outside.
    only: Option<Inlining>,
    depth: usize,
    wanted: Inlining,
    /// Whether a definition of the `wanted` kind has been met.
    is_met: &'p Cell<bool>,
}

impl Names<'_> {
    /// Inlines one kind of definition in a term of the module `home`. `None` if the result is too deep or too large.
    pub fn inlined(&self, expr: &Expr, home: ModuleId, which: Inlining, fresh: &mut Fresh) -> Option<Expr> {
        if which == Inlining::Instances && matches!(expr.operator(), Some(Op::Eq | Op::In)) {
            let (mut copy, left) = (expr.clone(), expr.children()[0]);
            *copy.children_mut()[0] = self.written_out(left, home, (which, None), fresh).unwrap_or(left.clone());
            return self.written_out(&copy, home, (which, Some(which)), fresh);
        }
        self.written_out(expr, home, (which, (expr.operator() != Some(Op::Unchanged)).then_some(which)), fresh)
    }

    /// Inlines the kind `only`, or else every kind: any definition may hide the variables of an assignment.
    /// The term is returned unchanged if it uses no definition of the `wanted` kind.
    fn written_out(
        &self,
        expr: &Expr,
        home: ModuleId,
        (wanted, only): (Inlining, Option<Inlining>),
        fresh: &mut Fresh,
    ) -> Option<Expr> {
        let is_met = &Cell::new(false);
        let expanded = self.expand(expr, Context { home, only, depth: 0, wanted, is_met }, fresh)?;
        Some(if is_met.get() { expanded } else { expr.clone() })
    }

    fn expand(&self, expr: &Expr, context: Context<'_>, fresh: &mut Fresh) -> Option<Expr> {
        let mut copy = expr.clone();
        for child in copy.children_mut() {
            *child = self.expand(child, context, fresh)?;
        }
        let meets = |kind| {
            context.is_met.update(|is_met| is_met || kind == context.wanted);
            // `Lets` applies only if it is wanted, or a workaround for one defect would hide others.
            context.only.is_none_or(|only| only == kind) && (kind != Inlining::Lets || context.wanted == kind)
        };
        let expanded = match &copy.kind {
            Kind::Let(units, body) => {
                let kind = |def: &Def| if def.params.is_empty() { Inlining::Lets } else { Inlining::Operators };
                let chosen = units.iter().map(|unit| match unit {
                    Unit::Def(def) if !def.is_function && meets(kind(def)) => Some(def),
                    _ => None,
                });
                chosen.collect::<Option<Vec<_>>>().map(|defs| {
                    let mut body = (**body).clone();
                    for def in defs.into_iter().rev() {
                        body.substitute(&mut |name, args| (*name == def.name).then(|| applied(def, args, fresh)));
                    }
                    body
                })
            }
            Kind::Label(_, _, inner) if meets(Inlining::Lets) => Some((**inner).clone()),
            // The checker may override a library's definition, so its body would avoid a defect of the override.
            Kind::Call(name, _) if self.library_of(context.home, name).is_some() => None,
            Kind::Call(name, args) if self.is_overridden(name) => {
                let is_wanted = context.home == 0 && context.wanted == Inlining::Operators && !args.is_empty();
                let call = self
                    .earlier_replacement(name)
                    .filter(|_| is_wanted)
                    .map(|other| Expr::call(other.clone(), args.clone()));
                call.and_then(|call| self.expand(&call, context, fresh))
            }
            Kind::Member(..) if self.is_library_member(&copy, context.home) => None,
            Kind::Call(name, _) | Kind::Member(name, ..) => match self.visible(context.home, name) {
                Some(Entry::Def { def, .. }) if context.only.is_some() && def.params.is_empty() => None,
                Some(Entry::Def { def, .. }) if def.params.is_empty() || meets(Inlining::Operators) => {
                    Some(self.meaning(&copy, context, fresh)?)
                }
                Some(Entry::Instance { .. } | Entry::Imported { .. }) if meets(Inlining::Instances) => {
                    Some(self.meaning(&copy, context, fresh)?)
                }
                _ => None,
            },
            _ => None,
        };
        Some(expanded.unwrap_or(copy)).filter(|result| result.size() <= MAX_NODES)
    }

    fn is_library_member(&self, call: &Expr, module: ModuleId) -> bool {
        match &call.kind {
            Kind::Member(name, _, member) if let Some(Entry::Instance { instance, .. }) = self.get(module, name) => {
                self.module_named(&instance.module).is_some_and(|inside| self.is_library_member(member, inside))
            }
            Kind::Call(name, _) => self.library_of(module, name).is_some(),
            _ => false,
        }
    }

    /// The body that a call stands for. The call's arguments must be expanded already.
    fn meaning(&self, call: &Expr, context: Context<'_>, fresh: &mut Fresh) -> Option<Expr> {
        let (def, args) = self.definition(call, context, fresh)?;
        Some(applied(&def, args, fresh))
    }

    /// The definition that a call names, with its body expanded, and the arguments that the call gives it.
    fn definition<'e>(&self, call: &'e Expr, context: Context<'_>, fresh: &mut Fresh) -> Option<(Def, &'e [Expr])> {
        let (Kind::Call(name, args) | Kind::Member(name, args, _)) = &call.kind else { return None };
        let depth = Some(context.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        let (instance, home, inner, given) = match (*self.visible(context.home, name)?, &call.kind) {
            (Entry::Def { def, home, .. }, _) if !def.is_function => {
                let body = self.expand(&def.body.freshened(fresh), Context { home, depth, ..context }, fresh)?;
                return Some((Def { body, ..def.clone() }, args));
            }
            (Entry::Instance { instance, home }, Kind::Member(.., member)) => (instance, home, &**member, &args[..]),
            (Entry::Imported { instance, home }, _) => (instance, home, call, &[][..]),
            _ => return None,
        };
        let inside = Context { home: self.module_named(&instance.module)?, only: None, depth, ..context };
        let (mut def, args) = self.definition(inner, inside, fresh)?;
        let (params, shadowed) = (names_of(&instance.params), names_of(&def.params));
        let (mut names, mut values): (Vec<Name>, Vec<Expr>) = (Vec::new(), Vec::new());
        for (name, value) in instance.with.iter().filter(|(name, _)| !shadowed.contains(name)) {
            names.push(name.clone());
            let value = self.expand(value, Context { home, depth, ..context }, fresh)?;
            values.push(value.applied(&params, given, fresh));
        }
        def.body = def.body.applied(&names, &values, fresh);
        Some((def, args))
    }
}

fn names_of(params: &[Param]) -> Vec<Name> {
    params.iter().map(|param| param.name.clone()).collect()
}

/// The body of `def` applied to `args`. An operator that is only passed as an argument becomes a `LAMBDA`.
fn applied(def: &Def, args: &[Expr], fresh: &mut Fresh) -> Expr {
    match args.len() < def.params.len() {
        true => Expr::from(Kind::Lambda(names_of(&def.params), Box::new(def.body.clone()))).freshened(fresh),
        false => def.body.applied(&names_of(&def.params), args, fresh),
    }
}
