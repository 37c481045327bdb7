//! Writes definitions in the place of their uses.

use std::cell::Cell;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Def, Entry, Expr, Fresh, Instance, Kind, ModuleId, Name, Names, Op, Unit};

/// Of definitions within definitions. A recursive one gets there.
const MAX_DEPTH: usize = 30;

/// Of a result.
const MAX_NODES: usize = 20_000;

/// Which definitions. Signature files have these names.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Inlining {
    /// Those that have parameters.
    Operators,
    /// Those that an `INSTANCE` brings in.
    Instances,
    /// Those of a `LET` that have no parameters. Labels go too.
    Lets,
    /// Those within a temporal formula, whose negations then move inwards.
    Negations,
    /// The same, and then the operands of each connective are padded to one depth.
    Connectives,
    /// None, but the predicates of a temporal formula are made opaque.
    Atoms,
    /// None, but a `[]<>` or `<>[]` of a temporal formula is made opaque.
    Recurrences,
}

/// Inside an instance nothing may be left, since its names mean nothing outside.
#[derive(Clone, Copy)]
struct InlineContext<'p> {
    home: ModuleId,
    only: Option<Inlining>,
    depth: usize,
    wanted: Inlining,
    /// Whether a definition of that kind has been written out.
    is_met: &'p Cell<bool>,
}

impl Names<'_> {
    /// A term of the module `home`, with those definitions written out. `None` if that has no end.
    pub fn inlined(&self, expr: &Expr, home: ModuleId, which: Inlining, fresh: &mut Fresh) -> Option<Expr> {
        if which == Inlining::Instances && matches!(expr.row(), Some(Op::Eq | Op::In)) {
            let (mut copy, left) = (expr.clone(), expr.children()[0]);
            *copy.children_mut()[0] = self.written_out(left, home, (which, None), fresh).unwrap_or(left.clone());
            return self.written_out(&copy, home, (which, Some(which)), fresh);
        }
        self.written_out(expr, home, (which, (expr.row() != Some(Op::Unchanged)).then_some(which)), fresh)
    }

    /// Any definition may stand between an assignment and its variables. So without `only` all go, if one is of the wanted kind.
    fn written_out(
        &self,
        expr: &Expr,
        home: ModuleId,
        (wanted, only): (Inlining, Option<Inlining>),
        fresh: &mut Fresh,
    ) -> Option<Expr> {
        let is_met = &Cell::new(false);
        let expanded = self.expand(expr, InlineContext { home, only, depth: 0, wanted, is_met }, fresh)?;
        Some(if is_met.get() { expanded } else { expr.clone() })
    }

    fn expand(&self, expr: &Expr, place: InlineContext<'_>, fresh: &mut Fresh) -> Option<Expr> {
        let mut copy = expr.clone();
        for child in copy.children_mut() {
            *child = self.expand(child, place, fresh)?;
        }
        let meets = |kind| {
            place.is_met.update(|is_met| is_met || kind == place.wanted);
            // The others would otherwise step round more defects than their own.
            place.only.is_none_or(|only| only == kind) && (kind != Inlining::Lets || place.wanted == kind)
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
            Kind::Call(name, _) | Kind::Member(name, ..) => match self.get(place.home, name) {
                Some(Entry::Def { def, .. }) if place.only.is_some() && def.params.is_empty() => None,
                Some(Entry::Def { def, .. }) if def.params.is_empty() || meets(Inlining::Operators) => {
                    Some(self.meaning(&copy, place, fresh)?)
                }
                Some(Entry::Instance { .. } | Entry::Imported { .. }) if meets(Inlining::Instances) => {
                    Some(self.meaning(&copy, place, fresh)?)
                }
                _ => None,
            },
            _ => None,
        };
        Some(expanded.unwrap_or(copy)).filter(|result| result.size() <= MAX_NODES)
    }

    /// Of a call whose arguments are expanded already.
    fn meaning(&self, call: &Expr, place: InlineContext<'_>, fresh: &mut Fresh) -> Option<Expr> {
        let (def, args) = self.definition(call, place, fresh)?;
        Some(applied(&def, args, fresh))
    }

    /// The definition that a call names, with a body that needs no other, and the call's arguments for it.
    fn definition<'e>(&self, call: &'e Expr, place: InlineContext<'_>, fresh: &mut Fresh) -> Option<(Def, &'e [Expr])> {
        let (Kind::Call(name, args) | Kind::Member(name, args, _)) = &call.kind else { return None };
        let depth = Some(place.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        let (instance, home, inner, given): (&Instance, _, _, &[Expr]) = match (self.get(place.home, name)?, &call.kind)
        {
            (Entry::Def { def, home, .. }, _) if !def.is_function => {
                let body =
                    self.expand(&def.body.freshened(fresh), InlineContext { home: *home, depth, ..place }, fresh)?;
                return Some((Def { body, ..(*def).clone() }, args));
            }
            (Entry::Instance { instance, home }, Kind::Member(.., member)) => (instance, *home, &**member, args),
            (Entry::Imported { instance, home }, _) => (instance, *home, call, &[]),
            _ => return None,
        };
        let (mut def, args) = self.definition(
            inner,
            InlineContext { home: self.module_named(&instance.module)?, only: None, depth, ..place },
            fresh,
        )?;
        let (params, own) = (instance.params.iter().map(|param| param.name.clone()).collect_vec(), names_of(&def));
        let (mut names, mut values): (Vec<Name>, Vec<Expr>) = (Vec::new(), Vec::new());
        for (name, value) in instance.with.iter().filter(|(name, _)| !own.contains(name)) {
            names.push(name.clone());
            values.push(
                self.expand(value, InlineContext { home, depth, ..place }, fresh)?.applied(&params, given, fresh),
            );
        }
        def.body = def.body.applied(&names, &values, fresh);
        Some((def, args))
    }
}

fn names_of(def: &Def) -> Vec<Name> {
    def.params.iter().map(|param| param.name.clone()).collect()
}

/// An operator that is only passed on becomes a `LAMBDA`.
fn applied(def: &Def, args: &[Expr], fresh: &mut Fresh) -> Expr {
    match args.len() < def.params.len() {
        true => Expr::from(Kind::Lambda(names_of(def), Box::new(def.body.clone()))).freshened(fresh),
        false => def.body.applied(&names_of(def), args, fresh),
    }
}
